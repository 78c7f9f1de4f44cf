/* DOM, #interface-nodelist and #interface-htmlcollection
 *
 * A live one remembers its length and the item last asked for, until something changes that could
 * affect it. So a loop over it is linear, in either direction. */
#include "base/memory/canon.h"
#include "dom/tree/element_parts.h"
#include "js/engine/slots.h"

typedef struct {
    gyre_js_object object;
    JSValue kept; /* The root, or the array of a static list. */
    gyre_node *root;
    gyre_filter *filter; /* NULL for children. */
    char *argument;
    bool elements_only, reads_attributes;
    /* For a live one, the rest is only what it remembers. */
    bool was_connected, has_count;
    uint64_t version;
    gyre_node *cursor;
    uint32_t cursor_index, count;
} collection;

const gyre_node *gyre_root_of_collection(gyre_js_object *object) {
    static const gyre_js_interface *const kinds[] = {&gyre_idl_NodeList, &gyre_idl_HTMLCollection,
                                                     &gyre_idl_HTMLAllCollection};
    for (size_t i = 0; i < GYRE_COUNT(kinds); i++)
        if (gyre_js_as(object->ctx, object->self, kinds[i])) return ((collection *)object)->root;
    return NULL;
}

static void refresh(collection *list) {
    const gyre_node *root = list->root;
    const gyre_forest *forest = root->document->forest;
    uint64_t version = root->child_version;
    if (list->filter)
        version = forest->element_versions[root->connected] +
                  (list->reads_attributes ? forest->attribute_version : 0);
    if (version == list->version && root->connected == list->was_connected) return;
    list->version = version;
    list->was_connected = root->connected;
    list->cursor = NULL;
    list->has_count = false;
}

/* From the start if `node` is NULL, or for children, from the end. */
static gyre_node *step(const collection *list, gyre_node *node, bool forwards) {
    gyre_node *root = list->root;
    if (!list->filter) {
        node = !node ? forwards ? root->first : root->last : forwards ? node->next : node->previous;
        return list->elements_only ? gyre_element_from(node, forwards) : node;
    }
    if (!node) node = root;
    do node = forwards ? gyre_following(node, root) : gyre_preceding(node, root);
    while (node && !(node->kind && list->filter(node, root, list->argument)));
    return node;
}

uint32_t gyre_collection_count(void *object) {
    collection *list = object;
    if (!list->root) return list->count;
    if (!list->filter)
        return list->elements_only ? list->root->element_count : list->root->child_count;
    refresh(list);
    if (list->has_count) return list->count;
    list->has_count = true;
    list->count = 0;
    for (gyre_node *node = NULL; (node = step(list, node, true));) list->count++;
    return list->count;
}

JSValue gyre_collection_item(void *object, uint32_t index) {
    collection *list = object;
    if (!list->root)
        return index < list->count ? JS_GetPropertyUint32(list->object.ctx, list->kept, index)
                                   : JS_UNDEFINED;
    refresh(list);
    if (!list->filter && index >= gyre_collection_count(list)) return JS_UNDEFINED;
    gyre_node *node = list->cursor;
    uint32_t at = list->cursor_index;
    if (!node || index < at / 2) node = step(list, NULL, true), at = 0;
    if (!list->filter && index > at && gyre_collection_count(list) - 1 - index < index - at)
        node = step(list, NULL, false), at = gyre_collection_count(list) - 1;
    for (; node && at < index; at++) node = step(list, node, true);
    for (; node && at > index; at--) node = step(list, node, false);
    if (!node) return JS_UNDEFINED;
    list->cursor = node;
    list->cursor_index = index;
    return gyre_web_wrap(node);
}

JSValue gyre_collection_named(void *object, const char *name, size_t length) {
    const collection *list = object;
    if (gyre_is(list->root, "form") &&
        gyre_js_as(list->object.ctx, list->root->slots[GYRE_SLOT_OWN], NULL) == list)
        return gyre_find_control(list->root, name, length);
    for (gyre_node *node = NULL; length && (node = step(object, node, true));)
        if (gyre_same(gyre_attribute_value(node, "id"), name) ||
            (gyre_is_html(node) && gyre_same(gyre_attribute_value(node, "name"), name)))
            return gyre_web_wrap(node);
    return JS_UNDEFINED;
}

JSValue gyre_length_get(JSContext *ctx, gyre_js_object *list) {
    return JS_NewUint32(ctx, list->interface->properties->count(list));
}

JSValue gyre_item(JSContext *ctx, gyre_js_object *list, int argc, JSValueConst *argv) {
    uint32_t index;
    if (JS_ToUint32(ctx, &index, argv[0])) return JS_EXCEPTION;
    JSValue found = list->interface->properties->item(list, index);
    return JS_IsUndefined(found) ? JS_NULL : found;
}

