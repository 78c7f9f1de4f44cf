#include "syntax/probes.h"

#include <string.h>

#define PROBE "{" GYRE_PROBE_KEY ":%u}"

static bool is_any(TSNode node, const char *const *types) {
    for (; *types; types++)
        if (gyre_node_is(node, *types)) return true;
    return false;
}

static TSNode field(TSNode node, const char *name) {
    return ts_node_child_by_field_name(node, name, (uint32_t)strlen(name));
}

static const char *const functions[] = {"function_declaration", "function_expression",
                                        "generator_function",   "generator_function_declaration",
                                        "arrow_function",       "method_definition",
                                        "class_static_block",   NULL};
static const char *const lists[] = {"program", "statement_block", "switch_case", "switch_default",
                                    NULL};
static const char *const compounds[] = {"if_statement",
                                        "for_statement",
                                        "for_in_statement",
                                        "while_statement",
                                        "switch_statement",
                                        "with_statement",
                                        NULL};
static const char *const simple_statements[] = {
    "expression_statement", "variable_declaration", "lexical_declaration", "class_declaration",
    "return_statement",     "throw_statement",      "break_statement",     "continue_statement",
    "debugger_statement",   "labeled_statement",    "do_statement",        NULL};

/* A probe in front of a directive would make it an ordinary string. */
static bool may_be_directive(TSNode node) {
    return gyre_node_is(node, "expression_statement") &&
           gyre_node_is(ts_node_child(node, 0), "string");
}

static bool runs_code(TSNode node) {
    if (gyre_node_is(node, "export_statement")) {
        TSNode declaration = field(node, "declaration");
        return ts_node_is_null(declaration) ? !ts_node_is_null(field(node, "value"))
                                            : !is_any(declaration, functions);
    }
    return (is_any(node, simple_statements) || is_any(node, compounds)) && !may_be_directive(node);
}

static TSNode body_of(TSNode node) {
    return field(node, gyre_node_is(node, "if_statement") ? "consequence" : "body");
}

/* Whether a statement stands alone under an `if` or a loop, and so needs braces for a probe. */
static bool is_bare_body(TSNode node, TSNode parent) {
    return gyre_node_is(parent, "else_clause") ||
           ((is_any(parent, compounds) || gyre_node_is(parent, "do_statement")) &&
            ts_node_eq(node, body_of(parent)));
}

static bool is_arrow_value(TSNode node, TSNode parent) {
    return gyre_node_is(parent, "arrow_function") && !gyre_node_is(node, "statement_block") &&
           ts_node_eq(node, field(parent, "body"));
}

static void add_probe(gyre_editor *editor, uint32_t offset, const char *format, unsigned kinds,
                      TSNode node) {
    gyre_probe_pass *self = (gyre_probe_pass *)gyre_edit_pass(editor);
    bool has_head = is_any(node, compounds) || gyre_node_is(node, "catch_clause");
    TSNode body = has_head ? body_of(node) : (TSNode){0};
    TSPoint end = ts_node_is_null(body) ? ts_node_end_point(node) : ts_node_start_point(body);
    uint32_t number = self->add(self, kinds, ts_node_start_point(node), end);
    gyre_edit_insert_number(editor, offset, format, GYRE_PROBE_BASE + number);
}

/* The probe goes before the first thing in the body that is no directive. */
static void add_entry(gyre_editor *editor, TSNode body, unsigned kind, TSNode owner) {
    TSTreeCursor cursor = ts_tree_cursor_new(body);
    bool after_directive = false;
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        after_directive |= may_be_directive(child);
        if (ts_node_is_extra(child) || gyre_node_is(child, "{") ||
            gyre_node_is(child, "hash_bang_line") || may_be_directive(child))
            continue;
        add_probe(editor, ts_node_start_byte(child),
                  after_directive ? ";if(" PROBE ");" : "if(" PROBE ");", kind, owner);
        break;
    }
    ts_tree_cursor_delete(&cursor);
}

static void enter(gyre_editor *editor, TSNode node) {
    gyre_probe_pass *self = (gyre_probe_pass *)gyre_edit_pass(editor);
    TSNode parent = gyre_edit_ancestor(editor, 1);
    if (ts_node_is_null(parent)) self->understood = !ts_node_has_error(node);
    if (!self->understood || !ts_node_is_named(node)) return;
    uint32_t start = ts_node_start_byte(node);
    if (ts_node_is_null(parent) ||
        (gyre_node_is(node, "statement_block") && is_any(parent, functions)))
        add_entry(editor, node, GYRE_PROBE_ENTRY, node);
    else if (gyre_node_is(node, "statement_block") && gyre_node_is(parent, "catch_clause"))
        add_entry(editor, node, GYRE_PROBE_CATCH, parent);
    else if (gyre_node_is(node, "statement_block") && gyre_node_is(parent, "finally_clause"))
        add_entry(editor, node, GYRE_PROBE_FINALLY, parent);
    else if (is_arrow_value(node, parent))
        add_probe(editor, start, "(" PROBE ",", GYRE_PROBE_ENTRY | GYRE_PROBE_STATEMENT, node);
    else if (runs_code(node) && is_any(parent, lists))
        add_probe(editor, start, "if(" PROBE ");", GYRE_PROBE_STATEMENT, node);
    else if (runs_code(node) && is_bare_body(node, parent))
        add_probe(editor, start, "{if(" PROBE ");", GYRE_PROBE_STATEMENT, node);
}

static void leave(gyre_editor *editor, TSNode node) {
    if (!((gyre_probe_pass *)gyre_edit_pass(editor))->understood || !ts_node_is_named(node)) return;
    TSNode parent = gyre_edit_ancestor(editor, 1);
    if (is_arrow_value(node, parent))
        gyre_edit_insert(editor, gyre_edit_token_end(editor), ")");
    else if (runs_code(node) && is_bare_body(node, parent))
        gyre_edit_insert(editor, gyre_edit_token_end(editor), "}");
}

/* A probe that is missing changes nothing, so there is nothing to be in doubt about. */
static size_t find(const char *text, size_t length, size_t from) {
    return length;
}

const gyre_pass gyre_probe_pass_functions = {find, enter, leave};
