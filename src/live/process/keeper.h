/* Starts a runner under a process that outlives it and gyre alike. When either ends, however it
 * does, the keeper kills all that the runner started and undoes the journals. */
#ifndef GYRE_LIVE_PROCESS_KEEPER_H
#define GYRE_LIVE_PROCESS_KEEPER_H

#include "live/process/folder.h"
#include "live/process/packages.h"

#include <sys/types.h>

typedef struct {
    const gyre_live_config *config;
    const gyre_live_package *package;
    const char *replayed_file,
        *test; /* For a replay, with the next three. A program's name is empty. */
    const gyre_live_schedule *schedule; /* If it names no test, it is for that one. */
    const char *contained;              /* See GYRE_ENV_CONTAINED. May be NULL. */
    bool is_for_picture;
    bool is_prepared; /* The package's preparation has been run already. */
    bool is_heard;    /* It has gyre's own standard streams. If not, its output goes to a file. */
} gyre_live_launch;

#define GYRE_LIVE_OUTPUT_FILE "output"

/* Its exit status is the runner's, and SIGTERM ends the run. `*ended` is a descriptor that becomes
 * ready when all is over. */
pid_t gyre_live_start_keeper(const gyre_live_folder *folder, const gyre_live_launch *launch,
                             int *ended);
/* Whether there is a `node` to be found. */
bool gyre_live_has_node(void);

#endif
