/* User Timing: marks and measures. */
#include "web/clone/clone.h"
#include "web/idl/dom_exception.h"
#include "web/idl/window_config.h"
#include "web/scheduling/performance.h"

#include <math.h>

static bool to_time(JSContext *ctx, JSValueConst value, double *out) {
    if (!gyre_web_to_finite(ctx, "performance", value, out)) return false;
    if (*out < 0) JS_ThrowTypeError(ctx, "performance: a time cannot be negative");
    return *out >= 0;
}

static bool set_detail(JSContext *ctx, gyre_timing_entry *entry, JSValueConst detail) {
    entry->detail = JS_NULL;
    if (gyre_js_is_nullish(detail)) return true;
    gyre_clone *clone = gyre_web_serialize(ctx, detail, JS_UNDEFINED);
    JSValue copy = clone ? gyre_web_deserialize(ctx, clone, NULL) : JS_EXCEPTION;
    gyre_web_clone_free(clone);
    if (!JS_IsException(copy)) entry->detail = copy;
    return !JS_IsException(copy);
}

/* Reads members until one throws. The caller frees all `count` values. */
static bool read_members(JSContext *ctx, JSValueConst options, const char *const *names,
                         JSValue *values, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = JS_UNDEFINED;
    for (size_t i = 0; i < count; i++) {
        values[i] = gyre_js_member(ctx, options, names[i]);
        if (JS_IsException(values[i])) return false;
    }
    return true;
}

static gyre_timing_entry *finish(JSContext *ctx, gyre_timing_entry *entry, bool valid,
                                 JSValue *members, size_t count) {
    for (size_t i = 0; i < count; i++) JS_FreeValue(ctx, members[i]);
    if (valid) return entry;
    gyre_web_release(entry);
    return NULL;
}

/* Marks */

static bool fill_mark(JSContext *ctx, gyre_timing_entry *mark, JSValueConst detail,
                      JSValueConst start) {
    if (gyre_web_find_navigation_time(ctx, mark->name, &mark->start)) {
        gyre_web_throw(ctx, "SyntaxError", "That name belongs to the PerformanceTiming interface.");
        return false;
    }
    if (JS_IsUndefined(start))
        mark->start = gyre_js_read_clock(ctx);
    else if (!to_time(ctx, start, &mark->start))
        return false;
    return set_detail(ctx, mark, detail);
}

gyre_timing_entry *gyre_web_new_mark(JSContext *ctx, JSValueConst new_target, int argc,
                                     JSValueConst *argv) {
    static const char *const names[] = {"detail", "startTime"};
    gyre_timing_entry *mark = JS_IsUndefined(new_target)
                                  ? gyre_js_create(ctx, &gyre_idl_PerformanceMark)
                                  : gyre_js_construct(ctx, new_target, &gyre_idl_PerformanceMark);
    if (!mark || !gyre_web_to_name(ctx, argv[0], &mark->name))
        return finish(ctx, mark, false, NULL, 0);
    JSValue members[2];
    bool valid = read_members(ctx, gyre_js_argument(argc, argv, 1), names, members, 2) &&
                 fill_mark(ctx, mark, members[0], members[1]);
    return finish(ctx, mark, valid, members, 2);
}

/* Measures */

/* #convert-a-mark-to-a-timestamp, for a name. */
static bool time_of_name(JSContext *ctx, JSValueConst value, double *out) {
    gyre_name name;
    if (!gyre_web_to_name(ctx, value, &name)) return false;
    const gyre_timing_entry *mark = gyre_web_find_mark(ctx, name);
    *out = mark ? mark->start : -1;
    bool is_milestone = gyre_web_find_navigation_time(ctx, name, out), known = *out >= 0;
    if (!known) {
        const char *text = JS_ToCString(ctx, name.string);
        if (is_milestone)
            gyre_web_throw(ctx, "InvalidAccessError", "'%s' has not happened.", text);
        else
            gyre_web_throw(ctx, "SyntaxError", "The mark '%s' does not exist.", text);
        JS_FreeCString(ctx, text);
    }
    JS_FreeValue(ctx, name.string);
    return known;
}

/* Leaves NaN for a time that was not given. */
static bool time_of(JSContext *ctx, JSValueConst value, bool may_be_number, double *out) {
    *out = NAN;
    if (JS_IsUndefined(value)) return true;
    return may_be_number && JS_IsNumber(value) ? to_time(ctx, value, out)
                                               : time_of_name(ctx, value, out);
}

enum { DETAIL, DURATION, END, START, MEASURE_MEMBERS };

static const char *fault_in(const JSValue *members, JSValueConst end_mark) {
    bool given[MEASURE_MEMBERS];
    for (int i = 0; i < MEASURE_MEMBERS; i++) given[i] = !JS_IsUndefined(members[i]);
    if (!given[DETAIL] && !given[DURATION] && !given[END] && !given[START]) return NULL;
    if (!JS_IsUndefined(end_mark)) return "give either options or an end mark";
    if (!given[START] && !given[END]) return "the options need a start or an end";
    if (given[START] && given[END] && given[DURATION])
        return "give at most two of start, duration and end";
    return NULL;
}

