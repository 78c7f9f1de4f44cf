#include "web/window.h"

#include "web/timers.h"
#include "web/values.h"

void gyre_web_install_window(JSContext *ctx, const gyre_window_config *config) {
    gyre_web_install_values(ctx);
    gyre_web_install_timers(ctx);
}
