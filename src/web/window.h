/* HTML, #the-window-object */
#ifndef GYRE_WEB_WINDOW_H
#define GYRE_WEB_WINDOW_H

#include "js/binding.h"

typedef struct {
    const char *origin; /* Such as "http://gyre.test". */
    const char *url;
    bool hidden;
} gyre_window_config;

/* Makes the realm's global a Window, with every API that one has. Copies the config's strings. */
void gyre_web_install_window(JSContext *ctx, const gyre_window_config *config);

#endif
