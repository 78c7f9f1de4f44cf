/* HTML, #dedicatedworkerglobalscope */
#include "js/inspect/inspect.h"
#include "web/database/install.h"
#include "web/events/abort.h"
#include "web/events/error_events.h"
#include "web/events/event_classes.h"
#include "web/fetch/install.h"
#include "web/files/files.h"
#include "web/idl/dom_exception.h"
#include "web/idl/missing.h"
#include "web/loading/resource.h"
#include "web/locks/locks.h"
#include "web/messaging/messages.h"
#include "web/scheduling/performance.h"
#include "web/scheduling/rendering.h"
#include "web/scheduling/scheduler.h"
#include "web/scheduling/timers.h"
#include "web/sockets/sockets.h"
#include "web/values/values.h"
#include "web/workers/dedicated_worker.h"

typedef struct {
    gyre_target target;
    gyre_child *child;
    bool is_module;
} scope;

/* HTML, #fetch-a-classic-worker-imported-script, then running it with errors rethrown.
 * `script` is zeroed unless it has been loaded. */
static bool import_script(JSContext *ctx, const char *url, gyre_resource script) {
    if (!script.latency) script = gyre_web_load(ctx, &(gyre_request){url});
    bool needs_type = strncmp(url, "http", 4) == 0; /* Chromium takes any blob. */
    if (!gyre_resource_is_ok(&script) || (needs_type && !gyre_resource_is_javascript(&script))) {
        gyre_web_throw(ctx, "NetworkError", "importScripts: %.200s %s.", url,
                       gyre_resource_is_ok(&script) ? "is not JavaScript" : "failed to load");
        return false;
    }
    gyre_text text = {gyre_js_allocator(ctx)}, name = text;
    gyre_web_add_source(ctx, &text, &script, NULL);
    gyre_web_add_script_name(&name, script.url);
    JSValue result = JS_Eval(ctx, text.bytes, text.length, name.bytes, JS_EVAL_TYPE_GLOBAL);
    gyre_text_free(&text);
    gyre_text_free(&name);
    JS_FreeValue(ctx, result);
    if (JS_IsException(result) && script.type == GYRE_RESPONSE_OPAQUE)
        gyre_web_throw(ctx, "NetworkError", "importScripts: %.200s, of another origin, threw.",
                       url);
    return !JS_IsException(result);
}

/* Adds the URL and a NUL. */
static bool add_url(JSContext *ctx, gyre_text *urls, JSValueConst value) {
    const char *input = gyre_js_to_c_string(ctx, NULL, value);
    bool ok = input && gyre_web_parse_url(ctx, urls, input, NULL);
    if (input && !ok)
        gyre_web_throw(ctx, "SyntaxError", "importScripts: '%.200s' is not a URL.", input);
    JS_FreeCString(ctx, input);
    gyre_text_add(urls, "", 1);
    return ok;
}

