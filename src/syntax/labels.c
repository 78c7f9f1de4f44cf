/* The engine lets `continue` name only the last of a loop's labels, so it is made to. */
#include "syntax/pass.h"

#include <string.h>

static TSNode label_of(TSNode node) {
    return ts_node_child_by_field_name(node, "label", strlen("label"));
}

static TSNode body_of(TSNode node) {
    return ts_node_child_by_field_name(node, "body", strlen("body"));
}

static bool hides_labels(TSNode node) {
    return ts_node_is_null(node) || strstr(ts_node_type(node), "function") ||
           gyre_node_is(node, "class_body") || gyre_node_is(node, "method_definition");
}

static void enter(gyre_editor *editor, TSNode node) {
    if (!gyre_node_is(node, "continue_statement") || ts_node_is_null(label_of(node))) return;
    TSNode wanted = label_of(node), outer;
    for (size_t up = 1; !hides_labels(outer = gyre_edit_ancestor(editor, up)); up++) {
        if (!gyre_node_is(outer, "labeled_statement") ||
            !gyre_edit_same_text(editor, label_of(outer), wanted))
            continue;
        if (!gyre_node_is(body_of(outer), "labeled_statement")) return;
        while (gyre_node_is(body_of(outer), "labeled_statement")) outer = body_of(outer);
        gyre_edit_replace_with_node(editor, gyre_node_span(wanted), label_of(outer));
        return;
    }
}

static void leave(gyre_editor *editor, TSNode node) {}

static size_t find(const char *text, size_t length, size_t from) {
    return length;
}

const gyre_pass gyre_labels_pass = {find, enter, leave};
