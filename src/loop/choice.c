/* Which task runs next: the usual one, or any other that the standard allows. */
#include "loop/internal.h"

static void keep_older(const gyre_task **oldest, const gyre_task *task) {
    if (task && (!*oldest || is_older(task, *oldest))) *oldest = task;
}

oldest_tasks gyre_choice_oldest(const timeline *line) {
    oldest_tasks oldest = {0};
    GYRE_LIST_EACH (gyre_loop, loop, &line->loops, sibling) {
        keep_older(&oldest.own, next_timer(loop));
        GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active)
            keep_older(queue->kind == QUEUE_IO               ? &oldest.io
                       : is_quiet_in_turn(first_task(queue)) ? &oldest.quiet
                                                             : &oldest.own,
                       gyre_front_of(queue));
    }
    return oldest;
}

static gyre_time usual_start(const timeline *line) {
    return start_for(line->usual, line->usual->due);
}

/* A task that is out of its usual turn runs as soon as it can, which delays the others least. */
static gyre_time earliest_start(const gyre_task *task) {
    return start_for(task, task->due - task->slack);
}

/* Adds the cost of delaying `delayed` to an option. Returns false if that passes the bound. */
static bool charge(timeline *line, gyre_option *option, const gyre_task *delayed, gyre_time bound) {
    if (!delayed) return true;
    gyre_time end = earliest_start(option->task) + TURN_COST;
    gyre_time lateness = gyre_time_lateness(line, delayed, usual_start(line), end);
    /* Quiet work is named only if nothing that the program sees is about as late. */
    if (lateness >
        option->lateness + (is_quiet_in_turn(delayed) && option->lateness ? GYRE_MS : 0)) {
        option->lateness = lateness;
        option->made_late = delayed;
    }
    if (!lateness || lateness < bound) return true;
    gyre_look_at_refusal(option->task, delayed, bound);
    return false;
}

/* What a chooser may skip comes last, so that the others have the same places either way. */
static bool is_listed_before(const gyre_task *a, const gyre_task *b) {
    if (is_quiet_in_turn(a) != is_quiet_in_turn(b)) return is_quiet_in_turn(b);
    return gyre_usually_precedes(a, b);
}

static void offer(timeline *line, const gyre_task *task, oldest_tasks oldest) {
    if (task == line->usual) return;
    const gyre_chooser *chooser = line->config.chooser;
    /* Idle work waits for quiet work too, and so can tell where that has had its turn. */
    if (chooser->skips_quiet && is_quiet_in_turn(task) && !task->queue->loop->idle.tasks.first)
        return;
    gyre_option option = {.name = option_name(task), .task = task};
    if (!charge(line, &option, oldest.own, chooser->late_bound)) {
        line->status.late_bound_mattered = true;
    } else if (!charge(line, &option, oldest.io, chooser->latency_bound) ||
               !charge(line, &option, oldest.quiet,
                       GYRE_MAX(chooser->late_bound, chooser->latency_bound))) {
        line->status.latency_bound_mattered = true;
    } else if (!GYRE_RESERVE(line->config.allocator, &line->options, line->options.count + 1)) {
        line->out_of_memory = true;
    } else {
        gyre_option *slot = line->options.items + line->options.count++;
        for (; slot > line->options.items + 1 && is_listed_before(task, slot[-1].task); slot--)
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
        offer(loop->line, timer, oldest);
    }
}

static void offer_queues(gyre_loop *loop, oldest_tasks oldest) {
    GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active) {
        if (queue->kind == QUEUE_IO) {
            GYRE_LIST_EACH (gyre_task, io, &queue->tasks, link)
                if (gyre_io_may_run(io)) offer(loop->line, io, oldest);
        } else if (gyre_front_of(queue)) {
            offer(loop->line, first_task(queue), oldest);
        }
    }
}

static void list_options(timeline *line) {
    if (!GYRE_RESERVE(line->config.allocator, &line->options, 1)) {
        line->out_of_memory = true;
        return;
    }
    GYRE_PUSH(line->config.allocator, &line->options,
              (gyre_option){.name = option_name(line->usual), .task = line->usual});
    oldest_tasks oldest = gyre_choice_oldest(line);
    GYRE_LIST_EACH (gyre_loop, loop, &line->loops, sibling) {
        gyre_task *likely = loop->phases ? gyre_phases_likely_task(loop) : NULL;
        if (likely) offer(line, likely, oldest);
        if (loop->phases) continue;
        offer_timers(loop, oldest);
        offer_queues(loop, oldest);
    }
}

static bool chooser_wants_options(const timeline *line) {
    const gyre_chooser *chooser = line->config.chooser;
    return chooser && !chooser->indifferent && line->usual && !line->overlaps &&
           (line->status.pending > 1 || line->status.has_siblings) &&
           !(chooser->skips_quiet && line->usual->flags & TASK_QUIET);
}

void gyre_choice_prepare(timeline *line) {
    if (line->prepared) return;
    line->usual = NULL;
    refresh_now(line);
    GYRE_LIST_EACH (gyre_loop, loop, &line->loops, sibling) {
        gyre_idle_update(loop);
        gyre_task *task = gyre_find_usual(loop);
        if (task && (!line->usual || gyre_usually_precedes(task, line->usual))) line->usual = task;
    }
    line->options.count = 0;
    if (chooser_wants_options(line)) list_options(line);
    line->prepared = true;
}

bool gyre_loop_next_is_choice(gyre_loop *loop) {
    gyre_choice_prepare(loop->line);
    return loop->line->options.count > 1;
}

gyre_task *gyre_choice_make(timeline *line, gyre_time *start) {
    *start = usual_start(line);
    line->status.turn.shared = line->status.turn.held_others_up = false;
    if (line->options.count < 2) return line->usual;
    gyre_chooser *chooser = line->config.chooser;
    gyre_choice choice = {GYRE_CHOICE_TASK, 0, line->options.count, line->options.items};
    const gyre_option *option = &choice.options[chooser->choose(chooser, &choice)];
    if (option->task != line->usual) {
        gyre_time usual = *start;
        *start = earliest_start(option->task);
        gyre_time_add_delay(line, usual, *start + TURN_COST, option->lateness);
        line->status.turn.held_others_up = *start - usual >= GYRE_MS;
    }
    return (gyre_task *)option->task;
}
