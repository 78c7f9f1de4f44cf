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
JSValue gyre_length_get(JSContext *ctx, gyre_js_object *list);
JSValue gyre_item(JSContext *ctx, gyre_js_object *list, int argc, JSValueConst *argv);
GYRE_MIXIN(IndexedList,
    exact(
        length = gyre_length_get,
        item = gyre_item));
const gyre_node *gyre_root_of_collection(gyre_js_object *object); /* NULL unless it is live. */

/* tokens.c */
JSValue gyre_tokens_get(JSContext *ctx, gyre_node *element, int slot);
JSValue gyre_tokens_set(JSContext *ctx, gyre_node *element, JSValueConst value, int slot);
JSValue gyre_dataset_get(JSContext *ctx, gyre_node *element);

/* reflection.c: a property that stands for an attribute. */
typedef struct {
    const char *attribute;
    enum {
        GYRE_REFLECTS_STRING,
        GYRE_REFLECTS_STRING_OR_EMPTY, /* For null. */
        GYRE_REFLECTS_URL,
        GYRE_REFLECTS_NULLABLE,
        GYRE_REFLECTS_BOOLEAN,
        GYRE_REFLECTS_SIGNED,
        GYRE_REFLECTS_UNSIGNED,
        GYRE_REFLECTS_COUNT /* Setting a negative one throws. */
    } kind;
    int32_t fallback; /* For a number that is absent or invalid. */
    bool is_clamped;
    int32_t least, most;
    /* HTML, #limited-to-only-known-values. The other two may be NULL. */
    const char *keywords, *if_missing, *if_invalid;
} gyre_reflection;

JSValue gyre_reflected_get(JSContext *ctx, gyre_node *element, const gyre_reflection *how);
/* A URL that is the document's by default. */
JSValue gyre_address_get(JSContext *ctx, gyre_node *element, const char *attribute);
JSValue gyre_reflected_set(JSContext *ctx, gyre_node *element, JSValueConst value,
                           const gyre_reflection *how);

/* range.c and traversal.c */
JSValue gyre_create_range(JSContext *ctx, gyre_node *document, int argc, JSValueConst *argv);
JSValue gyre_create_traverser(JSContext *ctx, gyre_node *document, int argc, JSValueConst *argv,
                              int walks);

#endif
