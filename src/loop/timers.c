/* Timers. Those of one group and timeout can only run in the order they started, so they share a
 * list, and a heap of the lists finds the next. */
#include "loop/internal.h"

#include <string.h>

enum { CLAMP_ABOVE_LEVEL = 5, CLAMPED_MS = 4, HEAP_ARITY = 4 };
#define LONGEST_TIMEOUT_MS (((int64_t)1 << 40) - 1) /* 34 years. */
#define WAKE_PERIOD (1000 * GYRE_MS)
#define WAKE_LENGTH (10 * GYRE_MS)

gyre_timer_group gyre_loop_new_timer_group(gyre_loop *loop) {
    return ++loop->timer_groups;
}

static bool comes_first(timer_heap_entry a, timer_heap_entry b) {
    return a.due != b.due ? a.due < b.due : is_older(first_task(a.list), first_task(b.list));
}

static void place(gyre_loop *loop, size_t at, timer_heap_entry entry) {
    loop->timer_heap.items[at] = entry;
    entry.list->timers.heap_index = (uint32_t)at;
}

/* Puts `list` where it belongs in the heap, starting from the hole at `at`. */
static void sift(gyre_loop *loop, size_t at, gyre_queue *list) {
    timer_heap_entry *heap = loop->timer_heap.items, entry = {first_task(list)->due, list};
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

static gyre_queue *list_for(gyre_loop *loop, gyre_timer timer) {
    uint64_t key = key_of(timer.group, timer.timeout_ms);
    gyre_queue *list = gyre_map_get(&loop->timer_lists, key);
    if (list) return list;
    gyre_allocator *allocator = loop->line->config.allocator;
    size_t total = loop->timer_lists.count + 1;
    if (!GYRE_RESERVE(allocator, &loop->timer_heap, total) ||
        (loop->line->config.chooser && !GYRE_RESERVE(allocator, &loop->timers_by_timeout, total)) ||
        !(list = allocator->resize(allocator, NULL, sizeof *list)))
        return NULL;
    *list = (gyre_queue){
        .loop = loop,
        .kind = QUEUE_TIMERS,
        .source = timer.source,
        .rank = timer.flags & GYRE_TIMER_SILENT ? RANK_URGENT : RANK_NORMAL,
        .timers = {.group = timer.group, .timeout_ms = timer.timeout_ms},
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

static void free_if_empty(gyre_queue *list) {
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

static void insert(gyre_queue *list, gyre_task *after, gyre_task *timer) {
    gyre_loop *loop = list->loop;
    bool was_empty = !list->tasks.first;
    gyre_list_insert(&list->tasks, after ? &after->link : NULL, &timer->link);
    if (!after) sift(loop, was_empty ? loop->timer_heap.count++ : list->timers.heap_index, list);
}

void gyre_timers_unqueue(gyre_task *timer) {
    gyre_queue *list = timer->queue;
    gyre_loop *loop = list->loop;
    bool was_first = !timer->link.previous;
    gyre_list_remove(&list->tasks, &timer->link);
    if (!was_first) return;
    size_t at = list->timers.heap_index;
    if (list->tasks.first) {
        sift(loop, at, list);
        return;
    }
    if (at != --loop->timer_heap.count)
        sift(loop, at, loop->timer_heap.items[loop->timer_heap.count].list);
    /* A running timer still refers to its list, and often starts another like itself. */
    if (!loop->line->running || loop->line->running->queue != list) free_if_empty(list);
}

/* A hidden page wakes briefly once a second. The result never falls as `start` or the timeout
 * rises, so timers stay in an order that the standard allows. */
static void set_due(gyre_task *timer, gyre_time start) {
    gyre_time earliest = start + timer->queue->timers.timeout_ms * GYRE_MS;
    timer->due = earliest;
    if (timer->queue->loop->hidden) {
        gyre_time wake = GYRE_MAX(earliest - WAKE_LENGTH - 1, start) / WAKE_PERIOD + 1;
        timer->due = GYRE_MAX(earliest, wake * WAKE_PERIOD);
    }
    timer->slack = (uint32_t)(timer->due - earliest);
}

/* HTML, #timer-initialisation-steps, steps 3 to 5, 10 and 11. */
static void apply_nesting(gyre_loop *loop, gyre_task *timer, int64_t *timeout_ms) {
    const gyre_task *running = loop->line->running;
    /* By the standard a microtask is the running task. Browsers keep the timer's level. */
    int level = running && !loop->line->status.in_microtask ? running->nesting : 0;
    int browser_level = running ? running->browser_nesting : 0;
    timer->nesting = GYRE_MIN(level, CLAMP_ABOVE_LEVEL) + 1;
    timer->browser_nesting = GYRE_MIN(browser_level, CLAMP_ABOVE_LEVEL) + 1;
    if (*timeout_ms >= CLAMPED_MS || browser_level <= CLAMP_ABOVE_LEVEL) return;
    if (level <= CLAMP_ABOVE_LEVEL && !gyre_loop_departs(loop, GYRE_DEPARTURE_NESTING_SURVIVES))
        return;
    *timeout_ms = CLAMPED_MS;
    timer->flags |= TASK_CLAMPED;
}

static bool arm(gyre_loop *loop, gyre_task *task, gyre_timer timer) {
    int64_t requested_ms = timer.timeout_ms;
    if (timer.flags & GYRE_TIMER_NESTS) apply_nesting(loop, task, &timer.timeout_ms);
    gyre_queue *list = list_for(loop, timer);
    if (!list) return false;
    task->queue = list;
    gyre_task_descend(loop, task, timer.source, requested_ms);
    set_due(task, refresh_now(loop->line));
    return true;
}

gyre_status gyre_loop_start_timer(gyre_loop *loop, gyre_timer timer, gyre_work work,
                                  gyre_task **out) {
    gyre_task *task = gyre_task_new(loop, work);
    if (!task) return GYRE_NO_MEMORY;
    task->flags = (uint8_t)timer.flags;
    timer.timeout_ms = GYRE_MIN(GYRE_MAX(timer.timeout_ms, 0), LONGEST_TIMEOUT_MS);
    if (!arm(loop, task, timer)) {
        gyre_task_free(loop, task);
        return GYRE_NO_MEMORY;
    }
    insert(task->queue, last_task(task->queue), task);
    return gyre_task_added(task, out);
}

/* The oldest timer of `list` that the running task started, or NULL. */
static gyre_task *first_of_this_turn(const gyre_queue *list) {
    gyre_task *found = NULL, *timer = last_task(list);
    for (; timer && timer->order >= list->loop->line->turn_first_order; timer = task_before(timer))
        found = timer;
    return found;
}

static bool repeat(gyre_task *timer) {
    gyre_queue *list = timer->queue;
    gyre_loop *loop = list->loop;
    gyre_timer again = {list->timers.group, list->source, list->timers.timeout_ms, timer->flags};
    if (!arm(loop, timer, again)) {
        loop->line->out_of_memory = true;
        return false;
    }
    gyre_task *after = last_task(timer->queue), *inner = first_of_this_turn(timer->queue);
    if (inner && gyre_loop_departs(loop, GYRE_DEPARTURE_REPEAT_OVERTAKES)) {
        after = task_before(inner);
        timer->order = inner->order - 1;
        timer->due = inner->due;
        timer->slack = inner->slack;
    }
    insert(timer->queue, after, timer);
    gyre_task_added(timer, NULL);
    return true;
}

bool gyre_timers_finish(gyre_task *timer) {
    gyre_queue *list = timer->queue;
    bool repeats = (timer->flags & (GYRE_TIMER_REPEATS | TASK_CANCELLED)) == GYRE_TIMER_REPEATS &&
                   repeat(timer);
    free_if_empty(list);
    return repeats;
}

void gyre_timers_postpone(gyre_loop *loop, gyre_time amount) {
    size_t count = loop->timer_heap.count;
    for (loop->timer_heap.count = 0; loop->timer_heap.count < count;) {
        gyre_queue *list = loop->timer_heap.items[loop->timer_heap.count].list;
        for (gyre_task *timer = last_task(list);
             timer && timer->order >= loop->line->turn_first_order; timer = task_before(timer))
            set_due(timer, timer->due - timer->slack - list->timers.timeout_ms * GYRE_MS + amount);
        sift(loop, loop->timer_heap.count++, list);
    }
}
