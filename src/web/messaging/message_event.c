/* HTML, #the-messageevent-interface */
#include "web/events/event_classes.h"
#include "web/idl/window_config.h"
#include "web/messaging/messages.h"

enum { DATA, ORIGIN, LAST_EVENT_ID, SOURCE, PORTS, FIELD_COUNT };

static JSValue to_source(JSContext *ctx, JSValueConst value) {
    if (gyre_js_is_nullish(value)) return JS_NULL;
    if (gyre_js_as(ctx, value, &gyre_window_interface) ||
        gyre_js_as(ctx, value, &gyre_port_interface))
        return JS_DupValue(ctx, value);
    return JS_ThrowTypeError(ctx, "MessageEvent: 'source' is neither a window nor a port");
}

static JSValue to_ports(JSContext *ctx, JSValueConst value) {
    uint32_t count;
    JSValue ports = JS_IsUndefined(value)
                        ? JS_NewArray(ctx)
                        : gyre_web_to_sequence_of(ctx, value, &gyre_port_interface, &count);
    return JS_IsException(ports) ? ports : gyre_web_freeze(ctx, ports);
}

static JSValue init_message_event(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    static const size_t order[] = {DATA, ORIGIN, LAST_EVENT_ID, SOURCE, PORTS};
    return gyre_event_legacy_init(ctx, self, argc, argv, &gyre_message_event, order, FIELD_COUNT);
}

#define MESSAGE_FIELDS(X, id) \
    X(id, "data", DATA, gyre_event_any_or_null) \
    X(id, "lastEventId", LAST_EVENT_ID, gyre_event_string) \
    X(id, "origin", ORIGIN, gyre_event_usv_string) \
    X(id, "ports", PORTS, to_ports) \
    X(id, "source", SOURCE, to_source)
GYRE_EVENT_CLASS(gyre_message_event, "MessageEvent", gyre_event_base, 1, MESSAGE_FIELDS,
                 FIELD_COUNT, GYRE_JS_METHOD("initMessageEvent", 1, init_message_event));

void gyre_web_deliver_message(gyre_target *target, gyre_clone *clone, const char *origin,
                              gyre_target *source) {
    JSContext *ctx = target->object.ctx;
    if (gyre_js_realm_is_closed(ctx)) return;
    JSValue ports, data = gyre_web_deserialize(ctx, clone, &ports);
    bool failed = JS_IsException(data);
    if (failed) JS_FreeValue(ctx, JS_GetException(ctx));
    gyre_event *event =
        gyre_event_new(ctx, &gyre_message_event, failed ? "messageerror" : "message", 0);
    if (!failed) event->fields[DATA] = data;
    if (origin) event->fields[ORIGIN] = JS_NewString(ctx, origin);
    event->fields[SOURCE] = gyre_web_wrap(source);
    if (!JS_IsUndefined(ports)) event->fields[PORTS] = gyre_web_freeze(ctx, ports);
    gyre_target_fire(target, event);
}
