/* A response on its way: a fetch that may wait for a server script, and a body that is read as it
 * arrives. A chunk has a task only once script waits for it. */
#include "web/fetch/fetch.h"
#include "web/loading/exchange.h"
#include "web/streams/streams.h"

enum { RESOLVE, REJECT };
enum { BLOB_CHUNK = 1 << 16 }; /* Browsers read a blob up to this size in one piece. */

struct gyre_download {
    gyre_js_object object;
    gyre_exchange *exchange; /* NULL once it is over. It holds the download until then. */
    gyre_abort_watch watch;
    JSValue settlers[2]; /* Of the fetch, and then of a read of the whole body. */
    JSValue feed;        /* The glue's handle on the body's stream. */
    JSValue upload;      /* The same for the request's, until that has been read. */
    JSValue error;
    bool has_failed, is_shown, had_unseen_chunk;
    gyre_reading as;
    const char *type;
};

static void visit(void *object, gyre_js_visitor *visitor) {
    const gyre_download *self = object;
    JSValueConst values[] = {self->settlers[0], self->settlers[1], self->feed, self->upload,
                             self->error};
    for (size_t i = 0; i < GYRE_COUNT(values); i++) gyre_js_visit(visitor, values[i]);
}

static const gyre_js_interface interface = {"Download", .size = sizeof(gyre_download),
                                            .visit = visit};

static void stop(gyre_download *self) {
    gyre_exchange *exchange = self->exchange;
    self->exchange = NULL;
    gyre_signal_unwatch(&self->watch);
    if (exchange) gyre_wire_end(&exchange->wire);
}

/* Takes over the value. */
static void settle(gyre_download *self, int outcome, JSValue value) {
    JSContext *ctx = self->object.ctx;
    GYRE_VALUE(settler, JS_DupValue(ctx, self->settlers[outcome]));
    for (int i = 0; i < 2; i++) gyre_js_assign(ctx, &self->settlers[i], JS_UNDEFINED);
    if (JS_IsObject(settler.value) && outcome == REJECT)
        gyre_fetch_reject(ctx, settler.value, value);
    else if (JS_IsObject(settler.value))
        JS_FreeValue(ctx, JS_Call(ctx, settler.value, JS_UNDEFINED, 1, &value));
    JS_FreeValue(ctx, value);
}

/* The stack is never empty here, so that no checkpoint comes between the steps. */
static void fail(gyre_download *self, JSValue error) {
    JSContext *ctx = self->object.ctx;
    GYRE_OWNED gyre_download *held = gyre_web_hold(self);
    self->has_failed = true;
    self->error = error;
    stop(self);
    settle(self, REJECT, JS_DupValue(ctx, error));
    if (JS_IsObject(self->feed)) gyre_streams_tell(ctx, self->feed, "fail", error);
    if (JS_IsObject(self->upload)) gyre_streams_tell(ctx, self->upload, "cancel", error);
}

static void abort_download(gyre_abort_watch *watch) {
    gyre_download *self = GYRE_CONTAINER(watch, gyre_download, watch);
    fail(self, JS_DupValue(self->object.ctx, watch->signal->reason));
}

static void hear_head(void *owner, const gyre_resource *answer) {
    gyre_download *self = owner;
    JSContext *ctx = self->object.ctx;
    gyre_js_enter(ctx);
    if (answer->error) {
        fail(self, gyre_js_new_load_error(ctx, answer->error));
    } else {
        JSValue made = gyre_response_of(ctx, answer, &self->exchange->request, self->watch.signal);
        gyre_body *body = gyre_js_struct(ctx, made);
        self->exchange->wire.is_paused = true;
        if (answer->server && body->blob) {
            GYRE_HOLD(body, blob, NULL);
            GYRE_HOLD(body, download, gyre_web_hold(self));
        } else {
            stop(self);
        }
        settle(self, RESOLVE, made);
    }
    gyre_js_leave(ctx);
}

static JSValue read_packet(JSContext *ctx, const gyre_packet *packet, gyre_reading as,
                           const char *type) {
    return gyre_blob_read(ctx, &(gyre_blob){.bytes = packet->bytes, packet->length}, as, type);
}

