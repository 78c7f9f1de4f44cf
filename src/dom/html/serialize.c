/* HTML, #serialising-html-fragments */
#include "dom/html/elements.h"
#include "dom/page/page.h"
#include "dom/tree/reactions.h"
#include "dom/tree/shadows.h"

static void add_escaped(gyre_text *out, const gyre_text *text, bool in_attribute) {
    const char *run = gyre_text_string(text), *end = run + text->length;
    for (const char *at = run; at < end; at++) {
        const char *entity = *at == '&'                         ? "&amp;"
                             : *at == '<'                       ? "&lt;"
                             : *at == '>'                       ? "&gt;"
                             : *at == '"' && in_attribute       ? "&quot;"
                             : *at == '\xc2' && at[1] == '\xa0' ? "&nbsp;"
                                                                : NULL;
        if (!entity) continue;
        gyre_text_add(out, run, (size_t)(at - run));
        gyre_text_add_string(out, entity);
        at += *at == '\xc2';
        run = at + 1;
    }
    gyre_text_add(out, run, (size_t)(end - run));
}

static void add_attribute(gyre_text *out, const char *name, const gyre_text *value) {
    gyre_text_add(out, " ", 1);
    gyre_text_add_string(out, name);
    gyre_text_add(out, "=\"", 2);
    add_escaped(out, value, true);
    gyre_text_add(out, "\"", 1);
}

static void add_state(gyre_text *out, gyre_node *element) {
    if (element->kind != &gyre_input_kind && element->kind != &gyre_textarea_kind &&
        element->kind != &gyre_select_kind)
        return;
    gyre_text value = {out->allocator};
    gyre_add_value(&value, element);
    const char *written = gyre_attribute_value(element, "value");
    if (gyre_is_one_of(gyre_control_type(element), "checkbox radio"))
        gyre_text_add_string(out, gyre_is_checked(element) ? " .checked" : " .unchecked");
    else if (!gyre_same(gyre_text_string(&value), written ? written : ""))
        add_attribute(out, ".value", &value);
    gyre_text_free(&value);
}

static void add_painted_state(gyre_text *out, gyre_node *element) {
    if (element->kind == &gyre_option_kind) {
        if (gyre_option_is_selected(element)) gyre_text_add_string(out, " .selected");
    } else if (element->kind == &gyre_link_kind) {
        int sheet = gyre_sheet_number(element);
        if (sheet >= 0) gyre_text_format(out, " .sheet=\"%d\"", sheet);
    } else if (element->kind != &gyre_select_kind) {
        add_state(out, element);
    }
    if (element->kind == &gyre_input_kind && ((gyre_control *)element)->indeterminate)
        gyre_text_add_string(out, " .indeterminate");
}

gyre_element_syntax gyre_syntax_of(const char *html_name) {
    if (gyre_is_one_of(html_name, "br img input meta link hr area base basefont bgsound col embed "
                                  "frame keygen param source track wbr"))
        return GYRE_VOID_SYNTAX;
    if (gyre_is_one_of(html_name, "script style xmp iframe noembed noframes plaintext"))
        return GYRE_RAW_SYNTAX;
    if (gyre_same(html_name, "noscript")) return GYRE_NOSCRIPT_SYNTAX;
    return gyre_is_one_of(html_name, "pre textarea") ? GYRE_SPACED_SYNTAX : GYRE_USUAL_SYNTAX;
}

static bool is_void(const gyre_node *node) {
    return node->syntax == GYRE_VOID_SYNTAX;
}

static bool is_raw(const gyre_node *parent) {
    return parent && (parent->syntax == GYRE_RAW_SYNTAX ||
                      (parent->syntax == GYRE_NOSCRIPT_SYNTAX && parent->document->page));
}

static inline void add_tag(gyre_text *out, const char *opening, const char *name) {
    gyre_text_add_string(out, opening);
    size_t length = 0;
    while (name[length]) length++;
    char *room = gyre_text_extend(out, length);
    while (*name) *room++ = *name++; /* For so few bytes, a call would cost more. */
}

static const char *tag_of(const gyre_node *element) {
    const char *ns = element->name.ns;
    return ns == gyre_html_ns || ns == gyre_svg_ns || ns == gyre_mathml_ns
               ? element->name.local
               : element->name.qualified;
}

static void add_without_indentation(gyre_text *out, const gyre_text *text) {
    const char *start = gyre_text_string(text), *end = start + text->length;
    gyre_span words = gyre_trim(start, text->length);
    const char *after = words.bytes + words.length;
    if (words.bytes > start && memchr(start, '\n', (size_t)(words.bytes - start)))
        start = words.bytes;
    if (end > after && memchr(after, '\n', (size_t)(end - after))) end = after;
    add_escaped(out, &(gyre_text){.bytes = (char *)start, (size_t)(end - start)}, false);
}

