/* DOM, #mutation-algorithms */
#include "dom/tree/element_parts.h"
#include "dom/tree/reactions.h"
#include "dom/tree/shadows.h"

static void free_forest(JSContext *ctx, void *state) {
    gyre_forest *forest = state;
    gyre_map_free_with_values(gyre_js_allocator(ctx), &forest->element_types);
    gyre_nodes_free(&forest->element_queues);
    gyre_nodes_free(&forest->backup_queue);
}

gyre_forest *gyre_forest_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(gyre_forest), NULL, free_forest};
    return gyre_js_agent_state(ctx, &type);
}

void gyre_nodes_add(gyre_nodes *nodes, gyre_node *node) {
    GYRE_PUSH(gyre_js_allocator(gyre_realm_of_node(node)), nodes, gyre_web_hold(node));
}

gyre_node *gyre_nodes_shift(gyre_nodes *nodes) {
    gyre_node *first = nodes->items[0];
    memmove(nodes->items, nodes->items + 1, --nodes->count * sizeof *nodes->items);
    if (!nodes->count) GYRE_VECTOR_FREE(first->data.allocator, nodes);
    return first;
}

void gyre_nodes_free(gyre_nodes *nodes) {
    if (!nodes->count) return;
    gyre_allocator *allocator = gyre_js_allocator(gyre_realm_of_node(nodes->items[0]));
    GYRE_EACH (gyre_node *, node, nodes) gyre_web_release(*node);
    GYRE_VECTOR_FREE(allocator, nodes);
}

void gyre_keep(gyre_node *node, int which, const void *other) {
    gyre_js_assign(gyre_realm_of_node(node), &node->kept[which], gyre_web_wrap(other));
}

/* Finding nodes */

gyre_node *gyre_root_of(gyre_node *node) {
    if (node->connected && !node->in_shadow) return &node->document->node;
    while (node->parent) node = node->parent;
    return node;
}

gyre_node *gyre_preceding(const gyre_node *node, const gyre_node *root) {
    if (node == root) return NULL;
    gyre_node *before = node->previous;
    while (before && before->last) before = before->last;
    return before ? before : node->parent;
}

bool gyre_contains(const gyre_node *ancestor, const gyre_node *node) {
    while (node && node != ancestor && ancestor->first) node = node->parent;
    return node == ancestor;
}

size_t gyre_depth_of(const gyre_node *node) {
    size_t depth = 1;
    while ((node = node->parent)) depth++;
    return depth;
}

bool gyre_precedes(const gyre_node *a, const gyre_node *b) {
    size_t depth_a = gyre_depth_of(a), depth_b = gyre_depth_of(b);
    for (size_t i = depth_a; i > depth_b; i--) a = a->parent;
    for (size_t i = depth_b; i > depth_a; i--) b = b->parent;
    if (a == b) return depth_a < depth_b;
    while (a->parent != b->parent) a = a->parent, b = b->parent;
    for (const gyre_node *from_a = a, *from_b = b;; from_a = from_a->next, from_b = from_b->next) {
        if (from_a == b || !from_b) return true;
        if (from_b == a || !from_a) return false;
    }
}

uint32_t gyre_index_of(const gyre_node *node) {
    uint32_t index = 0;
    while ((node = node->previous)) index++;
    return index;
}

gyre_node *gyre_child_at(const gyre_node *parent, uint32_t index) {
    gyre_node *child = parent->first;
    while (child && index--) child = child->next;
    return child;
}

gyre_node *gyre_element_from(gyre_node *node, bool forwards) {
    while (node && node->type != GYRE_ELEMENT) node = forwards ? node->next : node->previous;
    return node;
}

gyre_node *gyre_closest(const gyre_node *node, const char *html_name) {
    while (node && !gyre_is(node, html_name)) node = node->parent;
    return (gyre_node *)node;
}

/* The rules */

