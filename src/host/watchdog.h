/* A guard looks at the time only between steps of script, and one step can take hours: sorting, a
 * huge BigInt, a selector on a deep tree, compiling. The watchdog interrupts such a step. It takes
 * the process's virtual timer, so it is for the command and not for the library. */
#ifndef GYRE_HOST_WATCHDOG_H
#define GYRE_HOST_WATCHDOG_H

#include "js/guard.h"

/* For this process and those that it forks. */
void gyre_watchdog_start(void);
/* A turn begins on the main thread, and may take `seconds`. With a NULL guard, it is over. */
void gyre_watchdog_watch(gyre_guard *guard, uint64_t seconds);

#endif
