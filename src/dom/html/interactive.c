/* Elements other than controls that do something when clicked: a, details and dialog. */
#include "dom/forms/controls.h"
#include "dom/html/elements.h"
#include "dom/page/page.h"
#include "web/idl/missing.h"
#include "web/url/url.h"

/* HTML, #the-a-element */

static const char *const parts[] = {GYRE_URL_PARTS};

static bool add_href(gyre_text *url, gyre_node *link) {
    const char *href = gyre_attribute_value(link, "href");
    return href && gyre_resolve_in(link->document, url, href);
}

static JSValue get_part(JSContext *ctx, gyre_node *link, int part) {
    GYRE_TEXT(url);
    if (!add_href(&url, link))
        return JS_NewString(ctx, gyre_same(parts[part], "protocol") ? ":" : "");
    GYRE_VALUE(href, gyre_text_value(ctx, &url));
    return gyre_web_url_part(ctx, href.value, parts[part]);
}

static JSValue set_part(JSContext *ctx, gyre_node *link, JSValueConst value, int part) {
    GYRE_TEXT(url);
    GYRE_TEXT(changed);
    if (!add_href(&url, link)) return JS_UNDEFINED;
    if (!gyre_change_url(ctx, &changed, url.bytes, parts[part], value)) return JS_EXCEPTION;
    gyre_set_attribute(link, "href", changed.bytes);
    return JS_UNDEFINED;
}

static JSValue to_string(JSContext *ctx, gyre_node *link, int argc, JSValueConst *argv) {
    return gyre_reflected_get(ctx, link, &(gyre_reflection){"href", GYRE_REFLECTS_URL});
}

static void follow(gyre_target *target, gyre_event *event) {
    gyre_node *link = (gyre_node *)target;
    gyre_page *page = link->document->page;
    JSContext *ctx = target->object.ctx;
    const char *window = gyre_attribute_value(link, "target");
    GYRE_TEXT(url);
    if (!page || !add_href(&url, link)) return;
    gyre_page_reveal_stage(page);
    if (!(event->flags & GYRE_EVENT_TRUSTED) && gyre_is_fragment_of(page, url.bytes))
        gyre_js_sample(ctx,
                       "when a link that script clicks is followed, which in Firefox is later");
    if (gyre_attribute_value(link, "download") ||
        (window && *window && !gyre_same(window, "_self"))) {
        gyre_js_note_missing(ctx, "A link to a download or another window", "it is not followed");
    } else if (JS_IsException(gyre_navigate(ctx, page, url.bytes, false))) {
        JS_FreeValue(ctx, JS_GetException(ctx));
        gyre_js_note_missing(ctx, "Following a link to another document", GYRE_NO_NAVIGATION);
    }
}

GYRE_MIXIN(Hyperlink,
    exact(
        href = ReflectURL,
        target, download, rel,
        referrerPolicy = ReflectOneOf(GYRE_REFERRER_POLICIES),
        relList = {gyre_tokens_get(GYRE_SLOT_REL_LIST), gyre_tokens_set(GYRE_SLOT_REL_LIST)},
        origin = get_part(1),
        protocol = {get_part(2), set_part(2)},
        host = {get_part(3), set_part(3)},
        hostname = {get_part(4), set_part(4)},
        port = {get_part(5), set_part(5)},
        pathname = {get_part(6), set_part(6)},
        search = {get_part(7), set_part(7)},
        hash = {get_part(8), set_part(8)},
        toString = to_string));

GYRE_INTERFACE(HTMLAnchorElement,
    GYRE_SHOWS_NOTHING,
    Hyperlink, ping,
    exact(
        hreflang, type, name,
        text = {gyre_text_content_get(false), gyre_text_set}));

GYRE_INTERFACE(HTMLAreaElement, GYRE_SHOWS_NOTHING, Hyperlink, ping, exact(alt, coords, shape));

const gyre_element_kind gyre_area_kind = {&gyre_idl_HTMLAreaElement,
                                          .activation = &(const gyre_activation){NULL, follow}};
const gyre_element_kind gyre_anchor_kind = {&gyre_idl_HTMLAnchorElement,
                                            .activation = &(const gyre_activation){NULL, follow}};

/* HTML, #the-details-element */

typedef struct {
    gyre_node node;
    gyre_task *toggle;
    bool open, was_open;
    bool is_placed; /* Of several that are inserted together, the first stays open. */
} details;

static void fire_toggle(gyre_page *page, gyre_node *element) {
    details *self = (details *)element;
    gyre_event *event = gyre_event_new(page->ctx, &gyre_idl_ToggleEvent, "toggle", 0);
    event->fields[GYRE_ToggleEvent_oldState] =
        JS_NewString(page->ctx, self->was_open ? "open" : "closed");
    event->fields[GYRE_ToggleEvent_newState] =
        JS_NewString(page->ctx, self->open ? "open" : "closed");
    gyre_target_fire(&element->target, event);
}

