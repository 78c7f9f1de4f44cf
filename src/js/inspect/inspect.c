/* What comes before an object's own text: proxies, custom inspection and cycles. */
#include "js/inspect/inspector.h"

/* Indentation makes the text grow with the square of the depth. */
enum { MAX_NESTING = 1000 };

inspector gyre_inspector(JSContext *ctx, gyre_text *out, const gyre_inspect_options *options) {
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    return (inspector){ctx, allocator, out, {allocator}, *options};
}

static void release(inspector *in, size_t values, size_t strings) {
    while (in->held.count > values) JS_FreeValue(in->ctx, in->held.items[--in->held.count]);
    while (in->held_strings.count > strings)
        JS_FreeCString(in->ctx, in->held_strings.items[--in->held_strings.count]);
}

bool gyre_inspector_finish(inspector *in) {
    release(in, 0, 0);
    gyre_text_free(&in->scratch);
    GYRE_VECTOR_FREE(in->allocator, &in->held);
    GYRE_VECTOR_FREE(in->allocator, &in->held_strings);
    GYRE_VECTOR_FREE(in->allocator, &in->entries);
    GYRE_VECTOR_FREE(in->allocator, &in->ancestors);
    GYRE_VECTOR_FREE(in->allocator, &in->circular);
    return !in->failed;
}

void gyre_inspect_lines(inspector *in, const char *text, size_t length) {
    for (const char *end; (end = memchr(text, '\n', length)); text = end + 1) {
        gyre_text_add(in->out, text, end - text);
        put_newline(in->out, in->indent);
        length -= end + 1 - text;
    }
    gyre_text_add(in->out, text, length);
}

static void write_proxy_parts(inspector *in, JSValueConst target, JSValueConst handler) {
    if (in->level > in->options.depth) {
        gyre_inspect_styled(in, STYLE_SPECIAL, "Proxy [Array]");
        return;
    }
    size_t start = in->out->length;
    inspect_subject pair = {JS_UNDEFINED, .start = start, .opening = start,
                            .first_entry = in->entries.count, .is_list = true};
    put(in, "Proxy [");
    in->level++;
    begin_entry(in);
    gyre_inspect_indented(in, target, 2);
    begin_entry(in);
    gyre_inspect_indented(in, handler, 2);
    gyre_inspect_lay_out(in, &pair);
    in->level--;
}

static bool is_class_prototype(inspector *in, JSValueConst object) {
    JSPropertyDescriptor own;
    if (!gyre_inspect_own(in, object, in->atoms->constructor, &own)) return false;
    if (!JS_IsObject(own.value)) return false;
    JSAtom key = gyre_inspect_key(in, "prototype");
    return JS_StrictEq(in->ctx, gyre_inspect_get(in, own.value, key), object);
}

/* `self` is `object` or a proxy for it. */
static bool write_custom(inspector *in, JSValueConst object, JSValueConst self) {
    if (!in->options.custom_inspect) return false;
    JSValueConst method = gyre_inspect_get(in, object, in->atoms->custom);
    if (!JS_IsFunction(in->ctx, method) || is_class_prototype(in, object)) return false;
    if (in->failed) return true;
    JSValueConst result = gyre_inspect_hold(in, gyre_inspect_call_custom(in, method, self));
    if (JS_StrictEq(in->ctx, result, self)) return false;
    if (!JS_IsString(result)) {
        gyre_inspect_value(in, result);
        return true;
    }
    size_t length;
    const char *text = JS_ToCStringLen(in->ctx, &length, result);
    gyre_inspect_lines(in, text, length);
    JS_FreeCString(in->ctx, text);
    return true;
}

static bool write_circular(inspector *in, void *object) {
    size_t at = 0, number = 0;
    while (at < in->ancestors.count && in->ancestors.items[at] != object) at++;
    if (at == in->ancestors.count) return false;
    while (number < in->circular.count && in->circular.items[number] != object) number++;
    if (number == in->circular.count) GYRE_PUSH(in->allocator, &in->circular, object);
    gyre_inspect_styled(in, STYLE_SPECIAL, "[Circular *%zu]", number + 1);
    return true;
}

static void write_object(inspector *in, JSValueConst value) {
    JSValueConst object = value, handler;
    size_t proxies = 0;
    bool revoked = false;
    while (gyre_js_class(object) == GYRE_CLASS_PROXY) {
        revoked = !gyre_js_proxy_parts(object, &object, &handler);
        if (revoked) break;
        if (in->options.show_proxy) {
            write_proxy_parts(in, object, handler);
            return;
        }
        proxies++;
    }
    if (!revoked && write_custom(in, object, value)) return;
    if (!revoked && write_circular(in, JS_VALUE_GET_PTR(object))) return;
    for (size_t i = 0; i < proxies; i++) gyre_inspect_styled(in, STYLE_SPECIAL, "Proxy(");
    if (revoked)
        gyre_inspect_styled(in, STYLE_SPECIAL, "<Revoked Proxy>");
    else
        gyre_inspect_object(in, object);
    for (size_t i = 0; i < proxies; i++) gyre_inspect_styled(in, STYLE_SPECIAL, ")");
}

void gyre_inspect_value(inspector *in, JSValueConst value) {
    if (in->failed) return;
    if (!JS_IsObject(value)) {
        gyre_inspect_primitive(in, value);
        return;
    }
    if (in->nesting > MAX_NESTING)
        JS_ThrowRangeError(in->ctx, "Cannot print a value nested more than %d deep", MAX_NESTING);
    in->failed = in->nesting > MAX_NESTING || !gyre_js_has_stack(in->ctx, in->nesting);
    if (in->failed) return;
    if (!in->atoms) in->atoms = gyre_inspect_atoms(in->ctx);
    size_t values = in->held.count, strings = in->held_strings.count;
    in->nesting++;
    write_object(in, value);
    in->nesting--;
    release(in, values, strings);
}

void gyre_inspect_indented(inspector *in, JSValueConst value, size_t indent) {
    in->indent += indent;
    gyre_inspect_value(in, value);
    in->indent -= indent;
}

bool gyre_js_inspect_with(JSContext *ctx, gyre_text *out, JSValueConst value,
                          const gyre_inspect_options *options) {
    inspector in = gyre_inspector(ctx, out, options);
    gyre_inspect_value(&in, value);
    return gyre_inspector_finish(&in);
}

bool gyre_js_inspect(JSContext *ctx, gyre_text *out, JSValueConst value) {
    size_t start = out->length;
    bool ok = gyre_js_inspect_with(ctx, out, value, &gyre_inspect_defaults);
    gyre_js_replace_surrogates(out, start);
    return ok;
}
