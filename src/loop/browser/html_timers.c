/* HTML's timers: nesting, clamping, throttling and repeats. */
#include "loop/browser/timer_buckets.h"

enum { CLAMP_ABOVE_LEVEL = 5, CLAMPED_MS = 4 };
#define LONGEST_TIMEOUT_MS (((int64_t)1 << 40) - 1) /* 34 years. */
#define WAKE_PERIOD (1000 * GYRE_MS)
#define WAKE_LENGTH (10 * GYRE_MS)

gyre_timer_group gyre_loop_new_timer_group(gyre_loop *loop) {
    return ++loop->timer_groups;
}

static gyre_time first_due(const gyre_queue *list) {
    return first_task(list)->due;
}

static void insert(gyre_queue *list, gyre_task *after, gyre_task *timer) {
    gyre_list_insert(&list->tasks, after ? &after->link : NULL, &timer->link);
    if (!after) gyre_timer_list_place(list, timer->due);
}

GYRE_INLINE void see_first_leave(gyre_queue *list, const gyre_task *timer) {
    gyre_loop *loop = list->loop;
    const gyre_task *running = loop->line->running;
    if (list->tasks.first && is_unsorted(list)) return;
    if (list->tasks.first) {
        /* A list's timers lie far apart, and other lists usually get a turn in between. */
        __builtin_prefetch(list->tasks.first->next, 1);
        __builtin_prefetch((void *)((uintptr_t)list->tasks.first->next + sizeof(gyre_task)));
        if (!is_bucket(list)) prefetch_work(first_task(list));
        gyre_timer_list_place(list, first_due(list));
    } else {
        gyre_timer_list_unplace(list);
        if (timer == running) gyre_timer_lists_prefetch(loop);
    }
    /* A running timer still refers to its list, and often starts another like itself. */
    if (!running || running->queue != list) gyre_timer_list_free_if_empty(list);
    if (is_top_unsorted(loop)) gyre_buckets_sort_top(loop);
}

void gyre_timers_unqueue_first(gyre_task *timer) {
    gyre_list_remove(&timer->queue->tasks, &timer->link);
    see_first_leave(timer->queue, timer);
}

/* A hidden page wakes briefly once a second. The result never falls as `start` or the timeout
 * rises, so timers stay in an order that the standard allows. */
