/* Worker threads: a further Node agent on a sibling loop. The two talk through ports alone, in
 * glue/node/worker_threads.js. */
#include "base/vector.h"
#include "node/parts.h"
#include "web/idl/idl.h"

typedef struct {
    gyre_sink sink; /* A worker's output goes by way of its parent, as in Node. */
    gyre_sink *outer;
    JSContext *ctx;
    gyre_clone *setup;
} worker;

typedef GYRE_VECTOR(worker *) worker_list;

static void free_workers(JSContext *ctx, void *state) {
    worker_list *workers = state;
    GYRE_EACH (worker *, each, workers) gyre_release(gyre_js_allocator(ctx), *each);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), workers);
}

static worker_list *workers_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(worker_list), NULL, free_workers};
    return gyre_js_state(ctx, &type);
}

static void print(gyre_sink *sink, gyre_stream stream, const char *text, size_t length) {
    JSContext *ctx = ((worker *)sink)->ctx;
    JSValue arguments[] = {JS_NewBool(ctx, stream == GYRE_STDERR),
                           JS_NewStringLen(ctx, text, length)};
    gyre_node_hook(ctx, "printed", 2, arguments);
    JS_FreeValue(ctx, arguments[1]);
}

static void fail(gyre_sink *sink, const char *summary, const char *report) {
    gyre_sink *outer = ((worker *)sink)->outer;
    outer->fail(outer, summary, report);
}

static void sample(gyre_sink *sink, const char *what) {
    gyre_sink *outer = ((worker *)sink)->outer;
    outer->sample(outer, what);
}

static void note(gyre_sink *sink, const char *text) {
    gyre_sink *outer = ((worker *)sink)->outer;
    outer->note(outer, text);
}

static void run_worker(void *data) {
    worker *self = data;
    JSContext *ctx = self->ctx;
    JSValue setup = gyre_web_deserialize(ctx, self->setup, NULL);
    if (JS_IsException(setup))
        gyre_node_unwind(ctx);
    else
        gyre_node_hook(ctx, "start", 1, &setup);
    JS_FreeValue(ctx, setup);
}

static void drop_setup(void *data) {
    gyre_web_clone_free(((worker *)data)->setup);
}

/* spawn(setup, transferList) returns a number for `terminate`. */
static JSValue spawn(JSContext *ctx, JSValueConst value, int argc, JSValueConst *argv) {
    static const gyre_work_type type = {"worker started", run_worker, drop_setup};
    JSValue list = gyre_web_transfer_sequence(ctx, argv[1]);
    gyre_clone *setup = JS_IsException(list) ? NULL : gyre_web_serialize(ctx, argv[0], list);
    JS_FreeValue(ctx, list);
    if (!setup) return JS_EXCEPTION;
    gyre_loop_use(gyre_js_loop(ctx), GYRE_FEATURE_WORKER);
    worker *self = gyre_allocate(gyre_js_allocator(ctx), sizeof *self);
    JSContext *realm = gyre_js_new_realm(gyre_js_new_sibling(ctx, "worker"));
    *self = (worker){
        {print, fail, sample, note}, gyre_js_divert_sink(realm, &self->sink), realm, setup};
    gyre_node_install(realm, gyre_node_config_of(ctx));
    gyre_loop_post(gyre_js_loop(realm), GYRE_SOURCE_SCRIPT, (gyre_work){&type, self}, NULL);
    GYRE_PUSH(gyre_js_allocator(ctx), workers_of(ctx), self);
    return JS_NewInt64(ctx, (int64_t)workers_of(ctx)->count - 1);
}

static void run_termination(void *ctx) {
    gyre_node_hook(ctx, "terminated", 0, NULL);
}

static JSValue terminate(JSContext *ctx, JSValueConst value, int argc, JSValueConst *argv) {
    static const gyre_work_type type = {"worker terminated", run_termination};
    JSContext *realm = workers_of(ctx)->items[JS_VALUE_GET_INT(argv[0])]->ctx;
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    if (!gyre_js_is_halted(realm))
        gyre_loop_post(gyre_js_loop(realm), GYRE_SOURCE_SCRIPT, (gyre_work){&type, realm}, NULL);
    return JS_UNDEFINED;
}

static JSValue next_thread_id(JSContext *ctx, JSValueConst value, int argc, JSValueConst *argv) {
    static const gyre_js_state_type type = {sizeof(int32_t)};
    return JS_NewInt32(ctx, ++*(int32_t *)gyre_js_shared_state(ctx, &type));
}

void gyre_node_stop_workers(JSContext *ctx) {
    GYRE_EACH (worker *, each, workers_of(ctx)) gyre_node_halt((*each)->ctx);
}

void gyre_node_add_worker_natives(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        GYRE_JS_METHOD("spawn", 2, spawn),
        GYRE_JS_METHOD("terminate", 1, terminate),
        GYRE_JS_METHOD("nextThreadId", 0, next_thread_id),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, GYRE_COUNT(functions));
}
