/* Node's loop: another policy for the same queues, timers, clock and chooser.
 *
 * It goes round libuv's phases, and what each finds depends on timing alone. So its choices are of
 * kind GYRE_CHOICE_TIMING: whether a timer is due yet, and whether a request has completed.
 *
 *   timers  gyre_loop_start_timer; groups and nesting do not apply
 *   poll    gyre_loop_start_io, as thread pool requests; then each gyre_queue_new queue, as a port
 *   check   gyre_loop_post on GYRE_SOURCE_IMMEDIATE
 *   close   gyre_loop_post on GYRE_SOURCE_CLOSE, newest first
 *
 * A task on any other source runs at once, outside the phases. libuv's
 * pending phase serves only sockets and pipes, so it is always empty here. */
#ifndef GYRE_NODE_LOOP_H
#define GYRE_NODE_LOOP_H

#include <gyre/loop.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    GYRE_PHASE_START,
    GYRE_PHASE_TIMERS,
    GYRE_PHASE_POLL,
    GYRE_PHASE_CHECK,
    GYRE_PHASE_CLOSE,
    GYRE_PHASE_EXITED,
} gyre_phase;

/* Call before the loop is given any work. `before_exit` runs whenever nothing keeps the loop alive,
 * and `exit` if that adds nothing. They may run many times, so neither may have a `drop`. */
gyre_status gyre_loop_use_phases(gyre_loop *loop, gyre_work before_exit, gyre_work exit);
bool gyre_loop_has_phases(const gyre_loop *loop);
gyre_phase gyre_loop_phase(const gyre_loop *loop);
/* Drops all work, and lets nothing more run, not even the rest of a checkpoint. */
void gyre_loop_exit(gyre_loop *loop);

/* Timers, immediates, requests and closing handles keep the loop alive, unless told otherwise. */
void gyre_task_set_ref(gyre_task *task, bool keeps_alive);
/* So does each hold: add 1 for a port that is listening, say, and -1 when it stops. */
void gyre_loop_hold(gyre_loop *loop, int change);

/* The thread that feeds this port has ended. Node also looks for that just before its immediates,
 * and then delivers all that is left there. */
void gyre_port_sender_has_ended(gyre_queue *port);

/* What is slow at its first use in a Node process. The loop notes the first three by itself, and
 * its timers. */
typedef enum {
    GYRE_FEATURE_LOOP,
    GYRE_FEATURE_POOL,
    GYRE_FEATURE_PORTS,
    GYRE_FEATURE_OUTPUT,
    GYRE_FEATURE_BLOBS,
    GYRE_FEATURE_IMPORT,
    GYRE_FEATURE_FETCH,
    GYRE_FEATURE_FILE_PROMISES,
    GYRE_FEATURE_THREADS,
    GYRE_FEATURE_TIMERS,
    GYRE_FEATURE_TIMER_PROMISES,
    GYRE_FEATURE_SIGNALS,
    GYRE_FEATURE_SIGNAL_TIMEOUT,
    GYRE_FEATURE_STREAMS,
    GYRE_FEATURE_FILES,
    GYRE_FEATURE_FILE_IMPORT,
    GYRE_FEATURE_WORKER,
    GYRE_FEATURE_FILE_STREAMS,
} gyre_feature;
/* The first time, this is gyre_loop_spend with what that usually takes. A browser's loop ignores
 * it. */
void gyre_loop_use(gyre_loop *loop, gyre_feature feature);
/* For what Node has loaded before the program starts. */
void gyre_loop_preload(gyre_loop *loop, gyre_feature feature);

/* Node picks the next due timer of a list before the last one's ticks and microtasks run. If they
 * restart it, it runs all the same. Ask only then: the answer may be a choice. */
bool gyre_timer_is_picked(gyre_task *timer);
/* gyre_loop_read_clock, for a clock such as Date's, whose milliseconds are out of step with the
 * timers'. */
gyre_time gyre_loop_read_wall_clock(gyre_loop *loop);

/* A checkpoint comes only after a task, and empties the ticks, then the microtasks, until both are
 * empty and the gyre_loop_after_checkpoint work has added to neither. */
gyre_status gyre_loop_queue_tick(gyre_loop *loop, gyre_work work);
/* For when an exception escapes from a task or a tick: what is left waits for a later callback. */
void gyre_loop_unwind(gyre_loop *loop);

/* The running task does nothing for that long, as in Atomics.wait. */
void gyre_loop_block(gyre_loop *loop, gyre_time duration);

#ifdef __cplusplus
}
#endif

#endif
