#include "web/url/url.h"

#include "js/bindings/bundle.h"
#include "js/inspect/inspect.h"
#include "web/encoding/encoding.h"

#include <gyre/node_loop.h>

GYRE_BUNDLE(idna, NULL);
static const gyre_bundle *const url_needs[] = {&idna_bundle, NULL};
GYRE_BUNDLE(url, url_needs);

typedef struct {
    gyre_js_object object;
    JSValue inner, search_params;
} url;

static void prepare_library(JSContext *library, void *state) {
    gyre_web_install_encoding(library);
}

JSValue gyre_web_url_class(JSContext *ctx, const char *name) {
    static const gyre_js_state_type once = {1, prepare_library};
    JSContext *library = gyre_js_library_realm(ctx);
    gyre_js_state(library, &once);
    JSValueConst exports = gyre_js_bundle(library, &url_bundle);
    return JS_IsException(exports) ? JS_EXCEPTION : JS_GetPropertyStr(library, exports, name);
}

JSValue gyre_web_url_invoke(JSContext *ctx, JSValueConst inner, const char *method, int required,
                            int argc, JSValueConst *argv) {
    JSValue strings[] = {JS_UNDEFINED, JS_UNDEFINED}, result = JS_EXCEPTION;
    bool ok = true;
    for (int i = 0; ok && i < GYRE_MIN(argc, 2); i++) {
        if (i < required || !JS_IsUndefined(argv[i])) strings[i] = JS_ToString(ctx, argv[i]);
        ok = !JS_IsException(strings[i]);
    }
    if (ok) {
        JSAtom name = JS_NewAtom(ctx, method);
        result = JS_Invoke(ctx, inner, name, 2, strings);
        JS_FreeAtom(ctx, name);
    }
    JS_FreeValue(ctx, strings[0]);
    JS_FreeValue(ctx, strings[1]);
    return result;
}

/* The library's URL object, or null. */
static JSValue parse(JSContext *ctx, int argc, JSValueConst *argv) {
    JSValue class = gyre_web_url_class(ctx, "URL");
    if (JS_IsException(class)) return class;
    JSValue inner = gyre_web_url_invoke(ctx, class, "parse", 1, argc, argv);
    JS_FreeValue(ctx, class);
    return inner;
}

bool gyre_web_resolve_url(JSContext *ctx, gyre_text *out, const char *input, const char *base) {
    JSValue strings[] = {JS_NewString(ctx, input), base ? JS_NewString(ctx, base) : JS_UNDEFINED};
    JSValue result = parse(ctx, 2, strings);
    if (JS_IsObject(result)) gyre_js_assign(ctx, &result, JS_GetPropertyStr(ctx, result, "href"));
    if (JS_IsException(result)) JS_FreeValue(ctx, JS_GetException(ctx));
    bool ok = JS_IsString(result) && gyre_js_add_string(ctx, out, result);
    JS_FreeValue(ctx, result);
    JS_FreeValue(ctx, strings[0]);
    JS_FreeValue(ctx, strings[1]);
    return ok;
}

static JSValue throw_invalid(JSContext *ctx, const char *input) {
    if (!gyre_js_manners_of(ctx)->has_error_codes)
        return JS_ThrowTypeError(ctx, "Invalid URL: %s", input);
    JS_ThrowTypeError(ctx, "Invalid URL");
    JSValue error = JS_GetException(ctx);
    JS_SetPropertyStr(ctx, error, "code", JS_NewString(ctx, "ERR_INVALID_URL"));
    JS_SetPropertyStr(ctx, error, "input", JS_NewString(ctx, input));
    return JS_Throw(ctx, error);
}

static JSValue parse_or_throw(JSContext *ctx, JSValueConst input, JSValueConst base) {
    JSValue strings[] = {JS_ToString(ctx, input), base};
    if (JS_IsException(strings[0])) return JS_EXCEPTION;
    JSValue inner = parse(ctx, 2, strings);
    if (JS_IsNull(inner)) {
        const char *text = JS_ToCString(ctx, strings[0]);
        inner = throw_invalid(ctx, text);
        JS_FreeCString(ctx, text);
    }
    JS_FreeValue(ctx, strings[0]);
    return inner;
}

JSValue gyre_web_url_part(JSContext *ctx, JSValueConst input, const char *name) {
    JSValue result = parse_or_throw(ctx, input, JS_UNDEFINED);
    if (JS_IsObject(result)) gyre_js_assign(ctx, &result, JS_GetPropertyStr(ctx, result, name));
    return result;
}

