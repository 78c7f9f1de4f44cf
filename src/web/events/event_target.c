#include "web/events/event_target.h"

#include "web/events/abort.h"
#include "web/events/event_classes.h"
#include "web/idl/dom_exception.h"

typedef struct {
    gyre_link link;
    gyre_name type;
    JSValue callback;
    JSValue signal; /* Or undefined. We ask it whether it has aborted, so it needs no algorithm. */
    bool capture, passive, once, removed;
    bool resists_stop; /* Node's library must hear of an abort, whatever other listeners do. */
    bool is_handler;   /* `callback` is the value of an event handler attribute. */
} listener;

typedef struct {
    gyre_event *current_event;
    gyre_listener_watcher *watcher;
} dispatch_state;

static const gyre_js_state_type dispatch_state_type = {sizeof(dispatch_state)};

void gyre_watch_listeners(JSContext *ctx, gyre_listener_watcher *watcher) {
    ((dispatch_state *)gyre_js_state(ctx, &dispatch_state_type))->watcher = watcher;
}

static JSValue call_watched(JSContext *ctx, JSValueConst callback, JSValueConst self,
                            gyre_event *event) {
    gyre_listener_watcher *watcher =
        ((dispatch_state *)gyre_js_state(ctx, &dispatch_state_type))->watcher;
    if (watcher) gyre_js_enter(ctx); /* It gets the result before any microtask runs. */
    JSValue result = gyre_js_call_listener(ctx, callback, self, 1, &event->object.self);
    if (JS_IsException(result)) {
        event->flags |= GYRE_EVENT_LISTENER_THREW;
        result = JS_UNDEFINED;
    }
    if (watcher && JS_IsObject(result)) watcher(ctx, result);
    if (watcher) gyre_js_leave(ctx);
    return result;
}

gyre_event *gyre_current_event(JSContext *ctx) {
    return ((dispatch_state *)gyre_js_state(ctx, &dispatch_state_type))->current_event;
}

gyre_target *gyre_global_target(JSContext *ctx) {
    return gyre_js_as(ctx, gyre_js_global(ctx), &gyre_idl_EventTarget);
}

/* The list of listeners */

static bool is_live(JSContext *ctx, const listener *entry) {
    if (entry->removed) return false;
    if (JS_IsUndefined(entry->signal)) return true;
    const gyre_signal *signal = gyre_js_as(ctx, entry->signal, &gyre_idl_AbortSignal);
    return !signal->ran_algorithms;
}

static void free_values(JSContext *ctx, const listener *entry) {
    JS_FreeValue(ctx, entry->type.string);
    JS_FreeValue(ctx, entry->callback);
    JS_FreeValue(ctx, entry->signal);
}

/* DOM, #remove-an-event-listener. The entry stays in the list while a dispatch may be at it. */
static void remove_listener(gyre_target *target, listener *entry) {
    if (target->walks) {
        entry->removed = target->has_removed = true;
        return;
    }
    gyre_list_remove(&target->listeners, &entry->link);
    free_values(target->object.ctx, entry);
    gyre_release(gyre_js_allocator(target->object.ctx), entry);
}

static bool same_object(JSValueConst a, JSValueConst b) {
    return JS_VALUE_GET_PTR(a) == JS_VALUE_GET_PTR(b);
}

/* Finds the entry that `like` would duplicate, and clears away aborted ones as it goes. */
static listener *find_listener(gyre_target *target, const listener *like) {
    GYRE_LIST_EACH (listener, entry, &target->listeners, link) {
        if (!is_live(target->object.ctx, entry)) {
            remove_listener(target, entry);
        } else if (entry->type.atom == like->type.atom && entry->is_handler == like->is_handler &&
                   (like->is_handler || (entry->capture == like->capture &&
                                         same_object(entry->callback, like->callback)))) {
            return entry;
        }
    }
    return NULL;
}

static void see_listener_added(gyre_target *target, gyre_name type) {
    if (target->type && target->type->listener_added) target->type->listener_added(target, type);
}

static void append_listener(gyre_target *target, const listener *model) {
    JSContext *ctx = target->object.ctx;
    listener *entry = gyre_allocate(gyre_js_allocator(ctx), sizeof *entry);
    *entry = *model;
    JS_DupValue(ctx, entry->type.string);
    JS_DupValue(ctx, entry->callback);
    JS_DupValue(ctx, entry->signal);
    gyre_list_append(&target->listeners, &entry->link);
    target->has_had_capturer |= entry->capture;
    see_listener_added(target, entry->type);
}

/* DOM, #default-passive-value */
static bool default_passive(const gyre_target *target, gyre_name type) {
    static const char *const types[] = {"touchstart", "touchmove", "wheel", "mousewheel"};
    if (!target->type || !target->type->passive_by_default) return false;
    for (size_t i = 0; i < GYRE_COUNT(types); i++)
        if (gyre_web_name_is(target->object.ctx, type, types[i]))
            return target->type->passive_by_default(target);
    return false;
}

