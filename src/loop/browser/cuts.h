/* Cuts in words, for reports and traces. */
#ifndef GYRE_LOOP_BROWSER_CUTS_H
#define GYRE_LOOP_BROWSER_CUTS_H

#include "base/text.h"

#include <stdint.h>

/* Adds such as "cut inside a line, after byte 7". */
void gyre_cut_describe(gyre_text *out, uint64_t cut);

#endif
