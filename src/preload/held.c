#include "preload/held.h"

#include "preload/choices.h"
#include "preload/pool.h"
#include "preload/system/descriptors.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_OWN_PORTS = 64 };

typedef struct {
    gyre_op_kind kind; /* EFFECT until a job has started, and JOB from then on. */
    bool is_late, is_running;
    int fd;
    void *subject; /* A job, or a port's handle. */
    int64_t due, report_delay;
} held_thing;

static held_thing *things;
static size_t count, capacity;
static uv_async_cb port_callback;
static const uv_async_t *own_ports[MOST_OWN_PORTS];
static size_t own_port_count;

#define EACH_HELD(each) for (held_thing *each = things; each < things + count; each++)
#define EACH_PORT(port) \
    for (uv_async_t *port = next_port(&loop->async_handles); port; port = next_port(&port->queue))

static uv_async_t *next_port(struct uv__queue *after) {
    for (struct uv__queue *at = after->next; at != &loop->async_handles; at = at->next)
        if (GYRE_CONTAINER(at, uv_async_t, queue)->async_cb == port_callback)
            return GYRE_CONTAINER(at, uv_async_t, queue);
    return NULL;
}

void held_attach(void) {
    port_callback = GYRE_CONTAINER(loop->async_handles.prev, uv_async_t, queue)->async_cb;
}

static void hold(held_thing thing, int64_t delay) {
    if (count == capacity &&
        !(things = realloc(things, (capacity = 2 * count + 64) * sizeof thing)))
        abort();
    thing.due = world->now + delay;
    thing.is_late |= delay > 0;
    things[count++] = thing;
}

static void drop(held_thing *thing) {
    memmove(thing, thing + 1, (size_t)(things + --count - thing) * sizeof *thing);
}

static held_thing *find(gyre_op_kind kind, int fd, const void *subject) {
    EACH_HELD(each)
    if (each->kind == kind && each->fd == fd && each->subject == subject) return each;
    return NULL;
}

static bool is_own(const uv_async_t *port) {
    for (size_t i = 0; i < own_port_count; i++)
        if (own_ports[i] == port) return true;
    return false;
}

/* libuv counts the threads that are inside uv_async_send, in one of two places. Before 1.45 the
 * flag itself is 1 until the call ends. A worker may have made other ports pending meanwhile. */
static bool is_being_sent_to(const uv_async_t *port) {
    if (uv_version() < 0x12d00) return port->pending == 1;
    return port->pending && (port->u.fd > 0 || port->pending > 1);
}

void held_note_own_messages(void) {
    if (world->is_conducting || !descriptors_count_workers()) return;
    EACH_PORT(port)
    if (is_being_sent_to(port) && !is_own(port) && own_port_count < MOST_OWN_PORTS)
        own_ports[own_port_count++] = port;
}

bool held_has_own_message(void) {
    EACH_PORT(port)
    if (port->pending) return true;
    return false;
}

static void take_finished(bool has_rival) {
    for (pool_job *job; (job = pool_next_finished());) {
        held_thing *known = find(GYRE_OP_JOB, 0, job);
        if (known) {
            known->is_running = false;
            known->due = world->now + known->report_delay;
            continue;
        }
        /* It ran by itself. It is held before the choice, which may let everything go. */
        hold((held_thing){GYRE_OP_JOB, .subject = job}, 0);
        test.counts[GYRE_OP_EFFECT]++;
        int64_t delay = choose(GYRE_OP_JOB, has_rival + (int32_t)count - 1, true);
        if (!world->is_virtual) return;
        things[count - 1].due += delay;
        things[count - 1].is_late = delay;
    }
}

void held_gather_jobs(bool has_rival) {
    size_t first = count;
    for (pool_job *job; (job = pool_next_posted());)
        hold((held_thing){GYRE_OP_EFFECT, .subject = job}, 0);
    for (size_t i = first; i < count; i++) {
        int32_t rivals = has_rival + (int32_t)count - 1;
        int64_t before = choose(GYRE_OP_EFFECT, rivals, true),
                after = choose(GYRE_OP_JOB, rivals, true);
        if (!world->is_virtual) return;
        things[i].due += before;
        things[i].report_delay = after;
        things[i].is_late = before || after;
    }
    EACH_HELD(each) {
        if (each->kind != GYRE_OP_EFFECT || each->due > world->now) continue;
        each->kind = GYRE_OP_JOB;
        each->is_running = true;
        pool_run(each->subject);
    }
    take_finished(has_rival);
}

