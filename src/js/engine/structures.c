/* The only code that reads the engine's private structures and bytecode. The structures name just
 * the fields that gyre uses. tests/engine exercises each, so another build fails there. */
#include "base/base.h"
#include "js/engine/engine.h"
#include "js/engine/slots.h"

#include <assert.h>
#include <string.h>

typedef struct {
    int references;
    uint16_t flags, class_id; /* Only an object has a class. */
    gyre_engine_link link;
} collectable;

struct gyre_engine_frame {
    gyre_engine_frame *caller;
    JSValue function;
    void *variables[3];
    const uint8_t *pc; /* Just past the instruction in progress. */
    int argument_count, mode;
    JSValue *stack_top; /* Of a paused coroutine. */
};
enum { MODE_BACKTRACE_BARRIER = 8 };

struct gyre_engine_coroutine {
    collectable header;
    JSValue self;
    int argument_count, throws, finished;
    JSValue resolvers[2];
    gyre_engine_frame frame;
};

typedef struct {
    JSMallocFunctions functions;
    JSMallocState memory;
    const char *info;
    int atom_counts[4];
    void *atom_hash;
    JSRefCountHeader **atoms;
    int free_atom, class_count;
    void *classes;
    gyre_engine_link lists[4];
    size_t collector[2];
    gyre_engine_link weak_references;
    uintptr_t stack_size, stack_top, stack_limit;
    JSValue exception;
    uint8_t exception_flags[2];
    gyre_engine_frame *frame;
} runtime;

typedef struct {
    collectable header;
    runtime *runtime;
    gyre_engine_link link;
    int binary_objects[2];
    void *shapes[5], *prototypes;
    JSValue earlier_intrinsics[4], promise_constructor, error_prototypes[8], later_intrinsics[7];
    uint64_t random_state;
    int interrupt_counter;
    gyre_engine_link modules;
    void *regexp_compiler;
    gyre_engine_compiler *compiler;
} context;

typedef struct {
    collectable header;
    uint8_t mode, kind_flags, debug_flags;
    const uint8_t *code;
    int code_length;
    JSAtom name;
    void *variables[2];
    uint16_t counts[5];
    void *realm, *constants;
    int more_counts[2];
    /* The rest is there only with HAS_DEBUG. */
    JSAtom file;
    int text_length, places_length;
    const uint8_t *places;
    const char *text;
} bytecode;
enum { IS_DERIVED_CONSTRUCTOR = 4, HAS_DEBUG = 4 };

typedef struct {
    collectable header;
    uint32_t weak_references;
    void *shape, *properties;
    union {
        const bytecode *bytecode;
        gyre_engine_coroutine *awaiter;
        struct {
            JSContext *realm;
            JSCFunctionType body;
        } native;
        struct {
            void *promise;
            gyre_engine_coroutine *owner; /* gyre's, in room that the engine leaves unused. */
        } rejecter;
    };
} object;

enum {
    OP_CALL_CONSTRUCTOR = 0x21, /* Then the four other calls that have a 16-bit count. */
    OP_TAIL_CALL_METHOD = 0x25,
    OP_APPLY = 0x27,
    OP_THROW_ERROR = 0x31,
    OP_PUT_VAR = 0x39,
    OP_CALL0 = 0xec,
    OP_CALL3 = 0xef,
};

static context *context_of(JSContext *ctx) {
    return (context *)ctx;
}

static object *object_of(JSValueConst value) {
    return JS_VALUE_GET_PTR(value);
}

static const bytecode *bytecode_of(JSValueConst function) {
    switch (JS_GetClassID(function)) {
    case GYRE_CLASS_FUNCTION:
    case GYRE_CLASS_GENERATOR_FUNCTION:
    case GYRE_CLASS_ASYNC_FUNCTION:
    case GYRE_CLASS_ASYNC_GENERATOR_FUNCTION: return object_of(function)->bytecode;
    default: return NULL;
    }
}

JSContext *gyre_engine_function_realm(JSValueConst function) {
    const bytecode *code = bytecode_of(function);
    return code ? code->realm : NULL;
}

