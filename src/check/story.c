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
    gyre_map sites; /* Of waiting tasks, by their work's data. */
    size_t sites_taken, lines_wanted;
    bool in_tick;
    gyre_time most_lateness;
} narrator;

typedef struct {
    gyre_js_site site;
    size_t number;
} origin;

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static void observe(gyre_observer *observer, const gyre_loop_event *event) {
    narrator *self = GYRE_CONTAINER(observer, narrator, observer);
    const gyre_task *running = gyre_loop_status_of(event->loop)->running;
    if (event->kind == GYRE_EVENT_TICK_STARTED || event->kind == GYRE_EVENT_TICK_ENDED)
        self->in_tick = event->kind == GYRE_EVENT_TICK_STARTED;
    /* An interval that starts again keeps its site. */
    if (event->kind != GYRE_EVENT_TASK_ADDED || event->task == running) return;
    gyre_release(memory, gyre_map_remove(&self->sites, (uintptr_t)event->task));
    if (!running || self->sites_taken++ >= MOST_SITES) return;
    origin *made = gyre_allocate(memory, sizeof *made);
    made->number = self->sites_taken;
    gyre_js_site *site = &made->site;
    *site = gyre_world_current_site(self->world);
    const origin *cause = gyre_map_get(&self->sites, (uintptr_t)running);
    if (!site->file[0] && cause &&
        gyre_task_describe(running).source == gyre_task_describe(event->task).source)
        *site = cause->site;
    gyre_map_set(memory, &self->sites, (uintptr_t)event->task, made);
}

static gyre_story_task describe(const narrator *self, const gyre_task *task) {
    if (!task) return (gyre_story_task){.what = NULL};
    gyre_task_info info = gyre_task_describe(task);
    const origin *made = gyre_map_get(&self->sites, (uintptr_t)task);
    return (gyre_story_task){info.work.type->name, info.source, info.timeout_ms,
                             made ? made->site : (gyre_js_site){""}, made ? made->number : 0};
}

static size_t choose(gyre_chooser *chooser, const gyre_choice *choice) {
    narrator *self = GYRE_CONTAINER(chooser, narrator, chooser);
    bool holding = self->replayer.holds_left;
    size_t pick = self->replayer.chooser.choose(&self->replayer.chooser, choice);
    chooser->indifferent = self->replayer.chooser.indifferent;
    if (!pick) return 0;
    const gyre_option *taken = &choice->options[pick];
    gyre_story *story = self->story;
    if (taken->lateness > self->most_lateness) {
        self->most_lateness = taken->lateness;
        story->latest = describe(self, taken->made_late);
    }
    if (!holding && story->turns.count < GYRE_STORY_TURNS)
        GYRE_PUSH(memory, &story->turns,
                  (gyre_story_turn){choice->kind, choice->departure, describe(self, taken->task),
                                    describe(self, choice->options[0].task),
                                    describe(self, taken->made_late), taken->lateness,
                                    self->replayer.holds_left, taken->name == GYRE_OPTION_EARLY});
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
    for (size_t i = 0; i < self.sites.capacity; i++)
        gyre_release(memory, self.sites.slots[i].value);
    gyre_map_free(memory, &self.sites);
}

void gyre_story_free(gyre_story *story) {
    GYRE_VECTOR_FREE(memory, &story->turns);
    GYRE_VECTOR_FREE(memory, &story->lines);
}

void gyre_story_add_task(gyre_text *text, const gyre_story_task *task) {
    gyre_text_add_string(text, "the ");
    if (task->timeout_ms >= 0) gyre_text_format(text, "%lld ms ", (long long)task->timeout_ms);
    gyre_text_add_string(text, task->what);
    if (task->site.file[0]) gyre_text_format(text, " at %s:%d", task->site.file, task->site.line);
}
