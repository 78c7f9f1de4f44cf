/* HTML, #the-select-element and #the-option-element. Which option a drop-down shows is worked out
 * when it is asked for, from those that have been chosen. */
#include "dom/forms/controls.h"

#define EACH_OPTION(option, select) \
    GYRE_EACH_DESCENDANT (option, select) \
        if (option->kind == &gyre_option_kind)

static bool is_multiple(const gyre_node *select) {
    return gyre_attribute_value(select, "multiple");
}

/* #selectedness-setting-algorithm */
gyre_node *gyre_chosen_option(gyre_node *select) {
    gyre_node *chosen = NULL, *fallback = NULL;
    EACH_OPTION (option, select) {
        if (((gyre_control *)option)->checked && !(chosen && is_multiple(select))) chosen = option;
        if (!fallback && !gyre_is_disabled(option)) fallback = option;
    }
    return chosen || is_multiple(select) || ((gyre_control *)select)->deselected ? chosen
                                                                                 : fallback;
}

bool gyre_option_is_selected(gyre_node *option) {
    gyre_node *select = gyre_closest(option, "select");
    return select && !is_multiple(select) ? gyre_chosen_option(select) == option
                                          : ((gyre_control *)option)->checked;
}

static void add_option_text(gyre_text *out, const gyre_node *option) {
    gyre_text text = {out->allocator};
    gyre_add_text_content(&text, option);
    gyre_add_collapsed(out, gyre_text_string(&text));
    gyre_text_free(&text);
}

void gyre_add_option_value(gyre_text *out, gyre_node *option) {
    const char *value = gyre_attribute_value(option, "value");
    if (value)
        gyre_text_add_string(out, value);
    else
        add_option_text(out, option);
}

static void choose_only(gyre_node *select, gyre_node *chosen) {
    EACH_OPTION (option, select) ((gyre_control *)option)->checked = option == chosen;
    if (chosen) ((gyre_control *)chosen)->has_checked = true;
    ((gyre_control *)select)->deselected = !chosen;
    gyre_page_changed(gyre_page_showing(select));
}

bool gyre_choose_option(gyre_node *select, const char *value, bool or_text) {
    JSContext *ctx = gyre_realm_of_node(select);
    EACH_OPTION (option, select) {
        GYRE_TEXT(own);
        GYRE_TEXT(text);
        gyre_add_option_value(&own, option);
        if (or_text) add_option_text(&text, option);
        if (!gyre_same(gyre_text_string(&own), value) && !gyre_same(text.bytes, value)) continue;
        choose_only(select, option);
        return true;
    }
    if (!or_text) choose_only(select, NULL);
    return false;
}

static int index_of(gyre_node *select, const gyre_node *wanted) {
    int index = 0;
    EACH_OPTION (option, select) {
        if (option == wanted) return index;
        index++;
    }
    return wanted ? -1 : index;
}

static bool is_selected(const gyre_node *element, const gyre_node *root, const char *unused) {
    return element->kind == &gyre_option_kind && gyre_option_is_selected((gyre_node *)element);
}

enum { VALUE, INDEX, LENGTH, OPTIONS, SELECTED, TEXT };

static JSValue get_of_select(JSContext *ctx, gyre_node *select, int which) {
    GYRE_TEXT(value);
    switch (which) {
    case VALUE: gyre_add_value(&value, select); return gyre_text_value(ctx, &value);
    case INDEX: {
        const gyre_node *chosen = gyre_chosen_option(select);
        return JS_NewInt32(ctx, chosen ? index_of(select, chosen) : -1);
    }
    case LENGTH: return JS_NewInt32(ctx, index_of(select, NULL));
    case OPTIONS:
        return gyre_kept_collection(select, &gyre_idl_HTMLOptionsCollection, gyre_filter_by_names,
                                    "option");
    default:
        gyre_forest_of(ctx)->attribute_version++; /* No attribute tells of a change of choice. */
        return gyre_collection(select, is_selected, NULL);
    }
}

static JSValue set_of_select(JSContext *ctx, gyre_node *select, JSValueConst value, int which) {
    if (which == VALUE) {
        GYRE_STRING(text, value);
        gyre_choose_option(select, text.bytes, false);
        return JS_UNDEFINED;
    }
    int32_t index;
    if (JS_ToInt32(ctx, &index, value)) return JS_EXCEPTION;
    gyre_node *chosen = NULL;
    int32_t at = 0;
    EACH_OPTION (option, select)
        if (at++ == index) chosen = option;
    choose_only(select, chosen);
    return JS_UNDEFINED;
}

