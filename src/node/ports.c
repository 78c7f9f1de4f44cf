/* Node's message ports. Unlike a browser's, each is a handle of the loop: it has its own place in
 * the poll phase, keeps the loop alive while it listens, and is closed in the close phase. */
#include "base/list.h"
#include "base/memory/canon.h"
#include "node/interfaces.h"
#include "node/parts.h"
#include "web/events/event_classes.h"
#include "web/messaging/messages.h"

typedef struct port port;

/* What travels when a port is transferred. */
typedef struct port_end {
    gyre_allocator *allocator;
    struct port_end *peer;
    port *owner;
    gyre_list messages;
    bool is_internal; /* A worker's own, whose closing nothing can see. */
    uint64_t group;   /* For a broadcast channel, the hash of its name. */
} port_end;

typedef struct {
    gyre_link link;
    port_end *end;
    gyre_clone *clone; /* NULL says that the peer has closed. */
    gyre_task *task;
    bool is_held;
} message;

struct port {
    gyre_target target;
    gyre_link link; /* In the list of open ports, which keeps each alive. */
    port_end *end;  /* NULL once it has been closed or transferred. */
    gyre_queue *queue;
    uint64_t served_in_turn;
    uint32_t continuation; /* That in which it was made. */
    bool is_started, is_closing, has_ref, borrows_queue;
    bool follows_listeners; /* It was started by one, and stops with the last. */
};

/* When each was last served matters only within that turn. */
static void describe_ports(void *ports, gyre_canon *canon) {
    GYRE_LIST_EACH (port, each, (gyre_list *)ports, link)
        GYRE_LEAVE_OUT(canon, each->served_in_turn);
}

static const gyre_js_state_type open_ports_type = {sizeof(gyre_list), .describe = describe_ports};

static gyre_list *open_ports(JSContext *ctx) {
    return gyre_js_shared_state(ctx, &open_ports_type);
}

static message *first_message(const port_end *end) {
    return GYRE_LIST_ITEM(end->messages.first, message, link);
}

static void unschedule(message *waiting) {
    if (waiting->task) gyre_task_cancel(waiting->task);
    waiting->task = NULL;
}

static gyre_clone *take(message *taken) {
    gyre_clone *clone = taken->clone;
    unschedule(taken);
    gyre_list_remove(&taken->end->messages, &taken->link);
    gyre_release(taken->end->allocator, taken);
    return clone;
}

static uint64_t current_turn(const port *self) {
    return gyre_loop_status_of(gyre_js_loop(self->target.object.ctx))->turns;
}

static void close_port(port *self);
static void follow_listeners(port *self);

static void deliver(void *data) {
    message *arrived = data;
    port *self = gyre_web_hold(arrived->end->owner);
    gyre_clone *clone = take(arrived);
    self->served_in_turn = current_turn(self);
    /* Node's MessageEvent is part of its fetch. */
    if (self->end && self->end->group)
        gyre_loop_use(gyre_js_loop(self->target.object.ctx), GYRE_FEATURE_FETCH);
    gyre_js_enter(self->target.object.ctx);
    gyre_js_set_continuation(self->target.object.ctx, self->continuation);
    if (clone)
        gyre_web_deliver_message(&self->target, clone, NULL, NULL);
    else
        close_port(self);
    gyre_js_set_continuation(self->target.object.ctx, 0);
    gyre_js_leave(self->target.object.ctx);
    gyre_web_clone_free(clone);
    follow_listeners(self);
    gyre_web_release(self);
}

static const gyre_work_type message_work = {"port message posted", deliver},
                            closing_work = {"notice of a closed port", deliver};

static void hold(const port *near, message *waiting) {
    if (waiting->is_held || !waiting->clone) return;
    waiting->is_held = true;
    gyre_loop_tell_held(gyre_js_loop(near->target.object.ctx), (gyre_work){&message_work, waiting},
                        waiting->task);
}

