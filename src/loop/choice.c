/* Which task runs next: the usual one, and every other that the standard allows. */
#include "loop/internal.h"

/* Rank may beat age for this long. Then the oldest task gets a turn, so that nothing starves. */
#define PATIENCE (100 * GYRE_MS)

static bool is_outranked(const gyre_queue *queue) {
    const gyre_queue *end = queue->loop->prioritised + PRIORITY_LEVELS;
    for (const gyre_queue *higher = queue + 1; higher < end; higher++)
        if (higher->tasks.first) return true;
    return false;
}

/* I/O joins the end of its source's queue, so it cannot pass what was there when it began. */
static bool io_may_run(const gyre_task *io) {
    const gyre_task *queued = first_task(&io->queue->loop->sources[io->queue->source]);
    return !queued || queued->order > io->order;
}

/* The task at the front of an active queue, unless a rule holds it back. */
static gyre_task *front_of(const gyre_queue *queue) {
    gyre_task *task = first_task(queue);
    switch ((queue_kind)queue->kind) {
    case QUEUE_PRIORITISED: return is_outranked(queue) ? NULL : task;
    case QUEUE_FRAME: return queue->loop->config.hidden ? NULL : task;
    case QUEUE_IDLE: return task->order < queue->loop->idle_before ? task : NULL;
    default: return task;
    }
}

static bool usually_precedes(const gyre_loop *loop, const gyre_task *a, const gyre_task *b) {
    gyre_time a_start = GYRE_MAX(loop->now, a->due), b_start = GYRE_MAX(loop->now, b->due);
    if (a_start != b_start) return a_start < b_start;
    return a->queue->rank != b->queue->rank ? a->queue->rank > b->queue->rank : is_older(a, b);
}

static void find_usual(gyre_loop *loop) {
    gyre_task *usual = next_timer(loop), *oldest = usual;
    GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active) {
        gyre_task *task = front_of(queue);
        if (!task || (queue->kind == QUEUE_IO && !io_may_run(task))) continue;
        if (!usual || usually_precedes(loop, task, usual)) usual = task;
        if (!oldest || is_older(task, oldest)) oldest = task;
    }
    if (loop->passing_over_since >= 0 && loop->now - loop->passing_over_since >= PATIENCE)
        usual = oldest;
    loop->usual = usual;
    loop->usual_is_oldest = usual == oldest;
}

oldest_tasks gyre_choice_oldest(const gyre_loop *loop) {
    oldest_tasks oldest = {.own = next_timer(loop)};
    GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active) {
        const gyre_task *task = front_of(queue);
        const gyre_task **slot = queue->kind == QUEUE_IO ? &oldest.io : &oldest.own;
        if (task && (!*slot || is_older(task, *slot))) *slot = task;
    }
    return oldest;
}

static gyre_time usual_start(const gyre_loop *loop) {
    return GYRE_MAX(loop->now, loop->usual->due);
}

/* A task that is out of its usual turn runs as soon as it can, which delays the others least. */
static gyre_time earliest_start(const gyre_loop *loop, const gyre_task *task) {
    return GYRE_MAX(loop->now, task->due - task->slack);
}

/* Adds the cost of delaying `delayed` to an option. Returns false if that passes the bound. */
static bool charge(gyre_loop *loop, gyre_option *option, const gyre_task *delayed,
                   gyre_time bound) {
    if (!delayed) return true;
    gyre_time end = earliest_start(loop, option->task) + TURN_COST;
    gyre_time lateness = gyre_time_lateness(loop, delayed, usual_start(loop), end);
    if (lateness > option->lateness) {
        option->lateness = lateness;
        option->made_late = delayed;
    }
    return !lateness || lateness < bound;
}

static void offer(gyre_loop *loop, const gyre_task *task, oldest_tasks oldest) {
    if (task == loop->usual) return;
    const gyre_chooser *chooser = loop->config.chooser;
    gyre_option option = {.name = task->name, .task = task};
    if (!charge(loop, &option, oldest.own, chooser->late_bound)) {
        loop->status.late_bound_mattered = true;
    } else if (!charge(loop, &option, oldest.io, chooser->latency_bound)) {
        loop->status.latency_bound_mattered = true;
    } else if (!GYRE_RESERVE(loop->config.allocator, &loop->options, loop->options.count + 1)) {
        loop->out_of_memory = true;
    } else {
        gyre_option *slot = loop->options.items + loop->options.count++;
        for (; slot > loop->options.items + 1 && usually_precedes(loop, task, slot[-1].task);
             slot--)
            slot[0] = slot[-1];
        *slot = option;
    }
}

