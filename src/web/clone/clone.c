/* structuredClone, transfer lists, and the types that a realm knows. */
#include "web/clone/clone_record.h"
#include "web/idl/idl.h"

const char *const gyre_clone_error_names[CLONE_ERROR_KINDS] = {
    "Error", "EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"};

typedef struct {
    GYRE_VECTOR(const gyre_clone_type *) types;
    JSValue error_prototypes[CLONE_ERROR_KINDS];
} clone_realm;

static JSValue get_global_member(JSContext *ctx, const char *global, const char *name) {
    JSValue owner = JS_GetPropertyStr(ctx, gyre_js_global(ctx), global);
    JSValue member = JS_GetPropertyStr(ctx, owner, name);
    JS_FreeValue(ctx, owner);
    return member;
}

/* Runs at installation, before script can replace a global. */
static void init_realm(JSContext *ctx, void *state) {
    clone_realm *realm = state;
    for (size_t i = 0; i < CLONE_ERROR_KINDS; i++)
        realm->error_prototypes[i] = get_global_member(ctx, gyre_clone_error_names[i], "prototype");
}

static void free_realm(JSContext *ctx, void *state) {
    clone_realm *realm = state;
    for (size_t i = 0; i < CLONE_ERROR_KINDS; i++) JS_FreeValue(ctx, realm->error_prototypes[i]);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &realm->types);
}

static clone_realm *realm_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(clone_realm), init_realm, free_realm};
    return gyre_js_state(ctx, &type);
}

JSValueConst gyre_clone_error_prototype(JSContext *ctx, size_t kind) {
    return realm_of(ctx)->error_prototypes[kind];
}

void gyre_web_register_clone_type(JSContext *ctx, const gyre_clone_type *type) {
    clone_realm *realm = realm_of(ctx);
    GYRE_PUSH(gyre_js_allocator(ctx), &realm->types, type);
}

const gyre_clone_type *gyre_clone_type_of(JSContext *ctx, JSValueConst value) {
    const gyre_js_object *object = gyre_js_as(ctx, value, NULL);
    const clone_realm *realm = realm_of(ctx);
    for (const gyre_js_interface *at = object ? object->interface : NULL; at; at = at->parent)
        for (size_t i = 0; i < realm->types.count; i++)
            if (realm->types.items[i]->interface == at) return realm->types.items[i];
    return NULL;
}

bool gyre_clone_type_is_registered(JSContext *ctx, const gyre_clone_type *type) {
    const clone_realm *realm = realm_of(ctx);
    for (size_t i = 0; i < realm->types.count; i++)
        if (realm->types.items[i] == type) return true;
    return false;
}

gyre_clone *gyre_web_clone_share(gyre_clone *clone) {
    clone->owners++;
    return clone;
}

static void drop(gyre_allocator *allocator, const clone_attachment *attachment) {
    if (!attachment->type)
        gyre_release(allocator, attachment->data);
    else if (attachment->data)
        attachment->type->drop(allocator, attachment->data);
}

void gyre_web_clone_free(gyre_clone *clone) {
    if (!clone || --clone->owners) return;
    gyre_allocator *allocator = clone->stream.allocator;
    GYRE_EACH (clone_attachment, attachment, &clone->transferred) drop(allocator, attachment);
    GYRE_EACH (clone_attachment, attachment, &clone->serialized) drop(allocator, attachment);
    GYRE_VECTOR_FREE(allocator, &clone->transferred);
    GYRE_VECTOR_FREE(allocator, &clone->serialized);
    gyre_text_free(&clone->stream);
    gyre_release(allocator, clone);
}

JSValue gyre_web_transfer_sequence(JSContext *ctx, JSValueConst sequence) {
    uint32_t count;
    JSValue list = gyre_js_to_sequence(ctx, sequence, &count);
    for (uint32_t i = 0; JS_IsObject(list) && i < count; i++) {
        JSValue item = JS_GetPropertyUint32(ctx, list, i);
        if (!JS_IsObject(item))
            gyre_js_assign(
                ctx, &list,
                JS_ThrowTypeError(ctx, "Item %u of the transfer list is not an object", i));
        JS_FreeValue(ctx, item);
    }
    return list;
}

JSValue gyre_web_transfer_option(JSContext *ctx, JSValueConst options) {
    JSValue list = gyre_js_member(ctx, options, "transfer");
    if (!JS_IsException(list) && !JS_IsUndefined(list))
        gyre_js_assign(ctx, &list, gyre_web_transfer_sequence(ctx, list));
    return list;
}

JSValue gyre_web_transfer_argument(JSContext *ctx, JSValueConst argument) {
    if (!JS_IsObject(argument)) return gyre_web_transfer_option(ctx, argument);
    int is_sequence = gyre_js_is_iterable(ctx, argument);
    if (is_sequence < 0) return JS_EXCEPTION;
    return (is_sequence ? gyre_web_transfer_sequence : gyre_web_transfer_option)(ctx, argument);
}

uint32_t gyre_clone_list_length(JSContext *ctx, JSValueConst transfer_list) {
    if (JS_IsUndefined(transfer_list)) return 0;
    return JS_VALUE_GET_INT(JS_GetPropertyStr(ctx, transfer_list, "length"));
}

bool gyre_web_transfer_includes(JSContext *ctx, JSValueConst transfer_list, JSValueConst object) {
    bool found = false;
    for (uint32_t i = gyre_clone_list_length(ctx, transfer_list); i > 0 && !found; i--) {
        JSValue item = JS_GetPropertyUint32(ctx, transfer_list, i - 1);
        found = JS_StrictEq(ctx, item, object);
        JS_FreeValue(ctx, item);
    }
    return found;
}

/* #dom-structuredclone */
static JSValue structured_clone(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    JSValue list = gyre_web_transfer_option(ctx, gyre_js_argument(argc, argv, 1));
    gyre_clone *clone = JS_IsException(list) ? NULL : gyre_web_serialize(ctx, argv[0], list);
    JSValue copy = clone ? gyre_web_deserialize(ctx, clone, NULL) : JS_EXCEPTION;
    gyre_web_clone_free(clone);
    JS_FreeValue(ctx, list);
    return copy;
}

GYRE_MEMBERS(clone_globals, Window,
    exact(structuredClone = structured_clone));

void gyre_web_install_clone(JSContext *ctx) {
    gyre_web_register_clone_type(ctx, &gyre_exception_clone_type);
    realm_of(ctx);
    gyre_js_define_globals(ctx, clone_globals, GYRE_COUNT(clone_globals));
}
