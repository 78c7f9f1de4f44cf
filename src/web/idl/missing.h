/* What a browser has and gyre lacks. Script that asks for such a thing may act as it would not in a
 * browser, so the user is told, and the run counts as sampled. */
#ifndef GYRE_WEB_IDL_MISSING_H
#define GYRE_WEB_IDL_MISSING_H

#include "web/idl/idl.h"

/* Puts a watcher behind `prototype`, in the global's chain. It sees only the names that the global
 * lacks, so whatever is defined there stops being missing. */
void gyre_web_install_missing(JSContext *ctx, JSValueConst prototype);
void gyre_web_install_missing_in_worker(JSContext *ctx, JSValueConst prototype);
/* Call when script listens on a window. An event counts as real once the window has its handler. */
void gyre_web_note_if_unfired(JSContext *ctx, gyre_name type);
/* Marks the run as sampled, and notes "WHAT is not provided by gyre: INSTEAD". */
void gyre_web_note_missing(JSContext *ctx, const char *what, const char *instead);

void gyre_web_note_lacking(JSContext *ctx, const char *owner, const char *member);
/* lacking.c: for the `on_miss` of an interface. */
void gyre_web_note_if_lacking(gyre_js_object *object, const char *name);
/* Each name in `names` has a space on both sides. */
bool gyre_web_is_listed(const char *names, const char *name, size_t length);

/* What to do about a global that only Node has; NULL for any other name. */
const char *gyre_web_advice_for(const char *name);

#endif
