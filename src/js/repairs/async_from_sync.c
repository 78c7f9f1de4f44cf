/* ECMAScript, #sec-%asyncfromsynciteratorprototype%-object: how `for await`, `yield*` and
 * Array.fromAsync drive a plain iterator. The engine follows the standard here, and V8 does not. */
#include "js/engine/slots.h"
#include "js/repairs/iteration.h"

/* Takes the pending exception, and closes `iterator` unless that is undefined. */
static JSValue reject_and_close(JSContext *ctx, JSValueConst iterator) {
    JSValue error = JS_GetException(ctx);
    if (!JS_IsUndefined(iterator) && JS_IteratorClose(ctx, iterator, false) < 0)
        gyre_repair_ignore_exception(ctx);
    JS_Throw(ctx, error);
    return gyre_rejection(ctx);
}

/* ECMAScript, #sec-asyncfromsynciteratorcontinuation, from step 5 */
static JSValue unwrap(JSContext *ctx, JSValueConst value, JSValueConst done,
                      JSValueConst to_close) {
    JSValue awaited = js_promise_resolve(ctx, gyre_engine_promise_constructor(ctx), 1, &value, 0);
    if (JS_IsException(awaited)) return reject_and_close(ctx, to_close);
    JSValue resolvers[2];
    JSValue promise = JS_NewPromiseCapability(ctx, resolvers);
    if (!JS_IsException(promise)) {
        JSValue handlers[] = {
            JS_NewCFunctionData(ctx, js_async_from_sync_iterator_unwrap, 1, 0, 1, &done),
            JS_IsUndefined(to_close)
                ? JS_UNDEFINED
                : JS_NewCFunctionData(ctx, js_async_from_sync_iterator_close_wrap, 1, 0, 1,
                                      &to_close)};
        perform_promise_then(ctx, awaited, handlers, resolvers);
        for (int i = 0; i < 2; i++) {
            JS_FreeValue(ctx, handlers[i]);
            JS_FreeValue(ctx, resolvers[i]);
        }
    }
    JS_FreeValue(ctx, awaited);
    return promise;
}

static JSValue continue_with(JSContext *ctx, JSValueConst result, JSValueConst to_close) {
    /* DEPARTURE: V8 closes the iterator even if it was the iterator itself that failed. */
    if (JS_IsException(result) || !gyre_require_iterator_result(ctx, result)) {
        /* A generator that has thrown cannot tell. */
        if (JS_IsObject(to_close) && gyre_js_class(to_close) != GYRE_CLASS_GENERATOR)
            gyre_depart_with_v8(ctx, "async iteration closes a plain iterator that has failed");
        return reject_and_close(ctx, to_close);
    }
    JSValue done = JS_GetProperty(ctx, result, GYRE_ATOM_DONE);
    JSValue value = JS_IsException(done) ? done : JS_GetProperty(ctx, result, GYRE_ATOM_VALUE);
    JSValue promise =
        JS_IsException(value)
            ? reject_and_close(ctx, to_close)
            : unwrap(ctx, value, done, JS_ToBool(ctx, done) ? JS_UNDEFINED : to_close);
    JS_FreeValue(ctx, done);
    JS_FreeValue(ctx, value);
    return promise;
}

static JSValue without_method(JSContext *ctx, JSValueConst iterator, int kind, JSValueConst value) {
    if (kind == GYRE_RESUME_THROW) {
        if (JS_IteratorClose(ctx, iterator, false) == 0)
            JS_ThrowTypeError(ctx, "The iterator does not provide a 'throw' method");
        return gyre_rejection(ctx);
    }
    JSValue result = js_create_iterator_result(ctx, JS_DupValue(ctx, value), true);
    JSValue promise = js_promise_resolve(ctx, gyre_engine_promise_constructor(ctx), 1, &result, 0);
    JS_FreeValue(ctx, result);
    return promise;
}

static JSValue forward(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int kind) {
    const gyre_engine_sync_iterator *plain = JS_GetOpaque(self, GYRE_CLASS_ASYNC_FROM_SYNC);
    JSValue method = kind == GYRE_RESUME_NEXT
                         ? JS_DupValue(ctx, plain->next)
                         : JS_GetProperty(ctx, plain->object, gyre_iterator_methods[kind]);
    if (JS_IsException(method)) { /* DEPARTURE: V8 throws instead of rejecting. */
        gyre_depart_with_v8(ctx, "a throwing getter of an iterator's method fails a tick early");
        return method;
    }
    if (kind != GYRE_RESUME_NEXT && gyre_js_is_nullish(method))
        return without_method(ctx, plain->object, kind, argv[0]);
    JSValue result = JS_Call(ctx, method, plain->object, GYRE_MIN(argc, 1), argv);
    JSValue promise =
        continue_with(ctx, result, kind == GYRE_RESUME_RETURN ? JS_UNDEFINED : plain->object);
    JS_FreeValue(ctx, result);
    JS_FreeValue(ctx, method);
    return promise;
}

void gyre_repair_async_from_sync(JSContext *ctx) {
    gyre_redirect_iterator_methods(ctx, GYRE_CLASS_ASYNC_FROM_SYNC, forward);
}
