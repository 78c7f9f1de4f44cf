/* If `await` throws as it reads a promise's `constructor`, the engine rejects the function's
 * promise and leaves its `catch` and `finally` out. So the function that rejects is given a class
 * of gyre's, which tells that case from a real end. */
#include "js/repairs/repairs.h"

static JSClassID rejecter_class;

static JSValue reject(JSContext *ctx, JSValueConst function, JSValueConst self, int argc,
                      JSValueConst *argv, int flags) {
    return gyre_engine_fail_async_function(ctx, function, argv[0]);
}

JSValue gyre_js_new_async_promise(JSContext *ctx, JSValue *resolvers) {
    JSValue promise = JS_NewPromiseCapability(ctx, resolvers);
    if (!JS_IsException(promise) && gyre_realm_of(ctx))
        gyre_engine_divert_rejection(resolvers, rejecter_class);
    return promise;
}

void gyre_repair_await(JSContext *ctx) {
    static const JSClassDef class = {"Function", js_promise_resolve_function_finalizer,
                                     js_promise_resolve_function_mark, reject};
    JS_NewClassID(&rejecter_class); /* It takes a lock, and sets the number once. */
    JSRuntime *runtime = JS_GetRuntime(ctx);
    if (!JS_IsRegisteredClass(runtime, rejecter_class))
        JS_NewClass(runtime, rejecter_class, &class);
}
