/* IndexedDB, #key-construct */
#include "web/database/keys.h"

#include <math.h>

/* In the order in which the types sort. A zero ends a string, a buffer or an array. */
enum { END, ESCAPE, NUMBER = 0x10, DATE = 0x20, STRING = 0x30, BINARY = 0x40, ARRAY = 0x50 };
enum { DEEPEST = 2000 }; /* As in Chromium. */
#define SIGN ((uint64_t)1 << 63)

static void add_byte(gyre_key *out, int byte) {
    *gyre_text_extend(out, 1) = (char)byte;
}

static void add_double(gyre_key *out, int tag, double number) {
    uint64_t bits = 0;
    if (number != 0) memcpy(&bits, &number, sizeof bits);
    bits = bits & SIGN ? ~bits : bits | SIGN;
    char *at = gyre_text_extend(out, 1 + sizeof bits);
    *at++ = (char)tag;
    for (int shift = 56; shift >= 0; shift -= 8) *at++ = (char)(bits >> shift);
}

static double read_double(const char *at) {
    uint64_t bits = 0;
    for (size_t i = 0; i < sizeof bits; i++) bits = bits << 8 | (uint8_t)at[i];
    bits = bits & SIGN ? bits ^ SIGN : ~bits;
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static void add_run(gyre_key *out, int tag, const uint8_t *bytes, size_t length) {
    add_byte(out, tag);
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] <= ESCAPE) add_byte(out, ESCAPE);
        add_byte(out, bytes[i] + (bytes[i] <= ESCAPE));
    }
    add_byte(out, END);
}

void gyre_key_add_number(gyre_key *out, double number) {
    add_double(out, NUMBER, number);
}

bool gyre_key_as_number(const gyre_key *key, double *out) {
    if (key->bytes[0] == NUMBER) *out = read_double(key->bytes + 1);
    return key->bytes[0] == NUMBER;
}

bool gyre_key_of_name(JSContext *ctx, JSValueConst value, gyre_key *out) {
    size_t length;
    const char *bytes = JS_ToCStringLen2(ctx, &length, value, true); /* CESU-8 sorts as UTF-16. */
    if (bytes) add_run(out, STRING, (const uint8_t *)bytes, length);
    JS_FreeCString(ctx, bytes);
    return bytes;
}

typedef struct ancestor {
    const struct ancestor *outer;
    JSValueConst array;
    size_t depth;
} ancestor;

static gyre_key_status add_value(JSContext *ctx, JSValueConst value, gyre_key *out,
                                 const ancestor *outer);

static gyre_key_status add_array(JSContext *ctx, JSValueConst array, gyre_key *out,
                                 const ancestor *outer) {
    ancestor self = {outer, array, outer ? outer->depth + 1 : 0};
    if (self.depth >= DEEPEST) return GYRE_KEY_INVALID;
    for (; outer; outer = outer->outer)
        if (JS_StrictEq(ctx, outer->array, array)) return GYRE_KEY_INVALID;
    if (!gyre_js_has_stack(ctx, self.depth)) return GYRE_KEY_THREW;
    uint32_t length = 0;
    JS_ToUint32(ctx, &length, JS_GetPropertyStr(ctx, array, "length"));
    add_byte(out, ARRAY);
    for (uint32_t i = 0; i < length; i++) {
        JSAtom index = JS_NewAtomUInt32(ctx, i);
        bool is_there = JS_GetOwnProperty(ctx, NULL, array, index) > 0;
        GYRE_VALUE(item, is_there ? JS_GetProperty(ctx, array, index) : JS_UNDEFINED);
        JS_FreeAtom(ctx, index);
        if (JS_IsException(item.value)) return GYRE_KEY_THREW;
        gyre_key_status status = add_value(ctx, item.value, out, &self);
        if (status != GYRE_KEY_VALID) return status;
    }
    add_byte(out, END);
    return GYRE_KEY_VALID;
}

static bool is_detached(JSValueConst source) {
    if (gyre_js_class(source) != GYRE_CLASS_BUFFER) gyre_js_view_of(source, &source);
    return gyre_js_buffer_of(source).detached;
}

static gyre_key_status add_value(JSContext *ctx, JSValueConst value, gyre_key *out,
                                 const ancestor *outer) {
    gyre_class class = gyre_js_class(value);
    if (!gyre_key_has_right_type(value)) return GYRE_KEY_INVALID;
    if (class == GYRE_CLASS_ARRAY) return add_array(ctx, value, out, outer);
    if (JS_IsString(value))
        return gyre_key_of_name(ctx, value, out) ? GYRE_KEY_VALID : GYRE_KEY_THREW;
    if (JS_IsNumber(value) || class == GYRE_CLASS_DATE) {
        double number;
        JS_ToFloat64(ctx, &number, class ? gyre_js_unbox(value) : value);
        add_double(out, class ? DATE : NUMBER, number);
        return isnan(number) ? GYRE_KEY_INVALID : GYRE_KEY_VALID;
    }
    uint8_t *bytes;
    size_t length;
    if (is_detached(value) || !gyre_js_bytes_of(value, &bytes, &length)) return GYRE_KEY_INVALID;
    add_run(out, BINARY, bytes, length);
    return GYRE_KEY_VALID;
}

bool gyre_key_has_right_type(JSValueConst value) {
    gyre_class class = gyre_js_class(value);
    return JS_IsNumber(value) || JS_IsString(value) || class == GYRE_CLASS_DATE ||
           class == GYRE_CLASS_ARRAY || class == GYRE_CLASS_BUFFER ||
           class == GYRE_CLASS_TYPED_ARRAY || class == GYRE_CLASS_DATA_VIEW;
}

gyre_key_status gyre_key_try(JSContext *ctx, JSValueConst value, gyre_key *out) {
    return add_value(ctx, value, out, NULL);
}

bool gyre_key_require(JSContext *ctx, JSValueConst value, gyre_key *out) {
    gyre_key_status status = gyre_key_try(ctx, value, out);
    if (status == GYRE_KEY_INVALID)
        gyre_web_throw(ctx, "DataError", "The parameter is not a valid key.");
    return status == GYRE_KEY_VALID;
}

static JSValue read_value(JSContext *ctx, const char **at) {
    char tag = *(*at)++;
    if (tag == NUMBER || tag == DATE) {
        double number = read_double(*at);
        *at += sizeof number;
        return tag == DATE ? JS_NewDate(ctx, number) : JS_NewFloat64(ctx, number);
    }
    if (tag == ARRAY) {
        JSValue array = JS_NewArray(ctx);
        for (uint32_t i = 0; **at != END; i++)
            JS_DefinePropertyValueUint32(ctx, array, i, read_value(ctx, at), JS_PROP_C_W_E);
        ++*at;
        return array;
    }
    GYRE_TEXT(run);
    for (; **at != END; ++*at) add_byte(&run, **at == ESCAPE ? *++*at - 1 : **at);
    ++*at;
    if (tag == STRING) return gyre_text_value(ctx, &run);
    return JS_NewArrayBufferCopy(ctx, (const uint8_t *)gyre_text_string(&run), run.length);
}

JSValue gyre_key_to_value(JSContext *ctx, const char *key) {
    return read_value(ctx, &key);
}

int gyre_key_compare(const char *a, size_t a_length, const char *b, size_t b_length) {
    int order = a_length && b_length ? memcmp(a, b, GYRE_MIN(a_length, b_length)) : 0;
    return order ? (order > 0) - (order < 0) : (a_length > b_length) - (a_length < b_length);
}
