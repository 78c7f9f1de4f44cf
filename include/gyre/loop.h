/* The browser's event loop, with no JavaScript in it.
 *
 * The caller owns a loop from _new to _free, on one thread. The loop owns each piece of work that
 * it accepts, and calls its `drop` exactly once, run or not. A task handle is valid until then. */
#ifndef GYRE_LOOP_H
#define GYRE_LOOP_H

#include <gyre/allocator.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gyre_loop gyre_loop;
typedef struct gyre_task gyre_task;
typedef struct gyre_queue gyre_queue;

typedef enum {
    GYRE_OK,
    GYRE_NO_MEMORY,
    GYRE_INVALID,       /* An argument, or a call made where it is not allowed. */
    GYRE_SYSTEM_ERROR,  /* See errno. */
    GYRE_DIVERGED,      /* A program did not repeat itself under the same schedule. */
    GYRE_SCRIPT_ERROR,  /* Script threw. */
    GYRE_LIMIT_REACHED, /* Script was stopped for good. */
} gyre_status;

const char *gyre_status_text(gyre_status status);

/* Time, in microseconds since the loop began. */
typedef int64_t gyre_time;
#define GYRE_MS ((gyre_time)1000)
#define GYRE_FOREVER (INT64_MAX / 4)

/* Work */

/* Schedule IDs depend on these values: add new ones at the end. */
typedef enum {
    GYRE_SOURCE_SCRIPT, /* Runs the program's own text. */
    GYRE_SOURCE_TIMER,
    GYRE_SOURCE_DOM_MANIPULATION,
    GYRE_SOURCE_NETWORKING,
    GYRE_SOURCE_USER_INTERACTION,
    GYRE_SOURCE_POSTED_MESSAGE,
    GYRE_SOURCE_PORT,
    GYRE_SOURCE_HISTORY,
    GYRE_SOURCE_STORAGE,
    GYRE_SOURCE_RENDERING,
    GYRE_SOURCE_IDLE,
    GYRE_SOURCE_SCHEDULER,
    GYRE_SOURCE_CLEANUP, /* After garbage collection. */
    GYRE_SOURCE_POOL,    /* This and the next two are for node_loop.h. */
    GYRE_SOURCE_IMMEDIATE,
    GYRE_SOURCE_CLOSE,
    GYRE_SOURCE_INTERSECTION,
    GYRE_SOURCE_DATABASE,
    GYRE_SOURCE_FILE_READING,
    GYRE_SOURCE_LOCKS,
    GYRE_SOURCE_PERFORMANCE,
    GYRE_SOURCE_WEBSOCKET,
    GYRE_SOURCE_REMOTE_EVENT,
    GYRE_SOURCE_COUNT
} gyre_source;

const char *gyre_source_name(gyre_source source);

typedef struct {
    const char *name; /* For reports, as in "the NAME at a.js:3": "port message posted". */
    void (*run)(void *data);
    void (*drop)(void *data); /* May be NULL. */
} gyre_work_type;

typedef struct {
    const gyre_work_type *type;
    void *data;
} gyre_work;

/* In each function that accepts work, `out` may be NULL, and the work is dropped on failure. */
gyre_status gyre_loop_post(gyre_loop *loop, gyre_source source, gyre_work work, gyre_task **out);

/* The same for work that the program cannot see so far, such as a load event that nothing listens
 * to. It usually goes first, and a chooser may ask not to be offered other orders. */
gyre_status gyre_loop_post_quiet(gyre_loop *loop, gyre_source source, gyre_work work);
/* The same, but it usually waits its turn. */
gyre_status gyre_loop_post_quiet_in_turn(gyre_loop *loop, gyre_source source, gyre_work work);
/* Call when the program does something that could show it when quiet work runs, or ran. */
void gyre_loop_reveal_quiet_work(gyre_loop *loop);

/* Work that was held back can keep its place: take a ticket when it arises, and post it later. */
uint64_t gyre_loop_ticket(gyre_loop *loop);
gyre_status gyre_queue_post(gyre_queue *queue, uint64_t ticket, gyre_work work, gyre_task **out);
gyre_queue *gyre_loop_queue(gyre_loop *loop, gyre_source source); /* NULL for no such source. */
/* A further queue, which has no order against the others. Freeing it drops its tasks. */
gyre_status gyre_queue_new(gyre_loop *loop, gyre_source source, gyre_queue **out);
void gyre_queue_free(gyre_queue *queue);
/* Its tasks then usually go ahead of others that are due, as input does. */
void gyre_queue_prefer(gyre_queue *queue);

