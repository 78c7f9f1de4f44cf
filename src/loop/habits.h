/* What Chromium usually does, for the browser host alone. None of it rules an order out. */
#ifndef GYRE_LOOP_HABITS_H
#define GYRE_LOOP_HABITS_H

#include <gyre/loop.h>

/* The usual time of a response from a server on the same machine. */
gyre_time gyre_local_latency(const gyre_loop *loop);
/* For `usual` in gyre_loop_start_io, where the browser's own process must answer. That is busy with
 * a new page for its first few milliseconds, and with going back or forward. */
gyre_time gyre_browsers_answer(const gyre_loop *loop, gyre_time usual);
/* For I/O whose end takes the browser several tasks, so that it lets other waiting tasks go first.
 */
void gyre_task_make_roundabout(gyre_task *io);
/* Undoes gyre_queue_prefer. */
void gyre_queue_stop_preferring(gyre_queue *queue);

/* Why a task goes ahead of a timer that was due before it. */
typedef enum { GYRE_NO_HABIT, GYRE_PASSES_BLOCKED_TIMER, GYRE_PASSES_LAX_TIMER } gyre_habit;

/* Of a task that is starting. */
gyre_habit gyre_habit_of(const gyre_task *task);

#endif
