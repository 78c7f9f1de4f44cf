/* HTML, #the-window-object */
#ifndef GYRE_WEB_WINDOW_H
#define GYRE_WEB_WINDOW_H

#include "js/binding.h"

typedef struct {
    const char *origin; /* Such as "http://gyre.test". */
    const char *url;
    bool hidden;
} gyre_window_config;

extern const gyre_js_interface gyre_window_interface;

/* Makes the realm's global a Window, with every API that one has. Copies the config's strings. */
void gyre_web_install_window(JSContext *ctx, const gyre_window_config *config);
/* The realm's global must be a Window. */
const gyre_window_config *gyre_web_window_config(JSContext *ctx);

/* Parts of that installer which only a window has. */
void gyre_web_install_window_messages(JSContext *ctx);
void gyre_web_install_location(JSContext *ctx);

#endif
