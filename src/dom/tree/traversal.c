/* DOM, #traversal */
#include "dom/tree/element_parts.h"

enum { FAILED = -1, ACCEPT = 1, REJECT, SKIP };
enum { ROOT, CURRENT, FILTER, KEPT, SHOWN = KEPT, IS_BEFORE };

typedef struct {
    gyre_js_object object;
    gyre_link link;
    gyre_list *all; /* Of iterators. NULL for a walker. */
    gyre_node *root, *current;
    JSValue kept[KEPT];
    uint32_t shown;
    bool active, is_before;
    gyre_nodes seen; /* During one call: the filter may drop any node that it has been shown. */
} traverser;

static JSValue move_to(traverser *self, gyre_node *node) {
    self->current = node;
    gyre_js_assign(self->object.ctx, &self->kept[CURRENT], gyre_web_wrap(node));
    return gyre_web_wrap(node);
}

/* #concept-node-filter */
static int filter(traverser *self, gyre_node *node) {
    JSContext *ctx = self->object.ctx;
    JSValueConst callback = self->kept[FILTER];
    if (!(self->shown >> (node->type - 1) & 1)) return SKIP;
    if (!JS_IsObject(callback)) return ACCEPT;
    gyre_nodes_add(&self->seen, node);
    self->active = true;
    bool is_function = JS_IsFunction(ctx, callback);
    GYRE_VALUE(method, is_function ? JS_DupValue(ctx, callback)
                                   : JS_GetPropertyStr(ctx, callback, "acceptNode"));
    GYRE_VALUE(result, JS_IsException(method.value)
                           ? JS_EXCEPTION
                           : gyre_js_call(ctx, method.value, is_function ? JS_UNDEFINED : callback,
                                          1, &node->target.object.self));
    int32_t verdict;
    bool failed = JS_IsException(result.value) || JS_ToInt32(ctx, &verdict, result.value);
    self->active = false;
    return failed ? FAILED : verdict & 0xffff;
}

/* Ends the walk if the filter has accepted the node or thrown. */
#define JUDGE(verdict, node) \
    if ((verdict = filter(self, node)) == ACCEPT) return move_to(self, node); \
    if (verdict == FAILED) return JS_EXCEPTION

static gyre_node *beside(const gyre_node *node, bool forwards) {
    return forwards ? node->next : node->previous;
}

static gyre_node *within(const gyre_node *node, bool forwards) {
    return forwards ? node->first : node->last;
}

static JSValue to_parent(traverser *self, bool unused) {
    int verdict;
    for (gyre_node *node = self->current; node != self->root && (node = node->parent);) {
        JUDGE(verdict, node);
    }
    return JS_NULL;
}

static JSValue to_child(traverser *self, bool forwards) {
    int verdict;
    for (gyre_node *node = within(self->current, forwards); node;) {
        JUDGE(verdict, node);
        if (verdict == SKIP && node->first) {
            node = within(node, forwards);
            continue;
        }
        while (!beside(node, forwards))
            if (!(node = node->parent) || node == self->root || node == self->current)
                return JS_NULL;
        node = beside(node, forwards);
    }
    return JS_NULL;
}

static JSValue to_sibling(traverser *self, bool forwards) {
    int verdict = SKIP;
    for (gyre_node *node = self->current; node != self->root && verdict != ACCEPT;) {
        for (gyre_node *next = beside(node, forwards); next;) {
            node = next;
            JUDGE(verdict, node);
            next =
                verdict != REJECT && node->first ? within(node, forwards) : beside(node, forwards);
        }
        if (!(node = node->parent) || node == self->root) break;
        if ((verdict = filter(self, node)) == FAILED) return JS_EXCEPTION;
    }
    return JS_NULL;
}

static JSValue to_neighbour(traverser *self, bool forwards) {
    int verdict = SKIP;
    gyre_node *node = self->current;
    while (forwards) {
        node = verdict == REJECT ? gyre_after(node, self->root) : gyre_following(node, self->root);
        if (!node) return JS_NULL;
        JUDGE(verdict, node);
    }
    while (node != self->root && (node->previous || node->parent)) {
        bool descends = node->previous;
        node = descends ? node->previous : node->parent;
        while ((verdict = filter(self, node)) != FAILED && descends && verdict != REJECT &&
               node->last)
            node = node->last;
        if (verdict == FAILED) return JS_EXCEPTION;
        if (verdict == ACCEPT) return move_to(self, node);
    }
    return JS_NULL;
}

