/* HTML, #the-messageevent-interface */
#include "web/events/event_classes.h"
#include "web/idl/window_config.h"
#include "web/messaging/messages.h"

static JSValue to_source(JSContext *ctx, JSValueConst value) {
    if (gyre_js_is_nullish(value)) return JS_NULL;
    if (gyre_js_as(ctx, value, &gyre_idl_Window) || gyre_js_as(ctx, value, &gyre_idl_MessagePort))
        return JS_DupValue(ctx, value);
    return JS_ThrowTypeError(ctx, "MessageEvent: 'source' is neither a window nor a port");
}

static JSValue to_ports(JSContext *ctx, JSValueConst value) {
    uint32_t count;
    JSValue ports = JS_IsUndefined(value)
                        ? JS_NewArray(ctx)
                        : gyre_web_to_sequence_of(ctx, value, &gyre_idl_MessagePort, &count);
    return JS_IsException(ports) ? ports : gyre_web_freeze(ctx, ports);
}

GYRE_INTERFACE(MessageEvent,
    exact(
        data, lastEventId, origin,
        ports = field(to_ports),
        source = field(to_source),
        initMessageEvent));

void gyre_web_deliver_message(gyre_target *target, gyre_clone *clone, const char *origin,
                              gyre_target *source) {
    JSContext *ctx = target->object.ctx;
    if (gyre_js_realm_is_closed(ctx)) return;
    JSValue ports, data = gyre_web_deserialize(ctx, clone, &ports);
    bool failed = JS_IsException(data);
    if (failed) JS_FreeValue(ctx, JS_GetException(ctx));
    gyre_event *event =
        gyre_event_new(ctx, &gyre_idl_MessageEvent, failed ? "messageerror" : "message", 0);
    if (!failed) event->fields[GYRE_MessageEvent_data] = data;
    if (origin) event->fields[GYRE_MessageEvent_origin] = JS_NewString(ctx, origin);
    event->fields[GYRE_MessageEvent_source] = gyre_web_wrap(source);
    if (!JS_IsUndefined(ports))
        event->fields[GYRE_MessageEvent_ports] = gyre_web_freeze(ctx, ports);
    gyre_target_fire(target, event);
}
