/* One turn of a loop, and the ways to take one or many. */
#include "loop/internal.h"

#include <string.h>

static bool is_past_horizon(const timeline *line, const gyre_task *task) {
    return line->config.horizon && task->generation > line->config.horizon_generation &&
           task->due - gyre_time_delayed(line) > line->config.horizon;
}

/* What only names, choosers and siblings need. */
static void begin_watched_turn(timeline *line, gyre_loop *loop, const gyre_task *task) {
    loop->last_turn_name = task_name(line, task);
    line->status.turn.loop = loop->info.number;
    line->status.turn.sent_to = 0;
    line->status.turn.reached = loop->phases ? UINT64_MAX : 0;
    line->turn_delay = 0;
    line->clock_read = line->seems_early = false;
    if (line->steady.is_on) gyre_steady_begin_turn(line, task);
    if (line->status.has_siblings) memset(&line->overlap, 0, sizeof line->overlap);
    if (line->has_named) memset(line->name_counters, 0, sizeof line->name_counters);
    line->has_named = false;
}

GYRE_INLINE void begin_turn(timeline *line, gyre_task *task) {
    line->status.running = line->running = task;
    line->status.turns++;
    line->status.microtasks = 0;
    line->turn_start = line->now;
    line->turn_first_order = line->next_order + 1;
    gyre_task_unqueue(line, task);
}

static void begin_task(gyre_loop *loop, gyre_task *task) {
    if (loop->phases) gyre_phases_begin_task(task);
    if (task->queue->kind == QUEUE_FRAME) gyre_frame_begin(loop, task);
    if (task->queue->kind == QUEUE_IDLE) gyre_idle_begin(loop);
    gyre_detours_see_start(loop, task);
    observe(loop, GYRE_EVENT_TASK_STARTED, task, task->work);
    loop->in_task = true;
}

static void finish_task(gyre_loop *loop, gyre_task *task) {
    loop->in_task = false;
    if (loop->phases) loop->running_has_repeated = gyre_phases_finish_task(task);
}

static void end_watched_turn(const timeline *line, gyre_loop *loop, const gyre_task *task) {
    loop->unwinding = false;
    loop->awaits_paint &= loop->frame.tasks.first && task->queue->kind != QUEUE_FRAME;
    observe(loop, GYRE_EVENT_TASK_ENDED, task, task->work);
    /* The callbacks that are left wait for another idle period. */
    if (task->queue->kind == QUEUE_IDLE && line->now >= loop->idle_period_end)
        loop->idle_before = 0;
}

/* Whether a virtual clock charges nothing for its turn. */
GYRE_INLINE bool is_free(const timeline *line, const gyre_task *task) {
    return !line->config.clock &&
           ((task->queue->kind == QUEUE_TIMERS && task->queue->timers.timeout_ms) ||
            task->flags & TASK_QUIET);
}

static void charge_turn(timeline *line, gyre_loop *loop, bool was_free) {
    if (line->now > line->turn_start + line->turn_delay) gyre_note_blocked_timers(loop);
    loop->busy_until = line->now + (was_free ? 0 : TURN_COST);
    /* A sibling was not held up, and may start at any time since this turn did. */
    line->now = line->status.has_siblings
                    ? GYRE_MAX(line->turn_start + line->turn_delay, line->overlap.reached)
                    : loop->busy_until;
}

GYRE_INLINE void end_turn(timeline *line, gyre_loop *loop, gyre_task *task, bool was_free) {
    bool repeats = loop->running_has_repeated ||
                   (task->queue->kind == QUEUE_TIMERS && !loop->phases && gyre_timers_finish(task));
    loop->running_has_repeated = false;
    if (!line->config.clock) charge_turn(line, loop, was_free);
    line->status.running = line->running = NULL;
    if (!repeats) gyre_task_free(line, task);
}

GYRE_INLINE bool needs_checkpoint(const gyre_loop *loop) {
    return loop->microtasks.count | loop->ticks.count | loop->after_checkpoint.count;
}

/* HTML, #event-loop-processing-model, steps 2.3 to 2.8. */
static void take_turn(timeline *line, gyre_loop *loop, gyre_task *task) {
    bool was_free = is_free(line, task);
    line->span = GYRE_MIN(line->span + gyre_longest_wait_for(task), GYRE_FOREVER / 2);
    begin_watched_turn(line, loop, task);
    begin_turn(line, task); /* Steps 2.3 to 2.5: it leaves its queue, and is the running task. */
    begin_task(loop, task);
    task->work.type->run(task->work.data);                  /* Step 2.6 */
    finish_task(loop, task);                                /* Step 2.7 */
    if (needs_checkpoint(loop)) gyre_loop_checkpoint(loop); /* Step 2.8 */
    end_watched_turn(line, loop, task);
    end_turn(line, loop, task, was_free);
    line->span += loop->busy_until - line->turn_start;
}

