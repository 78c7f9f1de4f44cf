/* Puts a question of timing to the chooser. */
#include "loop/node/phases.h"

bool gyre_timing_has_chooser(const gyre_loop *loop) {
    const gyre_chooser *chooser = loop->line->config.chooser;
    return chooser && !chooser->indifferent;
}

static void add_option(timeline *line, gyre_option option) {
    if (GYRE_RESERVE(line->config.allocator, &line->options, line->options.count + 1))
        GYRE_PUSH(line->config.allocator, &line->options, option);
    else
        line->out_of_memory = true;
}

static uint64_t name_of(const gyre_task *task, uint64_t name) {
    return task ? gyre_mix(task_name(task->queue->loop->line, task), name) : name;
}

void gyre_timing_offer_usual(gyre_loop *loop, const gyre_task *task, uint64_t name) {
    timeline *line = loop->line;
    /* The same question may come up round after round. The last turn tells them apart. */
    line->options.items[0] =
        (gyre_option){gyre_mix(name_of(task, name), loop->last_turn_name), task};
    line->options.count = 1;
}

void gyre_timing_offer(gyre_loop *loop, const gyre_task *task, uint64_t name, int64_t slip_ms,
                       const gyre_task *awaited, gyre_time until) {
    timeline *line = loop->line;
    const gyre_chooser *chooser = line->config.chooser;
    /* The clock counts whole milliseconds, so its first tick may come at once. */
    gyre_option option = {name_of(task, name), task, GYRE_MAX(slip_ms - 1, 0) * GYRE_MS};
    gyre_time waited = awaited ? gyre_time_lateness(line, awaited, line->now, until) : 0;
    if (option.lateness && option.lateness >= chooser->late_bound) {
        line->status.late_bound_mattered = true;
        look(line, GYRE_FACET_CLOCK);
    } else if (waited && waited >= chooser->latency_bound) {
        line->status.latency_bound_mattered = true;
        look(line, GYRE_FACET_CLOCK);
    } else {
        if (waited > option.lateness) option = (gyre_option){option.name, task, waited, awaited};
        add_option(line, option);
    }
}

gyre_option gyre_timing_choose(gyre_loop *loop) {
    timeline *line = loop->line;
    if (line->options.count == 1) return line->options.items[0];
    gyre_chooser *chooser = line->config.chooser;
    gyre_choice choice = {GYRE_CHOICE_TIMING, 0, line->options.count, line->options.items};
    gyre_option taken = choice.options[chooser->choose(chooser, &choice)];
    line->status.lateness = GYRE_MAX(line->status.lateness, taken.lateness);
    return taken;
}
