/* CSSOM, #the-cssstyledeclaration-interface, kept in the style attribute. Values stay as written:
 * shorthands are not expanded, and only a length that lacks its unit is rejected. */
#include "dom/css/style.h"
#include "dom/css/layout.h"
#include "web/idl/missing.h"

#include <ctype.h>
#include <stdlib.h>

/* A property is one of these words, alone or followed by a dash and more. */
static const char families[] =
    "accent align all animation appearance aspect backdrop backface background block border bottom "
    "box break caption caret clear clip color column columns contain container content counter "
    "cursor direction display fill filter flex float font gap grid height hyphens image inline "
    "inset isolation justify left letter line list margin mask max min mix object offset opacity "
    "order outline overflow overscroll padding perspective place pointer position quotes resize "
    "right rotate row scale scroll scrollbar stop stroke tab table text top touch transform "
    "transition translate user vertical visibility white width will word writing z zoom";

bool gyre_next_declaration(const char **at, gyre_declaration *out) {
    while (*at && **at) {
        const char *start = *at, *end = start, *colon = NULL;
        char quote = 0;
        for (int depth = 0; *end && (quote || depth > 0 || *end != ';'); end++) {
            if (*end == '\\' && end[1])
                end++;
            else if (quote || *end == '"' || *end == '\'')
                quote = !quote ? *end : *end == quote ? 0 : quote;
            else if (*end == ':' && !colon)
                colon = end;
            else
                depth += (*end == '(') - (*end == ')');
        }
        *at = end + (*end == ';');
        if (!colon) continue;
        gyre_span value = gyre_trim(colon + 1, (size_t)(end - colon - 1));
        bool important =
            value.length > 10 && !strncasecmp(value.bytes + value.length - 10, "!important", 10);
        *out = (gyre_declaration){gyre_trim(start, (size_t)(colon - start)),
                                  gyre_trim(value.bytes, value.length - (important ? 10 : 0)),
                                  important};
        if (out->name.length && out->value.length) return true;
    }
    return false;
}

static bool is_named(const gyre_declaration *declaration, const char *name) {
    size_t length = declaration->name.length;
    return strlen(name) == length &&
           !(name[0] == '-' ? strncmp : strncasecmp)(declaration->name.bytes, name, length);
}

gyre_declaration gyre_find_declaration(const gyre_node *element, const char *name) {
    gyre_declaration found = {{"", 0}, {"", 0}};
    const char *at = gyre_attribute_value(element, "style");
    for (gyre_declaration each; gyre_next_declaration(&at, &each);)
        if (is_named(&each, name)) found = each;
    return found;
}

static bool is_property(const char *name) {
    if (!strncmp(name, "--", 2)) return true;
    if (!strncmp(name, "-webkit-", 8)) name += 8;
    return gyre_has_token(families, name, strcspn(name, "-"));
}

/* False if a browser would ignore it. */
static bool add_declaration(gyre_text *out, gyre_declaration each) {
    gyre_text name = {out->allocator};
    (*each.name.bytes == '-' ? gyre_text_add : gyre_add_lower)(&name, each.name.bytes,
                                                               each.name.length);
    char *end;
    double number = strtod(each.value.bytes, &end);
    bool lacks_unit = end == each.value.bytes + each.value.length &&
                      (gyre_is_one_of(name.bytes, "width height top right bottom left font-size") ||
                       !strncmp(name.bytes, "margin", 6) || !strncmp(name.bytes, "padding", 7));
    bool valid = is_property(name.bytes) && !(lacks_unit && number != 0);
    if (valid)
        gyre_text_format(out, "%s%s: %.*s%s%s;", out->length ? " " : "", name.bytes,
                         (int)each.value.length, each.value.bytes, lacks_unit ? "px" : "",
                         each.important ? " !important" : "");
    gyre_text_free(&name);
    return valid;
}

static void add_all(gyre_text *out, const char *text) {
    for (gyre_declaration each; gyre_next_declaration(&text, &each);) add_declaration(out, each);
}

/* An empty value removes it. */
static void put(gyre_node *element, const char *name, gyre_span value, bool important) {
    JSContext *ctx = gyre_realm_of_node(element);
    GYRE_TEXT(text);
    GYRE_TEXT(old);
    gyre_declaration made = {{name, strlen(name)}, gyre_trim(value.bytes, value.length), important};
    const char *at = gyre_attribute_value(element, "style");
    bool wanted = made.value.length;
    add_all(&old, at);
    for (gyre_declaration each; gyre_next_declaration(&at, &each);) {
        if (!is_named(&each, name))
            add_declaration(&text, each);
        else if (wanted && (wanted = false, !add_declaration(&text, made)))
            return;
    }
    if (wanted) add_declaration(&text, made);
    if (!gyre_same(gyre_text_string(&text), gyre_text_string(&old)))
        gyre_set_attribute(element, "style", gyre_text_string(&text));
}

/* Whether a browser, which parses values and expands shorthands, might give other text. */
static bool might_be_reworded(const gyre_node *element, const char *name, gyre_span value) {
    if (!strncmp(name, "--", 2)) return false;
    for (size_t i = 0; i < value.length; i++)
        if (strchr("#(,. \"'", value.bytes[i]) || isupper((unsigned char)value.bytes[i]))
            return true;
    const char *at = gyre_attribute_value(element, "style");
    for (gyre_declaration each; gyre_next_declaration(&at, &each);) {
        size_t length = strlen(name), shorter = GYRE_MIN(length, each.name.length);
        if (length != each.name.length && !strncasecmp(name, each.name.bytes, shorter)) return true;
    }
    return false;
}

