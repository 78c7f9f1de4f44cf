/* A page's life, from parsing to the load event: HTML, #the-end
 *
 * Each step is a task, and those of a page that never looks at them are quiet. */
#include "dom/page/page.h"

#include "base/memory/canon.h"
#include "dom/tree/element_parts.h"
#include "loop/habits.h"
#include "web/loading/charset.h"
#include "web/loading/resource.h"
#include "web/scheduling/performance.h"

static void free_page(JSContext *ctx, void *state) {
    gyre_page *page = state;
    gyre_web_release(page->document);
    gyre_web_release(page->unprepared_script);
    gyre_web_release(page->blocking_script);
    gyre_nodes_free(&page->deferred_scripts);
    gyre_nodes_free(&page->ordered_scripts);
    gyre_text_free(&page->source);
    gyre_text_free(&page->source_name);
    if (page->parser_queue) gyre_queue_free(page->parser_queue);
}

gyre_page *gyre_page_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(gyre_page), NULL, free_page};
    return gyre_js_state(ctx, &type);
}

gyre_page *gyre_new_page(JSContext *ctx, gyre_page_host *host, gyre_page *parent,
                         const char *origin, const char *url) {
    gyre_page *page = gyre_page_of(ctx);
    gyre_text empty = {gyre_js_allocator(ctx)};
    *page = (gyre_page){ctx,
                        host,
                        .top = parent ? parent->top : page,
                        .parent = parent,
                        .original = page,
                        .source = empty,
                        .source_name = empty};
    gyre_install_module_loader(page);
    gyre_web_install_window(ctx,
                            &(gyre_window_config){origin, url, host->hidden, &gyre_page_hooks});
    gyre_install_dom(ctx);
    return page;
}

const char *gyre_page_url(const gyre_page *page) {
    return gyre_web_window_config(page->ctx)->url;
}

void gyre_page_set_url(gyre_page *page, const char *url) {
    gyre_document *document = gyre_window_document(page->ctx);
    gyre_text_assign(&document->url, url, strlen(url));
    gyre_web_set_window_url(page->ctx, document->url.bytes);
    gyre_base_url_changed(document);
}

void gyre_page_new_document(gyre_page *page, const char *url) {
    if (page->document) page->document->page = NULL;
    gyre_web_release(page->document);
    page->document = gyre_new_document(page->ctx, &gyre_idl_HTMLDocument, "text/html");
    page->document->page = page;
    gyre_page_set_url(page, url);
}

gyre_document *gyre_window_document(JSContext *ctx) {
    gyre_page *page = gyre_page_of(ctx);
    if (page->document) return page->document;
    /* Script cannot tell that this was not there all along, so it is no change to the page. */
    gyre_document *document = gyre_new_document(ctx, &gyre_idl_HTMLDocument, "text/html");
    gyre_append_new(&document->node, gyre_new_doctype(document, "html", "", ""));
    gyre_add_skeleton(document);
    gyre_text_assign(&document->url, gyre_page_url(page), strlen(gyre_page_url(page)));
    document->page = page;
    return page->document = document;
}

gyre_page *gyre_next_page(const gyre_page *page, const gyre_page *root) {
    const gyre_link *next = page->frames.first;
    for (; !next && page != root; page = page->parent) next = page->sibling.next;
    return GYRE_LIST_ITEM(next, gyre_page, sibling);
}

JSContext *gyre_page_realm(const gyre_page *page) {
    return page->ctx;
}

void gyre_page_want_autofocus(gyre_page *page) {
    if (!page->autofocus) page->autofocus = GYRE_AUTOFOCUS_WANTED;
}

void gyre_page_changed(gyre_page *page) {
    if (!page) return;
    page->top->version = ++page->host->changes;
    if (page->action_waits) gyre_look_for_action_target(page);
    gyre_request_focus_steps(page);
    gyre_dirty_layout(page);
}

/* Jobs */

typedef struct {
    const gyre_job_type *type;
    gyre_page *page;
    gyre_node *node;
} job;

void gyre_run_job(void *data) {
    const job *self = data;
    if (self->type->handle_offset)
        *(gyre_task **)((char *)self->node + self->type->handle_offset) = NULL;
    if (!self->page->closed) self->type->run(self->page, self->node);
}

void gyre_drop_job(void *data) {
    job *self = data;
    gyre_web_release(self->node);
    gyre_release(gyre_js_allocator(self->page->ctx), self);
}

gyre_work gyre_job(gyre_page *page, const gyre_job_type *type, gyre_node *node) {
    job *self = gyre_allocate(gyre_js_allocator(page->ctx), sizeof *self);
    *self = (job){type, page, gyre_web_hold(node)};
    return (gyre_work){&type->work, self};
}

void gyre_post_job(gyre_page *page, gyre_source source, const gyre_job_type *type,
                   gyre_node *node) {
    gyre_loop_post(gyre_js_loop(page->ctx), source, gyre_job(page, type, node), NULL);
}

