/* Each choice of a traced run, with the schedule that leads to each of its other options. */
#include "trace/recorder.h"

#include "loop/browser/cuts.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* Listing options takes time in proportion to what is waiting, so a long run goes without. */
enum { MOST_CHOICES = 2000, MOST_OPTIONS = 8 };

int32_t gyre_recorder_schedule(recorder *self) {
    gyre_bounds bounds = {self->chooser.late_bound, self->chooser.latency_bound};
    gyre_schedule schedule = gyre_path_schedule(&self->path, bounds);
    schedule.model = self->chooser.model;
    gyre_text id = {memory};
    gyre_schedule_write(&id, &schedule);
    int32_t index = gyre_trace_intern(self->trace, id.bytes, id.length);
    gyre_text_free(&id);
    gyre_release(memory, (void *)schedule.swaps);
    return index;
}

static void take(gyre_path *path, const gyre_choice *choice, size_t pick) {
    GYRE_PUSH(memory, &path->decisions,
              (gyre_decision){(uint32_t)choice->count, (uint32_t)pick, choice->options[0].name});
    gyre_path_choose(path, choice);
}

static void list_option(recorder *self, const gyre_choice *choice, size_t pick) {
    const gyre_option *option = &choice->options[pick];
    take(&self->path, choice, pick);
    GYRE_PUSH(memory, &self->trace->options,
              (gyre_trace_option){get_index(&self->item_of_task, (uintptr_t)option->task),
                                  get_index(&self->item_of_task, (uintptr_t)option->made_late),
                                  option->lateness, gyre_recorder_schedule(self)});
    self->path.cursor = --self->path.decisions.count;
}

/* A line for each option that is listed. */
static int32_t describe_cuts(gyre_trace *trace, const gyre_choice *choice, size_t listed,
                             size_t pick) {
    gyre_text lines = {memory};
    gyre_text_add_string(&lines, "left whole");
    for (size_t i = 1; i < listed; i++) {
        gyre_text_add_string(&lines, "\n");
        gyre_cut_describe(&lines, choice->options[i == listed - 1 ? GYRE_MAX(i, pick) : i].name);
    }
    int32_t index = gyre_trace_intern(trace, lines.bytes, lines.length);
    gyre_text_free(&lines);
    return index;
}

static void record_choice(recorder *self, const gyre_choice *choice, size_t pick) {
    gyre_trace *trace = self->trace;
    size_t listed = GYRE_MIN(choice->count, MOST_OPTIONS), taken = GYRE_MIN(pick, listed - 1);
    int32_t departure = GYRE_NONE;
    if (choice->kind == GYRE_CHOICE_DEPARTURE)
        departure = gyre_trace_intern_string(trace, gyre_departure_reason(choice->departure));
    if (choice->kind == GYRE_CHOICE_CUT) departure = describe_cuts(trace, choice, listed, pick);
    GYRE_PUSH(memory, &trace->choices,
              (gyre_trace_choice){choice->kind, GYRE_NONE, departure, (uint32_t)choice->count,
                                  (uint32_t)taken, trace->options.count, listed,
                                  gyre_departure_is_usual(choice->departure)});
    for (size_t i = 0; i < listed; i++) list_option(self, choice, i == taken ? pick : i);
    /* One that is made between turns belongs to the task that starts next. */
    if (choice->kind != GYRE_CHOICE_TASK && self->turns.count) gyre_recorder_place_choices(self);
}

void gyre_recorder_place_choices(recorder *self) {
    gyre_trace *trace = self->trace;
    for (; self->choices_placed < trace->choices.count; self->choices_placed++)
        trace->choices.items[self->choices_placed].step = (int32_t)trace->steps.count - 1;
}

static size_t choose(gyre_chooser *chooser, const gyre_choice *choice) {
    recorder *self = GYRE_CONTAINER(chooser, recorder, chooser);
    gyre_trace *trace = self->trace;
    gyre_chooser *inner = self->config.chooser;
    size_t pick = inner ? inner->choose(inner, choice) : 0;
    gyre_choice seen = *choice;
    if (choice->kind == GYRE_CHOICE_TASK && self->hidden_task) {
        size_t last = choice->count - 1;
        if (!pick && choice->options[0].task == self->hidden_task) return 0;
        if (pick < last && choice->options[last].task == self->hidden_task &&
            chooser->model != GYRE_MODEL_1) {
            if (--seen.count == 1) return 0;
            choice = &seen;
        } else {
            gyre_recorder_show_quiet(self);
        }
    }
    if (trace->choices_end == GYRE_NONE && (self->cut || trace->choices.count == MOST_CHOICES))
        trace->choices_end = (int32_t)trace->steps.count;
    if (trace->choices_end == GYRE_NONE)
        record_choice(self, choice, pick);
    else
        chooser->indifferent = !inner || inner->indifferent;
    take(&self->path, choice, pick);
    self->had_late_turn |= pick && choice->kind == GYRE_CHOICE_LATENESS;
    return pick;
}

void gyre_recorder_start_choosing(recorder *self) {
    const gyre_chooser *inner = self->config.chooser;
    gyre_bounds bounds =
        inner ? (gyre_bounds){inner->late_bound, inner->latency_bound} : self->config.bounds;
    self->chooser = (gyre_chooser){choose, bounds.late, bounds.latency};
    if (inner) self->chooser.model = inner->model;
    self->trace->choices_end = GYRE_NONE;
}
