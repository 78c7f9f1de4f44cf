/* Members that several node interfaces share, as rows for their tables. */
#ifndef GYRE_DOM_TREE_MIXINS_H
#define GYRE_DOM_TREE_MIXINS_H

#include "dom/tree/node.h"

/* collections.c */
typedef bool gyre_filter(const gyre_node *element, const gyre_node *root, const char *argument);
extern const gyre_js_interface gyre_node_list_interface, gyre_collection_interface,
    gyre_all_interface, gyre_radio_list_interface;
extern const gyre_js_properties gyre_list_properties;
JSValue gyre_static_list(JSContext *ctx, const gyre_nodes *nodes); /* NULL for an empty one. */
/* A live HTMLCollection of the descendants that pass. The argument is copied. */
JSValue gyre_collection(gyre_node *root, gyre_filter *filter, const char *argument);
/* The same, made once and kept in a slot. */
JSValue gyre_kept_collection(gyre_node *root, gyre_filter *filter, const char *argument);
/* The descendant that passes, a collection if several do, or else undefined. */
JSValue gyre_one_or_many(gyre_node *root, const gyre_js_interface *many, gyre_filter *filter,
                         const char *argument);
/* Whether that is the element's ID, or its `name` and it is one of `kinds`. */
bool gyre_is_named(const gyre_node *element, const char *name, const char *kinds);
JSValue gyre_all_elements(gyre_document *document);
gyre_filter gyre_filter_by_names; /* HTML elements with one of these local names. */
JSValue gyre_children_get(JSContext *ctx, JSValueConst self, int slot);
JSCFunctionMagic gyre_get_elements;
enum { GYRE_BY_TAG, GYRE_BY_TAG_NS, GYRE_BY_CLASS, GYRE_BY_NAME };

/* family.c */
JSValue gyre_relative_get(JSContext *ctx, JSValueConst self, int which);
enum {
    GYRE_FIRST_ELEMENT,
    GYRE_LAST_ELEMENT,
    GYRE_PREVIOUS_ELEMENT,
    GYRE_NEXT_ELEMENT,
    GYRE_ELEMENT_COUNT
};
JSCFunctionMagic gyre_place_nodes;
enum {
    GYRE_PREPEND,
    GYRE_APPEND,
    GYRE_REPLACE_CHILDREN,
    GYRE_BEFORE,
    GYRE_AFTER,
    GYRE_REPLACE_WITH,
    GYRE_REMOVE
};
JSCFunction gyre_get_element_by_id;
/* Lets the handler attribute `remove()` mean a global function. */
void gyre_define_unscopables(JSContext *ctx, JSValueConst prototype);

/* matching.c */
JSCFunctionMagic gyre_query;
enum { GYRE_QUERY_FIRST, GYRE_QUERY_ALL, GYRE_QUERY_MATCHES, GYRE_QUERY_CLOSEST };
/* The first match under `root`, or NULL. False with an exception pending if it is no selector. */
bool gyre_select(JSContext *ctx, gyre_node *root, const char *selector, gyre_node **found);

#define GYRE_PARENT_NODE_MEMBERS \
    GYRE_JS_READONLY("children", gyre_children_get, GYRE_SLOT_CHILDREN), \
        GYRE_JS_READONLY("firstElementChild", gyre_relative_get, GYRE_FIRST_ELEMENT), \
        GYRE_JS_READONLY("lastElementChild", gyre_relative_get, GYRE_LAST_ELEMENT), \
        GYRE_JS_READONLY("childElementCount", gyre_relative_get, GYRE_ELEMENT_COUNT), \
        GYRE_JS_METHOD_MAGIC("prepend", 0, gyre_place_nodes, GYRE_PREPEND), \
        GYRE_JS_METHOD_MAGIC("append", 0, gyre_place_nodes, GYRE_APPEND), \
        GYRE_JS_METHOD_MAGIC("replaceChildren", 0, gyre_place_nodes, GYRE_REPLACE_CHILDREN), \
        GYRE_JS_METHOD_MAGIC("querySelector", 1, gyre_query, GYRE_QUERY_FIRST), \
        GYRE_JS_METHOD_MAGIC("querySelectorAll", 1, gyre_query, GYRE_QUERY_ALL)

