/* --host live */
#include "cli/test.h"
#include "cli/view.h"
#include "live/check.h"
#include "live/picture.h"
#include "live/results.h"
#include "report/colour.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

typedef struct {
    const cli_options *options;
    gyre_live_config config;
    gyre_live_host host;
    cli_list passed;
} live_command;

static bool open_host(live_command *self, const cli_options *options) {
    uint32_t seed = (uint32_t)options->random_seed;
    /* With one seed for every run, a test that names its files at random would meet its own again.
     */
    if (!options->has_random_seed && getrandom(&seed, sizeof seed, 0) < 0) seed = 0;
    *self = (live_command){
        options,
        {.program = options->test ? NULL : options->file,
         .paths = options->test ? (gyre_words){&options->file, 1}
                                : (gyre_words){options->paths.items, options->paths.count},
         .allowed_hosts = {options->allowed_hosts.items, options->allowed_hosts.count},
         .filter = options->filter,
         .test = options->test,
         .bounds = {options->has_late ? options->bounds.late : GYRE_LIVE_LATE,
                    options->has_latency ? options->bounds.latency : GYRE_LIVE_LATENCY},
         .budget_seconds =
             options->has_budget ? GYRE_MAX((double)options->budget, 1) / (1000 * GYRE_MS) : 0,
         .seed = seed,
         .jobs = options->allowed_hosts.count ? 1 : options->jobs,
         .shard = options->shards ? options->shard - 1 : 0,
         .shards = GYRE_MAX(options->shards, 1),
         .shows_progress = true,
         .is_inspected = options->inspect}};
    /* Given to the runner, this would stop each of its processes. */
    GYRE_EACH (const char *, word, &options->passed)
        if (options->test && strcmp(*word, "--inspect-brk") == 0)
            self->config.is_inspected = true;
        else
            GYRE_PUSH(memory, &self->passed, *word);
    self->config.passed = (gyre_words){self->passed.items, self->passed.count};
    cli_search_config(options, NULL); /* For Ctrl-C. */
    if (!gyre_live_open(&self->host, &self->config)) return false;
    if (GYRE_MAX(self->config.bounds.late, self->config.bounds.latency) > INT32_MAX / 4)
        gyre_text_add_string(&self->host.error,
                             "on the live host, --late and --latency take up to 8m");
    return !self->host.error.length;
}

static bool close_host(live_command *self) {
    bool is_done = !self->host.error.length || cli_refuse("%s", self->host.error.bytes);
    gyre_live_close(&self->host);
    GYRE_VECTOR_FREE(memory, &self->passed);
    return is_done;
}

static void add_option(gyre_text *text, const char *name, const char *value) {
    if (!value) return;
    gyre_text_format(text, " %s ", name);
    gyre_text_add_shell_word(text, value);
}

static void add_command(const void *context, gyre_text *text, const char *verb, const char *path,
                        const char *test, const char *schedule) {
    const live_command *self = context;
    const cli_options *options = self->options;
    gyre_text_add_shell_word(text, options->program_name);
    gyre_text_format(text, " %s %s", verb, path[0] == '-' ? "./" : "");
    gyre_text_add_shell_word(text, path);
    add_option(text, "--test", self->config.program ? NULL : test);
    add_option(text, "--host", "live");
    add_option(text, "--filter", options->filter);
    GYRE_EACH (const char *, host, &options->allowed_hosts) add_option(text, "--allow-net", *host);
    add_option(text, "--schedule", schedule);
    for (size_t i = 0; i < self->passed.count; i++) {
        gyre_text_add_string(text, i ? " " : " -- ");
        gyre_text_add_shell_word(text, self->passed.items[i]);
    }
}

bool cli_run_live_suite(const cli_options *options, gyre_suite *suite) {
    live_command self;
    if (open_host(&self, options))
        gyre_live_run_suite(&self.host, (gyre_live_commands){&self, add_command}, suite);
    return close_host(&self);
}

