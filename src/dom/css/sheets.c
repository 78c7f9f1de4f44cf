/* CSSOM, #dom-cssstylesheet-cssstylesheet and #dom-documentorshadowroot-adoptedstylesheets. A sheet
 * is only its text, which the picture shows. Its rules are lacking. */
#include "dom/css/layout.h"
#include "dom/css/style.h"
#include "js/inspect/inspect.h"

typedef struct {
    gyre_js_object object;
    JSValue text;
} sheet;

static JSValue construct(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv) {
    if (JS_IsObject(gyre_js_argument(argc, argv, 0)))
        gyre_js_sample(ctx, "the options of a style sheet, which are ignored");
    sheet *self = gyre_js_construct(ctx, target, &gyre_idl_CSSStyleSheet);
    if (!self) return JS_EXCEPTION;
    self->text = JS_NewString(ctx, "");
    return self->object.self;
}

static JSValue replace_now(JSContext *ctx, sheet *self, int argc, JSValueConst *argv) {
    GYRE_STRING(css, argv[0]);
    gyre_js_assign(ctx, &self->text, JS_NewStringLen(ctx, css.bytes, css.length));
    gyre_page *page = gyre_page_of(self->object.ctx);
    gyre_note_css(page, css.bytes);
    gyre_page_changed(page);
    return JS_UNDEFINED;
}

/* The standard parses in parallel, but browsers settle the promise at once. */
static JSValue replace(JSContext *ctx, sheet *self, int argc, JSValueConst *argv) {
    if (JS_IsException(replace_now(ctx, self, argc, argv))) return gyre_promise_rejected(ctx);
    JSValue resolvers[2], promise = JS_NewPromiseCapability(ctx, resolvers);
    JS_FreeValue(ctx, JS_Call(ctx, resolvers[0], JS_UNDEFINED, 1, &self->object.self));
    for (int i = 0; i < 2; i++) JS_FreeValue(ctx, resolvers[i]);
    return promise;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((sheet *)object)->text);
}

GYRE_INTERFACE(CSSStyleSheet,
    .size = sizeof(sheet), .visit = visit,
    replace = replace,
    exact(
        constructor = construct,
        replaceSync = replace_now));

JSValue gyre_adopted_sheets_get(JSContext *ctx, gyre_node *root) {
    JSValue *list = gyre_slot_of(root, GYRE_SLOT_STYLE);
    if (!JS_IsObject(*list)) *list = JS_NewArray(ctx);
    return JS_DupValue(ctx, *list);
}

JSValue gyre_adopted_sheets_set(JSContext *ctx, gyre_node *root, JSValueConst value) {
    uint32_t count;
    GYRE_VALUE(given, gyre_web_to_sequence_of(ctx, value, &gyre_idl_CSSStyleSheet, &count));
    if (JS_IsException(given.value)) return JS_EXCEPTION;
    GYRE_VALUE(list, gyre_adopted_sheets_get(ctx, root));
    if (JS_SetPropertyStr(ctx, list.value, "length", JS_NewInt32(ctx, 0)) < 0) return JS_EXCEPTION;
    for (uint32_t i = 0; i < count; i++)
        JS_DefinePropertyValueUint32(ctx, list.value, i, JS_GetPropertyUint32(ctx, given.value, i),
                                     JS_PROP_C_W_E);
    gyre_page_changed(gyre_page_showing(root));
    return JS_UNDEFINED;
}

void gyre_add_adopted_css(gyre_text *out, const gyre_node *root) {
    JSContext *ctx = gyre_realm_of_node(root);
    for (uint32_t i = 0; root->slots && JS_IsObject(root->slots[GYRE_SLOT_STYLE]); i++) {
        JSPropertyDescriptor item; /* Script may have put a getter there. */
        JSAtom index = JS_NewAtomUInt32(ctx, i);
        if (JS_GetOwnProperty(ctx, &item, root->slots[GYRE_SLOT_STYLE], index) <= 0) return;
        const sheet *each = gyre_js_as(ctx, item.value, &gyre_idl_CSSStyleSheet);
        if (each) gyre_js_add_string(ctx, out, each->text);
        JS_FreeValue(ctx, item.value);
        JS_FreeValue(ctx, item.getter);
        JS_FreeValue(ctx, item.setter);
    }
}
