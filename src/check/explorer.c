/* Depth first search finishes soonest and alone proves anything, but if it is stopped early it has
 * only varied the end of the run. So while its end is out of sight it takes turns with a probe of
 * all schedules with one deviation from the usual order, then two, and so on, and with sampling. */
#include "check/explorer.h"

#include "check/crew.h"
#include "check/runner.h"
#include "check/shrink.h"
#include "check/witnesses.h"
#include "explore/sampler.h"
#include "explore/verifier.h"

#include <float.h>

#define SECONDS_ALONE 0.02
#define FIRST_SLICE 0.02
#define LONGEST_SLICE 0.25
#define SECONDS_TO_SHRINK 1.0
#define SHARE_TO_SHRINK 0.3 /* Of the budget, if that is longer. */
#define PROGRESS_SECONDS 0.2
#define MOST_OUTCOME_BYTES ((size_t)160 << 20)
#define MOST_STATE_BYTES ((size_t)256 << 20)
/* A small search would not repay the start of merging, and its counts then stay exact. */
enum { SCHEDULES_BEFORE_MERGING = 10000, FEWEST_SCHEDULES_BEFORE_MERGING = 32 };
#define SHARE_BEFORE_MERGING 0.05 /* Of the budget, if that is sooner. */
#define STARTS_BEFORE_MERGING 12  /* Of the program, which must start once more for it. */
#define SHARE_TO_PROBE_WHILE_MERGING 0.05
/* In a larger tree, a search without merging would not have been sure of the schedules either. */
#define MOST_SCHEDULES_TO_WITNESS 3e6
/* A steady clock is for a search that has had this share of its budget, and needs more than all. */
#define SHARE_BEFORE_STEADY_CLOCK 0.15
#define SHARE_UP_TO_LATE_CLOCK 0.8
enum { MOST_STEADY_OUTCOMES = 64 };
enum { MOST_CLOCK_CHOICES = 8, THIN_CLOCK_DEVIATIONS = 2, THIN_CLOCK_SAMPLES = 64 };
enum { SAMPLES_PER_START = 8, RUNS_PER_SLICE = 8, FEWEST_SLICES = 8, RUNS_BEFORE_FORKING = 64 };

typedef struct {
    gyre_path path;
    gyre_crew *crew;
} tree;

typedef struct {
    gyre_search *search;
    gyre_runner *runner;
    gyre_crew *crew;
    tree all, probed;
    gyre_merging_mode mode;
    gyre_states *states;   /* NULL if there is to be no merging. */
    gyre_merging *merging; /* NULL until it has begun. */
    uint64_t walked;       /* Runs of `all`. */
    bool has_repeated;     /* Whether some such run has given no new outcome. */
    bool gave_up, time_was_seen;
    uint64_t number, next_sample; /* Of this process. */
    size_t usual_length;
    double sampled_sizes; /* Summed. */
    double started, deadline, next_progress, shortest_slice;
} explorer;

static bool claim(gyre_path *path, uint64_t branch) {
    size_t number = path->most_deviations == UINT32_MAX ? 0 : path->most_deviations;
    return gyre_crew_claim(((tree *)path)->crew, number, branch);
}

/* Returns NULL if the run gives no outcome. */
static gyre_outcome *record(explorer *self, const gyre_path *path, const gyre_run_result *run) {
    gyre_search *search = self->search;
    gyre_coverage *coverage = &search->coverage;
    coverage->quiet_was_revealed |= coverage->skipped_quiet && run->loop.quiet_work_revealed;
    if (!run->merged && (run->ending == GYRE_PAUSED || run->redundant)) return NULL;
    coverage->timing_was_fixed |= run->loop.timing_was_fixed;
    coverage->late_bound_mattered |= run->loop.late_bound_mattered;
    coverage->latency_bound_mattered |= run->loop.latency_bound_mattered;
    self->time_was_seen |= run->loop.time_was_seen;
    if (run->merged) return NULL;
    /* A chain of tasks that is endless only while another is held back is no fault. */
    bool unfair = run->ending == GYRE_RAN_OUT_OF_TASKS && run->ended_unusually;
    coverage->cut_short |= unfair || run->ending == GYRE_CUT_AT_HORIZON;
    if (unfair) return NULL;
    gyre_outcome *outcome = gyre_outcomes_add(&search->outcomes, &search->transcript, run->ending,
                                              &run->loop, path, search->config.bounds);
    search->schedules++;
    coverage->outcomes_overflowed |= search->outcomes.bytes > MOST_OUTCOME_BYTES;
    coverage->stopped_at_failure |= search->config.stops_at_failure && outcome->errors.length;
    return outcome;
}

