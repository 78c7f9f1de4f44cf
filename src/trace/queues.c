/* The queues of a trace and the steps of its loop, which the viewer draws as it finds them. */
#include "trace/recorder.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* The first is where a loop is between tasks. */
static const char *const browser_steps[] = {"pick", "task", "microtasks", "render", "idle", NULL};
static const char *const node_steps[] = {"between", "script", "timers", "pending",    "poll",
                                         "check",   "close",  "ticks",  "microtasks", NULL};

int32_t gyre_trace_queue_named(gyre_trace *trace, const char *name, const char *step,
                               bool is_micro) {
    int32_t key = gyre_trace_intern_string(trace, name), loop_step = 0;
    for (size_t i = 0; i < trace->queues.count; i++)
        if (trace->queues.items[i].name == key) return (int32_t)i;
    while (strcmp(gyre_trace_string(trace, trace->loop_steps.items[loop_step]), step) != 0)
        loop_step++;
    GYRE_PUSH(memory, &trace->queues, (gyre_trace_queue){key, loop_step, is_micro});
    return (int32_t)trace->queues.count - 1;
}

static const char *step_of(gyre_source source, bool has_phases) {
    if (!has_phases)
        return source == GYRE_SOURCE_RENDERING ? "render"
               : source == GYRE_SOURCE_IDLE    ? "idle"
                                               : "task";
    switch (source) {
    case GYRE_SOURCE_SCRIPT:
    case GYRE_SOURCE_CLEANUP: return "script";
    case GYRE_SOURCE_TIMER: return "timers";
    case GYRE_SOURCE_IMMEDIATE: return "check";
    case GYRE_SOURCE_CLOSE: return "close";
    default: return "poll";
    }
}

int32_t gyre_recorder_task_queue(recorder *self, gyre_source source, int priority) {
    static const char *const levels[] = {"background",    "background yield",
                                         "user-visible",  "user-visible yield",
                                         "user-blocking", "user-blocking yield"};
    return gyre_trace_queue_named(self->trace,
                                  priority < 0 ? gyre_source_name(source) : levels[priority],
                                  step_of(source, self->has_phases), false);
}

int32_t gyre_recorder_microtask_queue(recorder *self, bool of_ticks) {
    return gyre_trace_queue_named(self->trace, of_ticks ? "tick" : "microtask",
                                  of_ticks && self->has_phases ? "ticks" : "microtasks", true);
}

void gyre_trace_describe_loop(gyre_trace *trace, bool has_phases) {
    for (const char *const *step = has_phases ? node_steps : browser_steps; *step; step++)
        GYRE_PUSH(memory, &trace->loop_steps, gyre_trace_intern_string(trace, *step));
    if (has_phases) gyre_trace_queue_named(trace, "tick", "ticks", true);
    gyre_trace_queue_named(trace, "microtask", "microtasks", true);
    gyre_trace_queue_named(trace, gyre_source_name(GYRE_SOURCE_TIMER),
                           step_of(GYRE_SOURCE_TIMER, has_phases), false);
}

void gyre_recorder_describe_loop(recorder *self, const gyre_loop *loop) {
    self->has_phases = gyre_loop_has_phases(loop);
    gyre_trace_describe_loop(self->trace, self->has_phases);
}