/* The same steps for a plain task of a plain timeline, which has nobody to tell. */
GYRE_INLINE void take_plain_turn(timeline *line, gyre_loop *loop, gyre_task *task) {
    bool was_free = is_free(line, task);
    begin_turn(line, task);
    task->work.type->run(task->work.data);
    if (needs_checkpoint(loop)) gyre_loop_checkpoint(loop);
    end_turn(line, loop, task, was_free);
}

/* The task that is due and usual whatever the time, if that is plain to see. */
GYRE_INLINE gyre_task *unrivalled_task(const timeline *line, const gyre_loop *loop) {
    const gyre_queue *queue = GYRE_LIST_ITEM(loop->active.first, gyre_queue, active);
    gyre_task *timer = next_timer(loop);
    if (!queue) return timer && timer->due <= line->now && !is_lax(loop, timer) ? timer : NULL;
    if (queue->active.next || queue->kind != QUEUE_TASKS) return NULL;
    gyre_task *task = first_task(queue);
    return !timer || (task->due < timer->due && queue->rank >= timer->queue->rank) ? task : NULL;
}

/* Reading a clock costs more than the rest of a turn, so a plain timeline does without if it can.
 */
GYRE_INLINE bool take_unrivalled_turn(timeline *line, gyre_loop *loop) {
    gyre_task *task = line->is_plain && !line->out_of_memory ? unrivalled_task(line, loop) : NULL;
    if (!task) return false;
    line->status.turn.name = task->order;
    loop->passing_over_since = -1;
    take_plain_turn(line, loop, task);
    return true;
}

/* Step 2.1 */
static gyre_step choose_and_take_turn(timeline *line) {
    gyre_choice_prepare(line);
    if (line->out_of_memory) return GYRE_STEP_NO_MEMORY;
    if (!line->usual) return GYRE_STEP_FINISHED;
    if (is_past_horizon(line, line->usual)) {
        line->status.refused = line->usual;
        return GYRE_STEP_HORIZON;
    }
    gyre_time start;
    gyre_task *task = gyre_choice_make(line, &start);
    gyre_loop *loop = task->queue->loop;
    line->status.turn.name = option_name(task);
    if (loop->phases) start = loop->busy_until;
    if (start > line->now) gyre_time_wait(line, start);
    if (loop->phases && !(task = gyre_phases_next(loop))) return GYRE_STEP_NO_MEMORY;
    gyre_track_patience(loop);
    take_turn(line, loop, task);
    return GYRE_STEP_RAN;
}

gyre_step gyre_loop_step(gyre_loop *loop) {
    return take_unrivalled_turn(loop->line, loop) ? GYRE_STEP_RAN
                                                  : choose_and_take_turn(loop->line);
}

static bool is_busy(const gyre_loop *loop) {
    return loop->line->running || loop->in_checkpoint;
}

/* The choice of task is kept only if it is due: as time passes, another may come to be usual. */
static gyre_time look_ahead(timeline *line) {
    gyre_choice_prepare(line);
    if (!line->usual) return GYRE_FOREVER;
    gyre_time start = start_for(line->usual, line->usual->due);
    if (line->config.clock && start > line->now) line->prepared = false;
    return start;
}

gyre_time gyre_loop_next_deadline(gyre_loop *loop) {
    timeline *line = loop->line;
    if (is_busy(loop) || needs_checkpoint(loop)) return line->now;
    gyre_time deadline = look_ahead(line);
    if (line->config.clock) line->prepared = false;
    return deadline;
}

gyre_step gyre_loop_try_step(gyre_loop *loop) {
    timeline *line = loop->line;
    if (is_busy(loop)) return GYRE_STEP_NESTED;
    if (needs_checkpoint(loop)) gyre_loop_checkpoint(loop);
    if (take_unrivalled_turn(line, loop)) return GYRE_STEP_RAN;
    gyre_time start = look_ahead(line);
    if (line->config.clock && line->usual && start > line->now && !line->out_of_memory)
        return GYRE_STEP_WAITING;
    return choose_and_take_turn(line);
}

gyre_step gyre_loop_run(gyre_loop *loop) {
    if (is_busy(loop)) return GYRE_STEP_NESTED;
    gyre_loop_checkpoint(loop);
    for (timeline *line = loop->line;;) {
        if (take_unrivalled_turn(line, loop)) continue;
        gyre_step step = choose_and_take_turn(line);
        if (step != GYRE_STEP_RAN) return step;
    }
}
