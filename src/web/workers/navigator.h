/* HTML, #system-state-and-capabilities: what a window's navigator and a worker's both say. */
#ifndef GYRE_WEB_WORKERS_NAVIGATOR_H
#define GYRE_WEB_WORKERS_NAVIGATOR_H

#include "js/bindings/binding.h"

/* Members for an interface. `getter` checks `this`, and passes its magic to the function below. */
#define GYRE_NAVIGATOR_FACTS(getter) \
    GYRE_JS_READONLY("appCodeName", getter, 0), GYRE_JS_READONLY("appName", getter, 1), \
        GYRE_JS_READONLY("appVersion", getter, 2), GYRE_JS_READONLY("platform", getter, 3), \
        GYRE_JS_READONLY("product", getter, 4), GYRE_JS_READONLY("userAgent", getter, 5), \
        GYRE_JS_READONLY("language", getter, 6), GYRE_JS_READONLY("languages", getter, 7), \
        GYRE_JS_READONLY("onLine", getter, 8), GYRE_JS_READONLY("hardwareConcurrency", getter, 9)

JSValue gyre_web_navigator_fact(JSContext *ctx, int fact);

#endif
