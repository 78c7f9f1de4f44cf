/* The loop's time, and the account of how much of it choices have added.
 *
 * A task that waits behind a busy script is not called late: only delay that a choice brought
 * about counts, against the bounds and in reports. */
#include "loop/internal.h"

#define CLOCK_READ_COST ((gyre_time)5)
/* What "as late as is allowed" means when no bound applies. */
#define UNBOUNDED_DELAY (3600000 * GYRE_MS)

gyre_time gyre_loop_now(const gyre_loop *loop) {
    look(loop->line, GYRE_FACET_CLOCK);
    return present_time(loop->line);
}

gyre_time gyre_loop_note_time(const gyre_loop *loop) {
    return loop->line->steady.is_on ? loop->line->steady.now : present_time(loop->line);
}

void gyre_time_wait(timeline *line, gyre_time until) {
    gyre_clock *clock = line->config.clock;
    if (!clock) line->now = GYRE_MAX(line->now, until);
    for (; clock && line->now < until; refresh_now(line)) clock->wait_until(clock, until);
}

void gyre_loop_spend(gyre_loop *loop, gyre_time usual) {
    timeline *line = loop->line;
    if (line->config.clock || line->is_model_1) return;
    if (loop->phases)
        gyre_node_time_was_spent(loop, (line->now + usual) / GYRE_MS - line->now / GYRE_MS);
    line->now += usual;
}

gyre_time gyre_loop_task_time(const gyre_loop *loop) {
    const timeline *line = loop->line;
    return line->running && !line->config.clock ? line->now - line->turn_start - line->turn_delay
                                                : 0;
}

gyre_time gyre_time_delayed(const timeline *line) {
    return line->delays.count ? GYRE_LAST(&line->delays)->total : 0;
}

gyre_time gyre_loop_injected_delay(const gyre_loop *loop) {
    look(loop->line, GYRE_FACET_CLOCK);
    return gyre_time_delayed(loop->line);
}