static bool may_go_on(explorer *self, double until) {
    gyre_search *search = self->search;
    gyre_coverage *coverage = &search->coverage;
    coverage->interrupted = gyre_search_interrupted;
    if (coverage->interrupted || coverage->outcomes_overflowed || coverage->stopped_at_failure ||
        coverage->quiet_was_revealed || coverage->must_thin_clock || coverage->must_steady_clock ||
        self->gave_up)
        gyre_crew_stop(self->crew);
    double now = gyre_wall_seconds();
    if (search->config.progress && !self->number && now > self->next_progress) {
        self->next_progress = now + PROGRESS_SECONDS;
        search->seconds = now - self->started;
        search->config.progress(search);
    }
    return now < GYRE_MIN(until, self->deadline) && !gyre_crew_is_stopped(self->crew);
}

/* Each task that reads the clock doubles the schedules, and some frameworks read it in most. */
static void study_usual_run(explorer *self, const gyre_path *path) {
    size_t readings = 0;
    GYRE_EACH (const gyre_decision, decision, &path->decisions) readings += decision->of_lateness;
    self->search->coverage.must_thin_clock =
        !path->keeps_clock_on_time && self->search->config.prunes &&
        readings > MOST_CLOCK_CHOICES && gyre_wall_seconds() < self->deadline;
    self->usual_length = path->cursor;
    /* Each change of method costs about one whole run. */
    self->shortest_slice = GYRE_MIN(RUNS_PER_SLICE * (gyre_wall_seconds() - self->started),
                                    self->search->config.budget_seconds / FEWEST_SLICES);
}

static bool is_time_to_merge(const explorer *self) {
    if (self->mode >= GYRE_MERGE_EAGERLY || self->search->coverage.steady_clock) return true;
    /* Equal states have equal outcomes, so until one comes twice there was nothing to merge. */
    if (!self->has_repeated || self->walked < FEWEST_SCHEDULES_BEFORE_MERGING) return false;
    double spent = gyre_wall_seconds_roughly() - self->started;
    double soon = self->search->config.budget_seconds * SHARE_BEFORE_MERGING;
    return (self->walked >= SCHEDULES_BEFORE_MERGING || spent > soon) &&
           spent > GYRE_MIN(STARTS_BEFORE_MERGING * gyre_runner_seconds_to_start(self->runner),
                            2 * soon);
}

static void begin_merging(explorer *self) {
    const gyre_search_config *config = &self->search->config;
    self->merging = gyre_merging_new(
        &(gyre_merging_config){config->program, &self->search->transcript, &self->all.path,
                               self->states, gyre_runner_seconds_a_turn(self->runner)});
    gyre_runner_use_merging(self->runner, self->merging);
}

static gyre_merging_tally tally_of(const explorer *self) {
    return self->merging ? gyre_merging_tally_of(self->merging) : (gyre_merging_tally){0};
}

/* Returns true if the path has run out of schedules. */
static bool walk(explorer *self, gyre_path *path, double until) {
    bool probing = path->most_deviations != UINT32_MAX;
    for (size_t shared = 0;; shared = path->decisions.count - 1) {
        bool is_first = !self->number && !self->search->schedules;
        if (!is_first && !may_go_on(self, until)) return false;
        if (!probing && self->walked++ && self->states && !self->merging && is_time_to_merge(self))
            begin_merging(self);
        gyre_run_result run = gyre_runner_run(self->runner, path, shared, self->deadline, is_first);
        if (is_first) study_usual_run(self, path);
        bool timed_out = run.ending == GYRE_PAUSED && !run.redundant;
        bool is_own = timed_out || gyre_path_owns(path, true);
        gyre_outcome *outcome = record(self, path, &run);
        if (outcome && is_own && !probing) outcome->count++;
        if (is_own && !probing) self->has_repeated |= !outcome || outcome->count > 1;
        if (outcome && is_own && gyre_path_deviations(path) == path->most_deviations)
            outcome->extra_count++;
        if ((self->gave_up = timed_out || run.ignored_choices)) return false;
        if (!is_own) gyre_path_truncate(path, path->branch_depth);
        if (!gyre_path_advance(path)) return true;
    }
}

static void probe(explorer *self, uint32_t deepest, double until) {
    gyre_path *path = &self->probed.path;
    while (path->most_deviations <= deepest && walk(self, path, until)) {
        uint32_t covered = self->search->coverage.deviations_covered = path->most_deviations;
        gyre_path_free(path);
        *path = (gyre_path){.most_deviations = covered + 1, .claim = claim};
    }
}

