/* How an element comes to be of a custom class: by `new`, by its creation, or by an upgrade. */
#include "dom/components/components.h"

static bool same_object(JSValueConst a, JSValueConst b) {
    return JS_IsObject(a) && JS_VALUE_GET_PTR(a) == JS_VALUE_GET_PTR(b);
}

/* Web IDL, #construct-a-callback-function */
static JSValue construct(const gyre_definition *definition) {
    JSContext *ctx = definition->ctx;
    gyre_js_enter(ctx);
    JSValue made = JS_CallConstructor(ctx, definition->constructor, 0, NULL);
    JSValue error = JS_IsException(made) ? JS_GetException(ctx) : JS_UNDEFINED;
    gyre_js_leave(ctx);
    return JS_IsException(made) ? JS_Throw(ctx, error) : made;
}

static bool run_constructor(gyre_node *element, gyre_definition *definition) {
    JSContext *ctx = definition->ctx;
    if (definition->forbids_shadow && element->shadow) {
        gyre_web_throw(ctx, "NotSupportedError", "This class forbids the element's shadow root.");
        return false;
    }
    element->custom->state = GYRE_PRECUSTOMIZED;
    GYRE_VALUE(made, construct(definition));
    if (same_object(made.value, element->target.object.self)) return true;
    if (!JS_IsException(made.value))
        JS_ThrowTypeError(ctx, "The constructor did not return the element that is being upgraded");
    return false;
}

bool gyre_upgrade(gyre_node *element, gyre_definition *definition) {
    gyre_custom *custom = element->custom;
    if (custom->state != GYRE_UNDEFINED) return true;
    custom->definition = definition;
    custom->state = GYRE_FAILED;
    GYRE_EACH (gyre_attribute, each, &element->attributes)
        gyre_react_to_attribute(element, each->name, NULL, gyre_text_string(&each->value),
                                each->value.length);
    if (element->connected) gyre_react(element, GYRE_CONNECTED, 0, NULL);
    GYRE_PUSH(element->data.allocator, &definition->constructing, element);
    bool is_made = run_constructor(element, definition);
    definition->constructing.count--;
    custom->state = is_made ? GYRE_CUSTOM : GYRE_FAILED;
    element->document->forest->attribute_version++; /* A form may now list it. */
    if (is_made) return true;
    custom->definition = NULL;
    gyre_forget_reactions(element);
    return false;
}

void gyre_try_to_upgrade(gyre_node *element) {
    if (!element->custom || element->custom->state != GYRE_UNDEFINED) return;
    gyre_definition *found =
        gyre_find_definition(element->document, element->name, element->custom->is);
    if (found) gyre_react_by_upgrade(element, found);
}

/* HTML, #html-element-constructors */
JSValue gyre_construct_html_element(JSContext *ctx, JSValueConst new_target, int argc,
                                    JSValueConst *argv, const gyre_js_interface *interface) {
    GYRE_VALUE(own, JS_GetPropertyStr(ctx, gyre_js_prototype(ctx, interface), "constructor"));
    gyre_definition *definition = gyre_definition_of_class(ctx, new_target);
    if (!definition || same_object(own.value, new_target) ||
        interface != gyre_interface_of_tag(definition->local))
        return JS_ThrowTypeError(ctx, "Illegal constructor");
    GYRE_VALUE(prototype, JS_GetPropertyStr(ctx, new_target, "prototype"));
    if (JS_IsException(prototype.value)) return JS_EXCEPTION;
    GYRE_OWNED gyre_node *element = NULL;
    if (definition->constructing.count) {
        element = gyre_web_hold(*GYRE_LAST(&definition->constructing));
        if (!element) return JS_ThrowTypeError(ctx, "This element has been constructed already");
        *GYRE_LAST(&definition->constructing) = NULL;
    } else {
        element = gyre_new_html_element(gyre_window_document(ctx), definition->local);
        gyre_custom *custom = gyre_make_customizable(
            element, definition->name == definition->local ? NULL : definition->name);
        custom->state = GYRE_CUSTOM;
        custom->definition = definition;
    }
    if (JS_IsObject(prototype.value) &&
        JS_SetPrototype(ctx, element->target.object.self, prototype.value) < 0)
        return JS_EXCEPTION;
    return gyre_web_wrap(element);
}

/* NULL with an exception pending. */
static gyre_node *construct_autonomous(gyre_document *document, gyre_definition *definition) {
    JSContext *ctx = definition->ctx;
    GYRE_VALUE(made, construct(definition));
    gyre_node *element = gyre_js_as(ctx, made.value, &gyre_idl_HTMLElement);
    if (!element) {
        if (!JS_IsException(made.value))
            JS_ThrowTypeError(ctx, "The constructor made no HTML element");
        return NULL;
    }
    const char *fault = element->attributes.count                  ? "has attributes"
                        : element->first                           ? "has children"
                        : element->parent                          ? "has a parent"
                        : element->document != document            ? "is of another document"
                        : element->name.local != definition->local ? "has another name"
                                                                   : NULL;
    if (!fault) return gyre_web_hold(element);
    gyre_web_throw(ctx, "NotSupportedError", "The element that the constructor made %s.", fault);
    return NULL;
}

static void report_for(const gyre_definition *definition) {
    gyre_js_report_pending(gyre_js_realm_of_callback(definition->ctx, definition->constructor));
}

bool gyre_has_definition(const gyre_document *document, gyre_qname name, const char *is) {
    return (is || strchr(name.local, '-')) && gyre_find_definition(document, name, is);
}

/* DOM, #concept-create-element */
gyre_node *gyre_create_element(gyre_document *document, gyre_qname name, const char *is,
                               gyre_construction when) {
    if (name.ns != gyre_html_ns || !(is || strchr(name.local, '-')))
        return gyre_new_element(document, name);
    gyre_definition *definition =
        when == GYRE_CONSTRUCT_NEVER ? NULL : gyre_find_definition(document, name, is);
    if (definition && when == GYRE_CONSTRUCT_NOW && definition->name == definition->local) {
        gyre_node *made = construct_autonomous(document, definition);
        if (made) {
            made->name = name;
            return made;
        }
        report_for(definition);
        made = gyre_new_unknown_element(document, name);
        gyre_make_customizable(made, NULL)->state = GYRE_FAILED;
        return made;
    }
    gyre_node *element = gyre_new_element(document, name);
    if (is || gyre_is_custom_name(name.local)) gyre_make_customizable(element, is);
    if (definition && when == GYRE_CONSTRUCT_SOON) gyre_react_by_upgrade(element, definition);
    if (definition && when == GYRE_CONSTRUCT_NOW && !gyre_upgrade(element, definition))
        report_for(definition);
    return element;
}
