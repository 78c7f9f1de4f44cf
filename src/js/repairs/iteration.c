#include "js/repairs/iteration.h"

/* ECMAScript, #await */
bool gyre_await(JSContext *ctx, JSValueConst value, JSCFunctionData *resume, int magic,
                JSValueConst owner) {
    JSValue promise = js_promise_resolve(ctx, gyre_engine_promise_constructor(ctx), 1, &value, 0);
    if (JS_IsException(promise)) return false;
    JSValue handlers[] = {JS_NewCFunctionData(ctx, resume, 1, magic, 1, &owner),
                          JS_NewCFunctionData(ctx, resume, 1, magic + 1, 1, &owner)};
    perform_promise_then(ctx, promise, handlers, (JSValueConst[]){JS_UNDEFINED, JS_UNDEFINED});
    JS_FreeValue(ctx, handlers[0]);
    JS_FreeValue(ctx, handlers[1]);
    JS_FreeValue(ctx, promise);
    return true;
}

JSValue gyre_rejection(JSContext *ctx) {
    JSValue error = JS_GetException(ctx);
    JSValue promise =
        js_promise_resolve(ctx, gyre_engine_promise_constructor(ctx), 1, &error, true);
    JS_FreeValue(ctx, error);
    return promise;
}

const JSAtom gyre_iterator_methods[] = {GYRE_ATOM_NEXT, GYRE_ATOM_RETURN, GYRE_ATOM_THROW};

void gyre_redirect_iterator_methods(JSContext *ctx, JSClassID class_id, JSCFunctionMagic *body) {
    JSValue prototype = JS_GetClassProto(ctx, class_id);
    for (size_t i = 0; i < GYRE_COUNT(gyre_iterator_methods); i++) {
        JSValue method = JS_GetProperty(ctx, prototype, gyre_iterator_methods[i]);
        gyre_engine_redirect(method, (JSCFunctionType){.generic_magic = body});
        JS_FreeValue(ctx, method);
    }
    JS_FreeValue(ctx, prototype);
}

/* ECMAScript, #sec-getiterator */
bool gyre_async_iterator_open(JSContext *ctx, gyre_async_iterator *iterator,
                              JSValueConst iterable) {
    JSValue object = JS_GetIterator(ctx, iterable, true);
    if (JS_IsException(object)) return false;
    iterator->object = object;
    JSValue next = JS_GetProperty(ctx, object, GYRE_ATOM_NEXT);
    if (JS_IsException(next)) return false;
    iterator->next = next;
    return true;
}

bool gyre_require_iterator_result(JSContext *ctx, JSValueConst result) {
    if (JS_IsObject(result)) return true;
    const char *text = JS_IsSymbol(result) ? NULL : JS_ToCString(ctx, result);
    JS_ThrowTypeError(ctx, "Iterator result %s is not an object", text ? text : "Symbol()");
    JS_FreeCString(ctx, text);
    return false;
}

int gyre_async_iterator_read(JSContext *ctx, JSValueConst result, JSValue *value) {
    if (!gyre_require_iterator_result(ctx, result)) return -1;
    JSValue done = JS_GetProperty(ctx, result, GYRE_ATOM_DONE);
    int is_done = JS_ToBool(ctx, done);
    JS_FreeValue(ctx, done);
    if (is_done) return is_done < 0 ? -1 : 0;
    JSValue item = JS_GetProperty(ctx, result, GYRE_ATOM_VALUE);
    if (JS_IsException(item)) return -1;
    *value = item;
    return 1;
}

/* ECMAScript, #sec-asynciteratorclose, up to its await */
int gyre_async_iterator_close(JSContext *ctx, const gyre_async_iterator *iterator,
                              JSValue *result) {
    JSValue method = JS_GetProperty(ctx, iterator->object, GYRE_ATOM_RETURN);
    if (JS_IsException(method)) return -1;
    if (gyre_js_is_nullish(method)) return 0;
    JSValue returned = JS_Call(ctx, method, iterator->object, 0, NULL);
    JS_FreeValue(ctx, method);
    if (JS_IsException(returned)) return -1;
    *result = returned;
    return 1;
}
