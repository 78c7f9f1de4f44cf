/* Reads an expression backwards from where the engine says that it is. This is
 * no parser: it serves only columns and wording, and gives up on anything unusual. */
#ifndef GYRE_JS_ERRORS_CALLEE_H
#define GYRE_JS_ERRORS_CALLEE_H

#include "base/text.h"

/* The offset that V8 gives for the operation that the engine places at `offset`. */
size_t gyre_v8_offset(const char *text, size_t offset);

typedef enum { GYRE_NOT_NAMED, GYRE_NAMED_ROUGHLY, GYRE_NAMED_AS_IN_V8 } gyre_naming;

/* Adds a message such as "a.b(...).c is not a function". */
gyre_naming gyre_add_not_callable(gyre_text *out, const char *text, size_t parenthesis);
/* Adds V8's whole message for the operand of a for-of loop or of an array's spread, whose last part
 * the engine places at `offset`. `next` is the engine's next place, or 0. False if in doubt. */
bool gyre_add_not_iterable(gyre_text *out, const char *text, size_t offset, size_t next);

#endif
