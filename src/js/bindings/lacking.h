#ifndef GYRE_JS_BINDINGS_LACKING_H
#define GYRE_JS_BINDINGS_LACKING_H

#include "js/bindings/binding.h"

void gyre_js_register_lacking_class(JSRuntime *runtime);
JSValue gyre_js_new_prototype(JSContext *ctx, const gyre_js_interface *interface,
                              JSValueConst parent);
/* Call once the constructor has its prototype. */
void gyre_js_watch_statics(JSContext *ctx, const gyre_js_interface *interface,
                           JSValueConst constructor);
/* The `get_own_property_names` of an object that lacks some: it adds none, and samples. */
int gyre_js_list_incomplete(JSContext *ctx, JSPropertyEnum **keys, uint32_t *count,
                            JSValueConst object);
/* No standard lists such names, and each browser has its own. */
bool gyre_js_has_vendor_prefix(const char *name);
/* Whether the IDL gives the interface or an ancestor this attribute or event handler, in lower
 * case, and no table says that it is exact or inert. */
bool gyre_js_is_unmodelled(const gyre_js_interface *interface, const char *attribute);

#endif
