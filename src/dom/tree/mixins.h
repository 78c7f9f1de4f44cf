/* Members that several node interfaces share, as rows for their tables. */
#ifndef GYRE_DOM_TREE_MIXINS_H
#define GYRE_DOM_TREE_MIXINS_H

#include "dom/tree/node.h"

/* collections.c */
typedef bool gyre_filter(const gyre_node *element, const gyre_node *root, const char *argument);
extern const gyre_js_properties gyre_list_properties;
uint32_t gyre_collection_count(void *object);
JSValue gyre_collection_item(void *object, uint32_t index);
JSValue gyre_collection_named(void *object, const char *name, size_t length);
JSValue gyre_static_list(JSContext *ctx, const gyre_nodes *nodes); /* NULL for an empty one. */
/* A live HTMLCollection of the descendants that pass. The argument is copied. */
JSValue gyre_collection(gyre_node *root, gyre_filter *filter, const char *argument);
/* The same, made once and kept in a slot. */
JSValue gyre_kept_collection(gyre_node *root, const gyre_js_interface *interface,
                             gyre_filter *filter, const char *argument);
/* The descendant that passes, a collection if several do, or else undefined. */
JSValue gyre_one_or_many(gyre_node *root, const gyre_js_interface *many, gyre_filter *filter,
                         const char *argument);
/* Whether that is the element's ID, or its `name` and it is one of `kinds`. */
bool gyre_is_named(const gyre_node *element, const char *name, const char *kinds);
JSValue gyre_all_elements(gyre_document *document);
gyre_filter gyre_filter_by_names; /* HTML elements with one of these local names. */
JSValue gyre_children_get(JSContext *ctx, gyre_node *node, int slot);
JSValue gyre_get_elements(JSContext *ctx, gyre_node *root, int argc, JSValueConst *argv, int by);
enum { GYRE_BY_TAG, GYRE_BY_TAG_NS, GYRE_BY_CLASS, GYRE_BY_NAME };

/* family.c */
JSValue gyre_relative_get(JSContext *ctx, gyre_node *node, int which);
enum {
    GYRE_FIRST_ELEMENT,
    GYRE_LAST_ELEMENT,
    GYRE_PREVIOUS_ELEMENT,
    GYRE_NEXT_ELEMENT,
    GYRE_ELEMENT_COUNT
};
JSValue gyre_place_nodes(JSContext *ctx, gyre_node *node, int argc, JSValueConst *argv, int where);
enum {
    GYRE_PREPEND,
    GYRE_APPEND,
    GYRE_REPLACE_CHILDREN,
    GYRE_BEFORE,
    GYRE_AFTER,
    GYRE_REPLACE_WITH,
    GYRE_REMOVE
};
JSValue gyre_get_element_by_id(JSContext *ctx, gyre_node *root, int argc, JSValueConst *argv);
/* Lets the handler attribute `remove()` mean a global function. */
void gyre_define_unscopables(JSContext *ctx, JSValueConst prototype);

/* matching.c */
JSValue gyre_query(JSContext *ctx, gyre_node *node, int argc, JSValueConst *argv, int how);
enum { GYRE_QUERY_FIRST, GYRE_QUERY_ALL, GYRE_QUERY_MATCHES, GYRE_QUERY_CLOSEST };
/* The first match under `root`, or NULL. False with an exception pending if it is no selector. */
bool gyre_select(JSContext *ctx, gyre_node *root, const char *selector, gyre_node **found);

GYRE_MIXIN(ParentNode,
    exact(
        children = gyre_children_get(GYRE_SLOT_CHILDREN),
        firstElementChild = gyre_relative_get(GYRE_FIRST_ELEMENT),
        lastElementChild = gyre_relative_get(GYRE_LAST_ELEMENT),
        childElementCount = gyre_relative_get(GYRE_ELEMENT_COUNT),
        prepend = gyre_place_nodes(GYRE_PREPEND),
        append = gyre_place_nodes(GYRE_APPEND),
        replaceChildren = gyre_place_nodes(GYRE_REPLACE_CHILDREN),
        querySelector = gyre_query(GYRE_QUERY_FIRST),
        querySelectorAll = gyre_query(GYRE_QUERY_ALL)));

GYRE_MIXIN(ChildNode,
    exact(
        before = gyre_place_nodes(GYRE_BEFORE),
        after = gyre_place_nodes(GYRE_AFTER),
        replaceWith = gyre_place_nodes(GYRE_REPLACE_WITH),
        remove = gyre_place_nodes(GYRE_REMOVE)));

GYRE_MIXIN(NonDocumentTypeChildNode,
    exact(
        previousElementSibling = gyre_relative_get(GYRE_PREVIOUS_ELEMENT),
        nextElementSibling = gyre_relative_get(GYRE_NEXT_ELEMENT)));

GYRE_MIXIN(ElementSearch,
    exact(
        getElementsByTagName = gyre_get_elements(GYRE_BY_TAG),
        getElementsByTagNameNS = gyre_get_elements(GYRE_BY_TAG_NS),
        getElementsByClassName = gyre_get_elements(GYRE_BY_CLASS)));

/* What to do instead, for members that are refused. */
#define GYRE_NO_CSS "there is no CSS engine; use inline styles, timers and frame callbacks"
#define GYRE_NO_NAVIGATION "a run has one top-level document"
#define GYRE_NO_XML "there is no XML support"
#define GYRE_NO_MEDIA "there is no sound or drawing; define a stand-in"

/* parser.c: wraps the result of a search under `root`. */
JSValue gyre_wrap_found(gyre_node *root, gyre_node *found);

#endif
