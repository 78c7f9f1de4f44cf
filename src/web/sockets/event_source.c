/* HTML, #server-sent-events. Each event has a task of its own, however the bytes arrive. */
#include "web/fetch/fetch.h"
#include "web/idl/scoped.h"
#include "web/loading/exchange.h"

#include <stdlib.h>

enum { CONNECTING, OPEN, CLOSED };
enum { USUAL_RETRY_MS = 3000 }; /* Chromium's. */

typedef struct {
    gyre_target target;
    gyre_exchange *exchange; /* Each of these two holds the source. */
    gyre_task *timer;
    gyre_text url, origin, last_id;
    int64_t retry_ms;
    int state;
    bool with_credentials;
    /* The parser's. */
    gyre_text line, type, data, id;
    bool is_after_return, has_read_line, has_event;
} event_source;

static void fire(event_source *self, const char *type) {
    gyre_target_fire(&self->target,
                     gyre_event_new(self->target.object.ctx, &gyre_idl_Event, type, 0));
}

static void replace(gyre_text *text, const char *bytes, size_t length) {
    gyre_text_truncate(text, 0);
    gyre_text_add(text, bytes, length);
}

/* #event-stream-interpretation */
static void read_line(event_source *self, const char *line, size_t length) {
    if (!length) {
        replace(&self->last_id, gyre_text_string(&self->id), self->id.length);
        self->has_event = self->data.length;
        if (!self->has_event) gyre_text_truncate(&self->type, 0);
        return;
    }
    const char *colon = memchr(line, ':', length), *end = line + length;
    size_t name = (size_t)((colon ? colon : end) - line);
    const char *value = colon ? colon + 1 + (colon[1] == ' ') : end;
    length = (size_t)(end - value);
    if (name == strlen("data") && gyre_starts_with(line, "data")) {
        gyre_text_add(&self->data, value, length);
        gyre_text_add_string(&self->data, "\n");
    } else if (name == strlen("event") && gyre_starts_with(line, "event")) {
        replace(&self->type, value, length);
    } else if (name == strlen("id") && gyre_starts_with(line, "id")) {
        if (strlen(value) == length) replace(&self->id, value, length);
    } else if (name == strlen("retry") && gyre_starts_with(line, "retry")) {
        if (length && strspn(value, "0123456789") == length)
            self->retry_ms = GYRE_MIN(strtoll(value, NULL, 10), INT32_MAX);
    }
}

static void end_line(event_source *self) {
    gyre_text text = {self->line.allocator};
    /* Only the stream's first line may begin with a byte order mark. */
    if (self->has_read_line && gyre_starts_with(gyre_text_string(&self->line), "\xef\xbb\xbf"))
        gyre_text_add_string(&text, "\xef\xbb\xbf");
    gyre_web_add_decoded(&text, gyre_text_string(&self->line), self->line.length);
    read_line(self, gyre_text_string(&text), text.length);
    self->has_read_line = true;
    gyre_text_truncate(&self->line, 0);
    gyre_text_free(&text);
}

/* Reads up to the end of the next event. */
static size_t parse(void *owner, const gyre_packet *packet) {
    event_source *self = owner;
    size_t at = 0;
    while (at < packet->length && !self->has_event) {
        char byte = packet->bytes[at++];
        if (byte != '\r' && byte != '\n')
            gyre_text_add(&self->line, &byte, 1);
        else if (byte == '\r' || !self->is_after_return)
            end_line(self);
        self->is_after_return = byte == '\r';
    }
    return at;
}

static void dispatch(event_source *self) {
    JSContext *ctx = self->target.object.ctx;
    gyre_event *event = gyre_event_new(ctx, &gyre_idl_MessageEvent,
                                       self->type.length ? self->type.bytes : "message", 0);
    event->fields[GYRE_MessageEvent_data] =
        JS_NewStringLen(ctx, self->data.bytes, self->data.length - 1);
    event->fields[GYRE_MessageEvent_origin] = JS_NewString(ctx, self->origin.bytes);
    event->fields[GYRE_MessageEvent_lastEventId] =
        JS_NewString(ctx, gyre_text_string(&self->last_id));
    gyre_text_truncate(&self->type, 0);
    gyre_text_truncate(&self->data, 0);
    self->has_event = false;
    gyre_target_fire(&self->target, event);
}

static void disconnect(event_source *self, int state) {
    gyre_exchange *exchange = self->exchange;
    gyre_task *timer = self->timer;
    self->exchange = NULL;
    self->timer = NULL;
    self->state = state;
    if (exchange) gyre_wire_end(&exchange->wire);
    if (timer) gyre_task_cancel(timer);
}

static void connect_source(void *object);

static void release(void *object) {
    gyre_web_release(object);
}

/* #reestablish-the-connection */
static void reconnect(event_source *self) {
    static const gyre_work_type work = {"EventSource's reconnection", connect_source, release};
    JSContext *ctx = self->target.object.ctx;
    disconnect(self, CONNECTING);
    fire(self, "error");
    if (self->state == CLOSED || gyre_js_realm_is_closed(ctx)) return;
    gyre_loop *loop = gyre_js_loop(ctx);
    gyre_timer timer = {gyre_loop_new_timer_group(loop), GYRE_SOURCE_REMOTE_EVENT, self->retry_ms};
    gyre_loop_start_timer(loop, timer, (gyre_work){&work, gyre_web_hold(self)}, &self->timer);
}

