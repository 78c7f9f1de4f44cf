/* A crowd of distant timers, most of which are restarted or cancelled before they are near.
 *
 * With no chooser only their due times order them, so they need no list for each timeout. They wait
 * unsorted in a bucket for each stretch of time, which stands in the heap as a list does. A bucket
 * is sorted when it comes to the top, and is then a list of mixed timeouts. */
#include "loop/browser/timer_buckets.h"

enum { MOST_UNSTAMPED = 64 };

gyre_queue *gyre_bucket_new(gyre_loop *loop, gyre_source source, gyre_time due) {
    gyre_timer key = {0, source, bucket_key(source, due)};
    gyre_queue *bucket = gyre_timer_list_for(loop, &key, sizeof *bucket);
    if (!bucket) return NULL;
    bucket->timers.age = 1; /* It wins every tie. */
    gyre_timer_list_place(bucket, due - due % BUCKET_WIDTH);
    return bucket;
}

static gyre_task *task_at(gyre_link *link) {
    return GYRE_CONTAINER(link, gyre_task, link);
}

static bool is_before(gyre_link *a, gyre_link *b) {
    return task_at(a)->due < task_at(b)->due + (task_at(a)->order < task_at(b)->order);
}

/* Chains have only `next`. */
static gyre_link *merge(gyre_link *a, gyre_link *b) {
    gyre_link *first, **end = &first;
    while (a && b) {
        gyre_link *taken = is_before(a, b) ? a : b, *other = taken == a ? b : a;
        *end = taken;
        end = &taken->next;
        a = taken->next;
        b = other;
    }
    *end = a ? a : b;
    return first;
}

/* Merges runs that are in order already, as those of one timeout are. */
static gyre_link *sort_chain(gyre_link *rest) {
    gyre_link *merged[64], *sorted = NULL;
    size_t levels = 0;
    while (rest) {
        gyre_link *run = rest, *last = rest;
        while (last->next && is_before(last, last->next)) last = last->next;
        rest = last->next;
        last->next = NULL;
        size_t level = 0;
        for (; level < levels && merged[level]; merged[level++] = NULL)
            run = merge(merged[level], run);
        merged[level] = run;
        levels += level == levels;
    }
    for (size_t level = 0; level < levels; level++) sorted = merge(merged[level], sorted);
    return sorted;
}

/* Its timers lie far apart, and each tells where the next is. Going from both ends halves the wait
 * for memory, and what they are to run is loaded meanwhile. */
static void load_bucket(const gyre_queue *bucket) {
    enum { MOST_IN_CACHE = 1000 };
    const gyre_task *front = first_task(bucket), *back = last_task(bucket);
    for (int left = MOST_IN_CACHE / 2; left && front; left--) {
        prefetch_work(front);
        prefetch_work(back);
        if (front == back || front->link.next == &back->link) break;
        front = task_at(front->link.next);
        back = task_before(back);
    }
}

static void sort_bucket(gyre_queue *bucket, gyre_time start) {
    enum { PARTS = 128 };
    gyre_loop *loop = bucket->loop;
    gyre_list parts[PARTS] = {0};
    load_bucket(bucket);
    GYRE_LIST_EACH (gyre_task, timer, &bucket->tasks, link) {
        size_t part = (size_t)(timer->due - start) / (BUCKET_WIDTH / PARTS);
        /* One that was restarted moves on now. With no memory for that, it can as well stay. */
        gyre_queue *later = part < PARTS ? NULL : bucket_for(loop, bucket->source, timer->due);
        if (later)
            add_to_bucket(later, timer);
        else
            gyre_list_append(&parts[GYRE_MIN(part, PARTS - 1)], &timer->link);
    }
    bucket->tasks = (gyre_list){0};
    for (size_t part = 0; part < PARTS; part++) {
        for (gyre_link *link = sort_chain(parts[part].first), *next; link; link = next) {
            next = link->next;
            gyre_list_append(&bucket->tasks, link);
        }
    }
    gyre_timer_list_rename(bucket, SORTED_BUCKET);
    bucket->timers.age = 0;
}

void gyre_buckets_sort_top(gyre_loop *loop) {
    while (is_top_unsorted(loop)) {
        timer_heap_entry top = loop->timer_heap.items[0];
        if (loop->line->unstamped.count) refresh_now(loop->line);
        sort_bucket(top.list, top.due);
        if (top.list->tasks.first) {
            gyre_timer_list_place(top.list, first_task(top.list)->due);
        } else {
            gyre_timer_list_unplace(top.list);
            gyre_timer_list_free_if_empty(top.list);
        }
    }
}

/* Reading the real clock costs more than all else in starting such a timer. So those that start
 * within one tick of the kernel share the next reading, and none of them is early. */

bool gyre_buckets_init(timeline *line) {
    return !gyre_is_real_clock(line->config.clock) ||
           GYRE_RESERVE(line->config.allocator, &line->unstamped, MOST_UNSTAMPED);
}

void gyre_buckets_stamp(timeline *line, gyre_time now) {
    /* A reading that comes only after long work must not make them that late. */
    gyre_time start = GYRE_MIN(now, line->now + LONGEST_TICK);
    GYRE_EACH (gyre_task *, timer, &line->unstamped)
        (*timer)->due = start + (*timer)->timeout_ms * GYRE_MS;
    line->unstamped.count = 0;
}
