/* The round of phases: libuv's `uv_run`, within Node's `SpinEventLoop`. */
#include "loop/node/phases.h"

#include "loop/node/pending.h"

/* What Node does between the main script and the first round. */
#define START_COST ((gyre_time)100)
/* What a callback usually takes on top while Node's own code has not been optimised yet. */
#define COLD_TURN_COST ((gyre_time)100)
#define WARM_AFTER (100 * GYRE_MS)

/* Node's own start leaves this many for the first poll phase, and a checkpoint follows each. */
enum { CALLBACKS_OF_START = 3 };

static void do_nothing(void *data) {}
static const gyre_work_type ending_type = {"end of the loop", do_nothing},
                            checkpoint_type = {"checkpoint after an exception", do_nothing};

gyre_status gyre_loop_use_phases(gyre_loop *loop, gyre_work before_exit, gyre_work exit) {
    timeline *line = loop->line;
    gyre_allocator *allocator = line->config.allocator;
    phases *state = gyre_allocate(allocator, sizeof *state);
    if (!state || !GYRE_RESERVE(allocator, &line->options, 1) ||
        (line->config.chooser && !(state->times = gyre_allocate(allocator, sizeof(zone))))) {
        gyre_release(allocator, state);
        return GYRE_NO_MEMORY;
    }
    state->before_exit = before_exit;
    state->exit = exit;
    if (line->loops.first == line->loops.last) state->left_by_start = CALLBACKS_OF_START;
    state->ending.task =
        (gyre_task){.queue = &loop->sources[GYRE_SOURCE_SCRIPT], .work = {&ending_type}};
    loop->phases = state;
    line->is_plain = false;
    return GYRE_OK;
}

void gyre_phases_free(gyre_loop *loop) {
    gyre_release(loop->line->config.allocator, loop->phases->times);
    gyre_release(loop->line->config.allocator, loop->phases);
}

bool gyre_loop_has_phases(const gyre_loop *loop) {
    return loop->phases;
}

gyre_phase gyre_loop_phase(const gyre_loop *loop) {
    return loop->phases->phase;
}

void gyre_loop_exit(gyre_loop *loop) {
    loop->phases->phase = GYRE_PHASE_EXITED;
    loop->line->prepared = false;
    loop->unwinding = true;
    gyre_loop_clear(loop);
}

void gyre_loop_hold(gyre_loop *loop, int change) {
    loop->phases->alive += change;
    loop->line->prepared = false;
}

void gyre_phases_count(const gyre_task *task, int change) {
    if (!(task->flags & TASK_UNREF) && !task->queue->is_extra)
        gyre_loop_hold(task->queue->loop, change);
}

void gyre_task_set_ref(gyre_task *task, bool keeps_alive) {
    gyre_loop *loop = task->queue->loop;
    bool is_counted = task != loop->line->running || loop->running_has_repeated;
    if (is_counted) gyre_phases_count(task, -1);
    task->flags = keeps_alive ? task->flags & ~TASK_UNREF : task->flags | TASK_UNREF;
    if (is_counted) gyre_phases_count(task, 1);
}

bool gyre_loop_has_pending_work(const gyre_loop *loop) {
    return loop->ticks.count || loop->microtasks.count || loop->after_checkpoint.count;
}

void gyre_loop_unwind(gyre_loop *loop) {
    /* Node goes back into the list that it was running, and makes up the checkpoint at its end. */
    gyre_phase phase = loop->phases->phase;
    loop->phases->owes_checkpoint =
        loop->in_task && (phase == GYRE_PHASE_TIMERS || phase == GYRE_PHASE_CHECK);
    loop->unwinding = true;
    /* A port leaves the rest of its messages for the next round. */
    if (phase == GYRE_PHASE_POLL && !loop->line->is_model_1) loop->phases->serving_budget = 0;
}

static gyre_task *outside_phases(const gyre_loop *loop) {
    GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active)
        if (queue->kind == QUEUE_TASKS && !queue->is_extra && queue->source < GYRE_SOURCE_POOL)
            return first_task(queue);
    return NULL;
}

gyre_task *gyre_phases_likely_task(gyre_loop *loop) {
    phases *state = loop->phases;
    if (state->phase == GYRE_PHASE_EXITED) return NULL;
    if (!state->alive || state->owes_checkpoint) return &state->ending.task;
    gyre_task *likely = next_timer(loop);
    GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active)
        if (!likely || is_older(first_task(queue), likely)) likely = first_task(queue);
    return likely;
}

static void enter(gyre_loop *loop, gyre_phase phase) {
    loop->phases->phase = phase;
    loop->phases->phase_before = loop->line->next_order + 1;
    if (phase == GYRE_PHASE_POLL) gyre_node_poll_begin(loop);
}