static bool has_type(const gyre_node *from, bool forwards, gyre_node_type type,
                     const gyre_node *except) {
    for (; from; from = forwards ? from->next : from->previous)
        if (from->type == type && from != except) return true;
    return false;
}

static bool fits_in_document(gyre_node *node, gyre_node *parent, gyre_node *child, bool replacing) {
    const gyre_node *leaving = replacing ? child : NULL;
    size_t elements = node->type == GYRE_ELEMENT;
    if (node->type == GYRE_TEXT_NODE) return false;
    if (node->type == GYRE_DOCTYPE)
        return !has_type(parent->first, true, GYRE_DOCTYPE, leaving) &&
               !has_type(child ? child->previous : parent->last, false, GYRE_ELEMENT, NULL);
    if (node->type == GYRE_FRAGMENT) {
        if (has_type(node->first, true, GYRE_TEXT_NODE, NULL)) return false;
        elements = node->element_count;
    }
    return !elements || (elements == 1 && !has_type(parent->first, true, GYRE_ELEMENT, leaving) &&
                         !has_type(child, true, GYRE_DOCTYPE, leaving));
}

static bool is_host_including_ancestor(const gyre_node *node, const gyre_node *other) {
    if (!node->first && !node->slots) return node == other;
    while (other && other != node) other = other->parent ? other->parent : other->host;
    return other;
}

/* #concept-node-ensure-pre-insertion-validity, and the same steps of #concept-node-replace */
bool gyre_may_insert(JSContext *ctx, gyre_node *node, gyre_node *parent, gyre_node *child,
                     bool replacing) {
    const char *name = "HierarchyRequestError", *problem = NULL;
    bool into_document = parent->type == GYRE_DOCUMENT;
    if (!into_document && parent->type != GYRE_FRAGMENT && parent->type != GYRE_ELEMENT) {
        problem = "This type of node has no children.";
    } else if (is_host_including_ancestor(node, parent)) {
        problem = "The new child contains the parent.";
    } else if (child && child->parent != parent) {
        name = "NotFoundError";
        problem = "The reference node is not a child of this node.";
    } else if (node->type == GYRE_DOCUMENT || node->type == GYRE_ATTR ||
               (into_document ? !fits_in_document(node, parent, child, replacing)
                              : node->type == GYRE_DOCTYPE)) {
        problem = "A node of this type may not be inserted here.";
    }
    if (problem) gyre_web_throw(ctx, name, "%s", problem);
    return !problem;
}

/* Links */

static void set_after(gyre_node *parent, gyre_node *previous, gyre_node *next) {
    *(previous ? &previous->next : &parent->first) = next;
    *(next ? &next->previous : &parent->last) = previous;
    gyre_keep(previous ? previous : parent, previous ? GYRE_KEPT_NEXT : GYRE_KEPT_FIRST, next);
}

static void set_parent(gyre_node *node, gyre_node *parent) {
    gyre_node *changed = parent ? parent : node->parent;
    changed->child_count += parent ? 1 : -1;
    changed->child_version++;
    if (node->type == GYRE_ELEMENT) {
        changed->element_count += parent ? 1 : -1;
        node->document->forest->element_versions[changed->connected]++;
    }
    node->parent = parent;
    gyre_keep(node, GYRE_KEPT_ABOVE, parent);
}

void gyre_children_changed(gyre_node *parent) {
    gyre_page_changed(gyre_page_showing(parent));
    if (parent->kind && parent->kind->children_changed) parent->kind->children_changed(parent);
}

static void disconnect(gyre_node *root) {
    root->document->forest->element_versions[false]++;
    GYRE_EACH_DEEPLY(node, root) {
        node->connected = false;
        if (!node->kind) continue;
        if (!node->in_shadow) gyre_index_id(node, -1);
        if (node->document->focused == node) gyre_lose_focus(node);
        gyre_forget_box(node);
        if (node->kind->disconnected) node->kind->disconnected(node);
        if (gyre_is_custom(node)) gyre_react(node, GYRE_DISCONNECTED, 0, NULL);
    }
}

