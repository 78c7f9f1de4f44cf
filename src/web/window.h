/* HTML, #the-window-object */
#ifndef GYRE_WEB_WINDOW_H
#define GYRE_WEB_WINDOW_H

#include "web/events/event_target.h"
#include "web/idl/window_config.h"

/* Makes the realm's global a Window, with every API that one has. Copies the config's strings. */
void gyre_web_install_window(JSContext *ctx, const gyre_window_config *config);
void gyre_web_set_window_url(JSContext *ctx, const char *url);

#endif
