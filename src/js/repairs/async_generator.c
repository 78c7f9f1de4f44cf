/* Runs async generators in the engine's place. Its own driver strands queued requests once a
 * generator has finished, and performs awaits that its compiler should not have emitted. */
#include "js/repairs/iteration.h"

typedef enum { AT_START, AT_YIELD, AT_DELEGATE, BUSY, FINISHED } generator_state;

/* What an await is for. Each is even, to leave room for the flag of a rejection. */
enum { FOR_BODY = 0, FOR_DELEGATE_RETURN = 2, FOR_FINAL_RETURN = 4 };

static JSCFunctionData awaited;

static JSValueConst self_of(const gyre_engine_generator *generator) {
    return JS_MKPTR(JS_TAG_OBJECT, generator->object);
}

static gyre_engine_request *first_request(gyre_engine_generator *generator) {
    gyre_engine_link *first = generator->requests.next;
    return first == &generator->requests ? NULL : (gyre_engine_request *)first;
}

/* ECMAScript, #sec-asyncgeneratorcompletestep. Resolving reads `then`, so script may add requests
 * meanwhile: the generator must be BUSY. */
static void answer(JSContext *ctx, gyre_engine_generator *generator, bool rejected, JSValue value,
                   bool done) {
    gyre_engine_request *request = (gyre_engine_request *)generator->requests.next;
    generator->requests.next = request->link.next;
    request->link.next->previous = &generator->requests;
    if (!rejected) value = js_create_iterator_result(ctx, value, done);
    JSValue result = JS_Call(ctx, request->resolvers[rejected], JS_UNDEFINED, 1, &value);
    if (JS_IsException(result)) gyre_repair_ignore_exception(ctx);
    JS_FreeValue(ctx, value);
    JS_FreeValue(ctx, request->value);
    JS_FreeValue(ctx, request->resolvers[0]);
    JS_FreeValue(ctx, request->resolvers[1]);
    js_free(ctx, request);
}

/* Runs the body until it answers the first request or must wait. */
static void run_body(JSContext *ctx, gyre_engine_generator *generator, gyre_pause pause,
                     gyre_resumption kind, JSValue value) {
    generator->state = BUSY;
    bool returning = pause == GYRE_PAUSE_DELEGATE && kind == GYRE_RESUME_RETURN;
    if (returning) {
        /* The body begins by awaiting the value, which `serve` has done already. */
        pause = gyre_engine_resume(ctx, generator->body, pause, kind, &value);
        kind = GYRE_RESUME_NEXT;
    }
    for (; pause < GYRE_PAUSE_RETURNED; returning = false) {
        pause = gyre_engine_resume(ctx, generator->body, pause, kind, &value);
        kind = GYRE_RESUME_NEXT;
        if (pause == GYRE_PAUSE_YIELD || pause == GYRE_PAUSE_DELEGATE) {
            answer(ctx, generator, false, value, false);
            generator->state = pause == GYRE_PAUSE_YIELD ? AT_YIELD : AT_DELEGATE;
            return;
        }
        /* `yield*` awaits what it returns only if the delegate had no `return` to wait for. */
        if (pause == GYRE_PAUSE_AWAIT || (pause == GYRE_PAUSE_AWAIT_DELEGATE_RETURN && returning)) {
            bool waiting = gyre_await(ctx, value, awaited, FOR_BODY, self_of(generator));
            JS_FreeValue(ctx, value);
            if (waiting) return;
            value = JS_GetException(ctx);
            kind = GYRE_RESUME_THROW;
        }
    }
    answer(ctx, generator, pause == GYRE_PAUSE_THREW, value, true);
    generator->state = FINISHED;
}

