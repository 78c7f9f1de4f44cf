/* DOM, #interface-element, with HTML's ways to read and write its markup. */
#include "dom/css/layout.h"
#include "dom/html/elements.h"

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
    GYRE_REQUIRE("Element", 1 + with_ns);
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

static JSValue use_attribute(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                             int how) {
    GYRE_THIS_ELEMENT(element);
    gyre_attribute *found;
    if (!gyre_attribute_argument(ctx, element, argc, argv, how & WITH_NS, &found))
        return JS_EXCEPTION;
    if (how & HAS) return JS_NewBool(ctx, found != NULL);
    if (!(how & REMOVE)) return found ? gyre_text_value(ctx, &found->value) : JS_NULL;
    gyre_drop_attribute(element, found);
    return JS_UNDEFINED;
}

static JSValue set_attribute(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                             int toggles) {
    GYRE_THIS_ELEMENT(element);
    GYRE_REQUIRE(toggles ? "toggleAttribute" : "setAttribute", 2 - toggles);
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

static JSValue set_attribute_ns(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    GYRE_THIS_ELEMENT(element);
    GYRE_REQUIRE("setAttributeNS", 3);
    gyre_qname name;
    if (!gyre_to_qname(ctx, argv[0], argv[1], false, &name)) return JS_EXCEPTION;
    GYRE_STRING(value, argv[2]);
    gyre_put_attribute(element, name, value.bytes, value.length);
    return JS_UNDEFINED;
}

static JSValue list_attributes(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                               int only_whether) {
    GYRE_THIS_ELEMENT(element);
    if (only_whether) return JS_NewBool(ctx, element->attributes.count > 0);
    JSValue names = JS_NewArray(ctx);
    for (uint32_t i = 0; i < element->attributes.count; i++)
        JS_DefinePropertyValueUint32(ctx, names, i,
                                     JS_NewString(ctx, element->attributes.items[i].name.qualified),
                                     JS_PROP_C_W_E);
    return names;
}

/* Markup */

static JSValue get_markup(JSContext *ctx, JSValueConst self, int what) {
    GYRE_THIS_ELEMENT(element);
    GYRE_TEXT(html);
    gyre_serialize(&html, element, what);
    return gyre_text_value(ctx, &html);
}

static JSValue has_no_element_parent(JSContext *ctx) {
    return gyre_web_throw(ctx, "NoModificationAllowedError", "The element has no parent element.");
}

static JSValue set_markup(JSContext *ctx, JSValueConst self, JSValueConst value, int what) {
    GYRE_THIS_ELEMENT(element);
    GYRE_VALUE(html, JS_IsNull(value) ? JS_NewString(ctx, "") : JS_ToString(ctx, value));
    if (JS_IsException(html.value)) return JS_EXCEPTION;
    gyre_blur_before_removal(element, what == GYRE_INNER);
    gyre_node *context = what == GYRE_INNER ? element : element->parent;
    if (!context) return JS_UNDEFINED;
    if (context->type == GYRE_DOCUMENT) return has_no_element_parent(ctx);
    GYRE_OWNED gyre_node *fragment = gyre_parse_fragment(context, html.value, false);
    if (!fragment) return JS_EXCEPTION;
    if (what == GYRE_OUTER)
        return gyre_replace(ctx, element, fragment, context) ? JS_UNDEFINED : JS_EXCEPTION;
    gyre_node *content = gyre_template_content(element);
    gyre_replace_all(fragment, content ? content : element);
    return JS_UNDEFINED;
}

enum { AN_ELEMENT, SOME_TEXT, SOME_HTML };

/* DOM, #insert-adjacent */
static JSValue insert_adjacent(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                               int what) {
    static const char *const places[] = {"beforebegin", "afterend", "afterbegin", "beforeend"};
    GYRE_THIS_ELEMENT(element);
    GYRE_REQUIRE("insertAdjacent", 2);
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
        node = gyre_web_hold(gyre_js_as(ctx, argv[1], &gyre_element_interface));
        if (!node) return JS_ThrowTypeError(ctx, "The argument is not of type 'Element'.");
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

static JSValue get_shadow_root(JSContext *ctx, JSValueConst self, int magic) {
    return JS_NULL;
}

static const JSCFunctionListEntry members[] = {
    GYRE_JS_READONLY("namespaceURI", gyre_name_part_get, GYRE_NAMESPACE),
    GYRE_JS_READONLY("prefix", gyre_name_part_get, GYRE_PREFIX),
    GYRE_JS_READONLY("localName", gyre_name_part_get, GYRE_LOCAL_NAME),
    GYRE_JS_READONLY("tagName", gyre_name_part_get, GYRE_NODE_NAME),
    GYRE_REFLECT(id),
    GYRE_REFLECT(className),
    GYRE_REFLECT(slot),
    GYRE_REFLECT(role),
    GYRE_REFLECT(ariaChecked),
    GYRE_REFLECT(ariaDisabled),
    GYRE_REFLECT(ariaExpanded),
    GYRE_REFLECT(ariaHidden),
    GYRE_REFLECT(ariaLabel),
    GYRE_REFLECT(ariaSelected),
    GYRE_JS_ATTRIBUTE("classList", gyre_tokens_get, gyre_tokens_set, GYRE_SLOT_CLASS_LIST),
    GYRE_JS_READONLY("attributes", gyre_attributes_get, 0),
    GYRE_JS_READONLY("shadowRoot", get_shadow_root, 0),
    GYRE_JS_ATTRIBUTE("innerHTML", get_markup, set_markup, GYRE_INNER),
    GYRE_JS_ATTRIBUTE("outerHTML", get_markup, set_markup, GYRE_OUTER),
    GYRE_JS_METHOD_MAGIC("hasAttributes", 0, list_attributes, true),
    GYRE_JS_METHOD_MAGIC("getAttributeNames", 0, list_attributes, false),
    GYRE_JS_METHOD_MAGIC("getAttribute", 1, use_attribute, GET),
    GYRE_JS_METHOD_MAGIC("getAttributeNS", 2, use_attribute, GET | WITH_NS),
    GYRE_JS_METHOD_MAGIC("hasAttribute", 1, use_attribute, HAS),
    GYRE_JS_METHOD_MAGIC("hasAttributeNS", 2, use_attribute, HAS | WITH_NS),
    GYRE_JS_METHOD_MAGIC("removeAttribute", 1, use_attribute, REMOVE),
    GYRE_JS_METHOD_MAGIC("removeAttributeNS", 2, use_attribute, REMOVE | WITH_NS),
    GYRE_JS_METHOD_MAGIC("setAttribute", 2, set_attribute, false),
    GYRE_JS_METHOD_MAGIC("toggleAttribute", 1, set_attribute, true),
    GYRE_JS_METHOD("setAttributeNS", 3, set_attribute_ns),
    GYRE_JS_METHOD_MAGIC("getAttributeNode", 1, gyre_get_attribute_node, false),
    GYRE_JS_METHOD_MAGIC("getAttributeNodeNS", 2, gyre_get_attribute_node, true),
    GYRE_JS_METHOD("setAttributeNode", 1, gyre_set_attribute_node),
    GYRE_JS_METHOD("setAttributeNodeNS", 1, gyre_set_attribute_node),
    GYRE_JS_METHOD("removeAttributeNode", 1, gyre_remove_attribute_node),
    GYRE_JS_METHOD_MAGIC("closest", 1, gyre_query, GYRE_QUERY_CLOSEST),
    GYRE_JS_METHOD_MAGIC("matches", 1, gyre_query, GYRE_QUERY_MATCHES),
    GYRE_JS_METHOD_MAGIC("webkitMatchesSelector", 1, gyre_query, GYRE_QUERY_MATCHES),
    GYRE_JS_METHOD_MAGIC("insertAdjacentElement", 2, insert_adjacent, AN_ELEMENT),
    GYRE_JS_METHOD_MAGIC("insertAdjacentText", 2, insert_adjacent, SOME_TEXT),
    GYRE_JS_METHOD_MAGIC("insertAdjacentHTML", 2, insert_adjacent, SOME_HTML),
    GYRE_SEARCH_MEMBERS,
    GYRE_PARENT_NODE_MEMBERS,
    GYRE_CHILD_NODE_MEMBERS,
    GYRE_SIBLING_MEMBERS,
    GYRE_ELEMENT_GEOMETRY_MEMBERS,
    GYRE_REFUSED_METHOD(attachShadow),
    GYRE_REFUSED_METHOD(animate),
    GYRE_REFUSED_METHOD(getAnimations),
    GYRE_REFUSED_METHOD(requestFullscreen),
};

const gyre_js_interface gyre_element_interface = {
    .name = "Element",
    .parent = &gyre_node_interface,
    GYRE_JS_MEMBERS(members),
    .extend = gyre_define_unscopables,
    GYRE_SHOWS("outerHTML"),
};
