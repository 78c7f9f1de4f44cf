/* HTML, #custom-elements-api */
#include "dom/components/components.h"
#include "js/refusals.h"

typedef struct {
    JSValue promise, resolvers[2];
} waiter;

typedef struct {
    gyre_map by_name, by_class; /* The first owns the definitions. */
    gyre_map waiters;           /* By name. */
    bool is_defining;
} registry;

static void free_definition(JSContext *ctx, gyre_definition *definition) {
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    JS_FreeValue(ctx, definition->constructor);
    for (int i = 0; i < GYRE_UPGRADE; i++) JS_FreeValue(ctx, definition->callbacks[i]);
    GYRE_VECTOR_FREE(allocator, &definition->observed);
    GYRE_VECTOR_FREE(allocator, &definition->constructing);
    gyre_release(allocator, definition);
}

static void free_waiter(JSContext *ctx, waiter *waiting) {
    JS_FreeValue(ctx, waiting->promise);
    for (int i = 0; i < 2; i++) JS_FreeValue(ctx, waiting->resolvers[i]);
    gyre_release(gyre_js_allocator(ctx), waiting);
}

static void free_registry(JSContext *ctx, void *state) {
    registry *self = state;
    for (size_t i = 0; i < self->by_name.capacity; i++)
        if (self->by_name.slots[i].value) free_definition(ctx, self->by_name.slots[i].value);
    for (size_t i = 0; i < self->waiters.capacity; i++)
        if (self->waiters.slots[i].value) free_waiter(ctx, self->waiters.slots[i].value);
    gyre_map_free(gyre_js_allocator(ctx), &self->by_name);
    gyre_map_free(gyre_js_allocator(ctx), &self->by_class);
    gyre_map_free(gyre_js_allocator(ctx), &self->waiters);
}

static registry *registry_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(registry), NULL, free_registry};
    return gyre_js_state(ctx, &type);
}

/* #valid-custom-element-name */
bool gyre_is_custom_name(const char *name) {
    return *name >= 'a' && *name <= 'z' && strchr(name, '-') &&
           !strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/>" GYRE_WHITESPACE) &&
           !gyre_is_one_of(name, "annotation-xml color-profile font-face font-face-src "
                                 "font-face-uri font-face-format font-face-name missing-glyph");
}

static gyre_definition *named(JSContext *ctx, const char *interned) {
    return interned ? gyre_map_get(&registry_of(ctx)->by_name, (uintptr_t)interned) : NULL;
}

gyre_definition *gyre_find_definition(const gyre_document *document, gyre_qname name,
                                      const char *is) {
    if (name.ns != gyre_html_ns || !document->page) return NULL;
    gyre_definition *found = named(document->page->ctx, name.local);
    if (!found || found->local != name.local) found = named(document->page->ctx, is);
    return found && found->local == name.local ? found : NULL;
}

gyre_definition *gyre_definition_of_class(JSContext *ctx, JSValueConst constructor) {
    return gyre_map_get(&registry_of(ctx)->by_class, (uintptr_t)JS_VALUE_GET_PTR(constructor));
}

/* Defining */

static bool read_callbacks(JSContext *ctx, gyre_definition *definition, JSValueConst prototype,
                           gyre_reaction_kind from, gyre_reaction_kind to) {
    static const char *const names[GYRE_UPGRADE] = {
        "connectedCallback",     "disconnectedCallback",     "adoptedCallback",
        "connectedMoveCallback", "attributeChangedCallback", "formAssociatedCallback",
        "formResetCallback",     "formDisabledCallback",     "formStateRestoreCallback"};
    for (gyre_reaction_kind kind = from; kind <= to; kind++) {
        JSValue callback = JS_GetPropertyStr(ctx, prototype, names[kind]);
        if (JS_IsException(callback)) return false;
        definition->callbacks[kind] = callback;
        if (!JS_IsUndefined(callback) && !gyre_js_require_function(ctx, names[kind], callback))
            return false;
    }
    return true;
}

