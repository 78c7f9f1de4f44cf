/* The clocks that the program sees. They are the machine's, shifted, until a test file starts. */
#ifndef GYRE_PRELOAD_SYSTEM_CLOCK_H
#define GYRE_PRELOAD_SYSTEM_CLOCK_H

#include "preload/system/world.h"

int64_t real_now(void);
void real_sleep(int64_t duration);

/* Either way the clocks go on from where they are. */
void clock_set_virtual(bool is_virtual);
/* Makes the date the machine's. It falls behind while gyre explores, and runs ahead as time jumps.
 */
void clock_set_date(void);
void clock_advance_to(int64_t time);
/* The thread has gone back to its loop, so its readings so far were no busy wait. */
void clock_forget_readings(void);
/* A thread has really waited for this long, and nothing woke it. */
void clock_waited(int64_t duration);
/* Gives the same deadline on the machine's clock, and returns how far off it is. */
int64_t clock_really(clockid_t clock, const struct timespec *deadline, struct timespec *real);
/* Makes this process's timers stand still while gyre explores, or ends that. */
void clock_set_patient(bool is_patient);
/* Whether a thread is in a short sleep of real time, as V8's are when they meet at a lock. */
bool clock_has_napper(void);

#endif