/* Work that goes on in parallel, such as a request, and joins `source` when it completes. That
 * usually takes `usual`, but it may be done at once or late, in any order with other such work. */
#define GYRE_AT_ONCE ((gyre_time)1) /* For `usual`: it keeps its place among posted tasks. */
gyre_status gyre_loop_start_io(gyre_loop *loop, gyre_source source, gyre_time usual, gyre_work work,
                               gyre_task **out);

/* Makes a task as young as if it had been posted now. It must have been posted, and be waiting. */
void gyre_task_requeue(gyre_task *task);
/* The task that is behind a waiting one in its queue, or NULL. */
const gyre_task *gyre_task_behind(const gyre_task *task);

/* Drops a task that has not run. On a running task it only ends an interval's repeats. */
void gyre_task_cancel(gyre_task *task);

/* Microtasks */

gyre_status gyre_loop_queue_microtask(gyre_loop *loop, gyre_work work);
bool gyre_loop_has_microtasks(const gyre_loop *loop);
/* The loop does this after each task. Call it also whenever the script stack becomes empty. */
void gyre_loop_checkpoint(gyre_loop *loop);
/* Runs once, when the checkpoint in progress (or the next) has emptied the queue. */
gyre_status gyre_loop_after_checkpoint(gyre_loop *loop, gyre_work work);

/* Timers */

/* A timer waits for those of its group that started earlier with a timeout no longer than its own,
 * and for nothing else. A group stands for HTML's pair of a global and an ordering identifier. */
typedef uint32_t gyre_timer_group;
gyre_timer_group gyre_loop_new_timer_group(gyre_loop *loop);

enum {
    GYRE_TIMER_NESTS = 1,   /* Counts towards the nesting level and is clamped, as setTimeout is. */
    GYRE_TIMER_REPEATS = 2, /* Starts again after each run, until cancelled. */
    GYRE_TIMER_SILENT = 4,  /* Runs no script and only queues other work, so it goes first. */
    /* As in Chromium, on a virtual clock it usually waits for a short nesting timer that started
     * before it was due, and is due within 8 ms of it. Longer ones of its group must be lax too. */
    GYRE_TIMER_LAX = 128,
};
enum { GYRE_SHORT_TIMEOUT_MS = 32 }; /* A short timer's is less. */

typedef struct {
    gyre_timer_group group;
    gyre_source source;
    int64_t timeout_ms;
    unsigned flags;
} gyre_timer;

/* The same as gyre_loop_start_timer, with the timer in its parts. */
gyre_status gyre_loop_start_timer_of(gyre_loop *loop, gyre_timer_group group, gyre_source source,
                                     int64_t timeout_ms, unsigned flags, const gyre_work_type *type,
                                     void *data, gyre_task **out);
/* Inline, since passing a gyre_timer on the stack takes a fifth of the time. It is exported too. */
inline gyre_status gyre_loop_start_timer(gyre_loop *loop, gyre_timer timer, gyre_work work,
                                         gyre_task **out) {
    return gyre_loop_start_timer_of(loop, timer.group, timer.source, timer.timeout_ms, timer.flags,
                                    work.type, work.data, out);
}
/* Counts a waiting timer's timeout from now. GYRE_INVALID for a timer that is running, for any
 * other task, and in Node's loop. */
gyre_status gyre_task_restart(gyre_task *timer);

/* Prioritised tasks */

typedef enum { GYRE_BACKGROUND, GYRE_USER_VISIBLE, GYRE_USER_BLOCKING } gyre_priority;

/* A continuation goes ahead of the tasks of its own priority. */
gyre_status gyre_loop_post_prioritised(gyre_loop *loop, gyre_priority priority, bool continuation,
                                       gyre_work work, gyre_task **out);
/* For a prioritised task that is waiting. It keeps its age. GYRE_INVALID for other tasks. */
gyre_status gyre_task_set_priority(gyre_task *task, gyre_priority priority);

