/* Elements that load something other than script: img, link and style. Images are not decoded past
 * their size, and style sheets are not applied. */
#include "dom/html/elements.h"
#include "dom/page/page.h"
#include "web/idl/missing.h"
#include "web/loading/image_size.h"
#include "web/loading/resource.h"

#include <stdlib.h>

#define SAMPLED_DECODING "how long an image takes to decode"

typedef struct {
    gyre_node node;
    gyre_task *task;
    gyre_page *delayed;
    bool wanted; /* An update is waiting for its microtask. */
    bool ok, complete, blocks_scripts;
    bool has_shown;               /* An image has loaded here before. */
    uint32_t sheet, coming_sheet; /* A link's, numbered from 1. */
    double size[2];
    uint64_t address;                /* The hash of an image's URL and mode, or 0. */
    JSValue decodings;               /* An array of resolving functions, in pairs. */
    uint32_t settled, doomed, asked; /* Counts of those pairs, from the first. */
} loader;

void gyre_note_failed_load(JSContext *ctx, const char *url, const char *error, int status) {
    if (error)
        gyre_js_note_once(ctx, "%s", error);
    else
        gyre_js_note_once(ctx, "%.200s did not load: its status is %d", url, status);
}

static void release_scripts(gyre_page *page, gyre_node *unused) {
    if (page->blocking_script) gyre_resume_parsing(page);
    if (page->deferred_scripts.count) gyre_run_deferred(page);
}

static void stop_blocking(loader *self) {
    GYRE_JOB(release_job, "script held by a style sheet", release_scripts);
    gyre_page *page = self->delayed;
    if (!self->blocks_scripts) return;
    self->blocks_scripts = false;
    if (!--page->blocking_sheets && (page->blocking_script || page->deferred_scripts.count))
        gyre_continue_loading(page, &release_job);
}

static void abandon(loader *self) {
    stop_blocking(self);
    gyre_page *delayed = self->delayed;
    if (self->task) gyre_task_cancel(self->task);
    self->task = NULL;
    self->delayed = NULL;
    if (delayed) gyre_end_delay(delayed);
}

static bool is_model_1(const gyre_node *element) {
    return gyre_loop_is_model_1(gyre_js_loop(gyre_realm_of_node(element)));
}

static void settle_decodings(loader *self, uint32_t count, bool ok) {
    JSContext *ctx = gyre_realm_of_node(&self->node);
    while (self->settled < count) {
        GYRE_VALUE(settle, JS_GetPropertyUint32(ctx, self->decodings, 2 * self->settled++ + !ok));
        GYRE_VALUE(result, ok ? JS_UNDEFINED
                              : gyre_web_dom_exception(ctx, "EncodingError",
                                                       "The source image cannot be decoded."));
        JS_FreeValue(ctx, JS_Call(ctx, settle.value, JS_UNDEFINED, 1, &result.value));
    }
    if (self->settled < self->asked) return;
    gyre_js_assign(ctx, &self->decodings, JS_UNDEFINED);
    self->settled = self->doomed = self->asked = 0;
}

static void reject_doomed(gyre_page *page, gyre_node *element) {
    settle_decodings((loader *)element, ((loader *)element)->doomed, false);
}

/* HTML, #dom-img-decode: those that wait now have lost their image. */
static void doom_decodings(loader *self, gyre_page *page) {
    GYRE_JOB(doom_job, "image that cannot be decoded", reject_doomed);
    if (self->doomed == self->asked || is_model_1(&self->node)) return;
    self->doomed = self->asked;
    gyre_loop_queue_microtask(gyre_js_loop(page->ctx), gyre_job(page, &doom_job, &self->node));
}

/* Browsers do this ahead of the error event. */
static void reject_decodings(loader *self, gyre_page *page) {
    if (!self->asked || is_model_1(&self->node)) return;
    gyre_js_enter(page->ctx);
    settle_decodings(self, self->asked, false);
    gyre_js_leave(page->ctx);
    if (!self->complete && gyre_target_has_listener(&self->node.target, "error"))
        gyre_js_sample(page->ctx, "the error event of an image that has been replaced");
}

