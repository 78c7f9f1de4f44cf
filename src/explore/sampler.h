/* Guides that make a path's choices, for the schedules that a search picks out of turn. */
#ifndef GYRE_EXPLORE_SAMPLER_H
#define GYRE_EXPLORE_SAMPLER_H

#include "explore/schedule.h"

enum { GYRE_MOST_CHANGE_POINTS = 4 };

typedef struct {
    gyre_chooser chooser;
    uint64_t state, seed;
    unsigned style;
    size_t choices_made, one_in;
    size_t change_count, change_at[GYRE_MOST_CHANGE_POINTS];
    uint64_t demoted[GYRE_MOST_CHANGE_POINTS];
    size_t demoted_count;
} gyre_sampler;

/* Makes the choices of one schedule, which is expected to have about `length` of them. */
void gyre_sampler_init(gyre_sampler *sampler, uint64_t seed, size_t length);

/* Unlike a replayer, it makes each swap wherever that is offered, and minds none that is not. */
typedef struct {
    gyre_chooser chooser;
    const gyre_swap *swaps;
    size_t count;
    uint64_t held;
    uint32_t holds_left;
} gyre_wisher;

void gyre_wisher_init(gyre_wisher *wisher, const gyre_swap *swaps, size_t count);

#endif
