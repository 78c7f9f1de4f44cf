/* Starting a server script. Its global is a worker's, without a parent. */
#include "web/server/server.h"

#include "js/modules/modules.h"
#include "web/fetch/fetch.h"
#include "web/idl/scoped.h"
#include "web/sockets/sockets.h"
#include "web/workers/dedicated_worker.h"

typedef struct {
    gyre_server server;
    const gyre_server_script *script;
    gyre_child child;
    gyre_channel_end no_parent;
    JSValue announce; /* It fulfils `start`. */
} host;

static void free_host(JSContext *ctx, void *state) {
    host *self = state;
    JS_FreeValue(ctx, self->server.handler);
    JS_FreeValue(ctx, self->server.environment);
    JS_FreeValue(ctx, self->server.start);
    JS_FreeValue(ctx, self->announce);
}

static const gyre_js_state_type host_type = {sizeof(host), .free = free_host};

static bool find_handler(JSContext *ctx, host *self, JSValueConst exports) {
    GYRE_VALUE(handler, JS_GetPropertyStr(ctx, exports, "default"));
    GYRE_VALUE(method, JS_IsObject(handler.value) ? JS_GetPropertyStr(ctx, handler.value, "fetch")
                                                  : JS_UNDEFINED);
    bool is_found = JS_IsFunction(ctx, method.value);
    if (is_found)
        self->server.handler = JS_DupValue(ctx, handler.value);
    else if (!JS_IsException(method.value))
        gyre_js_throw_type_error(ctx, "%s must have `export default { fetch(request) { … } }`",
                                 self->script->name);
    return is_found;
}

/* data: the module's namespace. */
static JSValue open_doors(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv,
                          int failed, JSValue *data) {
    host *self = gyre_js_state(ctx, &host_type);
    if (failed)
        gyre_js_report(ctx, argv[0]);
    else if (!find_handler(ctx, self, data[0]))
        gyre_js_report_pending(ctx);
    return JS_Call(ctx, self->announce, JS_UNDEFINED, 0, NULL);
}

JSValueConst gyre_server_boot(gyre_server *server) {
    if (JS_IsObject(server->start)) return server->start;
    host *self = (host *)server;
    JSContext *ctx = server->ctx;
    JSValue settlers[2];
    server->start = JS_NewPromiseCapability(ctx, settlers);
    self->announce = settlers[0];
    JS_FreeValue(ctx, settlers[1]);
    const gyre_server_script *script = self->script;
    JSValue exports = JS_UNDEFINED;
    gyre_js_enter(ctx);
    JSValue promise =
        gyre_js_start_module(ctx, script->text, script->length, script->name, &exports);
    if (JS_IsException(promise)) promise = gyre_promise_rejected(ctx);
    gyre_js_react(ctx, promise, JS_NewCFunctionData(ctx, open_doors, 1, false, 1, &exports),
                  JS_NewCFunctionData(ctx, open_doors, 1, true, 1, &exports));
    JS_FreeValue(ctx, promise);
    JS_FreeValue(ctx, exports);
    gyre_js_leave(ctx);
    return server->start;
}

/* Middleware copies a response by `new Response(old.body, old)`, which reads this. */
static JSValue get_socket(JSContext *ctx, JSValueConst self, int magic) {
    const gyre_response *response = gyre_js_unwrap(ctx, self, &gyre_idl_Response);
    if (!response) return JS_EXCEPTION;
    return JS_IsObject(response->socket) ? JS_DupValue(ctx, response->socket) : JS_NULL;
}

static host *start(const gyre_server_script *script, JSContext *client) {
    gyre_js *js = gyre_js_new_sibling(client, script->name);
    gyre_js_set_manners(js, (gyre_js_manners){.has_no_origin = true, .is_server = true});
    JSContext *ctx = gyre_js_new_realm(js);
    host *self = gyre_js_state(ctx, &host_type);
    self->server = (gyre_server){ctx, JS_UNDEFINED, JS_NewObject(ctx)};
    self->script = script;
    self->child = (gyre_child){.ctx = ctx, .inside = &self->no_parent};
    gyre_js_set_module_loader(ctx, script->loader);
    gyre_web_install_worker_scope(
        &(gyre_worker_config){&self->child, GYRE_ORIGIN, GYRE_ORIGIN "/", "", true});
    static const char *const parents[] = {"postMessage", "close", "onmessage", "onmessageerror"};
    for (size_t i = 0; i < GYRE_COUNT(parents); i++) {
        JSAtom name = JS_NewAtom(ctx, parents[i]);
        JS_DeleteProperty(ctx, gyre_js_global(ctx), name, 0);
        JS_FreeAtom(ctx, name);
    }
    gyre_web_install_socket_pairs(ctx);
    static const JSCFunctionListEntry socket[] = {GYRE_JS_ATTRIBUTE("webSocket", get_socket, NULL)};
    JS_SetPropertyFunctionList(ctx, gyre_js_prototype(ctx, &gyre_idl_Response), socket, 1);
    return self;
}

typedef GYRE_VECTOR(host *) hosts;

static void free_hosts(JSContext *ctx, void *state) {
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), (hosts *)state);
}

gyre_wire *gyre_server_connect(const gyre_server_script *script, JSContext *client) {
    static const gyre_js_state_type type = {sizeof(hosts), .free = free_hosts};
    hosts *all = gyre_js_shared_state(client, &type);
    size_t index = 0;
    while (index < all->count && all->items[index]->script != script) index++;
    if (index == all->count) {
        host *started = start(script, client);
        GYRE_PUSH(gyre_js_allocator(client), all, started);
    }
    return gyre_visit_new(&all->items[index]->server);
}
