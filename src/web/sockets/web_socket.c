/* WebSockets, #the-websocket-interface, and the WebSocketPair of edge runtimes. */
#include "web/fetch/fetch.h"
#include "web/idl/missing.h"
#include "web/idl/scoped.h"
#include "web/loading/exchange.h"
#include "web/sockets/sockets.h"

#include <math.h>

enum { CONNECTING, OPEN, CLOSING, CLOSED };
enum { NO_CODE = 1005, ABNORMAL = 1006, LONGEST_REASON = 123 };
#define BINARY_TYPES "blob arraybuffer"

typedef struct {
    gyre_target target;
    gyre_wire *wire; /* It holds the socket. NULL once closed, and until a pair is handed over. */
    gyre_text url, offered;
    const char *protocol, *extensions;
    int state, binary_type;
    size_t buffered;
    bool has_sent;
    /* What is left of a recording. */
    const gyre_socket_message *recorded, *recorded_end;
    bool is_replayed, is_dropped_at_end;
    /* For a side of a pair. */
    JSValue other;
    gyre_list unsent;
    bool is_of_pair, is_accepted, is_claimed;
} web_socket;

GYRE_INTERFACE(CloseEvent, exact(wasClean, code, reason));

static void fire(web_socket *self, const char *type) {
    gyre_target_fire(&self->target,
                     gyre_event_new(self->target.object.ctx, &gyre_idl_Event, type, 0));
}

/* #feedback-from-the-protocol. `frame` is the other end's close frame, or NULL. */
static void end(web_socket *self, const gyre_packet *frame, bool has_failed) {
    JSContext *ctx = self->target.object.ctx;
    gyre_event *event = gyre_event_new(ctx, &gyre_idl_CloseEvent, "close", 0);
    event->fields[GYRE_CloseEvent_wasClean] = JS_NewBool(ctx, frame != NULL);
    event->fields[GYRE_CloseEvent_code] = JS_NewInt32(ctx, frame ? frame->code : ABNORMAL);
    if (frame)
        event->fields[GYRE_CloseEvent_reason] = JS_NewStringLen(ctx, frame->bytes, frame->length);
    self->state = CLOSED;
    gyre_wire_end(self->wire);
    self->wire = NULL;
    if (has_failed) fire(self, "error");
    gyre_target_fire(&self->target, event);
}

static void transmit(web_socket *self, gyre_packet *packet) {
    if (self->wire)
        gyre_wire_send(self->wire, packet);
    else
        gyre_list_append(&self->unsent, &packet->link);
}

static gyre_packet *close_frame(JSContext *ctx, int code, const char *reason, size_t length) {
    gyre_packet *packet = gyre_packet_new(ctx, GYRE_PACKET_CLOSE, reason, length);
    packet->code = code;
    return packet;
}

static void hear_message(web_socket *self, const gyre_packet *packet) {
    JSContext *ctx = self->target.object.ctx;
    gyre_event *event = gyre_event_new(ctx, &gyre_idl_MessageEvent, "message", 0);
    event->fields[GYRE_MessageEvent_data] =
        packet->kind == GYRE_PACKET_TEXT
            ? JS_NewStringLen(ctx, packet->bytes, packet->length)
            : gyre_blob_read(ctx, &(gyre_blob){.bytes = packet->bytes, packet->length},
                             self->binary_type ? GYRE_AS_BUFFER : GYRE_AS_BLOB, NULL);
    const char *host = strstr(gyre_text_string(&self->url), "//");
    if (host)
        event->fields[GYRE_MessageEvent_origin] = JS_NewStringLen(
            ctx, self->url.bytes, (size_t)(host + 2 - self->url.bytes) + strcspn(host + 2, "/"));
    gyre_target_fire(&self->target, event);
}

void gyre_socket_receive(void *socket, const gyre_packet *packet) {
    web_socket *self = socket;
    if (packet->kind == GYRE_PACKET_GONE) {
        end(self, NULL, false);
    } else if (packet->kind == GYRE_PACKET_CLOSE) {
        if (self->state == OPEN)
            transmit(self,
                     close_frame(self->wire->ctx, packet->code, packet->bytes, packet->length));
        end(self, packet, false);
    } else if (self->state == OPEN) {
        hear_message(self, packet);
    }
}