static void schedule(message *waiting) {
    port *owner = waiting->end->owner;
    bool is_first_and_closes = !waiting->clone && !waiting->link.previous;
    if (waiting->task || !owner || owner->is_closing || !(owner->is_started || is_first_and_closes))
        return;
    gyre_loop *loop = gyre_js_loop(owner->target.object.ctx);
    if (waiting->is_held) gyre_loop_tell_released(loop, (gyre_work){&message_work, waiting});
    waiting->is_held = false;
    gyre_queue_post(owner->queue, gyre_loop_ticket(loop),
                    (gyre_work){waiting->clone ? &message_work : &closing_work, waiting},
                    &waiting->task);
}

/* `from` is NULL if `clone` is. */
static void send(const port *from, port_end *to, gyre_clone *clone) {
    message *sent = gyre_allocate(to->allocator, sizeof *sent);
    *sent = (message){.end = to, .clone = clone};
    gyre_list_append(&to->messages, &sent->link);
    schedule(sent);
    if (!sent->task && from) hold(to->owner ? to->owner : from, sent);
}

static void set_started(port *self, bool is_started) {
    if (self->is_started == is_started || !self->end || self->is_closing) return;
    self->is_started = is_started;
    GYRE_LIST_EACH (message, waiting, &self->end->messages, link) {
        hold(self, waiting);
        unschedule(waiting);
        schedule(waiting);
    }
}

static void set_ref(port *self, bool has_ref) {
    if (self->has_ref == has_ref || !self->end) return;
    self->has_ref = has_ref;
    gyre_loop_hold(gyre_js_loop(self->target.object.ctx), has_ref ? 1 : -1);
}

/* A port runs for as long as something listens to it. */
static void follow_listeners(port *self) {
    if (!self->follows_listeners || gyre_target_has_listener(&self->target, "message")) return;
    self->follows_listeners = false;
    set_ref(self, false);
    set_started(self, false);
}

static void listener_added(gyre_target *target, gyre_name type) {
    port *self = (port *)target;
    if (self->follows_listeners || !gyre_web_name_is(target->object.ctx, type, "message")) return;
    self->follows_listeners = true;
    set_ref(self, true);
    set_started(self, true);
}

static JSValue new_port(JSContext *ctx, void *end) {
    static const gyre_target_type type = {.listener_added = listener_added};
    port *self = gyre_web_hold(gyre_js_create(ctx, &gyre_idl_NodeMessagePort));
    self->target.type = &type;
    self->continuation = gyre_js_continuation(ctx);
    self->end = end;
    self->end->owner = self;
    gyre_queue_new(gyre_js_loop(ctx), GYRE_SOURCE_PORT, &self->queue);
    gyre_list_append(open_ports(ctx), &self->link);
    if (first_message(end)) schedule(first_message(end));
    return self->target.object.self;
}

/* Leaves the caller the reference that the list of open ports had. */
static port_end *detach(port *self) {
    port_end *end = self->end;
    set_ref(self, false);
    GYRE_LIST_EACH (message, waiting, &end->messages, link) unschedule(waiting);
    if (!self->borrows_queue) gyre_queue_free(self->queue);
    gyre_list_remove(open_ports(self->target.object.ctx), &self->link);
    end->owner = NULL;
    self->end = NULL;
    return end;
}

static void free_end(gyre_allocator *allocator, void *data) {
    port_end *end = data;
    if (end->peer) {
        end->peer->peer = NULL;
        if (!end->peer->is_internal) send(NULL, end->peer, NULL);
    }
    while (first_message(end)) gyre_web_clone_free(take(first_message(end)));
    gyre_release(allocator, end);
}

static void discard(port *self) {
    JSContext *ctx = self->target.object.ctx;
    if (self->end->group) gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    free_end(gyre_js_allocator(ctx), detach(self));
    gyre_web_release(self);
}

static void finish_closing(void *data) {
    port *self = data;
    JSContext *ctx = self->target.object.ctx;
    if (self->end) discard(self);
    gyre_js_enter(ctx);
    gyre_js_set_continuation(ctx, self->continuation);
    gyre_target_fire(&self->target, gyre_event_new(ctx, &gyre_idl_Event, "close", 0));
    gyre_js_set_continuation(ctx, 0);
    gyre_js_leave(ctx);
}

static void drop_close(void *data) {
    gyre_web_release(data);
}

