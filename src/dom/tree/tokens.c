/* DOM, #interface-domtokenlist, and HTML, #domstringmap. Both keep their state in attributes. */
#include "dom/tree/element_parts.h"

#include <ctype.h>

static const char *value_of(const gyre_view *list) {
    const char *value = gyre_attribute_value(list->element, list->attribute);
    return value ? value : "";
}

static void add_token(gyre_text *set, gyre_span token) {
    if (gyre_has_token(set->bytes, token.bytes, token.length)) return;
    if (set->length) gyre_text_add(set, " ", 1);
    gyre_text_add(set, token.bytes, token.length);
}

/* Adds the distinct tokens of `list`, with `replacement`, which may be NULL, for those `unwanted`.
 */
static void add_set(gyre_text *set, const char *list, const char *unwanted,
                    const char *replacement) {
    for (gyre_span token; gyre_next_token(&list, &token);) {
        if (!gyre_has_token(unwanted, token.bytes, token.length))
            add_token(set, token);
        else if (replacement)
            add_token(set, (gyre_span){replacement, strlen(replacement)});
    }
}

static JSValue walk(const gyre_view *list, uint32_t *index) {
    JSContext *ctx = list->object.ctx;
    GYRE_TEXT(set);
    add_set(&set, value_of(list), NULL, NULL);
    const char *at = gyre_text_string(&set);
    for (gyre_span token; gyre_next_token(&at, &token); --*index)
        if (!*index) return JS_NewStringLen(ctx, token.bytes, token.length);
    return JS_UNDEFINED;
}

static uint32_t count(void *object) {
    uint32_t left = UINT32_MAX;
    walk(object, &left);
    return UINT32_MAX - left;
}

static JSValue item(void *object, uint32_t index) {
    return walk(object, &index);
}

static JSValue add_argument(JSContext *ctx, gyre_text *tokens, JSValueConst value) {
    GYRE_STRING(token, value);
    if (!token.length) return gyre_web_throw(ctx, "SyntaxError", "The token must not be empty.");
    if (strpbrk(token.bytes, GYRE_WHITESPACE))
        return gyre_web_throw(ctx, "InvalidCharacterError", "The token contains whitespace.");
    add_token(tokens, (gyre_span){token.bytes, token.length});
    return JS_UNDEFINED;
}

enum { ADD, REMOVE, TOGGLE, REPLACE };

static JSValue change(JSContext *ctx, gyre_view *list, int argc, JSValueConst *argv, int how) {
    GYRE_TEXT(given);
    GYRE_TEXT(set);
    for (int i = 0; i < (how < TOGGLE ? argc : how - 1); i++)
        if (JS_IsException(add_argument(ctx, &given, argv[i]))) return JS_EXCEPTION;
    const char *old = value_of(list), *tokens = gyre_text_string(&given), *replacement = NULL;
    JSValue result = JS_UNDEFINED;
    if (how >= TOGGLE) {
        bool present = gyre_has_token(old, tokens, strcspn(tokens, " "));
        if (how == REPLACE) {
            if (!present) return JS_FALSE;
            replacement = strchr(tokens, ' ') ? strchr(tokens, ' ') + 1 : tokens;
            result = JS_TRUE;
        } else {
            bool wanted = argc > 1 && !JS_IsUndefined(argv[1]) ? JS_ToBool(ctx, argv[1]) : !present;
            result = JS_NewBool(ctx, wanted);
            if (wanted == present) return result;
            how = wanted ? ADD : REMOVE;
        }
    }
    add_set(&set, old, how == ADD ? NULL : tokens, replacement);
    if (how == ADD) add_set(&set, tokens, NULL, NULL);
    if (set.length || gyre_attribute_value(list->element, list->attribute))
        gyre_set_attribute(list->element, list->attribute, gyre_text_string(&set));
    return result;
}

static JSValue contains(JSContext *ctx, gyre_view *list, int argc, JSValueConst *argv,
                        int supports) {
    GYRE_STRING(token, argv[0]);
    if (supports && !gyre_same(list->attribute, "rel"))
        return JS_ThrowTypeError(ctx, "The list has no supported tokens.");
    const char *known = "stylesheet preload modulepreload prefetch noopener noreferrer";
    return JS_NewBool(ctx,
                      gyre_has_token(supports ? known : value_of(list), token.bytes, token.length));
}

static JSValue get_value(JSContext *ctx, gyre_view *list) {
    return JS_NewString(ctx, value_of(list));
}

