/* The one door through which time, and the loop's other records of the past, may affect a program.
 *
 * A search leaves these out when it compares states, unless they were looked at. gyre_loop_now and
 * every reading of the clock say so by themselves. Code that lets any other time, a ticket, a name
 * or the count of turns decide something calls gyre_loop_look. */
#ifndef GYRE_LOOP_LOOKS_H
#define GYRE_LOOP_LOOKS_H

#include "base/facets.h"

#include <gyre/loop.h>

void gyre_loop_look(const gyre_loop *loop, gyre_facet facet);
/* The time, with no look at it. The program may see it only through gyre_loop_reveal_time. */
gyre_time gyre_loop_note_time(const gyre_loop *loop);

/* From now on, the program is shown a clock on which only timers and frames take any time. Such a
 * run cannot be replayed. Only for a loop with a chooser. */
void gyre_loop_steady_clock(gyre_loop *loop);

/* A stopwatch that leaves out the delay that choices add. To ask whether it has run for longer than
 * `allowed` is no look at the clock, unless that is a near thing. */
void gyre_loop_start_stopwatch(gyre_loop *loop);
bool gyre_loop_stopwatch_exceeds(gyre_loop *loop, gyre_time allowed);

/* What has been looked at. Each time has the span at the look taken off, or is GYRE_FOREVER. */
typedef struct {
    unsigned facets; /* A bit for each. */
    /* Whatever a bound ruled out, it rules out in any timing in which no waiting timer is older. */
    gyre_time timer_age;
    gyre_time stopwatch; /* What it was allowed. */
} gyre_looks;

#define GYRE_NO_LOOKS ((gyre_looks){0, GYRE_FOREVER, GYRE_FOREVER})

gyre_looks gyre_loop_take_looks(gyre_loop *loop); /* Since the last call. */
/* The most time that the turns so far could have taken, in this order but in any timing. */
gyre_time gyre_loop_span(const gyre_loop *loop);

#endif
