/* URL, #interface-urlsearchparams */
#include "js/bindings/bundle.h"
#include "js/engine/slots.h"
#include "web/url/url.h"

/* Both the list and its iterators only hold their twin in the library. */
typedef struct {
    gyre_js_object object;
    JSValue inner;
} wrapper;

static void visit_wrapper(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((wrapper *)object)->inner);
}

static JSValue wrap(JSContext *ctx, const gyre_js_interface *interface, JSValue inner) {
    if (JS_IsException(inner)) return inner;
    wrapper *self = gyre_js_create(ctx, interface);
    self->inner = inner;
    return self->object.self;
}

JSValue gyre_web_wrap_search_params(JSContext *ctx, JSValue inner) {
    return wrap(ctx, &gyre_idl_URLSearchParams, inner);
}

/* Takes over a result of the library's. An array is copied, so that it is this realm's. */
static JSValue bring_home(JSContext *ctx, JSValue result) {
    if (gyre_js_class(result) != GYRE_CLASS_ARRAY) return result;
    uint32_t length;
    gyre_js_assign(ctx, &result, gyre_js_to_sequence(ctx, result, &length));
    return result;
}

/* Takes over `value`. */
static JSValue to_string(JSContext *ctx, JSValue value) {
    if (!JS_IsException(value)) gyre_js_assign(ctx, &value, JS_ToString(ctx, value));
    return value;
}

/* Takes over `value`. */
static bool define(JSContext *ctx, JSValueConst object, JSAtom key, JSValue value) {
    return !JS_IsException(value) &&
           JS_DefinePropertyValue(ctx, object, key, value, JS_PROP_C_W_E) >= 0;
}

/* An array in the library's realm: of such arrays if `is_outer`, or else of two strings. */
static JSValue convert_sequence(JSContext *ctx, JSValueConst iterable, bool is_outer) {
    uint32_t length = 0;
    JSValue items = gyre_js_to_sequence(ctx, iterable, &length);
    JSValue result = JS_NewArray(gyre_js_library_realm(ctx));
    bool ok = !JS_IsException(items);
    for (uint32_t i = 0; ok && i < length; i++) {
        JSValue item = JS_GetPropertyUint32(ctx, items, i);
        ok = define(ctx, result, JS_NewAtomUInt32(ctx, i),
                    is_outer ? convert_sequence(ctx, item, false) : JS_ToString(ctx, item));
        JS_FreeValue(ctx, item);
    }
    if (ok && !is_outer && length != 2) {
        JS_ThrowTypeError(ctx, "URLSearchParams: each entry must hold exactly a name and a value");
        ok = false;
    }
    JS_FreeValue(ctx, items);
    if (!ok) gyre_js_assign(ctx, &result, JS_EXCEPTION);
    return result;
}

static JSValue convert_record(JSContext *ctx, JSValueConst record) {
    JSPropertyEnum *keys;
    uint32_t count;
    if (JS_GetOwnPropertyNames(ctx, &keys, &count, record, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY) <
        0)
        return JS_EXCEPTION;
    JSValue result = JS_NewObjectProto(ctx, JS_NULL);
    for (uint32_t i = 0; i < count && JS_IsObject(result); i++)
        if (!define(ctx, result, keys[i].atom,
                    to_string(ctx, JS_GetProperty(ctx, record, keys[i].atom))))
            gyre_js_assign(ctx, &result, JS_EXCEPTION);
    JS_FreePropertyEnum(ctx, keys, count);
    return result;
}

static JSValue convert_init(JSContext *ctx, JSValueConst init) {
    if (!JS_IsObject(init)) return JS_IsUndefined(init) ? JS_UNDEFINED : JS_ToString(ctx, init);
    int iterable = gyre_js_is_iterable(ctx, init);
    if (iterable < 0) return JS_EXCEPTION;
    return iterable ? convert_sequence(ctx, init, true) : convert_record(ctx, init);
}

static JSValue construct_params(JSContext *ctx, JSValueConst new_target, int argc,
                                JSValueConst *argv) {
    JSValue init = convert_init(ctx, gyre_js_argument(argc, argv, 0));
    JSValue class = JS_IsException(init) ? init : gyre_web_url_class(ctx, "URLSearchParams");
    JSValue inner = JS_IsException(class) ? class : JS_CallConstructor(ctx, class, 1, &init);
    JS_FreeValue(ctx, class);
    JS_FreeValue(ctx, init);
    if (JS_IsException(inner)) return inner;
    wrapper *self = gyre_js_construct(ctx, new_target, &gyre_idl_URLSearchParams);
    if (self)
        self->inner = inner;
    else
        JS_FreeValue(ctx, inner);
    return self ? self->object.self : JS_EXCEPTION;
}

