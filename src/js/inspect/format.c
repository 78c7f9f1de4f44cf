/* Console, #formatter, with Node's reading of each specifier. */
#include "js/inspect/inspector.h"

#include <math.h>

/* Whether the program, or the platform, has said how the object becomes a string. */
static bool has_own_conversion(inspector *in, JSValueConst object) {
    JSValueConst handler;
    while (gyre_js_class(object) == GYRE_CLASS_PROXY)
        if (!gyre_js_proxy_parts(object, &object, &handler)) return false;
    in->atoms = gyre_inspect_atoms(in->ctx);
    JSAtom keys[] = {gyre_inspect_key(in, "toString"), in->atoms->to_primitive};
    for (int level = 0; level < MAX_PROTOTYPES && JS_IsObject(object); level++) {
        for (size_t i = 0; i < GYRE_COUNT(keys); i++) {
            JSPropertyDescriptor own;
            if (gyre_inspect_own(in, object, keys[i], &own) && JS_IsFunction(in->ctx, own.value))
                return level == 0 || !gyre_inspect_is_builtin_prototype(in, object);
        }
        object = gyre_inspect_prototype(in, object);
    }
    return false;
}

static void write_as_string(inspector *in, JSValueConst value) {
    in->options.colors = false;
    in->options.compact = gyre_inspect_defaults.compact;
    in->options.depth = 0;
    if (JS_IsString(value) || JS_IsFunction(in->ctx, value) ||
        (JS_IsObject(value) && has_own_conversion(in, value)))
        in->failed = in->failed || !gyre_js_add_string(in->ctx, in->out, value);
    else
        gyre_inspect_value(in, value);
}

static void write_as_number(inspector *in, char specifier, JSValueConst value) {
    JSValueConst arguments[] = {value, JS_UNDEFINED};
    double number = NAN;
    if (JS_IsSymbol(value)) {
        value = JS_NewFloat64(in->ctx, number);
    } else if (specifier == 'f') {
        value = gyre_inspect_hold(in, js_parseFloat(in->ctx, JS_UNDEFINED, 1, arguments));
    } else if (!JS_IsBigInt(in->ctx, value) && specifier == 'i') {
        value = gyre_inspect_hold(in, js_parseInt(in->ctx, JS_UNDEFINED, 2, arguments));
    } else if (!JS_IsBigInt(in->ctx, value)) {
        in->failed = JS_ToFloat64(in->ctx, &number, value) < 0;
        value = JS_NewFloat64(in->ctx, number);
    }
    in->options.colors = false;
    gyre_inspect_value(in, value);
}

static void write_as_json(inspector *in, JSValueConst value) {
    JSValue json = JS_JSONStringify(in->ctx, value, JS_UNDEFINED, JS_UNDEFINED);
    if (!JS_IsException(json)) {
        gyre_js_add_string(in->ctx, in->out, gyre_inspect_hold(in, json));
        return;
    }
    JSValueConst error = gyre_inspect_hold(in, JS_GetException(in->ctx));
    JSValueConst message = gyre_inspect_try(in, error, gyre_inspect_key(in, "message"));
    if (JS_IsString(message) && strstr(gyre_inspect_string(in, message), "circular"))
        put(in, "[Circular]");
    else
        gyre_inspect_hold(in, JS_Throw(in->ctx, JS_DupValue(in->ctx, error)));
}

static bool substitute(JSContext *ctx, gyre_text *out, char specifier, JSValueConst value,
                       const gyre_inspect_options *options) {
    inspector in = gyre_inspector(ctx, out, options);
    switch (specifier) {
    case 's': write_as_string(&in, value); break;
    case 'j': write_as_json(&in, value); break;
    case 'c': break; /* Text has no CSS. */
    case 'o':
        in.options.show_hidden = in.options.show_proxy = true;
        in.options.depth = 4;
        /* fallthrough */
    case 'O': gyre_inspect_value(&in, value); break;
    default: write_as_number(&in, specifier, value);
    }
    return gyre_inspector_finish(&in);
}

/* Returns how many arguments it used, the template included, or -1. */
static int fill_template(JSContext *ctx, gyre_text *out, int argc, JSValueConst *argv,
                         const gyre_inspect_options *options) {
    size_t length;
    const char *template = JS_ToCStringLen(ctx, &length, argv[0]);
    const char *rest = template, *end = template + length;
    int used = 1;
    for (const char *mark; used > 0 && (mark = memchr(rest, '%', end - rest)) && mark + 1 < end;) {
        char specifier = mark[1];
        bool takes = used < argc && specifier && strchr("sdifjoOc", specifier);
        gyre_text_add(out, rest, mark - rest + (takes ? 0 : specifier == '%' ? 1 : 2));
        rest = mark + 2;
        if (takes) used = substitute(ctx, out, specifier, argv[used], options) ? used + 1 : -1;
    }
    gyre_text_add(out, rest, end - rest);
    JS_FreeCString(ctx, template);
    return used;
}

bool gyre_js_format_with(JSContext *ctx, gyre_text *out, int argc, JSValueConst *argv,
                         const gyre_inspect_options *options) {
    int used = argc > 1 && JS_IsString(argv[0]) ? fill_template(ctx, out, argc, argv, options) : 0;
    bool ok = used >= 0, is_plain = !options->colors && !options->numeric_separator;
    for (int i = used; ok && i < argc; i++) {
        if (i > 0) gyre_text_add(out, " ", 1);
        if (JS_IsString(argv[i]) || (is_plain && JS_VALUE_GET_TAG(argv[i]) == JS_TAG_INT))
            ok = gyre_js_add_string(ctx, out, argv[i]);
        else
            ok = gyre_js_inspect_with(ctx, out, argv[i], options);
    }
    return ok;
}
