/* File API: Blob, File and their URLs. */
#include "base/memory/canon.h"
#include "loop/looks.h"
#include "web/clone/clone.h"
#include "web/fetch/fetch.h"
#include "web/fetch/install.h"
#include "web/idl/missing.h"
#include "web/idl/scoped.h"
#include "web/loading/resource.h"
#include "web/url/url.h"

#include <gyre/node_loop.h>

#include <ctype.h>
#include <math.h>

bool gyre_add_usv_string(JSContext *ctx, gyre_text *text, JSValueConst value) {
    size_t start = text->length;
    if (!gyre_js_add_string(ctx, text, value)) return false;
    gyre_text_add(text, "", 0);
    gyre_js_replace_surrogates(text, start);
    return true;
}

static void normalize_type(gyre_text *type) {
    for (size_t i = 0; i < type->length; i++) {
        if (type->bytes[i] < ' ' || type->bytes[i] > '~')
            gyre_text_truncate(type, 0);
        else
            type->bytes[i] = (char)tolower((unsigned char)type->bytes[i]);
    }
}

static gyre_blob *init_blob(gyre_blob *self, const char *type) {
    self->own = self->type = (gyre_text){gyre_js_allocator(self->object.ctx)};
    self->bytes = "";
    gyre_text_add_string(&self->type, type ? type : "");
    return self;
}

gyre_blob *gyre_blob_new(JSContext *ctx, const gyre_js_interface *interface, const char *type) {
    return init_blob(gyre_js_create(ctx, interface), type);
}

gyre_blob *gyre_blob_of_resource(JSContext *ctx, const gyre_resource *resource) {
    gyre_blob *self = gyre_blob_new(ctx, &gyre_idl_Blob, NULL);
    self->bytes = resource->bytes;
    self->length = resource->length;
    return self;
}

void gyre_blob_add(gyre_blob *self, const char *bytes, size_t length) {
    gyre_text_add(&self->own, bytes ? bytes : "", length);
    self->bytes = self->own.bytes;
    self->length = self->own.length;
}

/* Reading the clock is a choice for a search, so it is put off until script asks for the date. */
static void modify_now(gyre_blob *file) {
    JSContext *ctx = file->object.ctx;
    gyre_time now_ms = gyre_loop_note_time(gyre_js_loop(ctx)) / GYRE_MS;
    file->last_modified = (double)(gyre_js_epoch_ms(ctx) + now_ms);
    file->modified_when_made = true;
}

static double date_of(const gyre_blob *file) {
    if (file->modified_when_made) gyre_loop_look(gyre_js_loop(file->object.ctx), GYRE_FACET_CLOCK);
    return file->last_modified;
}

static void describe_file(const void *object, gyre_canon *canon) {
    const gyre_blob *file = object;
    if (file->modified_when_made)
        gyre_canon_set_aside(canon, &file->last_modified, sizeof(double), GYRE_FACET_CLOCK);
}

gyre_blob *gyre_blob_as_file(const gyre_blob *blob, JSValue name) {
    gyre_blob *file = gyre_blob_new(blob->object.ctx, &gyre_idl_File, blob->type.bytes);
    gyre_blob_add(file, blob->bytes, blob->length);
    file->name = name;
    file->last_modified = blob->last_modified;
    file->modified_when_made = blob->modified_when_made;
    if (blob->object.interface != &gyre_idl_File) modify_now(file);
    return file;
}

static JSValue read_text(JSContext *ctx, const char *bytes, size_t length, bool as_json) {
    gyre_text text = {gyre_js_allocator(ctx)};
    gyre_web_add_decoded(&text, bytes, length);
    JSValue value = as_json ? gyre_js_parse_json(ctx, text.bytes, text.length, "<input>")
                            : JS_NewStringLen(ctx, text.bytes, text.length);
    gyre_text_free(&text);
    return value;
}

