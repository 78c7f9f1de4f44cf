#include "web/scheduling/scheduler.h"

#include "base/map.h"
#include "web/scheduling/task_signal.h"

/* #scheduling-state. Script's continuations carry only its number, and nothing tells us when the
 * last of them is gone, so it lasts as long as the realm. Equal states are shared. */
typedef struct {
    uint32_t number;
    gyre_signal *signal; /* May be NULL. */
    gyre_priority priority;
    bool follows_signal; /* The signal's priority holds in the place of `priority`. */
} scheduling_state;

typedef struct {
    gyre_js_object *scheduler; /* Made on first use. */
    gyre_timer_group delays;
    gyre_map state_of_number, state_of_content;
} realm_scheduler;

static void realm_init(JSContext *ctx, void *data) {
    ((realm_scheduler *)data)->delays = gyre_loop_new_timer_group(gyre_js_loop(ctx));
}

static void realm_free(JSContext *ctx, void *data) {
    realm_scheduler *realm = data;
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    for (size_t i = 0; i < realm->state_of_number.capacity; i++) {
        scheduling_state *state = realm->state_of_number.slots[i].value;
        if (state) gyre_web_release(state->signal);
        gyre_release(allocator, state);
    }
    gyre_map_free(allocator, &realm->state_of_number);
    gyre_map_free(allocator, &realm->state_of_content);
    gyre_web_release(realm->scheduler);
}

static const gyre_js_state_type realm_type = {sizeof(realm_scheduler), realm_init, realm_free};

static uint32_t number_of(JSContext *ctx, scheduling_state content) {
    realm_scheduler *realm = gyre_js_state(ctx, &realm_type);
    /* A pointer's two low bits are free. */
    uint64_t key = (uintptr_t)content.signal | (content.follows_signal ? 3 : content.priority);
    scheduling_state *state = gyre_map_get(&realm->state_of_content, key);
    if (state) return state->number;
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    state = gyre_allocate(allocator, sizeof *state);
    *state = content;
    gyre_web_hold(state->signal);
    /* Unique in the loop, so that one realm's scheduler never inherits from another's. */
    state->number = (uint32_t)gyre_loop_ticket(gyre_js_loop(ctx)) + 1;
    gyre_map_set(allocator, &realm->state_of_content, key, state);
    gyre_map_set(allocator, &realm->state_of_number, state->number, state);
    return state->number;
}

uint32_t gyre_web_priority_continuation(JSContext *ctx, gyre_priority priority) {
    return number_of(ctx, (scheduling_state){.priority = priority});
}

/* #task-handle. The delay's timer owns it, if there is one, and then the task. */
typedef struct {
    JSContext *ctx;
    scheduling_state state;
    JSValue callback; /* Undefined for a continuation. */
    JSValue settle[2];
    gyre_abort_watch watch;
    gyre_priority_follower follower; /* In the signal's list while it has a task. */
    gyre_task *task;
    int owners;
} task_handle;

enum { RESOLVE, REJECT };

static void settle(JSContext *ctx, JSValueConst function, JSValue value) {
    gyre_js_enter(ctx); /* Resolving reads `then`, which may be a getter. */
    JS_FreeValue(ctx, JS_Call(ctx, function, JS_UNDEFINED, 1, &value));
    JS_FreeValue(ctx, value);
    gyre_js_leave(ctx);
}

static void stop_following(task_handle *handle) {
    if (!handle->follower.task) return;
    gyre_task_signal *signal = (gyre_task_signal *)handle->state.signal;
    gyre_list_remove(&signal->followers, &handle->follower.link);
    handle->follower.task = NULL;
}

static void drop_handle(void *data) {
    task_handle *handle = data;
    if (--handle->owners) return;
    JSContext *ctx = handle->ctx;
    stop_following(handle);
    gyre_signal_unwatch(&handle->watch);
    JS_FreeValue(ctx, handle->callback);
    JS_FreeValue(ctx, handle->settle[RESOLVE]);
    JS_FreeValue(ctx, handle->settle[REJECT]);
    gyre_release(gyre_js_allocator(ctx), handle);
}

static void abort_handle(gyre_abort_watch *watch) {
    task_handle *handle = GYRE_CONTAINER(watch, task_handle, watch);
    JSContext *ctx = handle->ctx;
    /* No script runs here, and a checkpoint must not come between two abort algorithms. */
    JS_FreeValue(ctx,
                 JS_Call(ctx, handle->settle[REJECT], JS_UNDEFINED, 1, &watch->signal->reason));
    if (handle->task) gyre_task_cancel(handle->task);
}

static void run_handle(void *data) {
    task_handle *handle = data;
    JSContext *ctx = handle->ctx;
    handle->task = NULL;
    stop_following(handle);
    if (gyre_js_realm_is_closed(ctx)) return;
    JSValue result = JS_UNDEFINED;
    if (!JS_IsUndefined(handle->callback)) {
        gyre_js_set_continuation(ctx, number_of(ctx, handle->state));
        result = gyre_js_call(ctx, handle->callback, JS_UNDEFINED, 0, NULL);
        gyre_js_set_continuation(ctx, 0);
    }
    if (JS_IsException(result))
        settle(ctx, handle->settle[REJECT], JS_GetException(ctx));
    else
        settle(ctx, handle->settle[RESOLVE], result);
}

