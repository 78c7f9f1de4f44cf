#include "loop/habits.h"

#include "loop/internal.h"

gyre_time gyre_local_latency(const gyre_loop *loop) {
    if (loop->phases || loop->line->is_model_1) return 5 * GYRE_MS;
    /* Whether the page is new is not told by the clock. The answer is stored, and that would keep
     * a search's equal states apart. */
    enum { TASKS_OF_LOADING = 3 };
    const gyre_task *running = loop->line->running;
    return running && running->generation >= TASKS_OF_LOADING ? 3 * GYRE_MS : BUSY_WITH_NEW_PAGE;
}

gyre_time gyre_after_traversal(const gyre_loop *loop, gyre_time time) {
    const gyre_task *traversal = last_task(&loop->io[GYRE_SOURCE_HISTORY]);
    return traversal ? GYRE_MAX(time, traversal->due) : time;
}

gyre_time gyre_browsers_answer(const gyre_loop *loop, gyre_time usual) {
    gyre_time now = loop->line->now;
    return gyre_after_traversal(loop, GYRE_MAX(now, BUSY_WITH_NEW_PAGE)) + usual - now;
}

void gyre_task_make_roundabout(gyre_task *io) {
    const gyre_loop *loop = io->queue->loop;
    if (!loop->phases && !loop->line->is_model_1) io->flags |= TASK_ROUNDABOUT;
}

void gyre_queue_stop_preferring(gyre_queue *queue) {
    queue->rank = RANK_NORMAL;
}
