/* What the interfaces of elements are made from. */
#ifndef GYRE_DOM_TREE_ELEMENT_PARTS_H
#define GYRE_DOM_TREE_ELEMENT_PARTS_H

#include "dom/tree/hooks.h"
#include "dom/tree/mixins.h"
#include "dom/tree/ui_events.h"

/* element.c */

/* An object that shows part of an element, such as its classList. */
typedef struct {
    gyre_js_object object;
    gyre_node *element;
    JSValue kept;
    const char *attribute;
} gyre_view;

void gyre_view_visit(void *object, gyre_js_visitor *visitor);
#define GYRE_VIEW .size = sizeof(gyre_view), .visit = gyre_view_visit
gyre_view *gyre_new_view(gyre_node *element, const gyre_js_interface *interface);
JSValue gyre_view_of(gyre_node *element, gyre_slot slot, const gyre_js_interface *interface,
                     const char *attribute);
/* Finds the attribute that a method's arguments name. False with an exception pending. */
bool gyre_attribute_argument(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                             bool with_ns, gyre_attribute **found);

/* collections.c: `length` and `item`, for any interface with indexed properties. */
JSValue gyre_length_get(JSContext *ctx, JSValueConst self, int magic);
JSCFunction gyre_item;
#define GYRE_INDEXED_MEMBERS \
    GYRE_JS_READONLY("length", gyre_length_get, 0), GYRE_JS_METHOD("item", 1, gyre_item)

/* tokens.c */
extern const gyre_js_interface gyre_token_list_interface, gyre_string_map_interface;
JSValue gyre_tokens_get(JSContext *ctx, JSValueConst self, int slot);
JSValue gyre_tokens_set(JSContext *ctx, JSValueConst self, JSValueConst value, int slot);
JSValue gyre_dataset_get(JSContext *ctx, JSValueConst self, int magic);

/* reflection.c: properties that stand for attributes. X(property, attribute or NULL, type) */
#define GYRE_REFLECTED(X) \
    X(accept, NULL, STRING) \
    X(accessKey, NULL, STRING) \
    X(action, NULL, URL) \
    X(allow, NULL, STRING) \
    X(alt, NULL, STRING) \
    X(ariaChecked, "aria-checked", NULLABLE) \
    X(ariaDisabled, "aria-disabled", NULLABLE) \
    X(ariaExpanded, "aria-expanded", NULLABLE) \
    X(ariaHidden, "aria-hidden", NULLABLE) \
    X(ariaLabel, "aria-label", NULLABLE) \
    X(ariaSelected, "aria-selected", NULLABLE) \
    X(as, NULL, STRING) \
    X(autocomplete, NULL, STRING) \
    X(autofocus, NULL, BOOLEAN) \
    X(autoplay, NULL, BOOLEAN) \
    X(charset, NULL, STRING) \
    X(cite, NULL, URL) \
    X(className, "class", STRING) \
    X(colSpan, NULL, FROM_ONE) \
    X(content, NULL, STRING) \
    X(contentEditable, NULL, STRING) \
    X(controls, NULL, BOOLEAN) \
    X(crossOrigin, NULL, NULLABLE) \
    X(dateTime, NULL, STRING) \
    X(defaultChecked, "checked", BOOLEAN) \
    X(defaultSelected, "selected", BOOLEAN) \
    X(defaultValue, "value", STRING) \
    X(defer, NULL, BOOLEAN) \
    X(dir, NULL, STRING) \
    X(disabled, NULL, BOOLEAN) \
    X(download, NULL, STRING) \
    X(event, NULL, STRING) \
    X(height, NULL, FROM_ZERO) \
    X(hidden, NULL, BOOLEAN) \
    X(href, NULL, URL) \
    X(htmlFor, "for", STRING) \
    X(httpEquiv, "http-equiv", STRING) \
    X(id, NULL, STRING) \
    X(inert, NULL, BOOLEAN) \
    X(inputMode, NULL, STRING) \
    X(integrity, NULL, STRING) \
    X(label, NULL, STRING) \
    X(lang, NULL, STRING) \
    X(loading, NULL, STRING) \
    X(loop, NULL, BOOLEAN) \
    X(max, NULL, STRING) \
    X(maxLength, NULL, OR_MINUS_ONE) \
    X(media, NULL, STRING) \
    X(method, NULL, STRING) \
    X(min, NULL, STRING) \
    X(minLength, NULL, OR_MINUS_ONE) \
    X(multiple, NULL, BOOLEAN) \
    X(name, NULL, STRING) \
    X(noModule, NULL, BOOLEAN) \
    X(noValidate, NULL, BOOLEAN) \
    X(nonce, NULL, STRING) \
    X(open, NULL, BOOLEAN) \
    X(pattern, NULL, STRING) \
    X(placeholder, NULL, STRING) \
    X(readOnly, NULL, BOOLEAN) \
    X(rel, NULL, STRING) \
    X(required, NULL, BOOLEAN) \
    X(role, NULL, NULLABLE) \
    X(rowSpan, NULL, FROM_ONE) \
    X(slot, NULL, STRING) \
    X(src, NULL, URL) \
    X(srcdoc, NULL, STRING) \
    X(srcset, NULL, STRING) \
    X(start, NULL, FROM_ONE) \
    X(step, NULL, STRING) \
    X(tabIndex, NULL, TAB_INDEX) \
    X(target, NULL, STRING) \
    X(textHeight, "height", STRING) \
    X(textWidth, "width", STRING) \
    X(title, NULL, STRING) \
    X(type, NULL, STRING) \
    X(value, NULL, STRING) \
    X(width, NULL, FROM_ZERO)
#define GYRE_REFLECTED_ID(name, attribute, type) GYRE_REFLECTS_##name,
enum { GYRE_REFLECTED(GYRE_REFLECTED_ID) };
JSValue gyre_reflected_get(JSContext *ctx, JSValueConst self, int which);
JSValue gyre_reflected_set(JSContext *ctx, JSValueConst self, JSValueConst value, int which);
#define GYRE_REFLECT_AS(text, name) \
    GYRE_JS_ATTRIBUTE(text, gyre_reflected_get, gyre_reflected_set, GYRE_REFLECTS_##name)
#define GYRE_REFLECT(name) GYRE_REFLECT_AS(#name, name)

/* range.c and traversal.c */
extern const gyre_js_interface gyre_range_interface, gyre_tree_walker_interface,
    gyre_node_iterator_interface, gyre_node_filter_interface;
JSCFunction gyre_create_range;
JSCFunctionMagic gyre_create_traverser; /* The magic asks for a TreeWalker. */

extern const gyre_js_interface gyre_html_element_interface;
/* Defines `id`, an interface that derives from HTMLElement. */
#define GYRE_HTML_INTERFACE(id, interface_name, ...) \
    const gyre_js_interface id = {.name = "HTML" interface_name "Element", \
                                  .parent = &gyre_html_element_interface, \
                                  GYRE_SHOWS_NOTHING, \
                                  __VA_ARGS__}

#endif
