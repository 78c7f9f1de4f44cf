#include "web/scheduling/performance.h"

#include "base/vector.h"
#include "web/events/event_target.h"
#include "web/idl/missing.h"

#include <stdlib.h>

typedef struct {
    gyre_js_object *performance; /* Made on first use. */
    gyre_js_values entries;      /* In the order they were added. */
} timeline;

static void timeline_free(JSContext *ctx, void *data) {
    timeline *state = data;
    gyre_js_free_values(ctx, &state->entries);
    gyre_web_release(state->performance);
}

static const gyre_js_state_type timeline_type = {sizeof(timeline), NULL, timeline_free};

/* The clock */

static JSValue now(JSContext *ctx, void *object, int argc, JSValueConst *argv) {
    return JS_NewFloat64(ctx, gyre_js_read_clock(ctx));
}

static JSValue get_time_origin(JSContext *ctx, void *object) {
    gyre_js_sample(ctx, "the clock");
    return JS_NewInt64(ctx, gyre_js_epoch_ms(ctx));
}

static JSValue get_of_window(JSContext *ctx, const gyre_js_object *performance,
                             const gyre_js_interface *interface) {
    JSContext *own = performance->ctx;
    return gyre_js_as(own, gyre_js_global(own), &gyre_idl_Window) ? gyre_singleton(own, interface)
                                                                  : JS_UNDEFINED;
}

static JSValue to_json(JSContext *ctx, void *performance, int argc, JSValueConst *argv) {
    JSValue origin = get_time_origin(ctx, performance);
    if (JS_IsException(origin)) return origin;
    JSValue json = JS_NewObject(ctx);
    JS_DefinePropertyValueStr(ctx, json, "timeOrigin", origin, JS_PROP_C_W_E);
    for (int i = 0; i < 2; i++) {
        JSValue part = get_of_window(
            ctx, performance, i ? &gyre_idl_PerformanceNavigation : &gyre_idl_PerformanceTiming);
        if (!JS_IsUndefined(part))
            JS_DefinePropertyValueStr(ctx, json, i ? "navigation" : "timing", part, JS_PROP_C_W_E);
    }
    return json;
}

/* Entries */

enum { MARKS, MEASURES };

const gyre_timing_entry *gyre_web_find_mark(JSContext *ctx, gyre_name name) {
    const timeline *state = gyre_js_state(ctx, &timeline_type);
    for (size_t i = state->entries.count; i-- > 0;) {
        const gyre_timing_entry *entry = gyre_js_struct(ctx, state->entries.items[i]);
        if (entry->name.atom == name.atom && entry->object.interface == &gyre_idl_PerformanceMark)
            return entry;
    }
    return NULL;
}

static JSValue add(JSContext *ctx, const gyre_js_object *performance, int argc, JSValueConst *argv,
                   int kind) {
    timeline *state = gyre_js_state(performance->ctx, &timeline_type);
    gyre_timing_entry *entry = kind == MARKS ? gyre_web_new_mark(ctx, JS_UNDEFINED, argc, argv)
                                             : gyre_web_new_measure(ctx, argc, argv);
    if (!entry) return JS_EXCEPTION;
    GYRE_PUSH(gyre_js_allocator(ctx), &state->entries, entry->object.self);
    gyre_web_queue_entry(performance->ctx, entry);
    return gyre_web_wrap(entry);
}

/* An undefined value gives the null atom, which matches anything. */
static bool to_filter(JSContext *ctx, JSValueConst value, gyre_name *out) {
    return JS_IsUndefined(value) || gyre_web_to_name(ctx, value, out);
}

static JSValue clear(JSContext *ctx, const gyre_js_object *performance, int argc,
                     JSValueConst *argv, int kind) {
    timeline *state = gyre_js_state(performance->ctx, &timeline_type);
    gyre_name name = {JS_ATOM_NULL};
    if (!to_filter(ctx, gyre_js_argument(argc, argv, 0), &name)) return JS_EXCEPTION;
    const gyre_js_interface *type =
        kind == MARKS ? &gyre_idl_PerformanceMark : &gyre_idl_PerformanceMeasure;
    size_t kept = 0;
    GYRE_EACH (JSValue, value, &state->entries) {
        const gyre_timing_entry *entry = gyre_js_struct(ctx, *value);
        if (entry->object.interface == type && (!name.atom || entry->name.atom == name.atom))
            gyre_web_release(entry);
        else
            state->entries.items[kept++] = *value;
    }
    state->entries.count = kept;
    JS_FreeValue(ctx, name.string);
    return JS_UNDEFINED;
}

