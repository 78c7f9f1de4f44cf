/* The user. Each press and release comes after the one before it, and has no order against
 * anything else. An action waits until its element is there. */
#include "dom/css/layout.h"
#include "dom/css/style.h"
#include "dom/input/focus.h"
#include "dom/tree/shadows.h"
#include "js/inspect/inspect.h"
#include "web/idl/missing.h"

#include <ctype.h>
#include <stdlib.h>

#define USUAL_PAUSE (50 * GYRE_MS)
#define USUAL_PRESS GYRE_MS

typedef struct {
    size_t action, typed;
    gyre_node *pressed; /* Counted. */
    size_t key_length;
    gyre_node *hovered;      /* Counted. */
    bool saw_target;         /* It was not hidden when it was pressed. */
    bool skips_mouse_events; /* A listener has canceled `pointerdown`. */
    bool clicks_on_release;  /* The space bar is down on a button. */
} user;

static void free_user(JSContext *ctx, void *state) {
    gyre_web_release(((user *)state)->pressed);
    gyre_web_release(((user *)state)->hovered);
}

static user *user_of(const gyre_page *page) {
    static const gyre_js_state_type type = {sizeof(user), NULL, free_user};
    return gyre_js_state(page->ctx, &type);
}

static const gyre_action *action_of(const gyre_page *page) {
    size_t index = user_of(page)->action;
    return index < page->host->action_count ? &page->host->actions[index] : NULL;
}

bool gyre_has_actions_left(const gyre_page *page) {
    return action_of(page);
}

static void fail(gyre_page *page, const char *problem) {
    static const char *const options[] = {"click", "type", "scroll"};
    JSContext *ctx = page->ctx;
    const gyre_action *action = action_of(page);
    GYRE_TEXT(message);
    gyre_text_format(&message, "--%s '%s': %s", options[action->kind], action->selector, problem);
    gyre_js_record_failure(ctx, message.bytes, message.bytes);
    user_of(page)->action = page->host->action_count;
}

/* The first match under `root`; failing that, the first in a shadow tree there. */
static bool select_deeply(JSContext *ctx, gyre_node *root, const char *selector,
                          gyre_node **found) {
    *found = NULL;
    for (gyre_node *each = root; each && !*found;
         each = root->document->forest->has_shadows ? gyre_following_deeply(each, root) : NULL)
        if ((each == root || gyre_is_shadow_root(each)) && !gyre_select(ctx, each, selector, found))
            return false;
    return true;
}

/* `HOST >>> PART` looks in the shadow tree of a host. False with an exception pending. */
static bool select_target(gyre_page *page, const char *selector, gyre_node **found) {
    JSContext *ctx = page->ctx;
    gyre_node *root = &gyre_window_document(ctx)->node;
    GYRE_TEXT(host);
    for (const char *end; (end = strstr(selector, ">>>")); selector = end + strlen(">>>")) {
        gyre_text_assign(&host, selector, (size_t)(end - selector));
        if (!select_deeply(ctx, root, host.bytes, found)) return false;
        root = *found ? (*found)->shadow : NULL;
        *found = NULL;
        if (!root) return true;
    }
    return select_deeply(ctx, root, selector, found);
}

/* False if the action cannot go ahead now. */
static bool find_target(gyre_page *page, gyre_node **target) {
    const gyre_action *action = action_of(page);
    *target = NULL;
    if (!action || !action->selector) return action;
    if (!select_target(page, action->selector, target)) {
        JS_FreeValue(page->ctx, JS_GetException(page->ctx));
        fail(page, "that is not a selector that gyre knows");
    } else if (!*target) {
        page->action_waits = true;
    }
    return *target;
}

static void wait_for(gyre_page *page, const gyre_job_type *step, gyre_time usual) {
    gyre_loop_start_io(gyre_js_loop(page->ctx), GYRE_SOURCE_USER_INTERACTION, usual,
                       gyre_job(page, step, NULL), NULL);
}

static void wait_for_release(gyre_page *page, const gyre_job_type *step) {
    gyre_loop_await_paint(gyre_js_loop(page->ctx));
    wait_for(page, step, USUAL_PRESS);
}

