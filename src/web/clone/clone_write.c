/* HTML, #structuredserializewithtransfer and #structuredserializeinternal */
#include "base/map.h"
#include "js/inspect/inspect.h"
#include "web/clone/clone_record.h"
#include "web/idl/dom_exception.h"

#include <string.h>

typedef struct {
    JSContext *ctx;
    gyre_allocator *allocator;
    gyre_clone *clone;
    gyre_js_values objects; /* By number. Held, so that no address is used twice. */
    gyre_map numbers;       /* From an object's address to its number plus one. */
    size_t depth;
} writer;

static bool write_value(writer *self, JSValueConst value);

#define WRITE(self, type, value) \
    gyre_text_add(&(self)->clone->stream, (char *)(type[]){value}, sizeof(type))

static void write_tag(writer *self, clone_tag tag) {
    WRITE(self, uint8_t, tag);
}

static void write_run(writer *self, const void *bytes, size_t length) {
    WRITE(self, uint32_t, length);
    gyre_text_add(&self->clone->stream, bytes, length);
}

static void write_string(writer *self, JSValueConst string) {
    size_t length;
    const char *bytes = JS_ToCStringLen(self->ctx, &length, string);
    write_run(self, bytes, length);
    JS_FreeCString(self->ctx, bytes);
}

static bool refuse(writer *self, const char *message) {
    gyre_web_throw(self->ctx, "DataCloneError", "%s", message);
    return false;
}

static bool refuse_value(writer *self, JSValueConst value) {
    gyre_text text = {self->allocator};
    gyre_inspect_options brief = gyre_inspect_defaults;
    brief.depth = -1;
    brief.custom_inspect = false;
    bool described = JS_IsFunction(self->ctx, value) && gyre_js_class(value) != GYRE_CLASS_PROXY
                         ? gyre_js_add_string(self->ctx, &text, value)
                         : gyre_js_inspect_with(self->ctx, &text, value, &brief);
    if (!described) JS_FreeValue(self->ctx, JS_GetException(self->ctx));
    gyre_web_throw(self->ctx, "DataCloneError", "%s could not be cloned.",
                   described ? text.bytes : "An object");
    gyre_text_free(&text);
    return false;
}

static uintptr_t number_of(const writer *self, JSValueConst object) {
    return (uintptr_t)gyre_map_get(&self->numbers, (uintptr_t)JS_VALUE_GET_PTR(object));
}

static void remember(writer *self, JSValueConst object) {
    GYRE_PUSH(self->allocator, &self->objects, JS_DupValue(self->ctx, object));
    gyre_map_set(self->allocator, &self->numbers, (uintptr_t)JS_VALUE_GET_PTR(object),
                 (void *)(uintptr_t)self->objects.count);
}

static bool write_primitive(writer *self, JSValueConst value) {
    if (JS_VALUE_GET_TAG(value) == JS_TAG_INT) {
        write_tag(self, CLONE_INTEGER);
        WRITE(self, int32_t, JS_VALUE_GET_INT(value));
    } else if (!JS_VALUE_HAS_REF_COUNT(value)) {
        write_tag(self, CLONE_IMMEDIATE);
        WRITE(self, JSValue, value);
    } else if (JS_IsString(value)) {
        write_tag(self, CLONE_STRING);
        write_string(self, value);
    } else if (JS_IsSymbol(value)) {
        return refuse_value(self, value);
    } else {
        size_t length;
        uint8_t *bytes = JS_WriteObject(self->ctx, &length, value, 0);
        write_tag(self, CLONE_BIG_INT);
        write_run(self, bytes, length);
        js_free(self->ctx, bytes);
    }
    return true;
}

static void write_key(writer *self, JSAtom key) {
    if (key > INT32_MAX) {
        write_tag(self, CLONE_INDEX_KEY);
        WRITE(self, uint32_t, gyre_js_key_index(self->ctx, key));
        return;
    }
    JSValue name = JS_AtomToString(self->ctx, key);
    write_tag(self, CLONE_NAME_KEY);
    write_string(self, name);
    JS_FreeValue(self->ctx, name);
}

/* Takes over `value`. */
static bool write_property(writer *self, JSAtom key, JSValue value) {
    write_key(self, key);
    bool ok = !JS_IsException(value) && write_value(self, value);
    JS_FreeValue(self->ctx, value);
    return ok;
}

static bool write_properties(writer *self, JSValueConst object) {
    JSPropertyEnum *keys;
    uint32_t count;
    int flags = JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY;
    if (JS_GetOwnPropertyNames(self->ctx, &keys, &count, object, flags) < 0) return false;
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        JSAtom key = keys[i].atom;
        if (JS_GetOwnProperty(self->ctx, NULL, object, key) > 0) /* A getter may have deleted it. */
            ok = write_property(self, key, JS_GetProperty(self->ctx, object, key));
    }
    JS_FreePropertyEnum(self->ctx, keys, count);
    write_tag(self, CLONE_END);
    return ok;
}

