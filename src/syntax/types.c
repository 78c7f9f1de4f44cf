#include "syntax/types.h"

#include "base/map.h"
#include "base/text.h"
#include "base/vector.h"
#include "syntax/parser.h"
#include "syntax/pass.h"

#include <ctype.h>
#include <string.h>

const TSLanguage *tree_sitter_typescript(void);

#define EXPORT_ALL_TYPES "export type *"

static gyre_allocator *const scratch = &gyre_malloc_or_exit;

typedef struct {
    const char *text;
    char *erased;
    gyre_type_problem problem;
    GYRE_VECTOR(TSNode) ancestors;
    GYRE_VECTOR(TSNode) imports, exports; /* Their specifiers. */
    bool *is_plain;         /* By symbol: nothing below applies to such a node itself. */
    gyre_map values, types; /* The names that are used as each. */
} eraser;

bool gyre_is_typescript(const char *name) {
    size_t length = strcspn(name, "?#");
    const char *dot = memrchr(name, '.', length);
    if (!dot) return false;
    dot += 1 + (dot[1] && strchr("mcMC", dot[1]));
    return name + length - dot == 2 && strncasecmp(dot, "ts", 2) == 0;
}

/* `list` has a space on either side of each word. */
static bool is_listed(const char *type, const char *list) {
    size_t length = strlen(type);
    for (const char *at = list; length && (at = strstr(at + 1, type));)
        if (at[-1] == ' ' && at[length] == ' ') return true;
    return false;
}

static bool is_in(TSNode node, const char *list) {
    return !ts_node_is_null(node) && is_listed(ts_node_type(node), list);
}

static TSNode field(TSNode node, const char *name) {
    return ts_node_child_by_field_name(node, name, strlen(name));
}

static TSNode ancestor(const eraser *self, size_t generation) {
    size_t count = self->ancestors.count;
    return self->ancestors.items && generation <= count ? self->ancestors.items[count - generation]
                                                        : (TSNode){0};
}

static TSNode child_in(TSNode node, const char *list) {
    for (uint32_t i = 0, count = ts_node_child_count(node); i < count; i++)
        if (is_in(ts_node_child(node, i), list)) return ts_node_child(node, i);
    return (TSNode){0};
}

static bool has_child(TSNode node, const char *list) {
    return !ts_node_is_null(child_in(node, list));
}

/* Each character becomes a space of as many bytes, and as many columns. */
static void blank(eraser *self, uint32_t start, uint32_t end) {
    static const char *const spaces[] = {" ", " ", "\u00a0", "\u2003", "\u00a0\u00a0"};
    for (size_t at = start, size; at < end; at += size) {
        size = GYRE_MAX(gyre_utf8_length(self->text + at, end - at), 1);
        if (self->text[at] != '\n') memcpy(self->erased + at, spaces[size], size);
    }
}

static void blank_node(eraser *self, TSNode node) {
    blank(self, ts_node_start_byte(node), ts_node_end_byte(node));
}

/* The semicolon keeps what stands before and after from running together. */
static void blank_statement(eraser *self, TSNode node) {
    blank_node(self, node);
    self->erased[ts_node_start_byte(node)] = ';';
}

static void blank_list_item(eraser *self, TSNode node) {
    blank_node(self, node);
    do node = ts_node_next_sibling(node);
    while (gyre_node_is(node, "comment"));
    if (gyre_node_is(node, ",")) blank_node(self, node);
}

static void refuse(eraser *self, TSNode node, const char *feature) {
    if (!self->problem.line)
        self->problem = (gyre_type_problem){ts_node_start_point(node).row + 1, feature};
}

static uint64_t key_of(const eraser *self, TSNode name) {
    gyre_span span = gyre_node_span(name);
    return gyre_hash(0, self->text + span.start, span.end - span.start);
}

