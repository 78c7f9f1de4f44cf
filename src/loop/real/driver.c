/* libuv only tells the driver what is ready. No task runs inside it, so tasks may do anything. */
#include "loop/internal.h"

#include <errno.h>
#include <gyre/driver.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <uv.h>

/* Looking at the descriptors is a system call, so a busy loop does it once in so many turns, or
 * once a millisecond if that is sooner. */
enum { TURNS_PER_POLL = 32 };

typedef struct {
    gyre_queue *queue;
    gyre_work work;
} letter;
typedef GYRE_VECTOR(letter) letters;

struct gyre_driver {
    gyre_loop *loop;
    gyre_allocator *allocator;
    gyre_list watches;
    gyre_map watch_of; /* By descriptor. */
    letters taken;     /* Swapped with the inbox. */
    size_t delivered;
    unsigned turns;
    gyre_time polled;
    bool settled; /* The last step found nothing to do, and no watch has changed since. */
    bool out_of_memory;
    uv_loop_t events;
    uv_async_t wake;

    uv_mutex_t lock; /* Guards the rest. */
    letters inbox;
    int holds;
    bool may_sleep;
    atomic_bool has_mail; /* Also read without the lock. */
};

struct gyre_watch {
    uv_poll_t poll;
    gyre_link link;
    gyre_driver *driver;
    gyre_queue *queue;
    gyre_task *task;
    void (*ready)(void *data, unsigned events);
    void *data;
    int descriptor;
    unsigned wanted, found;
};

_Static_assert((int)GYRE_READABLE == UV_READABLE && (int)GYRE_WRITABLE == UV_WRITABLE, "as libuv");

static gyre_status status_of(int error) {
    errno = -error;
    return error == UV_ENOMEM ? GYRE_NO_MEMORY : GYRE_SYSTEM_ERROR;
}

/* With the lock held, or the driver might be freed meanwhile. */
static void wake(gyre_driver *self) {
    if (self->may_sleep) uv_async_send(&self->wake);
    self->may_sleep = false;
}

gyre_status gyre_driver_post(gyre_driver *self, gyre_queue *queue, gyre_work work) {
    uv_mutex_lock(&self->lock);
    bool fits = GYRE_RESERVE(self->allocator, &self->inbox, self->inbox.count + 1);
    if (fits) {
        if (!self->inbox.count) atomic_store_explicit(&self->has_mail, true, memory_order_relaxed);
        self->inbox.items[self->inbox.count++] = (letter){queue, work};
        wake(self);
    }
    uv_mutex_unlock(&self->lock);
    if (!fits) drop_work(work);
    return fits ? GYRE_OK : GYRE_NO_MEMORY;
}

void gyre_driver_hold(gyre_driver *self, int change) {
    uv_mutex_lock(&self->lock);
    if ((self->holds += change) <= 0) wake(self);
    uv_mutex_unlock(&self->lock);
}

static void take_mail(gyre_driver *self) {
    uv_mutex_lock(&self->lock);
    letters full = self->inbox;
    self->inbox = (letters){self->taken.items, 0, self->taken.capacity};
    atomic_store_explicit(&self->has_mail, false, memory_order_relaxed);
    uv_mutex_unlock(&self->lock);
    self->taken = full;
    self->delivered = 0;
}

/* A few letters a turn: a flood then stays in its compact form, and the tasks stay in the cache. */
static void deliver_mail(gyre_driver *self) {
    if (self->delivered == self->taken.count) {
        if (!atomic_load_explicit(&self->has_mail, memory_order_relaxed)) return;
        take_mail(self);
    }
    gyre_time now = refresh_now(self->loop->line);
    for (int left = TURNS_PER_POLL; left && self->delivered < self->taken.count; left--) {
        letter next = self->taken.items[self->delivered++];
        if (gyre_queue_add(next.queue, now, now, next.work, NULL) == GYRE_OK) continue;
        self->out_of_memory = true;
        return;
    }
}

