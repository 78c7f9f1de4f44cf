/* File API, #reading-data-section */
#include "web/encoding/encoding.h"
#include "web/fetch/fetch.h"
#include "web/files/files.h"
#include "web/idl/scoped.h"
#include "web/loading/charset.h"

/* A larger blob may come in several chunks, each with its own `progress` event. */
enum { ONE_CHUNK = 64 * 1024 };

enum { AS_BUFFER, AS_BINARY_STRING, AS_TEXT, AS_DATA_URL };
enum { EMPTY, LOADING, DONE };
typedef enum { STARTING, PROGRESSING, ENDING } stage;

typedef struct {
    gyre_target target;
    int state;
    stage stage;
    size_t size;
    JSValue result, error; /* Script sees the result only when it is DONE. */
    gyre_task *task;
} file_reader;

/* #blob-package-data */
static JSValue package(JSContext *ctx, void *reader, int argc, JSValueConst *argv, int as) {
    const gyre_blob *blob = gyre_js_struct(ctx, argv[0]);
    const char *bytes = blob->length ? blob->bytes : "";
    GYRE_TEXT(text);
    if (as == AS_BUFFER) return gyre_blob_read(ctx, blob, GYRE_AS_BUFFER, NULL);
    if (as == AS_DATA_URL) {
        gyre_text_format(&text, "data:%s;base64,",
                         blob->type.length ? blob->type.bytes : "application/octet-stream");
        gyre_web_add_base64(&text, bytes, blob->length);
    } else if (as == AS_BINARY_STRING) {
        uint8_t letter[6];
        for (size_t i = 0; i < blob->length; i++)
            gyre_text_add(&text, (char *)letter,
                          (size_t)unicode_to_utf8(letter, (uint8_t)bytes[i]));
    } else {
        const char *encoding = NULL;
        if (!JS_IsUndefined(gyre_js_argument(argc, argv, 1))) {
            GYRE_STRING(label, argv[1]);
            encoding = gyre_any_encoding_of_label(label.bytes);
            if (!encoding && label.length) gyre_js_sample(ctx, "an unknown encoding");
        }
        const char *parameter = strstr(gyre_text_string(&blob->type), "charset=");
        if (!encoding && parameter)
            encoding = gyre_any_encoding_of_label(parameter + strlen("charset="));
        gyre_add_encoded_text(&text, bytes, blob->length, encoding);
    }
    return gyre_text_value(ctx, &text);
}

static void fire(file_reader *reader, const char *type, size_t loaded) {
    JSContext *ctx = reader->target.object.ctx;
    gyre_event *event = gyre_event_new(ctx, &gyre_idl_ProgressEvent, type, 0);
    event->fields[GYRE_ProgressEvent_lengthComputable] = JS_NewBool(ctx, reader->size != 0);
    event->fields[GYRE_ProgressEvent_loaded] = JS_NewInt64(ctx, (int64_t)loaded);
    event->fields[GYRE_ProgressEvent_total] = JS_NewInt64(ctx, (int64_t)reader->size);
    gyre_target_fire(&reader->target, event);
}

static void end(file_reader *reader, const char *type, size_t loaded) {
    reader->state = DONE;
    fire(reader, type, loaded);
    if (reader->state != LOADING)
        fire(reader, "loadend", loaded);
    else if (gyre_target_has_listener(&reader->target, "loadend"))
        gyre_js_sample(reader->target.object.ctx,
                       "the loadend event of a reader that reads again, which Firefox fires");
}

static void start(file_reader *reader, stage next);

static void take_step(void *data) {
    file_reader *reader = data;
    reader->task = NULL;
    if (reader->stage == ENDING) {
        end(reader, "load", reader->size);
        return;
    }
    bool is_first = reader->stage == STARTING;
    if (!is_first && reader->size > ONE_CHUNK &&
        gyre_target_has_listener(&reader->target, "progress"))
        gyre_js_sample(reader->target.object.ctx, "how often a large read reports progress");
    start(reader, is_first && reader->size ? PROGRESSING : ENDING);
    fire(reader, is_first ? "loadstart" : "progress", is_first ? 0 : reader->size);
}

