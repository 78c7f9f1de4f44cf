/* Fetch, #request-class and #fetch-method */
#include "web/fetch/fetch.h"
#include "web/idl/missing.h"

#include <ctype.h>
#include <gyre/node_loop.h>

enum { CACHE, CREDENTIALS, MODE, REDIRECT, REFERRER_POLICY, CHOICES };
enum { URL = CHOICES, METHOD, REFERRER, KEEPALIVE, SIGNAL, INTEGRITY, DUPLEX, EMPTY };

/* The first of each is the default. */
static const struct {
    const char *member, *names;
} choices[CHOICES] = {
    {"cache", "default no-store reload no-cache force-cache only-if-cached"},
    {"credentials", "same-origin include omit"},
    {"mode", "cors no-cors same-origin"},
    {"redirect", "follow error manual"},
    {"referrerPolicy", " no-referrer no-referrer-when-downgrade same-origin origin strict-origin "
                       "origin-when-cross-origin strict-origin-when-cross-origin unsafe-url"},
};
enum { INCLUDE = 1 };
static const gyre_request_mode modes[] = {GYRE_MODE_CORS, GYRE_MODE_NO_CORS, GYRE_MODE_SAME_ORIGIN};

typedef struct {
    gyre_body body;
    gyre_text url, method, referrer, integrity;
    int chosen[CHOICES];
    bool keepalive, has_blob;
} request;

const char *gyre_normalize_method(gyre_text *method) {
    if (!gyre_is_http_token(method->bytes, method->length)) return "SyntaxError";
    if (gyre_header_list_has("CONNECT TRACE TRACK", method->bytes)) return "SecurityError";
    if (gyre_header_list_has("DELETE GET HEAD OPTIONS POST PUT", method->bytes))
        for (char *at = method->bytes; *at; at++) *at = (char)toupper((unsigned char)*at);
    return NULL;
}

/* `from` may be NULL, and so may `self`, after an exception. */
static request *init_request(request *self, const request *from) {
    if (!self) return NULL;
    self->url = self->method = self->referrer = self->integrity =
        (gyre_text){gyre_js_allocator(self->body.object.ctx)};
    gyre_text_add_string(&self->method, from ? from->method.bytes : "GET");
    gyre_text_add_string(&self->referrer,
                         from ? gyre_text_string(&from->referrer) : "about:client");
    if (!from) return self;
    gyre_text_add_string(&self->url, from->url.bytes);
    gyre_text_add_string(&self->integrity, gyre_text_string(&from->integrity));
    memcpy(self->chosen, from->chosen, sizeof self->chosen);
    self->keepalive = from->keepalive;
    self->has_blob = from && from->has_blob;
    return self;
}

static bool refuse(JSContext *ctx, const char *format, const char *detail) {
    JS_ThrowTypeError(ctx, format, detail);
    return false;
}

static bool read_url(JSContext *ctx, request *self, JSValueConst given) {
    gyre_text input = {gyre_js_allocator(ctx)};
    bool ok = gyre_add_usv_string(ctx, &input, given) &&
              (gyre_web_parse_given_url(ctx, &self->url, &input) ||
               refuse(ctx, "Failed to parse URL from %.200s", input.bytes));
    gyre_text_free(&input);
    self->has_blob = ok && gyre_web_is_live_blob_url(ctx, self->url.bytes);
    const char *host =
        ok && !strncmp(self->url.bytes, "http", 4) ? strstr(self->url.bytes, "//") : 0;
    if (host && host[2 + strcspn(host + 2, "/@")] == '@')
        return refuse(ctx, "%s", "a request's URL may not include credentials");
    return ok;
}

static bool read_settings(JSContext *ctx, request *self, JSValueConst init) {
    for (int i = 0; i < CHOICES; i++)
        if (!gyre_web_enum_member(ctx, init, choices[i].member, choices[i].names, &self->chosen[i]))
            return false;
    int keepalive = gyre_js_boolean_member(ctx, init, "keepalive");
    bool ok = keepalive >= 0 && gyre_web_string_member(ctx, init, "integrity", &self->integrity) &&
              gyre_web_string_member(ctx, init, "method", &self->method) &&
              gyre_web_string_member(ctx, init, "referrer", &self->referrer);
    self->keepalive |= keepalive > 0;
    if (!ok) return false;
    if (gyre_normalize_method(&self->method))
        return refuse(ctx, "'%.100s' is not a method that can be used", self->method.bytes);
    return modes[self->chosen[MODE]] != GYRE_MODE_NO_CORS ||
           gyre_header_list_has("GET HEAD POST", self->method.bytes) ||
           refuse(ctx, "'%.100s' cannot be used in no-cors mode", self->method.bytes);
}

