/* Decides where fingerprints pay. Each depth of the tree has a purse, and so has the whole. A
 * fingerprint takes from both; a merge puts back what it has saved, and every turn a little. */
#ifndef GYRE_EXPLORE_PURSE_H
#define GYRE_EXPLORE_PURSE_H

#include "base/vector.h"

typedef struct {
    double fingerprints; /* That it can still pay for. */
    uint64_t turns;      /* When it was last filled. */
    double hope;         /* The part of its share that it is filled with. */
    bool has_run_out;
} gyre_credit;

typedef struct {
    gyre_credit whole;
    GYRE_VECTOR(gyre_credit) depths;
    uint64_t turns;
    double turn_cost, fingerprint_cost; /* As gyre_canon_finish counts. */
} gyre_purse;

void gyre_purse_init(gyre_purse *purse, double seconds_a_turn);
void gyre_purse_free(gyre_purse *purse);
bool gyre_purse_allows(gyre_purse *purse, size_t depth);
void gyre_purse_pay(gyre_purse *purse, size_t depth, size_t cost);
void gyre_purse_reward(gyre_purse *purse, size_t depth, double schedules_saved);

static inline void gyre_purse_see_turn(gyre_purse *purse) {
    purse->turns++;
}

#endif
