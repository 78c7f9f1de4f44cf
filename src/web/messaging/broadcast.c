/* HTML, #broadcasting-to-other-browsing-contexts, among the channels of one origin. */
#include "js/inspect/inspect.h"
#include "web/idl/dom_exception.h"
#include "web/messaging/messages.h"

#include <string.h>

#define USUAL_TIME ((gyre_time)300)

typedef struct {
    gyre_target target;
    gyre_link link, shared_link;
    gyre_name name;
    uint64_t key; /* The hash of its origin and name, which other agents can compare. */
    bool open;
} broadcast_channel;

typedef struct {
    gyre_list open; /* Oldest first. The list keeps them alive. */
    char *origin;
} broadcast_state;

/* The open channels of every agent, oldest first. */
static gyre_list *all_open(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(gyre_list)};
    return gyre_js_shared_state(ctx, &type);
}

static void close_channel(broadcast_state *state, broadcast_channel *channel) {
    if (!channel->open) return;
    channel->open = false;
    gyre_list_remove(&state->open, &channel->link);
    gyre_list_remove(all_open(channel->target.object.ctx), &channel->shared_link);
    gyre_web_release(channel);
}

static void state_free(JSContext *ctx, void *data) {
    broadcast_state *state = data;
    GYRE_LIST_EACH (broadcast_channel, channel, &state->open, link) close_channel(state, channel);
    gyre_release(gyre_js_allocator(ctx), state->origin);
}

static const gyre_js_state_type state_type = {sizeof(broadcast_state), NULL, state_free};

static broadcast_state *state_of(const broadcast_channel *channel) {
    return gyre_js_state(channel->target.object.ctx, &state_type);
}

typedef struct {
    broadcast_channel *destination;
    gyre_clone *clone;
} delivery;

static void deliver(void *data) {
    const delivery *item = data;
    broadcast_channel *channel = item->destination;
    if (channel->open)
        gyre_web_deliver_message(&channel->target, item->clone, state_of(channel)->origin, NULL);
}

static void drop_delivery(void *data) {
    delivery *item = data;
    gyre_allocator *allocator = gyre_js_allocator(item->destination->target.object.ctx);
    gyre_web_clone_free(item->clone);
    gyre_web_release(item->destination);
    gyre_release(allocator, item);
}

static const gyre_work_type delivery_work = {"broadcast posted", deliver, drop_delivery};

static JSValue post_message(JSContext *ctx, const broadcast_channel *sender, int argc,
                            JSValueConst *argv) {
    if (!sender->open) return gyre_web_throw(ctx, "InvalidStateError", "The channel is closed.");
    gyre_clone *clone = gyre_web_serialize(ctx, argv[0], JS_UNDEFINED);
    if (!clone) return JS_EXCEPTION;
    gyre_loop_touch_shared_state(gyre_js_loop(ctx)); /* Any loop may open a channel, or post. */
    GYRE_LIST_EACH (broadcast_channel, channel, all_open(ctx), shared_link) {
        gyre_loop *loop = gyre_js_loop(channel->target.object.ctx);
        if (channel == sender || channel->key != sender->key || gyre_loop_is_closed(loop) ||
            gyre_loop_is_closed(gyre_js_loop(ctx)))
            continue;
        if (loop != gyre_js_loop(ctx)) gyre_js_wake_other_agent(ctx);
        delivery *item = gyre_allocate(gyre_js_allocator(ctx), sizeof *item);
        *item = (delivery){gyre_web_hold(channel), gyre_web_clone_share(clone)};
        gyre_loop_post_by_detour(loop, GYRE_DEPARTURE_BROADCAST_LAGS, USUAL_TIME,
                                 (gyre_work){&delivery_work, item});
    }
    gyre_web_clone_free(clone);
    return JS_UNDEFINED;
}

static JSValue close_method(JSContext *ctx, broadcast_channel *channel, int argc,
                            JSValueConst *argv) {
    close_channel(state_of(channel), channel);
    return JS_UNDEFINED;
}

static JSValue get_name(JSContext *ctx, const broadcast_channel *channel) {
    return JS_DupValue(ctx, channel->name.string);
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    broadcast_channel *channel = gyre_js_construct(ctx, new_target, &gyre_idl_BroadcastChannel);
    if (!channel) return JS_EXCEPTION;
    if (!gyre_web_to_name(ctx, argv[0], &channel->name)) {
        gyre_web_release(channel);
        return JS_EXCEPTION;
    }
    gyre_text key = {gyre_js_allocator(ctx)};
    const char *origin = state_of(channel)->origin;
    gyre_text_format(&key, "%s ", origin);
    if (strcmp(origin, "null") == 0) /* An opaque origin is the same only as itself. */
        gyre_text_format(&key, "%u ", gyre_loop_describe(gyre_js_loop(ctx)).number);
    gyre_js_add_string(ctx, &key, channel->name.string);
    channel->key = gyre_hash(0, key.bytes, key.length);
    gyre_text_free(&key);
    channel->open = true;
    gyre_list_append(all_open(ctx), &channel->shared_link);
    gyre_list_append(&state_of(channel)->open, &channel->link);
    return gyre_web_wrap(channel);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((const broadcast_channel *)object)->name.string);
}

GYRE_INTERFACE(BroadcastChannel,
    .size = sizeof(broadcast_channel), .visit = visit,
    exact(
        constructor = construct,
        name = get_name,
        postMessage = post_message,
        close = close_method,
        onmessage, onmessageerror));

void gyre_web_install_broadcast(JSContext *ctx, const char *origin) {
    broadcast_state *state = gyre_js_state(ctx, &state_type);
    state->origin = gyre_copy_text(gyre_js_allocator(ctx), origin, strlen(origin));
    gyre_js_expose(ctx, &gyre_idl_BroadcastChannel);
}