/* The path's guide makes the choices after the first `shared`, which are those of the last run. */
static gyre_outcome *follow(explorer *self, gyre_path *path, size_t shared) {
    gyre_path_truncate(path, shared);
    gyre_run_result run = gyre_runner_run(self->runner, path, shared, self->deadline, false);
    gyre_outcome *outcome = record(self, path, &run);
    if (outcome) outcome->extra_count++;
    return outcome;
}

/* Knuth's estimate: were all its schedules like this one, the tree would have so many. */
static double size_of_tree(const gyre_path *path, bool keeps_clock_on_time) {
    double size = 1;
    GYRE_EACH (const gyre_decision, decision, &path->decisions)
        if (!(decision->of_lateness && keeps_clock_on_time)) size *= decision->count;
    return size;
}

/* Loading a program can cost far more than its tasks, so most samples share an earlier one's start.
 */
static void sample(explorer *self, size_t count, double until) {
    gyre_sampler sampler;
    gyre_path path = {.most_deviations = UINT32_MAX, .guide = &sampler.chooser};
    for (size_t i = 0, length = 0; i < count && may_go_on(self, until); i++) {
        size_t step = i % SAMPLES_PER_START;
        /* Each shares less than the one before, so it takes nothing from that one's new choices. */
        size_t shared = step ? length * (SAMPLES_PER_START - step) / SAMPLES_PER_START / 2 : 0;
        gyre_sampler_init(&sampler, gyre_random(&self->next_sample),
                          (step ? length : self->usual_length) - shared);
        self->search->coverage.sampled += follow(self, &path, shared) != NULL;
        self->sampled_sizes += size_of_tree(&path, self->all.path.keeps_clock_on_time);
        if (!step) length = path.decisions.count;
    }
    gyre_path_free(&path);
}

static const gyre_outcome *follow_from_start(void *self, gyre_path *path) {
    return follow(self, path, 0);
}

/* The nearest outcome that fails, or else the nearest to the usual one. */
static void shrink_nearest(explorer *self) {
    gyre_outcomes *outcomes = &self->search->outcomes;
    if (outcomes->all.count < 2) return;
    gyre_outcomes_sort(outcomes);
    size_t at = 1;
    while (at < outcomes->all.count && !outcomes->all.items[at]->errors.length) at++;
    const gyre_outcome *goal = outcomes->all.items[at < outcomes->all.count ? at : 1];
    if (goal->rank.deviations <= self->search->coverage.deviations_covered + 1) return;
    self->deadline =
        gyre_wall_seconds() +
        GYRE_MAX(SECONDS_TO_SHRINK, self->search->config.budget_seconds * SHARE_TO_SHRINK);
    gyre_shrink(&(gyre_shrink_config){follow_from_start, self, self->deadline}, goal);
}

static bool run_for_witness(void *context, gyre_path *path, size_t shared) {
    explorer *self = context;
    gyre_run_result run = gyre_runner_run(self->runner, path, shared, self->deadline, false);
    gyre_search *search = self->search;
    if (run.ending == GYRE_PAUSED || run.redundant) return run.redundant;
    if (run.ending == GYRE_RAN_OUT_OF_TASKS && run.ended_unusually) return true;
    gyre_outcome *outcome = gyre_outcomes_add(&search->outcomes, &search->transcript, run.ending,
                                              &run.loop, path, search->config.bounds);
    if (!outcome->count) outcome->count = 1;
    return search->outcomes.bytes <= MOST_OUTCOME_BYTES;
}

/* Returns false if some outcome may have a simpler schedule than it is left with. */
static bool find_witnesses(explorer *self) {
    gyre_search *search = self->search;
    bool has_unusual =
        search->outcomes.all.count > 1 ||
        (search->outcomes.all.count && search->outcomes.all.items[0]->rank.deviations);
    if (!search->coverage.merges || !has_unusual) return true;
    if (!self->merging) begin_merging(self); /* Perhaps only other processes had begun. */
    gyre_runner_steady_clock(self->runner, search->coverage.steady_clock);
    double soon = gyre_wall_seconds() + SECONDS_TO_SHRINK;
    bool is_small = search->coverage.schedules_merged <= MOST_SCHEDULES_TO_WITNESS;
    self->deadline = is_small ? GYRE_MAX(self->deadline, soon) : soon;
    const gyre_path *all = &self->all.path;
    return gyre_find_witnesses(
        &(gyre_witness_config){run_for_witness,
                               self,
                               &search->outcomes,
                               self->merging,
                               {.most_deviations = UINT32_MAX,
                                .keeps_clock_on_time = all->keeps_clock_on_time,
                                .uses_sleep_sets = all->uses_sleep_sets},
                               self->deadline});
}