static void on_ready(uv_poll_t *poll, int status, int events);

static void run_watch(void *data) {
    gyre_watch *watch = data;
    watch->ready(watch->data, watch->found);
}

static void release_watch(uv_handle_t *poll) {
    gyre_watch *watch = (gyre_watch *)poll;
    gyre_release(watch->driver->allocator, watch);
}

static int start_watch(gyre_watch *watch) {
    watch->driver->settled = false;
    return uv_poll_start(&watch->poll, (int)watch->wanted, on_ready);
}

/* The descriptor has no other watch, so only memory can be lacking. */
static void resume_watch(void *data) {
    gyre_watch *watch = data;
    watch->task = NULL;
    if (!uv_is_closing((uv_handle_t *)&watch->poll) && start_watch(watch))
        watch->driver->out_of_memory = true;
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    static const gyre_work_type type = {"descriptor found ready", run_watch, resume_watch};
    gyre_watch *watch = (gyre_watch *)poll;
    uv_poll_stop(poll);
    watch->found = status ? GYRE_BROKEN : (unsigned)events;
    gyre_time now = refresh_now(watch->driver->loop->line);
    if (gyre_queue_add(watch->queue, now, now, (gyre_work){&type, watch}, &watch->task) != GYRE_OK)
        watch->driver->out_of_memory = true;
}

gyre_status gyre_watch_new(gyre_driver *driver, int descriptor, unsigned events, gyre_queue *queue,
                           void (*ready)(void *data, unsigned events), void *data,
                           gyre_watch **out) {
    if (descriptor < 0 || !events || events & ~(unsigned)(GYRE_READABLE | GYRE_WRITABLE))
        return GYRE_INVALID;
    /* libuv would not notice a watch whose task is waiting. */
    if (gyre_map_get(&driver->watch_of, (uint64_t)descriptor)) return status_of(UV_EEXIST);
    gyre_watch *watch = gyre_allocate(driver->allocator, sizeof *watch);
    if (!watch) return GYRE_NO_MEMORY;
    *watch = (gyre_watch){
        .driver = driver, .queue = queue, .ready = ready, .data = data, .wanted = events};
    watch->descriptor = descriptor;
    int error = gyre_map_set(driver->allocator, &driver->watch_of, (uint64_t)descriptor, watch)
                    ? uv_poll_init(&driver->events, &watch->poll, descriptor)
                    : UV_ENOMEM;
    if (error) {
        gyre_map_remove(&driver->watch_of, (uint64_t)descriptor);
        gyre_release(driver->allocator, watch);
        return status_of(error);
    }
    gyre_list_append(&driver->watches, &watch->link);
    if ((error = start_watch(watch))) {
        gyre_watch_free(watch);
        return status_of(error);
    }
    *out = watch;
    return GYRE_OK;
}

/* The memory goes when libuv next runs, which is after the running task. */
void gyre_watch_free(gyre_watch *watch) {
    if (!watch) return;
    gyre_list_remove(&watch->driver->watches, &watch->link);
    gyre_map_remove(&watch->driver->watch_of, (uint64_t)watch->descriptor);
    watch->driver->settled = false;
    uv_close((uv_handle_t *)&watch->poll, release_watch);
    if (watch->task) gyre_task_cancel(watch->task);
}

static void poll_events(gyre_driver *self) {
    self->polled = gyre_loop_now(self->loop);
    uv_run(&self->events, UV_RUN_NOWAIT);
}

/* Returns false if there is mail after all. */
static bool prepare_to_sleep(gyre_driver *self, bool *held) {
    uv_mutex_lock(&self->lock);
    bool may_sleep = self->may_sleep = !self->inbox.count;
    *held = self->holds > 0 || self->watches.first;
    uv_mutex_unlock(&self->lock);
    return may_sleep;
}

