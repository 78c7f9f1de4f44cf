/* HTML, #the-location-interface */
#include "dom/page/page.h"
#include "dom/tree/mixins.h"
#include "web/idl/missing.h"
#include "web/loading/resource.h"
#include "web/url/url.h"

static const char *const parts[] = {GYRE_URL_PARTS};
enum { HREF, ORIGIN, SEARCH = 7, HASH };

static JSValue get_part(JSContext *ctx, const gyre_js_object *location, int part) {
    gyre_page *page = gyre_page_of(location->ctx);
    const char *url = gyre_page_url(page), *hash = url + strcspn(url, "#");
    /* These spare loading the library. */
    if (part == HREF) return JS_NewString(ctx, url);
    if (part == HASH) return JS_NewString(ctx, *hash && hash[1] ? hash : "");
    GYRE_TEXT(origin);
    gyre_web_add_url_origin(&origin, url);
    if (part == ORIGIN) return gyre_text_value(ctx, &origin);
    GYRE_VALUE(href, JS_NewString(ctx, url));
    return gyre_web_url_part(ctx, href.value, parts[part]);
}

static JSValue to_string(JSContext *ctx, const gyre_js_object *location, int argc,
                         JSValueConst *argv) {
    return get_part(ctx, location, HREF);
}

bool gyre_change_url(JSContext *ctx, gyre_text *out, const char *url, const char *part,
                     JSValueConst value) {
    GYRE_VALUE(text, JS_ToString(ctx, value));
    GYRE_VALUE(class, JS_IsException(text.value) ? JS_EXCEPTION : gyre_web_url_class(ctx, "URL"));
    if (JS_IsException(class.value)) return false;
    GYRE_VALUE(input, JS_NewString(ctx, url));
    GYRE_VALUE(inner, JS_CallConstructor(ctx, class.value, 1, &input.value));
    if (JS_IsException(inner.value) ||
        JS_SetPropertyStr(ctx, inner.value, part, JS_DupValue(ctx, text.value)) < 0)
        return false;
    GYRE_VALUE(href, JS_GetPropertyStr(ctx, inner.value, "href"));
    GYRE_ENDS(gyre_string_end) gyre_string result = gyre_string_of(ctx, href.value);
    gyre_text_add(out, result.bytes, result.length);
    return true;
}

/* #location-object-navigate */
static JSValue go_to(JSContext *ctx, gyre_page *page, const char *url, bool replace) {
    if (!replace) gyre_page_reveal_stage(page);
    return gyre_navigate(ctx, page, url, replace || page->stage != GYRE_LOADED);
}

static JSValue assign(JSContext *ctx, const gyre_js_object *location, int argc, JSValueConst *argv,
                      int replace) {
    gyre_page *page = gyre_page_of(location->ctx);
    GYRE_STRING(input, argv[0]);
    GYRE_TEXT(url);
    if (!gyre_web_parse_url(gyre_js_incumbent(ctx), &url, input.bytes, NULL))
        return gyre_web_throw(ctx, "SyntaxError", "'%s' is not a valid URL.", input.bytes);
    return go_to(ctx, page, url.bytes, replace);
}

JSValue gyre_location_set(JSContext *ctx, const gyre_js_object *location, JSValueConst value,
                          int part) {
    if (part == HREF) return assign(ctx, location, 1, &value, false);
    gyre_page *page = gyre_page_of(location->ctx);
    GYRE_TEXT(url);
    if (part != HASH) {
        if (!gyre_change_url(ctx, &url, gyre_page_url(page), parts[part], value))
            return JS_EXCEPTION;
        return go_to(ctx, page, url.bytes, false);
    }
    GYRE_STRING(hash, value);
    GYRE_TEXT(input);
    gyre_text_format(&input, "#%s", hash.bytes + (*hash.bytes == '#'));
    const char *old = gyre_page_url(page), *old_hash = strchr(old, '#');
    if (!gyre_web_parse_url(ctx, &url, input.bytes, old) ||
        gyre_same(strchr(url.bytes, '#'), old_hash ? old_hash : "#"))
        return JS_UNDEFINED;
    return go_to(ctx, page, url.bytes, false);
}

static JSValue reload(JSContext *ctx, const gyre_js_object *location, int argc,
                      JSValueConst *argv) {
    gyre_page *page = gyre_page_of(location->ctx);
    if (!page->container) return gyre_js_refuse(ctx, "Reloading", GYRE_NO_NAVIGATION);
    gyre_navigate_frame(page, gyre_page_url(page));
    return JS_UNDEFINED;
}

GYRE_INTERFACE(Location,
    exact(
        href = {get_part(HREF), gyre_location_set(HREF)},
        origin = get_part(1),
        protocol = {get_part(2), gyre_location_set(2)},
        host = {get_part(3), gyre_location_set(3)},
        hostname = {get_part(4), gyre_location_set(4)},
        port = {get_part(5), gyre_location_set(5)},
        pathname = {get_part(6), gyre_location_set(6)},
        search = {get_part(7), gyre_location_set(7)},
        hash = {get_part(8), gyre_location_set(8)},
        assign = assign(false),
        replace = assign(true),
        reload = reload,
        toString = to_string));

JSValue gyre_location_get(JSContext *ctx, JSValueConst self) {
    return gyre_singleton(ctx, &gyre_idl_Location);
}

static JSValue forward(JSContext *ctx, JSValueConst self, JSValueConst value) {
    GYRE_VALUE(location, gyre_location_get(ctx, self));
    return gyre_location_set(ctx, gyre_js_as(ctx, location.value, NULL), value, HREF);
}

GYRE_MEMBERS(location_globals, Window,
    exact(location = {gyre_location_get, forward}));

void gyre_install_location(JSContext *ctx) {
    gyre_js_define_globals(ctx, location_globals, GYRE_COUNT(location_globals));
}
