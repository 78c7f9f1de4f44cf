/* HTML, #timers and #microtask-queuing */
#ifndef GYRE_WEB_SCHEDULING_TIMERS_H
#define GYRE_WEB_SCHEDULING_TIMERS_H

#include "js/js.h"

void gyre_web_install_timers(JSContext *ctx);
void gyre_web_clear_timers(JSContext *ctx); /* For a realm that has been closed. */

#endif
