/* What elements have beyond a place in the tree. */
#ifndef GYRE_DOM_HTML_ELEMENTS_H
#define GYRE_DOM_HTML_ELEMENTS_H

#include "dom/input/ui_events.h"
#include "dom/tree/mixins.h"

/* element.c */

/* An object that shows part of an element, such as its classList. */
typedef struct {
    gyre_js_object object;
    gyre_node *element;
    JSValue kept;
    const char *attribute;
} gyre_view;

void gyre_view_visit(void *object, gyre_js_visitor *visitor);
#define GYRE_VIEW .size = sizeof(gyre_view), .visit = gyre_view_visit
gyre_view *gyre_new_view(gyre_node *element, const gyre_js_interface *interface);
JSValue gyre_view_of(gyre_node *element, gyre_slot slot, const gyre_js_interface *interface,
                     const char *attribute);
/* Finds the attribute that a method's arguments name. False with an exception pending. */
bool gyre_attribute_argument(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                             bool with_ns, gyre_attribute **found);

/* collections.c: `length` and `item`, for any interface with indexed properties. */
JSValue gyre_length_get(JSContext *ctx, JSValueConst self, int magic);
JSCFunction gyre_item;
#define GYRE_INDEXED_MEMBERS \
    GYRE_JS_READONLY("length", gyre_length_get, 0), GYRE_JS_METHOD("item", 1, gyre_item)

/* tokens.c */
extern const gyre_js_interface gyre_token_list_interface, gyre_string_map_interface;
JSValue gyre_tokens_get(JSContext *ctx, JSValueConst self, int slot);
JSValue gyre_tokens_set(JSContext *ctx, JSValueConst self, JSValueConst value, int slot);
JSValue gyre_dataset_get(JSContext *ctx, JSValueConst self, int magic);

/* style.c */
extern const gyre_js_interface gyre_style_interface;
JSValue gyre_style_get(JSContext *ctx, JSValueConst self, int magic);
JSValue gyre_style_set(JSContext *ctx, JSValueConst self, JSValueConst value, int magic);
JSCFunction gyre_get_computed_style;
typedef struct {
    gyre_span name, value;
    bool important;
} gyre_declaration;
/* Takes the next declaration from the text of a style attribute. */
bool gyre_next_declaration(const char **at, gyre_declaration *out);
gyre_declaration gyre_find_declaration(const gyre_node *element, const char *name); /* Or empty. */

/* serialize.c */
typedef enum { GYRE_INNER, GYRE_OUTER, GYRE_WITH_STATE, GYRE_AS_PAINTED } gyre_markup;
/* GYRE_WITH_STATE is for outcomes. It adds the values of controls and the documents of frames. It
 * leaves out script elements and the line breaks between tags, which nobody sees.
 * GYRE_AS_PAINTED is for pictures. It has every element that a selector could count, with the state
 * that shows, and nothing within those whose content never does. */
void gyre_serialize(gyre_text *out, gyre_node *node, gyre_markup what);
gyre_element_syntax gyre_syntax_of(const char *html_name);

/* handlers.c */
void gyre_handler_attribute_changed(gyre_node *element, const char *name, const char *value);
JSValue gyre_compile_handler(gyre_target *target, gyre_name type, JSValueConst text);
/* Leaves a note if a browser might fire such an event by itself and gyre never will. */
void gyre_note_unfired(gyre_target *target, gyre_name type);
/* These put the `on...` attributes on an object. */
void gyre_define_handlers(JSContext *ctx, JSValueConst object);
void gyre_define_window_handlers(JSContext *ctx, JSValueConst object);
void gyre_define_document_handlers(JSContext *ctx, JSValueConst object);

