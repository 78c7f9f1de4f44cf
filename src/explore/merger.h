/* Merging: a schedule is abandoned at a state whose every future has already been tried.
 *
 * A state is stored only once the search has left it for good, so no cycle is ever cut. Its key
 * then takes in just those facets that something in its futures looked at. Another state with that
 * key can be given the same futures, or, where a bound rules out more, some of them. */
#ifndef GYRE_EXPLORE_MERGER_H
#define GYRE_EXPLORE_MERGER_H

#include "explore/path.h"
#include "explore/states.h"
#include "loop/describe.h"

typedef struct {
    gyre_fingerprint print;
    gyre_moment moment;
    unsigned facets; /* Those that matter whatever its futures look at. */
    size_t decisions;
} gyre_state;

/* One on the path in hand. */
typedef struct {
    gyre_state state;
    gyre_futures futures; /* So far. */
    bool has_twin;        /* Then it is only being verified, and `futures` are the twin's. */
} gyre_open_state;

typedef struct gyre_merger gyre_merger;
struct gyre_merger {
    gyre_states *states;
    /* Those of the program. A horizon of 0 is none. */
    uint64_t most_turns;
    gyre_time horizon;
    uint32_t horizon_generation;
    unsigned blind_to; /* Facets to leave out in spite of looks, which is unsound. */
    /* If set, it is told of each state that is left, and of the facets that it is stored by. */
    void (*see_close)(gyre_merger *self, const gyre_open_state *state, unsigned facets);

    GYRE_VECTOR(gyre_open_state) open;
    uint64_t stored, stored_by_clock, merges;
};

/* Whether the state has a twin whose futures have all been tried. If so, its key has `*facets`. */
bool gyre_merger_find(const gyre_merger *merger, const gyre_state *state, gyre_futures *futures,
                      unsigned *facets);
/* The run goes on from a new state. There must be room in `open`. */
void gyre_merger_open(gyre_merger *merger, const gyre_state *state);
/* The run has come to an end, at a state with these futures. */
void gyre_merger_merge(gyre_merger *merger, const gyre_state *state, const gyre_futures *futures);
/* The same at the end of the program, or where something else has made the rest needless. */
void gyre_merger_end_run(gyre_merger *merger, const gyre_loop *loop, uint64_t outcome_bits);
/* The next run has only its first `shared` decisions in common with the last. */
void gyre_merger_go_back(gyre_merger *merger, size_t shared);

/* If not, the turns so far have only been replayed, and what they looked at has been counted. */
bool gyre_merger_is_past_open(const gyre_merger *merger, const gyre_loop *loop);
/* These count against the last state that was opened, and all before it. */
void gyre_merger_see_looks(gyre_merger *merger, gyre_looks looks);
void gyre_merger_see_effects(gyre_merger *merger, gyre_effects effects);
gyre_effects gyre_futures_effects(const gyre_futures *futures);

#endif
