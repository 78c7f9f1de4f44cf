/* The interfaces of streams. Each member passes the call on to the object inside the shell. */
#include "js/bindings/bundle.h"
#include "js/engine/engine.h"
#include "web/clone/clone.h"
#include "web/idl/missing.h"
#include "web/streams/streams.h"

static const gyre_bundle native_bundle = {"gyre:streams_native", .make = gyre_streams_make_native};
static const gyre_bundle *const needs[] = {&native_bundle, NULL};
GYRE_BUNDLE(streams, needs);

static JSValue invoke(JSContext *ctx, JSValueConst object, const char *name, int argc,
                      JSValueConst *argv) {
    if (JS_IsException(object)) return object;
    JSAtom key = JS_NewAtom(ctx, name);
    JSValue result = JS_Invoke(ctx, object, key, argc, argv);
    JS_FreeAtom(ctx, key);
    return result;
}

static JSValue call_glue(JSContext *ctx, const char *name, int argc, JSValueConst *argv) {
    return invoke(ctx, gyre_js_bundle(ctx, &streams_bundle), name, argc, argv);
}

static JSValue call(JSContext *ctx, const gyre_shell *self, int argc, JSValueConst *argv,
                    const char *name) {
    return invoke(ctx, self->inner, name, argc, argv);
}

static JSValue get(JSContext *ctx, const gyre_shell *self, const char *name) {
    return JS_GetPropertyStr(ctx, self->inner, name);
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv,
                         const gyre_js_interface *interface) {
    gyre_shell *self = gyre_js_construct(ctx, new_target, interface);
    if (!self) return JS_EXCEPTION;
    JSValueConst arguments[4] = {self->object.self};
    for (int i = 0; i < 3; i++) arguments[i + 1] = gyre_js_argument(argc, argv, i);
    JSValue inner = call_glue(ctx, interface->name, GYRE_COUNT(arguments), arguments);
    if (JS_IsException(inner)) {
        gyre_web_release(self);
        return inner;
    }
    self->inner = inner;
    return self->object.self;
}

static JSValue from(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_sample(ctx, "the microtasks that ReadableStream.from takes");
    return call_glue(ctx, "from", 1, argv);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((const gyre_shell *)object)->inner);
}

static JSValue values(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    const gyre_shell *stream = gyre_js_unwrap(ctx, self, &gyre_idl_ReadableStream);
    return stream ? call(ctx, stream, argc, argv, "values") : JS_EXCEPTION;
}

static void make_iterable(JSContext *ctx, JSValueConst prototype) {
    JSValue method = JS_NewCFunction(ctx, values, "values", 0);
    JS_DefinePropertyValueStr(ctx, prototype, "values", JS_DupValue(ctx, method), JS_PROP_C_W_E);
    JS_DefinePropertyValue(ctx, prototype, GYRE_ATOM_ASYNC_ITERATOR, method,
                           JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
}

/* Web IDL, #es-asynchronous-iterator-prototype-object */
static void make_iterator(JSContext *ctx, JSValueConst prototype) {
    JSValue generator = JS_GetClassProto(ctx, GYRE_CLASS_ASYNC_GENERATOR);
    JSValue parent = JS_GetPrototype(ctx, generator);
    JS_SetPrototype(ctx, prototype, parent);
    JS_DeleteProperty(ctx, prototype, GYRE_ATOM_CONSTRUCTOR, 0);
    JS_DefinePropertyValue(ctx, prototype,
                           gyre_js_well_known_symbol(ctx, GYRE_SYMBOL_TO_STRING_TAG),
                           JS_NewString(ctx, "ReadableStream AsyncIterator"), JS_PROP_CONFIGURABLE);
    GYRE_VALUE(finish, JS_GetProperty(ctx, prototype, GYRE_ATOM_RETURN));
    JS_DefinePropertyValue(ctx, finish.value, GYRE_ATOM_LENGTH, JS_NewInt32(ctx, 1),
                           JS_PROP_CONFIGURABLE);
    JS_FreeValue(ctx, parent);
    JS_FreeValue(ctx, generator);
}

GYRE_INTERFACE(ReadableStream,
    .is_shown_as_in_node = true,
    .size = sizeof(gyre_shell), .visit = visit, .extend = make_iterable,
    exact(
        constructor = construct(&gyre_idl_ReadableStream),
        locked = get("locked"),
        cancel = call("cancel"),
        getReader = call("getReader"),
        pipeThrough = call("pipeThrough"),
        pipeTo = call("pipeTo"),
        tee = call("tee"),
        static from = from));

GYRE_INTERFACE(ReadableStreamAsyncIterator,
    .size = sizeof(gyre_shell), .visit = visit, .extend = make_iterator,
    exact(
        next = call("next"),
        return = call("return")));

GYRE_INTERFACE(ReadableStreamDefaultReader,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        constructor = construct(&gyre_idl_ReadableStreamDefaultReader),
        closed = get("closed"),
        cancel = call("cancel"),
        read = call("read"),
        releaseLock = call("releaseLock")));

