/* Names, an element's list of attributes, and the index of IDs. */
#include "dom/tree/element_parts.h"
#include "dom/tree/reactions.h"
#include "dom/tree/shadows.h"
#include "js/bindings/lacking.h"
#include "js/refusals.h"

#include <ctype.h>

/* Names */

gyre_qname gyre_plain_name(JSContext *ctx, const char *name) {
    name = gyre_intern(ctx, name);
    return (gyre_qname){name, name, NULL};
}

gyre_qname gyre_prefixed_name(JSContext *ctx, const char *qualified, const char *ns) {
    const char *colon = strchr(qualified, ':');
    gyre_qname name = gyre_plain_name(ctx, qualified);
    if (colon) name.local = gyre_intern(ctx, colon + 1);
    name.ns = gyre_intern(ctx, ns);
    return name;
}

/* DOM, #valid-element-local-name and #valid-attribute-local-name */
bool gyre_is_valid_name(const char *name, size_t length, bool of_element) {
    if (!length ||
        strcspn(name, of_element ? GYRE_WHITESPACE "/>" : GYRE_WHITESPACE "/>=") < length)
        return false;
    if (!of_element || isalpha((unsigned char)*name)) return true;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)name[i];
        if (byte < 0x80 && !strchr(i ? "-.:_" : ":_", byte) && !(i && isalnum(byte))) return false;
    }
    return true;
}

static JSValue extract(JSContext *ctx, JSValueConst ns_value, JSValueConst name_value,
                       bool of_element, gyre_qname *out) {
    GYRE_STRING_OR_EMPTY(ns, JS_IsUndefined(ns_value) ? JS_NULL : ns_value);
    GYRE_STRING(name, name_value);
    const char *colon = strchr(name.bytes, ':'), *local = colon ? colon + 1 : name.bytes;
    size_t prefix = (size_t)(local - name.bytes);
    if (!gyre_is_valid_name(local, name.length - prefix, of_element) || prefix == 1 ||
        strcspn(name.bytes, GYRE_WHITESPACE "/>") < prefix)
        return gyre_web_throw(ctx, "InvalidCharacterError", "'%s' is not a valid name.",
                              name.bytes);
    *out = gyre_prefixed_name(ctx, name.bytes, ns.length ? ns.bytes : NULL);
    bool is_xmlns = gyre_same(name.bytes, "xmlns") || !strncmp(name.bytes, "xmlns:", 6);
    if ((colon && !out->ns) || (!strncmp(name.bytes, "xml:", 4) && out->ns != gyre_xml_ns) ||
        is_xmlns != (out->ns == gyre_xmlns_ns))
        return gyre_web_throw(ctx, "NamespaceError", "'%s' is not in that namespace.", name.bytes);
    return JS_UNDEFINED;
}

bool gyre_to_qname(JSContext *ctx, JSValueConst ns, JSValueConst name, bool of_element,
                   gyre_qname *out) {
    return !JS_IsException(extract(ctx, ns, name, of_element, out));
}

/* IDs */

/* The connected elements whose IDs have one hash. */
typedef struct {
    size_t count;
    gyre_node *first; /* NULL if it must be searched for. */
} id_entry;

static uint64_t bit_of(const char *name) {
    return (uint64_t)1 << gyre_hash(0, name, strlen(name)) % 64;
}

static void index_name(gyre_node *element) {
    const char *name = gyre_attribute_value(element, "name");
    if (name && gyre_is_any(element, GYRE_KNOWN_BY_NAME))
        element->document->name_bits |= bit_of(name);
}

bool gyre_may_have_name(const gyre_document *document, const char *name) {
    return document->name_bits & bit_of(name);
}

void gyre_index_id(gyre_node *element, int change) {
    if (change > 0) index_name(element);
    const char *id = gyre_attribute_value(element, "id");
    if (!id || !*id) return;
    gyre_allocator *allocator = element->data.allocator;
    uint64_t key = gyre_hash(0, id, strlen(id));
    id_entry *entry = gyre_map_get(&element->document->ids, key);
    if (!entry) {
        entry = gyre_allocate(allocator, sizeof *entry);
        gyre_map_set(allocator, &element->document->ids, key, entry);
    }
    entry->first = entry->count ? NULL : element;
    entry->count += change;
    if (!entry->count) gyre_release(allocator, gyre_map_remove(&element->document->ids, key));
}

bool gyre_may_repeat_id(const gyre_document *document, const char *id) {
    const id_entry *entry = gyre_map_get(&document->ids, gyre_hash(0, id, strlen(id)));
    return entry && entry->count > 1;
}

gyre_node *gyre_element_by_id(gyre_node *root, const char *id) {
    id_entry unindexed = {0}, *entry = &unindexed;
    if (root->type == GYRE_DOCUMENT)
        entry = gyre_map_get(&root->document->ids, gyre_hash(0, id, strlen(id)));
    if (!entry || !*id) return NULL;
    if (entry->first && gyre_same(gyre_attribute_value(entry->first, "id"), id))
        return entry->first;
    GYRE_EACH_DESCENDANT (node, root)
        if (gyre_same(gyre_attribute_value(node, "id"), id)) return entry->first = node;
    return NULL;
}

