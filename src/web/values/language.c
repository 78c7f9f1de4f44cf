/* The parts of ECMAScript that V8 has and the engine lacks. Each is added, or noted when read. */
#include "js/bindings/bundle.h"
#include "js/repairs/repairs.h"
#include "web/idl/missing.h"
#include "web/values/values.h"

GYRE_BUNDLE(bytes, NULL);

typedef struct {
    const char *owner, *name;
    bool is_on_prototype;
} member;

static const member byte_methods[] = {{"Uint8Array", "fromBase64"},
                                      {"Uint8Array", "fromHex"},
                                      {"Uint8Array", "toBase64", true},
                                      {"Uint8Array", "toHex", true}};

static const member lacking[] = {GYRE_LACKING_BUILT_INS};

static JSValue call_byte_method(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                                int which) {
    JSValueConst glue = gyre_js_bundle(ctx, &bytes_bundle);
    if (JS_IsException(glue)) return JS_EXCEPTION;
    JSValue function = JS_GetPropertyStr(ctx, glue, byte_methods[which].name);
    JSValueConst arguments[] = {self, gyre_js_argument(argc, argv, 0),
                                gyre_js_argument(argc, argv, 1)};
    JSValue result = JS_Call(ctx, function, JS_UNDEFINED, GYRE_COUNT(arguments), arguments);
    JS_FreeValue(ctx, function);
    return result;
}

/* A getter and a setter, so that a polyfill can take the place. */
static JSValue access_lacking(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                              int which) {
    const member *asked = &lacking[which];
    if (!argc) gyre_js_note_absent(ctx, asked->owner, asked->name);
    if (argc && JS_DefinePropertyValueStr(ctx, self, asked->name, JS_DupValue(ctx, argv[0]),
                                          JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE) < 0)
        return JS_EXCEPTION;
    return JS_UNDEFINED;
}

static JSValue holder_of(JSContext *ctx, const member *each) {
    JSValue holder = JS_GetPropertyStr(ctx, gyre_js_global(ctx), each->owner);
    if (each->is_on_prototype)
        gyre_js_assign(ctx, &holder, JS_GetPropertyStr(ctx, holder, "prototype"));
    return holder;
}

static const char *const symbols[] = {"Symbol.dispose", "Symbol.asyncDispose"};

static void make_symbols(JSContext *ctx, void *state) {
    JSValue maker = JS_GetPropertyStr(ctx, gyre_js_global(ctx), "Symbol");
    for (size_t i = 0; i < GYRE_COUNT(symbols); i++) {
        JSValue description = JS_NewString(ctx, symbols[i]);
        ((JSValue *)state)[i] = JS_Call(ctx, maker, JS_UNDEFINED, 1, &description);
        JS_FreeValue(ctx, description);
    }
    JS_FreeValue(ctx, maker);
}

static void free_symbols(JSContext *ctx, void *state) {
    for (size_t i = 0; i < GYRE_COUNT(symbols); i++) JS_FreeValue(ctx, ((JSValue *)state)[i]);
}

static const JSValue *symbols_of(JSContext *ctx) {
    static const gyre_js_state_type type = {GYRE_COUNT(symbols) * sizeof(JSValue), make_symbols,
                                            free_symbols};
    return gyre_js_agent_state(ctx, &type);
}

JSValueConst gyre_web_dispose_symbol(JSContext *ctx) {
    return symbols_of(ctx)[0];
}

static void add_disposal_symbols(JSContext *ctx) {
    JSValue holder = JS_GetPropertyStr(ctx, gyre_js_global(ctx), "Symbol");
    for (size_t i = 0; i < GYRE_COUNT(symbols); i++)
        JS_DefinePropertyValueStr(ctx, holder, symbols[i] + strlen("Symbol."),
                                  JS_DupValue(ctx, symbols_of(ctx)[i]), 0);
    JS_FreeValue(ctx, holder);
}

/* A getter and a setter, which give way to the value. */
static JSValue access_intl(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    JSValue value = argc ? JS_DupValue(ctx, argv[0]) : gyre_js_intl(ctx);
    if (!JS_IsException(value))
        JS_DefinePropertyValueStr(ctx, gyre_js_global(ctx), "Intl", JS_DupValue(ctx, value),
                                  JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    return value;
}

static void add_intl(JSContext *ctx) {
    JSAtom name = JS_NewAtom(ctx, "Intl");
    JSValue access = JS_NewCFunction(ctx, access_intl, "", 0);
    JS_DefinePropertyGetSet(ctx, gyre_js_global(ctx), name, JS_DupValue(ctx, access), access,
                            JS_PROP_CONFIGURABLE);
    JS_FreeAtom(ctx, name);
}

void gyre_web_install_language(JSContext *ctx) {
    add_intl(ctx);
    add_disposal_symbols(ctx);
    for (int i = 0; i < (int)GYRE_COUNT(byte_methods); i++) {
        const member *each = &byte_methods[i];
        JSValue holder = holder_of(ctx, each);
        JS_DefinePropertyValueStr(ctx, holder, each->name,
                                  JS_NewCFunctionMagic(ctx, call_byte_method, each->name,
                                                       !each->is_on_prototype,
                                                       JS_CFUNC_generic_magic, i),
                                  JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
        JS_FreeValue(ctx, holder);
    }
    for (int i = 0; i < (int)GYRE_COUNT(lacking); i++) {
        JSValue holder = holder_of(ctx, &lacking[i]);
        JSAtom name = JS_NewAtom(ctx, lacking[i].name);
        if (!JS_GetOwnProperty(ctx, NULL, holder, name)) { /* Or else gyre has added it. */
            JSValue access =
                JS_NewCFunctionMagic(ctx, access_lacking, "", 0, JS_CFUNC_generic_magic, i);
            JS_DefinePropertyGetSet(ctx, holder, name, JS_DupValue(ctx, access), access,
                                    JS_PROP_CONFIGURABLE);
        }
        JS_FreeAtom(ctx, name);
        JS_FreeValue(ctx, holder);
    }
}
