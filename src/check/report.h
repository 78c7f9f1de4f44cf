/* A search's result, for a person: what all outcomes share, then where they part and why. */
#ifndef GYRE_CHECK_REPORT_H
#define GYRE_CHECK_REPORT_H

#include "check/search.h"

/* `run_command` replays a schedule once " --schedule ID" is added. */
void gyre_report_write(gyre_text *out, const gyre_search *search, const char *run_command);

#endif
