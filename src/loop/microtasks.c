#include "loop/internal.h"

#include <string.h>

static bool grow_ring(gyre_loop *loop) {
    size_t old = loop->microtasks.capacity, capacity = old ? old * 2 : 8;
    gyre_allocator *allocator = loop->line->config.allocator;
    gyre_work *ring = allocator->resize(allocator, loop->microtasks.ring, capacity * sizeof *ring);
    if (!ring) return false;
    /* The ring was full, so the part that had wrapped round now follows on from the rest. */
    memcpy(ring + old, ring, loop->microtasks.first * sizeof *ring);
    loop->microtasks.ring = ring;
    loop->microtasks.capacity = capacity;
    return true;
}

gyre_status gyre_loop_queue_microtask(gyre_loop *loop, gyre_work work) {
    if (loop->microtasks.count == loop->microtasks.capacity && !grow_ring(loop)) {
        drop_work(work);
        return GYRE_NO_MEMORY;
    }
    size_t at = loop->microtasks.first + loop->microtasks.count++;
    loop->microtasks.ring[at & (loop->microtasks.capacity - 1)] = work;
    observe(loop, GYRE_EVENT_MICROTASK_QUEUED, NULL, work);
    return GYRE_OK;
}

bool gyre_loop_has_microtasks(const gyre_loop *loop) {
    return loop->microtasks.count;
}

static gyre_work take_microtask(gyre_loop *loop) {
    gyre_work work = loop->microtasks.ring[loop->microtasks.first];
    loop->microtasks.first = (loop->microtasks.first + 1) & (loop->microtasks.capacity - 1);
    loop->microtasks.count--;
    return work;
}

static void drain(gyre_loop *loop) {
    observe(loop, GYRE_EVENT_CHECKPOINT_STARTED, NULL, (gyre_work){0});
    loop->line->status.in_microtask = true;
    while (loop->microtasks.count) {
        gyre_work work = take_microtask(loop);
        loop->line->status.microtasks++;
        observe(loop, GYRE_EVENT_MICROTASK_STARTED, NULL, work);
        work.type->run(work.data);
        observe(loop, GYRE_EVENT_MICROTASK_ENDED, NULL, work);
        drop_work(work);
    }
    loop->line->status.in_microtask = false;
    observe(loop, GYRE_EVENT_CHECKPOINT_ENDED, NULL, (gyre_work){0});
}

gyre_status gyre_loop_after_checkpoint(gyre_loop *loop, gyre_work work) {
    gyre_allocator *allocator = loop->line->config.allocator;
    if (!GYRE_RESERVE(allocator, &loop->after_checkpoint, loop->after_checkpoint.count + 1)) {
        drop_work(work);
        return GYRE_NO_MEMORY;
    }
    GYRE_PUSH(allocator, &loop->after_checkpoint, work);
    return GYRE_OK;
}

static void finish_checkpoint(gyre_loop *loop, bool run) {
    for (size_t i = 0; i < loop->after_checkpoint.count; i++) {
        gyre_work work = loop->after_checkpoint.items[i];
        if (run) work.type->run(work.data);
        drop_work(work);
    }
    loop->after_checkpoint.count = 0;
}

/* HTML, #perform-a-microtask-checkpoint */
void gyre_loop_checkpoint(gyre_loop *loop) {
    if (loop->in_checkpoint) return; /* Step 1: a microtask's script can re-enter us. */
    loop->in_checkpoint = true;
    if (loop->microtasks.count) drain(loop); /* Step 3: late arrivals join this same drain. */
    finish_checkpoint(loop, true); /* Steps 4 to 6: rejections, and objects kept for WeakRefs. */
    loop->in_checkpoint = false;
}

void gyre_microtasks_clear(gyre_loop *loop) {
    while (loop->microtasks.count) drop_work(take_microtask(loop));
    finish_checkpoint(loop, false);
}
