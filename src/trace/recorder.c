/* Runs a program once, and turns what its loops and its console do into steps. */
#include "trace/recorder.h"

#include "loop/habits.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { MOST_LINES_AFTER_CUT = 1000 };

lane *gyre_recorder_lane(recorder *self, gyre_loop *loop) {
    gyre_loop_info info = gyre_loop_describe(loop);
    if (!self->lanes.count) gyre_recorder_describe_loop(self, loop);
    while (self->lanes.count <= info.number) {
        lane *added = gyre_allocate(memory, sizeof *added);
        *added = (lane){.number = (uint16_t)self->lanes.count,
                        .last_site = GYRE_NONE,
                        .task = GYRE_NONE,
                        .microtask = GYRE_NONE};
        GYRE_PUSH(memory, &self->lanes, added);
        GYRE_PUSH(memory, &self->trace->lanes, GYRE_NONE);
    }
    lane *found = self->lanes.items[info.number];
    if (!found->loop)
        self->trace->lanes.items[info.number] = gyre_trace_intern_string(self->trace, info.name);
    found->loop = loop;
    return found;
}

static void append(recorder *self, lane *on, gyre_trace_kind kind, int32_t subject, cause from) {
    GYRE_PUSH(memory, &self->trace->steps,
              (gyre_trace_step){on->time, subject, from.site, from.via, kind, on->number});
}

static void append_if_room(recorder *self, lane *on, gyre_trace_kind kind, int32_t subject,
                           cause from) {
    if (self->cut) return;
    self->cut = self->trace->steps.count >= self->config.most_steps * 3 / 2;
    if (self->cut)
        append(self, on, GYRE_TRACE_CUT, GYRE_NONE, no_cause);
    else
        append(self, on, kind, subject, from);
}

/* Work that waits outside the loop */

static bool is_sooner(waiting_task a, waiting_task b) {
    return a.due != b.due ? a.due < b.due : a.item < b.item;
}

