/* HTML, #the-input-element and #the-textarea-element */
#include "dom/forms/controls.h"
#include "js/inspect/inspect.h"
#include "web/idl/missing.h"

#include <math.h>
#include <stdlib.h>

void gyre_control_visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((gyre_control *)object)->was_chosen);
}

void gyre_control_finalize(void *object) {
    gyre_control *control = object;
    if (control->value.allocator) gyre_text_free(&control->value);
}

const char *gyre_control_type(const gyre_node *control) {
    static const char *const types[] = {
        "submit", "reset", "button", "text",  "checkbox", "radio", "hidden",         "search",
        "tel",    "url",   "email",  "range", "password", "date",  "datetime-local", "month",
        "week",   "time",  "number", "color", "file",     "image"};
    enum { OF_BUTTONS = 3 };
    if (gyre_is(control, "select"))
        return gyre_attribute_value(control, "multiple") ? "select-multiple" : "select-one";
    bool is_button = gyre_is(control, "button");
    if (!is_button && !gyre_is(control, "input"))
        return gyre_is(control, "textarea") ? "textarea" : "";
    const char *given = gyre_attribute_value(control, "type");
    for (size_t i = 0; given && i < (is_button ? OF_BUTTONS : GYRE_COUNT(types)); i++)
        if (gyre_same_ignoring_case(given, types[i])) return types[i];
    return is_button ? "submit" : "text";
}

JSValue gyre_control_type_get(JSContext *ctx, gyre_node *element) {
    return JS_NewString(ctx, gyre_control_type(element));
}

bool gyre_takes_text(const gyre_node *element) {
    return gyre_is_any(element, "input textarea") &&
           !gyre_is_one_of(gyre_control_type(element),
                           "hidden submit image reset button checkbox radio");
}

/* Values. OMITTED: sanitizing those of ranges, colours and dates. */

void gyre_add_value(gyre_text *out, gyre_node *element) {
    const gyre_control *control = (gyre_control *)element;
    const char *written = gyre_attribute_value(element, "value"),
               *type = gyre_control_type(element);
    if (gyre_is(element, "select")) {
        gyre_node *option = gyre_chosen_option(element);
        if (option) gyre_add_option_value(out, option);
    } else if (gyre_takes_text(element) && control->has_value) {
        char *end = NULL;
        const char *value = gyre_text_string(&control->value);
        gyre_span shown = {value, control->value.length};
        if (gyre_is_one_of(type, "email url")) shown = gyre_trim(value, shown.length);
        if (!gyre_same(type, "number") || (isfinite(strtod(value, &end)) && !*end))
            gyre_text_add(out, shown.bytes, shown.length);
    } else if (gyre_same(type, "range") && !written) {
        const char *min = gyre_attribute_value(element, "min"),
                   *max = gyre_attribute_value(element, "max");
        gyre_text_format(out, "%g",
                         ((min ? strtod(min, NULL) : 0) + (max ? strtod(max, NULL) : 100)) / 2);
    } else if (gyre_is(element, "textarea")) {
        gyre_add_child_text(out, element);
    } else {
        gyre_text_add_string(out, written                                  ? written
                                  : gyre_is_one_of(type, "checkbox radio") ? "on"
                                  : gyre_same(type, "color")               ? "#000000"
                                                                           : "");
    }
}

static void move_selection(gyre_node *element, uint32_t start, uint32_t end) {
    uint32_t *selection = ((gyre_control *)element)->selection;
    if ((selection[0] != start || selection[1] != end) && gyre_is_heard(element, "selectionchange"))
        gyre_js_note_missing(element->target.object.ctx, "The selectionchange event",
                             "listen for input or select");
    selection[0] = start;
    selection[1] = end;
}

void gyre_set_value(gyre_node *element, const char *bytes, size_t length) {
    gyre_control *control = (gyre_control *)element;
    gyre_text value = {element->data.allocator};
    bool one_line = gyre_is(element, "input");
    for (size_t i = 0; i < length; i++)
        if (bytes[i] != '\r' && !(one_line && bytes[i] == '\n'))
            gyre_text_add(&value, bytes + i, 1);
    if (!gyre_same(value.bytes, control->value.bytes)) {
        uint32_t end = (uint32_t)gyre_js_text_units(gyre_text_string(&value), value.length);
        move_selection(element, end, end);
    }
    gyre_control_finalize(control);
    control->value = value;
    control->has_value = true;
    gyre_page_changed(gyre_page_showing(element));
}

static JSValue get_value(JSContext *ctx, gyre_control *control, int as_number) {
    GYRE_TEXT(value);
    gyre_add_value(&value, &control->node);
    if (gyre_is_one_of(gyre_control_type(&control->node),
                       "range color date datetime-local month week time"))
        gyre_js_sample(ctx, "the value of a range, colour or date as it was written");
    if (!as_number) return gyre_text_value(ctx, &value);
    bool numeric =
        value.length && gyre_is_one_of(gyre_control_type(&control->node), "number range");
    return JS_NewFloat64(ctx, numeric ? strtod(value.bytes, NULL) : NAN);
}

