/* Fetch, #response-class */
#include "web/fetch/fetch.h"
#include "web/idl/missing.h"

/* A gyre_response_type, or one of these. */
enum { DEFAULT = GYRE_RESPONSE_OPAQUE_REDIRECT + 1, ERROR };
#define TYPE_NAMES "basic cors opaque opaqueredirect default error"

typedef gyre_response response;

static bool has_null_body(int status) {
    return status == 101 || status == 204 || status == 205 || status == 304;
}

static response *init_response(response *self, gyre_header_list *headers, int type) {
    GYRE_HOLD(&self->body, headers, headers);
    self->type = type;
    self->status = type == DEFAULT ? 200 : 0;
    self->status_text = JS_NewString(self->body.object.ctx, "");
    return self;
}

static response *new_response(JSContext *ctx, gyre_headers_guard guard, int type) {
    return init_response(gyre_js_create(ctx, &gyre_idl_Response), gyre_header_list_new(ctx, guard),
                         type);
}

static JSValue finish(response *self, bool ok) {
    if (!ok) gyre_web_release(self);
    return ok ? self->body.object.self : JS_EXCEPTION;
}

/* Fetch, #concept-filtered-response */
JSValue gyre_response_of(JSContext *ctx, const gyre_resource *resource, const gyre_request *request,
                         gyre_signal *signal) {
    response *self = init_response(gyre_js_create(ctx, &gyre_idl_Response),
                                   gyre_header_list_of(ctx, resource, request->with_credentials),
                                   (int)resource->type);
    if (resource->type != GYRE_RESPONSE_OPAQUE) self->url = resource->url;
    if (resource->type >= GYRE_RESPONSE_OPAQUE) return self->body.object.self;
    self->status = resource->status;
    self->redirected = resource->redirected;
    gyre_js_assign(ctx, &self->status_text, gyre_header_value(ctx, resource->status_text));
    self->body.is_remote = strncmp(request->url, "data:", strlen("data:")) != 0 ||
                           !gyre_fetches_in_microtasks(ctx, request->url);
    GYRE_HOLD(&self->body, signal, gyre_web_hold(signal));
    if (!has_null_body(self->status) && strcmp(request->method, "HEAD") != 0)
        GYRE_HOLD(&self->body, blob, gyre_blob_of_resource(ctx, resource));
    return self->body.object.self;
}

/* Takes over `given`. */
static bool read_status(JSContext *ctx, response *self, JSValue given) {
    uint32_t status = (uint32_t)self->status;
    bool ok =
        JS_IsUndefined(given) || (!JS_IsException(given) && JS_ToUint32(ctx, &status, given) == 0);
    JS_FreeValue(ctx, given);
    self->status = (uint16_t)status;
    if (!ok || (self->status == 101 && JS_IsObject(self->socket)) ||
        (self->status >= 200 && self->status <= 599))
        return ok;
    JS_ThrowRangeError(ctx, "the status %d is outside the range from 200 to 599", self->status);
    return false;
}

/* Fetch, #initialize-a-response */
static bool read_init(JSContext *ctx, response *self, JSValueConst init, bool has_body) {
    if (gyre_js_manners_of(ctx)->is_server) {
        JSValue socket = gyre_js_member(ctx, init, "webSocket");
        if (JS_IsException(socket)) return false;
        self->socket = socket;
    }
    JSValue headers = gyre_js_member(ctx, init, "headers");
    gyre_text text = {gyre_js_allocator(ctx)};
    bool ok = gyre_header_list_fill(self->body.headers, headers) &&
              read_status(ctx, self, gyre_js_member(ctx, init, "status")) &&
              gyre_web_string_member(ctx, init, "statusText", &text);
    if (ok && strpbrk(gyre_text_string(&text), "\r\n"))
        ok = !JS_IsException(JS_ThrowTypeError(ctx, "the status text is not valid"));
    if (ok && has_body && has_null_body(self->status))
        ok = !JS_IsException(JS_ThrowTypeError(ctx, "a %d response has no body", self->status));
    gyre_js_assign(ctx, &self->status_text, JS_NewString(ctx, gyre_text_string(&text)));
    gyre_text_free(&text);
    JS_FreeValue(ctx, headers);
    return ok;
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    response *self = gyre_js_construct(ctx, new_target, &gyre_idl_Response);
    if (!self) return JS_EXCEPTION;
    init_response(self, gyre_header_list_new(ctx, GYRE_GUARD_RESPONSE), DEFAULT);
    bool has_body = !gyre_js_is_nullish(gyre_js_argument(argc, argv, 0));
    return finish(self, read_init(ctx, self, gyre_js_argument(argc, argv, 1), has_body) &&
                            (!has_body || gyre_body_set(&self->body, argv[0])));
}