/* reflection.c: properties that stand for attributes. X(property, attribute or NULL, type) */
#define GYRE_REFLECTED(X) \
    X(accept, NULL, STRING) \
    X(accessKey, NULL, STRING) \
    X(action, NULL, URL) \
    X(allow, NULL, STRING) \
    X(alt, NULL, STRING) \
    X(ariaChecked, "aria-checked", NULLABLE) \
    X(ariaDisabled, "aria-disabled", NULLABLE) \
    X(ariaExpanded, "aria-expanded", NULLABLE) \
    X(ariaHidden, "aria-hidden", NULLABLE) \
    X(ariaLabel, "aria-label", NULLABLE) \
    X(ariaSelected, "aria-selected", NULLABLE) \
    X(as, NULL, STRING) \
    X(autocomplete, NULL, STRING) \
    X(autofocus, NULL, BOOLEAN) \
    X(autoplay, NULL, BOOLEAN) \
    X(charset, NULL, STRING) \
    X(cite, NULL, URL) \
    X(className, "class", STRING) \
    X(colSpan, NULL, FROM_ONE) \
    X(content, NULL, STRING) \
    X(contentEditable, NULL, STRING) \
    X(controls, NULL, BOOLEAN) \
    X(crossOrigin, NULL, NULLABLE) \
    X(dateTime, NULL, STRING) \
    X(defaultChecked, "checked", BOOLEAN) \
    X(defaultSelected, "selected", BOOLEAN) \
    X(defaultValue, "value", STRING) \
    X(defer, NULL, BOOLEAN) \
    X(dir, NULL, STRING) \
    X(disabled, NULL, BOOLEAN) \
    X(download, NULL, STRING) \
    X(event, NULL, STRING) \
    X(height, NULL, FROM_ZERO) \
    X(hidden, NULL, BOOLEAN) \
    X(href, NULL, URL) \
    X(htmlFor, "for", STRING) \
    X(httpEquiv, "http-equiv", STRING) \
    X(id, NULL, STRING) \
    X(inert, NULL, BOOLEAN) \
    X(inputMode, NULL, STRING) \
    X(integrity, NULL, STRING) \
    X(label, NULL, STRING) \
    X(lang, NULL, STRING) \
    X(loading, NULL, STRING) \
    X(loop, NULL, BOOLEAN) \
    X(max, NULL, STRING) \
    X(maxLength, NULL, OR_MINUS_ONE) \
    X(media, NULL, STRING) \
    X(method, NULL, STRING) \
    X(min, NULL, STRING) \
    X(minLength, NULL, OR_MINUS_ONE) \
    X(multiple, NULL, BOOLEAN) \
    X(name, NULL, STRING) \
    X(noModule, NULL, BOOLEAN) \
    X(noValidate, NULL, BOOLEAN) \
    X(nonce, NULL, STRING) \
    X(open, NULL, BOOLEAN) \
    X(pattern, NULL, STRING) \
    X(placeholder, NULL, STRING) \
    X(readOnly, NULL, BOOLEAN) \
    X(rel, NULL, STRING) \
    X(required, NULL, BOOLEAN) \
    X(role, NULL, NULLABLE) \
    X(rowSpan, NULL, FROM_ONE) \
    X(slot, NULL, STRING) \
    X(src, NULL, URL) \
    X(srcdoc, NULL, STRING) \
    X(srcset, NULL, STRING) \
    X(start, NULL, FROM_ONE) \
    X(step, NULL, STRING) \
    X(tabIndex, NULL, TAB_INDEX) \
    X(target, NULL, STRING) \
    X(textHeight, "height", STRING) \
    X(textWidth, "width", STRING) \
    X(title, NULL, STRING) \
    X(type, NULL, STRING) \
    X(value, NULL, STRING) \
    X(width, NULL, FROM_ZERO)
