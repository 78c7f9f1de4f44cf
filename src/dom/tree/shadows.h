/* DOM, #shadow-trees: how they join the tree. A shadow root is a fragment whose `host` has it as
 * its `shadow`. */
#ifndef GYRE_DOM_TREE_SHADOWS_H
#define GYRE_DOM_TREE_SHADOWS_H

#include "dom/tree/node.h"

typedef struct {
    gyre_node node;
    bool is_closed, delegates_focus, assigns_manually, is_clonable, is_serializable;
    bool is_declarative, is_available_to_internals;
    GYRE_VECTOR(gyre_node *) slots; /* In tree order. Borrowed. */
} gyre_shadow_root;

typedef struct {
    gyre_node node;
    JSValue manual; /* An array of what `assign` was given. */
    bool has_changed, is_signalled;
} gyre_slot_element;

static inline bool gyre_is_shadow_root(const gyre_node *node) {
    return node->host && node->host->shadow == node;
}

static inline gyre_node *gyre_parent_or_host(const gyre_node *node) {
    return node->parent ? node->parent : gyre_is_shadow_root(node) ? node->host : NULL;
}

/* #concept-shadow-including-tree-order, within `root`. */
gyre_node *gyre_following_deeply(const gyre_node *node, const gyre_node *root);
#define GYRE_EACH_DEEPLY(each, root) \
    for (gyre_node *each = (root); each; each = gyre_following_deeply(each, root))
bool gyre_contains_deeply(const gyre_node *ancestor, const gyre_node *node); /* Inclusive. */
/* #retarget. `against` may be NULL, for a target that is no node. */
gyre_node *gyre_retarget(gyre_node *node, const gyre_node *against);
/* The element that has the focus, as seen from within the tree of `root`; or NULL. */
gyre_node *gyre_focused_within(gyre_node *root);
extern const gyre_shadow_hooks gyre_node_shadow_hooks;

/* CSS Scoping, #flat-tree: what is shown. */
gyre_node *gyre_flat_parent(const gyre_node *node);
gyre_node *gyre_flat_first(const gyre_node *node);
gyre_node *gyre_flat_next(const gyre_node *node);

/* slots.c */
/* Call these after the change, if the parent is a host or in a shadow tree. */
void gyre_slots_see_insertion(gyre_node *node);
void gyre_slots_see_removal(gyre_node *node, gyre_node *parent);
void gyre_slots_see_attribute(gyre_node *element, const char *name);
void gyre_assign_slots(gyre_shadow_root *root);
void gyre_add_assigned(gyre_nodes *out, gyre_node *slot, bool flatten);
/* dom/components. NULL if the element may not have one. The result is borrowed. */
gyre_node *gyre_attach_shadow(gyre_node *host, const gyre_shadow_root *like);
/* mutation.c: #signal-a-slot-change */
void gyre_signal_slot(gyre_slot_element *slot);

#endif
