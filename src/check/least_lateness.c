#include "check/least_lateness.h"

#include "check/explorer.h"
#include "check/runner.h"
#include "explore/sampler.h"

#include <string.h>

#define SECONDS_TO_NARROW 2.0
#define WORTH_NARROWING \
    (3 * GYRE_MS) /* A reading is at least 1 ms late, and 1 ms within its bound. */
enum { MOST_OUTCOMES = 16 };

typedef struct {
    gyre_search *search;
    double deadline;
} narrower;

/* A run of an outcome's schedule under narrower bounds. */
typedef struct {
    gyre_bounds bounds;
    gyre_transcript transcript;
    gyre_path path;
    gyre_run_result run;
} trial;

typedef bool judge(gyre_outcomes *outcomes, gyre_outcome *outcome, const trial *tried);

static bool try_within(const narrower *self, gyre_outcome *outcome, int64_t ms, judge *accepts) {
    const gyre_search_config *config = &self->search->config;
    gyre_wisher wisher;
    gyre_wisher_init(&wisher, outcome->schedule.swaps, outcome->schedule.count);
    trial tried = {{GYRE_MIN(ms * GYRE_MS, config->bounds.late),
                    GYRE_MIN(ms * GYRE_MS, config->bounds.latency)},
                   .path = {.most_deviations = UINT32_MAX, .guide = &wisher.chooser}};
    gyre_transcript_init(&tried.transcript);
    tried.transcript.keeps_only_errors = config->only_failures_matter;
    gyre_runner *runner =
        gyre_runner_new(&(gyre_runner_config){config->program, &tried.transcript, tried.bounds,
                                              false, self->search->coverage.skipped_quiet});
    tried.run = gyre_runner_run(runner, &tried.path, 0, self->deadline, false);
    bool holds = tried.run.ending == outcome->ending &&
                 tried.run.loop.lateness < outcome->lateness &&
                 (outcome->departures ? tried.run.loop.departures == outcome->departures
                                      : !gyre_unusual_departures(tried.run.loop.departures)) &&
                 accepts(&self->search->outcomes, outcome, &tried);
    gyre_path_free(&tried.path);
    gyre_runner_free(runner);
    gyre_transcript_free(&tried.transcript);
    return holds;
}

/* The least bound that is accepted, or 0. Often there is none, which the first try tells. */
static int64_t bisect(const narrower *self, gyre_outcome *outcome, judge *accepts) {
    int64_t fails_ms = 1, least_ms = 0;
    for (int64_t ms = outcome->lateness / GYRE_MS; ms > fails_ms; ms = (fails_ms + least_ms) / 2)
        *(try_within(self, outcome, ms, accepts) ? &least_ms : &fails_ms) = ms;
    return least_ms;
}

static bool adopt_if_same(gyre_outcomes *outcomes, gyre_outcome *outcome, const trial *tried) {
    if (!gyre_outcome_is(outcome, &tried->transcript)) return false;
    gyre_outcomes_set_path(outcomes, outcome, &tried->path, tried->bounds);
    outcome->lateness = tried->run.loop.lateness;
    return true;
}

static bool differ_only_in_numbers(const char *a, const char *b) {
    static const char numerals[] = "0123456789.";
    for (;; a++, b++) {
        a += strspn(a, numerals);
        b += strspn(b, numerals);
        if (*a != *b || !*a) return *a == *b;
    }
}

static bool fails_alike(gyre_outcomes *outcomes, gyre_outcome *outcome, const trial *tried) {
    return differ_only_in_numbers(outcome->errors.bytes,
                                  gyre_text_string(&tried->transcript.errors));
}

static bool add_outcome(gyre_outcomes *outcomes, gyre_outcome *outcome, const trial *tried) {
    gyre_outcome *added = gyre_outcomes_add(outcomes, &tried->transcript, tried->run.ending,
                                            &tried->run.loop, &tried->path, tried->bounds);
    if (added->count) return false;
    added->count = 1;
    return true;
}

/* An error that tells the time, as "expected 1009 to be less than 60" does, needs just that
 * lateness. The one worth showing is the first of its kind, which is another outcome. */
static void add_nearest_failure(const narrower *self, size_t index) {
    gyre_outcome **all = self->search->outcomes.all.items, *outcome = all[index];
    if (!outcome->errors.length) return;
    for (size_t i = 0; i < index; i++)
        if (differ_only_in_numbers(all[i]->errors.bytes, outcome->errors.bytes)) return;
    int64_t ms = bisect(self, outcome, fails_alike);
    if (ms) self->search->schedules += try_within(self, outcome, ms, add_outcome);
}

static bool has_read_clock(const gyre_search *search) {
    GYRE_EACH (char *, what, &search->transcript.samples)
        if (strcmp(*what, GYRE_SAMPLED_CLOCK) == 0) return true;
    return false;
}

/* A reading is tried only as late as the bounds allow, so an order that gives the same outcome
 * seems to need less. A search within that order's lateness tells whether it does. */
static void prefer_late_reading(const narrower *self, gyre_outcome *outcome) {
    const gyre_search *whole = self->search;
    gyre_time bound = outcome->lateness / GYRE_MS * GYRE_MS;
    gyre_search within = {.config = whole->config,
                          .coverage = {.skipped_quiet = whole->coverage.skipped_quiet,
                                       .thinned_clock = whole->coverage.thinned_clock}};
    double now = gyre_wall_seconds();
    within.config.bounds = (gyre_bounds){GYRE_MIN(bound, whole->config.bounds.late),
                                         GYRE_MIN(bound, whole->config.bounds.latency)};
    within.config.budget_seconds = (self->deadline - now) / 2;
    within.config.progress = NULL;
    within.config.jobs = 1;
    gyre_transcript_init(&within.transcript);
    within.transcript.keeps_only_errors = whole->transcript.keeps_only_errors;
    gyre_run_explorer(&within, now);
    GYRE_EACH (gyre_outcome *, each, &within.outcomes.all) {
        gyre_outcome *found = *each;
        if (gyre_outcome_hash(found) != gyre_outcome_hash(outcome) ||
            !found->rank.has_late_reading || found->lateness >= bound ||
            found->departures != outcome->departures)
            continue;
        gyre_outcomes_set_schedule(&self->search->outcomes, outcome, found->schedule);
        outcome->lateness = found->lateness;
        outcome->rank = found->rank;
    }
    gyre_search_free(&within);
}

void gyre_find_least_lateness(gyre_search *search) {
    narrower self = {search, gyre_wall_seconds() + SECONDS_TO_NARROW};
    bool may_search_again = search->complete && has_read_clock(search);
    size_t narrowed = 0;
    for (size_t i = 0, count = search->outcomes.all.count; i < count; i++) {
        gyre_outcome *outcome = search->outcomes.all.items[i];
        if (!outcome->rank.has_late_reading) {
            if (!may_search_again || outcome->lateness < WORTH_NARROWING) continue;
            prefer_late_reading(&self, outcome);
        }
        if (outcome->rank.has_late_reading) {
            bisect(&self, outcome, adopt_if_same);
            add_nearest_failure(&self, i);
        }
        if (++narrowed == MOST_OUTCOMES || gyre_wall_seconds() > self.deadline) break;
    }
    if (narrowed) gyre_outcomes_sort(&search->outcomes);
}
