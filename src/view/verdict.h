/* What `check` finds and says, for a picture. */
#ifndef GYRE_VIEW_VERDICT_H
#define GYRE_VIEW_VERDICT_H

#include "check/search.h"

/* Adds what `check --json` prints, with only the first outcomes, and the words of its report. Those
 * take a run for each outcome, so they stop after `seconds`. */
void gyre_verdict_write_json(gyre_text *out, gyre_search *search, double seconds);

#endif
