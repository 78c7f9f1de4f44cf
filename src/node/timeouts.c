/* Node's Timeout and Immediate objects, and the globals that make them. */
#include "base/map.h"
#include "node/interfaces.h"
#include "node/library.h"
#include "node/parts.h"
#include "web/idl/idl.h"
#include "web/values/values.h"

#define LONGEST_MS 2147483647

typedef enum { TIMEOUT, INTERVAL, IMMEDIATE } timer_kind;

typedef struct {
    gyre_js_object object;
    JSValue callback;
    JSValue *arguments;
    gyre_task *task; /* NULL unless it will run again. */
    int32_t ms, id;
    uint32_t continuation;
    int argument_count;
    uint8_t kind;
    bool has_ref, is_cleared, is_running;
} timer;

/* A timeout gets an ID only when script asks for one. */
typedef struct {
    gyre_map by_id;
    int32_t last_id;
} id_table;

static void free_ids(JSContext *ctx, void *state) {
    gyre_map_free(gyre_js_allocator(ctx), &((id_table *)state)->by_id);
}

static const gyre_js_state_type ids_type = {sizeof(id_table), NULL, free_ids};

static void visit(void *object, gyre_js_visitor *visitor) {
    const timer *self = object;
    gyre_js_visit(visitor, self->callback);
    for (int i = 0; i < self->argument_count; i++) gyre_js_visit(visitor, self->arguments[i]);
}

static void finalize(void *object) {
    timer *self = object;
    js_free(self->object.ctx, self->arguments);
    if (self->id)
        gyre_map_remove(&((id_table *)gyre_js_state(self->object.ctx, &ids_type))->by_id, self->id);
}

static void run_timer(void *data) {
    timer *self = data;
    if (self->kind != INTERVAL) self->task = NULL;
    self->is_running = true;
    gyre_node_call(self->object.ctx, self->continuation, self->callback, self->object.self,
                   self->argument_count, self->arguments);
    self->is_running = false;
}

static void drop_timer(void *data) {
    gyre_web_release(data);
}

static void start(timer *self) {
    static const gyre_work_type types[] = {
        [TIMEOUT] = {"timer set", run_timer, drop_timer},
        [INTERVAL] = {"interval set", run_timer, drop_timer},
        [IMMEDIATE] = {"immediate set", run_timer, drop_timer},
    };
    gyre_loop *loop = gyre_js_loop(self->object.ctx);
    gyre_work work = {&types[self->kind], gyre_web_hold(self)};
    gyre_timer settings = {0, GYRE_SOURCE_TIMER, self->ms,
                           self->kind == INTERVAL ? GYRE_TIMER_REPEATS : 0};
    if (self->kind == IMMEDIATE)
        gyre_loop_post(loop, GYRE_SOURCE_IMMEDIATE, work, &self->task);
    else
        gyre_loop_start_timer(loop, settings, work, &self->task);
    if (!self->has_ref) gyre_task_set_ref(self->task, false);
}

static void stop(timer *self) {
    gyre_task *task = self->task;
    self->task = NULL;
    if (task) gyre_task_cancel(task);
}

/* The old task goes last, since Node keeps its list, and the list's place among the others. */
static void refresh(timer *self) {
    gyre_task *old = self->task;
    if (self->is_cleared || (old && gyre_timer_is_picked(old))) return;
    if (!old && !self->is_running) self->continuation = gyre_js_continuation(self->object.ctx);
    start(self);
    if (old) gyre_task_cancel(old);
}

static bool read_duration(JSContext *ctx, JSValueConst value, int32_t *ms) {
    double duration = 1;
    if (!JS_IsUndefined(value) && JS_ToFloat64(ctx, &duration, value)) return false;
    *ms = duration >= 1 && duration <= LONGEST_MS ? (int32_t)duration : 1;
    JSValue odd = JS_NewFloat64(ctx, duration);
    if (!(duration >= 0 && duration <= LONGEST_MS)) gyre_node_hook(ctx, "oddDuration", 1, &odd);
    return true;
}

static JSValue set_timer(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                         int kind) {
    int32_t ms = 0;
    if (!gyre_node_require_callback(ctx, argv[0]) ||
        (kind != IMMEDIATE && !read_duration(ctx, gyre_js_argument(argc, argv, 1), &ms)))
        return JS_EXCEPTION;
    timer *made = gyre_js_create(ctx, kind == IMMEDIATE ? &gyre_idl_Immediate : &gyre_idl_Timeout);
    int first = kind == IMMEDIATE ? 1 : 2;
    if (argc > first) made->arguments = js_malloc(ctx, (argc - first) * sizeof(JSValue));
    for (int i = first; i < argc; i++)
        made->arguments[made->argument_count++] = JS_DupValue(ctx, argv[i]);
    made->callback = JS_DupValue(ctx, argv[0]);
    made->ms = ms;
    made->continuation = gyre_js_continuation(ctx);
    made->kind = (uint8_t)kind;
    made->has_ref = true;
    start(made);
    return made->object.self;
}

