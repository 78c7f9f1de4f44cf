#include "test/harness.h"

#include "js/bindings/binding.h"
#include "js/bindings/bundle.h"
#include "js/modules/modules.h"
#include "js/modules/provided.h"
#include "js/refusals.h"
#include "loop/looks.h"
#include "test/framework.h"

#include <stdio.h>
#include <string.h>

/* Work that a test leaves behind may still throw, so it runs on, but it may never end. */
enum { TURNS_AFTER_THE_END = 100, TURNS_WHILE_LISTING = 10000 };

typedef enum { EVALUATING, COLLECTING, RUNNING, FINISHED } progress;

typedef struct {
    gyre_test_harness *owner;
    const gyre_host_profile *host;
    bool awaits_a_test; /* So the file cannot finish loading. */
    bool is_backdrop;   /* Another test than the wanted one is running. */
    progress progress;
    uint64_t finished_in_turn;
    uint64_t turns_after_the_end; /* Kept here, since the count of turns is no part of a state. */
    /* The test or hook that is running. */
    char step[32];
    gyre_time timeout;
    char verdict[256];
} run_state;

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static run_state *state_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(run_state)};
    return gyre_js_state(ctx, &type);
}

static JSValue make_native(JSContext *ctx);
static const gyre_bundle *const all_bundles[5];
static const gyre_bundle native_bundle = {"gyre:native", .make = make_native};
GYRE_BUNDLE(test_frameworks, all_bundles);
GYRE_BUNDLE(test_expect, all_bundles);
GYRE_BUNDLE(test_fake_timers, all_bundles);
static const gyre_bundle *const all_bundles[5] = {&native_bundle, &test_frameworks_bundle,
                                                  &test_expect_bundle, &test_fake_timers_bundle};

static void call_glue(JSContext *ctx, const char *name, const char *argument) {
    gyre_js_enter(ctx);
    JSValueConst exports = gyre_js_bundle(ctx, &test_frameworks_bundle);
    JSValue function = JS_IsException(exports) ? exports : JS_GetPropertyStr(ctx, exports, name);
    JSValue text = JS_NewString(ctx, argument);
    if (JS_IsException(function))
        gyre_js_report_pending(ctx);
    else
        JS_FreeValue(ctx, gyre_js_call_reporting(ctx, function, JS_UNDEFINED, 1, &text));
    JS_FreeValue(ctx, text);
    JS_FreeValue(ctx, function);
    gyre_js_leave(ctx);
}

static void collect(void *ctx) {
    call_glue(ctx, "warm", "");
    call_glue(ctx, "collect", "");
}

static void start_test(void *ctx) {
    call_glue(ctx, "run", state_of(ctx)->owner->wanted);
}

/* A timeout is no timer, which a schedule could fire early. It is measured on the stopwatch. */
static bool has_timed_out(JSContext *ctx) {
    run_state *state = state_of(ctx);
    if (!state->verdict[0] && state->timeout &&
        gyre_loop_stopwatch_exceeds(gyre_js_loop(ctx), state->timeout))
        snprintf(state->verdict, sizeof state->verdict,
                 "Timed out: %s took more than %lld ms, not counting delay that gyre added",
                 state->step, (long long)(state->timeout / GYRE_MS));
    return state->verdict[0];
}

/* declare(name, mode, index) */
static JSValue declare(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_test_harness *owner = state_of(ctx)->owner;
    if (owner->is_listed || (size_t)JS_VALUE_GET_INT(argv[2]) != owner->tests.count)
        return JS_UNDEFINED;
    const char *name = JS_ToCString(ctx, argv[0]);
    GYRE_PUSH(memory, &owner->tests,
              (gyre_test){gyre_copy_text(memory, name, strlen(name)), JS_VALUE_GET_INT(argv[1])});
    JS_FreeCString(ctx, name);
    return JS_UNDEFINED;
}

/* failedAmongOthers(index) */
static JSValue failed_among_others(JSContext *ctx, JSValueConst self, int argc,
                                   JSValueConst *argv) {
    gyre_test_harness *owner = state_of(ctx)->owner;
    size_t index = (size_t)JS_VALUE_GET_INT(argv[0]);
    if (index < owner->tests.count) owner->tests.items[index].failed_among_others = true;
    return JS_UNDEFINED;
}

static JSValue collected(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    static const gyre_work_type type = {"test started", start_test};
    state_of(ctx)->owner->may_declare_more =
        state_of(ctx)->awaits_a_test || gyre_loop_status_of(gyre_js_loop(ctx))->pending > 0;
    state_of(ctx)->progress = RUNNING;
    gyre_loop_post(gyre_js_loop(ctx), GYRE_SOURCE_SCRIPT, (gyre_work){&type, ctx}, NULL);
    return JS_UNDEFINED;
}

