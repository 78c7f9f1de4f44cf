/* DOM, #interface-range */
#include "dom/tree/element_parts.h"
#include "js/engine/slots.h"
#include "web/idl/missing.h"

typedef struct {
    gyre_node *node;
    size_t offset;
} point;

enum { START, END };

typedef struct {
    gyre_js_object object;
    gyre_link link;
    gyre_list *all;
    point ends[2];
    JSValue kept[2];
} range;

static void place(range *self, int end, gyre_node *node, size_t offset) {
    self->ends[end] = (point){node, offset};
    gyre_js_assign(self->object.ctx, &self->kept[end], gyre_web_wrap(node));
}

static void collapse_to(range *self, point at) {
    place(self, START, at.node, at.offset);
    place(self, END, at.node, at.offset);
}

/* Keeping up with the tree */

#define EACH_POINT(node) \
    GYRE_LIST_EACH (range, each, &node->document->forest->ranges, link) \
        for (point *at = each->ends; at <= each->ends + END; at++)
#define MOVE(node, offset) place(each, (int)(at - each->ends), node, offset)

void gyre_ranges_insert(const gyre_node *parent, const gyre_node *child, size_t count) {
    EACH_POINT (parent)
        if (at->node == parent && at->offset > gyre_index_of(child)) at->offset += count;
}

void gyre_ranges_remove(gyre_node *node) {
    EACH_POINT (node) {
        if (gyre_contains(node, at->node))
            MOVE(node->parent, gyre_index_of(node));
        else if (at->node == node->parent && at->offset > gyre_index_of(node))
            at->offset--;
    }
}

void gyre_ranges_replace_data(gyre_node *node, size_t offset, size_t count, size_t added) {
    EACH_POINT (node)
        if (at->node == node && at->offset > offset)
            at->offset = at->offset <= offset + count ? offset : at->offset + added - count;
}

void gyre_ranges_split(gyre_node *node, size_t offset, gyre_node *rest) {
    EACH_POINT (node) {
        if (at->node == node && at->offset > offset)
            MOVE(rest, at->offset - offset);
        else if (at->node == node->parent && at->offset == gyre_index_of(node) + 1)
            at->offset++;
    }
}

void gyre_ranges_merge(gyre_node *node, size_t length, gyre_node *merged) {
    EACH_POINT (node) {
        if (at->node == merged)
            MOVE(node, at->offset + length);
        else if (at->node == merged->parent && at->offset == gyre_index_of(merged))
            MOVE(node, length);
    }
}

/* Points */

static gyre_node *child_towards(const gyre_node *ancestor, gyre_node *node) {
    while (node->parent != ancestor) node = node->parent;
    return node;
}

/* #concept-range-bp-position, within one tree. */
static int compare(point a, point b) {
    if (a.node == b.node) return (a.offset > b.offset) - (a.offset < b.offset);
    if (gyre_precedes(b.node, a.node)) return -compare(b, a);
    return gyre_contains(a.node, b.node) && gyre_index_of(child_towards(a.node, b.node)) < a.offset
               ? 1
               : -1;
}

static gyre_node *common_ancestor(const point ends[2]) {
    gyre_node *node = ends[START].node;
    while (!gyre_contains(node, ends[END].node)) node = node->parent;
    return node;
}

static point around(gyre_node *node, int end) {
    return (point){node->parent, gyre_index_of(node) + (size_t)end};
}

static bool is_valid(JSContext *ctx, point at) {
    if (!at.node || at.node->type == GYRE_DOCTYPE)
        gyre_web_throw(ctx, "InvalidNodeTypeError", "A range cannot end there.");
    else if (at.offset > gyre_node_length(at.node))
        gyre_web_throw(ctx, "IndexSizeError", "The offset is past the end of the node.");
    else
        return true;
    return false;
}

static bool read_point(JSContext *ctx, JSValueConst *argv, point *out) {
    uint32_t offset;
    out->node = gyre_js_struct(ctx, argv[0]);
    if (JS_ToUint32(ctx, &offset, argv[1])) return false;
    out->offset = offset;
    return true;
}

static void set_end(range *self, int end, point at) {
    point other = self->ends[!end];
    if (gyre_root_of(at.node) != gyre_root_of(other.node) || compare(at, other) == (end ? -1 : 1))
        collapse_to(self, at);
    place(self, end, at.node, at.offset);
}

