/* Promises that are rejected with no handler, looked at once ticks and microtasks have run out. */
#include "base/map.h"
#include "js/engine/slots.h"
#include "node/parts.h"

/* One that is pending has PENDING plus the continuation in which it was rejected. */
enum { REPORTED = 1, PENDING };

typedef struct {
    JSContext *ctx;
    gyre_map standing;        /* PENDING or REPORTED, by the promise's address. */
    gyre_js_values unhandled; /* These two keep the promises, and so their addresses. */
    gyre_js_values reported, handled_late;
    bool is_scheduled;
} tracker;

static void free_tracker(JSContext *ctx, void *state) {
    tracker *self = state;
    JS_SetHostPromiseRejectionTracker(JS_GetRuntime(ctx), NULL, NULL);
    gyre_map_free(gyre_js_allocator(ctx), &self->standing);
    gyre_js_free_values(ctx, &self->unhandled);
    gyre_js_free_values(ctx, &self->reported);
    gyre_js_free_values(ctx, &self->handled_late);
}

static uint64_t key_of(JSValueConst promise) {
    return (uintptr_t)JS_VALUE_GET_PTR(promise);
}

static bool report(tracker *self, JSValueConst promise, uint32_t continuation) {
    JSContext *ctx = self->ctx;
    gyre_map_set(gyre_js_allocator(ctx), &self->standing, key_of(promise), (void *)REPORTED);
    GYRE_PUSH(gyre_js_allocator(ctx), &self->reported, JS_DupValue(ctx, promise));
    JSValue reason = JS_PromiseResult(ctx, promise);
    gyre_js_set_continuation(ctx, continuation);
    bool returned = gyre_node_hook(ctx, "unhandledRejection", 2, (JSValueConst[]){reason, promise});
    gyre_js_set_continuation(ctx, 0);
    JS_FreeValue(ctx, reason);
    return returned && !gyre_js_is_halted(ctx);
}

/* Node takes the whole batch first. So it reports one that a listener has handled meanwhile, and
 * loses the rest if a listener throws. */
static void report_batch(tracker *self) {
    gyre_allocator *allocator = gyre_js_allocator(self->ctx);
    gyre_js_values batch = self->unhandled;
    self->unhandled = (gyre_js_values){0};
    GYRE_VECTOR(uintptr_t) standings = {0};
    GYRE_EACH (JSValue, promise, &batch)
        GYRE_PUSH(allocator, &standings,
                  (uintptr_t)gyre_map_remove(&self->standing, key_of(*promise)));
    for (size_t i = 0; i < standings.count; i++)
        if (standings.items[i] && !report(self, batch.items[i], standings.items[i] - PENDING))
            break;
    GYRE_VECTOR_FREE(allocator, &standings);
    gyre_js_free_values(self->ctx, &batch);
}

/* Node's processPromiseRejections. */
static void process_rejections(void *data) {
    tracker *self = data;
    gyre_js_values late = self->handled_late;
    self->handled_late = (gyre_js_values){0};
    self->is_scheduled = false;
    GYRE_EACH (JSValue, promise, &late) gyre_node_hook(self->ctx, "rejectionHandled", 1, promise);
    gyre_js_free_values(self->ctx, &late);
    if (!gyre_js_is_halted(self->ctx)) report_batch(self);
}

static void track(JSContext *ctx, JSValueConst promise, JSValueConst reason, JS_BOOL is_handled,
                  void *opaque) {
    static const gyre_work_type type = {"rejections", process_rejections};
    tracker *self = opaque;
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    if (!is_handled) {
        gyre_js_place_rejection(ctx, reason);
        gyre_map_set(allocator, &self->standing, key_of(promise),
                     (void *)(PENDING + (uintptr_t)gyre_js_continuation(ctx)));
        GYRE_PUSH(allocator, &self->unhandled, JS_DupValue(ctx, promise));
    } else if (gyre_map_remove(&self->standing, key_of(promise)) == (void *)REPORTED) {
        GYRE_PUSH(allocator, &self->handled_late, JS_DupValue(ctx, promise));
    } else if (self->unhandled.count && key_of(*GYRE_LAST(&self->unhandled)) == key_of(promise)) {
        JS_FreeValue(ctx, self->unhandled.items[--self->unhandled.count]);
    }
    if (self->is_scheduled) return;
    self->is_scheduled = true;
    gyre_loop_after_checkpoint(gyre_js_loop(ctx), (gyre_work){&type, self});
}

static const gyre_js_state_type tracker_type = {sizeof(tracker), NULL, free_tracker};

JSValue gyre_node_process_rejections(JSContext *ctx, JSValueConst self, int argc,
                                     JSValueConst *argv) {
    process_rejections(gyre_js_state(ctx, &tracker_type));
    return gyre_js_is_halted(ctx) ? gyre_js_throw_halt(ctx) : JS_UNDEFINED;
}

void gyre_node_install_rejections(JSContext *ctx) {
    tracker *self = gyre_js_state(ctx, &tracker_type);
    self->ctx = ctx;
    JS_SetHostPromiseRejectionTracker(JS_GetRuntime(ctx), track, self);
}
