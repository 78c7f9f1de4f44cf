/* The flaky tests that a team already knows of, which do not fail the command. */
#ifndef GYRE_TEST_BASELINE_H
#define GYRE_TEST_BASELINE_H

#include "base/map.h"

/* A zeroed one is empty. */
typedef struct {
    gyre_map tests;
    bool takes_all; /* It is being recorded. */
} gyre_baseline;

void gyre_baseline_add(gyre_baseline *baseline, const char *file, const char *name);
bool gyre_baseline_has(const gyre_baseline *baseline, const char *file, const char *name);
void gyre_baseline_free(gyre_baseline *baseline);

#endif
