#include "live/check.h"

#include "live/process/printed.h"

#include <inttypes.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

#define DEFAULT_SECONDS 10.0
enum { FORMAT_VERSION = 1, LINES_SHOWN = 20 };

typedef struct {
    gyre_text output, error, race, schedule, replay;
    gyre_time late;
    uint64_t count;
} outcome;

typedef struct {
    gyre_live_server server;
    gyre_live_host *host;
    gyre_live_commands commands;
    gyre_live_findings findings;
    gyre_live_coverage coverage;
    gyre_live_event result;
    GYRE_VECTOR(outcome) outcomes; /* The usual one is first. */
    gyre_text covered;
    size_t unconfirmed;
    bool is_incomplete;
} checker;

static void end_if_interrupted(gyre_live_server *server) {
    server->must_end |= gyre_search_interrupted;
}

int gyre_live_run_program(gyre_live_host *host) {
    gyre_live_server server = {&host->folder, .tick = end_if_interrupted, .error = &host->error};
    return gyre_live_serve(
        &server, &(gyre_live_launch){host->config, host->packages.items, .is_heard = true});
}

static outcome *add_outcome(checker *self, const char *error, const gyre_live_schedule *schedule,
                            uint64_t count) {
    GYRE_PUSH(memory, &self->outcomes,
              (outcome){{memory},
                        {memory},
                        {memory},
                        {memory},
                        {memory},
                        gyre_live_schedule_longest(schedule),
                        count});
    outcome *added = GYRE_LAST(&self->outcomes);
    gyre_text_add_string(&added->error, error);
    gyre_live_schedule_write(&added->schedule, schedule);
    return added;
}

static void hear(gyre_live_server *server, gyre_live_caller *caller, const gyre_live_event *event) {
    checker *self = (checker *)server;
    if (gyre_live_event_is(event, "result") && !self->result.bytes)
        self->result = gyre_live_event_copy(event);
}

static void was_freed(gyre_live_server *server, gyre_live_caller *caller, const char *why) {
    checker *self = (checker *)server;
    if (!caller->stops) snprintf(self->coverage.reason, GYRE_REASON_SIZE, "%s", why);
}

static void has_stopped(gyre_live_server *server, gyre_live_caller *caller) {
    checker *self = (checker *)server;
    const gyre_live_config *config = self->host->config;
    double seconds = config->budget_seconds ? config->budget_seconds : DEFAULT_SECONDS;
    gyre_live_account_free(&self->coverage.usual);
    self->coverage =
        gyre_live_search(&(gyre_live_search_config){config, &self->findings, seconds,
                                                    config->budget_seconds ? seconds : seconds / 4},
                         server->folder, caller);
    gyre_live_ending ending = self->coverage.usual.end.ending;
    if (ending != GYRE_ENDED_HUNG && ending != GYRE_ENDED_ENDLESS) return;
    snprintf(self->coverage.reason, GYRE_REASON_SIZE, "it never ends");
    server->must_end = true;
}

/* A branch has only what is printed after the first choice, so outputs are taken from whole runs.
 */