GYRE_INTERFACE(ReadableStreamBYOBReader,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        constructor = construct(&gyre_idl_ReadableStreamBYOBReader),
        closed = get("closed"),
        cancel = call("cancel"),
        read = call("read"),
        releaseLock = call("releaseLock")));

GYRE_INTERFACE(ReadableStreamDefaultController,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        desiredSize = get("desiredSize"),
        close = call("close"),
        enqueue = call("enqueue"),
        error = call("error")));

GYRE_INTERFACE(ReadableByteStreamController,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        byobRequest = get("byobRequest"),
        desiredSize = get("desiredSize"),
        close = call("close"),
        enqueue = call("enqueue"),
        error = call("error")));

GYRE_INTERFACE(ReadableStreamBYOBRequest,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        view = get("view"),
        respond = call("respond"),
        respondWithNewView = call("respondWithNewView")));

GYRE_INTERFACE(WritableStream,
    .is_shown_as_in_node = true,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        constructor = construct(&gyre_idl_WritableStream),
        locked = get("locked"),
        abort = call("abort"),
        close = call("close"),
        getWriter = call("getWriter")));

GYRE_INTERFACE(WritableStreamDefaultWriter,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        constructor = construct(&gyre_idl_WritableStreamDefaultWriter),
        closed = get("closed"),
        desiredSize = get("desiredSize"),
        ready = get("ready"),
        abort = call("abort"),
        close = call("close"),
        releaseLock = call("releaseLock"),
        write = call("write")));

GYRE_INTERFACE(WritableStreamDefaultController,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        signal = get("signal"),
        error = call("error")));

GYRE_INTERFACE(TransformStream,
    .is_shown_as_in_node = true,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        constructor = construct(&gyre_idl_TransformStream),
        readable = get("readable"),
        writable = get("writable")));

GYRE_INTERFACE(TransformStreamDefaultController,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        desiredSize = get("desiredSize"),
        enqueue = call("enqueue"),
        error = call("error"),
        terminate = call("terminate")));

GYRE_INTERFACE(ByteLengthQueuingStrategy,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        constructor = construct(&gyre_idl_ByteLengthQueuingStrategy),
        highWaterMark = get("highWaterMark"),
        size = get("size")));

GYRE_INTERFACE(CountQueuingStrategy,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        constructor = construct(&gyre_idl_CountQueuingStrategy),
        highWaterMark = get("highWaterMark"),
        size = get("size")));

GYRE_INTERFACE(TextDecoderStream,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        constructor = construct(&gyre_idl_TextDecoderStream),
        encoding = get("encoding"),
        fatal = get("fatal"),
        ignoreBOM = get("ignoreBOM"),
        readable = get("readable"),
        writable = get("writable")));

GYRE_INTERFACE(TextEncoderStream,
    .size = sizeof(gyre_shell), .visit = visit,
    exact(
        constructor = construct(&gyre_idl_TextEncoderStream),
        encoding = get("encoding"),
        readable = get("readable"),
        writable = get("writable")));

const gyre_js_interface *gyre_shell_interface(const char *name) {
    static const gyre_js_interface *const all[] = {
        &gyre_idl_ReadableStream,
        &gyre_idl_ReadableStreamAsyncIterator,
        &gyre_idl_ReadableStreamDefaultReader,
        &gyre_idl_ReadableStreamBYOBReader,
        &gyre_idl_ReadableStreamDefaultController,
        &gyre_idl_ReadableByteStreamController,
        &gyre_idl_ReadableStreamBYOBRequest,
        &gyre_idl_WritableStream,
        &gyre_idl_WritableStreamDefaultWriter,
        &gyre_idl_WritableStreamDefaultController,
        &gyre_idl_TransformStream,
        &gyre_idl_TransformStreamDefaultController,
        &gyre_idl_ByteLengthQueuingStrategy,
        &gyre_idl_CountQueuingStrategy,
        &gyre_idl_TextDecoderStream,
        &gyre_idl_TextEncoderStream,
    };
    for (size_t i = 0; i < GYRE_COUNT(all); i++)
        if (strcmp(all[i]->name, name) == 0) return all[i];
    return NULL;
}

