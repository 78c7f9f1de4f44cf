/* HTML, #channel-messaging: MessagePort and MessageChannel, the faces of channel.h.
 *
 * A port must live while a message can still reach it. Two that were never shipped hold each other,
 * so they are collected together. A shipped one cannot see its peer, so its realm holds it. */
#include "web/idl/dom_exception.h"
#include "web/messaging/channel.h"
#include "web/messaging/messages.h"

typedef struct {
    gyre_target target;
    gyre_channel_end *end;  /* NULL once transferred. */
    gyre_channel_end *sent; /* What it gave up. Valid only during the call that took it. */
    JSValue peer;
    gyre_link pin;
    bool pinned;
} message_port;

static void unpin(message_port *port, gyre_list *pinned) {
    if (!port->pinned) return;
    port->pinned = false;
    gyre_list_remove(pinned, &port->pin);
    gyre_web_release(port);
}

static void unpin_all(JSContext *ctx, void *state) {
    gyre_list *pinned = state;
    GYRE_LIST_EACH (message_port, port, pinned, pin) unpin(port, pinned);
}

static const gyre_js_state_type pinned_type = {sizeof(gyre_list), NULL, unpin_all};

/* Call when a port has been shipped or disentangled. It may free the port, which may be NULL. */
static void update_lifetime(message_port *port) {
    if (!port) return;
    JSContext *ctx = port->target.object.ctx;
    gyre_list *pinned = gyre_js_state(ctx, &pinned_type);
    gyre_web_hold(port);
    if (!port->end || !port->end->peer) {
        unpin(port, pinned);
    } else if (!port->pinned) {
        port->pinned = true;
        gyre_list_append(pinned, &((message_port *)gyre_web_hold(port))->pin);
    }
    gyre_js_assign(ctx, &port->peer, JS_UNDEFINED);
    gyre_web_release(port);
}

static message_port *new_port(JSContext *ctx, gyre_channel_end *end) {
    message_port *port = gyre_js_create(ctx, &gyre_idl_MessagePort);
    port->end = end;
    end->port = &port->target;
    end->carrier = NULL;
    return port;
}

static message_port *peer_of(const message_port *port) {
    return port->end && port->end->peer ? (message_port *)port->end->peer->port : NULL;
}

gyre_channel_end *gyre_web_end_of_port(const gyre_target *port) {
    return ((const message_port *)port)->end;
}

/* Transfer */

static bool is_detached(const void *object) {
    const message_port *port = object;
    return !port->end || port->end->closed;
}

static void *transfer(JSContext *ctx, void *object) {
    message_port *port = object, *peer = peer_of(port);
    gyre_channel_end *end = port->end;
    if (end->shipped) gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    gyre_channel_ship(end);
    port->end = NULL;
    port->sent = end;
    update_lifetime(peer);
    update_lifetime(port);
    return end;
}

static JSValue receive(JSContext *ctx, void *end) {
    message_port *port = new_port(ctx, end);
    update_lifetime(port);
    return port->target.object.self;
}

static void drop_end(gyre_allocator *allocator, void *end) {
    gyre_channel_end_free(end);
}

static const gyre_clone_type clone_type = {
    .interface = &gyre_idl_MessagePort,
    .is_detached = is_detached,
    .transfer = transfer,
    .receive = receive,
    .drop = drop_end,
};

/* MessagePort */

/* Records that the ports just transferred are inside `receiver`. False if it is one of them, or is
 * inside one: then nothing could ever reach the message, or free it. */
static bool stow(JSContext *ctx, JSValueConst list, gyre_channel_end *receiver) {
    if (JS_IsUndefined(list)) return true;
    const gyre_channel_end *outermost = receiver;
    while (outermost->carrier) outermost = outermost->carrier;
    JSValue member = JS_GetPropertyStr(ctx, list, "length");
    uint32_t length = 0;
    JS_ToUint32(ctx, &length, member);
    for (uint32_t i = 0; i < length; i++) {
        JSValue item = JS_GetPropertyUint32(ctx, list, i);
        const message_port *port = gyre_js_as(ctx, item, &gyre_idl_MessagePort);
        JS_FreeValue(ctx, item);
        if (port && port->sent == outermost) return false;
        if (port) port->sent->carrier = receiver;
    }
    return true;
}

/* #message-port-post-message-steps */
static JSValue post(JSContext *ctx, message_port *port, JSValueConst value, JSValueConst list) {
    if (gyre_web_transfer_includes(ctx, list, port->target.object.self))
        return gyre_web_throw(ctx, "DataCloneError", "A port cannot be sent through itself.");
    gyre_clone *clone = gyre_web_serialize(ctx, value, list);
    if (!clone) return JS_EXCEPTION;
    /* Only now, as serializing runs getters, which may have closed or sent either port. */
    gyre_channel_end *receiver = port->end ? port->end->peer : NULL;
    if (receiver && stow(ctx, list, receiver)) {
        gyre_channel_post(receiver, ctx, clone);
        return JS_UNDEFINED;
    }
    if (receiver) gyre_js_note(ctx, "a port was posted to itself, so its channel is lost");
    gyre_web_clone_free(clone);
    return JS_UNDEFINED;
}

