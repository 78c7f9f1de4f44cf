/* Timers of one group and timeout can only run in the order they started, so they share a list.
 * A heap of the lists finds the next. */
#include "loop/internal.h"

#include <string.h>

enum { HEAP_ARITY = 4 };
#define UNPLACED UINT32_MAX

/* Ties go as in is_older. Should the bits of the order wrap, that could only exchange timers that
 * were ready at one moment, of which the older has the longer timeout, and no rule orders those. */
static timer_heap_entry entry_for(gyre_queue *list, gyre_time due) {
    enum { ORDER_BITS = 43 }; /* The rest hold a hidden page's slack, of about a second. */
    if (list->timers.age) return (timer_heap_entry){due, list->timers.age, list};
    const gyre_task *first = first_task(list);
    uint64_t tie =
        ~(uint64_t)slack_of(first) << ORDER_BITS | first->order % ((uint64_t)1 << ORDER_BITS);
    return (timer_heap_entry){due, tie, list};
}

/* Without a branch, which would be as good as random. */
static bool comes_first(const timer_heap_entry *a, const timer_heap_entry *b) {
    return a->due < b->due + (a->tie < b->tie);
}

static size_t first_of(const timer_heap_entry *heap, size_t a, size_t b) {
    return a + ((b - a) & -(size_t)comes_first(&heap[b], &heap[a]));
}

static void place(timer_heap_entry *heap, size_t at, timer_heap_entry entry) {
    heap[at] = entry;
    entry.list->timers.heap_index = (uint32_t)at;
}

/* Puts `entry` where it belongs in the heap, starting from the hole at `at`. */
GYRE_INLINE void sift(gyre_loop *loop, size_t at, timer_heap_entry entry) {
    timer_heap_entry *heap = loop->timer_heap.items;
    while (at && comes_first(&entry, &heap[(at - 1) / HEAP_ARITY])) {
        place(heap, at, heap[(at - 1) / HEAP_ARITY]);
        at = (at - 1) / HEAP_ARITY;
    }
    for (size_t child, count = loop->timer_heap.count; (child = at * HEAP_ARITY + 1) < count;) {
        size_t last = count - 1, second = GYRE_MIN(child + 1, last),
               third = GYRE_MIN(child + 2, last);
        child = first_of(heap, first_of(heap, child, second),
                         first_of(heap, third, GYRE_MIN(child + 3, last)));
        if (!comes_first(&heap[child], &entry)) break;
        place(heap, at, heap[child]);
        at = child;
    }
    place(heap, at, entry);
}