static void advance(gyre_page *page) {
    user *self = user_of(page);
    const gyre_action *action = action_of(page);
    if (action->kind == GYRE_CLICK || action->kind == GYRE_TYPE)
        gyre_loop_await_paint(gyre_js_loop(page->ctx));
    gyre_web_release(self->pressed);
    self->pressed = NULL;
    self->typed += self->key_length;
    if (action->kind != GYRE_TYPE || !action->text[self->typed])
        *self = (user){self->action + 1, .hovered = self->hovered};
    gyre_start_actions(page);
}

/* The mouse */

static bool fire_mouse(gyre_node *target, const char *type, bool down) {
    JSContext *ctx = gyre_realm_of_node(target);
    bool is_pointer = *type != 'm';
    gyre_event *event = gyre_new_ui_event(
        ctx, is_pointer ? &gyre_idl_PointerEvent : &gyre_idl_MouseEvent, type, GYRE_USER_EVENT);
    event->fields[GYRE_UIEvent_detail] = JS_NewInt32(ctx, *type != 'p');
    event->fields[GYRE_UIEvent_which] = JS_NewInt32(ctx, 1);
    event->fields[GYRE_MouseEvent_buttons] = JS_NewInt32(ctx, down);
    if (is_pointer) {
        event->fields[GYRE_PointerEvent_pointerId] = JS_NewInt32(ctx, 1);
        event->fields[GYRE_PointerEvent_isPrimary] = JS_NewBool(ctx, *type == 'p');
        event->fields[GYRE_PointerEvent_pointerType] = JS_NewString(ctx, "mouse");
    }
    return gyre_target_fire(&target->target, event);
}

static void fire_move(gyre_node *target, const char *device, const char *what, gyre_node *related) {
    JSContext *ctx = gyre_realm_of_node(target);
    GYRE_TEXT(type);
    gyre_text_format(&type, "%s%s", device, what);
    if (!gyre_is_heard(target, type.bytes)) return;
    gyre_event *event =
        gyre_new_ui_event(ctx, *device == 'p' ? &gyre_idl_PointerEvent : &gyre_idl_MouseEvent,
                          type.bytes, gyre_is_one_of(what, "enter leave") ? 0 : GYRE_USER_EVENT);
    event->fields[GYRE_MouseEvent_relatedTarget] = gyre_web_wrap(related);
    gyre_target_fire(&target->target, event);
}

/* Adds `node` and its ancestors, up to the first that holds `other`. */
static void add_crossed(gyre_nodes *crossed, gyre_node *node, const gyre_node *other) {
    for (; node; node = gyre_flat_parent(node)) {
        for (const gyre_node *each = other; each; each = gyre_flat_parent(each))
            if (each == node) return;
        gyre_nodes_add(crossed, node);
    }
}

/* UI Events, #events-mouseevent-event-order. The pointer jumps from one target to the next. */
static void move_pointer(user *self, gyre_node *target) {
    static const char *const devices[] = {"pointer", "mouse"};
    if (self->hovered == target) return;
    GYRE_OWNED gyre_node *former = self->hovered;
    gyre_node *old = former && former->connected ? former : NULL;
    self->hovered = gyre_web_hold(target);
    gyre_nodes left = {0}, entered = {0};
    add_crossed(&left, old, target);
    add_crossed(&entered, target, old);
    for (size_t i = 0; i < GYRE_COUNT(devices); i++) {
        if (old) fire_move(old, devices[i], "out", target);
        GYRE_EACH (gyre_node *, each, &left) fire_move(*each, devices[i], "leave", target);
        fire_move(target, devices[i], "over", old);
        for (size_t depth = entered.count; depth--;)
            fire_move(entered.items[depth], devices[i], "enter", old);
    }
    for (size_t i = 0; i < GYRE_COUNT(devices); i++) fire_move(target, devices[i], "move", NULL);
    gyre_nodes_free(&left);
    gyre_nodes_free(&entered);
}

static bool is_in_disabled_control(const gyre_node *node) {
    while (node && !gyre_is_any(node, "button input select textarea"))
        node = gyre_flat_parent(node);
    return node && gyre_is_disabled(node);
}

