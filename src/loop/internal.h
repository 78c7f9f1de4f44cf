/* The insides of the loop, for src/loop alone. */
#ifndef GYRE_LOOP_INTERNAL_H
#define GYRE_LOOP_INTERNAL_H

#include "base/list.h"
#include "base/map.h"
#include "base/vector.h"
#include "loop/looks.h"

#include <gyre/node_loop.h>
#include <time.h>

/* What a turn of work that did not wait costs on a virtual clock, so that a chain of messages
 * reaches a timer. It is about what Chromium takes to pass a port message. */
#define TURN_COST ((gyre_time)20)
#define FRAME_PERIOD ((gyre_time)16667)
#define BUSY_WITH_NEW_PAGE (4 * GYRE_MS)

/* Orders advance by two, which leaves room to slip a task in ahead of another. */
enum { ORDER_STEP = 2 };
enum { PRIORITY_LEVELS = 6, NAME_COUNTERS = 32, DETOURS = 2 };

typedef enum {
    QUEUE_TASKS,       /* Queued and runnable, first in, first out. */
    QUEUE_PRIORITISED, /* The same, for one effective priority. */
    QUEUE_TIMERS,      /* Timers of one group and timeout, which therefore keep their order. */
    QUEUE_IO,          /* Work in parallel, by due time; any of it may be next. */
    QUEUE_FRAME,
    QUEUE_IDLE,
    QUEUE_DETOUR, /* First in, first out; see browser/detours.c. */
} queue_kind;

/* Which goes first, in the usual order, among tasks that are all due. */
typedef enum { RANK_IDLE, RANK_BACKGROUND, RANK_NORMAL, RANK_RAISED, RANK_URGENT } queue_rank;

struct gyre_queue {
    gyre_list tasks;
    gyre_loop *loop;
    gyre_task *latest; /* The last to be inserted early, if it is still here. */
    uint8_t kind, source, rank;
    bool is_extra;   /* Made by gyre_queue_new... */
    uint32_t number; /* ...which counts them from 1. Or its place in `short_lists`. */
    union {
        gyre_link active; /* In the loop's list while it has tasks. */
        struct {
            gyre_timer_group group;
            uint32_t heap_index;
            int64_t timeout_ms; /* Below 0 for a bucket; see browser/timer_buckets.c. */
            uint64_t age;       /* Breaks ties among Node's lists. */
        } timers;
    };
};

/* Beside the GYRE_TIMER_ flags. A remote task was added by another loop. */
enum {
    TASK_IN_TURN = 1 << 0,    /* Only with TASK_QUIET, which no timer is. */
    TASK_ROUNDABOUT = 1 << 1, /* Only on I/O. */
    TASK_QUIET = 1 << 3,
    TASK_CANCELLED = 1 << 4,
    TASK_CLAMPED = 1 << 5,
    TASK_REMOTE = 1 << 6,
    TASK_UNREF = 1 << 7 /* In Node's loop, where no timer is lax. */
};

struct gyre_task {
    gyre_link link;
    gyre_queue *queue;
    gyre_work work;
    gyre_time due;
    uint64_t order;
    union {
        uint32_t slack;      /* How long before `due` it could be ready. */
        uint32_t timeout_ms; /* Of a timer in a bucket, which has no slack. */
    };
    uint16_t generation;
    uint8_t flags;
    union {
        struct {
            uint8_t nesting : 4, browser_nesting : 4; /* Each stops counting once it clamps. */
        };
        uint8_t slip; /* Of a Node timer's start; see node/zone.h. */
    };
};

_Static_assert(sizeof(gyre_task) <= 64, "a timer is to take no more than a cache line");

/* What each task is in a timeline that names them. */
typedef struct {
    gyre_task task;
    uint64_t name;
    gyre_time steady_due; /* On the steady clock, or 0. There is room for it only with a chooser. */
} named_task;

/* Where the tasks of other timelines come from. */
typedef struct task_slab task_slab;
typedef struct {
    task_slab *slabs;             /* Newest first. */
    gyre_task *unused;            /* Given back, and chained through `link.next`. */
    gyre_task *fresh, *fresh_end; /* Those of the newest slab that have never been taken. */
    size_t taken;
} task_pool;

