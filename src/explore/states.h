/* The states whose every future has been tried, by key. Processes that are forked after it is made
 * share it. When it is full, the oldest give way. */
#ifndef GYRE_EXPLORE_STATES_H
#define GYRE_EXPLORE_STATES_H

#include "base/fingerprint.h"

/* What was found in all the futures of a state. Times are in milliseconds, rounded to be safe. */
typedef struct {
    uint64_t outcomes; /* A bit for each, which several may share. */
    float schedules;
    uint32_t turns;               /* Of the longest. */
    int32_t span;                 /* See loop/looks.h for this and the next three. */
    int32_t timer_age, stopwatch; /* The most that a twin's may be, without its times counting. */
    uint16_t facets;
    uint8_t shared_by, printed_by, reached; /* As gyre_effects. The last bit is for all further. */
    uint8_t unused[7];
} gyre_futures;

typedef struct gyre_states gyre_states;

gyre_states *gyre_states_new(size_t most_bytes); /* NULL on failure. */
void gyre_states_free(gyre_states *states);      /* Accepts NULL. */

/* A key is made of a state's core and some of its facets, a bit for each. */
void gyre_states_add(gyre_states *states, const gyre_fingerprint *print, unsigned facets,
                     const gyre_futures *futures);
bool gyre_states_find(const gyre_states *states, const gyre_fingerprint *print, unsigned facets,
                      gyre_futures *out);
/* Goes through the sets of facets that keys have been made of. `*at` starts at 0. */
bool gyre_states_next_facets(const gyre_states *states, size_t *at, unsigned *facets);
gyre_digest gyre_state_key(const gyre_fingerprint *print, unsigned facets);

#endif
