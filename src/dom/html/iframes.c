/* HTML, #the-iframe-element. A frame of the same origin is a further realm on its parent's loop;
 * one of another origin is an agent with a loop of its own. */
#include "dom/css/layout.h"
#include "dom/html/elements.h"
#include "web/idl/missing.h"
#include "web/loading/charset.h"
#include "web/loading/resource.h"
#include "web/scheduling/timers.h"
#include "web/workers/agents.h"

enum { DEEPEST_FRAME = 32 };

/* What making a window takes, and what a navigation takes beyond its response. */
#define USUAL_TIME_TO_OPEN (3 * GYRE_MS)
#define USUAL_TIME_TO_NAVIGATE (7 * GYRE_MS)

typedef struct {
    gyre_node node;
    gyre_page *page;
    gyre_page *delayed; /* The page whose load event waits for this frame. */
    gyre_task *navigation;
    gyre_text url, html; /* Of that navigation. */
    const char *encoding;
} frame;

gyre_page *gyre_frame_page(const gyre_node *element) {
    return element->kind == &gyre_iframe_kind ? ((const frame *)element)->page : NULL;
}

static void stop_delaying(frame *self) {
    gyre_page *delayed = self->delayed;
    self->delayed = NULL;
    if (delayed) gyre_end_delay(delayed);
}

static void cancel_navigation(frame *self) {
    if (self->navigation) gyre_task_cancel(self->navigation);
    self->navigation = NULL;
}

void gyre_abort_navigation(gyre_page *page) {
    if (page->container) cancel_navigation((frame *)page->container);
}

/* HTML, #destroy-a-document. OMITTED: the events that tell a document of its end. */
static void close_pages(gyre_page *root) {
    for (gyre_page *page = root; page; page = gyre_next_page(page, root)) {
        gyre_target *window = gyre_global_target(page->ctx);
        if (gyre_target_has_listener(window, "unload") ||
            gyre_target_has_listener(window, "pagehide"))
            gyre_js_note_missing(page->ctx, "A frame's unload or pagehide event",
                                 "it is never fired; clean up before removing the frame");
        if (gyre_target_has_listener(window, "visibilitychange") ||
            gyre_target_has_listener(&page->document->node.target, "visibilitychange"))
            gyre_js_note_missing(page->ctx, "The visibilitychange event of a frame that ends",
                                 "it is never fired");
        page->closed = true;
        ((frame *)page->container)->page = NULL;
        page->container = NULL;
        page->document->page = NULL;
        gyre_js_close_realm(page->ctx);
        gyre_web_clear_timers(page->ctx);
        gyre_web_terminate_children(page->ctx);
        gyre_loop_touch_shared_state(gyre_js_loop(page->ctx));
    }
    gyre_list_remove(&root->parent->frames, &root->sibling);
}

static bool sandbox_forbids(const frame *self, const char *allowance) {
    const char *sandbox = gyre_attribute_value(&self->node, "sandbox");
    return sandbox && !gyre_is_one_of(allowance, sandbox);
}

static gyre_page *open_page(frame *self, gyre_page *parent, const char *origin, const char *url) {
    bool near = gyre_same(origin, gyre_web_origin(parent->ctx)) &&
                (!gyre_same(origin, "null") || !strncmp(url, "about:", 6));
    JSContext *ctx =
        gyre_js_new_realm(near ? gyre_js_of(parent->ctx) : gyre_js_new_sibling(parent->ctx, url));
    if (!near) gyre_loop_set_hidden(gyre_js_loop(ctx), parent->host->hidden);
    gyre_loop_spend(gyre_js_loop(parent->ctx), USUAL_TIME_TO_OPEN);
    gyre_js_start_time(ctx);
    gyre_page *page = gyre_new_page(ctx, parent->host, parent, origin, url), *old = self->page;
    gyre_list_insert(&parent->frames, old ? &old->sibling : parent->frames.last, &page->sibling);
    if (old) {
        if (gyre_target_has_listener(gyre_global_target(old->ctx), "beforeunload"))
            gyre_js_note_missing(parent->ctx, "A frame's beforeunload event", "it is never fired");
        page->top->frames_have_history |= !old->is_initial;
        if (old->window_is_held)
            gyre_js_sample(parent->ctx,
                           "a frame's window, which in gyre does not follow it to a new document");
        close_pages(old);
        old->successor = page;
        page->original = old->original;
    }
    page->container = &self->node;
    page->forbids_scripts = parent->forbids_scripts || sandbox_forbids(self, "allow-scripts");
    const char *name = gyre_attribute_value(&self->node, "name");
    if (name) JS_SetPropertyStr(ctx, gyre_js_global(ctx), "name", JS_NewString(ctx, name));
    return self->page = page;
}