static bool write_collection(writer *self, JSValueConst collection) {
    gyre_js_values items = {0}; /* A copy: getters met on the way may change the original. */
    gyre_js_list_collection(self->ctx, collection, SIZE_MAX, gyre_js_allocator(self->ctx), &items);
    WRITE(self, uint32_t, items.count);
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++) ok = write_value(self, items.items[i]);
    gyre_js_free_values(self->ctx, &items);
    return ok;
}

static bool write_own_data(writer *self, JSValueConst error, const char *name, bool as_string) {
    JSContext *ctx = self->ctx;
    JSAtom key = JS_NewAtom(ctx, name);
    JSPropertyDescriptor own;
    bool ok = true;
    if (JS_GetOwnProperty(ctx, &own, error, key) > 0) {
        if (!(own.flags & JS_PROP_GETSET))
            ok = write_property(
                self, key, as_string ? JS_ToString(ctx, own.value) : JS_DupValue(ctx, own.value));
        JS_FreeValue(ctx, own.value);
        JS_FreeValue(ctx, own.getter);
        JS_FreeValue(ctx, own.setter);
    }
    JS_FreeAtom(ctx, key);
    return ok;
}

/* The standard leaves the stack and the cause to the engine; browsers keep both. */
static bool write_error(writer *self, JSValueConst error) {
    JSContext *ctx = self->ctx;
    JSValue name = JS_GetPropertyStr(ctx, error, "name");
    if (JS_IsException(name)) return false;
    const char *text = JS_IsString(name) ? JS_ToCString(ctx, name) : NULL;
    uint8_t kind = text ? CLONE_ERROR_KINDS - 1 : 0;
    while (kind > 0 && strcmp(text, gyre_clone_error_names[kind]) != 0) kind--;
    JS_FreeCString(ctx, text);
    JS_FreeValue(ctx, name);
    WRITE(self, uint8_t, kind);

    JSAtom key = JS_NewAtom(ctx, "stack");
    JSValue stack = JS_GetProperty(ctx, error, key);
    if (!JS_IsString(stack) && !JS_IsException(stack)) gyre_js_assign(ctx, &stack, JS_UNDEFINED);
    bool ok = write_property(self, key, stack) && write_own_data(self, error, "message", true) &&
              write_own_data(self, error, "cause", false);
    JS_FreeAtom(ctx, key);
    write_tag(self, CLONE_END);
    return ok;
}

static bool write_buffer(writer *self, gyre_js_buffer buffer) {
    if (buffer.detached) return refuse(self, "A detached ArrayBuffer could not be cloned.");
    WRITE(self, int64_t, buffer.max_length);
    write_run(self, buffer.bytes, buffer.length);
    return true;
}

static bool write_view(writer *self, JSValueConst value) {
    JSValueConst buffer;
    gyre_js_view view = gyre_js_view_of(value, &buffer);
    if (view.out_of_bounds)
        return refuse(self,
                      "A view whose ArrayBuffer is detached or too short could not be cloned.");
    WRITE(self, gyre_js_view, view);
    return write_value(self, buffer);
}

static bool write_regexp(writer *self, JSValueConst regexp) {
    char flags[9];
    gyre_js_regexp_flags(self->ctx, regexp, flags);
    write_string(self, gyre_js_regexp_pattern(regexp));
    write_run(self, flags, strlen(flags));
    return true;
}

static bool write_platform_object(writer *self, JSValueConst value) {
    if (JS_GetClassID(value) == GYRE_CLASS_SHARED_BUFFER &&
        gyre_js_manners_of(self->ctx)->is_only_v8) {
        gyre_js_refuse(self->ctx, "Sharing a SharedArrayBuffer", "send its contents in messages");
        return false;
    }
    const gyre_clone_type *type = gyre_clone_type_of(self->ctx, value);
    if (type && !type->serialize) {
        gyre_web_throw(self->ctx, "DataCloneError",
                       "A %s could not be cloned because it was not in the transfer list.",
                       type->interface->name);
        return false;
    }
    void *object = gyre_js_as(self->ctx, value, NULL);
    if (!type || (type->is_detached && type->is_detached(object))) return refuse_value(self, value);
    void *data = type->serialize(self->ctx, object);
    if (!data) return false;
    WRITE(self, uint32_t, self->clone->serialized.count);
    GYRE_PUSH(self->allocator, &self->clone->serialized, (clone_attachment){type, data});
    return true;
}

static clone_tag tag_for(gyre_class kind) {
    switch (kind) {
    case GYRE_CLASS_OBJECT: return CLONE_OBJECT;
    case GYRE_CLASS_ARRAY: return CLONE_ARRAY;
    case GYRE_CLASS_BOOLEAN:
    case GYRE_CLASS_NUMBER:
    case GYRE_CLASS_BIG_INT:
    case GYRE_CLASS_STRING: return CLONE_BOXED;
    case GYRE_CLASS_DATE: return CLONE_DATE;
    case GYRE_CLASS_REGEXP: return CLONE_REGEXP;
    case GYRE_CLASS_BUFFER: return CLONE_BUFFER;
    case GYRE_CLASS_TYPED_ARRAY:
    case GYRE_CLASS_DATA_VIEW: return CLONE_VIEW;
    case GYRE_CLASS_MAP: return CLONE_MAP;
    case GYRE_CLASS_SET: return CLONE_SET;
    case GYRE_CLASS_ERROR: return CLONE_ERROR;
    /* SharedArrayBuffer is refused here too, since no page is cross-origin isolated. */
    default: return CLONE_PLATFORM;
    }
}