/* Only a bucket's key has bit 40. */
static uint64_t key_of(gyre_timer_group group, int64_t timeout_ms) {
    return (uint64_t)group << 41 | (uint64_t)timeout_ms;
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

_Static_assert(sizeof(gyre_queue) <= sizeof(gyre_task), "a browser's list takes a task's room");

static bool is_short(const gyre_loop *loop, const gyre_timer *timer) {
    return timer->flags & GYRE_TIMER_NESTS && timer->timeout_ms > 0 &&
           timer->timeout_ms < GYRE_SHORT_TIMEOUT_MS && !loop->phases && !loop->line->config.clock;
}

static void free_list(gyre_queue *list) {
    timeline *line = list->loop->line;
    if (list->loop->phases)
        gyre_release(line->config.allocator, list);
    else
        gyre_pool_give(line, list);
}

__attribute__((noinline)) static gyre_queue *new_list(gyre_loop *loop, const gyre_timer *timer,
                                                      size_t size) {
    gyre_queue *list;
    gyre_allocator *allocator = loop->line->config.allocator;
    /* A sorted bucket is in the heap alone, and the list of a running timer in the map alone. */
    size_t total = GYRE_MAX(loop->timer_lists.count, loop->timer_heap.count + 2) + 1;
    if (!GYRE_RESERVE(allocator, &loop->timer_heap, total) ||
        (loop->line->config.chooser && !GYRE_RESERVE(allocator, &loop->timers_by_timeout, total)) ||
        (is_short(loop, timer) &&
         !GYRE_RESERVE(allocator, &loop->short_lists, loop->short_lists.count + 1)) ||
        !(list = loop->phases ? gyre_allocate(allocator, size) : gyre_pool_take(loop->line)))
        return NULL;
    *list = (gyre_queue){
        .loop = loop,
        .kind = QUEUE_TIMERS,
        .source = timer->source,
        .rank = timer->flags & GYRE_TIMER_SILENT ? RANK_URGENT : RANK_NORMAL,
        .timers = {.group = timer->group, .heap_index = UNPLACED, .timeout_ms = timer->timeout_ms},
    };
    if (!gyre_map_set(allocator, &loop->timer_lists, key_of_list(list), list)) {
        free_list(list);
        return NULL;
    }
    if (loop->line->config.chooser) {
        size_t at = sorted_position(loop, list), after = loop->timers_by_timeout.count++ - at;
        gyre_queue **slot = loop->timers_by_timeout.items + at;
        memmove(slot + 1, slot, after * sizeof *slot);
        *slot = list;
    }
    if (is_short(loop, timer)) {
        GYRE_PUSH(allocator, &loop->short_lists, list);
        list->number = (uint32_t)loop->short_lists.count;
    }
    return list;
}

gyre_queue *gyre_timer_list_for(gyre_loop *loop, const gyre_timer *timer, size_t size) {
    gyre_queue *list = gyre_map_get(&loop->timer_lists, key_of(timer->group, timer->timeout_ms));
    return list ? list : new_list(loop, timer, size);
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
    if (list->number) {
        gyre_queue *last = loop->short_lists.items[--loop->short_lists.count];
        last->number = list->number;
        loop->short_lists.items[last->number - 1] = last;
    }
    free_list(list);
}

void gyre_timer_list_rename(gyre_queue *list, int64_t timeout_ms) {
    gyre_map_remove(&list->loop->timer_lists, key_of_list(list));
    list->timers.timeout_ms = timeout_ms;
}

void gyre_timer_list_place(gyre_queue *list, gyre_time due) {
    size_t at = list->timers.heap_index;
    sift(list->loop, at == UNPLACED ? list->loop->timer_heap.count++ : at, entry_for(list, due));
}

void gyre_timer_list_unplace(gyre_queue *list) {
    gyre_loop *loop = list->loop;
    size_t at = list->timers.heap_index;
    list->timers.heap_index = UNPLACED;
    if (at != --loop->timer_heap.count)
        sift(loop, at, loop->timer_heap.items[loop->timer_heap.count]);
}

void gyre_timer_lists_prefetch(const gyre_loop *loop) {
    enum { MOST_LISTS_IN_CACHE = 1000 };
    if (loop->timer_heap.count <= MOST_LISTS_IN_CACHE) return;
    const timer_heap_entry *heap = loop->timer_heap.items;
    for (size_t i = 1; i <= HEAP_ARITY; i++) __builtin_prefetch(first_task(heap[i].list));
    const gyre_task *next = first_task(heap->list);
    __builtin_prefetch(next->link.next);
    __builtin_prefetch(last_task(heap->list));
    prefetch_work(next);
}

gyre_time gyre_loop_last_timer_by(const gyre_loop *loop, gyre_time limit) {
    gyre_time last = 0;
    GYRE_LIST_EACH (const gyre_loop, each, &loop->line->loops, sibling) {
        GYRE_EACH (const timer_heap_entry, entry, &each->timer_heap) {
            for (const gyre_task *timer = last_task(entry->list); timer;
                 timer = task_before(timer)) {
                if (timer->due > limit) continue;
                last = GYRE_MAX(last, timer->due);
                if (!is_bucket(entry->list)) break;
            }
        }
    }
    return last;
}

void gyre_timer_lists_reorder(gyre_loop *loop, gyre_time (*due_of)(const gyre_queue *list)) {
    size_t count = loop->timer_heap.count;
    for (loop->timer_heap.count = 0; loop->timer_heap.count < count;) {
        gyre_queue *list = loop->timer_heap.items[loop->timer_heap.count].list;
        sift(loop, loop->timer_heap.count++, entry_for(list, due_of(list)));
    }
}