enum { APPEND, DELETE, GET, GET_ALL, HAS, SET, SORT, TO_STRING, ENTRIES, KEYS, VALUES };
static const struct {
    const char *name;
    int required, most;
} methods[] = {{"append", 2, 2}, {"delete", 1, 2}, {"get", 1, 1}, {"getAll", 1, 1},
               {"has", 1, 2},    {"set", 2, 2},    {"sort"},      {"toString"},
               {"entries"},      {"keys"},         {"values"}};

static JSValue make_iterator(JSContext *ctx, JSValue inner) {
    JSValue parent = JS_GetClassProto(ctx, GYRE_CLASS_ITERATOR);
    int status =
        JS_SetPrototype(ctx, gyre_js_prototype(ctx, &gyre_idl_SearchParamsIterator), parent);
    JS_FreeValue(ctx, parent);
    if (status < 0) gyre_js_assign(ctx, &inner, JS_EXCEPTION);
    return wrap(ctx, &gyre_idl_SearchParamsIterator, inner);
}

static JSValue call_method(JSContext *ctx, wrapper *self, int argc, JSValueConst *argv,
                           int method) {
    JSValue result =
        gyre_web_url_invoke(ctx, self->inner, methods[method].name, methods[method].required,
                            GYRE_MIN(argc, methods[method].most), argv);
    return method >= ENTRIES ? make_iterator(ctx, result) : bring_home(ctx, result);
}

static JSValue get_size(JSContext *ctx, wrapper *self) {
    return JS_GetPropertyStr(ctx, self->inner, "size");
}

/* The next value of one of the library's iterators; undefined at the end. */
static JSValue step(JSContext *ctx, JSValueConst inner) {
    JSValue result = gyre_web_url_invoke(ctx, inner, "next", 0, 0, NULL);
    if (JS_IsObject(result)) gyre_js_assign(ctx, &result, JS_GetPropertyStr(ctx, result, "value"));
    return result;
}

static JSValue for_each(JSContext *ctx, wrapper *self, int argc, JSValueConst *argv) {
    JSValue entries = gyre_web_url_invoke(ctx, self->inner, "entries", 0, 0, NULL), pair = entries;
    while (!JS_IsException(pair) && JS_IsObject(pair = step(ctx, entries))) {
        JSValue arguments[] = {JS_GetPropertyUint32(ctx, pair, 1),
                               JS_GetPropertyUint32(ctx, pair, 0), self->object.self};
        JS_FreeValue(ctx, pair);
        pair = gyre_js_call(ctx, argv[0], gyre_js_argument(argc, argv, 1), 3, arguments);
        JS_FreeValue(ctx, arguments[0]);
        JS_FreeValue(ctx, arguments[1]);
        if (!JS_IsException(pair)) gyre_js_assign(ctx, &pair, JS_UNDEFINED);
    }
    JS_FreeValue(ctx, entries);
    return pair;
}

static JSValue list_pairs(JSContext *ctx, void *object) {
    uint32_t length;
    return gyre_js_to_sequence(ctx, ((wrapper *)object)->inner, &length);
}

GYRE_INTERFACE(URLSearchParams,
    .is_shown_as_in_node = true,
    .size = sizeof(wrapper), .visit = visit_wrapper, .shown_pairs = list_pairs,
    exact(
        constructor = construct_params,
        size = get_size,
        append = call_method(APPEND),
        delete = call_method(DELETE),
        get = call_method(GET),
        getAll = call_method(GET_ALL),
        has = call_method(HAS),
        set = call_method(SET),
        sort = call_method(SORT),
        toString = call_method(TO_STRING),
        entries = call_method(ENTRIES),
        keys = call_method(KEYS),
        values = call_method(VALUES),
        forEach = for_each));

static JSValue iterator_next(JSContext *ctx, wrapper *self, int argc, JSValueConst *argv) {
    JSValue value = bring_home(ctx, step(ctx, self->inner));
    if (JS_IsException(value)) return value;
    JSValue result = JS_NewObject(ctx);
    JS_DefinePropertyValueStr(ctx, result, "value", value, JS_PROP_C_W_E);
    JS_DefinePropertyValueStr(ctx, result, "done", JS_NewBool(ctx, JS_IsUndefined(value)),
                              JS_PROP_C_W_E);
    return result;
}

GYRE_INTERFACE(SearchParamsIterator,
    .name = "URLSearchParams Iterator", .size = sizeof(wrapper), .visit = visit_wrapper,
    exact(next = iterator_next));
