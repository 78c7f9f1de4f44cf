/* XMLHttpRequest, #interface-xmlhttprequest */
#include "web/fetch/xhr.h"
#include "base/memory/canon.h"
#include "loop/looks.h"

#include "web/idl/window_config.h"

enum { PLAIN, TEXT, BUFFER, JSON, BLOB, DOCUMENT };
#define RESPONSE_TYPES " text arraybuffer json blob document"

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    gyre_xhr *self = gyre_js_construct(ctx, new_target, &gyre_idl_XMLHttpRequest);
    if (!self) return JS_EXCEPTION;
    self->method = self->url = self->override_type = (gyre_text){gyre_js_allocator(ctx)};
    self->response = JS_UNINITIALIZED;
    GYRE_HOLD(self, upload, gyre_js_create(ctx, &gyre_idl_XMLHttpRequestUpload));
    return self->target.object.self;
}

static JSValue invalid_state(JSContext *ctx, const char *what) {
    return gyre_web_throw(ctx, "InvalidStateError", "XMLHttpRequest: %s.", what);
}

static bool in_window(JSContext *ctx) {
    return gyre_js_as(ctx, gyre_js_global(ctx), &gyre_idl_Window);
}

static JSValue refuse_synchronous(JSContext *ctx) {
    return gyre_web_throw(ctx, "InvalidAccessError",
                          "A page's synchronous request takes no timeout and no responseType.");
}

static bool read_target(JSContext *ctx, JSValueConst *argv, gyre_text *method, gyre_text *url) {
    gyre_text input = {gyre_js_allocator(ctx)};
    bool ok = gyre_js_add_string(ctx, method, argv[0]) && gyre_add_usv_string(ctx, &input, argv[1]);
    const char *fault = ok ? gyre_normalize_method(method) : NULL;
    if (fault)
        gyre_web_throw(ctx, fault, "open: '%.100s' is not a method that can be used.",
                       gyre_text_string(method));
    else if (ok && !(ok = gyre_web_parse_given_url(ctx, url, &input)))
        gyre_web_throw(ctx, "SyntaxError", "open: '%.200s' is not a URL.", input.bytes);
    gyre_text_free(&input);
    return ok && !fault;
}

static void swap(gyre_text *a, gyre_text *b) {
    gyre_text held = *a;
    *a = *b;
    *b = held;
}

