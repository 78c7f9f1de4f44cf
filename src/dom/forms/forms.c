/* HTML, #the-form-element, #the-button-element and #the-label-element */
#include "dom/forms/controls.h"
#include "dom/tree/reactions.h"
#include "web/idl/missing.h"

#define LISTED "input button select textarea fieldset output object"

static bool is_listed(const gyre_node *node) {
    return gyre_is_any(node, LISTED) || gyre_is_form_associated(node);
}

bool gyre_is_disabled(const gyre_node *element) {
    if (!gyre_is_any(element, GYRE_MAY_BE_DISABLED) && !gyre_is_form_associated(element))
        return false;
    if (gyre_attribute_value(element, "disabled")) return true;
    const char *group = gyre_is_any(element, "option optgroup") ? "optgroup" : "fieldset";
    for (; element->parent; element = element->parent)
        if (gyre_is(element->parent, group) && gyre_attribute_value(element->parent, "disabled") &&
            !gyre_is(element, "legend"))
            return true;
    return false;
}

gyre_node *gyre_form_of(gyre_node *control) {
    if (!is_listed(control)) return NULL;
    const char *id = control->connected ? gyre_attribute_value(control, "form") : NULL;
    gyre_node *form =
        id ? gyre_element_by_id(gyre_root_of(control), id) : gyre_closest(control, "form");
    return gyre_is(form, "form") ? form : NULL;
}

JSValue gyre_form_get(JSContext *ctx, gyre_node *control) {
    return gyre_web_wrap(gyre_form_of(control));
}

#define EACH_CONTROL(control, form) \
    for (gyre_node *control = gyre_root_of(form); control; \
         control = gyre_following(control, NULL)) \
        if (gyre_form_of(control) == (form))

static bool add_custom_value(gyre_text *out, const gyre_node *element) {
    JSContext *ctx = gyre_realm_of_node(element);
    const gyre_internals *internals = gyre_js_struct(ctx, element->custom->internals);
    if (!internals || JS_IsNull(internals->value)) return false;
    GYRE_ENDS(gyre_string_end) gyre_string value = gyre_string_of(ctx, internals->value);
    gyre_text_add(out, value.bytes, value.length);
    return true;
}

/* #constructing-the-form-data-set, but for files and the formdata event. */
JSValue gyre_form_entries(JSContext *ctx, JSValueConst value, JSValueConst submitter) {
    gyre_node *form = gyre_js_as(ctx, value, gyre_form_kind.interface);
    if (!form) return JS_ThrowTypeError(ctx, "FormData: the argument is not a form element");
    JSValue list = JS_NewArray(ctx);
    uint32_t count = 0;
    GYRE_EACH_DESCENDANT (node, gyre_root_of(form)) {
        gyre_node *control = gyre_is(node, "option") ? gyre_closest(node, "select") : node;
        if (!control || gyre_is_any(node, "select fieldset output object") ||
            gyre_form_of(control) != form)
            continue;
        const char *name = gyre_attribute_value(control, "name"), *type = gyre_control_type(node);
        if (!name || !*name || gyre_is_disabled(control) ||
            ((control != node || gyre_is_one_of(type, "checkbox radio")) &&
             !gyre_is_checked(node)) ||
            (gyre_is_one_of(type, "submit reset button image file") &&
             node != gyre_js_as(ctx, submitter, NULL)))
            continue;
        GYRE_TEXT(text);
        if (!gyre_is_form_associated(node))
            (control != node ? gyre_add_option_value : gyre_add_value)(&text, node);
        else if (!add_custom_value(&text, node))
            continue;
        JS_DefinePropertyValueUint32(ctx, list, count++, JS_NewString(ctx, name), JS_PROP_C_W_E);
        JS_DefinePropertyValueUint32(ctx, list, count++, gyre_text_value(ctx, &text),
                                     JS_PROP_C_W_E);
    }
    return list;
}

