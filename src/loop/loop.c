/* A loop's life, and one turn of it. */
#include "loop/internal.h"

#include <string.h>

static gyre_status add_loop(timeline *line, const char *name, gyre_loop **out) {
    size_t name_size = strlen(name) + 1;
    gyre_loop *loop = gyre_allocate(line->config.allocator, sizeof *loop + name_size);
    if (!loop) return GYRE_NO_MEMORY;
    loop->line = line;
    loop->info = (gyre_loop_info){line->loops_made++, memcpy(loop + 1, name, name_size)};
    loop->passing_over_since = -1;
    gyre_queues_init(loop);
    gyre_list_append(&line->loops, &loop->sibling);
    loop->listed = true;
    *out = loop;
    return GYRE_OK;
}

gyre_status gyre_loop_new(const gyre_loop_config *config, gyre_loop **out) {
    gyre_allocator *allocator = config->allocator ? config->allocator : &gyre_malloc;
    timeline *line = gyre_allocate(allocator, sizeof *line);
    if (!line) return GYRE_NO_MEMORY;
    line->config = *config;
    line->config.allocator = allocator;
    line->config.names_tasks |= config->chooser || config->observer;
    refresh_now(line);
    gyre_status status = add_loop(line, "", out);
    if (status == GYRE_OK)
        gyre_loop_set_hidden(*out, config->hidden);
    else
        gyre_release(allocator, line);
    return status;
}

gyre_status gyre_loop_new_sibling(gyre_loop *loop, const char *name, gyre_loop **out) {
    /* Loops are numbered as they are made, so two turns that make one do not commute. */
    gyre_loop_touch_shared_state(loop);
    loop->line->status.has_siblings = true;
    return add_loop(loop->line, name, out);
}

void gyre_loop_set_chooser(gyre_loop *loop, gyre_chooser *chooser) {
    if (loop->line->config.chooser != chooser) loop->line->prepared = false;
    loop->line->config.chooser = chooser;
}

void gyre_loop_set_hidden(gyre_loop *loop, bool hidden) {
    loop->hidden = hidden;
}

void gyre_loop_clear(gyre_loop *loop) {
    gyre_task *running = loop->line->running;
    if (running && running->queue->loop == loop)
        gyre_task_cancel(running);
    else if (running)
        gyre_loop_touch_shared_state(loop);
    gyre_microtasks_clear(loop);
    while (loop->active.first || loop->timer_heap.count) {
        gyre_queue *queue = GYRE_LIST_ITEM(loop->active.first, gyre_queue, active);
        gyre_task *task = last_task(queue ? queue : GYRE_LAST(&loop->timer_heap)->list);
        if (running) observe_task(GYRE_EVENT_TASK_CANCELLED, task);
        gyre_task_unqueue(task);
        gyre_task_free(loop, task);
    }
}

void gyre_loop_free(gyre_loop *loop) {
    if (!loop) return;
    gyre_loop_clear(loop);
    timeline *line = loop->line;
    gyre_allocator *allocator = line->config.allocator;
    if (loop->phases) gyre_phases_free(loop);
    gyre_release(allocator, loop->microtasks.ring);
    gyre_release(allocator, loop->ticks.ring);
    gyre_map_free(allocator, &loop->timer_lists);
    gyre_release(allocator, loop->after_checkpoint.ring);
    GYRE_VECTOR_FREE(allocator, &loop->timer_heap);
    GYRE_VECTOR_FREE(allocator, &loop->timers_by_timeout);
    if (loop->listed) gyre_list_remove(&line->loops, &loop->sibling);
    gyre_release(allocator, loop);
    if (line->loops.first) return;
    gyre_pool_free(line);
    GYRE_VECTOR_FREE(allocator, &line->options);
    GYRE_VECTOR_FREE(allocator, &line->delays);
    gyre_release(allocator, line);
}

const gyre_loop_status *gyre_loop_status_of(const gyre_loop *loop) {
    return &loop->line->status;
}

bool gyre_loop_take_bound_mattered(gyre_loop *loop) {
    gyre_loop_status *status = &loop->line->status;
    bool mattered = status->late_bound_mattered || status->latency_bound_mattered;
    status->late_bound_mattered = status->latency_bound_mattered = false;
    return mattered;
}

gyre_loop_info gyre_loop_describe(const gyre_loop *loop) {
    return loop->info;
}

static bool is_past_horizon(const timeline *line, const gyre_task *task) {
    return line->config.horizon && task->generation > line->config.horizon_generation &&
           task->due - gyre_time_delayed(line) > line->config.horizon;
}

