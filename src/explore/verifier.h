/* Holds merging to account; see docs/merging.md. The search goes on below each state that it would
 * have merged, and must find no outcome there that the state's twin lacked. */
#ifndef GYRE_EXPLORE_VERIFIER_H
#define GYRE_EXPLORE_VERIFIER_H

#include "explore/merger.h"

typedef struct gyre_verifier gyre_verifier;

/* For tests and benchmarks, from the environment. The last two begin at the second schedule, and
 * take every fingerprint whether it pays or not. */
typedef enum {
    GYRE_MERGE_AS_USUAL,
    GYRE_MERGE_NEVER,
    GYRE_MERGE_EAGERLY,
    GYRE_MERGE_VERIFIED
} gyre_merging_mode;
gyre_merging_mode gyre_merging_mode_asked_for(void);

/* NULL unless that is the mode. It may ask for some facets to be left out in spite of looks. */
gyre_verifier *gyre_verifier_new(unsigned *blind_to);
void gyre_verifier_finish(
    gyre_verifier *verifier); /* Prints its counts and frees it. Accepts NULL. */

/* `merged` is NULL for a state that has no twin. */
void gyre_verifier_open(gyre_verifier *verifier, const gyre_state *merged, unsigned facets);
void gyre_verifier_see_outcome(gyre_verifier *verifier, uint64_t hash);
void gyre_verifier_close(gyre_verifier *verifier, const gyre_open_state *state, unsigned facets);

#endif
