#include "live/picture.h"

#include "view/picture.h"

#include <ctype.h>
#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

#define NOTE \
    "This is a run on the real Node. It shows the callbacks that your own code led to, and no " \
    "calls within them. Work that never ran is left out, and a promise callback is shown when it " \
    "runs, not when it is queued."

typedef struct {
    const gyre_live_event *made;
    size_t runs_left;
    int32_t waiting; /* The item that stands for it until it next runs. */
} resource;

typedef struct {
    gyre_trace *trace;
    gyre_map resources;
    gyre_time now;
    int32_t task, running;
    bool in_checkpoint;
} drawing;

static int32_t add_file(gyre_trace *trace, const char *path) {
    int32_t name = gyre_trace_intern_string(trace, gyre_live_short_path(path));
    for (size_t i = 0; i < trace->files.count; i++)
        if (trace->files.items[i].name == name) return (int32_t)i;
    gyre_text text = {memory};
    gyre_live_add_file(&text, path);
    GYRE_PUSH(
        memory, &trace->files,
        (gyre_trace_file){name, gyre_trace_intern(trace, gyre_text_string(&text), text.length)});
    gyre_text_free(&text);
    return (int32_t)trace->files.count - 1;
}

static int32_t add_site(gyre_trace *trace, const char *path, const char *line) {
    if (!*path) return GYRE_NONE;
    gyre_trace_site site =
        gyre_trace_rest_of_line(trace, add_file(trace, path), (int)strtol(line, NULL, 10), 1);
    if (site.file == GYRE_NONE) return GYRE_NONE;
    GYRE_PUSH(memory, &trace->sites, site);
    return (int32_t)trace->sites.count - 1;
}

static void step(drawing *self, gyre_trace_kind kind, int32_t subject, int32_t site) {
    GYRE_PUSH(memory, &self->trace->steps,
              (gyre_trace_step){self->now, subject, site, GYRE_NONE, kind});
}

static int32_t add_item(drawing *self, const gyre_live_work *work, int32_t site,
                        int64_t timeout_ms) {
    gyre_trace *trace = self->trace;
    int32_t queue =
        gyre_trace_queue_named(trace, work->queue, work->phase, gyre_live_is_microtask(work));
    GYRE_PUSH(memory, &trace->items,
              (gyre_trace_item){0, queue, gyre_trace_intern_string(trace, work->type), GYRE_NONE,
                                site, self->running, .due = self->now + timeout_ms * GYRE_MS,
                                timeout_ms});
    return (int32_t)trace->items.count - 1;
}

static int32_t add_item_for(drawing *self, const gyre_live_event *made) {
    return add_item(
        self, gyre_live_work_of(made),
        add_site(self->trace, made->fields[GYRE_MADE_FILE], made->fields[GYRE_MADE_LINE]),
        strtol(made->fields[GYRE_MADE_TIMEOUT], NULL, 10));
}

static int32_t site_of(const drawing *self, int32_t item) {
    return self->trace->items.items[item].site;
}

static void end_task(drawing *self) {
    if (self->in_checkpoint) step(self, GYRE_TRACE_DRAINED, GYRE_NONE, GYRE_NONE);
    step(self, GYRE_TRACE_END, self->task, GYRE_NONE);
    self->in_checkpoint = false;
}

static void schedule(drawing *self, resource *made) {
    const gyre_live_work *work = gyre_live_work_of(made->made);
    if (!made->runs_left || strcmp(work->prefix, "PROMISE") == 0) return;
    made->waiting = add_item_for(self, made->made);
    gyre_trace_kind kind = gyre_live_is_microtask(work)   ? GYRE_TRACE_QUEUE_MICROTASK
                           : strcmp(work->phase, "check") ? GYRE_TRACE_WAIT
                                                          : GYRE_TRACE_QUEUE;
    step(self, kind, made->waiting, site_of(self, made->waiting));
}

static void run(drawing *self, resource *made, gyre_time at) {
    const gyre_live_work *work = gyre_live_work_of(made->made);
    int32_t item = made->waiting == GYRE_NONE ? add_item_for(self, made->made) : made->waiting;
    made->waiting = GYRE_NONE;
    made->runs_left--;
    if (gyre_live_is_microtask(work)) {
        if (!self->in_checkpoint) step(self, GYRE_TRACE_CHECKPOINT, GYRE_NONE, GYRE_NONE);
        self->in_checkpoint = true;
        self->trace->microtasks++;
        return step(self, GYRE_TRACE_START_MICROTASK, self->running = item, site_of(self, item));
    }
    end_task(self);
    self->now = at;
    if (strcmp(work->phase, "check") != 0) step(self, GYRE_TRACE_READY, item, site_of(self, item));
    step(self, GYRE_TRACE_START, self->task = self->running = item, site_of(self, item));
    schedule(self, made); /* A socket or an interval waits again. */
}

static resource *resource_of(const drawing *self, const gyre_live_event *event) {
    return gyre_map_get(&self->resources, (uint64_t)strtoll(event->fields[GYRE_MADE_ID], NULL, 10));
}

/* A library's own microtasks would drown the user's, and a mock that answers at once is no task. */
static bool is_shown(const gyre_live_event *made, const gyre_live_event *ran) {
    const gyre_live_work *work = gyre_live_work_of(made);
    if (gyre_live_is_microtask(work)) return *made->fields[GYRE_MADE_IS_OWN] == '1';
    return *made->fields[GYRE_MADE_FILE] &&
           (strcmp(work->prefix, "MOCK") != 0 || *ran->fields[GYRE_RUN_LATE] != '0');
}

