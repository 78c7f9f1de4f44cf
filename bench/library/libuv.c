/* libuv has no task queue. Its cheapest stand-ins are an idle handle on one thread, and a locked
 * list with an async handle between threads. */
#define TIMERS
#define TASKS
#include "work.h"

#include <uv.h>

typedef struct job {
    struct job *next;
    void (*run)(void);
} job;

static uv_loop_t loop;
static uv_timer_t *timers;
static uv_async_t wake;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static job *first, **end = &first;
static int restartable;

static void open_loop(const char *work) {
    uv_loop_init(&loop);
}

static void run_loop(void) {
    uv_run(&loop, UV_RUN_DEFAULT);
}

static void tally(uv_timer_t *timer) {
    ran++;
}

static void make_room(int keeps_handles) {
    timers = malloc(count * sizeof *timers);
    restartable = keeps_handles;
}

static void start_timer(long index, int ms) {
    uv_timer_init(&loop, timers + index);
    uv_timer_start(timers + index, tally, ms, restartable ? ms : 0);
}

static void restart_timer(long index) {
    if (ran % 1000 == 0) uv_update_time(&loop);
    uv_timer_again(timers + index);
}

static void cancel_timer(long index) {
    uv_timer_stop(timers + index);
}

static void go_on(uv_idle_t *idle) {
    uv_idle_stop(idle);
    if (has_successor()) uv_idle_start(idle, go_on);
}

static void start_chains(void) {
    static uv_idle_t idles[IN_FLIGHT];
    for (int i = 0; i < IN_FLIGHT; i++) {
        uv_idle_init(&loop, idles + i);
        uv_idle_start(idles + i, go_on);
    }
}

static void tally_job(void) {
    if (++ran == count) uv_stop(&loop);
}

static void run_jobs(uv_async_t *async) {
    pthread_mutex_lock(&lock);
    job *each = first;
    first = NULL, end = &first;
    pthread_mutex_unlock(&lock);
    for (job *next; each; each = next) {
        next = each->next;
        each->run();
        free(each);
    }
}

static void expect_thread(void) {
    uv_async_init(&loop, &wake, run_jobs);
}

static void post_from_thread(void) {
    job *made = malloc(sizeof *made);
    if (!made) abort();
    *made = (job){NULL, tally_job};
    pthread_mutex_lock(&lock);
    *end = made, end = &made->next;
    pthread_mutex_unlock(&lock);
    uv_async_send(&wake);
}