static bool read_signal(JSContext *ctx, request *self, const request *from, JSValueConst init) {
    JSValue given = gyre_js_member(ctx, init, "signal");
    gyre_signal *signal = JS_IsUndefined(given) && from
                              ? from->body.signal
                              : gyre_js_as(ctx, given, &gyre_idl_AbortSignal);
    if (signal) GYRE_HOLD(&self->body, signal, gyre_signal_new_follower(ctx, signal));
    JS_FreeValue(ctx, given);
    return signal || gyre_js_is_nullish(given) ||
           (!JS_IsException(given) && refuse(ctx, "%s is not an AbortSignal", "'signal'"));
}

static bool read_headers(JSContext *ctx, request *self, const request *from, JSValueConst init) {
    gyre_headers_guard guard =
        modes[self->chosen[MODE]] == GYRE_MODE_NO_CORS ? GYRE_GUARD_NO_CORS : GYRE_GUARD_REQUEST;
    JSValue given = gyre_js_member(ctx, init, "headers");
    GYRE_HOLD(&self->body, headers,
              from && JS_IsUndefined(given) ? gyre_header_list_copy(from->body.headers, guard)
                                            : gyre_header_list_new(ctx, guard));
    bool ok = gyre_header_list_fill(self->body.headers, given);
    JS_FreeValue(ctx, given);
    return ok;
}

static bool read_body(JSContext *ctx, request *self, request *from, JSValueConst init) {
    JSValue given = gyre_js_member(ctx, init, "body");
    bool has_own = !gyre_js_is_nullish(given),
         inherits = !has_own && from && gyre_body_exists(&from->body);
    bool ok = !JS_IsException(given);
    if (ok && (has_own || inherits) && gyre_header_list_has("GET HEAD", self->method.bytes))
        ok = refuse(ctx, "a %s request cannot have a body", self->method.bytes);
    if (ok && has_own) ok = gyre_body_set(&self->body, given);
    JS_FreeValue(ctx, given);
    int duplex = -1;
    ok = ok && gyre_web_enum_member(ctx, init, "duplex", "half", &duplex);
    if (ok && JS_IsObject(self->body.stream) && duplex < 0 && !gyre_js_manners_of(ctx)->is_server)
        return refuse(ctx, "a request whose body is a stream needs %s", "duplex: 'half'");
    if (ok && JS_IsObject(self->body.stream) &&
        (self->keepalive || modes[self->chosen[MODE]] == GYRE_MODE_NO_CORS))
        return refuse(ctx, "a request whose body is a stream cannot be %s", "keepalive or no-cors");
    return ok && (!inherits || gyre_body_move(&self->body, &from->body));
}

/* An undefined `new_target` makes a plain Request. NULL after throwing. */
static request *make(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    request *from = gyre_js_as(ctx, argv[0], &gyre_idl_Request);
    request *self = init_request(JS_IsUndefined(new_target)
                                     ? gyre_js_create(ctx, &gyre_idl_Request)
                                     : gyre_js_construct(ctx, new_target, &gyre_idl_Request),
                                 from);
    JSValueConst init = gyre_js_argument(argc, argv, 1);
    if (self && (from || read_url(ctx, self, argv[0])) && read_settings(ctx, self, init) &&
        read_signal(ctx, self, from, init) && read_headers(ctx, self, from, init) &&
        read_body(ctx, self, from, init))
        return self;
    gyre_web_release(self);
    return NULL;
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    request *self = make(ctx, new_target, argc, argv);
    return self ? self->body.object.self : JS_EXCEPTION;
}

bool gyre_fetches_in_microtasks(JSContext *ctx, const char *url) {
    return gyre_js_manners_of(ctx)->reads_in_microtasks &&
           strncmp(url, "http", strlen("http")) != 0 && !gyre_loop_is_model_1(gyre_js_loop(ctx));
}

enum { LOCAL_FETCH_MICROTASKS = 3 };

gyre_request gyre_request_to_send(const void *object, const gyre_blob *body) {
    const request *self = object;
    return (gyre_request){self->url.bytes,
                          self->method.bytes,
                          gyre_header_list_view(self->body.headers),
                          body ? body->bytes : NULL,
                          body ? body->length : 0,
                          modes[self->chosen[MODE]],
                          self->chosen[REDIRECT],
                          self->chosen[CREDENTIALS] == INCLUDE,
                          .integrity = self->integrity.length ? self->integrity.bytes : NULL,
                          .has_blob = self->has_blob};
}

JSValue gyre_request_received(JSContext *ctx, const gyre_request *sent, gyre_signal *signal) {
    request *self = init_request(gyre_js_create(ctx, &gyre_idl_Request), NULL);
    gyre_text_add_string(&self->url, sent->url);
    gyre_text_truncate(&self->method, 0);
    gyre_text_add_string(&self->method, sent->method);
    GYRE_HOLD(&self->body, headers,
              gyre_header_list_of(ctx, &(gyre_resource){.headers = sent->headers}, false));
    GYRE_HOLD(&self->body, signal, gyre_web_hold(signal));
    if (sent->body) {
        GYRE_HOLD(&self->body, blob, gyre_blob_new(ctx, &gyre_idl_Blob, NULL));
        gyre_blob_add(self->body.blob, sent->body, sent->body_length);
    }
    return self->body.object.self;
}

