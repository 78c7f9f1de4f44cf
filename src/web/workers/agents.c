#include "web/workers/agents.h"

#include "web/loading/wire.h"

static void free_children(JSContext *ctx, void *state) {
    GYRE_LIST_EACH (gyre_child, child, (gyre_list *)state, link) {
        gyre_channel_end_free(child->outside);
        gyre_channel_end_free(child->inside);
        gyre_release(gyre_js_allocator(ctx), child);
    }
}

static gyre_list *children_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(gyre_list), .free = free_children};
    return gyre_js_state(ctx, &type);
}

gyre_child *gyre_child_new(JSContext *parent, const char *loop_name) {
    gyre_allocator *allocator = gyre_js_allocator(parent);
    gyre_channel_end *ends[2];
    gyre_channel_new(allocator, ends);
    ends[0]->shipped = ends[1]->shipped = true;
    JSContext *ctx = gyre_js_new_realm(gyre_js_new_sibling(parent, loop_name));
    gyre_js_start_time(ctx);
    gyre_child *child = gyre_allocate(allocator, sizeof *child);
    *child = (gyre_child){.parent = parent, ctx, ends[0], ends[1]};
    gyre_list_append(children_of(parent), &child->link);
    if (gyre_loop_is_closed(gyre_js_loop(parent))) gyre_child_terminate(child);
    return child;
}

void gyre_web_terminate_children(JSContext *ctx) {
    gyre_wires_hang_up(ctx);
    GYRE_LIST_EACH (gyre_child, child, children_of(ctx), link) gyre_child_terminate(child);
}

void gyre_child_close(gyre_child *child) {
    gyre_loop_close(gyre_js_loop(child->ctx));
    gyre_web_terminate_children(child->ctx);
    gyre_js_leave_if_closed(child->ctx);
}

void gyre_child_terminate(gyre_child *child) {
    if (child->terminated) return;
    child->terminated = true;
    gyre_js_halt(child->ctx);
    gyre_child_close(child);
    gyre_channel_disentangle(child->outside);
    gyre_channel_stop(child->outside);
}

JSValue gyre_child_post(JSContext *ctx, gyre_channel_end *end, int argc, JSValueConst *argv) {
    JSValue list = gyre_web_transfer_argument(ctx, gyre_js_argument(argc, argv, 1));
    gyre_clone *clone = JS_IsException(list) ? NULL : gyre_web_serialize(ctx, argv[0], list);
    JS_FreeValue(ctx, list);
    if (!clone) return JS_EXCEPTION;
    if (end->peer)
        gyre_channel_post(end->peer, ctx, clone);
    else
        gyre_web_clone_free(clone);
    return JS_UNDEFINED;
}
