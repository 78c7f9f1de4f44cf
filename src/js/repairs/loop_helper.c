/* The object that a lowered `for await` drives; syntax/for_await.c shows how. */
#include "js/repairs/iteration.h"
#include "syntax/rewrite.h"

typedef enum { FRESH, WAITING, HOLDING_VALUE, IN_BODY } loop_phase;

typedef struct {
    gyre_js_object base;
    loop_phase phase;
    gyre_async_iterator iterator;
    JSValue held; /* The value for the body, or the result of `return`. */
} loop_state;

static void visit(void *object, gyre_js_visitor *visitor) {
    loop_state *loop = object;
    gyre_js_visit(visitor, loop->iterator.object);
    gyre_js_visit(visitor, loop->iterator.next);
    gyre_js_visit(visitor, loop->held);
}

static const gyre_js_interface loop_interface;

static JSValue take_held(loop_state *loop) {
    JSValue held = loop->held;
    loop->held = JS_UNDEFINED;
    return held;
}

static JSValue ask(JSContext *ctx, loop_state *loop) {
    return JS_Call(ctx, loop->iterator.next, loop->iterator.object, 0, NULL);
}

enum { BEGUN, IS_IN_BODY, HELD, ENTER, BEGIN, ASK, TAKE, CLOSE, CLOSED };

static JSValue operate(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int what) {
    loop_state *loop = gyre_js_unwrap(ctx, self, &loop_interface);
    if (!loop) return JS_EXCEPTION;
    JSValueConst argument = gyre_js_argument(argc, argv, 0);
    JSValue value = JS_UNDEFINED;
    int status = 0;
    switch (what) {
    case BEGUN: return JS_NewBool(ctx, loop->phase != FRESH);
    case IS_IN_BODY: return JS_NewBool(ctx, loop->phase == IN_BODY);
    case HELD: return take_held(loop);
    case ENTER:
        if (loop->phase != FRESH) loop->phase = loop->phase == HOLDING_VALUE ? IN_BODY : WAITING;
        return JS_NewBool(ctx, loop->phase == IN_BODY);
    case BEGIN:
        if (loop->phase != FRESH) return JS_ThrowTypeError(ctx, "The loop has begun");
        loop->phase = WAITING;
        if (!gyre_async_iterator_open(ctx, &loop->iterator, argument)) return JS_EXCEPTION;
        return ask(ctx, loop);
    case ASK: return ask(ctx, loop);
    case TAKE:
        status = gyre_async_iterator_read(ctx, argument, &value);
        if (status > 0) loop->phase = HOLDING_VALUE;
        gyre_js_assign(ctx, &loop->held, value);
        return status < 0 ? JS_EXCEPTION : JS_NewBool(ctx, status);
    case CLOSE:
        if (loop->phase != IN_BODY) return JS_FALSE;
        loop->phase = WAITING;
        status = gyre_async_iterator_close(ctx, &loop->iterator, &value);
        gyre_js_assign(ctx, &loop->held, value);
        return status < 0 ? JS_EXCEPTION : JS_NewBool(ctx, status);
    default: return gyre_require_iterator_result(ctx, argument) ? JS_UNDEFINED : JS_EXCEPTION;
    }
}

static JSValue get(JSContext *ctx, JSValueConst self, int what) {
    return operate(ctx, self, 0, NULL, what);
}

static const JSCFunctionListEntry members[] = {
    JS_CGETSET_MAGIC_DEF("inBody", get, NULL, IS_IN_BODY),
    JS_CGETSET_MAGIC_DEF("begun", get, NULL, BEGUN),
    JS_CGETSET_MAGIC_DEF("held", get, NULL, HELD),
    JS_CFUNC_MAGIC_DEF("enter", 0, operate, ENTER),
    JS_CFUNC_MAGIC_DEF("begin", 1, operate, BEGIN),
    JS_CFUNC_MAGIC_DEF("ask", 0, operate, ASK),
    JS_CFUNC_MAGIC_DEF("take", 1, operate, TAKE),
    JS_CFUNC_MAGIC_DEF("close", 0, operate, CLOSE),
    JS_CFUNC_MAGIC_DEF("closed", 1, operate, CLOSED),
};

static const gyre_js_interface loop_interface = {.name = "AsyncLoop",
                                                 .size = sizeof(loop_state),
                                                 .members = members,
                                                 .member_count = GYRE_COUNT(members),
                                                 .visit = visit};

static JSValue new_loop(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    loop_state *loop = gyre_js_create(ctx, &loop_interface);
    return loop->base.self;
}

static void define_helper(JSContext *ctx, void *state) {
    /* A global `const` is no property of the global object. */
    static const char source[] = "const " GYRE_LOOP_HELPER " = this";
    JSValue helper = JS_NewCFunction(ctx, new_loop, "", 0);
    JSValue result = __JS_EvalInternal(ctx, helper, source, sizeof source - 1, "<helper>", 0, -1);
    if (JS_IsException(result)) gyre_repair_ignore_exception(ctx); /* Its first use will throw. */
    JS_FreeValue(ctx, helper);
}

void gyre_define_loop_helper(JSContext *ctx) {
    static const gyre_js_state_type once = {1, define_helper};
    gyre_js_state(ctx, &once);
}
