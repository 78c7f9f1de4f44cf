/* In every browser's engine, an array that is already being joined gives the empty string. */
#include "js/repairs/repairs.h"

typedef struct joining {
    const struct joining *outer;
    JSValueConst array;
} joining;

/* It points into the stack, and so is NULL between turns. */
static const joining **innermost(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(const joining *)};
    return gyre_js_agent_state(ctx, &type);
}

static JSValue join(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                    int for_locale) {
    const joining **top = innermost(ctx), own = {*top, self};
    for (const joining *each = own.outer; each && JS_IsObject(self); each = each->outer)
        if (JS_StrictEq(ctx, each->array, self)) return JS_NewString(ctx, "");
    *top = &own;
    JSValue text = js_array_join(ctx, self, argc, argv, for_locale);
    *top = own.outer;
    return text;
}

void gyre_repair_join(JSContext *ctx) {
    gyre_repair_methods(ctx, "Array", (const char *[]){"join", "toLocaleString", NULL}, join);
}
