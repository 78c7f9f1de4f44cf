/* Members of elements and documents that gyre lacks. Each is undefined and leaves a note. */
#include "dom/elements.h"
#include "web/missing.h"

#define ROW(name) #name,
static const char *const names[] = {GYRE_LACKING_MEMBERS(ROW)};

JSValue gyre_lacking_get(JSContext *ctx, JSValueConst self, int which) {
    gyre_web_note_missing(ctx, names[which], "use attributes and the general DOM methods");
    return JS_UNDEFINED;
}

/* Most stand for an attribute, and frameworks set whichever property they find. */
JSValue gyre_lacking_set(JSContext *ctx, JSValueConst self, JSValueConst value, int which) {
    gyre_lacking_get(ctx, self, which);
    gyre_node *element = gyre_js_as(ctx, self, &gyre_element_interface);
    if (!element || JS_IsObject(value)) return JS_UNDEFINED;
    GYRE_TEXT(name);
    GYRE_STRING(text, value);
    gyre_add_lower(&name, names[which], strlen(names[which]));
    gyre_set_attribute(element, name.bytes, text.bytes);
    return JS_UNDEFINED;
}