JSValue gyre_blob_read(JSContext *ctx, const gyre_blob *blob, gyre_reading as, const char *type) {
    const char *bytes = blob ? blob->bytes : "";
    size_t length = blob ? blob->length : 0;
    if (as == GYRE_AS_TEXT || as == GYRE_AS_JSON)
        return read_text(ctx, bytes, length, as == GYRE_AS_JSON);
    if (as == GYRE_AS_FORM_DATA) return gyre_form_data_parse(ctx, bytes, length, type);
    if (as == GYRE_AS_BLOB) {
        gyre_blob *copy = gyre_blob_new(ctx, &gyre_idl_Blob, type);
        normalize_type(&copy->type);
        gyre_blob_add(copy, bytes, length);
        return copy->object.self;
    }
    JSValue buffer = JS_NewArrayBufferCopy(ctx, (const uint8_t *)bytes, length);
    if (as == GYRE_AS_BUFFER || JS_IsException(buffer)) return buffer;
    JSValue view = JS_NewTypedArray(ctx, 3, (JSValueConst[]){buffer, JS_UNDEFINED, JS_UNDEFINED},
                                    JS_TYPED_ARRAY_UINT8);
    JS_FreeValue(ctx, buffer);
    return view;
}

/* Web IDL makes a string of each part that is no blob or buffer as the sequence is read. */
static JSValue to_part(JSContext *ctx, JSValueConst value) {
    uint8_t *bytes;
    size_t length;
    return gyre_js_as(ctx, value, &gyre_idl_Blob) || gyre_js_bytes_of(value, &bytes, &length)
               ? JS_DupValue(ctx, value)
               : JS_ToString(ctx, value);
}

/* #convert-line-endings-to-native, for Linux, from `start` on. */
static void convert_endings(gyre_text *text, size_t start) {
    size_t kept = start;
    for (size_t i = start; i < text->length; i++)
        if (text->bytes[i] != '\r' || text->bytes[i + 1] != '\n')
            text->bytes[kept++] = text->bytes[i] == '\r' ? (char)'\n' : text->bytes[i];
    gyre_text_truncate(text, kept);
}

static void add_part(JSContext *ctx, gyre_blob *self, JSValueConst part, bool is_native) {
    const gyre_blob *other = gyre_js_as(ctx, part, &gyre_idl_Blob);
    uint8_t *bytes;
    size_t length, start = self->own.length;
    if (other)
        gyre_blob_add(self, other->bytes, other->length);
    else if (gyre_js_bytes_of(part, &bytes, &length))
        gyre_blob_add(self, (const char *)bytes, length);
    else if (gyre_add_usv_string(ctx, &self->own, part) && is_native)
        convert_endings(&self->own, start);
    gyre_blob_add(self, "", 0);
}

/* Takes the parts, a File's name and the options, in that order. */
static bool fill(JSContext *ctx, gyre_blob *self, JSValueConst iterable, const JSValueConst *name,
                 JSValueConst options) {
    uint32_t count = 0;
    int native = 0;
    GYRE_VALUE(parts, JS_IsUndefined(iterable) && !name
                          ? JS_UNDEFINED
                          : gyre_js_to_sequence_by(ctx, iterable, to_part, &count));
    if (JS_IsException(parts.value) ||
        (name && JS_IsException(self->name = gyre_web_to_usv_string(ctx, *name))) ||
        !gyre_web_enum_member(ctx, options, "endings", "transparent native", &native) ||
        !gyre_web_string_member(ctx, options, "type", &self->type))
        return false;
    normalize_type(&self->type);
    if (native) gyre_js_sample(ctx, "the system's line endings");
    for (uint32_t i = 0; i < count; i++) {
        GYRE_VALUE(part, JS_GetPropertyUint32(ctx, parts.value, i));
        add_part(ctx, self, part.value, native);
    }
    return true;
}

static JSValue finish(gyre_blob *self, bool ok) {
    if (!ok) gyre_web_release(self);
    return ok ? self->object.self : JS_EXCEPTION;
}

static JSValue construct_blob(JSContext *ctx, JSValueConst new_target, int argc,
                              JSValueConst *argv) {
    gyre_blob *self = gyre_js_construct(ctx, new_target, &gyre_idl_Blob);
    if (!self) return JS_EXCEPTION;
    init_blob(self, NULL);
    return finish(self, fill(ctx, self, gyre_js_argument(argc, argv, 0), NULL,
                             gyre_js_argument(argc, argv, 1)));
}

