/* Prioritized Task Scheduling, #sec-scheduler */
#ifndef GYRE_WEB_SCHEDULING_SCHEDULER_H
#define GYRE_WEB_SCHEDULING_SCHEDULER_H

#include "js/js.h"

/* Installs `scheduler`, and TaskController with its kin. */
void gyre_web_install_scheduler(JSContext *ctx);
/* The value for gyre_js_set_continuation under which scheduler.yield() inherits `priority`. */
uint32_t gyre_web_priority_continuation(JSContext *ctx, gyre_priority priority);

#endif
