/* The private folder of one command: the library and the glue, which the binary carries, the socket
 * that they call, and the journals. */
#ifndef GYRE_LIVE_PROCESS_FOLDER_H
#define GYRE_LIVE_PROCESS_FOLDER_H

#include "live/process/live.h"

#include <stdatomic.h>

typedef struct {
    gyre_text path;
    int listener;
    _Atomic int64_t *pause;
    uint32_t journals; /* How many numbers have been given out. 0 is that of a whole replay. */
} gyre_live_folder;

/* False with the reason in `error`. Close it either way. */
bool gyre_live_folder_open(gyre_live_folder *folder, gyre_text *error);
void gyre_live_folder_close(gyre_live_folder *folder);
/* While it is set, the timers of the runner's main process stand still. */
void gyre_live_folder_pause(gyre_live_folder *folder, bool is_paused);

#endif
