#include "js/engine/slots.h"

#include "js/engine/mirrors.h"

#include <stdlib.h>
#include <string.h>

JSValue js_regexp_get_flag(JSContext *ctx, JSValueConst regexp, int mask);
JSCFunction js_object_constructor;

gyre_class gyre_js_class(JSValueConst value) {
    if (!JS_IsObject(value)) return GYRE_CLASS_NONE;
    unsigned id = insides(value)->header.class_id;
    return id > GYRE_CLASS_TYPED_ARRAY && id < GYRE_CLASS_DATA_VIEW ? GYRE_CLASS_TYPED_ARRAY : id;
}

bool gyre_js_has_stack(JSContext *ctx, size_t depth) {
    if (depth % 8 != 7) return true;
    /* The engine checks its stack on each call, and Function.prototype does nothing else. */
    JSValue nothing = JS_GetClassProto(ctx, GYRE_CLASS_FUNCTION);
    JSValue result = JS_Call(ctx, nothing, JS_UNDEFINED, 0, NULL);
    JS_FreeValue(ctx, nothing);
    return !JS_IsException(result);
}

JSValueConst gyre_js_unbox(JSValueConst object) {
    return insides(object)->primitive;
}

JSValue gyre_js_box(JSContext *ctx, JSValueConst primitive) {
    return js_object_constructor(ctx, JS_UNDEFINED, 1, &primitive);
}

bool gyre_js_proxy_parts(JSValueConst proxy, JSValueConst *target, JSValueConst *handler) {
    const engine_proxy *parts = insides(proxy)->proxy;
    *target = parts->target;
    *handler = parts->handler;
    return !parts->is_revoked;
}

JSValueConst gyre_js_regexp_pattern(JSValueConst regexp) {
    return JS_MKPTR(JS_TAG_STRING, insides(regexp)->pattern);
}

void gyre_js_regexp_flags(JSContext *ctx, JSValueConst regexp, char flags[static 9]) {
    static const int masks[] = {64, 1, 2, 4, 8, 16, 256, 32};
    for (size_t i = 0; i < GYRE_COUNT(masks); i++)
        if (JS_ToBool(ctx, js_regexp_get_flag(ctx, regexp, masks[i]))) *flags++ = "dgimsuvy"[i];
    *flags = '\0';
}

static engine_iterator iterator_over(JSValueConst collection) {
    gyre_class kind = gyre_js_class(collection);
    if (kind != GYRE_CLASS_MAP && kind != GYRE_CLASS_SET) return *insides(collection)->iterator;
    return (engine_iterator){collection, kind == GYRE_CLASS_MAP ? YIELDS_PAIRS : YIELDS_KEYS};
}

bool gyre_js_yields_pairs(JSValueConst collection) {
    return iterator_over(collection).kind == YIELDS_PAIRS;
}

size_t gyre_js_list_collection(JSContext *ctx, JSValueConst collection, size_t limit,
                               gyre_allocator *allocator, gyre_js_values *out) {
    engine_iterator from = iterator_over(collection);
    if (!JS_IsObject(from.collection)) return 0;
    gyre_engine_look_at_order(from.collection);
    engine_map *map = insides(from.collection)->map;
    bool is_set = gyre_js_class(from.collection) == GYRE_CLASS_SET;
    size_t count = 0;
    gyre_engine_link *link = from.last ? from.last->link.next : map->entries.next;
    for (; link != &map->entries; link = link->next) {
        const engine_entry *entry = GYRE_CONTAINER(link, engine_entry, link);
        if (entry->deleted) continue;
        if (count++ >= limit) {
            if (!from.last) return map->count;
            continue;
        }
        if (from.kind != YIELDS_VALUES) GYRE_PUSH(allocator, out, JS_DupValue(ctx, entry->key));
        if (from.kind != YIELDS_KEYS)
            GYRE_PUSH(allocator, out, JS_DupValue(ctx, is_set ? entry->key : entry->value));
    }
    return count;
}

gyre_js_buffer gyre_js_buffer_of(JSValueConst buffer) {
    const engine_buffer *own = insides(buffer)->buffer;
    return (gyre_js_buffer){own->bytes, own->length, own->max_length, own->detached};
}