/* Transfer. What travels is a clone of the ports that the glue makes. */

typedef struct {
    const gyre_js_interface *interface;
    gyre_clone *ports;
} parcel;

static bool side_is_locked(const gyre_shell *self, const char *name);

static bool is_locked(const void *object) {
    const gyre_shell *self = object;
    if (self->object.interface == &gyre_idl_TransformStream)
        return side_is_locked(self, "readable") || side_is_locked(self, "writable");
    return JS_ToBool(self->object.ctx, get(self->object.ctx, self, "locked"));
}

static bool side_is_locked(const gyre_shell *self, const char *name) {
    JSContext *ctx = self->object.ctx;
    GYRE_VALUE(side, get(ctx, self, name));
    return is_locked(gyre_js_struct(ctx, side.value));
}

static void *transfer(JSContext *ctx, void *object) {
    const gyre_shell *self = object;
    GYRE_VALUE(name, JS_NewString(ctx, self->object.interface->name));
    GYRE_VALUE(ports, call_glue(ctx, "send", 2, (JSValueConst[]){name.value, self->inner}));
    parcel *sent = gyre_allocate(gyre_js_allocator(ctx), sizeof *sent);
    sent->interface = self->object.interface;
    if (!JS_IsException(ports.value))
        sent->ports = gyre_web_serialize(ctx, ports.value, ports.value);
    return sent;
}

static void drop(gyre_allocator *allocator, void *data) {
    gyre_web_clone_free(((parcel *)data)->ports);
    gyre_release(allocator, data);
}

static JSValue receive(JSContext *ctx, void *data) {
    const parcel *sent = data;
    GYRE_VALUE(name, JS_NewString(ctx, sent->interface->name));
    GYRE_VALUE(ports, sent->ports ? gyre_web_deserialize(ctx, sent->ports, NULL) : JS_EXCEPTION);
    drop(gyre_js_allocator(ctx), data);
    JSValue stream = JS_IsException(ports.value)
                         ? JS_EXCEPTION
                         : call_glue(ctx, "receive", 2, (JSValueConst[]){name.value, ports.value});
    return JS_IsException(stream) ? JS_GetException(ctx) : stream; /* The stack ran out. */
}

static bool build(JSContext *ctx, const char *name) {
    const gyre_js_interface *interface = gyre_shell_interface(name);
    if (interface) gyre_js_expose(ctx, interface);
    return interface;
}

void gyre_web_install_streams(JSContext *ctx) {
    static const gyre_clone_type types[] = {
        {&gyre_idl_ReadableStream, NULL, NULL, is_locked, transfer, receive, drop},
        {&gyre_idl_WritableStream, NULL, NULL, is_locked, transfer, receive, drop},
        {&gyre_idl_TransformStream, NULL, NULL, is_locked, transfer, receive, drop},
    };
    for (size_t i = 0; i < GYRE_COUNT(types); i++) gyre_web_register_clone_type(ctx, &types[i]);
    gyre_web_offer_globals(ctx, build);
}

/* Bodies */

static const gyre_js_state_type glue_type = {sizeof(gyre_body_glue *)};

void gyre_web_set_body_glue(JSContext *ctx, gyre_body_glue *glue) {
    *(gyre_body_glue **)gyre_js_state(ctx, &glue_type) = glue;
}

static JSValue own_body_glue(JSContext *ctx) {
    JSValueConst exports = gyre_js_bundle(ctx, &streams_bundle);
    return JS_IsException(exports) ? exports : JS_GetPropertyStr(ctx, exports, "bodies");
}

JSValue gyre_streams_call(JSContext *ctx, const char *name, int argc, JSValueConst *argv) {
    gyre_body_glue *glue = *(gyre_body_glue **)gyre_js_state(ctx, &glue_type);
    GYRE_VALUE(exports, glue ? glue(ctx) : own_body_glue(ctx));
    return invoke(ctx, exports.value, name, argc, argv);
}

void gyre_streams_tell(JSContext *ctx, JSValueConst object, const char *name, JSValueConst value) {
    GYRE_VALUE(method, JS_GetPropertyStr(ctx, object, name));
    JS_FreeValue(ctx, gyre_js_call_reporting(ctx, method.value, object, 1, &value));
}

bool gyre_is_readable_stream(JSContext *ctx, JSValueConst value) {
    return gyre_js_as(ctx, value, &gyre_idl_ReadableStream) ||
           gyre_js_has_mark(ctx, value, "stream");
}