/* A static member that is undefined, or else a sequence of strings. */
static JSValue read_names(JSContext *ctx, JSValueConst constructor, const char *member,
                          void (*take)(gyre_definition *, const char *), gyre_definition *into) {
    GYRE_VALUE(given, JS_GetPropertyStr(ctx, constructor, member));
    if (JS_IsException(given.value) || JS_IsUndefined(given.value)) return given.value;
    uint32_t count;
    GYRE_VALUE(list, gyre_js_to_sequence(ctx, given.value, &count));
    for (uint32_t i = 0; !JS_IsException(list.value) && i < count; i++) {
        GYRE_VALUE(item, JS_GetPropertyUint32(ctx, list.value, i));
        GYRE_STRING(name, item.value);
        take(into, name.bytes);
    }
    return JS_IsException(list.value) ? JS_EXCEPTION : JS_UNDEFINED;
}

static void observe(gyre_definition *definition, const char *attribute) {
    GYRE_PUSH(gyre_js_allocator(definition->ctx), &definition->observed,
              gyre_intern(definition->ctx, attribute));
}

static void disable(gyre_definition *definition, const char *feature) {
    definition->forbids_internals |= gyre_same(feature, "internals");
    definition->forbids_shadow |= gyre_same(feature, "shadow");
}

static bool read_class(JSContext *ctx, gyre_definition *definition) {
    JSValueConst class = definition->constructor;
    GYRE_VALUE(prototype, JS_GetPropertyStr(ctx, class, "prototype"));
    if (!JS_IsObject(prototype.value)) {
        if (!JS_IsException(prototype.value))
            JS_ThrowTypeError(ctx, "define: the prototype is no object");
        return false;
    }
    if (!read_callbacks(ctx, definition, prototype.value, GYRE_CONNECTED, GYRE_ATTRIBUTE_CHANGED) ||
        (JS_IsObject(definition->callbacks[GYRE_ATTRIBUTE_CHANGED]) &&
         JS_IsException(read_names(ctx, class, "observedAttributes", observe, definition))) ||
        JS_IsException(read_names(ctx, class, "disabledFeatures", disable, definition)))
        return false;
    int is_form_associated = gyre_js_boolean_member(ctx, class, "formAssociated");
    definition->is_form_associated = is_form_associated > 0;
    if (is_form_associated <= 0) return !is_form_associated;
    if (!read_callbacks(ctx, definition, prototype.value, GYRE_FORM_ASSOCIATED, GYRE_FORM_RESTORED))
        return false;
    if (JS_IsObject(definition->callbacks[GYRE_FORM_ASSOCIATED]) ||
        JS_IsObject(definition->callbacks[GYRE_FORM_DISABLED]))
        gyre_js_note_missing(ctx, "Calling formAssociatedCallback or formDisabledCallback",
                             "read the form and the disabled attribute when you need them");
    return true;
}

static JSValue bad_name(JSContext *ctx, const char *name) {
    return gyre_web_throw(ctx, "SyntaxError", "'%s' is not a valid custom element name.", name);
}

static const char *find_obstacle(JSContext *own, const char *name, JSValueConst constructor,
                                 const char *base) {
    if (named(own, name)) return "that name has been used already";
    if (gyre_definition_of_class(own, constructor)) return "that class has been used already";
    if (base &&
        (gyre_is_custom_name(base) || gyre_interface_of_tag(base) == &gyre_idl_HTMLUnknownElement))
        return "only a built-in element can be extended";
    return registry_of(own)->is_defining ? "another definition is under way" : NULL;
}

static void announce(JSContext *own, gyre_definition *definition) {
    gyre_document *document = gyre_page_of(own)->document;
    for (gyre_node *each = document ? &document->node : NULL; each;
         each = gyre_following_deeply(each, &document->node))
        if (each->custom && each->name.local == definition->local &&
            (definition->local == definition->name || each->custom->is == definition->name))
            gyre_react_by_upgrade(each, definition);
    waiter *waiting = gyre_map_remove(&registry_of(own)->waiters, (uintptr_t)definition->name);
    if (!waiting) return;
    JS_FreeValue(own,
                 JS_Call(own, waiting->resolvers[0], JS_UNDEFINED, 1, &definition->constructor));
    free_waiter(own, waiting);
}