static void free_available(JSContext *ctx, void *state) {
    gyre_map *sizes = state;
    for (size_t i = 0; i < sizes->capacity; i++)
        gyre_release(gyre_js_allocator(ctx), sizes->slots[i].value);
    gyre_map_free(gyre_js_allocator(ctx), sizes);
}

/* HTML, #list-of-available-images: their sizes, by address. */
static const gyre_js_state_type available_type = {sizeof(gyre_map), NULL, free_available};

static void make_available(const loader *image, gyre_page *page) {
    gyre_map *sizes = gyre_js_state(page->ctx, &available_type);
    gyre_allocator *allocator = gyre_js_allocator(page->ctx);
    if (gyre_map_get(sizes, image->address)) return;
    gyre_map_set(
        allocator, sizes, image->address,
        memcpy(gyre_allocate(allocator, sizeof image->size), image->size, sizeof image->size));
}

static void finish(gyre_page *page, gyre_node *element) {
    GYRE_JOB(event_job, "load event of a style sheet", finish, offsetof(loader, task));
    loader *self = (loader *)element;
    if (self->blocks_scripts &&
        gyre_target_has_listener(&element->target, self->ok ? "load" : "error") &&
        gyre_loop_departs(gyre_js_loop(page->ctx), GYRE_DEPARTURE_SCRIPTS_BEFORE_SHEET_EVENT)) {
        stop_blocking(self);
        gyre_loop_post(gyre_js_loop(page->ctx), GYRE_SOURCE_DOM_MANIPULATION,
                       gyre_job(page, &event_job, element), &self->task);
        return;
    }
    gyre_page *delayed = self->delayed;
    stop_blocking(self);
    self->delayed = NULL;
    self->complete = true;
    if (self->sheet != self->coming_sheet) page->top->version = ++page->host->changes;
    self->sheet = self->coming_sheet;
    gyre_restyle(element);
    if (element->connected) gyre_dirty_layout(page);
    if (self->ok && self->address) make_available(self, page);
    bool ok = self->ok;
    self->has_shown = ok;
    if (ok && self->asked) gyre_js_sample(page->ctx, SAMPLED_DECODING);
    if (!ok) reject_decodings(self, page);
    gyre_parser_might_lag(page, element->from_parser);
    gyre_fire(&element->target, ok ? "load" : "error", 0);
    gyre_parser_might_lag(page, false);
    if (self->complete) settle_decodings(self, self->asked, self->ok);
    if (delayed) gyre_end_delay(delayed);
}

static void start(loader *self, gyre_page *page, gyre_time latency) {
    GYRE_JOB(image_job, "image requested", finish, offsetof(loader, task));
    GYRE_JOB(link_job, "linked resource requested", finish, offsetof(loader, task));
    gyre_delay_load(page);
    abandon(self);
    self->delayed = page;
    gyre_loop_start_io(
        gyre_js_loop(page->ctx), GYRE_SOURCE_NETWORKING, latency,
        gyre_job(page, gyre_is(&self->node, "img") ? &image_job : &link_job, &self->node),
        &self->task);
}

static gyre_resource fetch(loader *self, gyre_page *page, const char *input) {
    JSContext *ctx = page->ctx;
    GYRE_TEXT(url);
    self->ok = false;
    if (!*input || !gyre_resolve_in(self->node.document, &url, input)) return (gyre_resource){0};
    const gyre_node *element = &self->node;
    gyre_request request = {url.bytes};
    if (gyre_attribute_value(element, "crossorigin")) request.mode = GYRE_MODE_CORS;
    if (gyre_is(element, "link")) request.integrity = gyre_attribute_value(element, "integrity");
    gyre_resource resource = gyre_web_load(ctx, &request);
    self->ok = gyre_resource_is_ok(&resource);
    if (!self->ok) gyre_note_failed_load(ctx, url.bytes, resource.error, resource.status);
    return resource;
}

/* Images */

/* HTML, #update-the-image-data, from where it awaits a stable state. */
static void update_image(gyre_page *page, gyre_node *element) {
    loader *self = (loader *)element;
    const char *src = gyre_attribute_value(element, "src");
    self->wanted = false;
    if (src) {
        gyre_resource image = fetch(self, page, src);
        if (image.error && !strncmp(src, "blob:", 5))
            gyre_js_sample(page->ctx,
                           "an image whose blob: URL is revoked, which Firefox may load");
        self->ok = self->ok && gyre_web_read_image_size(
                                   page->ctx, image.bytes, image.length,
                                   gyre_headers_get(image.headers, "content-type"), self->size);
        start(self, page, image.latency);
    } else {
        self->ok = false;
        abandon(self);
    }
    gyre_end_delay(page);
}

