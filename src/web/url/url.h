/* The URL Standard. The interfaces are tables like any other; whatwg-url, loaded into the library
 * realm at first use, does the work behind them. */
#ifndef GYRE_WEB_URL_URL_H
#define GYRE_WEB_URL_URL_H

#include "web/idl/idl.h"

void gyre_web_install_url(JSContext *ctx);

/* Parses `input` against `base`, which may be NULL, and adds the result to `out`. False, with no
 * exception pending, if either is not a URL. */
bool gyre_web_resolve_url(JSContext *ctx, gyre_text *out, const char *input, const char *base);
/* An attribute of `new URL(input)`, such as "origin". Throws if `input` is not a URL. */
JSValue gyre_web_url_part(JSContext *ctx, JSValueConst input, const char *name);

/* Static methods of URL, which the File API adds (web/fetch/blob.c). */
JSValue gyre_web_create_object_url(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv);
JSValue gyre_web_revoke_object_url(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv);

/* For the url*.c files alone. */

/* The library's constructor of that name, or JS_EXCEPTION. */
JSValue gyre_web_url_class(JSContext *ctx, const char *name);
/* Calls a method of one of the library's objects with up to two arguments made strings, except
 * that an undefined one past the `required` stays so. */
JSValue gyre_web_url_invoke(JSContext *ctx, JSValueConst inner, const char *method, int required,
                            int argc, JSValueConst *argv);

JSValue gyre_web_wrap_search_params(JSContext *ctx, JSValue inner);

#endif
