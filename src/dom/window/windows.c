/* How windows see each other: HTML, #navigating-nested-browsing-contexts-in-the-dom,
 * #named-access-on-the-window-object and #cross-origin-objects */
#include "dom/css/layout.h"
#include "dom/html/elements.h"
#include "web/loading/resource.h"
#include "web/messaging/messages.h"

#include <stdlib.h>

/* Stands for a window of another origin, and follows its frame from one document to the next. */
typedef struct {
    gyre_target target;
    gyre_page *original;
} far_window;

static gyre_page *latest(gyre_page *page) {
    while (page->successor) page = page->successor;
    return page;
}

bool gyre_is_near(JSContext *viewer, const gyre_page *page) {
    return gyre_js_of(viewer) == gyre_js_of(page->ctx);
}

static void free_far_windows(JSContext *ctx, void *state) {
    gyre_map *windows = state;
    for (size_t i = 0; i < windows->capacity; i++) gyre_web_release(windows->slots[i].value);
    gyre_map_free(gyre_js_allocator(ctx), windows);
}

gyre_target *gyre_window_seen_from(JSContext *viewer, gyre_page *page) {
    static const gyre_js_state_type type = {sizeof(gyre_map), NULL, free_far_windows};
    if (gyre_is_near(viewer, page) && !page->is_leaving_origin) {
        page->window_is_held |= viewer != page->ctx;
        return gyre_global_target(page->ctx);
    }
    gyre_map *windows = gyre_js_agent_state(viewer, &type);
    far_window *window = gyre_map_get(windows, (uintptr_t)page->original);
    if (!window) {
        window = gyre_js_create(viewer, &gyre_idl_CrossOriginWindow);
        window->original = page->original;
        gyre_map_set(gyre_js_allocator(viewer), windows, (uintptr_t)page->original, window);
    }
    return &window->target;
}

static gyre_page *page_for(JSContext *ctx, JSValueConst self) {
    const far_window *far = gyre_js_as(ctx, self, &gyre_idl_CrossOriginWindow);
    if (far) gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    if (far) return latest(far->original);
    const gyre_js_object *window = gyre_js_unwrap(ctx, self, &gyre_idl_Window);
    return window ? gyre_page_of(window->ctx) : NULL;
}

enum { SELF, TOP, PARENT, LENGTH, CLOSED, OPENER, FRAME_ELEMENT, DOCUMENT };

static JSValue get(JSContext *ctx, JSValueConst self, int which) {
    gyre_page *page = page_for(ctx, self);
    if (!page) return JS_EXCEPTION;
    gyre_page *other = which == TOP ? page->top : page->parent ? page->parent : page;
    uint32_t count = 0;
    switch (which) {
    case SELF: return JS_DupValue(ctx, self);
    case TOP:
    case PARENT: return gyre_web_wrap(page->closed ? NULL : gyre_window_seen_from(ctx, other));
    case LENGTH:
        GYRE_LIST_EACH (gyre_page, frame, &page->frames, sibling)
            count += !frame->container->in_shadow;
        return JS_NewUint32(ctx, count);
    case CLOSED: return JS_NewBool(ctx, latest(page)->closed);
    case FRAME_ELEMENT: return gyre_web_wrap(gyre_is_near(ctx, other) ? page->container : NULL);
    case DOCUMENT: return gyre_web_wrap(gyre_window_document(page->ctx));
    default: return JS_NULL;
    }
}

static JSValue find_frame(JSContext *viewer, const gyre_page *page, const char *name) {
    char *end;
    long index = *name >= '0' && *name <= '9' ? strtol(name, &end, 10) : -1;
    if (index >= 0 && *end) index = -1;
    GYRE_LIST_EACH (gyre_page, frame, &page->frames, sibling)
        if (!frame->container->in_shadow &&
            (index-- == 0 || gyre_same(gyre_attribute_value(frame->container, "name"), name)))
            return gyre_web_wrap(gyre_window_seen_from(viewer, frame));
    return JS_UNDEFINED;
}

static bool is_named_for_window(const gyre_node *element, const gyre_node *root, const char *name) {
    return gyre_is_named(element, name, GYRE_KNOWN_BY_NAME);
}

