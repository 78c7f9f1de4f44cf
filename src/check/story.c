#include "check/story.h"

#include "base/map.h"

/* A site costs a backtrace, so a very long run goes without the later ones. */
enum { MOST_SITES = 100000 };

typedef struct {
    gyre_sink sink;
    gyre_chooser chooser;
    gyre_observer observer;
    gyre_replayer replayer;
    gyre_story *story;
    gyre_world *world;
    /* Where each task came from; and, by its data, each microtask and each message that is held. */
    gyre_map origins;
    gyre_story_task *microtask; /* That of the running one, taken out of the map. */
    const gyre_story_task *released;
    size_t tasks_seen, microtasks_seen, lines_wanted;
    bool in_tick;
} narrator;

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static void forget_origin(narrator *self, const void *key) {
    gyre_release(memory, gyre_map_remove(&self->origins, (uintptr_t)key));
}

static gyre_story_task *keep_origin(narrator *self, const void *key, gyre_story_task origin) {
    forget_origin(self, key);
    gyre_story_task *kept = gyre_allocate(memory, sizeof *kept);
    *kept = origin;
    gyre_map_set(memory, &self->origins, (uintptr_t)key, kept);
    return kept;
}

static gyre_story_task line_now(const narrator *self) {
    gyre_story_task origin = {.site = gyre_world_current_site(self->world)};
    if (!origin.site.file[0]) return origin;
    gyre_text calls = {memory};
    gyre_js_add_current_calls(gyre_world_running_realm(self->world), &calls);
    (void)snprintf(origin.calls, sizeof origin.calls, "%s", gyre_text_string(&calls));
    gyre_text_free(&calls);
    return origin;
}

/* What led to the running microtask, or else to `task`, which may be NULL. */
static gyre_story_task inherited(const narrator *self, const gyre_task *task) {
    const gyre_story_task *cause =
        self->microtask ? self->microtask : gyre_map_get(&self->origins, (uintptr_t)task);
    return cause ? *cause : (gyre_story_task){0};
}

/* No line may be running, as when a built-in function is a promise's callback. */
static gyre_story_task origin_now(const narrator *self, const gyre_task *task) {
    gyre_story_task origin = line_now(self);
    return origin.site.file[0] ? origin : inherited(self, task);
}

static void note_task(narrator *self, const gyre_task *task, const gyre_task *running) {
    const gyre_story_task *released = self->released;
    self->released = NULL;
    forget_origin(self, task);
    if (!running || self->tasks_seen++ >= MOST_SITES) return;
    /* A request may go on in further tasks, which its line stands for too. */
    bool goes_on = gyre_task_describe(running).source == gyre_task_describe(task).source;
    gyre_story_task *origin =
        keep_origin(self, task, released ? *released : origin_now(self, goes_on ? running : NULL));
    origin->number = self->tasks_seen;
    const gyre_story_task *before = gyre_map_get(&self->origins, (uintptr_t)running);
    if (goes_on && origin->is_indirect && before && before->site.line == origin->site.line)
        origin->is_indirect = before->is_indirect;
}

static void note_microtask(narrator *self, gyre_work work, const gyre_task *running) {
    forget_origin(self, work.data);
    if (self->microtasks_seen++ >= MOST_SITES) return;
    gyre_story_task origin = line_now(self);
    if (!origin.site.file[0]) {
        origin = inherited(self, running);
        origin.is_indirect = true;
    }
    keep_origin(self, work.data, origin);
}

static void observe(gyre_observer *observer, const gyre_loop_event *event) {
    narrator *self = GYRE_CONTAINER(observer, narrator, observer);
    const gyre_task *running = gyre_loop_status_of(event->loop)->running;
    switch (event->kind) {
    case GYRE_EVENT_TASK_ADDED: /* An interval that starts again keeps its site. */
        if (event->task != running) note_task(self, event->task, running);
        break;
    case GYRE_EVENT_WORK_HELD: {
        const gyre_story_task *known = gyre_map_get(&self->origins, (uintptr_t)event->task);
        keep_origin(self, event->work.data, known ? *known : origin_now(self, NULL));
        break;
    }
    case GYRE_EVENT_WORK_RELEASED:
        self->released = gyre_map_get(&self->origins, (uintptr_t)event->work.data);
        break;
    case GYRE_EVENT_TICK_QUEUED:
    case GYRE_EVENT_MICROTASK_QUEUED: note_microtask(self, event->work, running); break;
    case GYRE_EVENT_TICK_STARTED:
    case GYRE_EVENT_MICROTASK_STARTED:
        self->in_tick = event->kind == GYRE_EVENT_TICK_STARTED;
        gyre_release(memory, self->microtask);
        self->microtask = gyre_map_remove(&self->origins, (uintptr_t)event->work.data);
        break;
    case GYRE_EVENT_TICK_ENDED:
    case GYRE_EVENT_MICROTASK_ENDED:
        self->in_tick = false;
        gyre_release(memory, self->microtask);
        self->microtask = NULL;
        break;
    default: break;
    }
}

