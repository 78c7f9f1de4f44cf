/* Web IDL, #es-iterable: pair iterators, which see changes made while they run. */
#include "web/fetch/fetch.h"

typedef struct {
    gyre_js_object object;
    gyre_js_object *source;
    JSValue held_source;
    gyre_pair_reader *read;
    uint32_t index;
    int kind;
} iterator;

static JSValue new_pair(JSContext *ctx, JSValue items[2]) {
    JSValue pair = JS_NewArray(ctx);
    for (uint32_t i = 0; i < 2; i++)
        JS_DefinePropertyValueUint32(ctx, pair, i, items[i], JS_PROP_C_W_E);
    return pair;
}

JSValue gyre_pairs_list(JSContext *ctx, void *object, gyre_pair_reader *read) {
    JSValue list = JS_NewArray(ctx), pair[2];
    for (uint32_t i = 0; read(object, i, pair); i++)
        JS_DefinePropertyValueUint32(ctx, list, i, new_pair(ctx, pair), JS_PROP_C_W_E);
    return list;
}

static JSValue next(JSContext *ctx, iterator *self, int argc, JSValueConst *argv) {
    JSValue pair[2], value = JS_UNDEFINED;
    bool found = self->read(self->source, self->index, pair);
    self->index += found;
    if (found && self->kind == GYRE_ENTRIES) {
        value = new_pair(ctx, pair);
    } else if (found) {
        value = pair[self->kind == GYRE_VALUES];
        JS_FreeValue(ctx, pair[self->kind != GYRE_VALUES]);
    }
    JSValue result = JS_NewObject(ctx);
    JS_DefinePropertyValueStr(ctx, result, "value", value, JS_PROP_C_W_E);
    JS_DefinePropertyValueStr(ctx, result, "done", JS_NewBool(ctx, !found), JS_PROP_C_W_E);
    return result;
}

static JSValue for_each(JSContext *ctx, gyre_js_object *object, gyre_pair_reader *read, int argc,
                        JSValueConst *argv) {
    JSValue pair[2];
    for (uint32_t i = 0; read(object, i, pair); i++) {
        JSValue result = gyre_js_call(ctx, argv[0], gyre_js_argument(argc, argv, 1), 3,
                                      (JSValueConst[]){pair[1], pair[0], object->self});
        JS_FreeValue(ctx, pair[0]);
        JS_FreeValue(ctx, pair[1]);
        if (JS_IsException(result)) return result;
        JS_FreeValue(ctx, result);
    }
    return JS_UNDEFINED;
}

JSValue gyre_pairs_iterate(JSContext *ctx, gyre_js_object *object, int argc, JSValueConst *argv,
                           gyre_pair_reader *read, int how) {
    if (how == GYRE_FOR_EACH) return for_each(ctx, object, read, argc, argv);
    JSValue parent = JS_GetClassProto(ctx, GYRE_CLASS_ITERATOR);
    int status = JS_SetPrototype(ctx, gyre_js_prototype(ctx, &gyre_idl_PairIterator), parent);
    JS_FreeValue(ctx, parent);
    if (status < 0) return JS_EXCEPTION;
    iterator *self = gyre_js_create(ctx, &gyre_idl_PairIterator);
    GYRE_HOLD(self, source, gyre_web_hold(object));
    self->read = read;
    self->kind = how;
    return self->object.self;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((const iterator *)object)->held_source);
}

GYRE_INTERFACE(PairIterator,
    .name = "Iterator", .size = sizeof(iterator), .visit = visit,
    exact(next = next));
