/* Fetch, #body-mixin. A body's task exists only once script reads it: until then nothing can tell
 * whether it has arrived, so a search has no orders to try. Its stream is made only if asked for.
 */
#include "web/fetch/fetch.h"
#include "web/loading/resource.h"
#include "web/streams/streams.h"
#include "web/url/url.h"

#include <gyre/node_loop.h>

static const gyre_work_type read_work = GYRE_LATER_WORK("body read");

gyre_blob *gyre_body_extract(JSContext *ctx, JSValueConst value) {
    gyre_blob *blob = gyre_js_as(ctx, value, &gyre_idl_Blob);
    if (blob) return gyre_web_hold(blob);
    void *form = gyre_js_as(ctx, value, &gyre_idl_FormData);
    if (form) return gyre_form_data_encode(ctx, form);
    blob = gyre_blob_new(ctx, &gyre_idl_Blob, NULL);
    uint8_t *bytes = NULL;
    size_t length = 0;
    if (!gyre_js_bytes_of(value, &bytes, &length)) {
        gyre_text_format(&blob->type, "%s;charset=UTF-8",
                         gyre_js_as(ctx, value, &gyre_idl_URLSearchParams)
                             ? "application/x-www-form-urlencoded"
                             : "text/plain");
        if (!gyre_add_usv_string(ctx, &blob->own, value)) {
            gyre_web_release(blob);
            return NULL;
        }
    }
    gyre_blob_add(blob, (const char *)bytes, length);
    return blob;
}

static bool stream_is(const gyre_body *self, const char *question) {
    JSContext *ctx = self->object.ctx;
    if (!JS_IsObject(self->stream)) return false;
    JSValue answer = gyre_streams_call(ctx, question, 1, (JSValueConst[]){self->stream});
    if (JS_IsException(answer)) JS_FreeValue(ctx, JS_GetException(ctx));
    return JS_IsException(answer) || JS_ToBool(ctx, answer);
}

bool gyre_body_require_unused(const gyre_body *self) {
    const char *problem = self->used || stream_is(self, "isDisturbed") ? "has already been read"
                          : stream_is(self, "isLocked")                ? "is locked to a reader"
                                                                       : NULL;
    if (problem) JS_ThrowTypeError(self->object.ctx, "the body %s", problem);
    return !problem;
}

bool gyre_body_set(gyre_body *self, JSValueConst value) {
    JSContext *ctx = self->object.ctx;
    if (gyre_is_readable_stream(ctx, value)) {
        JSValue stream = gyre_streams_call(ctx, "streamOf", 1, &value);
        if (!JS_IsException(stream)) self->stream = stream;
        return !JS_IsException(stream) && gyre_body_require_unused(self);
    }
    gyre_blob *blob = gyre_body_extract(ctx, value);
    if (!blob) return false;
    GYRE_HOLD(self, blob, blob);
    gyre_header_list_default(self->headers, "content-type", blob->type.bytes);
    return true;
}

/* For a body whose bytes are taken by another way than its stream. */
static void spend(gyre_body *self) {
    JSContext *ctx = self->object.ctx;
    if (self->blob && self->download) gyre_download_cancel(self->download);
    if (JS_IsObject(self->stream))
        JS_FreeValue(ctx, gyre_streams_call(ctx, "spend", 1, &self->stream));
    self->used = true;
}

JSValueConst gyre_body_stream(gyre_body *self) {
    if (JS_IsObject(self->stream)) return self->stream;
    if (!self->download)
        GYRE_HOLD(self, download,
                  gyre_download_of_blob(self->blob, GYRE_SOURCE_NETWORKING, self->is_remote,
                                        self->is_remote ? self->signal : NULL));
    JSValue stream = gyre_download_stream(self->download);
    if (JS_IsException(stream)) return stream;
    self->stream = stream;
    if (self->used) spend(self);
    return stream;
}

bool gyre_body_move(gyre_body *to, gyre_body *from) {
    JSContext *ctx = to->object.ctx;
    if (!gyre_body_require_unused(from)) return false;
    GYRE_HOLD(to, blob, gyre_web_hold(from->blob));
    if (from->blob)
        spend(from);
    else
        to->stream = JS_DupValue(ctx, from->stream);
    return from->used = true;
}