static void hear_head(void *owner, const gyre_resource *answer) {
    event_source *self = owner;
    const char *type = gyre_headers_get(answer->headers, "content-type"),
               *wanted = "text/event-stream";
    if (answer->error && !strstr(answer->error, "blocked by CORS")) {
        reconnect(self);
    } else if (answer->status != 200 || !type || strncasecmp(type, wanted, strlen(wanted)) != 0 ||
               !strchr("; \t", type[strlen(wanted)])) {
        if (!answer->error && answer->status != 204)
            gyre_js_note_once(
                self->target.object.ctx,
                "The EventSource %.200s failed: it got status %d and %.100s, not 200 and %s",
                self->url.bytes, answer->status, type ? type : "no type", wanted);
        disconnect(self, CLOSED);
        fire(self, "error");
    } else {
        gyre_text_truncate(&self->origin, 0);
        gyre_web_add_url_origin(&self->origin, answer->url);
        gyre_exchange_play_body(
            self->exchange,
            gyre_usual_body_gap(self->target.object.ctx, gyre_origin_of_body(answer->url)));
        self->state = OPEN;
        fire(self, "open");
    }
}

static void hear_bytes(void *owner, const gyre_packet *packet) {
    event_source *self = owner;
    bool is_over = packet->is_last || packet->kind == GYRE_PACKET_GONE;
    if (is_over && !self->has_event) {
        reconnect(self);
    } else if (self->has_event) {
        gyre_wire *wire = &self->exchange->wire;
        if (is_over) gyre_wire_put(wire, gyre_packet_new(wire->ctx, GYRE_PACKET_GONE, NULL, 0), 0);
        dispatch(self);
    }
}

static void connect_source(void *object) {
    static const gyre_exchange_type type = {
        {[GYRE_PACKET_HEAD] = GYRE_WIRE_WORK("EventSource's response"),
         [GYRE_PACKET_BYTES] = GYRE_WIRE_WORK("server-sent event"),
         [GYRE_PACKET_GONE] = GYRE_WIRE_WORK("end of an event stream")},
        hear_head,
        hear_bytes,
        parse,
        release};
    event_source *self = object;
    JSContext *ctx = self->target.object.ctx;
    gyre_text_truncate(&self->line, 0);
    gyre_text_truncate(&self->type, 0);
    gyre_text_truncate(&self->data, 0);
    replace(&self->id, gyre_text_string(&self->last_id), self->last_id.length);
    self->is_after_return = self->has_read_line = false;
    self->timer = NULL;
    gyre_header headers[] = {{"accept", "text/event-stream"},
                             {"last-event-id", self->last_id.bytes}};
    self->exchange = gyre_exchange_new(ctx, &type, gyre_web_hold(self), GYRE_SOURCE_REMOTE_EVENT);
    gyre_exchange_send(self->exchange, &(gyre_request){self->url.bytes,
                                                       NULL,
                                                       {headers, self->last_id.length ? 2 : 1},
                                                       .mode = GYRE_MODE_CORS,
                                                       .with_credentials = self->with_credentials,
                                                       .skips_preflight = true});
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    GYRE_OWNED event_source *self = gyre_js_construct(ctx, new_target, &gyre_idl_EventSource);
    if (!self) return JS_EXCEPTION;
    GYRE_TEXT(input);
    self->url = self->origin = self->last_id = self->line = self->type = self->data = self->id =
        input;
    if (!gyre_add_usv_string(ctx, &input, argv[0])) return JS_EXCEPTION;
    int with_credentials =
        gyre_js_boolean_member(ctx, gyre_js_argument(argc, argv, 1), "withCredentials");
    if (with_credentials < 0) return JS_EXCEPTION;
    if (!gyre_web_parse_given_url(ctx, &self->url, &input))
        return gyre_web_throw(ctx, "SyntaxError", "EventSource: '%.200s' is not a URL.",
                              input.bytes);
    self->with_credentials = with_credentials;
    self->retry_ms = USUAL_RETRY_MS;
    connect_source(self);
    return gyre_web_wrap(self);
}

static JSValue close_source(JSContext *ctx, event_source *self, int argc, JSValueConst *argv) {
    disconnect(self, CLOSED);
    return JS_UNDEFINED;
}

enum { URL, WITH_CREDENTIALS, STATE };

static JSValue get(JSContext *ctx, const event_source *self, int which) {
    if (which == URL) return JS_NewString(ctx, self->url.bytes);
    return which == STATE ? JS_NewInt32(ctx, self->state) : JS_NewBool(ctx, self->with_credentials);
}

static void finalize(void *object) {
    event_source *self = object;
    gyre_text *texts[] = {&self->url,  &self->origin, &self->last_id, &self->line,
                          &self->type, &self->data,   &self->id};
    for (size_t i = 0; i < GYRE_COUNT(texts); i++) gyre_text_free(texts[i]);
}

GYRE_INTERFACE(EventSource,
    .size = sizeof(event_source), .finalize = finalize,
    exact(
        constructor = construct,
        url = get(URL),
        withCredentials = get(WITH_CREDENTIALS),
        readyState = get(STATE),
        close = close_source,
        onopen, onmessage, onerror));
