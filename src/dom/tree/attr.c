/* DOM, #interface-attr and #interface-namednodemap */
#include "dom/tree/element_parts.h"

gyre_node *gyre_new_attr(gyre_document *document, gyre_qname name) {
    gyre_node *attr = gyre_js_create(gyre_realm_of_node(&document->node), &gyre_idl_Attr);
    gyre_node_init(attr, document, GYRE_ATTR)->name = name;
    return attr;
}

const gyre_text *gyre_attr_text(const gyre_node *attr) {
    return attr->host ? &gyre_find_attribute(attr->host, attr->name.ns, attr->name.local)->value
                      : &attr->data;
}

void gyre_attr_set_text(gyre_node *attr, const char *bytes, size_t length) {
    if (attr->host)
        gyre_put_attribute(attr->host, attr->name, bytes, length);
    else
        gyre_text_assign(&attr->data, bytes, length);
}

static void set_owner(gyre_node *attr, gyre_node *element) {
    attr->host = element;
    gyre_keep(attr, GYRE_KEPT_ABOVE, element);
}

static JSValue node_of(gyre_node *element, gyre_attribute *attribute) {
    if (!attribute) return JS_NULL;
    if (!JS_IsObject(attribute->node)) {
        gyre_node *attr = gyre_new_attr(element->document, attribute->name);
        set_owner(attr, element);
        attribute->node = attr->target.object.self;
    }
    return JS_DupValue(gyre_realm_of_node(element), attribute->node);
}

JSValue gyre_name_part_get(JSContext *ctx, gyre_node *node, int part) {
    static const char *const unnamed[] = {[GYRE_TEXT_NODE] = "#text",
                                          [GYRE_COMMENT] = "#comment",
                                          [GYRE_DOCUMENT] = "#document",
                                          [GYRE_FRAGMENT] = "#document-fragment"};
    gyre_qname name = node->name;
    if (part == GYRE_NAMESPACE) return gyre_nullable_string(ctx, name.ns);
    if (part == GYRE_LOCAL_NAME) return gyre_nullable_string(ctx, name.local);
    if (part == GYRE_PREFIX)
        return name.local == name.qualified
                   ? JS_NULL
                   : JS_NewStringLen(ctx, name.qualified, strcspn(name.qualified, ":"));
    if (!name.qualified) return gyre_nullable_string(ctx, unnamed[node->type]);
    if (!gyre_ignores_case(node)) return JS_NewString(ctx, name.qualified);
    GYRE_TEXT(upper);
    gyre_add_upper(&upper, name.qualified, strlen(name.qualified));
    return gyre_text_value(ctx, &upper);
}

static JSValue get_owner(JSContext *ctx, gyre_node *attr, int specified) {
    return specified ? JS_TRUE : gyre_web_wrap(attr->host);
}

static JSValue set_value(JSContext *ctx, gyre_node *attr, JSValueConst value) {
    GYRE_STRING(text, value);
    gyre_attr_set_text(attr, text.bytes, text.length);
    return JS_UNDEFINED;
}

GYRE_INTERFACE(Attr,
    GYRE_SHOWS("name", "value"),
    exact(
        namespaceURI = gyre_name_part_get(GYRE_NAMESPACE),
        prefix = gyre_name_part_get(GYRE_PREFIX),
        localName = gyre_name_part_get(GYRE_LOCAL_NAME),
        name = gyre_name_part_get(GYRE_NODE_NAME),
        value = {gyre_text_content_get(true), set_value},
        ownerElement = get_owner(false),
        specified = get_owner(true)));

/* An element and its NamedNodeMap share these methods. */
static gyre_node *element_of(gyre_js_object *object) {
    return object->interface == &gyre_idl_NamedNodeMap ? ((gyre_view *)object)->element
                                                       : (gyre_node *)object;
}

