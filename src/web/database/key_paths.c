/* IndexedDB, #key-path-construct */
#include "web/database/keys.h"

static bool is_valid_path(const char *text, size_t length) {
    bool at_start = true;
    for (const uint8_t *at = (const uint8_t *)text, *end = at + length; at < end;) {
        uint32_t letter = (uint32_t)unicode_from_utf8(at, (int)GYRE_MIN(end - at, 4), &at);
        bool may_start = letter == '$' || letter == '_' || lre_is_id_start(letter);
        bool may_follow =
            letter == '.' || letter == 0x200C || letter == 0x200D || lre_is_id_continue(letter);
        if (!may_start && (at_start || !may_follow)) return false;
        at_start = letter == '.';
    }
    return !at_start || !length;
}

static bool add_path(JSContext *ctx, JSValueConst value, gyre_key_path *out) {
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, value);
    if (!text) return false;
    out->is_valid &= is_valid_path(text, length);
    gyre_text_add(&out->text, text, length);
    JS_FreeCString(ctx, text);
    return true;
}

bool gyre_key_path_convert(JSContext *ctx, JSValueConst value, gyre_key_path *out) {
    int is_array = JS_IsObject(value) ? gyre_js_is_iterable(ctx, value) : 0;
    *out = (gyre_key_path){{gyre_js_allocator(ctx)}, true, is_array, true};
    if (is_array <= 0) return !is_array && add_path(ctx, value, out);
    uint32_t count = 0;
    GYRE_VALUE(paths, gyre_js_to_sequence(ctx, value, &count));
    if (JS_IsException(paths.value)) return false;
    out->is_valid = count;
    for (uint32_t i = 0; i < count; i++) {
        GYRE_VALUE(path, JS_GetPropertyUint32(ctx, paths.value, i));
        if (i) gyre_text_add_string(&out->text, ",");
        if (!add_path(ctx, path.value, out)) return false;
    }
    return true;
}

/* The own property that `*at` names, or JS_UNINITIALIZED. Moves to the end of the name. */
static JSValue step(JSContext *ctx, JSValueConst value, const char **at) {
    const char *name = *at;
    size_t length = strcspn(name, ".,");
    *at += length;
    JSAtom atom = JS_NewAtomLen(ctx, name, length);
    char word[16] = "";
    if (length < sizeof word) memcpy(word, name, length);
    bool is_there = JS_IsString(value) ? !strcmp(word, "length")
                    : !JS_IsObject(value)
                        ? false
                        : JS_GetOwnProperty(ctx, NULL, value, atom) > 0 ||
                              (gyre_js_as(ctx, value, &gyre_idl_Blob) &&
                               (!strcmp(word, "size") || !strcmp(word, "type"))) ||
                              (gyre_js_as(ctx, value, &gyre_idl_File) &&
                               (!strcmp(word, "name") || !strcmp(word, "lastModified")));
    JSValue found = is_there ? JS_GetProperty(ctx, value, atom) : JS_UNINITIALIZED;
    JS_FreeAtom(ctx, atom);
    if (!JS_IsException(found)) return found;
    JS_FreeValue(ctx, JS_GetException(ctx));
    return JS_UNINITIALIZED;
}

static JSValue follow(JSContext *ctx, const char *at, JSValueConst value) {
    JSValue found = JS_DupValue(ctx, value);
    for (; *at && *at != ','; at += *at == '.') gyre_js_assign(ctx, &found, step(ctx, found, &at));
    return JS_IsUninitialized(found) ? JS_UNDEFINED : found;
}

static JSValue spell(JSContext *ctx, const char *at, JSValueConst value) {
    return JS_NewStringLen(ctx, at, strcspn(at, ","));
}

static JSValue map_paths(JSContext *ctx, const gyre_key_path *path, JSValueConst value,
                         JSValue (*map)(JSContext *, const char *, JSValueConst)) {
    const char *at = path->text.bytes;
    if (!path->is_array) return map(ctx, at, value);
    JSValue list = JS_NewArray(ctx);
    for (uint32_t i = 0; at; i++, at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        JSValue item = map(ctx, at, value);
        if (JS_IsUndefined(item)) {
            JS_FreeValue(ctx, list);
            return item;
        }
        JS_DefinePropertyValueUint32(ctx, list, i, item, JS_PROP_C_W_E);
    }
    return list;
}

JSValue gyre_key_path_to_value(JSContext *ctx, const gyre_key_path *path) {
    return path->exists ? map_paths(ctx, path, JS_UNDEFINED, spell) : JS_NULL;
}

JSValue gyre_key_path_evaluate(JSContext *ctx, const gyre_key_path *path, JSValueConst value) {
    return map_paths(ctx, path, value, follow);
}

bool gyre_key_path_inject(JSContext *ctx, const gyre_key_path *path, JSValueConst value,
                          const gyre_key *key) {
    GYRE_VALUE(holder, JS_DupValue(ctx, value));
    for (const char *at = path->text.bytes; JS_IsObject(holder.value); at++) {
        const char *name = at;
        JSValue inner = step(ctx, holder.value, &at);
        if (!*at || JS_IsUninitialized(inner)) {
            JS_FreeValue(ctx, inner);
            if (!key) return true;
            inner = *at ? JS_NewObject(ctx) : gyre_key_to_value(ctx, key->bytes);
            JSAtom atom = JS_NewAtomLen(ctx, name, (size_t)(at - name));
            JS_DefinePropertyValue(ctx, holder.value, atom, JS_DupValue(ctx, inner), JS_PROP_C_W_E);
            JS_FreeAtom(ctx, atom);
        }
        gyre_js_assign(ctx, &holder.value, inner);
        if (!*at) return true;
    }
    return false;
}
