/* HTML, #system-state-and-capabilities: what a window's navigator and a worker's both say. */
#ifndef GYRE_WEB_WORKERS_NAVIGATOR_H
#define GYRE_WEB_WORKERS_NAVIGATOR_H

#include "web/locks/locks.h"

GYRE_MIXIN(NavigatorFacts,
    appVersion = gyre_web_navigator_fact(2),
    platform = gyre_web_navigator_fact(3),
    userAgent = gyre_web_navigator_fact(5),
    language = gyre_web_navigator_fact(6),
    languages = gyre_web_navigator_fact(7),
    exact(
        appCodeName = gyre_web_navigator_fact(0),
        appName = gyre_web_navigator_fact(1),
        product = gyre_web_navigator_fact(4),
        locks = gyre_web_get_locks,
        onLine = gyre_web_navigator_fact(8),
        hardwareConcurrency = gyre_web_navigator_fact(9)));

JSValue gyre_web_navigator_fact(JSContext *ctx, void *navigator, int fact);

#endif
