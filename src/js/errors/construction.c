/* Catches each error as the engine finishes making it, to give it V8's stack and wording. The
 * functions named JS_ here take the place of the engine's own. */
#include "js/errors/sources.h"
#include "js/errors/stack.h"
#include "js/errors/words.h"
#include "js/tracer.h"

static JSValue take_property(JSContext *ctx, JSValueConst error, JSAtom name) {
    JSValue value = gyre_own_value(ctx, error, name);
    JS_DeleteProperty(ctx, error, name, 0);
    return value;
}

static void finish_error(JSContext *ctx, JSValueConst error) {
    JSValue line = gyre_own_value(ctx, error, GYRE_ATOM_LINE_NUMBER);
    JSValue file = gyre_own_value(ctx, error, GYRE_ATOM_FILE_NAME);
    if (JS_VALUE_GET_TAG(line) == JS_TAG_INT && JS_IsString(file)) {
        /* The engine puts the place of a syntax error in properties that V8 does not have. */
        JSValue column = take_property(ctx, error, GYRE_ATOM_COLUMN_NUMBER);
        JS_DeleteProperty(ctx, error, GYRE_ATOM_LINE_NUMBER, 0);
        JS_DeleteProperty(ctx, error, GYRE_ATOM_FILE_NAME, 0);
        gyre_engine_place place = {JS_ValueToAtom(ctx, file), JS_VALUE_GET_INT(line),
                                   JS_VALUE_GET_INT(column)};
        gyre_reword_error(ctx, error, &place);
        gyre_capture_stack(ctx, error, &place);
        JS_FreeAtom(ctx, place.file);
        JS_FreeValue(ctx, column);
    } else {
        gyre_reword_error(ctx, error, NULL);
        gyre_capture_stack(ctx, error, NULL);
    }
    JS_FreeValue(ctx, line);
    JS_FreeValue(ctx, file);
}

/* The engine's backtraces end in a newline, unless they are empty. */
static bool is_engine_backtrace(JSContext *ctx, JSValueConst value) {
    if (!JS_IsString(value)) return false;
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, value);
    bool fits = length == 0 || text[length - 1] == '\n';
    JS_FreeCString(ctx, text);
    return fits;
}

/* Returns true if the property has been defined. */
static bool intercept(JSContext *ctx, JSValueConst error, JSAtom name, JSValueConst value) {
    if (name == GYRE_ATOM_MESSAGE) {
        gyre_engine_cut_backtrace(ctx);
    } else if (name == GYRE_ATOM_STACK && is_engine_backtrace(ctx, value)) {
        gyre_guard_see_backtrace(ctx);
        finish_error(ctx, error);
        gyre_finish_throw(ctx, error);
        return true;
    } else if (name == GYRE_ATOM_ERRORS &&
               gyre_engine_frame_activity(gyre_engine_next_frame(ctx, NULL)) !=
                   GYRE_FRAME_MAKING_ERROR &&
               JS_GetOwnProperty(ctx, NULL, error, GYRE_ATOM_MESSAGE) == 0) {
        /* Promise.any gives its AggregateError nothing else. */
        gyre_capture_stack(ctx, error, NULL);
        gyre_repair_define(ctx, error, GYRE_ATOM_MESSAGE,
                           JS_NewString(ctx, "All promises were rejected"));
    }
    return false;
}

int JS_DefinePropertyValue(JSContext *ctx, JSValueConst object, JSAtom name, JSValue value,
                           int flags) {
    if (gyre_js_tracing && gyre_js_take_probe(ctx, object, name, value)) return true;
    int status = true;
    if (flags != GYRE_UNLISTED || !JS_IsError(ctx, object) || !gyre_realm_of(ctx) ||
        !intercept(ctx, object, name, value))
        status = JS_DefineProperty(ctx, object, name, value, JS_UNDEFINED, JS_UNDEFINED,
                                   flags | JS_PROP_HAS_VALUE | JS_PROP_HAS_CONFIGURABLE |
                                       JS_PROP_HAS_WRITABLE | JS_PROP_HAS_ENUMERABLE);
    JS_FreeValue(ctx, value);
    return status;
}

/* The engine leaves some backtraces until the error reaches bytecode, which one that goes straight
 * into a promise never does. */
JSValue JS_GetException(JSContext *ctx) {
    if (gyre_js_tracing && gyre_realm_of(ctx)) gyre_js_tracing->see_catch(gyre_js_tracing, ctx);
    JSValue exception = gyre_engine_take_exception(ctx);
    if (JS_IsError(ctx, exception) && gyre_realm_of(ctx) &&
        JS_GetOwnProperty(ctx, NULL, exception, GYRE_ATOM_STACK) == 0)
        finish_error(ctx, exception);
    return exception;
}

/* V8 has no InternalError. Each that the engine can raise is about some size. */
JSValue JS_ThrowInternalError(JSContext *ctx, const char *format, ...) {
    if (strstr(format, "out of memory")) gyre_js_stop_for_memory(ctx);
    /* The compiler's check of its own output, which this construct is known to fail. */
    if (strstr(format, "stack underflow") || strstr(format, "no catch op") ||
        strstr(format, "inconsistent stack"))
        return gyre_js_refuse(ctx, GYRE_YIELD_IN_HEAD, "store its result in a variable first");
    if (!strcmp(format, "too many closure variables") ||
        !strcmp(format, "too many local variables"))
        return gyre_js_refuse(ctx, "A scope with more than 65,535 variables",
                              "split it into modules or functions");
    if (strcmp(format, "string too long") == 0) format = "Invalid string length";
    if (strcmp(format, "stack overflow") == 0) {
        if (gyre_realm_of(ctx)) gyre_js_sample(ctx, GYRE_SAMPLED_DEPTH);
        format = GYRE_STACK_OVERFLOW;
    }
    va_list arguments;
    va_start(arguments, format);
    JSValue result = JS_ThrowError(ctx, GYRE_RANGE_ERROR, format, arguments);
    va_end(arguments);
    return result;
}

JSValue gyre_make_error(JSContext *ctx, JSValueConst prototype, const char *message,
                        size_t length) {
    JSValue error = JS_NewError(ctx);
    if (JS_IsObject(prototype)) JS_SetPrototype(ctx, error, prototype);
    gyre_repair_define(ctx, error, GYRE_ATOM_MESSAGE, JS_NewStringLen(ctx, message, length));
    gyre_capture_stack(ctx, error, NULL);
    return error;
}

JSValue gyre_js_new_error(JSContext *ctx, bool is_type_error, const char *message) {
    JSValueConst prototype =
        is_type_error ? gyre_engine_error_prototype(ctx, GYRE_TYPE_ERROR) : JS_UNDEFINED;
    return gyre_make_error(ctx, prototype, message, strlen(message));
}

JSValue gyre_js_throw_type_error(JSContext *ctx, const char *format, ...) {
    gyre_text message = {gyre_js_allocator(ctx)};
    GYRE_TEXT_FORMAT_REST(&message, format);
    JSValue error = gyre_js_new_error(ctx, true, gyre_text_string(&message));
    gyre_text_free(&message);
    return JS_Throw(ctx, error);
}

void gyre_repair_errors(JSContext *ctx) {
    JSAtom name = JS_NewAtom(ctx, "InternalError");
    JS_DeleteProperty(ctx, gyre_js_global(ctx), name, 0);
    JS_FreeAtom(ctx, name);
}
