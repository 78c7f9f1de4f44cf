/* The poll phase. One wake-up serves the thread pool's completed requests, then each port. */
#include "loop/node/pending.h"
#include "loop/node/phases.h"

enum { POOL_THREADS = 4, MESSAGES_PER_VISIT = 1000 };
enum { COMPLETES = 4, NOTHING_MORE };

static port_queue *port_at(const gyre_link *link) {
    return GYRE_LIST_ITEM(link, port_queue, link);
}

gyre_queue *gyre_node_port_new(gyre_loop *loop) {
    phases *state = loop->phases;
    port_queue *port = gyre_allocate(loop->line->config.allocator, sizeof *port);
    if (!port) return NULL;
    /* libuv rebuilds its list as it goes, so one made meanwhile lands before those still to come.
     */
    port_queue *to_come = state->phase == GYRE_PHASE_POLL ? state->next_port : NULL;
    gyre_list_insert(&state->ports, to_come ? to_come->link.previous : state->ports.last,
                     &port->link);
    return &port->queue;
}

void gyre_node_port_forget(gyre_queue *queue) {
    phases *state = queue->loop->phases;
    port_queue *port = (port_queue *)queue;
    if (state->serving == port) state->serving = NULL;
    if (state->next_port == port) state->next_port = port_at(port->link.next);
    gyre_list_remove(&state->ports, &port->link);
}

static bool is_awaited(const gyre_queue *queue) {
    return queue->kind == QUEUE_IO || (queue->is_extra && first_task(queue)->flags & TASK_REMOTE);
}

gyre_task *gyre_node_first_awaited(const gyre_loop *loop) {
    gyre_task *first = NULL;
    GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active)
        if (is_awaited(queue) && (!first || is_older(first_task(queue), first)))
            first = first_task(queue);
    return first;
}

bool gyre_phases_have_prompt_work(const gyre_loop *loop) {
    GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active)
        if (!is_awaited(queue)) return true;
    return false;
}

void gyre_node_poll_begin(gyre_loop *loop) {
    phases *state = loop->phases;
    state->must_take = state->alive && !gyre_phases_have_prompt_work(loop);
    state->start_may_be_over =
        state->left_by_start && (state->must_take || state->first_pass_waited);
    state->pool_is_done = state->poll_has_run = state->is_draining = false;
    state->serving = NULL;
    state->next_port = port_at(state->ports.first);
}

/* A request waits for a free thread, so only the oldest few can be the next to complete. */
static void offer_requests(gyre_loop *loop, const gyre_task *usual) {
    int busy_threads = 0;
    GYRE_LIST_EACH (gyre_task, request, &loop->io[GYRE_SOURCE_POOL].tasks, link) {
        if (busy_threads++ == POOL_THREADS || request->order >= loop->phases->phase_before) break;
        if (request != usual) gyre_timing_offer(loop, request, COMPLETES, 0, NULL, 0);
    }
}

static void serve(phases *state, port_queue *port) {
    state->pool_is_done = true;
    state->serving = port;
    state->next_port = port_at(port->link.next);
    size_t waiting = 0;
    for (const gyre_link *link = port->queue.tasks.first; link; link = link->next) waiting++;
    state->serving_budget = GYRE_MAX(waiting, MESSAGES_PER_VISIT);
}

/* The loop sleeps until one of the things that it awaits arrives. */
static gyre_task *take_any(gyre_loop *loop) {
    gyre_task *usual = gyre_node_first_awaited(loop);
    if (!usual) return NULL;
    gyre_timing_offer_usual(loop, usual, COMPLETES);
    if (gyre_timing_has_chooser(loop)) {
        offer_requests(loop, usual);
        GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active)
            if (queue->is_extra && first_task(queue) != usual)
                gyre_timing_offer(loop, first_task(queue), COMPLETES, 0, NULL, 0);
    }
    gyre_task *taken = (gyre_task *)gyre_timing_choose(loop).task;
    /* It may have come early, to beat a timer. */
    const gyre_task *timer = next_timer(loop);
    if (!timer || usual->due < timer->due) gyre_time_wait(loop->line, usual->due);
    if (taken->queue->is_extra) serve(loop->phases, (port_queue *)taken->queue);
    return taken;
}