/* Processes share no state that points at what one of them has loaded for itself. So a few random
 * schedules first load what only unusual orders ask for. */
static void load_before_forking(explorer *self) {
    double enough = gyre_processor_seconds() + SECONDS_ALONE;
    double until = GYRE_MIN(gyre_wall_seconds() + LONGEST_SLICE, self->deadline);
    gyre_sampler sampler;
    gyre_path path = {.most_deviations = UINT32_MAX, .guide = &sampler.chooser};
    for (uint64_t seed = 0, runs = 0;
         runs < RUNS_BEFORE_FORKING && gyre_processor_seconds() < enough && may_go_on(self, until);
         runs++) {
        gyre_sampler_init(&sampler, gyre_random(&seed), self->usual_length);
        gyre_path_truncate(&path, 0);
        gyre_runner_run(self->runner, &path, 0, until, false);
    }
    gyre_path_free(&path);
}

/* A new process leaves the branch in hand, and all that was found so far, to the first. */
static void call_crew(explorer *self) {
    gyre_search *search = self->search;
    uint64_t size = self->mode == GYRE_MERGE_VERIFIED ? 1 : search->config.jobs;
    if (size > 1 && self->states) load_before_forking(self);
    self->number = gyre_crew_start(self->crew, size);
    self->next_sample = gyre_mix(search->config.shard, self->number);
    if (!self->number) return;
    search->outcomes = (gyre_outcomes){0};
    gyre_path_disown_branch(&self->all.path);
    if (self->merging) gyre_merging_disown(self->merging);
}

/* Shards must all divide one tree, so they cannot go by how long it takes. */
static bool needs_steady_clock(const explorer *self, double seconds_a_schedule, bool merging_pays) {
    const gyre_search *search = self->search;
    double budget = search->config.budget_seconds;
    double schedules = self->sampled_sizes / (double)(search->coverage.sampled + 1);
    double wait = budget * SHARE_BEFORE_STEADY_CLOCK * (merging_pays ? 2 : 1);
    return tally_of(self).clock_tells_many_apart && self->time_was_seen && !self->number &&
           !search->config.shards && search->may_start_again &&
           !search->coverage.steady_clock_misled && search->outcomes.all.count == 1 &&
           gyre_wall_seconds() > self->started + wait && schedules * seconds_a_schedule > budget;
}

/* In a lopsided tree the end always looks near, so the first estimate of it is held to. */
static bool take_turns(explorer *self) {
    double slice = GYRE_MAX(FIRST_SLICE, self->shortest_slice);
    double expected_by = gyre_wall_seconds() + slice;
    double share = 1; /* Where many states merge, the end is nearer than any estimate has it. */
    for (bool has_estimate = false; may_go_on(self, self->deadline);) {
        if (gyre_wall_seconds() > expected_by) {
            probe(self, GYRE_CREW_TREES - 1, gyre_wall_seconds() + slice * share);
            sample(self, SIZE_MAX, gyre_wall_seconds() + slice * share / 2);
        }
        uint64_t merges = tally_of(self).merges, walked = self->walked;
        double from = gyre_path_position(&self->all.path), began = gyre_wall_seconds();
        if (walk(self, &self->all.path, began + slice)) return true;
        double to = gyre_path_position(&self->all.path), now = gyre_wall_seconds();
        bool merging_pays = 4 * (tally_of(self).merges - merges) > self->walked - walked;
        share =
            merging_pays || self->mode == GYRE_MERGE_VERIFIED ? SHARE_TO_PROBE_WHILE_MERGING : 1;
        if (slice < LONGEST_SLICE) slice *= 2;
        self->search->coverage.must_steady_clock = needs_steady_clock(
            self, (now - began) / (double)(self->walked - walked + 1), merging_pays);
        if (has_estimate || to <= from) continue;
        double needed = 2 * (now - began) * (1 - to) / (to - from);
        has_estimate = now + needed < self->deadline;
        if (has_estimate) expected_by = now + needed;
    }
    return false;
}

static bool try_late_clock(explorer *self) {
    self->next_sample = 0;
    if (!self->number) sample(self, THIN_CLOCK_SAMPLES, self->deadline);
    probe(self, THIN_CLOCK_DEVIATIONS, self->deadline);
    return self->search->coverage.deviations_covered >= THIN_CLOCK_DEVIATIONS;
}

