/* XMLHttpRequest, #the-send()-method. The headers come in one task, and the body in one or more. */
#include "loop/looks.h"
#include "web/events/event_classes.h"
#include "web/fetch/xhr.h"

#include <stdlib.h>

GYRE_INTERFACE(ProgressEvent, exact(lengthComputable, loaded, total));

static void fire_progress(gyre_target *target, const char *type, size_t loaded, size_t total) {
    if (!gyre_target_has_listener(target, type)) return;
    JSContext *ctx = target->object.ctx;
    gyre_event *event = gyre_event_new(ctx, &gyre_idl_ProgressEvent, type, 0);
    event->fields[GYRE_ProgressEvent_lengthComputable] = JS_NewBool(ctx, total != 0);
    event->fields[GYRE_ProgressEvent_loaded] = JS_NewInt64(ctx, (int64_t)loaded);
    event->fields[GYRE_ProgressEvent_total] = JS_NewInt64(ctx, (int64_t)total);
    gyre_target_fire(target, event);
}

void gyre_xhr_set_state(gyre_xhr *self, int state) {
    self->state = state;
    gyre_target_fire(&self->target, gyre_event_new(self->target.object.ctx, &gyre_idl_Event,
                                                   "readystatechange", 0));
}

static void cancel(gyre_task **task) {
    if (*task) gyre_task_cancel(*task);
    *task = NULL;
}

static void stop(gyre_xhr *self) {
    if (self->exchange) gyre_wire_end(&self->exchange->wire);
    self->exchange = NULL;
    cancel(&self->timer);
    self->sending = false;
    self->attempt++;
}

void gyre_xhr_reset(gyre_xhr *self) {
    stop(self);
    GYRE_HOLD(self, response_headers, NULL);
    gyre_js_assign(self->target.object.ctx, &self->response, JS_UNINITIALIZED);
}

static void end_upload(gyre_xhr *self, const char *type, size_t length) {
    if (!self->uploading) return;
    self->uploading = false;
    if (length) fire_progress(self->upload, "progress", length, length);
    fire_progress(self->upload, type, length, length);
    fire_progress(self->upload, "loadend", length, length);
}

void gyre_xhr_fail(gyre_xhr *self, const char *event) {
    gyre_xhr_reset(self);
    gyre_xhr_set_state(self, XHR_DONE);
    end_upload(self, event, 0);
    fire_progress(&self->target, event, 0, 0);
    fire_progress(&self->target, "loadend", 0, 0);
}

static void release(void *data) {
    gyre_web_release(data);
}

static void time_out(void *data) {
    gyre_xhr *self = data;
    self->timer = NULL;
    gyre_xhr_fail(self, "timeout");
}

void gyre_xhr_start_timer(gyre_xhr *self) {
    static const gyre_work_type work = {"request's timeout", time_out, release};
    gyre_loop *loop = gyre_js_loop(self->target.object.ctx);
    cancel(&self->timer);
    if (!self->sending || !self->timeout_ms) return;
    int64_t left = self->timeout_ms - (gyre_loop_note_time(loop) - self->sent_at) / GYRE_MS;
    gyre_timer timer = {gyre_loop_new_timer_group(loop), GYRE_SOURCE_NETWORKING, GYRE_MAX(left, 0)};
    gyre_loop_start_timer(loop, timer, (gyre_work){&work, gyre_web_hold(self)}, &self->timer);
}

static void take_headers(gyre_xhr *self) {
    JSContext *ctx = self->target.object.ctx;
    gyre_headers headers = self->answer.headers;
    const char *type = gyre_headers_get(headers, "content-type"),
               *length = gyre_headers_get(headers, "content-length");
    GYRE_HOLD(self, response_headers,
              gyre_header_list_of(ctx, &self->answer, self->with_credentials));
    self->content_type = type ? gyre_web_keep_string(ctx, type) : NULL;
    self->total = !length || gyre_headers_get(headers, "content-encoding") ? 0
                  : self->answer.server ? strtoull(length, NULL, 10)
                                        : self->answer.length;
    self->answer.headers = (gyre_headers){0}; /* They end with the exchange. */
}

/* #handle-response-end-of-body */
static void finish(gyre_xhr *self) {
    size_t length = self->answer.length, total = self->total;
    stop(self);
    gyre_js_assign(self->target.object.ctx, &self->response, JS_UNINITIALIZED);
    gyre_xhr_set_state(self, XHR_DONE);
    bool is_heard = gyre_target_has_listener(&self->target, "load") ||
                    gyre_target_has_listener(&self->target, "loadend");
    if (self->state != XHR_DONE && is_heard) /* Chromium then leaves both out. */
        gyre_js_sample(self->target.object.ctx,
                       "the end of a request that its listener reset, on which browsers differ");
    fire_progress(&self->target, "load", length, total);
    fire_progress(&self->target, "loadend", length, total);
}