bool gyre_target_has_listener(const gyre_target *target, const char *type) {
    JSContext *ctx = target->object.ctx;
    GYRE_LIST_EACH (listener, entry, &target->listeners, link)
        if (is_live(ctx, entry) && !JS_IsNull(entry->callback) &&
            gyre_web_name_is(ctx, entry->type, type))
            return true;
    return false;
}

bool gyre_target_captures_late(const gyre_target *target, const gyre_event *event) {
    bool saw_plain = false;
    GYRE_LIST_EACH (listener, entry, &target->listeners, link) {
        if (entry->type.atom != event->type.atom || !is_live(target->object.ctx, entry)) continue;
        if (entry->capture && saw_plain) return true;
        saw_plain |= !entry->capture;
    }
    return false;
}

JSValue gyre_target_listeners(const gyre_target *target, const char *type) {
    JSContext *ctx = target->object.ctx;
    JSValue callbacks = JS_NewArray(ctx);
    uint32_t count = 0;
    GYRE_LIST_EACH (listener, entry, &target->listeners, link)
        if (is_live(ctx, entry) && !JS_IsNull(entry->callback) &&
            gyre_web_name_is(ctx, entry->type, type))
            JS_DefinePropertyValueUint32(ctx, callbacks, count++, JS_DupValue(ctx, entry->callback),
                                         JS_PROP_C_W_E);
    return callbacks;
}

void gyre_target_erase_listeners(gyre_target *target) {
    GYRE_LIST_EACH (listener, entry, &target->listeners, link) remove_listener(target, entry);
}

/* Calling listeners */

/* HTML, #getting-the-current-value-of-the-event-handler. One that does not compile becomes null. */
static JSValue current_handler(gyre_target *target, listener *entry) {
    JSContext *ctx = target->object.ctx;
    if (!JS_IsString(entry->callback)) return JS_DupValue(ctx, entry->callback);
    JSValue made = target->type->compile_handler(target, entry->type, entry->callback);
    if (JS_IsUndefined(made)) return JS_NULL;
    gyre_js_assign(ctx, &entry->callback, JS_IsException(made) ? JS_NULL : JS_DupValue(ctx, made));
    if (!JS_IsException(made)) return made;
    gyre_js_report_pending(ctx);
    return JS_NULL;
}

/* HTML, #the-event-handler-processing-algorithm. OMITTED: beforeunload, which is never fired. */
static void call_handler(JSContext *ctx, JSValueConst callback, gyre_event *event) {
    if (!JS_IsFunction(ctx, callback)) return;
    JSValueConst self = event->current_target->object.self;
    bool special = gyre_js_as(ctx, event->object.self, &gyre_idl_ErrorEvent) &&
                   event->current_target == gyre_global_target(ctx) &&
                   gyre_web_name_is(ctx, event->type, "error");
    JSValue result;
    if (special) {
        JSValue arguments[GYRE_ErrorEvent_FIELDS];
        for (int i = 0; i < GYRE_ErrorEvent_FIELDS; i++)
            arguments[i] = gyre_event_get(ctx, event, i);
        result = gyre_js_call_reporting(ctx, callback, self, GYRE_ErrorEvent_FIELDS, arguments);
        for (int i = 0; i < GYRE_ErrorEvent_FIELDS; i++) JS_FreeValue(ctx, arguments[i]);
    } else {
        result = call_watched(ctx, callback, self, event);
    }
    if (JS_IsBool(result) && JS_ToBool(ctx, result) == special) gyre_event_cancel(event);
    JS_FreeValue(ctx, result);
}

/* The look-up may run a getter, so it goes through the door together with the call. */
static JSValue call_handle_event(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    JSValue method = JS_GetPropertyStr(ctx, self, "handleEvent");
    if (JS_IsException(method)) return method;
    JSValue result = JS_IsFunction(ctx, method)
                         ? gyre_js_call(ctx, method, self, argc, argv)
                         : JS_ThrowTypeError(ctx, "the listener's handleEvent is not a function");
    JS_FreeValue(ctx, method);
    return result;
}

static void call_listener(JSContext *ctx, listener *entry, gyre_event *event) {
    JSValue callback = current_handler(event->current_target, entry); /* It may replace itself. */
    if (entry->is_handler) {
        call_handler(ctx, callback, event);
    } else if (JS_IsFunction(ctx, callback)) {
        JSValueConst self = event->current_target->object.self;
        JS_FreeValue(ctx, call_watched(ctx, callback, self, event));
    } else {
        JSValue caller = JS_NewCFunction(ctx, call_handle_event, "", 1);
        JS_FreeValue(ctx, call_watched(ctx, caller, callback, event));
        JS_FreeValue(ctx, caller);
    }
    JS_FreeValue(ctx, callback);
}

