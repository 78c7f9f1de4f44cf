/* What this folder needs of the one above it. */
#ifndef GYRE_PRELOAD_SYSTEM_UPCALLS_H
#define GYRE_PRELOAD_SYSTEM_UPCALLS_H

/* What comes next could not be forked, so a test that has not stopped yet does so here. */
void choices_last_chance(void);
/* The conductor reads the timers' clock. */
void pauses_at_reading(void);

#endif