static gyre_story_task describe(const narrator *self, const gyre_task *task) {
    if (!task) return (gyre_story_task){.what = NULL};
    gyre_task_info info = gyre_task_describe(task);
    const gyre_story_task *origin = gyre_map_get(&self->origins, (uintptr_t)task);
    gyre_story_task described = origin ? *origin : (gyre_story_task){0};
    described.what = info.work.type->name;
    described.source = info.source;
    described.timeout_ms = info.timeout_ms;
    return described;
}

static size_t choose(gyre_chooser *chooser, const gyre_choice *choice) {
    narrator *self = GYRE_CONTAINER(chooser, narrator, chooser);
    bool holding = self->replayer.holds_left;
    size_t pick = self->replayer.chooser.choose(&self->replayer.chooser, choice);
    chooser->indifferent = self->replayer.chooser.indifferent;
    if (!pick) return 0;
    const gyre_option *taken = &choice->options[pick];
    gyre_story *story = self->story;
    if (taken->lateness > story->lateness) {
        story->lateness = taken->lateness;
        story->latest = describe(self, taken->made_late);
    }
    if (!holding && story->turns.count < GYRE_STORY_TURNS)
        GYRE_PUSH(memory, &story->turns,
                  (gyre_story_turn){choice->kind, choice->departure, describe(self, taken->task),
                                    describe(self, choice->options[0].task),
                                    describe(self, taken->made_late), taken->lateness,
                                    self->replayer.holds_left, taken->name == GYRE_OPTION_EARLY,
                                    taken->name});
    return pick;
}

static void print(gyre_sink *sink, gyre_stream stream, const char *text, size_t length) {
    narrator *self = (narrator *)sink;
    const gyre_loop_status *loop = gyre_loop_status_of(gyre_world_loop(self->world));
    if (self->story->lines.count == self->lines_wanted || !loop->running) return;
    gyre_story_line line = {loop->turns == 1, loop->in_microtask, self->in_tick,
                            gyre_task_describe(loop->running).source,
                            gyre_world_current_site(self->world)};
    for (size_t i = 0; i <= length && self->story->lines.count < self->lines_wanted; i++)
        if (i == length || text[i] == '\n') GYRE_PUSH(memory, &self->story->lines, line);
}

static void ignore_failure(gyre_sink *sink, const char *summary, const char *report) {}
static void ignore_text(gyre_sink *sink, const char *text) {}

static bool has_more_to_tell(void *context) {
    narrator *self = context;
    return !self->chooser.indifferent || self->story->lines.count < self->lines_wanted;
}

void gyre_story_tell(gyre_story *story, const gyre_program *program, const gyre_schedule *schedule,
                     size_t lines_wanted) {
    *story = (gyre_story){0};
    narrator self = {.sink = {print, ignore_failure, ignore_text, ignore_text},
                     .observer = {observe},
                     .story = story,
                     .lines_wanted = lines_wanted};
    gyre_replayer_init(&self.replayer, schedule);
    self.chooser = self.replayer.chooser;
    self.chooser.choose = choose;
    gyre_world_hooks hooks = {&self.sink, &self.chooser, &self.observer, has_more_to_tell, &self};
    self.world = gyre_world_new(program, &hooks, GYRE_USUAL_HEAP);
    gyre_world_run(self.world);
    gyre_world_free(self.world);
    for (size_t i = 0; i < self.origins.capacity; i++)
        gyre_release(memory, self.origins.slots[i].value);
    gyre_map_free(memory, &self.origins);
    gyre_release(memory, self.microtask);
}

void gyre_story_free(gyre_story *story) {
    GYRE_VECTOR_FREE(memory, &story->turns);
    GYRE_VECTOR_FREE(memory, &story->lines);
}

/* Many names end in a verb that leads on to the place. */
static size_t length_of_noun(const char *what) {
    static const char *const verbs[] = {" set",    " posted", " requested", " called",
                                        " queued", " made",   " sent"};
    const char *last = strrchr(what, ' ');
    for (size_t i = 0; last && i < GYRE_COUNT(verbs); i++)
        if (strcmp(last, verbs[i]) == 0) return (size_t)(last - what);
    return strlen(what);
}

void gyre_story_add_task(gyre_text *text, const gyre_story_task *task) {
    gyre_text_add_string(text, "the ");
    if (task->timeout_ms >= 0) gyre_text_format(text, "%lld ms ", (long long)task->timeout_ms);
    if (task->site.file[0])
        gyre_text_format(text, "%s %s %s:%d", task->what, task->is_indirect ? "because of" : "at",
                         task->site.file, task->site.line);
    else
        gyre_text_add(text, task->what, length_of_noun(task->what));
}
