/* The life of a process: its start, ticks, uncaught exceptions and exit. The `process` object and
 * its events are in glue/node/process.js. */
#include "base/memory/canon.h"
#include "js/modules/modules.h"
#include "js/refusals.h"
#include "loop/looks.h"
#include "loop/node/pending.h"
#include "node/parts.h"
#include "web/events/abort.h"
#include "web/events/event_classes.h"
#include "web/events/event_target.h"
#include "web/fetch/install.h"
#include "web/loading/resource.h"
#include "web/scheduling/performance.h"
#include "web/streams/streams.h"
#include "web/values/values.h"

typedef struct {
    gyre_node_config config;
    int cold_ticks;
    bool ticks_have_ended;
} process_state;

static const gyre_js_state_type state_type = {sizeof(process_state)};

const gyre_node_config *gyre_node_config_of(JSContext *ctx) {
    return &((process_state *)gyre_js_state(ctx, &state_type))->config;
}

JSValue gyre_node_throw(JSContext *ctx, const char *code, const char *format, ...) {
    gyre_text message = {gyre_js_allocator(ctx)};
    GYRE_TEXT_FORMAT_REST(&message, format);
    JSValue error = gyre_js_new_error(ctx, strstr(code, "INVALID_ARG") || strstr(code, "SPECIFIER"),
                                      message.bytes);
    gyre_text_free(&message);
    JS_DefinePropertyValueStr(ctx, error, "code", JS_NewString(ctx, code), JS_PROP_C_W_E);
    return JS_Throw(ctx, error);
}

bool gyre_node_require_callback(JSContext *ctx, JSValueConst value) {
    if (JS_IsFunction(ctx, value)) return true;
    JS_FreeValue(ctx, gyre_node_call_hook(ctx, "rejectCallback", 1, &value));
    return false;
}

void gyre_node_halt(JSContext *ctx) {
    if (gyre_js_is_halted(ctx)) return;
    gyre_js_halt(ctx);
    gyre_node_stop_workers(ctx);
    gyre_node_close_ports(ctx);
    gyre_loop_exit(gyre_js_loop(ctx));
}

JSValue gyre_node_call_hook(JSContext *ctx, const char *name, int argc, JSValueConst *argv) {
    JSValue hook = JS_GetPropertyStr(ctx, gyre_node_process_glue(ctx), name);
    JSValue result = gyre_js_call(ctx, hook, JS_UNDEFINED, argc, argv);
    JS_FreeValue(ctx, hook);
    return result;
}

bool gyre_node_hook(JSContext *ctx, const char *name, int argc, JSValueConst *argv) {
    JSValue result = gyre_node_call_hook(ctx, name, argc, argv);
    if (JS_IsException(result)) gyre_node_unwind(ctx);
    JS_FreeValue(ctx, result);
    return !JS_IsException(result);
}

static void uncaught(JSContext *ctx, JSValueConst error) {
    if (gyre_js_is_halted(ctx)) return;
    JSValue result = gyre_node_call_hook(ctx, "uncaught", 2, (JSValueConst[]){error, JS_FALSE});
    if (!JS_IsException(result)) return;
    /* A listener threw, and Node gives up. */
    JSValue second = JS_GetException(ctx);
    gyre_js_fail(ctx, "Uncaught", second);
    JS_FreeValue(ctx, second);
    gyre_node_halt(ctx);
}

void gyre_node_unwind(JSContext *ctx) {
    JSValue error = JS_GetException(ctx);
    uncaught(ctx, error);
    JS_FreeValue(ctx, error);
    gyre_loop_unwind(gyre_js_loop(ctx));
}

void gyre_node_call(JSContext *ctx, uint32_t continuation, JSValueConst function, JSValueConst self,
                    int argc, JSValueConst *argv) {
    gyre_js_set_continuation(ctx, continuation);
    JSValue result = gyre_js_call(ctx, function, self, argc, argv);
    if (JS_IsException(result)) gyre_node_unwind(ctx);
    JS_FreeValue(ctx, result);
    gyre_js_set_continuation(ctx, 0);
}

/* continuation() reads it, and continuation(number) sets it. */
static JSValue access_continuation(JSContext *ctx, JSValueConst self, int argc,
                                   JSValueConst *argv) {
    if (argc) gyre_js_set_continuation(ctx, JS_VALUE_GET_INT(argv[0]));
    return JS_NewUint32(ctx, gyre_js_continuation(ctx));
}

