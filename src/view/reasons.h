/* The rule by which one line of output comes before another. */
#ifndef GYRE_VIEW_REASONS_H
#define GYRE_VIEW_REASONS_H

#include "trace/trace.h"

enum { GYRE_MOST_PREDICTED_LINES = 40 };

/* Adds JSON with a reason for each pair of lines of a run. It says which rule ordered them there,
 * and is to be shown only for a pair that a search found in no other order. */
void gyre_reasons_write_json(gyre_text *out, const gyre_trace *trace);

#endif
