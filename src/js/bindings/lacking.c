/* The members that the IDL gives an interface and gyre lacks. Each is absent, so that a feature
 * test finds the program's fallback, but any look for one is noted. */
#include "js/bindings/lacking.h"

#include "js/engine/lookups.h"
#include "js/refusals.h"

#include <ctype.h>
#include <pthread.h>

static JSClassID prototype_class; /* Its opaque value is the interface. */

static bool is_inherited(JSContext *ctx, JSValueConst object, JSAtom key) {
    JSValue above = JS_GetPrototype(ctx, object);
    bool found = JS_IsObject(above) && JS_HasProperty(ctx, above, key) > 0;
    JS_FreeValue(ctx, above);
    return found;
}

bool gyre_js_has_vendor_prefix(const char *name) {
    if (name[0] == 'o' && name[1] == 'n') name += 2;
    switch (*name | ' ') {
    case 'w': return !strncasecmp(name, "webkit", 6) && name[6];
    case 'm': return !strncasecmp(name, "moz", 3) && isupper(name[3] & 127);
    default: return false;
    }
}

/* The engine asks on its way up the chain, for a get, a set, `in` and a descriptor alike. */
static int find_member(JSContext *ctx, JSPropertyDescriptor *out, JSValueConst prototype,
                       JSAtom key) {
    const gyre_js_interface *interface = JS_GetOpaque(prototype, prototype_class);
    const char *name = gyre_engine_key_text(ctx, key);
    if (!name) return false;
    if (interface->on_miss) interface->on_miss(ctx, name);
    if ((gyre_js_find_name(&interface->lacking, name) || gyre_js_has_vendor_prefix(name)) &&
        !is_inherited(ctx, prototype, key))
        gyre_js_note_absent(ctx, interface->name, name);
    return false;
}

static int find_static(JSContext *ctx, JSPropertyDescriptor *out, JSValueConst constructor,
                       JSAtom key) {
    JSValue prototype = JS_GetPropertyStr(ctx, constructor, "prototype");
    const gyre_js_interface *interface = JS_GetOpaque(prototype, prototype_class);
    JS_FreeValue(ctx, prototype);
    const char *name = gyre_engine_key_text(ctx, key);
    if (name && gyre_js_find_name(&interface->lacking_statics, name))
        gyre_js_note_absent(ctx, interface->name, name);
    return false;
}

int gyre_js_list_incomplete(JSContext *ctx, JSPropertyEnum **keys, uint32_t *count,
                            JSValueConst object) {
    gyre_js_note_incomplete_list(ctx);
    *keys = NULL;
    *count = 0;
    return 0;
}

static void claim_class_id(void) {
    JS_NewClassID(&prototype_class);
}

void gyre_js_register_lacking_class(JSRuntime *runtime) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static JSClassExoticMethods methods = {find_member, gyre_js_list_incomplete};
    pthread_once(&once, claim_class_id);
    JS_NewClass(runtime, prototype_class, &(JSClassDef){"Object", .exotic = &methods});
}

JSValue gyre_js_new_prototype(JSContext *ctx, const gyre_js_interface *interface,
                              JSValueConst parent) {
    if (!interface->lacking.text && !interface->lacking_statics.text && !interface->on_miss)
        return JS_NewObjectProto(ctx, parent);
    JSValue prototype = JS_NewObjectProtoClass(ctx, parent, prototype_class);
    JS_SetOpaque(prototype, (void *)interface);
    return prototype;
}

void gyre_js_watch_statics(JSContext *ctx, const gyre_js_interface *interface,
                           JSValueConst constructor) {
    static const JSClassExoticMethods methods = {find_static, gyre_js_list_incomplete};
    if (interface->lacking_statics.text) gyre_engine_make_exotic(ctx, constructor, &methods);
}

bool gyre_js_is_unmodelled(const gyre_js_interface *interface, const char *attribute) {
    while (interface && !gyre_js_find_name(&interface->unmodelled, attribute))
        interface = interface->parent;
    return interface;
}