static bool may_ignore_pointer(const gyre_node *node) {
    for (; node && node->kind; node = gyre_flat_parent(node)) {
        gyre_span value = gyre_find_declaration(node, "pointer-events").value;
        if (value.length) return strncasecmp(value.bytes, "auto", value.length) != 0;
    }
    return false;
}

static void release_button(gyre_page *page, gyre_node *unused) {
    const user *self = user_of(page);
    gyre_node *target = self->pressed, *root = &page->document->node;
    bool is_gone = !target->connected || (self->saw_target && gyre_is_hidden(target));
    if (is_gone &&
        (target->connected || gyre_is_heard(root, "pointerup") || gyre_is_heard(root, "mouseup")))
        gyre_js_sample(page->ctx, "what is under the pointer once its target has gone");
    if (!is_gone) fire_mouse(target, "pointerup", false);
    if (!is_gone && target->connected && !is_in_disabled_control(target)) {
        if (!self->skips_mouse_events) fire_mouse(target, "mouseup", false);
        if (target->connected) fire_mouse(target, "click", false);
    }
    advance(page);
}

static void press_button(gyre_page *page, gyre_node *target) {
    static const char *const early[] = {"pointerdown",  "mousedown",   "focus",     "focusin",
                                        "blur",         "focusout",    "change",    "pointerover",
                                        "pointerenter", "pointermove", "mouseover", "mouseenter",
                                        "mousemove"};
    GYRE_JOB(release_job, "click", release_button);
    gyre_node *focused = page->document->focused;
    bool heard = false; /* If not, nothing can tell that the press and the release are two tasks. */
    for (size_t i = 0; i < GYRE_COUNT(early); i++)
        heard = heard || gyre_is_heard(target, early[i]) ||
                (focused && gyre_is_heard(focused, early[i]));
    user *self = user_of(page);
    self->saw_target = !gyre_is_hidden(target);
    move_pointer(self, target);
    if (!self->saw_target || !target->connected || may_ignore_pointer(target))
        gyre_js_sample(page->ctx, "a click on an element that the pointer may not reach");
    self->skips_mouse_events = !fire_mouse(target, "pointerdown", true);
    bool is_disabled = is_in_disabled_control(target);
    if (is_disabled && page->document->focused)
        gyre_js_sample(page->ctx, "whether a click on a disabled control takes the focus away");
    if (!self->skips_mouse_events && (is_disabled || fire_mouse(target, "mousedown", true))) {
        while (target && !gyre_is_focusable(target)) target = gyre_flat_parent(target);
        gyre_move_focus(page->document, target);
    }
    if (heard)
        wait_for_release(page, &release_job);
    else
        release_button(page, NULL);
}

/* The keyboard */

static gyre_node *key_target(gyre_page *page) {
    gyre_node *pressed = user_of(page)->pressed, *body = gyre_body_of(page->document);
    if (page->document->focused) return page->document->focused;
    return pressed->connected || !body ? pressed : body;
}

static bool fire_key(gyre_page *page, const char *type) {
    JSContext *ctx = page->ctx;
    const user *self = user_of(page);
    const char *text = action_of(page)->text + self->typed;
    int byte = (unsigned char)*text;
    const char *name = byte == '\n' ? "Enter" : byte == '\b' ? "Backspace" : NULL;
    bool is_press = gyre_same(type, "keypress");
    int number = byte == '\n' ? '\r' : is_press ? byte : toupper(byte);
    GYRE_TEXT(code);
    if (isalnum(byte)) gyre_text_format(&code, isdigit(byte) ? "Digit%c" : "Key%c", toupper(byte));
    gyre_text_add_string(&code, name ? name : byte == ' ' ? "Space" : "");
    gyre_event *event = gyre_new_ui_event(ctx, &gyre_idl_KeyboardEvent, type, GYRE_USER_EVENT);
    event->fields[GYRE_KeyboardEvent_key] =
        name ? JS_NewString(ctx, name) : JS_NewStringLen(ctx, text, self->key_length);
    event->fields[GYRE_KeyboardEvent_code] = gyre_text_value(ctx, &code);
    event->fields[GYRE_UIEvent_which] = event->fields[GYRE_KeyboardEvent_keyCode] =
        JS_NewInt32(ctx, number);
    event->fields[GYRE_KeyboardEvent_charCode] = JS_NewInt32(ctx, is_press ? number : 0);
    return gyre_target_fire(&key_target(page)->target, event);
}

