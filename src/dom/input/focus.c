/* HTML, #focus, and #fire-a-click-event. Each document has its own focus. */
#include "dom/input/focus.h"
#include "dom/css/layout.h"
#include "dom/css/style.h"
#include "dom/tree/shadows.h"
#include "web/scheduling/rendering.h"

#include <ctype.h>

bool gyre_is_summary(const gyre_node *element) {
    if (!gyre_is(element, "summary") || !gyre_is(element->parent, "details")) return false;
    const gyre_node *first = element->parent->first;
    while (!gyre_is(first, "summary")) first = first->next;
    return first == element;
}

static bool is_folded_away(const gyre_node *element) {
    return gyre_is(element->parent, "details") && !gyre_attribute_value(element->parent, "open") &&
           !gyre_is_summary(element);
}

static bool says(gyre_span value, const char *word) {
    return value.length == strlen(word) && !strncasecmp(value.bytes, word, value.length);
}

/* By the nearest inline style that says, though a sheet may overrule that. */
static bool is_invisible(gyre_node *element) {
    for (; element->kind; element = gyre_flat_parent(element)) {
        gyre_span value = gyre_find_declaration(element, "visibility").value;
        if (says(value, "visible") || says(value, "initial")) return false;
        if (!says(value, "hidden") && !says(value, "collapse")) continue;
        const gyre_page *page = gyre_page_showing(element);
        if (!page || !page->sheets_set_visibility) return true;
        gyre_js_sample(page->ctx, "an element that a style hides and a style sheet may show");
        return false;
    }
    return false;
}

bool gyre_is_hidden(gyre_node *element) {
    for (gyre_node *each = element; each->kind; each = gyre_flat_parent(each))
        if (gyre_hides_itself(each) || gyre_attribute_value(each, "inert") ||
            is_folded_away(each) || (each->parent->shadow && !each->assigned_slot))
            return true;
    return is_invisible(element);
}

bool gyre_is_focusable(gyre_node *element) {
    if (!element->kind || !gyre_page_showing(element) || gyre_is_disabled(element) ||
        gyre_same(gyre_control_type(element), "hidden"))
        return false;
    const char *index = gyre_attribute_value(element, "tabindex"),
               *editable = gyre_attribute_value(element, "contenteditable");
    if (!gyre_is_any(element, "input button select textarea iframe") && !gyre_is_summary(element) &&
        !(gyre_is(element, "a") && gyre_attribute_value(element, "href")) &&
        !(index && isdigit((unsigned char)index[strspn(index, " +-")])) &&
        !(editable && !gyre_same_ignoring_case(editable, "false")))
        return false;
    if (element->shadow && ((gyre_shadow_root *)element->shadow)->delegates_focus) return false;
    return !gyre_is_hidden(element);
}

bool gyre_is_heard(gyre_node *node, const char *type) {
    gyre_target *window = gyre_global_target(gyre_realm_of_node(node));
    while (node && !gyre_target_has_listener(&node->target, type))
        node = node->assigned_slot ? node->assigned_slot : gyre_parent_or_host(node);
    return node || gyre_target_has_listener(window, type);
}

static bool would_hear_blur(gyre_node *element) {
    return gyre_is_heard(element, "blur") || gyre_is_heard(element, "focusout") ||
           (gyre_takes_text(element) && ((gyre_control *)element)->edited &&
            gyre_is_heard(element, "change"));
}

void gyre_blur_before_removal(gyre_node *node, bool only_children) {
    gyre_document *document = node->document;
    gyre_node *focused = node->connected ? document->focused : NULL, *above = focused;
    while (above && above != node) above = gyre_parent_or_host(above);
    if (!above || (only_children && focused == node) || !would_hear_blur(focused)) return;
    if (gyre_loop_departs(gyre_js_loop(gyre_realm_of_node(node)), GYRE_DEPARTURE_BLUR_ON_REMOVAL))
        gyre_move_focus(document, NULL);
    else
        document->focused = NULL;
}

/* #focus-fixup-rule, which fires nothing. */
void gyre_lose_focus(gyre_node *element) {
    element->document->focused = NULL;
    if (would_hear_blur(element))
        gyre_js_sample(gyre_realm_of_node(element),
                       "the silent loss of focus, for which Chromium fires blur");
}

/* #flush-autofocus-candidates */
static void flush_autofocus(JSContext *ctx, gyre_time *frame_time) {
    gyre_page *page = gyre_page_of(ctx);
    gyre_document *document = gyre_window_document(ctx);
    GYRE_EACH_DESCENDANT (each, &document->node) {
        if (!each->kind || !gyre_attribute_value(each, "autofocus") || !gyre_is_focusable(each))
            continue;
        page->autofocus = GYRE_AUTOFOCUS_DONE;
        if (!document->focused) gyre_move_focus(document, each);
        return;
    }
}

static void fix_up_focus(JSContext *ctx, gyre_time *frame_time) {
    gyre_node *focused = gyre_window_document(ctx)->focused;
    if (focused && !gyre_is_focusable(focused)) gyre_lose_focus(focused);
}

void gyre_request_focus_steps(gyre_page *page) {
    if (page->autofocus == GYRE_AUTOFOCUS_WANTED)
        gyre_web_request_render_step(page->ctx, GYRE_RENDER_AUTOFOCUS, flush_autofocus);
    if (page->document && page->document->focused && !gyre_is_focusable(page->document->focused))
        gyre_web_request_render_step(page->ctx, GYRE_RENDER_FOCUS_FIXUP, fix_up_focus);
}

