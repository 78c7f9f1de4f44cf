#include "test/worker.h"

#include "js/refusals.h"
#include "report/report.h"
#include "test/harness.h"
#include "test/settings.h"

#include <string.h>

#define FILE_FAILURE_NAME "(loading the file)"
#define NO_JSX "JSX" GYRE_NOT_PROVIDED "'s built-in hosts: compile it first, or use --host live"

typedef struct {
    const gyre_suite_config *config;
    const char *path;
    FILE *parent;
    gyre_program program;
    gyre_test_harness *harness;
    GYRE_VECTOR(const gyre_test *) chosen;
    bool ran_whole_file, whole_file_fails, reached_limit;
    bool file_is_stopped; /* By a test that hangs or ends the process, so it is not tried again. */
} worker;

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* Frees the result. */
static void send(worker *self, gyre_record_kind kind, size_t index, gyre_test_result *result) {
    gyre_test_record record = {kind, index, *result};
    fwrite(&record, sizeof record, 1, self->parent);
    for (const gyre_text *field = result->fields; field < result->fields + GYRE_FIELD_COUNT;
         field++)
        fwrite(gyre_text_string(field), 1, field->length, self->parent);
    if (kind != GYRE_RECORD_LISTED) fflush(self->parent);
    gyre_test_result_free(result);
}

static void add_lines(gyre_text *text, gyre_lines lines) {
    for (gyre_line line; gyre_lines_next(&lines, &line);) {
        gyre_text_add(text, line.text, line.length);
        if (lines.length) gyre_text_add_string(text, "\n");
    }
}

static const char *kind_of(const char *message) {
    static const struct {
        const char *start, *kind;
    } kinds[] = {{"Failed: Assertion", "assertion"},
                 {"Failed:", "error"},
                 {"Uncaught (in promise)", "unhandled rejection"},
                 {"Uncaught", "uncaught error"},
                 {"Hung:", "hang"},
                 {"Timed out:", "timeout"},
                 {"Exited", "exit"}};
    if (strstr(message, GYRE_NOT_PROVIDED)) return "refused";
    for (size_t i = 0; i < GYRE_COUNT(kinds); i++)
        if (strncmp(message, kinds[i].start, strlen(kinds[i].start)) == 0) return kinds[i].kind;
    return "limit";
}

static void add_failure(gyre_test_result *result, gyre_lines errors, const char *reports) {
    gyre_text *fields = result->fields;
    result->status = GYRE_FAILED;
    add_lines(&fields[GYRE_FIELD_MESSAGE], errors);
    gyre_text_add_string(&fields[GYRE_FIELD_KIND],
                         kind_of(gyre_text_string(&fields[GYRE_FIELD_MESSAGE])));
    gyre_text_add(&fields[GYRE_FIELD_REPORT], reports, GYRE_MAX(strlen(reports), 1) - 1);
}

static void add_note(gyre_test_result *result, const char *note) {
    gyre_text *notes = &result->fields[GYRE_FIELD_NOTES];
    gyre_text_format(notes, "%s%s", notes->length ? "\n" : "", note);
}

static void mark_refused(gyre_test_result *result) {
    gyre_text_free(&result->fields[GYRE_FIELD_KIND]);
    gyre_text_add_string(&result->fields[GYRE_FIELD_KIND], "refused");
}

/* A global that gyre lacks is undefined, and only a note says why. */
static void add_notes(gyre_test_result *result, const gyre_transcript *transcript) {
    gyre_text *fields = result->fields;
    GYRE_EACH (char *, note, &transcript->notes) {
        add_note(result, *note);
        const char *end = strstr(*note, GYRE_NOT_PROVIDED),
                   *message = gyre_text_string(&fields[GYRE_FIELD_MESSAGE]);
        if (end && memmem(message, strlen(message), *note, end - *note)) mark_refused(result);
    }
}

