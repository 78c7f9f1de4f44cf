/* Node loads and compiles much of itself on demand, so a first use takes long enough to change the
 * usual order. */
#include "loop/node/phases.h"

/* In microseconds, as the pinned Node takes them. */
static const gyre_time usual_times[] = {
    [GYRE_FEATURE_LOOP] = 800,     [GYRE_FEATURE_POOL] = 300,
    [GYRE_FEATURE_PORTS] = 800,    [GYRE_FEATURE_OUTPUT] = 8500,
    [GYRE_FEATURE_BLOBS] = 2500,   [GYRE_FEATURE_IMPORT] = 4000,
    [GYRE_FEATURE_FETCH] = 55000,  [GYRE_FEATURE_FILE_PROMISES] = 4000,
    [GYRE_FEATURE_THREADS] = 1000,
};

void gyre_loop_use(gyre_loop *loop, gyre_feature feature) {
    phases *state = loop->phases;
    if (!state || state->features_used & 1U << feature) return;
    state->features_used |= 1U << feature;
    gyre_loop_spend(loop, usual_times[feature]);
}
