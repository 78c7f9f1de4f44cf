/* The phases' part of a state; see ../describe.c. All that is about timers belongs to the clock. */
#include "loop/describe.h"
#include "loop/node/phases.h"

#include <string.h>

#define CLEAR(field) memset(&(field), 0, sizeof(field))

static const port_queue *port_at(const gyre_link *link) {
    return GYRE_LIST_ITEM(link, port_queue, link);
}

void gyre_phases_claim(const gyre_loop *loop, gyre_describer *to) {
    to->claim(to, loop->phases);
    to->claim(to, loop->phases->times);
    for (const gyre_link *at = loop->phases->ports.first; at; at = at->next)
        to->claim(to, port_at(at));
}

bool gyre_phases_would_take(const gyre_task *task) {
    const phases *state = task->queue->loop->phases;
    return task->queue->kind != QUEUE_TIMERS && task->order < state->phase_before;
}

static void add_instant(gyre_digest *clock, instant time) {
    gyre_digest_add_as(clock, time.slip, (uint64_t)time.ms);
}

static void add_timers(const gyre_loop *loop, gyre_digest *clock) {
    const phases *state = loop->phases;
    const instant times[] = {state->latest, state->pass, state->repeat_from, state->last_run_ended};
    for (size_t i = 0; i < GYRE_COUNT(times); i++) add_instant(clock, times[i]);
    gyre_digest_add(clock, state->next_list_age - state->visiting_age);
    gyre_digest_add(clock,
                    state->pass_has_begun | state->pass_has_run << 1 | state->has_run_timers << 2);
    GYRE_EACH (gyre_queue *const, item, &loop->timers_by_timeout) {
        const timer_list *list = (const timer_list *)*item;
        add_instant(clock, list->expiry);
        gyre_digest_add(clock, state->next_list_age - list->queue.timers.age);
        gyre_digest_add(clock, (list == state->visiting) |
                                   (state->peeked == first_task(&list->queue)) << 1);
    }
    /* Which list is the usual one goes by the heap, whose keys may be behind the zone. */
    GYRE_EACH (const timer_heap_entry, entry, &loop->timer_heap)
        gyre_digest_add_as(clock, (uint64_t)entry->list->timers.timeout_ms, (uint64_t)entry->due);
    const zone *slips = state->times;
    for (int i = 0; slips && i < slips->size; i++) {
        gyre_digest_add(clock, slips->uses[i]);
        for (int j = 0; j < slips->size && (!i || slips->uses[i]); j++)
            if (!j || slips->uses[j]) gyre_digest_add(clock, (uint64_t)slips->most[i][j]);
    }
}

void gyre_phases_describe(const gyre_loop *loop, gyre_describer *to) {
    const phases *state = loop->phases;
    add_timers(loop, &to->print.facets[GYRE_FACET_CLOCK]);
    for (const gyre_link *at = state->ports.first; at; at = at->next) {
        const port_queue *port = port_at(at);
        to->add_claimed(to, port);
        gyre_digest_add(&to->print.core, (uint64_t)port->queue.number << 16 |
                                             port->queue.source << 3 | port->sender_has_ended << 2 |
                                             (port == state->serving) << 1 |
                                             (port == state->next_port));
    }
    phases rest = *state;
    CLEAR(rest.ending), CLEAR(rest.phase_before), CLEAR(rest.ports), CLEAR(rest.serving);
    CLEAR(rest.next_port), CLEAR(rest.times), CLEAR(rest.latest), CLEAR(rest.pass);
    CLEAR(rest.repeat_from), CLEAR(rest.last_run_ended), CLEAR(rest.visiting), CLEAR(rest.peeked);
    CLEAR(rest.next_list_age), CLEAR(rest.visiting_age), CLEAR(rest.pass_has_begun);
    CLEAR(rest.pass_has_run), CLEAR(rest.has_run_timers);
    if (!state->serving) CLEAR(rest.serving_budget);
    to->add_words(to, &rest, sizeof rest);
}
