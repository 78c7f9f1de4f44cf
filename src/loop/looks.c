#include "loop/internal.h"

/* No frame, idle period or hidden page's wake-up is further off than these. */
#define LONGEST_WAIT_FOR_IDLE (50 * GYRE_MS)
#define LONGEST_WAIT_FOR_WAKE (1000 * GYRE_MS)
/* Waits are rounded up, so that states whose requests usually take a little more or less are equal.
 */
#define ROUGHLY (6 * GYRE_MS)
/* The usual task may be a frame that others wait for. */
#define SPARE (2 * FRAME_PERIOD)

void gyre_loop_look(const gyre_loop *loop, gyre_facet facet) {
    look(loop->line, facet);
}

gyre_looks gyre_loop_take_looks(gyre_loop *loop) {
    gyre_looks looks = loop->line->looks;
    loop->line->looks = GYRE_NO_LOOKS;
    return looks;
}

gyre_time gyre_loop_span(const gyre_loop *loop) {
    const timeline *line = loop->line;
    return line->span + (line->running ? line->now - line->turn_start : 0);
}

gyre_time gyre_longest_wait_for(const gyre_task *task) {
    const gyre_queue *queue = task->queue;
    const gyre_loop *loop = queue->loop;
    /* Node sleeps until its usual request is done, whichever it then takes. */
    if (loop->phases && queue->kind != QUEUE_TIMERS) return loop->line->longest_io + GYRE_MS;
    switch ((queue_kind)queue->kind) {
    case QUEUE_TIMERS:
        return timeout_of(task) * GYRE_MS + (loop->hidden ? LONGEST_WAIT_FOR_WAKE : 0);
    case QUEUE_FRAME: return FRAME_PERIOD + task->slack;
    case QUEUE_IDLE: return LONGEST_WAIT_FOR_IDLE + task->slack;
    default: return task->slack <= GYRE_MS ? task->slack : (task->slack / ROUGHLY + 1) * ROUGHLY;
    }
}

/* A timer that is `age` old makes `delayed` late by at least what is left of its timeout, less the
 * longest wait for `delayed` itself. For other tasks, only the exact times can tell. */
void gyre_look_at_refusal(const gyre_task *refused, const gyre_task *delayed, gyre_time bound) {
    const gyre_queue *queue = refused->queue;
    timeline *line = queue->loop->line;
    gyre_time age = -1;
    if (queue->loop->phases)
        look(line, GYRE_FACET_CLOCK);
    else if (queue->kind == QUEUE_TIMERS)
        age = queue->timers.timeout_ms * GYRE_MS - gyre_longest_wait_for(delayed) - bound - SPARE;
    line->looks.timer_age = GYRE_MIN(line->looks.timer_age, age - gyre_loop_span(queue->loop));
}

void gyre_loop_start_stopwatch(gyre_loop *loop) {
    loop->line->stopwatch_start = present_time(loop->line) - gyre_time_delayed(loop->line);
}

bool gyre_loop_stopwatch_exceeds(gyre_loop *loop, gyre_time allowed) {
    timeline *line = loop->line;
    line->looks.stopwatch = GYRE_MIN(line->looks.stopwatch, allowed - gyre_loop_span(loop));
    return present_time(loop->line) - gyre_time_delayed(line) - line->stopwatch_start > allowed;
}
