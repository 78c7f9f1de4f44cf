#include "preload/pool.h"

#include "preload/system/clock.h"
#include "wire/processes.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>

/* Takes a job to one of the pool's threads, since some jobs block or wait for the loop. */
typedef struct {
    uv_work_t request;
    pool_job *job;
    atomic_int thread, is_done;
} carrier;

static pthread_cond_t *pool_condition;
static struct uv__queue *pool_queue;
static struct uv__queue posted = {&posted, &posted};
static void (*end_of_work)(pool_job *, int); /* Marks a job of uv_queue_work. */
static carrier *in_hand;
static size_t carried;

bool pool_is_handing_over(void) {
    return is_conductor && in_hand;
}

/* libuv signals with the pool's lock held, and the new job last in its queue. */
bool pool_takes_job(pthread_cond_t *condition) {
    if (in_hand && !pool_condition) {
        pool_condition = condition;
        pool_queue = in_hand->request.work_req.wq.next;
    }
    if (in_hand || condition != pool_condition || !world->is_virtual) return false;
    struct uv__queue *last = pool_queue->prev;
    /* A look-up of a name waits in another queue, and only a marker in this one. */
    if (last == pool_queue || GYRE_CONTAINER(last, pool_job, wq)->loop != loop) return false;
    queue_remove(last);
    queue_append(&posted, last);
    return true;
}

pool_job *pool_next_posted(void) {
    struct uv__queue *first = posted.next;
    if (first == &posted) return NULL;
    queue_remove(first);
    return GYRE_CONTAINER(first, pool_job, wq);
}

static void carry(uv_work_t *request) {
    carrier *self = (carrier *)request;
    self->thread = (int)REAL(syscall)(SYS_gettid);
    if (self->job) self->job->work(self->job);
    self->is_done = true;
}

static void put_down(uv_work_t *request, int status) {
    carrier *self = (carrier *)request;
    carried--;
    if (self->job) self->job->work = NULL;
    if (self->job && !world->is_virtual) self->job->done(self->job, 0);
    free(self);
}

static bool has_come_back(const carrier *self) {
    if (!self->is_done) return false;
    bool is_queued = false;
    pthread_mutex_lock(&loop->wq_mutex);
    for (const struct uv__queue *at = loop->wq.next; at != &loop->wq; at = at->next)
        is_queued |= at == &self->request.work_req.wq;
    pthread_mutex_unlock(&loop->wq_mutex);
    return is_queued;
}

void pool_run(pool_job *job) {
    enum { LOOKS_AT_SLEEPER = 3, LOOKS_AT_FULL_POOL = 2000 };
    carrier *self = in_hand = calloc(1, sizeof *self);
    if (!self) abort();
    self->job = job;
    carried++;
    uv_queue_work(loop, &self->request, carry, put_down);
    end_of_work = self->request.work_req.done;
    in_hand = NULL;
    int64_t began = real_now();
    for (int asleep = 0, unstarted = 0; !has_come_back(self);) {
        if (real_now() - began < 300 * US || self->is_done) {
            sched_yield();
            continue;
        }
        real_sleep(100 * US);
        if (!self->thread && ++unstarted > LOOKS_AT_FULL_POOL && carried > 1) return;
        asleep = self->thread && !gyre_thread_is_awake(getpid(), self->thread) ? asleep + 1 : 0;
        if (asleep == LOOKS_AT_SLEEPER) return;
    }
}

pool_job *pool_next_finished(void) {
    pthread_mutex_lock(&loop->wq_mutex);
    struct uv__queue *first = loop->wq.next;
    if (first != &loop->wq) queue_remove(first);
    pthread_mutex_unlock(&loop->wq_mutex);
    if (first == &loop->wq) return NULL;
    pool_job *found = GYRE_CONTAINER(first, pool_job, wq);
    carrier *self = GYRE_CONTAINER(found, carrier, request.work_req);
    if (found->done != end_of_work || self->request.work_cb != carry) return found;
    pool_job *job = self->job;
    found->done(found, 0);
    return job ? job : pool_next_finished();
}

bool pool_has_blocked_job(void) {
    return carried;
}

void pool_report(pool_job *job) {
    pthread_mutex_lock(&loop->wq_mutex);
    queue_append(&loop->wq, &job->wq);
    uv_async_send(&loop->wq_async);
    pthread_mutex_unlock(&loop->wq_mutex);
}

/* An empty job shows where the pool's queue is, once one of its threads is idle. */
bool pool_attach(void) {
    for (int tries = 0; !pool_condition && tries < 1000; tries++) {
        if (tries) real_sleep(200 * US);
        pool_run(NULL);
    }
    return pool_condition;
}