/* A recording goes on as far as the next message that the page sent. */
static void replay(web_socket *self) {
    JSContext *ctx = self->wire->ctx;
    for (; self->recorded < self->recorded_end && !self->recorded->is_sent; self->recorded++) {
        const gyre_socket_message *next = self->recorded;
        gyre_packet_kind kind = next->is_binary ? GYRE_PACKET_BYTES : GYRE_PACKET_TEXT;
        gyre_wire_put(
            self->wire,
            gyre_packet_lasting(ctx, kind, gyre_text_string(&next->data), next->data.length),
            next->gap);
    }
    if (self->recorded == self->recorded_end && self->is_dropped_at_end)
        gyre_wire_put(self->wire, gyre_packet_new(ctx, GYRE_PACKET_GONE, NULL, 0),
                      GYRE_USUAL_LATENCY);
}

static void answer_from_recording(web_socket *self, const gyre_blob *sent) {
    JSContext *ctx = self->wire->ctx;
    const gyre_socket_message *expected =
        self->recorded < self->recorded_end ? self->recorded++ : NULL;
    if (!expected || expected->data.length != sent->length ||
        memcmp(gyre_text_string(&expected->data), sent->bytes, sent->length) != 0) {
        gyre_js_sample(ctx, "a recording's answers to other messages");
        gyre_js_note_once(ctx, "%.200s was sent a message that its recording does not have there",
                          self->url.bytes);
    }
    if (expected) replay(self);
}

static bool is_offered(const web_socket *self, const char *protocol) {
    return *protocol ? gyre_header_list_has(self->offered.bytes, protocol) : !self->offered.length;
}

static void hear_head(void *owner, const gyre_resource *answer) {
    web_socket *self = owner;
    JSContext *ctx = self->target.object.ctx;
    const char *protocol = gyre_headers_get(answer->headers, "sec-websocket-protocol");
    const char *extensions = gyre_headers_get(answer->headers, "sec-websocket-extensions");
    bool is_wanted = !answer->error && self->state == CONNECTING;
    if (is_wanted && answer->status != 101) {
        gyre_js_note_once(ctx, "The WebSocket to %.200s failed: the status was %d, not 101",
                          self->url.bytes, answer->status);
    } else if (is_wanted && !is_offered(self, protocol ? protocol : "")) {
        gyre_js_note_once(
            ctx, "The WebSocket to %.200s failed: the server chose no protocol that was offered",
            self->url.bytes);
    } else if (is_wanted) {
        self->state = OPEN;
        self->protocol = protocol;
        self->extensions = extensions;
        self->is_replayed = !answer->server;
        self->is_dropped_at_end = answer->was_asked_again;
        self->recorded = answer->messages;
        self->recorded_end = answer->messages ? answer->messages + answer->message_count : NULL;
        replay(self);
        fire(self, "open");
        return;
    }
    end(self, NULL, true);
}

static void release(void *object) {
    gyre_web_release(object);
}

/* `url` gets the http(s) form. */
static bool read_url(JSContext *ctx, web_socket *self, JSValueConst given, gyre_text *url) {
    GYRE_TEXT(input);
    GYRE_TEXT(parsed);
    if (!gyre_add_usv_string(ctx, &input, given)) return false;
    const char *rest = !gyre_web_parse_given_url(ctx, &parsed, &input) ? ""
                       : gyre_starts_with(parsed.bytes, "ws")          ? parsed.bytes + strlen("ws")
                       : gyre_starts_with(parsed.bytes, "http") ? parsed.bytes + strlen("http")
                                                                : "";
    if ((!gyre_starts_with(rest, "://") && !gyre_starts_with(rest, "s://")) || strchr(rest, '#')) {
        gyre_web_throw(ctx, "SyntaxError",
                       "WebSocket: '%.200s' is not a ws: or wss: URL without a fragment.",
                       input.bytes);
        return false;
    }
    gyre_text_format(&self->url, "ws%s", rest);
    gyre_text_format(url, "http%s", rest);
    return true;
}

