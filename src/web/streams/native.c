/* What glue/streams/shared.js gets from C: promises and built-ins that script cannot tamper with.
 */
#include "js/engine/engine.h"
#include "web/clone/clone.h"
#include "web/events/abort.h"
#include "web/streams/streams.h"

static const gyre_js_interface *interface_named(JSContext *ctx, JSValueConst value) {
    static const gyre_js_interface *const others[] = {
        &gyre_idl_AbortController, &gyre_idl_DOMException, &gyre_idl_MessageChannel,
        &gyre_idl_TextDecoder, &gyre_idl_TextEncoder};
    const char *name = JS_ToCString(ctx, value);
    const gyre_js_interface *found = gyre_shell_interface(name);
    for (size_t i = 0; !found && i < GYRE_COUNT(others); i++)
        if (strcmp(others[i]->name, name) == 0) found = others[i];
    JS_FreeCString(ctx, name);
    return found;
}

static JSValue shell(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_shell *made = gyre_js_create(ctx, interface_named(ctx, argv[0]));
    made->inner = JS_DupValue(ctx, argv[1]);
    return made->object.self;
}

static JSValue inner(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    const gyre_shell *found = gyre_js_as(ctx, argv[1], interface_named(ctx, argv[0]));
    return found ? JS_DupValue(ctx, found->inner) : JS_UNDEFINED;
}

static JSValue builtin(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_GetProperty(ctx, gyre_js_prototype(ctx, interface_named(ctx, argv[0])),
                          GYRE_ATOM_CONSTRUCTOR);
}

static JSValue view_class(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    GYRE_VALUE(prototype, JS_GetClassProto(ctx, JS_GetClassID(argv[0])));
    return JS_GetProperty(ctx, prototype.value, GYRE_ATOM_CONSTRUCTOR);
}

static JSValue copy(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_clone *clone = gyre_web_serialize(ctx, argv[0], JS_UNDEFINED);
    JSValue result = clone ? gyre_web_deserialize(ctx, clone, NULL) : JS_EXCEPTION;
    gyre_web_clone_free(clone);
    return result;
}

static JSValue deferred(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    JSValue settlers[2], promise = JS_NewPromiseCapability(ctx, settlers);
    if (JS_IsException(promise)) return promise;
    JSValue result = JS_NewObjectProto(ctx, JS_NULL);
    JS_DefinePropertyValueStr(ctx, result, "promise", promise, JS_PROP_C_W_E);
    JS_DefinePropertyValueStr(ctx, result, "resolve", settlers[0], JS_PROP_C_W_E);
    JS_DefinePropertyValueStr(ctx, result, "reject", settlers[1], JS_PROP_C_W_E);
    return result;
}

static JSValue cast(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return js_promise_resolve(ctx, gyre_engine_promise_constructor(ctx), 1, argv, 0);
}

static JSValue upon(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_react(ctx, argv[0], JS_DupValue(ctx, argv[1]), JS_DupValue(ctx, argv[2]));
    return JS_UNDEFINED;
}

static JSValue is_promise(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_NewBool(ctx, gyre_js_class(argv[0]) == GYRE_CLASS_PROMISE);
}

/* Web IDL, #mark-a-promise-as-handled */
static JSValue ignore(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    JSValue handler = JS_NewCFunction(ctx, is_promise, "", 1);
    gyre_js_react(ctx, argv[0], JS_UNDEFINED, handler);
    return JS_UNDEFINED;
}

static JSValue is_chromium(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_NewBool(ctx, gyre_loop_departs(gyre_js_loop(ctx), GYRE_DEPARTURE_STREAM_MICROTASKS));
}

/* A pipe's abort algorithm. */

typedef struct {
    gyre_abort_watch watch;
    gyre_link link;
    JSContext *ctx;
    JSValue steps;
} watcher;

static void forget(gyre_list *all, watcher *self) {
    gyre_list_remove(all, &self->link);
    gyre_signal_unwatch(&self->watch);
    JS_FreeValue(self->ctx, self->steps);
    gyre_release(gyre_js_allocator(self->ctx), self);
}

static void forget_all(JSContext *ctx, void *state) {
    GYRE_LIST_EACH (watcher, each, (gyre_list *)state, link) forget(state, each);
}

static const gyre_js_state_type watchers_type = {sizeof(gyre_list), .free = forget_all};

static void run_steps(gyre_abort_watch *watch) {
    JSContext *ctx = ((watcher *)watch)->ctx;
    GYRE_VALUE(steps, JS_DupValue(ctx, ((watcher *)watch)->steps));
    JSValue result = JS_Call(ctx, steps.value, JS_UNDEFINED, 0, NULL);
    if (JS_IsException(result)) gyre_js_report_pending(ctx);
    JS_FreeValue(ctx, result);
}

static JSValue is_signal(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_NewBool(ctx, gyre_js_as(ctx, argv[0], &gyre_idl_AbortSignal) != NULL);
}

static JSValue watch(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    watcher *added = gyre_allocate(gyre_js_allocator(ctx), sizeof *added);
    *added = (watcher){.ctx = ctx, JS_DupValue(ctx, argv[1])};
    gyre_list_append(gyre_js_state(ctx, &watchers_type), &added->link);
    gyre_signal_watch(gyre_js_struct(ctx, argv[0]), &added->watch, run_steps);
    return JS_UNDEFINED;
}

static JSValue unwatch(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_list *all = gyre_js_state(ctx, &watchers_type);
    GYRE_LIST_EACH (watcher, each, all, link) {
        if (!JS_StrictEq(ctx, each->steps, argv[0])) continue;
        forget(all, each);
        break;
    }
    return JS_UNDEFINED;
}

JSValue gyre_streams_make_native(JSContext *ctx) {
    static const JSCFunctionListEntry functions[] = {
        GYRE_JS_METHOD("shell", 2, shell),
        GYRE_JS_METHOD("inner", 2, inner),
        GYRE_JS_METHOD("builtin", 1, builtin),
        GYRE_JS_METHOD("viewClass", 1, view_class),
        GYRE_JS_METHOD("copy", 1, copy),
        GYRE_JS_METHOD("deferred", 0, deferred),
        GYRE_JS_METHOD("cast", 1, cast),
        GYRE_JS_METHOD("upon", 3, upon),
        GYRE_JS_METHOD("isPromise", 1, is_promise),
        GYRE_JS_METHOD("ignore", 1, ignore),
        GYRE_JS_METHOD("isChromium", 0, is_chromium),
        GYRE_JS_METHOD("isSignal", 1, is_signal),
        GYRE_JS_METHOD("watch", 2, watch),
        GYRE_JS_METHOD("unwatch", 1, unwatch),
    };
    JSValue native = JS_NewObjectProto(ctx, JS_NULL);
    JS_SetPropertyFunctionList(ctx, native, functions, GYRE_COUNT(functions));
    return native;
}
