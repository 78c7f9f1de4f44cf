/* What `util` and `module` need to know of values and names. */
#include "js/engine/slots.h"
#include "js/inspect/inspect.h"
#include "node/parts.h"
#include "web/events/event_target.h"

enum { INSPECT, FORMAT };

/* inspect(options, value) and format(options, ...values) */
static JSValue to_text(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int how) {
    gyre_inspect_options options = gyre_inspect_defaults;
    gyre_text text = {gyre_js_allocator(ctx)};
    bool done = gyre_js_read_inspect_options(ctx, argv[0], &options) &&
                (how == INSPECT ? gyre_js_inspect_with(ctx, &text, argv[1], &options)
                                : gyre_js_format_with(ctx, &text, argc - 1, argv + 1, &options));
    JSValue result =
        done ? JS_NewStringLen(ctx, gyre_text_string(&text), text.length) : JS_EXCEPTION;
    gyre_text_free(&text);
    return result;
}

static JSValue is_proxy(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_NewBool(ctx, gyre_js_class(argv[0]) == GYRE_CLASS_PROXY);
}

static JSValue is_error(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_NewBool(ctx, JS_IsError(ctx, argv[0]));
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
        GYRE_JS_METHOD_MAGIC("inspect", 2, to_text, INSPECT),
        GYRE_JS_METHOD_MAGIC("format", 1, to_text, FORMAT),
        GYRE_JS_METHOD("isProxy", 1, is_proxy),
        GYRE_JS_METHOD("isError", 1, is_error),
        GYRE_JS_METHOD("listeners", 2, get_listeners),
        GYRE_JS_METHOD("builtin", 2, get_builtin),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, GYRE_COUNT(functions));
}
