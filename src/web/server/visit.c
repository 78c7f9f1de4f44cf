/* One connection, as a server script sees it: a request, and then the response's body or a socket.
 */
#include "js/refusals.h"
#include "web/fetch/fetch.h"
#include "web/server/server.h"
#include "web/sockets/sockets.h"
#include "web/streams/streams.h"

/* What script's callbacks hold, since they may outlast the wire. */
typedef struct {
    gyre_js_object object;
    gyre_wire *wire; /* NULL once the connection is over. */
    gyre_server *server;
    JSValue signal, reader, socket;
    bool wants_socket, wants_no_body;
} visit;

typedef struct {
    gyre_wire wire;
    gyre_server *server;
    visit *visit; /* Held. NULL until the request has come. */
} connection;

static void mark(void *object, gyre_js_visitor *visitor) {
    const visit *self = object;
    gyre_js_visit(visitor, self->signal);
    gyre_js_visit(visitor, self->reader);
    gyre_js_visit(visitor, self->socket);
}

static const gyre_js_interface interface = {"Visit", .size = sizeof(visit), .visit = mark};

static void hang_up(visit *self) {
    gyre_wire *wire = self->wire;
    self->wire = NULL;
    if (wire) gyre_wire_end(wire);
}

static void send_head(visit *self, int status, const char *text, gyre_headers headers) {
    JSContext *ctx = self->object.ctx;
    gyre_packet *head = gyre_packet_new(ctx, GYRE_PACKET_HEAD, NULL, 0);
    head->code = status;
    head->word = gyre_web_keep_string(ctx, text);
    gyre_packet_add_headers(ctx, head, headers);
    if (gyre_headers_get(headers, "set-cookie"))
        gyre_js_note_missing(ctx, "A cookie that a server script sets",
                             "send a header of your own");
    gyre_wire_send(self->wire, head);
}

static void send_last(visit *self, const char *bytes, size_t length) {
    gyre_packet *packet = gyre_packet_new(self->object.ctx, GYRE_PACKET_BYTES, bytes, length);
    packet->is_last = true;
    gyre_wire_send(self->wire, packet);
    hang_up(self);
}

enum { CHUNK, END, BREAK };

static JSValue pass_on(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv, int news,
                       JSValue *data) {
    visit *self = gyre_js_struct(ctx, data[0]);
    if (!self->wire) return JS_FALSE;
    if (news == END) send_last(self, NULL, 0);
    if (news == BREAK) {
        GYRE_STRING(reason, JS_IsSymbol(argv[0]) ? JS_UNDEFINED : argv[0]);
        gyre_js_note_once(ctx, "A server script's response broke off: %.200s", reason.bytes);
        hang_up(self);
    }
    if (news != CHUNK) return JS_FALSE;
    uint8_t *bytes;
    size_t length;
    if (!gyre_chunk_bytes(ctx, argv[0], &bytes, &length)) {
        gyre_js_report_pending(ctx);
        hang_up(self);
        return JS_FALSE;
    }
    if (length)
        gyre_wire_send(self->wire,
                       gyre_packet_new(ctx, GYRE_PACKET_BYTES, (const char *)bytes, length));
    return JS_NewBool(ctx, gyre_wire_has_room(self->wire));
}

static bool send_stream(visit *self, gyre_body *body) {
    JSContext *ctx = self->object.ctx;
    JSValue arguments[4] = {gyre_body_stream(body)};
    if (JS_IsException(arguments[0])) return false;
    for (int news = CHUNK; news <= BREAK; news++)
        arguments[1 + news] = JS_NewCFunctionData(ctx, pass_on, 1, news, 1, &self->object.self);
    JSValue reader = gyre_streams_call(ctx, "drain", GYRE_COUNT(arguments), arguments);
    for (int news = CHUNK; news <= BREAK; news++) JS_FreeValue(ctx, arguments[1 + news]);
    if (JS_IsException(reader)) return false;
    self->reader = reader;
    if (self->wire && self->wants_no_body) send_last(self, NULL, 0);
    gyre_streams_tell(ctx, reader, self->wire ? "resume" : "cancel", JS_UNDEFINED);
    return true;
}

