/* Reads the engine's runtime, frames and bytecode. */
#include "js/engine/mirrors.h"

#include <assert.h>
#include <string.h>

#define OP(name) ENGINE_OP_##name

static engine_context *context_of(JSContext *ctx) {
    return (engine_context *)ctx;
}

static const engine_bytecode *bytecode_of(JSValueConst function) {
    switch (JS_GetClassID(function)) {
    case GYRE_CLASS_FUNCTION:
    case GYRE_CLASS_GENERATOR_FUNCTION:
    case GYRE_CLASS_ASYNC_FUNCTION:
    case GYRE_CLASS_ASYNC_GENERATOR_FUNCTION: return insides(function)->bytecode;
    default: return NULL;
    }
}

JSContext *gyre_engine_function_realm(JSValueConst function) {
    const engine_bytecode *code = bytecode_of(function);
    return code ? code->realm : NULL;
}

size_t gyre_engine_collection_threshold(const JSRuntime *runtime) {
    return AT(const size_t, runtime, JSRuntime__malloc_gc_threshold);
}

void gyre_engine_set_compiler(JSContext *ctx, gyre_engine_compiler *compiler) {
    assert(context_of(ctx)->compiler == __JS_EvalInternal);
    context_of(ctx)->compiler = compiler;
}

void gyre_engine_redirect(JSValueConst function, JSCFunctionType body) {
    assert(JS_GetClassID(function) == GYRE_CLASS_NATIVE_FUNCTION);
    insides(function)->native.body = body;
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
    context_of(ctx)->runtime->is_uncatchable = false;
}

void gyre_engine_share_stack(JSContext *ctx, const JSRuntime *other) {
    context_of(ctx)->runtime->stack_top = ((const engine_runtime *)other)->stack_top;
}

void gyre_engine_poll_after(JSContext *ctx, int steps) {
    context_of(ctx)->interrupt_counter = steps;
}

int gyre_engine_atom_uses(JSContext *ctx, JSAtom atom) {
    return context_of(ctx)->runtime->atoms[atom]->ref_count;
}

int gyre_engine_compare_items(const void *a, const void *b, void *sorting) {
    engine_sorting *sort = sorting;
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
static bool find_place(const engine_bytecode *function, ptrdiff_t offset,
                       gyre_engine_place *place) {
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
    const engine_bytecode *compiled = bytecode_of(function);
    if (!find_place(compiled, -1, place)) return NULL;
    *length = compiled->text_length;
    return compiled->text;
}

bool gyre_engine_is_derived_constructor(JSValueConst function) {
    const engine_bytecode *compiled = bytecode_of(function);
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
    return frame->arguments;
}

/* How much code lies before the frame's pc. The engine sets that only when it may be needed. */
static ptrdiff_t progress(const gyre_engine_frame *frame) {
    const engine_bytecode *function = bytecode_of(frame->function);
    if (!function) return 0;
    uintptr_t offset = (uintptr_t)frame->pc - (uintptr_t)function->code;
    return offset <= (uintptr_t)function->code_length ? (ptrdiff_t)offset : 0;
}

bool gyre_engine_frame_place(const gyre_engine_frame *frame, gyre_engine_place *place) {
    return find_place(bytecode_of(frame->function), progress(frame) - 1, place);
}

bool gyre_engine_frame_next_place(const gyre_engine_frame *frame, gyre_engine_place *place) {
    const engine_bytecode *function = bytecode_of(frame->function);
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
        insides(frame->function)->native.body.generic_magic == js_error_constructor)
        return GYRE_FRAME_MAKING_ERROR;
    ptrdiff_t behind = progress(frame);
    int one = behind >= 1 ? frame->pc[-1] : 0, three = behind >= 3 ? frame->pc[-3] : 0;
    if ((behind >= 6 && frame->pc[-6] == OP(throw_error)) || three == OP(put_var))
        return GYRE_FRAME_SETTING_VARIABLE;
    if ((one >= OP(call0) && one <= OP(call3)) || three == OP(apply) ||
        (three >= OP(call_constructor) && three <= OP(tail_call_method)))
        return GYRE_FRAME_CALLING;
    return GYRE_FRAME_OTHER;
}

/* Coroutines */

/* The instructions that end in two of the compiler's own awaits. Each has a jump whose distance
 * is fixed by the construct, so no expression compiles to the same bytes. */