static int check(live_command *self) {
    gyre_text report = {memory};
    int status = gyre_live_check(&self->host, (gyre_live_commands){self, add_command},
                                 self->options->json, &report);
    gyre_put_check_report(stdout, &report);
    gyre_text_free(&report);
    return status;
}

static int conclude_run(const live_command *self, const gyre_live_replay *replay) {
    bool has_failed = gyre_live_event_is_failure(&replay->result);
    if (self->config.program && strcmp(replay->result.fields[GYRE_LIVE_KIND], "hang") != 0)
        return has_failed;
    gyre_text report = {memory};
    gyre_text_format(&report, "\n%s %s",
                     self->options->test ? self->options->test : self->options->file,
                     replay->result.fields[GYRE_LIVE_STATUS]);
    gyre_text_add_string(&report, has_failed ? ":\n" : ".");
    gyre_live_add_report(&report, &replay->result);
    gyre_text_add_string(&report, "\n");
    gyre_put_printable(stderr, report.bytes, report.length);
    gyre_text_free(&report);
    if (has_failed || self->config.program || !replay->launch.schedule->count) return has_failed;
    cli_refuse("note: if the code has changed, the schedule may no longer delay the same things. "
               "Run `gyre test` again.");
    return 0;
}

static int draw(const live_command *self, const gyre_live_replay *replay) {
    gyre_text picture = {memory}, command = {memory};
    add_command(self, &command, "view", self->options->file, self->options->test, NULL);
    gyre_live_add_picture(&picture, replay, command.bytes);
    gyre_text_free(&command);
    bool is_shown = cli_show_picture(self->options, &picture);
    gyre_text_free(&picture);
    return is_shown ? 0 : EXIT_USAGE;
}

static int replay(live_command *self, const char *file, bool draws) {
    const cli_options *options = self->options;
    gyre_live_schedule schedule = {.seed = self->config.seed}, usual = {0};
    const char *problem = !options->schedule ? NULL
                          : gyre_live_is_schedule(options->schedule)
                              ? gyre_live_schedule_parse(options->schedule, &schedule)
                              : "is not a schedule of the live host";
    if (problem) return cli_refuse("'%s' %s", options->schedule, problem), EXIT_USAGE;
    if (!draws && !options->test && !options->schedule && !options->inspect)
        return gyre_live_run_program(&self->host) != 0;
    /* A replay leaves the files as they were, so that the next one is the same. */
    gyre_live_replay run = {{&self->config, NULL, file, options->test ? options->test : "",
                             &schedule, options->schedule ? "files" : NULL, draws,
                             .is_heard = !draws},
                            draws && schedule.count ? &usual : NULL};
    int status = !gyre_live_replay_anywhere(&self->host, &run) ? EXIT_USAGE
                 : draws                                       ? draw(self, &run)
                                                               : conclude_run(self, &run);
    gyre_live_replay_free(&run);
    return status;
}

int cli_live(const cli_options *options, command_set command) {
    char file[PATH_MAX];
    struct stat status;
    if (!realpath(options->file, file) || stat(file, &status))
        return cli_refuse("%s cannot be read: %s", options->file,
                          strcmp(options->file, "-") ? strerror(errno)
                                                     : "the live host takes a file"),
               EXIT_USAGE;
    if (!S_ISREG(status.st_mode)) return cli_refuse("%s is not a file", options->file), EXIT_USAGE;
    if (options->json && command == COMMAND_RUN)
        return cli_refuse("run takes no --json on the live host; check does"), EXIT_USAGE;
    if (options->shards)
        return cli_refuse("check takes no --shard on the live host; test does"), EXIT_USAGE;
    if (!cli_spares_program(options, options->output)) return EXIT_USAGE;
    live_command self;
    int result = !open_host(&self, options) ? EXIT_USAGE
                 : command == COMMAND_CHECK ? check(&self)
                                            : replay(&self, file, command == COMMAND_VIEW);
    return close_host(&self) ? result : EXIT_USAGE;
}
