/* The times at which a Node loop read its clock, kept as ranges.
 *
 * A process can pause between any two readings, and a pause of the right length reorders timers.
 * Rather than guess lengths, each reading is its on-time value plus an unknown slip of 0 or more,
 * and each answer that the loop acts on is kept as a bound on the difference of two slips. So every
 * possible order is reached, none is invented, and the least slips say how late things must be. */
#ifndef GYRE_LOOP_NODE_ZONE_H
#define GYRE_LOOP_NODE_ZONE_H

#include "base/base.h"

enum { ZONE_SLIPS = 64 };

typedef struct {
    int64_t ms;
    uint8_t slip; /* Slip 0 is always 0. */
} instant;

typedef struct {
    int size; /* No slip from here on is in use. */
    uint32_t uses[ZONE_SLIPS];
    int64_t most[ZONE_SLIPS][ZONE_SLIPS]; /* The most by which slip i can exceed slip j. */
} zone;

/* A NULL zone has only slip 0: each time is exactly its on-time value. */
static inline int64_t least_value(const zone *times, instant time) {
    return times && time.slip ? time.ms - times->most[0][time.slip] : time.ms;
}

static inline instant later_by(instant time, int64_t ms) {
    return (instant){time.ms + ms, time.slip};
}

/* Stores `time` in `holder`, which counts as a use of its slip. */
void gyre_zone_assign(zone *times, instant *holder, instant time);
/* Stores a time that is `ms` or later. False if there is no slip left for it. */
bool gyre_zone_assign_new(zone *times, instant *holder, int64_t ms);

bool gyre_zone_allows(const zone *times, instant earlier, instant later); /* Or equal. */
bool gyre_zone_require(zone *times, instant earlier, instant later);      /* False if it cannot. */
/* Lets all slips grow together by up to `ms` more than they could. */
void gyre_zone_allow_later(zone *times, int64_t ms);

void gyre_zone_copy(zone *to, const zone *from);
/* The greatest of the least slips that are greater in `after`, or 0. */
int64_t gyre_zone_slip_needed(const zone *before, const zone *after);

#endif
