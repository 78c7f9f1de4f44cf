/* Modules that gyre supplies in the place of packages, such as a test framework's. */
#ifndef GYRE_JS_MODULES_PROVIDED_H
#define GYRE_JS_MODULES_PROVIDED_H

#include "js/js.h"

#define GYRE_PROVIDED_PREFIX "gyre:"

/* `modules` has no prototype, and holds the exports of each under its specifier. */
void gyre_js_provide_modules(JSContext *ctx, JSValue modules);
/* Whether there are any, as in a test file. */
bool gyre_js_provides_modules(JSContext *ctx);
/* The exports, or undefined. */
JSValue gyre_js_provided_exports(JSContext *ctx, const char *specifier);
/* The same as an ES module, for a name that is the prefix and a specifier. NULL for any other. */
JSModuleDef *gyre_js_provided_module(JSContext *ctx, const char *name);

#endif
