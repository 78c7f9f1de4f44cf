#include "live/suite.h"

#include "live/budget.h"
#include "live/results.h"

#include <stdlib.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

#define ERASE_LINE "\r\033[K"
/* On a terminal, and in a log. */
#define PROGRESS_SECONDS 0.2
#define LOGGED_PROGRESS_SECONDS 30.0

typedef struct {
    gyre_live_server server;
    gyre_live_host *host;
    const gyre_live_package *package;
    gyre_live_commands commands;
    gyre_live_results results;
    gyre_live_budget budget;
    gyre_live_findings findings;
    uint64_t schedules;
    size_t confirming;
    double next_progress;
    gyre_text current;
} runner;

static void show_progress(void *context) {
    runner *self = context;
    double now = gyre_wall_seconds();
    bool is_terminal = isatty(STDERR_FILENO);
    if (!self->next_progress)
        self->next_progress = now + (is_terminal ? PROGRESS_SECONDS : LOGGED_PROGRESS_SECONDS);
    if (!self->host->config->shows_progress || now < self->next_progress) return;
    self->next_progress = now + (is_terminal ? PROGRESS_SECONDS : LOGGED_PROGRESS_SECONDS);
    fprintf(stderr, "%s%.0f s: %zu tests, %llu schedules, %zu suspect%s",
            is_terminal ? ERASE_LINE : "gyre: ", now - self->budget.began, self->budget.seen,
            (unsigned long long)self->schedules, self->findings.count,
            self->findings.count == 1 ? "" : "s");
    if (self->confirming)
        fprintf(stderr, "; replaying number %zu", self->confirming);
    else if (gyre_search_interrupted)
        fputs("; finishing the usual order (Ctrl-C again to stop)", stderr);
    else if (self->current.length)
        gyre_put_printable(stderr, self->current.bytes, self->current.length);
    if (!is_terminal) fputs("\n", stderr);
}

static void count_schedule(void *context) {
    ((runner *)context)->schedules++;
    show_progress(context);
}

static void tick(gyre_live_server *server) {
    show_progress(server);
}

/* Tests that overlap go to the shard of the first. */
static bool is_wanted(const runner *self, const gyre_live_event *first) {
    const gyre_live_config *config = self->host->config;
    const char *file = first->fields[GYRE_LIVE_FILE], *name = first->fields[GYRE_LIVE_NAME];
    bool is_at_path = !self->package->paths.count || !*file;
    GYRE_EACH (char *, path, &self->package->paths)
        is_at_path |= **path != '/' || gyre_live_is_under(file, *path);
    file = gyre_live_short_path(file);
    return is_at_path &&
           gyre_hash(gyre_hash(0, file, strlen(file)), name, strlen(name)) % config->shards ==
               config->shard;
}

static void hear(gyre_live_server *server, gyre_live_caller *caller, const gyre_live_event *event) {
    enum { LONGEST_NAME = 36 };
    runner *self = (runner *)server;
    bool starts = gyre_live_event_is(event, "start");
    if (!starts && !gyre_live_event_is(event, "result")) return;
    bool was_started = false;
    GYRE_EACH (const gyre_live_event, earlier, &caller->window)
        was_started |= gyre_live_event_is(earlier, "start") && gyre_live_same_test(earlier, event);
    gyre_live_entry *entry = gyre_live_results_find(&self->results, event);
    if (!entry->is_placed)
        entry->is_wanted = is_wanted(self, was_started ? caller->window.items : event);
    entry->is_placed = true;
    if (!starts) return gyre_live_results_set(entry, event);
    const char *file = event->fields[GYRE_LIVE_FILE];
    self->budget.seen += entry->is_wanted;
    gyre_text_truncate(&self->current, 0);
    gyre_text_format(&self->current, "; in %.*s", LONGEST_NAME,
                     strrchr(file, '/') ? strrchr(file, '/') + 1 : file);
}

static void add_ms(gyre_text *out, gyre_time time) {
    gyre_text_format(out, "%.15g ms", (double)time / GYRE_MS);
}