static void check_program(checker *self) {
    gyre_live_host *host = self->host;
    gyre_text printed = {memory}, path = {memory};
    self->server = (gyre_live_server){
        &host->folder, hear, was_freed, has_stopped, end_if_interrupted, .error = &host->error};
    int status =
        gyre_live_serve(&self->server, &(gyre_live_launch){host->config, host->packages.items});
    gyre_text_format(&path, "%s/" GYRE_LIVE_OUTPUT_FILE, host->folder.path.bytes);
    gyre_live_add_file(&printed, path.bytes);
    const gyre_live_coverage *coverage = &self->coverage;
    gyre_text error = {memory};
    if (self->result.bytes)
        gyre_text_add_string(&error, self->result.fields[GYRE_LIVE_MESSAGE]);
    else if (!self->server.must_end)
        gyre_text_format(&error, "Exited with %d", status);
    gyre_live_schedule usual = {.seed = host->config->seed};
    gyre_text_add(
        &add_outcome(self, gyre_text_string(&error), &usual, GYRE_MAX(coverage->usual_count, 1))
             ->output,
        printed.bytes, printed.length);
    GYRE_EACH (gyre_live_finding, finding, &self->findings) {
        gyre_live_race race;
        bool is_confirmed = !gyre_search_interrupted &&
                            gyre_live_confirm(host, host->packages.items, finding, &race);
        gyre_text output = {memory};
        gyre_live_add_file(&output, path.bytes);
        /* Node prints an uncaught error after a branch has ended. */
        bool has_repeated =
            is_confirmed &&
            (coverage->output_varies || gyre_live_event_is_failure(&finding->result) ||
             gyre_live_output_ends_with(&output, &finding->output, false));
        self->unconfirmed += !has_repeated;
        if (!has_repeated) {
            if (is_confirmed) gyre_live_race_free(&race);
            gyre_text_free(&output);
            continue;
        }
        outcome *added = add_outcome(self, finding->result.fields[GYRE_LIVE_MESSAGE],
                                     &finding->schedule, finding->count);
        added->output = output;
        gyre_text_add_string(&added->race, race.story.bytes);
        self->commands.add_command(self->commands.context, &added->replay, "run",
                                   host->config->program, "", added->schedule.bytes);
        gyre_live_race_free(&race);
    }
    self->is_incomplete = coverage->reason[0] ||
                          (coverage->choices && !coverage->tried_each_alone) ||
                          gyre_search_interrupted || self->unconfirmed;
    gyre_live_add_coverage(&self->covered, coverage, host->config->bounds);
    if (coverage->output_varies)
        gyre_text_add_string(&self->covered, " Its output differs from run to run in the usual "
                                             "order, so only errors were compared.");
    if (self->unconfirmed)
        gyre_text_format(&self->covered, " %zu more outcome%s did not repeat in a fresh process.",
                         self->unconfirmed, self->unconfirmed > 1 ? "s" : "");
    gyre_text_free(&error);
    gyre_text_free(&printed);
    gyre_text_free(&path);
}

static void check_test(checker *self) {
    gyre_live_host *host = self->host;
    gyre_suite suite;
    bool has_run = gyre_live_run_suite(host, self->commands, &suite);
    const gyre_test_result *result =
        has_run && suite.files.count ? suite.files.items->results.items : NULL;
    if (has_run && (!result || result->status > GYRE_FAILED))
        gyre_text_format(&host->error,
                         result ? "the test '%s' is skipped"
                                : "the runner has no test named '%s' there; give its name in full, "
                                  "as `gyre test` prints it",
                         host->config->test);
    if (!host->error.length && result) {
        const gyre_text *fields = result->fields;
        const char *message = gyre_text_string(&fields[GYRE_FIELD_MESSAGE]);
        gyre_live_schedule usual = {.seed = host->config->seed};
        add_outcome(self, result->is_flaky ? "" : message, &usual,
                    GYRE_MAX(result->schedules - result->is_flaky, 1));
        self->is_incomplete = result->status == GYRE_NOT_RUN || suite.was_interrupted ||
                              (result->choices && !result->tried_each_choice);
        gyre_text_add_string(&self->covered, gyre_text_string(&fields[GYRE_FIELD_COVERAGE]));
        if (result->is_flaky &&
            !gyre_live_schedule_parse(fields[GYRE_FIELD_SCHEDULE].bytes, &usual)) {
            outcome *added = add_outcome(self, message, &usual, 1);
            gyre_text_add_string(&added->race, fields[GYRE_FIELD_RACE].bytes);
            gyre_text_add_string(&added->replay, fields[GYRE_FIELD_REPLAY].bytes);
        }
    }
    gyre_suite_free(&suite);
}

static gyre_verdict judge(const checker *self) {
    if (self->outcomes.count > 1) return GYRE_RACY;
    return self->outcomes.items->error.length ? GYRE_FAILING
           : self->is_incomplete              ? GYRE_INCOMPLETE
                                              : GYRE_STABLE;
}

static uint64_t count_schedules(const checker *self) {
    uint64_t count = 0;
    GYRE_EACH (const outcome, each, &self->outcomes) count += each->count;
    return count;
}

static void add_member(gyre_text *out, const char *key, const gyre_text *text) {
    gyre_text_format(out, ", \"%s\": %s", key, text->length ? "" : "null");
    if (text->length) gyre_text_add_json(out, text->bytes, text->length);
}

