#include "web/events/abort.h"

#include <gyre/node_loop.h>

#include "web/idl/dom_exception.h"

#include <assert.h>

struct gyre_following {
    gyre_link link;
    gyre_signal *source; /* NULL once that has been collected. */
    gyre_signal *dependent;
};

static gyre_signal *as_signal(JSContext *ctx, JSValueConst value) {
    return gyre_js_as(ctx, value, &gyre_idl_AbortSignal);
}

JSValue gyre_signal_member(JSContext *ctx, JSValueConst dictionary) {
    JSValue value = gyre_js_member(ctx, dictionary, "signal");
    if (JS_IsException(value) || JS_IsUndefined(value) || as_signal(ctx, value)) return value;
    JS_FreeValue(ctx, value);
    return JS_ThrowTypeError(ctx, "'signal' is not an AbortSignal");
}

void gyre_signal_watch(gyre_signal *signal, gyre_abort_watch *watch,
                       void (*run)(gyre_abort_watch *self)) {
    assert(!signal->aborted);
    watch->signal = gyre_web_hold(signal);
    watch->run = run;
    gyre_list_append(&signal->algorithms, &watch->link);
}

void gyre_signal_unwatch(gyre_abort_watch *watch) {
    gyre_signal *signal = watch->signal;
    if (watch->run) gyre_list_remove(&signal->algorithms, &watch->link);
    *watch = (gyre_abort_watch){0};
    gyre_web_release(signal);
}

/* Aborting */

static void set_reason(gyre_signal *signal, JSValueConst reason) {
    JSContext *ctx = signal->target.object.ctx;
    signal->aborted = true;
    signal->reason =
        JS_IsUndefined(reason)
            ? gyre_web_known_exception(ctx, "AbortError", "signal is aborted without reason",
                                       "This operation was aborted")
            : JS_DupValue(ctx, reason);
}

static void leave_sources(gyre_signal *signal) {
    for (size_t i = 0; i < signal->sources.count; i++) {
        gyre_following *each = &signal->followings[i];
        if (each->source) gyre_list_remove(&each->source->dependents, &each->link);
    }
    gyre_release(gyre_js_allocator(signal->target.object.ctx), signal->followings);
    signal->followings = NULL;
}

/* DOM, #run-the-abort-steps */
static void run_abort_steps(gyre_signal *signal) {
    JSContext *ctx = signal->target.object.ctx;
    leave_sources(signal);
    gyre_js_free_values(ctx, &signal->sources);
    signal->ran_algorithms = true;
    while (signal->algorithms.first) {
        gyre_abort_watch *watch = GYRE_CONTAINER(signal->algorithms.first, gyre_abort_watch, link);
        void (*run)(gyre_abort_watch *) = watch->run;
        watch->run = NULL;
        gyre_list_remove(&signal->algorithms, &watch->link);
        run(watch);
    }
    gyre_target_fire(&signal->target, gyre_event_new(ctx, &gyre_idl_Event, "abort", 0));
}

/* Node's requests follow a signal by listeners, which take their turns among the program's. */
static void mind_order_on_node(const gyre_signal *signal) {
    size_t requests = 0;
    bool has_listener = gyre_target_has_listener(&signal->target, "abort");
    GYRE_LIST_EACH (gyre_following, each, &signal->dependents, link) {
        bool is_heard = gyre_target_has_listener(&each->dependent->target, "abort");
        has_listener |= is_heard;
        requests +=
            each->dependent->is_of_request && (is_heard || each->dependent->algorithms.first);
    }
    if (requests && (has_listener || (requests > 1 && signal->kept.count)))
        gyre_js_sample(signal->target.object.ctx, GYRE_SAMPLED_ABORT_ORDER);
}

void gyre_signal_abort(gyre_signal *signal, JSValueConst reason) {
    if (signal->aborted) return;
    JSContext *ctx = signal->target.object.ctx;
    set_reason(signal, reason);
    if (gyre_js_manners_of(ctx)->has_events_of_node) mind_order_on_node(signal);
    /* All dependents are marked before any listener runs. */
    gyre_js_values marked = {0};
    GYRE_LIST_EACH (gyre_following, each, &signal->dependents, link) {
        if (each->dependent->aborted) continue;
        set_reason(each->dependent, signal->reason);
        GYRE_PUSH(gyre_js_allocator(ctx), &marked, gyre_web_wrap(each->dependent));
    }
    gyre_js_free_values(ctx, &signal->kept);
    run_abort_steps(signal);
    GYRE_EACH (JSValue, value, &marked) run_abort_steps(as_signal(ctx, *value));
    gyre_js_free_values(ctx, &marked);
}