void gyre_live_add_coverage(gyre_text *out, const gyre_live_coverage *coverage,
                            gyre_bounds bounds) {
    if (coverage->reason[0])
        return gyre_text_format(
            out, "%s: %s.", coverage->was_lost ? "Inconclusive" : "Not explored", coverage->reason);
    if (!coverage->choices) return gyre_text_add_string(out, GYRE_LIVE_NO_CHOICE);
    gyre_text_format(
        out, "%s of its %zu choice%s made late%s, with timers up to ",
        coverage->tried_each_alone ? "Each" : "Some", coverage->choices,
        coverage->tried_each_alone ? coverage->choices > 1 ? "s was" : " was" : "s were",
        coverage->tried_each_alone && coverage->choices > 1 ? ", alone and in some combinations"
                                                            : "");
    add_ms(out, bounds.late);
    gyre_text_add_string(out, " late and I/O up to ");
    add_ms(out, bounds.latency);
    gyre_text_add_string(out, ".");
}

static void cover_all(runner *self, const gyre_live_events *events,
                      const gyre_live_coverage *coverage, double seconds) {
    GYRE_EACH (const gyre_live_event, start, events) {
        if (!gyre_live_event_is(start, "start")) continue;
        gyre_live_coverage own = *coverage;
        if (!own.reason[0] &&
            gyre_live_event_is_failure(gyre_live_find_result(&coverage->usual.events, start)))
            snprintf(own.reason, sizeof own.reason, GYRE_LIVE_NEEDS_TIME);
        gyre_test_result *result = &gyre_live_results_find(&self->results, start)->result;
        result->schedules = own.reason[0] && !own.was_lost ? 1 : own.schedules;
        result->choices = GYRE_MAX(own.choices, own.reason[0] != 0);
        result->seconds = seconds;
        result->is_inconclusive = own.was_lost;
        result->tried_each_choice = own.tried_each_alone && !own.reason[0];
        gyre_text_truncate(&result->fields[GYRE_FIELD_COVERAGE], 0);
        gyre_live_add_coverage(&result->fields[GYRE_FIELD_COVERAGE], &own,
                               self->host->config->bounds);
    }
}

static void was_freed(gyre_live_server *server, gyre_live_caller *caller, const char *why) {
    gyre_live_coverage coverage = {1};
    snprintf(coverage.reason, sizeof coverage.reason, "%s", why);
    if (!caller->stops) cover_all((runner *)server, &caller->window, &coverage, 0);
}

static bool has_named_test(const runner *self, const gyre_live_caller *caller) {
    bool found = !self->host->config->test;
    GYRE_EACH (const gyre_live_event, start, &caller->window)
        found = found || (gyre_live_event_is(start, "start") &&
                          strcmp(start->fields[GYRE_LIVE_NAME], self->host->config->test) == 0);
    return found;
}

static void has_stopped(gyre_live_server *server, gyre_live_caller *caller) {
    runner *self = (runner *)server;
    gyre_live_budget *budget = &self->budget;
    if (!is_wanted(self, caller->window.items) || !has_named_test(self, caller))
        return gyre_live_go(caller->channel, GYRE_THEN_GO_ON, NULL);
    if (gyre_search_interrupted) {
        cover_all(self, &caller->window, &(gyre_live_coverage){1, .reason = "gyre was interrupted"},
                  0);
        return gyre_live_go(caller->channel, GYRE_THEN_RUN_FREE, NULL);
    }
    double tests = 0, began = gyre_wall_seconds();
    GYRE_EACH (const gyre_live_event, start, &caller->window)
        tests += gyre_live_event_is(start, "start");
    gyre_live_search_config config = {self->host->config,
                                      &self->findings,
                                      tests * gyre_live_budget_seconds(budget),
                                      tests * gyre_live_budget_for_pairs(budget),
                                      count_schedule,
                                      self};
    uint64_t before = self->schedules;
    gyre_live_coverage coverage = gyre_live_search(&config, server->folder, caller);
    double seconds = gyre_wall_seconds() - began;
    budget->exploring += seconds;
    budget->allowed += config.seconds;
    budget->findings = self->findings.count;
    self->schedules = before + coverage.schedules;
    cover_all(self, &caller->window, &coverage, seconds / tests);
    cover_all(self, &coverage.usual.events, &coverage, seconds / tests);
    gyre_live_account_free(&coverage.usual);
}