#define GYRE_CHILD_NODE_MEMBERS \
    GYRE_JS_METHOD_MAGIC("before", 0, gyre_place_nodes, GYRE_BEFORE), \
        GYRE_JS_METHOD_MAGIC("after", 0, gyre_place_nodes, GYRE_AFTER), \
        GYRE_JS_METHOD_MAGIC("replaceWith", 0, gyre_place_nodes, GYRE_REPLACE_WITH), \
        GYRE_JS_METHOD_MAGIC("remove", 0, gyre_place_nodes, GYRE_REMOVE)

#define GYRE_SIBLING_MEMBERS \
    GYRE_JS_READONLY("previousElementSibling", gyre_relative_get, GYRE_PREVIOUS_ELEMENT), \
        GYRE_JS_READONLY("nextElementSibling", gyre_relative_get, GYRE_NEXT_ELEMENT)

#define GYRE_SEARCH_MEMBERS \
    GYRE_JS_METHOD_MAGIC("getElementsByTagName", 1, gyre_get_elements, GYRE_BY_TAG), \
        GYRE_JS_METHOD_MAGIC("getElementsByTagNameNS", 2, gyre_get_elements, GYRE_BY_TAG_NS), \
        GYRE_JS_METHOD_MAGIC("getElementsByClassName", 1, gyre_get_elements, GYRE_BY_CLASS)

/* Methods that throw an error with their name and what to do instead. */
#define GYRE_NO_CSS "there is no CSS engine; use inline styles, timers and frame callbacks"
#define GYRE_NO_NAVIGATION "a run has one top-level document"
#define GYRE_NO_XML "there is no XML support"
#define GYRE_NO_MEDIA "there is no sound or drawing; define a stand-in"
#define GYRE_REFUSALS(X) \
    X(animate, GYRE_NO_CSS) \
    X(attachInternals, "there are no custom elements") \
    X(attachShadow, "there is no shadow DOM; append the nodes to the element itself") \
    X(checkValidity, "there is no form validation") \
    X(elementFromPoint, "use a selector") \
    X(evaluate, "there is no XPath; use querySelector") \
    X(execCommand, "change the nodes directly") \
    X(getAnimations, GYRE_NO_CSS) \
    X(getBBox, GYRE_NO_MEDIA) \
    X(getContext, GYRE_NO_MEDIA) \
    X(isDefaultNamespace, GYRE_NO_XML) \
    X(load, GYRE_NO_MEDIA) \
    X(lookupNamespaceURI, GYRE_NO_XML) \
    X(lookupPrefix, GYRE_NO_XML) \
    X(pause, GYRE_NO_MEDIA) \
    X(play, GYRE_NO_MEDIA) \
    X(reportValidity, "there is no form validation") \
    X(requestFullscreen, "there is no screen") \
    X(setCustomValidity, "there is no form validation") \
    X(showPopover, "toggle an attribute instead") \
    X(submit, GYRE_NO_NAVIGATION) \
    X(toDataURL, GYRE_NO_MEDIA)
#define GYRE_REFUSAL_ID(name, instead) GYRE_REFUSED_##name,
enum { GYRE_REFUSALS(GYRE_REFUSAL_ID) };
JSCFunctionMagic gyre_refuse_method;
#define GYRE_REFUSED_METHOD(name) \
    GYRE_JS_METHOD_MAGIC(#name, 0, gyre_refuse_method, GYRE_REFUSED_##name)

/* parser.c: wraps the result of a search under `root`. */
JSValue gyre_wrap_found(gyre_node *root, gyre_node *found);

#endif
