/* Runs the schedule that a path describes, starting from the nearest snapshot on it. */
#ifndef GYRE_CHECK_RUNNER_H
#define GYRE_CHECK_RUNNER_H

#include "check/merging.h"
#include "check/transcript.h"
#include "explore/path.h"
#include "host/world.h"

typedef struct gyre_runner gyre_runner;

typedef struct {
    const gyre_program *program;
    gyre_transcript *transcript;
    gyre_bounds bounds;
    bool use_snapshots; /* If not, each schedule runs from the start in a new world. */
    bool skips_quiet;
} gyre_runner_config;

typedef struct {
    gyre_ending ending;
    gyre_loop_status loop;
    bool ignored_choices; /* It had to finish after the deadline, and stopped looking at them. */
    bool redundant;       /* It was abandoned, as another's or a repeat in all but order. */
    bool merged;          /* The same, at a state whose futures have been tried. */
    bool ended_unusually; /* It made an unusual choice in the second half of its turns. */
} gyre_run_result;

gyre_runner *gyre_runner_new(const gyre_runner_config *config);
void gyre_runner_free(gyre_runner *runner);
/* From now on. It is borrowed, and needs snapshots. The program is started again. */
void gyre_runner_use_merging(gyre_runner *runner, gyre_merging *merging);
/* See gyre_loop_steady_clock. If that is a change, the program is started again. */
void gyre_runner_steady_clock(gyre_runner *runner, bool is_on);
double gyre_runner_seconds_to_start(const gyre_runner *runner);
double gyre_runner_seconds_a_turn(const gyre_runner *runner); /* So far, roughly. */

/* The first `shared` decisions of `path` must be those of the last run. At `deadline`, on
 * gyre_wall_seconds, the run is paused unless it `must_finish`. */
gyre_run_result gyre_runner_run(gyre_runner *runner, gyre_path *path, size_t shared,
                                double deadline, bool must_finish);

#endif
