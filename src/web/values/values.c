#include "web/values/values.h"

#include "web/clone/clone.h"
#include "web/console/console.h"
#include "web/encoding/encoding.h"
#include "web/idl/dom_exception.h"
#include "web/url/url.h"

void gyre_web_install_values(JSContext *ctx) {
    gyre_web_install_language(ctx);
    gyre_web_install_console(ctx);
    gyre_web_install_clone(ctx);
    gyre_web_install_dom_exception(ctx);
    gyre_web_install_encoding(ctx);
    gyre_web_install_base64(ctx);
    gyre_web_install_crypto(ctx);
    gyre_web_install_url(ctx);
}
