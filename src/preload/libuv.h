/* The user's libuv. The library is also loaded into programs that have none. */
#ifndef GYRE_PRELOAD_LIBUV_H
#define GYRE_PRELOAD_LIBUV_H

#include <uv.h>

#pragma weak uv_async_send
#pragma weak uv_backend_timeout
#pragma weak uv_check_init
#pragma weak uv_check_start
#pragma weak uv_loop_size
#pragma weak uv_queue_work
#pragma weak uv_unref
#pragma weak uv_version
#pragma weak uv_version_string

/* The loop that is steered, once a runner's adapter has asked for that. */
extern uv_loop_t *loop;

static inline void queue_remove(struct uv__queue *link) {
    link->prev->next = link->next;
    link->next->prev = link->prev;
    link->next = link->prev = link;
}

static inline void queue_append(struct uv__queue *head, struct uv__queue *link) {
    *link = (struct uv__queue){head, head->prev};
    head->prev->next = link;
    head->prev = link;
}

#endif
