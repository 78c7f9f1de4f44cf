#include "web/fetch/install.h"
#include "web/fetch/fetch.h"
#include "web/streams/streams.h"

GYRE_MEMBERS(fetch_globals, Window,
    exact(fetch = gyre_fetch));

void gyre_web_install_fetch(JSContext *ctx) {
    gyre_js_define_globals(ctx, fetch_globals, GYRE_COUNT(fetch_globals));
    gyre_js_expose(ctx, &gyre_idl_Headers);
    gyre_js_expose(ctx, &gyre_idl_Request);
    gyre_js_expose(ctx, &gyre_idl_Response);
    gyre_js_expose(ctx, &gyre_idl_FormData);
    gyre_web_install_blobs(ctx);
}

void gyre_web_install_network(JSContext *ctx) {
    gyre_web_install_fetch(ctx);
    gyre_web_install_xhr(ctx);
    gyre_web_install_streams(ctx);
}
