#include "web/window.h"

#include "web/fetch/install.h"
#include "web/idl/missing.h"
#include "web/loading/resource.h"
#include "web/messaging/messages.h"
#include "web/scheduling/performance.h"
#include "web/scheduling/rendering.h"
#include "web/scheduling/scheduler.h"
#include "web/sockets/sockets.h"
#include "web/workers/dedicated_worker.h"

#include <string.h>

typedef struct {
    gyre_target target;
    gyre_window_config config;
    JSValue name;
} window;

const gyre_window_config *gyre_web_window_config(JSContext *ctx) {
    return &((const window *)gyre_global_target(ctx))->config;
}

void gyre_web_set_window_url(JSContext *ctx, const char *url) {
    gyre_window_config *config = &((window *)gyre_global_target(ctx))->config;
    char *copy = gyre_copy_text(gyre_js_allocator(ctx), url, strlen(url));
    gyre_release(gyre_js_allocator(ctx), (char *)config->url);
    config->url = copy;
}

static bool passive_by_default(const gyre_target *target) {
    return true;
}

static void listener_added(gyre_target *target, gyre_name type) {
    ((window *)target)->config.page->listener_added(target, type);
}

static JSValue compile_handler(gyre_target *target, gyre_name type, JSValueConst text) {
    return ((window *)target)->config.page->compile_handler(target, type, text);
}

static const gyre_target_type target_type = {.passive_by_default = passive_by_default,
                                             .listener_added = listener_added,
                                             .compile_handler = compile_handler};

enum { NAME, EVENT, ALWAYS_TRUE, ALWAYS_FALSE };

static JSValue get_attribute(JSContext *ctx, JSValueConst self, int which) {
    const window *global = gyre_js_unwrap(ctx, self, &gyre_idl_Window);
    if (!global) return JS_EXCEPTION;
    const gyre_event *event = gyre_current_event(global->target.object.ctx);
    switch (which) {
    case NAME: return JS_DupValue(ctx, global->name);
    case EVENT: return event ? gyre_web_wrap(event) : JS_UNDEFINED;
    default: return JS_NewBool(ctx, which == ALWAYS_TRUE);
    }
}

static JSValue set_name(JSContext *ctx, JSValueConst self, JSValueConst value) {
    window *global = gyre_js_unwrap(ctx, self, &gyre_idl_Window);
    JSValue name = global ? JS_ToString(ctx, value) : JS_EXCEPTION;
    if (JS_IsException(name)) return name;
    gyre_js_assign(ctx, &global->name, name);
    return JS_UNDEFINED;
}

GYRE_MEMBERS(window_globals, Window,
    exact(
        name = {get_attribute(NAME), set_name},
        event = get_attribute(EVENT),
        isSecureContext = get_attribute(ALWAYS_TRUE),
        crossOriginIsolated = get_attribute(ALWAYS_FALSE)),
    inert(onorientationchange));

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((const window *)object)->name);
}

static void finalize(void *object) {
    const window *global = object;
    gyre_allocator *allocator = gyre_js_allocator(global->target.object.ctx);
    gyre_release(allocator, (char *)global->config.origin);
    gyre_release(allocator, (char *)global->config.url);
}

GYRE_INTERFACE(Window, .size = sizeof(window), .visit = visit, .finalize = finalize);

/* Attributes that never change are plain values, which the engine reads much faster than it calls
 * a getter. A [Replaceable] one is writable. */
static void define_constants(JSContext *ctx, const window *global) {
    const struct {
        const char *name;
        JSValue value;
        int flags;
    } constants[] = {
        {"window", gyre_web_wrap(global), JS_PROP_ENUMERABLE},
        {"self", gyre_web_wrap(global), JS_PROP_C_W_E},
        {"frames", gyre_web_wrap(global), JS_PROP_C_W_E},
        {"opener", JS_NULL, JS_PROP_C_W_E},
        {"origin", JS_NewString(ctx, global->config.origin), JS_PROP_C_W_E},
    };
    for (size_t i = 0; i < GYRE_COUNT(constants); i++)
        JS_DefinePropertyValueStr(ctx, gyre_js_global(ctx), constants[i].name, constants[i].value,
                                  constants[i].flags);
}

static int find_named(JSContext *ctx, JSPropertyDescriptor *out, JSValueConst self, JSAtom atom) {
    JSContext *own = JS_GetOpaque(self, JS_GetClassID(self));
    JSValue key = JS_AtomToValue(ctx, atom), found = JS_UNDEFINED;
    if (JS_IsString(key)) {
        const char *name = gyre_js_to_c_string(ctx, NULL, key);
        found = gyre_web_window_config(own)->page->find_named(own, name);
        JS_FreeCString(ctx, name);
    }
    JS_FreeValue(ctx, key);
    if (JS_IsUndefined(found)) return false;
    if (out)
        *out = (JSPropertyDescriptor){JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE, found, JS_UNDEFINED,
                                      JS_UNDEFINED};
    else
        JS_FreeValue(ctx, found);
    return true;
}

/* Web IDL, #named-properties-object */
static void install_named_properties(JSContext *ctx) {
    static JSClassExoticMethods methods = {find_named, .set_property = gyre_js_set_above};
    static const JSClassDef class = {"WindowProperties", .exotic = &methods};
    static JSClassID id; /* The same in every runtime, and set once. */
    JS_NewClassID(&id);
    if (!JS_IsRegisteredClass(JS_GetRuntime(ctx), id)) JS_NewClass(JS_GetRuntime(ctx), id, &class);
    JSValue named = JS_NewObjectProtoClass(ctx, gyre_js_prototype(ctx, &gyre_idl_EventTarget), id);
    JS_SetOpaque(named, ctx);
    JS_SetPrototype(ctx, gyre_js_prototype(ctx, &gyre_idl_Window), named);
    JS_FreeValue(ctx, named);
}

static const gyre_js_names global_names = GYRE_WINDOW_NAMES;

void gyre_web_install_window(JSContext *ctx, const gyre_window_config *config) {
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    window *global = gyre_js_adopt_global(ctx, &gyre_idl_Window);
    global->target.type = &target_type;
    global->config = *config;
    global->config.origin = gyre_copy_text(allocator, config->origin, strlen(config->origin));
    global->config.url = gyre_copy_text(allocator, config->url, strlen(config->url));
    global->name = JS_NewString(ctx, "");
    gyre_web_set_origin(ctx, config->origin);
    gyre_web_set_base_url(ctx, config->url);
    define_constants(ctx, global);
    gyre_js_define_globals(ctx, window_globals, GYRE_COUNT(window_globals));
    gyre_js_expose(ctx, &gyre_idl_Window);

    gyre_web_install_window_or_worker(ctx, config->origin);
    gyre_web_install_window_messages(ctx);
    gyre_web_install_animation_frames(ctx, config->hidden);
    gyre_web_install_idle_callbacks(ctx);
    gyre_web_install_scheduler(ctx);
    gyre_web_install_performance(ctx);
    gyre_web_install_network(ctx);
    gyre_web_install_sockets(ctx);
    gyre_web_install_workers(ctx);
    install_named_properties(ctx);
    gyre_web_watch_global(ctx, &global_names);
}