static void write_json(gyre_text *out, const checker *self) {
    gyre_text_format(
        out,
        "{\"version\": %d, \"verdict\": \"%s\", \"complete\": false, \"schedules\": %" PRIu64
        ", \"host\": \"live\"",
        FORMAT_VERSION, gyre_verdict_name(judge(self)), count_schedules(self));
    add_member(out, "covered", &self->covered);
    gyre_text_add_string(out, ",\n \"outcomes\": [");
    GYRE_EACH (const outcome, each, &self->outcomes) {
        gyre_text_format(out, "%s\n  {\"output\": [", each == self->outcomes.items ? "" : ",");
        for (const char *start = gyre_text_string(&each->output), *at = start; *at;
             at += *at == '\n') {
            size_t length = strcspn(at, "\n");
            gyre_text_add_string(out, at == start ? "" : ", ");
            gyre_text_add_json(out, at, length);
            at += length;
        }
        gyre_text_format(out, "], \"late_ms\": %lld, \"count\": %" PRIu64,
                         (long long)((each->late + GYRE_MS - 1) / GYRE_MS), each->count);
        add_member(out, "error", &each->error);
        add_member(out, "schedule", &each->schedule);
        add_member(out, "race", &each->race);
        gyre_text_add_string(out, "}");
    }
    gyre_text_add_string(out, "]}\n");
}

static void add_indented(gyre_text *out, const char *margin, const char *text) {
    for (int lines = 0; *text; text += *text == '\n') {
        int length = (int)strcspn(text, "\n");
        if (++lines > LINES_SHOWN) return gyre_text_format(out, "%s…\n", margin);
        gyre_text_format(out, "%s%.*s\n", margin, length, text);
        text += length;
    }
}

/* Where an output leaves the usual one, with two lines before. */
static const char *from_difference(const char *output, const char *usual) {
    const char *starts[3] = {output, output, output};
    for (size_t i = 0; output[i] && output[i] == usual[i]; i++)
        if (output[i] == '\n')
            starts[0] = starts[1], starts[1] = starts[2], starts[2] = output + i + 1;
    return starts[0];
}

static void write_text(gyre_text *out, const checker *self) {
    static const char *const meanings[] = {"", "one outcome in all that was tried", "",
                                           "it fails in the usual order", "too little was tried"};
    gyre_verdict verdict = judge(self);
    uint64_t schedules = count_schedules(self);
    gyre_text_format(out, "%s: %s", gyre_verdict_name(verdict), meanings[verdict]);
    if (verdict == GYRE_RACY) gyre_text_format(out, "%zu outcomes", self->outcomes.count);
    gyre_text_format(out, " (%" PRIu64 " schedule%s on the live host)\n", schedules,
                     schedules == 1 ? "" : "s");
    const outcome *usual = self->outcomes.items;
    GYRE_EACH (const outcome, each, &self->outcomes) {
        const char *whole = gyre_text_string(&each->output);
        const char *shown =
            verdict == GYRE_RACY
                ? from_difference(whole, gyre_text_string(&usual[each == usual].output))
                : whole;
        gyre_text_format(out, "\nOutcome %zu%s\n%s", (size_t)(each - usual) + 1,
                         each == usual ? ", the usual order:" : ":",
                         shown > whole ? "  | …\n" : "");
        add_indented(out, "  | ", shown);
        add_indented(out, "  ! ", gyre_text_string(&each->error));
        if (!each->error.length && self->host->config->test)
            gyre_text_add_string(out, "  It passes.\n");
        add_indented(out, "  ", gyre_text_string(&each->race));
        if (each->replay.length) gyre_text_format(out, "  Replay: %s\n", each->replay.bytes);
    }
    if (self->covered.length) gyre_text_format(out, "\n%s\n", self->covered.bytes);
}

int gyre_live_check(gyre_live_host *host, gyre_live_commands commands, bool as_json,
                    gyre_text *out) {
    checker self = {.host = host, .commands = commands, .covered = {memory}};
    (host->config->program ? check_program : check_test)(&self);
    gyre_verdict verdict = self.outcomes.count ? judge(&self) : GYRE_INCOMPLETE;
    if (!host->error.length && self.outcomes.count) (as_json ? write_json : write_text)(out, &self);
    GYRE_EACH (outcome, each, &self.outcomes) {
        gyre_text *texts[] = {&each->output, &each->error, &each->race, &each->schedule,
                              &each->replay};
        for (size_t i = 0; i < GYRE_COUNT(texts); i++) gyre_text_free(texts[i]);
    }
    GYRE_VECTOR_FREE(memory, &self.outcomes);
    gyre_live_findings_free(&self.findings);
    gyre_live_account_free(&self.coverage.usual);
    gyre_live_event_free(&self.result);
    gyre_text_free(&self.covered);
    return verdict == GYRE_STABLE ? 0 : verdict == GYRE_INCOMPLETE ? 3 : 1;
}
