/* The `stack` of errors, as V8 writes it. */
#ifndef GYRE_JS_REPAIRS_STACK_H
#define GYRE_JS_REPAIRS_STACK_H

#include "js/repairs/repairs.h"

/* Gives a new error its stack. `syntax` is the place of a syntax error, or NULL. Runs no script. */
void gyre_capture_stack(JSContext *ctx, JSValueConst error, const gyre_engine_place *syntax);

/* An own data property of an ordinary object, or undefined. Runs no script. */
JSValue gyre_own_value(JSContext *ctx, JSValueConst object, JSAtom name);

#endif
