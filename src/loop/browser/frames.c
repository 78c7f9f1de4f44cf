/* Rendering opportunities and idle periods. */
#include "loop/internal.h"

#define LONGEST_IDLE_PERIOD (50 * GYRE_MS)
/* A page that has drawn nothing is on no beat. Its first frame comes soon, and one that is asked
 * for later after half a period on average. An idle period begins almost at once. */
#define FIRST_FRAME (3 * GYRE_MS)
#define FIRST_IDLE (5 * GYRE_MS)
#define IDLE_START ((gyre_time)400)

static gyre_time next_frame_after(const gyre_loop *loop, gyre_time time) {
    look(loop->line, GYRE_FACET_PHASE);
    time = GYRE_MAX(time, loop->last_frame);
    return time + FRAME_PERIOD - (time - loop->last_frame) % FRAME_PERIOD;
}

gyre_status gyre_loop_request_frame(gyre_loop *loop, gyre_work work, gyre_task **out) {
    gyre_time now = refresh_now(loop->line);
    /* Unless a frame has just run, nothing tells where in its cycle the screen is. */
    gyre_time earliest = loop->last_frame ? GYRE_MAX(now, loop->last_frame + FRAME_PERIOD) : now;
    bool is_on_beat = loop->last_frame || loop->line->is_model_1;
    gyre_time first =
        now < BUSY_WITH_NEW_PAGE ? GYRE_MAX(now + GYRE_MS, FIRST_FRAME) : now + FRAME_PERIOD / 2;
    gyre_time due = is_on_beat ? next_frame_after(loop, now) : first;
    return gyre_queue_add(&loop->frame, earliest, due, work, out);
}

void gyre_loop_await_paint(gyre_loop *loop) {
    loop->awaits_paint = !loop->line->is_model_1;
    loop->line->is_plain = false;
}

void gyre_frame_begin(gyre_loop *loop, const gyre_task *frame) {
    /* A late frame misses opportunities but does not move them. */
    gyre_time past =
        loop->line->now > frame->due ? (loop->line->now - frame->due) % FRAME_PERIOD : 0;
    loop->last_frame = loop->line->now - past;
}

gyre_status gyre_loop_request_idle(gyre_loop *loop, gyre_work work, gyre_task **out) {
    /* Chromium starts a period after a frame, and not before the last period is over. */
    gyre_time now = refresh_now(loop->line);
    bool is_on_beat = loop->last_frame || loop->line->is_model_1;
    gyre_time due =
        is_on_beat ? next_frame_after(loop, now) : GYRE_MAX(now + IDLE_START, FIRST_IDLE);
    const gyre_task *frame = first_task(&loop->frame);
    if (frame && !is_on_beat && !loop->hidden) due = GYRE_MAX(due, frame->due);
    return gyre_queue_add(&loop->idle, now, GYRE_MAX(due, loop->idle_period_end), work, out);
}

/* HTML, #idle-deadline-computation. Timers, frames, I/O and what another loop has sent do not keep
 * a loop from being idle, since nothing says that their tasks have been queued yet. */
void gyre_idle_update(gyre_loop *loop) {
    if (!loop->idle.tasks.first) return;
    GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active)
        if ((queue->kind == QUEUE_TASKS || queue->kind == QUEUE_PRIORITISED) &&
            !(first_task(queue)->flags & last_task(queue)->flags & TASK_REMOTE))
            return;
    loop->idle_before = loop->line->next_order + 1;
}

void gyre_idle_begin(gyre_loop *loop) {
    look(loop->line, GYRE_FACET_CLOCK);
    if (loop->line->now < loop->idle_period_end) return;
    loop->idle_period_end = loop->line->now + LONGEST_IDLE_PERIOD;
    observe_task(GYRE_EVENT_IDLE_PERIOD_STARTED, loop->line->running);
}

gyre_time gyre_loop_idle_deadline(const gyre_loop *loop) {
    look(loop->line, GYRE_FACET_CLOCK);
    gyre_time deadline = loop->idle_period_end;
    const gyre_task *timer = next_timer(loop), *frame = first_task(&loop->frame);
    if (timer) deadline = GYRE_MIN(deadline, timer->due);
    if (frame && !loop->hidden) deadline = GYRE_MIN(deadline, frame->due);
    return deadline;
}
