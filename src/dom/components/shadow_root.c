/* DOM, #interface-shadowroot, and HTML, #the-slot-element */
#include "dom/components/components.h"

static bool may_be_host(const gyre_node *element) {
    if (!gyre_is_html(element)) return false;
    const gyre_definition *definition =
        element->custom
            ? gyre_find_definition(element->document, element->name, element->custom->is)
            : NULL;
    if (definition && definition->forbids_shadow) return false;
    return gyre_is_custom_name(element->name.local) ||
           gyre_is_any(element, "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header "
                                "main nav p section span");
}

/* #concept-attach-a-shadow-root. Only the flags of `like` are read. */
gyre_node *gyre_attach_shadow(gyre_node *host, const gyre_shadow_root *like) {
    gyre_shadow_root *root = (gyre_shadow_root *)host->shadow;
    if (!may_be_host(host)) return NULL;
    if (root) {
        if (!root->is_declarative || like->is_declarative || root->is_closed != like->is_closed)
            return NULL;
        gyre_replace_all(NULL, &root->node);
        root->is_declarative = false;
        return &root->node;
    }
    root = gyre_js_create(gyre_realm_of_node(host), &gyre_idl_ShadowRoot);
    gyre_node *node = gyre_node_init(root, host->document, GYRE_FRAGMENT);
    root->is_closed = like->is_closed;
    root->delegates_focus = like->delegates_focus;
    root->assigns_manually = like->assigns_manually;
    root->is_clonable = like->is_clonable;
    root->is_serializable = like->is_serializable;
    root->is_declarative = like->is_declarative;
    root->is_available_to_internals =
        like->is_declarative || (host->custom && host->custom->state >= GYRE_PRECUSTOMIZED);
    node->host = host;
    node->in_shadow = true;
    node->connected = host->connected;
    gyre_keep(node, GYRE_KEPT_ABOVE, host);
    *gyre_slot_of(host, GYRE_SLOT_SHADOW) = node->target.object.self;
    host->document->forest->has_shadows = true;
    host->shadow = node;
    gyre_page_changed(gyre_page_showing(host));
    return node;
}

static bool read_flag(JSContext *ctx, JSValueConst init, const char *name, bool *out) {
    int given = gyre_js_boolean_member(ctx, init, name);
    *out = given > 0;
    return given >= 0;
}

JSValue gyre_attach_shadow_method(JSContext *ctx, gyre_node *host, int argc, JSValueConst *argv) {
    gyre_shadow_root like = {0};
    int mode = -1, assignment = 0;
    if (!read_flag(ctx, argv[0], "clonable", &like.is_clonable) ||
        !read_flag(ctx, argv[0], "delegatesFocus", &like.delegates_focus) ||
        !gyre_web_enum_member(ctx, argv[0], "mode", "open closed", &mode) ||
        !read_flag(ctx, argv[0], "serializable", &like.is_serializable) ||
        !gyre_web_enum_member(ctx, argv[0], "slotAssignment", "named manual", &assignment))
        return JS_EXCEPTION;
    if (mode < 0) return JS_ThrowTypeError(ctx, "attachShadow: the mode is required");
    like.is_closed = mode;
    like.assigns_manually = assignment;
    gyre_node *root = gyre_attach_shadow(host, &like);
    return root ? gyre_web_wrap(root)
                : gyre_web_throw(ctx, "NotSupportedError",
                                 "This element cannot be given a shadow root.");
}

static bool is_open(const gyre_node *root) {
    return root && !((const gyre_shadow_root *)root)->is_closed;
}

JSValue gyre_shadow_root_get(JSContext *ctx, gyre_node *host) {
    return gyre_web_wrap(is_open(host->shadow) ? host->shadow : NULL);
}

JSValue gyre_assigned_slot_get(JSContext *ctx, gyre_node *node) {
    return gyre_web_wrap(node->assigned_slot && is_open(node->parent->shadow) ? node->assigned_slot
                                                                              : NULL);
}

enum { MODE, HOST, DELEGATES_FOCUS, ASSIGNMENT, CLONABLE, SERIALIZABLE, ACTIVE_ELEMENT };

static JSValue get(JSContext *ctx, gyre_shadow_root *root, int which) {
    switch (which) {
    case MODE: return JS_NewString(ctx, root->is_closed ? "closed" : "open");
    case HOST: return gyre_web_wrap(root->node.host);
    case DELEGATES_FOCUS: return JS_NewBool(ctx, root->delegates_focus);
    case ASSIGNMENT: return JS_NewString(ctx, root->assigns_manually ? "manual" : "named");
    case CLONABLE: return JS_NewBool(ctx, root->is_clonable);
    case SERIALIZABLE: return JS_NewBool(ctx, root->is_serializable);
    default: return gyre_web_wrap(gyre_focused_within(&root->node));
    }
}

static void finalize_root(void *object) {
    gyre_shadow_root *root = object;
    GYRE_VECTOR_FREE(root->node.data.allocator, &root->slots);
}

