/* High Resolution Time, Performance Timeline and User Timing. */
#ifndef GYRE_WEB_SCHEDULING_PERFORMANCE_H
#define GYRE_WEB_SCHEDULING_PERFORMANCE_H

#include "web/idl/missing.h"

void gyre_web_install_performance(JSContext *ctx);
gyre_global_builder gyre_web_build_performance_observer;

typedef enum {
    GYRE_DOM_INTERACTIVE,
    GYRE_CONTENT_EVENT_START,
    GYRE_CONTENT_EVENT_END,
    GYRE_DOM_COMPLETE,
    GYRE_LOAD_EVENT_START,
    GYRE_LOAD_EVENT_END,
    GYRE_MILESTONES
} gyre_milestone;
void gyre_web_reach_milestone(JSContext *ctx, gyre_milestone milestone);
/* False unless a window's PerformanceTiming has that attribute. The time is -1 if it is to come. */
bool gyre_web_find_navigation_time(JSContext *ctx, gyre_name name, double *out);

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

/* Between performance.c and performance_observer.c. */

typedef enum { GYRE_ALL_ENTRIES, GYRE_ENTRIES_BY_TYPE, GYRE_ENTRIES_BY_NAME } gyre_entry_filter;
/* The steps of getEntries and its kin. */
JSValue gyre_web_select_entries(JSContext *ctx, const gyre_js_values *entries, int argc,
                                JSValueConst *argv, gyre_entry_filter by);
const gyre_js_values *gyre_web_timeline(JSContext *ctx); /* The marks and measures. */
void gyre_web_note_timeline(JSContext *ctx); /* Script has asked for entries that gyre lacks. */
/* #queue-a-performanceentry */
void gyre_web_queue_entry(JSContext *ctx, const gyre_timing_entry *entry);

#endif