static JSValue named_item(JSContext *ctx, collection *list, int argc, JSValueConst *argv) {
    GYRE_STRING(name, argv[0]);
    JSValue found = gyre_collection_named(list, name.bytes, name.length);
    return JS_IsUndefined(found) ? JS_NULL : found;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((collection *)object)->kept);
}

static void finalize(void *object) {
    collection *list = object;
    gyre_release(gyre_js_allocator(list->object.ctx), list->argument);
}

static void describe(const void *object, gyre_canon *canon) {
    const collection *list = object;
    if (list->root)
        gyre_canon_leave_out_for_good(canon, &list->was_connected,
                                      sizeof *list - offsetof(collection, was_connected));
}

const gyre_js_properties gyre_list_properties = {gyre_collection_count, gyre_collection_item};

GYRE_INTERFACE(NodeList,
    .size = sizeof(collection), .visit = visit, .finalize = finalize, .describe = describe,
    .properties = &gyre_list_properties,
    IndexedList);

GYRE_INTERFACE(HTMLCollection,
    .size = sizeof(collection), .visit = visit, .finalize = finalize, .describe = describe,
    .properties = &(const gyre_js_properties){gyre_collection_count, gyre_collection_item,
        gyre_collection_named},
    IndexedList,
    exact(namedItem = named_item));

JSValue gyre_static_list(JSContext *ctx, const gyre_nodes *nodes) {
    collection *list = gyre_js_create(ctx, &gyre_idl_NodeList);
    list->kept = JS_NewArray(ctx);
    for (; nodes && list->count < nodes->count; list->count++)
        JS_DefinePropertyValueUint32(ctx, list->kept, list->count,
                                     gyre_web_wrap(nodes->items[list->count]), JS_PROP_C_W_E);
    return list->object.self;
}

/* Filters */

bool gyre_filter_by_names(const gyre_node *element, const gyre_node *root, const char *names) {
    return gyre_is_any(element, names);
}

bool gyre_is_named(const gyre_node *element, const char *name, const char *kinds) {
    return *name && (gyre_same(gyre_attribute_value(element, "id"), name) ||
                     (gyre_same(gyre_attribute_value(element, "name"), name) &&
                      gyre_is_any(element, kinds)));
}