/* #concept-node-remove, with observers suppressed. The caller holds the node and its parent. */
static void unlink_node(gyre_node *node) {
    gyre_node *parent = node->parent;
    gyre_ranges_remove(node);
    gyre_iterators_remove(node);
    set_after(parent, node->previous, node->next);
    node->previous = node->next = NULL;
    gyre_keep(node, GYRE_KEPT_NEXT, NULL);
    set_parent(node, NULL);
    if (node->connected) disconnect(node);
    if (parent->in_shadow)
        GYRE_EACH_INCLUSIVE (each, node) each->in_shadow = false;
    if (parent->shadow || parent->in_shadow) gyre_slots_see_removal(node, parent);
    gyre_observe_transiently(node, parent);
}

void gyre_remove(gyre_node *node) {
    if (!node->parent) return;
    GYRE_OWNED gyre_node *held = gyre_web_hold(node);
    GYRE_OWNED gyre_node *parent = gyre_web_hold(node->parent);
    gyre_node *previous = node->previous, *next = node->next;
    unlink_node(node);
    gyre_record_children(parent, NULL, &(gyre_nodes){&node, 1}, previous, next);
    gyre_page_changed(gyre_page_showing(parent));
}

static void take_children(gyre_node *parent, gyre_nodes *taken) {
    while (parent->first) {
        gyre_nodes_add(taken, parent->first);
        unlink_node(parent->first);
    }
}

static void set_document(gyre_node *node, gyre_document *document) {
    node->document = document;
    gyre_keep(node, GYRE_KEPT_DOCUMENT, document);
}

/* #concept-node-adopt */
void gyre_adopt(gyre_node *node, gyre_document *document) {
    gyre_remove(node);
    if (node->document == document) return;
    GYRE_NODES(roots);
    gyre_nodes_add(&roots, node);
    for (size_t i = 0; i < roots.count; i++) {
        gyre_node *root = roots.items[i];
        GYRE_EACH_DEEPLY(each, root) {
            gyre_node *content = gyre_template_content(each);
            if (content) gyre_nodes_add(&roots, content);
            GYRE_OWNED gyre_document *old = gyre_web_hold(each->document);
            set_document(each, i ? gyre_inert_document(document) : document);
            if (gyre_is_custom(each))
                gyre_react(each, GYRE_ADOPTED, 2,
                           (JSValue[]){gyre_web_wrap(old), gyre_web_wrap(each->document)});
            GYRE_EACH (gyre_attribute, attribute, &each->attributes) {
                gyre_node *attr = gyre_js_as(gyre_realm_of_node(each), attribute->node, NULL);
                if (attr) set_document(attr, each->document);
            }
        }
    }
}

/* Takes what inserting `node` would insert out of wherever it is. */
static void gather(gyre_node *node, gyre_document *document, gyre_nodes *nodes) {
    if (node->type == GYRE_FRAGMENT) {
        take_children(node, nodes);
        if (nodes->count) gyre_record_children(node, NULL, nodes, NULL, NULL);
    } else {
        gyre_nodes_add(nodes, node);
    }
    GYRE_EACH (gyre_node *, each, nodes) gyre_adopt(*each, document);
}

/* Adds those that have post-connection steps to `waiting`. */
static void connect(gyre_node *root, gyre_nodes *waiting) {
    GYRE_EACH_DEEPLY(each, root) {
        each->connected = true;
        if (!each->kind) continue;
        if (!each->in_shadow) gyre_index_id(each, 1);
        if (each->kind->connected) gyre_nodes_add(waiting, each);
        if (gyre_is_custom(each))
            gyre_react(each, GYRE_CONNECTED, 0, NULL);
        else if (each->custom)
            gyre_try_to_upgrade(each);
    }
}

