#include "view/reasons.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* Each has the ID of the glossary's entry, and a sentence. */
#define REASONS(X) \
    X(UNKNOWN, "", "") \
    X(ONE_CALL, "call-stack", "Both are printed by one run of code, with nothing cutting in.") \
    X(ONE_TASK, "task-queue", \
      "Both are printed in one task, which runs its parts in a fixed order.") \
    X(STACK_FIRST, "microtask-queue", "A microtask waits until the stack is empty.") \
    X(STACK_BEFORE_TICK, "node", "A `nextTick` callback waits until the stack is empty.") \
    X(BETWEEN_CALLBACKS, "microtask-queue", \
      "Microtasks run as soon as the stack is empty, even between two callbacks of one task.") \
    X(MICROTASK_ORDER, "microtask-queue", "Microtasks run in the order they were queued.") \
    X(TICK_ORDER, "node", "`nextTick` callbacks run in the order they were queued.") \
    X(TICKS_AND_MICROTASKS, "node", \
      "Node empties the tick queue and the microtask queue in turn, each to its end.") \
    X(MICROTASKS_FIRST, "microtask-or-task", "Every microtask runs before the next task does.") \
    X(TASK_ENDS_FIRST, "task-queue", "A task runs to its end before the next one starts.") \
    X(CAUSED, "task-queue", "The task that prints it is not even scheduled until then.") \
    X(TIMERS, "set-timeout", \
      "A timer cannot overtake an earlier one whose delay is no longer than its own.") \
    X(PRIORITIES, "idle-and-priority", "Scheduler tasks run by priority, and then by age.") \
    X(IDLE, "idle-and-priority", "An idle callback waits until nothing else can run.") \
    X(PHASES, "node", "Node’s phases come in a fixed order.") \
    X(ONE_SOURCE, "task-sources", "Tasks of one source run in the order they were queued.")

#define CONSTANT(name, entry, sentence) name,
typedef enum { REASONS(CONSTANT) } reason;

typedef struct {
    size_t step;
    size_t calls_ended; /* How often its lane's stack had become empty. */
    int32_t task, microtask;
} line;

typedef struct {
    const gyre_trace *trace;
    GYRE_VECTOR(line) lines;
    size_t *added, *started; /* The steps of each item. */
} reader;

static const gyre_trace_item *item_of(const reader *self, int32_t index) {
    return &self->trace->items.items[index];
}

static const gyre_trace_queue *queue_of(const reader *self, int32_t item) {
    return &self->trace->queues.items[item_of(self, item)->queue];
}

static bool is_in(const reader *self, int32_t item, const char *queue) {
    return strcmp(gyre_trace_string(self->trace, queue_of(self, item)->name), queue) == 0;
}

static bool is_prioritised(const reader *self, int32_t item) {
    const char *type = gyre_trace_string(self->trace, item_of(self, item)->type);
    return strncmp(type, "scheduler", strlen("scheduler")) == 0 &&
           item_of(self, item)->timeout_ms < 0;
}

static void read_steps(reader *self) {
    const gyre_trace *trace = self->trace;
    struct {
        line now;
        size_t depth;
    } *lanes = gyre_allocate(memory, trace->lanes.count * sizeof *lanes);
    for (size_t i = 0; i < trace->lanes.count; i++) lanes[i].now.task = GYRE_NONE;
    bool is_cut = false;
    for (size_t at = 0; at < trace->steps.count; at++) {
        const gyre_trace_step *step = &trace->steps.items[at];
        line *now = &lanes[step->lane].now;
        if (gyre_step_is_of_item(step) && !self->added[step->subject])
            self->added[step->subject] = at + 1;
        switch (step->kind) {
        case GYRE_TRACE_CALL:
        case GYRE_TRACE_RESUME: lanes[step->lane].depth++; break;
        case GYRE_TRACE_START:
            self->started[step->subject] = at + 1;
            now->task = step->subject, now->microtask = GYRE_NONE;
            break;
        case GYRE_TRACE_END: now->task = GYRE_NONE; break;
        case GYRE_TRACE_START_MICROTASK: now->microtask = step->subject; break;
        case GYRE_TRACE_DRAINED: now->microtask = GYRE_NONE; break;
        case GYRE_TRACE_CUT: is_cut = true; break;
        case GYRE_TRACE_PRINT:
        case GYRE_TRACE_PRINT_ERROR:
            now->step = at + 1;
            if (is_cut) now->task = GYRE_NONE;
            for (const char *text = gyre_trace_string(trace, step->subject); text;
                 text = strchr(text, '\n')) {
                text += self->lines.count && GYRE_LAST(&self->lines)->step == now->step;
                GYRE_PUSH(memory, &self->lines, *now);
            }
            break;
        default:
            if (gyre_step_is_of_function(step) && !--lanes[step->lane].depth) now->calls_ended++;
        }
    }
    gyre_release(memory, lanes);
}

