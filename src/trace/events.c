/* A trace in Chrome's trace-event format: a thread for each loop, a slice for each task, microtask
 * and call, and an arrow to each task from what scheduled it. */
#include "trace/trace.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

typedef struct {
    const char *category, *name;
} slice;

typedef struct {
    gyre_time time;
    GYRE_VECTOR(slice) open_slices;
    bool in_microtask;
} thread;

typedef struct {
    gyre_text *out;
    const gyre_trace *trace;
    const gyre_trace_step *step;
    thread *thread;
} writer;

static void add_string(gyre_text *out, const char *key, const char *value) {
    gyre_text_format(out, ",\"%s\":", key);
    gyre_text_add_json(out, value, strlen(value));
}

/* Leaves the event's `args` open. */
static void open_event(writer *self, char phase, const char *category, const char *name) {
    if (phase == 'B') GYRE_PUSH(memory, &self->thread->open_slices, (slice){category, name});
    gyre_text_format(self->out, ",\n{\"ph\":\"%c\",\"pid\":1,\"tid\":%d,\"ts\":%lld,\"cat\":\"%s\"",
                     phase, self->step->lane + 1, (long long)self->thread->time, category);
    add_string(self->out, "name", name);
    if (strchr("sfbe", phase)) gyre_text_format(self->out, ",\"id\":%d", self->step->subject);
    if (phase == 'f') gyre_text_add_string(self->out, ",\"bp\":\"e\"");
    gyre_text_format(self->out, ",\"args\":{\"step\":\"%s\"",
                     gyre_trace_kind_names[self->step->kind]);
    if (self->step->site == GYRE_NONE) return;
    const gyre_trace_site *site = &self->trace->sites.items[self->step->site];
    add_string(self->out, "file",
               gyre_trace_string(self->trace, self->trace->files.items[site->file].name));
    gyre_text_format(self->out, ",\"line\":%d", site->line);
}

static void add_event(writer *self, char phase, const char *category, const char *name) {
    open_event(self, phase, category, name);
    gyre_text_add_string(self->out, "}}");
}

/* DevTools pairs an end with its beginning only if their names and categories agree. */
static void end_slice(writer *self) {
    if (!self->thread->open_slices.count) return;
    slice ended = self->thread->open_slices.items[--self->thread->open_slices.count];
    add_event(self, 'E', ended.category, ended.name);
}

static void add_item_step(writer *self) {
    const gyre_trace *trace = self->trace;
    const gyre_trace_item *item = &trace->items.items[self->step->subject];
    const char *type = gyre_trace_string(trace, item->type);
    const char *queue = gyre_trace_string(trace, trace->queues.items[item->queue].name);
    switch (self->step->kind) {
    case GYRE_TRACE_START:
    case GYRE_TRACE_START_MICROTASK:
        add_event(self, 'e', "pending", type);
        open_event(self, 'B', self->step->kind == GYRE_TRACE_START ? "task" : "microtask", type);
        add_string(self->out, "source", queue);
        gyre_text_format(self->out, ",\"work_us\":%d}}", item->work_us);
        add_event(self, 'f', "scheduled", type);
        break;
    case GYRE_TRACE_CANCEL: add_event(self, 'e', "pending", type); break;
    case GYRE_TRACE_READY: add_event(self, 'i', "ready", type); break;
    default: add_event(self, 'b', "pending", type), add_event(self, 's', "scheduled", type);
    }
}

