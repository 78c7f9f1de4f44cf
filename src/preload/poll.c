/* The steered loop asks the kernel what is ready. It is told what the schedule allows, or else time
 * jumps. */
#include "preload/branch.h"
#include "preload/choices.h"
#include "preload/held.h"
#include "preload/pauses.h"
#include "preload/pool.h"
#include "preload/system/clock.h"
#include "preload/system/descriptors.h"
#include "preload/system/others.h"

#include <poll.h>

/* So that a chain of immediates reaches a timer. */
#define TURN_COST (10 * US)
enum { TURNS_BETWEEN_RUNNER_NEWS = 1024, MOST_INHERITED = 8 };

uv_loop_t *loop;

typedef struct {
    readiness ready;
    struct epoll_event inherited[MOST_INHERITED]; /* From the runner, or a terminal. */
    int inherited_count;
} news;

static news read_news(struct epoll_event *events, int room, bool has_rival) {
    news found = {{events, .has_rival = has_rival}};
    int count = REAL(epoll_pwait)(loop->backend_fd, events, room - 1, 0, NULL);
    for (int i = 0; i < count; i++) {
        int fd = events[i].data.fd;
        if (fd == loop->async_io_watcher.fd)
            found.ready.is_woken = true;
        else if (descriptor_of(fd)->kind != FD_INHERITED)
            events[found.ready.count++] = events[i];
        else if (found.inherited_count < MOST_INHERITED)
            found.inherited[found.inherited_count++] = events[i];
    }
    return found;
}

/* These come when they will, so they get turns that nothing counts. */
static int deliver_silently(const news *found, struct epoll_event *events) {
    int count = found->inherited_count;
    for (int i = 0; i < count; i++) events[i] = found->inherited[i];
    if (found->ready.is_woken)
        events[count++] = (struct epoll_event){EPOLLIN, {.fd = loop->async_io_watcher.fd}};
    return count;
}

static bool must_really_wait(const others_state *others) {
    /* No branch has yet shown that this test passes on a clock that jumps. */
    if (test.is_open && !world->is_branch &&
        (test.plan.then == GYRE_THEN_STOP_AGAIN || test.plan.then == GYRE_THEN_STOP_AFTER_RUNNER))
        return true;
    return others->keep_real_time || world->outsiders || world->lookups || pool_has_blocked_job() ||
           descriptors_have_bytes_in_flight();
}

/* Lets time pass, up to `until` at most. */
static void wait_until(int64_t until, int poller, const others_state *others) {
    until = GYRE_MIN(until, others->deadline - (others->deadline == NEVER ? 0 : world->lead));
    bool is_real = must_really_wait(others);
    if (until == NEVER && !is_real) branch_hung();
    if (until == NEVER || is_real) {
        int64_t began = real_now(), longest = others->exist || world->lookups ? MS : 50 * MS;
        int64_t duration = GYRE_MAX(GYRE_MIN(until - world->now, longest), 0);
        struct pollfd watched = {held_next_due() == NEVER ? poller : -1, POLLIN};
        ppoll(&watched, 1,
              &(struct timespec){0, watched.fd < 0 ? GYRE_MIN(duration, MS) : duration}, NULL);
        until = GYRE_MIN(until, world->now + real_now() - began);
    }
    clock_advance_to(until);
    others_wake();
}

static int count_turn(int delivered) {
    choices_mark_turn();
    pauses_after_poll(false);
    world->now += TURN_COST;
    branch_count_turn();
    return delivered;
}

static int steer(struct epoll_event *events, int room, int timeout) {
    int64_t deadline = timeout < 0 ? NEVER : world->now + timeout * MS;
    for (bool may_be_early = true;;) {
        others_state others = others_settle();
        branch_check_trouble();
        bool has_rival = !timeout || others.exist;
        if (world->is_virtual && !test.runner_waits) held_gather_jobs(has_rival);
        news found = read_news(events, room, has_rival);
        if (world->is_virtual && !test.runner_waits) held_gather_events(&found.ready);
        if (!world->is_virtual) return 0;
        int count = test.runner_waits ? 0 : held_deliver(&found.ready);
        if (count) return count_turn(count);
        bool is_idle = world->now < deadline || test.runner_waits;
        if (!is_idle && (test.turns + 1) % TURNS_BETWEEN_RUNNER_NEWS) found.inherited_count = 0;
        count = deliver_silently(&found, events);
        if (!is_idle) return count_turn(count);
        if (count) return pauses_after_poll(true), count;
        if (test.runner_waits) {
            real_sleep(200 * US);
            continue;
        }
        int64_t due = held_next_due();
        if (may_be_early && deadline <= GYRE_MIN(due, others.deadline) && deadline != NEVER) {
            int64_t lead = choose(GYRE_OP_EARLY, 0, true);
            may_be_early = false;
            if (!world->is_virtual) return 0;
            if (lead) test.just_late = GYRE_OP_EARLY + 1;
            world->lead += lead;
            deadline -= lead;
        }
        wait_until(GYRE_MIN(due, deadline), loop->backend_fd, &others);
    }
}

/* The loop of spawnSync. It has no choices, but its child needs the time to pass. */
static int wait_for_child(int poller, struct epoll_event *events, int room, int timeout) {
    int64_t deadline = timeout < 0 ? NEVER : world->now + timeout * MS;
    for (;;) {
        others_state others = others_settle();
        int count = REAL(epoll_pwait)(poller, events, room, 0, NULL);
        if (count > 0 || world->now >= deadline) return GYRE_MAX(count, 0);
        others.keep_real_time |= deadline == NEVER && others.deadline == NEVER;
        wait_until(deadline, poller, &others);
    }
}

HOOK int epoll_pwait(int poller, struct epoll_event *events, int room, int timeout,
                     const sigset_t *mask) {
    static bool has_peeked;
    if (!is_conductor) return others_poll(poller, events, room, timeout, mask);
    if (!world->is_virtual) return REAL(epoll_pwait)(poller, events, room, timeout, mask);
    bool is_steered = poller == loop->backend_fd;
    /* To measure idle time, libuv first looks without waiting. */
    has_peeked = is_steered && !has_peeked && !timeout && uv_backend_timeout(loop);
    if (has_peeked) return pauses_after_poll(false), 0;
    clock_forget_readings();
    world->is_conducting = true;
    int count =
        is_steered ? steer(events, room, timeout) : wait_for_child(poller, events, room, timeout);
    world->is_conducting = false;
    if (!is_steered) pauses_after_poll(true);
    /* Control ended in there. libuv takes an empty answer to mean that the time is up. */
    return count || world->is_virtual ? count : fail_with(EINTR);
}
