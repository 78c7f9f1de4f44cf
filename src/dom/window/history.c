/* HTML, #the-history-interface and #navigate-fragid. Each window has a history of its own, and
 * every entry is of its one document. */
#include "dom/forms/controls.h"
#include "dom/page/page.h"
#include "dom/tree/mixins.h"
#include "dom/tree/ui_events.h"
#include "web/clone/clone.h"
#include "web/idl/missing.h"
#include "web/loading/resource.h"

/* A traversal is a round trip to the browser's own process. */
#define NOWHERE INT32_MIN
#define USUAL_TRAVERSAL_TIME(loop) ((gyre_loop_is_model_1(loop) ? 2 : 6) * GYRE_MS)

typedef struct {
    gyre_text url;
    gyre_clone *state; /* May be NULL. */
} entry;

typedef struct {
    GYRE_VECTOR(entry) entries;
    size_t current;
    JSValue state;
    GYRE_VECTOR(int32_t) traversals; /* They happen one at a time, in this order. */
    bool restores_manually;
} history;

static void drop_entries(history *self, size_t kept) {
    for (; self->entries.count > kept; self->entries.count--) {
        gyre_text_free(&GYRE_LAST(&self->entries)->url);
        gyre_web_clone_free(GYRE_LAST(&self->entries)->state);
    }
}

static void init_history(JSContext *ctx, void *state) {
    history *self = state;
    GYRE_PUSH(gyre_js_allocator(ctx), &self->entries, (entry){{gyre_js_allocator(ctx)}});
    gyre_text_add_string(&self->entries.items[0].url, gyre_page_url(gyre_page_of(ctx)));
    self->state = JS_NULL;
}

static void free_history(JSContext *ctx, void *state) {
    history *self = state;
    drop_entries(self, 0);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &self->entries);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &self->traversals);
    JS_FreeValue(ctx, self->state);
}

static history *history_of(const gyre_page *page) {
    static const gyre_js_state_type type = {sizeof(history), init_history, free_history};
    return gyre_js_state(page->ctx, &type);
}

static void activate(gyre_page *page, size_t index) {
    JSContext *ctx = page->ctx;
    history *self = history_of(page);
    const entry *active = &self->entries.items[self->current = index];
    JSValue state = active->state ? gyre_web_deserialize(ctx, active->state, NULL) : JS_NULL;
    if (JS_IsException(state)) JS_FreeValue(ctx, JS_GetException(ctx));
    gyre_js_assign(ctx, &self->state, JS_IsException(state) ? JS_NULL : state);
    gyre_page_set_url(page, active->url.bytes);
}

/* A traversal that is under way counts from the entry that was current when it began. */
static void keep_aim(gyre_page *page, int32_t *delta) {
    gyre_loop *loop = gyre_js_loop(page->ctx);
    if (*delta > 0 || *delta == NOWHERE || gyre_loop_is_model_1(loop) ||
        gyre_loop_departs(loop, GYRE_DEPARTURE_TRAVERSAL_STARTS_LATE))
        return;
    *delta = gyre_loop_departs(loop, GYRE_DEPARTURE_TRAVERSAL_IS_DROPPED) ? NOWHERE : *delta - 1;
}

static void add_entry(gyre_page *page, const char *url, gyre_clone *state, bool replace) {
    history *self = history_of(page);
    entry made = {{gyre_js_allocator(page->ctx)}, state};
    gyre_text_add_string(&made.url, url);
    if (replace) {
        entry *old = &self->entries.items[self->current];
        gyre_text_free(&old->url);
        gyre_web_clone_free(old->state);
        *old = made;
    } else {
        if (page->parent) page->top->frames_have_history = true;
        if (self->traversals.count) keep_aim(page, self->traversals.items);
        drop_entries(self, self->current + 1);
        GYRE_PUSH(made.url.allocator, &self->entries, made);
    }
    activate(page, self->current + !replace);
}

