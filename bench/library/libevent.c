#define TASKS
#include "work.h"

#include <event2/event.h>
#include <event2/thread.h>

static struct event_base *base;
static int flags;

static void open_loop(const char *work) {
    base = event_base_new();
}

static void run_loop(void) {
    event_base_loop(base, flags);
}

static void go_on(evutil_socket_t none, short what, void *event) {
    if (has_successor()) event_active(event, 0, 0);
}

static void start_chains(void) {
    for (int i = 0; i < IN_FLIGHT; i++)
        event_active(event_new(base, -1, 0, go_on, event_self_cbarg()), 0, 0);
}

static void tally(evutil_socket_t none, short what, void *data) {
    if (++ran == count) event_base_loopbreak(base);
}

/* Only this work pays for locks. */
static void expect_thread(void) {
    event_base_free(base);
    evthread_use_pthreads();
    base = event_base_new();
    flags = EVLOOP_NO_EXIT_ON_EMPTY;
}

static void post_from_thread(void) {
    event_base_once(base, -1, EV_TIMEOUT, tally, NULL, NULL);
}
