/* What the repairs share. docs/engine.md describes the faults. */
#ifndef GYRE_JS_REPAIRS_REPAIRS_H
#define GYRE_JS_REPAIRS_REPAIRS_H

#include "js/agent.h"
#include "js/engine/engine.h"

/* The attributes of built-in methods and of an error's own properties. */
enum { GYRE_UNLISTED = JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE };

/* What the engine parses but then fails to compile. */
#define GYRE_YIELD_IN_HEAD "`yield` in the head of a for-of loop"
#define GYRE_UNDEFINED_LABEL "Undefined label"

void gyre_repair_async_from_sync(JSContext *ctx);
void gyre_repair_async_generators(JSContext *ctx);
void gyre_repair_await(JSContext *ctx);
void gyre_repair_compiler(JSContext *ctx);
void gyre_repair_errors(JSContext *ctx);
void gyre_repair_from_async(JSContext *ctx);
void gyre_repair_locale(JSContext *ctx);
void gyre_repair_stacks(JSContext *ctx);
void gyre_repair_weak_references(JSContext *ctx);
void gyre_repair_zone_name(JSContext *ctx);

/* sort.c defines this in the engine's place. */
void rqsort(void *items, size_t count, size_t size, gyre_engine_comparison *compare, void *context);

/* Call on following V8 where it leaves the standard. `how` is a static sentence. */
void gyre_depart_with_v8(JSContext *ctx, const char *how);

/* For these two, script must not have run yet. */
JSValue gyre_repair_builtin(JSContext *ctx, const char *name);
/* Redirects a method of the prototype of the global `constructor`. */
void gyre_repair_method(JSContext *ctx, const char *constructor, const char *name,
                        JSCFunction *body);

/* Clears the pending exception. */
static inline void gyre_repair_ignore_exception(JSContext *ctx) {
    JS_FreeValue(ctx, gyre_engine_take_exception(ctx));
}

/* Defines a data property without passing the hooks in errors.c. */
void gyre_repair_define(JSContext *ctx, JSValueConst object, JSAtom name, JSValue value);

#endif
