/* gyre merge: the reports of `check --shard` become the report of the whole search. */
#include "cli/options.h"
#include "report/json_report.h"
#include "view/data.h"
#include "web/loading/charset.h"

#include <errno.h>
#include <stdlib.h>

typedef struct {
    gyre_search search;
    gyre_text identity, command_name, command_arguments;
    bool *seen; /* By shard. */
    uint64_t shards;
    gyre_program program; /* Only what a report tells of. */
} merger;

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static double number(gyre_data *data, JSValueConst object, const char *key, double missing) {
    JSValueConst value = gyre_data_get(data, object, key);
    double result = missing;
    if (JS_IsNumber(value)) JS_ToFloat64(data->ctx, &result, value);
    return result >= 0 && result < 1e18 ? result : missing;
}

static bool flag(gyre_data *data, JSValueConst object, const char *key) {
    return JS_ToBool(data->ctx, gyre_data_get(data, object, key)) > 0;
}

static gyre_lines text(gyre_data *data, JSValueConst object, const char *key) {
    gyre_lines lines = {"", 0};
    const char *bytes = gyre_data_string(data, gyre_data_get(data, object, key), &lines.length);
    return bytes ? (gyre_lines){bytes, lines.length} : (gyre_lines){"", 0};
}

static bool is_lines(gyre_lines lines) {
    return !lines.length || (lines.bytes[lines.length - 1] == '\n' && lines.bytes[0] != '\n' &&
                             !memmem(lines.bytes, lines.length, "\n\n", 2));
}

static bool add_outcome(gyre_search *search, gyre_data *data, JSValueConst given) {
    gyre_outcome outcome = {
        text(data, given, "console"),
        text(data, given, "errors"),
        text(data, given, "reports").bytes,
        text(data, given, "dom"),
        (gyre_ending)GYRE_MIN(number(data, given, "ending", 0), GYRE_RAN_OUT_OF_TASKS),
        (uint64_t)number(data, given, "count", 0),
        .early_length = (size_t)number(data, given, "early_length", 0),
        .lateness = (gyre_time)number(data, given, "late_us", 0),
        .departures = (unsigned)(uint64_t)number(data, given, "departures", 0),
        .rank = {(uint32_t)(uint64_t)number(data, given, "deviations", 0),
                 number(data, given, "position", 0),
                 strtoull(text(data, given, "hash").bytes, NULL, 16)}};
    outcome.console_hash = gyre_hash(0, outcome.console.bytes, outcome.console.length);
    size_t report_length = strlen(outcome.reports);
    if (!is_lines(outcome.console) || !is_lines(outcome.errors) ||
        (report_length && outcome.reports[report_length - 1] != '\n') ||
        gyre_schedule_parse(text(data, given, "schedule").bytes, &outcome.schedule))
        return false;
    search->config.bounds = outcome.schedule.bounds;
    gyre_outcomes_merge(&search->outcomes, &outcome);
    return true;
}

static gyre_coverage read_coverage(gyre_data *data) {
    JSValueConst given = gyre_data_get(data, data->root, "coverage");
    gyre_coverage coverage = {.deviations_covered =
                                  (uint32_t)(uint64_t)number(data, given, "deviations_covered", 0),
                              .sampled = (uint64_t)number(data, given, "sampled", 0),
                              .lost_workers = (uint64_t)number(data, given, "lost_workers", 0),
                              .states = (uint64_t)number(data, given, "states", 0),
                              .merges = (uint64_t)number(data, given, "merges", 0)};
    for (const gyre_coverage_flag *each = gyre_coverage_flags; each->name; each++)
        *(bool *)((char *)&coverage + each->offset) = flag(data, given, each->name);
    return coverage;
}

static void add_remarks(gyre_sink *sink, gyre_data *data, const char *key,
                        void (*add)(gyre_sink *, const char *)) {
    JSValueConst list = gyre_data_get(data, data->root, key);
    for (uint32_t i = 0; i < gyre_data_count(data, list); i++) {
        const char *remark = gyre_data_string(data, gyre_data_at(data, list, i), NULL);
        if (remark) add(sink, remark);
    }
}

static void start(merger *self, gyre_data *data, uint64_t shards) {
    self->shards = shards;
    self->seen = gyre_allocate(memory, shards + 1);
    memset(self->seen, 0, shards + 1);
    gyre_text_add_string(&self->identity, text(data, data->root, "search").bytes);
    gyre_text_add_string(&self->command_name, text(data, data->root, "program").bytes);
    gyre_text_add_string(&self->command_arguments, text(data, data->root, "arguments").bytes);
    self->program.random_seed = strtoull(text(data, data->root, "random_seed").bytes, NULL, 10);
    self->search.config.budget_seconds = number(data, data->root, "budget", 0);
    self->search.coverage = read_coverage(data);
}

