/* A fork that keeps every thread. Each is parked in a signal handler, and the child starts a new
 * one on the old one's stack and thread-local storage. */
#ifndef GYRE_PRELOAD_SYSTEM_THREADS_H
#define GYRE_PRELOAD_SYSTEM_THREADS_H

#include "preload/system/hook.h"

/* Until they are released or revived, run no script and take no lock. False if one did not park. */
bool threads_park(void);
void threads_release(void);
/* A sibling has this process's parent as its own. The child sends no signal when it ends. */
pid_t threads_fork(bool as_sibling);
/* In the child. */
bool threads_revive(void);
/* Before that, keeps it to the Nth processor, from 1. Its threads mostly take turns, and on one
 * processor a page is copied without a word to the others. */
void threads_keep_to(unsigned number);

#endif