static void hear_chunk(gyre_download *self, const gyre_packet *packet) {
    JSContext *ctx = self->object.ctx;
    gyre_wire *wire = &self->exchange->wire;
    if (!packet->length) {
        if (!packet->is_last) return;
        stop(self);
        gyre_streams_tell(ctx, self->feed, "end", JS_UNDEFINED);
        return;
    }
    GYRE_VALUE(bytes, read_packet(ctx, packet, GYRE_AS_BYTES, NULL));
    if (packet->is_last) { /* The end is news of its own. */
        gyre_packet *end = gyre_packet_new(ctx, GYRE_PACKET_BYTES, NULL, 0);
        end->is_last = true;
        gyre_wire_hang_up(wire);
        gyre_wire_put(wire, end, packet->delay == GYRE_AT_ONCE ? GYRE_AT_ONCE : 0);
    }
    const gyre_packet *next = gyre_wire_next(wire);
    wire->is_paused = !next || next->length || !next->is_last;
    gyre_streams_tell(ctx, self->feed, "put", bytes.value);
}

static void hear_body(void *owner, const gyre_packet *packet) {
    gyre_download *self = owner;
    JSContext *ctx = self->object.ctx;
    gyre_js_enter(ctx);
    if (packet->kind == GYRE_PACKET_GONE) {
        fail(self, gyre_js_new_load_error(ctx, "network error: the body broke off"));
    } else if (!self->exchange->wire.gathers) {
        hear_chunk(self, packet);
    } else if (packet->is_last) {
        JSValue result = read_packet(ctx, packet, self->as, self->type);
        stop(self);
        if (JS_IsException(result))
            settle(self, REJECT, JS_GetException(ctx));
        else
            settle(self, RESOLVE, result);
    }
    gyre_js_leave(ctx);
}

static void release(void *owner) {
    gyre_download *self = owner;
    self->exchange = NULL;
    gyre_signal_unwatch(&self->watch);
    gyre_web_release(self);
}

static bool is_streamed(void *owner) {
    gyre_download *self = owner;
    if (self->exchange->wire.gathers) return false;
    self->had_unseen_chunk |= !self->is_shown;
    return self->is_shown;
}

static gyre_download *new_download(JSContext *ctx, gyre_source source, gyre_signal *signal) {
    static const gyre_exchange_type type = {
        {[GYRE_PACKET_HEAD] = GYRE_WIRE_WORK("response fetched"),
         [GYRE_PACKET_BYTES] = GYRE_WIRE_WORK("body chunk read"),
         [GYRE_PACKET_GONE] = GYRE_WIRE_WORK("broken connection")},
        hear_head,
        hear_body,
        .release = release,
        .minds_chunks = is_streamed};
    gyre_download *self = gyre_js_create(ctx, &interface);
    self->exchange = gyre_exchange_new(ctx, &type, gyre_web_hold(self), source);
    if (signal && signal->aborted)
        fail(self, JS_DupValue(ctx, signal->reason));
    else if (signal)
        gyre_signal_watch(signal, &self->watch, abort_download);
    return self;
}

gyre_download *gyre_download_of_blob(const gyre_blob *blob, gyre_source source, bool is_remote,
                                     gyre_signal *signal) {
    JSContext *ctx = blob->object.ctx;
    gyre_download *self = new_download(ctx, source, signal);
    if (!self->exchange) return self;
    self->exchange->wire.is_paused = true;
    self->exchange->least_cut = is_remote ? 0 : BLOB_CHUNK;
    gyre_exchange_put_body(
        self->exchange,
        (blob->own.bytes ? gyre_packet_new : gyre_packet_lasting)(ctx, GYRE_PACKET_BYTES,
                                                                  blob->bytes, blob->length),
        gyre_usual_body_gap(ctx, is_remote ? GYRE_BODY_FROM_AFAR : GYRE_BODY_AT_HAND));
    return self;
}

static JSValue promise_of(gyre_download *self) {
    JSValue settlers[2], promise = JS_NewPromiseCapability(self->object.ctx, settlers);
    if (!JS_IsException(promise)) memcpy(self->settlers, settlers, sizeof settlers);
    return promise;
}