void gyre_engine_set_compiler(JSContext *ctx, gyre_engine_compiler *compiler) {
    assert(context_of(ctx)->compiler == __JS_EvalInternal);
    context_of(ctx)->compiler = compiler;
}

void gyre_engine_redirect(JSValueConst function, JSCFunctionType body) {
    assert(JS_GetClassID(function) == GYRE_CLASS_NATIVE_FUNCTION);
    object_of(function)->native.body = body;
}

JSValueConst gyre_engine_promise_constructor(JSContext *ctx) {
    return context_of(ctx)->promise_constructor;
}

JSValueConst gyre_engine_error_prototype(JSContext *ctx, int kind) {
    return context_of(ctx)->error_prototypes[kind];
}

JSValueConst gyre_engine_pending_exception(JSContext *ctx) {
    return context_of(ctx)->runtime->exception;
}

JSValue gyre_engine_take_exception(JSContext *ctx) {
    JSValue exception = context_of(ctx)->runtime->exception;
    context_of(ctx)->runtime->exception = JS_UNINITIALIZED;
    return exception;
}

void gyre_engine_set_exception(JSContext *ctx, JSValue exception) {
    JS_FreeValue(ctx, gyre_engine_take_exception(ctx));
    context_of(ctx)->runtime->exception = exception;
    context_of(ctx)->runtime->exception_flags[0] = false; /* It can be caught. */
}

JSValue gyre_engine_promise_result(JSContext *ctx, JSValueConst promise) {
    const struct {
        int state;
        gyre_engine_link reactions[2];
        int is_handled;
        JSValue result;
    } *data = JS_GetOpaque(promise, GYRE_CLASS_PROMISE);
    return data ? JS_DupValue(ctx, data->result) : JS_UNDEFINED;
}

void gyre_engine_share_stack(JSContext *ctx, const JSRuntime *other) {
    context_of(ctx)->runtime->stack_top = ((const runtime *)other)->stack_top;
}

void gyre_engine_poll_after(JSContext *ctx, int steps) {
    context_of(ctx)->interrupt_counter = steps;
}

int gyre_engine_atom_uses(JSContext *ctx, JSAtom atom) {
    return context_of(ctx)->runtime->atoms[atom]->ref_count;
}

int gyre_engine_compare_items(const void *a, const void *b, void *sorting) {
    struct {
        JSContext *ctx;
        int has_failed, has_function;
        JSValue function;
    } *sort = sorting;
    if (sort->has_failed || !sort->has_function) return js_array_cmp_generic(a, b, sorting);
    JSValueConst pair[] = {*(const JSValue *)a, *(const JSValue *)b};
    JSValue answer = JS_Call(sort->ctx, sort->function, JS_UNDEFINED, 2, pair);
    if (JS_VALUE_GET_TAG(answer) == JS_TAG_INT) return JS_VALUE_GET_INT(answer);
    double order = 0;
    sort->has_failed = JS_IsException(answer) || JS_ToFloat64(sort->ctx, &order, answer);
    JS_FreeValue(sort->ctx, answer);
    return (order > 0) - (order < 0);
}

/* Places */

