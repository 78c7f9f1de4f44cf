/* What the files of this folder share. */
#ifndef GYRE_WEB_FETCH_FETCH_H
#define GYRE_WEB_FETCH_FETCH_H

#include "js/inspect/inspect.h"
#include "web/events/abort.h"
#include "web/idl/dom_exception.h"
#include "web/loading/resource_parts.h"

/* Stores a platform object, or NULL, in `field`, and its reference, which the owner takes over, in
 * `held_field`. A visitor needs the second, because the object may be gone by then. */
#define GYRE_HOLD(owner, field, value) \
    gyre_js_assign(((gyre_js_object *)(owner))->ctx, &(owner)->held_##field, \
                   gyre_reference_of((owner)->field = (value)))

static inline JSValue gyre_reference_of(const void *object) {
    return object ? ((const gyre_js_object *)object)->self : JS_NULL;
}

/* later.c */

typedef struct {
    const gyre_work_type *type; /* Made with GYRE_LATER_WORK. */
    gyre_source source;
    gyre_time latency;   /* 0 queues the task at once. */
    gyre_signal *signal; /* May be NULL. */
    int microtasks;      /* If set, it takes that many of these, and by default no task. */
    bool takes_task_too; /* After the microtasks. */
} gyre_later;

/* Node needs no turn of the loop for a URL that needs no network. */
bool gyre_fetches_in_microtasks(JSContext *ctx, const char *url);

#define GYRE_LATER_WORK(name) \
    { name, gyre_later_run, gyre_later_drop }
void gyre_later_run(void *data);
void gyre_later_drop(void *data);
/* A promise that a task settles with `result`, or with the pending exception for JS_EXCEPTION. The
 * signal rejects it sooner. Working the result out first spares a search doing so in each order. */
JSValue gyre_promise_later(JSContext *ctx, gyre_later when, JSValue result);
JSValue gyre_promise_settled(JSContext *ctx, JSValue result); /* The same, at once. */
/* The same for a promise that exists. It takes over the two functions. */
void gyre_settle_later(JSContext *ctx, gyre_later when, JSValue settlers[2], JSValue result);
/* For a fetch or a read that fails at once, or is aborted. The first takes the pending exception.
 */
JSValue gyre_fetch_rejected(JSContext *ctx);
void gyre_fetch_reject(JSContext *ctx, JSValueConst reject, JSValueConst reason);

/* blob.c */

typedef struct {
    gyre_js_object object;
    const char *bytes; /* Either `own`'s, or a resource's. */
    size_t length;
    gyre_text own, type;
    JSValue name; /* These two are a File's. */
    double last_modified;
    bool modified_when_made;
} gyre_blob;

void gyre_web_install_blobs(JSContext *ctx);
/* An empty Blob or File, which the caller releases. */
gyre_blob *gyre_blob_new(JSContext *ctx, const gyre_js_interface *interface, const char *type);
gyre_blob *gyre_blob_of_resource(JSContext *ctx, const gyre_resource *resource);
gyre_blob *gyre_blob_as_file(const gyre_blob *blob, JSValue name);
void gyre_blob_add(gyre_blob *blob, const char *bytes, size_t length);

typedef enum {
    GYRE_AS_TEXT,
    GYRE_AS_BUFFER,
    GYRE_AS_BYTES,
    GYRE_AS_JSON,
    GYRE_AS_BLOB,
    GYRE_AS_FORM_DATA
} gyre_reading;
/* A NULL blob is empty. `type` is for a new Blob, and may be NULL. */
JSValue gyre_blob_read(JSContext *ctx, const gyre_blob *blob, gyre_reading as, const char *type);
bool gyre_add_usv_string(JSContext *ctx, gyre_text *text, JSValueConst value);

/* pairs.c */

/* False past the end. */
typedef bool gyre_pair_reader(void *object, uint32_t index, JSValue pair[2]);
enum { GYRE_ENTRIES, GYRE_KEYS, GYRE_VALUES, GYRE_FOR_EACH };
JSValue gyre_pairs_iterate(JSContext *ctx, gyre_js_object *object, int argc, JSValueConst *argv,
                           gyre_pair_reader *read, int how);
JSValue gyre_pairs_list(JSContext *ctx, void *object, gyre_pair_reader *read);

/* The file that includes these rows names its gyre_pair_reader `read_pair`. */
GYRE_MIXIN(PairIterable,
    exact(
        entries = gyre_pairs_iterate(read_pair, GYRE_ENTRIES),
        keys = gyre_pairs_iterate(read_pair, GYRE_KEYS),
        values = gyre_pairs_iterate(read_pair, GYRE_VALUES),
        forEach = gyre_pairs_iterate(read_pair, GYRE_FOR_EACH)));

/* headers.c */

typedef enum {
    GYRE_GUARD_NONE,
    GYRE_GUARD_REQUEST,
    GYRE_GUARD_NO_CORS,
    GYRE_GUARD_RESPONSE,
    GYRE_GUARD_IMMUTABLE
} gyre_headers_guard;

typedef struct {
    gyre_js_object object;
    GYRE_VECTOR(gyre_header) list; /* Sorted by name, with a name's values combined. */
    gyre_headers_guard guard;
} gyre_header_list;

gyre_header_list *gyre_header_list_new(JSContext *ctx, gyre_headers_guard guard);
gyre_header_list *gyre_header_list_copy(const gyre_header_list *from, gyre_headers_guard guard);
/* The immutable headers that script may see. */
gyre_header_list *gyre_header_list_of(JSContext *ctx, const gyre_resource *resource,
                                      bool with_credentials);