JSValue gyre_js_new_buffer(JSContext *ctx, gyre_js_buffer contents) {
    if (contents.max_length < 0) return JS_NewArrayBufferCopy(ctx, contents.bytes, contents.length);
    JSValue options = JS_NewObjectProto(ctx, JS_NULL);
    JS_SetPropertyStr(ctx, options, "maxByteLength", JS_NewInt64(ctx, contents.max_length));
    JSValueConst arguments[] = {JS_NewInt64(ctx, (int64_t)contents.length), options};
    JSValue buffer = js_array_buffer_constructor(ctx, JS_UNDEFINED, 2, arguments);
    JS_FreeValue(ctx, options);
    if (!JS_IsException(buffer) && contents.length)
        memcpy(insides(buffer)->buffer->bytes, contents.bytes, contents.length);
    return buffer;
}

gyre_js_view gyre_js_view_of(JSValueConst view, JSValueConst *buffer) {
    static const uint8_t item_sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 1};
    const engine_view *own = insides(view)->view;
    *buffer = JS_MKPTR(JS_TAG_OBJECT, own->buffer);
    gyre_js_buffer whole = gyre_js_buffer_of(*buffer);
    gyre_js_view result = {.class_id = insides(view)->header.class_id,
                           .tracks_length = own->tracks_length};
    result.item_size = item_sizes[result.class_id - GYRE_CLASS_TYPED_ARRAY];
    size_t end = (size_t)own->offset + (own->tracks_length ? 0 : own->length);
    result.out_of_bounds = whole.detached || end > whole.length;
    if (result.out_of_bounds) return result;
    result.offset = own->offset;
    result.length = own->tracks_length ? whole.length - own->offset : own->length;
    result.length -= result.length % result.item_size;
    return result;
}

JSValue gyre_js_new_view(JSContext *ctx, gyre_js_view view, JSValueConst buffer) {
    JSValue count = JS_NewInt64(ctx, (int64_t)(view.length / view.item_size));
    JSValueConst arguments[] = {buffer, JS_NewInt64(ctx, (int64_t)view.offset),
                                view.tracks_length ? JS_UNDEFINED : count};
    if (view.class_id == GYRE_CLASS_DATA_VIEW)
        return js_dataview_constructor(ctx, JS_UNDEFINED, 3, arguments);
    return JS_NewTypedArray(ctx, 3, arguments, view.class_id - GYRE_CLASS_TYPED_ARRAY);
}

bool gyre_js_bytes_of(JSValueConst value, uint8_t **bytes, size_t *length) {
    gyre_class kind = gyre_js_class(value);
    bool is_view = kind == GYRE_CLASS_TYPED_ARRAY || kind == GYRE_CLASS_DATA_VIEW;
    if (!is_view && kind != GYRE_CLASS_BUFFER && kind != GYRE_CLASS_SHARED_BUFFER) return false;
    gyre_js_view view = is_view ? gyre_js_view_of(value, &value) : (gyre_js_view){0};
    gyre_js_buffer buffer = gyre_js_buffer_of(value);
    *bytes = buffer.bytes ? buffer.bytes + view.offset : NULL;
    *length = is_view ? view.length : buffer.length;
    return true;
}

int gyre_js_keys_beside_items(JSContext *ctx, JSPropertyEnum **keys, uint32_t *count,
                              JSValueConst object, int flags) {
    engine_object *own = insides(object);
    if (!(own->header.flags & IS_DENSE))
        return JS_GetOwnPropertyNames(ctx, keys, count, object, flags);
    /* Safe, since listing keys neither runs script nor starts the collector. */
    uint32_t items = own->dense.count;
    own->dense.count = 0;
    int status = JS_GetOwnPropertyNames(ctx, keys, count, object, flags);
    own->dense.count = items;
    return status;
}

int64_t gyre_js_key_index(JSContext *ctx, JSAtom key) {
    if (key > INT32_MAX) return key & INT32_MAX; /* Small indices are the atom itself. */
    JSValue name = JS_AtomToValue(ctx, key);
    size_t length = 0;
    const char *digits = JS_IsString(name) ? JS_ToCStringLen(ctx, &length, name) : NULL;
    bool is_large = length == 10 && digits[0] != '0' && strspn(digits, "0123456789") == length;
    int64_t index = is_large ? strtoll(digits, NULL, 10) : -1;
    JS_FreeCString(ctx, digits);
    JS_FreeValue(ctx, name);
    return index < UINT32_MAX ? index : -1;
}
