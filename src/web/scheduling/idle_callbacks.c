/* The standard called requestIdleCallback(). The loop decides when idle periods begin. */
#include "base/map.h"
#include "web/idl/idl.h"
#include "web/scheduling/rendering.h"
#include "web/scheduling/scheduler.h"

/* IdleDeadline */

typedef struct {
    gyre_js_object object;
    gyre_time end;
    uint64_t turn; /* In which the callback ran. */
    bool timed_out;
} idle_deadline;

static JSValue time_remaining(JSContext *ctx, idle_deadline *deadline, int argc,
                              JSValueConst *argv) {
    if (deadline->timed_out) return JS_NewInt32(ctx, 0);
    double now = gyre_js_read_clock(ctx);
    const gyre_loop *loop = gyre_js_loop(ctx);
    /* A timer or a frame that the callback itself asks for brings the end nearer. */
    if (gyre_loop_status_of(loop)->turns == deadline->turn)
        deadline->end = gyre_loop_idle_deadline(loop);
    return JS_NewFloat64(ctx, GYRE_MAX(0, (double)deadline->end / GYRE_MS - now));
}

static JSValue get_did_timeout(JSContext *ctx, const idle_deadline *deadline) {
    return JS_NewBool(ctx, deadline->timed_out);
}

GYRE_INTERFACE(IdleDeadline,
    .size = sizeof(idle_deadline),
    exact(
        timeRemaining = time_remaining,
        didTimeout = get_did_timeout));

/* Requests */

typedef struct {
    gyre_map request_of_handle;
    uint32_t last_handle;
    gyre_timer_group timeouts;
} idle_state;

static void state_init(JSContext *ctx, void *state) {
    ((idle_state *)state)->timeouts = gyre_loop_new_timer_group(gyre_js_loop(ctx));
}

static void state_free(JSContext *ctx, void *state) {
    gyre_map_free(gyre_js_allocator(ctx), &((idle_state *)state)->request_of_handle);
}

static const gyre_js_state_type state_type = {sizeof(idle_state), state_init, state_free};

/* Its two tasks own it. Whichever runs first cancels the other. */
typedef struct {
    JSContext *ctx;
    uint32_t handle;
    JSValue callback;
    gyre_task *idle, *timeout; /* `timeout` may be NULL. */
    int owners;
} idle_request;

static void drop_request(void *data) {
    idle_request *request = data;
    if (--request->owners) return;
    JS_FreeValue(request->ctx, request->callback);
    gyre_release(gyre_js_allocator(request->ctx), request);
}

static void withdraw(JSContext *ctx, uint32_t handle) {
    idle_state *state = gyre_js_state(ctx, &state_type);
    const idle_request *request = gyre_map_remove(&state->request_of_handle, handle);
    if (!request) return;
    gyre_task *idle = request->idle;
    if (request->timeout) gyre_task_cancel(request->timeout);
    gyre_task_cancel(idle);
}

static void invoke(const idle_request *request, bool timed_out) {
    JSContext *ctx = request->ctx;
    const gyre_loop *loop = gyre_js_loop(ctx);
    withdraw(ctx, request->handle); /* The running task keeps its share. */
    if (gyre_js_realm_is_closed(ctx)) return;
    idle_deadline *deadline = gyre_js_create(ctx, &gyre_idl_IdleDeadline);
    deadline->end = gyre_loop_idle_deadline(loop);
    deadline->turn = gyre_loop_status_of(loop)->turns;
    deadline->timed_out = timed_out;
    gyre_js_set_continuation(ctx, gyre_web_priority_continuation(ctx, GYRE_BACKGROUND));
    JS_FreeValue(ctx, gyre_js_call_reporting(ctx, request->callback, JS_UNDEFINED, 1,
                                             &deadline->object.self));
    gyre_js_set_continuation(ctx, 0);
    gyre_web_release(deadline);
}

static void run_when_idle(void *request) {
    invoke(request, false);
}

static void run_timed_out(void *request) {
    invoke(request, true);
}

static const gyre_work_type idle_work = {"idle callback requested", run_when_idle, drop_request};
static const gyre_work_type timeout_work = {"idle callback's timeout", run_timed_out, drop_request};

static JSValue request_idle(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    JSValue member = gyre_js_member(ctx, gyre_js_argument(argc, argv, 1), "timeout");
    uint32_t timeout_ms;
    bool valid = !JS_IsException(member) && JS_ToUint32(ctx, &timeout_ms, member) == 0;
    JS_FreeValue(ctx, member);
    if (!valid) return JS_EXCEPTION;

    idle_state *state = gyre_js_state(ctx, &state_type);
    idle_request *request = gyre_allocate(gyre_js_allocator(ctx), sizeof *request);
    *request = (idle_request){ctx, ++state->last_handle, JS_DupValue(ctx, argv[0]),
                              .owners = timeout_ms ? 2 : 1};
    gyre_map_set(gyre_js_allocator(ctx), &state->request_of_handle, request->handle, request);
    gyre_loop *loop = gyre_js_loop(ctx);
    gyre_loop_request_idle(loop, (gyre_work){&idle_work, request}, &request->idle);
    if (timeout_ms)
        gyre_loop_start_timer(loop, (gyre_timer){state->timeouts, GYRE_SOURCE_IDLE, timeout_ms},
                              (gyre_work){&timeout_work, request}, &request->timeout);
    return JS_NewUint32(ctx, request->handle);
}

static JSValue cancel_idle(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    uint32_t handle;
    if (JS_ToUint32(ctx, &handle, argv[0]) < 0) return JS_EXCEPTION;
    withdraw(ctx, handle);
    return JS_UNDEFINED;
}

GYRE_MEMBERS(idle_callbacks_globals, Window,
    exact(
        requestIdleCallback = request_idle,
        cancelIdleCallback = cancel_idle));

void gyre_web_install_idle_callbacks(JSContext *ctx) {
    gyre_js_define_globals(ctx, idle_callbacks_globals, GYRE_COUNT(idle_callbacks_globals));
    gyre_js_expose(ctx, &gyre_idl_IdleDeadline);
}