static bool lacks_value(gyre_node *control) {
    JSContext *ctx = gyre_realm_of_node(control);
    if (!gyre_attribute_value(control, "required") || gyre_is_disabled(control)) return false;
    if (gyre_same(gyre_control_type(control), "checkbox")) return !gyre_is_checked(control);
    if (gyre_takes_text(control) && gyre_attribute_value(control, "readonly")) return false;
    GYRE_TEXT(value);
    gyre_add_value(&value, control);
    return !value.length && (gyre_takes_text(control) || gyre_is(control, "select"));
}

/* #interactively-validate-the-constraints, of which only `required` is known. */
static bool validates(gyre_node *form) {
    GYRE_NODES(invalid);
    EACH_CONTROL (control, form) {
        if (lacks_value(control)) gyre_nodes_add(&invalid, control);
        if (gyre_is_one_of(gyre_control_type(control), "email url number radio") ||
            gyre_attribute_value(control, "pattern") || gyre_attribute_value(control, "minlength"))
            gyre_js_note_missing(gyre_realm_of_node(form), "Form validation beyond `required`",
                                 "such values count as valid");
    }
    GYRE_NODES(unhandled);
    GYRE_EACH (gyre_node *, each, &invalid)
        if (gyre_fire(&(*each)->target, "invalid", GYRE_EVENT_CANCELABLE))
            gyre_nodes_add(&unhandled, *each);
    GYRE_EACH (gyre_node *, each, &unhandled) {
        if (!gyre_is_focusable(*each) ||
            gyre_loop_is_model_1(gyre_js_loop(gyre_realm_of_node(form))))
            continue;
        gyre_move_focus((*each)->document, *each);
        break;
    }
    return !invalid.count;
}

/* #concept-form-submit */
static void submit(gyre_node *form, gyre_node *submitter) {
    JSContext *ctx = gyre_realm_of_node(form);
    GYRE_OWNED gyre_node *held = gyre_web_hold(form);
    if (!gyre_page_showing(form) || form->clicking) return;
    form->clicking = true;
    if (gyre_attribute_value(form, "novalidate") ||
        (submitter && gyre_attribute_value(submitter, "formnovalidate")) || validates(form)) {
        gyre_event *event = gyre_event_new(ctx, &gyre_idl_SubmitEvent, "submit",
                                           GYRE_EVENT_BUBBLES | GYRE_EVENT_CANCELABLE);
        event->fields[GYRE_SubmitEvent_submitter] = gyre_web_wrap(submitter);
        if (gyre_target_fire(&form->target, event))
            gyre_js_note_missing(ctx, "Sending a form", "call preventDefault on its submit event");
    }
    form->clicking = false;
}

typedef struct {
    gyre_node node;
    bool is_resetting; /* #locked-for-reset */
} form_element;

static void reset(gyre_node *form) {
    GYRE_OWNED form_element *self = gyre_web_hold(form);
    if (self->is_resetting) return;
    self->is_resetting = true;
    bool proceeds = gyre_fire(&form->target, "reset", GYRE_EVENT_BUBBLES | GYRE_EVENT_CANCELABLE);
    self->is_resetting = false;
    if (!proceeds) return;
    EACH_CONTROL (control, form) {
        if (gyre_is(control, "output"))
            gyre_js_note_missing(gyre_realm_of_node(form), "Resetting an output element",
                                 "it keeps its text");
        if (gyre_is_form_associated(control)) gyre_react(control, GYRE_FORM_RESET, 0, NULL);
        if (!gyre_is_any(control, "input textarea select")) continue;
        GYRE_EACH_INCLUSIVE (each, control)
            if (each == control || gyre_is(each, "option")) gyre_reset_control(each);
    }
}

static bool is_submitter(const gyre_node *element) {
    return gyre_is_one_of(gyre_control_type(element), "submit image");
}

