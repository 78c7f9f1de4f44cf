/* UI Events, and HTML's own subclasses of Event. */
#include "dom/tree/ui_events.h"

#include "dom/tree/hooks.h"
#include "web/idl/window_config.h"
#include "web/messaging/messages.h"

static JSValue boolean(JSContext *ctx, JSValueConst value) {
    return JS_NewBool(ctx, JS_ToBool(ctx, value));
}

static JSValue integer(JSContext *ctx, JSValueConst value) {
    int32_t number;
    return JS_ToInt32(ctx, &number, value) ? JS_EXCEPTION : JS_NewInt32(ctx, number);
}

static JSValue real(JSContext *ctx, JSValueConst value) {
    double number = 0;
    if (!JS_IsUndefined(value) && !gyre_web_to_finite(ctx, "Event", value, &number))
        return JS_EXCEPTION;
    return JS_NewFloat64(ctx, number);
}

static JSValue string_or_null(JSContext *ctx, JSValueConst value) {
    return gyre_js_is_nullish(value) ? JS_NULL : JS_ToString(ctx, value);
}

static JSValue instance_or_null(JSContext *ctx, JSValueConst value, const gyre_js_interface *type) {
    if (gyre_js_is_nullish(value)) return JS_NULL;
    if (gyre_js_as(ctx, value, type)) return JS_DupValue(ctx, value);
    return JS_ThrowTypeError(ctx, "The member is not of type '%s'.", type->name);
}

static JSValue window(JSContext *ctx, JSValueConst value) {
    return instance_or_null(ctx, value, &gyre_window_interface);
}

static JSValue target(JSContext *ctx, JSValueConst value) {
    return instance_or_null(ctx, value, &gyre_target_interface);
}

static JSValue get_modifier(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                            int of_key) {
    static const char *const keys[] = {"Alt", "Control", "Meta", "Shift"};
    GYRE_STRING(key, argv[0]);
    for (int i = 0; i < (int)GYRE_COUNT(keys); i++)
        if (gyre_same(key.bytes, keys[i]))
            return gyre_event_get(ctx, self, of_key ? &gyre_keyboard_event : &gyre_mouse_event,
                                  GYRE_ALT + i);
    return JS_FALSE;
}

/* A legacy method's arguments set fields of the class's ancestors too. */
#define INIT_METHOD(function, class, ...) \
    static JSValue function(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) { \
        static const size_t order[] = {__VA_ARGS__}; \
        return gyre_event_legacy_init(ctx, self, argc, argv, &(class), order, GYRE_COUNT(order)); \
    }

INIT_METHOD(init_ui, gyre_ui_event, GYRE_UI_VIEW, GYRE_UI_DETAIL)
INIT_METHOD(init_mouse, gyre_mouse_event, GYRE_UI_VIEW, GYRE_UI_DETAIL, GYRE_MOUSE_SCREEN_X,
            GYRE_MOUSE_SCREEN_Y, GYRE_MOUSE_X, GYRE_MOUSE_Y, GYRE_CONTROL_KEY, GYRE_ALT, GYRE_SHIFT,
            GYRE_META, GYRE_MOUSE_BUTTON, GYRE_MOUSE_RELATED)
INIT_METHOD(init_keyboard, gyre_keyboard_event, GYRE_UI_VIEW, GYRE_KEY, GYRE_KEY_LOCATION,
            GYRE_CONTROL_KEY, GYRE_ALT, GYRE_SHIFT, GYRE_META)

#define UI(X, id) \
    X(id, "detail", GYRE_UI_DETAIL, integer) \
    X(id, "view", GYRE_UI_VIEW, window) X(id, "which", GYRE_UI_WHICH, gyre_event_unsigned)
GYRE_EVENT_CLASS(gyre_ui_event, "UIEvent", gyre_event_base, 1, UI, GYRE_UI_FIELDS,
                 GYRE_JS_METHOD("initUIEvent", 1, init_ui));

