/* DOM, #interface-element, with HTML's ways to read and write its markup. */
#include "dom/css/layout.h"
#include "dom/html/elements.h"
#include "dom/tree/reactions.h"
#include "dom/tree/shadows.h"

void gyre_view_visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((gyre_view *)object)->kept);
}

gyre_view *gyre_new_view(gyre_node *element, const gyre_js_interface *interface) {
    gyre_view *view = gyre_js_create(gyre_realm_of_node(element), interface);
    view->element = element;
    view->kept = gyre_web_wrap(element);
    return view;
}

JSValue gyre_view_of(gyre_node *element, gyre_slot slot, const gyre_js_interface *interface,
                     const char *attribute) {
    JSValue *kept = gyre_slot_of(element, slot);
    if (!JS_IsObject(*kept)) {
        gyre_view *view = gyre_new_view(element, interface);
        view->attribute = attribute;
        *kept = view->object.self;
    }
    return JS_DupValue(gyre_realm_of_node(element), *kept);
}

/* Attributes */

static JSValue find_argument(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                             bool with_ns, gyre_attribute **found) {
    if (!with_ns) {
        GYRE_STRING(name, argv[0]);
        *found = gyre_find_qualified(element, name.bytes);
        return JS_UNDEFINED;
    }
    GYRE_STRING_OR_EMPTY(ns, JS_IsUndefined(argv[0]) ? JS_NULL : argv[0]);
    GYRE_STRING(local, argv[1]);
    *found = gyre_find_attribute(element, ns.length ? ns.bytes : NULL, local.bytes);
    return JS_UNDEFINED;
}

bool gyre_attribute_argument(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                             bool with_ns, gyre_attribute **found) {
    *found = NULL;
    return !JS_IsException(find_argument(ctx, element, argc, argv, with_ns, found));
}

enum { WITH_NS = 1, GET = 0, HAS = 2, REMOVE = 4 };

static JSValue use_attribute(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                             int how) {
    gyre_attribute *found;
    if (!gyre_attribute_argument(ctx, element, argc, argv, how & WITH_NS, &found))
        return JS_EXCEPTION;
    if (how & HAS) return JS_NewBool(ctx, found != NULL);
    if (!(how & REMOVE)) return found ? gyre_text_value(ctx, &found->value) : JS_NULL;
    gyre_drop_attribute(element, found);
    return JS_UNDEFINED;
}

static JSValue set_attribute(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                             int toggles) {
    GYRE_STRING(name, argv[0]);
    GYRE_STRING(value, toggles ? JS_NULL : argv[1]);
    if (!gyre_is_valid_name(name.bytes, name.length, false))
        return gyre_web_throw(ctx, "InvalidCharacterError", "'%s' is not a valid attribute name.",
                              name.bytes);
    gyre_attribute *found = gyre_find_qualified(element, name.bytes);
    JSValueConst force = gyre_js_argument(argc, argv, 1);
    bool wanted = !toggles || (JS_IsUndefined(force) ? !found : JS_ToBool(ctx, force));
    if (!wanted) {
        gyre_drop_attribute(element, found);
    } else if (!found) {
        GYRE_TEXT(folded);
        (gyre_ignores_case(element) ? gyre_add_lower : gyre_text_add)(&folded, name.bytes,
                                                                      name.length);
        gyre_put_attribute(element, gyre_plain_name(ctx, folded.bytes), value.bytes,
                           toggles ? 0 : value.length);
    } else if (!toggles) {
        gyre_put_attribute(element, found->name, value.bytes, value.length);
    }
    return toggles ? JS_NewBool(ctx, wanted) : JS_UNDEFINED;
}

static JSValue set_attribute_ns(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv) {
    gyre_qname name;
    if (!gyre_to_qname(ctx, argv[0], argv[1], false, &name)) return JS_EXCEPTION;
    GYRE_STRING(value, argv[2]);
    gyre_put_attribute(element, name, value.bytes, value.length);
    return JS_UNDEFINED;
}

