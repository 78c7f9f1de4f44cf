/* Node's timers: `insert`, `processTimers` and `listOnTimeout` of lib/internal/timers.js. */
#include "loop/node/phases.h"

enum { FIRES = 1, NOT_YET, NONE_DUE };
#define REACHING_POLL ((gyre_time)100)

static timer_list *list_of(const gyre_task *timer) {
    return (timer_list *)timer->queue;
}

static instant deadline_of(const gyre_task *timer) {
    return (instant){timer->due / GYRE_MS, timer->slip};
}

static void set_deadline(phases *state, gyre_task *timer, instant deadline, gyre_time fraction) {
    instant held = deadline_of(timer);
    gyre_zone_assign(state->times, &held, deadline);
    timer->due = held.ms * GYRE_MS + fraction;
    timer->slip = held.slip;
}

static gyre_time expiry_of(const gyre_queue *list) {
    return least_value(list->loop->phases->times, ((const timer_list *)list)->expiry);
}

/* Stores a new reading that is no earlier than `ms` or `floor`. */
static void read_after(gyre_loop *loop, instant *holder, int64_t ms, instant floor) {
    phases *state = loop->phases;
    instant reading = {0};
    if (state->times && gyre_zone_assign_new(state->times, &reading, ms)) {
        gyre_zone_require(state->times, floor, reading);
    } else {
        /* It keeps a fixed distance from the reading before it. */
        loop->line->status.timing_was_fixed |= state->times != NULL;
        gyre_zone_assign(state->times, &reading,
                         later_by(floor, GYRE_MAX(0, ms - least_value(state->times, floor))));
    }
    gyre_zone_assign(state->times, holder, reading);
    gyre_zone_assign(state->times, &reading, (instant){0});
}

static instant read_clock(gyre_loop *loop) {
    phases *state = loop->phases;
    read_after(loop, &state->latest, refresh_now(loop->line) / GYRE_MS, state->latest);
    gyre_zone_require(state->times, state->pass, state->latest);
    return state->latest;
}

void gyre_node_clock_was_seen(gyre_loop *loop, int64_t error_ms) {
    phases *state = loop->phases;
    instant now = {loop->line->now / GYRE_MS + error_ms};
    gyre_zone_require(state->times, state->latest, now);
    gyre_zone_require(state->times, state->pass, now);
}

/* Time that was only usually spent must rule out no order. To have spent less comes to the same as
 * to have made all earlier readings later, so they are allowed that. */
void gyre_node_time_was_spent(gyre_loop *loop, int64_t ms) {
    if (loop->phases->times) gyre_zone_allow_later(loop->phases->times, ms);
}

static void set_expiry(timer_list *list, uint64_t age) {
    gyre_zone_assign(list->queue.loop->phases->times, &list->expiry,
                     deadline_of(first_task(&list->queue)));
    list->queue.timers.age = age;
    gyre_timer_list_place(&list->queue, expiry_of(&list->queue));
}

static void append(gyre_task *timer, instant start) {
    gyre_queue *list = timer->queue;
    gyre_loop *loop = list->loop;
    gyre_task_descend(loop->line, timer, list->source, list->timers.timeout_ms);
    set_deadline(loop->phases, timer, later_by(start, list->timers.timeout_ms),
                 loop->line->now % GYRE_MS);
    bool was_empty = !list->tasks.first;
    gyre_list_append(&list->tasks, &timer->link);
    if (was_empty) set_expiry(list_of(timer), ++loop->phases->next_list_age);
}

bool gyre_node_timer_start(gyre_loop *loop, gyre_task *task, gyre_timer timer) {
    gyre_loop_use(loop, GYRE_FEATURE_TIMERS);
    timer.group = 0;
    task->flags &= ~GYRE_TIMER_LAX;
    task->queue = gyre_timer_list_for(loop, &timer, sizeof(timer_list));
    if (task->queue) append(task, read_clock(loop));
    return task->queue;
}

