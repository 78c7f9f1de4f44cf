#include "web/events/event.h"

#include "loop/looks.h"
#include "web/events/event_target.h"
#include "web/idl/missing.h"

#include <assert.h>

enum { MOST_LEGACY_FIELDS = 16 };

static JSValue get_flag(JSContext *ctx, const gyre_event *event, int flag) {
    return JS_NewBool(ctx, (event->flags & flag) != 0);
}

/* Making events */

/* isTrusted is [LegacyUnforgeable]: an own property of each event, with one getter per realm. */
typedef struct {
    gyre_name name;
    JSValue getter;
} unforgeable;

static JSValue get_trusted(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    const gyre_event *event = gyre_js_unwrap(ctx, self, &gyre_idl_Event);
    return event ? get_flag(ctx, event, GYRE_EVENT_TRUSTED) : JS_EXCEPTION;
}

static void unforgeable_init(JSContext *ctx, void *state) {
    *(unforgeable *)state = (unforgeable){gyre_web_name(ctx, "isTrusted"),
                                          JS_NewCFunction(ctx, get_trusted, "get isTrusted", 0)};
}

static void unforgeable_free(JSContext *ctx, void *state) {
    unforgeable *trusted = state;
    JS_FreeValue(ctx, trusted->name.string);
    JS_FreeValue(ctx, trusted->getter);
}

static const gyre_js_state_type unforgeable_type = {sizeof(unforgeable), unforgeable_init,
                                                    unforgeable_free};

static void set_up(JSContext *ctx, gyre_event *event, const gyre_js_interface *class) {
    event->created = gyre_loop_note_time(gyre_js_loop(ctx));
    event->target = JS_NULL;
    event->field_count = (class->size - sizeof *event) / sizeof(JSValue);
    for (size_t i = 0; i < event->field_count; i++) event->fields[i] = JS_UNINITIALIZED;
    const unforgeable *trusted = gyre_js_state(ctx, &unforgeable_type);
    JS_DefinePropertyGetSet(ctx, event->object.self, trusted->name.atom,
                            JS_DupValue(ctx, trusted->getter), JS_UNDEFINED, JS_PROP_ENUMERABLE);
}

gyre_event *gyre_event_new(JSContext *ctx, const gyre_js_interface *class, const char *type,
                           unsigned flags) {
    gyre_event *event = gyre_js_create(ctx, class);
    set_up(ctx, event, class);
    event->type = gyre_web_name(ctx, type);
    event->flags = flags | GYRE_EVENT_TRUSTED;
    return event;
}

static bool read_flags(JSContext *ctx, gyre_event *event, JSValueConst init) {
    static const char *const names[] = {"bubbles", "cancelable", "composed"}; /* In bit order. */
    for (size_t i = 0; i < GYRE_COUNT(names); i++) {
        int set = gyre_js_boolean_member(ctx, init, names[i]);
        if (set < 0) return false;
        event->flags |= (unsigned)set << i;
    }
    return true;
}

static bool read_init(JSContext *ctx, gyre_event *event, const gyre_js_interface *class,
                      JSValueConst init) {
    if (!class->parent) return read_flags(ctx, event, init);
    if (!read_init(ctx, event, class->parent, init)) return false;
    for (size_t i = 0; i < class->field_count; i++) {
        JSValue member = gyre_js_member(ctx, init, class->fields[i].name);
        if (JS_IsException(member)) return false;
        JSValue value = class->fields[i].convert(ctx, member);
        JS_FreeValue(ctx, member);
        if (JS_IsException(value)) return false;
        event->fields[class->fields[i].index] = value;
    }
    return true;
}

/* DOM, #concept-event-constructor */
JSValue gyre_event_construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv,
                             const gyre_js_interface *class) {
    gyre_event *event = gyre_js_construct(ctx, new_target, class);
    if (!event) return JS_EXCEPTION;
    set_up(ctx, event, class);
    if (gyre_web_to_name(ctx, argv[0], &event->type) &&
        read_init(ctx, event, class, gyre_js_argument(argc, argv, 1)))
        return event->object.self;
    gyre_web_release(event);
    return JS_EXCEPTION;
}

/* Fields */

static JSValue convert(JSContext *ctx, const gyre_event *event, size_t index, JSValueConst value) {
    for (const gyre_js_interface *class = event->object.interface;; class = class->parent)
        for (size_t i = 0; i < class->field_count; i++)
            if (class->fields[i].index == index) return class->fields[i].convert(ctx, value);
}

JSValue gyre_event_get(JSContext *ctx, gyre_event *event, int index) {
    if (JS_IsUninitialized(event->fields[index]))
        event->fields[index] = convert(ctx, event, index, JS_UNDEFINED);
    return JS_DupValue(ctx, event->fields[index]);
}