static JSValue list_attributes(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                               int only_whether) {
    if (only_whether) return JS_NewBool(ctx, element->attributes.count > 0);
    JSValue names = JS_NewArray(ctx);
    for (uint32_t i = 0; i < element->attributes.count; i++)
        JS_DefinePropertyValueUint32(ctx, names, i,
                                     JS_NewString(ctx, element->attributes.items[i].name.qualified),
                                     JS_PROP_C_W_E);
    return names;
}

/* Markup */

JSValue gyre_markup_get(JSContext *ctx, gyre_node *element, int what) {
    GYRE_TEXT(html);
    gyre_serialize(&html, element, what);
    return gyre_text_value(ctx, &html);
}

static JSValue has_no_element_parent(JSContext *ctx) {
    return gyre_web_throw(ctx, "NoModificationAllowedError", "The element has no parent element.");
}

static bool has_disconnection_steps(gyre_node *root) {
    GYRE_EACH_DEEPLY(each, root)
    if (each != root && gyre_is_custom(each) &&
        JS_IsObject(each->custom->definition->callbacks[GYRE_DISCONNECTED]))
        return true;
    return false;
}

JSValue gyre_markup_set(JSContext *ctx, gyre_node *element, JSValueConst value, int what) {
    GYRE_VALUE(html, JS_IsNull(value) ? JS_NewString(ctx, "") : JS_ToString(ctx, value));
    if (JS_IsException(html.value)) return JS_EXCEPTION;
    gyre_blur_before_removal(element, what == GYRE_INNER);
    gyre_node *context = what == GYRE_INNER ? element : element->parent;
    if (!context) return JS_UNDEFINED;
    if (context->type == GYRE_DOCUMENT) return has_no_element_parent(ctx);
    const gyre_nodes *reacting = &element->document->forest->element_queues;
    size_t before = reacting->count;
    GYRE_OWNED gyre_node *fragment = gyre_parse_fragment(context, html.value, false);
    if (!fragment) return JS_EXCEPTION;
    if (reacting->count > before && element->connected && what == GYRE_INNER &&
        has_disconnection_steps(element))
        gyre_js_sample(
            ctx, "whether innerHTML disconnects the old custom elements first, as in Firefox");
    if (what == GYRE_OUTER)
        return gyre_replace(ctx, element, fragment, context) ? JS_UNDEFINED : JS_EXCEPTION;
    gyre_node *content = gyre_template_content(element);
    gyre_replace_all(fragment, content ? content : element);
    return JS_UNDEFINED;
}

enum { AN_ELEMENT, SOME_TEXT, SOME_HTML };

/* DOM, #insert-adjacent */
static JSValue insert_adjacent(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                               int what) {
    static const char *const places[] = {"beforebegin", "afterend", "afterbegin", "beforeend"};
    GYRE_STRING(where, argv[0]);
    GYRE_VALUE(text, JS_ToString(ctx, what == AN_ELEMENT ? JS_NULL : argv[1]));
    if (JS_IsException(text.value)) return JS_EXCEPTION;
    size_t place = 0;
    while (place < GYRE_COUNT(places) && strcasecmp(places[place], where.bytes) != 0) place++;
    if (place == GYRE_COUNT(places))
        return gyre_web_throw(ctx, "SyntaxError", "'%s' is not a position.", where.bytes);
    gyre_node *parent = place < 2 ? element->parent : element;
    if (what == SOME_HTML && (!parent || parent->type == GYRE_DOCUMENT))
        return has_no_element_parent(ctx);
    GYRE_OWNED gyre_node *node = NULL;
    if (what == AN_ELEMENT) {
        node = gyre_web_hold(gyre_js_as(ctx, argv[1], &gyre_idl_Element));
    } else if (what == SOME_HTML) {
        node = gyre_parse_fragment(gyre_is(parent, "html") ? &parent->document->node : parent,
                                   text.value, false);
    } else {
        GYRE_STRING(data, text.value);
        node = gyre_new_data_node(element->document, GYRE_TEXT_NODE, data.bytes, data.length);
    }
    gyre_node *const before[] = {element, element->next, element->first, NULL};
    if (!node || (parent && !gyre_pre_insert(ctx, node, parent, before[place])))
        return JS_EXCEPTION;
    return what == AN_ELEMENT ? gyre_web_wrap(parent ? node : NULL) : JS_UNDEFINED;
}

