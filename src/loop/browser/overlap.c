/* Loops run in parallel, but turns are taken one at a time. So that a long turn does not hold up
 * the other loops, it lets them take theirs in the middle of it, in the usual order. */
#include "loop/internal.h"

#include <string.h>

/* The longest that a choice keeps the others waiting when no bound applies. */
#define LONGEST_WAIT (2000 * GYRE_MS)

/* A chooser may keep them waiting instead, and then has the usual choices once the turn is over. */
static gyre_time choose_wait(timeline *line, const gyre_task *waiting) {
    gyre_chooser *chooser = line->config.chooser;
    if (!chooser || line->overlaps || line->config.clock) return 0;
    uint64_t name = gyre_mix(task_name(line, line->running), task_name(line, waiting));
    gyre_option options[] = {{name, line->running}, {0, waiting, GYRE_MS, waiting}};
    if (!chooser->choose(chooser, &(gyre_choice){GYRE_CHOICE_LATENESS, 0, 2, options})) return 0;
    return GYRE_MAX(0, GYRE_MIN(chooser->late_bound, LONGEST_WAIT) - 2 * GYRE_MS);
}

static const gyre_task *next_due_by(timeline *line, gyre_time time) {
    line->overlaps++;
    line->prepared = false;
    gyre_choice_prepare(line);
    line->overlaps--;
    return line->usual && start_for(line->usual, line->usual->due) <= time ? line->usual : NULL;
}

static void take_turns(gyre_loop *loop, gyre_time until) {
    timeline *line = loop->line;
    timeline outer = *line;
    line->status.running = line->running = NULL;
    line->status.in_microtask = false;
    line->overlaps++;
    while (next_due_by(line, until) && gyre_loop_step(loop) == GYRE_STEP_RAN) continue;
    line->overlaps--;
    line->status.running = line->running = outer.running;
    line->status.in_microtask = outer.status.in_microtask;
    line->status.microtasks = outer.status.microtasks;
    line->status.turn = outer.status.turn;
    line->turn_start = outer.turn_start;
    line->turn_delay = outer.turn_delay;
    line->turn_first_order = outer.turn_first_order;
    line->clock_read = outer.clock_read;
    line->overlap = outer.overlap;
    line->overlap.reached = line->now;
    memcpy(line->name_counters, outer.name_counters, sizeof outer.name_counters);
}

static void serve(gyre_loop *loop, const gyre_task *waiting, gyre_time now) {
    timeline *line = loop->line;
    gyre_time waited = now - start_for(waiting, waiting->due);
    if (!line->overlap.chosen) line->overlap.wait = choose_wait(line, waiting);
    line->overlap.chosen = true;
    if (line->overlap.wait) line->status.lateness = GYRE_MAX(line->status.lateness, waited);
    if (waited < line->overlap.wait) return;
    line->status.late_bound_mattered |= line->overlap.wait > 0;
    line->overlap.wait = 0;
    take_turns(loop, now);
}

bool gyre_loop_overlap(gyre_loop *loop, gyre_time spent) {
    timeline *line = loop->line;
    /* A turn within a turn must end before the outer can go on, so only a long one does this. And
     * the first loop never does, or an endless turn of another would keep it from ending that. */
    if (!loop->info.number || !line->running || loop->closed || (line->overlaps && !spent))
        return false;
    look(line, GYRE_FACET_CLOCK);
    line->now += spent;
    gyre_time now = refresh_now(line), began = line->turn_start + line->turn_delay;
    if (now < GYRE_MAX(began, line->overlap.looked) + GYRE_MS) return false;
    line->overlap.looked = now;
    gyre_loop_touch_shared_state(loop);

    gyre_list_remove(&line->loops, &loop->sibling);
    loop->listed = false;
    line->now = GYRE_MAX(began, line->overlap.reached);
    const gyre_task *waiting = next_due_by(line, now);
    if (waiting) serve(loop, waiting, now);
    if (!loop->closed) gyre_list_append(&line->loops, &loop->sibling);
    loop->listed = !loop->closed;
    line->now = now;
    line->prepared = false;
    return waiting;
}

void gyre_loop_close(gyre_loop *loop) {
    timeline *line = loop->line;
    if (line->running && line->running->queue->loop != loop) gyre_loop_touch_shared_state(loop);
    if (loop->listed) gyre_list_remove(&line->loops, &loop->sibling);
    loop->listed = line->prepared = line->is_plain = false;
    loop->closed = true;
}

bool gyre_loop_is_closed(const gyre_loop *loop) {
    return loop->closed;
}