static bool fire_input(gyre_node *field, const char *type, unsigned flags, gyre_span key) {
    JSContext *ctx = gyre_realm_of_node(field);
    gyre_event *event = gyre_event_new(ctx, &gyre_idl_InputEvent, type, flags);
    const char *kind = *key.bytes == '\n'   ? "insertLineBreak"
                       : *key.bytes == '\b' ? "deleteContentBackward"
                                            : NULL;
    if (!kind) event->fields[GYRE_InputEvent_data] = JS_NewStringLen(ctx, key.bytes, key.length);
    event->fields[GYRE_InputEvent_inputType] = JS_NewString(ctx, kind ? kind : "insertText");
    return gyre_target_fire(&field->target, event);
}

/* Whether Enter, or else the space bar, clicks it. */
static bool is_clicked_by_key(gyre_node *element, bool is_enter) {
    const char *type = gyre_control_type(element);
    return gyre_is_summary(element) || gyre_is_one_of(type, "submit image reset button") ||
           (is_enter ? gyre_is(element, "a") && gyre_attribute_value(element, "href")
                     : gyre_same(type, "checkbox") ||
                           (gyre_same(type, "radio") && !gyre_is_checked(element)));
}

/* A key replaces a selection of the whole value. Otherwise the caret is at the end. */
static bool is_all_selected(gyre_control *control, const gyre_text *value) {
    const uint32_t *range = control->selection;
    size_t end = gyre_js_text_units(gyre_text_string(value), value->length);
    bool is_all = end && !range[0] && range[1] == end;
    if (!is_all && range[1] && range[0] < end)
        gyre_js_sample(gyre_realm_of_node(&control->node), "typing where script has put the caret");
    return is_all;
}

static void edit(gyre_node *field, gyre_span key) {
    JSContext *ctx = gyre_realm_of_node(field);
    gyre_control *control = (gyre_control *)field;
    bool is_editable = gyre_takes_text(field) && !gyre_attribute_value(field, "readonly");
    if (is_editable && !fire_input(field, "beforeinput", GYRE_USER_EVENT, key)) return;
    if (*key.bytes == '\n' && gyre_is(field, "input")) {
        gyre_commit_edit(field);
        gyre_submit_implicitly(field);
        return;
    }
    if (!is_editable) return;
    if (gyre_same(gyre_control_type(field), "number") && !strchr("0123456789.-\b", *key.bytes))
        gyre_js_sample(ctx, "a letter in a number field, which Chromium drops");
    GYRE_TEXT(value);
    if (control->has_value)
        gyre_text_add(&value, gyre_text_string(&control->value), control->value.length);
    else
        gyre_add_value(&value, field);
    bool replaces = is_all_selected(control, &value);
    if (replaces) gyre_text_truncate(&value, 0);
    size_t end = value.length;
    if (*key.bytes != '\b') {
        gyre_text_add(&value, key.bytes, key.length);
        const char *longest = gyre_attribute_value(field, "maxlength");
        if (longest && isdigit((unsigned char)*longest) &&
            gyre_js_text_units(value.bytes, value.length) > strtoul(longest, NULL, 10))
            return;
    } else if (!replaces) {
        if (!end) return;
        while (--end && (value.bytes[end] & 0xc0) == 0x80) continue;
        gyre_text_truncate(&value, end);
    }
    gyre_begin_edit(field);
    gyre_set_value(field, value.bytes, value.length);
    control->selection[0] = control->selection[1]; /* Even if the value is as it was. */
    fire_input(field, "input", GYRE_EVENT_BUBBLES | GYRE_EVENT_COMPOSED, key);
}

static void release_key(gyre_page *page, gyre_node *unused) {
    user *self = user_of(page);
    if (fire_key(page, "keyup") && self->clicks_on_release &&
        self->pressed == page->document->focused)
        gyre_click(self->pressed, true);
    advance(page);
}

