/* HTML, #structureddeserializewithtransfer and #structureddeserialize */
#include "web/clone/clone_record.h"
#include "web/idl/dom_exception.h"

#include <assert.h>
#include <string.h>

typedef struct {
    JSContext *ctx;
    gyre_allocator *allocator;
    const gyre_clone *clone;
    const char *at;
    gyre_js_values objects; /* By number. */
    size_t depth;
} reader;

static JSValue read_value(reader *self);

static void *take(reader *self, void *out, size_t size) {
    memcpy(out, self->at, size);
    self->at += size;
    return out;
}

#define READ(self, type) (*(type *)take(self, &(type){0}, sizeof(type)))

static const char *read_run(reader *self, size_t *length) {
    *length = READ(self, uint32_t);
    self->at += *length;
    return self->at - *length;
}

static JSValue read_string(reader *self) {
    size_t length;
    const char *bytes = read_run(self, &length);
    return JS_NewStringLen(self->ctx, bytes, length);
}

static JSAtom read_key(reader *self, clone_tag tag) {
    if (tag == CLONE_INDEX_KEY) return JS_NewAtomUInt32(self->ctx, READ(self, uint32_t));
    /* JS_NewAtomLen would take some UTF-8 for a Latin-1 name that it already knows. */
    JSValue name = read_string(self);
    JSAtom key = JS_ValueToAtom(self->ctx, name);
    JS_FreeValue(self->ctx, name);
    return key;
}

static bool read_properties(reader *self, JSValueConst object, int flags) {
    bool ok = true;
    for (clone_tag tag; ok && (tag = READ(self, uint8_t)) != CLONE_END;) {
        JSAtom key = read_key(self, tag);
        JSValue value = read_value(self);
        ok = !JS_IsException(value) &&
             JS_DefinePropertyValue(self->ctx, object, key, value, flags) >= 0;
        JS_FreeAtom(self->ctx, key);
    }
    return ok;
}

/* The length comes last, which lets the engine keep a full array dense. */
static bool read_array(reader *self, JSValueConst array) {
    JSValue length = JS_NewUint32(self->ctx, READ(self, uint32_t));
    return read_properties(self, array, JS_PROP_C_W_E) &&
           JS_SetPropertyStr(self->ctx, array, "length", length) >= 0;
}

static bool read_collection(reader *self, JSValueConst collection, bool is_set) {
    bool ok = true;
    for (uint32_t left = READ(self, uint32_t); ok && left > 0; left -= is_set ? 1 : 2) {
        JSValue entry[] = {read_value(self), JS_UNDEFINED};
        if (!is_set && !JS_IsException(entry[0])) entry[1] = read_value(self);
        ok = !JS_IsException(entry[0]) && !JS_IsException(entry[1]);
        if (ok) JS_FreeValue(self->ctx, js_map_set(self->ctx, collection, 2, entry, is_set));
        JS_FreeValue(self->ctx, entry[0]);
        JS_FreeValue(self->ctx, entry[1]);
    }
    return ok;
}

static JSValue read_wrapper(reader *self, clone_tag tag) {
    JSValue primitive = read_value(self);
    double time;
    if (tag == CLONE_DATE) {
        JS_ToFloat64(self->ctx, &time, primitive);
        return JS_NewDate(self->ctx, time);
    }
    JSValue boxed = gyre_js_box(self->ctx, primitive);
    JS_FreeValue(self->ctx, primitive);
    return boxed;
}

static JSValue read_regexp(reader *self) {
    JSValue arguments[2];
    arguments[0] = read_string(self);
    arguments[1] = read_string(self);
    /* It looks at the running function, and a message arrives with none on the stack. */
    JSValue construct = JS_NewCFunction(self->ctx, js_regexp_constructor, "RegExp", 2);
    JSValue regexp = JS_Call(self->ctx, construct, JS_UNDEFINED, 2, arguments);
    JS_FreeValue(self->ctx, construct);
    JS_FreeValue(self->ctx, arguments[0]);
    JS_FreeValue(self->ctx, arguments[1]);
    return regexp;
}

static JSValue read_buffer(reader *self) {
    gyre_js_buffer contents = {.max_length = READ(self, int64_t)};
    contents.bytes = (uint8_t *)read_run(self, &contents.length);
    return gyre_js_new_buffer(self->ctx, contents);
}

static JSValue read_view(reader *self) {
    gyre_js_view view = READ(self, gyre_js_view);
    JSValue buffer = read_value(self);
    JSValue result = JS_IsException(buffer) ? buffer : gyre_js_new_view(self->ctx, view, buffer);
    JS_FreeValue(self->ctx, buffer);
    return result;
}

static bool is_exposed(JSContext *ctx, const gyre_clone_type *type) {
    if (gyre_clone_type_is_registered(ctx, type)) return true;
    gyre_web_throw(ctx, "DataCloneError", "The receiver has no %s.", type->interface->name);
    return false;
}

