/* DOM, #interface-characterdata */
#include "dom/tree/mixins.h"
#include "js/inspect/inspect.h"

size_t gyre_node_length(const gyre_node *node) {
    return gyre_has_data(node)
               ? gyre_js_text_units(gyre_text_string(&node->data), node->data.length)
               : node->child_count;
}

/* #concept-cd-replace */
void gyre_replace_data(gyre_node *node, size_t offset, size_t count, const char *bytes,
                       size_t length) {
    gyre_text data = {node->data.allocator};
    count = GYRE_MIN(count, gyre_node_length(node) - offset);
    gyre_record_data(node);
    gyre_add_units(&data, &node->data, 0, offset);
    gyre_text_add(&data, bytes, length);
    gyre_add_units(&data, &node->data, offset + count, SIZE_MAX);
    gyre_ranges_replace_data(node, offset, count, gyre_js_text_units(bytes, length));
    gyre_text_free(&node->data);
    node->data = data;
    if (node->parent) gyre_children_changed(node->parent);
}

void gyre_append_data(gyre_node *node, const char *bytes, size_t length) {
    gyre_record_data(node);
    gyre_text_add(&node->data, bytes, length);
    if (node->parent) gyre_children_changed(node->parent);
}

/* #concept-text-split */
gyre_node *gyre_split_text(gyre_node *node, size_t offset) {
    gyre_node *rest = gyre_new_data_node(node->document, GYRE_TEXT_NODE, "", 0);
    gyre_add_units(&rest->data, &node->data, offset, SIZE_MAX);
    if (node->parent) gyre_insert(rest, node->parent, node->next);
    if (node->parent) gyre_ranges_split(node, offset, rest);
    gyre_replace_data(node, GYRE_MIN(offset, gyre_node_length(node)), SIZE_MAX, "", 0);
    return rest;
}

static bool is_text(const gyre_node *node) {
    return node && node->type == GYRE_TEXT_NODE;
}

/* #dom-node-normalize */
void gyre_normalize(gyre_node *root) {
    GYRE_NODES(texts);
    GYRE_EACH_DESCENDANT (node, root)
        if (is_text(node)) gyre_nodes_add(&texts, node);
    GYRE_EACH (gyre_node *, each, &texts) {
        gyre_node *node = *each;
        if (!node->data.length) gyre_remove(node);
        while (is_text(node->next)) {
            GYRE_OWNED gyre_node *next = gyre_web_hold(node->next);
            size_t length = gyre_node_length(node);
            if (next->data.length) gyre_append_data(node, next->data.bytes, next->data.length);
            gyre_ranges_merge(node, length, next);
            gyre_remove(next);
        }
    }
}

static JSValue set_data(JSContext *ctx, gyre_node *node, JSValueConst value) {
    GYRE_STRING_OR_EMPTY(text, value);
    gyre_replace_data(node, 0, SIZE_MAX, text.bytes, text.length);
    return JS_UNDEFINED;
}

static JSValue get_length(JSContext *ctx, gyre_node *node) {
    return JS_NewInt64(ctx, (int64_t)gyre_node_length(node));
}

/* `takes` lists the arguments. */
enum { OFFSET = 1, COUNT = 2, DATA = 4, READS = 8 };

static JSValue edit(JSContext *ctx, gyre_node *node, int argc, JSValueConst *argv, int takes) {
    uint32_t offset = 0, count = 0;
    if (takes & OFFSET && JS_ToUint32(ctx, &offset, *argv++)) return JS_EXCEPTION;
    if (takes & COUNT && JS_ToUint32(ctx, &count, *argv++)) return JS_EXCEPTION;
    GYRE_STRING(data, takes & DATA ? *argv : JS_NULL);
    if (takes == DATA) {
        gyre_append_data(node, data.bytes, data.length);
        return JS_UNDEFINED;
    }
    if (offset > gyre_node_length(node))
        return gyre_web_throw(ctx, "IndexSizeError", "The offset is past the end of the data.");
    if (takes == OFFSET) return gyre_split_text(node, offset)->target.object.self;
    if (takes & READS) {
        GYRE_TEXT(part);
        gyre_add_units(&part, &node->data, offset, count);
        return gyre_text_value(ctx, &part);
    }
    gyre_replace_data(node, offset, count, data.bytes, takes & DATA ? data.length : 0);
    return JS_UNDEFINED;
}

GYRE_INTERFACE(CharacterData,
    GYRE_SHOWS("data"),
    ChildNode, NonDocumentTypeChildNode,
    exact(
        data = {gyre_text_content_get(true), set_data},
        length = get_length,
        substringData = edit(OFFSET | COUNT | READS),
        appendData = edit(DATA),
        insertData = edit(OFFSET | DATA),
        deleteData = edit(OFFSET | COUNT),
        replaceData = edit(OFFSET | COUNT | DATA)));

static JSValue construct(JSContext *ctx, JSValueConst new_target, JSValueConst value,
                         const gyre_js_interface *interface, gyre_node_type type) {
    GYRE_STRING(data, value);
    gyre_node *node = gyre_js_construct(ctx, new_target, interface);
    if (!node) return JS_EXCEPTION;
    gyre_node_init(node, gyre_window_document(ctx), type);
    if (!JS_IsUndefined(value)) gyre_text_add(&node->data, data.bytes, data.length);
    return node->target.object.self;
}

static JSValue construct_text(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv) {
    return construct(ctx, target, gyre_js_argument(argc, argv, 0), &gyre_idl_Text, GYRE_TEXT_NODE);
}

static JSValue construct_comment(JSContext *ctx, JSValueConst target, int argc,
                                 JSValueConst *argv) {
    return construct(ctx, target, gyre_js_argument(argc, argv, 0), &gyre_idl_Comment, GYRE_COMMENT);
}

static JSValue get_whole_text(JSContext *ctx, gyre_node *node) {
    GYRE_TEXT(text);
    while (is_text(node->previous)) node = node->previous;
    for (; is_text(node); node = node->next)
        gyre_text_add(&text, gyre_text_string(&node->data), node->data.length);
    return gyre_text_value(ctx, &text);
}

GYRE_INTERFACE(Text,
    GYRE_SHOWS_NOTHING,
    exact(
        assignedSlot = gyre_assigned_slot_get,
        constructor = construct_text,
        splitText = edit(OFFSET),
        wholeText = get_whole_text));

GYRE_INTERFACE(Comment,
    exact(constructor = construct_comment));

GYRE_INTERFACE(ProcessingInstruction,
    exact(target = gyre_name_part_get(GYRE_NODE_NAME)));