static JSValue make_json(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    JSValue text = JS_JSONStringify(ctx, argv[0], JS_UNDEFINED, JS_UNDEFINED);
    if (JS_IsUndefined(text)) return JS_ThrowTypeError(ctx, "the value cannot be written as JSON");
    if (JS_IsException(text)) return text;
    response *self = new_response(ctx, GYRE_GUARD_RESPONSE, DEFAULT);
    bool ok = read_init(ctx, self, gyre_js_argument(argc, argv, 1), true);
    gyre_header_list_default(self->body.headers, "content-type", "application/json");
    ok = ok && gyre_body_set(&self->body, text);
    JS_FreeValue(ctx, text);
    return finish(self, ok);
}

static JSValue make_error(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    return new_response(ctx, GYRE_GUARD_IMMUTABLE, ERROR)->body.object.self;
}

static JSValue make_redirect(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    response *self = new_response(ctx, GYRE_GUARD_IMMUTABLE, DEFAULT);
    self->status = 302;
    gyre_text input = {gyre_js_allocator(ctx)}, url = input;
    bool ok = gyre_add_usv_string(ctx, &input, argv[0]) &&
              read_status(ctx, self, JS_DupValue(ctx, gyre_js_argument(argc, argv, 1)));
    if (ok && !(ok = gyre_web_parse_given_url(ctx, &url, &input)))
        JS_ThrowTypeError(ctx, "Failed to parse URL from %.200s", input.bytes);
    if (ok && !(ok = gyre_status_is_redirect(self->status)))
        JS_ThrowRangeError(ctx, "%d is not the status of a redirect", self->status);
    if (ok) gyre_header_list_default(self->body.headers, "location", url.bytes);
    gyre_text_free(&input);
    gyre_text_free(&url);
    return finish(self, ok);
}

static JSValue clone_response(JSContext *ctx, response *self, int argc, JSValueConst *argv) {
    response *copy = gyre_js_create(ctx, &gyre_idl_Response);
    *copy = (response){copy->body,      self->url,  JS_DupValue(ctx, self->status_text),
                       JS_UNDEFINED,    self->type, self->status,
                       self->redirected};
    GYRE_HOLD(&copy->body, signal, gyre_web_hold(self->body.signal));
    if (self->body.signal && gyre_js_manners_of(ctx)->has_events_of_node)
        gyre_js_sample(ctx, GYRE_SAMPLED_ABORT_ORDER);
    return finish(copy, gyre_body_copy(&copy->body, &self->body));
}

enum { TYPE, URL, REDIRECTED, STATUS, OK, STATUS_TEXT };

static JSValue get(JSContext *ctx, const response *self, int which) {
    switch (which) {
    case TYPE: return gyre_web_enum_name(ctx, TYPE_NAMES, self->type);
    case URL: return JS_NewString(ctx, self->url ? self->url : "");
    case REDIRECTED: return JS_NewBool(ctx, self->redirected);
    case STATUS: return JS_NewInt32(ctx, self->status);
    case OK: return JS_NewBool(ctx, self->status / 100 == 2);
    default: return JS_DupValue(ctx, self->status_text);
    }
}

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_body_visit(object, visitor);
    gyre_js_visit(visitor, ((const response *)object)->status_text);
    gyre_js_visit(visitor, ((const response *)object)->socket);
}

GYRE_INTERFACE(Response,
    .size = sizeof(response), .visit = visit,
    .shown = (const char *const[]){"status", "statusText", "ok", "type", "url", "headers", "redirected", "bodyUsed", NULL},
    Body,
    exact(
        constructor = construct,
        type = get(TYPE),
        url = get(URL),
        redirected = get(REDIRECTED),
        status = get(STATUS),
        ok = get(OK),
        statusText = get(STATUS_TEXT),
        clone = clone_response,
        static error = make_error,
        static json = make_json,
        static redirect = make_redirect));
