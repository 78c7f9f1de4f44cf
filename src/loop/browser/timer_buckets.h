/* See timer_buckets.c. */
#ifndef GYRE_LOOP_BROWSER_TIMER_BUCKETS_H
#define GYRE_LOOP_BROWSER_TIMER_BUCKETS_H

#include "loop/internal.h"

#define BUCKET_WIDTH ((gyre_time)1 << 17)
enum { CROWD = 256, DISTANT_MS = 500 };

static inline bool is_unsorted(const gyre_queue *list) {
    return list->timers.age;
}

static inline bool is_top_unsorted(const gyre_loop *loop) {
    return loop->timer_heap.count && is_unsorted(loop->timer_heap.items[0].list);
}

GYRE_INLINE bool belongs_in_bucket(const gyre_loop *loop, const gyre_timer *timer) {
    const timeline *line = loop->line;
    /* An interval is ordered against the other timers of its list. */
    unsigned running_flags = line->running ? line->running->flags : 0;
    return timer->timeout_ms >= DISTANT_MS && line->status.pending >= CROWD &&
           timer->timeout_ms <= UINT32_MAX && !line->config.chooser && !loop->hidden &&
           !((timer->flags | running_flags) & (GYRE_TIMER_REPEATS | GYRE_TIMER_SILENT));
}

/* For a timer that is to be in an unsorted bucket. Its due time may yet move on a little. */
GYRE_INLINE void start_in_bucket(timeline *line, gyre_task *timer) {
    if (line->unstamped.count < line->unstamped.capacity && is_same_tick(line))
        line->unstamped.items[line->unstamped.count++] = timer;
    else
        refresh_now(line);
    timer->due = line->now + timer->timeout_ms * GYRE_MS;
}

/* What stands for a bucket's timeout, and is its key among the lists. */
#define SORTED_BUCKET (-1)
static inline int64_t bucket_key(gyre_source source, gyre_time due) {
    enum { STRETCH_BITS = 35 }; /* Enough for 140 years. */
    return SORTED_BUCKET -
           (int64_t)((uint64_t)source << STRETCH_BITS | (uint64_t)due / BUCKET_WIDTH);
}

gyre_queue *gyre_bucket_new(gyre_loop *loop, gyre_source source, gyre_time due);

/* NULL on failure. The time must be beyond the top of the heap by a bucket's width. */
GYRE_INLINE gyre_queue *bucket_for(gyre_loop *loop, gyre_source source, gyre_time due) {
    gyre_queue *bucket = gyre_map_get(&loop->timer_lists, (uint64_t)bucket_key(source, due));
    return bucket ? bucket : gyre_bucket_new(loop, source, due);
}

GYRE_INLINE void add_to_bucket(gyre_queue *bucket, gyre_task *timer) {
    timer->queue = bucket;
    gyre_list_append(&bucket->tasks, &timer->link);
}

void gyre_buckets_sort_top(gyre_loop *loop);

#endif