static uint32_t read_unsigned(const uint8_t **cursor) {
    uint32_t value = 0;
    for (int shift = 0;; shift += 7) {
        uint8_t byte = *(*cursor)++;
        value |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
}

static int read_signed(const uint8_t **cursor) {
    uint32_t value = read_unsigned(cursor);
    return value & 1 ? -(int)(value / 2) - 1 : (int)(value / 2);
}

/* The table holds the function's own place, then steps of code offset, line and column. */
static bool find_place(const bytecode *function, ptrdiff_t offset, gyre_engine_place *place) {
    if (!function || !(function->debug_flags & HAS_DEBUG) || !function->places) return false;
    const uint8_t *cursor = function->places, *end = cursor + function->places_length;
    place->file = function->file;
    place->function_text = function->text;
    place->function_length = function->text_length;
    place->line = read_unsigned(&cursor) + 1;
    place->column = read_unsigned(&cursor) + 1;
    while (cursor < end) {
        int packed = *cursor++ - 1;
        offset -= packed < 0 ? (int)read_unsigned(&cursor) : packed / 5;
        if (offset < 0) break;
        place->line += packed < 0 ? read_signed(&cursor) : packed % 5 - 1;
        place->column += read_signed(&cursor);
    }
    return true;
}

const char *gyre_engine_function_text(JSValueConst function, size_t *length,
                                      gyre_engine_place *place) {
    const bytecode *compiled = bytecode_of(function);
    if (!find_place(compiled, -1, place)) return NULL;
    *length = compiled->text_length;
    return compiled->text;
}

bool gyre_engine_is_derived_constructor(JSValueConst function) {
    const bytecode *compiled = bytecode_of(function);
    return compiled && compiled->kind_flags & IS_DERIVED_CONSTRUCTOR;
}

/* Frames */

gyre_engine_frame *gyre_engine_next_frame(JSContext *ctx, const gyre_engine_frame *inner) {
    return inner ? inner->caller : context_of(ctx)->runtime->frame;
}

JSValueConst gyre_engine_frame_function(const gyre_engine_frame *frame) {
    return frame->function;
}

const JSValue *gyre_engine_frame_arguments(const gyre_engine_frame *frame, int *count) {
    *count = frame->argument_count;
    return frame->variables[0];
}

/* How much code lies before the frame's pc. The engine sets that only when it may be needed. */
static ptrdiff_t progress(const gyre_engine_frame *frame) {
    const bytecode *function = bytecode_of(frame->function);
    if (!function) return 0;
    uintptr_t offset = (uintptr_t)frame->pc - (uintptr_t)function->code;
    return offset <= (uintptr_t)function->code_length ? (ptrdiff_t)offset : 0;
}

bool gyre_engine_frame_place(const gyre_engine_frame *frame, gyre_engine_place *place) {
    return find_place(bytecode_of(frame->function), progress(frame) - 1, place);
}

bool gyre_engine_frame_next_place(const gyre_engine_frame *frame, gyre_engine_place *place) {
    const bytecode *function = bytecode_of(frame->function);
    gyre_engine_place reached;
    if (!gyre_engine_frame_place(frame, &reached)) return false;
    /* Places hold for stretches of code, so look for the first offset at which it changes. */
    for (ptrdiff_t offset = progress(frame); offset < function->code_length; offset++) {
        find_place(function, offset, place);
        if (place->line != reached.line || place->column != reached.column) return true;
    }
    return false;
}

void gyre_engine_cut_backtrace(JSContext *ctx) {
    gyre_engine_frame *frame = context_of(ctx)->runtime->frame;
    if (frame) frame->mode |= MODE_BACKTRACE_BARRIER;
}

/* Reading backwards can take an operand for an instruction, so this is fit for wording only. */
gyre_frame_activity gyre_engine_frame_activity(const gyre_engine_frame *frame) {
    if (!frame) return GYRE_FRAME_OTHER;
    if (JS_GetClassID(frame->function) == GYRE_CLASS_NATIVE_FUNCTION &&
        object_of(frame->function)->native.body.generic_magic == js_error_constructor)
        return GYRE_FRAME_MAKING_ERROR;
    ptrdiff_t behind = progress(frame);
    int one = behind >= 1 ? frame->pc[-1] : 0, three = behind >= 3 ? frame->pc[-3] : 0;
    if ((behind >= 6 && frame->pc[-6] == OP_THROW_ERROR) || three == OP_PUT_VAR)
        return GYRE_FRAME_SETTING_VARIABLE;
    if ((one >= OP_CALL0 && one <= OP_CALL3) || three == OP_APPLY ||
        (three >= OP_CALL_CONSTRUCTOR && three <= OP_TAIL_CALL_METHOD))
        return GYRE_FRAME_CALLING;
    return GYRE_FRAME_OTHER;
}

/* Coroutines */

/* The instructions that end in two of the compiler's own awaits. Each has a jump whose distance
 * is fixed by the construct, so no expression compiles to the same bytes. */
static const uint8_t delegate_return[] = {
    0xe8, 0xe3, /* if_false8, back to the yield */
    0x3d, GYRE_ATOM_VALUE,
    0,    0,
    0, /* get_field */
    0x0f, 0x0f,
    0x0f, 0x89, /* nip, nip, nip, await */
};
static const uint8_t sync_close[] = {
    0x11, 0xae, 0xe9, 0x08,       /* dup, is_undefined_or_null, if_true8 */
    0x24, 0,    0,    0x80, 0x89, /* call_method, iterator_check_object, await */
};

static bool has_just_run(const gyre_engine_frame *frame, const uint8_t *code, ptrdiff_t length) {
    return progress(frame) >= length && memcmp(frame->pc - length, code, length) == 0;
}

static gyre_pause which_await(const gyre_engine_frame *frame) {
    if (has_just_run(frame, delegate_return, sizeof delegate_return))
        return GYRE_PAUSE_AWAIT_DELEGATE_RETURN;
    if (has_just_run(frame, sync_close, sizeof sync_close)) return GYRE_PAUSE_AWAIT_SYNC_CLOSE;
    return GYRE_PAUSE_AWAIT;
}

gyre_pause gyre_engine_resume(JSContext *ctx, gyre_engine_coroutine *body, gyre_pause from,
                              gyre_resumption kind, JSValue *value) {
    gyre_engine_frame *frame = &body->frame;
    body->throws = kind == GYRE_RESUME_THROW && from != GYRE_PAUSE_DELEGATE;
    if (body->throws) {
        JS_Throw(ctx, *value);
    } else if (from == GYRE_PAUSE_START) {
        JS_FreeValue(ctx, *value);
    } else {
        frame->stack_top[-1] = *value;
        if (from == GYRE_PAUSE_YIELD || from == GYRE_PAUSE_DELEGATE)
            *frame->stack_top++ = JS_NewInt32(ctx, kind);
    }

    JSValue result = async_func_resume(ctx, body);
    if (body->finished) {
        *value = JS_IsException(result) ? JS_GetException(ctx) : result;
        return JS_IsException(result) ? GYRE_PAUSE_THREW : GYRE_PAUSE_RETURNED;
    }
    *value = frame->stack_top[-1];
    frame->stack_top[-1] = JS_UNDEFINED;
    enum { AWAITED, YIELDED };
    switch (JS_VALUE_GET_INT(result)) {
    case AWAITED: return which_await(frame);
    case YIELDED: return GYRE_PAUSE_YIELD;
    default: return GYRE_PAUSE_DELEGATE;
    }
}

void gyre_engine_divert_rejection(JSValue resolvers[2], JSClassID class_id) {
    object *rejecter = object_of(resolvers[1]);
    rejecter->header.class_id = (uint16_t)class_id;
    rejecter->rejecter.owner = GYRE_CONTAINER(resolvers, gyre_engine_coroutine, resolvers);
}

JSValue gyre_engine_fail_async_function(JSContext *ctx, JSValueConst rejecter, JSValueConst error) {
    enum { CLASS_REJECTER = 53 };
    gyre_engine_coroutine *body = object_of(rejecter)->rejecter.owner;
    if (body->finished) {
        object_of(rejecter)->header.class_id = CLASS_REJECTER;
        return JS_Call(ctx, rejecter, JS_UNDEFINED, 1, &error);
    }
    body->throws = true;
    JS_Throw(ctx, JS_DupValue(ctx, error));
    js_async_function_resume(ctx, body);
    return JS_UNDEFINED;
}

/* Tracing */

enum { IS_COROUTINE = 0x30, CLASS_AWAIT_FULFILLED = 55, CLASS_AWAIT_REJECTED = 56 };
enum { OP_PUSH_I32 = 0x01, OP_OBJECT = 0x0b, OP_DROP = 0x0e, OP_DEFINE_FIELD = 0x49 };
enum { OP_THROW = 0x30, OP_GOSUB = 0x6c, OP_AWAIT = 0x89 };
enum { VARIABLE_COUNT = 1, STACK_SIZE = 3 }; /* Among a function's counts. */
/* The engine writes `throws` just before each resumption and reads it at no other time. */
enum { LOOKED_AT = 2 };

gyre_engine_coroutine *gyre_engine_frame_coroutine(const gyre_engine_frame *frame) {
    const bytecode *function = bytecode_of(frame->function);
    /* A module is linked by a plain call. Only a coroutine's arguments follow its frame. */
    if (!function || !(function->kind_flags & IS_COROUTINE) || frame->variables[0] != frame + 1)
        return NULL;
    return GYRE_CONTAINER(frame, gyre_engine_coroutine, frame);
}

const gyre_engine_frame *gyre_engine_coroutine_frame(const gyre_engine_coroutine *coroutine) {
    return &coroutine->frame;
}

gyre_engine_coroutine *gyre_engine_awaiter(JSValueConst handler) {
    JSClassID id = JS_GetClassID(handler);
    if (id != CLASS_AWAIT_FULFILLED && id != CLASS_AWAIT_REJECTED) return NULL;
    return object_of(handler)->awaiter;
}

void gyre_engine_hold(gyre_engine_coroutine *coroutine) {
    coroutine->header.references++;
    coroutine->throws = LOOKED_AT;
}

gyre_coroutine_state gyre_engine_look(gyre_engine_coroutine *coroutine) {
    if (coroutine->finished) return GYRE_COROUTINE_FINISHED;
    if (coroutine->frame.stack_top)
        return coroutine->frame.pc[-1] == OP_AWAIT ? GYRE_COROUTINE_AWAITING
                                                   : GYRE_COROUTINE_YIELDED;
    bool resumed = coroutine->throws != LOOKED_AT;
    coroutine->throws = LOOKED_AT;
    return resumed ? GYRE_COROUTINE_RESUMED : GYRE_COROUTINE_RUNNING;
}

void gyre_engine_let_go(JSRuntime *engine, gyre_engine_coroutine *coroutine) {
    /* Under this tag the engine frees whatever kind of thing the header names. */
    JS_FreeValueRT(engine, JS_MKPTR(JS_TAG_FUNCTION_BYTECODE, coroutine));
}

/* The block is a subroutine. Where it returns to lies under the literal; in a script, under the
 * script's value too. */
bool gyre_engine_finally_rethrows(const gyre_engine_frame *frame, JSValueConst literal) {
    const bytecode *function = bytecode_of(frame->function);
    const JSValue *stack = (const JSValue *)frame->variables[1] + function->counts[VARIABLE_COUNT];
    int top = 0;
    while (top < function->counts[STACK_SIZE] &&
           !(JS_IsObject(stack[top]) && object_of(stack[top]) == object_of(literal)))
        top++;
    for (int at = top - 1; at >= GYRE_MAX(top - 2, 0); at--) {
        int offset = JS_VALUE_GET_TAG(stack[at]) == JS_TAG_INT ? JS_VALUE_GET_INT(stack[at]) : 0;
        if (offset >= 5 && offset < function->code_length && function->code[offset - 5] == OP_GOSUB)
            return function->code[offset] == OP_THROW;
    }
    return false;
}

void gyre_engine_erase_literal(const gyre_engine_frame *frame, JSAtom key, int32_t number) {
    const bytecode *function = frame ? bytecode_of(frame->function) : NULL;
    if (!function) return;
    uint8_t literal[12] = {OP_OBJECT, OP_PUSH_I32, [6] = OP_DEFINE_FIELD, [11] = OP_DROP};
    memcpy(literal + 2, &number, sizeof number);
    memcpy(literal + 7, &key, sizeof key);
    static const uint8_t nothing[12] = {OP_PUSH_I32, [5] = OP_DROP, OP_PUSH_I32, [11] = OP_DROP};
    uint8_t *found = memmem(function->code, function->code_length, literal, sizeof literal);
    if (!found) return;
    memcpy(found, nothing, sizeof nothing);
    JS_FreeAtom(function->realm, key);
}
