#include "base/map.h"
#include "base/vector.h"
#include "syntax/lines.h"
#include "syntax/parser.h"
#include "syntax/pass.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const TSLanguage *tree_sitter_javascript(void);

/* The caller's allocator may belong to a world, so it is not used until the tree is gone. */
static gyre_allocator *const scratch = &gyre_malloc_or_exit;

typedef struct {
    gyre_span span;
    const char *text;
    size_t order;
} edit;

struct gyre_editor {
    const char *text;
    size_t length;
    const gyre_pass *const *passes;
    size_t pass_count;
    const gyre_pass *pass;
    GYRE_VECTOR(char *) made_texts;
    GYRE_VECTOR(TSNode) ancestors;
    uint32_t token_end;
    GYRE_VECTOR(edit) edits;
    gyre_map settled;
    GYRE_VECTOR(uint32_t) doubts;
};

void gyre_edit_replace(gyre_editor *editor, gyre_span span, const char *text) {
    GYRE_PUSH(scratch, &editor->edits, (edit){span, text, editor->edits.count});
}

void gyre_edit_insert(gyre_editor *editor, uint32_t offset, const char *text) {
    gyre_edit_replace(editor, (gyre_span){offset, offset}, text);
}

void gyre_edit_insert_number(gyre_editor *editor, uint32_t offset, const char *format,
                             uint32_t number) {
    size_t size = strlen(format) + sizeof "4294967295";
    char *text = gyre_allocate(scratch, size);
    (void)snprintf(text, size, format, number);
    GYRE_PUSH(scratch, &editor->made_texts, text);
    gyre_edit_insert(editor, offset, text);
}

void gyre_edit_replace_with_node(gyre_editor *editor, gyre_span span, TSNode node) {
    gyre_span source = gyre_node_span(node);
    char *text = gyre_copy_text(scratch, editor->text + source.start, source.end - source.start);
    GYRE_PUSH(scratch, &editor->made_texts, text);
    gyre_edit_replace(editor, span, text);
}

const gyre_pass *gyre_edit_pass(const gyre_editor *editor) {
    return editor->pass;
}

void gyre_edit_settle(gyre_editor *editor, uint32_t offset) {
    gyre_map_set(scratch, &editor->settled, offset, editor);
}

TSNode gyre_edit_ancestor(const gyre_editor *editor, size_t generation) {
    size_t count = editor->ancestors.count;
    return generation <= count ? editor->ancestors.items[count - generation] : (TSNode){0};
}

uint32_t gyre_edit_token_end(const gyre_editor *editor) {
    return editor->token_end;
}

bool gyre_edit_starts_with(const gyre_editor *editor, TSNode node, const char *word) {
    const char *text = editor->text + ts_node_start_byte(node);
    size_t length = strlen(word);
    return strncmp(text, word, length) == 0 && !gyre_is_name_byte(text[length]) &&
           text[length] != '\\';
}

bool gyre_edit_same_text(const gyre_editor *editor, TSNode first, TSNode second) {
    gyre_span a = gyre_node_span(first), b = gyre_node_span(second);
    return a.end - a.start == b.end - b.start &&
           memcmp(editor->text + a.start, editor->text + b.start, a.end - a.start) == 0;
}

bool gyre_node_is(TSNode node, const char *type) {
    return !ts_node_is_null(node) && strcmp(ts_node_type(node), type) == 0;
}

static void enter(gyre_editor *editor, TSNode node) {
    for (size_t i = 0; i < editor->pass_count; i++)
        (editor->pass = editor->passes[i])->enter(editor, node);
}

static void leave(gyre_editor *editor, TSNode node) {
    for (size_t i = editor->pass_count; i-- > 0;)
        (editor->pass = editor->passes[i])->leave(editor, node);
}

/* A loop, since input can be nested more deeply than the C stack allows. */
static void walk(gyre_editor *editor, TSTreeCursor *cursor) {
    for (;;) {
        TSNode node = ts_tree_cursor_current_node(cursor);
        enter(editor, node);
        if (ts_tree_cursor_goto_first_child(cursor)) {
            GYRE_PUSH(scratch, &editor->ancestors, node);
            continue;
        }
        gyre_span span = gyre_node_span(node);
        if (span.end > span.start && !ts_node_is_extra(node)) editor->token_end = span.end;
        leave(editor, node);
        while (!ts_tree_cursor_goto_next_sibling(cursor)) {
            if (!editor->ancestors.count) return;
            ts_tree_cursor_goto_parent(cursor);
            leave(editor, editor->ancestors.items[--editor->ancestors.count]);
        }
    }
}

