/* What the repairs share. docs/engine.md describes the faults. */
#ifndef GYRE_JS_REPAIRS_REPAIRS_H
#define GYRE_JS_REPAIRS_REPAIRS_H

#include "js/bindings/patching.h"

void gyre_repair_async_from_sync(JSContext *ctx);
void gyre_repair_async_generators(JSContext *ctx);
void gyre_repair_await(JSContext *ctx);
void gyre_repair_compiler(JSContext *ctx);
void gyre_repair_from_async(JSContext *ctx);
void gyre_repair_join(JSContext *ctx);
/* Gives methods of a prototype another body. `names` ends in NULL. */
void gyre_repair_methods(JSContext *ctx, const char *constructor, const char *const *names,
                         JSCFunctionMagic *body);
void gyre_repair_locale(JSContext *ctx);
JSValue gyre_js_intl(JSContext *ctx); /* The realm's Intl. May throw. */
void gyre_repair_weak_references(JSContext *ctx);
void gyre_repair_zone_name(JSContext *ctx);

/* sort.c defines this in the engine's place. */
void rqsort(void *items, size_t count, size_t size, gyre_engine_comparison *compare, void *context);

/* Call on following V8 where it leaves the standard. `how` is a static sentence. */
void gyre_depart_with_v8(JSContext *ctx, const char *how);

#endif
