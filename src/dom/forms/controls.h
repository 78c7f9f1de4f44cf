/* Forms and their controls. */
#ifndef GYRE_DOM_FORMS_CONTROLS_H
#define GYRE_DOM_FORMS_CONTROLS_H

#include "dom/page/page.h"
#include "dom/tree/element_parts.h"

extern const gyre_element_kind gyre_input_kind, gyre_textarea_kind, gyre_select_kind,
    gyre_option_kind, gyre_button_kind, gyre_form_kind, gyre_label_kind;

typedef struct {
    gyre_node node;
    gyre_text value;
    bool has_value; /* The dirty value flag. */
    bool checked, has_checked, indeterminate, was_checked, was_indeterminate;
    bool edited;     /* By the user, since the last `change` event. */
    bool deselected; /* A select that script has left with no option chosen. */
    uint32_t selection[2];
    uint64_t unedited;  /* The hash of the value before those edits. */
    JSValue was_chosen; /* The radio button to go back to if a click is canceled. */
} gyre_control;

/* A custom element's ElementInternals. */
typedef struct {
    gyre_view view;
    JSValue value; /* For its form: a string, or null. */
} gyre_internals;

void gyre_control_visit(void *object, gyre_js_visitor *visitor);
void gyre_control_finalize(void *object);
#define GYRE_CONTROL \
    .size = sizeof(gyre_control), .visit = gyre_control_visit, .finalize = gyre_control_finalize
const char *gyre_control_type(const gyre_node *control);
bool gyre_takes_text(const gyre_node *element);
void gyre_add_value(gyre_text *out, gyre_node *control);
void gyre_set_value(gyre_node *control, const char *bytes, size_t length);
void gyre_set_checked(gyre_node *input, bool checked);
bool gyre_is_checked(gyre_node *element); /* Or selected. */
void gyre_reset_control(gyre_node *control);
#define GYRE_MAY_BE_DISABLED "button input select textarea optgroup option fieldset"
bool gyre_is_disabled(const gyre_node *element);
gyre_node *gyre_form_of(gyre_node *control);
JSValue gyre_form_get(JSContext *ctx, gyre_node *control);
JSValue gyre_labels_get(JSContext *ctx, gyre_node *control);
JSValue gyre_control_type_get(JSContext *ctx, gyre_node *element);
void gyre_activate_button(gyre_target *button, gyre_event *event);
void gyre_submit_implicitly(gyre_node *field);
/* A new array of each name and then its value. */
JSValue gyre_form_entries(JSContext *ctx, JSValueConst value, JSValueConst submitter);
JSCFunction gyre_construct_option;
void gyre_add_option_value(gyre_text *out, gyre_node *option);
gyre_node *gyre_chosen_option(gyre_node *select);
bool gyre_option_is_selected(gyre_node *option);
/* Chooses the option with that value, or failing that with that text if `or_text`. */
bool gyre_choose_option(gyre_node *select, const char *value, bool or_text);

GYRE_MIXIN(FormControl,
    checkValidity = refused("there is no form validation"),
    reportValidity = refused("there is no form validation"),
    setCustomValidity = refused("there is no form validation"),
    exact(
        name, disabled,
        form = gyre_form_get));

/* dom/input defines these. */
gyre_node *gyre_labeled_control(gyre_node *label); /* Or NULL. */
bool gyre_is_focusable(gyre_node *element);
bool gyre_is_summary(const gyre_node *element); /* The first one of a details element. */
void gyre_move_focus(gyre_document *document, gyre_node *element); /* NULL blurs. */
bool gyre_is_heard(gyre_node *node, const char *type); /* By a listener there or above. */
void gyre_click(gyre_node *element, bool trusted);

#endif
