#define TIMERS
#define TASKS
#include "work.h"

#include <gyre/driver.h>

static gyre_loop *loop;
static gyre_driver *driver;
static gyre_queue *queue;
static gyre_task **handles;

static gyre_clock *real_clock;

/* Stands still between updates, as libev's does. */
static gyre_time kept_time(gyre_clock *self) {
    static gyre_time time;
    if (ran % 1000 == 0) time = real_clock->now(real_clock);
    return time;
}

static void open_loop(const char *work) {
    static gyre_clock kept = {kept_time};
    if (gyre_real_clock_new(&real_clock) ||
        gyre_loop_new(&(gyre_loop_config){.clock = strstr(work, "kept") ? &kept : real_clock},
                      &loop))
        abort();
}

static void run_loop(void) {
    driver ? gyre_driver_run(driver) : gyre_loop_run(loop);
}

static void tally(void *data) {
    if (++ran == count && driver) gyre_driver_hold(driver, -1);
}
static const gyre_work_type counted = {"counted", tally};

static void make_room(int keeps_handles) {
    if (keeps_handles) handles = malloc(count * sizeof *handles);
}

static void start_timer(long index, int ms) {
    gyre_loop_start_timer(loop, (gyre_timer){1, GYRE_SOURCE_TIMER, ms}, (gyre_work){&counted},
                          handles ? handles + index : NULL);
}

static void restart_timer(long index) {
    gyre_task_restart(handles[index]);
}

static void cancel_timer(long index) {
    gyre_task_cancel(handles[index]);
}

static void go_on(void *data);
static const gyre_work_type chained = {"chained", go_on};

static void go_on(void *data) {
    if (has_successor()) gyre_loop_post(loop, GYRE_SOURCE_PORT, (gyre_work){&chained}, NULL);
}

static void start_chains(void) {
    for (int i = 0; i < IN_FLIGHT; i++)
        gyre_loop_post(loop, GYRE_SOURCE_PORT, (gyre_work){&chained}, NULL);
}

static void expect_thread(void) {
    if (gyre_driver_new(loop, NULL, &driver)) abort();
    queue = gyre_loop_queue(loop, GYRE_SOURCE_PORT);
    gyre_driver_hold(driver, 1);
}

static void post_from_thread(void) {
    gyre_driver_post(driver, queue, (gyre_work){&counted});
}
