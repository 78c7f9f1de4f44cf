/* The microtask queue, Node's tick queue, and the checkpoint that empties them. */
#include "loop/internal.h"

#include <string.h>

static bool grow(gyre_allocator *allocator, work_ring *queue) {
    size_t old = queue->capacity, capacity = old ? old * 2 : 8;
    gyre_work *ring = allocator->resize(allocator, queue->ring, capacity * sizeof *ring);
    if (!ring) return false;
    /* The ring was full, so the part that had wrapped round now follows on from the rest. */
    memcpy(ring + old, ring, queue->first * sizeof *ring);
    queue->ring = ring;
    queue->capacity = capacity;
    return true;
}

static gyre_status put(gyre_loop *loop, work_ring *queue, gyre_work work) {
    if (queue->count == queue->capacity && !grow(loop->line->config.allocator, queue)) {
        drop_work(work);
        return GYRE_NO_MEMORY;
    }
    queue->ring[(queue->first + queue->count++) & (queue->capacity - 1)] = work;

    return GYRE_OK;
}

static gyre_work take(work_ring *queue) {
    gyre_work work = queue->ring[queue->first];
    queue->first = (queue->first + 1) & (queue->capacity - 1);
    queue->count--;
    return work;
}

gyre_status gyre_loop_queue_microtask(gyre_loop *loop, gyre_work work) {
    gyre_status status = put(loop, &loop->microtasks, work);
    if (status == GYRE_OK) observe(loop, GYRE_EVENT_MICROTASK_QUEUED, NULL, work);
    return status;
}

gyre_status gyre_loop_queue_tick(gyre_loop *loop, gyre_work work) {
    gyre_status status = put(loop, &loop->ticks, work);
    if (status == GYRE_OK) observe(loop, GYRE_EVENT_TICK_QUEUED, NULL, work);
    return status;
}

bool gyre_loop_has_microtasks(const gyre_loop *loop) {
    return loop->microtasks.count;
}

/* Late arrivals join the same drain. */
static inline void drain(gyre_loop *loop, work_ring *queue, gyre_loop_event_kind started,
                         gyre_loop_event_kind ended) {
    while (queue->count && !loop->unwinding) {
        gyre_work work = take(queue);
        loop->line->status.microtasks++;
        observe(loop, started, NULL, work);
        work.type->run(work.data);
        observe(loop, ended, NULL, work);
        drop_work(work);
    }
}

static bool has_more(const gyre_loop *loop) {
    return (loop->microtasks.count || loop->ticks.count) && !loop->unwinding;
}

static void drain_both(gyre_loop *loop) {
    observe(loop, GYRE_EVENT_CHECKPOINT_STARTED, NULL, (gyre_work){0});
    while (has_more(loop)) {
        drain(loop, &loop->ticks, GYRE_EVENT_TICK_STARTED, GYRE_EVENT_TICK_ENDED);
        loop->line->status.in_microtask = true;
        drain(loop, &loop->microtasks, GYRE_EVENT_MICROTASK_STARTED, GYRE_EVENT_MICROTASK_ENDED);
        loop->line->status.in_microtask = false;
    }
    observe(loop, GYRE_EVENT_CHECKPOINT_ENDED, NULL, (gyre_work){0});
}

gyre_status gyre_loop_after_checkpoint(gyre_loop *loop, gyre_work work) {
    return put(loop, &loop->after_checkpoint, work);
}

static void finish_checkpoint(gyre_loop *loop) {
    for (size_t left = loop->after_checkpoint.count; left && loop->after_checkpoint.count; left--) {
        gyre_work work = take(&loop->after_checkpoint);
        work.type->run(work.data);
        drop_work(work);
    }
}

/* HTML, #perform-a-microtask-checkpoint, and Node's processTicksAndRejections. */
void gyre_loop_checkpoint(gyre_loop *loop) {
    if (loop->in_checkpoint) return; /* Step 1: a microtask's script can re-enter us. */
    if (loop->phases && loop->in_task) return;
    loop->in_checkpoint = true;
    do {
        if (has_more(loop)) drain_both(loop); /* Step 3 */
        if (loop->unwinding) break;
        finish_checkpoint(loop); /* Steps 4 to 6: rejections, and objects kept for WeakRefs. */
    } while (loop->phases && (has_more(loop) || loop->after_checkpoint.count));
    loop->in_checkpoint = false;
}

void gyre_microtasks_clear(gyre_loop *loop) {
    work_ring *queues[] = {&loop->microtasks, &loop->ticks, &loop->after_checkpoint};
    for (size_t i = 0; i < GYRE_COUNT(queues); i++)
        while (queues[i]->count) drop_work(take(queues[i]));
}