static void free_if_empty(timer_list *list) {
    phases *state = list->queue.loop->phases;
    if (list->queue.tasks.first) return;
    if (state->visiting == list) state->visiting = NULL;
    gyre_zone_assign(state->times, &list->expiry, (instant){0});
    gyre_timer_list_free_if_empty(&list->queue);
}

void gyre_node_timer_unqueue(gyre_task *timer) {
    gyre_queue *list = timer->queue;
    gyre_loop *loop = list->loop;
    gyre_list_remove(&list->tasks, &timer->link);
    if (loop->phases->peeked == timer) loop->phases->peeked = NULL;
    set_deadline(loop->phases, timer,
                 (instant){least_value(loop->phases->times, deadline_of(timer))},
                 timer->due % GYRE_MS);
    if (list->tasks.first) return;
    gyre_timer_list_unplace(list);
    if (!loop->line->running || loop->line->running->queue != list) free_if_empty(list_of(timer));
}

/* An interval counts from just before its callback. */
void gyre_node_timer_begin(gyre_task *timer) {
    gyre_loop *loop = timer->queue->loop;
    if (timer->flags & GYRE_TIMER_REPEATS)
        gyre_zone_assign(loop->phases->times, &loop->phases->repeat_from, read_clock(loop));
}

void gyre_node_timer_release(gyre_task *timer) {
    timer_list *list = list_of(timer);
    timer->queue = &list->queue.loop->sources[GYRE_SOURCE_TIMER];
    free_if_empty(list);
}

bool gyre_node_timer_finish(gyre_task *timer) {
    phases *state = timer->queue->loop->phases;
    bool repeats = (timer->flags & (GYRE_TIMER_REPEATS | TASK_CANCELLED)) == GYRE_TIMER_REPEATS;
    if (repeats) {
        append(timer, state->repeat_from);
        gyre_task_added(timer->queue->loop->line, timer, NULL);
    }
    gyre_zone_assign(state->times, &state->repeat_from, (instant){0});
    gyre_zone_assign(state->times, &state->last_run_ended, state->latest);
    state->has_run_timers = true;
    state->visiting_age = ++state->next_list_age; /* Node moves on before the checkpoint. */
    state->peeked = first_task(timer->queue);
    if (!repeats) gyre_node_timer_release(timer);
    return repeats;
}

/* The timers phase */

typedef struct {
    gyre_loop *loop;
    phases *state;
    bool waits;           /* Nothing else is sure to run, so the loop would wait for a timer. */
    timer_list *resuming; /* Its first timer may still be due in the visit that has just ended. */
    gyre_task *awaited;
} question;

static bool usually(const phases *state, instant earlier, instant later) {
    return least_value(state->times, earlier) <= least_value(state->times, later);
}

static timer_list *list_at(const gyre_loop *loop, size_t index) {
    return (timer_list *)loop->timer_heap.items[index].list;
}

bool gyre_node_timer_is_due(const gyre_loop *loop) {
    if (loop->timer_heap.count) look(loop->line, GYRE_FACET_CLOCK);
    return loop->timer_heap.count && loop->timer_heap.items[0].due <= loop->line->now / GYRE_MS;
}

/* After a phase that ran timers, Node asks libuv to wait at least 1 ms before the next. */
static bool is_gated(const question *asked) {
    return asked->state->has_run_timers && !asked->state->pass_has_run;
}

static bool require_none_due(const question *asked, zone *times) {
    for (size_t i = 0; i < asked->loop->timer_heap.count; i++)
        if (!gyre_zone_require(times, later_by(asked->state->pass, 1),
                               list_at(asked->loop, i)->expiry))
            return false;
    return true;
}

static bool require_first(const question *asked, zone *times, const timer_list *list) {
    const phases *state = asked->state;
    if (list == asked->resuming) return true;
    if (asked->resuming &&
        !gyre_zone_require(times, later_by(state->pass, 1), asked->resuming->expiry))
        return false;
    for (size_t i = 0; i < asked->loop->timer_heap.count; i++) {
        const timer_list *other = list_at(asked->loop, i);
        bool loses_tie = other->queue.timers.age < list->queue.timers.age;
        if (!gyre_zone_require(times, later_by(list->expiry, loses_tie), other->expiry))
            return false;
    }
    return asked->waits ||
           (gyre_zone_require(times, list->expiry, state->pass) &&
            (!is_gated(asked) ||
             gyre_zone_require(times, later_by(state->last_run_ended, 1), state->pass)));
}