/* These two take script's values, and return false with an exception pending. */
bool gyre_header_list_append(gyre_header_list *self, JSValueConst name, JSValueConst value);
bool gyre_header_list_fill(gyre_header_list *self, JSValueConst init);
void gyre_header_list_default(gyre_header_list *self, const char *name, const char *value);
JSValue gyre_header_value(JSContext *ctx, const char *value); /* Null for NULL. */
bool gyre_is_http_token(const char *text, size_t length);

static inline gyre_headers gyre_header_list_view(const gyre_header_list *self) {
    return (gyre_headers){self->list.items, self->list.count};
}

/* form_data.c */

gyre_blob *gyre_form_data_encode(JSContext *ctx, void *form_data);
void gyre_form_data_add(void *form_data, JSValue name, JSValue value);

/* form_parser.c */

JSValue gyre_form_data_parse(JSContext *ctx, const char *bytes, size_t length, const char *type);

/* body.c: the first member of a Request and of a Response. */

typedef struct gyre_download gyre_download;

/* Its bytes are in the blob, if there is one; or else in the download; or else in the stream. */
typedef struct {
    gyre_js_object object;
    gyre_header_list *headers;
    gyre_blob *blob; /* These four may be NULL. */
    gyre_download *download;
    gyre_download *teed; /* The download that feeds the stream of a clone and of its original. */
    gyre_signal *signal;
    JSValue held_headers, held_blob, held_download, held_teed, held_signal;
    JSValue stream; /* No object until it is needed. */
    bool used, is_remote;
} gyre_body;

static inline bool gyre_body_exists(const gyre_body *self) {
    return self->blob || self->download || JS_IsObject(self->stream);
}

/* Fetch, #concept-bodyinit-extract. The blob's type is the content type. NULL after throwing. */
gyre_blob *gyre_body_extract(JSContext *ctx, JSValueConst value);
bool gyre_body_set(gyre_body *self, JSValueConst value);
void gyre_body_visit(void *object, gyre_js_visitor *visitor);
/* These three return false after throwing. */
bool gyre_body_require_unused(const gyre_body *self);
bool gyre_body_copy(gyre_body *to, gyre_body *from);
bool gyre_body_move(gyre_body *to, gyre_body *from);
JSValueConst gyre_body_stream(gyre_body *self); /* The body must exist. May be JS_EXCEPTION. */
/* As gyre_js_bytes_of, but throws for what is no Uint8Array. */
bool gyre_chunk_bytes(JSContext *ctx, JSValueConst chunk, uint8_t **bytes, size_t *length);
/* Reads a stream to its end, then calls `done` with a Blob, or with an error and the magic 1.
 * Returns what the glue's `drain` does. */
JSValue gyre_gather_stream(JSContext *ctx, JSValueConst stream, JSCFunctionData *done, int count,
                           JSValueConst *data);

enum { GYRE_BODY_STREAM, GYRE_BODY_USED, GYRE_BODY_HEADERS };
GYRE_MIXIN(Body,
    exact(
        headers = gyre_body_get(GYRE_BODY_HEADERS),
        body = gyre_body_get(GYRE_BODY_STREAM),
        bodyUsed = gyre_body_get(GYRE_BODY_USED),
        arrayBuffer = gyre_body_read(GYRE_AS_BUFFER),
        blob = gyre_body_read(GYRE_AS_BLOB),
        bytes = gyre_body_read(GYRE_AS_BYTES),
        formData = gyre_body_read(GYRE_AS_FORM_DATA),
        json = gyre_body_read(GYRE_AS_JSON),
        text = gyre_body_read(GYRE_AS_TEXT)));
JSValue gyre_body_get(JSContext *ctx, gyre_body *self, int which);
JSValue gyre_body_read(JSContext *ctx, gyre_body *self, int argc, JSValueConst *argv, int as);

/* download.c */

/* These two return the promise of a fetch. The second is for a Request whose body is a stream. */
JSValue gyre_download_fetch(JSContext *ctx, const gyre_request *request, gyre_signal *signal);
JSValue gyre_download_after_upload(gyre_body *request);
/* The caller releases it. `signal` may be NULL. */
gyre_download *gyre_download_of_blob(const gyre_blob *blob, gyre_source source, bool is_remote,
                                     gyre_signal *signal);
JSValue gyre_download_stream(gyre_download *self); /* Call once at most. */
void gyre_download_show(gyre_download *self);      /* Script has the stream, so chunks matter. */
JSValue gyre_download_read(gyre_download *self, gyre_reading as, const char *type);
void gyre_download_cancel(gyre_download *self);

/* request.c */

/* It points into the Request, and into `body`, which may be NULL. */
gyre_request gyre_request_to_send(const void *object, const gyre_blob *body);
/* The Request that a server script is given. */
JSValue gyre_request_received(JSContext *ctx, const gyre_request *sent, gyre_signal *signal);

JSValue gyre_fetch(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv);
/* Fetch, #concept-method-normalize. Returns the name of the DOMException that XHR throws for a bad
 * method, or NULL. */
const char *gyre_normalize_method(gyre_text *method);

/* response.c */

typedef struct {
    gyre_body body;
    const char *url; /* A resource's, or NULL. */
    JSValue status_text;
    JSValue socket; /* A server script's `webSocket`. */
    int type, status;
    bool redirected;
} gyre_response;

JSValue gyre_response_of(JSContext *ctx, const gyre_resource *resource, const gyre_request *request,
                         gyre_signal *signal);

/* xhr.c */

void gyre_web_install_xhr(JSContext *ctx);

#endif