/* Dependent signals */

static void follow(JSContext *ctx, gyre_signal *dependent, gyre_signal *source) {
    /* A signal gets all its sources at once, so a repeat can only be the newest dependent. */
    const gyre_following *newest = GYRE_LIST_ITEM(source->dependents.last, gyre_following, link);
    if (newest && newest->dependent == dependent) return;
    gyre_following *made = &dependent->followings[dependent->sources.count];
    *made = (gyre_following){.source = source, .dependent = dependent};
    GYRE_PUSH(gyre_js_allocator(ctx), &dependent->sources, gyre_web_wrap(source));
    gyre_list_append(&source->dependents, &made->link);
}

static gyre_signal *new_dependent(JSContext *ctx, const gyre_js_interface *interface,
                                  gyre_signal *const *signals, size_t count) {
    gyre_signal *result = gyre_js_create(ctx, interface);
    result->dependent = true;
    size_t most = 0;
    for (size_t i = 0; i < count && !result->aborted; i++) {
        if (signals[i]->aborted) set_reason(result, signals[i]->reason);
        most += signals[i]->dependent ? signals[i]->sources.count : 1;
    }
    if (result->aborted || !most) return result;
    result->followings = gyre_allocate(gyre_js_allocator(ctx), most * sizeof *result->followings);
    for (size_t i = 0; i < count; i++) {
        if (!signals[i]->dependent) follow(ctx, result, signals[i]);
        GYRE_EACH (JSValue, source, &signals[i]->sources)
            follow(ctx, result, as_signal(ctx, *source));
    }
    return result;
}

void gyre_signal_keep(gyre_signal *signal) {
    JSContext *ctx = signal->target.object.ctx;
    if (signal->is_kept) return;
    signal->is_kept = true;
    GYRE_EACH (JSValue, source, &signal->sources)
        GYRE_PUSH(gyre_js_allocator(ctx), &as_signal(ctx, *source)->kept, gyre_web_wrap(signal));
}

gyre_signal *gyre_signal_new_follower(JSContext *ctx, gyre_signal *source) {
    gyre_signal *result = new_dependent(ctx, &gyre_idl_AbortSignal, &source, source != NULL);
    result->is_of_request = true;
    return result;
}

gyre_signal *gyre_signal_new_dependent(JSContext *ctx, const gyre_js_interface *interface,
                                       JSValueConst signals, uint32_t count) {
    GYRE_VECTOR(gyre_signal *) each = {0};
    for (uint32_t i = 0; i < count; i++) {
        JSValue item = JS_GetPropertyUint32(ctx, signals, i);
        GYRE_PUSH(gyre_js_allocator(ctx), &each, as_signal(ctx, item));
        JS_FreeValue(ctx, item); /* The array still holds it. */
    }
    gyre_signal *result = new_dependent(ctx, interface, each.items, count);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &each);
    gyre_signal_keep(result);
    return result;
}

static JSValue any(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    uint32_t count;
    JSValue signals = gyre_web_to_sequence_of(ctx, argv[0], &gyre_idl_AbortSignal, &count);
    if (JS_IsException(signals)) return signals;
    gyre_signal *result = gyre_signal_new_dependent(ctx, &gyre_idl_AbortSignal, signals, count);
    JS_FreeValue(ctx, signals);
    return result->target.object.self;
}

/* Timeouts */

static void new_timer_group(JSContext *ctx, void *group) {
    *(gyre_timer_group *)group = gyre_loop_new_timer_group(gyre_js_loop(ctx));
}

static const gyre_js_state_type timer_group_type = {sizeof(gyre_timer_group), new_timer_group};

static void run_timeout(void *data) {
    gyre_signal *signal = data;
    JSContext *ctx = signal->target.object.ctx;
    JSValue reason = gyre_web_known_exception(ctx, "TimeoutError", "signal timed out",
                                              "The operation was aborted due to timeout");
    gyre_js_set_continuation(ctx, signal->continuation);
    gyre_signal_abort(signal, reason);
    gyre_js_set_continuation(ctx, 0);
    JS_FreeValue(ctx, reason);
}

static void drop_timeout(void *signal) {
    gyre_web_release(signal);
}

static const gyre_work_type timeout_work = {"AbortSignal.timeout", run_timeout, drop_timeout};