/* #iframe-load-event-steps */
static void fire_load(gyre_page *parent, gyre_node *element) {
    frame *self = (frame *)element;
    if (!self->page) return;
    if (gyre_is_near(parent->ctx, self->page) &&
        gyre_target_has_listener(&element->target, "load") &&
        gyre_target_has_listener(gyre_global_target(self->page->ctx), "pageshow"))
        gyre_js_sample(parent->ctx,
                       "a frame's pageshow event, which browsers fire after its element's load");
    gyre_fire(&element->target, "load", 0);
    if (!self->navigation) stop_delaying(self);
}

/* The frame may be another agent's, so its task must not touch the element. */
static void announce_load(void *data) {
    const gyre_page *page = data;
    if (page->closed) return;
    GYRE_OWNED gyre_node *element = gyre_web_hold(page->container);
    fire_load(page->parent, element);
}

void gyre_frame_loaded(gyre_page *page) {
    static const gyre_work_type work = {"frame's load event", announce_load};
    if (!gyre_is_near(page->ctx, page->parent)) gyre_js_wake_other_agent(page->ctx);
    gyre_loop_post(gyre_js_loop(page->parent->ctx), GYRE_SOURCE_DOM_MANIPULATION,
                   (gyre_work){&work, page}, NULL);
}

static void parse_source(gyre_page *page, gyre_node *unused) {
    GYRE_ENDS(gyre_text_free) gyre_text html = page->source;
    page->source = (gyre_text){html.allocator};
    gyre_parse_page(page, gyre_text_string(&html), html.length);
}

static void add_origin(gyre_text *origin, const frame *self, const gyre_page *parent) {
    if (sandbox_forbids(self, "allow-same-origin"))
        gyre_text_add_string(origin, "null");
    else if (!strncmp(self->url.bytes, "about:", 6))
        gyre_text_add_string(origin, gyre_web_origin(parent->ctx));
    else
        gyre_web_add_url_origin(origin, self->url.bytes);
}

static void commit(gyre_page *parent, gyre_node *element) {
    GYRE_JOB(parse_job, "frame's document received", parse_source);
    JSContext *ctx = parent->ctx;
    frame *self = (frame *)element;
    GYRE_TEXT(origin);
    add_origin(&origin, self, parent);
    /* The window of the first, blank document is used again. */
    gyre_page *page = self->page;
    if (!page->is_initial || page->is_leaving_origin || page->frames.first)
        page = open_page(self, parent, origin.bytes, self->url.bytes);
    gyre_page_new_document(page, self->url.bytes);
    page->encoding = self->encoding;
    gyre_text_assign(&page->source, gyre_text_string(&self->html), self->html.length);
    gyre_text_free(&self->html);
    gyre_page_changed(parent);
    if (gyre_is_near(ctx, page)) {
        parse_source(page, NULL);
    } else {
        gyre_js_wake_other_agent(ctx);
        gyre_post_job(page, GYRE_SOURCE_NETWORKING, &parse_job, NULL);
    }
}

