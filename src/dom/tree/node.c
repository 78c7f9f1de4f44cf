/* DOM, #interface-node */
#include "dom/tree/element_parts.h"
#include "dom/tree/mixins.h"
#include "dom/tree/reactions.h"
#include "dom/tree/shadows.h"
#include "web/idl/missing.h"

/* As an event target */

static gyre_target *event_parent(gyre_target *target, const gyre_event *event) {
    gyre_node *node = (gyre_node *)target;
    if (node->assigned_slot) return &node->assigned_slot->target;
    if (gyre_is_shadow_root(node)) {
        bool stays = !(event->flags & GYRE_EVENT_COMPOSED) &&
                     gyre_root_of(gyre_js_struct(target->object.ctx, event->target)) == node;
        return stays ? NULL : &node->host->target;
    }
    if (node->type != GYRE_DOCUMENT) return (gyre_target *)node->parent;
    JSContext *window = node->document->page ? gyre_page_realm(node->document->page) : NULL;
    return window && !gyre_web_name_is(window, event->type, "load") ? gyre_global_target(window)
                                                                    : NULL;
}

static const gyre_activation *activation_of(gyre_target *target, const gyre_event *event) {
    const gyre_element_kind *kind = ((gyre_node *)target)->kind;
    JSContext *ctx = target->object.ctx;
    return kind && kind->activation && gyre_web_name_is(ctx, event->type, "click") &&
                   gyre_js_as(ctx, event->object.self, &gyre_idl_MouseEvent)
               ? kind->activation
               : NULL;
}

static bool passive_by_default(const gyre_target *target) {
    const gyre_node *node = (const gyre_node *)target;
    return node->type == GYRE_DOCUMENT || node == gyre_document_element(node->document) ||
           node == gyre_body_of(node->document);
}

static void listener_added(gyre_target *target, gyre_name type) {
    if (((gyre_node *)target)->type == GYRE_DOCUMENT) gyre_page_listener_added(target, type);
    gyre_note_unfired(target, type);
}

static const gyre_target_type target_type = {
    event_parent,         activation_of,      passive_by_default,     listener_added,
    gyre_compile_handler, gyre_handler_owner, &gyre_node_shadow_hooks};

bool gyre_fire(gyre_target *target, const char *type, unsigned flags) {
    return gyre_target_fire(target,
                            gyre_event_new(target->object.ctx, &gyre_idl_Event, type, flags));
}

/* Making nodes */

gyre_node *gyre_node_init(void *object, gyre_document *document, gyre_node_type type) {
    gyre_node *node = object;
    node->target.type = &target_type;
    node->type = type;
    node->document = document;
    node->data.allocator = gyre_js_allocator(gyre_realm_of_node(node));
    if (type == GYRE_DOCUMENT)
        document->forest = gyre_forest_of(gyre_realm_of_node(node));
    else
        gyre_keep(node, GYRE_KEPT_DOCUMENT, document);
    return node;
}

static gyre_node *new_node(gyre_document *document, const gyre_js_interface *interface,
                           gyre_node_type type) {
    return gyre_node_init(gyre_js_create(gyre_realm_of_node(&document->node), interface), document,
                          type);
}

gyre_node *gyre_new_data_node(gyre_document *document, gyre_node_type type, const char *bytes,
                              size_t length) {
    gyre_node *node = new_node(document,
                               type == GYRE_TEXT_NODE ? &gyre_idl_Text
                               : type == GYRE_COMMENT ? &gyre_idl_Comment
                                                      : &gyre_idl_ProcessingInstruction,
                               type);
    gyre_text_add(&node->data, bytes, length);
    return node;
}

gyre_node *gyre_new_fragment(gyre_document *document) {
    return new_node(document, &gyre_idl_DocumentFragment, GYRE_FRAGMENT);
}

gyre_node *gyre_new_doctype(gyre_document *document, const char *name, const char *public_id,
                            const char *system_id) {
    gyre_node *node = new_node(document, &gyre_idl_DocumentType, GYRE_DOCTYPE);
    node->name = gyre_plain_name(gyre_realm_of_node(node), name);
    gyre_set_attribute(node, "public", public_id);
    gyre_set_attribute(node, "system", system_id);
    return node;
}

