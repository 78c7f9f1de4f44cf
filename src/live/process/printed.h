/* Compares what two runs of a program printed. Numbers of milliseconds do not count, as gyre's own
 * delays change them, and nor does the process ID in Node's warnings. */
#ifndef GYRE_LIVE_PROCESS_PRINTED_H
#define GYRE_LIVE_PROCESS_PRINTED_H

#include "base/text.h"

/* With `is_all`, nothing may come before that end. */
bool gyre_live_output_ends_with(const gyre_text *whole, const gyre_text *end, bool is_all);

#endif
