/* The command line. */
#ifndef GYRE_CLI_OPTIONS_H
#define GYRE_CLI_OPTIONS_H

#include "base/vector.h"
#include "check/schedule.h"
#include "host/world.h"

enum { EXIT_USAGE = 2, EXIT_INCOMPLETE = 3 };

typedef enum { COMMAND_RUN = 1, COMMAND_CHECK = 2 } command_set;

typedef GYRE_VECTOR(const char *) cli_list;

typedef struct {
    const char *program_name, *file;
    const char *host, *root, *clock, *schedule, *date, *time_zone;
    bool hidden, json, strict, no_snapshots, no_pruning, help;
    uint64_t seed, random_seed;
    cli_list origins, hars, allowed_hosts;
    gyre_bounds bounds;
    gyre_time budget, until;
    gyre_limits limits;
    bool has_seed;
    gyre_text input_options; /* Those that a replay needs too, quoted for a shell. */
} cli_options;

/* These print the reason and return false on bad usage or unreadable input. */
bool cli_parse(cli_options *options, command_set command, int argc, char **argv);
bool cli_open_program(const cli_options *options, gyre_program *program);
void cli_free_options(cli_options *options);
void cli_close_program(gyre_program *program);

void cli_print_options(command_set command);
bool cli_refuse(const char *format, ...) GYRE_PRINTF(1, 2); /* Returns false. */
void cli_add_shell_word(gyre_text *text, const char *word);

int cli_run(const cli_options *options, const gyre_program *program);
int cli_check(const cli_options *options, const gyre_program *program);

#endif