static JSValue read_platform_object(reader *self) {
    const clone_attachment *stored = &self->clone->serialized.items[READ(self, uint32_t)];
    if (!is_exposed(self->ctx, stored->type)) return JS_EXCEPTION;
    return stored->type->deserialize(self->ctx, stored->data);
}

/* Anything that can lead back to the object is left for fill_object. */
static JSValue begin_object(reader *self, clone_tag tag) {
    JSContext *ctx = self->ctx;
    switch (tag) {
    case CLONE_OBJECT: return JS_NewObject(ctx);
    case CLONE_ARRAY: return JS_NewArray(ctx);
    case CLONE_MAP:
    case CLONE_SET: return js_map_constructor(ctx, JS_UNDEFINED, 0, NULL, tag == CLONE_SET);
    case CLONE_ERROR:
        return JS_NewObjectProtoClass(ctx, gyre_clone_error_prototype(ctx, READ(self, uint8_t)),
                                      GYRE_CLASS_ERROR);
    case CLONE_BOXED:
    case CLONE_DATE: return read_wrapper(self, tag);
    case CLONE_REGEXP: return read_regexp(self);
    case CLONE_BUFFER: return read_buffer(self);
    case CLONE_VIEW: return read_view(self);
    default: return read_platform_object(self);
    }
}

static bool fill_object(reader *self, clone_tag tag, JSValueConst object) {
    switch (tag) {
    case CLONE_OBJECT: return read_properties(self, object, JS_PROP_C_W_E);
    case CLONE_ARRAY: return read_array(self, object);
    case CLONE_MAP:
    case CLONE_SET: return read_collection(self, object, tag == CLONE_SET);
    case CLONE_ERROR: return read_properties(self, object, JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    default: return true;
    }
}

static JSValue read_object(reader *self, clone_tag tag) {
    if (!gyre_js_has_stack(self->ctx, self->depth)) return JS_EXCEPTION;
    size_t number = self->objects.count;
    GYRE_PUSH(self->allocator, &self->objects, JS_UNDEFINED);
    self->depth++;
    JSValue object = begin_object(self, tag);
    self->objects.items[number] = object;
    bool ok = !JS_IsException(object) && fill_object(self, tag, object);
    self->depth--;
    return ok ? JS_DupValue(self->ctx, object) : JS_EXCEPTION;
}

static JSValue read_value(reader *self) {
    clone_tag tag = READ(self, uint8_t);
    size_t length;
    switch (tag) {
    case CLONE_IMMEDIATE: return READ(self, JSValue);
    case CLONE_INTEGER: return JS_NewInt32(self->ctx, READ(self, int32_t));
    case CLONE_STRING: return read_string(self);
    case CLONE_REPEAT: {
        uint32_t number = READ(self, uint32_t);
        assert(number < self->objects.count);
        return JS_DupValue(self->ctx, self->objects.items[number]);
    }
    case CLONE_BIG_INT: {
        const char *bytes = read_run(self, &length);
        return JS_ReadObject(self->ctx, (const uint8_t *)bytes, length, 0);
    }
    default: return read_object(self, tag);
    }
}

static JSValue receive(reader *self, clone_attachment *moved) {
    if (moved->type && !is_exposed(self->ctx, moved->type)) return JS_EXCEPTION;
    void *data = moved->data;
    moved->data = NULL;
    if (moved->type) return moved->type->receive(self->ctx, data);
    JSValue buffer =
        gyre_js_new_buffer(self->ctx, (gyre_js_buffer){data, moved->length, moved->max_length});
    gyre_release(self->allocator, data);
    return buffer;
}

static JSValue list_platform_objects(const reader *self) {
    JSValue list = JS_UNDEFINED;
    uint32_t count = 0;
    for (size_t i = 0; i < self->clone->transferred.count; i++) {
        const gyre_clone_type *type = self->clone->transferred.items[i].type;
        if (!type || type->interface != &gyre_idl_MessagePort) continue;
        if (!count) list = JS_NewArray(self->ctx);
        JSValue object = JS_DupValue(self->ctx, self->objects.items[i]);
        JS_DefinePropertyValueUint32(self->ctx, list, count++, object, JS_PROP_C_W_E);
    }
    return list;
}

JSValue gyre_web_deserialize(JSContext *ctx, gyre_clone *clone, JSValue *transferred) {
    if (transferred) *transferred = JS_UNDEFINED;
    if (!clone->stream.length) return clone->immediate;
    reader self = {ctx, gyre_js_allocator(ctx), clone, clone->stream.bytes};
    bool ok = true;
    for (size_t i = 0; ok && i < clone->transferred.count; i++) {
        JSValue object = receive(&self, &clone->transferred.items[i]);
        GYRE_PUSH(self.allocator, &self.objects, object);
        ok = !JS_IsException(object);
    }
    JSValue value = ok ? read_value(&self) : JS_EXCEPTION;
    if (transferred && !JS_IsException(value)) *transferred = list_platform_objects(&self);
    gyre_js_free_values(ctx, &self.objects);
    return value;
}