static JSValue clear_timer(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                           int kind) {
    timer *found =
        gyre_js_as(ctx, argv[0], kind == IMMEDIATE ? &gyre_idl_Immediate : &gyre_idl_Timeout);
    int32_t id;
    if (kind != IMMEDIATE && (JS_IsNumber(argv[0]) || JS_IsString(argv[0])) &&
        !JS_ToInt32(ctx, &id, argv[0]))
        found = gyre_map_get(&((id_table *)gyre_js_state(ctx, &ids_type))->by_id, id);
    if (!found) return JS_UNDEFINED;
    found->is_cleared = true;
    stop(found);
    return JS_UNDEFINED;
}

enum { REF, UNREF, HAS_REF, REFRESH, CLOSE };

static JSValue id_of(JSContext *ctx, timer *self) {
    id_table *ids = gyre_js_state(ctx, &ids_type);
    gyre_js_sample(ctx, "the number of a timer");
    if (!self->id)
        gyre_map_set(gyre_js_allocator(ctx), &ids->by_id, self->id = ++ids->last_id, self);
    return JS_NewInt32(ctx, self->id);
}

static JSValue call_method(JSContext *ctx, timer *self, int argc, JSValueConst *argv, int method) {
    JSValueConst value = self->object.self;
    switch (method) {
    case HAS_REF: return JS_NewBool(ctx, self->has_ref && (self->kind != IMMEDIATE || self->task));
    case CLOSE: clear_timer(ctx, JS_UNDEFINED, 1, &value, TIMEOUT); break;
    case REFRESH: refresh(self); break;
    default:
        self->has_ref = method == REF;
        if (self->task) gyre_task_set_ref(self->task, self->has_ref);
    }
    return JS_DupValue(ctx, value);
}

static JSValue dispose(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return clear_timer(ctx, JS_UNDEFINED, 1, &self,
                       gyre_js_as(ctx, self, &gyre_idl_Immediate) ? IMMEDIATE : TIMEOUT);
}

static void add_dispose(JSContext *ctx, JSValueConst prototype) {
    JSAtom name = JS_ValueToAtom(ctx, gyre_web_dispose_symbol(ctx));
    JS_DefinePropertyValue(ctx, prototype, name, JS_NewCFunction(ctx, dispose, "", 0),
                           JS_PROP_C_W_E);
    JS_FreeAtom(ctx, name);
}

static JSValue to_primitive(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    timer *self = gyre_js_unwrap(ctx, this, &gyre_idl_Timeout);
    return self ? id_of(ctx, self) : JS_EXCEPTION;
}

static void extend_timeout(JSContext *ctx, JSValueConst prototype) {
    static const JSCFunctionListEntry method =
        GYRE_JS_METHOD("[Symbol.toPrimitive]", 0, to_primitive);
    JS_SetPropertyFunctionList(ctx, prototype, &method, 1);
    add_dispose(ctx, prototype);
    gyre_node_complete(ctx, prototype, "Timeout.", gyre_node_timeout_members);
}

static void extend_immediate(JSContext *ctx, JSValueConst prototype) {
    add_dispose(ctx, prototype);
    gyre_node_complete(ctx, prototype, "Immediate.", gyre_node_immediate_members);
}

GYRE_INTERFACE(Timeout,
    .size = sizeof(timer), .visit = visit, .finalize = finalize, .extend = extend_timeout,
    exact(
        ref = call_method(REF),
        unref = call_method(UNREF),
        hasRef = call_method(HAS_REF),
        refresh = call_method(REFRESH),
        close = call_method(CLOSE)));

GYRE_INTERFACE(Immediate,
    .size = sizeof(timer), .visit = visit, .finalize = finalize, .extend = extend_immediate,
    exact(
        ref = call_method(REF),
        unref = call_method(UNREF),
        hasRef = call_method(HAS_REF)));

static JSValue queue_microtask(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    if (!gyre_node_require_callback(ctx, argv[0])) return JS_EXCEPTION;
    gyre_js_queue_microtask(ctx, argv[0]);
    return JS_UNDEFINED;
}

void gyre_node_install_timers(JSContext *ctx) {
    static const JSCFunctionListEntry globals[] = {
        GYRE_JS_METHOD_MAGIC("setTimeout", 2, set_timer, TIMEOUT),
        GYRE_JS_METHOD_MAGIC("setInterval", 2, set_timer, INTERVAL),
        GYRE_JS_METHOD_MAGIC("setImmediate", 1, set_timer, IMMEDIATE),
        GYRE_JS_METHOD_MAGIC("clearTimeout", 1, clear_timer, TIMEOUT),
        GYRE_JS_METHOD_MAGIC("clearInterval", 1, clear_timer, TIMEOUT),
        GYRE_JS_METHOD_MAGIC("clearImmediate", 1, clear_timer, IMMEDIATE),
        GYRE_JS_METHOD("queueMicrotask", 1, queue_microtask),
    };
    gyre_js_define_globals(ctx, globals, GYRE_COUNT(globals));
}
