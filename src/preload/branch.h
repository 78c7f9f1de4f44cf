/* The life of a test. Its process stops at the first choice, and forks a branch for each schedule
 * that gyre asks for. Then it goes on in the usual order, and that run alone has effects. */
#ifndef GYRE_PRELOAD_BRANCH_H
#define GYRE_PRELOAD_BRANCH_H

#include "preload/system/hook.h"

/* False if gyre is not there. */
bool branch_connect(void);
void branch_send_event(const char *texts, size_t length);

/* A file's tests and hooks run under control. Ending it ends a branch. */
void branch_set_control(bool is_on);
void branch_open_test(void);
/* `leftovers` counts what is still at work. A branch may end here. */
void branch_close_test(int64_t leftovers, bool must_end);
void branch_wait_for_runner(bool is_waiting);

/* Returns in each branch, and at last in the process itself. No garbage may be collected where
 * script has called out by V8's fast path. */
void branch_stop(bool may_collect);
void branch_count_turn(void);
void branch_check_trouble(void);
void branch_hung(void);

#endif
