/* Web IDL, #idl-DOMException: its serialization steps. */
#include "web/clone/clone_record.h"
#include "web/idl/dom_exception.h"

typedef struct {
    const gyre_js_interface *interface;
    gyre_clone *fields[GYRE_EXCEPTION_FIELDS], *stack;
} serialized_exception;

static void *serialize_exception(JSContext *ctx, void *object) {
    const gyre_js_object *self = object;
    JSValue stack = JS_GetPropertyStr(ctx, self->self, "stack");
    if (JS_IsException(stack)) return NULL;
    serialized_exception *data = gyre_allocate(gyre_js_allocator(ctx), sizeof *data);
    data->interface = self->interface;
    for (int i = 0; i < GYRE_EXCEPTION_FIELDS; i++)
        data->fields[i] = gyre_web_serialize(ctx, gyre_web_exception_fields(self)[i], JS_UNDEFINED);
    data->stack = gyre_web_serialize(ctx, JS_IsString(stack) ? stack : JS_UNDEFINED, JS_UNDEFINED);
    JS_FreeValue(ctx, stack);
    return data;
}

static JSValue deserialize_exception(JSContext *ctx, const void *serialized) {
    const serialized_exception *data = serialized;
    JSValue fields[GYRE_EXCEPTION_FIELDS];
    for (int i = 0; i < GYRE_EXCEPTION_FIELDS; i++)
        fields[i] = gyre_web_deserialize(ctx, data->fields[i], NULL);
    return gyre_web_restore_exception(ctx, data->interface, fields,
                                      gyre_web_deserialize(ctx, data->stack, NULL));
}

static void drop_exception(gyre_allocator *allocator, void *serialized) {
    serialized_exception *data = serialized;
    for (int i = 0; i < GYRE_EXCEPTION_FIELDS; i++) gyre_web_clone_free(data->fields[i]);
    gyre_web_clone_free(data->stack);
    gyre_release(allocator, data);
}

const gyre_clone_type gyre_exception_clone_type = {&gyre_idl_DOMException, serialize_exception,
                                                   deserialize_exception, .drop = drop_exception};
