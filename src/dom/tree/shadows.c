#include "dom/tree/shadows.h"

gyre_node *gyre_following_deeply(const gyre_node *node, const gyre_node *root) {
    if (node->shadow) return node->shadow;
    if (node->first) return node->first;
    for (; node != root; node = gyre_parent_or_host(node)) {
        if (node->next) return node->next;
        if (!node->parent && node->host->first) return node->host->first;
    }
    return NULL;
}

bool gyre_contains_deeply(const gyre_node *ancestor, const gyre_node *node) {
    while (node && node != ancestor) node = gyre_parent_or_host(node);
    return node;
}

gyre_node *gyre_retarget(gyre_node *node, const gyre_node *against) {
    while (node->in_shadow && !gyre_contains_deeply(gyre_root_of(node), against))
        node = gyre_root_of(node)->host;
    return node;
}

/* HTML, #dom-documentorshadowroot-activeelement */
gyre_node *gyre_focused_within(gyre_node *root) {
    gyre_node *focused = root->document->focused;
    if (focused) focused = gyre_retarget(focused, root);
    return focused && gyre_root_of(focused) == root ? focused : NULL;
}

/* For events */

static gyre_node *node_of(gyre_target *target) {
    return gyre_js_as(target->object.ctx, target->object.self, &gyre_idl_Node);
}

static gyre_target *retarget(gyre_target *target, gyre_target *against) {
    return &gyre_retarget((gyre_node *)target, node_of(against))->target;
}

static bool is_closed(gyre_node *node) {
    return ((const gyre_shadow_root *)gyre_root_of(node))->is_closed;
}

static gyre_tree_place place_of(gyre_target *target) {
    gyre_node *node = (gyre_node *)target;
    return (gyre_tree_place){node->in_shadow, gyre_is_shadow_root(node) && is_closed(node),
                             node->assigned_slot && is_closed(node->assigned_slot)};
}

static bool may_matter(gyre_target *target) {
    return ((gyre_node *)target)->document->forest->has_shadows;
}

const gyre_shadow_hooks gyre_node_shadow_hooks = {may_matter, retarget, place_of};

/* The flat tree */

gyre_node *gyre_flat_parent(const gyre_node *node) {
    if (node->assigned_slot) return node->assigned_slot;
    return node->parent && gyre_is_shadow_root(node->parent) ? node->parent->host : node->parent;
}

static gyre_node *assigned_from(gyre_node *node, const gyre_node *slot) {
    while (node && node->assigned_slot != slot) node = node->next;
    return node;
}

gyre_node *gyre_flat_first(const gyre_node *node) {
    if (node->shadow) return node->shadow->first;
    gyre_node *assigned = node->in_shadow && gyre_is(node, "slot")
                              ? assigned_from(gyre_root_of((gyre_node *)node)->host->first, node)
                              : NULL;
    return assigned ? assigned : node->first;
}

gyre_node *gyre_flat_next(const gyre_node *node) {
    return node->assigned_slot ? assigned_from(node->next, node->assigned_slot) : node->next;
}