/* Whether a statement leaves nothing behind at run time. */
static bool is_only_types(TSNode node, int depth) {
    if (ts_node_is_null(node) || depth > 64) return false;
    if (is_in(node, " interface_declaration type_alias_declaration ambient_declaration "
                    "function_signature "))
        return true;
    if (is_in(node, " import_statement export_statement "))
        return has_child(node, " type ") || is_only_types(field(node, "declaration"), depth + 1);
    if (gyre_node_is(node, "expression_statement"))
        return is_only_types(ts_node_child(node, 0), depth + 1);
    if (!is_in(node, " internal_module module ") || !ts_node_is_named(node)) return false;
    TSNode body = field(node, "body");
    for (uint32_t i = 0; !ts_node_is_null(body) && i < ts_node_named_child_count(body); i++) {
        TSNode inner = ts_node_named_child(body, i);
        if (!ts_node_is_extra(inner) && !is_only_types(inner, depth + 1)) return false;
    }
    return true;
}

static void note_type_name(eraser *self, TSNode statement) {
    if (gyre_node_is(statement, "expression_statement")) statement = ts_node_child(statement, 0);
    if (gyre_node_is(statement, "function_signature")) return;
    TSNode name = field(statement, "name");
    if (!ts_node_is_null(name)) gyre_map_set(scratch, &self->types, key_of(self, name), self);
}

static const char *unerasable(const eraser *self, TSNode node) {
    if (!ts_node_is_named(node)) return NULL;
    if (gyre_node_is(node, "enum_declaration")) return "enum";
    if (is_in(node, " internal_module module ")) return "namespace with values";
    if (is_in(node, " import_alias import_require_clause ")) return "`import =`";
    if (gyre_node_is(node, "export_statement") && has_child(node, " = ")) return "`export =`";
    if (gyre_node_is(node, "decorator")) return "decorator";
    if (gyre_node_is(node, "type_assertion")) return "`<T>value` assertion";
    if (is_in(node, " required_parameter optional_parameter ") &&
        has_child(node, " accessibility_modifier override_modifier readonly "))
        return "parameter property";
    return NULL;
}

static bool spans_lines(const eraser *self, uint32_t start, uint32_t end) {
    return memchr(self->text + start, '\n', end - start);
}

/* No line may end before an arrow, nor after `async` or `return`: the parentheses move. */
static void keep_arrow_together(eraser *self, TSNode arrow, TSNode erased) {
    TSNode parameters = field(arrow, "parameters");
    gyre_span own = gyre_node_span(erased), list = gyre_node_span(parameters);
    if (own.start < list.start && spans_lines(self, own.start, list.start)) {
        self->erased[list.start] = ' ';
        self->erased[own.start] = '(';
    } else if (own.start >= list.end && spans_lines(self, list.end, own.end) &&
               self->erased[own.end - 1] == ' ') {
        self->erased[list.end - 1] = ' ';
        self->erased[own.end - 1] = ')';
    }
}

/* `a as T`, then a line that starts with a bracket, is two statements. */
static void erase_assertion(eraser *self, TSNode keyword, TSNode expression) {
    uint32_t start = ts_node_start_byte(keyword), end = ts_node_end_byte(expression);
    blank(self, start, end);
    size_t next = end + strspn(self->text + end, " \t\r\n");
    if (self->text[next] && strchr("([`", self->text[next])) self->erased[start] = ';';
    const char *after = self->text + next;
    bool may_bind_tighter =
        *after && strchr("*/%+-", *after) && !(*after == '/' && strchr("/*", after[1]));
    if (may_bind_tighter && gyre_node_is(ts_node_child(expression, 0), "binary_expression"))
        refuse(self, keyword, "assertion between two operators");
}

/* The grammar reads tag<T>`text` as two comparisons. */
static void erase_arguments_of_tag(eraser *self, TSNode comparison) {
    TSNode closing = field(comparison, "operator"), left = field(comparison, "left");
    if (gyre_node_is(closing, ">") && gyre_node_is(left, "binary_expression") &&
        gyre_node_is(field(left, "operator"), "<") &&
        self->text[ts_node_start_byte(field(comparison, "right"))] == '`')
        blank(self, ts_node_start_byte(field(left, "operator")), ts_node_end_byte(closing));
}