#define FOCUS(X, id) X(id, "relatedTarget", GYRE_FOCUS_RELATED, target)
GYRE_EVENT_CLASS(gyre_focus_event, "FocusEvent", gyre_ui_event, 1, FOCUS, GYRE_FOCUS_FIELDS, );

#define MODIFIERS(X, id) \
    X(id, "altKey", GYRE_ALT, boolean) \
    X(id, "ctrlKey", GYRE_CONTROL_KEY, boolean) \
    X(id, "metaKey", GYRE_META, boolean) X(id, "shiftKey", GYRE_SHIFT, boolean)

/* These are not worked out, but taken to be the same as clientX and clientY. */
static JSValue get_place(JSContext *ctx, JSValueConst self, int field) {
    gyre_js_sample(ctx, "geometry");
    return gyre_event_get(ctx, self, &gyre_mouse_event, field);
}

/* Chromium's fromElement and toElement. */
static JSValue get_end(JSContext *ctx, JSValueConst self, int is_from) {
    GYRE_THIS(gyre_event, event, gyre_mouse_event.interface);
    if (gyre_js_as(ctx, self, &gyre_pointer_event.interface)) return JS_NULL;
    GYRE_STRING(type, event->type.string);
    JSValue end = gyre_is_one_of(type.bytes, "mouseout mouseleave") == is_from
                      ? JS_GetPropertyStr(ctx, self, "target")
                      : JS_DupValue(ctx, event->fields[GYRE_MOUSE_RELATED]);
    if (JS_IsObject(end) && !gyre_js_as(ctx, end, &gyre_node_interface))
        gyre_js_assign(ctx, &end, JS_NULL);
    return end;
}

#define MOUSE(X, id) \
    MODIFIERS(X, id) \
    X(id, "button", GYRE_MOUSE_BUTTON, integer) \
    X(id, "buttons", GYRE_MOUSE_BUTTONS, integer) \
    X(id, "clientX", GYRE_MOUSE_X, real) \
    X(id, "clientY", GYRE_MOUSE_Y, real) \
    X(id, "movementX", GYRE_MOUSE_MOVEMENT_X, integer) \
    X(id, "movementY", GYRE_MOUSE_MOVEMENT_Y, integer) \
    X(id, "relatedTarget", GYRE_MOUSE_RELATED, target) \
    X(id, "screenX", GYRE_MOUSE_SCREEN_X, real) X(id, "screenY", GYRE_MOUSE_SCREEN_Y, real)
GYRE_EVENT_CLASS(gyre_mouse_event, "MouseEvent", gyre_ui_event, 1, MOUSE, GYRE_MOUSE_FIELDS,
                 GYRE_JS_READONLY("x", get_place, GYRE_MOUSE_X),
                 GYRE_JS_READONLY("y", get_place, GYRE_MOUSE_Y),
                 GYRE_JS_READONLY("pageX", get_place, GYRE_MOUSE_X),
                 GYRE_JS_READONLY("pageY", get_place, GYRE_MOUSE_Y),
                 GYRE_JS_READONLY("offsetX", get_place, GYRE_MOUSE_X),
                 GYRE_JS_READONLY("offsetY", get_place, GYRE_MOUSE_Y),
                 GYRE_JS_READONLY("fromElement", get_end, true),
                 GYRE_JS_READONLY("toElement", get_end, false),
                 GYRE_JS_METHOD_MAGIC("getModifierState", 1, get_modifier, false),
                 GYRE_JS_METHOD("initMouseEvent", 1, init_mouse));

#define POINTER(X, id) \
    X(id, "isPrimary", GYRE_POINTER_PRIMARY, boolean) \
    X(id, "pointerId", GYRE_POINTER_ID, integer) \
    X(id, "pointerType", GYRE_POINTER_TYPE, gyre_event_string) \
    X(id, "pressure", GYRE_POINTER_PRESSURE, real)
