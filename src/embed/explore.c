/* The search of check/path.h for C programs. Their state cannot be copied, so each schedule is run
 * from the start; and what their turns touch is unknown, so no order is left out unless they
 * describe that state. */
#include "embed/descriptions.h"

#include <gyre/explore.h>

enum { MOST_SCHEDULES = 1000000, MOST_TURNS = 10000 };
#define MOST_STATE_BYTES ((size_t)128 << 20)
/* More than the text of an ID takes, for its start and for each swap. */
enum { ID_START_BYTES = 64, ID_SWAP_BYTES = 24 };

typedef struct {
    gyre_chooser chooser;
    gyre_allocator *allocator;
    gyre_path path;
    gyre_status status;
    gyre_merger merger; /* It has no states unless the program describes them. */
    gyre_description description;
    uint64_t states;
} explorer;

typedef struct {
    gyre_loop_status loop;
    bool finished, merged, went_right;
} run_result;

static gyre_allocator *allocator_of(const gyre_experiment *experiment) {
    return experiment->allocator ? experiment->allocator : &gyre_malloc;
}

static void collect_looks(gyre_merger *merger, gyre_loop *loop) {
    gyre_looks looks = gyre_loop_take_looks(loop);
    if (gyre_merger_is_past_open(merger, loop)) gyre_merger_see_looks(merger, looks);
}

/* Between turns. A state is compared once for each new choice that has been made. */
static bool merges(explorer *self, gyre_loop *loop) {
    gyre_merger *merger = &self->merger;
    size_t decisions = self->path.cursor;
    collect_looks(merger, loop);
    gyre_state state;
    gyre_futures futures;
    if (decisions < self->path.decisions.count || gyre_loop_status_of(loop)->pending < 2 ||
        (merger->open.count && GYRE_LAST(&merger->open)->state.decisions == decisions) ||
        !GYRE_RESERVE(self->allocator, &merger->open, merger->open.count + 1) ||
        !gyre_description_take(&self->description, loop, &state))
        return false;
    state.decisions = decisions;
    if (gyre_merger_find(merger, &state, &futures, &(unsigned){0})) {
        gyre_merger_merge(merger, &state, &futures);
        return true;
    }
    gyre_merger_open(merger, &state);
    self->states++;
    return false;
}

static void end_run(gyre_merger *merger, gyre_loop *loop, bool finished) {
    gyre_looks looks = gyre_loop_take_looks(loop);
    if (!finished) looks.facets |= GYRE_FACET_BIT(REST);
    gyre_merger_see_looks(merger, looks);
    gyre_merger_end_run(merger, loop, 0);
}

static uint64_t most_turns_of(const gyre_experiment *experiment) {
    return experiment->most_turns ? experiment->most_turns : MOST_TURNS;
}

/* `merging` may be NULL. */
static gyre_status run_once(const gyre_experiment *experiment, gyre_chooser *chooser,
                            explorer *merging, run_result *result) {
    gyre_loop *loop;
    gyre_status status =
        gyre_loop_new(&(gyre_loop_config){experiment->allocator, NULL, chooser}, &loop);
    if (status != GYRE_OK) return status;
    status = experiment->start(loop, experiment->data);
    gyre_step step = GYRE_STEP_RAN;
    uint64_t turns_left = most_turns_of(experiment);
    bool merged = false;
    for (; status == GYRE_OK && step == GYRE_STEP_RAN; turns_left--) {
        if (!turns_left && gyre_loop_next_deadline(loop) != GYRE_FOREVER) break;
        if (merging && (merged = merges(merging, loop))) break;
        step = gyre_loop_try_step(loop);
    }
    *result = (run_result){*gyre_loop_status_of(loop), step == GYRE_STEP_FINISHED, merged};
    gyre_loop_clear(loop);
    result->went_right = experiment->finish(loop, experiment->data);
    if (merging && !merged) end_run(&merging->merger, loop, result->finished);
    gyre_loop_free(loop);
    return step == GYRE_STEP_NO_MEMORY ? GYRE_NO_MEMORY : status;
}

/* The path would end the process on either failure, so both are ruled out first. */
static size_t choose(gyre_chooser *chooser, const gyre_choice *choice) {
    explorer *self = (explorer *)chooser;
    if (!GYRE_RESERVE(self->allocator, &self->path.decisions, self->path.cursor + 1))
        self->status = GYRE_NO_MEMORY;
    else if (self->status == GYRE_OK && !gyre_path_expects(&self->path, choice))
        self->status = GYRE_DIVERGED;
    return self->status == GYRE_OK ? gyre_path_choose(&self->path, choice) : 0;
}

