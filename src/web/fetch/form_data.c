/* XMLHttpRequest, #interface-formdata */
#include "web/fetch/fetch.h"
#include "web/idl/window_config.h"

#include <inttypes.h>

typedef struct {
    gyre_name name;
    JSValue value; /* A string or a File. */
} entry;

typedef struct {
    gyre_js_object object;
    GYRE_VECTOR(entry) entries;
} form_data;

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    JSValueConst form = gyre_js_argument(argc, argv, 0);
    JSValue fields = JS_UNDEFINED;
    if (!JS_IsUndefined(form))
        fields = gyre_js_as(ctx, gyre_js_global(ctx), &gyre_idl_Window)
                     ? gyre_web_window_config(ctx)->page->form_entries(
                           ctx, form, gyre_js_argument(argc, argv, 1))
                     : JS_ThrowTypeError(ctx, "FormData: a worker has no form elements");
    if (JS_IsException(fields)) return fields;
    form_data *self = gyre_js_construct(ctx, new_target, &gyre_idl_FormData);
    for (uint32_t i = 0; self && JS_IsObject(fields); i += 2) {
        JSValue name = JS_GetPropertyUint32(ctx, fields, i);
        if (!JS_IsString(name)) break;
        entry field = {.value = JS_GetPropertyUint32(ctx, fields, i + 1)};
        gyre_web_to_name(ctx, name, &field.name);
        JS_FreeValue(ctx, name);
        GYRE_PUSH(gyre_js_allocator(ctx), &self->entries, field);
    }
    JS_FreeValue(ctx, fields);
    return self ? self->object.self : JS_EXCEPTION;
}

/* HTML, #create-an-entry */
static JSValue to_value(JSContext *ctx, int argc, JSValueConst *argv) {
    const gyre_blob *blob = gyre_js_as(ctx, argv[1], &gyre_idl_Blob);
    JSValueConst given = gyre_js_argument(argc, argv, 2);
    if (!blob && argc > 2) return JS_ThrowTypeError(ctx, "FormData: only a Blob takes a file name");
    if (!blob) return gyre_web_to_usv_string(ctx, argv[1]);
    if (JS_IsUndefined(given) && JS_IsString(blob->name)) return gyre_web_wrap(blob);
    JSValue name =
        JS_IsUndefined(given) ? JS_NewString(ctx, "blob") : gyre_web_to_usv_string(ctx, given);
    return JS_IsException(name) ? name : gyre_blob_as_file(blob, name)->object.self;
}

/* Returns where the first of them stood. */
static size_t remove_named(JSContext *ctx, form_data *self, gyre_name name) {
    size_t kept = 0, first = SIZE_MAX;
    GYRE_EACH (entry, each, &self->entries) {
        if (each->name.atom != name.atom) {
            self->entries.items[kept++] = *each;
            continue;
        }
        first = GYRE_MIN(first, kept);
        JS_FreeValue(ctx, each->name.string);
        JS_FreeValue(ctx, each->value);
    }
    self->entries.count = kept;
    return GYRE_MIN(first, kept);
}

enum { APPEND, SET, DELETE, GET, GET_ALL, HAS };

static JSValue put(JSContext *ctx, form_data *self, entry added, bool replaces) {
    if (JS_IsException(added.value)) return JS_EXCEPTION;
    size_t at = replaces ? remove_named(ctx, self, added.name) : self->entries.count;
    JS_DupValue(ctx, added.name.string);
    GYRE_PUSH(gyre_js_allocator(ctx), &self->entries, added);
    entry *slot = self->entries.items + at;
    memmove(slot + 1, slot, (self->entries.count - 1 - at) * sizeof *slot);
    *slot = added;
    return JS_UNDEFINED;
}

void gyre_form_data_add(void *object, JSValue name, JSValue value) {
    form_data *self = object;
    entry added = {.value = value};
    gyre_web_to_name(self->object.ctx, name, &added.name);
    JS_FreeValue(self->object.ctx, name);
    GYRE_PUSH(gyre_js_allocator(self->object.ctx), &self->entries, added);
}

static JSValue find(JSContext *ctx, const form_data *self, gyre_name name, int operation) {
    JSValue all = operation == GET_ALL ? JS_NewArray(ctx) : operation == GET ? JS_NULL : JS_FALSE;
    uint32_t count = 0;
    GYRE_EACH (entry, each, &self->entries) {
        if (each->name.atom != name.atom) continue;
        if (operation == HAS) return JS_TRUE;
        JSValue value = JS_DupValue(ctx, each->value);
        if (operation == GET) return value;
        JS_DefinePropertyValueUint32(ctx, all, count++, value, JS_PROP_C_W_E);
    }
    return all;
}