/* A stretch of time that passed only because of a choice. */
typedef struct {
    gyre_time start, end, total; /* The total is of this one and all before it. */
} delay;

/* What orders a list is copied here, so that sifting stays within the heap. */
typedef struct {
    gyre_time due;
    uint64_t tie;
    gyre_queue *list;
} timer_heap_entry;

/* What sibling loops share: time, the choices, and the one turn that is in progress. */
typedef struct {
    gyre_loop_config config;
    gyre_loop_status status;
    gyre_list loops;
    task_pool pool;

    /* Between turns, no task can start before this. */
    gyre_time now;
    GYRE_VECTOR(delay) delays;
    /* For the real clock alone: the timers that wait for its next reading, and see is_same_tick. */
    GYRE_VECTOR(gyre_task *) unstamped;
    struct timespec tick;

    /* The turn in progress. */
    gyre_task *running;
    gyre_time turn_start, turn_delay;
    gyre_time first_reading; /* When the turn first saw the time, before any delay. */
    gyre_time last_shown;    /* To the program, in this turn or before. */
    bool seems_early;
    uint64_t turn_first_order, next_order;
    uint32_t name_counters[NAME_COUNTERS];
    bool has_named; /* Or else the counters are all 0. */
    struct {
        gyre_time looked, reached; /* When it last looked at the others, and how far they got. */
        gyre_time wait;
        bool chosen;
    } overlap;
    unsigned overlaps; /* How many turns the present one is inside. */

    /* The next turn, once it has been prepared. */
    gyre_task *usual;
    GYRE_VECTOR(gyre_option) options;

    /* See looks.h. */
    gyre_looks looks;
    gyre_time span, longest_io, stopwatch_start;
    struct {
        gyre_time now;
        uint32_t readings; /* In this turn. */
        bool is_on;
    } steady;

    uint32_t loops_made, queues_made;
    unsigned departures_asked;
    bool prepared, clock_read, had_quiet_work, out_of_memory;
    bool is_model_1;
    bool is_plain; /* One browser's loop, with no names, chooser, observer or horizon. */
} timeline;

typedef struct {
    gyre_work *ring;
    size_t first, count, capacity;
} work_ring;

typedef struct phases phases;

struct gyre_loop {
    timeline *line;
    phases *phases; /* NULL in a browser's loop. */
    uint64_t last_turn_name;
    gyre_link sibling;
    gyre_loop_info info;
    gyre_time busy_until;
    gyre_time passing_over_since; /* -1 unless rank has been beating age. */

    work_ring microtasks, ticks, after_checkpoint;

    gyre_list active; /* Queues with tasks, other than timer lists. */

    gyre_map timer_lists;
    GYRE_VECTOR(timer_heap_entry) timer_heap;
    GYRE_VECTOR(gyre_queue *) timers_by_timeout; /* Kept only for a chooser. */
    GYRE_VECTOR(gyre_queue *) short_lists;       /* Those whose timers a lax one may wait for. */

    struct {
        gyre_time from, until;
    } blocked; /* The last turn in which a timer fell due; see usual.c. */

    gyre_time last_frame; /* 0 until there has been one. */
    gyre_time idle_period_end;
    uint64_t idle_before; /* Idle callbacks with a lower order are runnable. */

    gyre_timer_group timer_groups;
    bool awaits_paint;   /* See gyre_loop_await_paint. */
    bool listed, closed; /* A closed loop, or one that others overlap, is not in the list. */
    bool hidden, in_task, in_checkpoint, unwinding, running_has_repeated, usual_is_oldest;

    /* Last, so that a snapshot finds all that a turn changes on few pages. */
    gyre_queue sources[GYRE_SOURCE_COUNT], io[GYRE_SOURCE_COUNT], prioritised[PRIORITY_LEVELS];
    gyre_queue frame, idle, detours[DETOURS];
};

static inline gyre_task *first_task(const gyre_queue *queue) {
    return GYRE_LIST_ITEM(queue->tasks.first, gyre_task, link);
}