static JSValue add(JSContext *ctx, gyre_node *select, int argc, JSValueConst *argv) {
    if (!gyre_js_require_instance(ctx, "add", argv[0], &gyre_idl_Node)) return JS_EXCEPTION;
    gyre_node *option = gyre_js_struct(ctx, argv[0]);
    JSValueConst where = gyre_js_argument(argc, argv, 1);
    gyre_node *before = gyre_js_as(ctx, where, &gyre_idl_Element);
    int32_t index = -1, at = 0;
    if (JS_IsNumber(where)) JS_ToInt32(ctx, &index, where);
    EACH_OPTION (each, select)
        if (at++ == index) before = each;
    return gyre_pre_insert(ctx, option, before && before->parent ? before->parent : select, before)
               ? JS_UNDEFINED
               : JS_EXCEPTION;
}

static JSValue option_at(void *select, uint32_t index) {
    EACH_OPTION (option, (gyre_node *)select)
        if (!index--) return gyre_web_wrap(option);
    return JS_UNDEFINED;
}

static uint32_t count_options(void *select) {
    uint32_t count = 0;
    EACH_OPTION (option, (gyre_node *)select) count++;
    return count;
}

/* With an index, this removes an option and not the select. */
static JSValue remove_one(JSContext *ctx, gyre_node *select, int argc, JSValueConst *argv) {
    uint32_t index = 0;
    if (argc && JS_ToUint32(ctx, &index, argv[0])) return JS_EXCEPTION;
    GYRE_VALUE(chosen, argc ? option_at(select, index) : gyre_web_wrap(select));
    gyre_node *node = gyre_js_as(ctx, chosen.value, &gyre_idl_Node);
    if (node && node->parent) gyre_remove(node);
    return JS_UNDEFINED;
}

static void options_changed(gyre_node *select) {
    ((gyre_control *)select)->deselected = false;
}

/* HTML, #dom-htmloptionscollection-length */
static JSValue set_length(JSContext *ctx, gyre_node *select, JSValueConst value) {
    enum { MOST_OPTIONS = 100000 };
    uint32_t length;
    if (JS_ToUint32(ctx, &length, value)) return JS_EXCEPTION;
    uint32_t count = index_of(select, NULL);
    for (; count < length && length <= MOST_OPTIONS; count++)
        gyre_append_new(select, gyre_new_html_element(select->document, "option"));
    for (JSValue index = JS_NewUint32(ctx, length); count > length; count--)
        remove_one(ctx, select, 1, &index);
    return JS_UNDEFINED;
}

static JSValue place_option(JSContext *ctx, gyre_node *select, uint32_t index, JSValueConst value) {
    JSValue at = JS_NewUint32(ctx, index);
    if (gyre_js_is_nullish(value)) return remove_one(ctx, select, 1, &at);
    if (!gyre_js_require_instance(ctx, "options", value, &gyre_idl_HTMLOptionElement))
        return JS_EXCEPTION;
    gyre_node *option = gyre_js_struct(ctx, value);
    GYRE_VALUE(found, option_at(select, index));
    gyre_node *old = gyre_js_struct(ctx, found.value);
    if (!old) set_length(ctx, select, at);
    bool done = old ? gyre_replace(ctx, old, option, old->parent)
                    : gyre_pre_insert(ctx, option, select, NULL);
    return done ? JS_UNDEFINED : JS_EXCEPTION;
}

static gyre_node *select_of(void *object) {
    const gyre_node *root = gyre_root_of_collection(object);
    return root ? (gyre_node *)root : object;
}

static int set_option(void *object, uint32_t index, JSValueConst value) {
    JSContext *ctx = ((gyre_js_object *)object)->ctx;
    gyre_reaction_scope scope = gyre_begin_reactions(ctx);
    return JS_IsException(
               gyre_end_reactions(ctx, scope, place_option(ctx, select_of(object), index, value)))
               ? -1
               : 1;
}

/* HTML, #the-htmloptionscollection-interface */

static JSValue get_of_options(JSContext *ctx, void *options, int which) {
    return get_of_select(ctx, select_of(options), which);
}

static JSValue set_of_options(JSContext *ctx, void *options, JSValueConst value, int which) {
    return which == LENGTH ? set_length(ctx, select_of(options), value)
                           : set_of_select(ctx, select_of(options), value, which);
}