static const struct epoll_event *event_of(const readiness *ready, int fd) {
    for (int i = 0; i < ready->count; i++)
        if (ready->events[i].data.fd == fd) return &ready->events[i];
    return NULL;
}

static bool port_is_open(const void *subject) {
    EACH_PORT(port)
    if (port == subject) return true;
    return false;
}

static void gather_messages(const readiness *ready) {
    if (!descriptors_count_workers()) return;
    EACH_PORT(port) {
        if (!port->pending || is_own(port)) continue;
        if (!find(GYRE_OP_MESSAGE, 0, port)) {
            int64_t delay = choose(GYRE_OP_MESSAGE, 1, true);
            if (!world->is_virtual) return;
            hold((held_thing){GYRE_OP_MESSAGE, .subject = port}, delay);
        }
        port->pending = 0;
    }
}

/* The order in which they became ready. libuv takes signals last, whatever that is. */
static int compare_events(const void *a, const void *b) {
    int first = ((const struct epoll_event *)a)->data.fd,
        second = ((const struct epoll_event *)b)->data.fd;
    uint64_t stamps[2] = {descriptor_of(first)->stamp - 1, descriptor_of(second)->stamp - 1};
    return stamps[0] != stamps[1] ? (stamps[0] < stamps[1] ? -1 : 1) : first - second;
}

void held_gather_events(const readiness *ready) {
    for (size_t i = count; i--;)
        if (things[i].kind == GYRE_OP_IO
                ? !event_of(ready, things[i].fd)
                : things[i].kind == GYRE_OP_MESSAGE && !port_is_open(things[i].subject))
            drop(&things[i]);
    qsort(ready->events, (size_t)ready->count, sizeof *ready->events, compare_events);
    int32_t fresh = 0;
    for (int i = 0; i < ready->count; i++)
        fresh += !find(GYRE_OP_IO, ready->events[i].data.fd, NULL);
    int32_t rivals = ready->has_rival + (int32_t)count + fresh - 1;
    for (int i = 0; i < ready->count; i++) {
        int fd = ready->events[i].data.fd;
        if (find(GYRE_OP_IO, fd, NULL)) continue;
        int64_t delay = choose(GYRE_OP_IO, rivals, true);
        if (!world->is_virtual) return;
        hold((held_thing){GYRE_OP_IO, .fd = fd}, delay);
    }
    gather_messages(ready);
}

static bool is_due(const held_thing *thing) {
    return thing->kind != GYRE_OP_EFFECT && !thing->is_running && thing->due <= world->now;
}

static void release(const held_thing *thing) {
    if (thing->kind == GYRE_OP_JOB) pool_report(thing->subject);
    if (thing->kind == GYRE_OP_MESSAGE && port_is_open(thing->subject))
        uv_async_send(thing->subject);
}

/* What is late comes alone, so that the tracer can tell its callback. */
int held_deliver(readiness *ready) {
    const held_thing *late = NULL;
    EACH_HELD(each)
    if (is_due(each) && each->is_late && (!late || each->due < late->due)) late = each;
    if (late) test.just_late = (int)late->kind + 1;
    int delivered = 0;
    size_t kept = 0;
    bool wakes = false;
    EACH_HELD(each) {
        if (late ? each != late : !is_due(each)) {
            things[kept++] = *each;
        } else if (each->kind == GYRE_OP_IO) {
            struct epoll_event *found = (struct epoll_event *)event_of(ready, each->fd),
                               event = *found;
            *found = ready->events[delivered];
            ready->events[delivered++] = event;
            descriptor_of(each->fd)->stamp = 0;
        } else {
            release(each);
            wakes = true;
        }
    }
    count = kept;
    if (!wakes && !(ready->is_woken && (delivered || held_has_own_message()))) return delivered;
    own_port_count = 0;
    ready->events[delivered] = (struct epoll_event){EPOLLIN, {.fd = loop->async_io_watcher.fd}};
    return delivered + 1;
}

int64_t held_next_due(void) {
    int64_t first = NEVER;
    EACH_HELD(each)
    if (!each->is_running) first = GYRE_MIN(first, each->due);
    return first;
}

bool held_has_late_work(void) {
    EACH_HELD(each)
    if (each->is_late) return true;
    return false;
}

void held_let_go(void) {
    EACH_HELD(each)
    if (each->kind == GYRE_OP_EFFECT)
        pool_run(each->subject);
    else if (!each->is_running)
        release(each);
    count = own_port_count = 0;
    for (pool_job *job; (job = pool_next_posted());) pool_run(job);
}