static inline gyre_task *last_task(const gyre_queue *queue) {
    return GYRE_LIST_ITEM(queue->tasks.last, gyre_task, link);
}

static inline gyre_task *task_before(const gyre_task *task) {
    return GYRE_LIST_ITEM(task->link.previous, gyre_task, link);
}

static inline uint64_t task_name(const timeline *line, const gyre_task *task) {
    return line->config.names_tasks ? ((const named_task *)task)->name : task->order;
}

/* Which task a Node loop takes is settled only as it goes round, so its next turn has one name. */
static inline uint64_t option_name(const gyre_task *task) {
    const gyre_loop *loop = task->queue->loop;
    return loop->phases ? gyre_mix(loop->last_turn_name, loop->info.number)
                        : task_name(loop->line, task);
}

/* The timeline of a task, for a caller who holds it among very many. Guessing the answer lets the
 * processor go on, even to the caller's next task, while this one is still on its way from memory.
 */
extern _Thread_local timeline *gyre_likely_timeline __attribute__((tls_model("initial-exec")));
GYRE_INLINE timeline *timeline_of(const gyre_task *task) {
    timeline *guess = gyre_likely_timeline, *hidden = guess;
    __asm__("" : "+r"(hidden)); /* Or the compiler would use the one for the other. */
    if (__builtin_expect(task->queue->loop->line == hidden, 1)) return guess;
    __asm__ volatile("");
    return gyre_likely_timeline = task->queue->loop->line;
}

static inline bool is_bucket(const gyre_queue *queue) {
    return queue->kind == QUEUE_TIMERS && queue->timers.timeout_ms < 0;
}

static inline int64_t timeout_of(const gyre_task *timer) {
    return is_bucket(timer->queue) ? timer->timeout_ms : timer->queue->timers.timeout_ms;
}

static inline uint32_t slack_of(const gyre_task *task) {
    return is_bucket(task->queue) ? 0 : task->slack;
}

/* Due sooner; or as soon, and could have been ready sooner; or else older. */
static inline bool is_older(const gyre_task *a, const gyre_task *b) {
    if (a->due != b->due) return a->due < b->due;
    return slack_of(a) != slack_of(b) ? slack_of(a) > slack_of(b) : a->order < b->order;
}

static inline bool is_quiet_in_turn(const gyre_task *task) {
    return (task->flags & (TASK_QUIET | TASK_IN_TURN)) == (TASK_QUIET | TASK_IN_TURN);
}

/* A task's work and what that refers to, such as a closure, were usually made just before it. */
static inline void prefetch_work(const gyre_task *task) {
    enum { CACHE_LINE = 64, LINES_OF_WORK = 6 };
    __builtin_prefetch(task + 1);
    for (uintptr_t line = 0; task->work.data && line < LINES_OF_WORK; line++)
        __builtin_prefetch((void *)((uintptr_t)task->work.data - line * CACHE_LINE));
    __asm__ volatile(""); /* Or GCC finds that a caller has no effect, and drops the call. */
}

static inline void drop_work(gyre_work work) {
    if (work.type->drop) work.type->drop(work.data);
}

static inline bool is_source(gyre_source source) {
    return (unsigned)source < GYRE_SOURCE_COUNT;
}

static inline gyre_status refuse_work(gyre_work work) {
    drop_work(work);
    return GYRE_INVALID;
}

static inline void observe(gyre_loop *loop, gyre_loop_event_kind kind, const gyre_task *task,
                           gyre_work work) {
    gyre_observer *observer = loop->line->config.observer;
    if (observer) observer->observe(observer, &(gyre_loop_event){kind, loop, task, work});
}

static inline void observe_task(gyre_loop_event_kind kind, const gyre_task *task) {
    observe(task->queue->loop, kind, task, task->work);
}

/* looks.c. Whatever lets a time, an order or a generation decide which tasks may run, or what they
 * do, must look at its facet. What decides only which is usual, or when it starts, need not. */