/* Node finds the next listener before it calls one. So it sees new ones, unless that is the last.
 */
static bool has_successor(JSContext *ctx, const listener *entry) {
    for (gyre_link *link = entry->link.next; link; link = link->next) {
        const listener *later = GYRE_CONTAINER(link, listener, link);
        if (later->type.atom == entry->type.atom && is_live(ctx, later)) return true;
    }
    return false;
}

/* Node removes a listener in a listener of its signal, which may not have had its turn. */
static void mind_removal_on_node(JSContext *ctx, const listener *entry) {
    const gyre_signal *signal = gyre_js_as(ctx, entry->signal, &gyre_idl_AbortSignal);
    if (!entry->removed && signal && signal->target.walks && signal->aborted)
        gyre_js_sample(ctx, GYRE_SAMPLED_ABORT_ORDER);
}

/* DOM, #concept-event-listener-invoke and #concept-event-listener-inner-invoke.
 * OMITTED: the prefixed names of animation events, which are never fired. */
void gyre_target_invoke(gyre_target *target, gyre_event *event, gyre_listeners which,
                        bool in_shadow) {
    if (event->flags & GYRE_EVENT_STOPPED || !target->listeners.first) return;
    JSContext *ctx = target->object.ctx;
    event->current_target = target;
    /* Nothing is unlinked during a walk, so stopping at `last` stands for cloning the list. */
    const gyre_link *last = target->listeners.last;
    bool is_node = gyre_js_manners_of(ctx)->has_events_of_node;
    target->walks++;
    for (gyre_link *link = target->listeners.first;; link = link->next) {
        listener *entry = GYRE_CONTAINER(link, listener, link);
        if (is_node && entry->type.atom == event->type.atom) mind_removal_on_node(ctx, entry);
        if (entry->type.atom == event->type.atom &&
            (which == GYRE_ALL_LISTENERS ||
             entry->capture == (which == GYRE_CAPTURING_LISTENERS)) &&
            (entry->resists_stop || !(event->flags & GYRE_EVENT_STOPPED_AT_ONCE)) &&
            is_live(ctx, entry)) {
            if (entry->once) remove_listener(target, entry);
            dispatch_state *state = gyre_js_state(gyre_js_realm_of_callback(ctx, entry->callback),
                                                  &dispatch_state_type);
            gyre_event *outer = state->current_event;
            if (!in_shadow) state->current_event = event;
            if (entry->passive) event->flags |= GYRE_EVENT_IN_PASSIVE_LISTENER;
            bool sees_new_ones = is_node && has_successor(ctx, entry);
            call_listener(ctx, entry, event);
            if (sees_new_ones) last = target->listeners.last;
            if (is_node && !(event->flags & GYRE_EVENT_LISTENER_THREW))
                event->flags |= GYRE_EVENT_SEEMS_OVER;
            event->flags &= ~GYRE_EVENT_IN_PASSIVE_LISTENER;
            state->current_event = outer;
        }
        if (link == last) break;
    }
    if (--target->walks || !target->has_removed) return;
    target->has_removed = false;
    GYRE_LIST_EACH (listener, entry, &target->listeners, link)
        if (entry->removed) remove_listener(target, entry);
}

/* Event handler attributes */

static gyre_target *handler_owner(gyre_target *target, const char *type) {
    return target->type && target->type->handler_owner ? target->type->handler_owner(target, type)
                                                       : target;
}

JSValue gyre_handler_get(JSContext *ctx, JSValueConst self, const gyre_js_interface *interface,
                         const char *type) {
    gyre_target *target = gyre_js_unwrap(ctx, self, interface);
    if (!target) return JS_EXCEPTION;
    if (!(target = handler_owner(target, type))) return JS_NULL;
    listener like = {.type = gyre_web_name(ctx, type), .is_handler = true};
    listener *entry = find_listener(target, &like);
    JS_FreeValue(ctx, like.type.string);
    return entry ? current_handler(target, entry) : JS_NULL;
}

JSValue gyre_handler_set(JSContext *ctx, JSValueConst self, const gyre_js_interface *interface,
                         const char *type, JSValueConst value) {
    gyre_target *target = gyre_js_unwrap(ctx, self, interface);
    if (!target) return JS_EXCEPTION;
    if ((target = handler_owner(target, type)))
        gyre_target_set_handler(target, type, JS_IsObject(value) ? value : JS_NULL);
    return JS_UNDEFINED;
}

