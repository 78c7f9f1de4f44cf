/* Calls from script to C. A call holds plain copies of its arguments and its result, so that
 * another thread can work on it, and so that no limit can stop the world inside the user's code. */
#include "embed/host.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

typedef struct {
    char *json, *string;
    double number;
} argument;

typedef enum { OPEN, RETURNED_JSON, RETURNED_STRING, THREW, LOST } call_state;

struct gyre_call {
    gyre_link link;
    gyre_script *script;
    gyre_queue *queue; /* NULL unless it is async. */
    uint32_t ticket;   /* Finds the functions that settle its promise. */
    call_state state;
    char *text; /* From malloc, on any thread. */
    size_t count;
    argument arguments[];
};

/* The realm owns the promises, since calls that are still open outlive it. */
typedef struct {
    gyre_script *script;
    JSValue settlers;
    uint32_t tickets;
} realm_state;

static void init_state(JSContext *ctx, void *state) {
    ((realm_state *)state)->settlers = JS_NewObjectProto(ctx, JS_NULL);
}

static void free_state(JSContext *ctx, void *state) {
    JS_FreeValue(ctx, ((realm_state *)state)->settlers);
}

static const gyre_js_state_type state_type = {sizeof(realm_state), init_state, free_state};

static void free_call(gyre_call *call) {
    gyre_list_remove(&call->script->calls, &call->link);
    for (size_t i = 0; i < call->count; i++) {
        gyre_release(memory, call->arguments[i].json);
        gyre_release(memory, call->arguments[i].string);
    }
    free(call->text);
    gyre_release(memory, call);
}

void gyre_embed_free_calls(gyre_script *script) {
    GYRE_LIST_EACH (gyre_call, call, &script->calls, link) free_call(call);
}

static bool copy_argument(JSContext *ctx, JSValueConst value, argument *out) {
    out->number = NAN;
    if (JS_IsNumber(value)) JS_ToFloat64(ctx, &out->number, value);
    if (JS_IsString(value)) {
        size_t length;
        const char *text = JS_ToCStringLen(ctx, &length, value);
        if (!text) return false;
        /* C would see only a part of any other. */
        if (strlen(text) == length) out->string = gyre_embed_copy(text);
        JS_FreeCString(ctx, text);
    }
    return gyre_embed_to_json(ctx, value, &out->json);
}

/* NULL with an exception pending. */
static gyre_call *new_call(JSContext *ctx, gyre_script *script, int argc, JSValueConst *argv) {
    gyre_call *call = gyre_allocate(memory, sizeof *call + (size_t)argc * sizeof(argument));
    call->script = script;
    call->count = (size_t)argc;
    gyre_list_append(&script->calls, &call->link);
    for (int i = 0; i < argc; i++) {
        if (copy_argument(ctx, argv[i], &call->arguments[i])) continue;
        free_call(call);
        return NULL;
    }
    return call;
}

