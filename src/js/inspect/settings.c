/* Options as script passes and receives them, and colours. */
#include "js/inspect/inspector.h"

#include <math.h>
#include <stdio.h>

const gyre_inspect_options gyre_inspect_defaults = {
    .depth = 2,
    .break_length = 80,
    .max_array_length = 100,
    .max_string_length = 10000,
    .compact = 3,
    .custom_inspect = true,
};

typedef enum { FLAG, LIMIT, COMPACT, GETTERS } option_kind;

static const struct {
    const char *name;
    option_kind kind;
    size_t offset;
} fields[] = {
    {"showHidden", FLAG, offsetof(gyre_inspect_options, show_hidden)},
    {"depth", LIMIT, offsetof(gyre_inspect_options, depth)},
    {"colors", FLAG, offsetof(gyre_inspect_options, colors)},
    {"customInspect", FLAG, offsetof(gyre_inspect_options, custom_inspect)},
    {"showProxy", FLAG, offsetof(gyre_inspect_options, show_proxy)},
    {"maxArrayLength", LIMIT, offsetof(gyre_inspect_options, max_array_length)},
    {"maxStringLength", LIMIT, offsetof(gyre_inspect_options, max_string_length)},
    {"breakLength", LIMIT, offsetof(gyre_inspect_options, break_length)},
    {"compact", COMPACT, offsetof(gyre_inspect_options, compact)},
    {"sorted", FLAG, offsetof(gyre_inspect_options, sorted)},
    {"getters", GETTERS, offsetof(gyre_inspect_options, getters)},
    {"numericSeparator", FLAG, offsetof(gyre_inspect_options, numeric_separator)},
};

static const struct {
    const char *name;
    int on, off;
} styles[STYLE_COUNT] = {
    [STYLE_SPECIAL] = {"special", 36, 39},     [STYLE_NUMBER] = {"number", 33, 39},
    [STYLE_BIGINT] = {"bigint", 33, 39},       [STYLE_BOOLEAN] = {"boolean", 33, 39},
    [STYLE_UNDEFINED] = {"undefined", 90, 39}, [STYLE_NULL] = {"null", 1, 22},
    [STYLE_STRING] = {"string", 32, 39},       [STYLE_SYMBOL] = {"symbol", 32, 39},
    [STYLE_DATE] = {"date", 35, 39},           [STYLE_REGEXP] = {"regexp", 31, 39},
};

void gyre_inspect_style(inspector *in, size_t start, inspect_style style) {
    if (!in->options.colors || style == STYLE_NONE) return;
    char on[16];
    size_t length = in->out->length - start;
    size_t size = snprintf(on, sizeof on, "\033[%dm", styles[style].on);
    gyre_text_add_repeated(in->out, ' ', size);
    memmove(in->out->bytes + start + size, in->out->bytes + start, length);
    memcpy(in->out->bytes + start, on, size);
    gyre_text_format(in->out, "\033[%dm", styles[style].off);
}

void gyre_inspect_styled(inspector *in, inspect_style style, const char *format, ...) {
    size_t start = in->out->length;
    GYRE_TEXT_FORMAT_REST(in->out, format);
    gyre_inspect_style(in, start, style);
}

static int getters_named(inspector *in, JSValueConst value) {
    const char *name = JS_IsString(value) ? gyre_inspect_string(in, value) : NULL;
    if (same_text(name, "get")) return GYRE_GETTERS_WITHOUT_SETTER;
    if (same_text(name, "set")) return GYRE_GETTERS_WITH_SETTER;
    return JS_ToBool(in->ctx, value) ? GYRE_GETTERS_WITHOUT_SETTER | GYRE_GETTERS_WITH_SETTER : 0;
}

