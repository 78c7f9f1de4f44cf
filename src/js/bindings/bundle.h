/* JavaScript libraries that cmake/bundles.cmake has compiled into the binary. They do not pass
 * through the rewriter, so the bundler lowers `for await` itself. */
#ifndef GYRE_JS_BINDINGS_BUNDLE_H
#define GYRE_JS_BINDINGS_BUNDLE_H

#include "js/js.h"

typedef struct gyre_bundle {
    const char *name;
    const uint8_t *bytecode;
    const uint32_t *size;
    const struct gyre_bundle *const *needs; /* What require("gyre:NAME") may load, then NULL. */
    JSValue (*make)(JSContext *ctx); /* If set, C makes the exports and there is no bytecode. */
} gyre_bundle;

/* Defines `NAME_bundle`. `needs` may be NULL. */
#define GYRE_BUNDLE(name, needs) \
    extern const uint8_t gyre_##name##_bytecode[]; \
    extern const uint32_t gyre_##name##_bytecode_size; \
    static const gyre_bundle name##_bundle = {"gyre:" #name, gyre_##name##_bytecode, \
                                              &gyre_##name##_bytecode_size, needs}

/* The exports of a bundle, which runs in this realm at the first call. May be JS_EXCEPTION. */
JSValueConst gyre_js_bundle(JSContext *ctx, const gyre_bundle *bundle);

/* A realm that the program in `ctx` cannot reach, made at the first call. A bundle run there is
 * safe from whatever the program does to globals and prototypes, as long as only primitives pass
 * between the two. */
JSContext *gyre_js_library_realm(JSContext *ctx);

#endif
