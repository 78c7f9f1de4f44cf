/* A loop that nothing watches takes short cuts. Random programs must not be able to tell. */
#include "base/base.h"

#include <cmocka.h>
#include <gyre/loop.h>

enum { PROGRAMS = 400, TASKS = 300 };

typedef struct program program;
typedef struct {
    program *owner;
    gyre_task *waiting;
    int runs;
} job;

struct program {
    gyre_clock clock;
    gyre_time time;
    gyre_loop *loop;
    uint64_t seed, kinds, history;
    job jobs[TASKS];
    size_t started;
};

static void act(program *self);

static void run_job(void *data) {
    job *each = data;
    program *self = each->owner;
    self->history = gyre_mix(self->history + (each - self->jobs), gyre_loop_now(self->loop));
    if (++each->runs == 3 && each->waiting) gyre_task_cancel(each->waiting);
    for (uint64_t left = gyre_random(&self->seed) % 4; left; left--) act(self);
}

static void drop_job(void *data) {
    ((job *)data)->waiting = NULL;
}

static void act(program *self) {
    static const gyre_work_type type = {"job", run_job, drop_job};
    if (self->started == TASKS) return;
    job *made = &self->jobs[self->started++];
    made->owner = self;
    gyre_task *other = self->jobs[gyre_random(&self->seed) % self->started].waiting;
    gyre_work work = {&type, made};
    uint64_t kind = gyre_random(&self->seed) % 12, number = gyre_random(&self->seed) % 8;
    gyre_timer timer = {1, GYRE_SOURCE_TIMER, (int64_t)number, gyre_random(&self->seed) % 8};
    switch (self->kinds >> kind & 1 ? kind : 0) {
    case 1:
    case 2: gyre_loop_start_timer(self->loop, timer, work, &made->waiting); break;
    case 3: gyre_loop_post(self->loop, (gyre_source)number, work, &made->waiting); break;
    case 4: gyre_loop_queue_microtask(self->loop, work); break;
    case 5: gyre_loop_request_idle(self->loop, work, &made->waiting); break;
    case 6: gyre_loop_post_prioritised(self->loop, number % 3, false, work, &made->waiting); break;
    case 7:
        gyre_loop_start_io(self->loop, GYRE_SOURCE_PORT, (gyre_time)number * 300, work,
                           &made->waiting);
        break;
    case 8:
        if (other) gyre_task_cancel(other);
        break;
    case 9:
        if (other) gyre_task_restart(other);
        break;
    default: gyre_loop_post(self->loop, GYRE_SOURCE_PORT, work, &made->waiting);
    }
    self->time += (gyre_time)(1 + number * number * number);
}

static gyre_time read_time(gyre_clock *clock) {
    return ((program *)clock)->time;
}

static void wait_until(gyre_clock *clock, gyre_time time) {
    ((program *)clock)->time = GYRE_MAX(time, read_time(clock));
}

static uint64_t history_of(uint64_t seed, bool has_clock, bool names_tasks) {
    static program self;
    self = (program){{read_time, wait_until}, .seed = seed << 32, .kinds = gyre_mix(0, seed)};
    gyre_loop_config config = {.clock = has_clock ? &self.clock : NULL, .names_tasks = names_tasks};
    assert_int_equal(gyre_loop_new(&config, &self.loop), GYRE_OK);
    for (int i = 0; i < 4; i++) act(&self);
    assert_int_equal(gyre_loop_run(self.loop), GYRE_STEP_FINISHED);
    gyre_loop_free(self.loop);
    return self.history;
}

static void the_same_tasks_run_at_the_same_times(void **unused) {
    for (uint64_t seed = 0; seed < PROGRAMS; seed++)
        for (int has_clock = 0; has_clock < 2; has_clock++)
            if (history_of(seed, has_clock, false) != history_of(seed, has_clock, true))
                fail_msg("seed %d, %s clock", (int)seed, has_clock ? "supplied" : "virtual");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_same_tasks_run_at_the_same_times)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