GYRE_EVENT_CLASS(gyre_pointer_event, "PointerEvent", gyre_mouse_event, 1, POINTER,
                 GYRE_POINTER_FIELDS, );

#define WHEEL(X, id) \
    X(id, "deltaMode", GYRE_MOUSE_FIELDS, gyre_event_unsigned) \
    X(id, "deltaX", GYRE_MOUSE_FIELDS + 1, real) \
    X(id, "deltaY", GYRE_MOUSE_FIELDS + 2, real) X(id, "deltaZ", GYRE_MOUSE_FIELDS + 3, real)
GYRE_EVENT_CLASS(gyre_wheel_event, "WheelEvent", gyre_mouse_event, 1, WHEEL, GYRE_MOUSE_FIELDS + 4,
                 GYRE_JS_CONSTANT("DOM_DELTA_PIXEL", 0), GYRE_JS_CONSTANT("DOM_DELTA_LINE", 1),
                 GYRE_JS_CONSTANT("DOM_DELTA_PAGE", 2));

#define KEYBOARD(X, id) \
    MODIFIERS(X, id) \
    X(id, "charCode", GYRE_KEY_CHAR_CODE, gyre_event_unsigned) \
    X(id, "code", GYRE_KEY_CODE, gyre_event_string) \
    X(id, "isComposing", GYRE_KEY_COMPOSING, boolean) \
    X(id, "key", GYRE_KEY, gyre_event_string) \
    X(id, "keyCode", GYRE_KEY_KEY_CODE, gyre_event_unsigned) \
    X(id, "location", GYRE_KEY_LOCATION, gyre_event_unsigned) \
    X(id, "repeat", GYRE_KEY_REPEAT, boolean)
GYRE_EVENT_CLASS(gyre_keyboard_event, "KeyboardEvent", gyre_ui_event, 1, KEYBOARD, GYRE_KEY_FIELDS,
                 GYRE_JS_METHOD_MAGIC("getModifierState", 1, get_modifier, true),
                 GYRE_JS_METHOD("initKeyboardEvent", 1, init_keyboard),
                 GYRE_JS_CONSTANT("DOM_KEY_LOCATION_STANDARD", 0),
                 GYRE_JS_CONSTANT("DOM_KEY_LOCATION_LEFT", 1),
                 GYRE_JS_CONSTANT("DOM_KEY_LOCATION_RIGHT", 2),
                 GYRE_JS_CONSTANT("DOM_KEY_LOCATION_NUMPAD", 3));

#define INPUT(X, id) \
    X(id, "data", GYRE_INPUT_DATA, string_or_null) \
    X(id, "inputType", GYRE_INPUT_TYPE, gyre_event_string) \
    X(id, "isComposing", GYRE_INPUT_COMPOSING, boolean)
GYRE_EVENT_CLASS(gyre_input_event, "InputEvent", gyre_ui_event, 1, INPUT, GYRE_INPUT_FIELDS, );

#define COMPOSITION(X, id) X(id, "data", GYRE_UI_FIELDS, gyre_event_string)
GYRE_EVENT_CLASS(gyre_composition_event, "CompositionEvent", gyre_ui_event, 1, COMPOSITION,
                 GYRE_UI_FIELDS + 1, );

#define SUBMIT(X, id) X(id, "submitter", GYRE_SUBMITTER, target)
GYRE_EVENT_CLASS(gyre_submit_event, "SubmitEvent", gyre_event_base, 1, SUBMIT, 1, );

#define TOGGLE(X, id) \
    X(id, "newState", GYRE_TOGGLE_NEW, gyre_event_string) \
    X(id, "oldState", GYRE_TOGGLE_OLD, gyre_event_string)
GYRE_EVENT_CLASS(gyre_toggle_event, "ToggleEvent", gyre_event_base, 1, TOGGLE, 2, );

#define HASH(X, id) \
    X(id, "newURL", GYRE_HASH_NEW, gyre_event_usv_string) \
    X(id, "oldURL", GYRE_HASH_OLD, gyre_event_usv_string)
