/* HTML, #dedicated-workers-and-the-worker-interface and #run-a-worker */
#include "web/workers/dedicated_worker.h"

#include "js/engine/slots.h"
#include "js/inspect/inspect.h"
#include "js/modules/modules.h"
#include "web/events/error_events.h"
#include "web/idl/dom_exception.h"
#include "web/idl/missing.h"
#include "web/loading/resource.h"

/* About what Chromium takes to start a worker, once it has the script. */
#define USUAL_START_TIME(loop) ((gyre_loop_is_model_1(loop) ? 15 : 10) * GYRE_MS)

typedef struct {
    gyre_target target;
    gyre_child *child; /* NULL if the script could not be fetched. */
    gyre_resource script;
    gyre_text url;
    bool is_module, terminated;
} worker;

/* A worker's realm is never taken apart before the world is, and neither is its Worker. */
static void release_workers(JSContext *ctx, void *state) {
    gyre_js_free_values(ctx, state);
}

static void keep(JSContext *ctx, worker *self) {
    static const gyre_js_state_type type = {sizeof(gyre_js_values), .free = release_workers};
    gyre_js_values *kept = gyre_js_state(ctx, &type);
    GYRE_PUSH(gyre_js_allocator(ctx), kept, gyre_web_wrap(self));
}

static void fire_failure(void *data) {
    worker *self = data;
    if (self->terminated) return;
    gyre_target_fire(&self->target,
                     gyre_event_new(self->target.object.ctx, &gyre_idl_Event, "error", 0));
}

static const gyre_work_type failure_work = {"worker that failed to start", fire_failure};

static void fail_to_link(worker *self) {
    JSContext *ctx = self->child->ctx;
    JSValue error = JS_GetException(ctx);
    gyre_text text = {gyre_js_allocator(ctx)};
    gyre_js_add_string(ctx, &text, error);
    gyre_js_note_once(ctx, "The worker %.200s did not start: %s", self->url.bytes,
                      gyre_text_string(&text));
    gyre_text_free(&text);
    JS_FreeValue(ctx, error);
    gyre_child_close(self->child);
    gyre_loop_post(gyre_js_loop(self->child->parent), GYRE_SOURCE_DOM_MANIPULATION,
                   (gyre_work){&failure_work, self}, NULL);
}

static void run_worker(void *data) {
    worker *self = data;
    JSContext *ctx = self->child->ctx;
    gyre_text text = {gyre_js_allocator(ctx)}, name = text;
    gyre_web_add_source(ctx, &text, &self->script, NULL);
    gyre_web_add_script_name(&name, self->is_module ? gyre_web_base_url(ctx) : self->script.url);
    if (!self->is_module) {
        gyre_js_run_script(ctx, text.bytes, text.length, name.bytes);
    } else if (!gyre_js_try_module(ctx, text.bytes, text.length, name.bytes)) {
        fail_to_link(self);
    }
    gyre_text_free(&text);
    gyre_text_free(&name);
    gyre_channel_start(self->child->inside); /* Messages have waited until now. */
}

static bool is_refused(JSContext *ctx, const worker *self) {
    const gyre_resource *script = &self->script;
    if (script->error) return true;
    if (!gyre_resource_is_ok(script))
        gyre_js_note_once(ctx, "The worker %.200s did not start: its status is %d", self->url.bytes,
                          script->status);
    else if (self->is_module && !gyre_resource_is_javascript(script))
        gyre_js_note_once(ctx, "The worker %.200s did not start: its type is not JavaScript",
                          self->url.bytes);
    else
        return false;
    return true;
}

