#include "syntax/lines.h"
#include "syntax/pass.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const gyre_pass *const for_await[] = {&gyre_for_await_pass};

static gyre_rewrite *rewrite_with(const char *text, const gyre_pass *const *passes, size_t count) {
    return gyre_rewrite_new(&gyre_malloc, text, strlen(text), passes, count);
}

static void scan_finds_each_spelling(void **state) {
    static const struct {
        const char *text;
        bool applies;
    } cases[] = {
        {"for await (", true},
        {"x;for\n\tawait(", true},
        {"for/**/await(", true},
        {"for\xc2\xa0"
         "await(",
         true},
        {"for // \nawait(", true},
        {"for (x of await y)", false},
        {"wait_for await", false},
        {"forawait", false},
        {"for", false},
    };
    for (size_t i = 0; i < GYRE_COUNT(cases); i++)
        assert_int_equal(gyre_rewrite_applies(cases[i].text, strlen(cases[i].text), for_await, 1),
                         cases[i].applies);
}

static void words_keep_their_lines_and_map_back(void **state) {
    const char *text = "async () => { '\xc3\xa9'; ONE: for\nawait (TWO of\nTHREE) FOUR\nFIVE }";
    gyre_rewrite *rewrite = rewrite_with(text, for_await, 1);
    assert_true(rewrite->change_count > 0);
    gyre_lines before = {text, strlen(text)}, after = {rewrite->text, rewrite->length};
    static const char *const words[] = {"ONE", "TWO", "THREE", "FOUR", "FIVE"};
    for (size_t i = 0; i < GYRE_COUNT(words); i++) {
        size_t old = strstr(text, words[i]) - text, found;
        size_t new = strstr(rewrite->text, words[i]) - rewrite->text;
        gyre_position position = gyre_lines_position(&gyre_malloc, &after, new);
        assert_int_equal(position.line, gyre_lines_position(&gyre_malloc, &before, old).line);
        assert_true(gyre_lines_offset(&gyre_malloc, &after, position, &found));
        assert_int_equal(gyre_rewrite_original_offset(rewrite, found), old);
    }
    gyre_lines_free(&gyre_malloc, &before);
    gyre_lines_free(&gyre_malloc, &after);
    gyre_release(&gyre_malloc, rewrite);
}

static void a_loop_in_a_string_is_only_a_doubt(void **state) {
    gyre_rewrite *rewrite = rewrite_with("'for await (x of y);'", for_await, 1);
    assert_int_equal(rewrite->change_count, 0);
    assert_int_equal(rewrite->doubt_count, 1);
    assert_int_equal(rewrite->doubts[0], 1);
    gyre_release(&gyre_malloc, rewrite);
}

static size_t find_nothing(const char *text, size_t length, size_t from) {
    return length;
}

static void open_call(gyre_editor *editor, TSNode node) {
    if (gyre_node_is(node, "call_expression"))
        gyre_edit_insert(editor, ts_node_start_byte(node), "<");
    if (gyre_node_is(node, "comment")) gyre_edit_replace(editor, gyre_node_span(node), "#");
}

static void close_call(gyre_editor *editor, TSNode node) {
    if (gyre_node_is(node, "call_expression"))
        gyre_edit_insert(editor, gyre_edit_token_end(editor), ">");
}

static void edits_of_two_passes_nest(void **state) {
    static const gyre_pass calls = {find_nothing, open_call, close_call};
    const gyre_pass *const both[] = {&calls, &gyre_for_await_pass};
    gyre_rewrite *rewrite = rewrite_with("/* a\nb */for await (x of f()()) g()", both, 2);
    assert_memory_equal(rewrite->text, "#\nfor(", 6);
    assert_non_null(strstr(rewrite->text, "( <<f()>()>))))continue"));
    assert_non_null(strstr(rewrite->text, "<g()>;continue"));
    gyre_release(&gyre_malloc, rewrite);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scan_finds_each_spelling),
        cmocka_unit_test(words_keep_their_lines_and_map_back),
        cmocka_unit_test(a_loop_in_a_string_is_only_a_doubt),
        cmocka_unit_test(edits_of_two_passes_nest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