static void queue_toggle(gyre_node *element, bool open) {
    GYRE_JOB(toggle_job, "toggle event", fire_toggle, offsetof(details, toggle));
    details *self = (details *)element;
    gyre_page *page = element->document->page;
    self->open = open;
    if (!page) return;
    if (self->toggle)
        gyre_task_cancel(self->toggle);
    else
        self->was_open = !self->open;
    gyre_loop_post(gyre_js_loop(page->ctx), GYRE_SOURCE_DOM_MANIPULATION,
                   gyre_job(page, &toggle_job, element), &self->toggle);
}

static bool is_model_1(const gyre_node *element) {
    return gyre_loop_is_model_1(gyre_js_loop(gyre_realm_of_node(element)));
}

/* Another open one of the #details-name-group of an open `element`, or NULL. */
static gyre_node *open_rival(gyre_node *element) {
    const char *name = gyre_attribute_value(element, "name");
    if (!name || !*name || !((details *)element)->open || is_model_1(element)) return NULL;
    gyre_node *root = gyre_root_of(element);
    GYRE_EACH_INCLUSIVE (each, root)
        if (each != element && each->kind == element->kind && ((details *)each)->open &&
            (((details *)each)->is_placed || !each->connected) &&
            gyre_same(gyre_attribute_value(each, "name"), name))
            return each;
    return NULL;
}

static void yield_to_rival(gyre_node *element) {
    ((details *)element)->is_placed = element->connected;
    if (open_rival(element)) gyre_set_attribute(element, "open", NULL);
}

static void details_disconnected(gyre_node *element) {
    ((details *)element)->is_placed = false;
}

static void details_changed(gyre_node *element, const char *name, const char *value) {
    if (gyre_same(name, "name")) yield_to_rival(element);
    if (!gyre_same(name, "open") || ((details *)element)->open == (value != NULL)) return;
    queue_toggle(element, value);
    GYRE_OWNED gyre_node *rival = gyre_web_hold(open_rival(element));
    if (rival) gyre_set_attribute(rival, "open", NULL);
}

static void toggle_parent(gyre_target *summary, gyre_event *event) {
    gyre_node *parent = ((gyre_node *)summary)->parent;
    if (gyre_is_summary((gyre_node *)summary))
        gyre_set_attribute(parent, "open", gyre_attribute_value(parent, "open") ? NULL : "");
}

GYRE_INTERFACE(HTMLDetailsElement, GYRE_SHOWS_NOTHING, .size = sizeof(details), exact(open, name));
const gyre_element_kind gyre_details_kind = {&gyre_idl_HTMLDetailsElement, details_changed,
                                             yield_to_rival, .disconnected = details_disconnected};
const gyre_element_kind gyre_summary_kind = {
    &gyre_idl_HTMLElement, .activation = &(const gyre_activation){NULL, toggle_parent}};

/* HTML, #the-dialog-element. OMITTED: a modal one does not make the rest of the page inert, and
 * closing gives no focus back. */

static JSValue get_result(JSContext *ctx, gyre_node *dialog) {
    JSValueConst result = *gyre_slot_of(dialog, GYRE_SLOT_OWN);
    return JS_IsString(result) ? JS_DupValue(ctx, result) : JS_NewString(ctx, "");
}

static JSValue set_result(JSContext *ctx, gyre_node *dialog, JSValueConst value) {
    JSValue text = JS_ToString(ctx, value);
    if (JS_IsException(text)) return text;
    gyre_js_assign(ctx, gyre_slot_of(dialog, GYRE_SLOT_OWN), text);
    return JS_UNDEFINED;
}

static void fire_close(gyre_page *page, gyre_node *dialog) {
    gyre_fire(&dialog->target, "close", 0);
}

static JSValue show(JSContext *ctx, gyre_node *dialog, int argc, JSValueConst *argv, int opens) {
    if (opens == (gyre_attribute_value(dialog, "open") != NULL)) return JS_UNDEFINED;
    if (!is_model_1(dialog)) queue_toggle(dialog, opens);
    gyre_set_attribute(dialog, "open", opens ? "" : NULL);
    if (opens) {
        gyre_js_sample(ctx, "what a dialog does to the focus and to the rest of the page");
        gyre_node *first = dialog;
        while (first && !gyre_is_focusable(first)) first = gyre_following(first, dialog);
        if (first) gyre_move_focus(dialog->document, first);
        return JS_UNDEFINED;
    }
    GYRE_JOB(close_job, "close event", fire_close);
    gyre_post_job(gyre_page_of(ctx), GYRE_SOURCE_USER_INTERACTION, &close_job, dialog);
    return argc && !JS_IsUndefined(argv[0]) ? set_result(ctx, dialog, argv[0]) : JS_UNDEFINED;
}

GYRE_INTERFACE(HTMLDialogElement,
    GYRE_SHOWS_NOTHING, .size = sizeof(details),
    exact(
        open,
        returnValue = {get_result, set_result},
        show = show(true),
        showModal = show(true),
        close = show(false)));

/* Only its methods toggle it, but in model 1 the attribute did. */
static void dialog_changed(gyre_node *element, const char *name, const char *value) {
    if (is_model_1(element) && gyre_same(name, "open") &&
        ((details *)element)->open != (value != NULL))
        queue_toggle(element, value);
}

const gyre_element_kind gyre_dialog_kind = {&gyre_idl_HTMLDialogElement, dialog_changed};
