/* HTML, #timers and #microtask-queuing */
#ifndef GYRE_WEB_TIMERS_H
#define GYRE_WEB_TIMERS_H

#include "js/js.h"

void gyre_web_install_timers(JSContext *ctx);

#endif
