#include "host/lookahead.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* It is counted in tasks and steps, so that it reaches as far on every machine. */
enum { LEAST_TASKS = 10000, TIMES_THE_TASKS_SO_FAR = 5, STEPS_PER_TASK = 1000 };
enum { MOST_TASKS_TO_A_TIMER = 2000000 };
/* Unusual choices may still put the end off a little. */
#define MARGIN (10000 * GYRE_MS)

/* Only the copy uses this. */
static struct {
    const gyre_loop *loop;
    gyre_time *end;
} copy;

static _Noreturn void end_here(void) {
    *copy.end = gyre_loop_now(copy.loop);
    _exit(0);
}

static void print_nothing(gyre_sink *sink, gyre_stream stream, const char *text, size_t length) {}
static void say_nothing(gyre_sink *sink, const char *text) {}

static void end_at_failure(gyre_sink *sink, const char *summary, const char *report) {
    end_here();
}

static void give_up_at_failure(gyre_sink *sink, const char *summary, const char *report) {
    _exit(0);
}

static size_t choose_usual(gyre_chooser *chooser, const gyre_choice *choice) {
    return 0;
}

/* A timer that is waiting may be what ends the program, so it is reached if the pace so far allows.
 */
static uint64_t tasks_to_try(const gyre_loop *loop, uint64_t limit) {
    uint64_t turns = gyre_loop_status_of(loop)->turns;
    gyre_time per_task = gyre_loop_now(loop) / (gyre_time)turns + 1;
    gyre_time reach =
        GYRE_MIN(per_task, GYRE_FOREVER / MOST_TASKS_TO_A_TIMER) * MOST_TASKS_TO_A_TIMER;
    uint64_t to_timer = (uint64_t)(gyre_loop_last_timer_by(loop, reach) / per_task);
    uint64_t most = GYRE_MAX(LEAST_TASKS, TIMES_THE_TASKS_SO_FAR * turns) + to_timer + to_timer / 8;
    return GYRE_MIN(most, limit - GYRE_MIN(limit, turns + 1));
}

static _Noreturn void go_on(gyre_loop *loop, const gyre_guard *guard, const gyre_program *program,
                            const gyre_world_hooks *hooks) {
    /* One that keeps failing would move the horizon for ever. */
    bool was_moved = gyre_loop_horizon(loop) != program->horizon;
    *hooks->sink = (gyre_sink){print_nothing, was_moved ? give_up_at_failure : end_at_failure,
                               say_nothing, say_nothing};
    if (hooks->chooser) {
        hooks->chooser->choose = choose_usual;
        hooks->chooser->indifferent = true;
    }
    gyre_loop_set_horizon(loop, GYRE_FOREVER);
    uint64_t most = tasks_to_try(loop, program->limits.tasks);
    for (uint64_t done = 0; done < most; done += 1 + gyre_guard_steps(guard, loop) / STEPS_PER_TASK)
        if (gyre_loop_step(loop) != GYRE_STEP_RAN) end_here();
    _exit(0);
}

bool gyre_look_ahead(gyre_loop *loop, const gyre_guard *guard, const gyre_program *program,
                     const gyre_world_hooks *hooks) {
    if (!program->looks_ahead || program->real_clock || gyre_loop_is_model_1(loop)) return false;
    gyre_time *end =
        mmap(NULL, sizeof *end, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = end == MAP_FAILED ? -1 : fork();
    if (child < 0) gyre_exit_for_memory();
    if (!child) {
        signal(SIGINT, SIG_DFL);
        copy.loop = loop;
        copy.end = end;
        go_on(loop, guard, program, hooks);
    }
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
    gyre_time found = *end;
    munmap(end, sizeof *end);
    if (found) gyre_loop_set_horizon(loop, found + MARGIN);
    return found;
}