/* Adds what it takes for `list` to be visited next, or with NULL for the phase to end. */
static bool require(const question *asked, zone *times, const timer_list *list, bool by_gate) {
    if (list) return require_first(asked, times, list);
    return by_gate ? is_gated(asked) &&
                         gyre_zone_require(times, asked->state->pass, asked->state->last_run_ended)
                   : require_none_due(asked, times);
}

static gyre_time wake_time(const phases *state, const timer_list *list) {
    return least_value(state->times, list->expiry) * GYRE_MS +
           first_task(&list->queue)->due % GYRE_MS;
}

/* Returns whether it is possible at all. */
static bool offer(const question *asked, const timer_list *list, bool by_gate) {
    zone trial;
    gyre_zone_copy(&trial, asked->state->times);
    if (!require(asked, &trial, list, by_gate)) return false;
    gyre_timing_offer(asked->loop, list ? first_task(&list->queue) : NULL, list ? FIRES : NONE_DUE,
                      gyre_zone_slip_needed(asked->state->times, &trial),
                      list ? asked->awaited : NULL, list ? wake_time(asked->state, list) : 0);
    return true;
}

static timer_list *usual_list(const question *asked, bool *by_gate) {
    const phases *state = asked->state;
    timer_list *first = list_at(asked->loop, 0);
    if (asked->resuming && usually(state, asked->resuming->expiry, state->pass))
        return asked->resuming;
    bool is_due = usually(state, first->expiry, state->pass);
    *by_gate = is_due && !asked->waits && is_gated(asked) &&
               usually(state, state->pass, state->last_run_ended);
    if (is_due || !asked->waits) return is_due && !*by_gate ? first : NULL;
    /* The poll phase comes first, and takes what has arrived by then, however late the timer is. */
    const timeline *line = asked->loop->line;
    gyre_time wake =
        GYRE_MAX(wake_time(state, first), line->is_model_1 ? 0 : line->now + REACHING_POLL);
    return asked->awaited && asked->awaited->due < wake ? NULL : first;
}

/* Slips have grown, so the time has moved on and the lists may be in another order. */
static void catch_up(gyre_loop *loop) {
    phases *state = loop->phases;
    timeline *line = loop->line;
    gyre_timer_lists_reorder(loop, expiry_of);
    gyre_time reached =
        GYRE_MAX(least_value(state->times, state->latest), least_value(state->times, state->pass));
    gyre_time_add_delay(line, line->now, reached * GYRE_MS, 0);
    gyre_time_wait(line, reached * GYRE_MS);
}

static timer_list *choose_list(const question *asked) {
    gyre_loop *loop = asked->loop;
    bool by_gate = false;
    timer_list *usual = usual_list(asked, &by_gate);
    if (!gyre_timing_has_chooser(loop)) return usual;

    gyre_timing_offer_usual(loop, usual ? first_task(&usual->queue) : NULL,
                            usual ? FIRES : NONE_DUE);
    bool other_by_gate = false;
    if (usual && (!asked->waits || asked->awaited) && !offer(asked, NULL, false))
        other_by_gate = offer(asked, NULL, true);
    GYRE_EACH (gyre_queue *, list, &loop->timers_by_timeout) {
        timer_list *other = (timer_list *)*list;
        bool may_be_first =
            other == asked->resuming ||
            gyre_zone_allows(asked->state->times, other->expiry, list_at(loop, 0)->expiry);
        if (other != usual && may_be_first) offer(asked, other, false);
    }
    const gyre_task *timer = gyre_timing_choose(loop).task;
    timer_list *taken = timer ? list_of(timer) : NULL;
    require(asked, asked->state->times, taken, taken == usual ? by_gate : other_by_gate);
    if (taken == usual) return usual;
    catch_up(loop);
    if (taken && asked->awaited)
        gyre_time_add_delay(loop->line, loop->line->now, wake_time(asked->state, taken), 0);
    return taken;
}