static bool write_object(writer *self, JSValueConst value) {
    clone_tag tag = tag_for(gyre_js_class(value));
    uint32_t length;
    if (tag == CLONE_OBJECT && gyre_js_has_mark(self->ctx, value, "stream")) tag = CLONE_PLATFORM;
    write_tag(self, tag);
    switch (tag) {
    case CLONE_ARRAY:
        JS_ToUint32(self->ctx, &length, JS_GetPropertyStr(self->ctx, value, "length"));
        WRITE(self, uint32_t, length);
        return write_properties(self, value);
    case CLONE_OBJECT: return write_properties(self, value);
    case CLONE_BOXED:
    case CLONE_DATE: return write_primitive(self, gyre_js_unbox(value));
    case CLONE_REGEXP: return write_regexp(self, value);
    case CLONE_BUFFER: return write_buffer(self, gyre_js_buffer_of(value));
    case CLONE_VIEW: return write_view(self, value);
    case CLONE_MAP:
    case CLONE_SET: return write_collection(self, value);
    case CLONE_ERROR: return write_error(self, value);
    default: return write_platform_object(self, value);
    }
}

static bool write_value(writer *self, JSValueConst value) {
    if (!JS_IsObject(value)) return write_primitive(self, value);
    uintptr_t number = number_of(self, value);
    if (number) {
        write_tag(self, CLONE_REPEAT);
        WRITE(self, uint32_t, number - 1);
        return true;
    }
    remember(self, value);
    bool ok = gyre_js_has_stack(self->ctx, self->depth++) && write_object(self, value);
    self->depth--;
    return ok;
}

static bool refuse_transfer(writer *self, size_t index, const char *reason) {
    gyre_web_throw(self->ctx, "DataCloneError", "Item %zu of the transfer list %s.", index, reason);
    return false;
}

/* Step 2: the list is checked before the value is looked at. */
static bool admit_transfers(writer *self, JSValueConst list, size_t count) {
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        JSValue item = JS_GetPropertyUint32(self->ctx, list, i);
        const gyre_clone_type *type = gyre_clone_type_of(self->ctx, item);
        bool is_buffer = gyre_js_class(item) == GYRE_CLASS_BUFFER;
        if (is_buffer ? gyre_js_has_mark(self->ctx, item, "untransferable")
                      : !(type && type->transfer))
            ok = refuse_transfer(self, i, "is not transferable");
        else if (number_of(self, item))
            ok = refuse_transfer(self, i, "is a duplicate");
        else
            remember(self, item);
        JS_FreeValue(self->ctx, item);
    }
    return ok;
}

/* Step 5: detaching comes last, so a value that cannot be cloned costs its sender nothing. */
static bool transfer(writer *self, size_t index) {
    JSValueConst item = self->objects.items[index];
    clone_attachment moved = {gyre_clone_type_of(self->ctx, item)};
    if (moved.type) {
        void *object = gyre_js_as(self->ctx, item, NULL);
        if (moved.type->is_detached(object))
            return refuse_transfer(self, index, "is already detached");
        moved.data = moved.type->transfer(self->ctx, object);
    } else {
        gyre_js_buffer buffer = gyre_js_buffer_of(item);
        if (buffer.detached) return refuse_transfer(self, index, "is already detached");
        moved.data = gyre_copy_text(self->allocator, (char *)buffer.bytes, buffer.length);
        moved.length = buffer.length;
        moved.max_length = buffer.max_length;
        JS_DetachArrayBuffer(self->ctx, item);
    }
    GYRE_PUSH(self->allocator, &self->clone->transferred, moved);
    return true;
}

gyre_clone *gyre_web_serialize(JSContext *ctx, JSValueConst value, JSValueConst transfer_list) {
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    gyre_clone *clone = gyre_allocate(allocator, sizeof *clone);
    clone->owners = 1;
    clone->stream.allocator = allocator;
    size_t count = gyre_clone_list_length(ctx, transfer_list);
    if (!count && !JS_VALUE_HAS_REF_COUNT(value)) {
        clone->immediate = value;
        return clone;
    }
    writer self = {ctx, allocator, clone};
    bool ok = admit_transfers(&self, transfer_list, count) && write_value(&self, value);
    for (size_t i = 0; ok && i < count; i++) ok = transfer(&self, i);
    gyre_js_free_values(ctx, &self.objects);
    gyre_map_free(allocator, &self.numbers);
    if (!ok) gyre_web_clone_free(clone);
    return ok ? clone : NULL;
}