static void add_commands(const worker *self, gyre_test_result *result) {
    for (gyre_test_field field = GYRE_FIELD_REPLAY; field <= GYRE_FIELD_PICTURE; field++) {
        gyre_text *command = &result->fields[field];
        self->config->add_command(self->config->context, command,
                                  field == GYRE_FIELD_REPLAY ? "run" : "view", self->path,
                                  self->harness->wanted);
        gyre_text_format(command, " --schedule %s", result->fields[GYRE_FIELD_SCHEDULE].bytes);
    }
}

/* The search keeps no logs, so the schedule runs once more. */
static void add_log(const worker *self, const gyre_schedule *schedule, gyre_text *log) {
    gyre_transcript transcript;
    gyre_replayer replayer;
    gyre_transcript_init(&transcript);
    gyre_replayer_init(&replayer, schedule);
    gyre_world *world = gyre_world_new(
        &self->program, &(gyre_world_hooks){&transcript.sink, &replayer.chooser}, GYRE_USUAL_HEAP);
    gyre_world_run(world);
    gyre_world_free(world);
    add_lines(log, gyre_lines_of(&transcript.console));
    gyre_transcript_free(&transcript);
}

static void judge(const worker *self, const gyre_search *search, gyre_test_result *result) {
    gyre_text *fields = result->fields;
    const gyre_outcome *shown = search->outcomes.all.count ? search->outcomes.all.items[0] : NULL;
    GYRE_EACH (gyre_outcome *, outcome, &search->outcomes.all)
        if (!shown->errors.length && (*outcome)->errors.length) shown = *outcome;
    if (!shown || (!shown->errors.length && gyre_search_interrupted)) return;
    result->schedules = search->schedules;
    result->states = search->coverage.merges ? search->coverage.states : 0;
    result->seconds = search->seconds;
    if (shown->errors.length) add_failure(result, shown->errors, shown->reports);
    /* Reaching a limit again would take seconds. */
    if (strcmp(gyre_text_string(&fields[GYRE_FIELD_KIND]), "limit") != 0)
        add_log(self, &shown->schedule, &fields[GYRE_FIELD_LOG]);
    add_notes(result, &search->transcript);
    if (!shown->errors.length) {
        result->status = self->harness->ran_to_end ? GYRE_PASSED : GYRE_SKIPPED;
        result->is_proved = search->verdict == GYRE_GUARANTEED;
        gyre_report_add_untried(&fields[GYRE_FIELD_COVERAGE], search);
        return;
    }
    gyre_schedule_write(&fields[GYRE_FIELD_SCHEDULE], &shown->schedule);
    add_commands(self, result);
    result->is_flaky = shown->schedule.count;
    if (result->is_flaky) gyre_report_add_race(&fields[GYRE_FIELD_RACE], &self->program, shown);
}

static void search_test(worker *self, const char *name, gyre_test_result *result) {
    self->harness->wanted = name;
    self->harness->ran_to_end = false;
    gyre_search_config config = self->config->search;
    config.program = &self->program;
    config.only_failures_matter = true;
    gyre_search search;
    gyre_search_run(&search, &config);
    gyre_test_result_init(result);
    judge(self, &search, result);
    for (gyre_test_field field = GYRE_FIELD_RACE; field <= GYRE_FIELD_COVERAGE; field++)
        if (result->fields[field].length) /* These two end in a newline. */
            gyre_text_truncate(&result->fields[field], result->fields[field].length - 1);
    gyre_search_free(&search);
}

/* Runs it once, in the usual order. */
static bool passes(worker *self, const char *name) {
    gyre_transcript transcript;
    gyre_replayer replayer;
    gyre_transcript_init(&transcript);
    gyre_replayer_init(&replayer, &(gyre_schedule){0});
    self->harness->wanted = name;
    gyre_world *world = gyre_world_new(
        &self->program, &(gyre_world_hooks){&transcript.sink, &replayer.chooser}, GYRE_HEAP_ARENA);
    gyre_ending ending = gyre_world_run(world);
    self->reached_limit = ending == GYRE_STOPPED_BY_LIMIT || ending == GYRE_RAN_OUT_OF_TASKS;
    gyre_world_free(world);
    bool passed = !transcript.errors.length;
    gyre_transcript_free(&transcript);
    return passed;
}

