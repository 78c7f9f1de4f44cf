/* The script host, through its C API. */
#include <cmocka.h>
#include <gyre/script.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static gyre_script *script;
static gyre_call *open_calls[4];
static int opened;
static char printed[1024];

static void print(void *data, gyre_output kind, const char *text, size_t length) {
    size_t used = strlen(printed);
    snprintf(printed + used, sizeof printed - used, "%.*s;",
             kind == GYRE_OUTPUT_UNCAUGHT ? 1 : (int)length,
             kind == GYRE_OUTPUT_UNCAUGHT ? "!" : text);
}

static void echo(gyre_call *call, void *data) {
    const char *string = gyre_call_string(call, 0);
    assert_int_equal(gyre_script_evaluate(script, "1", NULL, NULL), GYRE_INVALID);
    assert_true(isnan(gyre_call_number(call, gyre_call_count(call))));
    if (gyre_call_number(call, 1) == 1)
        gyre_call_throw(call, string);
    else if (gyre_call_number(call, 1) == 2)
        gyre_call_return(call, string);
    else if (string)
        gyre_call_return_string(call, string);
    else
        gyre_call_return(call, gyre_call_json(call, 0));
}

static void keep_open(gyre_call *call, void *data) {
    if (data) open_calls[opened++] = call;
}

static int set_up(void **state) {
    printed[0] = opened = 0;
    return gyre_script_new(&(gyre_script_config){true, print, .heap_mb = 16}, &script) ||
           gyre_script_define(script, "echo", echo, NULL) ||
           gyre_script_define(script, "forget", keep_open, NULL) ||
           gyre_script_define_async(script, "soon", GYRE_SOURCE_NETWORKING, echo, NULL) ||
           gyre_script_define_async(script, "later", GYRE_SOURCE_NETWORKING, keep_open, open_calls);
}

static int tear_down(void **state) {
    gyre_script_free(script);
    return 0;
}

static const char *value_of(gyre_script *host, const char *text) {
    const char *result;
    if (gyre_script_evaluate(host, text, "a.js", &result)) return gyre_script_error(host);
    return result ? result : "undefined";
}

static void values_cross_as_json(void **state) {
    static const char *const cases[][2] = {
        {"var kept = 6; kept * 7", "42"},
        {"kept", "6"},
        {"echo({ a: [1, null, 'é'] })", "{\"a\":[1,null,\"é\"]}"},
        {"echo('\"; 😀')", "\"\\\"; 😀\""},
        {"echo('a\\0b').length", "3"},
        {"echo()", "undefined"},
        {"try { echo('no', 1) } catch (e) { e instanceof Error && e.message }", "\"no\""},
        {"try { echo('{', 2) } catch (e) { e.name }", "\"SyntaxError\""},
        {"try { echo(window.a = [1n]) } catch (e) { e.name }", "\"TypeError\""},
        {"try { forget() } catch (e) { e.message.includes('without ending') }", "true"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(value_of(script, cases[i][0]), cases[i][1]);
    assert_int_equal(gyre_script_define(script, "undefined", echo, NULL), GYRE_INVALID);
}

static void errors_leave_the_host_usable(void **state) {
    assert_non_null(strstr(value_of(script, "\nnull.x"), "a.js:2"));
    assert_non_null(strstr(value_of(script, "let let"), "SyntaxError"));
    value_of(script,
             "setTimeout(() => { throw new Error('late') }); setTimeout(console.log, 9, 1)");
    assert_int_equal(gyre_script_run(script), GYRE_SCRIPT_ERROR);
    assert_non_null(strstr(gyre_script_error(script), "late"));
    assert_string_equal(printed, "!;1;");
    assert_int_equal(gyre_script_run(script), GYRE_OK);
}

static void *end_calls(void *data) {
    gyre_call_return(open_calls[1], "[2]");
    gyre_call_throw(open_calls[0], "first");
    return NULL;
}

static void async_calls_settle_in_tasks(void **state) {
    value_of(script, "soon('task').then(console.log); queueMicrotask(() => console.log('micro'));"
                     "later().catch((e) => console.log(e.message)); later().then(console.log)");
    assert_string_equal(printed, "micro;");
    gyre_step step;
    do assert_int_equal(gyre_script_try_step(script, &step), GYRE_OK);
    while (step == GYRE_STEP_RAN);
    assert_int_equal(step, GYRE_STEP_WAITING);
    assert_int_equal(gyre_script_timeout_ms(script), -1);
    pthread_t thread;
    pthread_create(&thread, NULL, end_calls, NULL);
    assert_int_equal(gyre_script_run(script), GYRE_OK);
    pthread_join(thread, NULL);
    assert_string_equal(printed, "micro;task;[ 2 ];first;");
    value_of(script, "later(); soon(); setInterval(() => {})"); /* All freed with the host. */
}

static void a_limit_stops_one_host(void **state) {
    gyre_script *other;
    assert_int_equal(gyre_script_new(&(gyre_script_config){0}, &other), GYRE_OK);
    assert_int_equal(
        gyre_script_evaluate(script, "later(); for (var a = []; ;) a.push(new Array(9999).fill(0))",
                             NULL, NULL),
        GYRE_LIMIT_REACHED);
    assert_non_null(strstr(gyre_script_error(script), "out of memory"));
    assert_int_equal(gyre_call_return(open_calls[0], NULL), GYRE_OK);
    assert_int_equal(gyre_script_run(script), GYRE_LIMIT_REACHED);
    assert_string_equal(value_of(other, "typeof a"), "\"undefined\"");
    gyre_script_free(other);
}

/* At some of these sizes the heap fills while the engine is building the frame's realm. */
static void a_full_heap_never_ends_the_process(void **state) {
    for (uint32_t mb = 1; mb <= 12; mb++) {
        gyre_script *own;
        assert_int_equal(gyre_script_new(&(gyre_script_config){true, print, .heap_mb = mb}, &own),
                         GYRE_OK);
        assert_non_null(
            strstr(value_of(own, "for (;;) document.body.append(document.createElement('iframe'))"),
                   "out of memory"));
        gyre_script_free(own);
    }
}

static void *recurse(void *data) {
    gyre_script *own;
    if (gyre_script_new(&(gyre_script_config){0}, &own)) return NULL;
    snprintf(printed, sizeof printed, "%s",
             value_of(own, "try { (function f() { f() })() } catch (e) { e.name }"));
    gyre_script_free(own);
    return NULL;
}

static void a_small_stack_is_respected(void **state) {
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 20);
    pthread_create(&thread, &small, recurse, NULL);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small);
    assert_string_equal(printed, "\"RangeError\"");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(values_cross_as_json),        TEST(errors_leave_the_host_usable),
        TEST(async_calls_settle_in_tasks), TEST(a_limit_stops_one_host),
        TEST(a_small_stack_is_respected),  TEST(a_full_heap_never_ends_the_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