static inline void look(timeline *line, gyre_facet facet) {
    line->looks.facets |= 1U << facet;
}
/* From when it is added until it is due, in any timing. */
gyre_time gyre_longest_wait_for(const gyre_task *task);
/* `refused` is no option, since it would make `delayed` late by `bound` or more. */
void gyre_look_at_refusal(const gyre_task *refused, const gyre_task *delayed, gyre_time bound);

/* steady_clock.c. The last two are only for when it is on. */
void gyre_steady_see_start(timeline *line, gyre_task *task, gyre_source source, int64_t timeout_ms);
void gyre_steady_begin_turn(timeline *line, const gyre_task *task);
gyre_time gyre_steady_read(timeline *line);

/* task_memory.c */
void *gyre_pool_take_more(timeline *line);
void gyre_pool_shrink(timeline *line); /* Once nothing is taken. */
void gyre_pool_free(timeline *line);

/* tasks.c */
void gyre_queues_init(gyre_loop *loop);
void gyre_queue_insert_early(gyre_queue *queue, gyre_task *task); /* It may not belong last. */
/* A plain timeline needs none of these. */
void gyre_task_give_name(timeline *line, gyre_task *task, gyre_source source, int64_t timeout_ms);
void gyre_task_note_added(gyre_task *task);
void gyre_task_note_leaving(const gyre_task *task);
/* Moves everything that the running task has added later by `amount`. */
void gyre_queues_postpone(gyre_loop *loop, gyre_time amount);

/* timer_lists.c */
/* Finds the list, or makes a zeroed one of `size` bytes. NULL on failure. */
gyre_queue *gyre_timer_list_for(gyre_loop *loop, const gyre_timer *timer, size_t size);
void gyre_timer_list_free_if_empty(gyre_queue *list);
/* To a timeout that nobody asks for, so that it is found no more. Not with a chooser. */
void gyre_timer_list_rename(gyre_queue *list, int64_t timeout_ms);
/* A list is in the heap while it has timers. */
void gyre_timer_list_place(gyre_queue *list, gyre_time due);
void gyre_timer_list_unplace(gyre_queue *list);
/* In a browser's loop, starts loading the next few timers, which lie far apart in memory. */
void gyre_timer_lists_prefetch(const gyre_loop *loop);
void gyre_timer_lists_reorder(gyre_loop *loop, gyre_time (*due_of)(const gyre_queue *list));

/* node/: only for a loop with phases. */
void gyre_phases_free(gyre_loop *loop);
void gyre_phases_count(const gyre_task *task, int change); /* As it is queued or taken out. */
/* What stands for the loop's next turn when siblings are compared. NULL if it can only wait. */
gyre_task *gyre_phases_likely_task(gyre_loop *loop);
/* Goes round, waiting and choosing as it must, to the next task. NULL if memory runs out. */
gyre_task *gyre_phases_next(gyre_loop *loop);
void gyre_phases_begin_task(gyre_task *task);
bool gyre_phases_finish_task(gyre_task *task); /* Before its checkpoint. True if it repeats. */
bool gyre_node_timer_start(gyre_loop *loop, gyre_task *task, gyre_timer timer);
void gyre_node_timer_unqueue(gyre_task *timer);
void gyre_node_timer_release(gyre_task *timer); /* Parts a running timer from its list. */
void gyre_node_clock_was_seen(gyre_loop *loop, int64_t error_ms);
void gyre_node_time_was_spent(gyre_loop *loop, int64_t ms);
gyre_queue *gyre_node_port_new(gyre_loop *loop);
void gyre_node_port_forget(gyre_queue *queue);

/* browser/html_timers.c */
void gyre_timers_unqueue_first(gyre_task *timer);
/* Ends a timer's turn. Returns true if it has started again. */
bool gyre_timers_finish(gyre_task *timer);
bool gyre_repeat_keeps_beat(const gyre_task *repeat, const gyre_task *earlier);
void gyre_timers_postpone(gyre_loop *loop, gyre_time amount);
static inline gyre_task *next_timer(const gyre_loop *loop) {
    return loop->timer_heap.count ? first_task(loop->timer_heap.items[0].list) : NULL;
}