static JSValue post_message(JSContext *ctx, message_port *port, int argc, JSValueConst *argv) {
    JSValue list = gyre_web_transfer_argument(ctx, gyre_js_argument(argc, argv, 1));
    if (JS_IsException(list)) return list;
    JSValue result = post(ctx, port, argv[0], list);
    JS_FreeValue(ctx, list);
    return result;
}

static JSValue start(JSContext *ctx, const message_port *port, int argc, JSValueConst *argv) {
    if (port->end) gyre_channel_start(port->end);
    return JS_UNDEFINED;
}

static void fire_close(void *data) {
    gyre_target *port = data;
    gyre_target_fire(port, gyre_event_new(port->object.ctx, &gyre_idl_Event, "close", 0));
}

static void release_port(void *data) {
    gyre_web_release(data);
}

static void announce_close(JSContext *ctx, gyre_target *peer) {
    static const gyre_work_type work = {"port closed", fire_close, release_port};
    gyre_loop *loop = gyre_js_loop(peer->object.ctx);
    if (loop == gyre_js_loop(ctx))
        fire_close(peer);
    else
        gyre_loop_post(loop, GYRE_SOURCE_DOM_MANIPULATION, (gyre_work){&work, gyre_web_hold(peer)},
                       NULL);
}

/* #disentangle. OMITTED: the `close` event for a port that is collected, which no browser fires. */
static JSValue close_port(JSContext *ctx, message_port *port, int argc, JSValueConst *argv) {
    if (!port->end) return JS_UNDEFINED;
    message_port *peer = gyre_web_hold(peer_of(port));
    if (port->end->shipped) gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    port->end->closed = true;
    gyre_channel_disentangle(port->end);
    update_lifetime(port);
    update_lifetime(peer);
    if (peer && gyre_target_has_listener(&peer->target, "close") &&
        !gyre_loop_departs(gyre_js_loop(ctx), GYRE_DEPARTURE_NO_CLOSE_EVENT))
        announce_close(ctx, &peer->target);
    gyre_web_release(peer);
    return JS_UNDEFINED;
}

static JSValue set_onmessage(JSContext *ctx, message_port *port, JSValueConst value) {
    gyre_target_set_handler(&port->target, "message", JS_IsObject(value) ? value : JS_NULL);
    return start(ctx, port, 0, NULL);
}

static void visit_port(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((const message_port *)object)->peer);
}

static void finalize_port(void *object) {
    const message_port *port = object;
    if (port->end) gyre_channel_end_free(port->end);
}

GYRE_INTERFACE(MessagePort,
    .size = sizeof(message_port), .visit = visit_port, .finalize = finalize_port,
    exact(
        postMessage = post_message,
        start = start,
        close = close_port,
        onmessage = {EventHandler, set_onmessage},
        onmessageerror, onclose));

/* MessageChannel */

typedef struct {
    gyre_js_object object;
    JSValue ports[2];
} message_channel;

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    message_channel *channel = gyre_js_construct(ctx, new_target, &gyre_idl_MessageChannel);
    if (!channel) return JS_EXCEPTION;
    gyre_channel_end *ends[2];
    gyre_channel_new(gyre_js_allocator(ctx), ends);
    message_port *ports[2] = {new_port(ctx, ends[0]), new_port(ctx, ends[1])};
    for (int i = 0; i < 2; i++) {
        channel->ports[i] = ports[i]->target.object.self;
        ports[i]->peer = gyre_web_wrap(ports[1 - i]);
    }
    return channel->object.self;
}

static JSValue get_port(JSContext *ctx, const message_channel *channel, int index) {
    return JS_DupValue(ctx, channel->ports[index]);
}

static void visit_channel(void *object, gyre_js_visitor *visitor) {
    const message_channel *channel = object;
    for (int i = 0; i < 2; i++) gyre_js_visit(visitor, channel->ports[i]);
}

GYRE_INTERFACE(MessageChannel,
    .size = sizeof(message_channel), .visit = visit_channel,
    exact(
        constructor = construct,
        port1 = get_port(0),
        port2 = get_port(1)));

void gyre_web_install_ports(JSContext *ctx) {
    gyre_js_expose(ctx, &gyre_idl_MessageEvent);
    gyre_js_expose(ctx, &gyre_idl_MessageChannel);
    gyre_js_expose(ctx, &gyre_idl_MessagePort);
    gyre_web_register_clone_type(ctx, &clone_type);
}