static bool read_date(JSContext *ctx, gyre_blob *self, JSValueConst options) {
    JSValue given = gyre_js_member(ctx, options, "lastModified");
    int64_t date = 0;
    bool ok = !JS_IsException(given) && JS_ToInt64(ctx, &date, given) == 0;
    self->last_modified = (double)date;
    if (JS_IsUndefined(given)) modify_now(self);
    JS_FreeValue(ctx, given);
    return ok;
}

static JSValue construct_file(JSContext *ctx, JSValueConst new_target, int argc,
                              JSValueConst *argv) {
    gyre_blob *self = gyre_js_construct(ctx, new_target, &gyre_idl_File);
    if (!self) return JS_EXCEPTION;
    init_blob(self, NULL);
    JSValueConst options = gyre_js_argument(argc, argv, 2);
    return finish(self,
                  fill(ctx, self, argv[0], &argv[1], options) && read_date(ctx, self, options));
}

enum { SIZE, TYPE, NAME, LAST_MODIFIED };

static JSValue get(JSContext *ctx, const gyre_blob *self, int which) {
    if (which == SIZE) return JS_NewInt64(ctx, (int64_t)self->length);
    if (which == TYPE) return JS_NewString(ctx, self->type.bytes);
    if (which == NAME) return JS_DupValue(ctx, self->name);
    if (self->modified_when_made) gyre_js_sample(ctx, GYRE_SAMPLED_CLOCK);
    return JS_NewFloat64(ctx, date_of(self));
}

static bool to_offset(JSContext *ctx, JSValueConst value, size_t length, size_t *out) {
    double number;
    if (JS_IsUndefined(value)) return true;
    if (JS_ToFloat64(ctx, &number, value) < 0) return false;
    number = isnan(number) ? 0 : nearbyint(number);
    *out = (size_t)(number < 0 ? fmax((double)length + number, 0) : fmin(number, (double)length));
    return true;
}

static JSValue slice(JSContext *ctx, const gyre_blob *self, int argc, JSValueConst *argv) {
    size_t start = 0, end = self->length;
    if (!to_offset(ctx, gyre_js_argument(argc, argv, 0), self->length, &start) ||
        !to_offset(ctx, gyre_js_argument(argc, argv, 1), self->length, &end))
        return JS_EXCEPTION;
    gyre_blob *part = gyre_blob_new(ctx, &gyre_idl_Blob, NULL);
    gyre_blob_add(part, self->bytes + start, GYRE_MAX(start, end) - start);
    JSValueConst type = gyre_js_argument(argc, argv, 2);
    bool ok = JS_IsUndefined(type) || gyre_js_add_string(ctx, &part->type, type);
    normalize_type(&part->type);
    return finish(part, ok);
}

static JSValue read_later(JSContext *ctx, const gyre_blob *self, int argc, JSValueConst *argv,
                          int as) {
    static const gyre_work_type work = GYRE_LATER_WORK("blob read");
    gyre_later when = {&work, GYRE_SOURCE_STORAGE, gyre_usual_body_gap(ctx, GYRE_BODY_OF_BLOB)};
    if (gyre_js_manners_of(ctx)->reads_in_microtasks) {
        gyre_loop_use(gyre_js_loop(ctx), GYRE_FEATURE_BLOBS);
        /* Node takes only microtasks: these for one part, and more for each further part. */
        when.microtasks = as == GYRE_AS_BUFFER ? 1 : 2;
        gyre_js_sample(ctx, "the microtasks that reading a Blob takes");
    }
    return gyre_promise_later(ctx, when, gyre_blob_read(ctx, self, as, NULL));
}

static JSValue get_stream(JSContext *ctx, const gyre_blob *self, int argc, JSValueConst *argv) {
    gyre_download *download = gyre_download_of_blob(self, GYRE_SOURCE_STORAGE, false, NULL);
    JSValue stream = gyre_download_stream(download);
    gyre_download_show(download);
    gyre_web_release(download);
    return stream;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((const gyre_blob *)object)->name);
}