static uint64_t hash_of_value(gyre_node *element) {
    JSContext *ctx = gyre_realm_of_node(element);
    GYRE_TEXT(value);
    gyre_add_value(&value, element);
    return gyre_hash(0, gyre_text_string(&value), value.length);
}

void gyre_begin_edit(gyre_node *element) {
    gyre_control *control = (gyre_control *)element;
    if (!control->edited) control->unedited = hash_of_value(element);
    control->edited = true;
}

void gyre_commit_edit(gyre_node *element) {
    if (!gyre_takes_text(element) || !((gyre_control *)element)->edited) return;
    ((gyre_control *)element)->edited = false;
    if (hash_of_value(element) != ((gyre_control *)element)->unedited)
        gyre_fire(&element->target, "change", GYRE_EVENT_BUBBLES);
}

static void fire_focus(gyre_node *element, const char *type, unsigned flags, gyre_node *related) {
    gyre_event *event = gyre_new_ui_event(gyre_realm_of_node(element), &gyre_idl_FocusEvent, type,
                                          flags | GYRE_EVENT_COMPOSED);
    event->fields[GYRE_FocusEvent_relatedTarget] = gyre_web_wrap(related);
    gyre_target_fire(&element->target, event);
}

/* #focus-update-steps. A listener that moves the focus itself has the last word. */
void gyre_move_focus(gyre_document *document, gyre_node *element) {
    GYRE_OWNED gyre_node *old = gyre_web_hold(document->focused);
    GYRE_OWNED gyre_node *held = gyre_web_hold(element);
    if (element && (gyre_is(element, "iframe") || (document->page && document->page->parent)))
        gyre_js_sample(gyre_realm_of_node(element), "the focus as it passes between frames");
    if (old == element) return;
    document->focused = NULL;
    if (old) {
        gyre_commit_edit(old);
        fire_focus(old, "blur", 0, element);
        fire_focus(old, "focusout", GYRE_EVENT_BUBBLES, element);
    }
    if (!element || document->focused || !element->connected || element->document != document)
        return;
    if (old && !gyre_is_focusable(element))
        gyre_js_sample(gyre_realm_of_node(element),
                       "the focus on an element that a blur listener disabled or hid");
    document->focused = element;
    fire_focus(element, "focus", 0, old);
    if (document->focused == element) fire_focus(element, "focusin", GYRE_EVENT_BUBBLES, old);
}

/* #get-the-focusable-area. NULL if there is none. */
static gyre_node *focus_delegate(gyre_node *element) {
    gyre_node *root = element->shadow, *first = NULL;
    if (!root || !((gyre_shadow_root *)root)->delegates_focus)
        return gyre_is_focusable(element) ? element : NULL;
    if (gyre_contains_deeply(root, element->document->focused)) return element->document->focused;
    GYRE_EACH_DEEPLY(each, root) {
        if (!gyre_is_focusable(each)) continue;
        if (gyre_attribute_value(each, "autofocus")) return each;
        if (!first) first = each;
    }
    return first;
}

static bool may_scroll(const gyre_node *element) {
    const char *style = gyre_attribute_value(element, "style");
    return style && strstr(style, "overflow");
}

JSValue gyre_focus_method(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                          int focuses) {
    JSValueConst options = gyre_js_argument(argc, argv, 0);
    int stays = focuses && JS_IsObject(options)
                    ? gyre_js_boolean_member(ctx, options, "preventScroll")
                    : false;
    if (stays < 0) return JS_EXCEPTION;
    if (focuses && gyre_is(element, "label") && !gyre_is_focusable(element) &&
        gyre_labeled_control(element))
        element = gyre_labeled_control(element); /* As browsers do. */
    if (focuses && !gyre_is_focusable(element) && may_scroll(element))
        gyre_js_sample(ctx, "the focus on an element that scrolls");
    if (focuses) element = focus_delegate(element);
    if (focuses ? !element : gyre_focused_within(gyre_root_of(element)) != element)
        return JS_UNDEFINED;
    if (focuses && gyre_page_showing(element)->sheets_may_hide)
        gyre_js_sample(ctx, "the focus on an element that a style sheet may hide");
    if (focuses && !stays && gyre_is_heard(element, "scroll"))
        gyre_js_sample(ctx, "whether focus() scrolls");
    gyre_move_focus(element->document, focuses ? element : NULL);
    return JS_UNDEFINED;
}

void gyre_click(gyre_node *element, bool trusted) {
    if (element->clicking || gyre_is_disabled(element)) return;
    GYRE_OWNED gyre_node *held = gyre_web_hold(element);
    JSContext *ctx = gyre_realm_of_node(element);
    gyre_event *event = gyre_new_ui_event(ctx, &gyre_idl_PointerEvent, "click", GYRE_USER_EVENT);
    event->fields[GYRE_UIEvent_which] = JS_NewInt32(ctx, 1);
    event->fields[GYRE_PointerEvent_pointerId] = JS_NewInt32(ctx, -1);
    if (!trusted) event->flags &= ~GYRE_EVENT_TRUSTED;
    element->clicking = !gyre_is(element, "form"); /* A form has its own use for the flag. */
    gyre_target_fire(&element->target, event);
    element->clicking = false;
}
