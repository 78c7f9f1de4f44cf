/* A loop's life, and one turn of it. */
#include "loop/internal.h"

#include <string.h>

gyre_status gyre_loop_new(const gyre_loop_config *config, gyre_loop **out) {
    gyre_allocator *allocator = config->allocator ? config->allocator : &gyre_malloc;
    gyre_loop *loop = gyre_allocate(allocator, sizeof *loop);
    if (!loop) return GYRE_NO_MEMORY;
    loop->config = *config;
    loop->config.allocator = allocator;
    loop->passing_over_since = -1;
    gyre_queues_init(loop);
    refresh_now(loop);
    *out = loop;
    return GYRE_OK;
}

void gyre_loop_clear(gyre_loop *loop) {
    gyre_observer *observer = loop->config.observer;
    loop->config.observer = NULL;
    gyre_microtasks_clear(loop);
    while (loop->status.pending) {
        gyre_queue *queue = GYRE_LIST_ITEM(loop->active.first, gyre_queue, active);
        gyre_task_cancel(last_task(queue ? queue : GYRE_LAST(&loop->timer_heap)->list));
    }
    loop->config.observer = observer;
}

void gyre_loop_free(gyre_loop *loop) {
    if (!loop) return;
    gyre_loop_clear(loop);
    gyre_allocator *allocator = loop->config.allocator;
    gyre_release(allocator, loop->microtasks.ring);
    gyre_map_free(allocator, &loop->timer_lists);
    GYRE_VECTOR_FREE(allocator, &loop->after_checkpoint);
    GYRE_VECTOR_FREE(allocator, &loop->timer_heap);
    GYRE_VECTOR_FREE(allocator, &loop->timers_by_timeout);
    GYRE_VECTOR_FREE(allocator, &loop->options);
    GYRE_VECTOR_FREE(allocator, &loop->delays);
    gyre_release(allocator, loop);
}

const gyre_loop_status *gyre_loop_status_of(const gyre_loop *loop) {
    return &loop->status;
}

static bool is_past_horizon(const gyre_loop *loop, const gyre_task *task) {
    return loop->config.horizon && task->generation > loop->config.horizon_generation &&
           task->due - gyre_time_delayed(loop) > loop->config.horizon;
}

static void begin_turn(gyre_loop *loop, gyre_task *task) {
    loop->status.running = loop->running = task;
    loop->status.turns++;
    loop->status.microtasks = 0;
    loop->turn_start = loop->now;
    loop->turn_delay = 0;
    loop->turn_first_order = loop->next_order + 1;
    loop->clock_read = false;
    memset(loop->name_counters, 0, sizeof loop->name_counters);
    gyre_task_unqueue(task);
    if (task->queue->kind == QUEUE_FRAME) gyre_frame_begin(loop, task);
    if (task->queue->kind == QUEUE_IDLE) gyre_idle_begin(loop);
}

static void end_turn(gyre_loop *loop, gyre_task *task) {
    bool is_timer = task->queue->kind == QUEUE_TIMERS;
    bool waited = is_timer && task->queue->timers.timeout_ms;
    /* The callbacks that are left wait for another idle period. */
    if (task->queue->kind == QUEUE_IDLE && loop->now >= loop->idle_period_end)
        loop->idle_before = 0;
    bool repeats = is_timer && gyre_timers_finish(task);
    if (!waited && !loop->config.clock) loop->now += TURN_COST;
    loop->status.running = loop->running = NULL;
    if (!repeats) gyre_task_free(loop, task);
}

/* HTML, #event-loop-processing-model */
gyre_step gyre_loop_step(gyre_loop *loop) {
    gyre_choice_prepare(loop);
    if (loop->out_of_memory) return GYRE_STEP_NO_MEMORY;
    if (!loop->usual) return GYRE_STEP_FINISHED;
    if (is_past_horizon(loop, loop->usual)) {
        loop->status.refused = loop->usual;
        return GYRE_STEP_HORIZON;
    }
    gyre_time start;
    gyre_task *task = gyre_choice_make(loop, &start); /* Step 2.1 */
    gyre_time_wait(loop, start);
    begin_turn(loop, task); /* Steps 2.3 to 2.5 */
    observe_task(GYRE_EVENT_TASK_STARTED, task);
    task->work.type->run(task->work.data); /* Step 2.6 */
    gyre_loop_checkpoint(loop);            /* Step 2.8 */
    observe_task(GYRE_EVENT_TASK_ENDED, task);
    end_turn(loop, task);
    return GYRE_STEP_RAN;
}
