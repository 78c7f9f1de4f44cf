/* The `stack` of errors, as V8 writes it. */
#ifndef GYRE_JS_ERRORS_STACK_H
#define GYRE_JS_ERRORS_STACK_H

#include "js/bindings/patching.h"
#include "syntax/lines.h"

/* Gives a new error its stack. `syntax` is the place of a syntax error, or NULL. Runs no script. */
void gyre_capture_stack(JSContext *ctx, JSValueConst error, const gyre_engine_place *syntax);

/* With its stack. Without a prototype, it is a plain Error. */
JSValue gyre_make_error(JSContext *ctx, JSValueConst prototype, const char *message, size_t length);

/* An own data property of an ordinary object, or undefined. Runs no script. */
JSValue gyre_own_value(JSContext *ctx, JSValueConst object, JSAtom name);

/* thrown.c: an error that stands in for `value` if that was the last other value thrown, or else
 * `value` itself. */
JSValueConst gyre_stack_bearer(JSContext *ctx, JSValueConst value);
/* Call when `error` has been given its stack. */
void gyre_finish_throw(JSContext *ctx, JSValueConst error);

/* entered_loop.c: the loop whose head an interrupted frame has just jumped back to, if any. */
bool gyre_find_entered_loop(JSContext *ctx, const gyre_engine_frame *frame,
                            gyre_position *position);

/* What the engine parses but then fails to compile. */
#define GYRE_YIELD_IN_HEAD "`yield` in the head of a for-of loop"
#define GYRE_UNDEFINED_LABEL "Undefined label"

void gyre_repair_errors(JSContext *ctx);
void gyre_repair_stacks(JSContext *ctx);

#endif