JSValue gyre_download_fetch(JSContext *ctx, const gyre_request *request, gyre_signal *signal) {
    GYRE_OWNED gyre_download *self = new_download(ctx, GYRE_SOURCE_NETWORKING, signal);
    gyre_exchange_send(self->exchange, request);
    return promise_of(self);
}

/* data: the download, and the Request. */
static JSValue uploaded(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv, int failed,
                        JSValue *data) {
    gyre_download *self = gyre_js_struct(ctx, data[0]);
    gyre_js_assign(ctx, &self->upload, JS_UNDEFINED);
    if (!self->exchange) return JS_UNDEFINED;
    if (failed) {
        fail(self, gyre_js_new_load_error(ctx, "Failed to fetch: the request's body failed"));
    } else {
        gyre_request request =
            gyre_request_to_send(gyre_js_struct(ctx, data[1]), gyre_js_struct(ctx, argv[0]));
        gyre_exchange_send(self->exchange, &request);
    }
    return JS_UNDEFINED;
}

JSValue gyre_download_after_upload(gyre_body *request) {
    JSContext *ctx = request->object.ctx;
    gyre_js_sample(ctx, "a request that is sent only when its stream has ended");
    GYRE_OWNED gyre_download *self = new_download(ctx, GYRE_SOURCE_NETWORKING, request->signal);
    JSValueConst data[] = {self->object.self, request->object.self};
    JSValue promise = promise_of(self),
            upload = gyre_gather_stream(ctx, request->stream, uploaded, GYRE_COUNT(data), data);
    if (JS_IsException(upload))
        fail(self, JS_GetException(ctx));
    else
        self->upload = upload;
    return promise;
}

JSValue gyre_download_read(gyre_download *self, gyre_reading as, const char *type) {
    JSContext *ctx = self->object.ctx;
    if (self->has_failed) {
        JS_Throw(ctx, JS_DupValue(ctx, self->error));
        return gyre_fetch_rejected(ctx);
    }
    static gyre_wire_works works = {[GYRE_PACKET_BYTES] = GYRE_WIRE_WORK("body read"),
                                    [GYRE_PACKET_GONE] = GYRE_WIRE_WORK("broken connection")};
    self->as = as;
    self->exchange->wire.works = works;
    self->type = type ? gyre_web_keep_string(ctx, type) : NULL;
    self->exchange->wire.gathers = true;
    gyre_wire_resume(&self->exchange->wire);
    return promise_of(self);
}

enum { PULL, CANCEL };

static JSValue obey(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv, int order,
                    JSValue *data) {
    gyre_download *self = gyre_js_struct(ctx, data[0]);
    if (order == CANCEL) stop(self);
    if (self->exchange && !self->exchange->wire.gathers) gyre_wire_resume(&self->exchange->wire);
    return JS_UNDEFINED;
}

JSValue gyre_download_stream(gyre_download *self) {
    JSContext *ctx = self->object.ctx;
    if (gyre_js_manners_of(ctx)->reads_in_microtasks)
        gyre_js_sample(ctx, "when Node hands a body's chunks over");
    GYRE_VALUE(pull, JS_NewCFunctionData(ctx, obey, 0, PULL, 1, &self->object.self));
    GYRE_VALUE(cancel, JS_NewCFunctionData(ctx, obey, 0, CANCEL, 1, &self->object.self));
    JSValue feed = gyre_streams_call(ctx, "open", 2, (JSValueConst[]){pull.value, cancel.value});
    if (JS_IsException(feed)) return feed;
    self->feed = feed;
    if (self->has_failed) gyre_streams_tell(ctx, feed, "fail", self->error);
    return JS_GetPropertyStr(ctx, feed, "stream");
}

void gyre_download_show(gyre_download *self) {
    self->is_shown = true;
    if (self->had_unseen_chunk) gyre_js_sample(self->object.ctx, GYRE_SAMPLED_CUTS);
}

void gyre_download_cancel(gyre_download *self) {
    stop(self);
}
