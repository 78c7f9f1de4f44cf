/* What `util` and `module` need to know of values and names. */
#include "js/engine/slots.h"
#include "js/inspect/inspect.h"
#include "node/parts.h"
#include "web/events/event_target.h"

/* inspect(options, value), by gyre's own inspector. */
static JSValue inspect(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_inspect_options options = gyre_inspect_defaults;
    gyre_text text = {gyre_js_allocator(ctx)};
    bool done = gyre_js_read_inspect_options(ctx, argv[0], &options) &&
                gyre_js_inspect_with(ctx, &text, argv[1], &options);
    JSValue result =
        done ? JS_NewStringLen(ctx, gyre_text_string(&text), text.length) : JS_EXCEPTION;
    gyre_text_free(&text);
    return result;
}

/* For each of util.types, the engine's classes that it is true of. */
static const struct {
    const char *name;
    gyre_class classes[5];
} types[] = {
    {"isAnyArrayBuffer", {GYRE_CLASS_BUFFER, GYRE_CLASS_SHARED_BUFFER}},
    {"isArgumentsObject", {GYRE_CLASS_ARGUMENTS, GYRE_CLASS_MAPPED_ARGUMENTS}},
    {"isArrayBuffer", {GYRE_CLASS_BUFFER}},
    {"isAsyncFunction", {GYRE_CLASS_ASYNC_FUNCTION, GYRE_CLASS_ASYNC_GENERATOR_FUNCTION}},
    {"isBigIntObject", {GYRE_CLASS_BIG_INT}},
    {"isBooleanObject", {GYRE_CLASS_BOOLEAN}},
    {"isBoxedPrimitive",
     {GYRE_CLASS_NUMBER, GYRE_CLASS_STRING, GYRE_CLASS_BOOLEAN, GYRE_CLASS_SYMBOL,
      GYRE_CLASS_BIG_INT}},
    {"isDate", {GYRE_CLASS_DATE}},
    {"isExternal"},
    {"isGeneratorFunction", {GYRE_CLASS_GENERATOR_FUNCTION, GYRE_CLASS_ASYNC_GENERATOR_FUNCTION}},
    {"isGeneratorObject", {GYRE_CLASS_GENERATOR, GYRE_CLASS_ASYNC_GENERATOR}},
    {"isMap", {GYRE_CLASS_MAP}},
    {"isMapIterator", {GYRE_CLASS_MAP_ITERATOR}},
    {"isModuleNamespaceObject", {GYRE_CLASS_MODULE}},
    {"isNativeError", {GYRE_CLASS_ERROR}},
    {"isNumberObject", {GYRE_CLASS_NUMBER}},
    {"isPromise", {GYRE_CLASS_PROMISE}},
    {"isProxy", {GYRE_CLASS_PROXY}},
    {"isRegExp", {GYRE_CLASS_REGEXP}},
    {"isSet", {GYRE_CLASS_SET}},
    {"isSetIterator", {GYRE_CLASS_SET_ITERATOR}},
    {"isSharedArrayBuffer", {GYRE_CLASS_SHARED_BUFFER}},
    {"isStringObject", {GYRE_CLASS_STRING}},
    {"isSymbolObject", {GYRE_CLASS_SYMBOL}},
    {"isWeakMap", {GYRE_CLASS_WEAK_MAP}},
    {"isWeakSet", {GYRE_CLASS_WEAK_SET}},
};

static JSValue is_of_type(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                          int type) {
    gyre_class class = gyre_js_class(argv[0]);
    for (size_t i = 0; class && i < GYRE_COUNT(types->classes); i++)
        if (types[type].classes[i] == class) return JS_TRUE;
    return JS_FALSE;
}

static JSValue make_types(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    JSValue made = JS_NewObject(ctx);
    for (int i = 0; i < (int)GYRE_COUNT(types); i++)
        JS_DefinePropertyValueStr(
            ctx, made, types[i].name,
            JS_NewCFunctionMagic(ctx, is_of_type, types[i].name, 1, JS_CFUNC_generic_magic, i),
            JS_PROP_C_W_E);
    return made;
}

static JSValue is_error(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_NewBool(ctx, JS_IsError(ctx, argv[0]));
}

static JSValue is_platform_object(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_NewBool(ctx, gyre_js_as(ctx, argv[0], NULL) != NULL);
}

/* Takes the values. */
static JSValue array_of(JSContext *ctx, const JSValue *values, size_t count) {
    JSValue array = JS_NewArray(ctx);
    for (uint32_t i = 0; i < count; i++)
        JS_DefinePropertyValueUint32(ctx, array, i, values[i], JS_PROP_C_W_E);
    return array;
}

/* [state, result] */
static JSValue promise_parts(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    JSValue parts[] = {JS_NewInt32(ctx, JS_PromiseState(ctx, argv[0])),
                       JS_PromiseResult(ctx, argv[0])};
    return array_of(ctx, parts, GYRE_COUNT(parts));
}

static JSValue mark_as_handled(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_react(ctx, argv[0], JS_DupValue(ctx, argv[1]), JS_DupValue(ctx, argv[1]));
    return JS_UNDEFINED;
}