enum { AT = 0, BEFORE = 2, AFTER = 4, AROUND = 6, WITHIN = 8 };

static JSValue set(JSContext *ctx, range *known, int argc, JSValueConst *argv, int how) {
    point at = {gyre_js_struct(ctx, argv[0])};
    gyre_node *node = at.node;
    if (how < BEFORE && !read_point(ctx, argv, &at)) return JS_EXCEPTION;
    if (how >= BEFORE && how != WITHIN) at = around(node, how / 2 == AFTER / 2);
    if (!is_valid(ctx, at)) return JS_EXCEPTION;
    if (how >= AROUND) collapse_to(known, at);
    if (how >= AROUND) at.offset = how == WITHIN ? gyre_node_length(node) : at.offset + 1;
    set_end(known, how >= AROUND || how % 2, at);
    return JS_UNDEFINED;
}

/* Contents */

enum { COPIES = 1, REMOVES = 2 };

static void take_data(gyre_node *node, size_t from, size_t to, gyre_node *out, int how) {
    if (out) {
        gyre_node *copy = gyre_clone_node(node, node->document, false);
        gyre_text_truncate(&copy->data, 0);
        gyre_add_units(&copy->data, &node->data, from, to - from);
        gyre_append_new(out, copy);
    }
    if (how & REMOVES) gyre_replace_data(node, from, to - from, "", 0);
}

static bool take_contents(JSContext *ctx, const point ends[2], gyre_node *out, int how,
                          size_t depth);

static bool take_part(JSContext *ctx, gyre_node *child, point from, point to, gyre_node *out,
                      int how, size_t depth) {
    GYRE_OWNED gyre_node *copy =
        out && !gyre_has_data(child) ? gyre_clone_node(child, child->document, false) : NULL;
    if (copy) gyre_insert(copy, out, NULL);
    return take_contents(ctx, (point[]){from, to}, copy ? copy : out, how, depth + 1);
}

/* #concept-range-extract and #concept-range-clone, and deleting, which has no `out`. */
static bool take_contents(JSContext *ctx, const point ends[2], gyre_node *out, int how,
                          size_t depth) {
    point start = ends[START], end = ends[END];
    if (!gyre_js_has_stack(ctx, depth)) return false;
    if (start.node == end.node && gyre_has_data(start.node)) {
        take_data(start.node, start.offset, end.offset, out, how);
        return true;
    }
    gyre_node *common = common_ancestor(ends);
    gyre_node *first = start.node == common ? NULL : child_towards(common, start.node);
    gyre_node *last = end.node == common ? NULL : child_towards(common, end.node);
    const gyre_node *stop = last ? last : gyre_child_at(common, (uint32_t)end.offset);
    GYRE_NODES(whole);
    for (gyre_node *child = first ? first->next : gyre_child_at(common, (uint32_t)start.offset);
         child && child != stop; child = child->next) {
        gyre_nodes_add(&whole, child);
        if (out && child->type == GYRE_DOCTYPE)
            return gyre_web_throw(ctx, "HierarchyRequestError", "The range holds a doctype."),
                   false;
    }
    if (first &&
        !take_part(ctx, first, start, (point){first, gyre_node_length(first)}, out, how, depth))
        return false;
    GYRE_EACH (gyre_node *, each, &whole) {
        if (!out)
            gyre_remove(*each);
        else
            gyre_append_new(out, how & REMOVES ? gyre_web_hold(*each)
                                               : gyre_clone_node(*each, out->document, true));
    }
    return !last || take_part(ctx, last, (point){last, 0}, end, out, how, depth);
}

static JSValue use_contents(JSContext *ctx, range *known, int argc, JSValueConst *argv, int how) {
    point ends[] = {known->ends[START], known->ends[END]}, after = ends[START];
    gyre_node *common = common_ancestor(ends);
    if (after.node != common) after = around(child_towards(common, after.node), END);
    GYRE_OWNED gyre_node *out = how & COPIES ? gyre_new_fragment(common->document) : NULL;
    if (compare(ends[START], ends[END]) && !take_contents(ctx, ends, out, how, 0))
        return JS_EXCEPTION;
    if (how & REMOVES) collapse_to(known, after);
    return out ? gyre_web_wrap(out) : JS_UNDEFINED;
}