/* An event listener's exception is thrown again in a tick. Any other is dealt with at once. */
static bool handle_error(JSContext *ctx, JSValueConst error) {
    if (gyre_current_event(ctx))
        gyre_node_hook(ctx, "throwInTick", 1, &error);
    else
        uncaught(ctx, error);
    return true;
}

static void watch_listener(JSContext *ctx, JSValueConst result) {
    gyre_node_hook(ctx, "listenerReturned", 1, &result);
}

typedef struct {
    JSContext *ctx;
    int count;
    uint32_t continuation;
    JSValue values[]; /* The callback, then its arguments. */
} tick;

static void run_tick(void *data) {
    tick *self = data;
    gyre_node_call(self->ctx, self->continuation, self->values[0], JS_UNDEFINED, self->count - 1,
                   self->values + 1);
}

static void drop_tick(void *data) {
    tick *self = data;
    for (int i = 0; i < self->count; i++) JS_FreeValue(self->ctx, self->values[i]);
    js_free(self->ctx, self);
}

enum { AS_TICK, AS_REQUEST, AS_THREAD, AS_LAST };
/* About what a request to the thread pool takes. */
#define USUAL_REQUEST_TIME ((gyre_time)100)
#define USUAL_THREAD_START(loop) ((gyre_loop_is_model_1(loop) ? 15 : 18) * GYRE_MS)
/* Most early ticks are steps of streams, whose code V8 compiles as it comes to it. */
enum { COLD_TICKS = 40, COLD_TICK_COST = 120 };

static JSValue call_later(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                          int how) {
    static const gyre_work_type tick_type = {"tick queued", run_tick, drop_tick},
                                request_type = {"file request made", run_tick, drop_tick},
                                thread_type = {"worker's start", run_tick, drop_tick};
    if (!gyre_node_require_callback(ctx, argv[0])) return JS_EXCEPTION;
    process_state *state = gyre_js_state(ctx, &state_type);
    if (state->ticks_have_ended) return JS_UNDEFINED;
    state->ticks_have_ended = how == AS_LAST;
    tick *made = js_malloc(ctx, sizeof *made + argc * sizeof(JSValue));
    *made = (tick){ctx, argc, gyre_js_continuation(ctx)};
    for (int i = 0; i < argc; i++) made->values[i] = JS_DupValue(ctx, argv[i]);
    gyre_loop *loop = gyre_js_loop(ctx);
    if (how == AS_TICK && state->cold_ticks < COLD_TICKS) {
        state->cold_ticks++;
        gyre_loop_spend(loop, COLD_TICK_COST);
    }
    if (how == AS_TICK)
        gyre_loop_queue_tick(loop, (gyre_work){&tick_type, made});
    else if (how == AS_LAST)
        gyre_loop_after_checkpoint(loop, (gyre_work){&tick_type, made});
    else if (how == AS_THREAD)
        gyre_loop_start_io(loop, GYRE_SOURCE_POOL, USUAL_THREAD_START(loop),
                           (gyre_work){&thread_type, made}, NULL);
    else
        gyre_loop_start_io(loop, GYRE_SOURCE_POOL, USUAL_REQUEST_TIME,
                           (gyre_work){&request_type, made}, NULL);
    return how == AS_REQUEST ? JS_NewInt64(ctx, gyre_loop_note_time(loop) + USUAL_REQUEST_TIME)
                             : JS_UNDEFINED;
}

/* Takes what `request` returned. This reads the clock, so a search also tries a slow task. */
static JSValue is_past(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    int64_t due;
    if (JS_ToInt64(ctx, &due, argv[0])) return JS_EXCEPTION;
    return JS_NewBool(ctx, gyre_loop_read_clock(gyre_js_loop(ctx)) >= due);
}

/* No later turn sees it, so it is no part of a state. */
typedef struct {
    uint64_t turn;
    JSValue list;
} turn_notes;

static void init_notes(JSContext *ctx, void *state) {
    *(turn_notes *)state = (turn_notes){UINT64_MAX, JS_UNDEFINED};
}

static void free_notes(JSContext *ctx, void *state) {
    JS_FreeValue(ctx, ((turn_notes *)state)->list);
}

static void describe_notes(void *state, gyre_canon *canon) {
    gyre_canon_claim(canon, state);
}

/* An array that is empty at the start of each turn. */
static JSValue notes_of_turn(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    static const gyre_js_state_type type = {sizeof(turn_notes), init_notes, free_notes,
                                            describe_notes};
    turn_notes *notes = gyre_js_state(ctx, &type);
    uint64_t turn = gyre_loop_status_of(gyre_js_loop(ctx))->turns;
    if (notes->turn != turn) {
        JS_FreeValue(ctx, notes->list);
        *notes = (turn_notes){turn, JS_NewArray(ctx)};
    }
    return JS_DupValue(ctx, notes->list);
}

