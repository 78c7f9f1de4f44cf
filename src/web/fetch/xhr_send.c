/* XMLHttpRequest, #the-send()-method. The headers come in one task, and the body in the next. */
#include "web/events/event_classes.h"
#include "web/fetch/xhr.h"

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
    cancel(&self->arrival);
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
    int64_t left = self->timeout_ms - (gyre_loop_now(loop) - self->sent_at) / GYRE_MS;
    gyre_timer timer = {gyre_loop_new_timer_group(loop), GYRE_SOURCE_NETWORKING, GYRE_MAX(left, 0)};
    gyre_loop_start_timer(loop, timer, (gyre_work){&work, gyre_web_hold(self)}, &self->timer);
}

static void take_headers(gyre_xhr *self) {
    GYRE_HOLD(self, response_headers,
              gyre_header_list_of(self->target.object.ctx, &self->answer, self->with_credentials));
}

static size_t expected_length(const gyre_xhr *self) {
    bool known = gyre_headers_get(self->answer.headers, "content-length") &&
                 !gyre_headers_get(self->answer.headers, "content-encoding");
    return known ? self->answer.length : 0;
}

/* #handle-response-end-of-body */
static void finish(gyre_xhr *self) {
    size_t length = self->answer.length, total = expected_length(self);
    stop(self);
    gyre_xhr_set_state(self, XHR_DONE);
    fire_progress(&self->target, "load", length, total);
    fire_progress(&self->target, "loadend", length, total);
}

enum { ONE_PACKET = 1024 };

static void receive_body(void *data) {
    gyre_xhr *self = data;
    uint32_t attempt = self->attempt;
    self->arrival = NULL;
    if (self->answer.length > ONE_PACKET &&
        (gyre_target_has_listener(&self->target, "progress") ||
         gyre_target_has_listener(&self->target, "readystatechange")))
        gyre_js_sample(self->target.object.ctx, "a body that arrived in one piece");
    if (self->answer.length) gyre_xhr_set_state(self, XHR_LOADING);
    if (self->attempt != attempt) return;
    fire_progress(&self->target, "progress", self->answer.length, expected_length(self));
    if (self->attempt == attempt) finish(self);
}

static void await(gyre_xhr *self, const gyre_work_type *work, gyre_time latency) {
    gyre_loop_start_io(gyre_js_loop(self->target.object.ctx), GYRE_SOURCE_NETWORKING, latency,
                       (gyre_work){work, gyre_web_hold(self)}, &self->arrival);
}

static void receive_headers(void *data) {
    static const gyre_work_type work = {"XMLHttpRequest's body", receive_body, release};
    gyre_xhr *self = data;
    uint32_t attempt = self->attempt;
    self->arrival = NULL;
    if (self->answer.error) {
        gyre_xhr_fail(self, "error");
        return;
    }
    end_upload(self, "load", self->body_length);
    if (self->attempt != attempt) return;
    take_headers(self);
    gyre_xhr_set_state(self, XHR_HEADERS_RECEIVED);
    if (self->attempt == attempt) await(self, &work, GYRE_MS);
}

static void load(gyre_xhr *self, const gyre_blob *body) {
    self->answer =
        gyre_web_load(self->target.object.ctx,
                      &(gyre_request){self->url.bytes, self->method.bytes,
                                      gyre_header_list_view(self->request_headers),
                                      body ? body->bytes : NULL, self->body_length, GYRE_MODE_CORS,
                                      GYRE_REDIRECT_FOLLOW, self->with_credentials});
}

static JSValue send_and_wait(gyre_xhr *self, const gyre_blob *body) {
    JSContext *ctx = self->target.object.ctx;
    load(self, body);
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
    static const gyre_work_type work = {"XMLHttpRequest sent", receive_headers, release};
    uint32_t attempt = self->attempt;
    fire_progress(&self->target, "loadstart", 0, 0);
    if (self->uploading) fire_progress(self->upload, "loadstart", 0, self->body_length);
    if (self->attempt != attempt) return;
    load(self, body);
    await(self, &work, self->answer.latency);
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
        self->sent_at = gyre_loop_now(gyre_js_loop(ctx));
        if (self->synchronous)
            result = send_and_wait(self, sent);
        else
            send_and_return(self, sent);
    }
    gyre_web_release(body);
    return result;
}