/* Rendering and idle periods */

/* Runs at the next rendering opportunity, 60 times a second, and never in a hidden page. Ask only
 * when there is something to do, and for one frame at a time. */
gyre_status gyre_loop_request_frame(gyre_loop *loop, gyre_work work, gyre_task **out);
/* If a frame is waiting when the running task ends, all but input usually waits for that frame, as
 * in Chromium after a click or a key. */
void gyre_loop_await_paint(gyre_loop *loop);
/* Runs as a task of its own, in request order, once the loop has been found idle. */
gyre_status gyre_loop_request_idle(gyre_loop *loop, gyre_work work, gyre_task **out);
/* When the idle period of the running idle task ends. */
gyre_time gyre_loop_idle_deadline(const gyre_loop *loop);

/* Time */

typedef struct gyre_clock gyre_clock;
struct gyre_clock {
    gyre_time (*now)(gyre_clock *self);
    void (*wait_until)(gyre_clock *self, gyre_time time);
};

/* The wall clock, on libuv. */
gyre_status gyre_real_clock_new(gyre_clock **out);
void gyre_real_clock_free(gyre_clock *clock); /* Accepts NULL. */

/* The time, for the host's own records. It changes nothing. */
gyre_time gyre_loop_now(const gyre_loop *loop);
/* How much of that time choices have added. */
gyre_time gyre_loop_injected_delay(const gyre_loop *loop);
/* The time, for the program. Lateness can be seen from here on, so the first reading in a task is
 * a choice; and each reading moves a virtual clock a little, so that a busy wait ends. */
gyre_time gyre_loop_read_clock(gyre_loop *loop);
/* The running task has usually taken this much longer by now. That moves a virtual clock, and so
 * the usual order; the orders that a faster machine gives stay among the options. */
void gyre_loop_spend(gyre_loop *loop, gyre_time usual);
/* How long the running task has taken so far, on a virtual clock; else 0. */
gyre_time gyre_loop_task_time(const gyre_loop *loop);
/* Call before showing the program a time that was noted with gyre_loop_now. Returns that time,
 * later by as much as the running task turns out to be late if it was noted in this task. */
gyre_time gyre_loop_reveal_time(gyre_loop *loop, gyre_time noted);

/* Choices */

/* Where browsers are known to leave the standard. */
typedef enum {
    GYRE_DEPARTURE_ERROR_BEFORE_MICROTASKS,
    GYRE_DEPARTURE_REPEAT_OVERTAKES,
    GYRE_DEPARTURE_NESTING_SURVIVES,
    GYRE_DEPARTURE_CLOSE_DROPS_MESSAGES,
    GYRE_DEPARTURE_NO_CLOSE_EVENT,
    GYRE_DEPARTURE_NESTED_LOOP,
    GYRE_DEPARTURE_INTERVAL_KEEPS_BEAT,
    GYRE_DEPARTURE_IMPORT_TAKES_TASK,
    GYRE_DEPARTURE_SCRIPTS_BEFORE_SHEET_EVENT,
    GYRE_DEPARTURE_BLUR_ON_REMOVAL,
    GYRE_DEPARTURE_BROADCAST_LAGS,
    GYRE_DEPARTURE_STORAGE_EVENT_LAGS,
    GYRE_DEPARTURE_PORTS_TAKE_TURNS,
    GYRE_DEPARTURE_PORTS_ALTERNATE,
    GYRE_DEPARTURE_IMPORTS_UNORDERED,
    GYRE_DEPARTURE_LOADING_OVERTAKES,
    GYRE_DEPARTURE_TRAVERSAL_STARTS_LATE,
    GYRE_DEPARTURE_TRAVERSAL_IS_DROPPED,
    GYRE_DEPARTURE_IMPORTS_TOGETHER,
    GYRE_DEPARTURE_STREAM_MICROTASKS,
    GYRE_DEPARTURE_INTERSECTIONS_UNORDERED,
    GYRE_DEPARTURE_CAPTURE_IN_TURN,

    GYRE_DEPARTURE_COUNT
} gyre_departure;

