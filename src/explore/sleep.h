/* Sleep sets: turns of different loops that cannot affect each other are tried in one order only.
 *
 * Once every schedule that takes task T at some choice has been tried, T sleeps in the schedules
 * that take another there, until a turn that could affect it has run. To run a sleeping task would
 * only repeat one of those earlier schedules with independent turns swapped.
 *
 * Bounds spoil that. A task that has waited passes less lateness on to those that it causes than
 * one that ran first, so the earlier schedule may have been ruled out where this one is not. */
#ifndef GYRE_EXPLORE_SLEEP_H
#define GYRE_EXPLORE_SLEEP_H

#include "base/vector.h"

typedef struct {
    uint64_t name;
    uint32_t loop;
    bool shared;               /* See gyre_loop_status. */
    bool visible;              /* It added to the outcome. */
    uint64_t sent_to, reached; /* See gyre_loop_status. */
    bool held_others_up;       /* The same. */
} gyre_footprint;

/* The sets along a path lie one after another in `log`; the current one is the last. */
typedef struct {
    size_t start, end;
} gyre_sleep_mark;

typedef struct {
    GYRE_VECTOR(gyre_footprint) log;
    size_t start;
    bool is_bounded; /* A bound has ruled out an order, in any schedule so far. */
} gyre_sleep_set;

bool gyre_sleep_has(const gyre_sleep_set *set, uint64_t name);
/* Adds the turns that were `tried` in the place of `turn`, then wakes all that it could affect. */
void gyre_sleep_pass(gyre_sleep_set *set, gyre_footprint turn, const gyre_footprint *tried,
                     size_t count);
/* What is marked stays in the log, so that it can be returned to. */
gyre_sleep_mark gyre_sleep_keep(gyre_sleep_set *set);
void gyre_sleep_rewind(gyre_sleep_set *set, gyre_sleep_mark mark);
void gyre_sleep_free(gyre_sleep_set *set);

#endif
