#include "preload/branch.h"

#include "preload/choices.h"
#include "preload/held.h"
#include "preload/pauses.h"
#include "preload/system/clock.h"
#include "preload/system/copying.h"
#include "preload/system/others.h"
#include "preload/system/threads.h"
#include "preload/v8.h"
#include "wire/channel.h"
#include "wire/processes.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

/* An interval that outlives the tests would otherwise spin for as long as the process lasts. */
enum { TURNS_BETWEEN_TESTS = 20000, MOST_LATER_TESTS = 8, TESTS_FOR_LEFTOVERS = 2 };

static int channel = -1;
static bool is_controlled;
static int later_tests; /* That a branch has gone on to. */
static int64_t closed_at, first_leftovers;

bool branch_connect(void) {
    struct sockaddr_un address = {AF_UNIX};
    if (channel >= 0) return true;
    if (snprintf(address.sun_path, sizeof address.sun_path, "%s/" GYRE_SOCKET_FILE, run_folder) >=
        (int)sizeof address.sun_path)
        return false;
    channel = keep_descriptor(REAL(socket)(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    pid_t self = getpid();
    return REAL(connect)(channel, (struct sockaddr *)&address, sizeof address) == 0 &&
           gyre_say_to(channel, GYRE_SAY_STARTED, &self, sizeof self, -1);
}

void branch_send_event(const char *texts, size_t length) {
    if (world->is_branch) branch_check_trouble(); /* A failure that we have caused is no result. */
    gyre_event_time time = {(world->now - test.began) / US, test.added / US};
    gyre_say_parts(channel, GYRE_SAY_EVENT,
                   (struct iovec[]){{&time, sizeof time}, {(void *)texts, length}}, -1);
}

static void say_ended(int to, gyre_live_ending ending, const char *reason) {
    gyre_end end = {ending,          test.applied, world->changed_files, test.turns,
                    first_leftovers, v8_collected, world->saw_file_times};
    snprintf(end.reason, sizeof end.reason, "%s", reason);
    gyre_say_to(to, GYRE_SAY_ENDED, &end, sizeof end, -1);
}

/* Nothing may change a file once gyre has heard of the end, as it then undoes the journal. */
static _Noreturn void end_branch(gyre_live_ending ending) {
    world->is_ending = true;
    if (others_have_children()) gyre_kill_descendants(getpid());
    size_t count, length;
    const gyre_met *log = choices_log(&count);
    const char *output = copying_output(&length);
    gyre_say_to(channel, GYRE_SAY_LOG, log, count * sizeof *log, -1);
    if (length) gyre_say_to(channel, GYRE_SAY_OUTPUT, output, length, -1);
    if (world->trouble) ending = world->trouble;
    /* A later test that cannot run here takes nothing from what came before it. */
    bool is_spared =
        later_tests && (ending == GYRE_ENDED_OUTSIDE || ending == GYRE_ENDED_NEEDS_RUNNER);
    say_ended(channel, is_spared ? GYRE_ENDED_WHOLE : ending, world->reason);
    _exit(0);
}

static void run_free(void) {
    if (!world->is_virtual) return;
    clock_set_virtual(false);
    held_let_go();
}

void branch_set_control(bool is_on) {
    if (!is_on && world->is_branch) end_branch(GYRE_ENDED_WHOLE);
    if (is_on && !world->is_virtual) clock_set_virtual(true);
    if (!is_on) run_free();
    if (is_on && !is_controlled) clock_set_date();
    is_controlled = is_on;
}

void branch_open_test(void) {
    branch_set_control(true);
    /* Whatever came before, a test starts at the same point of a millisecond. */
    clock_advance_to((world->now + MS - 1) / MS * MS);
    if (world->is_branch) return;
    world->trouble = GYRE_ENDED_WHOLE;
    test = (test_state){.plan.then = test.plan.then == GYRE_THEN_REPLAY ? GYRE_THEN_REPLAY : 0,
                        .is_open = true,
                        .wants_stop = true,
                        .began = world->now,
                        .runner_waits = test.runner_waits};
    pauses_open_test();
}

void branch_close_test(int64_t leftovers, bool must_end) {
    test.is_open = false;
    if (!world->is_branch) {
        test.turns = 0;
        if (is_controlled && !world->is_virtual) clock_set_virtual(true);
        return;
    }
    if (!later_tests++) {
        closed_at = world->now;
        first_leftovers = leftovers;
    }
    bool differs = test.plan.count && first_leftovers > test.plan.leftovers &&
                   later_tests <= TESTS_FOR_LEFTOVERS &&
                   world->now - closed_at < test.plan.reach * US;
    if (must_end || later_tests > MOST_LATER_TESTS || !(differs || held_has_late_work()))
        end_branch(GYRE_ENDED_WHOLE);
}

void branch_wait_for_runner(bool is_waiting) {
    if (is_waiting && world->is_branch) end_branch(GYRE_ENDED_NEEDS_RUNNER);
    test.runner_waits += is_waiting ? 1 : -1;
    test.wants_stop |= test.stops_after_runner && !test.runner_waits;
}

void branch_count_turn(void) {
    test.turns++;
    if (world->is_branch && test.turns > test.plan.most_turns) end_branch(GYRE_ENDED_ENDLESS);
    if (!world->is_branch && !test.is_open && test.turns > TURNS_BETWEEN_TESTS) run_free();
}

void branch_check_trouble(void) {
    if (!world->trouble) return;
    if (world->is_branch) end_branch(world->trouble);
    if (test.is_open && !world->is_offline) {
        gyre_say_to(channel, GYRE_SAY_FREED, world->reason, strlen(world->reason) + 1, -1);
        test.wants_stop = false;
        run_free();
    }
    world->trouble = GYRE_ENDED_WHOLE;
}

void branch_hung(void) {
    if (world->is_branch) end_branch(GYRE_ENDED_HUNG);
    if (test.plan.then != GYRE_THEN_REPLAY || !test.is_open) return;
    test.plan.then = GYRE_THEN_GO_ON;
    say_ended(channel, GYRE_ENDED_HUNG, "");
}

static void become_branch(const gyre_plan *plan, int new_channel) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    close(channel);
    channel = keep_descriptor(new_channel);
    pid_t self = getpid();
    gyre_say_to(channel, GYRE_SAY_STARTED, &self, sizeof self, -1);
    test.plan = *plan;
    choices_start_log();
    if (!world_take_over()) _exit(1);
    world->is_branch = world->is_offline = world->is_journalled = true;
    world->has_neighbours = plan->has_neighbours;
    world->journal = plan->journal;
    world->saved_count = 0;
    world->fresh_count = 0;
    world->outsiders = 0;
    world->changed_files = false;
    world->saw_file_times = false;
    others_forget();

    threads_keep_to(plan->processor);
    if (!copying_renew() || !threads_revive()) {
        world_trouble(GYRE_ENDED_UNCOPIED, errno, "a copy of its process could not be made: %m");
        end_branch(GYRE_ENDED_UNCOPIED);
    }
    v8_enter_branch();
}

/* Returns why the process cannot be forked, or NULL. */
static const char *prepare(void) {
    if (others_settle().keep_real_time && world->is_branch) return "it is waiting for real time";
    if (!threads_park()) return "one of its threads could not be stopped";
    world_remember();
    return copying_survey();
}

static void reap(int options) {
    while (waitpid(-1, NULL, __WCLONE | options) > 0) continue;
}

static void follow(const gyre_plan *plan) {
    test.plan = *plan;
    test.wants_stop = plan->then == GYRE_THEN_STOP_AGAIN;
    test.stops_after_runner = plan->then == GYRE_THEN_STOP_AFTER_RUNNER;
    if (plan->then == GYRE_THEN_RUN_FREE || plan->then == GYRE_THEN_RUN_TODAY) run_free();
    if (plan->then == GYRE_THEN_RUN_TODAY) clock_set_date();
}

void branch_stop(bool may_collect) {
    branch_check_trouble();
    if (!world->is_virtual) return;
    bool was_conducting = atomic_exchange(&world->is_conducting, true), is_prepared = false;
    const char *problem = NULL;
    int error = errno, passed;
    test.wants_stop = test.stops_after_runner = false;
    gyre_say_to(channel, GYRE_SAY_STOPPED, NULL, 0, -1);
    for (gyre_plan plan;;) {
        gyre_header header;
        if (!gyre_hear_header(channel, &header, &passed) ||
            !gyre_hear_bytes(channel, &plan, header.length))
            _exit(1); /* gyre has gone. */
        if (header.what == GYRE_SAY_GO) {
            if (!world->is_branch) reap(0);
            if (is_prepared) threads_release();
            follow(&plan);
            break;
        }
        reap(WNOHANG);
        if (header.what != GYRE_SAY_BRANCH) continue;
        if (plan.collect && may_collect) {
            if (is_prepared) threads_release();
            is_prepared = false;
            v8_collect(plan.collect);
        }
        if (!is_prepared) problem = prepare();
        is_prepared = true;
        pid_t child = problem ? -1 : threads_fork(world->is_branch);
        if (!child) {
            become_branch(&plan, passed);
            break;
        }
        if (child < 0)
            say_ended(passed, GYRE_ENDED_UNCOPIED,
                      problem ? problem : "its process could not be forked");
        close(passed);
    }
    world->is_conducting = was_conducting;
    errno = error;
}