/* block(ms) */
static JSValue block(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    double ms;
    if (JS_ToFloat64(ctx, &ms, argv[0])) return JS_EXCEPTION;
    gyre_loop_block(gyre_js_loop(ctx), (gyre_time)(ms * GYRE_MS));
    return JS_UNDEFINED;
}

static JSValue has_pending_work(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_NewBool(ctx, gyre_loop_has_pending_work(gyre_js_loop(ctx)));
}

static JSValue is_model_1(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_NewBool(ctx, gyre_loop_is_model_1(gyre_js_loop(ctx)));
}

/* halt(), halt(summary) or halt(prefix, error). It does not return. */
static JSValue halt(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    const char *text = argc ? JS_ToCString(ctx, argv[0]) : NULL;
    if (text && argc > 1)
        gyre_js_fail(ctx, text, argv[1]);
    else if (text)
        gyre_js_record_failure(ctx, text, text);
    JS_FreeCString(ctx, text);
    gyre_node_halt(ctx);
    return gyre_js_throw_halt(ctx);
}

static JSValue hold(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_loop_hold(gyre_js_loop(ctx), JS_ToBool(ctx, argv[0]) ? 1 : -1);
    return JS_UNDEFINED;
}

static JSValue write_text(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, argv[1]);
    if (!text) return JS_EXCEPTION;
    gyre_js_write(ctx, JS_ToBool(ctx, argv[0]) ? GYRE_STDERR : GYRE_STDOUT, text, length);
    JS_FreeCString(ctx, text);
    return JS_UNDEFINED;
}

enum { MACHINE, FILE_RACE, ENVIRONMENT, EARLY_END, HIDDEN_STATE, BLOCKING, ENDED_OUTPUT, DRAIN };

static JSValue sample(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int what) {
    static const char *const names[] = {
        "a fact about the machine",
        "the moment at which a file request takes effect",
        "an environment variable (gyre has none)",
        "how far a worker gets before it is terminated",
        "the inner state of an object",
        "how far other threads get while one waits",
        "the end of stdout or stderr, which closes a pipe but not a file",
        "whether a worker has ended, so that its last events come with no microtasks between"};
    if (!gyre_js_ignores_absences(ctx)) gyre_js_sample(ctx, names[what]);
    return JS_DupValue(ctx, argv[0]);
}

static JSValue read_clock(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_NewFloat64(ctx, gyre_js_read_clock(ctx));
}

void gyre_node_add_process_natives(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        GYRE_JS_METHOD_MAGIC("nextTick", 1, call_later, AS_TICK),
        GYRE_JS_METHOD_MAGIC("request", 1, call_later, AS_REQUEST),
        GYRE_JS_METHOD_MAGIC("startThread", 1, call_later, AS_THREAD),
        GYRE_JS_METHOD_MAGIC("endTicks", 1, call_later, AS_LAST),
        GYRE_JS_METHOD("continuation", 0, access_continuation),
        GYRE_JS_METHOD("halt", 0, halt),
        GYRE_JS_METHOD("processRejections", 0, gyre_node_process_rejections),
        GYRE_JS_METHOD("hold", 1, hold),
        GYRE_JS_METHOD("write", 2, write_text),
        GYRE_JS_METHOD("refuse", 2, gyre_js_refuse_for_glue),
        GYRE_JS_METHOD_MAGIC("sample", 1, sample, MACHINE),
        GYRE_JS_METHOD_MAGIC("sampleFileRace", 1, sample, FILE_RACE),
        GYRE_JS_METHOD_MAGIC("sampleEnvironment", 1, sample, ENVIRONMENT),
        GYRE_JS_METHOD_MAGIC("sampleBlocking", 1, sample, BLOCKING),
        GYRE_JS_METHOD_MAGIC("sampleHiddenState", 1, sample, HIDDEN_STATE),
        GYRE_JS_METHOD_MAGIC("sampleEarlyEnd", 1, sample, EARLY_END),
        GYRE_JS_METHOD_MAGIC("sampleEndedOutput", 1, sample, ENDED_OUTPUT),
        GYRE_JS_METHOD_MAGIC("sampleDrain", 1, sample, DRAIN),
        GYRE_JS_METHOD("hasPendingWork", 0, has_pending_work),
        GYRE_JS_METHOD("isPast", 1, is_past),
        GYRE_JS_METHOD("isModel1", 0, is_model_1),
        GYRE_JS_METHOD("block", 1, block),
        GYRE_JS_METHOD("notesOfTurn", 0, notes_of_turn),
        GYRE_JS_METHOD("now", 0, read_clock),
    };
    const gyre_node_config *config = gyre_node_config_of(ctx);
    JS_SetPropertyFunctionList(ctx, native, functions, GYRE_COUNT(functions));
    JS_SetPropertyStr(ctx, native, "folder", JS_NewString(ctx, config->folder));
    JS_SetPropertyStr(ctx, native, "root", JS_NewString(ctx, config->disk->root));
    JS_SetPropertyStr(ctx, native, "entry", JS_NewString(ctx, config->entry));
}

