/* HTML, #worker-locations and #the-workernavigator-object */
#include "web/loading/resource.h"
#include "web/url/url.h"
#include "web/workers/dedicated_worker.h"
#include "web/workers/navigator.h"

static const char *const parts[] = {"href", "origin",   "protocol", "host", "hostname",
                                    "port", "pathname", "search",   "hash"};

static JSValue get_part(JSContext *ctx, void *object, int part) {
    JSValue url = JS_NewString(ctx, gyre_web_base_url(ctx));
    if (part) gyre_js_assign(ctx, &url, gyre_web_url_part(ctx, url, parts[part]));
    return url;
}

static JSValue to_string(JSContext *ctx, void *location, int argc, JSValueConst *argv) {
    return get_part(ctx, location, 0);
}

GYRE_INTERFACE(WorkerLocation,
    exact(
        href = get_part(0),
        origin = get_part(1),
        protocol = get_part(2),
        host = get_part(3),
        hostname = get_part(4),
        port = get_part(5),
        pathname = get_part(6),
        search = get_part(7),
        hash = get_part(8),
        toString = to_string));

GYRE_INTERFACE(WorkerNavigator, NavigatorFacts);

enum { LOCATION, NAVIGATOR, PLACES };

static void release_places(JSContext *ctx, void *state) {
    for (int i = 0; i < PLACES; i++) gyre_web_release(((void **)state)[i]);
}

static JSValue get_place(JSContext *ctx, void *object, int which) {
    static const gyre_js_state_type type = {sizeof(void *[PLACES]), .free = release_places};
    void **places = gyre_js_state(ctx, &type);
    if (!places[which])
        places[which] = gyre_js_create(ctx, which == LOCATION ? &gyre_idl_WorkerLocation
                                                              : &gyre_idl_WorkerNavigator);
    return gyre_web_wrap(places[which]);
}

GYRE_MEMBERS(worker_places_members, WorkerGlobalScope,
    exact(
        location = get_place(LOCATION),
        navigator = get_place(NAVIGATOR)));

void gyre_web_install_worker_places(JSContext *ctx) {
    const gyre_js_interface *base = gyre_global_target(ctx)->object.interface->parent;
    JS_SetPropertyFunctionList(ctx, gyre_js_prototype(ctx, base), worker_places_members,
                               GYRE_COUNT(worker_places_members));
    gyre_js_expose(ctx, &gyre_idl_WorkerLocation);
    gyre_js_expose(ctx, &gyre_idl_WorkerNavigator);
}
