/* UI Events, and HTML's own subclasses of Event. */
#include "dom/tree/ui_events.h"

#include "dom/tree/hooks.h"
#include "web/idl/window_config.h"
#include "web/messaging/messages.h"

/* The fields from `alt` on are in the order of these keys. */
static JSValue get_modifier(JSContext *ctx, gyre_event *event, int argc, JSValueConst *argv,
                            int alt) {
    static const char *const keys[] = {"Alt", "Control", "Meta", "Shift"};
    GYRE_STRING(key, argv[0]);
    for (int i = 0; i < (int)GYRE_COUNT(keys); i++)
        if (gyre_same(key.bytes, keys[i])) return gyre_event_get(ctx, event, alt + i);
    return JS_FALSE;
}

GYRE_INTERFACE(UIEvent, exact(detail, view, which, initUIEvent));

GYRE_INTERFACE(FocusEvent, exact(relatedTarget));

/* These are not worked out, but taken to be the same as clientX and clientY. */
static JSValue get_place(JSContext *ctx, gyre_event *event, int field) {
    gyre_js_sample(ctx, "geometry");
    return gyre_event_get(ctx, event, field);
}

/* Chromium's fromElement and toElement. */
static JSValue get_end(JSContext *ctx, gyre_event *event, int is_from) {
    if (gyre_js_as(ctx, event->object.self, &gyre_idl_PointerEvent)) return JS_NULL;
    GYRE_STRING(type, event->type.string);
    JSValue end = gyre_is_one_of(type.bytes, "mouseout mouseleave") == is_from
                      ? JS_GetPropertyStr(ctx, event->object.self, "target")
                      : JS_DupValue(ctx, event->fields[GYRE_MouseEvent_relatedTarget]);
    if (JS_IsObject(end) && !gyre_js_as(ctx, end, &gyre_idl_Node))
        gyre_js_assign(ctx, &end, JS_NULL);
    return end;
}

/* The types given are Chromium's. */
GYRE_INTERFACE(MouseEvent,
    exact(
        altKey, ctrlKey, metaKey, shiftKey, button, buttons,
        clientX = field(double),
        clientY = field(double),
        movementX = field(long),
        movementY = field(long),
        relatedTarget,
        screenX = field(double),
        screenY = field(double),
        x = get_place(GYRE_MouseEvent_clientX),
        y = get_place(GYRE_MouseEvent_clientY),
        pageX = get_place(GYRE_MouseEvent_clientX),
        pageY = get_place(GYRE_MouseEvent_clientY),
        offsetX = get_place(GYRE_MouseEvent_clientX),
        offsetY = get_place(GYRE_MouseEvent_clientY),
        fromElement = get_end(true),
        toElement = get_end(false),
        getModifierState = get_modifier(GYRE_MouseEvent_altKey),
        initMouseEvent));

GYRE_INTERFACE(PointerEvent, exact(isPrimary, pointerId, pointerType, pressure));

GYRE_INTERFACE(WheelEvent, exact(deltaMode, deltaX, deltaY, deltaZ));

GYRE_INTERFACE(KeyboardEvent,
    exact(
        altKey, ctrlKey, metaKey, shiftKey, charCode, code, isComposing, key, keyCode, location,
        repeat,
        getModifierState = get_modifier(GYRE_KeyboardEvent_altKey),
        initKeyboardEvent));

GYRE_INTERFACE(InputEvent, exact(data, inputType, isComposing));

GYRE_INTERFACE(CompositionEvent, exact(data));

GYRE_INTERFACE(SubmitEvent, exact(submitter));

GYRE_INTERFACE(ToggleEvent, exact(newState, oldState));

GYRE_INTERFACE(HashChangeEvent, exact(newURL, oldURL));

GYRE_INTERFACE(PopStateEvent, exact(state));

GYRE_INTERFACE(PageTransitionEvent, exact(persisted));

GYRE_INTERFACE(StorageEvent, exact(key, newValue, oldValue, storageArea, url));

GYRE_INTERFACE(MediaQueryListEvent, exact(matches, media));

GYRE_INTERFACE(AnimationEvent, exact(animationName, elapsedTime, pseudoElement));
GYRE_INTERFACE(TransitionEvent, exact(propertyName, elapsedTime, pseudoElement));

gyre_event *gyre_new_ui_event(JSContext *ctx, const gyre_js_interface *class, const char *type,
                              unsigned flags) {
    gyre_event *event = gyre_event_new(ctx, class, type, flags);
    event->fields[GYRE_UIEvent_view] = JS_DupValue(ctx, gyre_js_global(ctx));
    return event;
}

/* DOM, #dom-document-createevent */
JSValue gyre_create_event(JSContext *ctx, void *document, int argc, JSValueConst *argv) {
    static const struct {
        const char *names;
        const gyre_js_interface *class;
    } rows[] = {
        {"event events htmlevents svgevents", &gyre_idl_Event},
        {"compositionevent textevent", &gyre_idl_CompositionEvent},
        {"customevent", &gyre_idl_CustomEvent},
        {"focusevent", &gyre_idl_FocusEvent},
        {"hashchangeevent", &gyre_idl_HashChangeEvent},
        {"keyboardevent", &gyre_idl_KeyboardEvent},
        {"messageevent", &gyre_idl_MessageEvent},
        {"mouseevent mouseevents", &gyre_idl_MouseEvent},
        {"storageevent", &gyre_idl_StorageEvent},
        {"uievent uievents", &gyre_idl_UIEvent},
    };
    GYRE_STRING(name, argv[0]);
    GYRE_TEXT(lower);
    gyre_add_lower(&lower, name.bytes, name.length);
    for (size_t i = 0; i < GYRE_COUNT(rows); i++) {
        if (!gyre_is_one_of(lower.bytes, rows[i].names)) continue;
        gyre_event *event = gyre_event_new(ctx, rows[i].class, "", 0);
        event->flags = GYRE_EVENT_UNINITIALIZED;
        return event->object.self;
    }
    return gyre_web_throw(ctx, "NotSupportedError", "'%s' is not a type of event.", name.bytes);
}

typedef struct {
    gyre_target *target;
    gyre_event *event;
} queued_event;

static void fire_queued(void *data) {
    const queued_event *queued = data;
    if (!gyre_js_realm_is_closed(queued->target->object.ctx))
        gyre_target_dispatch(queued->target, queued->event, NULL);
}

static void drop_queued(void *data) {
    queued_event *queued = data;
    gyre_allocator *allocator = gyre_js_allocator(queued->target->object.ctx);
    gyre_web_release(queued->event);
    gyre_web_release(queued->target);
    gyre_release(allocator, queued);
}

gyre_work gyre_event_work(gyre_target *receiver, gyre_event *event) {
    static const gyre_work_type work = {"event queued", fire_queued, drop_queued};
    JSContext *ctx = receiver->object.ctx;
    queued_event *queued = gyre_allocate(gyre_js_allocator(ctx), sizeof *queued);
    *queued = (queued_event){gyre_web_hold(receiver), event};
    return (gyre_work){&work, queued};
}

void gyre_queue_event(gyre_target *receiver, gyre_event *event) {
    gyre_loop_post(gyre_js_loop(receiver->object.ctx), GYRE_SOURCE_DOM_MANIPULATION,
                   gyre_event_work(receiver, event), NULL);
}
