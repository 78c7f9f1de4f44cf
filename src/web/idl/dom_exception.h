/* Web IDL, #idl-DOMException */
#ifndef GYRE_WEB_IDL_DOM_EXCEPTION_H
#define GYRE_WEB_IDL_DOM_EXCEPTION_H

#include "web/idl/idl.h"

void gyre_web_install_dom_exception(JSContext *ctx);

/* `name` is such as "AbortError". The name "QuotaExceededError" gives that subclass. */
JSValue gyre_web_dom_exception(JSContext *ctx, const char *name, const char *message);
/* The same with words that are known. Browsers differ, so only Node's are not sampled. */
JSValue gyre_web_known_exception(JSContext *ctx, const char *name, const char *in_chromium,
                                 const char *on_node);
/* Throws a new one, and returns JS_EXCEPTION. */
JSValue gyre_web_throw(JSContext *ctx, const char *name, const char *format, ...) GYRE_PRINTF(3, 4);

/* For structured clone. The fields are primitives, and the second function takes them over. */
enum { GYRE_EXCEPTION_FIELDS = 4 };
const JSValue *gyre_web_exception_fields(const gyre_js_object *object);
JSValue gyre_web_restore_exception(JSContext *ctx, const gyre_js_interface *interface,
                                   const JSValue *fields, JSValue stack);

#endif
