/* An agent's tasks that took 50 ms or more of the loop's time. */
#ifndef GYRE_JS_LONG_TASKS_H
#define GYRE_JS_LONG_TASKS_H

#include "js/js.h"

typedef struct {
    gyre_time start, duration;
} gyre_js_long_task;

/* Call when time has passed in a task. */
void gyre_js_see_time_pass(JSContext *ctx);

/* `listener` is called for the realm whenever a task turns out to be long, and now if this one has.
 * It must run no script. Returns how many long tasks have ended. */
size_t gyre_js_watch_long_tasks(JSContext *ctx, void (*listener)(JSContext *ctx));
/* False unless that one has ended. */
bool gyre_js_read_long_task(JSContext *ctx, size_t index, gyre_js_long_task *out);

#endif
