/* High Resolution Time, Performance Timeline and User Timing. */
#ifndef GYRE_WEB_SCHEDULING_PERFORMANCE_H
#define GYRE_WEB_SCHEDULING_PERFORMANCE_H

#include "web/idl/idl.h"

void gyre_web_install_performance(JSContext *ctx);

/* What performance.c needs from user_timing.c. */

typedef struct {
    gyre_js_object object;
    gyre_name name;
    double start, duration;
    JSValue detail;
} gyre_timing_entry;

/* Both take the arguments of the method, and return NULL with an exception pending. */
gyre_timing_entry *gyre_web_new_mark(JSContext *ctx, JSValueConst new_target, int argc,
                                     JSValueConst *argv);
gyre_timing_entry *gyre_web_new_measure(JSContext *ctx, int argc, JSValueConst *argv);
const char *gyre_web_entry_type(const gyre_timing_entry *entry);

/* And the other way round: the newest mark of that name, or NULL. */
const gyre_timing_entry *gyre_web_find_mark(JSContext *ctx, gyre_name name);

#endif
