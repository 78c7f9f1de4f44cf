/* The command line. */
#ifndef GYRE_CLI_OPTIONS_H
#define GYRE_CLI_OPTIONS_H

#include "base/vector.h"
#include "host/world.h"
#include "report/report.h"

enum { EXIT_USAGE = 2, EXIT_INCOMPLETE = 3 };
enum { CLI_MOST_SHARDS = 10000 };

typedef enum {
    COMMAND_RUN = 1,
    COMMAND_CHECK = 2,
    COMMAND_VIEW = 4,
    COMMAND_SERVE = 8,
    COMMAND_SITE = 16,
    COMMAND_EXPLAIN = 32,
    COMMAND_COMPARE = 64,
    COMMAND_MERGE = 128,
    COMMAND_TEST = 256,
    COMMANDS_WITHOUT_PROGRAM =
        COMMAND_TEST | COMMAND_MERGE | COMMAND_SERVE | COMMAND_SITE | COMMAND_EXPLAIN,
} command_set;

typedef GYRE_VECTOR(const char *) cli_list;

typedef struct {
    char **argv; /* Ends in NULL. */
    const char *program_name, *file;
    const char *host, *root, *clock, *schedule, *date, *time_zone;
    bool hidden, json, strict, no_snapshots, no_pruning, no_settings, help;
    uint64_t seed, random_seed;
    cli_list origins, hars, allowed_hosts;
    GYRE_VECTOR(gyre_action) actions; /* It owns their strings. */
    gyre_time next_action_at;
    gyre_bounds bounds;
    gyre_time budget, until;
    gyre_limits limits;
    bool has_seed, first_failure;
    uint64_t jobs, shard, shards; /* Shards count from 1. There are none unless asked for. */
    const char *trace, *voice, *output, *examples;
    bool explain, one_request;
    uint64_t trace_steps, port, request_mb;
    cli_list shard_files;
    const char *test, *server, *setup, *filter, *reporter, *report, *baseline;
    gyre_time timeout;
    bool is_live, inspect;
    bool has_random_seed, has_budget, has_late, has_latency; /* The live host has other defaults. */
    const char *built_in_option, *live_option; /* One that was given, and is for that host alone. */
    cli_list passed;         /* What came after `--`, for the live host's runner or program. */
    cli_list paths;          /* The arguments of `test`. */
    gyre_text words;         /* The arguments of `explain`. */
    gyre_files *files;       /* If set, the program takes these and reads nothing from disk. */
    gyre_text input_options; /* Those that a replay needs too, quoted for a shell. */
} cli_options;

/* These print the reason and return false on bad usage or unreadable input. */
bool cli_parse(cli_options *options, command_set command, int argc, char **argv);
bool cli_open_program(const cli_options *options, gyre_program *program);
void cli_free_options(cli_options *options);
void cli_close_program(gyre_program *program);

bool cli_add_action(cli_options *options, const char *option, const char *value);
void cli_free_actions(cli_options *options);

bool cli_refuse(const char *format, ...) GYRE_PRINTF(1, 2); /* Returns false. */

int cli_run(const cli_options *options, const gyre_program *program);
/* With a progress line if there is a terminal, which the second takes away. */
gyre_search_config cli_search_config(const cli_options *options, const gyre_program *program);
/* A report needs whole runs. If they take long after Ctrl-C, the process then ends without one. */
void cli_limit_wait_after_interrupt(void);
void cli_end_progress(const gyre_search_config *config);

/* As text or JSON. Returns the exit status. */
int cli_print_search(const cli_options *options, const gyre_search *search, gyre_command command);

int cli_compare(const cli_options *options, const gyre_program *program);
int cli_check(const cli_options *options, const gyre_program *program);
int cli_view(const cli_options *options, const gyre_program *program);
/* These get no program. */
int cli_live(const cli_options *options, command_set command); /* `run`, `check` and `view`. */
int cli_serve(const cli_options *options, const gyre_program *program);
int cli_merge(const cli_options *options, const gyre_program *program);
int cli_test(const cli_options *options, const gyre_program *program);
int cli_site(const cli_options *options, const gyre_program *program);
int cli_explain(const cli_options *options, const gyre_program *program);

#endif