void gyre_activate_button(gyre_target *target, gyre_event *event) {
    gyre_node *button = (gyre_node *)target, *form = gyre_form_of(button);
    if (gyre_is_disabled(button)) return;
    if (form && is_submitter(button)) {
        submit(form, button);
    } else if (form && gyre_same(gyre_control_type(button), "reset")) {
        reset(form);
    } else if (event->flags & GYRE_EVENT_BUBBLES &&
               !gyre_same(gyre_control_type(button), "radio") &&
               !gyre_loop_is_model_1(gyre_js_loop(target->object.ctx))) {
        /* In browsers a control with nothing to do leaves the click to a link around it. */
        GYRE_OWNED gyre_node *link = gyre_web_hold(gyre_closest(button, "a"));
        if (link && link->kind->activation) link->kind->activation->activate(&link->target, event);
    }
}

/* #implicit-submission */
void gyre_submit_implicitly(gyre_node *field) {
    gyre_node *form = gyre_form_of(field);
    size_t fields = 0;
    if (!form) return;
    EACH_CONTROL (control, form) {
        fields += gyre_is(control, "input") && gyre_takes_text(control);
        if (!is_submitter(control)) continue;
        gyre_click(control, true);
        return;
    }
    if (fields == 1) submit(form, NULL);
}

static JSValue act(JSContext *ctx, gyre_node *form, int argc, JSValueConst *argv, int resets) {
    gyre_node *submitter = gyre_js_as(ctx, gyre_js_argument(argc, argv, 0), &gyre_idl_Element);
    if (resets)
        reset(form);
    else if (submitter && !is_submitter(submitter))
        return JS_ThrowTypeError(ctx, "requestSubmit: the element is not a submit button");
    else if (submitter && gyre_form_of(submitter) != form)
        return gyre_web_throw(ctx, "NotFoundError", "The button is not of this form.");
    else
        submit(form, submitter);
    return JS_UNDEFINED;
}

static bool is_control_named(const gyre_node *element, const gyre_node *root, const char *name) {
    return is_listed(element) && gyre_is_named(element, name, element->name.local);
}

/* HTML, #radionodelist */

static gyre_node *next_radio(const gyre_js_object *list, uint32_t *index) {
    for (;;) {
        JSContext *ctx = list->ctx;
        GYRE_VALUE(item, list->interface->properties->item((void *)list, (*index)++));
        gyre_node *control = gyre_js_as(ctx, item.value, NULL);
        if (!control ||
            (gyre_is(control, "input") && gyre_same(gyre_control_type(control), "radio")))
            return control;
    }
}

static const char *value_of_radio(const gyre_node *radio) {
    const char *value = gyre_attribute_value(radio, "value");
    return value ? value : "on";
}

static JSValue get_choice(JSContext *ctx, gyre_js_object *list) {
    uint32_t index = 0;
    for (gyre_node *radio; (radio = next_radio(list, &index));)
        if (gyre_is_checked(radio)) return JS_NewString(ctx, value_of_radio(radio));
    return JS_NewString(ctx, "");
}

static JSValue set_choice(JSContext *ctx, gyre_js_object *list, JSValueConst value) {
    GYRE_STRING(wanted, value);
    uint32_t index = 0;
    gyre_node *radio;
    while ((radio = next_radio(list, &index)) && !gyre_same(value_of_radio(radio), wanted.bytes))
        continue;
    if (radio) gyre_set_checked(radio, true);
    return JS_UNDEFINED;
}

GYRE_INTERFACE(RadioNodeList,
    .properties = &gyre_list_properties,
    exact(value = {get_choice, set_choice}));

JSValue gyre_find_control(void *form, const char *name, size_t length) {
    return gyre_one_or_many(form, &gyre_idl_RadioNodeList, is_control_named, name);
}

static bool is_control(const gyre_node *element, const gyre_node *root, const char *unused) {
    return is_listed(element);
}

static JSValue get_elements(JSContext *ctx, gyre_node *form) {
    return gyre_kept_collection(form, &gyre_idl_HTMLCollection, is_control, "");
}

static JSValue control_at(void *object, uint32_t index) {
    GYRE_EACH_DESCENDANT (each, (gyre_node *)object)
        if (is_listed(each) && !index--) return gyre_web_wrap(each);
    return JS_UNDEFINED;
}

