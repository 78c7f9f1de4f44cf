/* DOM, #finding-slots-and-slotables and #assigning-slotables-and-slots. Each node knows its slot,
 * and a slot's nodes are found among the children of the host. */
#include "dom/tree/shadows.h"

static bool is_slottable(const gyre_node *node) {
    return node->type == GYRE_ELEMENT || node->type == GYRE_TEXT_NODE;
}

static const char *name_in(const gyre_node *node, const char *attribute) {
    const char *name = node->kind ? gyre_attribute_value(node, attribute) : NULL;
    return name ? name : "";
}

/* NULL past the end. */
static gyre_node *manual_at(const gyre_node *slot, uint32_t index) {
    JSContext *ctx = gyre_realm_of_node(slot);
    JSValueConst list = ((const gyre_slot_element *)slot)->manual;
    GYRE_VALUE(item, JS_IsObject(list) ? JS_GetPropertyUint32(ctx, list, index) : JS_UNDEFINED);
    return gyre_js_struct(ctx, item.value);
}

static bool was_given(const gyre_node *slot, const gyre_node *node) {
    const gyre_node *each;
    for (uint32_t i = 0; (each = manual_at(slot, i)) && each != node; i++) continue;
    return each;
}

/* #find-a-slot */
static gyre_node *find_slot(const gyre_shadow_root *root, const gyre_node *node) {
    if (!is_slottable(node)) return NULL;
    GYRE_EACH (gyre_node *, slot, &root->slots)
        if (root->assigns_manually ? was_given(*slot, node)
                                   : gyre_same(name_in(*slot, "name"), name_in(node, "slot")))
            return *slot;
    return NULL;
}

static void set_slot(gyre_node *node, gyre_node *slot) {
    if (node->assigned_slot == slot) return;
    if (node->assigned_slot) ((gyre_slot_element *)node->assigned_slot)->has_changed = true;
    if (slot) ((gyre_slot_element *)slot)->has_changed = true;
    node->assigned_slot = slot;
}

static void signal_if_changed(gyre_node *node) {
    gyre_slot_element *slot = (gyre_slot_element *)node;
    if (!node || !slot->has_changed) return;
    slot->has_changed = false;
    gyre_signal_slot(slot);
}

static void assign(gyre_node *node, gyre_node *slot) {
    gyre_node *old = node->assigned_slot;
    set_slot(node, slot);
    signal_if_changed(old);
    signal_if_changed(slot);
}

/* #assign-slotables-for-a-tree */
void gyre_assign_slots(gyre_shadow_root *root) {
    root->slots.count = 0;
    GYRE_EACH_DESCENDANT (each, &root->node)
        if (gyre_is(each, "slot")) GYRE_PUSH(each->data.allocator, &root->slots, each);
    GYRE_EACH_CHILD (child, root->node.host) set_slot(child, find_slot(root, child));
    GYRE_EACH (gyre_node *, slot, &root->slots) signal_if_changed(*slot);
}

static bool holds_slot(gyre_node *root) {
    GYRE_EACH_INCLUSIVE (each, root)
        if (gyre_is(each, "slot")) return true;
    return false;
}

static void signal_if_fallback_shows(gyre_node *parent) {
    if (parent->in_shadow && gyre_is(parent, "slot") && gyre_flat_first(parent) == parent->first)
        gyre_signal_slot((gyre_slot_element *)parent);
}

void gyre_slots_see_insertion(gyre_node *node) {
    gyre_node *parent = node->parent;
    if (parent->shadow) assign(node, find_slot((gyre_shadow_root *)parent->shadow, node));
    signal_if_fallback_shows(parent);
    if (parent->in_shadow && holds_slot(node))
        gyre_assign_slots((gyre_shadow_root *)gyre_root_of(parent));
}

void gyre_slots_see_removal(gyre_node *node, gyre_node *parent) {
    assign(node, NULL);
    signal_if_fallback_shows(parent);
    if (!parent->in_shadow || !holds_slot(node)) return;
    gyre_assign_slots((gyre_shadow_root *)gyre_root_of(parent));
    GYRE_EACH_INCLUSIVE (each, node)
        if (gyre_is(each, "slot")) signal_if_changed(each);
}

void gyre_slots_see_attribute(gyre_node *element, const char *name) {
    const gyre_node *parent = element->parent;
    if (parent && parent->shadow && gyre_same(name, "slot"))
        assign(element, find_slot((gyre_shadow_root *)parent->shadow, element));
    if (element->in_shadow && gyre_same(name, "name") && gyre_is(element, "slot"))
        gyre_assign_slots((gyre_shadow_root *)gyre_root_of(element));
}

static void add_own(gyre_nodes *out, gyre_node *slot) {
    const gyre_shadow_root *root = (gyre_shadow_root *)gyre_root_of(slot);
    gyre_node *each;
    for (uint32_t i = 0; root->assigns_manually && (each = manual_at(slot, i)); i++)
        if (each->assigned_slot == slot) gyre_nodes_add(out, each);
    for (each = root->node.host->first; !root->assigns_manually && each; each = each->next)
        if (each->assigned_slot == slot) gyre_nodes_add(out, each);
}

/* #find-flattened-slotables, with a stack of its own, as slots may nest deeply. */
void gyre_add_assigned(gyre_nodes *out, gyre_node *slot, bool flatten) {
    if (!slot->in_shadow) return;
    if (!flatten) {
        add_own(out, slot);
        return;
    }
    GYRE_VECTOR(gyre_node *) waiting = {0};
    GYRE_PUSH(slot->data.allocator, &waiting, slot);
    while (waiting.count) {
        gyre_node *next = waiting.items[--waiting.count];
        if (!next->in_shadow || !gyre_is(next, "slot")) {
            gyre_nodes_add(out, next);
            continue;
        }
        GYRE_NODES(own);
        add_own(&own, next);
        for (gyre_node *child = own.count ? NULL : next->first; child; child = child->next)
            if (is_slottable(child)) gyre_nodes_add(&own, child);
        for (size_t i = own.count; i--;) GYRE_PUSH(slot->data.allocator, &waiting, own.items[i]);
    }
    GYRE_VECTOR_FREE(slot->data.allocator, &waiting);
}
