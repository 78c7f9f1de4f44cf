/* What gyre does not provide. That is its own failure, and never the program's. */
#ifndef GYRE_JS_REFUSALS_H
#define GYRE_JS_REFUSALS_H

#include "js/js.h"

/* An error that says this, wherever it ends up, is a refusal. */
#define GYRE_NOT_PROVIDED " is not provided by gyre"

/* Marks the run as sampled, and notes "WHAT is not provided by gyre: INSTEAD". */
void gyre_js_note_missing(JSContext *ctx, const char *what, const char *instead);
/* The same for a property that script is about to find absent. If the engine then throws for want
 * of it, that error becomes a refusal. `owner` is NULL for a global. */
void gyre_js_note_absent(JSContext *ctx, const char *owner, const char *name);
void gyre_js_note_incomplete_list(JSContext *ctx); /* Of an object's properties. */
/* For an error that the engine has made: the refusal's words if the last absence caused it. */
bool gyre_js_blame_absence(JSContext *ctx, const char *message, gyre_text *out);
/* Call when the program may assert that something throws. From then on a refusal fails the run
 * even if it is caught. */
void gyre_js_expect_assertions(JSContext *ctx);
void gyre_js_forgive_refusals(JSContext *ctx); /* Those so far were not the present test's. */
/* Call for each uncaught error, and once the run is over. */
void gyre_js_see_failure(JSContext *ctx, const char *summary);
void gyre_js_report_hidden_refusal(JSContext *ctx, gyre_sink *sink);
/* 1 as one of gyre's own libraries starts to load, whose feature tests are not the program's, and
 * -1 when it has. */
void gyre_js_ignore_absences(JSContext *ctx, int change);
bool gyre_js_ignores_absences(JSContext *ctx);

#endif
