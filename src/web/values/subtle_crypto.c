/* Web Cryptography, #subtlecrypto-interface, as far as digests. */
#include "web/idl/dom_exception.h"
#include "web/idl/scoped.h"
#include "web/loading/sha2.h"

#include <strings.h>

#define USUAL_TIME ((gyre_time)200)
#define INSTEAD "stand in for it with a promise that a timer resolves"

typedef struct {
    JSContext *ctx;
    JSValue settlers[2], result;
} operation;

static void finish(void *data) {
    operation *self = data;
    JS_FreeValue(self->ctx,
                 gyre_js_call(self->ctx, self->settlers[0], JS_UNDEFINED, 1, &self->result));
}

static void drop(void *data) {
    operation *self = data;
    for (int i = 0; i < 2; i++) JS_FreeValue(self->ctx, self->settlers[i]);
    JS_FreeValue(self->ctx, self->result);
    gyre_release(gyre_js_allocator(self->ctx), self);
}

static JSValue hash(JSContext *ctx, JSValueConst algorithm, JSValueConst data) {
    GYRE_VALUE(given, JS_IsObject(algorithm) ? JS_GetPropertyStr(ctx, algorithm, "name")
                                             : JS_DupValue(ctx, algorithm));
    if (JS_IsException(given.value)) return JS_EXCEPTION;
    GYRE_STRING(name, given.value);
    uint8_t *bytes, digest[GYRE_LONGEST_DIGEST];
    size_t length;
    if (!gyre_js_bytes_of(data, &bytes, &length))
        return JS_ThrowTypeError(ctx, "digest: the data must be an ArrayBuffer or a view of one");
    if (!strcasecmp(name.bytes, "SHA-1")) return gyre_js_refuse(ctx, "SHA-1", "use SHA-256");
    unsigned bits = !strcasecmp(name.bytes, "SHA-256")   ? 256
                    : !strcasecmp(name.bytes, "SHA-384") ? 384
                    : !strcasecmp(name.bytes, "SHA-512") ? 512
                                                         : 0;
    if (!bits) return gyre_web_throw(ctx, "NotSupportedError", "Unrecognized algorithm name");
    gyre_sha2(bits, length ? (const char *)bytes : "", length, digest);
    return JS_NewArrayBufferCopy(ctx, digest, bits / 8);
}

static JSValue start_digest(JSContext *ctx, void *subtle, int argc, JSValueConst *argv) {
    static const gyre_work_type work = {"digest begun", finish, drop};
    JSValue result = hash(ctx, argv[0], argv[1]);
    if (JS_IsException(result)) return gyre_promise_rejected(ctx);
    operation *self = gyre_allocate(gyre_js_allocator(ctx), sizeof *self);
    *self = (operation){ctx, .result = result};
    gyre_loop_start_io(gyre_js_loop(ctx), GYRE_SOURCE_DOM_MANIPULATION, USUAL_TIME,
                       (gyre_work){&work, self}, NULL);
    return JS_NewPromiseCapability(ctx, self->settlers);
}

/* Engines differ in the tasks and microtasks that a digest takes. */
GYRE_INTERFACE(SubtleCrypto,
    digest = start_digest,
    encrypt = refused(INSTEAD), decrypt = refused(INSTEAD), sign = refused(INSTEAD),
    verify = refused(INSTEAD), generateKey = refused(INSTEAD), deriveKey = refused(INSTEAD),
    deriveBits = refused(INSTEAD), importKey = refused(INSTEAD), exportKey = refused(INSTEAD),
    wrapKey = refused(INSTEAD), unwrapKey = refused(INSTEAD));
