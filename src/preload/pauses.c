#include "preload/pauses.h"

#include "preload/choices.h"
#include "preload/libuv.h"

/* Timers that are further off are the runner's limits, as a rule. */
#define NEAR (1000 * MS)

static uv_check_t before_timers;
static int own_readings; /* Those that libuv and Node are about to make, with no script between. */
static bool in_silent_turn;
static int64_t timer_at_opening;

static int64_t next_timer(void) {
    int64_t left = choices_time_to_timer();
    return left == NEVER ? NEVER : (world->now + world->lead + left) / MS;
}

static void pause_for(gyre_op_kind kind, bool is_worth_stop) {
    int64_t delay = choose(kind, 0, is_worth_stop);
    if (!delay) return;
    world->now += delay;
    test.just_late = (int)kind + 1;
}

static void pause_before_timers(uv_check_t *handle) {
    if (!world->is_virtual) return;
    if (!in_silent_turn) pause_for(GYRE_OP_PAUSE, choices_time_to_timer() < NEAR / 10);
    own_readings = 1 + !choices_time_to_timer();
    in_silent_turn = false;
}

void pauses_attach(void) {
    uv_check_init(loop, &before_timers);
    uv_check_start(&before_timers, pause_before_timers);
    uv_unref((uv_handle_t *)&before_timers);
    queue_remove(&before_timers.queue); /* It must come after Node's, which runs the immediates. */
    queue_append(&loop->check_handles, &before_timers.queue);
}

void pauses_open_test(void) {
    timer_at_opening = next_timer();
    own_readings = 0;
    in_silent_turn = false;
}

void pauses_after_poll(bool is_silent) {
    own_readings = 1;
    in_silent_turn = is_silent;
}

void pauses_at_reading(void) {
    if (own_readings)
        own_readings--;
    else if (!in_silent_turn && !world->is_conducting)
        pause_for(GYRE_OP_STALL,
                  choices_time_to_timer() < NEAR && next_timer() != timer_at_opening);
}