static JSValue set_value(JSContext *ctx, gyre_control *control, JSValueConst value) {
    GYRE_STRING_OR_EMPTY(text, value);
    if (gyre_takes_text(&control->node))
        gyre_set_value(&control->node, text.bytes, text.length);
    else
        gyre_set_attribute(&control->node, "value", text.bytes);
    return JS_UNDEFINED;
}

/* Checkedness */

bool gyre_is_checked(gyre_node *element) {
    return gyre_is(element, "option") ? gyre_option_is_selected(element)
                                      : ((gyre_control *)element)->checked;
}

static bool is_type(const gyre_node *element, const char *type) {
    return gyre_same(gyre_control_type(element), type);
}

/* Another checked button of its group, or NULL. */
static gyre_control *checked_rival(gyre_node *radio) {
    const char *name = gyre_attribute_value(radio, "name");
    if (!name || !*name || !is_type(radio, "radio")) return NULL;
    gyre_node *root = gyre_root_of(radio);
    GYRE_EACH_DESCENDANT (each, root)
        if (each != radio && each->kind == &gyre_input_kind && ((gyre_control *)each)->checked &&
            is_type(each, "radio") && gyre_same(gyre_attribute_value(each, "name"), name) &&
            gyre_form_of(each) == gyre_form_of(radio))
            return (gyre_control *)each;
    return NULL;
}

static void enforce_group(gyre_node *element) {
    for (gyre_control *rival; gyre_is_checked(element) && (rival = checked_rival(element));)
        rival->checked = false;
}

static void check(gyre_control *control, bool checked) {
    control->checked = checked;
    enforce_group(&control->node);
    gyre_page_changed(gyre_page_showing(&control->node));
}

void gyre_reset_control(gyre_node *element) {
    gyre_control *control = (gyre_control *)element;
    control->has_value = control->has_checked = control->deselected = false;
    control->selection[0] = control->selection[1] = 0;
    control->checked =
        gyre_attribute_value(element, gyre_is(element, "option") ? "selected" : "checked");
    gyre_page_changed(gyre_page_showing(element));
}

static void attribute_changed(gyre_node *element, const char *name, const char *value) {
    gyre_control *control = (gyre_control *)element;
    if (gyre_same(name, "checked") && !control->has_checked) check(control, value);
}

void gyre_set_checked(gyre_node *input, bool checked) {
    ((gyre_control *)input)->has_checked = true;
    check((gyre_control *)input, checked);
}

static JSValue get_flag(JSContext *ctx, gyre_control *control, int indeterminate) {
    return JS_NewBool(ctx, indeterminate ? control->indeterminate : control->checked);
}

static JSValue set_flag(JSContext *ctx, gyre_control *control, JSValueConst value,
                        int indeterminate) {
    if (indeterminate)
        control->indeterminate = JS_ToBool(ctx, value);
    else
        gyre_set_checked(&control->node, JS_ToBool(ctx, value));
    return JS_UNDEFINED;
}

/* Activation */

static void before_click(gyre_target *target) {
    gyre_control *control = (gyre_control *)target;
    bool is_box = is_type(&control->node, "checkbox");
    if (!is_box && !is_type(&control->node, "radio")) return;
    control->was_checked = control->checked;
    control->was_indeterminate = control->indeterminate;
    control->indeterminate = false;
    control->has_checked = true;
    gyre_js_assign(target->object.ctx, &control->was_chosen,
                   gyre_web_wrap(checked_rival(&control->node)));
    check(control, !is_box || !control->checked);
}

static void click_canceled(gyre_target *target) {
    gyre_control *control = (gyre_control *)target;
    if (!gyre_is_one_of(gyre_control_type(&control->node), "checkbox radio")) return;
    gyre_control *rival = gyre_js_as(target->object.ctx, control->was_chosen, NULL);
    control->indeterminate = control->was_indeterminate;
    check(control, control->was_checked);
    if (rival) check(rival, true);
}

static void activate(gyre_target *target, gyre_event *event) {
    gyre_control *control = (gyre_control *)target;
    gyre_node *element = &control->node;
    if (is_type(element, "checkbox") || (is_type(element, "radio") && !control->was_checked)) {
        if (!element->connected) return;
        gyre_fire(target, "input", GYRE_EVENT_BUBBLES | GYRE_EVENT_COMPOSED);
        gyre_fire(target, "change", GYRE_EVENT_BUBBLES);
    } else {
        gyre_activate_button(target, event);
    }
}

/* Selection */

static bool has_selection(const gyre_node *element) {
    return gyre_is_one_of(gyre_control_type(element), "text textarea search url tel password");
}

static JSValue get_selection(JSContext *ctx, gyre_control *control, int end) {
    return has_selection(&control->node) ? JS_NewUint32(ctx, control->selection[end]) : JS_NULL;
}