GYRE_EVENT_CLASS(gyre_hash_change_event, "HashChangeEvent", gyre_event_base, 1, HASH, 2, );

#define POP(X, id) X(id, "state", GYRE_POP_STATE, gyre_event_any_or_null)
GYRE_EVENT_CLASS(gyre_pop_state_event, "PopStateEvent", gyre_event_base, 1, POP, 1, );

#define PAGE(X, id) X(id, "persisted", 0, boolean)
GYRE_EVENT_CLASS(gyre_page_transition_event, "PageTransitionEvent", gyre_event_base, 1, PAGE, 1, );

#define STORAGE(X, id) \
    X(id, "key", GYRE_STORAGE_KEY, string_or_null) \
    X(id, "newValue", GYRE_STORAGE_NEW, string_or_null) \
    X(id, "oldValue", GYRE_STORAGE_OLD, string_or_null) \
    X(id, "storageArea", GYRE_STORAGE_AREA, gyre_event_any_or_null) \
    X(id, "url", GYRE_STORAGE_URL, gyre_event_usv_string)
GYRE_EVENT_CLASS(gyre_storage_event, "StorageEvent", gyre_event_base, 1, STORAGE,
                 GYRE_STORAGE_FIELDS, );

#define MEDIA(X, id) \
    X(id, "matches", GYRE_MEDIA_MATCHES, boolean) X(id, "media", GYRE_MEDIA_TEXT, gyre_event_string)
GYRE_EVENT_CLASS(gyre_media_query_event, "MediaQueryListEvent", gyre_event_base, 1, MEDIA, 2, );

#define TIMED(X, id) X(id, "elapsedTime", 1, real) X(id, "pseudoElement", 2, gyre_event_string)
#define ANIMATION(X, id) X(id, "animationName", 0, gyre_event_string) TIMED(X, id)
GYRE_EVENT_CLASS(gyre_animation_event, "AnimationEvent", gyre_event_base, 1, ANIMATION, 3, );
#define TRANSITION(X, id) X(id, "propertyName", 0, gyre_event_string) TIMED(X, id)
GYRE_EVENT_CLASS(gyre_transition_event, "TransitionEvent", gyre_event_base, 1, TRANSITION, 3, );

gyre_event *gyre_new_ui_event(JSContext *ctx, const gyre_event_class *class, const char *type,
                              unsigned flags) {
    gyre_event *event = gyre_event_new(ctx, class, type, flags);
    event->fields[GYRE_UI_VIEW] = JS_DupValue(ctx, gyre_js_global(ctx));
    return event;
}

/* DOM, #dom-document-createevent */
JSValue gyre_create_event(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    static const struct {
        const char *names;
        const gyre_event_class *class;
    } rows[] = {
        {"event events htmlevents svgevents", &gyre_event_base},
        {"compositionevent textevent", &gyre_composition_event},
        {"customevent", &gyre_custom_event},
        {"focusevent", &gyre_focus_event},
        {"hashchangeevent", &gyre_hash_change_event},
        {"keyboardevent", &gyre_keyboard_event},
        {"messageevent", &gyre_message_event},
        {"mouseevent mouseevents", &gyre_mouse_event},
        {"storageevent", &gyre_storage_event},
        {"uievent uievents", &gyre_ui_event},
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

void gyre_queue_event(gyre_target *receiver, gyre_event *event) {
    static const gyre_work_type work = {"event queued", fire_queued, drop_queued};
    JSContext *ctx = receiver->object.ctx;
    queued_event *queued = gyre_allocate(gyre_js_allocator(ctx), sizeof *queued);
    *queued = (queued_event){gyre_web_hold(receiver), event};
    gyre_loop_post(gyre_js_loop(ctx), GYRE_SOURCE_DOM_MANIPULATION, (gyre_work){&work, queued},
                   NULL);
}