static bool take_available(loader *self, gyre_page *page) {
    GYRE_JOB(cached_job, "load event of a known image", finish, offsetof(loader, task));
    JSContext *ctx = page->ctx;
    const char *src = gyre_attribute_value(&self->node, "src");
    GYRE_TEXT(url);
    self->address = 0;
    if (!src || !*src || !gyre_resolve_in(self->node.document, &url, src)) return false;
    self->address =
        gyre_hash(!gyre_attribute_value(&self->node, "crossorigin"), url.bytes, url.length);
    const double *size = gyre_map_get(gyre_js_state(ctx, &available_type), self->address);
    if (!size || self->wanted || gyre_loop_is_model_1(gyre_js_loop(ctx))) return false;
    gyre_js_sample(ctx, "an image from the cache, which a browser may have dropped");
    gyre_delay_load(page);
    abandon(self);
    self->delayed = page;
    self->ok = self->complete = true;
    memcpy(self->size, size, sizeof self->size);
    gyre_loop_post(gyre_js_loop(ctx), GYRE_SOURCE_DOM_MANIPULATION,
                   gyre_job(page, &cached_job, &self->node), &self->task);
    return true;
}

static void want_image(gyre_node *element) {
    GYRE_JOB(update_job, "image update", update_image);
    loader *self = (loader *)element;
    gyre_page *page = element->document->page;
    self->complete = false;
    if (page) doom_decodings(self, page);
    if (!page || take_available(self, page) || self->wanted) return;
    self->wanted = true;
    gyre_delay_load(page);
    gyre_loop_queue_microtask(gyre_js_loop(page->ctx), gyre_job(page, &update_job, element));
}

static void image_attribute_changed(gyre_node *element, const char *name, const char *value) {
    if (gyre_same(name, "src")) want_image(element);
    const loader *self = (loader *)element;
    if (gyre_same(name, "crossorigin") && !self->wanted && self->address)
        gyre_js_note_missing(gyre_realm_of_node(element),
                             "Changing crossOrigin after an image's src",
                             "it is not loaded again; set crossOrigin first");
}

/* One from a template has not been loaded. */
static void image_connected(gyre_node *element) {
    const loader *self = (loader *)element;
    if (!self->complete && !self->task && !self->wanted && gyre_attribute_value(element, "src"))
        want_image(element);
}

void gyre_image_size(const gyre_node *image, double *width, double *height) {
    const loader *self = (const loader *)image;
    *width = self->complete && self->ok ? self->size[0] : 0;
    *height = self->complete && self->ok ? self->size[1] : 0;
}

enum { NATURAL_WIDTH, NATURAL_HEIGHT, WIDTH, HEIGHT, COMPLETE };

static JSValue get_of_image(JSContext *ctx, loader *image, int which) {
    const char *src = gyre_attribute_value(&image->node, "src");
    if (image->task && src && !strncmp(src, "data:", 5) && !image->complete)
        gyre_js_sample(ctx, "an image of a data: URL, which Chromium has before its load event");
    if (which == COMPLETE) return JS_NewBool(ctx, image->complete || !src || !*src);
    const gyre_reflection side = {which == WIDTH ? "width" : "height", GYRE_REFLECTS_UNSIGNED};
    if (which >= WIDTH && gyre_attribute_value(&image->node, side.attribute))
        return gyre_reflected_get(ctx, &image->node, &side);
    if (image->has_shown && !image->complete)
        gyre_js_sample(ctx, "the size of an image that is being replaced");
    double size[2];
    gyre_image_size(&image->node, size, size + 1);
    return JS_NewInt64(ctx, (int64_t)size[which % 2]);
}

static JSValue get_current_source(JSContext *ctx, loader *image) {
    if (image->wanted || image->task)
        gyre_js_sample(ctx, "the currentSrc of an image that is loading");
    return gyre_reflected_get(ctx, &image->node, &(gyre_reflection){"src", GYRE_REFLECTS_URL});
}