/* DOM, #concept-event-initialize */
JSValue gyre_event_legacy_init(JSContext *ctx, gyre_event *event, int argc, JSValueConst *argv,
                               const size_t *order, size_t count) {
    gyre_name type;
    if (!gyre_web_to_name(ctx, argv[0], &type)) return JS_EXCEPTION;
    assert(count <= MOST_LEGACY_FIELDS);
    JSValue values[MOST_LEGACY_FIELDS];
    size_t converted = 0;
    for (; converted < count; converted++) {
        JSValueConst argument = gyre_js_argument(argc, argv, 3 + (int)converted);
        values[converted] = convert(ctx, event, order[converted], argument);
        if (JS_IsException(values[converted])) break;
    }
    if (converted == count && !(event->flags & GYRE_EVENT_DISPATCHING)) {
        event->flags &= GYRE_EVENT_COMPOSED;
        if (JS_ToBool(ctx, gyre_js_argument(argc, argv, 1))) event->flags |= GYRE_EVENT_BUBBLES;
        if (JS_ToBool(ctx, gyre_js_argument(argc, argv, 2))) event->flags |= GYRE_EVENT_CANCELABLE;
        event->type.atom = type.atom;
        gyre_js_assign(ctx, &event->type.string, JS_DupValue(ctx, type.string));
        gyre_js_assign(ctx, &event->target, JS_NULL);
        for (size_t i = 0; i < count; i++)
            gyre_js_assign(ctx, &event->fields[order[i]], JS_DupValue(ctx, values[i]));
    }
    JS_FreeValue(ctx, type.string);
    for (size_t i = 0; i < converted; i++) JS_FreeValue(ctx, values[i]);
    return converted == count ? JS_UNDEFINED : JS_EXCEPTION;
}

/* The interface */

void gyre_event_cancel(gyre_event *event) {
    if (event->flags & GYRE_EVENT_CANCELABLE && !(event->flags & GYRE_EVENT_IN_PASSIVE_LISTENER))
        event->flags |= GYRE_EVENT_CANCELED;
}

enum { TYPE, TARGET, CURRENT_TARGET, PHASE, RETURN_VALUE, TIME_STAMP };

static JSValue get_attribute(JSContext *ctx, gyre_event *event, int which) {
    switch (which) {
    case TYPE: return JS_DupValue(ctx, event->type.string);
    case TARGET: return JS_DupValue(ctx, event->target);
    case CURRENT_TARGET:
        return event->flags & GYRE_EVENT_SEEMS_OVER ? JS_NULL
                                                    : gyre_web_wrap(event->current_target);
    case PHASE:
        return JS_NewInt32(ctx,
                           event->flags & GYRE_EVENT_SEEMS_OVER ? GYRE_NO_PHASE : event->phase);
    case RETURN_VALUE: return JS_NewBool(ctx, !(event->flags & GYRE_EVENT_CANCELED));
    default: break;
    }
    double stamp = gyre_js_reveal_time(ctx, &event->created);
    /* Making events is a way to poll the clock, so it must move. */
    if (!(event->flags & GYRE_EVENT_TRUSTED)) gyre_js_read_clock(ctx);
    return JS_NewFloat64(ctx, stamp);
}

static JSValue set_return_value(JSContext *ctx, gyre_event *event, JSValueConst value) {
    if (!JS_ToBool(ctx, value)) gyre_event_cancel(event);
    return JS_UNDEFINED;
}

static JSValue prevent_default(JSContext *ctx, gyre_event *event, int argc, JSValueConst *argv) {
    return set_return_value(ctx, event, JS_FALSE);
}

static JSValue raise_flags(JSContext *ctx, gyre_event *event, JSValueConst value, int flags) {
    if (JS_ToBool(ctx, value)) event->flags |= flags;
    return JS_UNDEFINED;
}

static JSValue stop(JSContext *ctx, gyre_event *event, int argc, JSValueConst *argv, int flags) {
    return raise_flags(ctx, event, JS_TRUE, flags);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const gyre_event *event = object;
    gyre_js_visit(visitor, event->type.string);
    gyre_js_visit(visitor, event->target);
    for (size_t i = 0; i < event->field_count; i++) gyre_js_visit(visitor, event->fields[i]);
}

/* It does not show timeStamp: printing an event should not read the clock. */
GYRE_INTERFACE(Event,
    .size = sizeof(gyre_event), .visit = visit,
    .shown = (const char *const[]){"type", "bubbles", "cancelable", "defaultPrevented", NULL},
    exact(
        constructor = gyre_event_construct(&gyre_idl_Event),
        type = get_attribute(TYPE),
        target = get_attribute(TARGET),
        srcElement = get_attribute(TARGET),
        currentTarget = get_attribute(CURRENT_TARGET),
        composedPath = gyre_event_composed_path,
        eventPhase = get_attribute(PHASE),
        stopPropagation = stop(GYRE_EVENT_STOPPED),
        cancelBubble = {get_flag(GYRE_EVENT_STOPPED), raise_flags(GYRE_EVENT_STOPPED)},
        stopImmediatePropagation = stop(GYRE_EVENT_STOPPED | GYRE_EVENT_STOPPED_AT_ONCE),
        bubbles = get_flag(GYRE_EVENT_BUBBLES),
        cancelable = get_flag(GYRE_EVENT_CANCELABLE),
        returnValue = {get_attribute(RETURN_VALUE), set_return_value},
        preventDefault = prevent_default,
        defaultPrevented = get_flag(GYRE_EVENT_CANCELED),
        composed = get_flag(GYRE_EVENT_COMPOSED),
        timeStamp = get_attribute(TIME_STAMP),
        initEvent = gyre_event_legacy_init(NULL, 0)));
