/* DOM, #interface-event, and the way to declare its subclasses. */
#ifndef GYRE_WEB_EVENTS_EVENT_H
#define GYRE_WEB_EVENTS_EVENT_H

#include "web/idl/idl.h"

typedef struct gyre_target gyre_target;

enum {
    GYRE_EVENT_BUBBLES = 1 << 0,
    GYRE_EVENT_CANCELABLE = 1 << 1,
    GYRE_EVENT_COMPOSED = 1 << 2,
    GYRE_EVENT_TRUSTED = 1 << 3,
    GYRE_EVENT_CANCELED = 1 << 4,
    GYRE_EVENT_STOPPED = 1 << 5,
    GYRE_EVENT_STOPPED_AT_ONCE = 1 << 6,
    GYRE_EVENT_IN_PASSIVE_LISTENER = 1 << 7,
    GYRE_EVENT_DISPATCHING = 1 << 8,
    GYRE_EVENT_UNINITIALIZED = 1 << 9,
};

typedef enum { GYRE_NO_PHASE, GYRE_CAPTURING, GYRE_AT_TARGET, GYRE_BUBBLING } gyre_event_phase;

typedef struct {
    gyre_js_object object;
    gyre_name type;
    unsigned flags;
    gyre_event_phase phase;
    gyre_time created;
    JSValue target;
    /* The dispatch in progress owns these. */
    gyre_target *current_target, *const *path;
    size_t path_length;
    /* What subclasses add. One that is JS_UNINITIALIZED gets its default when first read. */
    size_t field_count;
    JSValue fields[];
} gyre_event;

/* Converts a member of an init dictionary. Given undefined, it returns the default, or throws if
 * the member is required. */
typedef JSValue gyre_event_converter(JSContext *ctx, JSValueConst value);

typedef struct {
    const char *name;
    size_t index;
    gyre_event_converter *convert;
} gyre_event_field;

typedef struct {
    gyre_js_interface interface;
    const gyre_event_field *fields; /* Its own, in the order in which a dictionary is read. */
    size_t field_count;
} gyre_event_class;

extern const gyre_event_class gyre_event_base;

/* DOM, #concept-event-create: a trusted event. The caller releases it, or fires it. */
gyre_event *gyre_event_new(JSContext *ctx, const gyre_event_class *class, const char *type,
                           unsigned flags);
/* DOM, #set-the-canceled-flag */
void gyre_event_cancel(gyre_event *event);
/* The value of a field that belongs to `class` itself. Throws on a bad `self`. */
JSValue gyre_event_get(JSContext *ctx, JSValueConst self, const gyre_event_class *class, int index);

/* The steps of a method like initCustomEvent, whose arguments after the first three set the fields
 * of `class` that are listed in `order`. */
JSValue gyre_event_legacy_init(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                               const gyre_event_class *class, const size_t *order, size_t count);

/* Defines the class `id`. FIELDS(X, id) expands to X(id, "name", index, converter) for each field,
 * by name; `end` is one more than the last index. Further members may follow. */
#define GYRE_EVENT_CLASS(id, class_name, parent_class, required_arguments, FIELDS, end, ...) \
    static JSValue id##_construct(JSContext *ctx, JSValueConst new_target, int argc, \
                                  JSValueConst *argv) { \
        return gyre_event_construct(ctx, new_target, argc, argv, &id); \
    } \
    static JSValue id##_get(JSContext *ctx, JSValueConst self, int index) { \
        return gyre_event_get(ctx, self, &id, index); \
    } \
    static const gyre_event_field id##_fields[] = {FIELDS(GYRE_EVENT_FIELD_ROW, id)}; \
    static const JSCFunctionListEntry id##_members[] = {FIELDS(GYRE_EVENT_MEMBER_ROW, id) \
                                                            __VA_ARGS__}; \
    const gyre_event_class id = { \
        {.name = class_name, \
         .parent = &(parent_class).interface, \
         .size = sizeof(gyre_event) + (end) * sizeof(JSValue), \
         .construct = id##_construct, \
         .construct_length = required_arguments, \
         GYRE_JS_MEMBERS(id##_members)}, \
        id##_fields, \
        GYRE_COUNT(id##_fields), \
    }

/* The macro's own parts. */
#define GYRE_EVENT_FIELD_ROW(id, name, index, convert) {name, index, convert},
#define GYRE_EVENT_MEMBER_ROW(id, name, index, convert) GYRE_JS_READONLY(name, id##_get, index),
JSValue gyre_event_construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv,
                             const gyre_event_class *class);

#endif