GYRE_INTERFACE(Element,
    .extend = gyre_define_unscopables, GYRE_SHOWS("outerHTML"),
    ElementSearch, ParentNode, ChildNode, NonDocumentTypeChildNode,
    animate = refused(GYRE_NO_CSS),
    getAnimations = refused(GYRE_NO_CSS),
    requestFullscreen = refused("there is no screen"),
    exact(
        namespaceURI = gyre_name_part_get(GYRE_NAMESPACE),
        prefix = gyre_name_part_get(GYRE_PREFIX),
        localName = gyre_name_part_get(GYRE_LOCAL_NAME),
        tagName = gyre_name_part_get(GYRE_NODE_NAME),
        id = Reflect,
        className = Reflect("class"),
        slot = Reflect,
        role, ariaChecked, ariaDisabled, ariaExpanded, ariaHidden, ariaLabel, ariaSelected,
        classList = {gyre_tokens_get(GYRE_SLOT_CLASS_LIST), gyre_tokens_set(GYRE_SLOT_CLASS_LIST)},
        attributes = gyre_attributes_get,
        attachShadow = gyre_attach_shadow_method,
        shadowRoot = gyre_shadow_root_get,
        assignedSlot = gyre_assigned_slot_get,
        innerHTML = {gyre_markup_get(GYRE_INNER), gyre_markup_set(GYRE_INNER)},
        outerHTML = {gyre_markup_get(GYRE_OUTER), gyre_markup_set(GYRE_OUTER)},
        hasAttributes = list_attributes(true),
        getAttributeNames = list_attributes(false),
        getAttribute = use_attribute(GET),
        getAttributeNS = use_attribute(GET | WITH_NS),
        hasAttribute = use_attribute(HAS),
        hasAttributeNS = use_attribute(HAS | WITH_NS),
        removeAttribute = use_attribute(REMOVE),
        removeAttributeNS = use_attribute(REMOVE | WITH_NS),
        setAttribute = set_attribute(false),
        toggleAttribute = set_attribute(true),
        setAttributeNS = set_attribute_ns,
        getAttributeNode = gyre_get_attribute_node(false),
        getAttributeNodeNS = gyre_get_attribute_node(true),
        setAttributeNode = gyre_set_attribute_node,
        setAttributeNodeNS = gyre_set_attribute_node,
        removeAttributeNode = gyre_remove_attribute_node,
        closest = gyre_query(GYRE_QUERY_CLOSEST),
        matches = gyre_query(GYRE_QUERY_MATCHES),
        webkitMatchesSelector = gyre_query(GYRE_QUERY_MATCHES),
        insertAdjacentElement = insert_adjacent(AN_ELEMENT),
        insertAdjacentText = insert_adjacent(SOME_TEXT),
        insertAdjacentHTML = insert_adjacent(SOME_HTML),
        clientLeft = gyre_geometry_get(GYRE_CLIENT_PLACE + GYRE_X),
        clientTop = gyre_geometry_get(GYRE_CLIENT_PLACE + GYRE_Y),
        clientWidth = gyre_geometry_get(GYRE_CLIENT_SIZE + GYRE_X),
        clientHeight = gyre_geometry_get(GYRE_CLIENT_SIZE + GYRE_Y),
        scrollLeft = {gyre_geometry_get(GYRE_SCROLL_PLACE + GYRE_X), gyre_geometry_set(GYRE_SCROLL_PLACE + GYRE_X)},
        scrollTop = {gyre_geometry_get(GYRE_SCROLL_PLACE + GYRE_Y), gyre_geometry_set(GYRE_SCROLL_PLACE + GYRE_Y)},
        scrollWidth = gyre_geometry_get(GYRE_SCROLL_SIZE + GYRE_X),
        scrollHeight = gyre_geometry_get(GYRE_SCROLL_SIZE + GYRE_Y),
        scroll = gyre_scroll_method(false),
        scrollTo = gyre_scroll_method(false),
        scrollBy = gyre_scroll_method(true),
        scrollIntoView = gyre_scroll_into_view,
        getBoundingClientRect = gyre_get_client_rect(false),
        getClientRects = gyre_get_client_rect(true)),
    inert(aria*, part, elementTiming, onfullscreen*));