/* Loading */

void gyre_page_reveal_stage(gyre_page *page) {
    page->top->watches_loading = true;
    gyre_loop_reveal_quiet_work(gyre_js_loop(page->ctx));
}

void gyre_page_listener_added(gyre_target *target, gyre_name type) {
    static const char *const types[] = {"load", "DOMContentLoaded", "readystatechange", "pageshow"};
    JSContext *ctx = target->object.ctx;
    for (size_t i = 0; i < GYRE_COUNT(types); i++)
        if (gyre_web_name_is(ctx, type, types[i])) gyre_page_reveal_stage(gyre_page_of(ctx));
}

const char *gyre_ready_state(const gyre_document *document) {
    gyre_page *page = document->page;
    if (!page) return "complete";
    gyre_page_reveal_stage(page);
    return page->stage == GYRE_PARSING      ? "loading"
           : page->stage < GYRE_FIRING_LOAD ? "interactive"
                                            : "complete";
}

static void post_step(gyre_page *page, gyre_source source, const gyre_job_type *step) {
    gyre_loop *loop = gyre_js_loop(page->ctx);
    /* Chromium ends parsing behind the tasks that the page has queued. But the user's actions wait
     * for that, and must be tried before those tasks too, even by a search that skips quiet work.
     */
    bool waits_its_turn = source == GYRE_SOURCE_SCRIPT && !gyre_loop_is_model_1(loop) &&
                          (page->top->watches_loading || !page->host->action_count);
    (waits_its_turn ? gyre_loop_post_quiet_in_turn
                    : gyre_loop_post_quiet)(loop, source, gyre_job(page, step, NULL));
    if (page->top->watches_loading) gyre_page_reveal_stage(page);
}

/* False if a listener has started the page afresh. */
static bool enter_stage(gyre_page *page, gyre_stage stage) {
    page->stage = stage;
    gyre_web_reach_milestone(page->ctx,
                             stage == GYRE_FIRING_LOAD ? GYRE_DOM_COMPLETE : GYRE_DOM_INTERACTIVE);
    if (page->document) gyre_fire(&page->document->node.target, "readystatechange", 0);
    return page->stage == stage && !page->closed;
}

/* For these the window is the path, and yet the document is the target. */
static void fire_at_window(gyre_page *page, const gyre_js_interface *class, const char *type,
                           unsigned flags) {
    gyre_target *window = gyre_global_target(page->ctx);
    if (!gyre_target_has_listener(window, type)) return;
    GYRE_OWNED gyre_event *event = gyre_event_new(page->ctx, class, type, flags);
    gyre_target_dispatch(window, event, &gyre_window_document(page->ctx)->node.target);
}

static void fire_load(gyre_page *page, gyre_node *unused) {
    if (page->stage != GYRE_LOAD_QUEUED || !enter_stage(page, GYRE_FIRING_LOAD)) return;
    gyre_web_reach_milestone(page->ctx, GYRE_LOAD_EVENT_START);
    fire_at_window(page, &gyre_idl_Event, "load", 0);
    gyre_web_reach_milestone(page->ctx, GYRE_LOAD_EVENT_END);
    fire_at_window(page, &gyre_idl_PageTransitionEvent, "pageshow",
                   GYRE_EVENT_BUBBLES | GYRE_EVENT_CANCELABLE);
    if (page->stage != GYRE_FIRING_LOAD || page->closed) return;
    page->stage = GYRE_LOADED;
    if (page->parent)
        gyre_frame_loaded(page);
    else
        gyre_start_actions(page);
}

static void load_if_ready(gyre_page *page) {
    GYRE_JOB(load_job, "load event", fire_load);
    if (page->stage != GYRE_AWAITING_LOADS || page->load_delays) return;
    page->stage = GYRE_LOAD_QUEUED;
    post_step(page, GYRE_SOURCE_DOM_MANIPULATION, &load_job);
}

void gyre_delay_load(gyre_page *page) {
    page->load_delays++;
}

void gyre_end_delay(gyre_page *page) {
    page->load_delays--;
    load_if_ready(page);
}

static void fire_content_loaded(gyre_page *page, gyre_node *unused) {
    if (page->stage != GYRE_CONTENT_QUEUED) return;
    gyre_web_reach_milestone(page->ctx, GYRE_CONTENT_EVENT_START);
    if (page->document ||
        gyre_target_has_listener(gyre_global_target(page->ctx), "DOMContentLoaded"))
        gyre_fire(&gyre_window_document(page->ctx)->node.target, "DOMContentLoaded",
                  GYRE_EVENT_BUBBLES);
    gyre_web_reach_milestone(page->ctx, GYRE_CONTENT_EVENT_END);
    if (page->stage == GYRE_CONTENT_QUEUED) page->stage = GYRE_AWAITING_LOADS;
    load_if_ready(page);
}