/* Whether `first`, or another request, has arrived in time for this phase. */
static gyre_task *take_if_arrived(gyre_loop *loop, gyre_task *first) {
    timeline *line = loop->line;
    /* With nothing to run in between, the next round will do as well, and is the one tried. */
    if (loop->phases->alive && !gyre_phases_have_prompt_work(loop) && !gyre_node_timer_is_due(loop))
        return NULL;
    gyre_task *usual = first->due <= line->now ? first : NULL;
    if (!gyre_timing_has_chooser(loop)) return usual;
    gyre_timing_offer_usual(loop, usual, usual ? COMPLETES : NOTHING_MORE);
    if (usual) gyre_timing_offer(loop, NULL, NOTHING_MORE, 0, first, line->now + TURN_COST);
    if (first->queue->kind == QUEUE_IO)
        offer_requests(loop, usual);
    else if (!usual)
        gyre_timing_offer(loop, first, COMPLETES, 0, NULL, 0);
    gyre_task *taken = (gyre_task *)gyre_timing_choose(loop).task;
    if (usual && !taken) gyre_time_add_delay(line, line->now, line->now + TURN_COST, 0);
    return taken;
}

static gyre_task *next_message(gyre_loop *loop) {
    phases *state = loop->phases;
    for (;;) {
        gyre_task *message =
            state->serving && state->serving_budget ? first_task(&state->serving->queue) : NULL;
        if (message && message->flags & TASK_REMOTE) message = take_if_arrived(loop, message);
        if (message) {
            state->serving_budget--;
            return message;
        }
        if (!state->next_port || !loop->active.first) return NULL;
        serve(state, state->next_port);
    }
}

/* Those callbacks show only by their checkpoints, if an exception has left something for one. */
static bool next_left_by_start(gyre_loop *loop) {
    phases *state = loop->phases;
    if (!state->left_by_start) return false;
    bool comes = !loop->line->is_model_1 && gyre_loop_has_pending_work(loop);
    if (comes && state->start_may_be_over) {
        comes = gyre_timing_has_chooser(loop);
        if (comes) {
            gyre_timing_offer_usual(loop, NULL, NOTHING_MORE);
            gyre_timing_offer(loop, &state->ending.task, COMPLETES, 0, NULL, 0);
            comes = gyre_timing_choose(loop).task;
        }
    }
    state->start_may_be_over = false;
    state->left_by_start = comes ? state->left_by_start - 1 : 0;
    return comes;
}

static gyre_task *next_woken_for(gyre_loop *loop) {
    phases *state = loop->phases;
    if (state->must_take) {
        state->must_take = false;
        return take_any(loop);
    }
    gyre_task *request = state->pool_is_done ? NULL : first_task(&loop->io[GYRE_SOURCE_POOL]);
    if (request && request->order < state->phase_before &&
        (request = take_if_arrived(loop, request)))
        return request;
    state->pool_is_done = true;
    return next_left_by_start(loop) ? gyre_phases_checkpoint_task(loop) : next_message(loop);
}

void gyre_port_sender_has_ended(gyre_queue *port) {
    ((port_queue *)port)->sender_has_ended = !port->loop->line->is_model_1;
}

/* A thread's end is a native immediate, which also runs as the check phase begins. That differs
 * from the next poll, and from this one, only between a callback and an immediate. */
static gyre_task *next_left_by_thread(gyre_loop *loop) {
    phases *state = loop->phases;
    gyre_task *left =
        state->is_draining && state->serving ? first_task(&state->serving->queue) : NULL;
    if (left || !state->poll_has_run || !loop->sources[GYRE_SOURCE_IMMEDIATE].tasks.first)
        return left;
    GYRE_LIST_EACH (port_queue, port, &state->ports, link) {
        left = port->sender_has_ended ? first_task(&port->queue) : NULL;
        if (!left || !take_if_arrived(loop, left)) continue;
        state->is_draining = true;
        state->serving = port;
        return left;
    }
    return NULL;
}

gyre_task *gyre_node_next_polled(gyre_loop *loop) {
    phases *state = loop->phases;
    gyre_task *task = state->is_draining ? NULL : next_woken_for(loop);
    if (!task) task = next_left_by_thread(loop);
    state->poll_has_run = task;
    return task;
}

void gyre_loop_block(gyre_loop *loop, gyre_time duration) {
    phases *state = loop->phases;
    gyre_time_wait(loop->line, gyre_loop_now(loop) + duration);
    /* However late the last reading of the clock was, the next is later by this much. */
    gyre_zone_assign(state->times, &state->latest, later_by(state->latest, duration / GYRE_MS));
}
