/* Finds every outcome of a program, and gives the verdict. */
#ifndef GYRE_CHECK_SEARCH_H
#define GYRE_CHECK_SEARCH_H

#include "check/outcomes.h"

#include <signal.h>
#include <stdio.h>

typedef enum {
    GYRE_GUARANTEED,
    GYRE_STABLE,
    GYRE_RACY,
    GYRE_FAILING,
    GYRE_INCOMPLETE
} gyre_verdict;

const char *gyre_verdict_name(gyre_verdict verdict);

typedef struct gyre_search gyre_search;

typedef struct {
    const gyre_program *program;
    gyre_bounds bounds;
    double budget_seconds;
    bool use_snapshots;
    bool prunes; /* Leaves out orders that nothing could tell from one that is tried. */
    /* Called a few times a second, if not NULL. */
    void (*progress)(const gyre_search *search);
    bool stops_at_failure;
    bool only_failures_matter; /* It stops at one, and logs and the DOM are in no outcome. */
    uint64_t jobs;             /* Processes for a search that turns out long. */
    uint64_t shard, shards;    /* From 1. With no shards, the whole search. */
} gyre_search_config;

/* What was tried, and what was not. */
typedef struct {
    bool exhausted;              /* Every schedule within the bounds, of this shard's. */
    uint32_t deviations_covered; /* If not, all with up to this many deviations... */
    uint64_t sampled;            /* ...and this many picked at random. */
    bool outcomes_overflowed, interrupted, stopped_at_failure;
    uint64_t lost_workers;
    uint64_t states, merges; /* States that were told apart, and runs that met one again... */
    double schedules_merged; /* ...which stand for about this many. */
    bool timing_was_fixed, late_bound_mattered, latency_bound_mattered;
    bool cut_short; /* Some schedule would have gone on past the horizon or the limit on tasks. */
    bool skipped_quiet, quiet_was_revealed;
    /* Late readings of the clock were too many to combine with every order, and were sampled. */
    bool thinned_clock, must_thin_clock;
    /* The times that were read kept states apart, and there were too many. So every order was tried
     * on a steady clock instead, unless that `misled` by giving an outcome that the other does not.
     */
    bool steady_clock, must_steady_clock, steady_clock_misled;
} gyre_coverage;

/* Both are shares of one search. */
void gyre_coverage_add(gyre_coverage *to, const gyre_coverage *more);

struct gyre_search {
    gyre_search_config config;
    gyre_verdict verdict;
    gyre_outcomes outcomes;
    gyre_transcript transcript; /* For its samples and notes. */
    uint64_t schedules;
    double seconds;
    bool complete; /* Every schedule within the bounds was tried. */
    gyre_coverage coverage;
    bool may_start_again;
};

/* Set this from a signal handler, and any search ends with what it has found. */
extern volatile sig_atomic_t gyre_search_interrupted;

void gyre_search_run(gyre_search *search, const gyre_search_config *config);
/* Works out the counts, the order and the verdict, once all shares have been added. */
void gyre_search_conclude(gyre_search *search);
/* An outcome that is gyre's failure to provide something, or NULL. It leaves a search undecided.
 * A test's refusal is reported with its other failures. */
const gyre_outcome *gyre_search_refusal(const gyre_search *search);
/* For a search that is not exhausted: "budget", "interrupt", "crash" and so on. */
const char *gyre_search_stopped_by(const gyre_search *search);
void gyre_search_free(gyre_search *search);

#endif