/* #concept-node-insert. `removed` goes into the same mutation record. */
static void insert_nodes(const gyre_nodes *nodes, gyre_node *parent, gyre_node *child,
                         const gyre_nodes *removed) {
    GYRE_NODES(waiting);
    gyre_node *previous = child ? child->previous : parent->last;
    if (child) gyre_ranges_insert(parent, child, nodes->count);
    for (size_t i = 0; i < nodes->count; i++) {
        gyre_node *node = nodes->items[i], *before = child ? child->previous : parent->last;
        set_after(parent, node, child);
        set_after(parent, before, node);
        set_parent(node, parent);
        if (parent->in_shadow)
            GYRE_EACH_INCLUSIVE (each, node) each->in_shadow = true;
        if (parent->shadow || parent->in_shadow) gyre_slots_see_insertion(node);
        if (parent->connected) connect(node, &waiting);
    }
    if (!nodes->count && !(removed && removed->count)) return;
    gyre_record_children(parent, nodes, removed, previous, child);
    gyre_page_changed(gyre_page_showing(parent));
    if (nodes->count) gyre_children_changed(parent);
    GYRE_EACH (gyre_node *, each, &waiting)
        if ((*each)->connected) (*each)->kind->connected(*each);
}

/* The usual case, a new node, needs no list of its own. */
static bool is_ready(const gyre_node *node, const gyre_node *parent) {
    return node && !node->parent && node->type != GYRE_FRAGMENT &&
           node->document == parent->document;
}

static void insert_one(gyre_node *node, gyre_node *parent, gyre_node *child) {
    GYRE_OWNED gyre_node *held = gyre_web_hold(node);
    insert_nodes(&(gyre_nodes){&node, 1}, parent, child, NULL);
}

void gyre_insert(gyre_node *node, gyre_node *parent, gyre_node *child) {
    GYRE_NODES(nodes);
    GYRE_OWNED gyre_node *held = gyre_web_hold(parent);
    if (child && child == node) child = child->next;
    if (is_ready(node, parent)) {
        insert_one(node, parent, child);
        return;
    }
    gather(node, parent->document, &nodes);
    insert_nodes(&nodes, parent, child, NULL);
}

void gyre_append_new(gyre_node *parent, gyre_node *node) {
    gyre_insert(node, parent, NULL);
    gyre_web_release(node);
}

bool gyre_pre_insert(JSContext *ctx, gyre_node *node, gyre_node *parent, gyre_node *child) {
    if (!gyre_may_insert(ctx, node, parent, child, false)) return false;
    gyre_insert(node, parent, child);
    return true;
}

/* #concept-node-replace */
bool gyre_replace(JSContext *ctx, gyre_node *child, gyre_node *node, gyre_node *parent) {
    if (!gyre_may_insert(ctx, node, parent, child, true)) return false;
    GYRE_NODES(nodes);
    GYRE_NODES(removed);
    GYRE_OWNED gyre_node *held = gyre_web_hold(parent);
    gyre_node *next = child->next;
    if (next && next == node) next = next->next;
    gather(node, parent->document, &nodes);
    if (child->parent == parent) {
        gyre_nodes_add(&removed, child);
        unlink_node(child);
    }
    insert_nodes(&nodes, parent, next, &removed);
    return true;
}

/* #concept-node-replace-all */
void gyre_replace_all(gyre_node *node, gyre_node *parent) {
    if (!parent->first && is_ready(node, parent)) {
        insert_one(node, parent, NULL);
        return;
    }
    GYRE_NODES(nodes);
    GYRE_NODES(removed);
    if (node && node->parent != parent) gather(node, parent->document, &nodes);
    take_children(parent, &removed);
    if (node && !nodes.count && node->type != GYRE_FRAGMENT) gyre_nodes_add(&nodes, node);
    insert_nodes(&nodes, parent, NULL, &removed);
}
