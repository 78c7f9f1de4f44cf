#define TIMERS
#include "work.h"

#include <ev.h>

static struct ev_loop *loop;
static ev_timer *timers;
static int restartable;

static void open_loop(const char *work) {
    loop = ev_loop_new(0);
}

static void run_loop(void) {
    ev_run(loop, 0);
}

static void tally(struct ev_loop *owner, ev_timer *timer, int events) {
    ran++;
}

static void make_room(int keeps_handles) {
    timers = malloc(count * sizeof *timers);
    restartable = keeps_handles;
}

static void start_timer(long index, int ms) {
    ev_timer_init(timers + index, tally, ms / 1e3, restartable ? ms / 1e3 : 0);
    ev_timer_start(loop, timers + index);
}

/* libev keeps the time of its last turn. If that never moved, no restart would change anything. */
static void restart_timer(long index) {
    if (ran % 1000 == 0) ev_now_update(loop);
    ev_timer_again(loop, timers + index);
}

static void cancel_timer(long index) {
    ev_timer_stop(loop, timers + index);
}
