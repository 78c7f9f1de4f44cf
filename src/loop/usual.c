/* Which of a loop's tasks may run, and which of those Chromium would usually take. */
#include "loop/habits.h"
#include "loop/internal.h"

/* Rank may beat age for this long. Then the oldest task gets a turn, so that nothing starves. */
#define PATIENCE (100 * GYRE_MS)
#define LEEWAY (8 * GYRE_MS)

static bool is_outranked(const gyre_queue *queue) {
    const gyre_queue *end = queue->loop->prioritised + PRIORITY_LEVELS;
    for (const gyre_queue *higher = queue + 1; higher < end; higher++)
        if (higher->tasks.first) return true;
    return false;
}

/* I/O joins the end of its source's queue, so it cannot pass what was there when it began. */
bool gyre_io_may_run(const gyre_task *io) {
    const gyre_task *queued = first_task(&io->queue->loop->sources[io->queue->source]);
    return !queued || queued->order > io->order;
}

gyre_task *gyre_front_of(const gyre_queue *queue) {
    gyre_task *task = first_task(queue);
    switch ((queue_kind)queue->kind) {
    case QUEUE_PRIORITISED: return is_outranked(queue) ? NULL : task;
    case QUEUE_FRAME: return queue->loop->hidden ? NULL : task;
    case QUEUE_IDLE: return task->order < queue->loop->idle_before ? task : NULL;
    case QUEUE_DETOUR: return gyre_io_may_run(task) ? task : NULL;
    default: return task;
    }
}

static int rank_of(const gyre_task *task) {
    if (task->queue->kind == QUEUE_IO && task->flags & TASK_ROUNDABOUT) return RANK_BACKGROUND;
    return task->flags & TASK_QUIET && !is_quiet_in_turn(task) ? RANK_URGENT + 1
                                                               : task->queue->rank;
}

/* Chromium looks at its timers only between tasks. So one that falls due during a task is queued
 * behind all that this task has posted. */
void gyre_note_blocked_timers(gyre_loop *loop) {
    const timeline *line = loop->line;
    const gyre_task *timer = next_timer(loop);
    if (!timer || timer->due > line->now || loop->phases || line->is_model_1) return;
    if (timer->due > loop->blocked.from && timer->due <= loop->blocked.until) return;
    loop->blocked.from = line->turn_start + line->turn_delay;
    loop->blocked.until = line->now;
}

static gyre_time queued_at(const gyre_task *task) {
    const gyre_loop *loop = task->queue->loop;
    bool was_blocked = task->queue->kind == QUEUE_TIMERS && task->queue->timers.timeout_ms &&
                       task->due > loop->blocked.from && task->due <= loop->blocked.until;
    return was_blocked ? loop->blocked.until + 1 : task->due;
}

bool gyre_usually_precedes(const gyre_task *a, const gyre_task *b) {
    gyre_time a_start = start_for(a, a->due), b_start = start_for(b, b->due);
    if (a_start != b_start) return a_start < b_start;
    if (rank_of(a) != rank_of(b)) return rank_of(a) > rank_of(b);
    return queued_at(a) != queued_at(b) ? queued_at(a) < queued_at(b) : is_older(a, b);
}

/* The first timer that Chromium wakes up for in the place of `lax`, or NULL. */
static gyre_task *punctual_rival(const gyre_loop *loop, const gyre_task *lax) {
    gyre_task *first = NULL;
    GYRE_EACH (gyre_queue *, list, &loop->short_lists) {
        gyre_task *timer = first_task(*list);
        if (timer && (timer->flags & (GYRE_TIMER_NESTS | GYRE_TIMER_LAX)) == GYRE_TIMER_NESTS &&
            timer->due < lax->due + LEEWAY && timer->due - timeout_of(timer) * GYRE_MS < lax->due &&
            (!first || is_older(timer, first)))
            first = timer;
    }
    return first;
}

static gyre_task *usual_timer(const gyre_loop *loop) {
    gyre_task *first = next_timer(loop);
    gyre_task *rival = first && is_lax(loop, first) ? punctual_rival(loop, first) : NULL;
    return rival ? rival : first;
}

gyre_habit gyre_habit_of(const gyre_task *task) {
    const gyre_loop *loop = task->queue->loop;
    const gyre_task *timer = next_timer(loop);
    if (loop->phases || task != loop->line->usual || !timer || timer->due >= task->due)
        return GYRE_NO_HABIT;
    if (task->flags & GYRE_TIMER_NESTS && task->queue->kind == QUEUE_TIMERS && timeout_of(task) &&
        is_lax(loop, timer))
        return GYRE_PASSES_LAX_TIMER;
    return rank_of(task) == rank_of(timer) && queued_at(timer) > task->due
               ? GYRE_PASSES_BLOCKED_TIMER
               : GYRE_NO_HABIT;
}

gyre_task *gyre_find_usual(gyre_loop *loop) {
    if (loop->phases) return gyre_phases_likely_task(loop);
    gyre_task *usual = usual_timer(loop), *oldest = usual;
    GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active) {
        gyre_task *task = gyre_front_of(queue);
        if (!task || (queue->kind == QUEUE_IO && !gyre_io_may_run(task))) continue;
        if (!usual || gyre_usually_precedes(task, usual)) usual = task;
        /* Idle work is meant to wait for as long as there is other work. */
        if (queue->kind != QUEUE_IDLE && (!oldest || is_older(task, oldest))) oldest = task;
    }
    /* After input, Chromium holds other work back until it has painted. */
    gyre_task *frame = loop->awaits_paint && !loop->hidden ? first_task(&loop->frame) : NULL;
    if (frame && rank_of(usual) < RANK_URGENT) usual = oldest = frame;
    bool passing_over = oldest && usual != oldest && is_older(oldest, usual);
    bool out_of_patience = passing_over && loop->passing_over_since >= 0 &&
                           loop->line->now - loop->passing_over_since >= PATIENCE;
    loop->usual_is_oldest = !passing_over || out_of_patience;
    return out_of_patience ? oldest : usual;
}

void gyre_track_patience(gyre_loop *loop) {
    if (loop->usual_is_oldest)
        loop->passing_over_since = -1;
    else if (loop->passing_over_since < 0)
        loop->passing_over_since = loop->line->now;
}
