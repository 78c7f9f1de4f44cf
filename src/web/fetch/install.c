#include "web/fetch/install.h"
#include "web/fetch/fetch.h"

void gyre_web_install_fetch(JSContext *ctx) {
    static const JSCFunctionListEntry globals[] = {GYRE_JS_METHOD("fetch", 1, gyre_fetch)};
    gyre_js_define_globals(ctx, globals, GYRE_COUNT(globals));
    gyre_js_expose(ctx, &gyre_headers_interface);
    gyre_js_expose(ctx, &gyre_request_interface);
    gyre_js_expose(ctx, &gyre_response_interface);
    gyre_js_expose(ctx, &gyre_form_data_interface);
    gyre_web_install_blobs(ctx);
}

void gyre_web_install_network(JSContext *ctx) {
    gyre_web_install_fetch(ctx);
    gyre_web_install_xhr(ctx);
}
