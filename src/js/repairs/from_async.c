/* ECMAScript, #sec-array.fromasync, which the engine lacks. */
#include "js/repairs/iteration.h"

typedef struct {
    gyre_js_object base;
    JSValue items, map, map_self, array, resolvers[2];
    JSValue error; /* To reject with once the iterator has closed. */
    gyre_async_iterator iterator;
    bool iterates; /* Otherwise `items` is like an array, of this length. */
    int64_t index, length;
} collection;

/* What an await is for. Each is even, to leave room for the flag of a rejection. */
enum { FOR_ITEM = 0, FOR_MAPPED = 2, FOR_CLOSE = 4 };

static void visit(void *object, gyre_js_visitor *visitor) {
    collection *job = object;
    JSValueConst owned[] = {job->items, job->map,           job->map_self,
                            job->array, job->resolvers[0],  job->resolvers[1],
                            job->error, job->iterator.next, job->iterator.object};
    for (size_t i = 0; i < GYRE_COUNT(owned); i++) gyre_js_visit(visitor, owned[i]);
}

static const gyre_js_interface collection_interface = {
    .name = "AsyncCollection", .size = sizeof(collection), .visit = visit};

static JSCFunctionData awaited;

/* Accepts JS_EXCEPTION. Like the steps below, it returns false with an exception pending. */
static bool wait_for(JSContext *ctx, collection *job, int purpose, JSValue value) {
    bool waiting =
        !JS_IsException(value) && gyre_await(ctx, value, awaited, purpose, job->base.self);
    JS_FreeValue(ctx, value);
    return waiting;
}

static void settle(JSContext *ctx, collection *job, bool rejected, JSValueConst value) {
    if (JS_IsException(JS_Call(ctx, job->resolvers[rejected], JS_UNDEFINED, 1, &value)))
        gyre_repair_ignore_exception(ctx);
}

/* Closes the iterator and rejects with the pending exception.
 * DEPARTURE: V8 closes it even if it was the iterator itself that failed. */
static void fail(JSContext *ctx, collection *job) {
    gyre_js_assign(ctx, &job->error, JS_GetException(ctx));
    if (JS_IsObject(job->iterator.object)) {
        JSValue result;
        int status = gyre_async_iterator_close(ctx, &job->iterator, &result);
        if (status > 0 && wait_for(ctx, job, FOR_CLOSE, result)) return;
        if (status != 0) gyre_repair_ignore_exception(ctx);
    }
    settle(ctx, job, true, job->error);
}

static bool finish(JSContext *ctx, collection *job) {
    if (JS_SetProperty(ctx, job->array, GYRE_ATOM_LENGTH, JS_NewInt64(ctx, job->index)) < 0)
        return false;
    settle(ctx, job, false, job->array);
    return true;
}

static JSAtom index_atom(JSContext *ctx, const collection *job) {
    return JS_ValueToAtom(ctx, JS_NewInt64(ctx, job->index));
}

static bool ask(JSContext *ctx, collection *job) {
    if (job->iterates)
        return wait_for(ctx, job, FOR_ITEM,
                        JS_Call(ctx, job->iterator.next, job->iterator.object, 0, NULL));
    if (job->index >= job->length) return finish(ctx, job);
    JSAtom key = index_atom(ctx, job);
    JSValue item = JS_GetProperty(ctx, job->items, key);
    JS_FreeAtom(ctx, key);
    return wait_for(ctx, job, FOR_ITEM, item);
}

static void store(JSContext *ctx, collection *job, JSValue value) {
    JSAtom key = index_atom(ctx, job);
    int status = JS_DefinePropertyValue(ctx, job->array, key, value, JS_PROP_C_W_E | JS_PROP_THROW);
    JS_FreeAtom(ctx, key);
    job->index++;
    if (status < 0 || !ask(ctx, job)) fail(ctx, job);
}

static void receive(JSContext *ctx, collection *job, JSValueConst outcome) {
    JSValue item = job->iterates ? JS_UNDEFINED : JS_DupValue(ctx, outcome);
    int status = job->iterates ? gyre_async_iterator_read(ctx, outcome, &item) : 1;
    if (status <= 0) {
        if (status < 0 || !finish(ctx, job)) fail(ctx, job);
    } else if (JS_IsUndefined(job->map)) {
        store(ctx, job, item);
    } else {
        JSValueConst arguments[] = {item, JS_NewInt64(ctx, job->index)};
        if (!wait_for(ctx, job, FOR_MAPPED, JS_Call(ctx, job->map, job->map_self, 2, arguments)))
            fail(ctx, job);
        JS_FreeValue(ctx, item);
    }
}

