/* Performance Timeline, #the-performanceobserver-interface, and the Long Tasks API. */
#include "base/list.h"
#include "js/long_tasks.h"
#include "web/idl/dom_exception.h"
#include "web/idl/scoped.h"
#include "web/scheduling/performance.h"

#define TYPES "longtask mark measure"
enum { LONG_TASK, MARK, MEASURE, TYPE_COUNT };
/* Chromium has these too. */
#define OTHER_TYPES \
    "element event first-input largest-contentful-paint layout-shift long-animation-frame " \
    "navigation paint resource visibility-state"

typedef enum { UNUSED, BY_LIST, ONE_BY_ONE } manner;

/* Also a PerformanceObserverEntryList, which has only the entries. */
typedef struct {
    gyre_js_object object;
    gyre_js_values entries;
    JSValue callback;
    gyre_link link;
    manner manner;
    unsigned types;         /* A bit for each. It is registered while there is one. */
    size_t long_tasks_seen; /* Of its agent's. */
    bool owes_dropped_count;
} observer;

typedef struct {
    JSContext *ctx;
    gyre_list registered; /* Counted. */
    bool is_queued;
} observers;

static void free_observers(JSContext *ctx, void *state) {
    GYRE_LIST_EACH (observer, each, &((observers *)state)->registered, link) gyre_web_release(each);
}

static observers *observers_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(observers), NULL, free_observers};
    observers *state = gyre_js_state(ctx, &type);
    state->ctx = ctx;
    return state;
}

static bool is_window(JSContext *ctx) {
    return gyre_js_as(ctx, gyre_js_global(ctx), &gyre_idl_Window);
}

static gyre_timing_entry *new_entry(JSContext *ctx, const gyre_js_interface *interface,
                                    const char *name) {
    gyre_timing_entry *entry = gyre_js_create(ctx, interface);
    entry->name = gyre_web_name(ctx, name);
    return entry;
}

static void collect_long_tasks(observer *self) {
    JSContext *ctx = self->object.ctx;
    if (!(self->types & 1 << LONG_TASK)) return;
    for (gyre_js_long_task task; gyre_js_read_long_task(ctx, self->long_tasks_seen, &task);
         self->long_tasks_seen++) {
        gyre_timing_entry *entry = new_entry(ctx, &gyre_idl_PerformanceLongTaskTiming, "self");
        entry->start = gyre_js_reveal_time(ctx, &task.start);
        entry->duration = (double)(int64_t)(task.duration / GYRE_MS);
        entry->detail = JS_NewArray(ctx);
        JS_DefinePropertyValueUint32(
            ctx, entry->detail, 0,
            new_entry(ctx, &gyre_idl_TaskAttributionTiming, "unknown")->object.self, JS_PROP_C_W_E);
        gyre_web_freeze(ctx, entry->detail);
        GYRE_PUSH(gyre_js_allocator(ctx), &self->entries, entry->object.self);
    }
}

static void notify(observer *self) {
    JSContext *ctx = self->object.ctx;
    collect_long_tasks(self);
    if (!self->entries.count || gyre_js_realm_is_closed(ctx)) return;
    GYRE_OWNED observer *list = gyre_js_create(ctx, &gyre_idl_PerformanceObserverEntryList);
    list->entries = self->entries;
    self->entries = (gyre_js_values){0};
    GYRE_VALUE(options, JS_NewObject(ctx));
    if (self->owes_dropped_count)
        JS_DefinePropertyValueStr(ctx, options.value, "droppedEntriesCount", JS_NewInt32(ctx, 0),
                                  JS_PROP_C_W_E);
    self->owes_dropped_count = false;
    JSValueConst arguments[] = {list->object.self, self->object.self, options.value};
    JS_FreeValue(ctx, gyre_js_call_reporting(ctx, self->callback, self->object.self, 3, arguments));
}

static void notify_all(void *data) {
    observers *state = data;
    JSContext *ctx = state->ctx;
    gyre_js_values copy = {0};
    state->is_queued = false;
    GYRE_LIST_EACH (observer, each, &state->registered, link)
        GYRE_PUSH(gyre_js_allocator(ctx), &copy, gyre_web_wrap(each));
    GYRE_EACH (JSValue, each, &copy) notify(gyre_js_struct(ctx, *each));
    gyre_js_free_values(ctx, &copy);
}