/* False with an exception pending, if nothing has been sent. */
static bool respond(JSContext *ctx, visit *self, JSValueConst value) {
    gyre_response *response = gyre_js_as(ctx, value, &gyre_idl_Response);
    if (!response)
        return !JS_IsException(
            JS_ThrowTypeError(ctx, "A server script's fetch() must return a Response"));
    gyre_body *body = &response->body;
    if (!gyre_body_require_unused(body)) return false;
    gyre_js_object *socket = NULL;
    if (response->status == 101 &&
        !(socket = self->wants_socket ? gyre_socket_claim(ctx, response->socket) : NULL))
        return !JS_IsException(
            JS_ThrowTypeError(ctx, "Status 101 answers a request for a WebSocket, with the side of "
                                   "a WebSocketPair that was not accepted"));
    if (!response->status) hang_up(self); /* Response.error() */
    GYRE_VALUE(status_text, JS_DupValue(ctx, response->status_text));
    const char *text = JS_ToCString(ctx, status_text.value);
    if (self->wire) send_head(self, response->status, text, gyre_header_list_view(body->headers));
    JS_FreeCString(ctx, text);
    if (socket) {
        self->socket = socket->self;
        self->wire->source = GYRE_SOURCE_WEBSOCKET;
        gyre_socket_attach(socket, self->wire);
        if (!self->wire->is_paused) gyre_wire_resume(self->wire);
    } else if (gyre_body_exists(body) && !body->blob) {
        if (!send_stream(self, body)) gyre_js_report_pending(ctx), hang_up(self);
    } else if (self->wire) {
        const gyre_blob *blob = self->wants_no_body ? NULL : body->blob;
        send_last(self, blob ? blob->bytes : NULL, blob ? blob->length : 0);
    }
    body->used = gyre_body_exists(body);
    return true;
}

static JSValue handled(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv, int failed,
                       JSValue *data) {
    visit *self = gyre_js_struct(ctx, data[0]);
    const gyre_signal *signal = gyre_js_struct(ctx, self->signal);
    if (self->wants_socket && signal->aborted && !failed) /* The socket is to hear of it. */
        gyre_wire_put(self->wire, gyre_packet_new(ctx, GYRE_PACKET_GONE, NULL, 0), 0);
    if (failed && signal->aborted && JS_StrictEq(ctx, argv[0], signal->reason)) {
        hang_up(self);
        return JS_UNDEFINED;
    }
    if (failed) JS_Throw(ctx, JS_DupValue(ctx, argv[0]));
    if (!failed && respond(ctx, self, argv[0])) return JS_UNDEFINED;
    gyre_js_report_pending(ctx);
    send_head(self, 500, "Internal Server Error", (gyre_headers){0});
    send_last(self, NULL, 0);
    return JS_UNDEFINED;
}

/* The server is never shut down, so work that it has begun goes on without being named here. */
static JSValue wait_until(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_UNDEFINED;
}

/* data: the visit, and the Request. */
static JSValue call_handler(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv,
                            int magic, JSValue *data) {
    visit *self = gyre_js_struct(ctx, data[0]);
    if (!JS_IsObject(self->server->handler)) {
        hang_up(self);
        return JS_UNDEFINED;
    }
    GYRE_VALUE(context, JS_NewObject(ctx));
    JS_SetPropertyStr(ctx, context.value, "waitUntil",
                      JS_NewCFunction(ctx, wait_until, "waitUntil", 1));
    GYRE_VALUE(method, JS_GetPropertyStr(ctx, self->server->handler, "fetch"));
    JSValueConst arguments[] = {data[1], self->server->environment, context.value};
    JSValue result = JS_IsException(method.value)
                         ? JS_EXCEPTION
                         : gyre_js_call(ctx, method.value, self->server->handler,
                                        GYRE_COUNT(arguments), arguments);
    GYRE_VALUE(promise, gyre_js_class(result) == GYRE_CLASS_PROMISE
                            ? result
                            : gyre_promise_settled(ctx, result));
    gyre_js_react(ctx, promise.value,
                  JS_NewCFunctionData(ctx, handled, 1, false, 1, &self->object.self),
                  JS_NewCFunctionData(ctx, handled, 1, true, 1, &self->object.self));
    return JS_UNDEFINED;
}