static void add_step(writer *self) {
    const gyre_trace *trace = self->trace;
    const gyre_trace_step *step = self->step;
    if (step->kind == GYRE_TRACE_START_MICROTASK || step->kind == GYRE_TRACE_DRAINED) {
        if (self->thread->in_microtask) end_slice(self);
        self->thread->in_microtask = step->kind == GYRE_TRACE_START_MICROTASK;
    }
    switch (step->kind) {
    case GYRE_TRACE_CALL:
    case GYRE_TRACE_RESUME: {
        const char *name = gyre_trace_string(trace, trace->functions.items[step->subject].name);
        add_event(self, 'B', "function", *name ? name : "(anonymous)");
        break;
    }
    case GYRE_TRACE_RETURN:
    case GYRE_TRACE_THROW:
    case GYRE_TRACE_ABORT:
    case GYRE_TRACE_AWAIT:
    case GYRE_TRACE_DRAINED:
    case GYRE_TRACE_END:
    case GYRE_TRACE_YIELD: end_slice(self); break;
    case GYRE_TRACE_CHECKPOINT: add_event(self, 'B', "loop", "microtask checkpoint"); break;
    case GYRE_TRACE_WAIT:
    case GYRE_TRACE_READY:
    case GYRE_TRACE_QUEUE:
    case GYRE_TRACE_CANCEL:
    case GYRE_TRACE_START:
    case GYRE_TRACE_QUEUE_MICROTASK:
    case GYRE_TRACE_START_MICROTASK: add_item_step(self); break;
    case GYRE_TRACE_PRINT:
    case GYRE_TRACE_PRINT_ERROR:
    case GYRE_TRACE_FAIL:
        add_event(self, 'i', "console", gyre_trace_string(trace, step->subject));
        break;
    case GYRE_TRACE_STATEMENT: add_event(self, 'i', "statement", "statement"); break;
    default: add_event(self, 'i', "loop", gyre_trace_kind_names[step->kind]);
    }
}

static void add_choice(writer *self, const gyre_trace_choice *choice) {
    open_event(self, 'i', "choice", "choice");
    gyre_text_format(self->out, ",\"options\":%u,\"other_schedules\":[", choice->count);
    const char *separator = "";
    for (size_t i = 0; i < choice->listed; i++) {
        if (i == choice->taken) continue;
        int32_t schedule = self->trace->options.items[choice->first_option + i].schedule;
        gyre_text_format(self->out, "%s\"%s\"", separator,
                         gyre_trace_string(self->trace, schedule));
        separator = ",";
    }
    gyre_text_add_string(self->out, "]}}");
}

void gyre_trace_write_events(gyre_text *out, const gyre_trace *trace) {
    gyre_text_format(out,
                     "{\"otherData\":{\"gyre\":1,\"schedule\":\"%s\",\"microtasks\":%llu},"
                     "\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\","
                     "\"args\":{\"name\":\"gyre\"}}",
                     gyre_trace_string(trace, trace->schedule),
                     (unsigned long long)trace->microtasks);
    for (size_t i = 0; i < trace->lanes.count; i++) {
        const char *name = gyre_trace_string(trace, trace->lanes.items[i]);
        gyre_text_format(out,
                         ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%zu,\"name\":\"thread_name\","
                         "\"args\":{\"lane\":%zu",
                         i + 1, i);
        add_string(out, "name", *name ? name : "main");
        gyre_text_add_string(out, "}}");
    }
    thread *threads = gyre_allocate(memory, trace->lanes.count * sizeof *threads);
    writer self = {out, trace};
    size_t choice = 0, finding = 0;
    for (size_t at = 0; at < trace->steps.count; at++) {
        self.step = &trace->steps.items[at];
        self.thread = &threads[self.step->lane];
        /* Most steps take no virtual time, and a slice with no width cannot be seen. */
        self.thread->time = GYRE_MAX(self.thread->time + 1, self.step->time);
        add_step(&self);
        while (choice < trace->choices.count && (size_t)trace->choices.items[choice].step <= at)
            add_choice(&self, &trace->choices.items[choice++]);
        for (; finding < trace->findings.count && (size_t)trace->findings.items[finding].step <= at;
             finding++) {
            open_event(&self, 'i', "diagnostic", trace->findings.items[finding].kind);
            gyre_text_format(out, ",\"amount\":%.15g}}", trace->findings.items[finding].amount);
        }
    }
    for (size_t i = 0; i < trace->lanes.count; i++) {
        self.step = &(gyre_trace_step){.site = GYRE_NONE, .kind = GYRE_TRACE_STOP, .lane = i};
        for (self.thread = &threads[i]; self.thread->open_slices.count;) end_slice(&self);
        GYRE_VECTOR_FREE(memory, &threads[i].open_slices);
    }
    gyre_release(memory, threads);
    gyre_text_add_string(out, "]}\n");
}