/* #queue-the-performanceobserver-task */
static void queue_task(observers *state) {
    static const gyre_work_type work = {"performance entry recorded", notify_all};
    if (state->is_queued) return;
    state->is_queued = true;
    gyre_loop_post(gyre_js_loop(state->ctx), GYRE_SOURCE_PERFORMANCE, (gyre_work){&work, state},
                   NULL);
}

static int type_of(const gyre_timing_entry *entry) {
    return entry->object.interface == &gyre_idl_PerformanceMark ? MARK : MEASURE;
}

void gyre_web_queue_entry(JSContext *ctx, const gyre_timing_entry *entry) {
    observers *state = observers_of(ctx);
    GYRE_LIST_EACH (observer, each, &state->registered, link) {
        if (!(each->types & 1 << type_of(entry))) continue;
        GYRE_PUSH(gyre_js_allocator(ctx), &each->entries, gyre_web_wrap(entry));
        queue_task(state);
    }
}

static void hear_of_long_task(JSContext *ctx) {
    observers *state = observers_of(ctx);
    GYRE_LIST_EACH (observer, each, &state->registered, link)
        if (each->types & 1 << LONG_TASK) queue_task(state);
}

/* Adds the type's bit to `types`, if there is such a type. */
static bool add_type(JSContext *ctx, JSValueConst value, unsigned *types) {
    GYRE_VALUE(name, JS_ToString(ctx, value));
    if (JS_IsException(name.value)) return false;
    int type = gyre_web_find_enum(ctx, name.value, TYPES);
    if (type > LONG_TASK || (type == LONG_TASK && is_window(ctx))) *types |= 1U << type;
    if (gyre_web_find_enum(ctx, name.value, OTHER_TYPES) >= 0) gyre_web_note_timeline(ctx);
    return true;
}

static void set_types(observer *self, unsigned types) {
    JSContext *ctx = self->object.ctx;
    observers *state = observers_of(ctx);
    unsigned old = self->types;
    self->types = types;
    if (types & ~old & 1 << LONG_TASK) {
        gyre_js_sample(ctx, "how long tasks take");
        self->long_tasks_seen = gyre_js_watch_long_tasks(ctx, hear_of_long_task);
    }
    if (types && !old)
        gyre_list_append(&state->registered, &((observer *)gyre_web_hold(self))->link);
    if (types || !old) return;
    gyre_list_remove(&state->registered, &self->link);
    gyre_web_release(self);
}

static void add_buffered(observer *self, unsigned types) {
    JSContext *ctx = self->object.ctx;
    if (types & 1 << LONG_TASK) self->long_tasks_seen = 0;
    collect_long_tasks(self);
    GYRE_EACH (JSValue, each, gyre_web_timeline(ctx))
        if (types & 1 << type_of(gyre_js_struct(ctx, *each)))
            GYRE_PUSH(gyre_js_allocator(ctx), &self->entries, JS_DupValue(ctx, *each));
    if (self->entries.count) queue_task(observers_of(ctx));
}

static JSValue observe(JSContext *ctx, observer *self, int argc, JSValueConst *argv) {
    JSValueConst options = gyre_js_argument(argc, argv, 0);
    int is_buffered = gyre_js_boolean_member(ctx, options, "buffered");
    GYRE_VALUE(list, is_buffered < 0 ? JS_EXCEPTION : gyre_js_member(ctx, options, "entryTypes"));
    uint32_t count = 0;
    unsigned types = 0;
    if (!JS_IsUndefined(list.value) && !JS_IsException(list.value))
        gyre_js_assign(ctx, &list.value, gyre_js_to_sequence(ctx, list.value, &count));
    if (JS_IsException(list.value)) return JS_EXCEPTION;
    for (uint32_t i = 0; i < count; i++) {
        GYRE_VALUE(each, JS_GetPropertyUint32(ctx, list.value, i));
        if (!add_type(ctx, each.value, &types)) return JS_EXCEPTION;
    }
    GYRE_VALUE(type, gyre_js_member(ctx, options, "type"));
    if (!JS_IsUndefined(type.value) &&
        (JS_IsException(type.value) || !add_type(ctx, type.value, &types)))
        return JS_EXCEPTION;
    if (JS_IsUndefined(list.value) == JS_IsUndefined(type.value))
        return JS_ThrowTypeError(ctx, "observe: give either entryTypes or type");
    manner asked = JS_IsUndefined(list.value) ? ONE_BY_ONE : BY_LIST;
    if (self->manner && self->manner != asked)
        return gyre_web_throw(ctx, "InvalidModificationError",
                              "An observer cannot use both entryTypes and type.");
    self->manner = asked;
    self->owes_dropped_count = true;
    if (types) set_types(self, asked == BY_LIST ? types : types | self->types);
    if (asked == ONE_BY_ONE && is_buffered) add_buffered(self, types);
    return JS_UNDEFINED;
}

