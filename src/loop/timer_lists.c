/* Timers of one group and timeout can only run in the order they started, so they share a list.
 * A heap of the lists finds the next. */
#include "loop/internal.h"

#include <string.h>

enum { HEAP_ARITY = 4 };
#define UNPLACED UINT32_MAX

static bool comes_first(timer_heap_entry a, timer_heap_entry b) {
    if (a.due != b.due) return a.due < b.due;
    if (a.list->timers.age) return a.list->timers.age < b.list->timers.age;
    return is_older(first_task(a.list), first_task(b.list));
}

static void place(gyre_loop *loop, size_t at, timer_heap_entry entry) {
    loop->timer_heap.items[at] = entry;
    entry.list->timers.heap_index = (uint32_t)at;
}

/* Puts `entry` where it belongs in the heap, starting from the hole at `at`. */
static void sift(gyre_loop *loop, size_t at, timer_heap_entry entry) {
    timer_heap_entry *heap = loop->timer_heap.items;
    while (at && comes_first(entry, heap[(at - 1) / HEAP_ARITY])) {
        place(loop, at, heap[(at - 1) / HEAP_ARITY]);
        at = (at - 1) / HEAP_ARITY;
    }
    for (size_t child, count = loop->timer_heap.count; (child = at * HEAP_ARITY + 1) < count;) {
        size_t end = GYRE_MIN(child + HEAP_ARITY, count);
        for (size_t other = child + 1; other < end; other++)
            if (comes_first(heap[other], heap[child])) child = other;
        if (!comes_first(heap[child], entry)) break;
        place(loop, at, heap[child]);
        at = child;
    }
    place(loop, at, entry);
}

static uint64_t key_of(gyre_timer_group group, int64_t timeout_ms) {
    return (uint64_t)group << 40 | (uint64_t)timeout_ms;
}

static uint64_t key_of_list(const gyre_queue *list) {
    return key_of(list->timers.group, list->timers.timeout_ms);
}

static size_t sorted_position(const gyre_loop *loop, const gyre_queue *list) {
    size_t low = 0, high = loop->timers_by_timeout.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (key_of_list(loop->timers_by_timeout.items[middle]) < key_of_list(list))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

gyre_queue *gyre_timer_list_for(gyre_loop *loop, gyre_timer timer, size_t size) {
    uint64_t key = key_of(timer.group, timer.timeout_ms);
    gyre_queue *list = gyre_map_get(&loop->timer_lists, key);
    if (list) return list;
    gyre_allocator *allocator = loop->line->config.allocator;
    size_t total = loop->timer_lists.count + 1;
    if (!GYRE_RESERVE(allocator, &loop->timer_heap, total) ||
        (loop->line->config.chooser && !GYRE_RESERVE(allocator, &loop->timers_by_timeout, total)) ||
        !(list = gyre_allocate(allocator, size)))
        return NULL;
    *list = (gyre_queue){
        .loop = loop,
        .kind = QUEUE_TIMERS,
        .source = timer.source,
        .rank = timer.flags & GYRE_TIMER_SILENT ? RANK_URGENT : RANK_NORMAL,
        .timers = {.group = timer.group, .heap_index = UNPLACED, .timeout_ms = timer.timeout_ms},
    };
    if (!gyre_map_set(allocator, &loop->timer_lists, key, list)) {
        gyre_release(allocator, list);
        return NULL;
    }
    if (loop->line->config.chooser) {
        size_t at = sorted_position(loop, list), after = loop->timers_by_timeout.count++ - at;
        gyre_queue **slot = loop->timers_by_timeout.items + at;
        memmove(slot + 1, slot, after * sizeof *slot);
        *slot = list;
    }
    return list;
}

void gyre_timer_list_free_if_empty(gyre_queue *list) {
    gyre_loop *loop = list->loop;
    if (list->tasks.first) return;
    gyre_map_remove(&loop->timer_lists, key_of_list(list));
    if (loop->line->config.chooser) {
        size_t at = sorted_position(loop, list), after = --loop->timers_by_timeout.count - at;
        gyre_queue **slot = loop->timers_by_timeout.items + at;
        memmove(slot, slot + 1, after * sizeof *slot);
    }
    gyre_release(loop->line->config.allocator, list);
}

void gyre_timer_list_place(gyre_queue *list, gyre_time due) {
    size_t at = list->timers.heap_index;
    sift(list->loop, at == UNPLACED ? list->loop->timer_heap.count++ : at,
         (timer_heap_entry){due, list});
}

void gyre_timer_list_unplace(gyre_queue *list) {
    gyre_loop *loop = list->loop;
    size_t at = list->timers.heap_index;
    list->timers.heap_index = UNPLACED;
    if (at != --loop->timer_heap.count)
        sift(loop, at, loop->timer_heap.items[loop->timer_heap.count]);
}

void gyre_timer_lists_reorder(gyre_loop *loop, gyre_time (*due_of)(const gyre_queue *list)) {
    size_t count = loop->timer_heap.count;
    for (loop->timer_heap.count = 0; loop->timer_heap.count < count;) {
        gyre_queue *list = loop->timer_heap.items[loop->timer_heap.count].list;
        sift(loop, loop->timer_heap.count++, (timer_heap_entry){due_of(list), list});
    }
}
