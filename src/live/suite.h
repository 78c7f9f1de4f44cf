/* Runs a project's tests, explores each, and confirms what that finds. */
#ifndef GYRE_LIVE_SUITE_H
#define GYRE_LIVE_SUITE_H

#include "live/host.h"

typedef struct {
    const void *context;
    /* Adds a command line that runs one test under a schedule. `verb` is "run" or "view". */
    void (*add_command)(const void *context, gyre_text *text, const char *verb, const char *path,
                        const char *test, const char *schedule);
} gyre_live_commands;

/* False with the host's error set if there is no result to give. */
bool gyre_live_run_suite(gyre_live_host *host, gyre_live_commands commands, gyre_suite *suite);

/* Adds what a search tried, or why it tried nothing. */
void gyre_live_add_coverage(gyre_text *out, const gyre_live_coverage *coverage, gyre_bounds bounds);

#endif
