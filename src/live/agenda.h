/* Which schedules to try, and in what order. One thing is late at a time, first where something
 * could overtake it. Each run shows what did, and so which shorter delays differ. Then come pairs,
 * and more. */
#ifndef GYRE_LIVE_AGENDA_H
#define GYRE_LIVE_AGENDA_H

#include "live/branches.h"

enum { GYRE_LIVE_RANKS = 7, GYRE_LIVE_RANK_OF_PAIRS = 4 };

typedef GYRE_VECTOR(gyre_live_trial) gyre_live_trials;

typedef struct {
    gyre_bounds bounds;
    const gyre_live_account *usual;
    gyre_live_trials ranks[GYRE_LIVE_RANKS];
    size_t choices;
    uint64_t random;
} gyre_live_agenda;

void gyre_live_agenda_init(gyre_live_agenda *agenda, gyre_bounds bounds,
                           const gyre_live_account *usual);
void gyre_live_agenda_free(gyre_live_agenda *agenda);
/* The best rank that has anything left, or GYRE_LIVE_RANKS. */
unsigned gyre_live_agenda_rank(const gyre_live_agenda *agenda);
/* Moves up to `most` of that rank into `out`, as gyre_live_run_trials takes them. */
void gyre_live_agenda_take(gyre_live_agenda *agenda, size_t most, gyre_live_trials *out);
/* Adds what follows from a trial which has passed. */
void gyre_live_agenda_learn(gyre_live_agenda *agenda, const gyre_live_trial *trial,
                            const gyre_live_account *run);

#endif
