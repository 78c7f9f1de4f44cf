#include "web/values.h"

#include "web/clone.h"
#include "web/dom_exception.h"

void gyre_web_install_values(JSContext *ctx) {
    gyre_web_install_console(ctx);
    gyre_web_install_clone(ctx);
    gyre_web_install_dom_exception(ctx);
}
