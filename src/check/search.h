/* Finds every outcome of a program, and gives the verdict. */
#ifndef GYRE_CHECK_SEARCH_H
#define GYRE_CHECK_SEARCH_H

#include "check/outcomes.h"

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
} gyre_search_config;

struct gyre_search {
    gyre_search_config config;
    gyre_verdict verdict;
    gyre_outcomes outcomes;
    gyre_transcript transcript; /* For its samples and notes. */
    uint64_t schedules;
    double seconds;
    bool complete;               /* Every schedule within the bounds was tried. */
    bool outcomes_overflowed;    /* If not, whether that was for want of room rather than time... */
    uint32_t deviations_covered; /* ...and up to how many deviations all of them were tried. */
    bool timing_was_fixed, late_bound_mattered, latency_bound_mattered;
    bool cut_short; /* Some schedule would have gone on past the horizon or the limit on tasks. */
};

void gyre_search_run(gyre_search *search, const gyre_search_config *config);
void gyre_search_free(gyre_search *search);

#endif
