/* HTML, #element-internals. Validity and custom states are lacking. */
#include "dom/components/components.h"

JSValue gyre_attach_internals(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv) {
    gyre_custom *custom = element->custom;
    const gyre_definition *definition =
        custom && !custom->is ? gyre_find_definition(element->document, element->name, NULL) : NULL;
    if (!definition || definition->forbids_internals || JS_IsObject(custom->internals) ||
        custom->state < GYRE_PRECUSTOMIZED)
        return gyre_web_throw(ctx, "NotSupportedError", "This element cannot be given internals.");
    gyre_internals *made = (gyre_internals *)gyre_new_view(element, &gyre_idl_ElementInternals);
    made->value = JS_NULL;
    return JS_DupValue(ctx, custom->internals = made->view.object.self);
}

static JSValue get_shadow_root(JSContext *ctx, gyre_view *internals) {
    const gyre_shadow_root *root = (gyre_shadow_root *)internals->element->shadow;
    return gyre_web_wrap(root && root->is_available_to_internals ? root : NULL);
}

static bool require_form_association(JSContext *ctx, const gyre_node *element) {
    const gyre_definition *definition = element->custom->definition;
    if (definition && definition->is_form_associated) return true;
    gyre_web_throw(ctx, "NotSupportedError", "The element is not associated with forms.");
    return false;
}

static JSValue get_of_form(JSContext *ctx, gyre_view *internals,
                           JSValue (*get)(JSContext *, gyre_node *)) {
    return require_form_association(ctx, internals->element) ? get(ctx, internals->element)
                                                             : JS_EXCEPTION;
}

static JSValue set_form_value(JSContext *ctx, gyre_internals *self, int argc, JSValueConst *argv) {
    if (!require_form_association(ctx, self->view.element)) return JS_EXCEPTION;
    if (gyre_js_as(ctx, argv[0], &gyre_idl_File) || gyre_js_as(ctx, argv[0], &gyre_idl_FormData))
        return gyre_js_refuse(ctx, "A file or FormData as an element's form value", "use a string");
    JSValue value = gyre_js_is_nullish(argv[0]) ? JS_NULL : gyre_web_to_usv_string(ctx, argv[0]);
    if (JS_IsException(value)) return value;
    gyre_js_assign(ctx, &self->value, value);
    return JS_UNDEFINED;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_view_visit(object, visitor);
    gyre_js_visit(visitor, ((gyre_internals *)object)->value);
}

GYRE_INTERFACE(ElementInternals,
    .size = sizeof(gyre_internals), .visit = visit,
    exact(
        shadowRoot = get_shadow_root,
        form = get_of_form(gyre_form_get),
        labels = get_of_form(gyre_labels_get),
        setFormValue = set_form_value));