/* With nothing to run in between, it makes no difference whether a timer is due in this phase or
 * after a wait. So neither is assumed: the phase goes on at some time at which it is due. */
static void wait_for(gyre_loop *loop, const timer_list *list) {
    phases *state = loop->phases;
    if (!gyre_zone_allows(state->times, later_by(state->pass, 1), list->expiry)) return;
    int64_t ms = least_value(state->times, state->pass);
    if (!usually(state, list->expiry, state->pass)) {
        state->first_pass_waited = state->is_first_pass;
        gyre_time_wait(loop->line, wake_time(state, list));
        ms = loop->line->now / GYRE_MS;
    }
    bool may_be_this_phase = gyre_zone_allows(state->times, list->expiry, state->pass);
    if (may_be_this_phase)
        read_after(loop, &state->pass, ms, state->pass);
    else
        gyre_zone_assign(state->times, &state->pass, read_clock(loop));
    if (!gyre_zone_require(state->times, list->expiry, state->pass))
        gyre_zone_assign(state->times, &state->pass, list->expiry);
}

/* Whether the visit goes on to the list's first timer. If `*is_open`, that is left undecided. */
static bool visit_goes_on(const question *asked, const gyre_task *timer, bool *is_open) {
    phases *state = asked->state;
    instant deadline = deadline_of(timer), after_pass = later_by(state->pass, 1);
    bool fires = usually(state, deadline, state->pass);
    if (!gyre_timing_has_chooser(asked->loop) ||
        !gyre_zone_allows(state->times, deadline, state->pass) ||
        !gyre_zone_allows(state->times, after_pass, deadline))
        return fires;
    if ((*is_open = asked->waits)) return false;

    zone trial;
    gyre_zone_copy(&trial, state->times);
    gyre_zone_require(&trial, fires ? after_pass : deadline, fires ? deadline : state->pass);
    gyre_timing_offer_usual(asked->loop, fires ? timer : NULL, fires ? FIRES : NOT_YET);
    gyre_timing_offer(asked->loop, fires ? NULL : timer, fires ? NOT_YET : FIRES,
                      gyre_zone_slip_needed(state->times, &trial), NULL, 0);
    fires = gyre_timing_choose(asked->loop).task;
    gyre_zone_require(state->times, fires ? deadline : after_pass, fires ? state->pass : deadline);
    catch_up(asked->loop);
    return fires;
}

bool gyre_timer_is_picked(gyre_task *timer) {
    gyre_loop *loop = timer->queue->loop;
    if (loop->phases && loop->phases->peeked == timer) look(loop->line, GYRE_FACET_CLOCK);
    return loop->phases && loop->phases->peeked == timer &&
           visit_goes_on(&(question){loop, loop->phases}, timer, &(bool){false});
}

gyre_task *gyre_node_next_timer(gyre_loop *loop) {
    phases *state = loop->phases;
    state->peeked = NULL;
    question asked = {loop, state, state->alive && !gyre_phases_have_prompt_work(loop)};
    asked.awaited = asked.waits ? gyre_node_first_awaited(loop) : NULL;
    while (loop->timer_heap.count) {
        look(loop->line, GYRE_FACET_CLOCK);
        if (!state->pass_has_begun) gyre_zone_assign(state->times, &state->pass, read_clock(loop));
        state->pass_has_begun = true;
        asked.resuming = NULL;
        if (state->visiting) {
            bool is_open = false;
            gyre_task *timer = first_task(&state->visiting->queue);
            if (visit_goes_on(&asked, timer, &is_open)) return timer;
            set_expiry(state->visiting, state->visiting_age);
            if (is_open) asked.resuming = state->visiting;
        }
        if (!(state->visiting = choose_list(&asked))) break;
        if (asked.waits) wait_for(loop, state->visiting);
        state->pass_has_run = true;
        state->visiting_age = ++state->next_list_age;
    }
    state->pass_has_begun = state->pass_has_run = false;
    return NULL;
}
