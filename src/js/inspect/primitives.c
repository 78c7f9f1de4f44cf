/* Primitives and property names. */
#include "js/inspect/inspector.h"

#include <math.h>

enum { SHORTEST_SPLIT_STRING = 17 };

bool gyre_js_add_string(JSContext *ctx, gyre_text *out, JSValueConst value) {
    if (JS_VALUE_GET_TAG(value) == JS_TAG_INT) { /* The commonest case needs no string. */
        char digits[12], *end = digits + sizeof digits, *at = end;
        int64_t number = JS_VALUE_GET_INT(value), rest = number < 0 ? -number : number;
        do *--at = (char)('0' + rest % 10);
        while (rest /= 10);
        if (number < 0) *--at = '-';
        gyre_text_add(out, at, end - at);
        return true;
    }
    size_t length;
    const char *bytes = JS_ToCStringLen(ctx, &length, value);
    if (!bytes) return false;
    gyre_text_add(out, bytes, length);
    JS_FreeCString(ctx, bytes);
    return true;
}

static bool is_surrogate(const unsigned char *at) {
    return at[0] == 0xed && at[1] >= 0xa0;
}

void gyre_js_replace_surrogates(gyre_text *text, size_t start) {
    if (start == text->length) return;
    char *end = text->bytes + text->length;
    for (char *at = text->bytes + start; (at = memchr(at, 0xed, end - at)); at++) {
        if (end - at < 3 || !is_surrogate((unsigned char *)at)) continue;
        at[0] = '\xef';
        at[1] = '\xbf';
        at[2] = '\xbd';
    }
}

static void write_escaped(inspector *in, const char *text, size_t length, char quote) {
    const unsigned char *at = (const unsigned char *)text, *end = at + length, *plain = at;
    for (; at < end; at++) {
        bool is_c1 = at[0] == 0xc2 && at[1] < 0xa0;
        bool is_mark = *at == '\\' || *at == (unsigned char)quote;
        if (*at >= ' ' && *at != 0x7f && !is_mark && !is_c1 && !is_surrogate(at)) continue;
        gyre_text_add(in->out, (const char *)plain, at - plain);
        if (is_surrogate(at)) {
            gyre_text_format(in->out, "\\u%x", 0xd000 | (at[1] & 0x3f) << 6 | (at[2] & 0x3f));
            at += 2;
        } else if (is_mark) {
            gyre_text_format(in->out, "\\%c", *at);
        } else if (*at >= '\b' && *at <= '\r' && *at != '\v') {
            gyre_text_format(in->out, "\\%c", "btn fr"[*at - '\b']);
        } else {
            at += is_c1;
            gyre_text_format(in->out, "\\x%02X", *at);
        }
        plain = at + 1;
    }
    gyre_text_add(in->out, (const char *)plain, end - plain);
}

/* Prefers a kind of quote that needs no escape. */
static void write_quoted(inspector *in, const char *text, size_t length) {
    char quote = '\'';
    if (memchr(text, '\'', length)) {
        if (!memchr(text, '"', length))
            quote = '"';
        else if (!memchr(text, '`', length) && !memmem(text, length, "${", 2))
            quote = '`';
    }
    size_t start = in->out->length;
    gyre_text_add(in->out, &quote, 1);
    write_escaped(in, text, length, quote);
    gyre_text_add(in->out, &quote, 1);
    gyre_inspect_style(in, start, STYLE_STRING);
}

/* Copies the first `units` UTF-16 units to the scratch text. */
static void cut(inspector *in, const char *text, size_t units) {
    const unsigned char *at = (const unsigned char *)text;
    while (units > 0 && (units > 1 || *at < 0xf0)) {
        units -= *at < 0xf0 ? 1 : 2;
        at += *at < 0x80 ? 1 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    }
    gyre_text_truncate(&in->scratch, 0);
    gyre_text_add(&in->scratch, text, (const char *)at - text);
    if (!units) return;
    unsigned high = ((at[0] & 7) << 8 | (at[1] & 0x3f) << 2 | (at[2] & 0x3f) >> 4) - 0x40;
    gyre_text_format(&in->scratch, "\xed%c%c", 0xa0 | high >> 6, 0x80 | (high & 0x3f));
}

