/* Each structure is copied, the fields that are known here are taken out of the copy, and the rest
 * goes into the state as it is. So a new field is safe. A new use of a known one must look at its
 * facet; see internal.h. */
#include "loop/describe.h"

#include "loop/internal.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TASKS = 1024, MOST_TASKS_RANKED = 32 };
#define SECOND (1000 * GYRE_MS)

#define ADD(facet, number) \
    gyre_digest_add(&to->print.facets[GYRE_FACET_##facet], (uint64_t)(number))
#define CLEAR(field) memset(&(field), 0, sizeof(field))

static void add(gyre_describer *to, uint64_t number) {
    gyre_digest_add(&to->print.core, number);
}

static void claim_tasks(gyre_describer *to, const gyre_queue *queue) {
    to->claim(to, queue);
    GYRE_LIST_EACH (const gyre_task, task, &queue->tasks, link) to->claim(to, task);
}

bool gyre_loop_claim_state(gyre_loop *first, gyre_describer *to, gyre_loop_description *out) {
    timeline *line = first->line;
    if (line->running || line->config.clock || !line->config.chooser ||
        line->status.pending > MOST_TASKS ||
        !GYRE_RESERVE(out->allocator, &out->tasks, line->status.pending))
        return false;
    to->claim(to, line);
    to->claim(to, line->delays.items);
    to->claim(to, line->options.items);
    GYRE_LIST_EACH (gyre_loop, loop, &line->loops, sibling) {
        if (loop->microtasks.count || loop->ticks.count || loop->after_checkpoint.count)
            return false;
        const void *own[] = {loop,
                             loop->microtasks.ring,
                             loop->ticks.ring,
                             loop->after_checkpoint.ring,
                             loop->timer_lists.slots,
                             loop->timer_heap.items,
                             loop->short_lists.items,
                             loop->timers_by_timeout.items};
        for (size_t i = 0; i < GYRE_COUNT(own); i++) to->claim(to, own[i]);
        GYRE_LIST_EACH (const gyre_queue, queue, &loop->active, active) claim_tasks(to, queue);
        GYRE_EACH (gyre_queue *, list, &loop->timers_by_timeout) claim_tasks(to, *list);
        if (loop->phases) gyre_phases_claim(loop, to);
    }
    return true;
}

/* Tasks */

static bool is_in_any_order(const gyre_queue *queue) {
    return queue->kind == QUEUE_IO && !queue->loop->phases;
}

/* Of the order in which tasks were added, only that within one of these matters... */
static uint64_t line_of(const gyre_task *task) {
    const gyre_queue *queue = task->queue;
    uint64_t which = queue->kind == QUEUE_TIMERS ? (uint64_t)1 << 32 | queue->timers.group
                     : queue->is_extra           ? (uint64_t)2 << 32 | queue->number
                                                 : queue->source;
    return (uint64_t)queue->loop->info.number << 34 | which;
}

/* ...and how many of its source's tasks each piece of I/O must wait for. */
static uint64_t count_older(const gyre_task *io) {
    uint64_t count = 0;
    GYRE_LIST_EACH (const gyre_queue, queue, &io->queue->loop->active, active) {
        if (queue->source != io->queue->source || queue->kind == QUEUE_IO || queue->is_extra)
            continue;
        GYRE_LIST_EACH (const gyre_task, task, &queue->tasks, link)
            count += task->order < io->order;
    }
    return count;
}

static _Thread_local const gyre_loop_description *in_hand;

static void add_task(gyre_describer *to, const void *item) {
    const gyre_task *task = item;
    const gyre_queue *queue = task->queue;
    const gyre_loop *loop = queue->loop;
    to->add_claimed(to, task);
    add(to, line_of(task));
    if (queue->is_extra) to->add_claimed(to, queue);
    add(to, queue->kind == QUEUE_TIMERS ? (uint64_t)queue->timers.timeout_ms << 8 | queue->source
            : queue->is_extra           ? queue->source
                                        : (uint64_t)((const char *)queue - (const char *)loop));
    if (is_in_any_order(queue)) add(to, count_older(task));
    if (queue->kind == QUEUE_IDLE) add(to, task->order < loop->idle_before);
    if (loop->phases) add(to, gyre_phases_would_take(task));
    if (in_hand->tag && !loop->phases) add(to, in_hand->tag(in_hand->context, option_name(task)));

    /* The slack of I/O and of a frame is about the time that it takes. */
    named_task rest = *(const named_task *)task;
    CLEAR(rest.task.link), CLEAR(rest.task.queue), CLEAR(rest.task.work), CLEAR(rest.task.due);
    CLEAR(rest.task.order), CLEAR(rest.task.generation), CLEAR(rest.name);
    if (queue->kind == QUEUE_TIMERS || queue->kind == QUEUE_FRAME || queue->kind == QUEUE_IDLE)
        CLEAR(rest.task.slack);
    else if (!loop->phases)
        rest.task.slack = (uint32_t)gyre_longest_wait_for(task);
    if (loop->phases) CLEAR(rest.task.slip);
    to->add_words(to, &rest, sizeof rest);
    to->add_work(to, task->work.type, task->work.data);
}

static int compare_tasks(const void *left, const void *right) {
    const gyre_task *a = *(const gyre_task *const *)left, *b = *(const gyre_task *const *)right;
    if (line_of(a) != line_of(b)) return line_of(a) < line_of(b) ? -1 : 1;
    if (a->order != b->order) return a->order < b->order ? -1 : 1;
    return 0;
}

static void list_tasks(gyre_loop_description *out, const gyre_queue *queue) {
    GYRE_LIST_EACH (const gyre_task, task, &queue->tasks, link)
        out->tasks.items[out->tasks.count++] = task;
}

/* A queue is not always in the order of its tickets, so each task is also told by its place. */
static void add_ordered_tasks(timeline *line, gyre_describer *to, gyre_loop_description *out) {
    GYRE_LIST_EACH (gyre_loop, loop, &line->loops, sibling) {
        GYRE_LIST_EACH (const gyre_queue, queue, &loop->active, active)
            if (!is_in_any_order(queue)) list_tasks(out, queue);
        GYRE_EACH (gyre_queue *, list, &loop->timers_by_timeout) list_tasks(out, *list);
    }
    const void **tasks = out->tasks.items;
    size_t count = out->tasks.count;
    if (count > 1) qsort(tasks, count, sizeof *tasks, compare_tasks);
    add(to, count);
    for (size_t i = 0; i < count; i++) {
        const gyre_task *task = tasks[i], *before = task_before(task);
        size_t at = i;
        if (before && !(i && tasks[--at] == before))
            for (at = 0; tasks[at] != before;) at++;
        add(to, (uint64_t)(i - at) << 1 | (i && !compare_tasks(&tasks[i - 1], &tasks[i])));
        add_task(to, task);
    }
}

static void add_times_of_tasks(timeline *line, gyre_describer *to, gyre_loop_description *out) {
    GYRE_EACH (const void *, item, &out->tasks) {
        const gyre_task *task = *item;
        uint64_t rank = task->order;
        if (out->tasks.count <= MOST_TASKS_RANKED) {
            rank = 0;
            GYRE_EACH (const void *, other, &out->tasks) {
                const gyre_task *rival = *other;
                rank += rival->due == task->due && rival->order < task->order;
            }
        }
        ADD(LATENESS, rank << 40 ^ (uint64_t)task->queue->rank << 32 ^ task->slack);
        ADD(LATENESS, task->due - line->now);
        ADD(LATENESS, gyre_time_lateness(line, task, 0, 0));
        ADD(CLOCK, task->generation << 8 | task->slip);
        ADD(HISTORY, task->order);
        ADD(HISTORY, task_name(line, task));
        out->moment.generation = GYRE_MAX(out->moment.generation, task->generation);
        if (task->queue->kind != QUEUE_TIMERS) continue;
        gyre_time started = task->due - task->slack - task->queue->timers.timeout_ms * GYRE_MS;
        out->moment.timer_age = GYRE_MAX(out->moment.timer_age, line->now - started);
    }
}

/* Loops */

_Static_assert((sizeof(gyre_loop) - offsetof(gyre_loop, sources)) % sizeof(gyre_queue) == 0,
               "only queues may lie among a loop's queues, which are told by their tasks");

static void add_loop(gyre_loop *loop, gyre_describer *to, const gyre_loop_description *out) {
    const timeline *line = loop->line;
    ADD(LATENESS, GYRE_MAX(loop->busy_until - line->now, 0));
    ADD(LATENESS, loop->passing_over_since < 0 ? -1 : line->now - loop->passing_over_since);
    const gyre_task *timer = next_timer(loop);
    bool is_blocked = timer && timer->due <= loop->blocked.until;
    ADD(LATENESS, is_blocked
                      ? (line->now - loop->blocked.from) << 32 ^ (line->now - loop->blocked.until)
                      : 0);
    ADD(PHASE, loop->last_frame ? line->now - loop->last_frame : -1 - line->now);
    ADD(PHASE, GYRE_MAX(loop->idle_period_end - line->now, 0));
    ADD(PHASE, loop->hidden ? line->now % SECOND : 0);
    ADD(CLOCK, loop->idle_period_end);
    ADD(HISTORY, loop->last_turn_name);
    to->add_claimed(to, loop);
    if (loop->phases) gyre_phases_describe(loop, to);
    if (loop->phases && out->tag)
        add(to, out->tag(out->context, gyre_mix(loop->last_turn_name, loop->info.number)));

    enum { QUEUES = offsetof(gyre_loop, sources) };
    gyre_loop rest;
    memcpy(&rest, loop, QUEUES);
    CLEAR(rest.line), CLEAR(rest.phases), CLEAR(rest.sibling), CLEAR(rest.info.name);
    CLEAR(rest.last_turn_name), CLEAR(rest.busy_until), CLEAR(rest.passing_over_since);
    CLEAR(rest.microtasks), CLEAR(rest.ticks), CLEAR(rest.after_checkpoint), CLEAR(rest.active);
    CLEAR(rest.timer_lists), CLEAR(rest.timer_heap), CLEAR(rest.timers_by_timeout);
    CLEAR(rest.last_frame), CLEAR(rest.idle_period_end), CLEAR(rest.idle_before);
    CLEAR(rest.usual_is_oldest), CLEAR(rest.blocked), CLEAR(rest.short_lists);
    to->add_words(to, &rest, QUEUES);
}

static void add_timeline(const timeline *line, gyre_describer *to) {
    for (size_t i = line->delays.count; i-- && line->delays.items[i].end > line->now;) {
        ADD(LATENESS, GYRE_MAX(line->delays.items[i].start - line->now, 0));
        ADD(LATENESS, line->delays.items[i].end - line->now);
    }
    const gyre_time times[] = {line->now, gyre_time_delayed(line), line->last_shown,
                               line->stopwatch_start, line->status.time_was_seen};
    for (size_t i = 0; i < GYRE_COUNT(times); i++) ADD(CLOCK, times[i]);
    ADD(TURNS, line->status.turns);
    ADD(HISTORY, line->next_order);
    to->add_claimed(to, line);

    timeline rest = *line;
    gyre_loop_status *status = &rest.status;
    CLEAR(status->turns), CLEAR(status->microtasks), CLEAR(status->lateness), CLEAR(status->turn);
    CLEAR(status->late_bound_mattered), CLEAR(status->latency_bound_mattered);
    CLEAR(status->timing_was_fixed), CLEAR(status->time_was_seen);
    CLEAR(rest.config); /* Its padding holds whatever was on the caller's stack. */
    add(to, (uint64_t)line->config.horizon);
    to->add_words(to, &line->config.chooser, sizeof line->config.chooser);
    CLEAR(rest.loops), CLEAR(rest.now), CLEAR(rest.delays), CLEAR(rest.last_shown);
    CLEAR(rest.next_order), CLEAR(rest.looks), CLEAR(rest.span), CLEAR(rest.stopwatch_start);
    /* These are of the last turn, or follow from the rest. */
    CLEAR(rest.turn_start), CLEAR(rest.turn_delay), CLEAR(rest.seems_early);
    CLEAR(rest.first_reading), CLEAR(rest.has_named), CLEAR(rest.steady.readings);
    CLEAR(rest.turn_first_order), CLEAR(rest.name_counters), CLEAR(rest.overlap);
    CLEAR(rest.clock_read), CLEAR(rest.usual), CLEAR(rest.options), CLEAR(rest.prepared);
    if (!line->loops.first || !GYRE_CONTAINER(line->loops.first, gyre_loop, sibling)->phases)
        CLEAR(rest.longest_io);
    to->add_words(to, &rest, sizeof rest);
}

void gyre_loop_add_state(gyre_loop *first, gyre_describer *to, gyre_loop_description *out) {
    timeline *line = first->line;
    gyre_time time = line->now - gyre_time_delayed(line), busy = 0;
    in_hand = out;
    out->tasks.count = 0;
    out->moment = (gyre_moment){line->status.turns, .span = line->span};
    add_timeline(line, to);
    GYRE_LIST_EACH (gyre_loop, loop, &line->loops, sibling) {
        add_loop(loop, to, out);
        busy = GYRE_MAX(busy, loop->busy_until - line->now);
    }
    add_ordered_tasks(line, to, out);
    size_t ordered = out->tasks.count;
    GYRE_LIST_EACH (gyre_loop, loop, &line->loops, sibling)
        GYRE_LIST_EACH (const gyre_queue, queue, &loop->active, active)
            if (is_in_any_order(queue)) list_tasks(out, queue);
    to->add_set(to, out->tasks.items + ordered, out->tasks.count - ordered, add_task);
    add_times_of_tasks(line, to, out);
    out->moment.time = time + busy;
    out->moment.timer_age += busy;
    out->moment.stopwatch = time + busy - line->stopwatch_start;
}
