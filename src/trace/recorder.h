/* The state of a run that is being traced, for src/trace alone. */
#ifndef GYRE_TRACE_RECORDER_H
#define GYRE_TRACE_RECORDER_H

#include "explore/path.h"
#include "js/tracer.h"
#include "syntax/probes.h"
#include "trace/trace.h"

#include <gyre/node_loop.h>

/* A frame of the engine's stack, as it was when last looked at. */
typedef struct {
    const gyre_engine_frame *frame;
    const void *callee;
    gyre_engine_coroutine *coroutine; /* Held. */
    int32_t function, site;
    bool entered;  /* Its entry probe is behind it. */
    bool expected; /* It is about to be resumed. */
} seen_frame;

typedef struct {
    gyre_time due;
    int32_t item;
    const gyre_task *task;
} waiting_task;

typedef struct {
    uint16_t number;
    gyre_loop *loop;
    JSRuntime *runtime;
    GYRE_VECTOR(seen_frame) stack;
    gyre_map depth_of_frame;
    bool missed_probes;
    struct {
        bool is_flying;
        gyre_trace_kind kind; /* Of the step with which it takes a frame off the stack. */
        size_t safe_depth;    /* So many frames are not known to be in its way. */
    } exception;
    int32_t last_site;
    int32_t task, microtask; /* The items that are running. */
    gyre_time time;
    GYRE_VECTOR(waiting_task) waiting; /* A heap, by when each is due. */
    size_t queued;
    struct {
        GYRE_VECTOR(int32_t) queued;
        size_t started;
    } microtasks[2]; /* The second is for Node's ticks. */
} lane;

typedef struct {
    lane *outer_lane;
    int32_t item, outer_task, outer_microtask;
    gyre_time start;
    double work_start;
} turn;

typedef struct {
    gyre_sink sink;
    const gyre_task *hidden_task; /* Quiet, and waiting. */
    bool in_hidden_task;
    gyre_chooser chooser;
    gyre_observer observer;
    gyre_js_tracer tracer;
    gyre_probe_pass pass;
    const gyre_program *program;
    gyre_trace_config config;
    gyre_trace *trace;

    GYRE_VECTOR(lane *) lanes;
    lane *lane;                          /* The one whose turn it is. */
    GYRE_VECTOR(turn) turns;             /* More than one while a loop spins inside a task. */
    gyre_map item_of_task, item_of_held; /* The second by the data of its work. */
    int32_t released;                    /* The held item that the next task stands for. */
    int32_t file;                        /* The one being compiled. */
    TSPoint glue_end;
    gyre_map function_of_key, site_of_coroutine;
    GYRE_VECTOR(const gyre_engine_frame *) new_frames;
    size_t turn_first_step, printed_after_cut;
    bool folded, cut, has_phases;
    bool is_pushing; /* Reading a source map then may throw, which is not the program's. */
    bool cut_task_has_ended;

    gyre_world *world;
    struct {
        gyre_page_observer observer;
        uint64_t painted_version;
        gyre_time next_refresh; /* 0 unless a change is waiting to be painted. */
        size_t bytes;
        size_t frames_to_come; /* That the loop has been asked for. */
    } page;

    gyre_path path;
    size_t choices_placed;
    bool had_late_turn; /* Such a turn moves the tasks that it has started. */
} recorder;

/* Maps hold no NULL, so an index is kept plus 1. */
static inline int32_t get_index(const gyre_map *map, uint64_t key) {
    return (int32_t)(uintptr_t)gyre_map_get(map, key) - 1;
}

static inline void set_index(gyre_map *map, uint64_t key, int32_t index) {
    if (index == GYRE_NONE)
        gyre_map_remove(map, key);
    else
        gyre_map_set(&gyre_malloc_or_exit, map, key, (void *)((uintptr_t)index + 1));
}

static inline int32_t running_item(const lane *on) {
    return on->microtask != GYRE_NONE ? on->microtask : on->task;
}

enum { ITEM_WAITING = 1 << 30 }; /* A flag that is not written out. */

/* recorder.c */
lane *gyre_recorder_lane(recorder *self, gyre_loop *loop);
void gyre_recorder_add_step(recorder *self, lane *on, gyre_trace_kind kind, int32_t subject,
                            int32_t site);
void gyre_recorder_add_step_at(recorder *self, lane *on, gyre_trace_kind kind, int32_t subject,
                               gyre_time time);
void gyre_recorder_note(recorder *self, const char *text);

/* page.c */
void gyre_recorder_observe_page(gyre_page_observer *observer, const gyre_page_event *event);
/* Call before a task starts at `time`, and as one of the first loop ends. */
void gyre_recorder_paint_before(recorder *self, gyre_time time);
void gyre_recorder_paint_after(recorder *self, gyre_source source, gyre_time started);

/* queues.c */
void gyre_recorder_describe_loop(recorder *self, const gyre_loop *loop);
int32_t gyre_recorder_task_queue(recorder *self, gyre_source source, int priority);
int32_t gyre_recorder_microtask_queue(recorder *self, bool of_ticks);

/* script.c */
extern const gyre_js_tracer gyre_recorder_tracer;
typedef struct {
    int32_t site, via;
} cause;
static const cause no_cause = {GYRE_NONE, GYRE_NONE};
/* Records the calls and returns since the stack was last looked at, and says where it stands. */
cause gyre_recorder_look(recorder *self);
void gyre_recorder_expect_awaiter(recorder *self, gyre_work microtask);
int32_t gyre_recorder_file(recorder *self, const char *name, const char *text, size_t length);
/* The place that the report of an error names, or GYRE_NONE. */
int32_t gyre_recorder_reported_site(recorder *self, const char *summary, const char *report);
void gyre_recorder_show_quiet(recorder *self); /* Adds the hidden task, if there is one. */

/* choices.c */
void gyre_recorder_start_choosing(recorder *self);
void gyre_recorder_place_choices(recorder *self); /* At the step that has just been added. */
int32_t gyre_recorder_schedule(recorder *self);

#endif