static JSValue construct_url(JSContext *ctx, JSValueConst new_target, int argc,
                             JSValueConst *argv) {
    JSValue inner = parse_or_throw(ctx, argv[0], gyre_js_argument(argc, argv, 1));
    url *self = JS_IsException(inner) ? NULL : gyre_js_construct(ctx, new_target, &gyre_idl_URL);
    if (self)
        self->inner = inner;
    else
        JS_FreeValue(ctx, inner);
    return self ? self->object.self : JS_EXCEPTION;
}

static JSValue url_parse(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    JSValue inner = parse(ctx, argc, argv);
    if (!JS_IsObject(inner)) return inner;
    url *self = gyre_js_create(ctx, &gyre_idl_URL);
    self->inner = inner;
    return self->object.self;
}

static JSValue url_can_parse(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    JSValue inner = parse(ctx, argc, argv);
    if (!JS_IsException(inner)) gyre_js_assign(ctx, &inner, JS_NewBool(ctx, JS_IsObject(inner)));
    return inner;
}

enum { HREF, ORIGIN, PROTOCOL, USERNAME, PASSWORD, HOST, HOSTNAME, PORT, PATHNAME, SEARCH, HASH };
static const char *const parts[] = {"href",     "origin", "protocol", "username",
                                    "password", "host",   "hostname", "port",
                                    "pathname", "search", "hash"};

static JSValue get_part(JSContext *ctx, url *self, int part) {
    return JS_GetPropertyStr(ctx, self->inner, parts[part]);
}

static JSValue set_part(JSContext *ctx, url *self, JSValueConst value, int part) {
    JSValue text = JS_ToString(ctx, value);
    if (JS_IsException(text)) return JS_EXCEPTION;
    if (part == HREF) { /* The only setter that throws, and the error must be this realm's. */
        JSValue parsed = parse_or_throw(ctx, text, JS_UNDEFINED);
        if (JS_IsException(parsed)) {
            JS_FreeValue(ctx, text);
            return JS_EXCEPTION;
        }
        JS_FreeValue(ctx, parsed);
    }
    return JS_SetPropertyStr(ctx, self->inner, parts[part], text) < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

static JSValue get_search_params(JSContext *ctx, url *self) {
    if (!JS_IsObject(self->search_params)) {
        JSValue inner = JS_GetPropertyStr(ctx, self->inner, "searchParams");
        if (JS_IsException(inner)) return inner;
        self->search_params = gyre_web_wrap_search_params(ctx, inner);
    }
    return JS_DupValue(ctx, self->search_params);
}

static JSValue url_to_string(JSContext *ctx, url *self, int argc, JSValueConst *argv) {
    return get_part(ctx, self, HREF);
}

static void visit_url(void *object, gyre_js_visitor *visitor) {
    url *self = object;
    gyre_js_visit(visitor, self->inner);
    gyre_js_visit(visitor, self->search_params);
}

GYRE_INTERFACE(URL,
    .is_shown_as_in_node = true,
    .size = sizeof(url), .visit = visit_url,
    exact(
        constructor = construct_url,
        href = {get_part(HREF), set_part(HREF)},
        origin = get_part(ORIGIN),
        protocol = {get_part(PROTOCOL), set_part(PROTOCOL)},
        username = {get_part(USERNAME), set_part(USERNAME)},
        password = {get_part(PASSWORD), set_part(PASSWORD)},
        host = {get_part(HOST), set_part(HOST)},
        hostname = {get_part(HOSTNAME), set_part(HOSTNAME)},
        port = {get_part(PORT), set_part(PORT)},
        pathname = {get_part(PATHNAME), set_part(PATHNAME)},
        search = {get_part(SEARCH), set_part(SEARCH)},
        searchParams = get_search_params,
        hash = {get_part(HASH), set_part(HASH)},
        toJSON = url_to_string,
        toString = url_to_string,
        static parse = url_parse,
        static canParse = url_can_parse,
        static createObjectURL = gyre_web_create_object_url,
        static revokeObjectURL = gyre_web_revoke_object_url));

void gyre_web_install_url(JSContext *ctx) {
    gyre_js_expose(ctx, &gyre_idl_URL);
    gyre_js_expose(ctx, &gyre_idl_URLSearchParams);
}