static void add_waiting(lane *on, waiting_task task) {
    GYRE_PUSH(memory, &on->waiting, task);
    waiting_task *heap = on->waiting.items;
    size_t at = on->waiting.count - 1;
    for (; at && is_sooner(task, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = task;
}

static waiting_task take_soonest(lane *on) {
    waiting_task *heap = on->waiting.items, soonest = heap[0], last = heap[--on->waiting.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < on->waiting.count; at = child) {
        if (child + 1 < on->waiting.count && is_sooner(heap[child + 1], heap[child])) child++;
        if (!is_sooner(heap[child], last)) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return soonest;
}

static void make_ready(recorder *self, lane *on, int32_t index, gyre_time time) {
    gyre_trace_item *item = &self->trace->items.items[index];
    cause from = {item->site, GYRE_NONE};
    if (time > on->time && on->task == GYRE_NONE && !on->queued)
        append_if_room(self, on, GYRE_TRACE_SLEEP, index, no_cause);
    on->time = GYRE_MAX(on->time, time);
    item->flags &= ~ITEM_WAITING;
    on->queued++;
    append_if_room(self, on, GYRE_TRACE_READY, index, from);
}

/* The loop keeps a timer in one place until it runs; the picture shows when it became ready. */
static void catch_up(recorder *self, lane *on, gyre_time now) {
    while (on->waiting.count && on->waiting.items[0].due <= now) {
        waiting_task next = take_soonest(on);
        gyre_trace_item *item = &self->trace->items.items[next.item];
        if (!(item->flags & ITEM_WAITING)) continue;
        if (self->had_late_turn) item->due = gyre_task_describe(next.task).due;
        if (item->due > next.due)
            add_waiting(on, (waiting_task){item->due, next.item, next.task});
        else
            make_ready(self, on, next.item, item->due);
    }
    on->time = now;
}

static void add_caused_step(recorder *self, lane *on, gyre_trace_kind kind, int32_t subject,
                            cause from) {
    if (self->cut) return;
    catch_up(self, on, gyre_loop_now(on->loop));
    append_if_room(self, on, kind, subject, from);
}

void gyre_recorder_add_step(recorder *self, lane *on, gyre_trace_kind kind, int32_t subject,
                            int32_t site) {
    add_caused_step(self, on, kind, subject, (cause){site, GYRE_NONE});
}

void gyre_recorder_add_step_at(recorder *self, lane *on, gyre_trace_kind kind, int32_t subject,
                               gyre_time time) {
    catch_up(self, on, time);
    append_if_room(self, on, kind, subject, no_cause);
}

/* The loop's events */

/* The lane that does something to an item of the lane `on`. */
static lane *actor(const recorder *self, lane *on) {
    return self->lane ? self->lane : on;
}

static int32_t add_item(recorder *self, lane *on, int32_t queue, gyre_work work, int32_t site) {
    GYRE_PUSH(memory, &self->trace->items,
              (gyre_trace_item){.lane = on->number,
                                .queue = queue,
                                .type = gyre_trace_intern_string(self->trace, work.type->name),
                                .function = GYRE_NONE,
                                .site = site,
                                .parent = running_item(actor(self, on)),
                                .timeout_ms = -1});
    return (int32_t)self->trace->items.count - 1;
}

static void count_frame(recorder *self, const lane *on, const gyre_task *task, int change) {
    if (!on->number && gyre_task_describe(task).source == GYRE_SOURCE_RENDERING)
        self->page.frames_to_come += change;
}

/* With none of the program on the stack, the line that ran last is no cause of a task. The cause of
 * the running item is, if that is a microtask, has called no function, or is of the same source. */
static int32_t site_of_cause(const recorder *self, int32_t queue, gyre_source source, cause from) {
    const lane *by = self->lane;
    if (!by || by->stack.count) return from.site;
    if (running_item(by) == GYRE_NONE || source == GYRE_SOURCE_USER_INTERACTION) return GYRE_NONE;
    const gyre_trace_item *running = &self->trace->items.items[running_item(by)];
    bool passes_on =
        by->microtask != GYRE_NONE || running->function == GYRE_NONE || running->queue == queue;
    return passes_on ? running->site : GYRE_NONE;
}

static void hold_message(recorder *self, lane *on, const gyre_loop_event *event, cause from) {
    int32_t index = get_index(&self->item_of_task, (uintptr_t)event->task);
    if (event->task) {
        set_index(&self->item_of_task, (uintptr_t)event->task, GYRE_NONE);
        on->queued--;
    } else {
        index = add_item(self, on, gyre_recorder_task_queue(self, GYRE_SOURCE_PORT, -1),
                         event->work, from.site);
    }
    self->trace->items.items[index].flags |= GYRE_ITEM_HELD;
    set_index(&self->item_of_held, (uintptr_t)event->work.data, index);
    add_caused_step(self, actor(self, on), GYRE_TRACE_WAIT, index, from);
}

static void release_message(recorder *self, lane *on, const gyre_task *task) {
    int32_t index = self->released;
    self->released = GYRE_NONE;
    self->trace->items.items[index].lane = on->number; /* Its port may have been sent on. */
    set_index(&self->item_of_task, (uintptr_t)task, index);
    on->queued++;
    gyre_recorder_add_step(self, on, GYRE_TRACE_READY, index, self->trace->items.items[index].site);
}

static void add_task(recorder *self, lane *on, const gyre_task *task, cause from) {
    gyre_task_info info = gyre_task_describe(task);
    int32_t queue = gyre_recorder_task_queue(self, info.source, info.priority);
    from.site = site_of_cause(self, queue, info.source, from);
    count_frame(self, on, task, 1);
    int32_t repeated = get_index(&self->item_of_task, (uintptr_t)task);
    if (repeated != GYRE_NONE && task == gyre_loop_status_of(on->loop)->running)
        from.site = self->trace->items.items[repeated].site;
    else
        repeated = GYRE_NONE;
    int32_t index = add_item(self, on, queue, info.work, from.site);
    gyre_trace_item *item = &self->trace->items.items[index];
    if (repeated != GYRE_NONE) item->parent = repeated;
    bool never_due = self->program->hidden && info.source == GYRE_SOURCE_RENDERING;
    bool waits = info.timeout_ms >= 0 || info.due > gyre_loop_now(on->loop);
    item->due = never_due ? -1 : info.due;
    item->timeout_ms = info.timeout_ms;
    item->flags = (info.clamped ? GYRE_ITEM_CLAMPED : 0) | (info.quiet ? GYRE_ITEM_QUIET : 0) |
                  (waits ? ITEM_WAITING : 0);
    set_index(&self->item_of_task, (uintptr_t)task, index);
    add_caused_step(self, actor(self, on), waits ? GYRE_TRACE_WAIT : GYRE_TRACE_QUEUE, index, from);
    on->queued += !waits;
    if (waits && !never_due) add_waiting(on, (waiting_task){info.due, index, task});
}

static void cancel_task(recorder *self, lane *on, const gyre_task *task, cause from) {
    int32_t index = get_index(&self->item_of_task, (uintptr_t)task);
    if (index == GYRE_NONE) return;
    count_frame(self, on, task, -1);
    add_caused_step(self, actor(self, on), GYRE_TRACE_CANCEL, index, from);
    on->queued -= !(self->trace->items.items[index].flags & ITEM_WAITING);
    self->trace->items.items[index].flags &= ~ITEM_WAITING;
}

static void start_task(recorder *self, lane *on, const gyre_task *task) {
    int32_t index = get_index(&self->item_of_task, (uintptr_t)task);
    gyre_recorder_paint_before(self, gyre_loop_now(on->loop));
    count_frame(self, on, task, -1);
    catch_up(self, on, gyre_loop_now(on->loop));
    gyre_trace_item *item = &self->trace->items.items[index];
    if (item->flags & ITEM_WAITING) make_ready(self, on, index, on->time); /* Early I/O. */
    item->due = gyre_task_describe(task).due;
    if (gyre_loop_take_bound_mattered(on->loop)) item->flags |= GYRE_ITEM_BOUND_MATTERED;
    gyre_habit habit = gyre_habit_of(task);
    if (habit == GYRE_PASSES_BLOCKED_TIMER) item->flags |= GYRE_ITEM_PASSES_BLOCKED_TIMER;
    if (habit == GYRE_PASSES_LAX_TIMER) item->flags |= GYRE_ITEM_PASSES_LAX_TIMER;

    GYRE_PUSH(
        memory, &self->turns,
        (turn){self->lane, index, on->task, on->microtask, on->time, gyre_processor_seconds()});
    self->lane = on;
    on->queued--;
    on->task = index;
    on->microtask = GYRE_NONE;
    on->exception.is_flying = false;
    on->last_site = item->site;
    self->folded = false;
    self->turn_first_step = self->trace->steps.count;
    gyre_recorder_add_step(self, on, GYRE_TRACE_START, index, item->site);
    gyre_recorder_place_choices(self);
}

static void measure_work(recorder *self, const turn *ended) {
    double microseconds = (gyre_processor_seconds() - ended->work_start) * 1e6;
    self->trace->items.items[ended->item].work_us = (int32_t)GYRE_MIN(microseconds, INT32_MAX);
}

static void end_task(recorder *self, lane *on, const gyre_task *task) {
    turn ended = self->turns.items[--self->turns.count];
    measure_work(self, &ended);
    if (!on->number) gyre_recorder_paint_after(self, gyre_task_describe(task).source, ended.start);
    gyre_recorder_add_step(self, on, GYRE_TRACE_END, ended.item, GYRE_NONE);
    on->task = ended.outer_task;
    on->microtask = ended.outer_microtask;
    self->lane = ended.outer_lane;
}

static void queue_microtask(recorder *self, lane *on, bool is_tick, gyre_work work, cause from) {
    int32_t queue = gyre_recorder_microtask_queue(self, is_tick);
    int32_t index = add_item(self, on, queue, work, from.site);
    GYRE_PUSH(memory, &on->microtasks[is_tick].queued, index);
    add_caused_step(self, on, GYRE_TRACE_QUEUE_MICROTASK, index, from);
}

static void start_microtask(recorder *self, lane *on, bool is_tick, gyre_work work) {
    self->lane = on;
    on->microtask = on->microtasks[is_tick].queued.items[on->microtasks[is_tick].started++];
    on->last_site = self->trace->items.items[on->microtask].site;
    gyre_recorder_add_step(self, on, GYRE_TRACE_START_MICROTASK, on->microtask, on->last_site);
    gyre_recorder_expect_awaiter(self, work);
}

void gyre_recorder_show_quiet(recorder *self) {
    const gyre_task *task = self->hidden_task;
    self->hidden_task = NULL;
    if (task && !self->cut)
        add_task(self, gyre_recorder_lane(self, gyre_task_describe(task).loop), task, no_cause);
}

/* A page's loading steps are left out for as long as the program cannot see them. */
static bool is_hidden(recorder *self, const gyre_loop_event *event) {
    if (gyre_loop_status_of(event->loop)->quiet_work_revealed) {
        gyre_recorder_show_quiet(self);
        return false;
    }
    if (!event->task || !gyre_task_describe(event->task).quiet) return false;
    if (event->kind == GYRE_EVENT_TASK_ADDED) self->hidden_task = event->task;
    if (event->kind == GYRE_EVENT_TASK_STARTED && event->task == self->hidden_task) {
        self->hidden_task = NULL;
        self->in_hidden_task = true;
    }
    bool hidden = self->in_hidden_task || event->task == self->hidden_task;
    if (event->kind == GYRE_EVENT_TASK_ENDED) self->in_hidden_task = false;
    return hidden;
}

/* The task in which a trace is cut is still counted and measured to its end. */
static void count_work(recorder *self, const lane *on, gyre_loop_event_kind kind) {
    if (on->task == GYRE_NONE || self->cut_task_has_ended) return;
    self->trace->items.items[on->task].microtasks +=
        kind == GYRE_EVENT_MICROTASK_ENDED || kind == GYRE_EVENT_TICK_ENDED;
    if (!self->cut || kind != GYRE_EVENT_TASK_ENDED) return;
    GYRE_EACH (turn, unfinished, &self->turns) measure_work(self, unfinished);
    self->turns.count = 0;
    self->cut_task_has_ended = true;
}

static void observe(gyre_observer *observer, const gyre_loop_event *event) {
    recorder *self = GYRE_CONTAINER(observer, recorder, observer);
    self->trace->microtasks += event->kind == GYRE_EVENT_MICROTASK_STARTED;
    if (is_hidden(self, event)) return;
    lane *on = gyre_recorder_lane(self, event->loop);
    cause from = gyre_recorder_look(self);
    count_work(self, on, event->kind);
    if (self->cut) return;
    switch (event->kind) {
    case GYRE_EVENT_TASK_ADDED:
        if (self->released == GYRE_NONE)
            add_task(self, on, event->task, from);
        else
            release_message(self, on, event->task);
        break;
    case GYRE_EVENT_WORK_HELD: hold_message(self, on, event, from); break;
    case GYRE_EVENT_WORK_RELEASED:
        self->released = get_index(&self->item_of_held, (uintptr_t)event->work.data);
        break;
    case GYRE_EVENT_TASK_CANCELLED: cancel_task(self, on, event->task, from); break;
    case GYRE_EVENT_TASK_STARTED: start_task(self, on, event->task); break;
    case GYRE_EVENT_TASK_ENDED: end_task(self, on, event->task); break;
    case GYRE_EVENT_MICROTASK_QUEUED: queue_microtask(self, on, false, event->work, from); break;
    case GYRE_EVENT_TICK_QUEUED: queue_microtask(self, on, true, event->work, from); break;
    case GYRE_EVENT_MICROTASK_STARTED: start_microtask(self, on, false, event->work); break;
    case GYRE_EVENT_TICK_STARTED: start_microtask(self, on, true, event->work); break;
    case GYRE_EVENT_TICK_ENDED:
    case GYRE_EVENT_MICROTASK_ENDED: on->microtask = GYRE_NONE; break;
    case GYRE_EVENT_CHECKPOINT_STARTED:
        add_caused_step(self, on, GYRE_TRACE_CHECKPOINT, GYRE_NONE, no_cause);
        break;
    case GYRE_EVENT_CHECKPOINT_ENDED:
        add_caused_step(self, on, GYRE_TRACE_DRAINED, GYRE_NONE, no_cause);
        break;
    case GYRE_EVENT_IDLE_PERIOD_STARTED:
        add_caused_step(self, on, GYRE_TRACE_IDLE, GYRE_NONE, no_cause);
        break;
    default: break;
    }
}

/* Output */

static void record_output(recorder *self, gyre_trace_kind kind, const char *text, size_t length,
                          cause from) {
    lane *on = self->lane ? self->lane : self->lanes.items[0];
    if (self->cut && kind != GYRE_TRACE_FAIL && self->printed_after_cut++ >= MOST_LINES_AFTER_CUT) {
        gyre_recorder_note(self, "The console shows only the first lines after the cut.");
        return;
    }
    int32_t string = gyre_trace_intern(self->trace, text, length);
    add_caused_step(self, on, kind, string, from);
    if (self->cut) append(self, on, kind, string, kind == GYRE_TRACE_FAIL ? from : no_cause);
}

static void print(gyre_sink *sink, gyre_stream stream, const char *text, size_t length) {
    recorder *self = (recorder *)sink;
    record_output(self, stream == GYRE_STDOUT ? GYRE_TRACE_PRINT : GYRE_TRACE_PRINT_ERROR, text,
                  length, gyre_recorder_look(self));
    if (self->config.sink) self->config.sink->print(self->config.sink, stream, text, length);
}

static void fail(gyre_sink *sink, const char *summary, const char *report) {
    recorder *self = (recorder *)sink;
    cause from = {gyre_recorder_reported_site(self, summary, report), gyre_recorder_look(self).via};
    record_output(self, GYRE_TRACE_FAIL, summary, strlen(summary), from);
    if (self->config.sink) self->config.sink->fail(self->config.sink, summary, report);
}

static void sample(gyre_sink *sink, const char *what) {
    gyre_sink *inner = ((recorder *)sink)->config.sink;
    if (inner) inner->sample(inner, what);
}

void gyre_recorder_note(recorder *self, const char *text) {
    int32_t string = gyre_trace_intern_string(self->trace, text);
    GYRE_EACH (int32_t, known, &self->trace->notes)
        if (*known == string) return;
    GYRE_PUSH(memory, &self->trace->notes, string);
}

static void page(gyre_sink *sink, const char *html, size_t length) {
    gyre_sink *inner = ((recorder *)sink)->config.sink;
    if (inner && inner->page) inner->page(inner, html, length);
}

static void note(gyre_sink *sink, const char *text) {
    recorder *self = (recorder *)sink;
    gyre_recorder_note(self, text);
    if (self->config.sink) self->config.sink->note(self->config.sink, text);
}

static void free_recorder(recorder *self) {
    GYRE_EACH (lane *, each, &self->lanes) {
        GYRE_VECTOR_FREE(memory, &(*each)->stack);
        GYRE_VECTOR_FREE(memory, &(*each)->waiting);
        for (size_t i = 0; i < 2; i++) GYRE_VECTOR_FREE(memory, &(*each)->microtasks[i].queued);
        gyre_map_free(memory, &(*each)->depth_of_frame);
        gyre_release(memory, *each);
    }
    GYRE_VECTOR_FREE(memory, &self->lanes);
    GYRE_VECTOR_FREE(memory, &self->turns);
    GYRE_VECTOR_FREE(memory, &self->new_frames);
    gyre_map_free(memory, &self->item_of_task);
    gyre_map_free(memory, &self->item_of_held);
    gyre_map_free(memory, &self->function_of_key);
    gyre_map_free(memory, &self->site_of_coroutine);
    gyre_path_free(&self->path);
}

static void start_trace(recorder *self) {
    gyre_trace *trace = self->trace;
    *trace = (gyre_trace){.real_clock = self->program->real_clock};
    gyre_recorder_file(self, gyre_files_entry(self->program->files), "", 0);
    gyre_recorder_start_choosing(self);
}

static void finish_trace(recorder *self, gyre_ending ending) {
    if (ending == GYRE_FINISHED) gyre_recorder_paint_before(self, GYRE_FOREVER);
    GYRE_EACH (turn, unfinished, &self->turns) measure_work(self, unfinished);
    lane *on = self->lane ? self->lane : self->lanes.items[0];
    GYRE_EACH (lane *, each, &self->lanes) on->time = GYRE_MAX(on->time, (*each)->time);
    append(self, on, ending == GYRE_FINISHED ? GYRE_TRACE_FINISH : GYRE_TRACE_STOP, GYRE_NONE,
           no_cause);
    gyre_recorder_place_choices(self);
    self->trace->schedule = gyre_recorder_schedule(self);
    self->cut = true; /* Taking the world apart is no part of the run. */
    self->lane = NULL;
    self->trace->was_stopped = ending == GYRE_STOPPED_BY_LIMIT || ending == GYRE_RAN_OUT_OF_TASKS;
    self->trace->stopped_in_trace = ending == GYRE_STOPPED_BY_LIMIT && self->turns.count;
    gyre_trace_mark_functions(self->trace);
    gyre_trace_diagnose(self->trace);
}

void gyre_trace_record(gyre_trace *trace, const gyre_program *program,
                       const gyre_trace_config *config) {
    recorder self = {.sink = {print, fail, sample, note, page},
                     .observer = {observe},
                     .tracer = gyre_recorder_tracer,
                     .page.observer = {gyre_recorder_observe_page},
                     .released = GYRE_NONE,
                     .program = program,
                     .config = *config,
                     .trace = trace};
    start_trace(&self);
    gyre_world_hooks hooks = {.sink = &self.sink,
                              .chooser = &self.chooser,
                              .observer = &self.observer,
                              .page_observer = &self.page.observer};
    gyre_world *world = self.world = gyre_world_new(program, &hooks, GYRE_USUAL_HEAP);
    gyre_js_tracing = &self.tracer;
    gyre_ending ending = gyre_world_run(world);
    gyre_js_tracing = NULL;
    finish_trace(&self, ending);
    gyre_world_free(world);
    free_recorder(&self);
}
