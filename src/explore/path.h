/* The choices of one schedule, and the way from each schedule to the next, depth first. */
#ifndef GYRE_EXPLORE_PATH_H
#define GYRE_EXPLORE_PATH_H

#include "explore/schedule.h"
#include "explore/sleep.h"

/* What the turns from some choice on have done, in all the schedules so far. A bit for each loop.
 */
typedef struct {
    uint64_t shared_by, printed_by, reached;
} gyre_effects;

typedef struct {
    uint32_t count, pick;
    uint64_t usual_name;
    bool of_lateness;
    uint64_t asleep; /* A bit for each of the first 64 options. Those that were tried join it. */
    /* The options of loops other than `loop`, which are put off. If, after each of this loop's,
     * no other loop ever does anything that could affect it, taking theirs first changes nothing.
     */
    uint64_t put_off;
    uint32_t loop;
    gyre_effects effects;
    /* If the options are of several loops: what each one taken so far did, this one last. */
    GYRE_VECTOR(gyre_footprint) tried;
    /* The schedule up to and including this choice. */
    uint32_t deviations;
    bool has_late_reading;
    uint64_t held;      /* The usual task that the last swap is still keeping waiting, or 0. */
    gyre_swap swap;     /* The last swap, if there are deviations... */
    size_t before_swap; /* ...and how many choices came before it. */
    /* Were all options alike, the schedules that start this way would be this part of the whole. */
    double position, width;
    uint64_t hash;
} gyre_decision;

typedef struct gyre_path gyre_path;
struct gyre_path {
    GYRE_VECTOR(gyre_decision) decisions;
    size_t cursor; /* The run has made this many. Up to the count they are replayed. */
    uint32_t most_deviations;

    bool keeps_clock_on_time;
    bool uses_sleep_sets;
    gyre_sleep_set sleep;
    size_t turn_decision; /* The number, from 1, of the decision that picked the running task. */

    gyre_chooser *guide; /* If set, it picks at each new choice. */

    /* If set, the tree is divided near its top into branches, and this is asked about each. */
    bool (*claim)(gyre_path *path, uint64_t branch);
    uint64_t branches;
    bool in_branch, branch_is_foreign;
    size_t branch_depth;
};

/* Orders schedules in the same way whichever is found first. */
typedef struct {
    uint32_t deviations;
    double position;
    uint64_t hash;
    bool has_late_reading; /* Of the clock. */
} gyre_rank;

void gyre_path_free(gyre_path *path);
/* Whether this is the choice that came next last time. To choose at any other is fatal. */
bool gyre_path_expects(const gyre_path *path, const gyre_choice *choice);
size_t gyre_path_choose(gyre_path *path, const gyre_choice *choice);
/* Returns false if this schedule can only repeat what has been tried, and should be abandoned. */
bool gyre_path_end_turn(gyre_path *path, gyre_footprint turn);
gyre_effects gyre_effects_of(gyre_footprint turn);
/* For a run that is abandoned: what the rest of it might have done. */
void gyre_path_see_effects(gyre_path *path, gyre_effects effects);
/* Moves to the next schedule, which differs in its last decision. False if there is none. */
bool gyre_path_advance(gyre_path *path);
/* Whether a later schedule could take another option at the choice that comes next. */
bool gyre_path_may_return(const gyre_path *path);
uint32_t gyre_path_deviations(const gyre_path *path);
gyre_rank gyre_path_rank(const gyre_path *path);
double gyre_path_width(const gyre_path *path); /* Of the choices made; see gyre_decision. */
/* A guess, from 0 to 1, at how far through the tree the path has come. */
double gyre_path_position(const gyre_path *path);

/* Call it between turns. False if the run is in a branch that is another's to explore. */
bool gyre_path_owns(gyre_path *path, bool must_branch_here);
void gyre_path_truncate(gyre_path *path, size_t count);
/* For a copy of a path, whose original goes on with the branch in hand. */
void gyre_path_disown_branch(gyre_path *path);

/* The choices made so far. Free `swaps` with gyre_malloc. */
gyre_schedule gyre_path_schedule(const gyre_path *path, gyre_bounds bounds);
/* The same for an allocator that may fail, which leaves `swaps` NULL. */
gyre_schedule gyre_path_schedule_in(gyre_allocator *allocator, const gyre_path *path,
                                    gyre_bounds bounds);

#endif
