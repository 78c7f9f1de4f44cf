/* The limits on a program. */
#ifndef GYRE_JS_LIMITS_H
#define GYRE_JS_LIMITS_H

#include "base/base.h"

typedef struct {
    uint64_t steps;        /* Loop iterations and calls in one turn. */
    uint64_t turn_seconds; /* Processor time in one turn. */
    uint64_t microtasks;   /* In one turn. */
    uint64_t tasks;        /* In one run. */
    uint64_t pending;      /* Tasks waiting at once. */
    uint64_t heap_mb, output_mb, source_mb;
} gyre_limits;

extern const gyre_limits gyre_default_limits;

#endif