static void finalize(void *object) {
    gyre_text_free(&((gyre_blob *)object)->own);
    gyre_text_free(&((gyre_blob *)object)->type);
}

GYRE_INTERFACE(Blob,
    .is_shown_as_in_node = true,
    .size = sizeof(gyre_blob), .visit = visit, .finalize = finalize,
    exact(
        constructor = construct_blob,
        size = get(SIZE),
        type = get(TYPE),
        slice = slice,
        stream = get_stream,
        text = read_later(GYRE_AS_TEXT),
        arrayBuffer = read_later(GYRE_AS_BUFFER),
        bytes = read_later(GYRE_AS_BYTES)));

GYRE_INTERFACE(File,
    .is_shown_as_in_node = true, .describe = describe_file,
    exact(
        constructor = construct_file,
        name = get(NAME),
        lastModified = get(LAST_MODIFIED)));

/* Cloning */

typedef struct {
    gyre_text bytes, type, name;
    double last_modified;
    bool is_file, modified_when_made;
} stored_blob;

static void *serialize(JSContext *ctx, void *object) {
    const gyre_blob *blob = object;
    gyre_text empty = {gyre_js_allocator(ctx)};
    stored_blob *stored = gyre_allocate(empty.allocator, sizeof *stored);
    *stored = (stored_blob){empty,
                            empty,
                            empty,
                            blob->last_modified,
                            JS_IsString(blob->name),
                            blob->modified_when_made};
    gyre_text_add(&stored->bytes, blob->bytes, blob->length);
    gyre_text_add_string(&stored->type, blob->type.bytes);
    if (stored->is_file) gyre_js_add_string(ctx, &stored->name, blob->name);
    return stored;
}

static JSValue deserialize(JSContext *ctx, const void *data) {
    const stored_blob *stored = data;
    gyre_blob *blob =
        gyre_blob_new(ctx, stored->is_file ? &gyre_idl_File : &gyre_idl_Blob, stored->type.bytes);
    gyre_blob_add(blob, stored->bytes.bytes, stored->bytes.length);
    if (stored->is_file)
        blob->name = JS_NewStringLen(ctx, gyre_text_string(&stored->name), stored->name.length);
    blob->last_modified = stored->last_modified;
    blob->modified_when_made = stored->modified_when_made;
    return blob->object.self;
}

static void drop_stored(gyre_allocator *allocator, void *data) {
    stored_blob *stored = data;
    gyre_text_free(&stored->bytes);
    gyre_text_free(&stored->type);
    gyre_text_free(&stored->name);
    gyre_release(allocator, stored);
}

void gyre_web_install_blobs(JSContext *ctx) {
    static const gyre_clone_type clone_type = {&gyre_idl_Blob, serialize, deserialize,
                                               .drop = drop_stored};
    gyre_js_expose(ctx, &gyre_idl_Blob);
    gyre_js_expose(ctx, &gyre_idl_File);
    gyre_web_register_clone_type(ctx, &clone_type);
}

/* URLs */

JSValue gyre_web_create_object_url(JSContext *ctx, JSValueConst this, int argc,
                                   JSValueConst *argv) {
    const gyre_blob *blob = gyre_js_as(ctx, argv[0], &gyre_idl_Blob);
    if (!blob) return JS_ThrowTypeError(ctx, "createObjectURL takes a Blob");
    gyre_text url = {gyre_js_allocator(ctx)};
    gyre_web_add_blob_url(ctx, &url, blob->type.bytes, blob->bytes, blob->length);
    JSValue string = JS_NewString(ctx, url.bytes);
    gyre_text_free(&url);
    return string;
}

JSValue gyre_web_revoke_object_url(JSContext *ctx, JSValueConst this, int argc,
                                   JSValueConst *argv) {
    const char *url = gyre_js_to_c_string(ctx, NULL, argv[0]);
    if (url) gyre_web_revoke_blob_url(ctx, url);
    JS_FreeCString(ctx, url);
    return url ? JS_UNDEFINED : JS_EXCEPTION;
}