static JSValue change_options(JSContext *ctx, void *options, int argc, JSValueConst *argv,
                              bool adds) {
    return (adds ? add : remove_one)(ctx, select_of(options), argc, argv);
}

GYRE_INTERFACE(HTMLOptionsCollection,
    .properties = &(const gyre_js_properties){gyre_collection_count, gyre_collection_item,
        gyre_collection_named, .set_item = set_option},
    exact(
        length = {get_of_options(LENGTH), set_of_options(LENGTH)},
        selectedIndex = {get_of_options(INDEX), set_of_options(INDEX)},
        add = change_options(true),
        remove = change_options(false)));

GYRE_INTERFACE(HTMLSelectElement,
    GYRE_SHOWS_NOTHING, GYRE_CONTROL,
    .properties = &(const gyre_js_properties){count_options, option_at, .set_item = set_option},
    FormControl,
    exact(
        labels = gyre_labels_get,
        multiple, required,
        type = gyre_control_type_get,
        value = {get_of_select(VALUE), set_of_select(VALUE)},
        selectedIndex = {get_of_select(INDEX), set_of_select(INDEX)},
        length = {get_of_select(LENGTH), set_length},
        options = get_of_select(OPTIONS),
        selectedOptions = get_of_select(SELECTED),
        add = add,
        item = gyre_item,
        remove = remove_one),
    inert(autocomplete));

const gyre_element_kind gyre_select_kind = {&gyre_idl_HTMLSelectElement,
                                            .children_changed = options_changed};

/* Options */

static void choose(gyre_node *option, bool selected) {
    gyre_node *select = gyre_closest(option, "select");
    ((gyre_control *)option)->checked = selected;
    if (select && selected && !is_multiple(select)) choose_only(select, option);
    gyre_page_changed(gyre_page_showing(option));
}

static void attribute_changed(gyre_node *option, const char *name, const char *value) {
    if (!gyre_same(name, "selected") || ((gyre_control *)option)->has_checked) return;
    choose(option, value);
    ((gyre_control *)option)->has_checked = false;
}

static JSValue get_of_option(JSContext *ctx, gyre_node *option, int which) {
    gyre_node *select = gyre_closest(option, "select");
    if (which == SELECTED) return JS_NewBool(ctx, gyre_option_is_selected(option));
    if (which == INDEX) return JS_NewInt32(ctx, select ? index_of(select, option) : 0);
    GYRE_TEXT(text);
    if (which == TEXT)
        add_option_text(&text, option);
    else
        gyre_add_option_value(&text, option);
    return gyre_text_value(ctx, &text);
}

static JSValue set_of_option(JSContext *ctx, gyre_control *option, JSValueConst value, int which) {
    if (which == VALUE)
        return gyre_reflected_set(ctx, &option->node, value, &(gyre_reflection){"value"});
    if (which == TEXT) return gyre_text_set(ctx, &option->node, value);
    option->has_checked = true;
    choose(&option->node, JS_ToBool(ctx, value));
    return JS_UNDEFINED;
}

JSValue gyre_construct_option(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv) {
    GYRE_OWNED gyre_node *option = gyre_new_html_element(gyre_window_document(ctx), "option");
    for (int i = 0; i < GYRE_MIN(argc, 2); i++)
        if (!JS_IsUndefined(argv[i]) &&
            JS_IsException(set_of_option(ctx, (gyre_control *)option, argv[i], i ? VALUE : TEXT)))
            return JS_EXCEPTION;
    if (JS_ToBool(ctx, gyre_js_argument(argc, argv, 2))) gyre_set_attribute(option, "selected", "");
    choose(option, JS_ToBool(ctx, gyre_js_argument(argc, argv, 3)));
    return gyre_web_wrap(option);
}

GYRE_INTERFACE(HTMLOptionElement,
    GYRE_SHOWS_NOTHING, GYRE_CONTROL,
    exact(
        disabled,
        label = Reflect,
        defaultSelected,
        selected = {get_of_option(SELECTED), set_of_option(SELECTED)},
        value = {get_of_option(VALUE), set_of_option(VALUE)},
        text = {get_of_option(TEXT), set_of_option(TEXT)},
        index = get_of_option(INDEX)));

const gyre_element_kind gyre_option_kind = {&gyre_idl_HTMLOptionElement, attribute_changed};