static reason within_task(const reader *self, const line *first, const line *second) {
    int32_t early = first->microtask, late = second->microtask;
    if (early == late) return first->calls_ended == second->calls_ended ? ONE_CALL : ONE_TASK;
    if (early == GYRE_NONE) return is_in(self, late, "tick") ? STACK_BEFORE_TICK : STACK_FIRST;
    if (late == GYRE_NONE) return BETWEEN_CALLBACKS;
    if (queue_of(self, early) != queue_of(self, late)) return TICKS_AND_MICROTASKS;
    return is_in(self, late, "tick") ? TICK_ORDER : MICROTASK_ORDER;
}

/* Of two tasks of one loop that were both waiting when the first started. */
static reason between_rivals(const reader *self, int32_t first, int32_t second) {
    const gyre_trace_item *early = item_of(self, first), *late = item_of(self, second);
    bool is_older = self->added[first] < self->added[second];
    if (is_prioritised(self, first) && is_prioritised(self, second)) return PRIORITIES;
    if (early->queue == late->queue && (early->timeout_ms >= 0 || late->timeout_ms >= 0))
        return is_older && early->timeout_ms >= 0 && early->timeout_ms <= late->timeout_ms
                   ? TIMERS
                   : UNKNOWN;
    /* Requests join their queue as they complete, which may be in any order. */
    bool is_io = is_in(self, first, gyre_source_name(GYRE_SOURCE_NETWORKING)) ||
                 is_in(self, first, gyre_source_name(GYRE_SOURCE_POOL));
    if (early->queue == late->queue) return is_older && !is_io ? ONE_SOURCE : UNKNOWN;
    if (is_in(self, second, gyre_source_name(GYRE_SOURCE_IDLE))) return IDLE;
    const gyre_trace *trace = self->trace;
    bool has_phases = strcmp(gyre_trace_string(trace, trace->queues.items[0].name), "tick") == 0;
    return has_phases && queue_of(self, first)->loop_step != queue_of(self, second)->loop_step
               ? PHASES
               : UNKNOWN;
}

static reason reason_for(const reader *self, const line *first, const line *second) {
    if (first->task == GYRE_NONE || second->task == GYRE_NONE) return UNKNOWN;
    if (first->task == second->task) return within_task(self, first, second);
    /* Go back through what led to the second, to what was there when the first's task started. */
    int32_t rival = second->task, oldest_task = rival;
    for (; rival != GYRE_NONE && self->added[rival] > self->started[first->task];
         rival = item_of(self, rival)->parent)
        if (!queue_of(self, rival)->holds_microtasks) oldest_task = rival;
    bool is_cause = rival == first->task;
    if (is_cause && self->added[oldest_task] > first->step) return CAUSED;
    int32_t lane = item_of(self, first->task)->lane;
    if (item_of(self, is_cause || rival == GYRE_NONE ? oldest_task : rival)->lane != lane)
        return UNKNOWN;
    /* Once a task is known to have begun, all that is left to say is that it goes on to its end. */
    bool has_begun = is_cause || first->task == 0 ||
                     (first > self->lines.items && first[-1].task == first->task);
    if (has_begun) return first->microtask == GYRE_NONE ? TASK_ENDS_FIRST : MICROTASKS_FIRST;
    return rival == GYRE_NONE ? UNKNOWN : between_rivals(self, first->task, rival);
}

void gyre_reasons_write_json(gyre_text *out, const gyre_trace *trace) {
    size_t size = (trace->items.count + 1) * sizeof(size_t);
    reader self = {trace, {0}, gyre_allocate(memory, size), gyre_allocate(memory, size)};
    read_steps(&self);
#define ROW(name, entry, sentence) ",{\"entry\":\"" entry "\",\"text\":\"" sentence "\"}"
    gyre_text_format(out, "{\"rules\":[%s],\"pairs\":[", &REASONS(ROW)[1]);
    size_t count = GYRE_MIN(self.lines.count, GYRE_MOST_PREDICTED_LINES);
    for (size_t late = 0; late < count; late++) {
        gyre_text_add_string(out, late ? ",[" : "[");
        for (size_t early = 0; early < late; early++)
            gyre_text_format(out, "%s%d", early ? "," : "",
                             reason_for(&self, &self.lines.items[early], &self.lines.items[late]));
        gyre_text_add_string(out, "]");
    }
    gyre_text_add_string(out, "]}");
    GYRE_VECTOR_FREE(memory, &self.lines);
    gyre_release(memory, self.added);
    gyre_release(memory, self.started);
}