/* The program's own clock then gets the rest of the time, or as much as a thinned one does. */
static bool exhaust_on_steady_clock(explorer *self) {
    gyre_runner_steady_clock(self->runner, true);
    bool walked = walk(self, &self->all.path, gyre_wall_seconds() + SECONDS_ALONE);
    if (!may_go_on(self, self->deadline)) return false;
    call_crew(self);
    double until = self->started + self->search->config.budget_seconds * SHARE_UP_TO_LATE_CLOCK;
    walked = walked || walk(self, &self->all.path, until);
    gyre_runner_steady_clock(self->runner, false);
    if (walked) return try_late_clock(self);
    while (may_go_on(self, self->deadline)) {
        probe(self, GYRE_CREW_TREES - 1, gyre_wall_seconds() + LONGEST_SLICE);
        sample(self, SIZE_MAX, gyre_wall_seconds() + LONGEST_SLICE / 2);
    }
    return false;
}

/* Whether each outcome's schedule gives it on the program's own clock too. */
static bool outcomes_can_be_replayed(explorer *self) {
    const gyre_search *search = self->search;
    gyre_runner_steady_clock(self->runner, false);
    if (search->outcomes.all.count > MOST_STEADY_OUTCOMES) return false;
    GYRE_EACH (gyre_outcome *const, outcome, &search->outcomes.all) {
        gyre_replayer replayer;
        gyre_replayer_init(&replayer, &(*outcome)->schedule);
        gyre_path path = {.most_deviations = UINT32_MAX, .guide = &replayer.chooser};
        gyre_runner_run(self->runner, &path, 0, DBL_MAX, true);
        gyre_path_free(&path);
        if (!gyre_replayer_fitted(&replayer) || !gyre_outcome_is(*outcome, &search->transcript))
            return false;
    }
    return true;
}

static bool exhaust(explorer *self) {
    gyre_coverage *coverage = &self->search->coverage;
    if (coverage->steady_clock) return exhaust_on_steady_clock(self);
    bool walked = walk(self, &self->all.path, gyre_wall_seconds() + SECONDS_ALONE);
    if (walked && !coverage->thinned_clock) return true;
    if (!may_go_on(self, self->deadline)) return false;
    call_crew(self);
    if (!(walked || take_turns(self))) return false;
    if (coverage->thinned_clock) return try_late_clock(self);
    if (!coverage->deviations_covered && !self->probed.path.branches)
        coverage->deviations_covered = UINT32_MAX; /* It leaves no probe unfinished. */
    return true;
}

void gyre_run_explorer(gyre_search *search, double started) {
    const gyre_search_config *config = &search->config;
    gyre_coverage *coverage = &search->coverage;
    gyre_runner_config running = {config->program, &search->transcript, config->bounds,
                                  config->use_snapshots, coverage->skipped_quiet};
    gyre_crew *crew = gyre_crew_new(config->shard, config->shards);
    explorer self = {search,
                     gyre_runner_new(&running),
                     crew,
                     {{.most_deviations = UINT32_MAX,
                       .keeps_clock_on_time = coverage->thinned_clock,
                       .uses_sleep_sets = config->prunes,
                       .claim = claim},
                      crew},
                     {{.most_deviations = 1, .claim = claim}, crew},
                     .started = started,
                     .deadline = started + config->budget_seconds,
                     .next_progress = started + PROGRESS_SECONDS};
    self.mode = gyre_merging_mode_asked_for();
    if (config->prunes && config->use_snapshots && self.mode != GYRE_MERGE_NEVER)
        self.states = gyre_states_new(MOST_STATE_BYTES);

    coverage->exhausted = exhaust(&self);
    gyre_merging_tally tally = tally_of(&self);
    coverage->states = tally.states;
    coverage->merges = tally.merges;
    coverage->schedules_merged = tally.schedules;
    may_go_on(&self, self.deadline); /* Tells the others of what the last schedule found. */
    gyre_crew_finish(crew, search);
    bool has_best =
        coverage->quiet_was_revealed || (coverage->exhausted && find_witnesses(&self) &&
                                         !coverage->thinned_clock && !coverage->steady_clock);
    if (coverage->steady_clock) coverage->steady_clock_misled = !outcomes_can_be_replayed(&self);
    if (!has_best && !(coverage->steady_clock && coverage->steady_clock_misled))
        shrink_nearest(&self);

    gyre_path_free(&self.all.path);
    gyre_path_free(&self.probed.path);
    gyre_runner_free(self.runner);
    gyre_merging_free(self.merging);
    gyre_states_free(self.states);
    gyre_crew_free(crew);
}
