/* Node loads and compiles much of itself on demand, so a first use takes long enough to change the
 * usual order. */
#include "loop/node/phases.h"

#define NEEDS(feature) (1U << GYRE_FEATURE_##feature)

/* In microseconds, as the pinned Node takes them once it has what they need. */
static const struct {
    gyre_time usual;
    unsigned needs;
} features[] = {
    [GYRE_FEATURE_LOOP] = {100},
    [GYRE_FEATURE_TIMERS] = {200},
    [GYRE_FEATURE_TIMER_PROMISES] = {350},
    [GYRE_FEATURE_SIGNALS] = {450},
    [GYRE_FEATURE_SIGNAL_TIMEOUT] = {450, NEEDS(SIGNALS)},
    [GYRE_FEATURE_STREAMS] = {3400, NEEDS(SIGNALS)},
    [GYRE_FEATURE_OUTPUT] = {4000, NEEDS(STREAMS)},
    [GYRE_FEATURE_PORTS] = {800, NEEDS(STREAMS)},
    [GYRE_FEATURE_THREADS] = {600, NEEDS(PORTS)},
    [GYRE_FEATURE_WORKER] = {1500, NEEDS(THREADS) | NEEDS(OUTPUT)},
    [GYRE_FEATURE_POOL] = {300},
    [GYRE_FEATURE_FILES] = {150},
    [GYRE_FEATURE_FILE_PROMISES] = {3500, NEEDS(FILES)},
    [GYRE_FEATURE_FILE_STREAMS] = {300, NEEDS(FILE_PROMISES) | NEEDS(STREAMS)},
    [GYRE_FEATURE_BLOBS] = {2200},
    [GYRE_FEATURE_IMPORT] = {3000},
    [GYRE_FEATURE_FILE_IMPORT] = {700, NEEDS(IMPORT) | NEEDS(BLOBS)},
    [GYRE_FEATURE_FETCH] = {42000, NEEDS(THREADS) | NEEDS(FILE_PROMISES) | NEEDS(BLOBS)},
};

void gyre_loop_use(gyre_loop *loop, gyre_feature feature) {
    phases *state = loop->phases;
    if (!state || state->features_used & 1U << feature) return;
    state->features_used |= 1U << feature;
    for (unsigned needs = features[feature].needs; needs; needs &= needs - 1)
        gyre_loop_use(loop, (gyre_feature)__builtin_ctz(needs));
    gyre_loop_spend(loop, features[feature].usual);
}

void gyre_loop_preload(gyre_loop *loop, gyre_feature feature) {
    if (loop->phases) loop->phases->features_used |= 1U << feature | features[feature].needs;
}
