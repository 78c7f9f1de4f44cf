/* Connects a loop to other threads, to descriptors, and to an outer event loop.
 *
 * A driver borrows its loop: free the driver first, once no other thread will call it. Except where
 * it says "any thread", each function is for the loop's own. */
#ifndef GYRE_DRIVER_H
#define GYRE_DRIVER_H

#include <gyre/loop.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gyre_driver gyre_driver;
typedef struct gyre_watch gyre_watch;

/* `allocator` is NULL for malloc. Threads that post call it too. */
gyre_status gyre_driver_new(gyre_loop *loop, gyre_allocator *allocator, gyre_driver **out);
/* Frees its watches, and drops the work that has not reached the loop. Accepts NULL. */
void gyre_driver_free(gyre_driver *driver);

/* Any thread. One thread's work joins a queue in the order of posting; the queue must last until it
 * has. On failure the work is dropped, on the calling thread. */
gyre_status gyre_driver_post(gyre_driver *driver, gyre_queue *queue, gyre_work work);
/* Any thread. Add 1 while more work may come and -1 afterwards: a held driver does not finish. */
void gyre_driver_hold(gyre_driver *driver, int change);

enum { GYRE_READABLE = 1, GYRE_WRITABLE = 2, GYRE_BROKEN = 4 };

/* Calls `ready` in a task on `queue` for as long as the descriptor is ready for any of `events`,
 * with one such task waiting at a time. The descriptor is made non-blocking, can have one watch,
 * and must stay open until that is freed. A watch holds its driver. */
gyre_status gyre_watch_new(gyre_driver *driver, int descriptor, unsigned events, gyre_queue *queue,
                           void (*ready)(void *data, unsigned events), void *data,
                           gyre_watch **out);
void gyre_watch_free(gyre_watch *watch); /* Also from its own callback. Accepts NULL. */

/* As the loop's functions of the same names, with the work of threads and watches too. */
gyre_step gyre_driver_try_step(gyre_driver *driver);
gyre_step gyre_driver_run(gyre_driver *driver);

/* An outer loop calls gyre_driver_try_step when the descriptor is readable or the timeout is over.
 * The timeout is as poll takes it, -1 for none, and changes with each step and each added task. */
int gyre_driver_descriptor(const gyre_driver *driver);
int gyre_driver_timeout_ms(gyre_driver *driver);

#ifdef __cplusplus
}
#endif

#endif
