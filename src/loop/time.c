/* The loop's time, and the account of how much of it choices have added.
 *
 * A task that waits behind a busy script is not called late: only delay that a choice brought
 * about counts, against the bounds and in reports. */
#include "loop/internal.h"

#define CLOCK_READ_COST ((gyre_time)5)
/* What "as late as is allowed" means when no bound applies. */
#define UNBOUNDED_DELAY (3600000 * GYRE_MS)

gyre_time gyre_loop_now(const gyre_loop *loop) {
    gyre_clock *clock = loop->config.clock;
    return clock ? clock->now(clock) : loop->now;
}

void gyre_time_wait(gyre_loop *loop, gyre_time until) {
    gyre_clock *clock = loop->config.clock;
    if (!clock) loop->now = GYRE_MAX(loop->now, until);
    for (; clock && loop->now < until; refresh_now(loop)) clock->wait_until(clock, until);
}

gyre_time gyre_time_delayed(const gyre_loop *loop) {
    return loop->delays.count ? GYRE_LAST(&loop->delays)->total : 0;
}

static gyre_time delay_since(const gyre_loop *loop, gyre_time time) {
    size_t low = 0, high = loop->delays.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (loop->delays.items[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == loop->delays.count) return 0;
    const delay *first = &loop->delays.items[low];
    return gyre_time_delayed(loop) - first->total + first->end - GYRE_MAX(time, first->start);
}

gyre_time gyre_time_lateness(const gyre_loop *loop, const gyre_task *task, gyre_time start,
                             gyre_time end) {
    return delay_since(loop, task->due) + GYRE_MAX(0, end - GYRE_MAX(start, task->due));
}

void gyre_time_add_delay(gyre_loop *loop, gyre_time start, gyre_time end, gyre_time lateness) {
    loop->status.lateness = GYRE_MAX(loop->status.lateness, lateness);
    delay *last = loop->delays.count ? GYRE_LAST(&loop->delays) : NULL;
    if (last) start = GYRE_MAX(start, last->end);
    if (end <= start) return;
    delay added = {start, end, gyre_time_delayed(loop) + end - start};
    if (last && last->end == start)
        *last = (delay){last->start, end, added.total};
    else if (!GYRE_RESERVE(loop->config.allocator, &loop->delays, loop->delays.count + 1))
        loop->out_of_memory = true;
    else
        GYRE_PUSH(loop->config.allocator, &loop->delays, added);
}

/* How much delay `task` can still bear, in whole milliseconds short of its bound. */
static gyre_time room_for_delay(const gyre_loop *loop, const gyre_task *task) {
    const gyre_chooser *chooser = loop->config.chooser;
    gyre_time bound = task->queue->kind == QUEUE_IO ? chooser->latency_bound : chooser->late_bound;
    return GYRE_MAX(0, task->due - loop->now) + bound - delay_since(loop, task->due) - GYRE_MS;
}

/* Nothing has seen the time in this turn, so the turn can be moved as a whole: that is the same as
 * having started it late. */
static void choose_lateness(gyre_loop *loop) {
    const gyre_task *running = loop->running;
    oldest_tasks oldest = gyre_choice_oldest(loop);
    const gyre_task *affected[] = {running, oldest.own, oldest.io};
    gyre_time now = loop->now, amount = UNBOUNDED_DELAY;
    for (size_t i = 0; i < GYRE_COUNT(affected); i++)
        if (affected[i]) amount = GYRE_MIN(amount, room_for_delay(loop, affected[i]));
    if (amount < GYRE_MS) return;

    gyre_option options[] = {{gyre_mix(running->name, GYRE_CHOICE_LATENESS), running},
                             {0, running}};
    for (size_t i = 0; i < GYRE_COUNT(affected); i++) {
        if (!affected[i]) continue;
        gyre_time lateness = gyre_time_lateness(loop, affected[i], now, now + amount);
        if (lateness > options[1].lateness)
            options[1] = (gyre_option){0, running, lateness, affected[i]};
    }
    gyre_chooser *chooser = loop->config.chooser;
    if (chooser->choose(chooser, &(gyre_choice){GYRE_CHOICE_LATENESS, 0, 2, options}) == 0) return;
    gyre_time_add_delay(loop, now, now + amount, options[1].lateness);
    gyre_queues_postpone(loop, amount);
    if (running->queue->kind == QUEUE_IDLE) loop->idle_period_end += amount;
    loop->turn_delay = amount;
    loop->now += amount;
}

static void expose_time(gyre_loop *loop) {
    if (loop->clock_read || !loop->running) return;
    loop->clock_read = true;
    if (loop->config.chooser && !loop->config.clock) choose_lateness(loop);
}

gyre_time gyre_loop_read_clock(gyre_loop *loop) {
    if (loop->config.clock) return refresh_now(loop);
    expose_time(loop);
    gyre_time now = loop->now;
    loop->now += CLOCK_READ_COST;
    return now;
}

gyre_time gyre_loop_reveal_time(gyre_loop *loop, gyre_time noted) {
    expose_time(loop);
    /* Until the first reading, everything noted in a turn has the time at which it started. */
    return noted == loop->turn_start ? noted + loop->turn_delay : noted;
}
