#include "syntax/outline.h"

#include "base/map.h"
#include "base/text.h"
#include "syntax/lines.h"
#include "syntax/parser.h"
#include "syntax/pass.h"

#include <string.h>

const TSLanguage *tree_sitter_javascript(void);

static gyre_allocator *const scratch = &gyre_malloc_or_exit;

/* Where each word first stands, be it in code, a string or a comment. */
static gyre_map index_words(const char *text, size_t length) {
    gyre_map firsts = {0};
    for (const char *at = text; at < text + length; at++) {
        const char *word = at;
        while (gyre_is_name_byte(*at)) at++;
        uint64_t key = gyre_hash(0, word, (size_t)(at - word));
        if (at > word && !gyre_map_get(&firsts, key))
            gyre_map_set(scratch, &firsts, key, (void *)word);
    }
    return firsts;
}

static uint32_t first_mention(const gyre_map *firsts, const char *text, TSNode name) {
    if (!gyre_node_is(name, "identifier")) return 0; /* A pattern. */
    gyre_span span = gyre_node_span(name);
    const char *first =
        gyre_map_get(firsts, gyre_hash(0, text + span.start, span.end - span.start));
    return first ? (uint32_t)(first - text) : 0;
}

static TSNode name_of(TSNode node) {
    return ts_node_child_by_field_name(node, "name", strlen("name"));
}

/* The earliest offset that depends on the statement's staying in the outer scope. */
static uint32_t reach_of(const gyre_map *firsts, const char *text, TSNode statement) {
    if (gyre_node_is(statement, "expression_statement") || ts_node_is_extra(statement) ||
        gyre_node_is(statement, "empty_statement"))
        return UINT32_MAX;
    if (gyre_node_is(statement, "import_statement") || gyre_node_is(statement, "export_statement"))
        return 0;
    if (!strstr(ts_node_type(statement), "_declaration")) { /* It may hold a hoisted `var`. */
        gyre_span span = gyre_node_span(statement);
        bool may_declare = memmem(text + span.start, span.end - span.start, "var", 3) ||
                           memmem(text + span.start, span.end - span.start, "function", 8);
        return may_declare ? 0 : UINT32_MAX;
    }
    if (!ts_node_is_null(name_of(statement)))
        return first_mention(firsts, text, name_of(statement));
    uint32_t reach = UINT32_MAX;
    TSTreeCursor cursor = ts_tree_cursor_new(statement);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        if (gyre_node_is(child, "variable_declarator"))
            reach = GYRE_MIN(reach, first_mention(firsts, text, name_of(child)));
    }
    ts_tree_cursor_delete(&cursor);
    return reach;
}

static bool is_directive(TSNode statement) {
    return gyre_node_is(statement, "expression_statement") &&
           gyre_node_is(ts_node_child(statement, 0), "string");
}

static void list_statements(gyre_outline *out, const char *text, size_t length, TSNode scope) {
    gyre_map firsts = index_words(text, length);
    GYRE_VECTOR(uint32_t) reaches = {0};
    bool in_prologue = true;
    TSTreeCursor cursor = ts_tree_cursor_new(scope);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        if (!ts_node_is_named(node) || ts_node_is_extra(node) ||
            gyre_node_is(node, "hash_bang_line"))
            continue;
        gyre_span span = gyre_node_span(node);
        in_prologue &= is_directive(node);
        out->is_strict |= in_prologue && !strncmp(text + span.start + 1, "use strict", 10) &&
                          text[span.start + 11] == text[span.start];
        GYRE_PUSH(scratch, &out->statements,
                  (gyre_statement){span, strstr(ts_node_type(node), "function_declaration")});
        GYRE_PUSH(scratch, &reaches, reach_of(&firsts, text, node));
    }
    uint32_t reach = gyre_map_get(&firsts, gyre_hash(0, "eval", 4)) ? 0 : UINT32_MAX;
    for (size_t i = reaches.count; i-- > 1;) {
        reach = GYRE_MIN(reach, reaches.items[i]);
        out->statements.items[i].may_start_nest = reach >= out->statements.items[i].span.start;
    }
    ts_tree_cursor_delete(&cursor);
    GYRE_VECTOR_FREE(scratch, &reaches);
    gyre_map_free(scratch, &firsts);
}

gyre_outline gyre_outline_of(const char *text, size_t length, bool is_wrapped) {
    gyre_outline outline = {0};
    TSTree *tree = gyre_parse(tree_sitter_javascript(), text, length, NULL);
    if (!tree) return outline;
    TSNode scope = ts_tree_root_node(tree);
    bool is_understood = !ts_node_has_error(scope);
    if (is_wrapped) {
        uint32_t brace = (uint32_t)strcspn(text, "{");
        scope = ts_node_named_descendant_for_byte_range(scope, brace, brace + 1);
    }
    if (is_understood) list_statements(&outline, text, length, scope);
    ts_tree_delete(tree);
    return outline;
}