/* A port that is being served is served to the end of its messages. */
static void close_port(port *self) {
    static const gyre_work_type type = {"port closed", finish_closing, drop_close};
    if (!self->end || self->is_closing) return;
    if (self->end->is_internal) {
        discard(self);
        return;
    }
    self->is_closing = true;
    if (self->served_in_turn != current_turn(self))
        GYRE_LIST_EACH (message, waiting, &self->end->messages, link) unschedule(waiting);
    gyre_loop_post(gyre_js_loop(self->target.object.ctx), GYRE_SOURCE_CLOSE,
                   (gyre_work){&type, gyre_web_hold(self)}, NULL);
}

static void *transfer(JSContext *ctx, void *object) {
    port *self = object;
    bool is_for_worker = self->end->peer && self->end->peer->is_internal;
    GYRE_LIST_EACH (message, waiting, &self->end->messages, link) hold(self, waiting);
    if (!is_for_worker) close_port(self);
    port_end *end = detach(self);
    gyre_web_release(self);
    return end;
}

void gyre_node_close_ports(JSContext *ctx) {
    gyre_list own = {0};
    GYRE_LIST_EACH (port, each, open_ports(ctx), link) {
        if (each->target.object.ctx != ctx) continue;
        each->end->owner = NULL; /* Nothing more is delivered. */
        gyre_list_remove(open_ports(ctx), &each->link);
        gyre_list_insert(&own, NULL, &each->link); /* A borrower is newer than its lender. */
    }
    GYRE_LIST_EACH (port, each, &own, link) {
        gyre_list_append(open_ports(ctx), &each->link);
        discard(each);
    }
}

/* The loops have been cleared by now, so no message has a task, and none may get one. */
static void free_ports(JSContext *ctx, void *unused) {
    GYRE_LIST_EACH (port, each, open_ports(ctx), link) {
        each->end->owner = NULL;
        GYRE_LIST_EACH (message, waiting, &each->end->messages, link) waiting->task = NULL;
    }
    gyre_node_close_ports(ctx);
}

static bool is_detached(const void *object) {
    const port *self = object;
    return !self->end || self->is_closing;
}

static JSValue post_message(JSContext *ctx, port *self, int argc, JSValueConst *argv) {
    JSValue list = gyre_web_transfer_argument(ctx, gyre_js_argument(argc, argv, 1));
    gyre_clone *clone = JS_IsException(list) ? NULL : gyre_web_serialize(ctx, argv[0], list);
    JS_FreeValue(ctx, list);
    if (!clone) return JS_EXCEPTION;
    bool is_open = !is_detached(self);
    if (is_open && self->end->peer) send(self, self->end->peer, gyre_web_clone_share(clone));
    if (is_open && self->end->group) {
        gyre_loop_touch_shared_state(gyre_js_loop(ctx));
        GYRE_LIST_EACH (port, other, open_ports(ctx), link)
            if (other != self && other->end->group == self->end->group)
                send(self, other->end, gyre_web_clone_share(clone));
    }
    gyre_web_clone_free(clone);
    return JS_UNDEFINED;
}

enum { START, CLOSE, REF, UNREF, HAS_REF };

static JSValue call_method(JSContext *ctx, port *self, int argc, JSValueConst *argv, int method) {
    switch (method) {
    case START: set_started(self, true); break;
    case CLOSE: close_port(self); break;
    case HAS_REF: return JS_NewBool(ctx, self->has_ref);
    default: set_ref(self, method == REF);
    }
    return JS_UNDEFINED;
}

GYRE_INTERFACE(NodeMessagePort,
    .name = "MessagePort", .size = sizeof(port),
    exact(
        postMessage = post_message,
        start = call_method(START),
        close = call_method(CLOSE),
        ref = call_method(REF),
        unref = call_method(UNREF),
        hasRef = call_method(HAS_REF),
        onmessage, onmessageerror));

static port_end *new_end(JSContext *ctx) {
    port_end *end = gyre_allocate(gyre_js_allocator(ctx), sizeof *end);
    end->allocator = gyre_js_allocator(ctx);
    return end;
}

