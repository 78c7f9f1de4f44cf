#include "view/picture.h"

#include "view/reasons.h"
#include "view/verdict.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { FORMAT_VERSION = 1 };
enum { OTHER_OUTCOMES = 5, OTHER_OPTIONS = 12, STEPS_OF_OTHER_RUNS = 20000 };
#define LONGEST_REAL_RUN (3000 * GYRE_MS)

typedef GYRE_VECTOR(char *) schedule_ids;

typedef struct {
    gyre_text *out;
    const gyre_picture_config *config;
    gyre_program program; /* On the virtual clock. */
    gyre_trace first;     /* The run that was asked for. */
    gyre_trace rival;  /* The other side of its race: the usual order, or else one that passes. */
    gyre_trace latest; /* The usual order of the search, if `first` is of an earlier model. */
    schedule_ids others;
} painter;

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

static const char *id_of(const gyre_trace *trace) {
    return trace->steps.count && !trace->real_clock ? gyre_trace_string(trace, trace->schedule)
                                                    : "";
}

static gyre_model model_of(const gyre_trace *trace) {
    gyre_schedule schedule = {0};
    gyre_schedule_parse(id_of(trace), &schedule);
    gyre_release(memory, (void *)schedule.swaps);
    return schedule.model;
}

static bool is_usual(const gyre_trace *trace) {
    return strcmp(id_of(trace), gyre_usual_id(model_of(trace))) == 0;
}

static void record(const painter *self, gyre_trace *trace, const gyre_program *program,
                   const char *id, size_t most_steps) {
    gyre_bounds bounds = self->config->run.bounds;
    gyre_schedule schedule;
    gyre_schedule_parse(id, &schedule);
    if (!schedule.count) schedule.bounds = bounds;
    gyre_replayer replayer;
    gyre_replayer_init(&replayer, &schedule);
    gyre_trace_record(trace, program,
                      &(gyre_trace_config){NULL, &replayer.chooser, bounds, most_steps});
    gyre_release(memory, (void *)schedule.swaps);
}

static void record_rival(painter *self, const char *id) {
    record(self, &self->rival, &self->program, id, self->config->run.most_steps);
}

static const gyre_trace *usual_trace(painter *self, gyre_model model) {
    bool is_of_first = model == model_of(&self->first);
    if (is_of_first && is_usual(&self->first)) return &self->first;
    gyre_trace *usual = is_of_first ? &self->rival : &self->latest;
    if (!is_usual(usual))
        record(self, usual, &self->program, gyre_usual_id(model), self->config->run.most_steps);
    return usual;
}

/* `race` is JSON, or empty. */
static void add_trace(gyre_text *out, const gyre_trace *trace, const gyre_text *race) {
    gyre_trace_write_json(out, trace);
    if (!race->length) return;
    gyre_text_truncate(out, out->length - 1);
    gyre_text_format(out, ",\n\"race\":%s}", race->bytes);
}

/* `unusual` is the trace itself, or its rival, or NULL for no race. */
static void add_run(painter *self, const gyre_trace *trace, const gyre_trace *unusual) {
    gyre_text race = {memory};
    if (unusual && *id_of(unusual) && !is_usual(unusual))
        gyre_race_tell(&race, &self->program, usual_trace(self, model_of(unusual)), unusual);
    add_trace(self->out, trace, &race);
    gyre_text_free(&race);
}

static void add_key(gyre_text *out, const char *prefix, const char *key) {
    gyre_text_format(out, "%s\n\"%s%s\":", out->bytes[out->length - 1] == '{' ? "" : ",", prefix,
                     key);
}

/* If the usual order fails, an export opens at its race with the nearest order that passes. */
static void remember_outcomes(painter *self, const gyre_outcomes *outcomes) {
    bool wants_rival = is_usual(&self->first) && model_of(&self->first) == GYRE_MODEL_LATEST &&
                       outcomes->all.items[0]->errors.length;
    gyre_text id = {memory};
    for (size_t i = 0; i < outcomes->all.count && (i <= OTHER_OUTCOMES || wants_rival); i++) {
        gyre_text_truncate(&id, 0);
        gyre_schedule_write(&id, &outcomes->all.items[i]->schedule);
        if (i <= OTHER_OUTCOMES) remember(&self->others, id.bytes);
        if (!wants_rival || outcomes->all.items[i]->errors.length) continue;
        record_rival(self, id.bytes);
        wants_rival = false;
    }
    gyre_text_free(&id);
}