/* HTML, #import-scripts-into-worker-global-scope */
static JSValue import_scripts(JSContext *ctx, const scope *self, int argc, JSValueConst *argv) {
    if (self->is_module)
        return JS_ThrowTypeError(ctx, "importScripts cannot be used in a module worker");
    gyre_text urls = {gyre_js_allocator(ctx)};
    bool ok = true;
    for (int i = 0; ok && i < argc; i++) ok = add_url(ctx, &urls, argv[i]);
    /* A blob is taken as its URL is parsed, so an earlier script cannot revoke it. */
    gyre_resource *blobs = gyre_allocate(urls.allocator, ((size_t)argc + 1) * sizeof *blobs);
    const char *url = urls.bytes;
    for (int i = 0; ok && i < argc; i++, url += strlen(url) + 1)
        if (strncmp(url, "blob:", 5) == 0) blobs[i] = gyre_web_load(ctx, &(gyre_request){url});
    url = urls.bytes;
    for (int i = 0; ok && i < argc; i++, url += strlen(url) + 1)
        ok = import_script(ctx, url, blobs[i]);
    gyre_release(urls.allocator, blobs);
    gyre_text_free(&urls);
    return ok ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue post_message(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    const scope *self = gyre_js_unwrap(ctx, this, &gyre_idl_DedicatedWorkerGlobalScope);
    return self ? gyre_child_post(ctx, self->child->inside, argc, argv) : JS_EXCEPTION;
}

static JSValue close_scope(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    const scope *self = gyre_js_unwrap(ctx, this, &gyre_idl_DedicatedWorkerGlobalScope);
    if (self) gyre_child_close(self->child);
    return self ? JS_UNDEFINED : JS_EXCEPTION;
}

enum { SELF, ALWAYS_TRUE, ALWAYS_FALSE };

static JSValue get_attribute(JSContext *ctx, const scope *self, int which) {
    return which == SELF ? gyre_web_wrap(self) : JS_NewBool(ctx, which == ALWAYS_TRUE);
}

GYRE_MEMBERS(worker_scope_globals, DedicatedWorkerGlobalScope,
    exact(
        postMessage = post_message,
        close = close_scope,
        onmessage, onmessageerror));

GYRE_INTERFACE(WorkerGlobalScope,
    .size = sizeof(scope),
    exact(
        self = get_attribute(SELF),
        isSecureContext = get_attribute(ALWAYS_TRUE),
        crossOriginIsolated = get_attribute(ALWAYS_FALSE),
        importScripts = import_scripts,
        onerror, onlanguagechange, onoffline, ononline, onrejectionhandled, onunhandledrejection));

GYRE_INTERFACE(DedicatedWorkerGlobalScope);

void gyre_web_install_window_or_worker(JSContext *ctx, const char *origin) {
    /* No page is cross-origin isolated, so none may share memory. */
    JSAtom shared = JS_NewAtom(ctx, "SharedArrayBuffer");
    if (!gyre_js_manners_of(ctx)->has_no_origin)
        JS_DeleteProperty(ctx, gyre_js_global(ctx), shared, 0);
    JS_FreeAtom(ctx, shared);
    gyre_web_install_values(ctx);
    gyre_web_install_timers(ctx);
    gyre_web_install_events(ctx);
    gyre_web_install_errors(ctx);
    gyre_web_install_rejections(ctx);
    gyre_web_install_abort(ctx);
    gyre_web_install_ports(ctx);
    gyre_web_install_broadcast(ctx, origin);
    gyre_web_offer_globals(ctx, gyre_web_build_database_global);
    gyre_web_offer_globals(ctx, gyre_web_build_file_reader);
    gyre_web_offer_globals(ctx, gyre_web_build_image_bitmap);
    gyre_web_offer_globals(ctx, gyre_web_build_locks);
    gyre_web_offer_globals(ctx, gyre_web_build_performance_observer);
}

static const gyre_js_names global_names = GYRE_WORKER_NAMES;

void gyre_web_install_worker_scope(const gyre_worker_config *config) {
    JSContext *ctx = config->child->ctx;
    scope *self = gyre_js_adopt_global(ctx, &gyre_idl_DedicatedWorkerGlobalScope);
    self->child = config->child;
    self->is_module = config->is_module;
    self->child->inside->port = &self->target;
    gyre_web_set_origin(ctx, config->origin);
    gyre_web_set_base_url(ctx, config->url);
    JS_SetPropertyStr(ctx, gyre_js_global(ctx), "name", JS_NewString(ctx, config->name));
    JS_SetPropertyStr(ctx, gyre_js_global(ctx), "origin", JS_NewString(ctx, config->origin));
    gyre_js_define_globals(ctx, worker_scope_globals, GYRE_COUNT(worker_scope_globals));
    gyre_js_expose(ctx, &gyre_idl_WorkerGlobalScope);
    gyre_js_expose(ctx, &gyre_idl_DedicatedWorkerGlobalScope);

    gyre_web_install_window_or_worker(ctx, config->origin);
    gyre_web_install_animation_frames(ctx, false);
    gyre_web_install_scheduler(ctx);
    gyre_web_install_performance(ctx);
    gyre_web_install_network(ctx);
    gyre_web_install_sockets(ctx);
    gyre_web_install_workers(ctx);
    gyre_web_install_worker_places(ctx);
    gyre_web_watch_global(ctx, &global_names);
}