static JSValue awaited(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic,
                       JSValue *data) {
    collection *job = gyre_js_as(ctx, data[0], &collection_interface);
    int purpose = magic & ~1;
    if (purpose == FOR_CLOSE) {
        settle(ctx, job, true, job->error);
    } else if (magic & 1) {
        if (purpose == FOR_ITEM && job->iterates)
            gyre_depart_with_v8(ctx, "Array.fromAsync closes an iterator that has failed");
        JS_Throw(ctx, JS_DupValue(ctx, argv[0]));
        fail(ctx, job);
    } else if (purpose == FOR_MAPPED) {
        store(ctx, job, JS_DupValue(ctx, argv[0]));
    } else {
        receive(ctx, job, argv[0]);
    }
    return JS_UNDEFINED;
}

static JSValue call_method(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                           int magic, JSValue *data) {
    return JS_Call(ctx, data[0], data[1], 0, NULL);
}

/* An iterable that stands for `items`, so that its method is looked up only once. Undefined if it
 * has no such method. */
static JSValue bind_iterable(JSContext *ctx, JSValueConst items, JSAtom symbol) {
    JSValue method = JS_GetProperty(ctx, items, symbol);
    if (JS_IsException(method)) return method;
    if (gyre_js_is_nullish(method)) return JS_UNDEFINED;
    JSValue iterable = JS_IsFunction(ctx, method)
                           ? JS_NewObjectProto(ctx, JS_NULL)
                           : JS_ThrowTypeError(ctx, "The iterator method is not a function");
    if (!JS_IsException(iterable))
        gyre_repair_define(
            ctx, iterable, symbol,
            JS_NewCFunctionData(ctx, call_method, 0, 0, 2, (JSValueConst[]){method, items}));
    JS_FreeValue(ctx, method);
    return iterable;
}

static bool read_length(JSContext *ctx, collection *job) {
    JSValue length = JS_GetProperty(ctx, job->items, GYRE_ATOM_LENGTH);
    double number;
    int status = JS_ToFloat64(ctx, &number, length);
    JS_FreeValue(ctx, length);
    if (status < 0) return false;
    job->length = number > 0 ? (int64_t)GYRE_MIN(number, 0x1p53 - 1) : 0;
    return true;
}

static bool create_array(JSContext *ctx, collection *job, JSValueConst constructor) {
    JSValue length = JS_NewInt64(ctx, job->length);
    bool constructs = JS_IsConstructor(ctx, constructor);
    JSValue array = constructs ? JS_CallConstructor(ctx, constructor, !job->iterates, &length)
                               : JS_NewArray(ctx);
    if (JS_IsException(array)) return false;
    job->array = array;
    return constructs || JS_SetProperty(ctx, array, GYRE_ATOM_LENGTH, length) >= 0;
}

static bool begin(JSContext *ctx, collection *job, JSValueConst constructor) {
    if (!JS_IsUndefined(job->map) && !gyre_js_require_function(ctx, "Array.fromAsync", job->map))
        return false;
    JSValue iterable = bind_iterable(ctx, job->items, GYRE_ATOM_ASYNC_ITERATOR);
    if (JS_IsUndefined(iterable)) iterable = bind_iterable(ctx, job->items, GYRE_ATOM_ITERATOR);
    if (JS_IsException(iterable)) return false;
    job->iterates = !JS_IsUndefined(iterable);
    bool ready = job->iterates ? create_array(ctx, job, constructor) &&
                                     gyre_async_iterator_open(ctx, &job->iterator, iterable)
                               : read_length(ctx, job) && create_array(ctx, job, constructor);
    JS_FreeValue(ctx, iterable);
    return ready && ask(ctx, job);
}

static JSValue from_async(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    collection *job = gyre_js_create(ctx, &collection_interface);
    job->items = JS_DupValue(ctx, argv[0]);
    job->map = JS_DupValue(ctx, gyre_js_argument(argc, argv, 1));
    job->map_self = JS_DupValue(ctx, gyre_js_argument(argc, argv, 2));
    JSValue promise = JS_NewPromiseCapability(ctx, job->resolvers);
    if (!JS_IsException(promise) && !begin(ctx, job, self)) fail(ctx, job);
    JS_FreeValue(ctx, job->base.self);
    return promise;
}

void gyre_repair_from_async(JSContext *ctx) {
    static const JSCFunctionListEntry member = JS_CFUNC_DEF("fromAsync", 1, from_async);
    JSValue array = gyre_repair_builtin(ctx, "Array");
    JS_SetPropertyFunctionList(ctx, array, &member, 1);
    JS_FreeValue(ctx, array);
}
