/* Prioritized Task Scheduling, #sec-controlling-tasks */
#ifndef GYRE_WEB_SCHEDULING_TASK_SIGNAL_H
#define GYRE_WEB_SCHEDULING_TASK_SIGNAL_H

#include "web/events/abort.h"

/* Makes a waiting task follow a signal's priority. */
typedef struct {
    gyre_link link;
    gyre_task *task;
} gyre_priority_follower;

typedef struct {
    gyre_signal signal;
    gyre_priority priority;
    bool changing;
    gyre_list followers; /* Whoever adds one keeps the signal alive, and removes it. */
    JSValue source;      /* For a dependent signal: the one whose priority it has, if any. */
    gyre_js_values dependents;
} gyre_task_signal;

void gyre_web_install_task_signals(JSContext *ctx);
/* Converts a TaskPriority. Undefined leaves `*out` alone. False with an exception pending. */
bool gyre_web_to_priority(JSContext *ctx, JSValueConst value, gyre_priority *out);

#endif
