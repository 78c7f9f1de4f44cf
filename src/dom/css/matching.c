/* Selectors Level 4, #match-against-element, and DOM, #scope-match-a-selectors-string */
#include "dom/css/selectors.h"
#include "dom/forms/controls.h"
#include "dom/tree/reactions.h"
#include "dom/tree/shadows.h"

typedef struct {
    const gyre_node *scope, *anchor;
    /* The place that :nth-child() last worked out, from which that of a sibling follows. */
    const gyre_selector *counted_for;
    const gyre_node *counted;
    long place;
} search;

/* A failure says how much else is bound to fail, which keeps backtracking linear. */
typedef enum { MATCHES, FAILS_HERE, FAILS_FOR_SIBLINGS, FAILS_FOR_ANCESTORS } result;

static bool matches_list(const gyre_selector *list, gyre_node *element, search *state);

static bool has_value(const gyre_selector *part, const gyre_node *element) {
    const gyre_attribute *attribute = gyre_find_qualified(element, part->name);
    if (!attribute || !part->comparison) return attribute;
    int (*compare)(const char *, const char *, size_t) = part->ignores_case ? strncasecmp : strncmp;
    const char *value = gyre_text_string(&attribute->value), *wanted = part->value;
    size_t length = strlen(wanted), total = attribute->value.length;
    switch (part->comparison) {
    case '=': return length == total && !compare(value, wanted, length);
    case '|': return !compare(value, wanted, length) && (length == total || value[length] == '-');
    case '^': return length && !compare(value, wanted, length);
    case '$': return length && length <= total && !compare(value + total - length, wanted, length);
    case '*': return length && (part->ignores_case ? strcasestr : strstr)(value, wanted);
    default:
        for (gyre_span token; gyre_next_token(&value, &token);)
            if (token.length == length && !compare(token.bytes, wanted, length)) return true;
        return false;
    }
}

static bool same_type(const gyre_node *a, const gyre_node *b) {
    return a->name.local == b->name.local && a->name.ns == b->name.ns;
}

static bool is_outermost(const gyre_node *element, bool last, bool of_type) {
    for (const gyre_node *each = element; (each = last ? each->next : each->previous);)
        if (each->kind && (!of_type || same_type(each, element))) return false;
    return true;
}

static bool is_nth(const gyre_selector *part, gyre_node *element, search *state) {
    if (part->inner && !matches_list(part->inner, element, state)) return false;
    long place = 1;
    for (gyre_node *each = element; (each = part->from_end ? each->next : each->previous);
         place++) {
        if (!each->kind || (part->of_type && !same_type(each, element)) ||
            (part->inner && !matches_list(part->inner, each, state))) {
            place--;
        } else if (each == state->counted && part == state->counted_for) {
            place += state->place;
            break;
        }
    }
    *state = (search){state->scope, state->anchor, part, element, place};
    long distance = place - part->offset;
    return part->step ? distance % part->step == 0 && distance / part->step >= 0 : !distance;
}

static bool has(const gyre_selector *list, gyre_node *element, const search *outer) {
    search state = {outer->scope, element};
    const gyre_node *root = element;
    for (const gyre_selector *each = list; each; each = each->alternative)
        for (const gyre_selector *part = each; part->left; part = part->left)
            if (!part->left->left && strchr("+~", part->combinator)) root = element->parent;
    for (gyre_node *node = element; (node = gyre_following(node, root));)
        if (node->kind && matches_list(list, node, &state)) return true;
    return false;
}

static bool is_empty(const gyre_node *element) {
    GYRE_EACH_CHILD (child, element)
        if (child->kind || (child->type == GYRE_TEXT_NODE && child->data.length)) return false;
    return true;
}