static void read_field(inspector *in, option_kind kind, JSValueConst value, void *field) {
    double number = INFINITY;
    if (kind == FLAG)
        *(bool *)field = JS_ToBool(in->ctx, value);
    else if (kind == GETTERS)
        *(int *)field = getters_named(in, value);
    else if (kind == COMPACT && JS_IsBool(value))
        *(int *)field = -JS_ToBool(in->ctx, value);
    else if (!JS_IsNull(value) && JS_ToFloat64(in->ctx, &number, value) < 0)
        in->failed = true;
    else if (kind == COMPACT)
        *(int *)field = number >= 1 ? (int)fmin(number, 1e6) : 0;
    else
        *(double *)field = isnan(number) ? INFINITY : number;
}

bool gyre_js_read_inspect_options(JSContext *ctx, JSValueConst object,
                                  gyre_inspect_options *options) {
    inspector in = gyre_inspector(ctx, NULL, options);
    for (size_t i = 0; i < GYRE_COUNT(fields) && JS_IsObject(object); i++) {
        JSValueConst value = gyre_inspect_get(&in, object, gyre_inspect_key(&in, fields[i].name));
        if (JS_IsUndefined(value)) continue;
        read_field(&in, fields[i].kind, value, (char *)options + fields[i].offset);
    }
    return gyre_inspector_finish(&in);
}

static JSValue field_value(JSContext *ctx, option_kind kind, const void *field) {
    if (kind == FLAG) return JS_NewBool(ctx, *(const bool *)field);
    if (kind == LIMIT) return JS_NewFloat64(ctx, *(const double *)field);
    int number = *(const int *)field;
    if (kind == COMPACT && number > 0) return JS_NewInt32(ctx, number);
    if (number == GYRE_GETTERS_WITHOUT_SETTER) return JS_NewString(ctx, "get");
    if (number == GYRE_GETTERS_WITH_SETTER) return JS_NewString(ctx, "set");
    return JS_NewBool(ctx, number);
}

static JSValue finish_as_string(inspector *in) {
    bool ok = gyre_inspector_finish(in);
    JSValue result = JS_EXCEPTION;
    if (ok) result = JS_NewStringLen(in->ctx, gyre_text_string(in->out), in->out->length);
    gyre_text_free(in->out);
    return result;
}

static JSValue stylize(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                       int colors) {
    gyre_text text = {gyre_js_allocator(ctx)};
    inspector in = gyre_inspector(ctx, &text, &(gyre_inspect_options){.colors = colors});
    in.failed = !gyre_js_add_string(ctx, &text, argv[0]);
    const char *name = gyre_inspect_string(&in, argv[1]);
    for (inspect_style style = STYLE_NONE; style < STYLE_COUNT; style++)
        if (same_text(name, styles[style].name)) gyre_inspect_style(&in, 0, style);
    return finish_as_string(&in);
}

static JSValue inspect(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_text text = {gyre_js_allocator(ctx)};
    inspector in = gyre_inspector(ctx, &text, &gyre_inspect_defaults);
    in.failed = !gyre_js_read_inspect_options(ctx, argv[1], &in.options);
    gyre_inspect_value(&in, argv[0]);
    return finish_as_string(&in);
}

JSValue gyre_inspect_call_custom(inspector *in, JSValueConst method, JSValueConst self) {
    JSContext *ctx = in->ctx;
    JSValueConst options = gyre_inspect_hold(in, JS_NewObject(ctx));
    JSValue styler = JS_NewCFunctionMagic(ctx, stylize, "stylize", 2, JS_CFUNC_generic_magic,
                                          in->options.colors);
    JS_DefinePropertyValueStr(ctx, options, "stylize", styler, JS_PROP_C_W_E);
    for (size_t i = 0; i < GYRE_COUNT(fields); i++) {
        JSValue value = field_value(ctx, fields[i].kind, (char *)&in->options + fields[i].offset);
        JS_DefinePropertyValueStr(ctx, options, fields[i].name, value, JS_PROP_C_W_E);
    }
    JSValueConst arguments[] = {JS_NewFloat64(ctx, in->options.depth - in->level), options,
                                gyre_inspect_hold(in, JS_NewCFunction(ctx, inspect, "inspect", 2))};
    return JS_Call(ctx, method, self, GYRE_COUNT(arguments), arguments);
}