static JSValue timeout(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_timer timer = {.source = GYRE_SOURCE_TIMER, .flags = GYRE_TIMER_LAX};
    if (!gyre_js_to_enforced_integer(ctx, "AbortSignal.timeout", argv[0], &timer.timeout_ms))
        return JS_EXCEPTION;
    timer.group = *(gyre_timer_group *)gyre_js_state(ctx, &timer_group_type);
    gyre_signal *signal = gyre_js_create(ctx, &gyre_idl_AbortSignal);
    gyre_work work = {&timeout_work, gyre_web_hold(signal)};
    gyre_task *task;
    bool as_node_timer = gyre_js_manners_of(ctx)->has_events_of_node;
    if (as_node_timer) signal->continuation = gyre_js_continuation(ctx);
    gyre_loop_use(gyre_js_loop(ctx), GYRE_FEATURE_SIGNAL_TIMEOUT);
    if (as_node_timer) timer.timeout_ms = GYRE_MAX(timer.timeout_ms, 1);
    gyre_loop_start_timer(gyre_js_loop(ctx), timer, work, &task);
    if (as_node_timer) gyre_task_set_ref(task, false);
    return signal->target.object.self;
}

/* AbortSignal */

static JSValue already_aborted(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_signal *signal = gyre_js_create(ctx, &gyre_idl_AbortSignal);
    set_reason(signal, gyre_js_argument(argc, argv, 0));
    return signal->target.object.self;
}

static JSValue get_aborted(JSContext *ctx, const gyre_signal *signal) {
    return JS_NewBool(ctx, signal->aborted);
}

static JSValue get_reason(JSContext *ctx, const gyre_signal *signal) {
    return signal->aborted ? JS_DupValue(ctx, signal->reason) : JS_UNDEFINED;
}

static JSValue throw_if_aborted(JSContext *ctx, const gyre_signal *signal, int argc,
                                JSValueConst *argv) {
    JSValue reason = get_reason(ctx, signal);
    return JS_IsUndefined(reason) ? reason : JS_Throw(ctx, reason);
}

static void visit_signal(void *object, gyre_js_visitor *visitor) {
    const gyre_signal *signal = object;
    gyre_js_visit(visitor, signal->reason);
    GYRE_EACH (JSValue, source, &signal->sources) gyre_js_visit(visitor, *source);
    GYRE_EACH (JSValue, dependent, &signal->kept) gyre_js_visit(visitor, *dependent);
}

/* Whichever end of a following goes first undoes it, so the other end is still there. */
static void finalize_signal(void *object) {
    gyre_signal *signal = object;
    gyre_allocator *allocator = gyre_js_allocator(signal->target.object.ctx);
    leave_sources(signal);
    GYRE_LIST_EACH (gyre_following, each, &signal->dependents, link) each->source = NULL;
    GYRE_VECTOR_FREE(allocator, &signal->sources);
    GYRE_VECTOR_FREE(allocator, &signal->kept);
}

GYRE_INTERFACE(AbortSignal,
    .is_shown_as_in_node = true,
    .size = sizeof(gyre_signal), .visit = visit_signal, .finalize = finalize_signal,
    .shown = (const char *const[]){"aborted", NULL},
    exact(
        aborted = get_aborted,
        reason = get_reason,
        throwIfAborted = throw_if_aborted,
        onabort,
        static abort = already_aborted,
        static timeout = timeout,
        static any = any));

/* AbortController */

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    gyre_controller *controller = gyre_js_construct(ctx, new_target, &gyre_idl_AbortController);
    if (!controller) return JS_EXCEPTION;
    const gyre_js_object *signal = gyre_js_create(ctx, &gyre_idl_AbortSignal);
    controller->signal = signal->self;
    return controller->object.self;
}

static JSValue get_signal(JSContext *ctx, const gyre_controller *controller) {
    return JS_DupValue(ctx, controller->signal);
}

static JSValue abort_signal(JSContext *ctx, const gyre_controller *controller, int argc,
                            JSValueConst *argv) {
    gyre_signal_abort(as_signal(ctx, controller->signal), gyre_js_argument(argc, argv, 0));
    return JS_UNDEFINED;
}

static void visit_controller(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((const gyre_controller *)object)->signal);
}

GYRE_INTERFACE(AbortController,
    .is_shown_as_in_node = true,
    .size = sizeof(gyre_controller), .visit = visit_controller,
    exact(
        constructor = construct,
        signal = get_signal,
        abort = abort_signal));

void gyre_web_install_abort(JSContext *ctx) {
    gyre_js_expose(ctx, &gyre_idl_AbortController);
    gyre_js_expose(ctx, &gyre_idl_AbortSignal);
}