/* #concept-nodeiterator-traverse */
static JSValue iterate(traverser *self, bool forwards) {
    gyre_node *node = self->current;
    for (bool stays = self->is_before == forwards;; stays = false) {
        if (!stays) node = (forwards ? gyre_following : gyre_preceding)(node, self->root);
        if (!node) return JS_NULL;
        int verdict = filter(self, node);
        if (verdict == FAILED) return JS_EXCEPTION;
        if (verdict != ACCEPT) continue;
        self->is_before = !forwards;
        return move_to(self, node);
    }
}

/* #nodeiterator-pre-removing-steps */
void gyre_iterators_remove(gyre_node *node) {
    JSContext *ctx = gyre_realm_of_node(node);
    GYRE_LIST_EACH (traverser, self, &gyre_forest_of(ctx)->iterators, link) {
        if (!gyre_contains(node, self->current) || gyre_contains(node, self->root)) continue;
        gyre_node *next = self->is_before ? gyre_after(node, self->root) : NULL;
        self->is_before = next;
        JS_FreeValue(ctx, move_to(self, next ? next : gyre_preceding(node, NULL)));
    }
}

enum { FORWARDS = 1, PARENT = 0, CHILD = 2, SIBLING = 4, NEIGHBOUR = 6, ITERATE = 8 };

static JSValue step(JSContext *ctx, traverser *known, int argc, JSValueConst *argv, int how) {
    static JSValue (*const steps[])(traverser *, bool) = {to_parent, to_child, to_sibling,
                                                          to_neighbour, iterate};
    if (known->active) return gyre_web_throw(ctx, "InvalidStateError", "The filter is running.");
    JSValue result = steps[how / 2](known, how & FORWARDS);
    gyre_nodes_free(&known->seen);
    return result;
}

static JSValue get(JSContext *ctx, const traverser *known, int which) {
    if (which < KEPT) return JS_DupValue(ctx, known->kept[which]);
    return which == SHOWN ? JS_NewUint32(ctx, known->shown) : JS_NewBool(ctx, known->is_before);
}

static JSValue set_current(JSContext *ctx, traverser *walker, JSValueConst value) {
    return move_to(walker, gyre_js_struct(ctx, value));
}

static JSValue detach(JSContext *ctx, void *object, int argc, JSValueConst *argv) {
    return JS_UNDEFINED; /* So the standard says. */
}

JSValue gyre_create_traverser(JSContext *ctx, gyre_node *document, int argc, JSValueConst *argv,
                              int walks) {
    gyre_node *root = gyre_js_struct(ctx, argv[0]);
    uint32_t shown = UINT32_MAX;
    if (argc > 1 && !JS_IsUndefined(argv[1]) && JS_ToUint32(ctx, &shown, argv[1]))
        return JS_EXCEPTION;
    traverser *made = gyre_js_create(ctx, walks ? &gyre_idl_TreeWalker : &gyre_idl_NodeIterator);
    made->root = root;
    made->kept[ROOT] = move_to(made, root);
    made->kept[FILTER] = argc > 2 && JS_IsObject(argv[2]) ? JS_DupValue(ctx, argv[2]) : JS_NULL;
    made->shown = shown;
    made->is_before = true;
    if (!walks) gyre_list_append(made->all = &gyre_forest_of(ctx)->iterators, &made->link);
    return made->object.self;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    for (int i = 0; i < KEPT; i++) gyre_js_visit(visitor, ((traverser *)object)->kept[i]);
}

static void finalize(void *object) {
    traverser *self = object;
    if (self->all) gyre_list_remove(self->all, &self->link);
}

#define GYRE_TRAVERSER .size = sizeof(traverser), .visit = visit, .finalize = finalize
GYRE_INTERFACE(TreeWalker,
    GYRE_TRAVERSER,
    exact(
        root = get(ROOT),
        whatToShow = get(SHOWN),
        filter = get(FILTER),
        nextNode = step(NEIGHBOUR | FORWARDS),
        previousNode = step(NEIGHBOUR),
        currentNode = {get(CURRENT), set_current},
        parentNode = step(PARENT),
        firstChild = step(CHILD | FORWARDS),
        lastChild = step(CHILD),
        nextSibling = step(SIBLING | FORWARDS),
        previousSibling = step(SIBLING)));

GYRE_INTERFACE(NodeIterator,
    GYRE_TRAVERSER,
    exact(
        root = get(ROOT),
        whatToShow = get(SHOWN),
        filter = get(FILTER),
        nextNode = step(ITERATE | FORWARDS),
        previousNode = step(ITERATE),
        referenceNode = get(CURRENT),
        pointerBeforeReferenceNode = get(IS_BEFORE),
        detach = detach));

GYRE_INTERFACE(NodeFilter);
