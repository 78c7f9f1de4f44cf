/* Stepping without waiting, supplied clocks, posting and watches. */
#include "failing.h"

#include <cmocka.h>
#include <errno.h>
#include <gyre/driver.h>
#include <gyre/node_loop.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

static gyre_loop *loop;
static gyre_driver *driver;
static gyre_watch *watch;
static gyre_queue *queue;
static gyre_time present;
static char trail[64];
static int accepted, dropped, ends[2];

static gyre_time now(gyre_clock *clock) {
    return present;
}

static void wait_until(gyre_clock *clock, gyre_time time) {
    present = time;
}

static gyre_clock by_hand = {now, wait_until};

static void note(void *letter) {
    strncat(trail, letter, sizeof trail - strlen(trail) - 1);
}

static void count_drop(void *data) {
    dropped++;
}

static gyre_work say(const char *letter) {
    static const gyre_work_type type = {"letter", note, count_drop};
    accepted++;
    return (gyre_work){&type, (void *)letter};
}

static gyre_task *start_timer(int ms, gyre_work work) {
    gyre_task *task = NULL;
    gyre_loop_start_timer(loop, (gyre_timer){1, GYRE_SOURCE_TIMER, ms}, work, &task);
    return task;
}

static int set_up(void **state) {
    present = accepted = dropped = 0;
    trail[0] = '\0';
    if (gyre_loop_new(&(gyre_loop_config){.clock = &by_hand}, &loop)) return 1;
    queue = gyre_loop_queue(loop, GYRE_SOURCE_PORT);
    return gyre_driver_new(loop, NULL, &driver) || pipe(ends);
}

static int tear_down(void **state) {
    gyre_driver_free(driver);
    gyre_loop_free(loop);
    close(ends[0]);
    close(ends[1]);
    return accepted != dropped;
}

static bool is_readable(void) {
    return poll(&(struct pollfd){gyre_driver_descriptor(driver), POLLIN}, 1, 0) == 1;
}

static void a_step_never_waits(void **state) {
    assert_int_equal(gyre_loop_next_deadline(loop), GYRE_FOREVER);
    start_timer(5, say("t"));
    gyre_loop_queue_microtask(loop, say("m"));
    assert_int_equal(gyre_loop_next_deadline(loop), 0);
    assert_int_equal(gyre_loop_try_step(loop), GYRE_STEP_WAITING);
    assert_int_equal(gyre_loop_next_deadline(loop), 5 * GYRE_MS);
    present = 5 * GYRE_MS - 1;
    assert_int_equal(gyre_loop_try_step(loop), GYRE_STEP_WAITING);
    present++;
    assert_int_equal(gyre_loop_try_step(loop), GYRE_STEP_RAN);
    assert_int_equal(gyre_loop_try_step(loop), GYRE_STEP_FINISHED);
    assert_string_equal(trail, "mt");
}

static void a_restart_counts_from_now(void **state) {
    gyre_task *first = start_timer(10, say("a")), *posted;
    start_timer(10, say("b"));
    start_timer(12, say("c"));
    present = 4 * GYRE_MS;
    assert_int_equal(gyre_task_restart(first), GYRE_OK);
    gyre_loop_post(loop, GYRE_SOURCE_PORT, say("p"), &posted);
    assert_int_equal(gyre_task_restart(posted), GYRE_INVALID);
    assert_int_equal(gyre_loop_run(loop), GYRE_STEP_FINISHED);
    assert_string_equal(trail, "pbca");
    assert_int_equal(present, 14 * GYRE_MS);
}

static void take_long(void *data) {
    present += 10 * GYRE_MS;
    assert_int_equal(gyre_loop_try_step(loop), GYRE_STEP_NESTED);
    assert_int_equal(gyre_loop_run(loop), GYRE_STEP_NESTED);
    assert_int_equal(gyre_driver_run(driver), GYRE_STEP_NESTED);
}

static void post_letter(void *letter) {
    gyre_loop_post(loop, GYRE_SOURCE_PORT, say(letter), NULL);
}

static void a_post_follows_timers_that_were_due(void **state) {
    static const gyre_work_type slow = {"slow", take_long}, poster = {"poster", post_letter};
    start_timer(0, (gyre_work){&slow});
    start_timer(0, (gyre_work){&poster, "p"});
    start_timer(5, say("t"));
    gyre_loop_run(loop);
    assert_string_equal(trail, "tp");
}

static void an_outer_loop_is_told_when_to_step(void **state) {
    gyre_driver_hold(driver, 1);
    assert_int_equal(gyre_driver_try_step(driver), GYRE_STEP_WAITING);
    assert_int_equal(gyre_driver_timeout_ms(driver), -1);
    start_timer(7, say("t"));
    present = 1;
    assert_int_equal(gyre_driver_timeout_ms(driver), 7);
    assert_false(is_readable());
    gyre_driver_post(driver, queue, say("p"));
    assert_true(is_readable());
    assert_int_equal(gyre_driver_try_step(driver), GYRE_STEP_RAN);
    assert_int_equal(gyre_driver_timeout_ms(driver), 0);
    assert_int_equal(gyre_driver_try_step(driver), GYRE_STEP_WAITING);
    assert_false(is_readable());
    present = 7 * GYRE_MS;
    gyre_driver_hold(driver, -1);
    assert_int_equal(gyre_driver_run(driver), GYRE_STEP_FINISHED);
    assert_string_equal(trail, "pt");
    gyre_driver_post(driver, queue, say("never run, but dropped"));
}

