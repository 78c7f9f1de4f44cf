#include "preload/system/others.h"

#include "preload/system/clock.h"
#include "preload/system/descriptors.h"
#include "wire/processes.h"

#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

/* For how long time waits for something that computes. It may be waiting for time, or for us. */
#define PATIENCE (4 * SECOND)
#define MOMENT (3 * MS)

typedef struct {
    pid_t process, thread;
    int64_t deadline;
} timer;

static timer timers[MOST_SLEEPERS];
static size_t timer_count;
static unsigned settled_at = ~0U; /* In stirs. */
static bool is_restless;
static uint64_t work_done; /* A hash of the processor time of all that the sweep has met. */

bool others_have_children(void) {
    siginfo_t found;
    return waitid(P_ALL, 0, &found, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static sleeper *find_sleeper(pid_t thread) {
    for (sleeper *each = world->sleepers; each < world->sleepers + MOST_SLEEPERS; each++)
        if (each->thread == thread) return each;
    return NULL;
}

/* Linux names the clock of a process, or of one of our own threads, by its id. */
static void add_work(pid_t id, bool is_thread) {
    struct timespec time = {0};
    REAL(clock_gettime)((clockid_t)(~(unsigned)id << 3) | (is_thread ? 6 : 2), &time);
    work_done = gyre_mix(gyre_mix(work_done, (uint64_t)id),
                         (uint64_t)(time.tv_sec * SECOND + time.tv_nsec));
}

/* Returns false at the first thread that is awake. */
static bool sweep(pid_t process, bool with_children, others_state *state) {
    gyre_ids ids = {0};
    if (with_children) gyre_list_children(process, &ids);
    /* A shell that waits for Node is as good as Node. */
    bool is_paced = ids.count || process == world->conductor;
    for (size_t i = 0; i < ids.count; i++)
        if (!sweep(ids.items[i], true, state)) return false;
    gyre_list_threads(process, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        pid_t thread = ids.items[i];
        if (thread == world->conductor) continue;
        if (gyre_thread_is_awake(process, thread)) return false;
        if (state->exist && process == world->conductor) add_work(thread, true);
        const sleeper *found = find_sleeper(thread);
        if (!found) continue;
        is_paced |= thread == process;
        if (found->deadline == NEVER || timer_count == MOST_SLEEPERS) continue;
        timers[timer_count++] = (timer){process, thread, found->deadline};
    }
    if (process != world->conductor) add_work(process, false);
    state->keep_real_time |= !is_paced && !gyre_process_has_ended(process);
    return true;
}

static void sweep_until_calm(bool has_children, others_state *state) {
    static uint64_t work_at_rest;
    int64_t began = real_now();
    /* One thread may wake another behind the sweep, and then sleep itself, with no stir. So workers
     * and children must be asleep twice, and have done no work in between. */
    for (int calm = 0; calm < 1 + state->exist;) {
        uint64_t work_before = work_done;
        work_done = 0;
        if (has_children) others_have_children(); /* This waits for a death to be signalled. */
        settled_at = world->stirs;
        timer_count = state->keep_real_time = 0;
        bool is_calm = sweep(world->conductor, has_children, state) && !clock_has_napper() &&
                       settled_at == world->stirs;
        calm = !is_calm ? 0 : work_done == work_before ? calm + 1 : 1;
        /* A child that sleeps outside its loop may only be backing off from a lock, for a moment.
         */
        if (calm == 2 && state->keep_real_time && work_done != work_at_rest && !is_restless) {
            work_at_rest = work_done;
            calm = 1;
            real_sleep(MOMENT);
        }
        if (is_calm && real_now() < began + PATIENCE) continue;
        int64_t waited = real_now() - began;
        if (is_restless || waited > PATIENCE) {
            is_restless = state->keep_real_time = true;
            return;
        }
        if (waited < 200 * US)
            sched_yield();
        else
            real_sleep(GYRE_MIN(waited / 8, MS));
    }
    is_restless = false;
}

others_state others_settle(void) {
    bool has_children = others_have_children();
    others_state state = {has_children || descriptors_count_workers(), false, NEVER};
    if (state.exist || is_restless || settled_at != world->stirs)
        sweep_until_calm(has_children, &state);
    /* Without workers, the only other timers are V8's own. */
    for (size_t i = 0; state.exist && i < timer_count; i++)
        state.deadline = GYRE_MIN(state.deadline, timers[i].deadline);
    return state;
}

void others_wake(void) {
    for (size_t i = 0; i < timer_count; i++)
        if (timers[i].deadline <= world->now + world->lead) {
            timers[i].deadline = NEVER;
            world_stir();
            REAL(syscall)(SYS_tgkill, timers[i].process, timers[i].thread, WAKE_SIGNAL);
        }
}

void others_forget(void) {
    for (size_t i = 0; i < MOST_SLEEPERS; i++) world->sleepers[i].thread = 0;
    timer_count = is_restless = 0;
    world_stir();
}

/* A thread that was killed in its sleep still has its slot. */
static sleeper *take_slot(pid_t thread) {
    for (int round = 0; round < 2; round++)
        for (sleeper *each = world->sleepers; each < world->sleepers + MOST_SLEEPERS; each++) {
            int holder = round ? each->thread : 0;
            if (holder && sched_getscheduler(holder) >= 0) continue;
            if (atomic_compare_exchange_strong(&each->thread, &holder, thread)) return each;
        }
    return NULL;
}

static void wake_up(int number) {}

int others_poll(int poller, struct epoll_event *events, int room, int timeout,
                const sigset_t *mask) {
    static bool can_be_woken;
    clock_forget_readings();
    if (!timeout || !world->is_shared)
        return REAL(epoll_pwait)(poller, events, room, timeout, mask);
    if (!can_be_woken)
        can_be_woken = !sigaction(
            WAKE_SIGNAL, &(struct sigaction){.sa_handler = wake_up, .sa_flags = SA_RESTART}, NULL);
    sigset_t wake, before, during;
    sigemptyset(&wake);
    sigaddset(&wake, WAKE_SIGNAL);
    REAL(pthread_sigmask)(SIG_BLOCK, &wake, &before);
    during = mask ? *mask : before;
    sigdelset(&during, WAKE_SIGNAL);
    bool is_virtual = world->is_virtual;
    int64_t deadline = timeout < 0 ? NEVER : world->now + world->lead + timeout * MS;
    pid_t self = (pid_t)REAL(syscall)(SYS_gettid);
    sleeper *slot = take_slot(self);
    if (slot) slot->deadline = is_virtual || timeout < 0 ? deadline : 0;
    int ready = REAL(epoll_pwait)(poller, events, room, timeout, &during), error = errno;
    if (slot) atomic_compare_exchange_strong(&slot->thread, &self, 0);
    world_stir();
    REAL(pthread_sigmask)(SIG_SETMASK, &before, NULL);
    /* Script may be blocked until this thread acts, as in Atomics.wait. */
    if (!ready && is_virtual && !world->is_conducting && !world->is_debugged &&
        !gyre_thread_is_awake(world->conductor, world->conductor))
        clock_advance_to(deadline);
    errno = error;
    return ready;
}
