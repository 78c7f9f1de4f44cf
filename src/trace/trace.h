/* What one run did, step by step. docs/picture-formats.md describes it as it is written out.
 * Tables refer to each other by index, and GYRE_NONE stands for no entry. */
#ifndef GYRE_TRACE_TRACE_H
#define GYRE_TRACE_TRACE_H

#include "base/map.h"
#include "explore/schedule.h"
#include "host/world.h"

enum { GYRE_NONE = -1 };
#define GYRE_REFRESH ((gyre_time)16667) /* How often the screen can show a frame. */

/* Each name is also the key of the sentences that narrate the step, in content/voices. */
#define GYRE_STEP_KINDS(X) \
    X(STATEMENT, "statement") \
    X(CALL, "call") /* The subject is a function. */ \
    X(RETURN, "return") \
    X(THROW, "throw") \
    X(ABORT, "abort") \
    X(AWAIT, "await") \
    X(YIELD, "yield") \
    X(RESUME, "resume") \
    X(WAIT, "wait") /* The subject is an item. */ \
    X(SLEEP, "sleep") \
    X(READY, "ready") \
    X(QUEUE, "queue") \
    X(CANCEL, "cancel") \
    X(START, "start") \
    X(END, "end") \
    X(QUEUE_MICROTASK, "queue-microtask") \
    X(START_MICROTASK, "start-microtask") \
    X(PRINT, "print") /* The subject is a string. */ \
    X(PRINT_ERROR, "print-error") \
    X(FAIL, "fail") \
    X(PAINT, "paint") \
    X(CHECKPOINT, "checkpoint") /* No subject. */ \
    X(DRAINED, "drained") \
    X(CATCH, "catch") \
    X(IDLE, "idle") \
    X(STYLE, "style") \
    X(LAYOUT, "layout") \
    X(FORCED_LAYOUT, "forced-layout") \
    X(FOLD, "fold") \
    X(CUT, "cut") \
    X(STOP, "stop") \
    X(FINISH, "finish")

#define GYRE_STEP_CONSTANT(name, text) GYRE_TRACE_##name,
typedef enum { GYRE_STEP_KINDS(GYRE_STEP_CONSTANT) GYRE_TRACE_KINDS } gyre_trace_kind;
extern const char *const gyre_trace_kind_names[GYRE_TRACE_KINDS];

typedef struct {
    gyre_time time;
    int32_t subject, site;
    int32_t via; /* The name of the built-in function that was being called. */
    uint16_t kind;
    uint16_t lane; /* The one that takes the step, though the item may be another's. */
} gyre_trace_step;

static inline bool gyre_step_is_of_function(const gyre_trace_step *step) {
    return step->kind >= GYRE_TRACE_CALL && step->kind <= GYRE_TRACE_RESUME;
}

static inline bool gyre_step_is_of_item(const gyre_trace_step *step) {
    return step->kind >= GYRE_TRACE_WAIT && step->kind <= GYRE_TRACE_START_MICROTASK;
}

typedef struct {
    int32_t name, text;
    int32_t wrapper; /* How many bytes the host puts before the text, as for CommonJS. */
    /* It is in a source map's ignore list, or it is generated. Then only the generator's own code
     * is still placed in it, unless the text of one of its sources is lacking. */
    bool is_library, lacks_source;
} gyre_trace_file;

/* Lines count from 1. Columns count bytes, from 0. */
typedef struct {
    int32_t file, line, column, end_line, end_column;
    unsigned probe_kinds;
    uint32_t unrecorded_hits;
} gyre_trace_site;

typedef struct {
    int32_t name, file, line;
} gyre_trace_function;

typedef struct {
    int32_t name;
    int32_t loop_step; /* What the loop is said to be doing while it runs one of these. */
    bool holds_microtasks;
} gyre_trace_queue;

enum {
    GYRE_ITEM_CLAMPED = 1,
    GYRE_ITEM_BOUND_MATTERED = 2,
    GYRE_ITEM_QUIET = 4,
    GYRE_ITEM_HELD = 8,                  /* A message that had to wait for its port to start. */
    GYRE_ITEM_PASSES_BLOCKED_TIMER = 16, /* See loop/habits.h. */
    GYRE_ITEM_PASSES_LAX_TIMER = 32,
};