static JSValue set_selection(JSContext *ctx, gyre_control *control, JSValueConst value, int end) {
    uint32_t offset;
    if (JS_ToUint32(ctx, &offset, value)) return JS_EXCEPTION;
    GYRE_TEXT(text);
    gyre_add_value(&text, &control->node);
    offset = GYRE_MIN(offset, gyre_js_text_units(gyre_text_string(&text), text.length));
    const uint32_t *was = control->selection;
    move_selection(&control->node, end ? GYRE_MIN(was[0], offset) : offset,
                   end ? offset : GYRE_MAX(was[1], offset));
    return JS_UNDEFINED;
}

static void fire_select(gyre_page *page, gyre_node *element) {
    gyre_fire(&element->target, "select", GYRE_EVENT_BUBBLES);
}

static void announce_selection(gyre_control *control, uint32_t start, uint32_t end) {
    GYRE_JOB(select_job, "select event", fire_select);
    if (control->node.document->page &&
        (start != control->selection[0] || end != control->selection[1]))
        gyre_post_job(control->node.document->page, GYRE_SOURCE_USER_INTERACTION, &select_job,
                      &control->node);
}

static JSValue set_boundary(JSContext *ctx, gyre_control *control, JSValueConst value, int which) {
    const uint32_t start = control->selection[0], end = control->selection[1];
    if (JS_IsException(set_selection(ctx, control, value, which))) return JS_EXCEPTION;
    if (gyre_is_heard(&control->node, "select") && !gyre_loop_is_model_1(gyre_js_loop(ctx)))
        announce_selection(control, start, end);
    return JS_UNDEFINED;
}

/* #set-the-selection-range */
static JSValue select_range(JSContext *ctx, gyre_control *control, int argc, JSValueConst *argv,
                            int all) {
    const uint32_t start = control->selection[0], end = control->selection[1];
    if (JS_IsException(set_selection(ctx, control, all ? JS_NewInt32(ctx, 0) : argv[0], false)) ||
        JS_IsException(set_selection(ctx, control, all ? JS_NewInt32(ctx, -1) : argv[1], true)))
        return JS_EXCEPTION;
    announce_selection(control, start, end);
    /* The standard does not ask for it, but browsers give the focus. */
    if (all && gyre_is_focusable(&control->node) && !gyre_loop_is_model_1(gyre_js_loop(ctx)))
        gyre_move_focus(control->node.document, &control->node);
    return JS_UNDEFINED;
}

static void cloned(gyre_node *element, const gyre_node *source) {
    gyre_control *copy = (gyre_control *)element;
    const gyre_control *original = (const gyre_control *)source;
    if (original->has_value)
        gyre_set_value(element, gyre_text_string(&original->value), original->value.length);
    copy->checked = original->checked;
    copy->has_checked = original->has_checked;
    copy->indeterminate = original->indeterminate;
}

static JSValue get_list(JSContext *ctx, gyre_node *input) {
    const char *id = gyre_attribute_value(input, "list");
    gyre_node *list = id ? gyre_element_by_id(gyre_root_of(input), id) : NULL;
    return gyre_web_wrap(gyre_is(list, "datalist") && gyre_takes_text(input) ? list : NULL);
}

GYRE_MIXIN(TextControl,
    FormControl,
    autocomplete = Reflect,
    exact(
        maxLength, minLength, placeholder, readOnly, required,
        value = {get_value(false), set_value},
        selectionStart = {get_selection(false), set_boundary(false)},
        selectionEnd = {get_selection(true), set_boundary(true)},
        select = select_range(true),
        setSelectionRange = select_range(false)),
    inert(autocomplete));

GYRE_INTERFACE(HTMLInputElement,
    GYRE_SHOWS_NOTHING, GYRE_CONTROL,
    TextControl,
    valueAsNumber = {get_value(true), set_value},
    exact(
        list = get_list,
        labels = gyre_labels_get,
        accept, alt, defaultChecked, defaultValue, max, min, multiple, pattern, step,
        type = {gyre_control_type_get, Reflect},
        checked = {get_flag(false), set_flag(false)},
        indeterminate = {get_flag(true), set_flag(true)}),
    inert(size, capture, formAction, formEnctype, formMethod, formTarget));

GYRE_INTERFACE(HTMLTextAreaElement,
    GYRE_SHOWS_NOTHING, GYRE_CONTROL,
    TextControl,
    exact(
        labels = gyre_labels_get,
        wrap,
        type = gyre_control_type_get,
        defaultValue = {gyre_text_content_get(false), gyre_text_set}),
    inert(cols, rows));

const gyre_element_kind gyre_input_kind = {
    &gyre_idl_HTMLInputElement, attribute_changed, enforce_group, .cloned = cloned,
    .activation = &(const gyre_activation){before_click, activate, click_canceled}};
const gyre_element_kind gyre_textarea_kind = {&gyre_idl_HTMLTextAreaElement, .cloned = cloned};