typedef struct {
    const gyre_timing_entry *entry;
    size_t age;
} finding;

static int by_start(const void *left, const void *right) {
    const finding *a = left, *b = right;
    if (a->entry->start != b->entry->start) return a->entry->start < b->entry->start ? -1 : 1;
    return (a->age > b->age) - (a->age < b->age);
}

static JSValue select_entries(JSContext *ctx, const gyre_js_values *entries, gyre_name name,
                              gyre_name type) {
    GYRE_VECTOR(finding) found = {0};
    for (size_t i = 0; i < entries->count; i++) {
        const gyre_timing_entry *entry = gyre_js_struct(ctx, entries->items[i]);
        if ((!name.atom || entry->name.atom == name.atom) &&
            (!type.atom || gyre_web_name_is(ctx, type, gyre_web_entry_type(entry))))
            GYRE_PUSH(gyre_js_allocator(ctx), &found, (finding){entry, i});
    }
    if (found.count) qsort(found.items, found.count, sizeof *found.items, by_start);
    JSValue list = JS_NewArray(ctx);
    for (uint32_t i = 0; i < found.count; i++)
        JS_DefinePropertyValueUint32(ctx, list, i, gyre_web_wrap(found.items[i].entry),
                                     JS_PROP_C_W_E);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &found);
    return list;
}

const gyre_js_values *gyre_web_timeline(JSContext *ctx) {
    return &((const timeline *)gyre_js_state(ctx, &timeline_type))->entries;
}

void gyre_web_note_timeline(JSContext *ctx) {
    gyre_js_note_missing(ctx, "the browser's own timeline", "only marks and measures are listed");
}

JSValue gyre_web_select_entries(JSContext *ctx, const gyre_js_values *entries, int argc,
                                JSValueConst *argv, gyre_entry_filter by) {
    gyre_name name = {JS_ATOM_NULL}, type = {JS_ATOM_NULL};
    bool by_name = by == GYRE_ENTRIES_BY_NAME;
    bool valid = by == GYRE_ALL_ENTRIES || gyre_web_to_name(ctx, argv[0], by_name ? &name : &type);
    if (valid && by_name) valid = to_filter(ctx, gyre_js_argument(argc, argv, 1), &type);
    if (valid && !by_name && entries == gyre_web_timeline(ctx) &&
        !gyre_web_name_is(ctx, type, "mark") && !gyre_web_name_is(ctx, type, "measure"))
        gyre_web_note_timeline(ctx);
    JSValue list = valid ? select_entries(ctx, entries, name, type) : JS_EXCEPTION;
    JS_FreeValue(ctx, name.string);
    JS_FreeValue(ctx, type.string);
    return list;
}

static JSValue get_entries(JSContext *ctx, const gyre_js_object *performance, int argc,
                           JSValueConst *argv, gyre_entry_filter by) {
    return gyre_web_select_entries(performance->ctx, gyre_web_timeline(performance->ctx), argc,
                                   argv, by);
}

GYRE_INTERFACE(Performance,
    .size = sizeof(gyre_target), .shown = (const char *const[]){"timeOrigin", NULL},
    timing = get_of_window(&gyre_idl_PerformanceTiming),
    navigation = get_of_window(&gyre_idl_PerformanceNavigation),
    exact(
        now = now,
        timeOrigin = get_time_origin,
        toJSON = to_json,
        mark = add(MARKS),
        measure = add(MEASURES),
        clearMarks = clear(MARKS),
        clearMeasures = clear(MEASURES),
        getEntries = get_entries(GYRE_ALL_ENTRIES),
        getEntriesByType = get_entries(GYRE_ENTRIES_BY_TYPE),
        getEntriesByName = get_entries(GYRE_ENTRIES_BY_NAME)));

static JSValue get_performance(JSContext *ctx, JSValueConst self) {
    timeline *state = gyre_js_state(ctx, &timeline_type);
    if (!state->performance) state->performance = gyre_js_create(ctx, &gyre_idl_Performance);
    return gyre_web_wrap(state->performance);
}

GYRE_MEMBERS(performance_globals, Window,
    exact(performance = get_performance));

void gyre_web_install_performance(JSContext *ctx) {
    gyre_js_define_globals(ctx, performance_globals, GYRE_COUNT(performance_globals));
    gyre_js_expose(ctx, &gyre_idl_Performance);
    gyre_js_expose(ctx, &gyre_idl_PerformanceEntry);
    gyre_js_expose(ctx, &gyre_idl_PerformanceMark);
    gyre_js_expose(ctx, &gyre_idl_PerformanceMeasure);
}
