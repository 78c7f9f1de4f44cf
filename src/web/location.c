/* HTML, #the-location-interface. It can be read; navigating is refused. */
#include "web/idl.h"
#include "web/url.h"
#include "web/window.h"

static const gyre_js_interface interface;

static const char *const parts[] = {"href", "origin",   "protocol", "host", "hostname",
                                    "port", "pathname", "search",   "hash"};
enum { HREF, ORIGIN };

static JSValue get_part(JSContext *ctx, JSValueConst self, int part) {
    const gyre_js_object *location = gyre_js_unwrap(ctx, self, &interface);
    if (!location) return JS_EXCEPTION;
    const gyre_window_config *config = gyre_web_window_config(location->ctx);
    if (part == ORIGIN) return JS_NewString(ctx, config->origin); /* Spares loading the parser. */
    JSValue url = JS_NewString(ctx, config->url);
    JSValue value = gyre_web_url_part(ctx, url, parts[part]);
    JS_FreeValue(ctx, url);
    return value;
}

static JSValue to_string(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return get_part(ctx, self, HREF);
}

static JSValue navigate(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return gyre_js_refuse(ctx, "changing the location", "keep the address in a variable");
}

static JSValue set_part(JSContext *ctx, JSValueConst self, JSValueConst value, int part) {
    return navigate(ctx, self, 1, &value);
}

static const JSCFunctionListEntry members[] = {
    GYRE_JS_ATTRIBUTE("href", get_part, set_part, HREF),
    GYRE_JS_READONLY("origin", get_part, ORIGIN),
    GYRE_JS_ATTRIBUTE("protocol", get_part, set_part, 2),
    GYRE_JS_ATTRIBUTE("host", get_part, set_part, 3),
    GYRE_JS_ATTRIBUTE("hostname", get_part, set_part, 4),
    GYRE_JS_ATTRIBUTE("port", get_part, set_part, 5),
    GYRE_JS_ATTRIBUTE("pathname", get_part, set_part, 6),
    GYRE_JS_ATTRIBUTE("search", get_part, set_part, 7),
    GYRE_JS_ATTRIBUTE("hash", get_part, set_part, 8),
    GYRE_JS_METHOD("assign", 1, navigate),
    GYRE_JS_METHOD("replace", 1, navigate),
    GYRE_JS_METHOD("reload", 0, navigate),
    GYRE_JS_METHOD("toString", 0, to_string),
};

static const gyre_js_interface interface = {
    .name = "Location",
    .size = sizeof(gyre_js_object),
    GYRE_JS_MEMBERS(members),
};

static void release_location(JSContext *ctx, void *state) {
    gyre_web_release(*(gyre_js_object **)state);
}

static const gyre_js_state_type state_type = {sizeof(gyre_js_object *), NULL, release_location};

static JSValue get_location(JSContext *ctx, JSValueConst self, int magic) {
    gyre_js_object **location = gyre_js_state(ctx, &state_type);
    if (!*location) *location = gyre_js_create(ctx, &interface);
    return gyre_web_wrap(*location);
}

void gyre_web_install_location(JSContext *ctx) {
    static const JSCFunctionListEntry globals[] = {
        GYRE_JS_ATTRIBUTE("location", get_location, set_part, HREF),
    };
    gyre_js_define_globals(ctx, globals, GYRE_COUNT(globals));
    gyre_js_expose(ctx, &interface);
}
