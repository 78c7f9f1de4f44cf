/* HTML, #reflecting-content-attributes-in-idl-attributes */
#include "dom/tree/element_parts.h"

#include <stdlib.h>

static JSValue keyword_of(JSContext *ctx, const gyre_attribute *found, const gyre_reflection *how) {
    if (!found) return gyre_nullable_string(ctx, how->if_missing);
    for (const char *at = how->keywords; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (length == found->value.length && !strncasecmp(at, found->value.bytes, length))
            return JS_NewStringLen(ctx, at, length);
        at += length;
    }
    return gyre_nullable_string(ctx, how->if_invalid);
}

JSValue gyre_reflected_get(JSContext *ctx, gyre_node *element, const gyre_reflection *how) {
    const gyre_attribute *found = gyre_find_attribute(element, NULL, how->attribute);
    if (how->keywords) return keyword_of(ctx, found, how);
    const char *value = found ? gyre_text_string(&found->value) : "";
    if (how->kind == GYRE_REFLECTS_BOOLEAN) return JS_NewBool(ctx, found != NULL);
    if (how->kind >= GYRE_REFLECTS_SIGNED) {
        char *end;
        long number = strtol(value, &end, 10);
        bool valid = end > value && number >= (how->kind == GYRE_REFLECTS_SIGNED ? INT32_MIN : 0);
        if (how->is_clamped) number = GYRE_MIN(GYRE_MAX(number, how->least), how->most);
        return JS_NewInt32(ctx, valid && number <= INT32_MAX ? (int32_t)number : how->fallback);
    }
    if (!found) return how->kind == GYRE_REFLECTS_NULLABLE ? JS_NULL : JS_NewString(ctx, "");
    GYRE_TEXT(url);
    bool is_url = how->kind == GYRE_REFLECTS_URL && gyre_resolve_in(element->document, &url, value);
    return gyre_text_value(ctx, is_url ? &url : &found->value);
}

JSValue gyre_address_get(JSContext *ctx, gyre_node *element, const char *attribute) {
    const char *value = gyre_attribute_value(element, attribute);
    if (!value || !*value) return gyre_text_value(ctx, &element->document->url);
    return gyre_reflected_get(ctx, element, &(gyre_reflection){attribute, GYRE_REFLECTS_URL});
}

JSValue gyre_reflected_set(JSContext *ctx, gyre_node *element, JSValueConst value,
                           const gyre_reflection *how) {
    if (how->kind == GYRE_REFLECTS_BOOLEAN) {
        gyre_set_attribute(element, how->attribute, JS_ToBool(ctx, value) ? "" : NULL);
    } else if (how->kind == GYRE_REFLECTS_NULLABLE && gyre_js_is_nullish(value)) {
        gyre_set_attribute(element, how->attribute, NULL);
    } else if (how->kind == GYRE_REFLECTS_STRING_OR_EMPTY && JS_IsNull(value)) {
        gyre_set_attribute(element, how->attribute, "");
    } else {
        bool is_number = how->kind >= GYRE_REFLECTS_SIGNED;
        int32_t number = 0;
        if (is_number && JS_ToInt32(ctx, &number, value)) return JS_EXCEPTION;
        if (number < 0 && how->kind == GYRE_REFLECTS_COUNT)
            return gyre_web_throw(ctx, "IndexSizeError", "%s may not be negative.", how->attribute);
        if (number < 0 && how->kind == GYRE_REFLECTS_UNSIGNED) number = how->fallback;
        GYRE_STRING(text, is_number ? JS_NewInt32(ctx, number) : value);
        gyre_put_attribute(element, gyre_plain_name(ctx, how->attribute), text.bytes, text.length);
    }
    return JS_UNDEFINED;
}