/* #concept-range-insert */
static JSValue insert_node(JSContext *ctx, range *known, int argc, JSValueConst *argv) {
    gyre_node *node = gyre_js_struct(ctx, argv[0]);
    point start = known->ends[START];
    bool in_text = start.node->type == GYRE_TEXT_NODE;
    if (start.node == node || (in_text && !start.node->parent))
        return gyre_web_throw(ctx, "HierarchyRequestError", "Nothing can be inserted there.");
    GYRE_OWNED gyre_node *parent = gyre_web_hold(in_text ? start.node->parent : start.node);
    gyre_node *before = in_text ? start.node : gyre_child_at(parent, (uint32_t)start.offset);
    if (!gyre_may_insert(ctx, node, parent, before, false)) return JS_EXCEPTION;
    GYRE_OWNED gyre_node *rest = in_text ? gyre_split_text(start.node, start.offset) : NULL;
    if (rest) before = rest;
    if (before == node) before = node->next;
    gyre_remove(node);
    if (!gyre_pre_insert(ctx, node, parent, before)) return JS_EXCEPTION;
    if (!compare(known->ends[START], known->ends[END]))
        set_end(known, END,
                before && before->parent ? around(before, START)
                                         : (point){parent, parent->child_count});
    return JS_UNDEFINED;
}

static JSValue surround(JSContext *ctx, range *known, int argc, JSValueConst *argv) {
    gyre_node *parent = gyre_js_struct(ctx, argv[0]), *common = common_ancestor(known->ends);
    for (int end = START; end <= END; end++)
        for (const gyre_node *node = known->ends[end].node; node != common; node = node->parent)
            if (node->type != GYRE_TEXT_NODE)
                return gyre_web_throw(ctx, "InvalidStateError", "The range splits a node.");
    if (parent->type >= GYRE_DOCUMENT)
        return gyre_web_throw(ctx, "InvalidNodeTypeError", "That node cannot surround others.");
    GYRE_VALUE(fragment, use_contents(ctx, known, 0, NULL, COPIES | REMOVES));
    if (JS_IsException(fragment.value)) return JS_EXCEPTION;
    gyre_replace_all(NULL, parent);
    if (JS_IsException(insert_node(ctx, known, 1, argv)) ||
        !gyre_pre_insert(ctx, gyre_js_as(ctx, fragment.value, NULL), parent, NULL))
        return JS_EXCEPTION;
    return set(ctx, known, 1, argv, AROUND);
}

static JSValue parse_fragment(JSContext *ctx, range *known, int argc, JSValueConst *argv) {
    GYRE_VALUE(html, JS_ToString(ctx, argv[0]));
    gyre_node *context = known->ends[START].node;
    if (gyre_has_data(context) && context->parent) context = context->parent;
    if (gyre_is(context, "html")) context = &context->document->node;
    gyre_node *fragment =
        JS_IsException(html.value) ? NULL : gyre_parse_fragment(context, html.value, true);
    return fragment ? fragment->target.object.self : JS_EXCEPTION;
}

static JSValue to_string(JSContext *ctx, range *known, int argc, JSValueConst *argv) {
    GYRE_VALUE(copy, use_contents(ctx, known, 0, NULL, COPIES));
    return JS_IsException(copy.value)
               ? JS_EXCEPTION
               : gyre_text_content_get(ctx, gyre_js_as(ctx, copy.value, NULL), false);
}

/* The rest */

static JSValue new_range(range *self, point start, point end) {
    if (!self) return JS_EXCEPTION;
    self->all = &gyre_forest_of(self->object.ctx)->ranges;
    gyre_list_append(self->all, &self->link);
    place(self, START, start.node, start.offset);
    place(self, END, end.node, end.offset);
    return self->object.self;
}

JSValue gyre_create_range(JSContext *ctx, gyre_node *document, int argc, JSValueConst *argv) {
    return new_range(gyre_js_create(ctx, &gyre_idl_Range), (point){document}, (point){document});
}

static JSValue construct(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv) {
    point start = {&gyre_window_document(ctx)->node};
    return new_range(gyre_js_construct(ctx, target, &gyre_idl_Range), start, start);
}