/* #update-document-for-history-step-application */
static void announce(gyre_page *page, const char *old_url) {
    JSContext *ctx = page->ctx;
    const char *url = gyre_page_url(page);
    gyre_event *change = NULL;
    if (!gyre_same(strchr(url, '#'), strchr(old_url, '#'))) {
        change = gyre_event_new(ctx, &gyre_idl_HashChangeEvent, "hashchange", 0);
        change->fields[GYRE_HashChangeEvent_oldURL] = JS_NewString(ctx, old_url);
        change->fields[GYRE_HashChangeEvent_newURL] = JS_NewString(ctx, url);
    }
    gyre_event *pop = gyre_event_new(ctx, &gyre_idl_PopStateEvent, "popstate", 0);
    pop->fields[GYRE_PopStateEvent_state] = JS_DupValue(ctx, history_of(page)->state);
    gyre_target_fire(gyre_global_target(ctx), pop);
    if (change) gyre_queue_event(gyre_global_target(ctx), change);
}

/* #scroll-to-the-fragment-identifier. OMITTED: the scrolling. */
static void show_fragment(gyre_page *page) {
    JSContext *ctx = page->ctx;
    const char *hash = strchr(gyre_page_url(page), '#');
    if (page->closed || !page->document || !hash || !hash[1]) return;
    GYRE_TEXT(id);
    gyre_web_add_percent_decoded(&id, hash + 1, strlen(hash + 1));
    gyre_document *document = page->document;
    gyre_node *target = gyre_element_by_id(&document->node, id.bytes);
    if (!target) return;
    if (gyre_target_has_listener(&document->node.target, "scroll") ||
        gyre_target_has_listener(gyre_global_target(ctx), "scroll"))
        gyre_js_note_missing(ctx, "Scrolling to a fragment", "the page stays where it is");
    if (!gyre_is_focusable(target)) target = NULL;
    if (target == document->focused || gyre_loop_is_model_1(gyre_js_loop(ctx))) return;
    gyre_js_sample(ctx, "when the focus moves to a fragment");
    gyre_move_focus(document, target);
}

bool gyre_is_fragment_of(const gyre_page *page, const char *url) {
    size_t length = strcspn(url, "#");
    const char *own = gyre_page_url(page);
    return url[length] && strcspn(own, "#") == length && !memcmp(own, url, length);
}

JSValue gyre_navigate(JSContext *ctx, gyre_page *page, const char *url, bool replace) {
    GYRE_TEXT(old);
    gyre_text_add_string(&old, gyre_page_url(page));
    if (page->closed) return JS_UNDEFINED;
    if (!strncmp(url, "javascript:", 11)) {
        gyre_run_javascript_url(page, url);
    } else if (gyre_is_fragment_of(page, url)) {
        bool stays = gyre_same(url, old.bytes);
        if (stays && gyre_target_has_listener(gyre_global_target(page->ctx), "popstate"))
            gyre_js_sample(ctx, "popstate for an unchanged URL, which Firefox does not fire");
        add_entry(page, url, NULL, replace || stays);
        announce(page, old.bytes);
        show_fragment(page);
    } else if (page->container) {
        gyre_navigate_frame(page, url);
    } else {
        return gyre_js_refuse(ctx, "Navigating to another document", GYRE_NO_NAVIGATION);
    }
    return JS_UNDEFINED;
}

static void start_traversal(gyre_page *page);

static void traverse(gyre_page *page, gyre_node *unused) {
    JSContext *ctx = page->ctx;
    history *self = history_of(page);
    int64_t target = (int64_t)self->current + self->traversals.items[0];
    memmove(self->traversals.items, self->traversals.items + 1,
            --self->traversals.count * sizeof(int32_t));
    if (self->traversals.count) start_traversal(page);
    if (page->top->frames_have_history || page->parent)
        gyre_js_note_missing(ctx, "A history that frames share",
                             "each window goes through its own entries, within one document");
    if (target < 0 || target >= (int64_t)self->entries.count) return;
    GYRE_TEXT(old);
    gyre_text_add_string(&old, gyre_page_url(page));
    activate(page, (size_t)target);
    announce(page, old.bytes);
}

static void start_traversal(gyre_page *page) {
    GYRE_JOB(traverse_job, "history traversal", traverse);
    gyre_loop_start_io(gyre_js_loop(page->ctx), GYRE_SOURCE_HISTORY,
                       USUAL_TRAVERSAL_TIME(gyre_js_loop(page->ctx)),
                       gyre_job(page, &traverse_job, NULL), NULL);
}

