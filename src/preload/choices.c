#include "preload/choices.h"

#include "preload/branch.h"
#include "preload/libuv.h"
#include "preload/system/clock.h"

enum { LONGEST_LOG = 1 << 16 };

test_state test;

static gyre_met met[LONGEST_LOG];
static size_t met_count;
static int64_t log_began;

void choices_start_log(void) {
    met_count = 0;
    log_began = real_now();
}

const gyre_met *choices_log(size_t *count) {
    *count = met_count;
    return met;
}

int64_t choices_time_to_timer(void) {
    if (!loop->timer_heap.min) return NEVER;
    const uv_timer_t *first = GYRE_CONTAINER(loop->timer_heap.min, uv_timer_t, node);
    if (first->timeout > NEVER / MS) return NEVER;
    return GYRE_MAX((int64_t)first->timeout * MS - world->now - world->lead, 0);
}

static void note(gyre_op op, int32_t rivals) {
    if (!world->is_branch || met_count == LONGEST_LOG) return;
    int64_t timer_in = GYRE_MIN(choices_time_to_timer(), (int64_t)GYRE_NO_TIMER * US);
    met[met_count++] = (gyre_met){op, (world->now - test.began) / US, (real_now() - log_began) / US,
                                  (int32_t)((timer_in + US - 1) / US), rivals};
}

void choices_mark_turn(void) {
    note((gyre_op){GYRE_OP_TURN}, 0);
}

static bool is_same(gyre_op a, gyre_op b) {
    return a.kind == b.kind && a.number == b.number;
}

void choices_last_chance(void) {
    if (is_conductor && test.is_open && test.wants_stop && world->is_virtual && !test.runner_waits)
        branch_stop(true);
}

/* A runner has timers of its own, which fall where they will. So what goes with timers is numbered
 * by its millisecond, and a stray one disturbs only that. */
static uint32_t next_number(gyre_op_kind kind) {
    enum { EACH_MS = 100 };
    int64_t at = world->now - test.began;
    if (kind == GYRE_OP_EARLY) at += choices_time_to_timer() % (INT32_MAX * MS);
    int64_t least = kind >= GYRE_OP_PAUSE ? GYRE_MIN(at / MS * EACH_MS, INT32_MAX) : 0;
    return test.counts[kind] = GYRE_MAX(test.counts[kind], (uint32_t)least) + 1;
}

int64_t choose(gyre_op_kind kind, int32_t rivals, bool is_worth_stop) {
    if (!test.is_open || !world->is_virtual || test.runner_waits) return 0;
    gyre_op op = {kind, next_number(kind)};
    if ((test.wants_stop && is_worth_stop) || is_same(op, test.plan.stop))
        branch_stop(kind != GYRE_OP_STALL);
    note(op, rivals);
    for (const gyre_delay *each = test.plan.delays; each < test.plan.delays + test.plan.count;
         each++) {
        if (!is_same(each->op, op)) continue;
        test.applied++;
        if (kind == GYRE_OP_SPLIT) return each->amount;
        if (kind != GYRE_OP_EARLY) test.added += each->amount * US;
        return each->amount * US;
    }
    return 0;
}
