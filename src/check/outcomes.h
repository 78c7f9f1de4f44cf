/* The distinct outcomes of a search, each with the simplest schedule that gives it. */
#ifndef GYRE_CHECK_OUTCOMES_H
#define GYRE_CHECK_OUTCOMES_H

#include "base/map.h"
#include "base/memory/pile.h"
#include "check/transcript.h"
#include "explore/path.h"
#include "host/world.h"

typedef struct {
    gyre_lines console, errors;
    const char *reports; /* The errors in full. */
    gyre_lines page; /* The final DOM, as plain HTML. Empty if cut short while it was changing. */
    gyre_ending ending;
    uint64_t count;       /* Schedules that gave it. */
    uint64_t extra_count; /* The same out of turn, when a schedule may be met a second time. */
    uint64_t console_hash;
    size_t early_length; /* See gyre_transcript. */

    gyre_schedule schedule;
    gyre_time lateness;
    unsigned departures; /* None, if any schedule that keeps to the standard gives it. */
    unsigned room_for_swaps;
    gyre_rank rank;
} gyre_outcome;

typedef struct {
    GYRE_VECTOR(gyre_outcome *) all; /* The usual one is first. */
    gyre_map by_hash;
    gyre_pile pile; /* Holds them. */
    size_t bytes;
    bool has_errors;
} gyre_outcomes;

/* Files the run that has just ended under its outcome. The caller counts it. */
gyre_outcome *gyre_outcomes_add(gyre_outcomes *outcomes, const gyre_transcript *transcript,
                                gyre_ending ending, const gyre_loop_status *loop,
                                const gyre_path *path, gyre_bounds bounds);
/* Adds an outcome of another share of the search. Its text is copied; its swaps are taken. */
void gyre_outcomes_merge(gyre_outcomes *outcomes, const gyre_outcome *other);
/* `outcome` may be of another search. */
bool gyre_outcomes_include(const gyre_outcomes *outcomes, const gyre_outcome *outcome);
bool gyre_outcome_is(const gyre_outcome *outcome, const gyre_transcript *transcript);
uint64_t gyre_outcome_hash(const gyre_outcome *outcome);
uint64_t gyre_outcome_hash_of(const gyre_transcript *transcript);
#define GYRE_OUTCOME_BIT(hash) ((uint64_t)1 << gyre_mix(hash, 0) % 64)
unsigned
gyre_unusual_departures(unsigned departures); /* Those that Chromium does not usually take. */
/* Whether its schedule is less late, or else less unusual. */
bool gyre_outcome_is_nearer(const gyre_outcome *a, const gyre_outcome *b);
/* Copies its swaps. */
void gyre_outcomes_set_schedule(gyre_outcomes *outcomes, gyre_outcome *outcome,
                                gyre_schedule schedule);
void gyre_outcomes_set_path(gyre_outcomes *outcomes, gyre_outcome *outcome, const gyre_path *path,
                            gyre_bounds bounds);
/* After the usual one, the least late come first. */
void gyre_outcomes_sort(gyre_outcomes *outcomes);
/* For a walk over `all`, whose items lie far apart once sorted. `at` is the present one. */
void gyre_outcomes_prefetch(const gyre_outcomes *outcomes, size_t at);
void gyre_outcomes_free(gyre_outcomes *outcomes);
/* Adds the ways in which browsers leave the standard to give this outcome. */
void gyre_outcome_add_departures(gyre_text *text, const gyre_outcome *outcome);

#endif
