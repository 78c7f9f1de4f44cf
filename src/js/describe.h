/* The agents' part of a state. */
#ifndef GYRE_JS_DESCRIBE_H
#define GYRE_JS_DESCRIBE_H

#include "js/engine/contents.h"

/* After gyre_contents_begin: names every runtime and realm, lets each API say what of its state is
 * to be left out, and last adds the roots. False if the state cannot be described. */
bool gyre_js_describe(JSContext *ctx, gyre_contents *contents, gyre_describe_object *describe);
/* Interns strings and may veil promises, unless script could tell that things then live longer. */
void gyre_js_prepare_for_base(JSContext *ctx, bool may_veil);

#endif