static void receive_body(void *owner, const gyre_packet *packet) {
    gyre_xhr *self = owner;
    uint32_t attempt = self->attempt;
    if (packet->kind == GYRE_PACKET_GONE) {
        gyre_xhr_fail(self, "error");
        return;
    }
    if (self->answer.server) {
        gyre_text_add(&self->received, packet->bytes, packet->length);
        self->answer.bytes = self->received.bytes;
    }
    self->answer.length += packet->length;
    gyre_js_assign(self->target.object.ctx, &self->response, JS_UNINITIALIZED);
    if (packet->length) gyre_xhr_set_state(self, XHR_LOADING);
    if (self->attempt != attempt) return;
    if (packet->length || !self->answer.length)
        fire_progress(&self->target, "progress", self->answer.length, self->total);
    if (self->attempt == attempt && packet->is_last) finish(self);
}

enum { ONE_PACKET = 1024 };

static void receive_headers(void *owner, const gyre_resource *answer) {
    gyre_xhr *self = owner;
    uint32_t attempt = self->attempt;
    self->answer = *answer;
    if (self->answer.error) {
        gyre_xhr_fail(self, "error");
        return;
    }
    end_upload(self, "load", self->body_length);
    if (self->attempt != attempt) return;
    take_headers(self);
    self->answer.length = 0;
    self->received.allocator = gyre_js_allocator(self->target.object.ctx);
    gyre_text_truncate(&self->received, 0);
    gyre_xhr_set_state(self, XHR_HEADERS_RECEIVED);
    if (self->attempt != attempt) return;
    gyre_exchange_play_body(
        self->exchange,
        gyre_usual_body_gap(self->exchange->wire.ctx, gyre_origin_of_body(self->answer.url)));
    self->exchange->least_cut = ONE_PACKET;
}

/* Chunks make no difference to a request that does not follow its progress. */
static bool follows_progress(void *owner) {
    return gyre_target_has_listener(owner, "progress") ||
           gyre_target_has_listener(owner, "readystatechange");
}

static gyre_request request_of(const gyre_xhr *self, const gyre_blob *body) {
    return (gyre_request){self->url.bytes,
                          self->method.bytes,
                          gyre_header_list_view(self->request_headers),
                          body ? body->bytes : NULL,
                          self->body_length,
                          GYRE_MODE_CORS,
                          GYRE_REDIRECT_FOLLOW,
                          self->with_credentials,
                          .has_blob = self->has_blob};
}

static JSValue send_and_wait(gyre_xhr *self, const gyre_blob *body) {
    JSContext *ctx = self->target.object.ctx;
    gyre_request request = request_of(self, body);
    self->answer = gyre_web_load(ctx, &request);
    bool too_slow = self->timeout_ms && self->answer.latency > self->timeout_ms * GYRE_MS;
    gyre_loop_pause(gyre_js_loop(ctx));
    if (self->timeout_ms) gyre_js_sample(ctx, "how long a synchronous request takes");
    if (!self->answer.error && !too_slow) {
        take_headers(self);
        finish(self);
        return JS_UNDEFINED;
    }
    gyre_xhr_reset(self);
    self->state = XHR_DONE;
    return too_slow ? gyre_web_throw(ctx, "TimeoutError", "The request timed out.")
                    : gyre_web_throw(ctx, "NetworkError", "%s", self->answer.error);
}

static void send_and_return(gyre_xhr *self, const gyre_blob *body) {
    static const gyre_exchange_type type = {
        {[GYRE_PACKET_HEAD] = GYRE_WIRE_WORK("XMLHttpRequest sent"),
         [GYRE_PACKET_BYTES] = GYRE_WIRE_WORK("XMLHttpRequest's body"),
         [GYRE_PACKET_GONE] = GYRE_WIRE_WORK("broken connection")},
        receive_headers,
        receive_body,
        .release = release,
        .minds_chunks = follows_progress};
    uint32_t attempt = self->attempt;
    fire_progress(&self->target, "loadstart", 0, 0);
    if (self->uploading) fire_progress(self->upload, "loadstart", 0, self->body_length);
    if (self->attempt != attempt) return;
    gyre_request request = request_of(self, body);
    self->exchange = gyre_exchange_new(self->target.object.ctx, &type, gyre_web_hold(self),
                                       GYRE_SOURCE_NETWORKING);
    gyre_exchange_send(self->exchange, &request);
    gyre_xhr_start_timer(self);
}

JSValue gyre_xhr_send(gyre_xhr *self, JSValueConst given) {
    JSContext *ctx = self->target.object.ctx;
    gyre_blob *body = NULL;
    if (!gyre_js_is_nullish(given) && !(body = gyre_body_extract(ctx, given))) return JS_EXCEPTION;
    JSValue result = JS_UNDEFINED;
    if (self->state != XHR_OPENED || self->sending) {
        result = gyre_web_throw(ctx, "InvalidStateError", "send: call open() first.");
    } else {
        const gyre_blob *sent = gyre_header_list_has("GET HEAD", self->method.bytes) ? NULL : body;
        if (sent) gyre_header_list_default(self->request_headers, "content-type", sent->type.bytes);
        self->body_length = sent ? sent->length : 0;
        self->uploading = sent && !self->synchronous && self->upload->listeners.first;
        self->sending = true;
        self->sent_at = gyre_loop_note_time(gyre_js_loop(ctx));
        if (self->synchronous)
            result = send_and_wait(self, sent);
        else
            send_and_return(self, sent);
    }
    gyre_web_release(body);
    return result;
}
