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
    uint64_t heap_mb, stack_mb, output_mb;
    uint64_t source_mb, har_mb;
    uint64_t fetch_seconds; /* For a real server's answer. */
} gyre_limits;

/* Linux keeps 128 MB free below the main thread's stack, whatever its limit was at the start. */
enum { GYRE_LARGEST_STACK_MB = 100 };

extern const gyre_limits gyre_default_limits;

#endif
