/* The library as glue/live sees it. It is preloaded, and then loaded again as an addon. */
#include "preload/branch.h"
#include "preload/choices.h"
#include "preload/held.h"
#include "preload/pauses.h"
#include "preload/pool.h"
#include "preload/system/clock.h"
#include "preload/v8.h"

#include <node_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma weak napi_create_double
#pragma weak napi_create_function
#pragma weak napi_get_cb_info
#pragma weak napi_get_uv_event_loop
#pragma weak napi_get_value_double
#pragma weak napi_get_value_string_utf8
#pragma weak napi_set_named_property
#pragma weak napi_throw_error

#define OLDEST_LIBUV 0x12c00 /* 1.44 */

typedef struct {
    napi_env env;
    napi_value values[2];
} call;

static double number_at(const call *given, size_t index) {
    double number = 0;
    napi_get_value_double(given->env, given->values[index], &number);
    return number;
}

static const char *take_loop(napi_env env) {
    static char problem[96];
    Dl_info hooked, own;
    if (!dladdr(dlsym(RTLD_DEFAULT, "epoll_pwait"), &hooked) || !dladdr(problem, &own) ||
        hooked.dli_fbase != own.dli_fbase)
        return "this Node ignores LD_PRELOAD";
    if (!uv_loop_size || !uv_version) return "this Node does not export libuv";
    if (uv_version() < OLDEST_LIBUV || uv_version() >> 16 != 1 ||
        uv_loop_size() != sizeof(uv_loop_t)) {
        snprintf(problem, sizeof problem, "gyre does not know this Node's libuv, %s",
                 uv_version_string());
        return problem;
    }
    if (access("/proc/thread-self/children", R_OK))
        return "this kernel does not list child processes in /proc";
    napi_get_uv_event_loop(env, &loop);
    held_attach();
    if (!world_take_over()) return "shared memory could not be made";
    clock_set_patient(false);
    clock_set_date();
    pauses_attach();
    return pool_attach() ? NULL : "libuv's thread pool does not work as gyre expects";
}

static double attach(const call *given) {
    const char *problem = take_loop(given->env);
    if (problem) napi_throw_error(given->env, NULL, problem);
    if (!problem) v8_attach(number_at(given, 0));
    return 0;
}

static double send_event(const call *given) {
    size_t length = 0;
    napi_get_value_string_utf8(given->env, given->values[0], NULL, 0, &length);
    char *text = malloc(length + 1);
    if (!text) abort();
    napi_get_value_string_utf8(given->env, given->values[0], text, length + 1, &length);
    if (branch_connect()) branch_send_event(text, length + 1);
    free(text);
    return 0;
}

static double start_glue(const call *given) {
    bool is_first_thread = on_first_thread();
    if (is_first_thread && number_at(given, 0)) v8_restore_flags();
    return is_first_thread;
}

static double compile_eagerly(const call *given) {
    return v8_compile_eagerly(number_at(given, 0)), 0;
}

static double be_patient(const call *given) {
    return clock_set_patient(true), 0;
}

static double set_date(const call *given) {
    return clock_set_date(), 0;
}

static double control(const call *given) {
    return branch_set_control(number_at(given, 0)), 0;
}

static double open_test(const call *given) {
    return branch_open_test(), 0;
}

static double close_test(const call *given) {
    return branch_close_test((int64_t)number_at(given, 0), number_at(given, 1)), 0;
}

static double wait_for_runner(const call *given) {
    return branch_wait_for_runner(number_at(given, 0)), 0;
}

static double last_chance(const call *given) {
    return choices_last_chance(), 0;
}

static double choose_mock(const call *given) {
    return (double)choose(GYRE_OP_MOCK, 1, true) / (double)MS;
}

static double take_late(const call *given) {
    int kind = test.just_late;
    test.just_late = 0;
    return kind;
}

static double expect_debugger(const call *given) {
    return world->is_debugged = true;
}

static double is_branch(const call *given) {
    return world->is_branch;
}

typedef struct {
    const char *name;
    double (*run)(const call *given);
} method;

static const method methods[] = {
    {"startGlue", start_glue},
    {"compileEagerly", compile_eagerly},
    {"attach", attach},
    {"send", send_event},
    {"bePatient", be_patient},
    {"setDate", set_date},
    {"control", control},
    {"open", open_test},
    {"close", close_test},
    {"waitForRunner", wait_for_runner},
    {"lastChance", last_chance},
    {"chooseMock", choose_mock},
    {"takeLate", take_late},
    {"isBranch", is_branch},
    {"expectDebugger", expect_debugger},
};

static napi_value dispatch(napi_env env, napi_callback_info info) {
    call given = {env};
    const method *called;
    napi_get_cb_info(env, info, &(size_t){GYRE_COUNT(given.values)}, given.values, NULL,
                     (void **)&called);
    napi_value result = NULL;
    napi_create_double(env, called->run(&given), &result);
    return result;
}

HOOK napi_value napi_register_module_v1(napi_env env, napi_value exports);
HOOK napi_value napi_register_module_v1(napi_env env, napi_value exports) {
    for (const method *each = methods; each < methods + GYRE_COUNT(methods); each++) {
        napi_value function;
        napi_create_function(env, each->name, NAPI_AUTO_LENGTH, dispatch, (void *)each, &function);
        napi_set_named_property(env, exports, each->name, function);
    }
    return exports;
}
