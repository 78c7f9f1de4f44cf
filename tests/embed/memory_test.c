/* Fails each allocation of a script host, and of a search, in turn: gyre's, tree-sitter's and
 * libuv's. The script's own heap has a limit instead, and is left alone where it comes from malloc.
 * Sanitizer builds also find any leak. */
#include "host/world.h"

#include <cmocka.h>
#include <gyre/explore.h>
#include <gyre/script.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

static long calls_left = -1;
static bool has_failed, stays_failed;

static bool fails(void) {
    bool now = calls_left-- == 0 || (has_failed && stays_failed);
    has_failed |= now;
    return now;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
#define WRAP(name, may_fail, parameters, ...) \
    void *__real_##name parameters; \
    void *__wrap_##name parameters; \
    void *__wrap_##name parameters { \
        return (may_fail) && fails() ? NULL : __real_##name(__VA_ARGS__); \
    }
WRAP(malloc, GYRE_USUAL_HEAP == GYRE_HEAP_ARENA, (size_t size), size)
WRAP(calloc, true, (size_t count, size_t size), count, size)
WRAP(realloc, true, (void *block, size_t size), block, size)
WRAP(strdup, true, (const char *text), text)
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static int lines;
static gyre_status ending;

static void count_line(void *data, gyre_output kind, const char *text, size_t length) {
    lines += kind == GYRE_OUTPUT_LOG;
}

static void echo(gyre_call *call, void *data) {
    gyre_status status = gyre_call_return(call, gyre_call_json(call, 0));
    if (status) ending = status;
}

static gyre_status use_host(const char *text, const char *name) {
    gyre_script *script = NULL;
    const char *result;
    lines = ending = 0;
    gyre_status status = gyre_script_new(&(gyre_script_config){false, count_line}, &script);
    if (!status) status = gyre_script_define(script, "echo", echo, NULL);
    if (!status) status = gyre_script_define_async(script, "soon", GYRE_SOURCE_PORT, echo, NULL);
    if (!status) status = gyre_script_evaluate(script, text, name, &result);
    if (!status) status = gyre_script_run(script);
    gyre_script_free(script);
    return ending ? ending : status;
}

/* Every other failure lasts, as if memory had run out for good. */
static void fail_at(long call) {
    calls_left = call;
    has_failed = false;
    stays_failed = call % 2;
}

static void the_script_host_survives(void **state) {
    static const struct {
        const char *text, *name;
        gyre_status status;
        int lines;
    } cases[] = {
        {"soon(echo('a')).then(console.log); [1]", "a.js", GYRE_OK, 1},
        {"import('./b.js').catch(() => console.log(1))", "a.js", GYRE_OK, 1},
        {"(async () => { for await (a of [1]) console.log(a) })()", "a.js", GYRE_OK, 1},
        {"let a: number = 1", "a.ts", GYRE_OK},
        {"null.a", "a.js", GYRE_SCRIPT_ERROR},
        {"new ArrayBuffer(2e9)", "a.js", GYRE_LIMIT_REACHED},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        long call = 0;
        do {
            fail_at(call++);
            gyre_status status = use_host(cases[i].text, cases[i].name);
            assert_int_equal(status, has_failed ? GYRE_NO_MEMORY : cases[i].status);
        } while (has_failed);
        assert_int_equal(lines, cases[i].lines);
        assert_true(call > 10);
    }
}

static void *last_reply;

static void reply(void *data) {
    last_reply = data;
}

static gyre_status send_requests(gyre_loop *loop, void *data) {
    static const gyre_work_type type = {"reply", reply};
    gyre_status status = GYRE_OK;
    for (char *at = data; *at && !status; at++)
        status = gyre_loop_start_io(loop, GYRE_SOURCE_NETWORKING, 1, (gyre_work){&type, at}, NULL);
    return status;
}

static bool first_is_not_last(gyre_loop *loop, void *data) {
    return last_reply != data;
}

static void the_explorer_survives(void **state) {
    gyre_experiment experiment = {send_requests, first_is_not_last, "abc"};
    long call = 0;
    do {
        gyre_findings found = {0};
        bool went_right = true;
        fail_at(call++);
        gyre_status status = gyre_explore(&experiment, &found);
        if (!status) status = gyre_replay(&experiment, found.schedule, &went_right);
        free(found.schedule);
        assert_int_equal(status, has_failed ? GYRE_NO_MEMORY : GYRE_OK);
        assert_int_equal(went_right, has_failed);
    } while (has_failed);
    assert_true(call > 10);
}

int main(void) {
    uv_replace_allocator(malloc, realloc, calloc, free);
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_script_host_survives),
                                       cmocka_unit_test(the_explorer_survives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
