/* HTML, #reflecting-content-attributes-in-idl-attributes */
#include "dom/tree/element_parts.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum { STRING, URL, NULLABLE, BOOLEAN, OR_MINUS_ONE, FROM_ZERO, FROM_ONE, TAB_INDEX } type;

#define ROW(name, attribute, type) {#name, attribute, type},
static const struct {
    const char *property, *attribute;
    type type;
} rows[] = {GYRE_REFLECTED(ROW)};

static void add_name(gyre_text *name, int which) {
    const char *text = rows[which].attribute ? rows[which].attribute : rows[which].property;
    gyre_add_lower(name, text, strlen(text));
}

static int default_number(const gyre_node *element, type kind) {
    if (kind != TAB_INDEX) return (int)kind - FROM_ZERO;
    return gyre_is_any(element, "a area button iframe input select textarea summary") ? 0 : -1;
}

JSValue gyre_reflected_get(JSContext *ctx, JSValueConst self, int which) {
    GYRE_THIS_ELEMENT(element);
    GYRE_TEXT(name);
    add_name(&name, which);
    const gyre_attribute *found = gyre_find_attribute(element, NULL, name.bytes);
    const char *value = found ? gyre_text_string(&found->value) : "";
    type kind = rows[which].type;
    if (kind == BOOLEAN) return JS_NewBool(ctx, found != NULL);
    if (kind > BOOLEAN) {
        char *end;
        long number = strtol(value, &end, 10);
        bool valid =
            end > value && number <= INT32_MAX && number >= (kind == TAB_INDEX ? INT32_MIN : 0);
        return JS_NewInt32(ctx, valid ? (int32_t)number : default_number(element, kind));
    }
    if (!found) return kind == NULLABLE ? JS_NULL : JS_NewString(ctx, "");
    GYRE_TEXT(url);
    bool is_url = kind == URL && gyre_resolve_in(element->document, &url, value);
    return gyre_text_value(ctx, is_url ? &url : &found->value);
}

JSValue gyre_reflected_set(JSContext *ctx, JSValueConst self, JSValueConst value, int which) {
    GYRE_THIS_ELEMENT(element);
    GYRE_TEXT(name);
    add_name(&name, which);
    type kind = rows[which].type;
    if (kind == BOOLEAN) {
        gyre_set_attribute(element, name.bytes, JS_ToBool(ctx, value) ? "" : NULL);
    } else if (kind == NULLABLE && gyre_js_is_nullish(value)) {
        gyre_set_attribute(element, name.bytes, NULL);
    } else {
        int32_t number = 0;
        if (kind > BOOLEAN && JS_ToInt32(ctx, &number, value)) return JS_EXCEPTION;
        GYRE_STRING(text, kind > BOOLEAN ? JS_NewInt32(ctx, number) : value);
        gyre_put_attribute(element, gyre_plain_name(ctx, name.bytes), text.bytes, text.length);
    }
    return JS_UNDEFINED;
}