bool gyre_body_copy(gyre_body *to, gyre_body *from) {
    JSContext *ctx = to->object.ctx;
    GYRE_HOLD(to, headers, gyre_header_list_copy(from->headers, from->headers->guard));
    to->is_remote = from->is_remote;
    if (!gyre_body_require_unused(from)) return false;
    if (!from->download && !JS_IsObject(from->stream)) {
        GYRE_HOLD(to, blob, gyre_web_hold(from->blob));
        return true;
    }
    JSValueConst stream = gyre_body_stream(from);
    GYRE_VALUE(branches,
               JS_IsException(stream) ? stream : gyre_streams_call(ctx, "tee", 1, &stream));
    if (JS_IsException(branches.value)) return false;
    gyre_js_assign(ctx, &from->stream, JS_GetPropertyUint32(ctx, branches.value, 0));
    to->stream = JS_GetPropertyUint32(ctx, branches.value, 1);
    GYRE_HOLD(from, blob, NULL);
    if (from->download) GYRE_HOLD(from, teed, gyre_web_hold(from->download));
    GYRE_HOLD(to, teed, gyre_web_hold(from->teed));
    GYRE_HOLD(from, download, NULL);
    return true;
}

void gyre_body_visit(void *object, gyre_js_visitor *visitor) {
    const gyre_body *self = object;
    gyre_js_visit(visitor, self->held_headers);
    gyre_js_visit(visitor, self->held_blob);
    gyre_js_visit(visitor, self->held_signal);
    gyre_js_visit(visitor, self->held_download);
    gyre_js_visit(visitor, self->held_teed);
    gyre_js_visit(visitor, self->stream);
}

JSValue gyre_body_get(JSContext *ctx, gyre_body *self, int which) {
    if (which == GYRE_BODY_HEADERS) return gyre_web_wrap(self->headers);
    if (which == GYRE_BODY_USED)
        return JS_NewBool(ctx, self->used || stream_is(self, "isDisturbed"));
    if (!gyre_body_exists(self)) return JS_NULL;
    JSValueConst stream = gyre_body_stream(self);
    if (self->download || self->teed)
        gyre_download_show(self->download ? self->download : self->teed);
    return JS_DupValue(ctx, stream);
}

bool gyre_chunk_bytes(JSContext *ctx, JSValueConst chunk, uint8_t **bytes, size_t *length) {
    if (JS_GetClassID(chunk) == GYRE_CLASS_TYPED_ARRAY + JS_TYPED_ARRAY_UINT8)
        return gyre_js_bytes_of(chunk, bytes, length);
    JS_ThrowTypeError(ctx, "A chunk of a body must be a Uint8Array");
    return false;
}

/* data: the blob so far, and the function that is to be given it. */
static JSValue gather(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv, int is_end,
                      JSValue *data) {
    if (is_end) return JS_Call(ctx, data[1], JS_UNDEFINED, 1, data);
    uint8_t *bytes;
    size_t length;
    if (!gyre_chunk_bytes(ctx, argv[0], &bytes, &length)) return JS_EXCEPTION;
    gyre_blob_add(gyre_js_struct(ctx, data[0]), (const char *)bytes, length);
    return JS_TRUE;
}

JSValue gyre_gather_stream(JSContext *ctx, JSValueConst stream, JSCFunctionData *done, int count,
                           JSValueConst *data) {
    GYRE_OWNED gyre_blob *blob = gyre_blob_new(ctx, &gyre_idl_Blob, NULL);
    GYRE_VALUE(succeed, JS_NewCFunctionData(ctx, done, 1, false, count, data));
    GYRE_VALUE(fail, JS_NewCFunctionData(ctx, done, 1, true, count, data));
    JSValueConst state[] = {blob->object.self, succeed.value};
    GYRE_VALUE(take, JS_NewCFunctionData(ctx, gather, 1, false, 2, state));
    GYRE_VALUE(end, JS_NewCFunctionData(ctx, gather, 0, true, 2, state));
    GYRE_VALUE(reader,
               gyre_streams_call(ctx, "drain", 4,
                                 (JSValueConst[]){stream, take.value, end.value, fail.value}));
    if (!JS_IsException(reader.value)) gyre_streams_tell(ctx, reader.value, "resume", JS_UNDEFINED);
    return JS_DupValue(ctx, reader.value);
}