/* #clone-a-single-node */
static gyre_node *clone_one(gyre_node *node, gyre_document *document) {
    gyre_node *copy;
    if (node->type == GYRE_DOCUMENT) {
        gyre_document *made = gyre_new_document(
            gyre_realm_of_node(node), node->target.object.interface, node->document->content_type);
        gyre_text_assign(&made->url, node->document->url.bytes, node->document->url.length);
        made->mode = node->document->mode;
        return &made->node;
    }
    if (node->type == GYRE_ELEMENT)
        copy = gyre_create_element(document, node->name, node->custom ? node->custom->is : NULL,
                                   GYRE_CONSTRUCT_SOON);
    else
        copy = new_node(document, node->target.object.interface, node->type);
    const gyre_text *data = node->type == GYRE_ATTR ? gyre_attr_text(node) : &node->data;
    copy->name = node->name;
    if (data->length) gyre_text_add(&copy->data, data->bytes, data->length);
    GYRE_EACH (gyre_attribute, each, &node->attributes)
        gyre_put_attribute(copy, each->name, gyre_text_string(&each->value), each->value.length);
    if (node->kind && node->kind->cloned) node->kind->cloned(copy, node);
    return copy;
}

static void clone_shadow_later(gyre_nodes *pairs, gyre_node *node, gyre_node *copy) {
    const gyre_shadow_root *root = (gyre_shadow_root *)node->shadow;
    if (!root || !root->is_clonable || !gyre_attach_shadow(copy, root)) return;
    gyre_nodes_add(pairs, node->shadow);
    gyre_nodes_add(pairs, copy->shadow);
}

static void clone_content_later(gyre_nodes *pairs, gyre_node *node, gyre_node *copy) {
    clone_shadow_later(pairs, node, copy);
    if (!gyre_template_content(node)) return;
    gyre_nodes_add(pairs, gyre_template_content(node));
    gyre_nodes_add(pairs, gyre_template_content(copy));
}

gyre_node *gyre_clone_node(gyre_node *node, gyre_document *document, bool deep) {
    gyre_node *result = clone_one(node, document);
    GYRE_NODES(pairs); /* Each root, then its copy. */
    if (deep) {
        gyre_nodes_add(&pairs, node);
        gyre_nodes_add(&pairs, result);
    }
    (deep ? clone_content_later : clone_shadow_later)(&pairs, node, result);
    for (size_t i = 0; i < pairs.count; i += 2) {
        gyre_node *root = pairs.items[i], *original = root, *copy = pairs.items[i + 1];
        GYRE_EACH_DESCENDANT (each, root) {
            for (; original != each->parent; original = original->parent) copy = copy->parent;
            gyre_append_new(copy, clone_one(each, copy->document));
            original = each;
            copy = copy->last;
            clone_content_later(&pairs, original, copy);
        }
    }
    return result;
}

JSValue *gyre_slot_of(gyre_node *node, gyre_slot slot) {
    if (!node->slots)
        node->slots = gyre_allocate(node->data.allocator, GYRE_SLOTS * sizeof(JSValue));
    return &node->slots[slot];
}

/* Text */

void gyre_add_text_content(gyre_text *out, const gyre_node *node) {
    GYRE_EACH_DESCENDANT (each, node)
        if (each->type == GYRE_TEXT_NODE)
            gyre_text_add(out, gyre_text_string(&each->data), each->data.length);
}

void gyre_add_child_text(gyre_text *out, const gyre_node *node) {
    GYRE_EACH_CHILD (each, node)
        if (each->type == GYRE_TEXT_NODE)
            gyre_text_add(out, gyre_text_string(&each->data), each->data.length);
}

void gyre_set_text_content(gyre_node *node, const char *bytes, size_t length) {
    gyre_blur_before_removal(node, true);
    GYRE_OWNED gyre_node *text =
        length ? gyre_new_data_node(node->document, GYRE_TEXT_NODE, bytes, length) : NULL;
    gyre_replace_all(text, node);
}

static bool is_container(const gyre_node *node) {
    return node->type == GYRE_ELEMENT || node->type == GYRE_FRAGMENT;
}

/* With `own_only`, these are nodeValue. */
JSValue gyre_text_content_get(JSContext *ctx, gyre_node *node, int own_only) {
    if (node->type == GYRE_ATTR) return gyre_text_value(ctx, gyre_attr_text(node));
    if (gyre_has_data(node)) return gyre_text_value(ctx, &node->data);
    if (own_only || !is_container(node)) return JS_NULL;
    GYRE_TEXT(text);
    gyre_add_text_content(&text, node);
    return gyre_text_value(ctx, &text);
}

JSValue gyre_text_content_set(JSContext *ctx, gyre_node *node, JSValueConst value, int own_only) {
    GYRE_STRING_OR_EMPTY(text, JS_IsUndefined(value) ? JS_NULL : value);
    if (node->type == GYRE_ATTR)
        gyre_attr_set_text(node, text.bytes, text.length);
    else if (gyre_has_data(node))
        gyre_replace_data(node, 0, SIZE_MAX, text.bytes, text.length);
    else if (!own_only && is_container(node))
        gyre_set_text_content(node, text.bytes, text.length);
    return JS_UNDEFINED;
}