/* The interface */

#define ACTIVE_PAGE(page, object) \
    gyre_page *page = gyre_page_of((object)->ctx); \
    if (page->closed) return gyre_web_throw(ctx, "SecurityError", "The document is not active.")

static JSValue go(JSContext *ctx, const gyre_js_object *object, int argc, JSValueConst *argv,
                  int delta) {
    ACTIVE_PAGE(page, object);
    if (!delta && JS_ToInt32(ctx, &delta, gyre_js_argument(argc, argv, 0))) return JS_EXCEPTION;
    if (!delta) return gyre_js_refuse(ctx, "Reloading", GYRE_NO_NAVIGATION);
    history *state = history_of(page);
    if (state->traversals.count && (delta < 0) != (*GYRE_LAST(&state->traversals) < 0))
        gyre_js_sample(ctx, "going back and forward at once, of which Chromium may drop one");
    GYRE_PUSH(gyre_js_allocator(ctx), &state->traversals, delta);
    if (state->traversals.count == 1) start_traversal(page);
    return JS_UNDEFINED;
}

/* #can-have-its-url-rewritten */
static bool may_rewrite(JSContext *ctx, const char *own, const char *url) {
    size_t length = strcspn(own, "#");
    if (strncmp(own, "http", 4) != 0)
        return strcspn(url, "#") == length && !memcmp(own, url, length);
    GYRE_TEXT(origin);
    gyre_web_add_url_origin(&origin, own);
    return !strncmp(url, origin.bytes, origin.length) && url[origin.length] == '/';
}

static JSValue push_state(JSContext *ctx, const gyre_js_object *object, int argc,
                          JSValueConst *argv, int replace) {
    ACTIVE_PAGE(page, object);
    JSValueConst given = gyre_js_argument(argc, argv, 2);
    GYRE_STRING_OR_EMPTY(input, JS_IsUndefined(given) ? JS_NULL : given);
    GYRE_TEXT(url);
    if (!input.length)
        gyre_text_add_string(&url, gyre_page_url(page));
    else if (!gyre_web_parse_url(page->ctx, &url, input.bytes, NULL) ||
             !may_rewrite(ctx, gyre_page_url(page), url.bytes))
        return gyre_web_throw(ctx, "SecurityError", "The document cannot have the URL '%s'.",
                              input.bytes);
    gyre_clone *state = gyre_web_serialize(ctx, argv[0], JS_UNDEFINED);
    if (!state) return JS_EXCEPTION;
    add_entry(page, url.bytes, state, replace || page->is_initial);
    return JS_UNDEFINED;
}

enum { LENGTH, STATE, RESTORATION };

static JSValue get(JSContext *ctx, const gyre_js_object *object, int which) {
    ACTIVE_PAGE(page, object);
    const history *state = history_of(page);
    if (which == STATE) return JS_DupValue(ctx, state->state);
    if (which == LENGTH) return JS_NewInt64(ctx, (int64_t)state->entries.count);
    return JS_NewString(ctx, state->restores_manually ? "manual" : "auto");
}

static JSValue set_restoration(JSContext *ctx, const gyre_js_object *object, JSValueConst value) {
    ACTIVE_PAGE(page, object);
    GYRE_STRING(mode, value);
    if (gyre_is_one_of(mode.bytes, "auto manual"))
        history_of(page)->restores_manually = *mode.bytes == 'm';
    return JS_UNDEFINED;
}

GYRE_INTERFACE(History,
    exact(
        length = get(LENGTH),
        state = get(STATE),
        scrollRestoration = {get(RESTORATION), set_restoration},
        go = go(0),
        back = go(-1),
        forward = go(1),
        pushState = push_state(false),
        replaceState = push_state(true)));

static JSValue get_history(JSContext *ctx, JSValueConst self) {
    return gyre_singleton(ctx, &gyre_idl_History);
}

GYRE_MEMBERS(history_globals, Window,
    exact(history = get_history));

void gyre_install_history(JSContext *ctx) {
    gyre_js_define_globals(ctx, history_globals, GYRE_COUNT(history_globals));
}