static void handle(connection *line, const gyre_packet *packet) {
    JSContext *ctx = line->wire.ctx;
    visit *self = line->visit = gyre_js_create(ctx, &interface);
    gyre_signal *signal = gyre_js_create(ctx, &gyre_idl_AbortSignal);
    self->wire = &line->wire;
    self->server = line->server;
    self->signal = signal->target.object.self;
    self->wants_socket = strcmp(packet->word, GYRE_SOCKET_METHOD) == 0;
    self->wants_no_body = strcmp(packet->word, "HEAD") == 0;
    gyre_request asked = {packet->url,
                          self->wants_socket ? "GET" : packet->word,
                          {packet->headers.items, packet->headers.count},
                          packet->is_last ? NULL : packet->bytes,
                          packet->length};
    GYRE_VALUE(request, gyre_request_received(ctx, &asked, signal));
    JSValue data[] = {self->object.self, request.value};
    JSValueConst start = gyre_server_boot(self->server);
    gyre_js_enter(ctx);
    if (JS_PromiseState(ctx, start) == JS_PROMISE_PENDING)
        gyre_js_react(ctx, start, JS_NewCFunctionData(ctx, call_handler, 0, 0, 2, data),
                      JS_UNDEFINED);
    else
        call_handler(ctx, JS_UNDEFINED, 0, NULL, 0, data);
    gyre_js_leave(ctx);
}

static void lose_client(visit *self) {
    JSContext *ctx = self->object.ctx;
    bool is_streaming = JS_IsObject(self->reader);
    if (is_streaming) hang_up(self); /* Or else the response will. */
    gyre_js_enter(ctx);
    gyre_signal_abort(gyre_js_struct(ctx, self->signal), JS_UNDEFINED);
    if (is_streaming) gyre_streams_tell(ctx, self->reader, "cancel", JS_UNDEFINED);
    gyre_js_leave(ctx);
}

static void receive(gyre_wire *wire, gyre_packet *packet) {
    connection *line = (connection *)wire;
    visit *self = line->visit;
    if (!self)
        handle(line, packet);
    else if (JS_IsObject(self->socket))
        gyre_socket_receive(gyre_js_struct(wire->ctx, self->socket), packet);
    else if (packet->kind == GYRE_PACKET_ROOM)
        gyre_streams_tell(wire->ctx, self->reader, "resume", JS_UNDEFINED);
    else
        lose_client(self);
}

static void free_connection(gyre_wire *wire) {
    visit *self = ((connection *)wire)->visit;
    if (self) self->wire = NULL;
    gyre_web_release(self);
}

gyre_wire *gyre_visit_new(gyre_server *server) {
    static const gyre_wire_type type = {sizeof(connection), receive, free_connection};
    static gyre_wire_works works = {[GYRE_PACKET_REQUEST] = GYRE_WIRE_WORK("request sent"),
                                    [GYRE_PACKET_BYTES] = GYRE_WIRE_WORK("WebSocket message"),
                                    [GYRE_PACKET_TEXT] = GYRE_WIRE_WORK("WebSocket message"),
                                    [GYRE_PACKET_CLOSE] = GYRE_WIRE_WORK("WebSocket close"),
                                    [GYRE_PACKET_GONE] = GYRE_WIRE_WORK("loss of a client"),
                                    [GYRE_PACKET_ROOM] = GYRE_WIRE_WORK("room for more of a body")};
    connection *line = gyre_wire_new(server->ctx, &type, works, GYRE_SOURCE_NETWORKING);
    line->server = server;
    return &line->wire;
}