static bool fill_measure(JSContext *ctx, gyre_timing_entry *measure, const JSValue *members,
                         JSValueConst start_mark, JSValueConst end_mark) {
    const char *fault = fault_in(members, end_mark);
    if (fault) {
        JS_ThrowTypeError(ctx, "measure: %s", fault);
        return false;
    }
    bool by_marks = !JS_IsUndefined(start_mark) || !JS_IsUndefined(end_mark);
    double start, end, duration = NAN;
    if (!time_of(ctx, by_marks ? end_mark : members[END], !by_marks, &end) ||
        !time_of(ctx, by_marks ? start_mark : members[START], !by_marks, &start) ||
        (!JS_IsUndefined(members[DURATION]) && !to_time(ctx, members[DURATION], &duration)))
        return false;
    if (isnan(end)) end = isnan(duration) ? gyre_js_read_clock(ctx) : start + duration;
    if (isnan(start)) start = isnan(duration) ? 0 : end - duration;
    measure->start = start;
    measure->duration = end - start;
    return set_detail(ctx, measure, members[DETAIL]);
}

gyre_timing_entry *gyre_web_new_measure(JSContext *ctx, int argc, JSValueConst *argv) {
    static const char *const names[MEASURE_MEMBERS] = {"detail", "duration", "end", "start"};
    gyre_timing_entry *measure = gyre_js_create(ctx, &gyre_idl_PerformanceMeasure);
    if (!gyre_web_to_name(ctx, argv[0], &measure->name))
        return finish(ctx, measure, false, NULL, 0);
    JSValueConst second = gyre_js_argument(argc, argv, 1);
    bool is_options = JS_IsObject(second) || gyre_js_is_nullish(second);
    JSValue members[MEASURE_MEMBERS];
    bool valid =
        read_members(ctx, is_options ? second : JS_UNDEFINED, names, members, MEASURE_MEMBERS) &&
        fill_measure(ctx, measure, members, is_options ? JS_UNDEFINED : second,
                     gyre_js_argument(argc, argv, 2));
    return finish(ctx, measure, valid, members, MEASURE_MEMBERS);
}

/* The interfaces */

const char *gyre_web_entry_type(const gyre_timing_entry *entry) {
    const gyre_js_interface *interface = entry->object.interface;
    if (interface == &gyre_idl_PerformanceLongTaskTiming) return "longtask";
    if (interface == &gyre_idl_TaskAttributionTiming) return "taskattribution";
    return interface == &gyre_idl_PerformanceMark ? "mark" : "measure";
}

enum { ENTRY_NAME, ENTRY_TYPE, ENTRY_START, ENTRY_DURATION, ENTRY_DETAIL };

static JSValue get_attribute(JSContext *ctx, const gyre_timing_entry *entry, int which) {
    switch (which) {
    case ENTRY_NAME: return JS_DupValue(ctx, entry->name.string);
    case ENTRY_TYPE: return JS_NewString(ctx, gyre_web_entry_type(entry));
    case ENTRY_START: return JS_NewFloat64(ctx, entry->start);
    case ENTRY_DURATION: return JS_NewFloat64(ctx, entry->duration);
    default: return JS_DupValue(ctx, entry->detail);
    }
}

static JSValue to_json(JSContext *ctx, void *object, int argc, JSValueConst *argv) {
    static const char *const names[] = {"name", "entryType", "startTime", "duration"};
    JSValue json = JS_NewObject(ctx);
    for (int i = ENTRY_NAME; i <= ENTRY_DURATION; i++)
        JS_DefinePropertyValueStr(ctx, json, names[i], get_attribute(ctx, object, i),
                                  JS_PROP_C_W_E);
    return json;
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    const gyre_timing_entry *mark = gyre_web_new_mark(ctx, new_target, argc, argv);
    return mark ? mark->object.self : JS_EXCEPTION;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const gyre_timing_entry *entry = object;
    gyre_js_visit(visitor, entry->name.string);
    gyre_js_visit(visitor, entry->detail);
}

GYRE_INTERFACE(PerformanceEntry,
    .size = sizeof(gyre_timing_entry), .visit = visit,
    exact(
        name = get_attribute(ENTRY_NAME),
        entryType = get_attribute(ENTRY_TYPE),
        startTime = get_attribute(ENTRY_START),
        duration = get_attribute(ENTRY_DURATION),
        toJSON = to_json));

GYRE_INTERFACE(PerformanceMark,
    .size = sizeof(gyre_timing_entry),
    exact(
        constructor = construct,
        detail = get_attribute(ENTRY_DETAIL)));

GYRE_INTERFACE(PerformanceMeasure,
    .size = sizeof(gyre_timing_entry),
    exact(detail = get_attribute(ENTRY_DETAIL)));