static JSValue entangle(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    port_end *one = new_end(ctx), *other = new_end(ctx);
    one->peer = other;
    other->peer = one;
    JS_SetPropertyStr(ctx, argv[0], "port1", new_port(ctx, one));
    JS_SetPropertyStr(ctx, argv[0], "port2", new_port(ctx, other));
    return JS_UNDEFINED;
}

/* makeInternal(port, [other]): with another port, the two keep one order. Close that one last. */
static JSValue make_internal(JSContext *ctx, JSValueConst value, int argc, JSValueConst *argv) {
    port *self = gyre_js_as(ctx, argv[0], &gyre_idl_NodeMessagePort),
         *other = gyre_js_as(ctx, argv[1], &gyre_idl_NodeMessagePort);
    self->end->is_internal = true;
    if (!other) return JS_UNDEFINED;
    gyre_queue_free(self->queue);
    self->queue = other->queue;
    self->borrows_queue = true;
    return JS_UNDEFINED;
}

/* sayLast(port): this thread has sent its last on it, and ends. */
static JSValue say_last(JSContext *ctx, JSValueConst value, int argc, JSValueConst *argv) {
    const port *self = gyre_js_as(ctx, argv[0], &gyre_idl_NodeMessagePort);
    const port_end *peer = self && self->end ? self->end->peer : NULL;
    if (peer && peer->owner) gyre_port_sender_has_ended(peer->owner->queue);
    return JS_UNDEFINED;
}

static JSValue join_group(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    size_t length;
    const char *name = JS_ToCStringLen(ctx, &length, argv[0]);
    if (!name) return JS_EXCEPTION;
    port_end *end = new_end(ctx);
    end->group = gyre_hash(0, name, length) | 1;
    JS_FreeCString(ctx, name);
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    return new_port(ctx, end);
}

/* listenerRemoved(port, [goesOn]): with true, it goes on as it is when the last has gone. */
static JSValue listener_removed(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    port *self = gyre_js_unwrap(ctx, argv[0], &gyre_idl_NodeMessagePort);
    if (self && argc > 1 && JS_ToBool(ctx, argv[1])) self->follows_listeners = false;
    if (self) follow_listeners(self);
    return self ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue receive_at_once(JSContext *ctx, JSValueConst value, int argc, JSValueConst *argv) {
    port *self = gyre_js_unwrap(ctx, argv[0], &gyre_idl_NodeMessagePort);
    if (!self) return JS_EXCEPTION;
    if (self->end && !self->end->is_internal) gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    if (!self->end || !first_message(self->end) || !first_message(self->end)->clone)
        return JS_UNDEFINED;
    gyre_clone *clone = take(first_message(self->end));
    if (first_message(self->end)) schedule(first_message(self->end));
    JSValue data = gyre_web_deserialize(ctx, clone, NULL);
    gyre_web_clone_free(clone);
    if (JS_IsException(data)) return data;
    JSValue result = JS_NewObject(ctx);
    JS_DefinePropertyValueStr(ctx, result, "message", data, JS_PROP_C_W_E);
    return result;
}

void gyre_node_add_port_natives(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        GYRE_JS_METHOD("entangle", 1, entangle),
        GYRE_JS_METHOD("sayLast", 1, say_last),
        GYRE_JS_METHOD("makeInternal", 2, make_internal),
        GYRE_JS_METHOD("joinGroup", 1, join_group),
        GYRE_JS_METHOD("receiveMessageOnPort", 1, receive_at_once),
        GYRE_JS_METHOD("listenerRemoved", 1, listener_removed),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, GYRE_COUNT(functions));
}

void gyre_node_install_ports(JSContext *ctx) {
    static const gyre_clone_type clone_type = {&gyre_idl_NodeMessagePort,
                                               .is_detached = is_detached, .transfer = transfer,
                                               .receive = new_port, .drop = free_end};
    static const gyre_js_state_type cleanup_type = {1, NULL, free_ports};
    open_ports(ctx);
    gyre_js_state(ctx, &cleanup_type);
    gyre_web_register_clone_type(ctx, &clone_type);
    gyre_js_expose(ctx, &gyre_idl_NodeMessagePort);
    gyre_js_expose(ctx, &gyre_idl_MessageEvent);
}