static gyre_time delay_since(const timeline *line, gyre_time time) {
    size_t low = 0, high = line->delays.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (line->delays.items[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == line->delays.count) return 0;
    const delay *first = &line->delays.items[low];
    return gyre_time_delayed(line) - first->total + first->end - GYRE_MAX(time, first->start);
}

gyre_time gyre_time_lateness(const timeline *line, const gyre_task *task, gyre_time start,
                             gyre_time end) {
    return delay_since(line, task->due) + GYRE_MAX(0, end - GYRE_MAX(start, task->due));
}

void gyre_time_add_delay(timeline *line, gyre_time start, gyre_time end, gyre_time lateness) {
    line->status.lateness = GYRE_MAX(line->status.lateness, lateness);
    delay *last = line->delays.count ? GYRE_LAST(&line->delays) : NULL;
    if (last) start = GYRE_MAX(start, last->end);
    if (end <= start) return;
    delay added = {start, end, gyre_time_delayed(line) + end - start};
    if (last && last->end == start)
        *last = (delay){last->start, end, added.total};
    else if (!GYRE_RESERVE(line->config.allocator, &line->delays, line->delays.count + 1))
        line->out_of_memory = true;
    else
        GYRE_PUSH(line->config.allocator, &line->delays, added);
}

/* How much delay `task` can still bear, in whole milliseconds short of its bound. */
static gyre_time room_for_delay(const timeline *line, const gyre_task *task) {
    const gyre_chooser *chooser = line->config.chooser;
    gyre_time bound = task->queue->kind == QUEUE_IO ? chooser->latency_bound : chooser->late_bound;
    return GYRE_MAX(0, task->due - line->now) + bound - delay_since(line, task->due) - GYRE_MS;
}

/* Node counts whole milliseconds, so a timer that was started late in one can fire early in
 * another. */
static bool may_seem_early(const timeline *line) {
    const gyre_queue *queue = line->running->queue;
    return queue->loop->phases && queue->source == GYRE_SOURCE_TIMER &&
           line->status.time_was_seen && line->now - line->running->due < GYRE_MS;
}

/* Nothing has seen the time in this turn, so the turn can be moved as a whole: that is the same as
 * having started it late. */
static void choose_lateness(timeline *line) {
    const gyre_task *running = line->running;
    oldest_tasks oldest = gyre_choice_oldest(line);
    const gyre_task *affected[] = {running, oldest.own, oldest.io};
    gyre_time now = line->now, amount = UNBOUNDED_DELAY;
    for (size_t i = 0; i < GYRE_COUNT(affected); i++)
        if (affected[i]) amount = GYRE_MIN(amount, room_for_delay(line, affected[i]));

    gyre_option late = {0, running},
                options[3] = {{gyre_mix(task_name(line, running), GYRE_CHOICE_LATENESS), running}};
    for (size_t i = 0; i < GYRE_COUNT(affected); i++) {
        if (!affected[i]) continue;
        gyre_time lateness = gyre_time_lateness(line, affected[i], now, now + amount);
        if (lateness > late.lateness) late = (gyre_option){0, running, lateness, affected[i]};
    }
    size_t count = 1;
    if (amount >= GYRE_MS) options[count++] = late;
    if (may_seem_early(line)) options[count++] = (gyre_option){GYRE_OPTION_EARLY, running};
    gyre_chooser *chooser = line->config.chooser;
    size_t pick =
        count > 1
            ? chooser->choose(chooser, &(gyre_choice){GYRE_CHOICE_LATENESS, 0, count, options})
            : 0;
    line->seems_early = pick && options[pick].name == GYRE_OPTION_EARLY;
    if (!pick || line->seems_early) return;
    gyre_time_add_delay(line, now, now + amount, late.lateness);
    GYRE_LIST_EACH (gyre_loop, loop, &line->loops, sibling) gyre_queues_postpone(loop, amount);
    if (running->queue->kind == QUEUE_IDLE) running->queue->loop->idle_period_end += amount;
    line->turn_delay = amount;
    line->now += amount;
}

static void expose_time(timeline *line) {
    look(line, GYRE_FACET_CLOCK);
    if (line->clock_read || !line->running) return;
    line->clock_read = line->status.turn.shared = true;
    line->first_reading = line->is_model_1 ? line->turn_start : line->now;
    if (line->config.chooser && !line->config.clock && !line->overlaps) choose_lateness(line);
    line->status.time_was_seen = true;
}

static gyre_time as_shown(const timeline *line, gyre_time time) {
    return line->seems_early ? GYRE_MAX(time - (GYRE_MS - CLOCK_READ_COST), line->last_shown)
                             : time;
}

static gyre_time read_clock(gyre_loop *loop, int64_t error_ms) {
    timeline *line = loop->line;
    if (line->config.clock) return refresh_now(line);
    if (line->steady.is_on) {
        line->now += CLOCK_READ_COST;
        return gyre_steady_read(line);
    }
    expose_time(line);
    if (loop->phases) gyre_node_clock_was_seen(loop, error_ms);
    line->last_shown = as_shown(line, line->now);
    line->now += CLOCK_READ_COST;
    return line->last_shown;
}

gyre_time gyre_loop_read_clock(gyre_loop *loop) {
    return read_clock(loop, 0);
}

gyre_time gyre_loop_read_wall_clock(gyre_loop *loop) {
    return read_clock(loop, 1);
}

gyre_time gyre_loop_reveal_time(gyre_loop *loop, gyre_time noted) {
    timeline *line = loop->line;
    if (line->steady.is_on) return noted;
    expose_time(line);
    /* What was noted in this turn before its first reading is as late as the turn. */
    if (noted >= line->turn_start && noted <= line->first_reading) noted += line->turn_delay;
    return noted < line->turn_start ? noted : as_shown(line, noted);
}