static void start_navigation(frame *self, const char *url, const char *html) {
    GYRE_JOB(commit_job, "frame requested", commit, offsetof(frame, navigation));
    gyre_page *parent = self->page->parent;
    JSContext *ctx = parent->ctx;
    gyre_time latency = GYRE_MS;
    cancel_navigation(self);
    self->url.allocator = self->html.allocator = gyre_js_allocator(ctx);
    gyre_text_assign(&self->url, url, strlen(url));
    gyre_text_assign(&self->html, html, strlen(html));
    self->encoding = NULL;
    if (strncmp(url, "about:", 6) != 0) {
        gyre_resource resource = gyre_web_load(ctx, &(gyre_request){url});
        latency = resource.latency;
        if (!gyre_loop_is_model_1(gyre_js_loop(ctx))) latency += USUAL_TIME_TO_NAVIGATE;
        if (!gyre_resource_is_ok(&resource))
            gyre_note_failed_load(ctx, url, resource.error, resource.status);
        if (!resource.error) {
            const char *type = gyre_headers_get(resource.headers, "content-type");
            if (type && (strstr(type, "xml") || strstr(type, "image/")))
                gyre_js_note_missing(ctx, "A frame of XML or an image",
                                     "it is read as text or HTML");
            if (type && !strstr(type, "html")) gyre_text_add_string(&self->html, "<plaintext>");
            self->encoding = gyre_encoding_of_type(type);
            if (!self->encoding) self->encoding = gyre_encoding_of_page(resource.bytes);
            if (!self->encoding) self->encoding = parent->encoding;
            gyre_web_add_source(ctx, &self->html, &resource, self->encoding);
            if (resource.redirected)
                gyre_text_assign(&self->url, resource.url, strlen(resource.url));
        }
    }
    GYRE_TEXT(origin);
    add_origin(&origin, self, parent);
    if (self->page->is_initial)
        self->page->is_leaving_origin = !gyre_same(origin.bytes, gyre_web_origin(ctx));
    if (!self->delayed) gyre_delay_load(self->delayed = parent);
    gyre_loop_start_io(gyre_js_loop(ctx), GYRE_SOURCE_NETWORKING, latency,
                       gyre_job(parent, &commit_job, &self->node), &self->navigation);
}

/* javascript: URLs */

typedef struct {
    gyre_page *page;
    gyre_text code;
} url_script;

/* HTML, #evaluate-a-javascript:-url */
static void run_url_script(void *data) {
    const url_script *script = data;
    gyre_page *page = script->page;
    JSContext *ctx = page->ctx;
    gyre_end_delay(page);
    if (page->closed) return;
    gyre_js_enter(ctx);
    GYRE_VALUE(result, JS_Eval(ctx, gyre_text_string(&script->code), script->code.length,
                               "<javascript: URL>", 0));
    if (JS_IsException(result.value)) gyre_js_report_pending(ctx);
    gyre_js_leave(ctx);
    frame *self = (frame *)page->container;
    if (JS_IsString(result.value) && self && gyre_is_near(ctx, page->parent)) {
        GYRE_ENDS(gyre_string_end) gyre_string html = gyre_string_of(ctx, result.value);
        start_navigation(self, "about:blank", html.bytes);
    } else if (JS_IsString(result.value) && !page->closed) {
        gyre_js_note_missing(ctx, "Replacing the page from a javascript: URL", GYRE_NO_NAVIGATION);
    } else if (self && self->delayed && !self->navigation && page->stage == GYRE_LOADED) {
        gyre_frame_loaded(page);
    }
}

static void drop_url_script(void *data) {
    url_script *script = data;
    gyre_text_free(&script->code);
    gyre_release(script->code.allocator, script);
}

void gyre_run_javascript_url(gyre_page *page, const char *url) {
    static const gyre_work_type work = {"javascript: URL followed", run_url_script,
                                        drop_url_script};
    if (page->forbids_scripts) return;
    url_script *script = gyre_allocate(gyre_js_allocator(page->ctx), sizeof *script);
    *script = (url_script){page, {gyre_js_allocator(page->ctx)}};
    url = strchr(url, ':') + 1;
    gyre_delay_load(page);
    gyre_web_add_percent_decoded(&script->code, url, strlen(url));
    gyre_loop_post(gyre_js_loop(page->ctx), GYRE_SOURCE_HISTORY, (gyre_work){&work, script}, NULL);
}

/* The element */

void gyre_navigate_frame(gyre_page *page, const char *url) {
    gyre_loop_touch_shared_state(gyre_js_loop(page->ctx));
    start_navigation((frame *)page->container, url, "");
}

static bool would_recurse(const gyre_page *parent, const char *url) {
    JSContext *ctx = parent->ctx;
    size_t length = strcspn(url, "#"), depth = 0;
    for (; parent; parent = parent->parent, depth++) {
        const char *other = gyre_page_url(parent);
        if (strcspn(other, "#") == length && !memcmp(other, url, length) && *url != 'a')
            return true;
    }
    if (depth >= DEEPEST_FRAME)
        gyre_js_note_missing(ctx, "A frame inside 32 others", "it stays empty");
    return depth >= DEEPEST_FRAME;
}