static const char *type_of(const gyre_body *self) {
    return gyre_headers_get(gyre_header_list_view(self->headers), "content-type");
}

/* data: the promise's two functions, the body, and how it is read. */
static JSValue gathered(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv, int failed,
                        JSValue *data) {
    JSValue result =
        failed ? JS_Throw(ctx, JS_DupValue(ctx, argv[0]))
               : gyre_blob_read(ctx, gyre_js_struct(ctx, argv[0]), JS_VALUE_GET_INT(data[3]),
                                type_of(gyre_js_struct(ctx, data[2])));
    /* Browsers pass the bytes on by a way of their own, so other tasks may come first. */
    gyre_later when = {&read_work, GYRE_SOURCE_NETWORKING, GYRE_AT_ONCE, .microtasks = 1,
                       .takes_task_too = true};
    if (gyre_js_manners_of(ctx)->reads_in_microtasks) {
        when.takes_task_too = false;
        gyre_js_sample(ctx, "when Node hands a body's chunks over");
    }
    /* Browsers clone a download without its stream, so there an abort takes no task. */
    if (failed && ((const gyre_body *)gyre_js_struct(ctx, data[2]))->teed)
        gyre_js_sample(ctx, "when the read of a cloned response fails");
    gyre_settle_later(ctx, when, (JSValue[]){JS_DupValue(ctx, data[0]), JS_DupValue(ctx, data[1])},
                      result);
    return JS_UNDEFINED;
}

static JSValue read_stream(JSContext *ctx, gyre_body *self, int as) {
    JSValue data[] = {JS_UNDEFINED, JS_UNDEFINED, self->object.self, JS_NewInt32(ctx, as)};
    GYRE_VALUE(promise, JS_NewPromiseCapability(ctx, data));
    if (JS_IsException(promise.value)) return JS_EXCEPTION;
    GYRE_VALUE(reader, gyre_gather_stream(ctx, self->stream, gathered, GYRE_COUNT(data), data));
    JS_FreeValue(ctx, data[0]);
    JS_FreeValue(ctx, data[1]);
    return JS_IsException(reader.value) ? gyre_promise_rejected(ctx)
                                        : JS_DupValue(ctx, promise.value);
}

/* Fetch, #concept-body-consume-body */
JSValue gyre_body_read(JSContext *ctx, gyre_body *self, int argc, JSValueConst *argv, int as) {
    gyre_signal *signal = self->is_remote ? self->signal : NULL;
    bool is_aborted = signal && signal->aborted,
         is_node = gyre_js_manners_of(ctx)->has_events_of_node;
    if (!gyre_body_require_unused(self)) {
        if (is_aborted && !is_node) gyre_js_sample(ctx, "how a used and aborted body is refused");
        return gyre_promise_rejected(ctx);
    }
    if (is_aborted && (self->blob || self->download)) {
        if (is_node) spend(self); /* Browsers do not count such a read as a use. */
        JS_Throw(ctx, JS_DupValue(ctx, signal->reason));
        return gyre_fetch_rejected(ctx);
    }
    if (!gyre_body_exists(self))
        return gyre_promise_settled(ctx, gyre_blob_read(ctx, NULL, as, type_of(self)));
    if (!self->blob && !self->download) return read_stream(ctx, self, as);
    if (!self->blob) {
        JSValue promise = gyre_download_read(self->download, as, type_of(self));
        spend(self);
        return promise;
    }
    spend(self);
    gyre_later when = {&read_work, GYRE_SOURCE_NETWORKING,
                       self->is_remote ? gyre_usual_body_gap(ctx, GYRE_BODY_FROM_AFAR) : 0, signal};
    /* Node reads what is already in memory without a turn of the loop. */
    if (!self->is_remote && gyre_js_manners_of(ctx)->reads_in_microtasks) when.microtasks = 2;
    return gyre_promise_later(ctx, when, gyre_blob_read(ctx, self->blob, as, type_of(self)));
}
