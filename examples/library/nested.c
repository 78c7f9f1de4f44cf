/* gyre's loop inside a libuv application, with work posted from libuv's thread pool. */
#include <gyre/driver.h>
#include <stdio.h>
#include <uv.h>

static gyre_loop *loop;
static gyre_driver *driver;
static uv_poll_t readable;
static uv_timer_t timeout;

static void say(void *text) {
    puts(text);
}
static const gyre_work_type message = {"message", say};

static void on_timeout(uv_timer_t *timer);

/* One turn for each of libuv's, so that neither loop can starve the other. */
static void take_turn(void) {
    gyre_step step = gyre_driver_try_step(driver);
    int ms = gyre_driver_timeout_ms(driver);
    if (step != GYRE_STEP_RAN && step != GYRE_STEP_WAITING) {
        uv_close((uv_handle_t *)&readable, NULL);
        uv_close((uv_handle_t *)&timeout, NULL);
    } else if (ms < 0) {
        uv_timer_stop(&timeout);
    } else {
        uv_timer_start(&timeout, on_timeout, (uint64_t)ms, 0);
    }
}

static void on_timeout(uv_timer_t *timer) {
    take_turn();
}

static void on_readable(uv_poll_t *poll, int status, int events) {
    take_turn();
}

static void receive(void *text) {
    puts(text);
    gyre_timer timer = {gyre_loop_new_timer_group(loop), GYRE_SOURCE_TIMER, 10};
    gyre_loop_start_timer(loop, timer, (gyre_work){&message, "10 ms later"}, NULL);
}

static void on_another_thread(uv_work_t *job) {
    static const gyre_work_type result = {"job started", receive};
    gyre_driver_post(driver, job->data, (gyre_work){&result, "a result from another thread"});
    gyre_driver_hold(driver, -1);
}

int main(void) {
    gyre_clock *clock;
    if (gyre_real_clock_new(&clock) || gyre_loop_new(&(gyre_loop_config){.clock = clock}, &loop) ||
        gyre_driver_new(loop, NULL, &driver))
        return 1;
    uv_loop_t *outer = uv_default_loop();
    uv_poll_init(outer, &readable, gyre_driver_descriptor(driver));
    uv_poll_start(&readable, UV_READABLE, on_readable);
    uv_timer_init(outer, &timeout);

    uv_work_t job = {.data = gyre_loop_queue(loop, GYRE_SOURCE_NETWORKING)};
    gyre_driver_hold(driver, 1);
    uv_queue_work(outer, &job, on_another_thread, NULL);
    take_turn();
    uv_run(outer, UV_RUN_DEFAULT);

    gyre_driver_free(driver);
    gyre_loop_free(loop);
    gyre_real_clock_free(clock);
    return uv_loop_close(outer);
}
