#include "web/events/event_classes.h"

#include "web/events/event_target.h"

JSValue gyre_event_any(JSContext *ctx, JSValueConst value) {
    return JS_DupValue(ctx, value);
}

JSValue gyre_event_any_or_null(JSContext *ctx, JSValueConst value) {
    return JS_IsUndefined(value) ? JS_NULL : JS_DupValue(ctx, value);
}

JSValue gyre_event_string(JSContext *ctx, JSValueConst value) {
    return JS_IsUndefined(value) ? JS_NewString(ctx, "") : JS_ToString(ctx, value);
}

JSValue gyre_event_usv_string(JSContext *ctx, JSValueConst value) {
    return JS_IsUndefined(value) ? JS_NewString(ctx, "") : gyre_web_to_usv_string(ctx, value);
}

JSValue gyre_event_unsigned(JSContext *ctx, JSValueConst value) {
    uint32_t number;
    return JS_ToUint32(ctx, &number, value) < 0 ? JS_EXCEPTION : JS_NewUint32(ctx, number);
}

static JSValue required_object(JSContext *ctx, JSValueConst value) {
    if (JS_IsObject(value)) return JS_DupValue(ctx, value);
    return JS_ThrowTypeError(ctx, "PromiseRejectionEvent: 'promise' must be an object");
}

static JSValue init_custom_event(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    static const size_t order[] = {GYRE_CUSTOM_DETAIL};
    return gyre_event_legacy_init(ctx, self, argc, argv, &gyre_custom_event, order, 1);
}

#define CUSTOM_FIELDS(X, id) X(id, "detail", GYRE_CUSTOM_DETAIL, gyre_event_any_or_null)
GYRE_EVENT_CLASS(gyre_custom_event, "CustomEvent", gyre_event_base, 1, CUSTOM_FIELDS,
                 GYRE_CUSTOM_FIELDS, GYRE_JS_METHOD("initCustomEvent", 1, init_custom_event));

#define ERROR_FIELDS(X, id) \
    X(id, "colno", GYRE_ERROR_COLUMN, gyre_event_unsigned) \
    X(id, "error", GYRE_ERROR_VALUE, gyre_event_any) \
    X(id, "filename", GYRE_ERROR_FILENAME, gyre_event_usv_string) \
    X(id, "lineno", GYRE_ERROR_LINE, gyre_event_unsigned) \
    X(id, "message", GYRE_ERROR_MESSAGE, gyre_event_string)
GYRE_EVENT_CLASS(gyre_error_event, "ErrorEvent", gyre_event_base, 1, ERROR_FIELDS,
                 GYRE_ERROR_FIELDS, );

#define REJECTION_FIELDS(X, id) \
    X(id, "promise", GYRE_REJECTION_PROMISE, required_object) \
    X(id, "reason", GYRE_REJECTION_REASON, gyre_event_any)
GYRE_EVENT_CLASS(gyre_rejection_event, "PromiseRejectionEvent", gyre_event_base, 2,
                 REJECTION_FIELDS, GYRE_REJECTION_FIELDS, );

void gyre_web_install_events(JSContext *ctx) {
    gyre_js_expose(ctx, &gyre_target_interface);
    gyre_js_expose(ctx, &gyre_event_base.interface);
    gyre_js_expose(ctx, &gyre_custom_event.interface);
    gyre_js_expose(ctx, &gyre_error_event.interface);
    gyre_js_expose(ctx, &gyre_rejection_event.interface);
}