/* beginStep(what) */
static JSValue begin_step(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    run_state *state = state_of(ctx);
    if (has_timed_out(ctx)) return JS_UNDEFINED;
    const char *step = JS_ToCString(ctx, argv[0]);
    snprintf(state->step, sizeof state->step, "%s", step);
    JS_FreeCString(ctx, step);
    gyre_loop_start_stopwatch(gyre_js_loop(ctx));
    return JS_UNDEFINED;
}

/* limitStep(ms), where 0 is no limit. */
static JSValue limit_step(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    double ms;
    if (JS_ToFloat64(ctx, &ms, argv[0])) return JS_EXCEPTION;
    state_of(ctx)->timeout = ms > 0 && ms <= INT32_MAX ? (gyre_time)(ms * GYRE_MS) : 0;
    return JS_UNDEFINED;
}

static JSValue now(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_loop *loop = gyre_js_loop(ctx);
    gyre_time undelayed = gyre_loop_now(loop) - gyre_loop_injected_delay(loop);
    return JS_NewFloat64(ctx, (double)undelayed / GYRE_MS);
}

typedef struct {
    JSContext *ctx;
    JSValue function;
} callback;

static void run_callback(void *data) {
    callback *self = data;
    JS_FreeValue(self->ctx,
                 gyre_js_call_reporting(self->ctx, self->function, JS_UNDEFINED, 0, NULL));
}

static void drop_callback(void *data) {
    callback *self = data;
    JS_FreeValue(self->ctx, self->function);
    js_free(self->ctx, self);
}

/* nextTurn(callback) */
static JSValue next_turn(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    static const gyre_work_type type = {"next test started", run_callback, drop_callback};
    callback *made = js_malloc(ctx, sizeof *made);
    *made = (callback){ctx, JS_DupValue(ctx, argv[0])};
    gyre_loop_post(gyre_js_loop(ctx), GYRE_SOURCE_SCRIPT, (gyre_work){&type, made}, NULL);
    return JS_UNDEFINED;
}

/* setBackdrop(isOn) returns whether that is a change. */
static JSValue set_backdrop(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    bool was = state_of(ctx)->is_backdrop;
    if (was) gyre_js_forgive_refusals(ctx);
    state_of(ctx)->is_backdrop = JS_ToBool(ctx, argv[0]);
    state_of(ctx)->owner->ended_in_another = state_of(ctx)->is_backdrop;
    gyre_js_sample(ctx, "the other tests of its file");
    return JS_NewBool(ctx, state_of(ctx)->is_backdrop != was);
}

/* quietly(action), for a library of gyre's that surveys the host. */
static JSValue quietly(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_ignore_absences(ctx, 1);
    JSValue result = JS_Call(ctx, argv[0], JS_UNDEFINED, 0, NULL);
    gyre_js_ignore_absences(ctx, -1);
    return result;
}

static JSValue stop_loading(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    state_of(ctx)->awaits_a_test = true;
    return JS_UNDEFINED;
}

static JSValue may_declare_more(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_NewBool(ctx, state_of(ctx)->owner->may_declare_more);
}

/* timeoutOr(the framework's default) */
static JSValue timeout_or(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_time given = state_of(ctx)->owner->timeout;
    return given ? JS_NewFloat64(ctx, (double)given / GYRE_MS) : JS_DupValue(ctx, argv[0]);
}

/* finish(wasSkipped) */
static JSValue finish(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    run_state *state = state_of(ctx);
    has_timed_out(ctx);
    state->timeout = 0;
    state->progress = FINISHED;
    state->finished_in_turn = gyre_loop_status_of(gyre_js_loop(ctx))->turns;
    state->owner->ran_to_end |= !JS_ToBool(ctx, argv[0]);
    return JS_UNDEFINED;
}

static JSValue fail(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    if (!has_timed_out(ctx)) gyre_js_fail(ctx, "Failed:", argv[0]);
    return JS_UNDEFINED;
}

static JSValue provide(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_provide_modules(ctx, JS_DupValue(ctx, argv[0]));
    return JS_UNDEFINED;
}

static JSValue environment(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return gyre_node_environment(ctx);
}

static JSValue file_mentions(JSContext *ctx, const char *name, const char *word) {
    const gyre_file *file = gyre_files_read_text(state_of(ctx)->owner->files, name);
    return JS_NewBool(ctx, !file->problem && strstr(file->bytes, word));
}

