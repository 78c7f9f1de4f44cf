#include "web/workers/navigator.h"

#define APP_VERSION "5.0 (X11; Linux x86_64) gyre/" GYRE_VERSION

enum { LANGUAGE = 6, LANGUAGES, ON_LINE };
static const char app_version[] = APP_VERSION, user_agent[] = "Mozilla/" APP_VERSION;
static const char *const strings[] = {"Mozilla", "Netscape", app_version, "Linux x86_64",
                                      "Gecko",   user_agent, "en-US"};

static void make_languages(JSContext *ctx, void *state) {
    JSValue list = JS_NewArray(ctx);
    JS_DefinePropertyValueUint32(ctx, list, 0, JS_NewString(ctx, strings[LANGUAGE]), JS_PROP_C_W_E);
    *(JSValue *)state = gyre_web_freeze(ctx, list);
}

static void free_languages(JSContext *ctx, void *state) {
    JS_FreeValue(ctx, *(JSValue *)state);
}

JSValue gyre_web_navigator_fact(JSContext *ctx, void *navigator, int fact) {
    static const gyre_js_state_type languages = {sizeof(JSValue), make_languages, free_languages};
    if (fact <= LANGUAGE) return JS_NewString(ctx, strings[fact]);
    if (fact == LANGUAGES) return JS_DupValue(ctx, *(JSValue *)gyre_js_state(ctx, &languages));
    if (fact == ON_LINE) return JS_TRUE;
    gyre_js_sample(ctx, "the number of processors");
    return JS_NewInt32(ctx, 4);
}