static JSValue send(JSContext *ctx, request *self) {
    static const gyre_work_type work = GYRE_LATER_WORK("response fetched");
    gyre_request sent = gyre_request_to_send(self, self->body.blob);
    gyre_loop_use(gyre_js_loop(ctx), GYRE_FEATURE_FETCH);
    if (!self->body.blob && gyre_body_exists(&self->body))
        return gyre_download_after_upload(&self->body);
    if (gyre_js_network(ctx)->has_scripts && gyre_starts_with(sent.url, "http"))
        return gyre_download_fetch(ctx, &sent, self->body.signal);
    gyre_resource answer = gyre_web_load(ctx, &sent);
    gyre_later when = {&work, GYRE_SOURCE_NETWORKING, answer.latency, self->body.signal};
    if (gyre_fetches_in_microtasks(ctx, sent.url)) {
        when.microtasks = LOCAL_FETCH_MICROTASKS;
        if (answer.error || strncmp(sent.url, "data:", strlen("data:")) != 0)
            gyre_js_sample(ctx, "the number of microtasks that a fetch takes");
    }
    return gyre_promise_later(ctx, when,
                              answer.error
                                  ? JS_Throw(ctx, gyre_js_new_load_error(ctx, answer.error))
                                  : gyre_response_of(ctx, &answer, &sent, when.signal));
}

JSValue gyre_fetch(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    request *self = make(ctx, JS_UNDEFINED, argc, argv);
    const gyre_signal *signal = self ? self->body.signal : NULL;
    bool aborted = signal && signal->aborted;
    if (aborted) JS_Throw(ctx, JS_DupValue(ctx, signal->reason));
    JSValue promise = self && !aborted ? send(ctx, self) : gyre_fetch_rejected(ctx);
    gyre_web_release(self);
    return promise;
}

static JSValue clone_request(JSContext *ctx, request *self, int argc, JSValueConst *argv) {
    request *copy = init_request(gyre_js_create(ctx, &gyre_idl_Request), self);
    if (self->body.signal)
        GYRE_HOLD(&copy->body, signal, gyre_signal_new_follower(ctx, self->body.signal));
    if (gyre_body_copy(&copy->body, &self->body)) return copy->body.object.self;
    gyre_web_release(copy);
    return JS_EXCEPTION;
}

/* A request that was given no signal gets its own only if script asks for it. */
static JSValue get_signal(JSContext *ctx, request *self) {
    if (!self->body.signal) GYRE_HOLD(&self->body, signal, gyre_signal_new_follower(ctx, NULL));
    gyre_signal_keep(self->body.signal);
    return gyre_web_wrap(self->body.signal);
}

static JSValue get(JSContext *ctx, request *self, int which) {
    switch (which) {
    case URL: return JS_NewString(ctx, self->url.bytes);
    case METHOD: return JS_NewString(ctx, self->method.bytes);
    case REFERRER: return JS_NewString(ctx, self->referrer.bytes);
    case KEEPALIVE: return JS_NewBool(ctx, self->keepalive);
    case SIGNAL: return get_signal(ctx, self);
    case INTEGRITY: return JS_NewString(ctx, gyre_text_string(&self->integrity));
    case DUPLEX: return JS_NewString(ctx, "half");
    case EMPTY: return JS_NewString(ctx, "");
    default: return gyre_web_enum_name(ctx, choices[which].names, self->chosen[which]);
    }
}

static void finalize(void *object) {
    request *self = object;
    gyre_text_free(&self->url);
    gyre_text_free(&self->method);
    gyre_text_free(&self->referrer);
    gyre_text_free(&self->integrity);
}

GYRE_INTERFACE(Request,
    .size = sizeof(request), .visit = gyre_body_visit, .finalize = finalize,
    .shown = (const char *const[]){"method", "url", "headers", "mode", "bodyUsed", NULL},
    Body,
    exact(
        constructor = construct,
        method = get(METHOD),
        url = get(URL),
        destination = get(EMPTY),
        referrer = get(REFERRER),
        referrerPolicy = get(REFERRER_POLICY),
        mode = get(MODE),
        credentials = get(CREDENTIALS),
        cache = get(CACHE),
        redirect = get(REDIRECT),
        integrity = get(INTEGRITY),
        duplex = get(DUPLEX),
        keepalive = get(KEEPALIVE),
        signal = get(SIGNAL),
        clone = clone_request));
