/* What every task goes through, from the pool to a queue and back. It is inline because, in a
 * plain timeline, calls would cost more than the work. internal.h includes it. */
#ifndef GYRE_LOOP_TASK_LIFE_H
#define GYRE_LOOP_TASK_LIFE_H

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

/* Room for a task, or NULL on failure. */
GYRE_INLINE void *gyre_pool_take(timeline *line) {
    gyre_task *task = line->pool.unused;
    if (task)
        line->pool.unused = (gyre_task *)task->link.next;
    else if (line->pool.fresh != line->pool.fresh_end)
        task = line->pool.fresh++;
    else
        return gyre_pool_take_more(line);
    line->pool.taken++;
    ASAN_UNPOISON_MEMORY_REGION(task, sizeof *task);
    return task;
}

GYRE_INLINE void gyre_pool_give(timeline *line, void *room) {
    if (line->config.names_tasks) {
        gyre_release(line->config.allocator, room);
        return;
    }
    gyre_task *task = room;
    task->link.next = (gyre_link *)line->pool.unused;
    line->pool.unused = task;
    ASAN_POISON_MEMORY_REGION(&task->link + 1, sizeof *task - sizeof task->link);
    if (!--line->pool.taken) gyre_pool_shrink(line);
}

/* Drops the work and returns NULL on failure. The task is in no queue. */
GYRE_INLINE gyre_task *gyre_task_new(timeline *line, gyre_work work, gyre_time due) {
    gyre_task *task = gyre_pool_take(line);
    if (!task) {
        drop_work(work);
        return NULL;
    }
    task->work.type = work.type;
    task->work.data = work.data;
    task->due = due;
    task->slack = task->generation = task->flags = task->slip = 0;
    return task;
}

GYRE_INLINE void gyre_task_free(timeline *line, gyre_task *task) {
    const gyre_work_type *type = task->work.type;
    void *data = task->work.data;
    gyre_pool_give(line, task);
    drop_work((gyre_work){type, data});
}

/* Gives a task the next order, and a name made from the running task's. */
GYRE_INLINE void gyre_task_descend(timeline *line, gyre_task *task, gyre_source source,
                                   int64_t timeout_ms) {
    const gyre_task *cause = line->running;
    task->generation = cause ? GYRE_MIN(cause->generation + 1, UINT16_MAX) : 0;
    task->order = line->next_order += ORDER_STEP;
    if (line->config.names_tasks) gyre_task_give_name(line, task, source, timeout_ms);
}

GYRE_INLINE void enqueue(gyre_queue *queue, gyre_task *task) {
    gyre_task *last = last_task(queue);
    task->queue = queue;
    if (last && (queue->kind == QUEUE_IO || task->order < last->order)) {
        gyre_queue_insert_early(queue, task);
        return;
    }
    if (!last) gyre_list_append(&queue->loop->active, &queue->active);
    gyre_list_append(&queue->tasks, &task->link);
}

GYRE_INLINE void dequeue(gyre_task *task) {
    gyre_queue *queue = task->queue;
    gyre_list_remove(&queue->tasks, &task->link);
    if (queue->latest == task) queue->latest = NULL;
    if (!queue->tasks.first) gyre_list_remove(&queue->loop->active, &queue->active);
}

/* Call once a task is in its queue. */
GYRE_INLINE gyre_status gyre_task_added(timeline *line, gyre_task *task, gyre_task **out) {
    line->status.pending++;
    line->prepared = false;
    if (out) *out = task;
    if (!line->is_plain) gyre_task_note_added(task);
    return GYRE_OK;
}

GYRE_INLINE void gyre_task_unqueue(timeline *line, gyre_task *task) {
    gyre_queue *queue = task->queue;
    line->status.pending--;
    line->prepared = false;
    if (!line->is_plain) gyre_task_note_leaving(task);
    if (line->unstamped.count && is_bucket(queue)) refresh_now(line);
    if (queue->kind != QUEUE_TIMERS)
        dequeue(task);
    else if (queue->loop->phases)
        gyre_node_timer_unqueue(task);
    else if (task->link.previous)
        gyre_list_remove(&queue->tasks, &task->link);
    else
        gyre_timers_unqueue_first(task);
}

/* Makes a task that is usually due at `due`, and could be from `earliest`, and queues it. */
GYRE_INLINE gyre_status gyre_queue_add(gyre_queue *queue, gyre_time earliest, gyre_time due,
                                       gyre_work work, gyre_task **out) {
    timeline *line = queue->loop->line;
    gyre_task *task = gyre_task_new(line, work, due);
    if (!task) return GYRE_NO_MEMORY;
    task->slack = (uint32_t)GYRE_MIN(due - earliest, (gyre_time)UINT32_MAX);
    gyre_task_descend(line, task, queue->source, -1);
    enqueue(queue, task);
    return gyre_task_added(line, task, out);
}

#endif