enum { COLLAPSE, CLONE, DETACH, HOLDS_POINT, COMPARE_POINT, INTERSECTS };

static JSValue act(JSContext *ctx, range *known, int argc, JSValueConst *argv, int how) {
    const point *ends = known->ends;
    if (how == COLLAPSE) collapse_to(known, ends[!(argc && JS_ToBool(ctx, argv[0]))]);
    if (how == CLONE)
        return new_range(gyre_js_create(ctx, &gyre_idl_Range), ends[START], ends[END]);
    if (how <= DETACH) return JS_UNDEFINED;
    point at = {gyre_js_struct(ctx, argv[0])};
    if (how != INTERSECTS && !read_point(ctx, argv, &at)) return JS_EXCEPTION;
    if (gyre_root_of(at.node) != gyre_root_of(ends[START].node))
        return how == COMPARE_POINT ? gyre_web_throw(ctx, "WrongDocumentError", "Another tree.")
                                    : JS_FALSE;
    if (how == INTERSECTS)
        return JS_NewBool(ctx,
                          !at.node->parent || (compare(around(at.node, START), ends[END]) < 0 &&
                                               compare(around(at.node, END), ends[START]) > 0));
    if (!is_valid(ctx, at)) return JS_EXCEPTION;
    int side = compare(at, ends[START]) < 0 ? -1 : compare(at, ends[END]) > 0;
    return how == COMPARE_POINT ? JS_NewInt32(ctx, side) : JS_NewBool(ctx, !side);
}

static JSValue compare_ends(JSContext *ctx, range *known, int argc, JSValueConst *argv) {
    uint32_t how;
    if (JS_ToUint32(ctx, &how, argv[0])) return JS_EXCEPTION;
    const range *other = gyre_js_as(ctx, argv[1], &gyre_idl_Range);
    if ((how &= 0xffff) > 3) return gyre_web_throw(ctx, "NotSupportedError", "No such comparison.");
    if (gyre_root_of(known->ends[START].node) != gyre_root_of(other->ends[START].node))
        return gyre_web_throw(ctx, "WrongDocumentError", "The ranges are in different trees.");
    return JS_NewInt32(ctx, compare(known->ends[how == 1 || how == 2], other->ends[how >= 2]));
}

enum { CONTAINER = 0, OFFSET = 2, COLLAPSED = 4, COMMON };

static JSValue get(JSContext *ctx, range *known, int which) {
    if (which == COMMON) return gyre_web_wrap(common_ancestor(known->ends));
    if (which == COLLAPSED) return JS_NewBool(ctx, !compare(known->ends[START], known->ends[END]));
    point at = known->ends[which % 2];
    return which < OFFSET ? gyre_web_wrap(at.node) : JS_NewInt64(ctx, (int64_t)at.offset);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    for (int end = START; end <= END; end++) gyre_js_visit(visitor, ((range *)object)->kept[end]);
}

static void finalize(void *object) {
    range *self = object;
    gyre_list_remove(self->all, &self->link);
}

GYRE_INTERFACE(Range,
    .size = sizeof(range), .visit = visit, .finalize = finalize,
    exact(
        constructor = construct,
        startContainer = get(CONTAINER + START),
        startOffset = get(OFFSET + START),
        endContainer = get(CONTAINER + END),
        endOffset = get(OFFSET + END),
        collapsed = get(COLLAPSED),
        commonAncestorContainer = get(COMMON),
        setStart = set(AT + START),
        setEnd = set(AT + END),
        setStartBefore = set(BEFORE + START),
        setEndBefore = set(BEFORE + END),
        setStartAfter = set(AFTER + START),
        setEndAfter = set(AFTER + END),
        selectNode = set(AROUND),
        selectNodeContents = set(WITHIN),
        deleteContents = use_contents(REMOVES),
        extractContents = use_contents(COPIES | REMOVES),
        cloneContents = use_contents(COPIES),
        insertNode = insert_node,
        surroundContents = surround,
        createContextualFragment = parse_fragment,
        compareBoundaryPoints = compare_ends,
        collapse = act(COLLAPSE),
        cloneRange = act(CLONE),
        detach = act(DETACH),
        isPointInRange = act(HOLDS_POINT),
        comparePoint = act(COMPARE_POINT),
        intersectsNode = act(INTERSECTS),
        toString = to_string));