static void settle_now(gyre_page *page, gyre_node *element) {
    loader *self = (loader *)element;
    if (self->complete || is_model_1(element)) settle_decodings(self, self->asked, self->ok);
}

static JSValue decode(JSContext *ctx, loader *image, int argc, JSValueConst *argv) {
    GYRE_JOB(decoded_job, "image decoded", settle_now);
    JSValue resolvers[2], promise = JS_NewPromiseCapability(ctx, resolvers);
    if (!JS_IsObject(image->decodings)) image->decodings = JS_NewArray(ctx);
    for (uint32_t i = 0; i < 2; i++)
        JS_DefinePropertyValueUint32(ctx, image->decodings, 2 * image->asked + i, resolvers[i],
                                     JS_PROP_C_W_E);
    image->asked++;
    const char *src = gyre_attribute_value(&image->node, "src");
    bool is_idle = !image->wanted && !image->task;
    if (!is_model_1(&image->node) && (!src || !*src || (is_idle && !image->ok))) {
        doom_decodings(image, gyre_page_of(ctx));
    } else if (is_idle) {
        gyre_js_sample(ctx, SAMPLED_DECODING);
        gyre_post_job(gyre_page_of(ctx), GYRE_SOURCE_DOM_MANIPULATION, &decoded_job, &image->node);
    }
    return promise;
}

JSValue gyre_construct_image(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv) {
    GYRE_OWNED gyre_node *image = gyre_new_html_element(gyre_window_document(ctx), "img");
    for (int i = 0; i < GYRE_MIN(argc, 2); i++)
        if (!JS_IsUndefined(argv[i]) &&
            JS_IsException(gyre_reflected_set(
                ctx, image, argv[i],
                &(gyre_reflection){i ? "height" : "width", GYRE_REFLECTS_UNSIGNED})))
            return JS_EXCEPTION;
    return gyre_web_wrap(image);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((loader *)object)->decodings);
}

GYRE_INTERFACE(HTMLImageElement,
    GYRE_SHOWS_NOTHING, .size = sizeof(loader), .visit = visit,
    srcset,
    loading = ReflectOneOf("lazy eager", "eager"),
    exact(
        referrerPolicy = ReflectOneOf(GYRE_REFERRER_POLICIES),
        decoding = ReflectOneOf("sync async auto", "auto"),
        isMap,
        align, border, sizes, useMap,
        src, alt, name,
        crossOrigin = ReflectOneOf("anonymous use-credentials", NULL, "anonymous"),
        currentSrc = get_current_source,
        naturalWidth = get_of_image(NATURAL_WIDTH),
        naturalHeight = get_of_image(NATURAL_HEIGHT),
        width = {get_of_image(WIDTH), Reflect},
        height = {get_of_image(HEIGHT), Reflect},
        complete = get_of_image(COMPLETE),
        decode = decode),
    inert(fetchPriority));

const gyre_element_kind gyre_image_kind = {&gyre_idl_HTMLImageElement, image_attribute_changed,
                                           image_connected};

/* Links and styles */

static uint32_t note_sheet(gyre_page *page, const char *css) {
    gyre_note_css(page, css);
    gyre_page_observer *observer = page->host->observer;
    if (observer)
        observer->observe(observer,
                          &(gyre_page_event){GYRE_PAGE_SHEET_FETCHED, page->ctx, .sheet = css});
    return ++page->top->sheets_fetched;
}

int gyre_sheet_number(const gyre_node *link) {
    const char *rel = gyre_attribute_value(link, "rel");
    bool applies = gyre_is_one_of("stylesheet", rel) && !gyre_is_one_of("alternate", rel) &&
                   gyre_attribute_value(link, "href") && !gyre_attribute_value(link, "disabled");
    return applies ? (int)((const loader *)link)->sheet - 1 : -1;
}

static void note_unless_inert(gyre_page *page, const char *rel) {
    JSContext *ctx = page->ctx;
    static const char inert[] = "icon shortcut apple-touch-icon mask-icon manifest canonical "
                                "alternate author help license next prev search me preconnect "
                                "dns-prefetch";
    GYRE_TEXT(word);
    for (const char *at = rel; *(at += strspn(at, " ")); at += word.length) {
        gyre_text_assign(&word, at, strcspn(at, " "));
        if (gyre_is_one_of(word.bytes, inert)) continue;
        GYRE_TEXT(what);
        gyre_text_format(&what, "A link with rel=\"%s\"", word.bytes);
        gyre_js_note_missing(ctx, what.bytes, "it loads nothing, and fires no event");
    }
}

