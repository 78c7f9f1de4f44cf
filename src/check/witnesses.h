/* Merging finds every outcome, but not always by its simplest schedule. This searches again for
 * those, without merging. It leaves a run as soon as that is later, or more unusual, than the best
 * so far for every outcome that its state is known to lead to. */
#ifndef GYRE_CHECK_WITNESSES_H
#define GYRE_CHECK_WITNESSES_H

#include "check/merging.h"

typedef struct {
    /* Runs a path and files its outcome, if it has one. False if there is no time for more. */
    bool (*run)(void *context, gyre_path *path, size_t shared);
    void *context;
    const gyre_outcomes *outcomes;
    gyre_merging *merging;
    gyre_path like; /* An empty path, with the settings of the depth first search. */
    double deadline;
} gyre_witness_config;

/* Returns whether the schedules are now sure to be those that a search without merging gives. */
bool gyre_find_witnesses(const gyre_witness_config *config);

#endif