static void drop_step(void *data) {
    gyre_web_release(data);
}

static void start(file_reader *reader, stage next) {
    static const gyre_work_type work[] = {{"start of the read begun", take_step, drop_step},
                                          {"progress of the read begun", take_step, drop_step},
                                          {"end of the read begun", take_step, drop_step}};
    reader->stage = next;
    gyre_loop_start_io(gyre_js_loop(reader->target.object.ctx), GYRE_SOURCE_FILE_READING,
                       GYRE_AT_ONCE, (gyre_work){&work[next], gyre_web_hold(reader)},
                       &reader->task);
}

/* #readOperation */
static JSValue read_blob(JSContext *ctx, file_reader *reader, int argc, JSValueConst *argv,
                         int as) {
    GYRE_VALUE(result, package(ctx, reader, argc, argv, as));
    if (JS_IsException(result.value)) return JS_EXCEPTION;
    if (reader->state == LOADING)
        return gyre_web_throw(ctx, "InvalidStateError",
                              "The object is already busy reading Blobs.");
    reader->state = LOADING;
    reader->size = ((const gyre_blob *)gyre_js_struct(ctx, argv[0]))->length;
    gyre_js_assign(ctx, &reader->result, JS_DupValue(ctx, result.value));
    gyre_js_assign(ctx, &reader->error, JS_NULL);
    start(reader, STARTING);
    return JS_UNDEFINED;
}

static JSValue abort_read(JSContext *ctx, file_reader *reader, int argc, JSValueConst *argv) {
    /* The standard drops the result of a finished read too, but no browser does. */
    if (reader->state != LOADING) return JS_UNDEFINED;
    if (reader->stage == ENDING && reader->size)
        gyre_js_sample(ctx, "the abort of a read that has all its bytes, which Chromium ignores");
    gyre_js_assign(ctx, &reader->result, JS_NULL);
    gyre_task_cancel(reader->task);
    /* The standard leaves it null, but no browser does. */
    gyre_js_assign(ctx, &reader->error,
                   gyre_web_dom_exception(ctx, "AbortError", "An ongoing operation was aborted."));
    end(reader, "abort", 0);
    return JS_UNDEFINED;
}

enum { STATE, RESULT, FAILURE };

static JSValue get(JSContext *ctx, const file_reader *reader, int which) {
    if (which == STATE) return JS_NewInt32(ctx, reader->state);
    if (reader->state != DONE) return JS_NULL;
    return JS_DupValue(ctx, which == RESULT ? reader->result : reader->error);
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv,
                         bool is_sync) {
    const gyre_js_object *reader = gyre_js_construct(
        ctx, new_target, is_sync ? &gyre_idl_FileReaderSync : &gyre_idl_FileReader);
    return reader ? reader->self : JS_EXCEPTION;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const file_reader *reader = object;
    gyre_js_visit(visitor, reader->result);
    gyre_js_visit(visitor, reader->error);
}

GYRE_INTERFACE(FileReader,
    .size = sizeof(file_reader), .visit = visit,
    exact(
        constructor = construct(false),
        readAsArrayBuffer = read_blob(AS_BUFFER),
        readAsBinaryString = read_blob(AS_BINARY_STRING),
        readAsText = read_blob(AS_TEXT),
        readAsDataURL = read_blob(AS_DATA_URL),
        abort = abort_read,
        readyState = get(STATE),
        result = get(RESULT),
        error = get(FAILURE),
        onloadstart, onprogress, onload, onabort, onerror, onloadend));

GYRE_INTERFACE(FileReaderSync,
    exact(
        constructor = construct(true),
        readAsArrayBuffer = package(AS_BUFFER),
        readAsBinaryString = package(AS_BINARY_STRING),
        readAsText = package(AS_TEXT),
        readAsDataURL = package(AS_DATA_URL)));

bool gyre_web_build_file_reader(JSContext *ctx, const char *name) {
    static const gyre_js_interface *const interfaces[] = {&gyre_idl_FileReader,
                                                          &gyre_idl_FileReaderSync};
    return gyre_web_expose_named(ctx, name, interfaces, GYRE_COUNT(interfaces));
}
