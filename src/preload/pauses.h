/* The moments at which a busy machine could hold the loop up, so that timers are late. Node keeps
 * its timers in order whatever happens, so they are never chosen one by one. */
#ifndef GYRE_PRELOAD_PAUSES_H
#define GYRE_PRELOAD_PAUSES_H

#include <stdbool.h>

void pauses_attach(void);
void pauses_open_test(void);
/* The loop has been told what is ready. A silent turn is for V8 or the runner, and is no choice. */
void pauses_after_poll(bool is_silent);

#endif
