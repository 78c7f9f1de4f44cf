/* Where a value that is not an error was thrown. The engine works out the place only for an error
 * without a stack, so it is handed one, and the real value is put back once that is done. */
#include "js/errors/sources.h"
#include "js/errors/stack.h"
#include "js/tracer.h"

typedef struct {
    JSValue value, bearer;
} thrown;

typedef struct {
    thrown in_flight, last;
} thrown_state;

static void forget(JSContext *ctx, thrown *record) {
    gyre_js_assign(ctx, &record->value, JS_UNDEFINED);
    gyre_js_assign(ctx, &record->bearer, JS_UNDEFINED);
}

static void free_state(JSContext *ctx, void *data) {
    forget(ctx, &((thrown_state *)data)->last);
}

static const gyre_js_state_type state_type = {sizeof(thrown_state), NULL, free_state};

/* This takes the place of the engine's definition. */
JSValue JS_Throw(JSContext *ctx, JSValue value) {
    if (gyre_js_tracing && gyre_realm_of(ctx)) gyre_js_tracing->see_throw(gyre_js_tracing, ctx);
    gyre_engine_set_exception(ctx, value);
    return JS_EXCEPTION;
}

JSValue gyre_js_throw_from_script(JSContext *ctx, JSValue value) {
    if (!JS_IsError(ctx, value) && gyre_realm_of(ctx)) {
        thrown_state *state = gyre_js_state(ctx, &state_type);
        state->in_flight = (thrown){value, JS_NewError(ctx)};
        value = JS_DupValue(ctx, state->in_flight.bearer);
    }
    return JS_Throw(ctx, value);
}

/* The end of a `finally` block throws too. */
static bool is_at_throw_statement(JSContext *ctx) {
    gyre_engine_place place;
    size_t offset;
    if (!gyre_engine_frame_place(gyre_engine_next_frame(ctx, NULL), &place)) return false;
    const gyre_source_file *source = gyre_sources_locate(ctx, place, &offset);
    return source && strncmp(source->original.text + offset, "throw", strlen("throw")) == 0;
}

void gyre_finish_throw(JSContext *ctx, JSValueConst error) {
    thrown_state *state = gyre_js_state(ctx, &state_type);
    thrown flying = state->in_flight;
    if (!JS_SameValue(ctx, error, flying.bearer)) return;
    state->in_flight = (thrown){JS_UNDEFINED, JS_UNDEFINED};
    gyre_engine_set_exception(ctx, JS_DupValue(ctx, flying.value));
    if (JS_IsObject(state->last.bearer) && JS_SameValue(ctx, flying.value, state->last.value) &&
        !is_at_throw_statement(ctx)) {
        forget(ctx, &flying);
        return;
    }
    forget(ctx, &state->last);
    state->last = flying;
}

void gyre_js_place_rejection(JSContext *ctx, JSValueConst reason) {
    thrown *last = &((thrown_state *)gyre_js_state(ctx, &state_type))->last;
    if (JS_IsError(ctx, reason) || gyre_js_stack_is_empty(ctx) ||
        (JS_IsObject(last->bearer) && JS_SameValue(ctx, reason, last->value)))
        return;
    forget(ctx, last);
    *last = (thrown){JS_DupValue(ctx, reason), JS_NewError(ctx)};
    gyre_capture_stack(ctx, last->bearer, NULL);
}

JSValueConst gyre_stack_bearer(JSContext *ctx, JSValueConst value) {
    const thrown *last = &((thrown_state *)gyre_js_state(ctx, &state_type))->last;
    return JS_IsObject(last->bearer) && JS_SameValue(ctx, value, last->value) ? last->bearer
                                                                              : value;
}
