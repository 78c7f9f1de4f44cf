/* HTML, #atob. A "binary string" reaches C as UTF-8 with no character past U+00FF. */
#include "web/encoding/encoding.h"
#include "web/idl/dom_exception.h"

#include <string.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* These write at most 2 * length + 4 bytes, and return their end, or NULL for bad input. */

static char *encode_bytes(const unsigned char *at, size_t length, bool is_utf8, char *out) {
    uint32_t bits = 0;
    int count = 0;
    for (const unsigned char *end = at + length; at < end; at++) {
        if (is_utf8 && *at > 0xc3) return NULL;
        unsigned byte = *at;
        if (is_utf8 && byte >= 0x80) byte = (byte & 3) << 6 | (*++at & 0x3f);
        bits = bits << 8 | byte;
        for (count += 8; count >= 6; count -= 6) *out++ = alphabet[bits >> (count - 6) & 63];
    }
    if (count) *out++ = alphabet[bits << (6 - count) & 63];
    for (; count && count < 6; count += 2) *out++ = '=';
    return out;
}

static char *encode(const unsigned char *at, size_t length, char *out) {
    return encode_bytes(at, length, true, out);
}

void gyre_web_add_base64(gyre_text *text, const char *bytes, size_t length) {
    encode_bytes((const unsigned char *)bytes, length, false,
                 gyre_text_extend(text, (length + 2) / 3 * 4));
}

static int digit_value(unsigned char digit) {
    if (digit >= 'a' && digit <= 'z') return digit - 'a' + 26;
    if (digit >= 'A' && digit <= 'Z') return digit - 'A';
    if (digit >= '0' && digit <= '9') return digit - '0' + 52;
    return digit == '+' ? 62 : digit == '/' ? 63 : -1;
}

/* Infra, #forgiving-base64-decode */
static char *decode(const unsigned char *at, size_t length, char *out, bool as_text) {
    uint32_t bits = 0;
    size_t digits = 0, padding = 0;
    int count = 0;
    for (const unsigned char *end = at + length; at < end; at++) {
        int value = digit_value(*at);
        if (value < 0 || padding) {
            if (*at == '=')
                padding++;
            else if (!*at || !strchr("\t\n\f\r ", *at))
                return NULL;
            continue;
        }
        digits++;
        bits = bits << 6 | value;
        if ((count += 6) < 8) continue;
        unsigned byte = bits >> (count -= 8) & 0xff;
        if (as_text && byte >= 0x80) *out++ = (char)(0xc0 | byte >> 6);
        *out++ = (char)(as_text && byte >= 0x80 ? 0x80 | (byte & 0x3f) : byte);
    }
    bool padding_fits = !padding || (padding <= 2 && (digits + padding) % 4 == 0);
    return padding_fits && digits % 4 != 1 ? out : NULL;
}

bool gyre_web_decode_base64(gyre_text *text) {
    if (!text->length) return true;
    char *end = decode((const unsigned char *)text->bytes, text->length, text->bytes, false);
    if (end) gyre_text_truncate(text, (size_t)(end - text->bytes));
    return end;
}

static JSValue convert(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                       int encoding) {
    size_t length;
    const char *input = JS_ToCStringLen(ctx, &length, argv[0]);
    if (!input) return JS_EXCEPTION;
    char *output = js_malloc(ctx, 2 * length + 4);
    const unsigned char *bytes = (const unsigned char *)input;
    char *end = encoding ? encode(bytes, length, output) : decode(bytes, length, output, true);
    const char *fault = encoding ? "btoa: the string has a character past U+00FF."
                                 : "atob: the string is not valid base64.";
    JSValue result = end ? JS_NewStringLen(ctx, output, end - output)
                         : gyre_web_throw(ctx, "InvalidCharacterError", "%s", fault);
    js_free(ctx, output);
    JS_FreeCString(ctx, input);
    return result;
}

GYRE_MEMBERS(base64_globals, Window,
    exact(
        atob = convert(false),
        btoa = convert(true)));

void gyre_web_install_base64(JSContext *ctx) {
    gyre_js_define_globals(ctx, base64_globals, GYRE_COUNT(base64_globals));
}