/* HTML, #run-steps-after-a-timeout: a timer waits for those of its group that started before it
 * with a timeout no longer than its own. */
static void offer_timers(gyre_loop *loop, oldest_tasks oldest) {
    gyre_timer_group group = 0;
    uint64_t first_of_shorter = UINT64_MAX;
    GYRE_EACH (gyre_queue *, list, &loop->timers_by_timeout) {
        const gyre_task *timer = first_task(*list);
        if ((*list)->timers.group == group && timer->order > first_of_shorter) continue;
        group = (*list)->timers.group;
        first_of_shorter = timer->order;
        offer(loop, timer, oldest);
    }
}

static void list_options(gyre_loop *loop) {
    if (!GYRE_RESERVE(loop->config.allocator, &loop->options, 1)) {
        loop->out_of_memory = true;
        return;
    }
    GYRE_PUSH(loop->config.allocator, &loop->options,
              (gyre_option){.name = loop->usual->name, .task = loop->usual});
    oldest_tasks oldest = gyre_choice_oldest(loop);
    offer_timers(loop, oldest);
    GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active) {
        if (queue->kind == QUEUE_IO) {
            GYRE_LIST_EACH (gyre_task, io, &queue->tasks, link)
                if (io_may_run(io)) offer(loop, io, oldest);
        } else if (front_of(queue)) {
            offer(loop, first_task(queue), oldest);
        }
    }
}

void gyre_choice_prepare(gyre_loop *loop) {
    if (loop->prepared) return;
    refresh_now(loop);
    gyre_idle_update(loop);
    find_usual(loop);
    loop->options.count = 0;
    const gyre_chooser *chooser = loop->config.chooser;
    if (chooser && !chooser->indifferent && loop->usual && loop->status.pending > 1)
        list_options(loop);
    loop->prepared = true;
}

bool gyre_loop_next_is_choice(gyre_loop *loop) {
    gyre_choice_prepare(loop);
    return loop->options.count > 1;
}

gyre_task *gyre_choice_make(gyre_loop *loop, gyre_time *start) {
    *start = usual_start(loop);
    if (loop->usual_is_oldest)
        loop->passing_over_since = -1;
    else if (loop->passing_over_since < 0)
        loop->passing_over_since = loop->now;
    if (loop->options.count < 2) return loop->usual;

    gyre_chooser *chooser = loop->config.chooser;
    gyre_choice choice = {GYRE_CHOICE_TASK, 0, loop->options.count, loop->options.items};
    const gyre_option *option = &choice.options[chooser->choose(chooser, &choice)];
    if (option->task != loop->usual) {
        gyre_time usual = *start;
        *start = earliest_start(loop, option->task);
        gyre_time_add_delay(loop, usual, *start + TURN_COST, option->lateness);
    }
    return (gyre_task *)option->task;
}

bool gyre_loop_departs(gyre_loop *loop, gyre_departure departure) {
    unsigned bit = 1U << departure;
    if (!(loop->departures_asked & bit)) {
        loop->departures_asked |= bit;
        gyre_chooser *chooser = loop->config.chooser;
        uint64_t name = gyre_mix(gyre_mix(0, GYRE_CHOICE_DEPARTURE), departure);
        gyre_option options[] = {{name, loop->running}, {0, loop->running}};
        gyre_choice choice = {GYRE_CHOICE_DEPARTURE, departure, GYRE_COUNT(options), options};
        if (!chooser || chooser->choose(chooser, &choice) == 0) loop->status.departures |= bit;
    }
    return loop->status.departures & bit;
}

const char *gyre_departure_reason(gyre_departure departure) {
    static const char *const reasons[GYRE_DEPARTURE_COUNT] = {
        [GYRE_DEPARTURE_ERROR_BEFORE_MICROTASKS] =
            "Chromium and Firefox report a callback's exception before its microtasks run",
        [GYRE_DEPARTURE_REPEAT_OVERTAKES] =
            "Chromium and Firefox let an interval's repeat overtake an equal timeout that its "
            "callback started",
        [GYRE_DEPARTURE_NESTING_SURVIVES] =
            "Chromium and Firefox keep a timer's nesting level in its microtasks",
        [GYRE_DEPARTURE_CLOSE_DROPS_MESSAGES] =
            "Chromium drops the messages that are waiting at a port when it is closed",
        [GYRE_DEPARTURE_NO_CLOSE_EVENT] = "Chromium fires no close event at a port",
    };
    return reasons[departure];
}