static bool is_marker(TSNode node, TSNode parent) {
    if (ts_node_is_named(node))
        return is_in(node, " type_annotation type_parameters type_arguments implements_clause "
                           "type_predicate_annotation asserts_annotation accessibility_modifier "
                           "override_modifier ");
    return is_in(node, " ? ! readonly abstract ") &&
           is_in(parent, " optional_parameter public_field_definition method_definition "
                         "variable_declarator non_null_expression abstract_class_declaration ");
}

static bool is_only_a_signature(TSNode node) {
    return is_in(node, " method_signature abstract_method_signature index_signature ") ||
           (gyre_node_is(node, "public_field_definition") && has_child(node, " declare abstract "));
}

static bool is_type_in_list(TSNode node) {
    if (gyre_node_is(node, "required_parameter"))
        return gyre_node_is(field(node, "pattern"), "this");
    return is_in(node, " import_specifier export_specifier ") && has_child(node, " type ");
}

/* Returns whether the node's children need a visit. */
static bool visit(eraser *self, TSNode node) {
    TSNode parent = ancestor(self, 1);
    uint32_t start = ts_node_start_byte(node);
    const char *feature;
    if (ts_node_is_error(node) || ts_node_is_missing(node)) {
        refuse(self, node, NULL);
    } else if (self->erased[start] != self->text[start] && self->text[start] != '(') {
        /* It went with something before it. */
    } else if (self->is_plain[ts_node_symbol(node)]) {
        return true;
    } else if (is_in(node, " identifier shorthand_property_identifier ")) {
        if (!is_in(parent, " import_specifier import_clause namespace_import export_specifier "))
            gyre_map_set(scratch, &self->values, key_of(self, node), self);
        else if (gyre_node_is(parent, "import_clause"))
            GYRE_PUSH(scratch, &self->imports, node);
    } else if (is_only_types(node, 0) || is_only_a_signature(node)) {
        if (!is_only_a_signature(node)) note_type_name(self, node);
        blank_statement(self, node);
    } else if (gyre_node_is(node, "export_statement") &&
               strncmp(self->text + start, EXPORT_ALL_TYPES, strlen(EXPORT_ALL_TYPES)) == 0) {
        blank_statement(self, node);
    } else if ((feature = unerasable(self, node))) {
        refuse(self, node, feature);
    } else if (is_marker(node, parent)) {
        blank_node(self, node);
        if (gyre_node_is(parent, "arrow_function")) keep_arrow_together(self, parent, node);
        if (gyre_node_is(ancestor(self, 2), "class_body") && start == ts_node_start_byte(parent))
            self->erased[start] = ';';
    } else if (is_in(node, " as satisfies ") &&
               is_in(parent, " as_expression satisfies_expression ")) {
        erase_assertion(self, node, parent);
    } else if (is_type_in_list(node)) {
        blank_list_item(self, node);
    } else {
        if (gyre_node_is(node, "import_specifier")) GYRE_PUSH(scratch, &self->imports, node);
        if (gyre_node_is(node, "export_specifier")) GYRE_PUSH(scratch, &self->exports, node);
        if (gyre_node_is(node, "binary_expression")) erase_arguments_of_tag(self, node);
        return true;
    }
    return false;
}

/* The commonest kinds of node, which the comparisons of names in `visit` would only pass over. */
static bool *find_plain_symbols(const TSLanguage *language) {
    static const char names[] =
        " ( ) { } [ ] , ; . = + - * => : const let return function if number string "
        "string_fragment "
        "\" ' property_identifier member_expression call_expression arguments statement_block "
        "formal_parameters lexical_declaration variable_declarator return_statement if_statement "
        "function_expression arrow_function object pair array parenthesized_expression this "
        "assignment_expression comment ";
    uint32_t count = ts_language_symbol_count(language);
    bool *is_plain = gyre_allocate(scratch, count);
    for (uint32_t symbol = 0; symbol < count; symbol++)
        is_plain[symbol] = is_listed(ts_language_symbol_name(language, (TSSymbol)symbol), names);
    return is_plain;
}

