/* ECMAScript's jobs, on the loop's queues. The engine's own queue stays empty. */
#include "js/agent.h"
#include "js/tracer.h"

#include <gyre/node_loop.h>

typedef struct {
    JSContext *ctx;
    JSJobFunc *function;
    uint32_t continuation;
    int argc;
    JSValue argv[];
} job;

static void run_job(void *data) {
    job *self = data;
    JSContext *ctx = self->ctx;
    gyre_js *js = gyre_js_of(ctx);
    uint32_t outer = js->continuation;
    js->continuation = self->continuation;
    gyre_js_enter(ctx);
    JSValue result = self->function(ctx, self->argc, self->argv);
    if (JS_IsException(result)) gyre_js_report_pending(ctx);
    JS_FreeValue(ctx, result);
    js->continuation = outer;
    gyre_js_leave(ctx);
}

static void drop_job(void *data) {
    job *self = data;
    for (int i = 0; i < self->argc; i++) JS_FreeValue(self->ctx, self->argv[i]);
    gyre_heap_release(gyre_js_of(self->ctx)->heap, self);
}

static const gyre_work_type reaction_type = {"promise reaction", run_job, drop_job},
                            thenable_type = {"thenable adoption", run_job, drop_job},
                            callback_type = {"microtask queued", run_job, drop_job},
                            import_type = {"import() called", run_job, drop_job},
                            cleanup_type = {"finalization callback", run_job, drop_job};

static job *new_job(JSContext *ctx, JSJobFunc *function, int argc, JSValueConst *argv) {
    gyre_js *js = gyre_js_of(ctx);
    job *self = js->allocator->resize(js->allocator, NULL, sizeof *self + argc * sizeof(JSValue));
    *self = (job){ctx, function, js->continuation, argc};
    for (int i = 0; i < argc; i++) self->argv[i] = JS_DupValue(ctx, argv[i]);
    return self;
}

/* ECMAScript, #sec-hostenqueuepromisejob. This takes the place of the engine's definition. */
int JS_EnqueueJob(JSContext *ctx, JSJobFunc *function, int argc, JSValueConst *argv) {
    gyre_js *js = gyre_js_of(ctx);
    job *self = new_job(ctx, function, argc, argv);
    if (function == promise_reaction_job) {
        gyre_loop_queue_microtask(js->config.loop, (gyre_work){&reaction_type, self});
        /* A reaction runs with the continuation of the `then` or `await` that made it. Each block
         * is stamped with that, and the next one that the engine frees is this reaction's. */
        js->awaiting_stamp = &self->continuation;
    } else if (function == js_dynamic_import_job) {
        /* On Node, the module sees the caller's AsyncLocalStorage. */
        if (!gyre_loop_has_phases(js->config.loop)) self->continuation = 0;
        gyre_js_queue_import(ctx, argv[2], argv[3], (gyre_work){&import_type, self});
    } else if (function == js_finrec_job) {
        self->continuation = 0;
        gyre_loop_post(js->config.loop, GYRE_SOURCE_CLEANUP, (gyre_work){&cleanup_type, self},
                       NULL);
    } else {
        gyre_loop_queue_microtask(js->config.loop, (gyre_work){&thenable_type, self});
    }
    return 0;
}

gyre_engine_coroutine *gyre_js_job_awaiter(gyre_work work, JSContext **ctx) {
    if (work.type != &reaction_type) return NULL;
    const job *self = work.data;
    *ctx = self->ctx;
    return gyre_engine_awaiter(self->argv[2]);
}

static JSValue call_callback(JSContext *ctx, int argc, JSValueConst *argv) {
    return JS_Call(ctx, argv[0], JS_UNDEFINED, 0, NULL);
}

void gyre_js_queue_microtask(JSContext *ctx, JSValueConst function) {
    job *self = new_job(ctx, call_callback, 1, &function);
    gyre_loop_queue_microtask(gyre_js_loop(ctx), (gyre_work){&callback_type, self});
}

uint32_t gyre_js_continuation(JSContext *ctx) {
    return gyre_js_of(ctx)->continuation;
}

void gyre_js_set_continuation(JSContext *ctx, uint32_t value) {
    gyre_js_of(ctx)->continuation = value;
}

void gyre_js_react(JSContext *ctx, JSValueConst promise, JSValue on_fulfilled,
                   JSValue on_rejected) {
    JSValueConst handlers[] = {on_fulfilled, on_rejected},
                 no_result[] = {JS_UNDEFINED, JS_UNDEFINED};
    perform_promise_then(ctx, promise, handlers, no_result);
    JS_FreeValue(ctx, on_fulfilled);
    JS_FreeValue(ctx, on_rejected);
}