static JSValue set_value(JSContext *ctx, gyre_view *list, JSValueConst value) {
    GYRE_STRING(text, value);
    gyre_set_attribute(list->element, list->attribute, text.bytes);
    return JS_UNDEFINED;
}

static JSValue to_string(JSContext *ctx, gyre_view *list, int argc, JSValueConst *argv) {
    return get_value(ctx, list);
}

GYRE_INTERFACE(DOMTokenList,
    GYRE_VIEW, .properties = &(const gyre_js_properties){count, item},
    IndexedList,
    exact(
        contains = contains(false),
        supports = contains(true),
        add = change(ADD),
        remove = change(REMOVE),
        toggle = change(TOGGLE),
        replace = change(REPLACE),
        value = {get_value, set_value},
        toString = to_string));

JSValue gyre_tokens_get(JSContext *ctx, gyre_node *element, int slot) {
    return gyre_view_of(element, slot, &gyre_idl_DOMTokenList,
                        slot == GYRE_SLOT_CLASS_LIST ? "class"
                        : slot == GYRE_SLOT_OWN      ? "sandbox"
                                                     : "rel");
}

JSValue gyre_tokens_set(JSContext *ctx, gyre_node *element, JSValueConst value, int slot) {
    GYRE_VALUE(list, gyre_tokens_get(ctx, element, slot));
    return JS_IsException(list.value) ? JS_EXCEPTION
                                      : set_value(ctx, gyre_js_as(ctx, list.value, NULL), value);
}

/* dataset */

static bool add_data_name(gyre_text *out, const char *name) {
    gyre_text_add_string(out, "data-");
    gyre_add_dashed(out, name);
    while ((name = strchr(name, '-')))
        if (islower((unsigned char)*++name)) return false;
    return true;
}

static gyre_attribute *find_data(const gyre_view *map, const char *name) {
    JSContext *ctx = map->object.ctx;
    GYRE_TEXT(full);
    return add_data_name(&full, name) ? gyre_find_attribute(map->element, NULL, full.bytes) : NULL;
}

static JSValue get_data(void *object, const char *name, size_t length) {
    const gyre_attribute *found = find_data(object, name);
    return found ? gyre_text_value(((gyre_view *)object)->object.ctx, &found->value) : JS_UNDEFINED;
}

static void list_data(void *object, gyre_text *names) {
    GYRE_EACH (gyre_attribute, each, &((gyre_view *)object)->element->attributes) {
        if (each->name.ns || strncmp(each->name.local, "data-", 5) != 0) continue;
        gyre_add_camel(names, each->name.local + 5);
        gyre_text_add(names, "", 1);
    }
}

static JSValue put_data(JSContext *ctx, gyre_node *element, const char *name, JSValueConst value) {
    GYRE_STRING(text, value);
    GYRE_TEXT(full);
    if (!add_data_name(&full, name))
        return gyre_web_throw(ctx, "SyntaxError", "'%s' is not a valid property name.", name);
    if (!gyre_is_valid_name(full.bytes, full.length, false))
        return gyre_web_throw(ctx, "InvalidCharacterError", "'%s' is not a valid name.", name);
    gyre_put_attribute(element, gyre_plain_name(ctx, full.bytes), text.bytes, text.length);
    return JS_UNDEFINED;
}

static int set_data(void *object, const char *name, size_t length, JSValueConst value) {
    const gyre_view *map = object;
    JSContext *ctx = map->object.ctx;
    gyre_reaction_scope scope = gyre_begin_reactions(ctx);
    return JS_IsException(gyre_end_reactions(ctx, scope, put_data(ctx, map->element, name, value)))
               ? -1
               : 1;
}

static void delete_data(void *object, const char *name, size_t length) {
    const gyre_view *map = object;
    gyre_reaction_scope scope = gyre_begin_reactions(map->object.ctx);
    gyre_drop_attribute(map->element, find_data(object, name));
    gyre_end_reactions(map->object.ctx, scope, JS_UNDEFINED);
}

GYRE_INTERFACE(DOMStringMap,
    GYRE_VIEW,
    .properties = &(const gyre_js_properties){NULL, NULL, get_data, list_data, set_data,
        delete_data});

JSValue gyre_dataset_get(JSContext *ctx, gyre_node *element) {
    return gyre_view_of(element, GYRE_SLOT_DATASET, &gyre_idl_DOMStringMap, NULL);
}
