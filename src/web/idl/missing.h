/* What a browser has and gyre lacks. Script that asks for such a thing may act as it would not in a
 * browser, so the user is told, and the run counts as sampled. */
#ifndef GYRE_WEB_IDL_MISSING_H
#define GYRE_WEB_IDL_MISSING_H

#include "js/refusals.h"
#include "web/idl/idl.h"

/* Makes the global object hear of each of `names` that script looks for and it lacks. */
void gyre_web_watch_global(JSContext *ctx, const gyre_js_names *names);
/* Puts a name on the global object and returns true, or returns false if it is not one of its. */
typedef bool gyre_global_builder(JSContext *ctx, const char *name);
/* For what is too costly to make at start-up: `build` is asked before a name counts as missing. */
void gyre_web_offer_globals(JSContext *ctx, gyre_global_builder *build);

/* For a builder: exposes the interface of that name, if it is one of these. */
bool gyre_web_expose_named(JSContext *ctx, const char *name,
                           const gyre_js_interface *const *interfaces, size_t count);

#define gyre_web_note_missing gyre_js_note_missing

/* What to do about a global that only Node has; NULL for any other name. */
const char *gyre_web_advice_for(const char *name);

#endif