const char *gyre_departure_reason(gyre_departure departure);
/* False for one that needs Firefox, or something late: then the usual run keeps to the standard. */
bool gyre_departure_is_usual(gyre_departure departure);
/* Whether to do as browsers do. Ask only where it matters; the answer holds for the whole run. */
bool gyre_loop_departs(gyre_loop *loop, gyre_departure departure);
/* False if the answer is sure to be no, which may save finding out whether it matters. */
bool gyre_loop_may_depart(const gyre_loop *loop, gyre_departure departure);
/* Posts to the DOM manipulation source by the way that a departure names: that of a broadcast or
 * of a storage event. The task usually takes `usual` to come, and later ones may overtake it. */
gyre_status gyre_loop_post_by_detour(gyre_loop *loop, gyre_departure departure, gyre_time usual,
                                     gyre_work work);
/* HTML, #pause, for a dialog or a synchronous request. Nothing runs, except under
 * GYRE_DEPARTURE_NESTED_LOOP the port messages that are waiting, within the running task. */
void gyre_loop_pause(gyre_loop *loop);

typedef enum {
    GYRE_CHOICE_TASK,      /* Which task runs next. No work is on the stack. */
    GYRE_CHOICE_LATENESS,  /* The running task was on time, or as late as is allowed. */
    GYRE_CHOICE_DEPARTURE, /* As browsers do, or as the standard says. */
    GYRE_CHOICE_TIMING,    /* Which task Node's loop finds ready as it looks; NULL for none. */
    GYRE_CHOICE_CUT,       /* Where the bytes that the running task brings are cut into chunks. */
} gyre_choice_kind;

typedef enum {
    GYRE_CUT_INSIDE_LINE = 1,
    GYRE_CUT_INSIDE_CHARACTER,
    GYRE_CUT_BETWEEN_DELIMITERS,
    GYRE_CUT_AFTER_LINE,
    GYRE_CUT_LINE_IN_THREE,
    GYRE_CUT_JOINED, /* Not cut from the chunk that follows. */
} gyre_cut_kind;

/* An option's name. The offset is that of the first byte after the cut. */
#define GYRE_CUT(kind, offset) ((uint64_t)(offset) << 8 | (kind))
#define GYRE_CUT_KIND(cut) ((gyre_cut_kind)((cut)&0xff))
#define GYRE_CUT_OFFSET(cut) ((size_t)((cut) >> 8))
enum { GYRE_MOST_CUTS = 15 };
/* One of the cuts, or 0 for none, which is usual. */
uint64_t gyre_loop_choose_cut(gyre_loop *loop, const uint64_t *cuts, size_t count);

/* The name of a further option of lateness: by the clock, a Node timer is almost 1 ms early. */
enum { GYRE_OPTION_EARLY = 1 };

typedef struct {
    uint64_t name;              /* Made from what caused it, so it is the same in every run. */
    const gyre_task *task;      /* What would run, or is running. */
    gyre_time lateness;         /* How late this option makes the task that it delays most... */
    const gyre_task *made_late; /* ...which is this one, or NULL. */
} gyre_option;

typedef struct {
    gyre_choice_kind kind;
    gyre_departure departure;
    size_t count;               /* At least 2. */
    const gyre_option *options; /* The first is what Chromium usually does. */
} gyre_choice;

/* A model is a usual order and the options beside it. A schedule ID's version says in which model
 * it names an order, so the earlier ones are kept, for replays alone. */
typedef enum { GYRE_MODEL_LATEST, GYRE_MODEL_1 } gyre_model;

/* Whether the loop's first chooser asked for GYRE_MODEL_1. Whatever changes the tasks that a
 * program makes, their times or their options must leave them as they were if it did. */
bool gyre_loop_is_model_1(const gyre_loop *loop);

typedef struct gyre_chooser gyre_chooser;
struct gyre_chooser {
    size_t (*choose)(gyre_chooser *self, const gyre_choice *choice);
    /* No option makes the loop's own work, or I/O, this late. GYRE_FOREVER lifts a bound. */
    gyre_time late_bound, latency_bound;
    bool indifferent; /* While this is set, the loop takes the usual task without asking. */
    bool skips_quiet; /* The same, whenever the usual task is quiet; nor is such offered. */
    gyre_model model;
};

/* Observing */