static inline bool is_lax(const gyre_loop *loop, const gyre_task *timer) {
    const timeline *line = loop->line;
    return timer->flags & GYRE_TIMER_LAX && !line->config.clock && !line->is_model_1 &&
           !loop->hidden;
}

/* browser/timer_buckets.c */
bool gyre_buckets_init(timeline *line);
void gyre_buckets_stamp(timeline *line, gyre_time now);

/* real/real_clock.c */
bool gyre_is_real_clock(const gyre_clock *clock);

/* browser/habits.c: `time`, or the end of a traversal of the history that is under way. */
gyre_time gyre_after_traversal(const gyre_loop *loop, gyre_time time);

/* browser/detours.c */
void gyre_detours_see_start(gyre_loop *loop, const gyre_task *task);

/* browser/frames.c */
void gyre_frame_begin(gyre_loop *loop, const gyre_task *frame);
void gyre_idle_begin(gyre_loop *loop);
void gyre_idle_update(gyre_loop *loop);

/* usual.c */
/* The task at the front of an active queue, unless a rule holds it back. */
gyre_task *gyre_front_of(const gyre_queue *queue);
bool gyre_io_may_run(const gyre_task *io);
bool gyre_usually_precedes(const gyre_task *a, const gyre_task *b);
gyre_task *gyre_find_usual(gyre_loop *loop);
/* Call at the end of a turn that has taken virtual time. */
void gyre_note_blocked_timers(gyre_loop *loop);
/* Call when the loop is about to take a turn. */
void gyre_track_patience(gyre_loop *loop);

/* choice.c */
void gyre_choice_prepare(timeline *line);
/* Returns the task to run and the time at which to start it. */
gyre_task *gyre_choice_make(timeline *line, gyre_time *start);
/* What has been due longest, of the loops' own work, of I/O, and of quiet work that waits its turn.
 * Each may be NULL. */
typedef struct {
    const gyre_task *own, *io, *quiet;
} oldest_tasks;
oldest_tasks gyre_choice_oldest(const timeline *line);

/* time.c */
static inline gyre_time present_time(const timeline *line) {
    gyre_clock *clock = line->config.clock;
    return clock ? clock->now(clock) : line->now;
}
static inline gyre_time refresh_now(timeline *line) {
    gyre_time now = present_time(line);
    if (line->unstamped.count) gyre_buckets_stamp(line, now);
    return line->now = now;
}
/* Whether the real clock's last reading was in this tick of the kernel, which is cheap to ask. If
 * not, the caller must read it. A tick is 10 ms at most, and the kernel lets none stall for five.
 */
#define LONGEST_TICK (50 * GYRE_MS)
GYRE_INLINE bool is_same_tick(timeline *line) {
    struct timespec last = line->tick;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &line->tick);
    return line->tick.tv_nsec == last.tv_nsec && line->tick.tv_sec == last.tv_sec;
}
/* A posted task is due at once. Only against a timer that is near does it matter when that is. */
GYRE_INLINE gyre_time posting_time(gyre_loop *loop) {
    timeline *line = loop->line;
    bool matters =
        loop->timer_heap.count &&
        !(line->unstamped.capacity && loop->timer_heap.items[0].due > line->now + LONGEST_TICK &&
          is_same_tick(line));
    return matters ? refresh_now(line) : line->now;
}
/* When a task that is ready at `time` can start. */
static inline gyre_time start_for(const gyre_task *task, gyre_time time) {
    const gyre_loop *loop = task->queue->loop;
    return GYRE_MAX(time, GYRE_MAX(loop->line->now, loop->busy_until));
}
void gyre_time_wait(timeline *line, gyre_time until);
/* How late choices have made `task`, if a further delay from `start` to `end` is added. */
gyre_time gyre_time_lateness(const timeline *line, const gyre_task *task, gyre_time start,
                             gyre_time end);
void gyre_time_add_delay(timeline *line, gyre_time start, gyre_time end, gyre_time lateness);
gyre_time gyre_time_delayed(const timeline *line);

/* microtasks.c */
void gyre_microtasks_clear(gyre_loop *loop);

#include "loop/task_life.h"

#endif