static void read_letter(void *data, unsigned events) {
    char letter[2] = "";
    assert_int_equal(events, GYRE_READABLE);
    assert_int_equal(read(ends[0], letter, 1), 1);
    note(letter);
    if (letter[0] != '.') return;
    gyre_watch_free(watch);
    watch = NULL;
}

static gyre_status watch_pipe(gyre_watch **out) {
    return gyre_watch_new(driver, ends[0], GYRE_READABLE, queue, read_letter, NULL, out);
}

static void a_watch_repeats_until_it_frees_itself(void **state) {
    assert_int_equal(watch_pipe(&watch), GYRE_OK);
    assert_int_equal(watch_pipe(&watch), GYRE_SYSTEM_ERROR);
    assert_int_equal(errno, EEXIST);
    assert_int_equal(gyre_watch_new(driver, -1, GYRE_READABLE, queue, read_letter, NULL, &watch),
                     GYRE_INVALID);
    assert_int_equal(gyre_driver_try_step(driver), GYRE_STEP_WAITING);
    assert_false(is_readable());
    assert_int_equal(write(ends[1], "ab.c", 4), 4);
    assert_true(is_readable());
    assert_int_equal(gyre_driver_run(driver), GYRE_STEP_FINISHED);
    assert_string_equal(trail, "ab.");
}

static void spin_while_watching(void *data) {
    static const gyre_work_type type = {"spin", spin_while_watching};
    if (watch) gyre_loop_post(loop, GYRE_SOURCE_PORT, (gyre_work){&type}, NULL);
}

static void a_busy_loop_still_hears(void **state) {
    watch_pipe(&watch);
    spin_while_watching(NULL);
    assert_int_equal(write(ends[1], ".", 1), 1);
    gyre_driver_post(driver, queue, say("p"));
    assert_int_equal(gyre_driver_run(driver), GYRE_STEP_FINISHED);
    assert_string_equal(trail, "p.");
}

static void leave(void *letter) {
    note(letter);
    gyre_loop_exit(loop);
}

static void node_phases_can_be_driven(void **state) {
    static const gyre_work_type ending = {"ending", note}, leaving = {"leaving", leave};
    gyre_loop_use_phases(loop, (gyre_work){&ending, "b"}, (gyre_work){&leaving, "x"});
    start_timer(5, say("t"));
    gyre_loop_post(loop, GYRE_SOURCE_IMMEDIATE, say("i"), NULL);
    while (gyre_driver_try_step(driver) == GYRE_STEP_RAN) continue;
    assert_string_equal(trail, "i");
    assert_int_equal(present, 0);
    assert_int_equal(gyre_driver_timeout_ms(driver), 5);
    present = 5 * GYRE_MS;
    assert_int_equal(gyre_driver_run(driver), GYRE_STEP_FINISHED);
    assert_string_equal(trail, "itbx");
}

/* Returns how many failures were reported. */
static int use_everything(gyre_allocator *allocator, bool named) {
    gyre_queue *own;
    if (gyre_loop_new(&(gyre_loop_config){allocator, .names_tasks = named}, &loop)) return 1;
    if (gyre_driver_new(loop, allocator, &driver) || gyre_queue_new(loop, GYRE_SOURCE_PORT, &own))
        return 1;
    queue = gyre_loop_queue(loop, GYRE_SOURCE_PORT);
    int failures = watch_pipe(&watch) != GYRE_OK;
    if (!failures) assert_int_equal(write(ends[1], ".", 1), 1);
    for (int i = 0; i < 12; i++) {
        failures += !start_timer(i, say(""));
        failures += !!gyre_queue_post(own, gyre_loop_ticket(loop), say(""), NULL);
        failures += !!gyre_loop_post_prioritised(loop, GYRE_BACKGROUND, false, say(""), NULL);
        failures += !!gyre_loop_queue_microtask(loop, say(""));
        failures += !!gyre_loop_request_idle(loop, say(""), NULL);
        failures += !!gyre_loop_start_io(loop, GYRE_SOURCE_NETWORKING, i, say(""), NULL);
        failures += !!gyre_driver_post(driver, own, say(""));
    }
    failures += !!gyre_loop_request_frame(loop, say(""), NULL);
    while (gyre_driver_run(driver) == GYRE_STEP_NO_MEMORY) failures++;
    gyre_queue_free(own);
    return failures;
}

static void each_allocation_may_fail(void **state) {
    for (int named = 0; named < 2; named++) {
        for (int call = 0, failed = true; failed; call++) {
            gyre_driver_free(driver);
            gyre_loop_free(loop);
            driver = NULL, loop = NULL;
            failing memory = {{fail_once}, call};
            int reported = use_everything(&memory.allocator, named);
            assert_int_equal(reported, failed = memory.calls_left < 0);
            gyre_driver_free(driver);
            gyre_loop_free(loop);
            driver = NULL, loop = NULL;
            assert_int_equal(memory.live, 0);
            assert_int_equal(accepted, dropped);
        }
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_step_never_waits),
        TEST(a_restart_counts_from_now),
        TEST(a_post_follows_timers_that_were_due),
        TEST(an_outer_loop_is_told_when_to_step),
        TEST(a_watch_repeats_until_it_frees_itself),
        TEST(a_busy_loop_still_hears),
        TEST(node_phases_can_be_driven),
        TEST(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