static void run_next_deferred(gyre_page *page, gyre_node *unused) {
    gyre_run_deferred(page);
}

/* Steps 5 and 6. Each script has a task of its own. */
void gyre_run_deferred(gyre_page *page) {
    GYRE_JOB(content_job, "DOMContentLoaded event", fire_content_loaded);
    GYRE_JOB(deferred_job, "deferred script", run_next_deferred);
    gyre_nodes *scripts = &page->deferred_scripts;
    if (page->stage != GYRE_RUNNING_DEFERRED) return;
    if (scripts->count) {
        if (!gyre_script_is_ready(scripts->items[0])) return;
        GYRE_OWNED gyre_node *script = gyre_nodes_shift(scripts);
        gyre_execute_script(script);
        if (page->stage != GYRE_RUNNING_DEFERRED) return;
    }
    if (!scripts->count) {
        page->stage = GYRE_CONTENT_QUEUED;
        post_step(page, GYRE_SOURCE_DOM_MANIPULATION, &content_job);
    } else if (gyre_script_is_ready(scripts->items[0])) {
        gyre_continue_loading(page, &deferred_job);
    }
}

/* After a task that is this long, Chromium's parser lets the waiting tasks go first. */
#define PARSERS_BUDGET (10 * GYRE_MS)

void gyre_continue_loading(gyre_page *page, const gyre_job_type *step) {
    gyre_loop *loop = gyre_js_loop(page->ctx);
    if (!page->parser_queue) gyre_queue_new(loop, GYRE_SOURCE_NETWORKING, &page->parser_queue);
    bool yields = gyre_loop_task_time(loop) >= PARSERS_BUDGET && !gyre_loop_is_model_1(loop);
    (yields ? gyre_queue_stop_preferring : gyre_queue_prefer)(page->parser_queue);
    gyre_queue_post(page->parser_queue, gyre_loop_ticket(loop), gyre_job(page, step, NULL), NULL);
}

static void stop_parsing(gyre_page *page, gyre_node *unused) {
    if (page->stage != GYRE_PARSING || (page->document && JS_IsObject(page->document->parser)))
        return;
    gyre_text_free(&page->source);
    if (enter_stage(page, GYRE_RUNNING_DEFERRED)) gyre_run_deferred(page);
}

/* The end of the input is a task of its own, unless script has closed the document. */
void gyre_end_parsing(gyre_page *page) {
    GYRE_JOB(end_job, "end of parsing", stop_parsing);
    if (page->deferred_scripts.count) gyre_page_reveal_stage(page);
    if (gyre_js_stack_is_empty(page->ctx))
        post_step(page, GYRE_SOURCE_SCRIPT, &end_job);
    else
        stop_parsing(page, NULL);
}

void gyre_restart_loading(gyre_page *page) {
    gyre_web_release(page->unprepared_script);
    gyre_web_release(page->blocking_script);
    page->unprepared_script = page->blocking_script = NULL;
    gyre_nodes_free(&page->deferred_scripts);
    gyre_text_free(&page->source);
    page->is_lone_script = page->is_initial = false;
    page->stage = GYRE_PARSING;
}

/* For the host */

void gyre_dom_open(JSContext *ctx, gyre_page_host *host, const char *url) {
    gyre_new_page(ctx, host, NULL, GYRE_ORIGIN, url)->is_lone_script = true;
}

void gyre_dom_parse(JSContext *ctx, const char *html, size_t length) {
    gyre_page *page = gyre_page_of(ctx);
    gyre_page_new_document(page, gyre_page_url(page));
    page->encoding = gyre_encoding_of_page(html);
    gyre_parse_page(page, html, length);
}

void gyre_dom_end_body(JSContext *ctx) {
    gyre_end_parsing(gyre_page_of(ctx));
}

void gyre_dom_describe(JSContext *ctx, gyre_canon *canon) {
    GYRE_LEAVE_OUT(canon, gyre_page_of(ctx)->version);
}

uint64_t gyre_dom_version(JSContext *ctx) {
    return gyre_page_of(ctx)->version;
}

static void add_document(gyre_text *out, JSContext *ctx, gyre_markup what) {
    const gyre_page *page = gyre_page_of(ctx);
    size_t start = out->length;
    if (page->document) gyre_serialize(out, &page->document->node, what);
    if (page->is_lone_script && gyre_same(gyre_text_string(out) + start,
                                          "<!DOCTYPE html><html><head></head><body></body></html>"))
        gyre_text_truncate(out, start);
}

void gyre_dom_add_page(gyre_text *out, JSContext *ctx) {
    add_document(out, ctx, GYRE_WITH_STATE);
}

void gyre_dom_add_painted(gyre_text *out, JSContext *ctx) {
    add_document(out, ctx, GYRE_AS_PAINTED);
}

bool gyre_dom_awaits_sheets(JSContext *ctx) {
    return gyre_page_of(ctx)->blocking_sheets;
}