static void set_due(gyre_task *timer, gyre_time start) {
    gyre_time earliest = start + timer->queue->timers.timeout_ms * GYRE_MS;
    timer->due = earliest;
    if (timer->queue->loop->hidden) {
        look(timer->queue->loop->line, GYRE_FACET_PHASE);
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

GYRE_INLINE bool arm(gyre_loop *loop, gyre_task *task, gyre_timer *timer) {
    int64_t requested_ms = timer->timeout_ms;
    if (timer->flags & GYRE_TIMER_NESTS) apply_nesting(loop, task, &timer->timeout_ms);
    gyre_queue *list = gyre_timer_list_for(loop, timer, sizeof *list);
    if (!list) return false;
    task->queue = list;
    gyre_task_descend(loop->line, task, timer->source, requested_ms);
    set_due(task, refresh_now(loop->line));
    return true;
}

GYRE_INLINE bool put_in_bucket(gyre_loop *loop, gyre_task *task, const gyre_timer *timer) {
    int64_t timeout_ms = timer->timeout_ms;
    if (timer->flags & GYRE_TIMER_NESTS) apply_nesting(loop, task, &timeout_ms);
    task->timeout_ms = (uint32_t)timeout_ms;
    start_in_bucket(loop->line, task);
    gyre_queue *bucket = bucket_for(loop, timer->source, task->due);
    if (!bucket) {
        refresh_now(loop->line); /* The task must not stay among the unstamped. */
        return false;
    }
    gyre_task_descend(loop->line, task, timer->source, timeout_ms);
    add_to_bucket(bucket, task);
    return true;
}

/* A bucket that was at the top at once would be sorted for one timer. */
GYRE_INLINE bool is_behind_top(const gyre_loop *loop, int64_t timeout_ms) {
    return loop->timer_heap.count &&
           loop->line->now + timeout_ms * GYRE_MS - BUCKET_WIDTH > loop->timer_heap.items[0].due;
}

GYRE_INLINE bool queue_timer(gyre_loop *loop, gyre_task *task, gyre_timer *timer) {
    if (loop->phases) return gyre_node_timer_start(loop, task, *timer);
    if (belongs_in_bucket(loop, timer) && is_behind_top(loop, timer->timeout_ms))
        return put_in_bucket(loop, task, timer);
    if (!arm(loop, task, timer)) return false;
    insert(task->queue, last_task(task->queue), task);
    return true;
}

extern gyre_status gyre_loop_start_timer(gyre_loop *loop, gyre_timer timer, gyre_work work,
                                         gyre_task **out);

gyre_status gyre_loop_start_timer_of(gyre_loop *loop, gyre_timer_group group, gyre_source source,
                                     int64_t timeout_ms, unsigned flags, const gyre_work_type *type,
                                     void *data, gyre_task **out) {
    gyre_timer timer = {group, source, timeout_ms, flags};
    gyre_work work = {type, data};
    if (!is_source(timer.source)) return refuse_work(work);
    gyre_task *task = gyre_task_new(loop->line, work, loop->line->now);
    if (!task) return GYRE_NO_MEMORY;
    task->flags = (uint8_t)timer.flags;
    timer.timeout_ms = GYRE_MIN(GYRE_MAX(timer.timeout_ms, 0), LONGEST_TIMEOUT_MS);
    if (queue_timer(loop, task, &timer)) return gyre_task_added(loop->line, task, out);
    gyre_task_free(loop->line, task);
    return GYRE_NO_MEMORY;
}

/* The end of which list or bucket a timer moves to as it starts again. NULL on failure. */
static gyre_queue *place_for_restart(const gyre_task *timer, gyre_time now) {
    gyre_queue *list = timer->queue, *bucket = NULL;
    gyre_loop *loop = list->loop;
    gyre_timer again = {list->timers.group, list->source, timeout_of(timer), timer->flags};
    if (belongs_in_bucket(loop, &again) && is_behind_top(loop, again.timeout_ms))
        bucket = bucket_for(loop, again.source, now + again.timeout_ms * GYRE_MS);
    if (bucket || !is_bucket(list)) return bucket ? bucket : list;
    return gyre_timer_list_for(loop, &again, sizeof *list);
}

GYRE_INLINE void begin_restart(timeline *line, gyre_task *timer) {
    observe_task(GYRE_EVENT_TASK_CANCELLED, timer);
    line->status.pending--;
    gyre_task_descend(line, timer, timer->queue->source, timeout_of(timer));
}

__attribute__((noinline)) static gyre_status restart_and_move(timeline *line, gyre_task *timer) {
    gyre_time now = refresh_now(line);
    gyre_queue *from = timer->queue, *to = place_for_restart(timer, now);
    if (!to) return GYRE_NO_MEMORY;
    begin_restart(line, timer);
    bool was_first = !timer->link.previous;
    gyre_list_remove(&from->tasks, &timer->link);
    if (is_bucket(to)) {
        timer->timeout_ms = (uint32_t)timeout_of(timer);
        timer->due = now + timer->timeout_ms * GYRE_MS;
        add_to_bucket(to, timer);
    } else {
        timer->queue = to;
        set_due(timer, now);
        insert(to, last_task(to), timer);
    }
    if (was_first) see_first_leave(from, timer);
    return gyre_task_added(line, timer, NULL);
}

__attribute__((noinline)) static gyre_status restart(timeline *line, gyre_task *timer) {
    const gyre_queue *list = timer->queue;
    if (list->kind != QUEUE_TIMERS || list->loop->phases || timer == line->running)
        return GYRE_INVALID;
    if (!is_unsorted(list)) return restart_and_move(line, timer);
    begin_restart(line, timer);
    start_in_bucket(line, timer);
    return gyre_task_added(line, timer, NULL);
}

/* A timer in an unsorted bucket stays where it is until that is sorted. Where nobody watches, that
 * takes so few instructions that one restart's cache misses overlap those of the next. */
gyre_status gyre_task_restart(gyre_task *timer) {
    const gyre_queue *list = timer->queue;
    timeline *line = timeline_of(timer);
    if (!line->is_plain || list->kind != QUEUE_TIMERS || !is_unsorted(list))
        return restart(line, timer);
    timer->order = line->next_order += ORDER_STEP;
    start_in_bucket(line, timer);
    return GYRE_OK;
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
    gyre_time was_due = timer->due;
    if (!arm(loop, timer, &again)) {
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
    if (after && after->order < loop->line->turn_first_order) look(loop->line, GYRE_FACET_CLOCK);
    for (; after && after->due > was_due && after->order < loop->line->turn_first_order &&
           gyre_repeat_keeps_beat(timer, after);
         after = task_before(after)) {
        timer->order = after->order - 1;
        timer->due = after->due;
        timer->slack = after->slack;
    }
    /* Chromium posts such a repeat before the callback, so it usually beats what that has posted.
     */
    if (!again.timeout_ms && !loop->hidden && !loop->line->is_model_1) {
        gyre_time began = loop->line->turn_start + loop->line->turn_delay;
        timer->due = GYRE_MIN(timer->due, after ? GYRE_MAX(began, after->due) : began);
        timer->slack = !after || after->due < timer->due || after->slack;
    }
    insert(timer->queue, after, timer);
    gyre_task_added(loop->line, timer, NULL);
    return true;
}

bool gyre_timers_finish(gyre_task *timer) {
    gyre_queue *list = timer->queue;
    bool repeats = (timer->flags & (GYRE_TIMER_REPEATS | TASK_CANCELLED)) == GYRE_TIMER_REPEATS &&
                   repeat(timer);
    gyre_timer_list_free_if_empty(list);
    return repeats;
}

void gyre_timers_postpone(gyre_loop *loop, gyre_time amount) {
    GYRE_EACH (timer_heap_entry, entry, &loop->timer_heap) {
        gyre_time timeout = entry->list->timers.timeout_ms * GYRE_MS;
        for (gyre_task *timer = last_task(entry->list);
             timer && timer->order >= loop->line->turn_first_order; timer = task_before(timer))
            set_due(timer, timer->due - timer->slack - timeout + amount);
    }
    gyre_timer_lists_reorder(loop, first_due);
}
