/* Runs a test's file again in a fresh process, under one schedule and with a tracer. */
#ifndef GYRE_LIVE_REPLAY_H
#define GYRE_LIVE_REPLAY_H

#include "live/search.h"

typedef struct {
    gyre_live_launch launch;
    const gyre_live_schedule *contrast; /* If set, it is run too, in a branch. */
    double seconds;                     /* After which it is given up. 0 is never. */
    const gyre_live_search_config
        *search; /* If set, the test is explored in the place of all that. */

    /* What came of it. Both lists start with the test that the schedule names. */
    gyre_live_events events, contrast_events;
    gyre_live_event result; /* No bytes if there was none. */
    bool was_reached, had_contrast;
    int status;
} gyre_live_replay;

/* Sets `error` if Node cannot be controlled. */
void gyre_live_run_replay(gyre_live_replay *replay, gyre_live_folder *folder, gyre_text *error);
void gyre_live_replay_free(gyre_live_replay *replay);

#endif
