#include "explore/purse.h"

#define SECONDS_A_BLOCK 40e-9
#define COST_OF_ANY_FINGERPRINT 60.0
#define TURNS_A_SCHEDULE 3.0
/* The shares of the time that may go on fingerprints which find nothing. */
#define SHARE_OF_WHOLE 0.04
#define SHARE_OF_DEPTH 0.015
/* With each that finds nothing, a depth's share shrinks, until there is a merge at or just below
 * it. */
#define HOPE_KEPT 0.995
#define LEAST_HOPE 0.1
/* In fingerprints. A state and its twin must both have one, so they are taken in bursts. */
#define FIRST_OF_WHOLE 200.0
#define FIRST_OF_DEPTH 64.0
#define BURST 48.0
#define MOST_FOR_A_MERGE 64.0
#define MOST_SAVED 20000.0

static gyre_allocator *const memory = &gyre_malloc_or_exit;

void gyre_purse_init(gyre_purse *self, double seconds_a_turn) {
    *self = (gyre_purse){{FIRST_OF_WHOLE},
                         .turn_cost = seconds_a_turn / SECONDS_A_BLOCK,
                         .fingerprint_cost = 4 * COST_OF_ANY_FINGERPRINT};
}

void gyre_purse_free(gyre_purse *self) {
    GYRE_VECTOR_FREE(memory, &self->depths);
}

static gyre_credit *credit_at(gyre_purse *self, size_t depth) {
    while (self->depths.count <= depth)
        GYRE_PUSH(memory, &self->depths, (gyre_credit){FIRST_OF_DEPTH, self->turns, 1});
    return &self->depths.items[depth];
}

static void add(gyre_credit *credit, double fingerprints) {
    credit->fingerprints = GYRE_MIN(credit->fingerprints + fingerprints, MOST_SAVED);
}

static bool has_enough(const gyre_purse *self, gyre_credit *credit, double share) {
    add(credit,
        (double)(self->turns - credit->turns) * self->turn_cost * share / self->fingerprint_cost);
    credit->turns = self->turns;
    credit->has_run_out = credit->fingerprints < (credit->has_run_out ? BURST : 1);
    return !credit->has_run_out;
}

bool gyre_purse_allows(gyre_purse *self, size_t depth) {
    gyre_credit *credit = credit_at(self, depth);
    return has_enough(self, &self->whole, SHARE_OF_WHOLE) &&
           has_enough(self, credit, SHARE_OF_DEPTH * credit->hope);
}

void gyre_purse_pay(gyre_purse *self, size_t depth, size_t cost) {
    self->fingerprint_cost += ((double)cost + COST_OF_ANY_FINGERPRINT - self->fingerprint_cost) / 8;
    self->whole.fingerprints--;
    gyre_credit *credit = credit_at(self, depth);
    credit->fingerprints--;
    credit->hope = GYRE_MAX(credit->hope * HOPE_KEPT, LEAST_HOPE);
}

/* Merges at one depth are a sign of more just above it, which come later. */
void gyre_purse_reward(gyre_purse *self, size_t depth, double schedules_saved) {
    double saved = schedules_saved * TURNS_A_SCHEDULE * self->turn_cost / self->fingerprint_cost;
    saved = GYRE_MIN(saved, MOST_FOR_A_MERGE);
    add(&self->whole, GYRE_MAX(saved, 1));
    add(credit_at(self, depth), saved);
    credit_at(self, depth)->hope = 1;
    if (!depth) return;
    add(credit_at(self, depth - 1), saved / 4);
    credit_at(self, depth - 1)->hope = 1;
}
