/* Merging for a world: takes the fingerprints of its states, where that pays. */
#ifndef GYRE_CHECK_MERGING_H
#define GYRE_CHECK_MERGING_H

#include "base/memory/snapshots.h"
#include "check/outcomes.h"
#include "explore/merger.h"

typedef struct gyre_merging gyre_merging;

/* Whether a run that has come so far could still be of use, if it can only end in these outcomes.
 */
typedef bool gyre_is_of_use(void *context, const gyre_path *path, const gyre_loop_status *loop,
                            uint64_t outcome_bits);

typedef struct {
    const gyre_program *program;
    const gyre_transcript *transcript;
    const gyre_path *path; /* That of the depth first search. Runs of others merge with nothing. */
    gyre_states *states;
    double seconds_a_turn;
} gyre_merging_config;

typedef struct {
    uint64_t states, merges;
    double schedules; /* About how many the merges stand for. */
    bool clock_tells_many_apart;
} gyre_merging_tally;

gyre_merging *gyre_merging_new(const gyre_merging_config *config);
void gyre_merging_free(gyre_merging *merging); /* Accepts NULL. */
gyre_merging_tally gyre_merging_tally_of(const gyre_merging *merging);
/* For a process that has given up the branch in hand, and what was found in it. */
void gyre_merging_disown(gyre_merging *merging);
/* Once the search is over. From then on, runs of any path are abandoned when they are of no use. */
void gyre_merging_guide(gyre_merging *merging, gyre_is_of_use *is_of_use, void *context);

/* For the runner. False if this run is to call none of the next three. */
bool gyre_merging_begin_run(gyre_merging *merging, gyre_path *path);
void gyre_merging_see_turn(gyre_merging *merging, const gyre_loop *loop, gyre_footprint turn);
/* Between turns. True if the run is to be abandoned. */
bool gyre_merging_meets(gyre_merging *merging, gyre_world *world, bool may_choose_mid_task);
void gyre_merging_end_run(gyre_merging *merging, gyre_world *world, gyre_ending ending);

/* States are compared with a base; see base/memory/canon.h. */
void gyre_merging_take_base(gyre_merging *merging, gyre_world *world,
                            const gyre_snapshots *snapshots);
/* Between runs: whether the base has turned out to leave out what the program reads. */
bool gyre_merging_needs_new_world(gyre_merging *merging);
void gyre_merging_drop_base(gyre_merging *merging);
void gyre_merging_see_restore(gyre_merging *merging);

#endif