static bool offer(JSContext *ctx, web_socket *self, JSValueConst given) {
    GYRE_TEXT(name);
    if (!gyre_add_usv_string(ctx, &name, given)) return false;
    if (!gyre_is_http_token(name.bytes, name.length) ||
        gyre_header_list_has(self->offered.bytes, name.bytes)) {
        gyre_web_throw(ctx, "SyntaxError",
                       "WebSocket: the protocol '%.100s' is not valid, or is repeated.",
                       name.bytes);
        return false;
    }
    gyre_text_format(&self->offered, "%s%s", self->offered.length ? ", " : "", name.bytes);
    return true;
}

static bool read_protocols(JSContext *ctx, web_socket *self, JSValueConst given) {
    if (JS_IsUndefined(given)) return true;
    int is_list = JS_IsObject(given) ? gyre_js_is_iterable(ctx, given) : 0;
    if (is_list <= 0) return !is_list && offer(ctx, self, given);
    uint32_t count;
    GYRE_VALUE(list, gyre_js_to_sequence(ctx, given, &count));
    bool ok = !JS_IsException(list.value);
    for (uint32_t i = 0; ok && i < count; i++) {
        GYRE_VALUE(item, JS_GetPropertyUint32(ctx, list.value, i));
        ok = offer(ctx, self, item.value);
    }
    return ok;
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    static const gyre_exchange_type type = {
        {[GYRE_PACKET_HEAD] = GYRE_WIRE_WORK("WebSocket handshake"),
         [GYRE_PACKET_BYTES] = GYRE_WIRE_WORK("WebSocket message"),
         [GYRE_PACKET_TEXT] = GYRE_WIRE_WORK("WebSocket message"),
         [GYRE_PACKET_CLOSE] = GYRE_WIRE_WORK("WebSocket close"),
         [GYRE_PACKET_GONE] = GYRE_WIRE_WORK("loss of a WebSocket")},
        hear_head,
        gyre_socket_receive,
        .release = release};
    GYRE_OWNED web_socket *self = gyre_js_construct(ctx, new_target, &gyre_idl_WebSocket);
    if (!self) return JS_EXCEPTION;
    GYRE_TEXT(url);
    self->url = self->offered = url;
    if (!read_url(ctx, self, argv[0], &url) ||
        !read_protocols(ctx, self, gyre_js_argument(argc, argv, 1)))
        return JS_EXCEPTION;
    gyre_header headers[] = {{"connection", "Upgrade"},
                             {"upgrade", "websocket"},
                             {"sec-websocket-version", "13"},
                             {"sec-websocket-protocol", self->offered.bytes}};
    gyre_exchange *exchange =
        gyre_exchange_new(ctx, &type, gyre_web_hold(self), GYRE_SOURCE_WEBSOCKET);
    self->wire = &exchange->wire;
    gyre_exchange_send(exchange,
                       &(gyre_request){url.bytes,
                                       GYRE_SOCKET_METHOD,
                                       {headers, GYRE_COUNT(headers) - !self->offered.length},
                                       .redirect = GYRE_REDIRECT_ERROR});
    return gyre_web_wrap(self);
}

static void flush(void *object) {
    web_socket *self = object;
    if (self->state == OPEN) self->buffered = 0;
}

static bool require_accepted(JSContext *ctx, const web_socket *self) {
    if (self->is_of_pair && !self->is_accepted)
        JS_ThrowTypeError(ctx, "Call accept() on the WebSocket first");
    return !self->is_of_pair || self->is_accepted;
}

