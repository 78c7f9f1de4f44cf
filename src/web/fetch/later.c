/* Promises that a task, or a chain of microtasks, settles. */
#include "web/fetch/fetch.h"

enum { RESOLVE, REJECT, ABORTED };

typedef struct {
    gyre_abort_watch watch;
    JSContext *ctx;
    JSValue settlers[2], result;
    int outcome;
    gyre_task *task;
    int microtasks_left;
    gyre_later then; /* The task that follows them, if it has a type. */
    bool is_queued_again;
} pending;

static void settle(JSContext *ctx, JSValueConst settler, JSValueConst value) {
    JS_FreeValue(ctx, gyre_js_call(ctx, settler, JS_UNDEFINED, 1, &value));
}

void gyre_later_run(void *data) {
    static const gyre_work_type step = GYRE_LATER_WORK("step of a read");
    pending *self = data;
    self->is_queued_again = --self->microtasks_left > 0;
    if (self->is_queued_again) {
        gyre_loop_queue_microtask(gyre_js_loop(self->ctx), (gyre_work){&step, self});
        return;
    }
    if (self->then.type && !self->task) {
        self->is_queued_again = true;
        gyre_loop_start_io(gyre_js_loop(self->ctx), self->then.source, self->then.latency,
                           (gyre_work){self->then.type, self}, &self->task);
        return;
    }
    gyre_signal_unwatch(&self->watch);
    /* A removed frame's tasks do not run, though Chromium rejects its fetches. */
    if (self->task && gyre_js_realm_is_closed(self->ctx))
        gyre_js_sample(self->ctx, "how a request or a read ends when its frame is removed");
    else if (self->outcome != ABORTED)
        settle(self->ctx, self->settlers[self->outcome], self->result);
}

void gyre_later_drop(void *data) {
    pending *self = data;
    if (self->is_queued_again) {
        self->is_queued_again = false;
        return;
    }
    gyre_signal_unwatch(&self->watch);
    JS_FreeValue(self->ctx, self->settlers[RESOLVE]);
    JS_FreeValue(self->ctx, self->settlers[REJECT]);
    JS_FreeValue(self->ctx, self->result);
    gyre_release(gyre_js_allocator(self->ctx), self);
}

/* Node's failures pass through one more promise. */
static gyre_later after_a_step(void) {
    static const gyre_work_type step = GYRE_LATER_WORK("step of a failed fetch");
    return (gyre_later){&step, .microtasks = 1};
}

/* Rejecting runs no script, so it needs no door, and must not bring on a checkpoint. */
void gyre_fetch_reject(JSContext *ctx, JSValueConst reject, JSValueConst reason) {
    if (gyre_js_manners_of(ctx)->reads_in_microtasks)
        gyre_settle_later(ctx, after_a_step(), (JSValue[]){JS_DupValue(ctx, reject), JS_UNDEFINED},
                          JS_DupValue(ctx, reason));
    else
        JS_FreeValue(ctx, JS_Call(ctx, reject, JS_UNDEFINED, 1, &reason));
}

JSValue gyre_fetch_rejected(JSContext *ctx) {
    return gyre_js_manners_of(ctx)->reads_in_microtasks
               ? gyre_promise_later(ctx, after_a_step(), JS_EXCEPTION)
               : gyre_promise_rejected(ctx);
}

static void abort_pending(gyre_abort_watch *watch) {
    pending *self = (pending *)watch;
    gyre_fetch_reject(self->ctx, self->settlers[REJECT], watch->signal->reason);
    self->outcome = ABORTED;
    if (self->task) gyre_task_cancel(self->task);
}

JSValue gyre_promise_settled(JSContext *ctx, JSValue result) {
    int outcome = JS_IsException(result) ? REJECT : RESOLVE;
    if (outcome == REJECT) result = JS_GetException(ctx);
    JSValue settlers[2], promise = JS_NewPromiseCapability(ctx, settlers);
    if (!JS_IsException(promise)) {
        settle(ctx, settlers[outcome], result);
        JS_FreeValue(ctx, settlers[RESOLVE]);
        JS_FreeValue(ctx, settlers[REJECT]);
    }
    JS_FreeValue(ctx, result);
    return promise;
}

JSValue gyre_promise_later(JSContext *ctx, gyre_later when, JSValue result) {
    JSValue settlers[2], promise = JS_NewPromiseCapability(ctx, settlers);
    if (JS_IsException(promise))
        JS_FreeValue(ctx, result);
    else
        gyre_settle_later(ctx, when, settlers, result);
    return promise;
}

void gyre_settle_later(JSContext *ctx, gyre_later when, JSValue settlers[2], JSValue result) {
    int outcome = JS_IsException(result) ? REJECT : RESOLVE;
    if (outcome == REJECT) result = JS_GetException(ctx);
    pending *self = gyre_allocate(gyre_js_allocator(ctx), sizeof *self);
    *self = (pending){.ctx = ctx, {settlers[RESOLVE], settlers[REJECT]}, result, outcome};
    gyre_work work = {when.type, self};
    self->microtasks_left = when.microtasks;
    if (when.takes_task_too) self->then = when;
    if (when.microtasks)
        gyre_loop_queue_microtask(gyre_js_loop(ctx), work);
    else if (when.latency)
        gyre_loop_start_io(gyre_js_loop(ctx), when.source, when.latency, work, &self->task);
    else
        gyre_loop_post(gyre_js_loop(ctx), when.source, work, &self->task);
    if (when.signal) gyre_signal_watch(when.signal, &self->watch, abort_pending);
}
