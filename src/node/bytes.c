/* Text to bytes and back, and searches, as Node's Buffer does them. It forgives what the web's
 * encodings reject. glue/node/bindings/buffer.js checks the arguments. */
#include "js/inspect/inspect.h"
#include "node/parts.h"
#include "web/encoding/encoding.h"

#include <ctype.h>

/* glue/node/bindings/buffer.js has the same order. */
typedef enum { ASCII, UTF8, BASE64, UTF16, LATIN1, HEX, BASE64URL } encoding;

enum { REPLACEMENT = 0xFFFD };

typedef struct {
    uint8_t *bytes;
    size_t length;
} span;

static span span_of(JSValueConst value) {
    span found = {0};
    gyre_js_bytes_of(value, &found.bytes, &found.length);
    return found;
}

static void add_character(gyre_text *text, unsigned character) {
    uint8_t bytes[6];
    gyre_text_add(text, (char *)bytes, unicode_to_utf8(bytes, character));
}

/* Encoding, #utf-8-decoder: the length of the longest start of a character at `at`. */
static size_t measure_character(const uint8_t *at, size_t left, bool *is_whole) {
    size_t wanted = *at < 0x80   ? 1
                    : *at < 0xC2 ? 0
                    : *at < 0xE0 ? 2
                    : *at < 0xF0 ? 3
                    : *at < 0xF5 ? 4
                                 : 0;
    uint8_t least = *at == 0xE0   ? 0xA0
                    : *at == 0xF0 ? 0x90
                                  : 0x80,
            most = *at == 0xED   ? 0x9F
                   : *at == 0xF4 ? 0x8F
                                 : 0xBF;
    size_t length = 1;
    for (; length < wanted && length < left && at[length] >= least && at[length] <= most; length++)
        least = 0x80, most = 0xBF;
    *is_whole = length == wanted;
    return length;
}

static void add_utf8(gyre_text *text, span in) {
    size_t copied = 0;
    for (size_t at = 0, length; at < in.length; at += length) {
        bool is_whole;
        length = measure_character(in.bytes + at, in.length - at, &is_whole);
        if (is_whole) continue;
        gyre_text_add(text, (char *)in.bytes + copied, at - copied);
        add_character(text, REPLACEMENT);
        copied = at + length;
    }
    gyre_text_add(text, (char *)in.bytes + copied, in.length - copied);
}

static void add_base64(gyre_text *text, span in, bool for_url) {
    gyre_web_add_base64(text, (char *)in.bytes, in.length);
    for (size_t i = 0; for_url && i < text->length; i++) {
        if (text->bytes[i] == '+') text->bytes[i] = '-';
        if (text->bytes[i] == '/') text->bytes[i] = '_';
        if (text->bytes[i] == '=') gyre_text_truncate(text, i);
    }
}

/* toText(bytes, encoding) */
static JSValue to_text(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    static const char digits[] = "0123456789abcdef";
    span in = span_of(argv[0]);
    encoding how = JS_VALUE_GET_INT(argv[1]);
    gyre_text text = {gyre_js_allocator(ctx)};
    if (!in.length) return JS_NewString(ctx, "");
    if (how == UTF8)
        add_utf8(&text, in);
    else if (how == BASE64 || how == BASE64URL)
        add_base64(&text, in, how == BASE64URL);
    else if (how == UTF16)
        for (size_t i = 0; i + 1 < in.length; i += 2)
            add_character(&text, in.bytes[i] | (unsigned)in.bytes[i + 1] << 8);
    else if (how == HEX)
        for (size_t i = 0; i < in.length; i++)
            gyre_text_add(&text, (char[]){digits[in.bytes[i] >> 4], digits[in.bytes[i] & 15]}, 2);
    else
        for (size_t i = 0; i < in.length; i++)
            add_character(&text, in.bytes[i] & (how == ASCII ? 0x7F : 0xFF));
    JSValue result = JS_NewStringLen(ctx, gyre_text_string(&text), text.length);
    gyre_text_free(&text);
    return result;
}

static void add_byte(gyre_text *out, unsigned byte) {
    gyre_text_add(out, &(char){(char)byte}, 1);
}