/* #dom-customelementregistry-define */
static JSValue define(JSContext *ctx, gyre_js_object *object, int argc, JSValueConst *argv) {
    JSContext *own = object->ctx;
    GYRE_STRING(given, argv[0]);
    GYRE_VALUE(extends, gyre_js_member(ctx, gyre_js_argument(argc, argv, 2), "extends"));
    if (JS_IsException(extends.value)) return JS_EXCEPTION;
    GYRE_STRING(base, extends.value);
    if (!JS_IsConstructor(ctx, argv[1]))
        return JS_ThrowTypeError(ctx, "define: that is no constructor");
    if (!gyre_is_custom_name(given.bytes)) return bad_name(ctx, given.bytes);
    const char *name = gyre_intern(own, given.bytes);
    const char *local = JS_IsUndefined(extends.value) ? NULL : gyre_intern(own, base.bytes);
    const char *obstacle = find_obstacle(own, name, argv[1], local);
    if (obstacle) return gyre_web_throw(ctx, "NotSupportedError", "'%s': %s.", name, obstacle);

    registry *self = registry_of(own);
    gyre_allocator *allocator = gyre_js_allocator(own);
    gyre_definition *definition = gyre_allocate(allocator, sizeof *definition);
    *definition = (gyre_definition){own, name, local ? local : name, JS_DupValue(ctx, argv[1])};
    self->is_defining = true;
    bool is_sound = read_class(ctx, definition);
    self->is_defining = false;
    if (!is_sound) {
        free_definition(own, definition);
        return JS_EXCEPTION;
    }
    gyre_map_set(allocator, &self->by_name, (uintptr_t)name, definition);
    gyre_map_set(allocator, &self->by_class, (uintptr_t)JS_VALUE_GET_PTR(argv[1]), definition);
    announce(own, definition);
    return JS_UNDEFINED;
}

/* Asking */

static JSValue get(JSContext *ctx, gyre_js_object *object, int argc, JSValueConst *argv) {
    GYRE_STRING(name, argv[0]);
    const gyre_definition *found = named(object->ctx, gyre_intern(object->ctx, name.bytes));
    return found ? JS_DupValue(ctx, found->constructor) : JS_UNDEFINED;
}

static JSValue get_name(JSContext *ctx, gyre_js_object *object, int argc, JSValueConst *argv) {
    const gyre_definition *found = gyre_definition_of_class(object->ctx, argv[0]);
    return gyre_nullable_string(ctx, found ? found->name : NULL);
}

static JSValue wait_for(JSContext *ctx, JSContext *own, JSValueConst given) {
    GYRE_STRING(text, given);
    if (!gyre_is_custom_name(text.bytes)) return bad_name(ctx, text.bytes);
    const char *name = gyre_intern(own, text.bytes);
    waiter *waiting = gyre_map_get(&registry_of(own)->waiters, (uintptr_t)name);
    if (waiting) return JS_DupValue(ctx, waiting->promise);
    waiting = gyre_allocate(gyre_js_allocator(own), sizeof *waiting);
    JSValue promise =
        JS_DupValue(ctx, waiting->promise = JS_NewPromiseCapability(own, waiting->resolvers));
    gyre_definition *found = named(own, name);
    if (found) {
        JS_FreeValue(own,
                     JS_Call(own, waiting->resolvers[0], JS_UNDEFINED, 1, &found->constructor));
        free_waiter(own, waiting);
    } else {
        gyre_map_set(gyre_js_allocator(own), &registry_of(own)->waiters, (uintptr_t)name, waiting);
    }
    return promise;
}

static JSValue when_defined(JSContext *ctx, gyre_js_object *object, int argc, JSValueConst *argv) {
    JSValue promise = wait_for(ctx, object->ctx, argv[0]);
    return JS_IsException(promise) ? gyre_promise_rejected(ctx) : promise;
}

static JSValue upgrade(JSContext *ctx, void *object, int argc, JSValueConst *argv) {
    gyre_node *root = gyre_js_struct(ctx, argv[0]);
    GYRE_EACH_DEEPLY(each, root) gyre_try_to_upgrade(each);
    return JS_UNDEFINED;
}

GYRE_INTERFACE(CustomElementRegistry,
    constructor = refused("there are no scoped registries; use customElements"),
    exact(
        define = define,
        get = get,
        getName = get_name,
        whenDefined = when_defined,
        upgrade = upgrade));

static JSValue get_registry(JSContext *ctx, JSValueConst self) {
    return gyre_singleton(ctx, &gyre_idl_CustomElementRegistry);
}

GYRE_MEMBERS(registry_globals, Window, exact(customElements = get_registry));

void gyre_install_registry(JSContext *ctx) {
    gyre_js_define_globals(ctx, registry_globals, GYRE_COUNT(registry_globals));
}