static uint32_t count_controls(void *object) {
    uint32_t count = 0;
    GYRE_EACH_DESCENDANT (each, (gyre_node *)object) count += is_listed(each);
    return count;
}

GYRE_INTERFACE(HTMLFormElement,
    GYRE_SHOWS_NOTHING, .size = sizeof(form_element),
    .properties = &(const gyre_js_properties){count_controls, control_at, gyre_find_control},
    submit = refused(GYRE_NO_NAVIGATION),
    checkValidity = refused("there is no form validation"),
    reportValidity = refused("there is no form validation"),
    exact(
        acceptCharset,
        action = {gyre_address_get("action"), Reflect},
        method = ReflectOneOf("get post dialog", "get"),
        name, noValidate, target,
        length = gyre_length_get,
        elements = get_elements,
        requestSubmit = act(false),
        reset = act(true)),
    inert(autocomplete, enctype));

const gyre_element_kind gyre_form_kind = {&gyre_idl_HTMLFormElement};

GYRE_INTERFACE(HTMLButtonElement,
    GYRE_SHOWS_NOTHING,
    FormControl,
    exact(
        labels = gyre_labels_get,
        value,
        type = {gyre_control_type_get, Reflect}),
    inert(formAction, formEnctype, formMethod, formTarget));

const gyre_element_kind gyre_button_kind = {
    &gyre_idl_HTMLButtonElement,
    .activation = &(const gyre_activation){NULL, gyre_activate_button}};

static bool is_labelable(const gyre_node *node) {
    return node && (gyre_is_any(node, "input button select textarea output meter progress") ||
                    gyre_is_form_associated(node));
}

gyre_node *gyre_labeled_control(gyre_node *label) {
    const char *id = gyre_attribute_value(label, "for");
    gyre_node *control = id ? gyre_element_by_id(gyre_root_of(label), id) : label;
    while (!id && control && !is_labelable(control)) control = gyre_following(control, label);
    return is_labelable(control) ? control : NULL;
}

JSValue gyre_labels_get(JSContext *ctx, gyre_node *control) {
    gyre_js_sample(ctx, "a list of labels, which is not live");
    GYRE_NODES(labels);
    GYRE_EACH_INCLUSIVE (each, gyre_root_of(control))
        if (gyre_is(each, "label") && gyre_labeled_control(each) == control)
            gyre_nodes_add(&labels, each);
    return gyre_static_list(ctx, &labels);
}

static JSValue get_control(JSContext *ctx, gyre_node *label) {
    return gyre_web_wrap(gyre_labeled_control(label));
}

static JSValue get_form_of_label(JSContext *ctx, gyre_node *label) {
    return gyre_labeled_control(label) ? gyre_form_get(ctx, gyre_labeled_control(label)) : JS_NULL;
}

/* #interactive-content, between a click's target and the label. */
static bool is_in_interactive(const gyre_node *node, const gyre_node *label) {
    for (; node && node != label; node = node->parent)
        if (gyre_is_any(node, "button details embed iframe input select textarea") ||
            (gyre_is(node, "a") && gyre_attribute_value(node, "href")))
            return true;
    return false;
}

static void activate_label(gyre_target *label, gyre_event *event) {
    GYRE_OWNED gyre_node *control = gyre_web_hold(gyre_labeled_control((gyre_node *)label));
    gyre_node *clicked = gyre_js_as(label->object.ctx, event->target, NULL);
    if (!control || gyre_contains(control, clicked) ||
        is_in_interactive(clicked, (gyre_node *)label))
        return;
    if (gyre_is_focusable(control)) gyre_move_focus(control->document, control);
    gyre_click(control, event->flags & GYRE_EVENT_TRUSTED);
}

GYRE_INTERFACE(HTMLLabelElement,
    GYRE_SHOWS_NOTHING,
    exact(
        form = get_form_of_label,
        htmlFor,
        control = get_control));
const gyre_element_kind gyre_label_kind = {
    &gyre_idl_HTMLLabelElement, .activation = &(const gyre_activation){NULL, activate_label}};
