/* HTML, #tables */
#include "dom/html/elements.h"

#define SECTIONS "thead tbody tfoot"

static bool is_own_part(const gyre_node *element, const gyre_node *root, const char *names) {
    const gyre_node *parent = element->parent;
    return gyre_is_any(element, names) &&
           (parent == root || (gyre_is(element, "tr") && gyre_is(root, "table") &&
                               parent->parent == root && gyre_is_any(parent, SECTIONS)));
}

/* The rows of a table or a section, or the cells of a row. */
static void list_parts(gyre_nodes *parts, gyre_node *owner) {
    static const char *const groups[] = {"thead", "tbody", "tfoot"};
    const char *names = gyre_is(owner, "tr") ? "td th" : "tr";
    for (size_t i = 0; i < GYRE_COUNT(groups); i++) {
        GYRE_EACH_CHILD (child, owner) {
            if (i == 1 && gyre_is_any(child, names)) gyre_nodes_add(parts, child);
            if (!gyre_is(owner, "table") || !gyre_is(child, groups[i])) continue;
            GYRE_EACH_CHILD (row, child)
                if (gyre_is(row, "tr")) gyre_nodes_add(parts, row);
        }
    }
}

static gyre_node *first_child(const gyre_node *parent, const char *names) {
    GYRE_EACH_CHILD (child, parent)
        if (gyre_is_any(child, names)) return child;
    return NULL;
}

/* A collection is in tree order, where a table's rows should start with its head's. */
static bool has_sections_out_of_order(const gyre_node *table) {
    int reached = 0;
    GYRE_EACH_CHILD (child, table) {
        int rank = gyre_is(child, "thead") ? 0 : gyre_is(child, "tfoot") ? 2 : 1;
        if (!gyre_is_any(child, "tr " SECTIONS)) continue;
        if (rank < reached) return true;
        reached = rank;
    }
    return false;
}

static JSValue get_parts(JSContext *ctx, gyre_node *owner, const char *names) {
    if (gyre_same(names, "tr") && has_sections_out_of_order(owner))
        gyre_js_sample(ctx, "the rows of a table whose sections are out of order");
    return gyre_collection(owner, is_own_part, names);
}

static JSValue out_of_range(JSContext *ctx) {
    return gyre_web_throw(ctx, "IndexSizeError", "The index is out of range.");
}

static gyre_node *last_body(const gyre_node *table) {
    gyre_node *child = table->last;
    while (child && !gyre_is(child, "tbody")) child = child->previous;
    return child;
}

static JSValue insert_new(gyre_node *parent, const char *name, gyre_node *before) {
    gyre_node *made = gyre_new_html_element(parent->document, name);
    gyre_insert(made, parent, before);
    return made->target.object.self;
}

/* insertRow and insertCell */
static JSValue insert_part(JSContext *ctx, gyre_node *owner, int argc, JSValueConst *argv) {
    int32_t index = -1;
    if (argc && !JS_IsUndefined(argv[0]) && JS_ToInt32(ctx, &index, argv[0])) return JS_EXCEPTION;
    const char *name = gyre_is(owner, "tr") ? "td" : "tr";
    bool is_table = gyre_is(owner, "table");
    if (index == -1 && !is_table) return insert_new(owner, name, NULL);
    GYRE_NODES(parts);
    list_parts(&parts, owner);
    if (index < -1 || index > (int64_t)parts.count) return out_of_range(ctx);
    if (index >= 0 && (size_t)index < parts.count)
        return insert_new(parts.items[index]->parent, name, parts.items[index]);
    if (parts.count || !is_table)
        return insert_new(is_table ? (*GYRE_LAST(&parts))->parent : owner, name, NULL);
    if (!last_body(owner)) gyre_append_new(owner, gyre_new_html_element(owner->document, "tbody"));
    return insert_new(last_body(owner), name, NULL);
}

/* deleteRow and deleteCell */
static JSValue delete_part(JSContext *ctx, gyre_node *owner, int argc, JSValueConst *argv) {
    int32_t index;
    if (JS_ToInt32(ctx, &index, argv[0])) return JS_EXCEPTION;
    GYRE_NODES(parts);
    list_parts(&parts, owner);
    if (index < -1 || index >= (int64_t)parts.count) return out_of_range(ctx);
    if (parts.count) gyre_remove(index < 0 ? *GYRE_LAST(&parts) : parts.items[index]);
    return JS_UNDEFINED;
}

