/* DOM, #interface-event. A subclass keeps the members of its init dictionary in `fields`, each at
 * the generated index GYRE_CLASS_member. */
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
    GYRE_EVENT_LISTENER_THREW = 1 << 10,
    GYRE_EVENT_SEEMS_OVER = 1 << 11, /* On Node it does once a listener has returned. */
};

typedef enum { GYRE_NO_PHASE, GYRE_CAPTURING, GYRE_AT_TARGET, GYRE_BUBBLING } gyre_event_phase;

typedef struct {
    bool in_shadow, is_closed_root, has_closed_slot;
} gyre_tree_place;

/* DOM, #event-path. The dispatch in progress counts the three targets. */
typedef struct {
    gyre_target *target;
    gyre_target *seen_target, *seen_related; /* What its listeners find in the event. */
    gyre_tree_place place;
} gyre_event_step;

typedef struct {
    gyre_js_object object;
    gyre_name type;
    unsigned flags;
    gyre_event_phase phase;
    gyre_time created;
    JSValue target;
    /* The dispatch in progress owns these. */
    gyre_target *current_target;
    const gyre_event_step *path;
    size_t path_length;
    /* What subclasses add. One that is JS_UNINITIALIZED gets its default when first read. */
    size_t field_count;
    JSValue fields[];
} gyre_event;

/* DOM, #concept-event-create: a trusted event. The caller releases it, or fires it. */
gyre_event *gyre_event_new(JSContext *ctx, const gyre_js_interface *class, const char *type,
                           unsigned flags);
/* DOM, #set-the-canceled-flag */
void gyre_event_cancel(gyre_event *event);
JSValue gyre_event_composed_path(JSContext *ctx, const gyre_event *event, int argc,
                                 JSValueConst *argv);
JSValue gyre_event_get(JSContext *ctx, gyre_event *event, int index); /* A field's value. */

/* For generated code: a constructor, and a method like initCustomEvent, whose arguments after the
 * first three set the fields that are listed in `order`. */
JSValue gyre_event_construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv,
                             const gyre_js_interface *class);
JSValue gyre_event_legacy_init(JSContext *ctx, gyre_event *event, int argc, JSValueConst *argv,
                               const size_t *order, size_t count);

#endif