static void load_link(gyre_node *element) {
    loader *self = (loader *)element;
    gyre_page *page = gyre_page_showing(element);
    const char *href = gyre_attribute_value(element, "href"),
               *rel = gyre_attribute_value(element, "rel");
    bool is_sheet = gyre_is_one_of("stylesheet", rel);
    if (!page || !href || !*href || !rel) return;
    if (!is_sheet && !gyre_is_one_of("preload", rel) && !gyre_is_one_of("modulepreload", rel)) {
        note_unless_inert(page, rel);
        return;
    }
    const char *destination = gyre_attribute_value(element, "as");
    if (!is_sheet && gyre_is_one_of("preload", rel) && !(destination && *destination) &&
        !is_model_1(element))
        return;
    gyre_resource resource = fetch(self, page, href);
    const char *type =
        is_sheet && self->ok ? gyre_headers_get(resource.headers, "content-type") : NULL;
    if (type && strncasecmp(type, "text/css", 8) != 0)
        gyre_js_sample(page->ctx, "a style sheet whose content type is not CSS");
    self->coming_sheet = is_sheet && self->ok ? note_sheet(page, resource.bytes) : 0;
    start(self, page, resource.latency);
    const char *media = gyre_attribute_value(element, "media");
    self->blocks_scripts = is_sheet && element->from_parser && !gyre_same(media, "print") &&
                           !gyre_is_one_of("alternate", rel);
    page->blocking_sheets += self->blocks_scripts;
    element->from_parser = false;
}

static void link_attribute_changed(gyre_node *element, const char *name, const char *value) {
    if (gyre_is_one_of(name, "href rel")) load_link(element);
}

static void link_disconnected(gyre_node *element) {
    if (((loader *)element)->task && gyre_target_has_listener(&element->target, "load"))
        gyre_js_sample(gyre_realm_of_node(element), "the load event of a link that was removed");
    abandon((loader *)element);
}

static void style_changed(gyre_node *element) {
    gyre_page *page = gyre_page_showing(element);
    if (!page) return;
    if (element->last) gyre_note_css(page, gyre_text_string(&element->last->data));
    ((loader *)element)->ok = true;
    if (gyre_target_has_listener(&element->target, "load")) start((loader *)element, page, 0);
}

static void style_rewritten(gyre_node *element) {
    if (element->connected && gyre_target_has_listener(&element->target, "load") &&
        !element->from_parser)
        gyre_js_sample(gyre_realm_of_node(element),
                       "how many load events a change to a style element fires");
    style_changed(element);
}

static JSValue get_sheet(JSContext *ctx, void *object) {
    gyre_js_note_missing(ctx, "An element's style sheet", GYRE_NO_CSS);
    return JS_NULL;
}

GYRE_MIXIN(SheetOwner,
    exact(
        type, media,
        sheet = get_sheet));

GYRE_INTERFACE(HTMLLinkElement,
    GYRE_SHOWS_NOTHING, .size = sizeof(loader),
    SheetOwner,
    exact(
        integrity, hreflang,
        href, rel,
        crossOrigin = ReflectOneOf("anonymous use-credentials", NULL, "anonymous"),
        as = ReflectOneOf("fetch font image script style track audio video json"),
        relList = {gyre_tokens_get(GYRE_SLOT_REL_LIST), gyre_tokens_set(GYRE_SLOT_REL_LIST)}),
    inert(sizes, referrerPolicy, fetchPriority));

GYRE_INTERFACE(HTMLStyleElement, GYRE_SHOWS_NOTHING, .size = sizeof(loader), SheetOwner);
const gyre_element_kind gyre_link_kind = {&gyre_idl_HTMLLinkElement, link_attribute_changed,
                                          load_link, .disconnected = link_disconnected};
const gyre_element_kind gyre_style_kind = {&gyre_idl_HTMLStyleElement, NULL, style_changed,
                                           style_rewritten};