static JSValue make_native(JSContext *ctx) {
    static const JSCFunctionListEntry functions[] = {
        GYRE_JS_METHOD("declare", 3, declare),
        GYRE_JS_METHOD("failedAmongOthers", 1, failed_among_others),
        GYRE_JS_METHOD("collected", 0, collected),
        GYRE_JS_METHOD("beginStep", 1, begin_step),
        GYRE_JS_METHOD("limitStep", 1, limit_step),
        GYRE_JS_METHOD("finish", 1, finish),
        GYRE_JS_METHOD("fail", 1, fail),
        GYRE_JS_METHOD("now", 0, now),
        GYRE_JS_METHOD("nextTurn", 1, next_turn),
        GYRE_JS_METHOD("setBackdrop", 1, set_backdrop),
        GYRE_JS_METHOD("quietly", 1, quietly),
        GYRE_JS_METHOD("stopLoading", 0, stop_loading),
        GYRE_JS_METHOD("mayDeclareMore", 0, may_declare_more),
        GYRE_JS_METHOD("timeoutOr", 1, timeout_or),
        GYRE_JS_METHOD("refuse", 2, gyre_js_refuse_for_glue),
        GYRE_JS_METHOD("provide", 1, provide),
        GYRE_JS_METHOD("environment", 0, environment),
        JS_PROP_STRING_DEF("wholeFile", GYRE_WHOLE_FILE, 0),
        JS_PROP_STRING_DEF("withFile", GYRE_WITH_FILE, 0),
    };
    const char *entry = gyre_files_entry(state_of(ctx)->owner->files);
    JSValue native = JS_NewObject(ctx);
    JS_SetPropertyFunctionList(ctx, native, functions, GYRE_COUNT(functions));
    JS_SetPropertyStr(ctx, native, "onNode",
                      JS_NewBool(ctx, state_of(ctx)->host == &gyre_node_host));
    JS_SetPropertyStr(ctx, native, "framework", JS_NewString(ctx, state_of(ctx)->owner->framework));
    JS_SetPropertyStr(ctx, native, "usesExpect", file_mentions(ctx, entry, "expect("));
    return native;
}

static void install(gyre_harness *harness, JSContext *ctx, const gyre_host_profile *host) {
    *state_of(ctx) = (run_state){(gyre_test_harness *)harness, host};
    call_glue(ctx, "install", "");
}

static gyre_test_stage advance(gyre_harness *harness, JSContext *ctx) {
    static const gyre_work_type type = {"tests collected", collect};
    run_state *state = state_of(ctx);
    gyre_loop *loop = gyre_js_loop(ctx);
    const gyre_loop_status *status = gyre_loop_status_of(loop);
    if (has_timed_out(ctx) || gyre_js_is_halted(ctx)) return GYRE_TEST_OVER;
    if (state->progress == EVALUATING && status->turns &&
        (state->awaits_a_test || !gyre_js_module_is_waiting(ctx))) {
        state->progress = COLLECTING;
        gyre_loop_post(loop, GYRE_SOURCE_SCRIPT, (gyre_work){&type, ctx}, NULL);
    }
    if (state->progress < RUNNING) return GYRE_LOADING;
    gyre_js_expect_assertions(ctx);
    uint64_t grace = state->owner->is_listing ? TURNS_WHILE_LISTING : TURNS_AFTER_THE_END;
    if (state->progress == FINISHED)
        state->turns_after_the_end = status->turns - state->finished_in_turn;
    if (state->progress == RUNNING || state->turns_after_the_end < grace)
        return state->is_backdrop ? GYRE_LOADING : GYRE_TESTING;
    gyre_js_sample(ctx, "work that went on after the test");
    return GYRE_TEST_OVER;
}

static const char *conclude(gyre_harness *harness, JSContext *ctx) {
    run_state *state = state_of(ctx);
    if (state->is_backdrop) gyre_js_forgive_refusals(ctx);
    if (has_timed_out(ctx)) return state->verdict;
    if (state->progress == FINISHED) return NULL;
    if (state->progress == RUNNING && !state->step[0])
        return "Hung: the file never declared a test of that name";
    snprintf(state->verdict, sizeof state->verdict, "Hung: %s never finished",
             state->progress == RUNNING ? state->step : "loading the file");
    return state->verdict;
}

gyre_test_harness *gyre_test_harness_attach(gyre_program *program, const char *wanted,
                                            gyre_time timeout) {
    gyre_test_harness *self = gyre_allocate(memory, sizeof *self);
    *self = (gyre_test_harness){{install, advance, conclude}, program->files, wanted};
    self->framework = gyre_test_framework_of(program->files);
    self->timeout = timeout;
    program->harness = &self->harness;
    return self;
}

void gyre_test_harness_free(gyre_harness *harness) {
    gyre_test_harness *self = (gyre_test_harness *)harness;
    if (!self) return;
    GYRE_EACH (gyre_test, test, &self->tests) gyre_release(memory, test->name);
    GYRE_VECTOR_FREE(memory, &self->tests);
    gyre_release(memory, self);
}