GYRE_INTERFACE(ShadowRoot,
    .size = sizeof(gyre_shadow_root), .finalize = finalize_root, GYRE_SHOWS("mode", "innerHTML"),
    exact(
        mode = get(MODE),
        host = get(HOST),
        delegatesFocus = get(DELEGATES_FOCUS),
        slotAssignment = get(ASSIGNMENT),
        clonable = get(CLONABLE),
        serializable = get(SERIALIZABLE),
        activeElement = get(ACTIVE_ELEMENT),
        innerHTML = {gyre_markup_get(GYRE_INNER), gyre_markup_set(GYRE_INNER)},
        adoptedStyleSheets = {gyre_adopted_sheets_get, gyre_adopted_sheets_set},
        onslotchange));

/* Slots */

static JSValue list_assigned(JSContext *ctx, gyre_node *slot, int argc, JSValueConst *argv,
                             int only_elements) {
    int flatten = gyre_js_boolean_member(ctx, gyre_js_argument(argc, argv, 0), "flatten");
    if (flatten < 0) return JS_EXCEPTION;
    GYRE_NODES(nodes);
    gyre_add_assigned(&nodes, slot, flatten);
    JSValue list = JS_NewArray(ctx);
    uint32_t count = 0;
    GYRE_EACH (gyre_node *, each, &nodes)
        if ((*each)->kind || !only_elements)
            JS_DefinePropertyValueUint32(ctx, list, count++, gyre_web_wrap(*each), JS_PROP_C_W_E);
    return list;
}

static bool is_among(JSValueConst value, int count, JSValueConst *values) {
    while (count && JS_VALUE_GET_PTR(values[count - 1]) != JS_VALUE_GET_PTR(value)) count--;
    return count;
}

/* Takes `values` out of what a slot was given. */
static void withdraw(JSContext *ctx, gyre_slot_element *slot, int count, JSValueConst *values) {
    JSValue rest = JS_NewArray(ctx);
    for (uint32_t i = 0, kept = 0; JS_IsObject(slot->manual); i++) {
        JSValue each = JS_GetPropertyUint32(ctx, slot->manual, i);
        if (!JS_IsObject(each)) break;
        if (is_among(each, count, values))
            JS_FreeValue(ctx, each);
        else
            JS_DefinePropertyValueUint32(ctx, rest, kept++, each, JS_PROP_C_W_E);
    }
    gyre_js_assign(ctx, &slot->manual, rest);
}

static bool same_nodes(const gyre_nodes *a, const gyre_nodes *b) {
    return a->count == b->count &&
           (!a->count || !memcmp(a->items, b->items, a->count * sizeof *a->items));
}

/* #dom-slot-assign */
static JSValue assign(JSContext *ctx, gyre_slot_element *slot, int argc, JSValueConst *argv) {
    for (int i = 0; i < argc; i++)
        if (!gyre_js_as(ctx, argv[i], &gyre_idl_Element) &&
            !gyre_js_as(ctx, argv[i], &gyre_idl_Text))
            return JS_ThrowTypeError(ctx, "assign: each argument must be an element or a text");
    GYRE_NODES(before);
    GYRE_NODES(after);
    GYRE_NODES(losers);
    gyre_add_assigned(&before, &slot->node, false);
    JSValue list = JS_NewArray(ctx);
    for (uint32_t i = 0, count = 0; i < (uint32_t)argc; i++) {
        if (is_among(argv[i], (int)i, argv)) continue;
        JSValue *given_to = gyre_slot_of(gyre_js_struct(ctx, argv[i]), GYRE_SLOT_MANUAL_SLOT);
        gyre_slot_element *former = gyre_js_struct(ctx, *given_to);
        if (former && former != slot) gyre_nodes_add(&losers, &former->node);
        gyre_js_assign(ctx, given_to, gyre_web_wrap(slot));
        JS_DefinePropertyValueUint32(ctx, list, count++, JS_DupValue(ctx, argv[i]), JS_PROP_C_W_E);
    }
    gyre_js_assign(ctx, &slot->manual, list);
    GYRE_EACH (gyre_node *, each, &losers) withdraw(ctx, (gyre_slot_element *)*each, argc, argv);
    gyre_nodes_add(&losers, &slot->node);
    GYRE_EACH (gyre_node *, each, &losers)
        if ((*each)->in_shadow) gyre_assign_slots((gyre_shadow_root *)gyre_root_of(*each));
    gyre_add_assigned(&after, &slot->node, false);
    if (!same_nodes(&before, &after)) gyre_signal_slot(slot);
    gyre_page_changed(gyre_page_showing(&slot->node));
    return JS_UNDEFINED;
}

static void visit_slot(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((gyre_slot_element *)object)->manual);
}

GYRE_INTERFACE(HTMLSlotElement,
    GYRE_SHOWS_NOTHING, .size = sizeof(gyre_slot_element), .visit = visit_slot,
    exact(
        name,
        assignedNodes = list_assigned(false),
        assignedElements = list_assigned(true),
        assign = assign));