typedef enum {
    GYRE_EVENT_TASK_ADDED,
    GYRE_EVENT_TASK_CANCELLED,
    GYRE_EVENT_TASK_STARTED,
    GYRE_EVENT_TASK_ENDED,
    GYRE_EVENT_MICROTASK_QUEUED,
    GYRE_EVENT_MICROTASK_STARTED,
    GYRE_EVENT_MICROTASK_ENDED,
    GYRE_EVENT_CHECKPOINT_STARTED, /* Only checkpoints that have microtasks are told of. */
    GYRE_EVENT_CHECKPOINT_ENDED,
    GYRE_EVENT_IDLE_PERIOD_STARTED,
    GYRE_EVENT_TICK_QUEUED,
    GYRE_EVENT_TICK_STARTED,
    GYRE_EVENT_TICK_ENDED,
    GYRE_EVENT_WORK_HELD, /* See gyre_loop_tell_held. */
    GYRE_EVENT_WORK_RELEASED,
} gyre_loop_event_kind;

typedef struct {
    gyre_loop_event_kind kind;
    gyre_loop *loop;
    const gyre_task *task; /* For the events of a task. */
    gyre_work work;        /* For those of a task or a microtask. */
} gyre_loop_event;

typedef struct gyre_observer gyre_observer;
struct gyre_observer {
    void (*observe)(gyre_observer *self, const gyre_loop_event *event);
};

/* These only tell the observer of a port message that must wait for its port to start. `task` is
 * NULL, or what it has been so far, which is then cancelled. The task that is added next after its
 * release is that message. */
void gyre_loop_tell_held(gyre_loop *loop, gyre_work message, const gyre_task *task);
void gyre_loop_tell_released(gyre_loop *loop, gyre_work message);

typedef struct {
    gyre_work work;
    gyre_source source;
    uint64_t name;       /* As in gyre_option. Each repeat of an interval has its own. */
    gyre_time due;       /* When it is usually ready to run. */
    int64_t timeout_ms;  /* A timer's, after clamping; -1 for other tasks. */
    bool clamped;        /* Nesting made the timeout longer. */
    uint32_t generation; /* How many tasks led to it. */
    bool quiet;
    gyre_loop *loop;
    int priority; /* Twice a prioritised task's, plus 1 for a continuation; -1 for other tasks. */
} gyre_task_info;

gyre_task_info gyre_task_describe(const gyre_task *task);

/* Running */

typedef struct {
    gyre_allocator *allocator; /* NULL for malloc. */
    gyre_clock *clock;         /* NULL for a virtual clock. */
    gyre_chooser *chooser;     /* NULL takes the usual order. */
    gyre_observer *observer;   /* May be NULL. */
    bool hidden;               /* Timers wake once a second, and there are no frames. */
    /* A step refuses work that is due after `horizon` and more than `horizon_generation` tasks
     * down a chain, as an endless interval comes to be. A horizon of 0 means none. */
    gyre_time horizon;
    uint32_t horizon_generation;
    /* A name takes time and room, so with no chooser or observer it is only a serial number, unless
     * this is set. */
    bool names_tasks;
} gyre_loop_config;

typedef enum {
    GYRE_STEP_RAN,
    GYRE_STEP_FINISHED, /* Nothing is left that can run. */
    GYRE_STEP_HORIZON,
    GYRE_STEP_NO_MEMORY,
    GYRE_STEP_WAITING, /* Nothing is due yet. */
    GYRE_STEP_NESTED,  /* Refused: the caller is itself a task or a microtask. */
} gyre_step;

#define GYRE_LOOP_BIT(number) ((uint64_t)1 << (number) % 64)