/* A view with an attribute is an inline style, and one without is a computed style. */
static JSValue value_of(const gyre_view *style, const char *name) {
    JSContext *ctx = style->object.ctx;
    GYRE_TEXT(computed);
    const gyre_page *page = style->element->document->page;
    if (!style->attribute && page && page->sheets_set_display && gyre_same(name, "display"))
        gyre_js_note_missing(ctx, "A display that a style sheet sets", GYRE_NO_CSS);
    if (!style->attribute && gyre_add_computed(&computed, style->element, name))
        return gyre_text_value(ctx, &computed);
    gyre_span value = gyre_find_declaration(style->element, name).value;
    if (!style->attribute && !value.length)
        gyre_js_note_missing(ctx, "A computed style that is not set inline", GYRE_NO_CSS);
    if (might_be_reworded(style->element, name, value))
        gyre_js_sample(ctx, "a style as it was written, which a browser may reword");
    return JS_NewStringLen(ctx, value.bytes, value.length);
}

static bool add_css_name(gyre_text *out, const char *name) {
    if (!strncmp(name, "webkit", 6)) gyre_text_add(out, "-", 1);
    gyre_add_dashed(out, gyre_same(name, "cssFloat") ? "float" : name);
    return out->length && strncmp(out->bytes, "--", 2) != 0 && is_property(out->bytes);
}

static JSValue get_named(void *object, const char *name, size_t length) {
    JSContext *ctx = ((gyre_js_object *)object)->ctx;
    GYRE_TEXT(dashed);
    return add_css_name(&dashed, name) ? value_of(object, dashed.bytes) : JS_UNDEFINED;
}

static JSValue set_value(JSContext *ctx, const gyre_view *style, const char *name,
                         JSValueConst value, bool important) {
    GYRE_STRING_OR_EMPTY(text, value);
    if (!style->attribute)
        return gyre_web_throw(ctx, "NoModificationAllowedError", "A computed style is read-only.");
    if (name) {
        put(style->element, name, (gyre_span){text.bytes, text.length}, important);
    } else {
        GYRE_TEXT(all);
        add_all(&all, text.bytes);
        gyre_set_attribute(style->element, "style", gyre_text_string(&all));
    }
    return JS_UNDEFINED;
}

static int set_named(void *object, const char *name, size_t length, JSValueConst value) {
    JSContext *ctx = ((gyre_js_object *)object)->ctx;
    GYRE_TEXT(dashed);
    if (!add_css_name(&dashed, name)) return 0;
    if (JS_IsUndefined(value)) return 1; /* "undefined" is no valid value. */
    gyre_reaction_scope scope = gyre_begin_reactions(ctx);
    JSValue result = set_value(ctx, object, dashed.bytes, value, false);
    return JS_IsException(gyre_end_reactions(ctx, scope, result)) ? -1 : 1;
}

static JSValue walk(const gyre_view *style, uint32_t *index) {
    const char *at = gyre_attribute_value(style->element, "style");
    for (gyre_declaration each; gyre_next_declaration(&at, &each); --*index)
        if (!*index) return JS_NewStringLen(style->object.ctx, each.name.bytes, each.name.length);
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

enum { GET, PRIORITY, SET, REMOVE };

static JSValue use_property(JSContext *ctx, gyre_view *style, int argc, JSValueConst *argv,
                            int how) {
    GYRE_STRING(name, argv[0]);
    if (how == PRIORITY)
        return JS_NewString(
            ctx, gyre_find_declaration(style->element, name.bytes).important ? "important" : "");
    if (how == SET) {
        GYRE_STRING(priority, gyre_js_argument(argc, argv, 2));
        return set_value(ctx, style, name.bytes, argv[1], !strcasecmp(priority.bytes, "important"));
    }
    GYRE_VALUE(old, value_of(style, name.bytes));
    if (how == REMOVE && JS_IsException(set_value(ctx, style, name.bytes, JS_NULL, false)))
        return JS_EXCEPTION;
    return JS_DupValue(ctx, old.value);
}

static JSValue get_text(JSContext *ctx, gyre_view *style) {
    GYRE_TEXT(all);
    if (style->attribute) add_all(&all, gyre_attribute_value(style->element, "style"));
    return gyre_text_value(ctx, &all);
}

static JSValue set_text(JSContext *ctx, gyre_view *style, JSValueConst value) {
    return set_value(ctx, style, NULL, value, false);
}

GYRE_INTERFACE(CSSStyleDeclaration,
    GYRE_VIEW, GYRE_SHOWS("cssText"),
    .properties = &(const gyre_js_properties){count, item, get_named, NULL, set_named},
    IndexedList,
    exact(
        cssText = {get_text, set_text},
        getPropertyValue = use_property(GET),
        getPropertyPriority = use_property(PRIORITY),
        setProperty = use_property(SET),
        removeProperty = use_property(REMOVE)));

JSValue gyre_style_get(JSContext *ctx, gyre_node *element) {
    return gyre_view_of(element, GYRE_SLOT_STYLE, &gyre_idl_CSSStyleDeclaration, "style");
}

JSValue gyre_style_set(JSContext *ctx, gyre_node *element, JSValueConst value) {
    GYRE_VALUE(style, gyre_style_get(ctx, element));
    return JS_IsException(style.value) ? JS_EXCEPTION
                                       : set_text(ctx, gyre_js_as(ctx, style.value, NULL), value);
}

JSValue gyre_get_computed_style(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_node *element = gyre_js_as(ctx, argv[0], &gyre_idl_Element);
    return gyre_new_view(element, &gyre_idl_CSSStyleDeclaration)->object.self;
}