/* A test that fails alone may rely on the tests before it, or an `after` hook on all of them. */
static void retry_with_file(worker *self, const gyre_test *test, gyre_test_result *result) {
    gyre_text name = {memory};
    gyre_text_format(&name, "%s" GYRE_WITH_FILE, test->name);
    self->harness->ended_in_another = false;
    if (!self->file_is_stopped && passes(self, name.bytes)) {
        gyre_test_result_free(result);
        search_test(self, name.bytes, result);
    } else if (self->file_is_stopped || self->harness->ended_in_another) {
        self->file_is_stopped = true;
        add_note(result, "It ran alone, since another test stops its file. It may need that one.");
    }
    self->harness->wanted = test->name;
    gyre_text_free(&name);
}

/* A test is judged on its own, but its framework runs it after what the others leave behind. */
static void compare_with_file(worker *self, const gyre_test *test, gyre_test_result *result) {
    if (self->config->filter || self->harness->tests.count == 1) return;
    if (!self->ran_whole_file)
        self->whole_file_fails = !passes(self, GYRE_WHOLE_FILE GYRE_WITH_FILE);
    self->ran_whole_file = true;
    if (!test->failed_among_others && (!self->whole_file_fails || self->file_is_stopped)) return;
    gyre_text name = {memory};
    gyre_text_format(&name, "%s" GYRE_WITH_FILE, test->name);
    self->harness->ended_in_another = false;
    bool fails = !passes(self, name.bytes), by_another = self->harness->ended_in_another;
    self->file_is_stopped |= by_another && self->reached_limit; /* Which takes seconds each time. */
    if (fails && (test->failed_among_others || !by_another)) {
        gyre_test_result_free(result);
        search_test(self, name.bytes, result);
        add_note(result, "It passes alone, but fails with the other tests of its file, as its "
                         "framework would run it.");
    }
    self->harness->wanted = test->name;
    gyre_text_free(&name);
}

static void explore(worker *self, size_t index) {
    const gyre_test *test = self->chosen.items[index];
    if (test->mode != GYRE_TEST_RUNS) return;
    gyre_test_result result;
    search_test(self, test->name, &result);
    const char *kind = gyre_text_string(&result.fields[GYRE_FIELD_KIND]);
    if (*kind && !result.is_flaky && strcmp(kind, "refused") != 0 && strcmp(kind, "limit") != 0)
        retry_with_file(self, test, &result);
    else if (result.status == GYRE_PASSED)
        compare_with_file(self, test, &result);
    gyre_text_add_string(&result.fields[GYRE_FIELD_NAME], test->name);
    send(self, GYRE_RECORD_RESULT, index, &result);
}

static void name_jsx(gyre_test_result *failure) {
    gyre_text *fields = failure->fields;
    if (!strstr(gyre_text_string(&fields[GYRE_FIELD_MESSAGE]), "token in expression: '<'")) return;
    mark_refused(failure);
    for (gyre_test_field field = GYRE_FIELD_MESSAGE; field <= GYRE_FIELD_REPORT; field++)
        gyre_text_add_string(&fields[field], "\n" NO_JSX);
}

static bool follows_settings(const worker *self, gyre_test_result *failure) {
    gyre_text refusal = {memory};
    gyre_test_stand_ins given = {self->program.node.setup, self->config->timeout};
    bool found = gyre_test_find_unread_setting(self->program.files, given, &refusal);
    if (found) gyre_test_result_fail(failure, "refused", "%s", refusal.bytes);
    gyre_text_free(&refusal);
    return !found;
}

