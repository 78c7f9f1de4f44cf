/* Explores the tests at whose first choice a process has stopped. */
#ifndef GYRE_LIVE_SEARCH_H
#define GYRE_LIVE_SEARCH_H

#include "live/process/server.h"

#define GYRE_LIVE_NEEDS_TIME "it does not pass on gyre's clock, where computing takes no time"

/* A schedule whose outcome is not the usual one. */
typedef struct {
    gyre_live_schedule schedule;
    gyre_live_schedule
        contrast; /* One that has the usual outcome. It is empty, but see `is_inverted`. */
    /* It fails with nothing late, and passes only while something that is slow as a rule is so. */
    bool is_inverted;
    gyre_live_event start;  /* Of the test in which the delays are. */
    gyre_live_event result; /* Perhaps of a later one. */
    gyre_text output;
    uint64_t count;
} gyre_live_finding;

typedef GYRE_VECTOR(gyre_live_finding) gyre_live_findings;
void gyre_live_findings_free(gyre_live_findings *findings);

typedef struct {
    const gyre_live_config *config;
    gyre_live_findings *findings; /* It adds to these. */
    double seconds, seconds_for_pairs;
    void (*tick)(void *context); /* After each schedule. May be NULL. */
    void *context;
} gyre_live_search_config;

typedef struct {
    uint64_t schedules, usual_count;
    size_t choices;
    bool tried_each_alone, tried_all;
    bool output_varies; /* Even in the usual order, so it was not compared. */
    bool was_lost;      /* A branch hung or crashed, so what was tried is no clean result. */
    gyre_then then;
    char reason[GYRE_REASON_SIZE]; /* For that, or why nothing could be tried. */
    gyre_live_account usual;       /* The caller frees it. */
} gyre_live_coverage;

/* Lets the process go on afterwards. */
gyre_live_coverage gyre_live_search(const gyre_live_search_config *config, gyre_live_folder *folder,
                                    const gyre_live_caller *caller);

/* What a process should do whose usual order has ended so in a branch. */
gyre_then gyre_live_then_after(gyre_live_ending ending, unsigned stops);

#endif
