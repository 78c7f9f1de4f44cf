#include "view/picture.h"

#include "check/json.h"

#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { FORMAT_VERSION = 1 };
enum { MOST_OUTCOMES = 1000, MOST_OUTCOME_BYTES = 2 << 20 };
enum { OTHER_OUTCOMES = 5, OTHER_OPTIONS = 12, STEPS_OF_OTHER_RUNS = 20000 };
#define LONGEST_REAL_RUN (3000 * GYRE_MS)

typedef GYRE_VECTOR(char *) schedule_ids;

static void remember(schedule_ids *ids, const char *id) {
    GYRE_EACH (char *, known, ids)
        if (strcmp(*known, id) == 0) return;
    GYRE_PUSH(memory, ids, gyre_copy_text(memory, id, strlen(id)));
}

static void remember_options(schedule_ids *ids, const gyre_trace *trace) {
    size_t most = ids->count + OTHER_OPTIONS;
    GYRE_EACH (const gyre_trace_choice, choice, &trace->choices)
        for (size_t i = 0; i < choice->listed && ids->count < most; i++)
            if (i != choice->taken)
                remember(ids, gyre_trace_string(
                                  trace, trace->options.items[choice->first_option + i].schedule));
}

static void remember_outcomes(schedule_ids *ids, const gyre_outcomes *outcomes) {
    gyre_text id = {memory};
    for (size_t i = 0; i < outcomes->all.count && i <= OTHER_OUTCOMES; i++) {
        gyre_text_truncate(&id, 0);
        gyre_schedule_write(&id, &outcomes->all.items[i]->schedule);
        remember(ids, id.bytes);
    }
    gyre_text_free(&id);
}

/* Adds what `check --json` prints, with only the first outcomes. Returns whether a bound mattered.
 */
static bool add_search(gyre_text *out, const char *key, const gyre_search_config *config,
                       schedule_ids *ids) {
    gyre_search search;
    gyre_search_run(&search, config);
    if (ids) remember_outcomes(ids, &search.outcomes);
    size_t total = search.outcomes.all.count, listed = 0, length;
    for (size_t bytes = 0; listed < GYRE_MIN(total, MOST_OUTCOMES); listed++)
        if ((bytes += search.outcomes.all.items[listed]->console.length) > MOST_OUTCOME_BYTES)
            break;
    char *json;
    FILE *file = open_memstream(&json, &length);
    if (!file) gyre_exit_for_memory();
    search.outcomes.all.count = listed;
    gyre_json_write_search(file, &search);
    search.outcomes.all.count = total;
    fclose(file);
    gyre_text_format(out, ",\n\"%s\":{\"found\":%zu,", key, total);
    gyre_text_add(out, json + 1, length - 1);
    free(json);
    bool mattered = search.coverage.late_bound_mattered || search.coverage.latency_bound_mattered;
    gyre_search_free(&search);
    return mattered;
}

/* The search without bounds lets a prediction be told from one that is only very late. */
static void add_searches(gyre_text *out, const gyre_picture_config *config, schedule_ids *ids) {
    gyre_program program = *config->program;
    program.real_clock = false;
    gyre_search_config search = {.program = &program,
                                 .bounds = config->run.bounds,
                                 .budget_seconds = config->budget_seconds,
                                 .use_snapshots = true,
                                 .prunes = true};
    if (!add_search(out, "check", &search, ids)) return;
    search.bounds = gyre_strict_bounds;
    search.budget_seconds /= 4;
    add_search(out, "strict", &search, NULL);
}

static void add_other_run(gyre_text *out, const gyre_program *program, gyre_bounds bounds,
                          const char *id) {
    gyre_schedule schedule;
    if (gyre_schedule_parse(id, &schedule)) return;
    if (!schedule.count) schedule.bounds = bounds;
    gyre_replayer replayer;
    gyre_replayer_init(&replayer, &schedule);
    gyre_trace trace;
    gyre_trace_record(&trace, program,
                      &(gyre_trace_config){NULL, &replayer.chooser, bounds, STEPS_OF_OTHER_RUNS});
    gyre_text_format(out, "%s\n\"%s%s\":", out->bytes[out->length - 1] == '{' ? "" : ",",
                     program->real_clock ? "real:" : "", id);
    gyre_trace_write_json(out, &trace);
    gyre_trace_free(&trace);
    gyre_release(memory, (void *)schedule.swaps);
}

static bool is_worth_real_run(const gyre_trace *trace) {
    GYRE_EACH (const gyre_trace_finding, found, &trace->findings)
        if (strcmp(found->kind, "heavy-task") == 0)
            return GYRE_LAST(&trace->steps)->time + (gyre_time)found->amount * GYRE_MS <
                   LONGEST_REAL_RUN;
    return false;
}

static void add_other_runs(gyre_text *out, const gyre_picture_config *config,
                           const gyre_trace *first, schedule_ids *ids) {
    gyre_program program = *config->program;
    gyre_text_add_string(out, ",\n\"other_runs\":{");
    program.real_clock = true;
    if (is_worth_real_run(first)) add_other_run(out, &program, config->run.bounds, "s1");
    program.real_clock = false;
    if (!first->real_clock) remember_options(ids, first);
    double deadline = gyre_wall_seconds() + config->budget_seconds;
    GYRE_EACH (char *, id, ids)
        if (gyre_wall_seconds() < deadline &&
            (first->real_clock || strcmp(*id, gyre_trace_string(first, first->schedule)) != 0))
            add_other_run(out, &program, config->run.bounds, *id);
    gyre_text_add_string(out, "}");
}

void gyre_picture_write(gyre_text *out, const gyre_picture_config *config) {
    gyre_trace trace = {0};
    schedule_ids ids = {0};
    gyre_text_format(out, "{\"version\":%d", FORMAT_VERSION);
    if (config->parts & GYRE_PICTURE_RUN) {
        gyre_trace_record(&trace, config->program, &config->run);
        gyre_text_add_string(out, ",\n\"run\":");
        gyre_trace_write_json(out, &trace);
    }
    if (config->parts & GYRE_PICTURE_CHECK) add_searches(out, config, &ids);
    if (config->parts == GYRE_PICTURE_WHOLE) add_other_runs(out, config, &trace, &ids);
    gyre_text_add_string(out, "}");
    gyre_trace_free(&trace);
    GYRE_EACH (char *, id, &ids) gyre_release(memory, *id);
    GYRE_VECTOR_FREE(memory, &ids);
}