static void walk(eraser *self, TSTreeCursor *cursor) {
    enum { USUAL_DEPTH = 64 };
    gyre_vector_grow(scratch, &self->ancestors.items, &self->ancestors.capacity, USUAL_DEPTH,
                     sizeof(TSNode));
    while (!self->problem.line) {
        TSNode node = ts_tree_cursor_current_node(cursor);
        if (visit(self, node) && ts_tree_cursor_goto_first_child(cursor)) {
            GYRE_PUSH(scratch, &self->ancestors, node);
            continue;
        }
        for (; !ts_tree_cursor_goto_next_sibling(cursor); self->ancestors.count--)
            if (!ts_tree_cursor_goto_parent(cursor)) return;
    }
}

/* As TypeScript does by default, drops names that only ever stand for types. The modules that they
 * came from still load. */
static void erase_type_names(eraser *self) {
    GYRE_EACH (TSNode, specifier, &self->exports) {
        uint64_t key = key_of(self, field(*specifier, "name"));
        if (gyre_map_get(&self->types, key) && !gyre_map_get(&self->values, key))
            blank_list_item(self, *specifier);
        else
            gyre_map_set(scratch, &self->values, key, self);
    }
    GYRE_EACH (TSNode, import, &self->imports) {
        bool is_default = gyre_node_is(*import, "identifier");
        TSNode name =
            is_default ? *import : ts_node_child(*import, ts_node_child_count(*import) - 1);
        if (gyre_map_get(&self->values, key_of(self, name))) continue;
        TSNode clause = ts_node_parent(*import);
        if (is_default && ts_node_child_count(clause) == 1)
            blank_node(self, child_in(ts_node_parent(clause), " from "));
        blank_list_item(self, *import);
    }
}

/* It takes `using` for a keyword even where that is a name, and lacks `export type *`. */
static void hide_from_grammar(char *text) {
    for (char *at = text; (at = strstr(at, "using"));) *at = 'U';
    for (char *at = text; (at = strstr(at, EXPORT_ALL_TYPES));)
        memset(at + strlen("export "), ' ', strlen("type"));
    /* It misreads type arguments after import('a').B, and those that start as in f<<T>() => T>. */
    for (char *at = text; (at = strstr(at, "import(")); at++) {
        size_t length = strcspn(at, ")\n");
        if (at[length] == ')' && at[length + 1] == '.' && strchr("'\"", at[length - 1]) &&
            at[length - 1] == at[strlen("import(")])
            memset(at, '_', length + 1);
    }
    for (char *at = text; (at = strstr(at, "<<")); at++) {
        size_t length = strcspn(at + 2, "<>()=;'\"`/\n");
        if (isupper((unsigned char)at[2]) && !strncmp(at + 2 + length, ">(", 2))
            memset(at + 1, ' ', length + 2);
    }
}

gyre_type_problem gyre_erase_types(const char *text, size_t length, char *erased) {
    eraser self = {text, erased};
    hide_from_grammar(erased);
    size_t understood;
    TSTree *tree = gyre_parse(tree_sitter_typescript(), erased, length, &understood);
    memcpy(erased, text, length);
    if (!tree) {
        gyre_type_problem lost = {1};
        while (understood) lost.line += text[--understood] == '\n';
        return lost;
    }
    TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
    self.is_plain = find_plain_symbols(tree_sitter_typescript());
    walk(&self, &cursor);
    gyre_release(scratch, self.is_plain);
    if (!self.problem.line) erase_type_names(&self);
    GYRE_VECTOR_FREE(scratch, &self.ancestors);
    GYRE_VECTOR_FREE(scratch, &self.imports);
    GYRE_VECTOR_FREE(scratch, &self.exports);
    gyre_map_free(scratch, &self.values);
    gyre_map_free(scratch, &self.types);
    ts_tree_cursor_delete(&cursor);
    ts_tree_delete(tree);
    return self.problem;
}
