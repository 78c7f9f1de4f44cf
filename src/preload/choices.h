/* The choices of one test: which there are, and what the plan makes of each. */
#ifndef GYRE_PRELOAD_CHOICES_H
#define GYRE_PRELOAD_CHOICES_H

#include "preload/system/upcalls.h"
#include "preload/system/world.h"

/* Tests that overlap count as one. */
typedef struct {
    gyre_plan plan;
    bool is_open;
    bool wants_stop; /* At the next choice that is worth a snapshot. */
    bool stops_after_runner;
    uint32_t counts[GYRE_OP_KINDS], applied;
    int64_t began, added;
    uint64_t turns;
    int runner_waits; /* Questions that the runner's main process has yet to answer. */
    int just_late; /* The kind, from 1, of what was last let through late. The tracer clears it. */
} test_state;

extern test_state test;

/* Returns the delay in nanoseconds, or the cut. The process may fork in here. */
int64_t choose(gyre_op_kind kind, int32_t rivals, bool is_worth_stop);
void choices_mark_turn(void);
/* Until the steered loop's next timer, or NEVER. */
int64_t choices_time_to_timer(void);

void choices_start_log(void);
const gyre_met *choices_log(size_t *count);

#endif
