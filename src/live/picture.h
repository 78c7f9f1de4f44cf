/* Draws a replay: each callback as a task, and the race if it had a contrast. */
#ifndef GYRE_LIVE_PICTURE_H
#define GYRE_LIVE_PICTURE_H

#include "live/race.h"

/* `command` is as in gyre_picture_config. */
void gyre_live_add_picture(gyre_text *out, const gyre_live_replay *replay, const char *command);

#endif