#define GYRE_REFLECTED_ID(name, attribute, type) GYRE_REFLECTS_##name,
enum { GYRE_REFLECTED(GYRE_REFLECTED_ID) };
JSValue gyre_reflected_get(JSContext *ctx, JSValueConst self, int which);
JSValue gyre_reflected_set(JSContext *ctx, JSValueConst self, JSValueConst value, int which);
#define GYRE_REFLECT_AS(text, name) \
    GYRE_JS_ATTRIBUTE(text, gyre_reflected_get, gyre_reflected_set, GYRE_REFLECTS_##name)
#define GYRE_REFLECT(name) GYRE_REFLECT_AS(#name, name)

/* html_elements.c */
extern const gyre_js_interface gyre_html_element_interface;
/* Lists the interfaces of elements, some more than once. NULL past the end. */
const gyre_js_interface *gyre_element_interface_at(size_t index);
JSCFunction gyre_construct_image, gyre_construct_option;

/* Defines `id`, an interface that derives from HTMLElement. */
#define GYRE_HTML_INTERFACE(id, interface_name, ...) \
    const gyre_js_interface id = {.name = "HTML" interface_name "Element", \
                                  .parent = &gyre_html_element_interface, \
                                  GYRE_SHOWS_NOTHING, \
                                  __VA_ARGS__}

/* Kinds that have a file of their own. */
extern const gyre_element_kind gyre_input_kind, gyre_textarea_kind, gyre_select_kind,
    gyre_option_kind, gyre_button_kind, gyre_form_kind, gyre_label_kind, gyre_script_kind,
    gyre_svg_script_kind, gyre_iframe_kind, gyre_image_kind, gyre_link_kind, gyre_style_kind,
    gyre_anchor_kind, gyre_details_kind, gyre_summary_kind, gyre_dialog_kind;
extern const gyre_js_interface gyre_svg_element_interface;

/* controls.c, select.c and forms.c */
typedef struct {
    gyre_node node;
    gyre_text value;
    bool has_value; /* The dirty value flag. */
    bool checked, has_checked, indeterminate, was_checked, was_indeterminate;
    bool edited;     /* By the user, since the last `change` event. */
    bool deselected; /* A select that script has left with no option chosen. */
    uint32_t selection[2];
    JSValue was_chosen; /* The radio button to go back to if a click is canceled. */
} gyre_control;
void gyre_control_visit(void *object, gyre_js_visitor *visitor);
void gyre_control_finalize(void *object);
#define GYRE_CONTROL \
    .size = sizeof(gyre_control), .visit = gyre_control_visit, .finalize = gyre_control_finalize
const char *gyre_control_type(const gyre_node *control);
bool gyre_takes_text(const gyre_node *element);
void gyre_add_value(gyre_text *out, gyre_node *control);
void gyre_set_value(gyre_node *control, const char *bytes, size_t length);
JSValue gyre_find_control(void *form, const char *name, size_t length);
void gyre_set_checked(gyre_node *input, bool checked);
bool gyre_is_checked(gyre_node *element); /* Or selected. */
void gyre_reset_control(gyre_node *control);
#define GYRE_MAY_BE_DISABLED "button input select textarea optgroup option fieldset"
bool gyre_is_disabled(const gyre_node *element);
gyre_node *gyre_form_of(gyre_node *control);
JSValue gyre_form_get(JSContext *ctx, JSValueConst self, int magic);
JSValue gyre_control_type_get(JSContext *ctx, JSValueConst self, int magic);
void gyre_activate_button(gyre_target *button, gyre_event *event);
void gyre_submit_implicitly(gyre_node *field);
/* A new array of each name and then its value. */
JSValue gyre_form_entries(JSContext *ctx, JSValueConst form, JSValueConst submitter);
void gyre_add_option_value(gyre_text *out, gyre_node *option);
gyre_node *gyre_chosen_option(gyre_node *select);
bool gyre_option_is_selected(gyre_node *option);
/* Chooses the option with that value, or failing that with that text if `or_text`. */
bool gyre_choose_option(gyre_node *select, const char *value, bool or_text);
#define GYRE_CONTROL_MEMBERS \
    GYRE_REFLECT(name), GYRE_REFLECT(disabled), GYRE_JS_READONLY("form", gyre_form_get, 0), \
        GYRE_REFUSED_METHOD(checkValidity), GYRE_REFUSED_METHOD(reportValidity), \
        GYRE_REFUSED_METHOD(setCustomValidity)

/* focus.c */
bool gyre_is_focusable(gyre_node *element);
void gyre_move_focus(gyre_document *document, gyre_node *element); /* NULL blurs. */
void gyre_commit_edit(gyre_node *element);      /* Fires `change` if the user has edited it. */
void gyre_request_focus_steps(gyre_page *page); /* Of the next frame, after a change. */
/* Call before removing `node`, or else its children, and before checking that this is possible:
 * script may run. */
void gyre_blur_before_removal(gyre_node *node, bool only_children);
void gyre_lose_focus(gyre_node *element);
bool gyre_is_heard(gyre_node *node, const char *type); /* By a listener there or above. */
JSCFunctionMagic gyre_focus_method;
void gyre_click(gyre_node *element, bool trusted);

/* parser.c. NULL with an exception pending. */
gyre_node *gyre_parse_fragment(gyre_node *context, JSValueConst html, bool scripts_may_run);
gyre_document *gyre_parse_inert(JSContext *ctx, JSValueConst html);
JSCFunctionMagic gyre_document_write; /* The magic adds a newline. */
JSCFunction gyre_document_open, gyre_document_close;

/* range.c and traversal.c */
extern const gyre_js_interface gyre_range_interface, gyre_tree_walker_interface,
    gyre_node_iterator_interface, gyre_node_filter_interface;
JSCFunction gyre_create_range;
JSCFunctionMagic gyre_create_traverser; /* The magic asks for a TreeWalker. */

#endif