/* A shard that does not give its bounds has them in its schedules. */
static void read_bound(gyre_data *data, const char *key, gyre_time *bound) {
    double ms = number(data, data->root, key, -1);
    if (JS_IsNull(gyre_data_get(data, data->root, key)))
        *bound = GYRE_FOREVER;
    else if (ms >= 0)
        *bound = (gyre_time)GYRE_MIN(ms * GYRE_MS + 0.5, 1e18);
}

static bool add_shard(merger *self, gyre_data *data, const char *name) {
    JSValueConst root = data->root, outcomes = gyre_data_get(data, root, "outcomes");
    uint64_t shard = (uint64_t)number(data, root, "shard", 0),
             shards = (uint64_t)number(data, root, "shards", 0);
    if (number(data, root, "shard_version", 0) > GYRE_SHARD_VERSION)
        return cli_refuse("%s was made by a newer gyre", name);
    if (shard - 1 >= shards || shards > CLI_MOST_SHARDS || !gyre_data_count(data, outcomes))
        return cli_refuse("%s is not the whole output of `gyre check --shard`", name);
    gyre_search *search = &self->search;
    gyre_coverage coverage = read_coverage(data);
    if (!self->seen)
        start(self, data, shards);
    else
        gyre_coverage_add(&search->coverage, &coverage);
    if (shards != self->shards ||
        strcmp(text(data, root, "search").bytes, gyre_text_string(&self->identity)) != 0)
        return cli_refuse("%s is of another search: the program, its options or gyre differ", name);
    if (coverage.skipped_quiet != search->coverage.skipped_quiet)
        return cli_refuse("%s divided the search another way; run each with --no-pruning", name);
    if (self->seen[shard]) return cli_refuse("%s repeats shard %d", name, (int)shard);
    self->seen[shard] = true;
    gyre_sink *sink = &search->transcript.sink;
    add_remarks(sink, data, "sampled", sink->sample);
    add_remarks(sink, data, "notes", sink->note);
    for (uint32_t i = 0; i < gyre_data_count(data, outcomes); i++)
        if (!add_outcome(search, data, gyre_data_at(data, outcomes, i)))
            return cli_refuse("%s has a damaged outcome", name);
    read_bound(data, "late_ms", &search->config.bounds.late);
    read_bound(data, "latency_ms", &search->config.bounds.latency);
    return true;
}

static bool add_file(merger *self, const char *name) {
    FILE *file = fopen(name, "re");
    if (!file) return cli_refuse("%s cannot be read: %s", name, strerror(errno));
    gyre_text bytes = {memory}, json = {memory}, problem = {memory};
    char chunk[1 << 16];
    for (size_t got; (got = fread(chunk, 1, sizeof chunk, file));)
        gyre_text_add(&bytes, chunk, got);
    fclose(file);
    gyre_add_file_text(&json, gyre_text_string(&bytes), bytes.length, NULL, &problem);
    gyre_data data;
    gyre_data_parse(&data, gyre_text_string(&json), json.length);
    bool added =
        problem.length ? cli_refuse("%s %s", name, problem.bytes) : add_shard(self, &data, name);
    gyre_data_free(&data);
    gyre_text_free(&bytes);
    gyre_text_free(&json);
    gyre_text_free(&problem);
    return added;
}

int cli_merge(const cli_options *options, const gyre_program *program) {
    merger self = {.identity = {memory}, .command_name = {memory}, .command_arguments = {memory}};
    self.program.host = &gyre_browser_host;
    self.search.config.program = &self.program;
    gyre_transcript_init(&self.search.transcript);
    bool whole =
        options->shard_files.count || cli_refuse("give the file of each shard; see --help");
    GYRE_EACH (const char *, name, &options->shard_files) whole = whole && add_file(&self, *name);
    for (uint64_t shard = 1; whole && shard <= self.shards; shard++)
        whole = self.seen[shard] ||
                cli_refuse("shard %d of %d is missing", (int)shard, (int)self.shards);
    int status = EXIT_USAGE;
    if (whole) {
        gyre_search_conclude(&self.search);
        status = cli_print_search(options, &self.search,
                                  (gyre_command){gyre_text_string(&self.command_name),
                                                 gyre_text_string(&self.command_arguments)});
    }
    gyre_search_free(&self.search);
    gyre_text_free(&self.identity);
    gyre_text_free(&self.command_name);
    gyre_text_free(&self.command_arguments);
    gyre_release(memory, self.seen);
    return status;
}
