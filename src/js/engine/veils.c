/* An array that a program has only handed to `Promise.all` tells which request is which, though
 * nothing will look at it again. Its items are made properties that the engine fills in at their
 * first use, as it does with built-in functions. Until then they are no part of a state. */
#include "js/engine/reading.h"

int JS_DefineAutoInitProperty(JSContext *ctx, JSValueConst object, JSAtom key, int kind,
                              void *opaque, int flags);

/* With fewer, there is little to gain. */
enum { FEWEST_PROMISES = 5 };

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static bool holds_only_pending_promises(const engine_object *array) {
    enum { IS_OPEN = IS_DENSE | MASK(JSObject__extensible) };
    if (array->header.class_id != GYRE_CLASS_ARRAY || (array->header.flags & IS_OPEN) != IS_OPEN ||
        array->dense.count < FEWEST_PROMISES)
        return false;
    for (uint32_t i = 0; i < array->dense.count; i++) {
        JSValueConst item = ((const JSValue *)array->dense.items)[i];
        if (JS_GetClassID(item) != GYRE_CLASS_PROMISE ||
            insides(item)->promise->state != JS_PROMISE_PENDING)
            return false;
    }
    return true;
}

/* An item that is never read is never freed, which an arena does not mind. */
static void veil(JSContext *ctx, JSValueConst array) {
    uint32_t count = insides(array)->dense.count;
    for (uint32_t i = 0; i < count; i++) {
        JSAtom key = JS_NewAtomUInt32(ctx, i);
        char *item = JS_VALUE_GET_PTR(JS_GetProperty(ctx, array, key));
        JS_DeleteProperty(ctx, array, key, 0);
        JS_DefineAutoInitProperty(ctx, array, key, ENGINE_JS_AUTOINIT_ID_PROP, item + VEILED,
                                  JS_PROP_C_W_E);
    }
}

void gyre_contents_veil_promises(JSContext *ctx) {
    GYRE_VECTOR(JSValue) arrays = {0};
    gyre_engine_link *list = collected_list(JS_GetRuntime(ctx));
    for (gyre_engine_link *at = list->next; at != list; at = at->next) {
        engine_object *object = collected_object(at);
        if (object && holds_only_pending_promises(object))
            GYRE_PUSH(memory, &arrays, JS_MKPTR(JS_TAG_OBJECT, object));
    }
    GYRE_EACH (JSValue, array, &arrays) veil(ctx, *array);
    GYRE_VECTOR_FREE(memory, &arrays);
}
