/* A loop's life. */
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
    static const gyre_loop_config defaults;
    if (!config) config = &defaults;
    gyre_allocator *allocator = config->allocator ? config->allocator : &gyre_malloc;
    timeline *line = gyre_allocate(allocator, sizeof *line);
    if (!line) return GYRE_NO_MEMORY;
    line->config = *config;
    line->config.allocator = allocator;
    line->config.names_tasks |= config->chooser || config->observer;
    line->is_plain = !line->config.names_tasks && !config->horizon;
    line->is_model_1 = config->chooser && config->chooser->model == GYRE_MODEL_1;
    line->looks = GYRE_NO_LOOKS;
    refresh_now(line);
    if (gyre_buckets_init(line) && add_loop(line, "", out) == GYRE_OK) {
        gyre_loop_set_hidden(*out, config->hidden);
        return GYRE_OK;
    }
    GYRE_VECTOR_FREE(allocator, &line->unstamped);
    gyre_release(allocator, line);
    return GYRE_NO_MEMORY;
}

gyre_status gyre_loop_new_sibling(gyre_loop *loop, const char *name, gyre_loop **out) {
    /* Loops are numbered as they are made, so two turns that make one do not commute. */
    gyre_loop_touch_shared_state(loop);
    loop->line->status.has_siblings = true;
    loop->line->is_plain = false;
    gyre_status status = add_loop(loop->line, name, out);
    /* Node's loops go by this, and not by when their first task is due. */
    if (status == GYRE_OK && loop->phases && !loop->line->is_model_1)
        (*out)->busy_until = loop->line->now;
    return status;
}

void gyre_loop_set_chooser(gyre_loop *loop, gyre_chooser *chooser) {
    if (loop->line->config.chooser != chooser) loop->line->prepared = false;
    loop->line->config.chooser = chooser;
}

gyre_time gyre_loop_horizon(const gyre_loop *loop) {
    return loop->line->config.horizon;
}

void gyre_loop_set_horizon(gyre_loop *loop, gyre_time horizon) {
    loop->line->config.horizon = horizon;
    loop->line->status.refused = NULL;
}

bool gyre_loop_is_model_1(const gyre_loop *loop) {
    return loop->line->is_model_1;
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
        gyre_task_unqueue(loop->line, task);
        gyre_task_free(loop->line, task);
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
    GYRE_VECTOR_FREE(allocator, &loop->short_lists);
    if (loop->listed) gyre_list_remove(&line->loops, &loop->sibling);
    gyre_release(allocator, loop);
    if (line->loops.first) return;
    gyre_pool_free(line);
    GYRE_VECTOR_FREE(allocator, &line->options);
    GYRE_VECTOR_FREE(allocator, &line->delays);
    GYRE_VECTOR_FREE(allocator, &line->unstamped);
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