static bool passes(const gyre_selector *part, gyre_node *element, search *state) {
    const gyre_document *document = element->document;
    bool of_type = part->test >= GYRE_IS_FIRST_OF_TYPE;
    switch (part->test) {
    case GYRE_IS_ANY: return true;
    case GYRE_IS_TAG:
        return !(gyre_ignores_case(element) ? strcasecmp : strcmp)(element->name.local, part->name);
    case GYRE_IS_ATTRIBUTE: return has_value(part, element);
    case GYRE_IS_NTH: return is_nth(part, element, state);
    case GYRE_IS_ONE_OF: return matches_list(part->inner, element, state);
    case GYRE_IS_NONE_OF: return !matches_list(part->inner, element, state);
    case GYRE_HAS: return has(part->inner, element, state);
    case GYRE_IS_ANCHOR: return element == state->anchor;
    case GYRE_IS_SCOPE:
        return element == (state->scope->kind ? state->scope : gyre_document_element(document));
    case GYRE_IS_ROOT: return element->parent == &document->node;
    case GYRE_IS_EMPTY: return is_empty(element);
    case GYRE_IS_FIRST_CHILD:
    case GYRE_IS_FIRST_OF_TYPE: return is_outermost(element, false, of_type);
    case GYRE_IS_LAST_CHILD:
    case GYRE_IS_LAST_OF_TYPE: return is_outermost(element, true, of_type);
    case GYRE_IS_ONLY_CHILD:
    case GYRE_IS_ONLY_OF_TYPE:
        return is_outermost(element, false, of_type) && is_outermost(element, true, of_type);
    case GYRE_IS_CHECKED:
        return (gyre_is(element, "option") ||
                gyre_is_one_of(gyre_control_type(element), "checkbox radio")) &&
               gyre_is_checked(element);
    case GYRE_IS_DISABLED: return gyre_is_disabled(element);
    case GYRE_IS_ENABLED:
        return gyre_is_any(element, GYRE_MAY_BE_DISABLED) && !gyre_is_disabled(element);
    case GYRE_IS_REQUIRED:
    case GYRE_IS_OPTIONAL:
        return gyre_is_any(element, "input select textarea") &&
               !gyre_attribute_value(element, "required") == (part->test == GYRE_IS_OPTIONAL);
    case GYRE_IS_FOCUS:
        return document->focused && gyre_focused_within(gyre_root_of(element)) == element;
    case GYRE_IS_FOCUS_WITHIN: return gyre_contains_deeply(element, document->focused);
    case GYRE_IS_LINK:
        return gyre_is_any(element, "a area") && gyre_attribute_value(element, "href");
    case GYRE_IS_TARGET: {
        const char *hash = strchr(document->url.bytes, '#');
        return hash && element->connected &&
               gyre_same(hash + 1, gyre_attribute_value(element, "id"));
    }
    case GYRE_IS_DEFINED: return !element->custom || gyre_is_custom(element);
    case GYRE_IS_OPEN:
        return gyre_is_any(element, "details dialog") && gyre_attribute_value(element, "open");
    default: return false;
    }
}

static result match(const gyre_selector *part, gyre_node *element, search *state) {
    for (;; part = part->left) {
        if (!passes(part, element, state)) return FAILS_HERE;
        if (!part->left) return MATCHES;
        if (part->combinator) break;
    }
    bool upwards = part->combinator == ' ' || part->combinator == '>';
    for (;;) {
        element = upwards ? element->parent : gyre_element_from(element->previous, false);
        if (!element || !element->kind) return upwards ? FAILS_FOR_ANCESTORS : FAILS_FOR_SIBLINGS;
        result found = match(part->left, element, state);
        if (found == MATCHES || found == FAILS_FOR_ANCESTORS || part->combinator == '+')
            return found;
        if (part->combinator == '>' || (part->combinator == '~' && found == FAILS_FOR_SIBLINGS))
            return FAILS_FOR_SIBLINGS;
    }
}

static bool matches_list(const gyre_selector *list, gyre_node *element, search *state) {
    for (; list; list = list->alternative)
        if (match(list, element, state) == MATCHES) return true;
    return false;
}

bool gyre_select(JSContext *ctx, gyre_node *root, const char *text, gyre_node **found) {
    GYRE_ENDS(gyre_free_selectors) gyre_selectors parsed;
    if (!gyre_parse_selectors(ctx, text, &parsed)) return false;
    const gyre_selector *only = parsed.list;
    search state = {root};
    if (!only->left && !only->alternative && only->comparison == '=' && !only->ignores_case &&
        gyre_same(only->name, "id") && *only->value) {
        *found = gyre_element_by_id(root, only->value);
        return true;
    }
    for (*found = root->first; *found; *found = gyre_following(*found, root))
        if ((*found)->kind && matches_list(parsed.list, *found, &state)) break;
    return true;
}

JSValue gyre_query(JSContext *ctx, gyre_node *node, int argc, JSValueConst *argv, int how) {
    GYRE_STRING(text, argv[0]);
    gyre_node *found;
    if (how == GYRE_QUERY_FIRST)
        return gyre_select(ctx, node, text.bytes, &found) ? gyre_wrap_found(node, found)
                                                          : JS_EXCEPTION;
    GYRE_ENDS(gyre_free_selectors) gyre_selectors parsed;
    if (!gyre_parse_selectors(ctx, text.bytes, &parsed)) return JS_EXCEPTION;
    search state = {node};
    if (how == GYRE_QUERY_MATCHES)
        return JS_NewBool(ctx, node->kind && matches_list(parsed.list, node, &state));
    if (how == GYRE_QUERY_CLOSEST) {
        while (node && !(node->kind && matches_list(parsed.list, node, &state)))
            node = node->parent;
        return gyre_web_wrap(node);
    }
    GYRE_NODES(all);
    GYRE_EACH_DESCENDANT (each, node)
        if (each->kind && matches_list(parsed.list, each, &state)) gyre_nodes_add(&all, each);
    return gyre_static_list(ctx, &all);
}
