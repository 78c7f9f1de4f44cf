/* HTML, #custom-element-reactions. dom/components defines the elements. */
#ifndef GYRE_DOM_TREE_REACTIONS_H
#define GYRE_DOM_TREE_REACTIONS_H

#include "base/list.h"
#include "dom/tree/node.h"

/* In the order in which `define` reads them. */
typedef enum {
    GYRE_CONNECTED,
    GYRE_DISCONNECTED,
    GYRE_ADOPTED,
    GYRE_MOVED,
    GYRE_ATTRIBUTE_CHANGED,
    GYRE_FORM_ASSOCIATED,
    GYRE_FORM_RESET,
    GYRE_FORM_DISABLED,
    GYRE_FORM_RESTORED,
    GYRE_UPGRADE /* And the number of callbacks. */
} gyre_reaction_kind;

/* #custom-element-definition. It lasts as long as its realm. */
typedef struct {
    JSContext *ctx;
    const char *name, *local; /* Interned, as are the attributes. */
    JSValue constructor, callbacks[GYRE_UPGRADE];
    GYRE_VECTOR(const char *) observed;
    GYRE_VECTOR(gyre_node *) constructing; /* NULL for one that has been constructed. */
    bool is_form_associated, forbids_internals, forbids_shadow;
} gyre_definition;

/* What an element has unless it is "uncustomized". */
struct gyre_custom {
    enum { GYRE_UNDEFINED, GYRE_FAILED, GYRE_PRECUSTOMIZED, GYRE_CUSTOM } state;
    const char *is; /* Interned, or NULL. */
    gyre_definition *definition;
    gyre_list reactions;
    JSValue internals;
};

gyre_custom *gyre_make_customizable(gyre_node *element, const char *is);
void gyre_custom_visit(const gyre_custom *custom, gyre_js_visitor *visitor);
void gyre_custom_free(gyre_custom *custom, gyre_allocator *allocator);

static inline bool gyre_is_custom(const gyre_node *node) {
    return node->custom && node->custom->state == GYRE_CUSTOM;
}

static inline bool gyre_is_form_associated(const gyre_node *node) {
    return gyre_is_custom(node) && node->custom->definition->is_form_associated;
}

/* #enqueue-a-custom-element-callback-reaction. It takes over up to four arguments. */
void gyre_react(gyre_node *element, gyre_reaction_kind kind, int argc, const JSValue *argv);
void gyre_react_to_attribute(gyre_node *element, gyre_qname name, const gyre_text *old,
                             const char *value, size_t length);
void gyre_react_by_upgrade(gyre_node *element, gyre_definition *definition);
void gyre_forget_reactions(gyre_node *element);

/* dom/components defines these. */
/* #concept-upgrade-an-element. False with an exception pending. */
bool gyre_upgrade(gyre_node *element, gyre_definition *definition);
void gyre_try_to_upgrade(gyre_node *element);

#endif