static JSValue disconnect(JSContext *ctx, observer *self, int argc, JSValueConst *argv) {
    gyre_js_free_values(ctx, &self->entries);
    set_types(self, 0);
    return JS_UNDEFINED;
}

static JSValue take_records(JSContext *ctx, observer *self, int argc, JSValueConst *argv) {
    collect_long_tasks(self);
    JSValue list = JS_NewArray(ctx);
    for (uint32_t i = 0; i < self->entries.count; i++)
        JS_DefinePropertyValueUint32(ctx, list, i, self->entries.items[i], JS_PROP_C_W_E);
    self->entries.count = 0;
    return list;
}

static void list_types(JSContext *ctx, void *state) {
    JSValue list = JS_NewArray(ctx);
    uint32_t count = 0;
    for (int type = is_window(ctx) ? LONG_TASK : MARK; type < TYPE_COUNT; type++)
        JS_DefinePropertyValueUint32(ctx, list, count++, gyre_web_enum_name(ctx, TYPES, type),
                                     JS_PROP_C_W_E);
    *(JSValue *)state = gyre_web_freeze(ctx, list);
}

static void free_types(JSContext *ctx, void *state) {
    JS_FreeValue(ctx, *(JSValue *)state);
}

static JSValue get_types(JSContext *ctx, JSValueConst self) {
    static const gyre_js_state_type type = {sizeof(JSValue), list_types, free_types};
    return JS_DupValue(ctx, *(JSValue *)gyre_js_state(ctx, &type));
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    observer *self = gyre_js_construct(ctx, new_target, &gyre_idl_PerformanceObserver);
    if (!self) return JS_EXCEPTION;
    self->callback = JS_DupValue(ctx, argv[0]);
    return self->object.self;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const observer *self = object;
    gyre_js_visit(visitor, self->callback);
    GYRE_EACH (JSValue, entry, &self->entries) gyre_js_visit(visitor, *entry);
}

static void finalize(void *object) {
    observer *self = object;
    GYRE_VECTOR_FREE(gyre_js_allocator(self->object.ctx), &self->entries);
}

GYRE_INTERFACE(PerformanceObserver,
    .size = sizeof(observer), .visit = visit, .finalize = finalize,
    static supportedEntryTypes = get_types,
    exact(
        constructor = construct,
        observe = observe,
        disconnect = disconnect,
        takeRecords = take_records));

static JSValue get_entries(JSContext *ctx, const observer *list, int argc, JSValueConst *argv,
                           gyre_entry_filter by) {
    return gyre_web_select_entries(ctx, &list->entries, argc, argv, by);
}

GYRE_INTERFACE(PerformanceObserverEntryList,
    .size = sizeof(observer), .visit = visit, .finalize = finalize,
    exact(
        getEntries = get_entries(GYRE_ALL_ENTRIES),
        getEntriesByType = get_entries(GYRE_ENTRIES_BY_TYPE),
        getEntriesByName = get_entries(GYRE_ENTRIES_BY_NAME)));

static JSValue get_attribution(JSContext *ctx, const gyre_timing_entry *entry) {
    return JS_DupValue(ctx, entry->detail);
}

static JSValue get_container(JSContext *ctx, const gyre_timing_entry *entry, const char *text) {
    return JS_NewString(ctx, text);
}

GYRE_INTERFACE(PerformanceLongTaskTiming, attribution = get_attribution);

GYRE_INTERFACE(TaskAttributionTiming,
    containerType = get_container("window"),
    containerSrc = get_container(""),
    containerId = get_container(""),
    containerName = get_container(""));

bool gyre_web_build_performance_observer(JSContext *ctx, const char *name) {
    static const gyre_js_interface *const interfaces[] = {
        &gyre_idl_PerformanceObserver,       &gyre_idl_PerformanceObserverEntryList,
        &gyre_idl_PerformanceLongTaskTiming, &gyre_idl_TaskAttributionTiming,
        &gyre_idl_PerformanceTiming,         &gyre_idl_PerformanceNavigation};
    return gyre_web_expose_named(ctx, name, interfaces, GYRE_COUNT(interfaces));
}
