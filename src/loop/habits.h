/* Why a task goes ahead of a timer that was due before it, for those who explain a run. */
#ifndef GYRE_LOOP_HABITS_H
#define GYRE_LOOP_HABITS_H

#include <gyre/loop.h>

typedef enum { GYRE_NO_HABIT, GYRE_PASSES_BLOCKED_TIMER, GYRE_PASSES_LAX_TIMER } gyre_habit;

/* Of a task that is starting. */
gyre_habit gyre_habit_of(const gyre_task *task);

#endif