/* A task or a microtask. */
typedef struct {
    int32_t lane, queue, type;
    int32_t function;     /* The first that it ran. */
    int32_t site, parent; /* What caused it. */
    int32_t flags, work_us;
    gyre_time due;
    int64_t timeout_ms;
    uint64_t microtasks; /* Of a task: all that ran to their end in it, recorded or not. */
} gyre_trace_item;

typedef struct {
    int32_t item, made_late;
    gyre_time lateness;
    int32_t schedule; /* The ID of the run that takes this option, and then the usual ones. */
} gyre_trace_option;

typedef struct {
    gyre_choice_kind kind;
    int32_t step, departure;
    uint32_t count, taken; /* Of all options; only a few may be listed. */
    size_t first_option, listed;
    bool usual_departs;
} gyre_trace_choice;

typedef struct {
    const char *kind; /* A key in content/voices. */
    int32_t step, item;
    double amount;
    uint32_t count; /* How often the same line gave the same finding. */
} gyre_trace_finding;

typedef struct {
    GYRE_VECTOR(gyre_text) strings;
    gyre_map string_of_hash;
    GYRE_VECTOR(int32_t) lanes, loop_steps, notes, sheets;
    GYRE_VECTOR(gyre_trace_queue) queues;
    GYRE_VECTOR(gyre_trace_file) files;
    GYRE_VECTOR(gyre_trace_site) sites;
    GYRE_VECTOR(gyre_trace_function) functions;
    GYRE_VECTOR(gyre_trace_item) items;
    GYRE_VECTOR(gyre_trace_step) steps;
    GYRE_VECTOR(gyre_trace_choice) choices;
    GYRE_VECTOR(gyre_trace_option) options;
    GYRE_VECTOR(gyre_trace_finding) findings;
    int32_t schedule;
    int32_t choices_end; /* The step from which choices were no longer looked at. */
    uint64_t microtasks; /* All that ran, recorded or not. */
    bool real_clock;
    bool was_stopped;      /* By a limit, which its last `fail` step names... */
    bool stopped_in_trace; /* ...and in the last task that the trace shows starting. */
} gyre_trace;

typedef struct {
    gyre_sink *sink;       /* Also gets all that the program prints. May be NULL. */
    gyre_chooser *chooser; /* NULL for the usual order. */
    gyre_bounds bounds;    /* For the usual order's alternatives. */
    size_t most_steps;     /* Past this many, the trace is folded and then cut. */
} gyre_trace_config;

void gyre_trace_record(gyre_trace *trace, const gyre_program *program,
                       const gyre_trace_config *config);
void gyre_trace_free(gyre_trace *trace);

int32_t gyre_trace_intern(gyre_trace *trace, const char *bytes, size_t length);
int32_t gyre_trace_intern_string(gyre_trace *trace, const char *string);
const char *gyre_trace_string(const gyre_trace *trace, int32_t index); /* Empty for none. */
/* Adds the steps of a loop, and its usual queues. */
void gyre_trace_describe_loop(gyre_trace *trace, bool has_phases);
/* Adds the queue if it is new. `step` is one of the loop's. */
int32_t gyre_trace_queue_named(gyre_trace *trace, const char *name, const char *step,
                               bool is_micro);
/* Whether a function is the top level of a file. */
bool gyre_trace_is_script(const gyre_trace *trace, int32_t function);
/* A site that takes in the rest of a line. `column` counts characters from 1. Its file is GYRE_NONE
 * if there is no such line. */
gyre_trace_site gyre_trace_rest_of_line(const gyre_trace *trace, int32_t file, int line,
                                        int column);

/* These two complete a trace whose steps are all there. */
/* Gives each step that is about a function a site in that function. */
void gyre_trace_mark_functions(gyre_trace *trace);
void gyre_trace_diagnose(gyre_trace *trace);

void gyre_trace_write_json(gyre_text *out, const gyre_trace *trace);
/* Chrome's trace-event format, which Perfetto opens. */
void gyre_trace_write_events(gyre_text *out, const gyre_trace *trace);

#endif
