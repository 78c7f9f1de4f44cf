/* Fetch, #body-mixin. A body's task exists only once script reads it: until then nothing can tell
 * whether it has arrived, so a search has no orders to try. */
#include "web/fetch/fetch.h"
#include "web/url/url.h"

#include <gyre/node_loop.h>

gyre_blob *gyre_body_extract(JSContext *ctx, JSValueConst value) {
    gyre_blob *blob = gyre_js_as(ctx, value, &gyre_idl_Blob);
    if (blob) return gyre_web_hold(blob);
    void *form = gyre_js_as(ctx, value, &gyre_idl_FormData);
    if (form) return gyre_form_data_encode(ctx, form);
    if (gyre_js_has_mark(ctx, value, "stream")) {
        gyre_js_refuse(ctx, "A stream as a body", "read it whole first");
        return NULL;
    }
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

bool gyre_body_set(gyre_body *self, JSValueConst value) {
    gyre_blob *blob = gyre_body_extract(self->object.ctx, value);
    if (!blob) return false;
    GYRE_HOLD(self, blob, blob);
    gyre_header_list_default(self->headers, "content-type", blob->type.bytes);
    return true;
}

static bool require_unused(const gyre_body *self) {
    if (self->used) JS_ThrowTypeError(self->object.ctx, "the body has already been read");
    return !self->used;
}

bool gyre_body_copy(gyre_body *to, const gyre_body *from) {
    GYRE_HOLD(to, headers, gyre_header_list_copy(from->headers, from->headers->guard));
    GYRE_HOLD(to, blob, gyre_web_hold(from->blob));
    GYRE_HOLD(to, signal, gyre_web_hold(from->signal));
    to->is_remote = from->is_remote;
    return require_unused(from);
}

void gyre_body_visit(void *object, gyre_js_visitor *visitor) {
    const gyre_body *self = object;
    gyre_js_visit(visitor, self->held_headers);
    gyre_js_visit(visitor, self->held_blob);
    gyre_js_visit(visitor, self->held_signal);
}

JSValue gyre_body_get(JSContext *ctx, const gyre_body *self, int which) {
    if (which == GYRE_BODY_HEADERS) return gyre_web_wrap(self->headers);
    if (which == GYRE_BODY_USED) return JS_NewBool(ctx, self->used);
    if (!self->blob) return JS_NULL;
    return gyre_js_refuse(ctx, "A body as a ReadableStream",
                          "read it whole, with text(), json() or arrayBuffer()");
}

/* Fetch, #concept-body-consume-body */
JSValue gyre_body_read(JSContext *ctx, gyre_body *self, int argc, JSValueConst *argv, int as) {
    static const gyre_work_type work = GYRE_LATER_WORK("body read");
    if (!require_unused(self)) return gyre_promise_rejected(ctx);
    gyre_signal *signal = self->is_remote && self->blob ? self->signal : NULL;
    if (as == GYRE_AS_FORM_DATA) {
        gyre_js_refuse(ctx, "formData()", "read text(), and give it to URLSearchParams");
        return gyre_promise_rejected(ctx);
    }
    self->used = self->blob;
    if (signal && signal->aborted) {
        JS_Throw(ctx, JS_DupValue(ctx, signal->reason));
        return gyre_promise_rejected(ctx);
    }
    const char *type = gyre_headers_get(gyre_header_list_view(self->headers), "content-type");
    JSValue result = gyre_blob_read(ctx, self->blob, as, type);
    if (!self->blob) return gyre_promise_settled(ctx, result);
    gyre_later when = {&work, GYRE_SOURCE_NETWORKING, self->is_remote ? GYRE_MS : 0, signal};
    /* Node reads what is already in memory without a turn of the loop. */
    if (!self->is_remote && gyre_js_manners_of(ctx)->reads_in_microtasks) when.microtasks = 2;
    return gyre_promise_later(ctx, when, result);
}