/* The list */

gyre_attribute *gyre_find_attribute(const gyre_node *element, const char *ns, const char *local) {
    GYRE_EACH (gyre_attribute, each, &element->attributes)
        if (*each->name.local == *local && gyre_same(each->name.local, local) &&
            gyre_same(each->name.ns, ns))
            return each;
    return NULL;
}

/* DOM, #concept-element-attributes-get-by-name */
gyre_attribute *gyre_find_qualified(const gyre_node *element, const char *qualified) {
    bool folds = gyre_ignores_case(element);
    GYRE_EACH (gyre_attribute, each, &element->attributes) {
        const char *a = each->name.qualified, *b = qualified;
        while (*a && *a == (folds ? (char)tolower((unsigned char)*b) : *b)) a++, b++;
        if (!*a && !*b) return each;
    }
    return NULL;
}

const char *gyre_attribute_value(const gyre_node *element, const char *name) {
    const gyre_attribute *attribute = gyre_find_attribute(element, NULL, name);
    return attribute ? gyre_text_string(&attribute->value) : NULL;
}

static bool is_indexed(const gyre_node *element, gyre_qname name) {
    return element->connected && !element->in_shadow && !name.ns && gyre_same(name.local, "id");
}

static void before_change(gyre_node *element, gyre_qname name, const gyre_attribute *old) {
    gyre_record_attribute(element, name, old ? &old->value : NULL);
    if (is_indexed(element, name)) gyre_index_id(element, -1);
}

static void note_unmodelled(gyre_node *element, const char *name) {
    JSContext *ctx = gyre_realm_of_node(element);
    GYRE_TEXT(what);
    gyre_text_format(&what, "The %s attribute of <%s>", name, element->name.local);
    gyre_js_note_missing(ctx, what.bytes, "it is kept, and has no effect");
}

/* DOM, #handle-attribute-changes */
static void after_change(gyre_node *element, gyre_qname name, const char *value) {
    if (!element->kind) return;
    if (is_indexed(element, name)) gyre_index_id(element, 1);
    if (gyre_same(name.local, "name")) index_name(element);
    if (gyre_is_one_of(name.local, "class name id href type form"))
        element->document->forest->attribute_version++;
    if (!name.ns && element->document->forest->has_shadows)
        gyre_slots_see_attribute(element, name.local);
    gyre_restyle(element);
    if (value && gyre_same(name.local, "style")) gyre_note_css(element->document->page, value);
    gyre_page *page = element->document->page;
    if (value && page && gyre_same(name.local, "autofocus")) gyre_page_want_autofocus(page);
    gyre_page_changed(gyre_page_showing(element));
    if (name.ns && !(name.ns == gyre_xlink_ns && element->name.ns == gyre_svg_ns)) return;
    if (value && gyre_js_is_unmodelled(element->kind->interface, name.local))
        note_unmodelled(element, name.local);
    if (!strncmp(name.local, "on", 2)) gyre_handler_attribute_changed(element, name.local, value);
    if (element->kind->attribute_changed)
        element->kind->attribute_changed(element, name.local, value);
}

void gyre_put_attribute(gyre_node *element, gyre_qname name, const char *bytes, size_t length) {
    gyre_attribute *attribute = gyre_find_attribute(element, name.ns, name.local);
    before_change(element, name, attribute);
    if (gyre_is_custom(element))
        gyre_react_to_attribute(element, name, attribute ? &attribute->value : NULL,
                                bytes ? bytes : "", length);
    if (!attribute) {
        gyre_allocator *allocator = element->data.allocator;
        GYRE_PUSH(allocator, &element->attributes, (gyre_attribute){name, {allocator}});
        attribute = GYRE_LAST(&element->attributes);
    }
    gyre_text_assign(&attribute->value, bytes, length);
    after_change(element, name, gyre_text_string(&attribute->value));
}

void gyre_drop_attribute(gyre_node *element, gyre_attribute *attribute) {
    if (!attribute) return;
    JSContext *ctx = gyre_realm_of_node(element);
    gyre_attribute old = *attribute;
    before_change(element, old.name, attribute);
    if (gyre_is_custom(element)) gyre_react_to_attribute(element, old.name, &old.value, NULL, 0);
    memmove(attribute, attribute + 1,
            (size_t)(GYRE_LAST(&element->attributes) - attribute) * sizeof *attribute);
    element->attributes.count--;
    gyre_node *attr = gyre_js_as(ctx, old.node, NULL);
    if (attr) {
        gyre_text_assign(&attr->data, gyre_text_string(&old.value), old.value.length);
        attr->host = NULL;
        gyre_keep(attr, GYRE_KEPT_ABOVE, NULL);
    }
    JS_FreeValue(ctx, old.node);
    gyre_text_free(&old.value);
    after_change(element, old.name, NULL);
}

void gyre_set_attribute(gyre_node *element, const char *name, const char *value) {
    if (value)
        gyre_put_attribute(element, gyre_plain_name(gyre_realm_of_node(element), name), value,
                           strlen(value));
    else
        gyre_drop_attribute(element, gyre_find_attribute(element, NULL, name));
}