static void confirm(runner *self, gyre_live_finding *finding) {
    gyre_live_entry *entry = gyre_live_results_find(&self->results, &finding->result);
    gyre_test_result *result = &entry->result;
    gyre_text *fields = result->fields;
    gyre_live_race race;
    if (result->status == GYRE_FAILED) return;
    if (gyre_search_interrupted || !gyre_live_confirm(self->host, self->package, finding, &race)) {
        if (finding->is_inverted || fields[GYRE_FIELD_NOTES].length) return;
        gyre_text *note = &fields[GYRE_FIELD_NOTES];
        gyre_text_add_string(note, "It failed in the order ");
        gyre_live_schedule_write(note, &finding->schedule);
        gyre_text_format(note, ", but %s:\n%s",
                         gyre_search_interrupted
                             ? "gyre was interrupted before it could replay that"
                             : "not when a fresh process replayed that",
                         finding->result.fields[GYRE_LIVE_MESSAGE]);
        return;
    }
    gyre_live_results_set(entry, &finding->result);
    entry->is_wanted = result->is_flaky = true;
    result->is_inconclusive = false;
    result->late = gyre_live_schedule_longest(&finding->schedule);
    gyre_text_truncate(&fields[GYRE_FIELD_NOTES], 0);
    gyre_text_truncate(&fields[GYRE_FIELD_COVERAGE], 0);
    gyre_text_add_string(&fields[GYRE_FIELD_RACE], race.story.bytes);
    gyre_text_add_string(&fields[GYRE_FIELD_CAUSE], gyre_text_string(&race.cause));
    gyre_live_schedule_write(&fields[GYRE_FIELD_SCHEDULE], &finding->schedule);
    for (gyre_test_field field = GYRE_FIELD_REPLAY; field <= GYRE_FIELD_PICTURE; field++)
        self->commands.add_command(
            self->commands.context, &fields[field], field == GYRE_FIELD_REPLAY ? "run" : "view",
            gyre_live_short_path(finding->start.fields[GYRE_LIVE_FILE]),
            finding->result.fields[GYRE_LIVE_NAME], fields[GYRE_FIELD_SCHEDULE].bytes);
    gyre_live_race_free(&race);
}

/* A runner may fail for what no test shows: its configuration, a file that does not load. */
static void blame_runner(runner *self, int status, bool saw_tests) {
    gyre_text message = {memory};
    if (self->server.saw_runner)
        gyre_text_format(&message, "%s exited with status %d%s. It last printed:\n",
                         saw_tests ? "The runner" : "the runner", status,
                         saw_tests ? "" : " and reported no test");
    else
        gyre_text_format(&message,
                         "the test command exited with status %d, and did not start Vitest, Jest, "
                         "Mocha, node:test or AVA. It last printed:\n",
                         status);
    gyre_live_add_output(&message, &self->host->folder);
    if (saw_tests || (status && self->host->packages.count > 1))
        gyre_live_results_fail(&self->results, self->package->folder, "(the runner)",
                               message.bytes);
    else if (self->host->packages.count == 1)
        gyre_text_add_string(&self->host->error, message.bytes);
    gyre_text_free(&message);
}

static bool has_failure(const runner *self, size_t from) {
    for (size_t i = from; i < self->results.entries.count; i++)
        if (self->results.entries.items[i]->result.status == GYRE_FAILED) return true;
    return false;
}

static void run_package(runner *self, const gyre_live_package *package) {
    size_t known = self->results.entries.count, first_finding = self->findings.count;
    self->package = package;
    self->server = (gyre_live_server){&self->host->folder, hear, was_freed,
                                      has_stopped,         tick, .error = &self->host->error};
    int status = gyre_live_serve(&self->server, &(gyre_live_launch){self->host->config, package});
    bool saw_tests = self->results.entries.count > known;
    if (!self->host->error.length && (!saw_tests || (status && !has_failure(self, known))))
        blame_runner(self, status, saw_tests);
    for (size_t i = first_finding; i < self->findings.count && !self->host->error.length; i++) {
        self->confirming = i + 1;
        show_progress(self);
        confirm(self, &self->findings.items[i]);
    }
    self->confirming = 0;
}

bool gyre_live_run_suite(gyre_live_host *host, gyre_live_commands commands, gyre_suite *suite) {
    runner self = {.host = host, .commands = commands, .current = {memory}};
    gyre_live_budget_init(&self.budget, host->config, &host->packages);
    GYRE_EACH (const gyre_live_package, package, &host->packages)
        if (!host->error.length && !gyre_search_interrupted) run_package(&self, package);
    if (host->config->shows_progress && isatty(STDERR_FILENO)) fputs(ERASE_LINE, stderr);
    *suite = (gyre_suite){.seconds = gyre_wall_seconds() - self.budget.began,
                          gyre_search_interrupted,
                          .is_live = true,
                          .schedules = self.schedules};
    gyre_live_results_move(&self.results, host->config->test, suite);
    gyre_live_findings_free(&self.findings);
    gyre_text_free(&self.current);
    return !host->error.length;
}