JSValue gyre_text_set(JSContext *ctx, gyre_node *element, JSValueConst value) {
    GYRE_STRING(text, value);
    gyre_set_text_content(element, text.bytes, text.length);
    return JS_UNDEFINED;
}

/* The interface */

enum { TYPE, BASE_URI, CONNECTED, OWNER, PARENT, PARENT_ELEMENT, FIRST, LAST, PREVIOUS, NEXT };

static JSValue get(JSContext *ctx, gyre_node *node, int which) {
    switch (which) {
    case TYPE: return JS_NewInt32(ctx, node->type);
    case BASE_URI: return JS_NewString(ctx, gyre_base_url_of(node->document));
    case CONNECTED: return JS_NewBool(ctx, node->connected);
    case OWNER: return gyre_web_wrap(node->type == GYRE_DOCUMENT ? NULL : node->document);
    case PARENT: return gyre_web_wrap(node->parent);
    case PARENT_ELEMENT:
        return gyre_web_wrap(node->parent && node->parent->kind ? node->parent : NULL);
    case FIRST: return gyre_web_wrap(node->first);
    case LAST: return gyre_web_wrap(node->last);
    case PREVIOUS: return gyre_web_wrap(node->previous);
    default: return gyre_web_wrap(node->next);
    }
}

enum { ROOT, HAS_CHILDREN, NORMALIZE, CLONE };

static JSValue act(JSContext *ctx, gyre_node *node, int argc, JSValueConst *argv, int which) {
    switch (which) {
    case ROOT: {
        int composed = argc ? gyre_js_boolean_member(ctx, argv[0], "composed") : 0;
        for (node = gyre_root_of(node); composed > 0 && node->in_shadow;)
            node = gyre_root_of(node->host);
        return composed < 0 ? JS_EXCEPTION : gyre_web_wrap(node);
    }
    case HAS_CHILDREN: return JS_NewBool(ctx, node->first != NULL);
    case NORMALIZE: gyre_normalize(node); return JS_UNDEFINED;
    default:
        if (gyre_is_shadow_root(node))
            return gyre_web_throw(ctx, "NotSupportedError", "A shadow root cannot be cloned.");
        return gyre_clone_node(node, node->document, argc && JS_ToBool(ctx, argv[0]))
            ->target.object.self;
    }
}

static bool same_text(const gyre_text *a, const gyre_text *b) {
    return a->length == b->length && !memcmp(gyre_text_string(a), gyre_text_string(b), a->length);
}

static bool equal_alone(const gyre_node *a, const gyre_node *b) {
    if (a->type != b->type || a->name.local != b->name.local || a->name.ns != b->name.ns ||
        a->child_count != b->child_count || a->attributes.count != b->attributes.count)
        return false;
    if (a->type == GYRE_ATTR) return same_text(gyre_attr_text(a), gyre_attr_text(b));
    GYRE_EACH (gyre_attribute, each, &a->attributes) {
        const gyre_attribute *other = gyre_find_attribute(b, each->name.ns, each->name.local);
        if (!other || !same_text(&each->value, &other->value)) return false;
    }
    return a->name.qualified == b->name.qualified && same_text(&a->data, &b->data);
}

static bool equal(gyre_node *root, const gyre_node *other) {
    GYRE_EACH_INCLUSIVE (each, root) {
        if (!other || !equal_alone(each, other)) return false;
        other = gyre_following(other, NULL);
    }
    return true;
}

enum { APART = 1, BEFORE = 2, AFTER = 4, CONTAINS = 8, CONTAINED = 16, ARBITRARY = 32 };

/* #dom-node-comparedocumentposition */
static int position(gyre_node *node, gyre_node *other) {
    if (node == other) return 0;
    gyre_node *a = node->type == GYRE_ATTR && node->host ? node->host : node;
    gyre_node *b = other->type == GYRE_ATTR && other->host ? other->host : other;
    if (a == b && a != node && b != other)
        return ARBITRARY | (gyre_find_attribute(a, other->name.ns, other->name.local) <
                                    gyre_find_attribute(a, node->name.ns, node->name.local)
                                ? BEFORE
                                : AFTER);
    gyre_node *root = gyre_root_of(a), *other_root = gyre_root_of(b);
    if (root != other_root) {
        /* Any consistent order will do, and addresses would not replay. */
        gyre_forest *forest = node->document->forest;
        if (!root->rank) root->rank = ++forest->ranks;
        if (!other_root->rank) other_root->rank = ++forest->ranks;
        return APART | ARBITRARY | (other_root->rank < root->rank ? BEFORE : AFTER);
    }
    if (b == other && gyre_contains(b, a)) return CONTAINS | BEFORE;
    if (a == node && gyre_contains(a, b)) return CONTAINED | AFTER;
    return gyre_precedes(b, a) ? BEFORE : AFTER;
}

