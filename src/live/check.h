/* `run` and `check` on the live host, for a program or for one test. */
#ifndef GYRE_LIVE_CHECK_H
#define GYRE_LIVE_CHECK_H

#include "live/suite.h"

/* Once, in the usual order. Returns its exit status. */
int gyre_live_run_program(gyre_live_host *host);
/* Adds the report, and returns the command's exit status. Nothing is added if the host's error is
 * set. */
int gyre_live_check(gyre_live_host *host, gyre_live_commands commands, bool as_json,
                    gyre_text *out);

#endif