static void start(JSContext *ctx, worker *self, const char *name) {
    self->script =
        gyre_web_load(ctx, &(gyre_request){self->url.bytes, .mode = GYRE_MODE_SAME_ORIGIN});
    if (is_refused(ctx, self)) {
        gyre_loop_start_io(gyre_js_loop(ctx), GYRE_SOURCE_DOM_MANIPULATION, self->script.latency,
                           (gyre_work){&failure_work, self}, NULL);
        return;
    }
    gyre_text url = {gyre_js_allocator(ctx)}, label = url;
    gyre_text_format(&url, "%s%s", self->script.url,
                     self->url.bytes + strcspn(self->url.bytes, "#"));
    bool is_data = strncmp(url.bytes, "data:", 5) == 0;
    if (*name || strncmp(url.bytes, "http", 4) != 0)
        gyre_text_add_string(&label, *name ? name : "worker");
    else
        gyre_web_add_script_name(&label, self->script.url);

    gyre_child *child = self->child = gyre_child_new(ctx, label.bytes);
    gyre_js_set_module_loader(child->ctx, gyre_js_module_loader(ctx));
    gyre_web_install_worker_scope(&(gyre_worker_config){
        child, is_data ? "null" : gyre_web_origin(ctx), url.bytes, name, self->is_module});
    gyre_web_relay_errors(child->ctx, &self->target, &child->terminated);
    child->outside->port = &self->target;
    gyre_channel_start(child->outside);
    static const gyre_work_type start_work = {"worker started", run_worker};
    gyre_loop_start_io(gyre_js_loop(child->ctx), GYRE_SOURCE_SCRIPT,
                       self->script.latency + USUAL_START_TIME(gyre_js_loop(child->ctx)),
                       (gyre_work){&start_work, self}, NULL);
    gyre_js_wake_other_agent(ctx);
    gyre_text_free(&url);
    gyre_text_free(&label);
}

static bool read_options(JSContext *ctx, JSValueConst options, gyre_text *name, bool *is_module) {
    int credentials = 0, type = 0;
    bool ok = gyre_web_enum_member(ctx, options, "credentials", "same-origin omit include",
                                   &credentials) &&
              gyre_web_string_member(ctx, options, "name", name) &&
              gyre_web_enum_member(ctx, options, "type", "classic module", &type);
    *is_module = type;
    return ok;
}

/* The standard fires `error` for this. Chromium throws, and pages rely on that to fall back. */
static bool require_own_origin(JSContext *ctx, const char *url) {
    gyre_text origin = {gyre_js_allocator(ctx)};
    gyre_web_add_url_origin(&origin, url);
    bool ok = strncmp(url, "data:", 5) == 0 || strcmp(origin.bytes, gyre_web_origin(ctx)) == 0;
    gyre_text_free(&origin);
    if (!ok) gyre_web_throw(ctx, "SecurityError", "Worker: %.200s is on another origin.", url);
    return ok;
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    worker *self = gyre_js_construct(ctx, new_target, &gyre_idl_Worker);
    if (!self) return JS_EXCEPTION;
    gyre_text input = {gyre_js_allocator(ctx)}, name = self->url = input;
    bool ok = gyre_js_add_string(ctx, &input, argv[0]) &&
              read_options(ctx, gyre_js_argument(argc, argv, 1), &name, &self->is_module);
    if (ok && !(ok = gyre_web_parse_given_url(ctx, &self->url, &input)))
        gyre_web_throw(ctx, "SyntaxError", "Worker: '%.200s' is not a URL.",
                       gyre_text_string(&input));
    ok = ok && require_own_origin(ctx, self->url.bytes);
    if (ok) {
        keep(ctx, self);
        start(ctx, self, gyre_text_string(&name));
    } else {
        gyre_web_release(self);
    }
    gyre_text_free(&input);
    gyre_text_free(&name);
    return ok ? self->target.object.self : JS_EXCEPTION;
}

static JSValue post_message(JSContext *ctx, worker *self, int argc, JSValueConst *argv) {
    return gyre_child_post(ctx, self->child ? self->child->outside : &(gyre_channel_end){0}, argc,
                           argv);
}

static JSValue terminate(JSContext *ctx, worker *self, int argc, JSValueConst *argv) {
    self->terminated = true;
    if (self->child) gyre_child_terminate(self->child);
    return JS_UNDEFINED;
}

static void finalize(void *object) {
    worker *self = object;
    if (self->url.allocator) gyre_text_free(&self->url);
}

GYRE_INTERFACE(Worker,
    .size = sizeof(worker), .finalize = finalize,
    exact(
        constructor = construct,
        postMessage = post_message,
        terminate = terminate,
        onmessage, onmessageerror, onerror));

void gyre_web_install_workers(JSContext *ctx) {
    gyre_js_expose(ctx, &gyre_idl_Worker);
}