/* DOM, #concept-getelementsbytagname */
static bool by_tag(const gyre_node *element, const gyre_node *root, const char *name) {
    const char *own = element->name.qualified;
    if (gyre_same(name, "*")) return true;
    if (!gyre_ignores_case(element)) return gyre_same(own, name);
    return !strcasecmp(own, name) && !strpbrk(own, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

/* The argument is the namespace, a space and the local name. */
static bool by_tag_ns(const gyre_node *element, const gyre_node *root, const char *both) {
    const char *local = strrchr(both, ' ') + 1, *ns = element->name.ns ? element->name.ns : "";
    size_t length = (size_t)(local - both) - 1;
    return (gyre_same(local, "*") || gyre_same(local, element->name.local)) &&
           (!strncmp(both, "* ", 2) || (strlen(ns) == length && !memcmp(ns, both, length)));
}

static bool by_class(const gyre_node *element, const gyre_node *root, const char *classes) {
    bool any = false;
    for (gyre_span each; gyre_next_token(&classes, &each); any = true)
        if (!gyre_has_token(gyre_attribute_value(element, "class"), each.bytes, each.length))
            return false;
    return any;
}

static bool by_name(const gyre_node *element, const gyre_node *root, const char *name) {
    return gyre_is_html(element) && gyre_same(gyre_attribute_value(element, "name"), name);
}

static collection *new_live(gyre_node *root, const gyre_js_interface *interface,
                            gyre_filter *filter, const char *argument) {
    collection *list = gyre_js_create(gyre_realm_of_node(root), interface);
    list->root = root;
    list->kept = gyre_web_wrap(root);
    list->filter = filter;
    list->elements_only = interface == &gyre_idl_HTMLCollection;
    list->reads_attributes = filter != by_tag && filter != gyre_filter_by_names;
    if (argument) list->argument = gyre_copy_text(root->data.allocator, argument, strlen(argument));
    return list;
}

/* Asking again for the same one, as the head of a loop may, finds its cursor where it was. */
static JSValue search_for(gyre_node *root, const gyre_js_interface *interface, gyre_filter *filter,
                          const char *argument) {
    JSContext *ctx = gyre_realm_of_node(root);
    JSValue *kept = gyre_slot_of(root, GYRE_SLOT_LAST_SEARCH);
    const collection *last = gyre_js_as(ctx, *kept, NULL);
    if (!last || last->filter != filter || !gyre_same(last->argument, argument))
        gyre_js_assign(ctx, kept, new_live(root, interface, filter, argument)->object.self);
    return JS_DupValue(ctx, *kept);
}

JSValue gyre_collection(gyre_node *root, gyre_filter *filter, const char *argument) {
    return search_for(root, filter == by_name ? &gyre_idl_NodeList : &gyre_idl_HTMLCollection,
                      filter, argument);
}

JSValue gyre_kept_collection(gyre_node *root, const gyre_js_interface *interface,
                             gyre_filter *filter, const char *argument) {
    JSValue *kept = gyre_slot_of(root, GYRE_SLOT_OWN);
    if (!JS_IsObject(*kept)) *kept = new_live(root, interface, filter, argument)->object.self;
    return JS_DupValue(gyre_realm_of_node(root), *kept);
}

JSValue gyre_one_or_many(gyre_node *root, const gyre_js_interface *many, gyre_filter *filter,
                         const char *argument) {
    const collection search = {.root = root, .filter = filter, .argument = (char *)argument};
    gyre_node *first = step(&search, NULL, true);
    if (!first) return JS_UNDEFINED;
    if (!step(&search, first, true)) return gyre_web_wrap(first);
    return search_for(root, many, filter, argument);
}

JSValue gyre_children_get(JSContext *ctx, gyre_node *node, int slot) {
    JSValue *kept = gyre_slot_of(node, slot);
    const gyre_js_interface *interface =
        slot == GYRE_SLOT_CHILDREN ? &gyre_idl_HTMLCollection : &gyre_idl_NodeList;
    if (!JS_IsObject(*kept)) *kept = new_live(node, interface, NULL, NULL)->object.self;
    return JS_DupValue(ctx, *kept);
}

JSValue gyre_get_elements(JSContext *ctx, gyre_node *root, int argc, JSValueConst *argv, int by) {
    static gyre_filter *const filters[] = {by_tag, by_tag_ns, by_class, by_name};
    GYRE_STRING(first, argv[0]);
    if (by != GYRE_BY_TAG_NS) return gyre_collection(root, filters[by], first.bytes);
    GYRE_STRING(local, argv[1]);
    GYRE_TEXT(both);
    gyre_text_format(&both, "%s %s", gyre_js_is_nullish(argv[0]) ? "" : first.bytes, local.bytes);
    return gyre_collection(root, by_tag_ns, both.bytes);
}

/* HTML, #the-htmlallcollection-interface */

static bool is_named_in_all(const gyre_node *element, const gyre_node *root, const char *name) {
    return gyre_is_named(element, name,
                         "a button embed form frame frameset iframe img input map meta object "
                         "select textarea");
}

static JSValue named_in_all(void *object, const char *name, size_t length) {
    return gyre_one_or_many(((collection *)object)->root, &gyre_idl_HTMLCollection, is_named_in_all,
                            name);
}

static JSValue find_in_all(JSContext *ctx, collection *list, int argc, JSValueConst *argv,
                           int takes_index) {
    if (takes_index && JS_IsUndefined(gyre_js_argument(argc, argv, 0))) return JS_NULL;
    GYRE_STRING(name, argv[0]);
    JSAtom key = JS_NewAtomLen(ctx, name.bytes, name.length);
    int64_t index = takes_index ? gyre_js_key_index(ctx, key) : -1;
    JS_FreeAtom(ctx, key);
    JSValue found = index < 0 ? named_in_all(list, name.bytes, name.length)
                              : gyre_collection_item(list, (uint32_t)index);
    return JS_IsUndefined(found) ? JS_NULL : found;
}

static JSValue call_all(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return find_in_all(ctx, gyre_js_as(ctx, self, NULL), argc, argv, true);
}

GYRE_INTERFACE(HTMLAllCollection,
    .size = sizeof(collection), .visit = visit, .finalize = finalize, .describe = describe,
    .properties = &(const gyre_js_properties){gyre_collection_count, gyre_collection_item,
        named_in_all, .call = call_all},
    exact(
        length = gyre_length_get,
        item = find_in_all(true),
        namedItem = find_in_all(false)));

JSValue gyre_all_elements(gyre_document *document) {
    JSContext *ctx = gyre_realm_of_node(&document->node);
    JSValue *kept = gyre_slot_of(&document->node, GYRE_SLOT_OWN);
    if (!JS_IsObject(*kept)) {
        *kept = new_live(&document->node, &gyre_idl_HTMLAllCollection, by_tag, "*")->object.self;
        JS_SetIsHTMLDDA(ctx, *kept);
    }
    return JS_DupValue(ctx, *kept);
}
