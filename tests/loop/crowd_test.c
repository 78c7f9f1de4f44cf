/* Without a chooser, a crowd of distant timers waits in buckets. Programs must not be able to tell.
 */
#include "base/base.h"

#include <cmocka.h>
#include <gyre/loop.h>

enum { PROGRAMS = 40, TIMERS = 3000, AT_FIRST = 1000 };

typedef struct {
    gyre_task *waiting;
    gyre_time earliest;
    int64_t timeout_ms;
    int runs;
} job;

static struct {
    gyre_allocator allocator;
    long allocations_left, blocks;
    gyre_loop *loop;
    uint64_t seed, history, spread_ms;
    job jobs[TIMERS];
    size_t started, ran, dropped;
    bool runs_interval;
} program;

static uint64_t below(uint64_t bound) {
    return gyre_random(&program.seed) % bound;
}

static void act(void);

static void run_job(void *data) {
    job *each = data;
    gyre_time now = gyre_loop_now(program.loop);
    assert_true(now >= each->earliest);
    assert_int_equal(gyre_task_describe(each->waiting).timeout_ms, each->timeout_ms);
    program.history = gyre_mix(program.history + (each - program.jobs), now);
    program.ran++;
    if (++each->runs == 2) gyre_task_cancel(each->waiting);
    program.runs_interval = (each - program.jobs) % 50 == 0;
    for (uint64_t left = below(4); left; left--) act();
}

static void drop_job(void *data) {
    ((job *)data)->waiting = NULL;
    program.dropped++;
}

static void start(job *made) {
    static const gyre_work_type type = {"job", run_job, drop_job};
    made->timeout_ms = (int64_t)(below(20) ? 500 + below(program.spread_ms) : below(3) * 100);
    made->earliest = gyre_loop_now(program.loop) + made->timeout_ms * GYRE_MS;
    gyre_timer timer = {1, GYRE_SOURCE_TIMER, made->timeout_ms};
    if ((made - program.jobs) % 50 == 0) timer.flags = GYRE_TIMER_REPEATS;
    if (!below(10)) timer = (gyre_timer){2, GYRE_SOURCE_SCHEDULER, made->timeout_ms};
    gyre_loop_start_timer(program.loop, timer, (gyre_work){&type, made}, &made->waiting);
}

static void act(void) {
    job *other = &program.jobs[below(program.started + 1) % TIMERS];
    uint64_t kind = below(8);
    gyre_time now = gyre_loop_now(program.loop);
    if (kind < 5 && program.started < TIMERS) {
        start(&program.jobs[program.started++]);
    } else if (kind == 5 && other->waiting) {
        gyre_task_cancel(other->waiting);
    } else if (kind > 5 && other->waiting && !program.runs_interval &&
               gyre_task_restart(other->waiting) == GYRE_OK) {
        other->earliest = now + other->timeout_ms * GYRE_MS;
    }
}

static void *resize(gyre_allocator *self, void *block, size_t size) {
    if (size && program.allocations_left >= 0 && !program.allocations_left--)
        return program.allocations_left = 1, NULL;
    program.blocks += !block - !size;
    return gyre_malloc.resize(&gyre_malloc, block, size);
}

/* After `allocations` of them, every other one fails. */
static uint64_t history_of(uint64_t seed, gyre_loop_config config, long allocations) {
    static const uint64_t spreads_ms[] = {1, 40, 300, 100000};
    program = (typeof(program)){{resize}, allocations, .seed = seed << 32};
    program.spread_ms = spreads_ms[seed % GYRE_COUNT(spreads_ms)];
    config.allocator = &program.allocator;
    assert_int_equal(gyre_loop_new(&config, &program.loop), GYRE_OK);
    while (program.started < AT_FIRST) act();
    gyre_step step = gyre_loop_run(program.loop);
    assert_true(step == GYRE_STEP_FINISHED || (allocations >= 0 && step == GYRE_STEP_NO_MEMORY));
    gyre_loop_free(program.loop);
    assert_int_equal(program.dropped, program.started);
    assert_int_equal(program.blocks, 0);
    return program.history;
}

static size_t take_usual(gyre_chooser *self, const gyre_choice *choice) {
    return 0;
}

static void the_same_timers_run_at_the_same_times(void **unused) {
    gyre_chooser chooser = {take_usual, .indifferent = true};
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        uint64_t in_lists = history_of(seed, (gyre_loop_config){.chooser = &chooser}, -1);
        assert_true(program.ran > AT_FIRST);
        assert_int_equal(history_of(seed, (gyre_loop_config){0}, -1), in_lists);
        assert_int_equal(history_of(seed, (gyre_loop_config){.names_tasks = true}, -1), in_lists);
    }
}

static void none_is_early_or_lost_when_memory_runs_out(void **unused) {
    for (uint64_t seed = 0; seed < PROGRAMS; seed++)
        history_of(seed, (gyre_loop_config){.names_tasks = true}, 300 + 70 * (long)seed);
}

/* The timers of a burst share one reading of the real clock, which must come after them all. */
static void check_real_clock(gyre_time pause) {
    const gyre_time most_late = 50 * GYRE_MS;
    gyre_clock *clock;
    assert_int_equal(gyre_real_clock_new(&clock), GYRE_OK);
    program = (typeof(program)){.spread_ms = 100000};
    assert_int_equal(gyre_loop_new(&(gyre_loop_config){.clock = clock}, &program.loop), GYRE_OK);
    while (program.started < TIMERS) act();
    gyre_time end = gyre_loop_now(program.loop);
    clock->wait_until(clock, end + pause);
    gyre_time reading = gyre_loop_read_clock(program.loop);
    end = GYRE_MIN(reading, end + most_late);
    for (const job *each = program.jobs; each < program.jobs + TIMERS; each++)
        if (each->waiting)
            assert_int_in_range(gyre_task_describe(each->waiting).due, each->earliest,
                                end + each->timeout_ms * GYRE_MS);
    gyre_loop_free(program.loop);
    gyre_real_clock_free(clock);
}

static void none_is_due_early_by_the_real_clock(void **unused) {
    check_real_clock(0);
}

static void work_after_a_burst_makes_none_much_later(void **unused) {
    check_real_clock(120 * GYRE_MS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_timers_run_at_the_same_times),
        cmocka_unit_test(none_is_early_or_lost_when_memory_runs_out),
        cmocka_unit_test(none_is_due_early_by_the_real_clock),
        cmocka_unit_test(work_after_a_burst_makes_none_much_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
