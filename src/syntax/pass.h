/* What a pass of the rewriter is, and what it can do. */
#ifndef GYRE_SYNTAX_PASS_H
#define GYRE_SYNTAX_PASS_H

#include "syntax/rewrite.h"

#include <tree_sitter/api.h>

typedef struct gyre_editor gyre_editor;

/* All passes see the same tree of the original text, tokens included, in one walk. */
struct gyre_pass {
    /* The first offset at or after `from` that may need a change, or `length`. It errs towards
     * finding too much. Each such offset that the pass does not settle becomes a doubt. */
    size_t (*find)(const char *text, size_t length, size_t from);
    void (*enter)(gyre_editor *editor, TSNode node);
    void (*leave)(gyre_editor *editor, TSNode node);
};

/* Edits must not overlap, and their text must be static and hold no newline. Edits at one offset
 * appear in the order they were made, so text opened on entering and closed on leaving nests. */
void gyre_edit_insert(gyre_editor *editor, uint32_t offset, const char *text);
/* `format` holds one %u. */
void gyre_edit_insert_number(gyre_editor *editor, uint32_t offset, const char *format,
                             uint32_t number);
/* The newlines of the replaced text are kept, after the new text. */
void gyre_edit_replace(gyre_editor *editor, gyre_span span, const char *text);
void gyre_edit_replace_with_node(gyre_editor *editor, gyre_span span, TSNode node);
/* Says that an offset which `find` may report has been dealt with. */
void gyre_edit_settle(gyre_editor *editor, uint32_t offset);

/* The pass that is being called, which may be the start of a larger structure. */
const gyre_pass *gyre_edit_pass(const gyre_editor *editor);
/* Of the node being visited: 1 is its parent. A null node past the root. */
TSNode gyre_edit_ancestor(const gyre_editor *editor, size_t generation);
/* On leaving a node, the end of its last token. A node's own end may lie past a comment. */
uint32_t gyre_edit_token_end(const gyre_editor *editor);
/* Whether the node's first word is exactly this. */
bool gyre_edit_starts_with(const gyre_editor *editor, TSNode node, const char *word);
bool gyre_edit_same_text(const gyre_editor *editor, TSNode first, TSNode second);

bool gyre_node_is(TSNode node, const char *type); /* False for a null node. */

static inline gyre_span gyre_node_span(TSNode node) {
    return (gyre_span){ts_node_start_byte(node), ts_node_end_byte(node)};
}

#endif