enum { IS_EQUAL, IS_SAME, HOLDS, POSITION };

static JSValue compare(JSContext *ctx, gyre_node *node, int argc, JSValueConst *argv, int which) {
    gyre_node *other = gyre_js_struct(ctx, argv[0]);
    if (!other) return JS_FALSE;
    if (which == POSITION) return JS_NewInt32(ctx, position(node, other));
    return JS_NewBool(ctx, which == IS_SAME ? node == other
                           : which == HOLDS ? gyre_contains(node, other)
                                            : equal(node, other));
}

enum { APPEND, INSERT, REPLACE, REMOVE };

static JSValue change(JSContext *ctx, gyre_node *parent, int argc, JSValueConst *argv, int which) {
    gyre_node *node = gyre_js_struct(ctx, argv[0]);
    gyre_node *child = which == INSERT || which == REPLACE ? gyre_js_struct(ctx, argv[1]) : NULL;
    if (which != REMOVE || node->parent == parent) gyre_blur_before_removal(node, false);
    if (which == REPLACE) gyre_blur_before_removal(child, false);
    if (which == REPLACE)
        return gyre_replace(ctx, child, node, parent) ? gyre_web_wrap(child) : JS_EXCEPTION;
    if (which != REMOVE)
        return gyre_pre_insert(ctx, node, parent, child) ? gyre_web_wrap(node) : JS_EXCEPTION;
    if (node->parent != parent)
        return gyre_web_throw(ctx, "NotFoundError",
                              "The node to be removed is not a child of this node.");
    gyre_remove(node);
    return gyre_web_wrap(node);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const gyre_node *node = object;
    for (size_t i = 0; i < GYRE_COUNT(node->kept); i++) gyre_js_visit(visitor, node->kept[i]);
    for (size_t i = 0; node->slots && i < GYRE_SLOTS; i++) gyre_js_visit(visitor, node->slots[i]);
    if (node->custom) gyre_custom_visit(node->custom, visitor);
    GYRE_EACH (gyre_attribute, each, &node->attributes) gyre_js_visit(visitor, each->node);
    GYRE_EACH (gyre_registration, each, &node->registrations) {
        gyre_js_visit(visitor, each->observer);
        gyre_js_visit(visitor, each->filter);
    }
}

static void finalize(void *object) {
    gyre_node *node = object;
    gyre_allocator *allocator = node->data.allocator;
    GYRE_EACH (gyre_attribute, each, &node->attributes) gyre_text_free(&each->value);
    GYRE_VECTOR_FREE(allocator, &node->attributes);
    GYRE_VECTOR_FREE(allocator, &node->registrations);
    gyre_text_free(&node->data);
    if (node->custom) gyre_custom_free(node->custom, allocator);
    gyre_release(allocator, node->slots);
    gyre_release(allocator, node->box);
}

GYRE_INTERFACE(Node,
    .size = sizeof(gyre_node), .visit = visit, .finalize = finalize, GYRE_SHOWS_NOTHING,
    lookupPrefix = refused(GYRE_NO_XML),
    lookupNamespaceURI = refused(GYRE_NO_XML),
    isDefaultNamespace = refused(GYRE_NO_XML),
    exact(
        nodeType = get(TYPE),
        nodeName = gyre_name_part_get(GYRE_NODE_NAME),
        baseURI = get(BASE_URI),
        isConnected = get(CONNECTED),
        ownerDocument = get(OWNER),
        parentNode = get(PARENT),
        parentElement = get(PARENT_ELEMENT),
        childNodes = gyre_children_get(GYRE_SLOT_CHILD_NODES),
        firstChild = get(FIRST),
        lastChild = get(LAST),
        previousSibling = get(PREVIOUS),
        nextSibling = get(NEXT),
        nodeValue = {gyre_text_content_get(true), gyre_text_content_set(true)},
        textContent = {gyre_text_content_get(false), gyre_text_content_set(false)},
        getRootNode = act(ROOT),
        hasChildNodes = act(HAS_CHILDREN),
        normalize = act(NORMALIZE),
        cloneNode = act(CLONE),
        isEqualNode = compare(IS_EQUAL),
        isSameNode = compare(IS_SAME),
        contains = compare(HOLDS),
        compareDocumentPosition = compare(POSITION),
        appendChild = change(APPEND),
        insertBefore = change(INSERT),
        replaceChild = change(REPLACE),
        removeChild = change(REMOVE)));