static gyre_task *own_task(gyre_loop *loop, gyre_work work) {
    gyre_task *task = NULL;
    if (gyre_loop_post(loop, GYRE_SOURCE_SCRIPT, work, &task) != GYRE_OK)
        loop->line->out_of_memory = true;
    else if (loop->line->config.names_tasks)
        ((named_task *)task)->name = option_name(task);
    return task;
}

gyre_task *gyre_phases_checkpoint_task(gyre_loop *loop) {
    return own_task(loop, (gyre_work){&checkpoint_type});
}

static gyre_task *next_closing(const gyre_loop *loop) {
    gyre_task *task = last_task(&loop->sources[GYRE_SOURCE_CLOSE]);
    while (task && task->order >= loop->phases->phase_before) task = task_before(task);
    return task;
}

static gyre_task *next_in_phase(gyre_loop *loop) {
    phases *state = loop->phases;
    gyre_task *immediate = first_task(&loop->sources[GYRE_SOURCE_IMMEDIATE]);
    switch (state->phase) {
    case GYRE_PHASE_TIMERS: return gyre_node_next_timer(loop);
    case GYRE_PHASE_POLL: return gyre_node_next_polled(loop);
    case GYRE_PHASE_CHECK:
        return immediate && immediate->order < state->phase_before ? immediate : NULL;
    case GYRE_PHASE_CLOSE: return next_closing(loop);
    default: return NULL;
    }
}

/* A round follows the first pass even if nothing keeps the loop alive, and unref'd work can tell.
 * But a timer that this pass waited for usually belongs to a later one. */
static bool owes_round(gyre_loop *loop) {
    enum { ENDS = 6, GOES_ROUND };
    const phases *state = loop->phases;
    if (!state->is_first_pass || !state->first_pass_waited || loop->line->is_model_1)
        return state->is_first_pass;
    const gyre_queue *queue = GYRE_LIST_ITEM(loop->active.first, gyre_queue, active);
    const gyre_task *unreferenced = queue ? first_task(queue) : next_timer(loop);
    if (!unreferenced || !gyre_timing_has_chooser(loop)) return false;
    gyre_timing_offer_usual(loop, NULL, ENDS);
    gyre_timing_offer(loop, unreferenced, GOES_ROUND, 0, NULL, 0);
    return gyre_timing_choose(loop).task;
}

/* The timers run once before the first round, and then at the end of each. */
static void enter_next_phase(gyre_loop *loop) {
    phases *state = loop->phases;
    switch (state->phase) {
    case GYRE_PHASE_START:
        if (!loop->line->config.clock) loop->line->now += START_COST;
        gyre_loop_use(loop, GYRE_FEATURE_LOOP);
        state->is_first_pass = true;
        state->just_ran_dry = false;
        enter(loop, GYRE_PHASE_TIMERS);
        break;
    case GYRE_PHASE_TIMERS:
        enter(loop, state->alive || owes_round(loop) ? GYRE_PHASE_POLL : GYRE_PHASE_START);
        state->is_first_pass = state->first_pass_waited = false;
        break;
    case GYRE_PHASE_POLL: enter(loop, GYRE_PHASE_CHECK); break;
    case GYRE_PHASE_CHECK: enter(loop, GYRE_PHASE_CLOSE); break;
    default: enter(loop, GYRE_PHASE_TIMERS); break;
    }
}

gyre_task *gyre_phases_next(gyre_loop *loop) {
    phases *state = loop->phases;
    gyre_task *task = outside_phases(loop);
    while (!task && !(task = next_in_phase(loop))) {
        if (state->owes_checkpoint) {
            state->owes_checkpoint = false;
            return gyre_phases_checkpoint_task(loop);
        }
        if (state->phase == GYRE_PHASE_START && !state->alive) {
            state->just_ran_dry = !state->just_ran_dry;
            state->left_by_start = 0;
            return own_task(loop, state->just_ran_dry ? state->before_exit : state->exit);
        }
        enter_next_phase(loop);
    }
    state->owes_checkpoint = false;
    return task;
}

void gyre_phases_begin_task(gyre_task *task) {
    if (task->queue->kind == QUEUE_TIMERS) gyre_node_timer_begin(task);
}

bool gyre_phases_finish_task(gyre_task *task) {
    gyre_loop *loop = task->queue->loop;
    if (loop->line->now < WARM_AFTER) gyre_loop_spend(loop, COLD_TURN_COST);
    return task->queue->kind == QUEUE_TIMERS && gyre_node_timer_finish(task);
}