static JSValue send(JSContext *ctx, web_socket *self, int argc, JSValueConst *argv) {
    static const gyre_work_type flush_work = {"WebSocket flushed", flush, release};
    uint8_t *bytes;
    size_t length;
    bool is_binary =
        gyre_js_as(ctx, argv[0], &gyre_idl_Blob) || gyre_js_bytes_of(argv[0], &bytes, &length);
    GYRE_VALUE(given, is_binary ? JS_DupValue(ctx, argv[0]) : JS_ToString(ctx, argv[0]));
    GYRE_OWNED gyre_blob *data =
        JS_IsException(given.value) ? NULL : gyre_body_extract(ctx, given.value);
    if (!data || !require_accepted(ctx, self)) return JS_EXCEPTION;
    if (self->state == CONNECTING)
        return gyre_web_throw(ctx, "InvalidStateError", "send: the WebSocket is still connecting.");
    if (!self->buffered && self->state == OPEN)
        gyre_loop_after_checkpoint(gyre_js_loop(ctx),
                                   (gyre_work){&flush_work, gyre_web_hold(self)});
    self->buffered += data->length;
    if (self->state != OPEN) return JS_UNDEFINED;
    self->has_sent = true;
    if (self->is_replayed)
        answer_from_recording(self, data);
    else
        transmit(self, gyre_packet_new(ctx, is_binary ? GYRE_PACKET_BYTES : GYRE_PACKET_TEXT,
                                       data->bytes, data->length));
    return JS_UNDEFINED;
}

static bool may_send_code(const web_socket *self, double code) {
    if (code == 1000 || (code >= 3000 && code <= 4999)) return true;
    return self->is_of_pair && code > 1000 && code <= 1014 && (code < 1004 || code > ABNORMAL);
}

static JSValue close_socket(JSContext *ctx, web_socket *self, int argc, JSValueConst *argv) {
    JSValueConst given = gyre_js_argument(argc, argv, 0), why = gyre_js_argument(argc, argv, 1);
    double code = NO_CODE;
    GYRE_TEXT(reason);
    if ((!JS_IsUndefined(given) && JS_ToFloat64(ctx, &code, given) < 0) ||
        (!JS_IsUndefined(why) && !gyre_add_usv_string(ctx, &reason, why)) ||
        !require_accepted(ctx, self))
        return JS_EXCEPTION;
    if (self->is_of_pair && self->state == CLOSED) return JS_UNDEFINED; /* It may echo any code. */
    if (!JS_IsUndefined(given) && !may_send_code(self, code = nearbyint(code)))
        return gyre_web_throw(ctx, "InvalidAccessError",
                              "close: the code must be 1000, or from 3000 to 4999.");
    if (reason.length > LONGEST_REASON)
        return gyre_web_throw(ctx, "SyntaxError", "close: the reason is longer than 123 bytes.");
    if (self->state >= CLOSING) return JS_UNDEFINED;
    gyre_packet *frame = close_frame(ctx, JS_IsUndefined(given) && reason.length ? 1000 : (int)code,
                                     reason.bytes, reason.length);
    if (self->state == CONNECTING) ((gyre_exchange *)self->wire)->dialogue.is_waiting = false;
    if (self->state == CONNECTING || self->is_replayed) {
        gyre_wire_hang_up(self->wire);
        gyre_wire_put(self->wire, frame, self->is_replayed ? GYRE_USUAL_LATENCY : GYRE_AT_ONCE);
    } else {
        transmit(self, frame);
    }
    self->state = CLOSING;
    return JS_UNDEFINED;
}

enum { URL, STATE, BUFFERED, PROTOCOL, EXTENSIONS, BINARY_TYPE };

static JSValue get(JSContext *ctx, const web_socket *self, int which) {
    switch (which) {
    case URL: return JS_NewString(ctx, gyre_text_string(&self->url));
    case STATE: return JS_NewInt32(ctx, self->state);
    case PROTOCOL: return JS_NewString(ctx, self->protocol ? self->protocol : "");
    case EXTENSIONS: return JS_NewString(ctx, self->extensions ? self->extensions : "");
    case BINARY_TYPE: return gyre_web_enum_name(ctx, BINARY_TYPES, self->binary_type);
    default:
        if (self->has_sent) gyre_js_sample(ctx, "how fast a WebSocket sends");
        return JS_NewInt64(ctx, (int64_t)self->buffered);
    }
}

static JSValue set_binary_type(JSContext *ctx, web_socket *self, JSValueConst value) {
    GYRE_VALUE(name, JS_ToString(ctx, value));
    if (JS_IsException(name.value)) return JS_EXCEPTION;
    int type = gyre_web_find_enum(ctx, name.value, BINARY_TYPES);
    if (type >= 0) self->binary_type = type;
    return JS_UNDEFINED;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((const web_socket *)object)->other);
}

