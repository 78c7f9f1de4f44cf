/* One process's part of a search. */
#ifndef GYRE_CHECK_EXPLORER_H
#define GYRE_CHECK_EXPLORER_H

#include "check/search.h"

/* Fills the outcomes and the coverage. The budget counts from `started`, on gyre_wall_seconds. */
void gyre_run_explorer(gyre_search *search, double started);

#endif
