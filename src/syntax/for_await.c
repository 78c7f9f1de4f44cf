/* The engine closes the iterator of a `for await` without awaiting, and even after its last value.
 * So `LABELS for await (BINDING of SOURCE) BODY` becomes, on the same lines:
 *
 *     for (const loop = helper(); !loop.begun; ) try {
 *         LABELS for (;;) {
 *             switch (loop.enter()) {
 *             case true: BINDING = loop.held;
 *             default:
 *                 if (!loop.inBody) {
 *                     if (loop.take(await (loop.begun ? loop.ask() : loop.begin(SOURCE))))
 * continue; break;
 *                 }
 *                 BODY; continue;
 *             }
 *             break;
 *         }
 *     } catch (error) { close, ignoring errors; throw error } finally { close }
 *
 * Each value takes two rounds: one to fetch it and one for the body. The switch lets the first skip
 * the binding, so no text has to move, and SOURCE sees the binding uninitialized, as it must. */
#include "base/text.h"
#include "syntax/lines.h"
#include "syntax/pass.h"

#include <string.h>

#define LOOP "$gyre$state"
#define ERROR "$gyre$error"

static const char before_loop[] = "for(const " LOOP "=" GYRE_LOOP_HELPER "();!" LOOP ".begun;)try{";
static const char before_binding[] = "(;;){switch(" LOOP ".enter()){case true:";
static const char assignment[] = "=" LOOP ".held";
static const char before_source[] = ";default:if(!" LOOP ".inBody){if(" LOOP ".take(await(" LOOP
                                    ".begun?" LOOP ".ask():" LOOP ".begin(";
static const char after_source[] = "))))continue;break}";
static const char after_body[] = ";continue}break}";
/* ECMAScript, #sec-asynciteratorclose */
static const char after_loop[] =
    "}catch(" ERROR "){try{if(" LOOP ".close())await " LOOP ".held}catch{}throw " ERROR "}"
    "finally{if(" LOOP ".close())" LOOP ".closed(await " LOOP ".held)}";

/* Comments are not read through, which could take quadratic time: any comment counts as `await`. */
static size_t find(const char *text, size_t length, size_t from) {
    const char *end = text + length;
    for (const char *word = text + from; (word = memmem(word, end - word, "for", 3)); word++) {
        if (word > text && !(word[-1] & 0x80) && gyre_is_name_byte(word[-1])) continue;
        const char *next = word + 3;
        while (next < end && ((unsigned char)*next <= ' ' || *next & 0x80)) next++;
        if (gyre_starts_with(next, "await")
                ? next > word + 3
                : gyre_starts_with(next, "/*") || gyre_starts_with(next, "//") ||
                      gyre_starts_with(next, "<!--") || gyre_starts_with(next, "-->"))
            return word - text;
    }
    return length;
}

typedef struct {
    TSNode await, open, of, close;
} loop_tokens;

static loop_tokens tokens_of(TSNode loop) {
    loop_tokens tokens = {0};
    TSTreeCursor cursor = ts_tree_cursor_new(loop);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        if (gyre_node_is(child, "await")) tokens.await = child;
        if (gyre_node_is(child, "of")) tokens.of = child;
        if (gyre_node_is(child, "(")) tokens.open = child;
        if (gyre_node_is(child, ")")) tokens.close = child;
    }
    ts_tree_cursor_delete(&cursor);
    return tokens;
}

static bool is_sound_for_await(TSNode node, loop_tokens *tokens) {
    if (!gyre_node_is(node, "for_in_statement") || ts_node_has_error(node)) return false;
    *tokens = tokens_of(node);
    return !ts_node_is_null(tokens->await) && !ts_node_is_null(tokens->of);
}

static bool is_other_use_of_for(gyre_editor *editor, TSNode node) {
    if (gyre_node_is(node, "property_identifier"))
        return gyre_edit_starts_with(editor, node, "for");
    if (gyre_node_is(node, "for_statement")) return !ts_node_has_error(node);
    return gyre_node_is(node, "for_in_statement") && !ts_node_has_error(node) &&
           ts_node_is_null(tokens_of(node).await);
}

static void enter(gyre_editor *editor, TSNode node) {
    loop_tokens tokens;
    if (!is_sound_for_await(node, &tokens)) {
        if (is_other_use_of_for(editor, node)) gyre_edit_settle(editor, ts_node_start_byte(node));
        return;
    }
    gyre_edit_settle(editor, ts_node_start_byte(node));
    TSNode statement = node;
    for (size_t up = 1; gyre_node_is(gyre_edit_ancestor(editor, up), "labeled_statement"); up++)
        statement = gyre_edit_ancestor(editor, up);
    gyre_edit_insert(editor, ts_node_start_byte(statement), before_loop);
    gyre_edit_replace(editor, gyre_node_span(tokens.await), "");
    gyre_edit_replace(editor, gyre_node_span(tokens.open), before_binding);

    /* An assignment to an object pattern needs parentheses, and a declaration allows none. The
     * grammar takes `let [x]` for a subscript. */
    bool declares =
        !ts_node_is_null(ts_node_child_by_field_name(node, "kind", 4)) ||
        gyre_edit_starts_with(editor, ts_node_child_by_field_name(node, "left", 4), "let");
    if (!declares) gyre_edit_insert(editor, ts_node_end_byte(tokens.open), "(");
    gyre_edit_replace(editor, gyre_node_span(tokens.of), assignment);
    if (!declares) gyre_edit_insert(editor, ts_node_end_byte(tokens.of), ")");
    gyre_edit_insert(editor, ts_node_end_byte(tokens.of), before_source);
}

static void leave(gyre_editor *editor, TSNode node) {
    loop_tokens tokens;
    if (!is_sound_for_await(node, &tokens)) return;
    gyre_edit_replace(editor, gyre_node_span(tokens.close), after_source);
    gyre_edit_insert(editor, gyre_edit_token_end(editor), after_body);
    gyre_edit_insert(editor, gyre_edit_token_end(editor), after_loop);
}

const gyre_pass gyre_for_await_pass = {find, enter, leave};
