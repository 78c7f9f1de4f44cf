/* Names that Node has and gyre lacks. None is silently undefined. */
#include "js/refusals.h"
#include "node/parts.h"

#define INSTEAD "use --host live, which runs the real Node"

/* The data of these two are the owner's name, with its dot, and the member's. */
static gyre_text full_name(JSContext *ctx, const JSValue *data) {
    gyre_text text = {gyre_js_allocator(ctx)};
    for (int i = 0; i < 2; i++) {
        const char *part = JS_ToCString(ctx, data[i]);
        gyre_text_add_string(&text, part);
        JS_FreeCString(ctx, part);
    }
    return text;
}

static JSValue refuse_call(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                           int magic, JSValue *data) {
    gyre_text name = full_name(ctx, data);
    JSValue result = gyre_js_refuse(ctx, name.bytes, INSTEAD);
    gyre_text_free(&name);
    return result;
}

/* A getter and a setter, so that a polyfill can take the place. */
static JSValue access_lacking(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                              int magic, JSValue *data) {
    if (argc) {
        JSAtom key = JS_ValueToAtom(ctx, data[1]);
        int status =
            JS_DefinePropertyValue(ctx, self, key, JS_DupValue(ctx, argv[0]), JS_PROP_C_W_E);
        JS_FreeAtom(ctx, key);
        return status < 0 ? JS_EXCEPTION : JS_UNDEFINED;
    }
    gyre_text name = full_name(ctx, data);
    gyre_js_note_absent(ctx, NULL, name.bytes);
    gyre_text_free(&name);
    return JS_UNDEFINED;
}

static void add_lacking(JSContext *ctx, JSValueConst holder, JSValueConst owner, JSAtom key,
                        bool is_function) {
    JSValue data[] = {owner, JS_AtomToString(ctx, key)};
    JSValue function =
        JS_NewCFunctionData(ctx, is_function ? refuse_call : access_lacking, 0, 0, 2, data);
    JS_FreeValue(ctx, data[1]);
    if (!is_function) {
        JS_DefinePropertyGetSet(ctx, holder, key, JS_DupValue(ctx, function), function,
                                JS_PROP_CONFIGURABLE);
        return;
    }
    JS_SetConstructorBit(ctx, function, true);
    JS_DefinePropertyValueStr(ctx, function, "prototype", JS_NewObject(ctx), JS_PROP_WRITABLE);
    JS_DefinePropertyValue(ctx, holder, key, function, JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
}

void gyre_node_complete(JSContext *ctx, JSValueConst holder, const char *owner, const char *names) {
    JSValue prefix = JS_NewString(ctx, owner);
    gyre_js_ignore_absences(ctx, 1);
    for (const char *at = names; *at; at = strchr(at, ' ') + 1) {
        size_t length = strcspn(at, "( ");
        JSAtom key = JS_NewAtomLen(ctx, at, length);
        if (!JS_HasProperty(ctx, holder, key))
            add_lacking(ctx, holder, prefix, key, at[length] == '(');
        JS_FreeAtom(ctx, key);
    }
    gyre_js_ignore_absences(ctx, -1);
    JS_FreeValue(ctx, prefix);
}

/* complete(holder, owner, names) returns the holder. */
static JSValue complete(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    const char *owner = JS_ToCString(ctx, argv[1]), *names = JS_ToCString(ctx, argv[2]);
    gyre_node_complete(ctx, argv[0], owner, names);
    JS_FreeCString(ctx, owner);
    JS_FreeCString(ctx, names);
    return JS_DupValue(ctx, argv[0]);
}

static JSValue ignore_absences(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_ignore_absences(ctx, JS_VALUE_GET_INT(argv[0]));
    return JS_UNDEFINED;
}

static JSValue expect_assertions(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_expect_assertions(ctx);
    return JS_UNDEFINED;
}

void gyre_node_add_name_natives(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        GYRE_JS_METHOD("complete", 3, complete),
        GYRE_JS_METHOD("ignoreAbsences", 1, ignore_absences),
        GYRE_JS_METHOD("expectAssertions", 0, expect_assertions),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, GYRE_COUNT(functions));
}
