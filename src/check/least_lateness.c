#include "check/least_lateness.h"

#include "check/runner.h"
#include "check/sampler.h"

#define SECONDS_TO_NARROW 2.0
enum { MOST_OUTCOMES = 16 };

typedef struct {
    gyre_search *search;
    double deadline;
} narrower;

/* If the schedule still gives the outcome with nothing `bound` late, that becomes its schedule. */
static bool holds_within(const narrower *self, gyre_outcome *outcome, gyre_time bound) {
    const gyre_search_config *config = &self->search->config;
    gyre_bounds bounds = {GYRE_MIN(bound, config->bounds.late),
                          GYRE_MIN(bound, config->bounds.latency)};
    gyre_transcript transcript;
    gyre_transcript_init(&transcript);
    transcript.keeps_only_errors = config->only_failures_matter;
    gyre_runner *runner = gyre_runner_new(&(gyre_runner_config){
        config->program, &transcript, bounds, false, self->search->coverage.skipped_quiet});
    gyre_wisher wisher;
    gyre_wisher_init(&wisher, outcome->schedule.swaps, outcome->schedule.count);
    gyre_path path = {.most_deviations = UINT32_MAX, .guide = &wisher.chooser};
    gyre_run_result run = gyre_runner_run(runner, &path, 0, self->deadline, false);
    bool holds = run.ending == outcome->ending && run.loop.lateness < outcome->lateness &&
                 run.loop.departures == outcome->departures &&
                 gyre_outcome_is(outcome, &transcript);
    if (holds) {
        gyre_outcomes_set_schedule(&self->search->outcomes, outcome,
                                   gyre_path_schedule(&path, bounds));
        outcome->lateness = run.loop.lateness;
    }
    gyre_path_free(&path);
    gyre_runner_free(runner);
    gyre_transcript_free(&transcript);
    return holds;
}

/* An outcome that shows the time itself needs just that lateness, which the first try tells. */
static void narrow(const narrower *self, gyre_outcome *outcome) {
    int64_t fails_ms = 1, holds_ms = outcome->lateness / GYRE_MS + 1;
    for (int64_t ms = holds_ms - 1; ms > fails_ms; ms = (fails_ms + holds_ms) / 2)
        *(holds_within(self, outcome, ms * GYRE_MS) ? &holds_ms : &fails_ms) = ms;
}

void gyre_find_least_lateness(gyre_search *search) {
    narrower self = {search, gyre_wall_seconds() + SECONDS_TO_NARROW};
    size_t narrowed = 0;
    GYRE_EACH (gyre_outcome *, outcome, &search->outcomes.all) {
        if (!(*outcome)->rank.has_late_reading) continue;
        narrow(&self, *outcome);
        if (++narrowed == MOST_OUTCOMES || gyre_wall_seconds() > self.deadline) break;
    }
    if (narrowed) gyre_outcomes_sort(&search->outcomes);
}
