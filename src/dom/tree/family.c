/* DOM, #interface-parentnode and #interface-childnode, and the nodes that have little else. */
#include "dom/tree/element_parts.h"
#include "dom/tree/mixins.h"

JSValue gyre_relative_get(JSContext *ctx, gyre_node *node, int which) {
    switch (which) {
    case GYRE_FIRST_ELEMENT: return gyre_web_wrap(gyre_element_from(node->first, true));
    case GYRE_LAST_ELEMENT: return gyre_web_wrap(gyre_element_from(node->last, false));
    case GYRE_PREVIOUS_ELEMENT: return gyre_web_wrap(gyre_element_from(node->previous, false));
    case GYRE_NEXT_ELEMENT: return gyre_web_wrap(gyre_element_from(node->next, true));
    default: return JS_NewUint32(ctx, node->element_count);
    }
}

/* #converting-nodes-into-a-node. NULL with an exception pending. */
static gyre_node *convert(JSContext *ctx, gyre_document *document, int argc, JSValueConst *argv) {
    GYRE_NODES(nodes);
    for (int i = 0; i < argc; i++) {
        GYRE_OWNED gyre_node *node = gyre_web_hold(gyre_js_as(ctx, argv[i], &gyre_idl_Node));
        if (!node) {
            gyre_string text = gyre_string_of(ctx, argv[i]);
            if (!text.bytes) return NULL;
            node = gyre_new_data_node(document, GYRE_TEXT_NODE, text.bytes, text.length);
            gyre_string_end(&text);
        }
        gyre_nodes_add(&nodes, node);
    }
    if (nodes.count == 1) return gyre_web_hold(nodes.items[0]);
    GYRE_OWNED gyre_node *fragment = gyre_new_fragment(document);
    GYRE_EACH (gyre_node *, node, &nodes)
        if (!gyre_pre_insert(ctx, *node, fragment, NULL)) return NULL;
    return gyre_web_hold(fragment);
}

static gyre_node *viable_sibling(gyre_node *node, bool forwards, int argc, JSValueConst *argv) {
    while ((node = forwards ? node->next : node->previous)) {
        int i = 0;
        while (i < argc && gyre_js_as(gyre_realm_of_node(node), argv[i], NULL) != node) i++;
        if (i == argc) break;
    }
    return node;
}

JSValue gyre_place_nodes(JSContext *ctx, gyre_node *node, int argc, JSValueConst *argv, int where) {
    for (int i = 0; i < argc && where != GYRE_REMOVE; i++) {
        gyre_node *moved = gyre_js_as(ctx, argv[i], &gyre_idl_Node);
        if (moved) gyre_blur_before_removal(moved, false);
    }
    bool had_parent = node->parent;
    if (where == GYRE_REMOVE || where == GYRE_REPLACE_WITH || where == GYRE_REPLACE_CHILDREN)
        gyre_blur_before_removal(node, where == GYRE_REPLACE_CHILDREN);
    if (had_parent && !node->parent && where >= GYRE_BEFORE)
        return gyre_web_throw(ctx, "NotFoundError", "The node was removed by a blur listener.");
    if (where == GYRE_REMOVE) gyre_remove(node);
    GYRE_OWNED gyre_node *parent = gyre_web_hold(where < GYRE_BEFORE ? node : node->parent);
    if (!parent) return JS_UNDEFINED;
    GYRE_OWNED gyre_node *sibling =
        gyre_web_hold(viable_sibling(node, where != GYRE_BEFORE, argc, argv));
    GYRE_OWNED gyre_node *added = convert(ctx, node->document, argc, argv);
    if (!added) return JS_EXCEPTION;
    gyre_node *before = where == GYRE_PREPEND  ? parent->first
                        : where < GYRE_BEFORE  ? NULL
                        : where != GYRE_BEFORE ? sibling
                        : sibling              ? sibling->next
                                               : parent->first;
    if (where == GYRE_REPLACE_WITH && node->parent == parent)
        return gyre_replace(ctx, node, added, parent) ? JS_UNDEFINED : JS_EXCEPTION;
    if (!gyre_may_insert(ctx, added, parent, before, false)) return JS_EXCEPTION;
    if (where == GYRE_REPLACE_CHILDREN)
        gyre_replace_all(added, parent);
    else
        gyre_insert(added, parent, before);
    return JS_UNDEFINED;
}

void gyre_define_unscopables(JSContext *ctx, JSValueConst prototype) {
    static const char *const names[] = {"after",  "append",          "before",      "prepend",
                                        "remove", "replaceChildren", "replaceWith", "slot"};
    JSValue list = JS_NewObjectProto(ctx, JS_NULL);
    for (size_t i = 0; i < GYRE_COUNT(names); i++)
        JS_DefinePropertyValueStr(ctx, list, names[i], JS_TRUE, JS_PROP_C_W_E);
    JS_DefinePropertyValue(ctx, prototype, gyre_js_well_known_symbol(ctx, GYRE_SYMBOL_UNSCOPABLES),
                           list, JS_PROP_CONFIGURABLE);
}

JSValue gyre_get_element_by_id(JSContext *ctx, gyre_node *root, int argc, JSValueConst *argv) {
    GYRE_STRING(id, argv[0]);
    return gyre_wrap_found(root, gyre_element_by_id(root, id.bytes));
}

static JSValue construct_fragment(JSContext *ctx, JSValueConst new_target, int argc,
                                  JSValueConst *argv) {
    void *object = gyre_js_construct(ctx, new_target, &gyre_idl_DocumentFragment);
    if (!object) return JS_EXCEPTION;
    return gyre_node_init(object, gyre_window_document(ctx), GYRE_FRAGMENT)->target.object.self;
}

GYRE_INTERFACE(DocumentFragment,
    GYRE_SHOWS("childElementCount"),
    ParentNode,
    exact(
        constructor = construct_fragment,
        getElementById = gyre_get_element_by_id));

static JSValue get_doctype_id(JSContext *ctx, gyre_node *doctype, int index) {
    return gyre_text_value(ctx, &doctype->attributes.items[index].value);
}

GYRE_INTERFACE(DocumentType,
    ChildNode,
    exact(
        name = gyre_name_part_get(GYRE_NODE_NAME),
        publicId = get_doctype_id(0),
        systemId = get_doctype_id(1)));
