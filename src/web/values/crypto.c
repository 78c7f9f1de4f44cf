/* Web Cryptography, #crypto-interface. The values are seeded, so they are no secret. */
#include "js/engine/slots.h"
#include "web/idl/dom_exception.h"
#include "web/values/values.h"

#include <string.h>

enum { MOST_RANDOM_BYTES = 65536 };

static const gyre_js_interface crypto_interface;

static void fill_randomly(JSContext *ctx, uint8_t *bytes, size_t length) {
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t word = gyre_js_random(ctx);
        memcpy(bytes + at, &word, GYRE_MIN(sizeof word, length - at));
    }
}

static JSValue get_random_values(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    if (!gyre_js_unwrap(ctx, this, &crypto_interface)) return JS_EXCEPTION;
    gyre_class kind = gyre_js_class(argv[0]);
    if (kind != GYRE_CLASS_TYPED_ARRAY && kind != GYRE_CLASS_DATA_VIEW)
        return JS_ThrowTypeError(ctx, "getRandomValues: the argument must be a typed array");
    if (JS_GetClassID(argv[0]) >= GYRE_CLASS_TYPED_ARRAY + JS_TYPED_ARRAY_FLOAT16)
        return gyre_web_throw(ctx, "TypeMismatchError",
                              "getRandomValues: the array must hold integers.");
    uint8_t *bytes;
    size_t length;
    gyre_js_bytes_of(argv[0], &bytes, &length);
    if (length > MOST_RANDOM_BYTES)
        return gyre_web_throw(ctx, "QuotaExceededError",
                              "getRandomValues: %zu bytes is more than the limit of %d.", length,
                              MOST_RANDOM_BYTES);
    fill_randomly(ctx, bytes, length);
    return JS_DupValue(ctx, argv[0]);
}

static JSValue random_uuid(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    if (!gyre_js_unwrap(ctx, this, &crypto_interface)) return JS_EXCEPTION;
    char uuid[] = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
    uint8_t noise[sizeof uuid];
    fill_randomly(ctx, noise, sizeof noise);
    for (size_t i = 0; uuid[i]; i++) {
        if (uuid[i] == 'x') uuid[i] = "0123456789abcdef"[noise[i] % 16];
        if (uuid[i] == 'y') uuid[i] = "89ab"[noise[i] % 4];
    }
    return JS_NewString(ctx, uuid);
}

static JSValue get_subtle(JSContext *ctx, JSValueConst this, int magic) {
    return gyre_js_refuse(ctx, "crypto.subtle",
                          "stand in for it with a promise that a timer resolves");
}

static const JSCFunctionListEntry crypto_members[] = {
    GYRE_JS_READONLY("subtle", get_subtle, 0),
    GYRE_JS_METHOD("getRandomValues", 1, get_random_values),
    GYRE_JS_METHOD("randomUUID", 0, random_uuid),
};

static const gyre_js_interface crypto_interface = {
    .name = "Crypto",
    .size = sizeof(gyre_js_object),
    GYRE_JS_MEMBERS(crypto_members),
    .shown = (const char *const[]){NULL},
};

static void create_crypto(JSContext *ctx, void *state) {
    *(JSValue *)state = ((gyre_js_object *)gyre_js_create(ctx, &crypto_interface))->self;
}

static void free_crypto(JSContext *ctx, void *state) {
    JS_FreeValue(ctx, *(JSValue *)state);
}

static JSValue get_crypto(JSContext *ctx, JSValueConst this, int magic) {
    static const gyre_js_state_type type = {sizeof(JSValue), create_crypto, free_crypto};
    return JS_DupValue(ctx, *(JSValue *)gyre_js_state(ctx, &type));
}

void gyre_web_install_crypto(JSContext *ctx) {
    static const JSCFunctionListEntry globals[] = {GYRE_JS_READONLY("crypto", get_crypto, 0)};
    gyre_js_expose(ctx, &crypto_interface);
    gyre_js_define_globals(ctx, globals, GYRE_COUNT(globals));
}
