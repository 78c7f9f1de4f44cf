/* Changing the engine's built-in objects. */
#ifndef GYRE_JS_BINDINGS_PATCHING_H
#define GYRE_JS_BINDINGS_PATCHING_H

#include "js/agent.h"
#include "js/bindings/binding.h"
#include "js/engine/engine.h"

/* The attributes of built-in methods and of an error's own properties. */
enum { GYRE_UNLISTED = JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE };

/* For these two, script must not have run yet. */
JSValue gyre_repair_builtin(JSContext *ctx, const char *name);
/* Redirects a method of the prototype of the global `constructor`. */
void gyre_repair_method(JSContext *ctx, const char *constructor, const char *name,
                        JSCFunction *body);

/* Clears the pending exception. */
static inline void gyre_repair_ignore_exception(JSContext *ctx) {
    JS_FreeValue(ctx, gyre_engine_take_exception(ctx));
}

/* Defines a data property without passing the hooks in errors/construction.c. */
void gyre_repair_define(JSContext *ctx, JSValueConst object, JSAtom name, JSValue value);

#endif
