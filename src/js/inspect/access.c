/* Reading objects on an inspector's behalf. */
#include "js/inspect/inspector.h"

static void find_atoms(JSContext *ctx, void *state) {
    inspect_atoms *atoms = state;
    atoms->to_primitive = gyre_js_well_known_symbol(ctx, GYRE_SYMBOL_TO_PRIMITIVE);
    atoms->tag = gyre_js_well_known_symbol(ctx, GYRE_SYMBOL_TO_STRING_TAG);

    JSValue description = JS_NewString(ctx, "nodejs.util.inspect.custom");
    JSValue custom = js_symbol_for(ctx, JS_UNDEFINED, 1, &description);
    atoms->custom = JS_ValueToAtom(ctx, custom);
    JS_FreeValue(ctx, custom);
    JS_FreeValue(ctx, description);

    atoms->constructor = JS_NewAtom(ctx, "constructor");
    atoms->name = JS_NewAtom(ctx, "name");
    atoms->length = JS_NewAtom(ctx, "length");
}

/* The others are built into the engine, and not counted. */
static void free_atoms(JSContext *ctx, void *state) {
    JS_FreeAtom(ctx, ((inspect_atoms *)state)->custom);
}

const inspect_atoms *gyre_inspect_atoms(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(inspect_atoms), find_atoms, free_atoms};
    return gyre_js_state(ctx, &type);
}

JSValueConst gyre_inspect_hold(inspector *in, JSValue value) {
    if (JS_IsException(value)) {
        in->failed = true;
        return JS_UNDEFINED;
    }
    if (JS_VALUE_HAS_REF_COUNT(value)) GYRE_PUSH(in->allocator, &in->held, value);
    return value;
}

JSValueConst gyre_inspect_get(inspector *in, JSValueConst object, JSAtom key) {
    return in->failed ? JS_UNDEFINED : gyre_inspect_hold(in, JS_GetProperty(in->ctx, object, key));
}

static void forgive(inspector *in) {
    JS_FreeValue(in->ctx, JS_GetException(in->ctx));
    in->failed = false;
}

JSValueConst gyre_inspect_try(inspector *in, JSValueConst object, JSAtom key) {
    if (in->failed) return JS_UNDEFINED;
    JSValueConst value = gyre_inspect_get(in, object, key);
    if (in->failed) forgive(in);
    return value;
}

JSAtom gyre_inspect_key(inspector *in, const char *name) {
    JSAtom key = JS_NewAtom(in->ctx, name);
    gyre_inspect_hold(in, JS_AtomToValue(in->ctx, key)); /* An atom and its string share a count. */
    JS_FreeAtom(in->ctx, key);
    return key;
}

bool gyre_inspect_own(inspector *in, JSValueConst object, JSAtom key, JSPropertyDescriptor *out) {
    int found = in->failed ? 0 : JS_GetOwnProperty(in->ctx, out, object, key);
    if (found < 0) in->failed = true;
    if (found > 0 && out) {
        gyre_inspect_hold(in, out->value);
        gyre_inspect_hold(in, out->getter);
        gyre_inspect_hold(in, out->setter);
    }
    return found > 0;
}

/* Looks through proxies, whose traps could make the chain endless. */
JSValueConst gyre_inspect_prototype(inspector *in, JSValueConst object) {
    JSValueConst handler, prototype = gyre_inspect_hold(in, JS_GetPrototype(in->ctx, object));
    while (gyre_js_class(prototype) == GYRE_CLASS_PROXY)
        if (!gyre_js_proxy_parts(prototype, &prototype, &handler)) return JS_NULL;
    return prototype;
}

bool gyre_inspect_inherits(inspector *in, JSValueConst object, gyre_class from) {
    JSValueConst wanted = gyre_inspect_hold(in, JS_GetClassProto(in->ctx, from));
    for (int i = 0; i < MAX_PROTOTYPES && JS_IsObject(object); i++) {
        object = gyre_inspect_prototype(in, object);
        if (JS_StrictEq(in->ctx, object, wanted)) return true;
    }
    return false;
}

const char *gyre_inspect_string(inspector *in, JSValueConst value) {
    const char *string = in->failed ? NULL : JS_ToCString(in->ctx, value);
    if (string)
        GYRE_PUSH(in->allocator, &in->held_strings, string);
    else
        in->failed = true;
    return string ? string : "";
}

/* Whether it belongs to one of the language's own constructors. */
bool gyre_inspect_is_builtin_prototype(inspector *in, JSValueConst prototype) {
    JSPropertyDescriptor own;
    if (!gyre_inspect_own(in, prototype, in->atoms->constructor, &own)) return false;
    if (gyre_js_class(own.value) != GYRE_CLASS_NATIVE_FUNCTION) return false;
    /* Web IDL makes members enumerable; the language never does. */
    JSPropertyEnum *keys;
    uint32_t count;
    int flags = JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY;
    if (JS_GetOwnPropertyNames(in->ctx, &keys, &count, prototype, flags) < 0) {
        in->failed = true;
        return false;
    }
    JS_FreePropertyEnum(in->ctx, keys, count);
    return count == 0;
}
