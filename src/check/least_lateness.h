/* A task that reads the clock is only tried on time and as late as the bounds allow. So the least
 * lateness that gives an outcome is found by running its schedule again under narrower bounds. */
#ifndef GYRE_CHECK_LEAST_LATENESS_H
#define GYRE_CHECK_LEAST_LATENESS_H

#include "check/search.h"

/* Improves the schedules of the first few outcomes that need a late reading, adds the least late
 * form of each error that tells the time, and sorts them. */
void gyre_find_least_lateness(gyre_search *search);

#endif
