/* Turns interface tables into constructors and prototypes, and C structs into objects. */
#include "js/bindings/binding.h"
#include "js/agent.h"
#include "js/bindings/lacking.h"

#include <pthread.h>

/* All platform objects share one engine class; their interface tells them apart. */
static JSClassID object_class, exotic_class; /* The second has indexed or named properties. */
static JSClassID callable_class;             /* An exotic one that can be called. */

static gyre_js_object *opaque_of(JSValueConst value) {
    JSClassID id;
    gyre_js_object *object = JS_GetAnyOpaque(value, &id);
    return id == object_class || id == exotic_class || id == callable_class ? object : NULL;
}

struct gyre_js_visitor {
    JSRuntime *runtime;
    JS_MarkFunc *mark; /* NULL to free. */
};

void gyre_js_visit(gyre_js_visitor *visitor, JSValueConst value) {
    if (visitor->mark)
        JS_MarkValue(visitor->runtime, value, visitor->mark);
    else
        JS_FreeValueRT(visitor->runtime, value);
}

static void visit_object(gyre_js_object *object, gyre_js_visitor visitor) {
    for (const gyre_js_interface *type = object->interface; type; type = type->parent)
        if (type->visit) type->visit(object, &visitor);
}

void gyre_js_describe_object(JSValueConst value, struct gyre_canon *canon) {
    const gyre_js_object *object = opaque_of(value);
    if (!object) return;
    for (const gyre_js_interface *type = object->interface; type; type = type->parent)
        if (type->describe) type->describe(object, canon);
}

static void mark_object(JSRuntime *runtime, JSValueConst value, JS_MarkFunc *mark) {
    gyre_js_object *object = opaque_of(value);
    if (!object) return;
    visit_object(object, (gyre_js_visitor){runtime, mark});
    mark(runtime, (JSGCObjectHeader *)object->ctx);
}

static void free_object(JSRuntime *runtime, gyre_js_object *object) {
    JSContext *ctx = object->ctx;
    visit_object(object, (gyre_js_visitor){runtime, NULL});
    for (const gyre_js_interface *type = object->interface; type; type = type->parent)
        if (type->finalize) type->finalize(object);
    js_free_rt(runtime, object);
    JS_FreeContext(ctx);
}

static void finalize_object(JSRuntime *runtime, JSValue value) {
    gyre_js_object *object = opaque_of(value);
    if (object) free_object(runtime, object);
}

void gyre_js_free_global_object(gyre_realm *realm) {
    if (realm->global_object) free_object(realm->js->runtime, realm->global_object);
    realm->global_object = NULL;
}

static JSValue call_object(JSContext *ctx, JSValueConst object, JSValueConst self, int argc,
                           JSValueConst *argv, int flags) {
    return opaque_of(object)->interface->properties->call(ctx, object, argc, argv);
}

static void claim_class_id(void) {
    JS_NewClassID(&callable_class);
    JS_NewClassID(&object_class);
    JS_NewClassID(&exotic_class);
}

int gyre_js_set_above(JSContext *ctx, JSValueConst prototype, JSAtom atom, JSValueConst value,
                      JSValueConst receiver, int flags) {
    JSValue next = JS_GetPrototype(ctx, prototype);
    if (!JS_IsObject(next)) next = JS_NewObjectProto(ctx, JS_NULL);
    int status = JS_SetPropertyInternal(ctx, next, atom, JS_DupValue(ctx, value), receiver, flags);
    JS_FreeValue(ctx, next);
    return status;
}

void gyre_js_register_object_class(gyre_js *js) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static const JSClassDef definition = {"Object", finalize_object, mark_object};
    pthread_once(&once, claim_class_id);
    JS_NewClass(js->runtime, object_class, &definition);
    static const JSClassDef exotic = {"Object", finalize_object, mark_object,
                                      .exotic = &gyre_js_exotic_methods};
    JS_NewClass(js->runtime, exotic_class, &exotic);
    JS_NewClass(js->runtime, callable_class,
                &(JSClassDef){"Object", finalize_object, mark_object, call_object, exotic.exotic});
    gyre_js_register_lacking_class(js->runtime);
}

typedef struct {
    JSValue constructor, prototype;
    size_t size; /* Of an object. */
} installed;

static void free_installed(JSContext *ctx, void *state) {
    gyre_map *map = state;
    for (size_t i = 0; i < map->capacity; i++) {
        installed *entry = map->slots[i].value;
        if (!entry) continue;
        JS_FreeValue(ctx, entry->constructor);
        JS_FreeValue(ctx, entry->prototype);
        js_free(ctx, entry);
    }
    gyre_map_free(gyre_js_allocator(ctx), map);
}

static const gyre_js_state_type installed_type = {sizeof(gyre_map), .free = free_installed};

static JSValue illegal_constructor(JSContext *ctx, JSValueConst self, int argc,
                                   JSValueConst *argv) {
    return JS_ThrowTypeError(ctx, "Illegal constructor");
}

static size_t size_of(const gyre_js_interface *interface) {
    size_t size = sizeof(gyre_js_object);
    for (const gyre_js_interface *type = interface; type; type = type->parent)
        size = GYRE_MAX(size, type->size);
    return size;
}