void gyre_target_set_handler(gyre_target *target, const char *type, JSValueConst value) {
    JSContext *ctx = target->object.ctx;
    listener model = {.type = gyre_web_name(ctx, type),
                      .callback = value,
                      .signal = JS_UNDEFINED,
                      .is_handler = true};
    listener *entry = find_listener(target, &model);
    if (JS_IsNull(value) && !(entry && gyre_js_manners_of(ctx)->has_events_of_node)) {
        if (entry) remove_listener(target, entry);
    } else if (entry) {
        bool revives = JS_IsNull(entry->callback) && !JS_IsNull(value);
        gyre_js_assign(ctx, &entry->callback, JS_DupValue(ctx, value)); /* It keeps its place. */
        if (revives) see_listener_added(target, entry->type);
    } else {
        model.passive = default_passive(target, model.type);
        append_listener(target, &model);
    }
    JS_FreeValue(ctx, model.type.string);
}

/* The interface */

/* DOM, #event-flatten-more */
static bool read_more_options(JSContext *ctx, JSValueConst options, listener *model) {
    int once = gyre_js_boolean_member(ctx, options, "once");
    if (once < 0) return false;
    model->once = once;
    if (gyre_js_manners_of(ctx)->has_events_of_node)
        model->resists_stop = gyre_js_boolean_member(ctx, options, "gyre:resistsStop") > 0;
    JSValue passive = gyre_js_member(ctx, options, "passive");
    if (JS_IsException(passive)) return false;
    if (!JS_IsUndefined(passive)) model->passive = JS_ToBool(ctx, passive);
    JS_FreeValue(ctx, passive);
    model->signal = gyre_signal_member(ctx, options);
    return !JS_IsException(model->signal);
}

static bool read_listener(JSContext *ctx, const gyre_target *target, int argc, JSValueConst *argv,
                          bool adding, listener *model) {
    const char *who = adding ? "addEventListener" : "removeEventListener";
    if (!gyre_web_to_name(ctx, argv[0], &model->type)) return false;
    if (!JS_IsObject(argv[1]) && !gyre_js_is_nullish(argv[1])) {
        JS_ThrowTypeError(ctx, "%s: the listener is neither a function nor an object", who);
        return false;
    }
    model->callback = JS_DupValue(ctx, argv[1]);
    model->passive = adding && default_passive(target, model->type);
    JSValueConst options = gyre_js_argument(argc, argv, 2);
    int capture = JS_IsObject(options) ? gyre_js_boolean_member(ctx, options, "capture")
                                       : JS_ToBool(ctx, options);
    if (capture < 0) return false;
    model->capture = capture;
    return !adding || !JS_IsObject(options) || read_more_options(ctx, options, model);
}

JSValue gyre_change_listeners(JSContext *ctx, gyre_target *target, int argc, JSValueConst *argv,
                              int adding) {
    listener model = {.signal = JS_UNDEFINED};
    bool valid = read_listener(ctx, target, argc, argv, adding, &model);
    if (valid && JS_IsObject(model.callback)) {
        const gyre_signal *signal = gyre_js_as(ctx, model.signal, &gyre_idl_AbortSignal);
        listener *entry = find_listener(target, &model);
        if (adding && !entry && !(signal && signal->aborted)) append_listener(target, &model);
        if (!adding && entry) remove_listener(target, entry);
    }
    free_values(ctx, &model);
    return valid ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue dispatch_event(JSContext *ctx, gyre_target *target, int argc, JSValueConst *argv) {
    gyre_event *event = gyre_js_as(ctx, argv[0], &gyre_idl_Event);
    if (event->flags & GYRE_EVENT_DISPATCHING)
        return gyre_web_throw(ctx, "InvalidStateError", "The event is already being dispatched.");
    if (event->flags & GYRE_EVENT_UNINITIALIZED)
        return gyre_web_throw(ctx, "InvalidStateError", "The event has not been initialized.");
    event->flags &= ~GYRE_EVENT_TRUSTED;
    return JS_NewBool(ctx, gyre_target_dispatch(target, event, NULL));
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    const gyre_target *target = gyre_js_construct(ctx, new_target, &gyre_idl_EventTarget);
    return target ? target->object.self : JS_EXCEPTION;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const gyre_target *target = object;
    GYRE_LIST_EACH (listener, entry, &target->listeners, link) {
        gyre_js_visit(visitor, entry->type.string);
        gyre_js_visit(visitor, entry->callback);
        gyre_js_visit(visitor, entry->signal);
    }
}

static void finalize(void *object) {
    const gyre_target *target = object;
    GYRE_LIST_EACH (listener, entry, &target->listeners, link)
        gyre_release(gyre_js_allocator(target->object.ctx), entry);
}

GYRE_INTERFACE(EventTarget,
    .is_shown_as_in_node = true,
    .size = sizeof(gyre_target), .visit = visit, .finalize = finalize,
    exact(
        constructor = construct,
        addEventListener = gyre_change_listeners(true),
        removeEventListener = gyre_change_listeners(false),
        dispatchEvent = dispatch_event));
