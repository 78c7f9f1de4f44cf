#include "web/scheduling/performance.h"

#include "base/vector.h"
#include "web/events/event_target.h"
#include "web/idl/missing.h"

#include <stdlib.h>

typedef struct {
    gyre_js_object *performance;              /* Made on first use. */
    GYRE_VECTOR(gyre_timing_entry *) entries; /* Counted, in the order they were added. */
} timeline;

static void timeline_free(JSContext *ctx, void *data) {
    timeline *state = data;
    GYRE_EACH (gyre_timing_entry *, entry, &state->entries) gyre_web_release(*entry);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &state->entries);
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

static JSValue to_json(JSContext *ctx, void *performance, int argc, JSValueConst *argv) {
    JSValue origin = get_time_origin(ctx, performance);
    if (JS_IsException(origin)) return origin;
    JSValue json = JS_NewObject(ctx);
    JS_DefinePropertyValueStr(ctx, json, "timeOrigin", origin, JS_PROP_C_W_E);
    return json;
}

/* Entries */

enum { MARKS, MEASURES };

const gyre_timing_entry *gyre_web_find_mark(JSContext *ctx, gyre_name name) {
    const timeline *state = gyre_js_state(ctx, &timeline_type);
    for (size_t i = state->entries.count; i-- > 0;) {
        const gyre_timing_entry *entry = state->entries.items[i];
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
    GYRE_PUSH(gyre_js_allocator(ctx), &state->entries, entry);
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
    GYRE_EACH (gyre_timing_entry *, entry, &state->entries) {
        if ((*entry)->object.interface == type && (!name.atom || (*entry)->name.atom == name.atom))
            gyre_web_release(*entry);
        else
            state->entries.items[kept++] = *entry;
    }
    state->entries.count = kept;
    JS_FreeValue(ctx, name.string);
    return JS_UNDEFINED;
}

/* Compares slots of the timeline, whose addresses break ties. */
static int by_start(const void *left, const void *right) {
    gyre_timing_entry **a = *(gyre_timing_entry * *const *)left,
                      **b = *(gyre_timing_entry * *const *)right;
    if ((*a)->start != (*b)->start) return (*a)->start < (*b)->start ? -1 : 1;
    return (a > b) - (a < b);
}

static JSValue select_entries(JSContext *ctx, const timeline *state, gyre_name name,
                              gyre_name type) {
    GYRE_VECTOR(gyre_timing_entry **) found = {0};
    GYRE_EACH (gyre_timing_entry *, entry, &state->entries)
        if ((!name.atom || (*entry)->name.atom == name.atom) &&
            (!type.atom || gyre_web_name_is(ctx, type, gyre_web_entry_type(*entry))))
            GYRE_PUSH(gyre_js_allocator(ctx), &found, entry);
    if (found.count) qsort(found.items, found.count, sizeof *found.items, by_start);
    JSValue list = JS_NewArray(ctx);
    for (uint32_t i = 0; i < found.count; i++)
        JS_DefinePropertyValueUint32(ctx, list, i, gyre_web_wrap(*found.items[i]), JS_PROP_C_W_E);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &found);
    return list;
}

enum { ALL, BY_TYPE, BY_NAME };

static JSValue get_entries(JSContext *ctx, const gyre_js_object *performance, int argc,
                           JSValueConst *argv, int by) {
    const timeline *state = gyre_js_state(performance->ctx, &timeline_type);
    gyre_name name = {JS_ATOM_NULL}, type = {JS_ATOM_NULL};
    bool valid = by == ALL || gyre_web_to_name(ctx, argv[0], by == BY_NAME ? &name : &type);
    if (valid && by == BY_NAME) valid = to_filter(ctx, gyre_js_argument(argc, argv, 1), &type);
    if (valid && by != BY_NAME && !gyre_web_name_is(ctx, type, "mark") &&
        !gyre_web_name_is(ctx, type, "measure"))
        gyre_js_note_missing(ctx, "the browser's own timeline",
                             "only marks and measures are listed");
    JSValue list = valid ? select_entries(ctx, state, name, type) : JS_EXCEPTION;
    JS_FreeValue(ctx, name.string);
    JS_FreeValue(ctx, type.string);
    return list;
}

GYRE_INTERFACE(Performance,
    .size = sizeof(gyre_target), .shown = (const char *const[]){"timeOrigin", NULL},
    exact(
        now = now,
        timeOrigin = get_time_origin,
        toJSON = to_json,
        mark = add(MARKS),
        measure = add(MEASURES),
        clearMarks = clear(MARKS),
        clearMeasures = clear(MEASURES),
        getEntries = get_entries(ALL),
        getEntriesByType = get_entries(BY_TYPE),
        getEntriesByName = get_entries(BY_NAME)));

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
