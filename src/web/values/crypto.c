/* Web Cryptography, #crypto-interface. The values are seeded, so they are no secret. */
#include "js/engine/slots.h"
#include "web/idl/dom_exception.h"
#include "web/values/values.h"

#include <string.h>

enum { MOST_RANDOM_BYTES = 65536 };

static void fill_randomly(JSContext *ctx, uint8_t *bytes, size_t length) {
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t word = gyre_js_random(ctx);
        memcpy(bytes + at, &word, GYRE_MIN(sizeof word, length - at));
    }
}

static JSValue get_random_values(JSContext *ctx, void *object, int argc, JSValueConst *argv) {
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

static JSValue random_uuid(JSContext *ctx, void *object, int argc, JSValueConst *argv) {
    char uuid[] = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
    uint8_t noise[sizeof uuid];
    fill_randomly(ctx, noise, sizeof noise);
    for (size_t i = 0; uuid[i]; i++) {
        if (uuid[i] == 'x') uuid[i] = "0123456789abcdef"[noise[i] % 16];
        if (uuid[i] == 'y') uuid[i] = "89ab"[noise[i] % 4];
    }
    return JS_NewString(ctx, uuid);
}

static JSValue get_subtle(JSContext *ctx, void *object) {
    return gyre_singleton(ctx, &gyre_idl_SubtleCrypto);
}

GYRE_INTERFACE(Crypto,
    .shown = (const char *const[]){NULL},
    exact(
        subtle = get_subtle,
        getRandomValues = get_random_values,
        randomUUID = random_uuid));

static JSValue get_crypto(JSContext *ctx, JSValueConst this) {
    return gyre_singleton(ctx, &gyre_idl_Crypto);
}

GYRE_MEMBERS(crypto_globals, Window,
    exact(crypto = get_crypto));

void gyre_web_install_crypto(JSContext *ctx) {
    gyre_js_expose(ctx, &gyre_idl_Crypto);
    gyre_js_define_globals(ctx, crypto_globals, GYRE_COUNT(crypto_globals));
}