static JSValue open_request(JSContext *ctx, gyre_xhr *self, int argc, JSValueConst *argv) {
    if (argc > 3 && JS_ToBool(ctx, argv[3]))
        return gyre_js_refuse(ctx, "A user name in open()", "set an Authorization header");
    gyre_text method = {gyre_js_allocator(ctx)}, url = method;
    bool synchronous = argc > 2 && !JS_ToBool(ctx, argv[2]);
    bool ok = read_target(ctx, argv, &method, &url);
    if (ok && synchronous && in_window(ctx) && (self->timeout_ms || self->response_type))
        ok = !JS_IsException(refuse_synchronous(ctx));
    if (ok) {
        gyre_xhr_reset(self);
        swap(&self->method, &method);
        swap(&self->url, &url);
        self->has_blob = gyre_web_is_live_blob_url(ctx, self->url.bytes);
        self->synchronous = synchronous;
        GYRE_HOLD(self, request_headers, gyre_header_list_new(ctx, GYRE_GUARD_REQUEST));
        if (self->state != XHR_OPENED) gyre_xhr_set_state(self, XHR_OPENED);
    }
    gyre_text_free(&method);
    gyre_text_free(&url);
    return ok ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue add_header(JSContext *ctx, gyre_xhr *self, JSValueConst name, JSValueConst value) {
    if (self->state != XHR_OPENED || self->sending)
        return invalid_state(ctx, "headers are set between open() and send()");
    if (gyre_header_list_append(self->request_headers, name, value)) return JS_UNDEFINED;
    return gyre_web_throw(ctx, "SyntaxError", "The header is not valid.");
}

/* Web IDL, #es-ByteString. In UTF-8, what is above U+00FF starts with a byte above C3. */
static JSValue to_byte_string(JSContext *ctx, JSValueConst given) {
    size_t length, at = 0;
    const char *text = JS_ToCStringLen(ctx, &length, given);
    if (!text) return JS_EXCEPTION;
    while (at < length && (uint8_t)text[at] <= 0xc3) at++;
    JSValue string = at == length
                         ? JS_NewStringLen(ctx, text, length)
                         : JS_ThrowTypeError(ctx, "A header has a character above U+00FF.");
    JS_FreeCString(ctx, text);
    return string;
}

static JSValue set_request_header(JSContext *ctx, gyre_xhr *self, int argc, JSValueConst *argv) {
    JSValue name = to_byte_string(ctx, argv[0]);
    JSValue value = JS_IsException(name) ? name : to_byte_string(ctx, argv[1]);
    JSValue result = JS_IsException(value) ? value : add_header(ctx, self, name, value);
    JS_FreeValue(ctx, name);
    JS_FreeValue(ctx, value);
    return result;
}

static JSValue send(JSContext *ctx, gyre_xhr *self, int argc, JSValueConst *argv) {
    return gyre_xhr_send(self, gyre_js_argument(argc, argv, 0));
}

static JSValue abort_request(JSContext *ctx, gyre_xhr *self, int argc, JSValueConst *argv) {
    if (self->sending) gyre_xhr_fail(self, "abort");
    if (self->state != XHR_DONE) return JS_UNDEFINED;
    gyre_xhr_reset(self);
    self->state = XHR_UNSENT;
    return JS_UNDEFINED;
}

static gyre_headers headers_of(const gyre_xhr *self) {
    return self->response_headers ? gyre_header_list_view(self->response_headers)
                                  : (gyre_headers){0};
}

static JSValue get_header(JSContext *ctx, const gyre_xhr *self, int argc, JSValueConst *argv) {
    const char *name = gyre_js_to_c_string(ctx, NULL, argv[0]), *value = NULL;
    if (!name) return JS_EXCEPTION;
    gyre_headers headers = headers_of(self);
    GYRE_EACH (const gyre_header, header, &headers)
        if (strcasecmp(header->name, name) == 0) value = header->value;
    JS_FreeCString(ctx, name);
    return gyre_header_value(ctx, value);
}

static JSValue get_all_headers(JSContext *ctx, const gyre_xhr *self, int argc, JSValueConst *argv) {
    gyre_text lines = {gyre_js_allocator(ctx)};
    gyre_headers headers = headers_of(self);
    GYRE_EACH (const gyre_header, header, &headers)
        gyre_text_format(&lines, "%s: %s\r\n", header->name, header->value);
    JSValue string = gyre_header_value(ctx, gyre_text_string(&lines));
    gyre_text_free(&lines);
    return string;
}

static JSValue override_type(JSContext *ctx, gyre_xhr *self, int argc, JSValueConst *argv) {
    if (self->state >= XHR_LOADING) return invalid_state(ctx, "the body has begun to arrive");
    gyre_text_truncate(&self->override_type, 0);
    return gyre_js_add_string(ctx, &self->override_type, argv[0]) ? JS_UNDEFINED : JS_EXCEPTION;
}

static const char *final_type(const gyre_xhr *self) {
    const char *type = self->content_type;
    return self->override_type.length ? self->override_type.bytes : type ? type : "text/xml";
}

static bool needs_other_encoding(const gyre_xhr *self) {
    const char *charset = strcasestr(final_type(self), "charset=");
    if (!charset || strcasestr(charset, "utf-8") || strcasestr(charset, "utf8")) return false;
    for (size_t i = 0; i < self->answer.length; i++)
        if (self->answer.bytes[i] <= 0 || self->answer.bytes[i] & 0x80) return true;
    return false;
}

/* The length without a last character of which only the start has arrived. */
static size_t whole_characters(const gyre_blob *body) {
    for (size_t back = 1; back <= GYRE_MIN(body->length, 3); back++) {
        uint8_t byte = (uint8_t)body->bytes[body->length - back];
        if ((byte & 0xc0) == 0x80) continue;
        size_t needed = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc2 ? 2 : 1;
        return needed > back ? body->length - back : body->length;
    }
    return body->length;
}

static JSValue get_response(JSContext *ctx, gyre_xhr *self) {
    static const gyre_reading readings[] = {GYRE_AS_TEXT, GYRE_AS_TEXT, GYRE_AS_BUFFER,
                                            GYRE_AS_JSON, GYRE_AS_BLOB, GYRE_AS_TEXT};
    bool is_text = self->response_type <= TEXT;
    if (!self->response_headers || self->state < (is_text ? XHR_LOADING : XHR_DONE))
        return is_text ? JS_NewString(ctx, "") : JS_NULL;
    bool is_document = self->response_type == DOCUMENT;
    if (is_document && strcasestr(final_type(self), "xml"))
        return gyre_js_refuse(ctx, "A response as an XML document", "read responseText");
    if (is_document && !strcasestr(final_type(self), "text/html")) return JS_NULL;
    if ((is_text || is_document) && needs_other_encoding(self))
        return gyre_js_refuse(ctx, "responseText in an encoding other than UTF-8",
                              "use the responseType \"arraybuffer\" and a TextDecoder");
    if (JS_IsUninitialized(self->response)) {
        gyre_blob *body = gyre_blob_of_resource(ctx, &self->answer);
        if (self->state == XHR_LOADING) body->length = whole_characters(body);
        self->response = gyre_blob_read(ctx, body, readings[self->response_type], final_type(self));
        gyre_web_release(body);
        if (is_document && JS_IsString(self->response))
            gyre_js_assign(ctx, &self->response,
                           gyre_web_window_config(ctx)->page->parse_html(ctx, self->response,
                                                                         self->answer.url));
    }
    if (JS_IsException(self->response)) {
        JS_FreeValue(ctx, JS_GetException(ctx));
        self->response = JS_NULL;
    }
    return JS_DupValue(ctx, self->response);
}

static JSValue get_document(JSContext *ctx, gyre_xhr *self) {
    if (!in_window(ctx)) return JS_UNDEFINED;
    if (self->response_type == DOCUMENT) return get_response(ctx, self);
    if (self->response_type != PLAIN) return invalid_state(ctx, "the response is not a document");
    if (self->state != XHR_DONE || !self->response_headers || !strcasestr(final_type(self), "xml"))
        return JS_NULL;
    return gyre_js_refuse(ctx, "responseXML", "read responseText");
}

enum {
    STATE,
    TIMEOUT,
    CREDENTIALS,
    UPLOAD,
    URL,
    STATUS,
    STATUS_TEXT,
    TYPE,
    RESPONSE,
    RESPONSE_TEXT,
    RESPONSE_XML
};

static JSValue get(JSContext *ctx, gyre_xhr *self, int which) {
    bool answered = self->response_headers;
    switch (which) {
    case STATE: return JS_NewInt32(ctx, self->state);
    case TIMEOUT: return JS_NewUint32(ctx, self->timeout_ms);
    case CREDENTIALS: return JS_NewBool(ctx, self->with_credentials);
    case UPLOAD: return gyre_web_wrap(self->upload);
    case URL: return JS_NewString(ctx, answered ? self->answer.url : "");
    case STATUS: return JS_NewInt32(ctx, answered ? self->answer.status : 0);
    case STATUS_TEXT: return gyre_header_value(ctx, answered ? self->answer.status_text : "");
    case TYPE: return gyre_web_enum_name(ctx, RESPONSE_TYPES, self->response_type);
    case RESPONSE_XML: return get_document(ctx, self);
    default:
        if (which == RESPONSE_TEXT && self->response_type > TEXT)
            return invalid_state(ctx, "the response is not text");
        return get_response(ctx, self);
    }
}

static JSValue set_type(JSContext *ctx, gyre_xhr *self, JSValueConst value) {
    int type = gyre_web_find_enum(ctx, value, RESPONSE_TYPES);
    if (type < 0) return JS_HasException(ctx) ? JS_EXCEPTION : JS_UNDEFINED;
    if (type == DOCUMENT && !in_window(ctx)) return JS_UNDEFINED;
    if (self->state >= XHR_LOADING) return invalid_state(ctx, "the body has begun to arrive");
    self->response_type = type;
    return JS_UNDEFINED;
}

static JSValue set(JSContext *ctx, gyre_xhr *self, JSValueConst value, int which) {
    if (which == CREDENTIALS) {
        if (self->state > XHR_OPENED || self->sending)
            return invalid_state(ctx, "it has been sent");
        self->with_credentials = JS_ToBool(ctx, value);
        return JS_UNDEFINED;
    }
    if (self->synchronous && in_window(ctx)) return refuse_synchronous(ctx);
    if (which == TYPE) return set_type(ctx, self, value);
    if (JS_ToUint32(ctx, &self->timeout_ms, value) < 0) return JS_EXCEPTION;
    if (self->sending) gyre_loop_look(gyre_js_loop(ctx), GYRE_FACET_CLOCK); /* At `sent_at`. */
    gyre_xhr_start_timer(self);
    return JS_UNDEFINED;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const gyre_xhr *self = object;
    gyre_js_visit(visitor, self->held_upload);
    gyre_js_visit(visitor, self->held_request_headers);
    gyre_js_visit(visitor, self->held_response_headers);
    gyre_js_visit(visitor, self->response);
}

static void finalize(void *object) {
    gyre_xhr *self = object;
    gyre_text_free(&self->method);
    gyre_text_free(&self->url);
    gyre_text_free(&self->override_type);
    if (self->received.allocator) gyre_text_free(&self->received);
}

GYRE_INTERFACE(XMLHttpRequestEventTarget,
    exact(onloadstart, onprogress, onabort, onerror, onload, ontimeout, onloadend));

GYRE_INTERFACE(XMLHttpRequestUpload);

static void describe(const void *object, gyre_canon *canon) {
    const gyre_xhr *self = object;
    gyre_canon_set_aside(canon, &self->sent_at, sizeof self->sent_at, GYRE_FACET_CLOCK);
}

GYRE_INTERFACE(XMLHttpRequest,
    .size = sizeof(gyre_xhr), .visit = visit, .finalize = finalize, .describe = describe,
    .shown = (const char *const[]){"readyState", "status", "responseURL", "responseType", NULL},
    exact(
        constructor = construct,
        onreadystatechange,
        readyState = get(STATE),
        timeout = {get(TIMEOUT), set(TIMEOUT)},
        withCredentials = {get(CREDENTIALS), set(CREDENTIALS)},
        upload = get(UPLOAD),
        responseURL = get(URL),
        status = get(STATUS),
        statusText = get(STATUS_TEXT),
        responseType = {get(TYPE), set(TYPE)},
        response = get(RESPONSE),
        responseText = get(RESPONSE_TEXT),
        responseXML = get(RESPONSE_XML),
        open = open_request,
        setRequestHeader = set_request_header,
        send = send,
        abort = abort_request,
        getResponseHeader = get_header,
        getAllResponseHeaders = get_all_headers,
        overrideMimeType = override_type));

void gyre_web_install_xhr(JSContext *ctx) {
    gyre_js_expose(ctx, &gyre_idl_ProgressEvent);
    gyre_js_expose(ctx, &gyre_idl_XMLHttpRequestEventTarget);
    gyre_js_expose(ctx, &gyre_idl_XMLHttpRequestUpload);
    gyre_js_expose(ctx, &gyre_idl_XMLHttpRequest);
}
