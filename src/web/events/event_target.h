/* DOM, #interface-eventtarget, and HTML, #event-handler-attributes */
#ifndef GYRE_WEB_EVENTS_EVENT_TARGET_H
#define GYRE_WEB_EVENTS_EVENT_TARGET_H

#include "base/list.h"
#include "web/events/event.h"

/* DOM, #eventtarget-activation-behavior. `before` and `canceled` are the legacy two, or NULL. */
typedef struct {
    void (*before)(gyre_target *target);
    void (*activate)(gyre_target *target, gyre_event *event);
    void (*canceled)(gyre_target *target);
} gyre_activation;

/* For targets that may be in shadow trees. */
typedef struct {
    bool (*may_matter)(gyre_target *target); /* If not, the others are not called. */
    gyre_target *(*retarget)(gyre_target *target, gyre_target *against); /* DOM, #retarget */
    gyre_tree_place (*place_of)(gyre_target *target);
} gyre_shadow_hooks;

/* What sets one kind of target apart. Any function may be NULL. */
typedef struct {
    /* DOM, #get-the-parent. The result is borrowed. */
    gyre_target *(*parent)(gyre_target *target, const gyre_event *event);
    /* NULL unless `event` is an activation event and the target has such behaviour. */
    const gyre_activation *(*activation)(gyre_target *target, const gyre_event *event);
    /* Whether touch and wheel listeners are passive unless they say otherwise. */
    bool (*passive_by_default)(const gyre_target *target);
    void (*listener_added)(gyre_target *target, gyre_name type);
    /* Turns a handler that was set as a string into a function. Undefined leaves it as it is. */
    JSValue (*compile_handler)(gyre_target *target, gyre_name type, JSValueConst text);
    /* HTML, #determining-the-target-of-an-event-handler. The result may be NULL. */
    gyre_target *(*handler_owner)(gyre_target *target, const char *type);
    const gyre_shadow_hooks *shadows;
} gyre_target_type;

/* A zeroed one is ready for use. */
struct gyre_target {
    gyre_js_object object;
    const gyre_target_type *type; /* May be NULL. */
    gyre_list listeners;
    uint32_t walks; /* How many dispatches are going through the list. */
    bool has_removed, has_had_capturer;
};

/* NULL if the realm's global is no event target. */
gyre_target *gyre_global_target(JSContext *ctx);
JSValue gyre_target_listeners(const gyre_target *target, const char *type); /* As an array. */
bool gyre_target_has_listener(const gyre_target *target, const char *type);

/* DOM, #concept-event-dispatch. False if the event was canceled. `shown_target` is NULL except for
 * the legacy target override. */
bool gyre_target_dispatch(gyre_target *target, gyre_event *event, gyre_target *shown_target);
/* Dispatches an event from gyre_event_new, and releases it. */
bool gyre_target_fire(gyre_target *target, gyre_event *event);
/* dispatch.c calls this for each step: DOM, #concept-event-listener-invoke */
typedef enum { GYRE_PLAIN_LISTENERS, GYRE_CAPTURING_LISTENERS, GYRE_ALL_LISTENERS } gyre_listeners;
void gyre_target_invoke(gyre_target *target, gyre_event *event, gyre_listeners which,
                        bool in_shadow);
/* Whether a capturing listener for the event was added after one that does not capture. */
bool gyre_target_captures_late(const gyre_target *target, const gyre_event *event);
/* The event whose listener is running, for `window.event`, or NULL. */
gyre_event *gyre_current_event(JSContext *ctx);

/* The getter and setter of the attribute "on" + `type`. Both throw if `self` does not implement
 * `interface`. */
JSValue gyre_handler_get(JSContext *ctx, JSValueConst self, const gyre_js_interface *interface,
                         const char *type);
JSValue gyre_handler_set(JSContext *ctx, JSValueConst self, const gyre_js_interface *interface,
                         const char *type, JSValueConst value);

/* `value` is an object, a string for the target's type to compile, or null. */
void gyre_target_set_handler(gyre_target *target, const char *type, JSValueConst value);
/* HTML, #erase-all-event-listeners-and-handlers */
void gyre_target_erase_listeners(gyre_target *target);
/* addEventListener, or if not `adding`, removeEventListener. */
JSValue gyre_change_listeners(JSContext *ctx, gyre_target *target, int argc, JSValueConst *argv,
                              int adding);

/* Is shown each object that a listener of the realm's targets returns. */
typedef void gyre_listener_watcher(JSContext *ctx, JSValueConst result);
void gyre_watch_listeners(JSContext *ctx, gyre_listener_watcher *watcher);

#endif
