/* The loop's part of a state: which work is waiting, and what decides the orders it can run in. */
#ifndef GYRE_LOOP_DESCRIBE_H
#define GYRE_LOOP_DESCRIBE_H

#include "base/fingerprint.h"
#include "base/vector.h"
#include "loop/looks.h"

/* How near a state is to the limits that looks.h speaks of. */
typedef struct {
    uint64_t turns;
    uint32_t generation; /* The highest of any task. */
    gyre_time time;      /* Without the delay that choices have added. */
    gyre_time timer_age, stopwatch, span;
} gyre_moment;

/* A zeroed one will do, with an allocator. It keeps its room from one use to the next. */
typedef struct {
    gyre_allocator *allocator;
    /* If set, what this gives for the name of each option is part of the state. */
    uint64_t (*tag)(const void *context, uint64_t name);
    const void *context;
    gyre_moment moment;
    GYRE_VECTOR(const void *) tasks;
} gyre_loop_description;

/* Between turns. The first makes its claims, and is false if the state cannot be described. The
 * second must be the last to use the describer. Both cover the loop's siblings too. */
bool gyre_loop_claim_state(gyre_loop *loop, gyre_describer *to, gyre_loop_description *out);
void gyre_loop_add_state(gyre_loop *loop, gyre_describer *to, gyre_loop_description *out);

/* node/describe_phases.c, for those two. */
void gyre_phases_claim(const gyre_loop *loop, gyre_describer *to);
void gyre_phases_describe(const gyre_loop *loop, gyre_describer *to);
bool gyre_phases_would_take(const gyre_task *task); /* In the phase that the loop is in. */

#endif