/* Web IDL, #interface-object and #interface-prototype-object */
static const installed *install(JSContext *ctx, const gyre_js_interface *interface) {
    gyre_map *map = gyre_js_state(ctx, &installed_type);
    installed *entry = gyre_map_get(map, (uintptr_t)interface);
    if (entry) return entry;

    const installed *parent = interface->parent ? install(ctx, interface->parent) : NULL;
    JSValue root = JS_GetClassProto(ctx, GYRE_CLASS_OBJECT);
    JSValue prototype = gyre_js_new_prototype(ctx, interface, parent ? parent->prototype : root);
    JS_FreeValue(ctx, root);
    JSCFunction *construct = interface->construct ? interface->construct : illegal_constructor;
    JSValue constructor = JS_NewCFunction2(ctx, construct, interface->name,
                                           interface->construct_length, JS_CFUNC_constructor, 0);
    if (parent) JS_SetPrototype(ctx, constructor, parent->constructor);
    JS_SetPropertyFunctionList(ctx, prototype, interface->members, (int)interface->member_count);
    JS_SetConstructor(ctx, constructor, prototype);
    JS_SetPropertyFunctionList(ctx, constructor, interface->statics, (int)interface->static_count);
    JS_DefinePropertyValue(ctx, prototype,
                           gyre_js_well_known_symbol(ctx, GYRE_SYMBOL_TO_STRING_TAG),
                           JS_NewString(ctx, interface->name), JS_PROP_CONFIGURABLE);

    if (interface->extend) interface->extend(ctx, prototype);
    if (interface->properties && interface->properties->item)
        gyre_js_make_array_like(ctx, prototype, interface->properties->named);
    gyre_js_watch_statics(ctx, interface, constructor);

    entry = js_malloc(ctx, sizeof *entry);
    *entry = (installed){constructor, prototype, size_of(interface)};
    gyre_map_set(gyre_js_allocator(ctx), map, (uintptr_t)interface, entry);
    return entry;
}

JSValueConst gyre_js_prototype(JSContext *ctx, const gyre_js_interface *interface) {
    return install(ctx, interface)->prototype;
}

void gyre_js_expose(JSContext *ctx, const gyre_js_interface *interface) {
    JS_DefinePropertyValueStr(ctx, gyre_js_global(ctx), interface->name,
                              JS_DupValue(ctx, install(ctx, interface)->constructor),
                              JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
}

void gyre_js_define_globals(JSContext *ctx, const JSCFunctionListEntry *members, size_t count) {
    JS_SetPropertyFunctionList(ctx, gyre_js_global(ctx), members, (int)count);
}

static gyre_js_object *new_struct(JSContext *ctx, const gyre_js_interface *interface,
                                  JSValueConst self, size_t size) {
    gyre_js_object *object = js_mallocz(ctx, size);
    *object = (gyre_js_object){interface, JS_DupContext(ctx), self};
    return object;
}

static void *create(JSContext *ctx, const gyre_js_interface *interface, JSValueConst prototype,
                    size_t size) {
    const gyre_js_properties *properties = interface->properties;
    JSClassID class = !properties ? object_class : properties->call ? callable_class : exotic_class;
    JSValue self = JS_NewObjectProtoClass(ctx, prototype, class);
    gyre_js_object *object = new_struct(ctx, interface, self, size);
    JS_SetOpaque(self, object);
    return object;
}

void *gyre_js_create(JSContext *ctx, const gyre_js_interface *interface) {
    const installed *known = install(ctx, interface);
    return create(ctx, interface, known->prototype, known->size);
}

void *gyre_js_construct(JSContext *ctx, JSValueConst new_target,
                        const gyre_js_interface *interface) {
    JSValue prototype = JS_GetPropertyStr(ctx, new_target, "prototype");
    if (JS_IsException(prototype)) return NULL;
    void *object = JS_IsObject(prototype) ? create(ctx, interface, prototype, size_of(interface))
                                          : gyre_js_create(ctx, interface);
    JS_FreeValue(ctx, prototype);
    return object;
}

void *gyre_js_adopt_global(JSContext *ctx, const gyre_js_interface *interface) {
    gyre_realm *realm = gyre_realm_of(ctx);
    JS_SetPrototype(ctx, realm->global, gyre_js_prototype(ctx, interface));
    JS_DeleteProperty(ctx, realm->global, gyre_js_well_known_symbol(ctx, GYRE_SYMBOL_TO_STRING_TAG),
                      0);
    return realm->global_object = new_struct(ctx, interface, realm->global, size_of(interface));
}

static gyre_js_object *struct_of(JSContext *ctx, JSValueConst value) {
    gyre_js_object *object = opaque_of(value);
    if (object || JS_GetClassID(value) != JS_GetClassID(gyre_js_global(ctx))) return object;
    GYRE_LIST_EACH (gyre_realm, realm, &gyre_js_of(ctx)->realms, link)
        if (JS_VALUE_GET_PTR(realm->global) == JS_VALUE_GET_PTR(value)) return realm->global_object;
    return NULL;
}

void *gyre_js_as(JSContext *ctx, JSValueConst value, const gyre_js_interface *interface) {
    gyre_js_object *object = struct_of(ctx, value);
    if (!object || !interface) return object;
    for (const gyre_js_interface *type = object->interface; type; type = type->parent)
        if (type == interface) return object;
    return NULL;
}

void *gyre_js_unwrap(JSContext *ctx, JSValueConst self, const gyre_js_interface *interface) {
    void *object =
        gyre_js_as(ctx, gyre_js_is_nullish(self) ? gyre_js_global(ctx) : self, interface);
    if (!object) JS_ThrowTypeError(ctx, "Illegal invocation");
    return object;
}

void *gyre_js_use(JSContext *ctx, JSValueConst self, const gyre_js_interface *interface,
                  const char *member) {
    gyre_js_object *object = gyre_js_unwrap(ctx, self, interface);
    gyre_js_use_listener *listener = gyre_realm_of(ctx)->js->use_listener;
    if (listener && object) listener(object, interface, member);
    return object;
}

void gyre_js_listen_to_uses(JSContext *ctx, gyre_js_use_listener *listener) {
    gyre_js_of(ctx)->use_listener = listener;
}