static const gyre_work_type task_work = {"scheduler task posted", run_handle, drop_handle};
static const gyre_work_type continuation_work = {"scheduler.yield", run_handle, drop_handle};

static void enqueue(void *data) {
    task_handle *handle = data;
    gyre_task_signal *followed =
        handle->state.follows_signal ? (gyre_task_signal *)handle->state.signal : NULL;
    bool continuation = JS_IsUndefined(handle->callback);
    handle->owners++;
    gyre_loop_post_prioritised(gyre_js_loop(handle->ctx),
                               followed ? followed->priority : handle->state.priority, continuation,
                               (gyre_work){continuation ? &continuation_work : &task_work, handle},
                               &handle->task);
    if (!followed) return;
    handle->follower.task = handle->task;
    gyre_list_append(&followed->followers, &handle->follower.link);
}

static const gyre_work_type delay_work = {"scheduler task's delay", enqueue, drop_handle};

/* Web IDL turns what a promise-returning method throws into a rejection. */

/* #schedule-a-posttask-task and #schedule-a-yield-continuation */
static JSValue schedule(JSContext *ctx, scheduling_state state, JSValueConst callback,
                        int64_t delay_ms) {
    if (state.signal && state.signal->aborted) {
        JS_Throw(ctx, JS_DupValue(ctx, state.signal->reason));
        return gyre_promise_rejected(ctx);
    }
    JSValue functions[2], promise = JS_NewPromiseCapability(ctx, functions);
    if (JS_IsException(promise)) return promise;
    task_handle *handle = gyre_allocate(gyre_js_allocator(ctx), sizeof *handle);
    *handle = (task_handle){ctx, state, JS_DupValue(ctx, callback), {functions[0], functions[1]}};
    if (state.signal) gyre_signal_watch(state.signal, &handle->watch, abort_handle);
    if (delay_ms == 0) {
        enqueue(handle);
        return promise;
    }
    const realm_scheduler *realm = gyre_js_state(ctx, &realm_type);
    gyre_timer timer = {realm->delays, GYRE_SOURCE_SCHEDULER, delay_ms,
                        GYRE_TIMER_SILENT | GYRE_TIMER_LAX};
    handle->owners++;
    gyre_loop_start_timer(gyre_js_loop(ctx), timer, (gyre_work){&delay_work, handle},
                          &handle->task);
    return promise;
}

/* The interface */

/* On success the caller releases the state's signal. */
static bool read_options(JSContext *ctx, JSValueConst options, scheduling_state *state,
                         int64_t *delay_ms) {
    JSValue delay = gyre_js_member(ctx, options, "delay");
    bool valid = !JS_IsException(delay) &&
                 (JS_IsUndefined(delay) ||
                  gyre_js_to_enforced_integer(ctx, "postTask's delay", delay, delay_ms));
    JS_FreeValue(ctx, delay);
    if (!valid) return false;
    JSValue priority = gyre_js_member(ctx, options, "priority");
    bool has_priority = !JS_IsUndefined(priority);
    valid = !JS_IsException(priority) && gyre_web_to_priority(ctx, priority, &state->priority);
    JS_FreeValue(ctx, priority);
    if (!valid) return false;
    JSValue signal = gyre_signal_member(ctx, options);
    state->signal = gyre_js_as(ctx, signal, &gyre_idl_AbortSignal);
    state->follows_signal = !has_priority && gyre_js_as(ctx, signal, &gyre_idl_TaskSignal);
    return !JS_IsException(signal);
}

static JSValue post_task(JSContext *ctx, const gyre_js_object *scheduler, int argc,
                         JSValueConst *argv) {
    scheduling_state state = {.priority = GYRE_USER_VISIBLE};
    int64_t delay_ms = 0;
    if (!read_options(ctx, gyre_js_argument(argc, argv, 1), &state, &delay_ms))
        return gyre_promise_rejected(ctx);
    JSValue promise = schedule(scheduler->ctx, state, argv[0], delay_ms);
    gyre_web_release(state.signal);
    return promise;
}

static JSValue yield(JSContext *ctx, const gyre_js_object *scheduler, int argc,
                     JSValueConst *argv) {
    const realm_scheduler *realm = gyre_js_state(scheduler->ctx, &realm_type);
    const scheduling_state *inherited =
        gyre_map_get(&realm->state_of_number, gyre_js_continuation(ctx));
    scheduling_state state =
        inherited ? *inherited : (scheduling_state){.priority = GYRE_USER_VISIBLE};
    return schedule(scheduler->ctx, state, JS_UNDEFINED, 0);
}

GYRE_INTERFACE(Scheduler,
    exact(
        postTask = post_task,
        yield = yield));

static JSValue get_scheduler(JSContext *ctx, JSValueConst self) {
    realm_scheduler *realm = gyre_js_state(ctx, &realm_type);
    if (!realm->scheduler) realm->scheduler = gyre_js_create(ctx, &gyre_idl_Scheduler);
    return gyre_web_wrap(realm->scheduler);
}

GYRE_MEMBERS(scheduler_globals, Window,
    exact(scheduler = get_scheduler));

void gyre_web_install_scheduler(JSContext *ctx) {
    gyre_js_define_globals(ctx, scheduler_globals, GYRE_COUNT(scheduler_globals));
    gyre_js_expose(ctx, &gyre_idl_Scheduler);
    gyre_web_install_task_signals(ctx);
}