/* [target, handler], which are null once it is revoked; undefined for what is no proxy. */
static JSValue proxy_parts(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    JSValueConst target, handler;
    if (gyre_js_class(argv[0]) != GYRE_CLASS_PROXY) return JS_UNDEFINED;
    if (!gyre_js_proxy_parts(argv[0], &target, &handler)) target = handler = JS_NULL;
    return array_of(ctx, (JSValue[]){JS_DupValue(ctx, target), JS_DupValue(ctx, handler)}, 2);
}

/* [items, arePairs], of a collection or of what an iterator over one has left. */
static JSValue list_items(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_values items = {0};
    gyre_js_list_collection(ctx, argv[0], SIZE_MAX, gyre_js_allocator(ctx), &items);
    JSValue parts[] = {array_of(ctx, items.items, items.count),
                       JS_NewBool(ctx, gyre_js_yields_pairs(argv[0]))};
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &items);
    return array_of(ctx, parts, GYRE_COUNT(parts));
}

/* keysBesideItems(object, onlyEnumerable, skipSymbols) */
static JSValue list_keys(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    int flags = JS_GPN_STRING_MASK | (JS_ToBool(ctx, argv[1]) ? JS_GPN_ENUM_ONLY : 0) |
                (JS_ToBool(ctx, argv[2]) ? 0 : JS_GPN_SYMBOL_MASK);
    JSPropertyEnum *keys;
    uint32_t count, listed = 0;
    if (gyre_js_keys_beside_items(ctx, &keys, &count, argv[0], flags) < 0) return JS_EXCEPTION;
    JSValue array = JS_NewArray(ctx);
    for (uint32_t i = 0; i < count; i++)
        if (gyre_js_key_index(ctx, keys[i].atom) < 0)
            JS_DefinePropertyValueUint32(ctx, array, listed++, JS_AtomToValue(ctx, keys[i].atom),
                                         JS_PROP_C_W_E);
    JS_FreePropertyEnum(ctx, keys, count);
    return array;
}

static JSValue text_width(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    if (!text) return JS_EXCEPTION;
    size_t width = gyre_js_text_width(text, length);
    JS_FreeCString(ctx, text);
    return JS_NewInt64(ctx, (int64_t)width);
}

/* [the line of source, the column from 0, the file] at which the program now stands, or undefined.
 */
static JSValue current_line(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_site site = gyre_js_current_site(ctx);
    size_t length;
    const char *text = gyre_js_source_text(ctx, site.file, &length);
    for (int line = site.line; text && line > 1; line--)
        if ((text = strchr(text, '\n'))) text++;
    if (!text) return JS_UNDEFINED;
    JSValue parts[] = {JS_NewStringLen(ctx, text, strcspn(text, "\r\n")),
                       JS_NewInt32(ctx, site.column - 1), JS_NewString(ctx, site.file)};
    return array_of(ctx, parts, GYRE_COUNT(parts));
}

/* The module, or undefined if the name is no built-in's. With a true second argument, only true. */
static JSValue get_builtin(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    const char *specifier = JS_ToCString(ctx, argv[0]);
    if (!specifier) return JS_EXCEPTION;
    const char *name = gyre_node_builtin_name(specifier);
    JSValue module = !name                     ? JS_UNDEFINED
                     : JS_ToBool(ctx, argv[1]) ? JS_TRUE
                                               : gyre_node_builtin(ctx, name);
    JS_FreeCString(ctx, specifier);
    return module;
}

/* listeners(eventTarget, type) */
static JSValue get_listeners(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    const gyre_target *target = gyre_js_as(ctx, argv[0], &gyre_idl_EventTarget);
    if (!target)
        return gyre_node_throw(ctx, "ERR_INVALID_ARG_TYPE",
                               "The \"emitter\" argument must be an EventEmitter or EventTarget");
    const char *type = JS_ToCString(ctx, argv[1]);
    JSValue callbacks = type ? gyre_target_listeners(target, type) : JS_EXCEPTION;
    JS_FreeCString(ctx, type);
    return callbacks;
}

void gyre_node_add_value_natives(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        GYRE_JS_METHOD("inspect", 2, inspect),
        GYRE_JS_METHOD("makeTypes", 0, make_types),
        GYRE_JS_METHOD("isPlatformObject", 1, is_platform_object),
        GYRE_JS_METHOD("promiseParts", 1, promise_parts),
        GYRE_JS_METHOD("markAsHandled", 2, mark_as_handled),
        GYRE_JS_METHOD("proxyParts", 1, proxy_parts),
        GYRE_JS_METHOD("listItems", 1, list_items),
        GYRE_JS_METHOD("keysBesideItems", 3, list_keys),
        GYRE_JS_METHOD("textWidth", 1, text_width),
        GYRE_JS_METHOD("currentLine", 0, current_line),
        GYRE_JS_METHOD("isError", 1, is_error),
        GYRE_JS_METHOD("listeners", 2, get_listeners),
        GYRE_JS_METHOD("builtin", 2, get_builtin),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, GYRE_COUNT(functions));
}