static JSValue find_named(JSContext *ctx, const char *name) {
    const gyre_page *page = gyre_page_of(ctx);
    if (!page->document || !*name) return JS_UNDEFINED;
    JSValue frame = find_frame(ctx, page, name);
    if (!JS_IsUndefined(frame)) return frame;
    gyre_node *root = &page->document->node;
    if (gyre_may_have_name(page->document, name) || gyre_may_repeat_id(page->document, name))
        return gyre_one_or_many(root, &gyre_idl_HTMLCollection, is_named_for_window, name);
    gyre_node *found = gyre_element_by_id(root, name);
    return found ? gyre_web_wrap(found) : JS_UNDEFINED;
}

/* Windows of another origin */

static JSValue post_message(JSContext *ctx, const gyre_js_object *window, int argc,
                            JSValueConst *argv) {
    const gyre_page *page = page_for(ctx, window->self);
    return gyre_web_post_to_window(ctx, page->ctx, argc, argv);
}

static JSValue far_frame(void *object, const char *name, size_t length) {
    const far_window *window = object;
    return find_frame(window->target.object.ctx, latest(window->original), name);
}

static JSValue blocked(JSContext *ctx, void *object) {
    return gyre_web_throw(ctx, "SecurityError",
                          "Blocked a frame with origin \"%s\" from accessing a cross-origin frame.",
                          gyre_web_origin(ctx));
}

static JSValue blocked_set(JSContext *ctx, void *object, JSValueConst value) {
    return blocked(ctx, object);
}

static JSValue get_far(JSContext *ctx, const gyre_js_object *window, int which) {
    return get(ctx, window->self, which);
}

static JSValue far_property(void *object, const char *name, size_t length) {
    JSValue frame = far_frame(object, name, length);
    if (!JS_IsUndefined(frame) || gyre_same(name, "then")) return frame;
    return blocked(((gyre_js_object *)object)->ctx, object);
}

GYRE_INTERFACE(CrossOriginWindow,
    .name = "Window", .size = sizeof(far_window), GYRE_SHOWS("closed"),
    .properties = &(const gyre_js_properties){.named = far_property},
    exact(
        window = get_far(SELF),
        self = get_far(SELF),
        frames = get_far(SELF),
        top = get_far(TOP),
        parent = get_far(PARENT),
        length = get_far(LENGTH),
        closed = get_far(CLOSED),
        opener = get_far(OPENER),
        postMessage = post_message,
        location = {blocked, blocked_set}));

/* For src/web */

static void listener_added(gyre_target *window, gyre_name type) {
    JSContext *ctx = window->object.ctx;
    if (gyre_web_name_is(ctx, type, "resize"))
        gyre_screen_of(gyre_page_of(ctx)); /* Its size now. */
    gyre_page_listener_added(window, type);
    gyre_note_unfired(window, type);
}

static gyre_target *seen_from(JSContext *viewer, JSContext *window) {
    return gyre_window_seen_from(viewer, gyre_page_of(window));
}

static JSContext *current(JSContext *window) {
    return latest(gyre_page_of(window))->ctx;
}

static JSValue parse_html(JSContext *ctx, JSValueConst html, const char *url) {
    gyre_document *document = gyre_parse_inert(ctx, html);
    if (!document) return JS_EXCEPTION;
    gyre_text_assign(&document->url, url, strlen(url));
    gyre_base_url_changed(document);
    return document->node.target.object.self;
}

const gyre_window_hooks gyre_page_hooks = {
    listener_added, gyre_compile_handler, find_named, seen_from,
    current,        gyre_form_entries,    parse_html};

GYRE_MEMBERS(windows_globals, Window,
    exact(
        document = get(DOCUMENT),
        top = get(TOP),
        parent = get(PARENT),
        length = get(LENGTH),
        closed = get(CLOSED),
        frameElement = get(FRAME_ELEMENT)));

void gyre_install_window_family(JSContext *ctx) {
    gyre_js_define_globals(ctx, windows_globals, GYRE_COUNT(windows_globals));
}
