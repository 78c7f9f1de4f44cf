#include "web/events/event_classes.h"

#include "web/events/event_target.h"

static JSValue required_object(JSContext *ctx, JSValueConst value) {
    if (JS_IsObject(value)) return JS_DupValue(ctx, value);
    return JS_ThrowTypeError(ctx, "PromiseRejectionEvent: 'promise' must be an object");
}

GYRE_INTERFACE(CustomEvent, exact(detail, initCustomEvent));

/* In the order of the arguments of a global's `onerror`. */
GYRE_INTERFACE(ErrorEvent, exact(message, filename, lineno, colno, error));

GYRE_INTERFACE(PromiseRejectionEvent,
    exact(
        promise = field(required_object),
        reason));

void gyre_web_install_events(JSContext *ctx) {
    gyre_js_expose(ctx, &gyre_idl_EventTarget);
    gyre_js_expose(ctx, &gyre_idl_Event);
    gyre_js_expose(ctx, &gyre_idl_CustomEvent);
    gyre_js_expose(ctx, &gyre_idl_ErrorEvent);
    gyre_js_expose(ctx, &gyre_idl_PromiseRejectionEvent);
}
