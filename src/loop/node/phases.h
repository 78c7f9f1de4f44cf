/* The state of a loop that follows Node's phases, for src/loop/node alone. */
#ifndef GYRE_LOOP_NODE_PHASES_H
#define GYRE_LOOP_NODE_PHASES_H

#include "loop/internal.h"
#include "loop/node/zone.h"

/* Node orders its timer lists by an expiry that it updates only when it visits one. */
typedef struct {
    gyre_queue queue;
    instant expiry;
} timer_list;

typedef struct {
    gyre_queue queue;
    gyre_link link;
    bool sender_has_ended;
} port_queue;

struct phases {
    gyre_work before_exit, exit;
    named_task ending; /* Stands for the next turn of a loop that nothing keeps alive. */
    int64_t alive;
    gyre_phase phase;
    bool is_first_pass, first_pass_waited, just_ran_dry, owes_checkpoint;
    uint8_t left_by_start;  /* Callbacks of Node's own, for the first poll phase. */
    bool start_may_be_over; /* The loop has waited, so a round that gyre skips may have had them. */
    unsigned features_used; /* A bit for each. */
    uint64_t phase_before;  /* A phase takes only what was there when it began. */

    /* Timers */
    zone *times;    /* Only with a chooser. */
    instant latest; /* The last reading of the clock. */
    instant pass;   /* The reading that this timers phase goes by. */
    instant repeat_from, last_run_ended;
    timer_list *visiting;
    const gyre_task *peeked; /* The first of that list, as the last timer left it. */
    uint64_t next_list_age, visiting_age;
    bool pass_has_begun, pass_has_run, has_run_timers;

    /* Poll */
    gyre_list ports;
    port_queue *serving, *next_port;
    size_t serving_budget;
    bool pool_is_done, must_take;
    bool poll_has_run, is_draining; /* The latter: it serves the port of a thread that has ended. */
};

/* Whether something is sure to run in this round, so that the poll phase would not wait. */
bool gyre_phases_have_prompt_work(const gyre_loop *loop);

/* A task that does nothing, so that what an exception has left behind can follow it. */
gyre_task *gyre_phases_checkpoint_task(gyre_loop *loop);

/* timers.c */
/* The next timer of this phase, or NULL at its end. */
gyre_task *gyre_node_next_timer(gyre_loop *loop);
bool gyre_node_timer_is_due(const gyre_loop *loop);
void gyre_node_timer_begin(gyre_task *timer);
bool gyre_node_timer_finish(gyre_task *timer); /* True if it has started again. */

/* poll.c */
void gyre_node_poll_begin(gyre_loop *loop);
gyre_task *gyre_node_next_polled(gyre_loop *loop);
/* Of requests and messages from other loops, the one that is usually there first, or NULL. */
gyre_task *gyre_node_first_awaited(const gyre_loop *loop);

/* timing.c: choices of timing. */
void gyre_timing_offer_usual(gyre_loop *loop, const gyre_task *task, uint64_t name);
/* `slip_ms` is the pause that it needs, and `until` the time to which it puts off `awaited`. */
void gyre_timing_offer(gyre_loop *loop, const gyre_task *task, uint64_t name, int64_t slip_ms,
                       const gyre_task *awaited, gyre_time until);
bool gyre_timing_has_chooser(const gyre_loop *loop);
gyre_option gyre_timing_choose(gyre_loop *loop);

#endif