gyre_step gyre_driver_try_step(gyre_driver *self) {
    const timeline *line = self->loop->line;
    if (line->running || self->loop->in_checkpoint) return GYRE_STEP_NESTED;
    self->settled = false;
    bool is_round = ++self->turns % TURNS_PER_POLL == 0;
    if (self->watches.first && (is_round || gyre_loop_now(self->loop) - self->polled >= GYRE_MS))
        poll_events(self);
    if (is_round || self->delivered == self->taken.count || !self->loop->active.first)
        deliver_mail(self);
    for (;;) {
        if (self->out_of_memory) {
            self->out_of_memory = false;
            return GYRE_STEP_NO_MEMORY;
        }
        gyre_step step = gyre_loop_try_step(self->loop);
        if (step != GYRE_STEP_WAITING && step != GYRE_STEP_FINISHED) return step;
        size_t pending = line->status.pending;
        deliver_mail(self);
        if (line->status.pending == pending) poll_events(self);
        bool held;
        if (line->status.pending != pending || self->out_of_memory ||
            !prepare_to_sleep(self, &held))
            continue;
        self->settled = true;
        return held ? GYRE_STEP_WAITING : step;
    }
}

int gyre_driver_descriptor(const gyre_driver *self) {
    return uv_backend_fd(&self->events);
}

int gyre_driver_timeout_ms(gyre_driver *self) {
    if (!self->settled) return 0;
    gyre_time deadline = gyre_loop_next_deadline(self->loop);
    if (deadline == GYRE_FOREVER) return -1;
    if (!self->loop->line->config.clock) return 0;
    gyre_time left_ms = (deadline - gyre_loop_now(self->loop) + GYRE_MS - 1) / GYRE_MS;
    return (int)GYRE_MIN(GYRE_MAX(left_ms, 0), INT_MAX);
}

gyre_step gyre_driver_run(gyre_driver *self) {
    for (;;) {
        gyre_step step = gyre_driver_try_step(self);
        if (step == GYRE_STEP_RAN) continue;
        if (step != GYRE_STEP_WAITING) return step;
        poll(&(struct pollfd){gyre_driver_descriptor(self), POLLIN}, 1,
             gyre_driver_timeout_ms(self));
    }
}

static int open_events(gyre_driver *self) {
    int error = uv_mutex_init(&self->lock);
    if (error) return error;
    if (!(error = uv_loop_init(&self->events)) &&
        (error = uv_async_init(&self->events, &self->wake, NULL)))
        uv_loop_close(&self->events);
    if (error) uv_mutex_destroy(&self->lock);
    return error;
}

gyre_status gyre_driver_new(gyre_loop *loop, gyre_allocator *allocator, gyre_driver **out) {
    if (!allocator) allocator = &gyre_malloc;
    gyre_driver *self = gyre_allocate(allocator, sizeof *self);
    if (!self) return GYRE_NO_MEMORY;
    int error = open_events(self);
    if (error) {
        gyre_release(allocator, self);
        return status_of(error);
    }
    self->loop = loop;
    self->allocator = allocator;
    self->may_sleep = true;
    uv_run(&self->events, UV_RUN_NOWAIT); /* From here on, a wake-up shows at the descriptor. */
    *out = self;
    return GYRE_OK;
}

static void drop_taken(gyre_driver *self) {
    while (self->delivered < self->taken.count)
        drop_work(self->taken.items[self->delivered++].work);
}

void gyre_driver_free(gyre_driver *self) {
    if (!self) return;
    do {
        drop_taken(self);
        take_mail(self);
    } while (self->taken.count);
    GYRE_LIST_EACH (gyre_watch, watch, &self->watches, link) gyre_watch_free(watch);
    uv_close((uv_handle_t *)&self->wake, NULL);
    uv_run(&self->events, UV_RUN_DEFAULT);
    uv_loop_close(&self->events);
    uv_mutex_destroy(&self->lock);
    gyre_map_free(self->allocator, &self->watch_of);
    GYRE_VECTOR_FREE(self->allocator, &self->inbox);
    GYRE_VECTOR_FREE(self->allocator, &self->taken);
    gyre_release(self->allocator, self);
}
