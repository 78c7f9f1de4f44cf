/* Dispatch along a path, which only a target's C hooks can make. */
#include "js/guard.h"
#include "web/events/event_classes.h"
#include "web/events/event_target.h"

#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static gyre_target *tree[3]; /* root, middle, leaf */

static gyre_target *parent(gyre_target *target, const gyre_event *event) {
    return target == tree[2] ? tree[1] : target == tree[1] ? tree[0] : NULL;
}

static void run(JSContext *ctx, const char *script) {
    gyre_js_run_script(ctx, script, strlen(script), "test.js");
}

static void before(gyre_target *target) {
    run(target->object.ctx, "log('before')");
}

static void activate(gyre_target *target, gyre_event *event) {
    run(target->object.ctx, "log('activate')");
}

static void canceled(gyre_target *target) {
    run(target->object.ctx, "log('canceled')");
}

static const gyre_activation *activation(gyre_target *target, const gyre_event *event) {
    static const gyre_activation behaviour = {before, activate, canceled};
    bool is_click = gyre_web_name_is(target->object.ctx, event->type, "click");
    return is_click && target == tree[1] ? &behaviour : NULL;
}

static const char prelude[] =
    "var seen = [], log = (text) => seen.push(text);"
    "function listen(type) {"
    "  for (const name of ['root', 'middle', 'leaf'])"
    "    for (const capture of [false, true])"
    "      globalThis[name].addEventListener(type, (e) => log(name + e.eventPhase), capture);"
    "}"
    "var send = (type, bubbles) => leaf.dispatchEvent(new Event(type, {bubbles, cancelable: 1}));";

static const struct {
    const char *script, *seen;
} cases[] = {
    {"listen('a'); send('a', true)", "root1,middle1,leaf2,leaf2,middle3,root3"},
    {"listen('a'); send('a', false)", "root1,middle1,leaf2,leaf2"},
    {"middle.addEventListener('a', (e) => e.stopPropagation(), true); listen('a'); send('a', true)",
     "root1,middle1"},
    {"root.addEventListener('a', (e) => log([e.target === leaf, e.composedPath()[1] === middle]));"
     "send('a', true)",
     "true,true"},
    {"root.addEventListener('click', () => log('root')); send('click', true)",
     "before,root,activate"},
    {"root.addEventListener('click', (e) => e.preventDefault()); send('click', true)",
     "before,canceled"},
    {"send('click', false)", ""},
};

static void fail_test(gyre_sink *sink, const char *summary, const char *report) {
    fail_msg("%s", report);
}

static void ignore_sample(gyre_sink *sink, const char *what) {}

static void try_case(gyre_js *js, const char *script, const char *expected) {
    static const gyre_target_type type = {.parent = parent, .activation = activation};
    static const char *const names[] = {"root", "middle", "leaf"};
    JSContext *ctx = gyre_js_new_realm(js);
    gyre_web_install_events(ctx);
    for (size_t i = 0; i < GYRE_COUNT(tree); i++) {
        tree[i] = gyre_js_create(ctx, &gyre_idl_EventTarget);
        tree[i]->type = &type;
        JS_SetPropertyStr(ctx, gyre_js_global(ctx), names[i], tree[i]->object.self);
    }
    run(ctx, prelude);
    run(ctx, script);
    JSValue seen = JS_GetPropertyStr(ctx, gyre_js_global(ctx), "seen");
    const char *text = JS_ToCString(ctx, seen);
    assert_string_equal(text, expected);
    JS_FreeCString(ctx, text);
    JS_FreeValue(ctx, seen);
}

static void test_paths(void **state) {
    gyre_sink sink = {.fail = fail_test, .sample = ignore_sample};
    sigjmp_buf escape;
    if (sigsetjmp(escape, false)) fail();
    gyre_heap *heap = gyre_heap_new(GYRE_HEAP_PLAIN, 64 << 20);
    gyre_guard *guard = gyre_guard_new(heap, &gyre_default_limits, &sink, &escape);
    gyre_loop *loop = NULL;
    gyre_loop_new(&(gyre_loop_config){.allocator = gyre_guard_allocator(guard)}, &loop);
    gyre_js *js = gyre_js_new(&(gyre_js_config){.loop = loop, .sink = &sink, .guard = guard});
    for (size_t i = 0; i < GYRE_COUNT(cases); i++) try_case(js, cases[i].script, cases[i].seen);
    gyre_js_free(js);
    gyre_loop_free(loop);
    gyre_guard_free(guard);
    assert_int_equal(gyre_heap_used(heap), 0);
    gyre_heap_free(heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_paths)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