JSValue gyre_get_attribute_node(JSContext *ctx, gyre_js_object *object, int argc,
                                JSValueConst *argv, int with_ns) {
    gyre_node *element = element_of(object);
    gyre_attribute *found;
    return gyre_attribute_argument(ctx, element, argc, argv, with_ns, &found)
               ? node_of(element, found)
               : JS_EXCEPTION;
}

/* #concept-element-attributes-set */
JSValue gyre_set_attribute_node(JSContext *ctx, gyre_js_object *object, int argc,
                                JSValueConst *argv) {
    gyre_node *element = element_of(object);
    gyre_node *attr = gyre_js_as(ctx, argv[0], &gyre_idl_Attr);
    if (attr->host == element) return gyre_web_wrap(attr);
    if (attr->host) return gyre_web_throw(ctx, "InUseAttributeError", "It has an element.");
    gyre_attribute *attribute = gyre_find_attribute(element, attr->name.ns, attr->name.local);
    JSValue old = node_of(element, attribute);
    if (attribute) {
        gyre_node *replaced = gyre_js_as(ctx, old, NULL);
        gyre_text_assign(&replaced->data, gyre_text_string(&attribute->value),
                         attribute->value.length);
        set_owner(replaced, NULL);
        gyre_js_assign(ctx, &attribute->node, JS_NULL);
        attribute->name = attr->name;
    }
    gyre_adopt(attr, element->document);
    gyre_put_attribute(element, attr->name, gyre_text_string(&attr->data), attr->data.length);
    attribute = gyre_find_attribute(element, attr->name.ns, attr->name.local);
    if (attribute && !JS_IsObject(attribute->node) && !attr->host) {
        attribute->node = gyre_web_wrap(attr);
        set_owner(attr, element);
    }
    return old;
}

JSValue gyre_remove_attribute_node(JSContext *ctx, gyre_js_object *object, int argc,
                                   JSValueConst *argv) {
    gyre_node *element = element_of(object);
    gyre_node *attr = gyre_js_as(ctx, argv[0], &gyre_idl_Attr);
    if (!attr || attr->host != element)
        return gyre_web_throw(ctx, "NotFoundError", "The element has no such attribute.");
    gyre_drop_attribute(element, gyre_find_attribute(element, attr->name.ns, attr->name.local));
    return gyre_web_wrap(attr);
}

static JSValue remove_named(JSContext *ctx, gyre_js_object *object, int argc, JSValueConst *argv,
                            int with_ns) {
    GYRE_VALUE(attr, gyre_get_attribute_node(ctx, object, argc, argv, with_ns));
    if (JS_IsException(attr.value)) return JS_EXCEPTION;
    return gyre_remove_attribute_node(ctx, object, 1, &attr.value);
}

static uint32_t count(void *object) {
    return (uint32_t)((gyre_view *)object)->element->attributes.count;
}

static JSValue item(void *object, uint32_t index) {
    gyre_node *element = ((gyre_view *)object)->element;
    return index < count(object) ? node_of(element, &element->attributes.items[index])
                                 : JS_UNDEFINED;
}

static JSValue named(void *object, const char *name, size_t length) {
    gyre_node *element = ((gyre_view *)object)->element;
    gyre_attribute *found = gyre_find_qualified(element, name);
    return found && gyre_same(found->name.qualified, name) ? node_of(element, found) : JS_UNDEFINED;
}

GYRE_INTERFACE(NamedNodeMap,
    GYRE_VIEW, .properties = &(const gyre_js_properties){count, item, named},
    IndexedList,
    exact(
        getNamedItem = gyre_get_attribute_node(false),
        getNamedItemNS = gyre_get_attribute_node(true),
        setNamedItem = gyre_set_attribute_node,
        setNamedItemNS = gyre_set_attribute_node,
        removeNamedItem = remove_named(false),
        removeNamedItemNS = remove_named(true)));

JSValue gyre_attributes_get(JSContext *ctx, gyre_node *element) {
    return gyre_view_of(element, GYRE_SLOT_ATTRIBUTES, &gyre_idl_NamedNodeMap, NULL);
}