static void choose(gyre_page *page, gyre_node *select) {
    if (!gyre_choose_option(select, action_of(page)->text, true)) {
        fail(page, "it has no such option");
        return;
    }
    gyre_fire(&select->target, "input", GYRE_EVENT_BUBBLES | GYRE_EVENT_COMPOSED);
    gyre_fire(&select->target, "change", GYRE_EVENT_BUBBLES);
    user_of(page)->key_length = strlen(action_of(page)->text);
    advance(page);
}

static void press_key(gyre_page *page, gyre_node *target) {
    GYRE_JOB(release_job, "key release", release_key);
    user *self = user_of(page);
    const char *text = action_of(page)->text + self->typed;
    if (!self->typed && gyre_is_focusable(target)) gyre_move_focus(page->document, target);
    if (gyre_is(target, "select")) {
        choose(page, target);
        return;
    }
    if (gyre_attribute_value(target, "contenteditable"))
        gyre_js_note_missing(page->ctx, "Editing a contenteditable element",
                             "it gets only key events");
    self->key_length = GYRE_MAX(gyre_utf8_length(text, strlen(text)), 1);
    self->clicks_on_release = false;
    bool is_present_model = !gyre_loop_is_model_1(gyre_js_loop(page->ctx));
    if (fire_key(page, "keydown") && (*text == '\b' || fire_key(page, "keypress"))) {
        GYRE_OWNED gyre_node *field = gyre_web_hold(page->document->focused);
        self->clicks_on_release =
            is_present_model && *text == ' ' && field == target && is_clicked_by_key(field, false);
        if (is_present_model && field && *text == '\n' && is_clicked_by_key(field, true))
            gyre_click(field, true);
        else if (field)
            edit(field, (gyre_span){text, self->key_length});
    }
    if (self->clicks_on_release || gyre_is_heard(target, "keyup") ||
        (is_present_model && gyre_is_heard(key_target(page), "keyup")))
        wait_for_release(page, &release_job);
    else
        advance(page);
}

/* Taking turns */

static void act(gyre_page *page, gyre_node *unused) {
    const gyre_action *action = action_of(page);
    gyre_node *target;
    if (!find_target(page, &target)) return;
    user_of(page)->pressed = gyre_web_hold(target);
    switch (action->kind) {
    case GYRE_CLICK: press_button(page, target); return;
    case GYRE_TYPE: press_key(page, target); return;
    case GYRE_RESIZE: gyre_resize_viewport(page, action->x, action->y); break;
    case GYRE_SCROLL:
        gyre_js_sample(page->ctx, "geometry");
        gyre_lay_out(page, false);
        gyre_scroll(page, target, action->x, action->y);
        break;
    }
    advance(page);
}

void gyre_start_actions(gyre_page *page) {
    static const gyre_job_type jobs[] = {{{"click", gyre_run_job, gyre_drop_job}, act},
                                         {{"key press", gyre_run_job, gyre_drop_job}, act},
                                         {{"scroll", gyre_run_job, gyre_drop_job}, act},
                                         {{"resize", gyre_run_job, gyre_drop_job}, act}};
    gyre_node *target;
    if (!page->host->action_count || !find_target(page, &target)) return;
    const gyre_action *action = action_of(page);
    gyre_loop *loop = gyre_js_loop(page->ctx);
    if (!action->at || user_of(page)->typed) {
        wait_for(page, &jobs[action->kind], USUAL_PAUSE);
        return;
    }
    gyre_timer timer = {gyre_loop_new_timer_group(loop), GYRE_SOURCE_USER_INTERACTION,
                        GYRE_MAX(action->at - gyre_loop_now(loop) + GYRE_MS - 1, 0) / GYRE_MS};
    gyre_loop_start_timer(loop, timer, gyre_job(page, &jobs[action->kind], NULL), NULL);
}

static void look(gyre_page *page, gyre_node *unused) {
    gyre_start_actions(page);
}

void gyre_look_for_action_target(gyre_page *page) {
    GYRE_JOB(look_job, "search for an element", look);
    page->action_waits = false;
    gyre_loop_after_checkpoint(gyre_js_loop(page->ctx), gyre_job(page, &look_job, NULL));
}

void gyre_dom_finish(JSContext *ctx) {
    gyre_page *page = gyre_page_of(ctx);
    if (page->action_waits && action_of(page)) fail(page, "no element ever matched");
}