static void run_before_exit(void *ctx) {
    gyre_node_hook(ctx, "beforeExit", 0, NULL);
}

static void run_exit(void *ctx) {
    JSValue is_waiting =
        JS_NewBool(ctx, gyre_js_module_is_waiting(ctx) || gyre_node_main_is_waiting(ctx));
    gyre_node_hook(ctx, "ranOut", 1, &is_waiting);
}

void gyre_node_install(JSContext *ctx, const gyre_node_config *config) {
    static const gyre_work_type before_exit_type = {"beforeExit event", run_before_exit},
                                exit_type = {"exit event", run_exit};
    ((process_state *)gyre_js_state(ctx, &state_type))->config = *config;
    gyre_loop_use_phases(gyre_js_loop(ctx), (gyre_work){&before_exit_type, ctx},
                         (gyre_work){&exit_type, ctx});
    gyre_js_set_error_handler(ctx, handle_error);
    gyre_watch_listeners(ctx, watch_listener);
    gyre_web_install_values(ctx);
    gyre_web_install_events(ctx);
    gyre_web_install_abort(ctx);
    gyre_web_install_performance(ctx);
    gyre_web_set_origin(ctx, "null");
    gyre_web_set_base_url(ctx, "about:blank");
    gyre_web_install_fetch(ctx);
    gyre_web_set_body_glue(ctx, gyre_node_body_glue);
    gyre_node_install_timers(ctx);
    gyre_node_install_rejections(ctx);
    gyre_node_install_ports(ctx);
    gyre_node_install_modules(ctx);
}

static bool run_setup(JSContext *ctx, const gyre_node_config *config) {
    if (!config->setup) return true;
    gyre_text path = {gyre_js_allocator(ctx)};
    gyre_text_format(&path, "%s%s", config->disk->root, config->setup);
    gyre_js_enter(ctx);
    JSValue exports = gyre_node_require_path(ctx, path.bytes, JS_UNDEFINED);
    if (JS_IsException(exports)) gyre_node_unwind(ctx);
    gyre_js_leave(ctx);
    JS_FreeValue(ctx, exports);
    gyre_text_free(&path);
    return !JS_IsException(exports);
}

/* Unlike any other callback, the main script gets its checkpoint all the same. */
static void main_threw(JSContext *ctx) {
    JSValue error = JS_GetException(ctx);
    uncaught(ctx, error);
    JS_FreeValue(ctx, error);
    if (gyre_loop_is_model_1(gyre_js_loop(ctx))) gyre_loop_unwind(gyre_js_loop(ctx));
}

static void run_main(void *ctx) {
    const gyre_node_config *config = gyre_node_config_of(ctx);
    gyre_text path = {gyre_js_allocator(ctx)};
    gyre_text_format(&path, "%s%s", config->disk->root, config->entry);
    size_t length;
    const char *problem,
        *text = config->disk->read(config->disk, config->entry, true, &length, &problem);
    if (gyre_node_hook(ctx, "start", 0, NULL) && run_setup(ctx, config) &&
        !gyre_node_run_main(ctx, path.bytes, text, length, config->format))
        main_threw(ctx);
    gyre_text_free(&path);
}

void gyre_node_start(JSContext *ctx, const gyre_node_config *config) {
    static const gyre_work_type main_type = {"script", run_main};
    gyre_node_install(ctx, config);
    gyre_loop_post(gyre_js_loop(ctx), GYRE_SOURCE_SCRIPT, (gyre_work){&main_type, ctx}, NULL);
}

void gyre_node_finish(JSContext *ctx) {
    if (gyre_js_is_halted(ctx)) return;
    static const char hung[] = "Hung: Node would never exit, since a port or a worker is still "
                               "open and nothing is left to close it";
    gyre_js_record_failure(ctx, hung, hung);
    gyre_js_halt(ctx);
}
