/* Runs schedules on a process that has stopped at a test's first choice. */
#ifndef GYRE_LIVE_BRANCHES_H
#define GYRE_LIVE_BRANCHES_H

#include "live/process/account.h"
#include "live/process/folder.h"

typedef struct gyre_live_branches gyre_live_branches;
struct gyre_live_branches {
    gyre_live_folder *folder;
    int channel;
    size_t jobs;
    gyre_time reach; /* For how long a schedule may go on into later tests. */
    /* Takes the account. May set `must_stop`, and then no more are started. */
    void (*hear)(gyre_live_branches *self, gyre_live_account *account, size_t index);
    bool must_stop;

    gyre_live_account usual; /* Set by gyre_live_run_usual. */
    bool needs_disk;         /* So one runs at a time. */
    unsigned failed_walks;
    gyre_collection seen, collected; /* In its branches, and by the process itself. */
};

typedef struct {
    gyre_live_schedule schedule;
    size_t place;    /* Of its last delay, in the log of the run that had only the others. */
    int64_t real_at; /* Roughly how long a run takes to get there. */
} gyre_live_trial;

/* Runs `schedule`, or the usual order if that is NULL. Free `usual` when all is done. */
void gyre_live_run_usual(gyre_live_branches *self, const gyre_live_schedule *schedule);
/* Give them in the order of their places. They must differ only in their last delays.
 * Returns when all that were started have ended. */
void gyre_live_run_trials(gyre_live_branches *self, const gyre_live_trial *trials, size_t count);

#endif