typedef struct {
    uint64_t turns;           /* A search takes states that differ only in this for one. */
    uint64_t microtasks;      /* Run in this turn. */
    size_t pending;           /* Tasks that have not run. */
    gyre_time lateness;       /* The most by which choices have made a task late. */
    bool late_bound_mattered; /* A bound has ruled out an order that the standard allows. */
    bool latency_bound_mattered;
    bool timing_was_fixed;    /* Node had too many timers at once to vary the start of each. */
    unsigned departures;      /* A bit for each gyre_departure taken. */
    const gyre_task *running; /* NULL between turns. */
    const gyre_task *refused; /* What the horizon stopped. */
    bool in_microtask;
    bool quiet_work_revealed, has_siblings;
    bool time_was_seen; /* The program has read a virtual clock. */
    /* The turn in progress, or else the last. It is `shared` if its order against the turns of
     * other loops may matter. */
    struct {
        uint64_t name;
        uint32_t loop;
        bool shared;
        bool held_others_up; /* It was chosen out of turn, and made them wait 1 ms or more. */
        uint64_t reached;    /* The other loops that it gave work; all, for a turn of Node's. */
        uint64_t sent_to;    /* Loops of Node's, whose next turn may then go another way. */
    } turn;
} gyre_loop_status;

/* `config` may be NULL. */
gyre_status gyre_loop_new(const gyre_loop_config *config, gyre_loop **out);
void gyre_loop_free(gyre_loop *loop); /* Accepts NULL. */
/* Between turns, exchanges one chooser for another. Neither may be NULL. */
void gyre_loop_set_chooser(gyre_loop *loop, gyre_chooser *chooser);

gyre_time gyre_loop_horizon(const gyre_loop *loop);
/* When the last of the timers that are due by `limit` is, in this loop or a sibling; or 0. */
gyre_time gyre_loop_last_timer_by(const gyre_loop *loop, gyre_time limit);
/* Moves the horizon of a loop that has one, so that it can go on after GYRE_STEP_HORIZON. */
void gyre_loop_set_horizon(gyre_loop *loop, gyre_time horizon);

/* A further loop on the same timeline, as a worker has. Siblings share the allocator, the clock,
 * the chooser, the observer and the status, and a step of any takes the next turn of them all. On
 * a virtual clock, one that is busy does not hold up the others. A new sibling is not hidden. */
gyre_status gyre_loop_new_sibling(gyre_loop *loop, const char *name, gyre_loop **out);
void gyre_loop_set_hidden(gyre_loop *loop, bool hidden); /* Before it is given any work. */
typedef struct {
    uint32_t number;  /* From 0, in order of creation. */
    const char *name; /* Empty for the first. */
} gyre_loop_info;
gyre_loop_info gyre_loop_describe(const gyre_loop *loop);
/* Call when the running task uses state that a sibling's tasks use too, such as shared memory or a
 * list of listeners. Posting to a gyre_queue_new queue that only this loop feeds is no such use;
 * the loop notices other ways of adding or cancelling a sibling's tasks by itself. */
void gyre_loop_touch_shared_state(gyre_loop *loop);

/* For a long turn of a sibling other than the first: `spent` more time has passed in it, and the
 * other loops may now take the turns that have fallen due, inside this call. Returns whether there
 * were any. Call it with 0 after reading the clock. */
bool gyre_loop_overlap(gyre_loop *loop, gyre_time spent);
/* A closed sibling starts no more tasks. It keeps its work until it is cleared or freed, which must
 * be before the last open loop is. */
void gyre_loop_close(gyre_loop *loop);
bool gyre_loop_is_closed(const gyre_loop *loop);

/* One turn: picks a task, waits until it is due, runs it, and performs a checkpoint. */
gyre_step gyre_loop_step(gyre_loop *loop);
/* These two begin with a checkpoint, for what was queued between turns. The first takes a turn only
 * if one is due, as one always is on a virtual clock; the second takes turns while it can. */
gyre_step gyre_loop_try_step(gyre_loop *loop);
gyre_step gyre_loop_run(gyre_loop *loop);
/* When the next turn is due, which may be past; GYRE_FOREVER if there is nothing to run. */
gyre_time gyre_loop_next_deadline(gyre_loop *loop);
/* Whether the next step begins with a choice of task: the moment to take a snapshot. */
bool gyre_loop_next_is_choice(gyre_loop *loop);
const gyre_loop_status *gyre_loop_status_of(const gyre_loop *loop);
/* Whether a bound has ruled out an order since the last call. It clears the two in the status. */
bool gyre_loop_take_bound_mattered(gyre_loop *loop);
/* Drops all of this loop's waiting work. Hosts do this before they free what the work refers to. */
void gyre_loop_clear(gyre_loop *loop);

#ifdef __cplusplus
}
#endif

#endif