/* rowIndex, sectionRowIndex and cellIndex */
static JSValue get_index(JSContext *ctx, gyre_node *part, const char *owners) {
    gyre_node *owner = part->parent;
    if (owner && !gyre_is_any(owner, owners) && gyre_is_any(owner, SECTIONS)) owner = owner->parent;
    GYRE_NODES(parts);
    if (gyre_is_any(owner, owners)) list_parts(&parts, owner);
    int32_t index = (int32_t)parts.count;
    while (index-- && parts.items[index] != part) continue;
    return JS_NewInt32(ctx, index);
}

/* The caption, the head and the foot */

static gyre_node *place_for(const gyre_node *table, const char *name) {
    if (gyre_same(name, "caption")) return table->first;
    GYRE_EACH_CHILD (child, table)
        if (gyre_same(name, "thead") && child->kind && !gyre_is_any(child, "caption colgroup"))
            return child;
    return NULL;
}

static JSValue get_section(JSContext *ctx, gyre_node *table, const char *name) {
    return gyre_web_wrap(first_child(table, name));
}

static JSValue delete_section(JSContext *ctx, gyre_node *table, int argc, JSValueConst *argv,
                              const char *name) {
    if (first_child(table, name)) gyre_remove(first_child(table, name));
    return JS_UNDEFINED;
}

static JSValue set_section(JSContext *ctx, gyre_node *table, JSValueConst value, const char *name) {
    gyre_node *section = gyre_js_struct(ctx, value);
    if (section && !gyre_is(section, name))
        return gyre_web_throw(ctx, "HierarchyRequestError", "That is no %s element.", name);
    delete_section(ctx, table, 0, NULL, name);
    return !section || gyre_pre_insert(ctx, section, table, place_for(table, name)) ? JS_UNDEFINED
                                                                                    : JS_EXCEPTION;
}

static JSValue create_section(JSContext *ctx, gyre_node *table, int argc, JSValueConst *argv,
                              const char *name) {
    if (gyre_same(name, "tbody"))
        return insert_new(table, name, last_body(table) ? last_body(table)->next : NULL);
    gyre_node *found = first_child(table, name);
    return found ? gyre_web_wrap(found) : insert_new(table, name, place_for(table, name));
}

GYRE_INTERFACE(HTMLTableElement,
    GYRE_SHOWS_NOTHING,
    exact(
        align, border, summary, width, bgColor, cellPadding, cellSpacing,
        rows = get_parts("tr"),
        tBodies = get_parts("tbody"),
        caption = {get_section("caption"), set_section("caption")},
        tHead = {get_section("thead"), set_section("thead")},
        tFoot = {get_section("tfoot"), set_section("tfoot")},
        createCaption = create_section("caption"),
        createTHead = create_section("thead"),
        createTBody = create_section("tbody"),
        createTFoot = create_section("tfoot"),
        deleteCaption = delete_section("caption"),
        deleteTHead = delete_section("thead"),
        deleteTFoot = delete_section("tfoot"),
        insertRow = insert_part,
        deleteRow = delete_part));

GYRE_INTERFACE(HTMLTableSectionElement,
    GYRE_SHOWS_NOTHING,
    exact(
        align, vAlign,
        rows = get_parts("tr"),
        insertRow = insert_part,
        deleteRow = delete_part));

GYRE_INTERFACE(HTMLTableRowElement,
    GYRE_SHOWS_NOTHING,
    exact(
        align, vAlign, bgColor,
        cells = get_parts("td th"),
        rowIndex = get_index("table"),
        sectionRowIndex = get_index("table thead tbody tfoot"),
        insertCell = insert_part,
        deleteCell = delete_part));

GYRE_INTERFACE(HTMLTableCellElement,
    GYRE_SHOWS_NOTHING,
    exact(
        headers, abbr, align, height, width, noWrap, vAlign, bgColor, colSpan, rowSpan,
        scope = ReflectOneOf("row col rowgroup colgroup"),
        cellIndex = get_index("tr")));