/* From text in which each UTF-16 unit is encoded alone. */
static void add_units(gyre_text *out, const uint8_t *at, const uint8_t *end, bool are_wide) {
    while (at < end) {
        int more = *at < 0x80 ? 0 : *at < 0xE0 ? 1 : 2;
        unsigned unit = *at++ & (more ? 0x3F >> more : 0x7F);
        while (more--) unit = unit << 6 | (*at++ & 0x3F);
        add_byte(out, unit);
        if (are_wide) add_byte(out, unit >> 8);
    }
}

static int hex_value(uint8_t digit) {
    return isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10;
}

/* These two work in place, and return the new length. */
static size_t decode_hex(uint8_t *text, size_t length) {
    size_t made = 0;
    for (const uint8_t *at = text; made < length / 2 && isxdigit(at[0]) && isxdigit(at[1]); at += 2)
        text[made++] = (uint8_t)(hex_value(at[0]) << 4 | hex_value(at[1]));
    return made;
}

static size_t decode_base64(uint8_t *text, size_t length) {
    size_t made = 0;
    unsigned bits = 0, count = 0;
    for (size_t i = 0; i < length && text[i] != '='; i++) {
        uint8_t digit = text[i];
        int value = isupper(digit)                 ? digit - 'A'
                    : islower(digit)               ? digit - 'a' + 26
                    : isdigit(digit)               ? digit - '0' + 52
                    : digit == '+' || digit == '-' ? 62
                    : digit == '/' || digit == '_' ? 63
                                                   : -1;
        if (value < 0) continue;
        bits = bits << 6 | (unsigned)value;
        if ((count += 6) >= 8) text[made++] = (uint8_t)(bits >> (count -= 8));
    }
    return made;
}

/* toBytes(text, encoding): an ArrayBuffer. */
static JSValue to_bytes(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    encoding how = JS_VALUE_GET_INT(argv[1]);
    size_t length;
    const char *text = JS_ToCStringLen2(ctx, &length, argv[0], how != UTF8);
    if (!text) return JS_EXCEPTION;
    gyre_text out = {gyre_js_allocator(ctx)};
    if (how == UTF8) {
        gyre_text_add(&out, text, length);
        gyre_js_replace_surrogates(&out, 0);
    } else {
        add_units(&out, (const uint8_t *)text, (const uint8_t *)text + length, how == UTF16);
    }
    JS_FreeCString(ctx, text);
    uint8_t *bytes = (uint8_t *)out.bytes;
    length = how == HEX                          ? decode_hex(bytes, out.length)
             : how == BASE64 || how == BASE64URL ? decode_base64(bytes, out.length)
                                                 : out.length;
    JSValue result = JS_NewArrayBufferCopy(ctx, (const uint8_t *)gyre_text_string(&out), length);
    gyre_text_free(&out);
    return result;
}

static JSValue compare_bytes(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    span first = span_of(argv[0]), second = span_of(argv[1]);
    size_t shared = GYRE_MIN(first.length, second.length);
    int order = shared ? memcmp(first.bytes, second.bytes, shared) : 0;
    if (!order) order = (first.length > second.length) - (first.length < second.length);
    return JS_NewInt32(ctx, (order > 0) - (order < 0));
}

/* findBytes(bytes, wanted, start, step), where `wanted` is not empty. */
static JSValue find_bytes(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    int64_t at, step;
    if (JS_ToInt64(ctx, &at, argv[2]) || JS_ToInt64(ctx, &step, argv[3])) return JS_EXCEPTION;
    span all = span_of(argv[0]), wanted = span_of(argv[1]);
    for (; wanted.length && at >= 0 && (size_t)at + wanted.length <= all.length; at += step)
        if (all.bytes[at] == *wanted.bytes && !memcmp(all.bytes + at, wanted.bytes, wanted.length))
            return JS_NewInt64(ctx, at);
    return JS_NewInt32(ctx, -1);
}

void gyre_node_add_byte_natives(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        GYRE_JS_METHOD("toText", 2, to_text),
        GYRE_JS_METHOD("toBytes", 2, to_bytes),
        GYRE_JS_METHOD("compareBytes", 2, compare_bytes),
        GYRE_JS_METHOD("findBytes", 4, find_bytes),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, GYRE_COUNT(functions));
}
