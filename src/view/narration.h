/* A trace in sentences, for the terminal. The viewer fills in the same ones. */
#ifndef GYRE_VIEW_NARRATION_H
#define GYRE_VIEW_NARRATION_H

#include "trace/trace.h"

#include <stdio.h>

/* `voice` is "kitchen", "developer" or "spec". */
void gyre_narrate(FILE *file, const gyre_trace *trace, const char *voice);
/* Only what the trace's diagnostics found. */
void gyre_narrate_findings(FILE *file, const gyre_trace *trace, const char *voice);

#endif
