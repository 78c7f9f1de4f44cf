/* Depth first search finishes soonest, but if it is stopped early it has only varied the end of the
 * run. So when it is slow, it stands aside for a probe of the schedules with one deviation from the
 * usual order, then two, and so on, and afterwards goes on from where it was. */
#include "check/search.h"

#include "check/runner.h"

#define FIRST_SHARE 0.25
#define PROBE_SHARE 0.35
#define PROGRESS_SECONDS 0.2
#define MOST_OUTCOME_BYTES ((size_t)160 << 20)

typedef struct {
    gyre_search *search;
    gyre_runner *runner;
    double started, next_progress;
    bool skips_quiet, must_start_again;
} explorer;

static void record(gyre_search *search, const gyre_path *path, const gyre_run_result *run) {
    search->timing_was_fixed |= run->loop.timing_was_fixed;
    search->late_bound_mattered |= run->loop.late_bound_mattered;
    search->latency_bound_mattered |= run->loop.latency_bound_mattered;
    uint32_t deviations = gyre_path_deviations(path);
    /* A chain of tasks that is endless only while another is held back is no fault. */
    bool unfair = run->ending == GYRE_RAN_OUT_OF_TASKS && deviations;
    search->cut_short |= unfair || run->ending == GYRE_CUT_AT_HORIZON;
    bool probing = path->most_deviations != UINT32_MAX;
    if (unfair || (probing && deviations < path->most_deviations)) return;
    gyre_outcome *outcome = gyre_outcomes_add(&search->outcomes, &search->transcript, run->ending,
                                              &run->loop, path, search->config.bounds);
    ++*(probing ? &outcome->probe_count : &outcome->count);
    search->schedules++;
    search->outcomes_overflowed = search->outcomes.bytes > MOST_OUTCOME_BYTES;
}

static void show_progress(explorer *self) {
    gyre_search *search = self->search;
    if (!search->config.progress) return;
    search->seconds = gyre_wall_seconds() - self->started;
    if (search->seconds < self->next_progress) return;
    self->next_progress = search->seconds + PROGRESS_SECONDS;
    search->config.progress(search);
}

/* Returns true if the path ran out of schedules before this share of the budget was used. */
static bool explore(explorer *self, gyre_path *path, double share) {
    gyre_search *search = self->search;
    double deadline = self->started + share * search->config.budget_seconds;
    for (size_t shared = 0; !search->outcomes_overflowed && !self->must_start_again;
         shared = path->decisions.count - 1) {
        bool is_first = !search->schedules;
        double limit = is_first ? self->started + search->config.budget_seconds : deadline;
        gyre_run_result run = gyre_runner_run(self->runner, path, shared, limit, is_first);
        self->must_start_again = self->skips_quiet && run.loop.quiet_work_revealed;
        if (run.ending == GYRE_PAUSED && !run.redundant) return false;
        if (self->must_start_again) return false;
        if (!run.redundant) record(search, path, &run);
        if (run.ignored_choices) return false;
        if (!gyre_path_advance(path)) return true;
        show_progress(self);
    }
    return false;
}

static bool probe(explorer *self) {
    for (uint32_t deviations = 1;; deviations++) {
        gyre_path path = {.most_deviations = deviations};
        bool finished = explore(self, &path, FIRST_SHARE + PROBE_SHARE);
        gyre_path_free(&path);
        if (!finished) return false;
        self->search->deviations_covered = deviations;
        if (!path.was_pruned) return true;
    }
}

/* Once either method has met every schedule, its counts alone are exact. */
static void settle_counts(gyre_search *search, bool depth_first_finished, bool probe_finished) {
    search->schedules = 0;
    GYRE_EACH (gyre_outcome *, item, &search->outcomes.all) {
        gyre_outcome *outcome = *item;
        if (probe_finished)
            outcome->count = outcome->probe_count + !outcome->deviations;
        else if (!depth_first_finished)
            outcome->count += outcome->probe_count;
        search->schedules += outcome->count;
    }
}

static gyre_verdict judge(const gyre_search *search) {
    if (search->outcomes.all.count > 1) return GYRE_RACY;
    if (search->outcomes.all.items[0]->errors.length) return GYRE_FAILING;
    if (!search->complete) return GYRE_INCOMPLETE;
    bool qualified = search->late_bound_mattered || search->latency_bound_mattered ||
                     search->timing_was_fixed || search->cut_short ||
                     search->transcript.samples.count;
    return qualified ? GYRE_STABLE : GYRE_GUARANTEED;
}

/* Returns false if quiet work turned out to be visible, so that skipping it was wrong. */
static bool search_once(gyre_search *search, double started, bool skips_quiet) {
    const gyre_search_config *config = &search->config;
    gyre_runner_config running = {config->program, &search->transcript, config->bounds,
                                  config->use_snapshots, skips_quiet};
    explorer self = {search, gyre_runner_new(&running), started, PROGRESS_SECONDS, skips_quiet};
    gyre_path path = {.most_deviations = UINT32_MAX, .uses_sleep_sets = config->prunes};

    bool finished = explore(&self, &path, FIRST_SHARE), probe_finished = false;
    if (!finished && !(probe_finished = probe(&self))) finished = explore(&self, &path, 1);

    gyre_path_free(&path);
    gyre_runner_free(self.runner);
    settle_counts(search, finished, probe_finished);
    search->complete = finished || probe_finished;
    return !self.must_start_again;
}

void gyre_search_run(gyre_search *search, const gyre_search_config *config) {
    double started = gyre_wall_seconds();
    for (bool skips_quiet = config->prunes;; skips_quiet = false) {
        *search = (gyre_search){.config = *config};
        gyre_transcript_init(&search->transcript);
        if (search_once(search, started, skips_quiet)) break;
        gyre_search_free(search);
    }
    gyre_outcomes_sort(&search->outcomes);
    search->verdict = judge(search);
    search->seconds = gyre_wall_seconds() - started;
}

void gyre_search_free(gyre_search *search) {
    gyre_outcomes_free(&search->outcomes);
    gyre_transcript_free(&search->transcript);
}

const char *gyre_verdict_name(gyre_verdict verdict) {
    static const char *const names[] = {"guaranteed", "stable", "racy", "failing", "incomplete"};
    return names[verdict];
}