static JSValue operate(JSContext *ctx, form_data *self, int argc, JSValueConst *argv,
                       int operation) {
    gyre_name name;
    JSValue given = gyre_web_to_usv_string(ctx, argv[0]);
    if (JS_IsException(given)) return given;
    gyre_web_to_name(ctx, given, &name);
    JS_FreeValue(ctx, given);
    JSValue result = JS_UNDEFINED;
    if (operation <= SET)
        result = put(ctx, self, (entry){name, to_value(ctx, argc, argv)}, operation == SET);
    else if (operation == DELETE)
        remove_named(ctx, self, name);
    else
        result = find(ctx, self, name, operation);
    JS_FreeValue(ctx, name.string);
    return result;
}

static void add_field(JSContext *ctx, gyre_text *out, JSValueConst string, bool quoted) {
    gyre_text text = {out->allocator};
    gyre_add_usv_string(ctx, &text, string);
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.bytes[i];
        i += byte == '\r' && text.bytes[i + 1] == '\n';
        if (byte == '\r' || byte == '\n')
            gyre_text_add_string(out, quoted ? "%0D%0A" : "\r\n");
        else if (quoted && byte == '"')
            gyre_text_add_string(out, "%22");
        else
            gyre_text_add(out, &byte, 1);
    }
    gyre_text_free(&text);
}

/* HTML, #multipart-form-data. A browser's boundary is random. This one comes from the content, so
 * that the same form makes the same request in every schedule. */
static void add_parts(JSContext *ctx, const form_data *self, gyre_text *out, const char *boundary) {
    GYRE_EACH (entry, each, &self->entries) {
        gyre_text_format(out, "--%s\r\nContent-Disposition: form-data; name=\"", boundary);
        add_field(ctx, out, each->name.string, true);
        const gyre_blob *file = gyre_js_as(ctx, each->value, &gyre_idl_Blob);
        if (file) {
            gyre_text_add_string(out, "\"; filename=\"");
            add_field(ctx, out, file->name, true);
            gyre_text_format(out, "\"\r\nContent-Type: %s\r\n\r\n",
                             file->type.length ? file->type.bytes : "application/octet-stream");
            gyre_text_add(out, file->bytes, file->length);
        } else {
            gyre_text_add_string(out, "\"\r\n\r\n");
            add_field(ctx, out, each->value, false);
        }
        gyre_text_add_string(out, "\r\n");
    }
    gyre_text_format(out, "--%s--\r\n", boundary);
}

gyre_blob *gyre_form_data_encode(JSContext *ctx, void *object) {
    gyre_blob *blob = gyre_blob_new(ctx, &gyre_idl_Blob, "multipart/form-data; boundary=");
    size_t boundary = blob->type.length;
    add_parts(ctx, object, &blob->own, "");
    gyre_text_format(&blob->type, "----gyre%016" PRIx64,
                     gyre_hash(0, blob->own.bytes, blob->own.length));
    gyre_text_truncate(&blob->own, 0);
    add_parts(ctx, object, &blob->own, blob->type.bytes + boundary);
    gyre_blob_add(blob, "", 0);
    return blob;
}

static bool read_pair(void *object, uint32_t index, JSValue pair[2]) {
    const form_data *self = object;
    if (index >= self->entries.count) return false;
    pair[0] = JS_DupValue(self->object.ctx, self->entries.items[index].name.string);
    pair[1] = JS_DupValue(self->object.ctx, self->entries.items[index].value);
    return true;
}

static JSValue list_pairs(JSContext *ctx, void *object) {
    return gyre_pairs_list(ctx, object, read_pair);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    GYRE_EACH (entry, each, &((form_data *)object)->entries) {
        gyre_js_visit(visitor, each->name.string);
        gyre_js_visit(visitor, each->value);
    }
}

static void finalize(void *object) {
    form_data *self = object;
    GYRE_VECTOR_FREE(gyre_js_allocator(self->object.ctx), &self->entries);
}

GYRE_INTERFACE(FormData,
    .size = sizeof(form_data), .visit = visit, .finalize = finalize, .shown_pairs = list_pairs,
    PairIterable,
    exact(
        constructor = construct,
        append = operate(APPEND),
        delete = operate(DELETE),
        get = operate(GET),
        getAll = operate(GET_ALL),
        has = operate(HAS),
        set = operate(SET)));