static void begin_turn(timeline *line, gyre_loop *loop, gyre_task *task) {
    line->status.running = line->running = task;
    line->status.turns++;
    line->status.microtasks = 0;
    loop->last_turn_name = task_name(line, task);
    line->status.turn.loop = loop->info.number;
    line->status.turn.sent_to = 0;
    line->status.turn.reached = loop->phases ? UINT64_MAX : 0;
    line->turn_start = line->now;
    line->turn_delay = 0;
    line->turn_first_order = line->next_order + 1;
    line->clock_read = false;
    if (line->status.has_siblings) memset(&line->overlap, 0, sizeof line->overlap);
    if (line->config.names_tasks) memset(line->name_counters, 0, sizeof line->name_counters);
    gyre_track_patience(loop);
    gyre_task_unqueue(task);
    if (loop->phases) gyre_phases_begin_task(task);
    if (task->queue->kind == QUEUE_FRAME) gyre_frame_begin(loop, task);
    if (task->queue->kind == QUEUE_IDLE) gyre_idle_begin(loop);
}

static bool is_free(const gyre_task *task) {
    return (task->queue->kind == QUEUE_TIMERS && task->queue->timers.timeout_ms) ||
           task->flags & TASK_QUIET;
}

static void end_turn(timeline *line, gyre_loop *loop, gyre_task *task, gyre_time cost) {
    /* The callbacks that are left wait for another idle period. */
    if (task->queue->kind == QUEUE_IDLE && line->now >= loop->idle_period_end)
        loop->idle_before = 0;
    bool repeats = loop->phases ? loop->running_has_repeated
                                : task->queue->kind == QUEUE_TIMERS && gyre_timers_finish(task);
    loop->running_has_repeated = false;
    if (!line->config.clock) {
        loop->busy_until = line->now + cost;
        /* A sibling was not held up, and may start at any time since this turn did. */
        line->now = line->status.has_siblings
                        ? GYRE_MAX(line->turn_start + line->turn_delay, line->overlap.reached)
                        : loop->busy_until;
    }
    line->status.running = line->running = NULL;
    if (!repeats) gyre_task_free(loop, task);
}

static bool needs_checkpoint(const gyre_loop *loop) {
    return loop->microtasks.count || loop->ticks.count || loop->after_checkpoint.count;
}

/* HTML, #event-loop-processing-model */
gyre_step gyre_loop_step(gyre_loop *any) {
    timeline *line = any->line;
    gyre_choice_prepare(line);
    if (line->out_of_memory) return GYRE_STEP_NO_MEMORY;
    if (!line->usual) return GYRE_STEP_FINISHED;
    if (is_past_horizon(line, line->usual)) {
        line->status.refused = line->usual;
        return GYRE_STEP_HORIZON;
    }
    gyre_time start = line->now;
    /* Step 2.1 */
    gyre_task *task = line->now_is_stale ? line->usual : gyre_choice_make(line, &start);
    gyre_loop *loop = task->queue->loop;
    line->status.turn.name = option_name(task);
    if (loop->phases) start = loop->busy_until;
    if (start > line->now) gyre_time_wait(line, start);
    if (loop->phases && !(task = gyre_phases_next(loop))) return GYRE_STEP_NO_MEMORY;
    gyre_time cost = is_free(task) ? 0 : TURN_COST;
    begin_turn(line, loop, task); /* Steps 2.3 to 2.5 */
    observe(loop, GYRE_EVENT_TASK_STARTED, task, task->work);
    loop->in_task = true;
    task->work.type->run(task->work.data); /* Step 2.6 */
    loop->in_task = false;
    if (loop->phases) loop->running_has_repeated = gyre_phases_finish_task(task);
    if (needs_checkpoint(loop)) gyre_loop_checkpoint(loop); /* Step 2.8 */
    loop->unwinding = false;
    observe(loop, GYRE_EVENT_TASK_ENDED, task, task->work);
    end_turn(line, loop, task, cost);
    return GYRE_STEP_RAN;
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
    gyre_time start = look_ahead(line);
    if (line->config.clock && line->usual && start > line->now && !line->out_of_memory)
        return GYRE_STEP_WAITING;
    return gyre_loop_step(loop);
}

gyre_step gyre_loop_run(gyre_loop *loop) {
    if (is_busy(loop)) return GYRE_STEP_NESTED;
    gyre_loop_checkpoint(loop);
    gyre_step step;
    while ((step = gyre_loop_step(loop)) == GYRE_STEP_RAN) continue;
    return step;
}

const char *gyre_status_text(gyre_status status) {
    switch (status) {
    case GYRE_OK: return "success";
    case GYRE_NO_MEMORY: return "out of memory";
    case GYRE_INVALID: return "an invalid argument, or a call that is not allowed here";
    case GYRE_SYSTEM_ERROR: return "a system call failed";
    case GYRE_DIVERGED: return "the program did not follow the schedule";
    case GYRE_SCRIPT_ERROR: return "the script threw an exception";
    case GYRE_LIMIT_REACHED: return "the script passed a limit and was stopped";
    }
    return "an unknown status";
}