static void write_string(inspector *in, JSValueConst value) {
    size_t length;
    const char *whole = JS_ToCStringLen(in->ctx, &length, value), *text = whole;
    size_t units = gyre_js_text_units(text, length), omitted = 0;
    if ((double)units > in->options.max_string_length) {
        omitted = units - (size_t)fmax(in->options.max_string_length, 0);
        cut(in, text, units -= omitted);
        text = in->scratch.bytes;
        length = in->scratch.length;
    }
    bool split = in->options.compact != GYRE_COMPACT_TRUE && units >= SHORTEST_SPLIT_STRING &&
                 (double)(units + in->indent + 4) > in->options.break_length;
    for (const char *end; split && length && (end = memchr(text, '\n', length - 1)); text = end) {
        write_quoted(in, text, ++end - text);
        put(in, " +");
        put_newline(in->out, in->indent + 2);
        length -= end - text;
    }
    write_quoted(in, text, length);
    if (omitted) gyre_text_format(in->out, "... %zu more character%s", omitted, plural(omitted));
    JS_FreeCString(in->ctx, whole);
}

static void write_separated(inspector *in, const char *digits) {
    if (strpbrk(digits, "eIN")) {
        put(in, digits);
        return;
    }
    if (*digits == '-') gyre_text_add(in->out, digits++, 1);
    size_t point = strcspn(digits, ".");
    for (size_t i = 0; digits[i]; i++) {
        size_t distance = i <= point ? point - i : i - point - 1;
        if (i > 0 && distance > 0 && distance % 3 == 0) put(in, "_");
        gyre_text_add(in->out, digits + i, 1);
    }
}

static void write_digits(inspector *in, JSValueConst value) {
    bool is_float = JS_TAG_IS_FLOAT64(JS_VALUE_GET_TAG(value));
    if (is_float && JS_VALUE_GET_FLOAT64(value) == 0 && signbit(JS_VALUE_GET_FLOAT64(value)))
        put(in, "-0");
    else if (in->options.numeric_separator)
        write_separated(in, gyre_inspect_string(in, value));
    else
        in->failed |= !gyre_js_add_string(in->ctx, in->out, value);
}

static void write_symbol(inspector *in, JSAtom symbol, bool escaped) {
    size_t start = in->out->length, length;
    const char *description = JS_AtomToCStringLen(in->ctx, &length, symbol);
    put(in, "Symbol(");
    if (escaped)
        write_escaped(in, description, length, '\'');
    else
        gyre_text_add(in->out, description, length);
    put(in, ")");
    JS_FreeCString(in->ctx, description);
    gyre_inspect_style(in, start, STYLE_SYMBOL);
}

void gyre_inspect_primitive(inspector *in, JSValueConst value) {
    size_t start = in->out->length;
    if (JS_IsNumber(value)) {
        write_digits(in, value);
        gyre_inspect_style(in, start, STYLE_NUMBER);
    } else if (JS_IsString(value)) {
        write_string(in, value);
    } else if (JS_IsBigInt(in->ctx, value)) {
        write_digits(in, value);
        put(in, "n");
        gyre_inspect_style(in, start, STYLE_BIGINT);
    } else if (JS_IsSymbol(value)) {
        JSAtom symbol = JS_ValueToAtom(in->ctx, value);
        write_symbol(in, symbol, false);
        JS_FreeAtom(in->ctx, symbol);
    } else {
        gyre_js_add_string(in->ctx, in->out, value);
        inspect_style nothing = JS_IsNull(value) ? STYLE_NULL : STYLE_UNDEFINED;
        gyre_inspect_style(in, start, JS_IsBool(value) ? STYLE_BOOLEAN : nothing);
    }
}

static bool is_bare_name(const char *name, size_t length) {
    for (size_t i = 0; i < length; i++) {
        bool is_letter = (name[i] | 0x20) >= 'a' && (name[i] | 0x20) <= 'z';
        if (!is_letter && name[i] != '_' && (i == 0 || name[i] < '0' || name[i] > '9'))
            return false;
    }
    return length > 0;
}

void gyre_inspect_property_name(inspector *in, JSAtom key) {
    JSValueConst value = gyre_inspect_hold(in, JS_AtomToValue(in->ctx, key));
    if (JS_IsSymbol(value)) {
        write_symbol(in, key, true);
        return;
    }
    size_t length;
    const char *name = JS_ToCStringLen(in->ctx, &length, value);
    if (!is_bare_name(name, length))
        write_quoted(in, name, length);
    else
        put(in, same_text(name, "__proto__") ? "['__proto__']" : name);
    JS_FreeCString(in->ctx, name);
}
