/* Reads a call backwards from its parenthesis, which is where the engine says that it is. This is
 * no parser: it serves only columns and wording, and gives up on anything unusual. */
#ifndef GYRE_JS_ERRORS_CALLEE_H
#define GYRE_JS_ERRORS_CALLEE_H

#include "base/text.h"

/* The offset that V8 gives for the operation that the engine places at `offset`. */
size_t gyre_v8_offset(const char *text, size_t offset);
/* Adds the name by which V8 knows the callee, such as "a.b(...).c". False if it cannot tell. */
bool gyre_add_callee(gyre_text *out, const char *text, size_t parenthesis);

#endif
