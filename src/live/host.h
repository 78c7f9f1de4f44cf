/* What every live command starts with. */
#ifndef GYRE_LIVE_HOST_H
#define GYRE_LIVE_HOST_H

#include "live/race.h"
#include "live/search.h"

typedef struct {
    const gyre_live_config *config;
    gyre_live_packages packages;
    gyre_live_folder folder;
    gyre_text error; /* Why the command could not do its work, if it could not. */
} gyre_live_host;

/* Close it either way. */
bool gyre_live_open(gyre_live_host *host, const gyre_live_config *config);
void gyre_live_close(gyre_live_host *host);

/* Replays a finding in a fresh process that leaves nothing behind. True if it came out the same,
 * perhaps under another schedule, which it then has. */
bool gyre_live_confirm(gyre_live_host *host, const gyre_live_package *package,
                       gyre_live_finding *finding, gyre_live_race *race);
/* Runs a replay in each package in turn, until one has the test. False with the error set. */
bool gyre_live_replay_anywhere(gyre_live_host *host, gyre_live_replay *replay);

#endif