static void find_resources(drawing *self, const gyre_live_events *events) {
    GYRE_EACH (const gyre_live_event, event, events) {
        resource *known = resource_of(self, event);
        if (gyre_live_event_is(event, "run") && known)
            known->runs_left += is_shown(known->made, event);
        if (!gyre_live_event_is(event, "made") || known) continue;
        known = gyre_allocate(memory, sizeof *known);
        *known = (resource){event, 0, GYRE_NONE};
        gyre_map_set(memory, &self->resources,
                     (uint64_t)strtoll(event->fields[GYRE_MADE_ID], NULL, 10), known);
    }
}

static void draw(gyre_trace *trace, const gyre_live_events *events, const char *file,
                 const gyre_live_schedule *order) {
    drawing self = {trace, .running = GYRE_NONE};
    gyre_text id = {memory};
    *trace = (gyre_trace){0};
    gyre_live_schedule_write(&id, order);
    trace->schedule = gyre_trace_intern_string(trace, id.bytes);
    GYRE_PUSH(memory, &trace->lanes, gyre_trace_intern_string(trace, ""));
    GYRE_PUSH(memory, &trace->notes, gyre_trace_intern_string(trace, NOTE));
    gyre_trace_describe_loop(trace, true);
    add_file(trace, file);
    find_resources(&self, events);
    self.task = self.running =
        add_item(&self, &(gyre_live_work){.queue = "script", "script", "script"}, GYRE_NONE, 0);
    step(&self, GYRE_TRACE_QUEUE, self.task, GYRE_NONE);
    step(&self, GYRE_TRACE_START, self.task, GYRE_NONE);
    GYRE_EACH (const gyre_live_event, event, events) {
        const char *const *fields = event->fields;
        resource *known = resource_of(&self, event);
        if (gyre_live_event_is(event, "made"))
            schedule(&self, known);
        else if (gyre_live_event_is(event, "run") && known && is_shown(known->made, event))
            run(&self, known, GYRE_MAX(event->time.at, self.now));
        else if (gyre_live_event_is(event, "print"))
            step(&self,
                 *fields[GYRE_PRINT_IS_ERROR] == '1' ? GYRE_TRACE_PRINT_ERROR : GYRE_TRACE_PRINT,
                 gyre_trace_intern_string(trace, fields[GYRE_PRINT_TEXT]),
                 add_site(trace, fields[GYRE_PRINT_FILE], fields[GYRE_PRINT_LINE]));
        else if (gyre_live_event_is_failure(event))
            step(&self, GYRE_TRACE_FAIL, gyre_trace_intern_string(trace, fields[GYRE_LIVE_MESSAGE]),
                 GYRE_NONE);
    }
    end_task(&self);
    step(&self, GYRE_TRACE_FINISH, GYRE_NONE, GYRE_NONE);
    gyre_map_free_with_values(memory, &self.resources);
    gyre_text_free(&id);
}

static void name_side(gyre_race_side *side, const gyre_live_event *made, gyre_text *name) {
    if (!made) return;
    gyre_text_format(name, "the %s", gyre_live_work_of(made)->noun);
    gyre_text_truncate(name,
                       (size_t)(strrchr(name->bytes, ' ') - name->bytes)); /* "the timer set" */
    side->name = name->bytes;
    side->file = gyre_live_short_path(made->fields[GYRE_MADE_FILE]);
    side->line = (int)strtol(made->fields[GYRE_MADE_LINE], NULL, 10);
}

static const char *why_either(uint32_t kind) {
    if (kind == GYRE_OP_MOCK)
        return "A mock answers at once, but the server that it stands for may take any time.";
    if (kind == GYRE_OP_EARLY)
        return "Timers and the date count milliseconds that start at different moments.";
    if (kind == GYRE_OP_SPLIT)
        return "A stream keeps the order of its bytes, but not the places where they are cut.";
    return gyre_live_is_pause(kind)
               ? "A timer is never early, but a busy machine can make it late, or anything else."
               : "Node promises no time for I/O, the thread pool, or another thread or process.";
}

void gyre_live_add_picture(gyre_text *out, const gyre_live_replay *replay, const char *command) {
    const gyre_live_schedule *order = replay->launch.schedule;
    gyre_trace traces[2] = {0};
    gyre_text names[2] = {{memory}, {memory}};
    draw(&traces[1], &replay->events, replay->launch.replayed_file, order);
    gyre_live_race told = gyre_live_tell_race(replay);
    gyre_race race = {{{&traces[0]}, {&traces[1], .condition = told.condition.bytes}},
                      why_either(order->delays[0].op.kind)};
    if (replay->had_contrast) {
        draw(&traces[0], &replay->contrast_events, replay->launch.replayed_file,
             &(gyre_live_schedule){order->test, order->seed});
        name_side(&race.sides[0], told.overtaken, &names[0]);
        name_side(&race.sides[1], told.overtaker ? told.overtaker : told.overtaken, &names[1]);
        gyre_race_find_steps(&race);
    }
    gyre_picture_write_runs(out, &traces[1], replay->had_contrast ? &race : NULL, command);
    gyre_live_race_free(&told);
    for (size_t i = 0; i < 2; i++) {
        gyre_trace_free(&traces[i]);
        gyre_text_free(&names[i]);
    }
}
