/* Runs one command, and hears from its processes. While one of them is being served, the rest wait.
 */
#ifndef GYRE_LIVE_PROCESS_SERVER_H
#define GYRE_LIVE_PROCESS_SERVER_H

#include "live/process/account.h"
#include "live/process/keeper.h"

/* A process that runs tests in the usual order. */
typedef struct {
    int channel;
    gyre_live_events window; /* All since the first of the tests that are running now started. */
    unsigned stops;          /* In that window. */
} gyre_live_caller;

typedef struct gyre_live_server gyre_live_server;
struct gyre_live_server {
    gyre_live_folder *folder;
    /* Any may be NULL. The last must answer with gyre_live_go. */
    void (*hear)(gyre_live_server *self, gyre_live_caller *caller, const gyre_live_event *event);
    void (*was_freed)(gyre_live_server *self, gyre_live_caller *caller, const char *why);
    void (*has_stopped)(gyre_live_server *self, gyre_live_caller *caller);
    void (*tick)(gyre_live_server *self);
    double deadline; /* On gyre_wall_seconds, or 0. */
    bool must_end;   /* Set it to kill the run. */
    bool saw_runner;
    gyre_text *error; /* Gets the reason if Node cannot be controlled. */
};

/* Returns the command's exit status. */
int gyre_live_serve(gyre_live_server *server, const gyre_live_launch *launch);
/* `schedule` may be NULL. */
void gyre_live_go(int channel, gyre_then then, const gyre_live_schedule *schedule);
/* Adds the last lines that the command printed. */
void gyre_live_add_output(gyre_text *out, const gyre_live_folder *folder);

#endif
