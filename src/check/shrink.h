/* Takes from a schedule the unusual choices that its outcome does not need. */
#ifndef GYRE_CHECK_SHRINK_H
#define GYRE_CHECK_SHRINK_H

#include "check/outcomes.h"

typedef struct {
    /* Runs a path from the start, as its guide chooses, and files the outcome, if there is one. So
     * the outcomes keep what is simplest, and there is nothing else to return. */
    const gyre_outcome *(*follow)(void *context, gyre_path *path);
    void *context;
    double deadline;
} gyre_shrink_config;

void gyre_shrink(const gyre_shrink_config *config, const gyre_outcome *goal);

#endif