static char *write_id(explorer *self) {
    gyre_bounds bounds = {self->chooser.late_bound, self->chooser.latency_bound};
    gyre_schedule schedule = gyre_path_schedule_in(self->allocator, &self->path, bounds);
    if (!schedule.swaps) return NULL;
    gyre_text id = {self->allocator, .capacity = ID_START_BYTES + schedule.count * ID_SWAP_BYTES};
    if ((id.bytes = gyre_allocate(self->allocator, id.capacity)))
        gyre_schedule_write(&id, &schedule);
    gyre_release(self->allocator, (void *)schedule.swaps);
    return id.bytes;
}

static gyre_status search(explorer *self, const gyre_experiment *experiment, gyre_findings *found) {
    uint64_t most = experiment->most_schedules ? experiment->most_schedules : MOST_SCHEDULES;
    bool qualified = false, cut_short = false, more;
    do {
        run_result run;
        self->path.cursor = 0;
        if (self->path.decisions.count)
            gyre_merger_go_back(&self->merger, self->path.decisions.count - 1);
        gyre_status status =
            run_once(experiment, &self->chooser, self->merger.states ? self : NULL, &run);
        if (status != GYRE_OK) return status;
        if (self->status != GYRE_OK) return self->status;
        if (self->path.cursor < self->path.decisions.count) return GYRE_DIVERGED;
        found->schedules++;
        if (run.finished && !run.went_right) {
            *found =
                (gyre_findings){GYRE_FAILS, found->schedules, write_id(self), run.loop.lateness};
            return found->schedule ? GYRE_OK : GYRE_NO_MEMORY;
        }
        cut_short |= !run.finished && !run.merged;
        qualified |= run.loop.late_bound_mattered || run.loop.latency_bound_mattered ||
                     run.loop.timing_was_fixed || run.loop.time_was_seen;
    } while ((more = gyre_path_advance(&self->path)) && found->schedules < most);
    found->conclusion = more || cut_short ? GYRE_UNDECIDED
                        : qualified       ? GYRE_HOLDS_WITHIN_BOUNDS
                                          : GYRE_HOLDS;
    return GYRE_OK;
}

static gyre_time bound_or(gyre_time given, gyre_time otherwise) {
    return given ? GYRE_MIN(given, GYRE_FOREVER) : otherwise;
}

gyre_status gyre_explore(const gyre_experiment *experiment, gyre_findings *out) {
    if (!experiment->start || !experiment->finish || experiment->late_bound < 0 ||
        experiment->latency_bound < 0)
        return GYRE_INVALID;
    explorer self = {{choose, bound_or(experiment->late_bound, gyre_default_bounds.late),
                      bound_or(experiment->latency_bound, gyre_default_bounds.latency)},
                     allocator_of(experiment),
                     {.most_deviations = UINT32_MAX}};
    self.merger.most_turns = most_turns_of(experiment);
    if (experiment->describe && !(self.merger.states = gyre_states_new(MOST_STATE_BYTES)))
        return GYRE_NO_MEMORY;
    gyre_description_init(&self.description, experiment, self.allocator);
    gyre_findings found = {0};
    gyre_status status = search(&self, experiment, &found);
    found.states = self.states;
    gyre_description_free(&self.description);
    gyre_states_free(self.merger.states);
    GYRE_VECTOR_FREE(self.allocator, &self.merger.open);
    GYRE_VECTOR_FREE(self.allocator, &self.path.decisions);
    gyre_path_free(&self.path);
    if (status == GYRE_OK) *out = found;
    return status;
}

gyre_status gyre_replay(const gyre_experiment *experiment, const char *id, bool *went_right) {
    if (!experiment->start || !experiment->finish || !id) return GYRE_INVALID;
    gyre_allocator *allocator = allocator_of(experiment);
    gyre_swap *swaps = gyre_allocate(allocator, gyre_schedule_most_swaps(id) * sizeof *swaps);
    if (!swaps) return GYRE_NO_MEMORY;
    gyre_schedule schedule;
    gyre_status status = GYRE_INVALID;
    if (!gyre_schedule_parse_into(id, swaps, &schedule)) {
        gyre_replayer replayer;
        gyre_replayer_init(&replayer, &schedule);
        run_result run;
        status = run_once(experiment, &replayer.chooser, NULL, &run);
        if (status == GYRE_OK && !(run.finished && gyre_replayer_fitted(&replayer)))
            status = GYRE_DIVERGED;
        if (status == GYRE_OK) *went_right = run.went_right;
    }
    gyre_release(allocator, swaps);
    return status;
}