static bool load(worker *self, gyre_test_result *failure) {
    gyre_transcript transcript;
    gyre_transcript_init(&transcript);
    gyre_world *loaded = self->program.loaded = gyre_world_load(&self->program, &transcript.sink);
    if (!loaded) {
        add_failure(failure, gyre_lines_of(&transcript.errors),
                    gyre_text_string(&transcript.reports));
        add_lines(&failure->fields[GYRE_FIELD_LOG], gyre_lines_of(&transcript.console));
        add_notes(failure, &transcript);
        name_jsx(failure);
    }
    gyre_transcript_free(&transcript);
    return loaded;
}

/* Work that loading left behind may declare tests, or throw. */
static void find_late_tests(worker *self) {
    gyre_test_harness *harness = self->harness;
    size_t loaded = harness->tests.count;
    harness->is_listing = true;
    bool is_sound = passes(self, GYRE_WHOLE_FILE);
    if (!is_sound) {
        while (harness->tests.count > loaded)
            gyre_release(memory, harness->tests.items[--harness->tests.count].name);
        is_sound = passes(self, GYRE_WHOLE_FILE GYRE_WITH_FILE);
    }
    harness->is_listing = false;
    if (!is_sound || !harness->tests.count)
        GYRE_PUSH(memory, &harness->tests,
                  (gyre_test){gyre_copy_text(memory, GYRE_WHOLE_FILE, strlen(GYRE_WHOLE_FILE))});
}

static void list_tests(worker *self, size_t file) {
    if (self->harness->may_declare_more) find_late_tests(self);
    self->harness->is_listed = true;
    const gyre_suite_config *config = self->config;
    static const gyre_test_status statuses[] = {GYRE_NOT_RUN, GYRE_SKIPPED, GYRE_TODO};
    size_t number = file; /* Each file starts one shard on, so that short ones are spread too. */
    GYRE_EACH (gyre_test, test, &self->harness->tests) {
        if (config->filter && regexec(config->filter, test->name, 0, NULL, 0) != 0) continue;
        if (number++ % config->shards != config->shard) continue;
        GYRE_PUSH(memory, &self->chosen, test);
        gyre_test_result result;
        gyre_test_result_init(&result);
        result.status = statuses[test->mode];
        gyre_text_add_string(&result.fields[GYRE_FIELD_NAME], test->name);
        send(self, GYRE_RECORD_LISTED, 0, &result);
    }
}

void gyre_test_work(const gyre_suite *suite, size_t file, const gyre_suite_config *config,
                    gyre_test_claims claims, FILE *parent) {
    worker self = {config, suite->files.items[file].path, parent};
    gyre_test_result failure;
    gyre_test_result_init(&failure);
    gyre_text_add_string(&failure.fields[GYRE_FIELD_NAME], FILE_FAILURE_NAME);
    bool is_jsx = self.path[strlen(self.path) - 1] == 'x' && strchr(self.path, '.');
    bool is_open = !is_jsx && config->open(config->context, self.path, &self.program);
    if (is_open)
        self.harness = gyre_test_harness_attach(&self.program, "", config->timeout);
    else if (is_jsx)
        gyre_test_result_fail(&failure, "refused", NO_JSX);
    else
        gyre_test_result_fail(&failure, "error", "It cannot be run; standard error says why");
    if (is_open && follows_settings(&self, &failure) && load(&self, &failure))
        list_tests(&self, file);
    else
        send(&self, GYRE_RECORD_LISTED, 0, &failure);
    send(&self, GYRE_RECORD_END_OF_LIST, 0, &failure);

    for (size_t index; !gyre_search_interrupted &&
                       (index = atomic_fetch_add(claims.next, 1)) < self.chosen.count;) {
        *claims.held = index;
        explore(&self, index);
        *claims.held = SIZE_MAX;
    }
    GYRE_VECTOR_FREE(memory, &self.chosen);
    gyre_world_free(self.program.loaded);
    if (is_open) config->close(&self.program);
}