/* clang-format off */
static const uint8_t delegate_return[] = {
    OP(if_false8), 0xe3, /* Back to the yield. */
    OP(get_field), GYRE_ATOM_VALUE, 0, 0, 0, OP(nip), OP(nip), OP(nip), OP(await),
};
static const uint8_t sync_close[] = {
    OP(dup), OP(is_undefined_or_null), OP(if_true8), 8,
    OP(call_method), 0, 0, OP(iterator_check_object), OP(await),
};
/* clang-format on */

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
    engine_object *rejecter = insides(resolvers[1]);
    rejecter->header.class_id = (uint16_t)class_id;
    rejecter->resolver.owner = GYRE_CONTAINER(resolvers, gyre_engine_coroutine, resolvers);
}

JSValue gyre_engine_fail_async_function(JSContext *ctx, JSValueConst rejecter, JSValueConst error) {
    gyre_engine_coroutine *body = insides(rejecter)->resolver.owner;
    if (body->finished) {
        insides(rejecter)->header.class_id = ENGINE_JS_CLASS_PROMISE_REJECT_FUNCTION;
        return JS_Call(ctx, rejecter, JS_UNDEFINED, 1, &error);
    }
    body->throws = true;
    JS_Throw(ctx, JS_DupValue(ctx, error));
    js_async_function_resume(ctx, body);
    return JS_UNDEFINED;
}

/* Tracing */

/* The engine writes `throws` just before each resumption and reads it at no other time. */
enum { LOOKED_AT = 2 };

gyre_engine_coroutine *gyre_engine_frame_coroutine(const gyre_engine_frame *frame) {
    const engine_bytecode *function = bytecode_of(frame->function);
    /* A module is linked by a plain call. Only a coroutine's arguments follow its frame. */
    if (!function || !(function->kind_flags & IS_COROUTINE) ||
        frame->arguments != (const void *)(frame + 1))
        return NULL;
    return GYRE_CONTAINER(frame, gyre_engine_coroutine, frame);
}

const gyre_engine_frame *gyre_engine_coroutine_frame(const gyre_engine_coroutine *coroutine) {
    return &coroutine->frame;
}

gyre_engine_coroutine *gyre_engine_awaiter(JSValueConst handler) {
    JSClassID id = JS_GetClassID(handler);
    if (id != ENGINE_JS_CLASS_ASYNC_FUNCTION_RESOLVE && id != ENGINE_JS_CLASS_ASYNC_FUNCTION_REJECT)
        return NULL;
    return insides(handler)->awaiter;
}

void gyre_engine_hold(gyre_engine_coroutine *coroutine) {
    coroutine->header.references++;
    coroutine->throws = LOOKED_AT;
}

gyre_coroutine_state gyre_engine_look(gyre_engine_coroutine *coroutine) {
    if (coroutine->finished) return GYRE_COROUTINE_FINISHED;
    if (coroutine->frame.stack_top)
        return coroutine->frame.pc[-1] == OP(await) ? GYRE_COROUTINE_AWAITING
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
    const engine_bytecode *function = bytecode_of(frame->function);
    const JSValue *stack = frame->variables + function->variable_count;
    int top = 0;
    while (top < function->stack_size &&
           !(JS_IsObject(stack[top]) && insides(stack[top]) == insides(literal)))
        top++;
    for (int at = top - 1; at >= GYRE_MAX(top - 2, 0); at--) {
        int offset = JS_VALUE_GET_TAG(stack[at]) == JS_TAG_INT ? JS_VALUE_GET_INT(stack[at]) : 0;
        if (offset >= 5 && offset < function->code_length &&
            function->code[offset - 5] == OP(gosub))
            return function->code[offset] == OP(throw);
    }
    return false;
}

void gyre_engine_erase_literal(const gyre_engine_frame *frame, JSAtom key, int32_t number) {
    const engine_bytecode *function = frame ? bytecode_of(frame->function) : NULL;
    if (!function) return;
    uint8_t literal[12] = {OP(object), OP(push_i32), [6] = OP(define_field), [11] = OP(drop)};
    memcpy(literal + 2, &number, sizeof number);
    memcpy(literal + 7, &key, sizeof key);
    static const uint8_t nothing[12] = {OP(push_i32), [5] = OP(drop),
                                        OP(push_i32), [11] = OP(drop)};
    uint8_t *found = memmem(function->code, function->code_length, literal, sizeof literal);
    if (!found) return;
    memcpy(found, nothing, sizeof nothing);
    JS_FreeAtom(function->realm, key);
}