static void run_passes(gyre_editor *editor, const char *parsed) {
    TSTree *tree = gyre_parse(tree_sitter_javascript(), parsed, editor->length, NULL);
    if (!tree) return;
    TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
    walk(editor, &cursor);
    ts_tree_cursor_delete(&cursor);
    ts_tree_delete(tree);
}

static void collect_doubts(gyre_editor *editor, const gyre_pass *pass) {
    for (size_t at = 0; (at = pass->find(editor->text, editor->length, at)) < editor->length; at++)
        if (!gyre_map_get(&editor->settled, at)) GYRE_PUSH(scratch, &editor->doubts, at);
}

static int compare_edits(const void *first, const void *second) {
    const edit *a = first, *b = second;
    if (a->span.start != b->span.start) return a->span.start < b->span.start ? -1 : 1;
    /* What is inserted at the start of a replaced span comes before it. */
    if (a->span.end != b->span.end) return a->span.end < b->span.end ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static size_t apply_edits(const gyre_editor *editor, gyre_change *changes, char *output) {
    char *end = output;
    size_t copied = 0;
    GYRE_EACH (const edit, item, &editor->edits) {
        assert(item->span.start >= copied);
        end = mempcpy(end, editor->text + copied, item->span.start - copied);
        uint32_t start = end - output;
        end = stpcpy(end, item->text);
        for (copied = item->span.start; copied < item->span.end; copied++)
            if (editor->text[copied] == '\n') *end++ = '\n';
        *changes++ = (gyre_change){item->span, {start, end - output}};
    }
    end = mempcpy(end, editor->text + copied, editor->length - copied);
    *end = '\0';
    return end - output;
}

static gyre_rewrite *assemble(gyre_allocator *allocator, const gyre_editor *editor) {
    size_t change_count = editor->edits.count, doubt_count = editor->doubts.count;
    size_t size = sizeof(gyre_rewrite) + change_count * sizeof(gyre_change) +
                  doubt_count * sizeof(uint32_t) + editor->length + 1;
    GYRE_EACH (const edit, item, &editor->edits) size += strlen(item->text);
    gyre_rewrite *rewrite = size < UINT32_MAX ? gyre_allocate(allocator, size) : NULL;
    if (!rewrite) return NULL;
    gyre_change *changes = (gyre_change *)(rewrite + 1);
    uint32_t *doubts = (uint32_t *)(changes + change_count);
    char *text = (char *)(doubts + doubt_count);
    for (size_t i = 0; i < doubt_count; i++) doubts[i] = editor->doubts.items[i];
    size_t length = apply_edits(editor, changes, text);
    *rewrite = (gyre_rewrite){text, length, changes, change_count, doubts, doubt_count};
    return rewrite;
}

bool gyre_rewrite_applies(const char *text, size_t length, const gyre_pass *const *passes,
                          size_t pass_count) {
    for (size_t i = 0; i < pass_count; i++)
        if (passes[i]->find(text, length, 0) < length) return true;
    return false;
}

gyre_rewrite *gyre_rewrite_new(gyre_allocator *allocator, const char *text, size_t length,
                               const gyre_pass *const *passes, size_t pass_count) {
    return gyre_rewrite_hollow(allocator, text, text, length, passes, pass_count);
}

gyre_rewrite *gyre_rewrite_hollow(gyre_allocator *allocator, const char *text, const char *hollow,
                                  size_t length, const gyre_pass *const *passes,
                                  size_t pass_count) {
    gyre_editor editor = {text, length, passes, pass_count};
    run_passes(&editor, hollow);
    for (size_t i = 0; i < pass_count; i++) collect_doubts(&editor, passes[i]);
    if (editor.edits.count)
        qsort(editor.edits.items, editor.edits.count, sizeof(edit), compare_edits);
    gyre_rewrite *rewrite = assemble(allocator, &editor);
    GYRE_EACH (char *, made, &editor.made_texts) gyre_release(scratch, *made);
    GYRE_VECTOR_FREE(scratch, &editor.made_texts);
    GYRE_VECTOR_FREE(scratch, &editor.ancestors);
    GYRE_VECTOR_FREE(scratch, &editor.edits);
    GYRE_VECTOR_FREE(scratch, &editor.doubts);
    gyre_map_free(scratch, &editor.settled);
    return rewrite;
}

size_t gyre_rewrite_original_offset(const gyre_rewrite *rewrite, size_t offset) {
    size_t begun = 0, high = rewrite->change_count;
    while (begun < high) {
        size_t middle = begun + (high - begun) / 2;
        if (rewrite->changes[middle].output.start <= offset)
            begun = middle + 1;
        else
            high = middle;
    }
    if (begun == 0) return offset;
    const gyre_change *last = &rewrite->changes[begun - 1];
    if (offset < last->output.end) return last->input.start;
    return last->input.end + (offset - last->output.end);
}
