/* Shares a suite's time among its tests, breadth first: each gets its part of what is left. */
#ifndef GYRE_LIVE_BUDGET_H
#define GYRE_LIVE_BUDGET_H

#include "live/process/packages.h"

typedef struct {
    double fixed_seconds; /* For each test, if the user has said. */
    double began, exploring, allowed;
    size_t expected, seen, findings;
} gyre_live_budget;

void gyre_live_budget_init(gyre_live_budget *budget, const gyre_live_config *config,
                           const gyre_live_packages *packages);
/* For the next test. The second is the part of that in which more than one thing may be late. */
double gyre_live_budget_seconds(const gyre_live_budget *budget);
double gyre_live_budget_for_pairs(const gyre_live_budget *budget);

#endif
