/* Work that the standard queues at once, and that browsers send round through another process.
 *
 * It waits in a queue of its own, where tasks of its source that came later can overtake it. That
 * adds no choice beyond that of the next task: a run departs from the standard only if one does. */
#include "loop/internal.h"

static const gyre_departure departures[DETOURS] = {GYRE_DEPARTURE_BROADCAST_LAGS,
                                                   GYRE_DEPARTURE_STORAGE_EVENT_LAGS};

gyre_status gyre_loop_post_by_detour(gyre_loop *loop, gyre_departure departure, gyre_time usual,
                                     gyre_work work) {
    if (loop->line->is_model_1 || loop->phases)
        return gyre_loop_post(loop, GYRE_SOURCE_DOM_MANIPULATION, work, NULL);
    gyre_time now = refresh_now(loop->line);
    for (size_t i = 0; i < DETOURS; i++)
        if (departures[i] == departure)
            return gyre_queue_add(&loop->detours[i], now, gyre_after_traversal(loop, now) + usual,
                                  work, NULL);
    return refuse_work(work);
}

void gyre_detours_see_start(gyre_loop *loop, const gyre_task *task) {
    const gyre_queue *queue = task->queue;
    if (queue->source != GYRE_SOURCE_DOM_MANIPULATION && queue->kind != QUEUE_IDLE) return;
    for (size_t i = 0; i < DETOURS; i++) {
        const gyre_task *passed = first_task(&loop->detours[i]);
        if (passed && !(passed->flags & TASK_REMOTE) &&
            (passed->order < task->order || queue->kind == QUEUE_IDLE))
            loop->line->status.departures |= 1U << departures[i];
    }
}
