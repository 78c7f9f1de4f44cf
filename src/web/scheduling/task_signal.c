#include "web/scheduling/task_signal.h"

#include "web/idl/dom_exception.h"

static const char *const priority_names[] = {
    [GYRE_BACKGROUND] = "background",
    [GYRE_USER_VISIBLE] = "user-visible",
    [GYRE_USER_BLOCKING] = "user-blocking",
};

static bool to_required_priority(JSContext *ctx, JSValueConst value, gyre_priority *out) {
    gyre_name name;
    if (!gyre_web_to_name(ctx, value, &name)) return false;
    size_t i = 0;
    while (i < GYRE_COUNT(priority_names) && !gyre_web_name_is(ctx, name, priority_names[i])) i++;
    JS_FreeValue(ctx, name.string);
    if (i == GYRE_COUNT(priority_names)) {
        JS_ThrowTypeError(ctx, "a priority is 'user-blocking', 'user-visible' or 'background'");
        return false;
    }
    *out = (gyre_priority)i;
    return true;
}

bool gyre_web_to_priority(JSContext *ctx, JSValueConst value, gyre_priority *out) {
    return JS_IsUndefined(value) || to_required_priority(ctx, value, out);
}

static gyre_task_signal *as_task_signal(JSContext *ctx, JSValueConst value) {
    return gyre_js_as(ctx, value, &gyre_idl_TaskSignal);
}

/* TaskPriorityChangeEvent */

static JSValue priority_field(JSContext *ctx, JSValueConst value) {
    gyre_priority priority;
    if (!to_required_priority(ctx, value, &priority)) return JS_EXCEPTION;
    return JS_NewString(ctx, priority_names[priority]);
}

GYRE_INTERFACE(TaskPriorityChangeEvent,
    exact(previousPriority = field(priority_field)));

/* #tasksignal-signal-priority-change */
static void change_priority(JSContext *ctx, gyre_task_signal *signal, gyre_priority priority) {
    if (signal->priority == priority) return;
    signal->changing = true;
    gyre_event *event = gyre_event_new(ctx, &gyre_idl_TaskPriorityChangeEvent, "prioritychange", 0);
    event->fields[0] = JS_NewString(ctx, priority_names[signal->priority]);
    signal->priority = priority;
    GYRE_LIST_EACH (gyre_priority_follower, follower, &signal->followers, link)
        gyre_task_set_priority(follower->task, priority);
    gyre_target_fire(&signal->signal.target, event);
    /* A listener may add dependents, which moves the vector. */
    for (size_t i = 0; i < signal->dependents.count; i++)
        change_priority(ctx, as_task_signal(ctx, signal->dependents.items[i]), priority);
    signal->changing = false;
}

/* TaskSignal */

static void follow_priority(JSContext *ctx, gyre_task_signal *dependent, gyre_task_signal *source) {
    dependent->priority = source->priority;
    if (source->signal.dependent) source = as_task_signal(ctx, source->source);
    if (!source) return; /* Its priority is fixed. */
    dependent->source = gyre_web_wrap(source);
    GYRE_PUSH(gyre_js_allocator(ctx), &source->dependents, gyre_web_wrap(dependent));
}

/* #create-a-dependent-task-signal */
static JSValue any(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    uint32_t count;
    JSValue signals = gyre_web_to_sequence_of(ctx, argv[0], &gyre_idl_AbortSignal, &count);
    if (JS_IsException(signals)) return signals;
    JSValue member = gyre_js_member(ctx, gyre_js_argument(argc, argv, 1), "priority");
    gyre_task_signal *source = as_task_signal(ctx, member);
    gyre_priority priority = GYRE_USER_VISIBLE;
    JSValue result = JS_EXCEPTION;
    if (!JS_IsException(member) && (source || gyre_web_to_priority(ctx, member, &priority))) {
        gyre_task_signal *signal = (gyre_task_signal *)gyre_signal_new_dependent(
            ctx, &gyre_idl_TaskSignal, signals, count);
        signal->priority = priority;
        if (source) follow_priority(ctx, signal, source);
        result = signal->signal.target.object.self;
    }
    JS_FreeValue(ctx, member);
    JS_FreeValue(ctx, signals);
    return result;
}

static JSValue get_priority(JSContext *ctx, const gyre_task_signal *signal) {
    return JS_NewString(ctx, priority_names[signal->priority]);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const gyre_task_signal *signal = object;
    gyre_js_visit(visitor, signal->source);
    GYRE_EACH (JSValue, dependent, &signal->dependents) gyre_js_visit(visitor, *dependent);
}

static void finalize(void *object) {
    gyre_task_signal *signal = object;
    GYRE_VECTOR_FREE(gyre_js_allocator(signal->signal.target.object.ctx), &signal->dependents);
}

GYRE_INTERFACE(TaskSignal,
    .size = sizeof(gyre_task_signal), .visit = visit, .finalize = finalize,
    exact(
        priority = get_priority,
        onprioritychange,
        static any = any));

/* TaskController */

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    gyre_priority priority = GYRE_USER_VISIBLE;
    JSValue member = gyre_js_member(ctx, gyre_js_argument(argc, argv, 0), "priority");
    bool valid = !JS_IsException(member) && gyre_web_to_priority(ctx, member, &priority);
    JS_FreeValue(ctx, member);
    if (!valid) return JS_EXCEPTION;
    gyre_controller *controller = gyre_js_construct(ctx, new_target, &gyre_idl_TaskController);
    if (!controller) return JS_EXCEPTION;
    gyre_task_signal *signal = gyre_js_create(ctx, &gyre_idl_TaskSignal);
    signal->priority = priority;
    controller->signal = signal->signal.target.object.self;
    return controller->object.self;
}

static JSValue set_priority(JSContext *ctx, const gyre_controller *controller, int argc,
                            JSValueConst *argv) {
    gyre_priority priority;
    if (!to_required_priority(ctx, argv[0], &priority)) return JS_EXCEPTION;
    gyre_task_signal *signal = as_task_signal(ctx, controller->signal);
    if (signal->changing)
        return gyre_web_throw(ctx, "NotAllowedError",
                              "The priority cannot change during a prioritychange event.");
    change_priority(ctx, signal, priority);
    return JS_UNDEFINED;
}

GYRE_INTERFACE(TaskController,
    .size = sizeof(gyre_controller),
    exact(
        constructor = construct,
        setPriority = set_priority));

void gyre_web_install_task_signals(JSContext *ctx) {
    gyre_js_expose(ctx, &gyre_idl_TaskController);
    gyre_js_expose(ctx, &gyre_idl_TaskSignal);
    gyre_js_expose(ctx, &gyre_idl_TaskPriorityChangeEvent);
}