/* False if `url` is another document's. */
static bool go_to_fragment(frame *self, const char *url) {
    JSContext *ctx = gyre_realm_of_node(&self->node);
    if (self->page->is_initial || !strchr(url, '#') || gyre_loop_is_model_1(gyre_js_loop(ctx)))
        return false;
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    if (!gyre_is_fragment_of(self->page, url)) return false;
    if (!gyre_is_near(ctx, self->page) || self->navigation) {
        gyre_js_note_missing(ctx,
                             "Going to a fragment of a frame that is loading or of another origin",
                             "its document is loaded again");
        return false;
    }
    if (gyre_target_has_listener(gyre_global_target(self->page->ctx), "popstate"))
        gyre_js_sample(ctx, "when a frame goes to a fragment");
    gyre_navigate(ctx, self->page, url, false);
    return true;
}

/* #process-the-iframe-attributes */
static void process_attributes(frame *self, bool initial) {
    JSContext *ctx = gyre_realm_of_node(&self->node);
    const char *srcdoc = gyre_attribute_value(&self->node, "srcdoc");
    const char *src = gyre_attribute_value(&self->node, "src");
    GYRE_TEXT(url);
    if (srcdoc || !src || !*src || !gyre_resolve_in(self->node.document, &url, src))
        gyre_text_add_string(&url, srcdoc ? "about:srcdoc" : "about:blank");
    if (would_recurse(self->page->parent, url.bytes) || go_to_fragment(self, url.bytes)) return;
    if (initial && !strncmp(url.bytes, "about:blank", 11)) {
        gyre_fire(&self->node.target, "load", 0);
    } else if (strncmp(url.bytes, "javascript:", 11) != 0) {
        start_navigation(self, url.bytes, srcdoc ? srcdoc : "");
    } else if (gyre_is_near(ctx, self->page)) {
        if (initial) gyre_delay_load(self->delayed = self->page->parent);
        gyre_run_javascript_url(self->page, url.bytes);
    }
}

static void connected(gyre_node *element) {
    frame *self = (frame *)element;
    gyre_page *parent = gyre_page_showing(element);
    if (!parent || self->page) return;
    gyre_page_reveal_stage(parent);
    gyre_page *page = open_page(self, parent, gyre_web_origin(parent->ctx), "about:blank");
    gyre_page_new_document(page, "about:blank");
    gyre_add_skeleton(page->document);
    page->document->mode = GYRE_QUIRKS;
    page->stage = GYRE_LOADED;
    page->is_initial = true;
    process_attributes(self, true);
}

static void disconnected(gyre_node *element) {
    frame *self = (frame *)element;
    cancel_navigation(self);
    if (self->page) close_pages(self->page);
    stop_delaying(self);
}

static void attribute_changed(gyre_node *element, const char *name, const char *value) {
    if (gyre_frame_page(element) &&
        (gyre_same(name, "srcdoc") ||
         (gyre_same(name, "src") && !gyre_attribute_value(element, "srcdoc"))))
        process_attributes((frame *)element, false);
}

static JSValue get_content(JSContext *ctx, frame *element, int wants_document) {
    gyre_page *page = element->page;
    if (!page) return JS_NULL;
    if (!wants_document) return gyre_web_wrap(gyre_window_seen_from(ctx, page));
    return gyre_web_wrap(gyre_is_near(ctx, page) ? page->document : NULL);
}

static void finalize(void *object) {
    frame *self = object;
    if (!self->url.allocator) return;
    gyre_text_free(&self->url);
    gyre_text_free(&self->html);
}

GYRE_INTERFACE(HTMLIFrameElement,
    GYRE_SHOWS_NOTHING, .size = sizeof(frame), .finalize = finalize,
    allow,
    loading = ReflectOneOf("lazy eager", "eager"),
    exact(
        allowFullscreen, scrolling, frameBorder,
        src,
        srcdoc = Reflect,
        name, width, height,
        sandbox = {gyre_tokens_get(GYRE_SLOT_OWN), gyre_tokens_set(GYRE_SLOT_OWN)},
        contentWindow = get_content(false),
        contentDocument = get_content(true)),
    inert(referrerPolicy));

const gyre_element_kind gyre_iframe_kind = {&gyre_idl_HTMLIFrameElement, attribute_changed,
                                            connected, .disconnected = disconnected};
