/* The engine's time to compile a scope grows with the square of its declarations, and it allows
 * 65,535. So a script with very many is compiled in parts, and a module's are put in nested
 * functions as far as nothing could tell. */
#ifndef GYRE_JS_REPAIRS_MANY_DECLARATIONS_H
#define GYRE_JS_REPAIRS_MANY_DECLARATIONS_H

#include "js/js.h"

/* Takes what __JS_EvalInternal does, for a script or a module. Undefined if there is no need. A
 * script that is only compiled comes back as an array, for gyre_js_run_compiled. */
JSValue gyre_compile_many_declarations(JSContext *ctx, const char *text, size_t length,
                                       const char *file, int flags);

#endif