static JSValue throw_error(JSContext *ctx, const char *message) {
    JSValue error = JS_NewError(ctx);
    if (JS_IsException(error)) return error;
    JS_DefinePropertyValueStr(ctx, error, "message", JS_NewString(ctx, message),
                              JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    return JS_Throw(ctx, error);
}

static JSValue result_of(JSContext *ctx, const gyre_call *call) {
    switch (call->state) {
    case OPEN: return throw_error(ctx, "The native function returned without ending its call");
    case LOST: return throw_error(ctx, "There was no memory for the native function's result");
    case THREW: return throw_error(ctx, call->text ? call->text : "");
    default:
        if (!call->text) return JS_UNDEFINED;
        return call->state == RETURNED_STRING
                   ? JS_NewString(ctx, call->text)
                   : JS_ParseJSON(ctx, call->text, strlen(call->text), "<native result>");
    }
}

static JSValue take_settler(JSContext *ctx, uint32_t ticket, bool rejects) {
    realm_state *state = gyre_js_state(ctx, &state_type);
    JSValue settler = JS_GetPropertyUint32(ctx, state->settlers, ticket + rejects);
    for (uint32_t i = 0; i < 2; i++) {
        JSAtom key = JS_NewAtomUInt32(ctx, ticket + i);
        JS_DeleteProperty(ctx, state->settlers, key, 0);
        JS_FreeAtom(ctx, key);
    }
    return settler;
}

static void settle(void *data) {
    gyre_call *call = data;
    JSContext *ctx = gyre_world_realm(call->script->world);
    gyre_js_enter(ctx);
    JSValue value = result_of(ctx, call);
    bool rejects = JS_IsException(value);
    if (rejects) value = JS_GetException(ctx);
    JSValue settler = take_settler(ctx, call->ticket, rejects);
    free_call(call);
    JS_FreeValue(ctx, JS_Call(ctx, settler, JS_UNDEFINED, 1, &value));
    JS_FreeValue(ctx, settler);
    JS_FreeValue(ctx, value);
    gyre_js_leave(ctx);
}

static JSValue promise_for(JSContext *ctx, realm_state *state, gyre_call *call) {
    JSValue settlers[2], promise = JS_NewPromiseCapability(ctx, settlers);
    if (JS_IsException(promise)) return promise;
    call->ticket = state->tickets += 2;
    for (uint32_t i = 0; i < 2; i++)
        JS_SetPropertyUint32(ctx, state->settlers, call->ticket + i, settlers[i]);
    return promise;
}

static JSValue call_native(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                           int index) {
    realm_state *state = gyre_js_state(ctx, &state_type);
    native target = state->script->natives.items[index];
    gyre_call *call = new_call(ctx, state->script, argc, argv);
    if (!call) return JS_EXCEPTION;
    if (!(call->queue = target.queue)) {
        target.function(call, target.data);
        JSValue result = result_of(ctx, call);
        free_call(call);
        return result;
    }
    JSValue promise = promise_for(ctx, state, call);
    if (JS_IsException(promise)) {
        free_call(call);
    } else {
        gyre_driver_hold(state->script->driver, 1);
        target.function(call, target.data);
    }
    return promise;
}

typedef struct {
    gyre_script *script;
    const char *name;
    native target;
} definition;

static void define(void *context) {
    definition *self = context;
    gyre_script *script = self->script;
    JSContext *ctx = gyre_world_realm(script->world);
    ((realm_state *)gyre_js_state(ctx, &state_type))->script = script;
    JSValue function = JS_NewCFunctionMagic(ctx, call_native, self->name, 0, JS_CFUNC_generic_magic,
                                            (int)script->natives.count);
    GYRE_PUSH(memory, &script->natives, self->target);
    if (!JS_IsException(function) &&
        JS_DefinePropertyValueStr(ctx, gyre_js_global(ctx), self->name, function,
                                  JS_PROP_C_W_E | JS_PROP_THROW) > 0)
        return;
    JS_FreeValue(ctx, JS_GetException(ctx));
    script->status = GYRE_INVALID;
}

static gyre_status add_native(gyre_script *script, const char *name, native target) {
    /* The engine keeps a function's index in 16 bits. */
    if (!name || !target.function || script->natives.count > INT16_MAX) return GYRE_INVALID;
    return gyre_embed_enter(script, define, &(definition){script, name, target});
}

gyre_status gyre_script_define(gyre_script *script, const char *name, gyre_native *function,
                               void *data) {
    return add_native(script, name, (native){function, data});
}

gyre_status gyre_script_define_async(gyre_script *script, const char *name, gyre_source source,
                                     gyre_native *function, void *data) {
    if ((unsigned)source >= GYRE_SOURCE_COUNT) return GYRE_INVALID;
    gyre_queue *queue = gyre_loop_queue(gyre_world_loop(script->world), source);
    return add_native(script, name, (native){function, data, queue});
}

static gyre_status end_call(gyre_call *call, call_state state, const char *text) {
    static const gyre_work_type type = {"native call made", settle};
    if (call->state != OPEN) return GYRE_INVALID;
    bool copied = !text || (call->text = strdup(text));
    call->state = copied ? state : LOST;
    gyre_status status = GYRE_OK;
    if (call->queue) {
        gyre_driver *driver = call->script->driver; /* The call may be gone once it is posted. */
        status = gyre_driver_post(driver, call->queue, (gyre_work){&type, call});
        gyre_driver_hold(driver, -1);
    }
    return copied ? status : GYRE_NO_MEMORY;
}

gyre_status gyre_call_return(gyre_call *call, const char *json) {
    return end_call(call, RETURNED_JSON, json);
}

gyre_status gyre_call_return_string(gyre_call *call, const char *text) {
    return end_call(call, RETURNED_STRING, text);
}

gyre_status gyre_call_throw(gyre_call *call, const char *message) {
    return end_call(call, THREW, message);
}

size_t gyre_call_count(const gyre_call *call) {
    return call->count;
}

const char *gyre_call_json(const gyre_call *call, size_t index) {
    return index < call->count ? call->arguments[index].json : NULL;
}

const char *gyre_call_string(const gyre_call *call, size_t index) {
    return index < call->count ? call->arguments[index].string : NULL;
}

double gyre_call_number(const gyre_call *call, size_t index) {
    return index < call->count ? call->arguments[index].number : NAN;
}