static bool is_left_out(const gyre_node *node, gyre_markup what) {
    if (what == GYRE_AS_PAINTED)
        return node->type == GYRE_COMMENT || node->type == GYRE_INSTRUCTION;
    return what == GYRE_WITH_STATE && node->kind == &gyre_script_kind;
}

static bool is_shown_shadow(const gyre_node *node, gyre_markup what) {
    return what >= GYRE_WITH_STATE && gyre_is_shadow_root(node);
}

static void add_start(gyre_text *out, gyre_node *node, gyre_markup what) {
    const char *data = gyre_text_string(&node->data);
    if (is_left_out(node, what)) return;
    switch (node->type) {
    case GYRE_ELEMENT:
        add_tag(out, "<", tag_of(node));
        if (node->custom && node->custom->is && !gyre_attribute_value(node, "is"))
            add_attribute(
                out, "is",
                &(gyre_text){.bytes = (char *)node->custom->is, strlen(node->custom->is)});
        GYRE_EACH (gyre_attribute, each, &node->attributes)
            add_attribute(out, each->name.qualified, &each->value);
        if (what == GYRE_WITH_STATE) add_state(out, node);
        if (what == GYRE_AS_PAINTED) add_painted_state(out, node);
        gyre_text_add(out, ">", 1);
        break;
    case GYRE_TEXT_NODE:
        if (is_raw(node->parent))
            gyre_text_add(out, data, node->data.length);
        else if (what == GYRE_WITH_STATE && node->parent->syntax != GYRE_SPACED_SYNTAX)
            add_without_indentation(out, &node->data);
        else
            add_escaped(out, &node->data, false);
        break;
    case GYRE_COMMENT: gyre_text_format(out, "<!--%s-->", data); break;
    case GYRE_INSTRUCTION: gyre_text_format(out, "<?%s %s>", node->name.local, data); break;
    case GYRE_DOCTYPE:
        add_tag(out, "<!DOCTYPE ", node->name.local);
        gyre_text_add(out, ">", 1);
        break;
    case GYRE_FRAGMENT:
        if (is_shown_shadow(node, what))
            gyre_text_format(out, "<template shadowrootmode=\"%s\">",
                             ((gyre_shadow_root *)node)->is_closed ? "closed" : "open");
        break;
    default: break;
    }
}

static void add_end(gyre_text *out, gyre_node *node, gyre_markup what) {
    /* Adopted sheets come after all others. */
    const gyre_node *root = node->kind ? node->parent : gyre_is_shadow_root(node) ? node : NULL;
    if (what == GYRE_AS_PAINTED && root && (root == node || root->type == GYRE_DOCUMENT) &&
        root->slots && JS_IsObject(root->slots[GYRE_SLOT_STYLE])) {
        gyre_text css = {out->allocator};
        gyre_add_adopted_css(&css, root);
        gyre_text_add_string(out, "<adopted-sheets");
        add_attribute(out, ".css", &css);
        gyre_text_add_string(out, "></adopted-sheets>");
        gyre_text_free(&css);
    }
    if (is_shown_shadow(node, what)) gyre_text_add_string(out, "</template>");
    if (!node->kind || is_void(node) || is_left_out(node, what)) return;
    add_tag(out, "</", tag_of(node));
    gyre_text_add(out, ">", 1);
}

static gyre_node *first_within(gyre_node *node, gyre_markup what) {
    if (!node->kind) return node->first;
    if (is_left_out(node, what)) return NULL;
    if (node->shadow && is_shown_shadow(node->shadow, what)) return node->shadow;
    if (what == GYRE_AS_PAINTED &&
        gyre_is_any(node, "script template iframe noscript noembed noframes"))
        return NULL;
    const gyre_page *frame = what == GYRE_WITH_STATE ? gyre_frame_page(node) : NULL;
    if (frame && frame->document) return frame->document->node.first;
    gyre_node *content = gyre_template_content(node);
    return content ? content->first : node->first && !is_void(node) ? node->first : NULL;
}

static gyre_node *above(const gyre_node *node, const gyre_node *root) {
    gyre_node *parent = node->parent;
    if (!parent) return node->host;
    if (parent == root || gyre_is_shadow_root(parent)) return parent;
    if (parent->type == GYRE_DOCUMENT) return parent->document->page->container;
    return parent->host ? parent->host : parent;
}

/* A host's children come after its shadow root. */
static gyre_node *next_of(const gyre_node *node) {
    return node->parent ? node->next : node->host->first;
}

void gyre_serialize(gyre_text *out, gyre_node *root, gyre_markup what) {
    for (gyre_node *node = root;; node = next_of(node)) {
        for (gyre_node *inner;; node = inner) {
            if (node != root || what != GYRE_INNER) add_start(out, node, what);
            if (!(inner = first_within(node, what))) break;
        }
        for (;; node = above(node, root)) {
            if (node != root || what != GYRE_INNER) add_end(out, node, what);
            if (node == root) return;
            if (next_of(node)) break;
        }
    }
}
