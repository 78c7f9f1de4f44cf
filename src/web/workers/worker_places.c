/* HTML, #worker-locations and #the-workernavigator-object */
#include "web/loading/resource.h"
#include "web/url/url.h"
#include "web/workers/dedicated_worker.h"
#include "web/workers/navigator.h"

static const gyre_js_interface location_interface;

static const char *const parts[] = {"href", "origin",   "protocol", "host", "hostname",
                                    "port", "pathname", "search",   "hash"};

static JSValue get_part(JSContext *ctx, JSValueConst self, int part) {
    if (!gyre_js_unwrap(ctx, self, &location_interface)) return JS_EXCEPTION;
    JSValue url = JS_NewString(ctx, gyre_web_base_url(ctx));
    if (part) gyre_js_assign(ctx, &url, gyre_web_url_part(ctx, url, parts[part]));
    return url;
}

static JSValue to_string(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return get_part(ctx, self, 0);
}

static const JSCFunctionListEntry location_members[] = {
    GYRE_JS_READONLY("href", get_part, 0),     GYRE_JS_READONLY("origin", get_part, 1),
    GYRE_JS_READONLY("protocol", get_part, 2), GYRE_JS_READONLY("host", get_part, 3),
    GYRE_JS_READONLY("hostname", get_part, 4), GYRE_JS_READONLY("port", get_part, 5),
    GYRE_JS_READONLY("pathname", get_part, 6), GYRE_JS_READONLY("search", get_part, 7),
    GYRE_JS_READONLY("hash", get_part, 8),     GYRE_JS_METHOD("toString", 0, to_string),
};

static const gyre_js_interface location_interface = {
    .name = "WorkerLocation",
    GYRE_JS_MEMBERS(location_members),
};

static const gyre_js_interface navigator_interface;

static JSValue get_fact(JSContext *ctx, JSValueConst self, int fact) {
    if (!gyre_js_unwrap(ctx, self, &navigator_interface)) return JS_EXCEPTION;
    return gyre_web_navigator_fact(ctx, fact);
}

static const JSCFunctionListEntry navigator_members[] = {GYRE_NAVIGATOR_FACTS(get_fact)};

static const gyre_js_interface navigator_interface = {
    .name = "WorkerNavigator",
    GYRE_JS_MEMBERS(navigator_members),
};

enum { LOCATION, NAVIGATOR, PLACES };

static void release_places(JSContext *ctx, void *state) {
    for (int i = 0; i < PLACES; i++) gyre_web_release(((void **)state)[i]);
}

static JSValue get_place(JSContext *ctx, JSValueConst self, int which) {
    static const gyre_js_state_type type = {sizeof(void *[PLACES]), .free = release_places};
    void **places = gyre_js_state(ctx, &type);
    if (!places[which])
        places[which] =
            gyre_js_create(ctx, which == LOCATION ? &location_interface : &navigator_interface);
    return gyre_web_wrap(places[which]);
}

void gyre_web_install_worker_places(JSContext *ctx) {
    static const JSCFunctionListEntry members[] = {
        GYRE_JS_READONLY("location", get_place, LOCATION),
        GYRE_JS_READONLY("navigator", get_place, NAVIGATOR),
    };
    const gyre_js_interface *base = gyre_global_target(ctx)->object.interface->parent;
    JS_SetPropertyFunctionList(ctx, gyre_js_prototype(ctx, base), members, GYRE_COUNT(members));
    gyre_js_expose(ctx, &location_interface);
    gyre_js_expose(ctx, &navigator_interface);
}
