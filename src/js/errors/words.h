/* The messages of the engine's errors, in V8's words. */
#ifndef GYRE_JS_ERRORS_WORDS_H
#define GYRE_JS_ERRORS_WORDS_H

#include "js/bindings/patching.h"

#define GYRE_STACK_OVERFLOW "Maximum call stack size exceeded"
#define GYRE_SAMPLED_DEPTH "the depth of the stack"

/* Call once, in the frame that failed. A message that is not known to be V8's is sampled when it is
 * first read. `syntax` is the place of a syntax error, or NULL. */
void gyre_reword_error(JSContext *ctx, JSValueConst error, const gyre_engine_place *syntax);

#endif
