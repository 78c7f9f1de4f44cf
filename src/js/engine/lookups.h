/* What it takes to hear of the names that script looks for in vain. */
#ifndef GYRE_JS_ENGINE_LOOKUPS_H
#define GYRE_JS_ENGINE_LOOKUPS_H

#include <quickjs.h>

/* Makes `object`, which is a global object or a native function, consult `methods` for what it
 * lacks. All such objects of one class must be given the same methods. */
void gyre_engine_make_exotic(JSContext *ctx, JSValueConst object,
                             const JSClassExoticMethods *methods);
/* A key's text, borrowed. NULL for a symbol, an index or a name outside Latin-1. */
const char *gyre_engine_key_text(JSContext *ctx, JSAtom key);
/* The next name that a compiled script declares with `var`, borrowed; or else JS_ATOM_NULL.
 * `*at` starts at 0. */
JSAtom gyre_engine_next_global_var(JSValueConst compiled, int *at);
/* Makes a function of a compiled script, which it takes over, and declares its globals. */
JSValue js_closure(JSContext *ctx, JSValue compiled, void *captured, void *frame, int is_script);

#endif