/* The search without bounds lets a prediction be told from one that is only very late. */
static void add_searches(painter *self) {
    gyre_search_config config = {.program = &self->program,
                                 .bounds = self->config->run.bounds,
                                 .budget_seconds = self->config->budget_seconds,
                                 .use_snapshots = true,
                                 .prunes = true};
    gyre_search search;
    gyre_search_run(&search, &config);
    config.budget_seconds /= 4;
    add_key(self->out, "", "check");
    gyre_verdict_write_json(self->out, &search, config.budget_seconds);
    if (self->config->parts & GYRE_PICTURE_OTHER_RUNS) remember_outcomes(self, &search.outcomes);
    size_t lines = gyre_lines_count(search.outcomes.all.items[0]->console);
    bool was_bounded =
        search.coverage.late_bound_mattered || search.coverage.latency_bound_mattered;
    gyre_search_free(&search);
    if (lines > 1 && lines <= GYRE_MOST_PREDICTED_LINES) {
        add_key(self->out, "", "reasons");
        gyre_reasons_write_json(self->out, usual_trace(self, GYRE_MODEL_LATEST));
    }
    if (!was_bounded) return;
    config.bounds = gyre_strict_bounds;
    gyre_search_run(&search, &config);
    add_key(self->out, "", "strict");
    gyre_verdict_write_json(self->out, &search, config.budget_seconds / 4);
    gyre_search_free(&search);
}

static void add_other_run(painter *self, const gyre_program *program, const char *id) {
    gyre_trace trace;
    record(self, &trace, program, id, STEPS_OF_OTHER_RUNS);
    add_key(self->out, program->real_clock ? "real:" : "", id);
    add_run(self, &trace, &trace);
    gyre_trace_free(&trace);
}

static bool is_worth_real_run(const gyre_trace *trace) {
    GYRE_EACH (const gyre_trace_finding, found, &trace->findings)
        if (strcmp(found->kind, "heavy-task") == 0)
            return GYRE_LAST(&trace->steps)->time + (gyre_time)found->amount * GYRE_MS <
                   LONGEST_REAL_RUN;
    return false;
}

static void add_other_runs(painter *self) {
    gyre_program on_real_clock = self->program;
    on_real_clock.real_clock = true;
    add_key(self->out, "", "other_runs");
    gyre_text_add_string(self->out, "{");
    if (is_worth_real_run(&self->first))
        add_other_run(self, &on_real_clock, gyre_usual_id(GYRE_MODEL_LATEST));
    usual_trace(self, model_of(&self->first));
    if (*id_of(&self->rival)) {
        add_key(self->out, "", id_of(&self->rival));
        add_run(self, &self->rival, &self->rival);
    }
    if (!self->first.real_clock) remember_options(&self->others, &self->first);
    double deadline = gyre_wall_seconds() + self->config->budget_seconds;
    GYRE_EACH (char *, id, &self->others)
        if (gyre_wall_seconds() < deadline && strcmp(*id, id_of(&self->first)) != 0 &&
            strcmp(*id, id_of(&self->rival)) != 0)
            add_other_run(self, &self->program, *id);
    gyre_text_add_string(self->out, "}");
}

static void begin(gyre_text *out, const char *command) {
    gyre_text_format(out, "{\"version\":%d", FORMAT_VERSION);
    add_key(out, "", "command");
    gyre_text_add_json(out, command, strlen(command));
}

void gyre_picture_write(gyre_text *out, const gyre_picture_config *config) {
    painter self = {out, config, *config->program};
    self.program.real_clock = false;
    begin(out, config->command);
    if (config->parts & GYRE_PICTURE_RUN)
        gyre_trace_record(&self.first, config->program, &config->run);
    if (config->parts & GYRE_PICTURE_CHECK) add_searches(&self);
    if (config->parts & GYRE_PICTURE_RUN) {
        add_key(out, "", "run");
        add_run(&self, &self.first, is_usual(&self.first) ? &self.rival : &self.first);
    }
    if (config->parts & GYRE_PICTURE_OTHER_RUNS) add_other_runs(&self);
    gyre_text_add_string(out, "}");
    gyre_trace_free(&self.first);
    gyre_trace_free(&self.rival);
    gyre_trace_free(&self.latest);
    GYRE_EACH (char *, id, &self.others) gyre_release(memory, *id);
    GYRE_VECTOR_FREE(memory, &self.others);
}

void gyre_picture_write_runs(gyre_text *out, const gyre_trace *first, const gyre_race *race,
                             const char *command) {
    gyre_text json = {memory};
    if (race) gyre_race_write_json(&json, race);
    begin(out, command);
    add_key(out, "", "run");
    add_trace(out, first, &json);
    add_key(out, "", "other_runs");
    gyre_text_add_string(out, "{");
    if (race) {
        const gyre_trace *other = race->sides[race->sides[0].trace == first].trace;
        add_key(out, "", gyre_trace_string(other, other->schedule));
        add_trace(out, other, &json);
    }
    gyre_text_add_string(out, "}}");
    gyre_text_free(&json);
}