static void continue_after(JSContext *ctx, gyre_engine_generator *generator, int purpose,
                           bool rejected, JSValue value) {
    if (purpose == FOR_FINAL_RETURN) {
        answer(ctx, generator, rejected, value, true);
        generator->state = FINISHED;
    } else if (purpose == FOR_DELEGATE_RETURN) {
        /* DEPARTURE: V8 gives a rejection to the delegate's `next`, not to its `throw`. */
        if (rejected) gyre_depart_with_v8(ctx, "a rejection given to return() goes to next()");
        run_body(ctx, generator, GYRE_PAUSE_DELEGATE,
                 rejected ? GYRE_RESUME_NEXT : GYRE_RESUME_RETURN, value);
    } else {
        run_body(ctx, generator, GYRE_PAUSE_AWAIT, rejected ? GYRE_RESUME_THROW : GYRE_RESUME_NEXT,
                 value);
    }
}

static void fail_to_await(JSContext *ctx, gyre_engine_generator *generator, int purpose) {
    if (purpose == FOR_DELEGATE_RETURN)
        run_body(ctx, generator, GYRE_PAUSE_DELEGATE, GYRE_RESUME_THROW, JS_GetException(ctx));
    else
        continue_after(ctx, generator, purpose, true, JS_GetException(ctx));
}

/* ECMAScript, #sec-asyncgeneratorresume and #sec-asyncgeneratordrainqueue */
static void serve(JSContext *ctx, gyre_engine_generator *generator) {
    gyre_engine_request *request;
    while (generator->state != BUSY && (request = first_request(generator))) {
        generator_state state = generator->state;
        if (state == AT_START && request->kind != GYRE_RESUME_NEXT) state = FINISHED;
        generator->state = BUSY;
        if (request->kind == GYRE_RESUME_RETURN && state != AT_YIELD) {
            int purpose = state == FINISHED ? FOR_FINAL_RETURN : FOR_DELEGATE_RETURN;
            if (!gyre_await(ctx, request->value, awaited, purpose, self_of(generator)))
                fail_to_await(ctx, generator, purpose);
        } else if (state == FINISHED) {
            bool throws = request->kind == GYRE_RESUME_THROW;
            continue_after(ctx, generator, FOR_FINAL_RETURN, throws,
                           throws ? JS_DupValue(ctx, request->value) : JS_UNDEFINED);
        } else {
            gyre_pause pause = state == AT_START   ? GYRE_PAUSE_START
                               : state == AT_YIELD ? GYRE_PAUSE_YIELD
                                                   : GYRE_PAUSE_DELEGATE;
            run_body(ctx, generator, pause, request->kind, JS_DupValue(ctx, request->value));
        }
    }
}

static JSValue awaited(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic,
                       JSValue *data) {
    gyre_engine_generator *generator = JS_GetOpaque(data[0], GYRE_CLASS_ASYNC_GENERATOR);
    continue_after(ctx, generator, magic & ~1, magic & 1, JS_DupValue(ctx, argv[0]));
    serve(ctx, generator);
    return JS_UNDEFINED;
}

/* `next`, `return` and `throw`. */
static JSValue enqueue(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int kind) {
    gyre_engine_generator *generator = JS_GetOpaque(self, GYRE_CLASS_ASYNC_GENERATOR);
    if (!generator) {
        JS_ThrowTypeError(ctx, "The receiver is not an async generator");
        return gyre_rejection(ctx);
    }
    JSValue resolvers[2];
    JSValue promise = JS_NewPromiseCapability(ctx, resolvers);
    if (JS_IsException(promise)) return promise;
    gyre_engine_request *request = js_malloc(ctx, sizeof *request);
    *request = (gyre_engine_request){{generator->requests.previous, &generator->requests},
                                     kind,
                                     JS_DupValue(ctx, argv[0]),
                                     JS_UNDEFINED,
                                     {resolvers[0], resolvers[1]}};
    generator->requests.previous->next = &request->link;
    generator->requests.previous = &request->link;
    serve(ctx, generator);
    return promise;
}

void gyre_repair_async_generators(JSContext *ctx) {
    gyre_redirect_iterator_methods(ctx, GYRE_CLASS_ASYNC_GENERATOR, enqueue);
}