static void finalize(void *object) {
    web_socket *self = object;
    GYRE_LIST_EACH (gyre_packet, packet, &self->unsent, link) gyre_packet_free(packet);
    gyre_text_free(&self->url);
    gyre_text_free(&self->offered);
}

GYRE_INTERFACE(WebSocket,
    .size = sizeof(web_socket), .visit = visit, .finalize = finalize,
    exact(
        constructor = construct,
        url = get(URL),
        readyState = get(STATE),
        bufferedAmount = get(BUFFERED),
        protocol = get(PROTOCOL),
        extensions = get(EXTENSIONS),
        binaryType = {get(BINARY_TYPE), set_binary_type},
        send = send,
        close = close_socket,
        onopen, onmessage, onerror, onclose));

static bool build(JSContext *ctx, const char *name) {
    static const gyre_js_interface *const all[] = {&gyre_idl_WebSocket, &gyre_idl_CloseEvent,
                                                   &gyre_idl_EventSource};
    for (size_t i = 0; i < GYRE_COUNT(all); i++) {
        if (strcmp(all[i]->name, name) != 0) continue;
        gyre_js_expose(ctx, all[i]);
        return true;
    }
    return false;
}

void gyre_web_install_sockets(JSContext *ctx) {
    gyre_web_offer_globals(ctx, build);
}

/* Pairs */

static JSValue construct_pair(JSContext *ctx, JSValueConst new_target, int argc,
                              JSValueConst *argv) {
    JSValue pair = JS_NewObject(ctx);
    web_socket *sides[] = {gyre_js_create(ctx, &gyre_idl_WebSocket),
                           gyre_js_create(ctx, &gyre_idl_WebSocket)};
    for (uint32_t i = 0; i < 2; i++) {
        sides[i]->url = sides[i]->offered = (gyre_text){gyre_js_allocator(ctx)};
        sides[i]->state = OPEN;
        sides[i]->binary_type = sides[i]->is_of_pair = true;
        sides[i]->other = gyre_web_wrap(sides[1 - i]);
        JS_DefinePropertyValueUint32(ctx, pair, i, sides[i]->target.object.self, JS_PROP_C_W_E);
    }
    return pair;
}

static JSValue accept(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    web_socket *self = gyre_js_unwrap(ctx, this, &gyre_idl_WebSocket);
    if (!self) return JS_EXCEPTION;
    if (!self->is_of_pair || self->is_claimed)
        return JS_ThrowTypeError(
            ctx, "accept() is for the side of a WebSocketPair that the server keeps");
    const web_socket *other = gyre_js_struct(ctx, self->other);
    if (other->is_accepted)
        return gyre_js_refuse(ctx, "Accepting both sides of a WebSocketPair",
                              "return one in a Response");
    self->is_accepted = true;
    if (self->wire) gyre_wire_resume(self->wire);
    return JS_UNDEFINED;
}

void gyre_web_install_socket_pairs(JSContext *ctx) {
    JS_DefinePropertyValueStr(
        ctx, gyre_js_global(ctx), "WebSocketPair",
        JS_NewCFunction2(ctx, construct_pair, "WebSocketPair", 0, JS_CFUNC_constructor, 0),
        JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    JS_DefinePropertyValueStr(ctx, gyre_js_prototype(ctx, &gyre_idl_WebSocket), "accept",
                              JS_NewCFunction(ctx, accept, "accept", 0), JS_PROP_C_W_E);
}

void *gyre_socket_claim(JSContext *ctx, JSValueConst client) {
    web_socket *side = gyre_js_as(ctx, client, &gyre_idl_WebSocket);
    if (!side || !side->is_of_pair || side->is_accepted || side->is_claimed) return NULL;
    web_socket *kept = gyre_js_struct(ctx, side->other);
    if (kept->is_claimed) return NULL;
    side->is_claimed = true;
    return gyre_web_hold(kept);
}

void gyre_socket_attach(void *socket, gyre_wire *wire) {
    web_socket *self = socket;
    self->wire = wire;
    wire->is_paused = !self->is_accepted;
    GYRE_LIST_EACH (gyre_packet, packet, &self->unsent, link) gyre_wire_send(wire, packet);
    self->unsent = (gyre_list){0};
}
