/* HTML, #the-window-object */
#ifndef GYRE_WEB_WINDOW_H
#define GYRE_WEB_WINDOW_H

#include "web/events/event_target.h"

/* What a window asks of its page. */
typedef struct {
    void (*listener_added)(gyre_target *window, gyre_name type);
    JSValue (*compile_handler)(gyre_target *window, gyre_name type, JSValueConst text);
    /* A property that the global object does not have yet, or undefined. */
    JSValue (*find_named)(JSContext *window, const char *name);
    gyre_target *(*seen_from)(JSContext *viewer, JSContext *window); /* Borrowed. */
    JSContext *(*current)(JSContext *window); /* The window that its frame now shows. */
    /* For `new FormData(form)`: a new array of each name and then its value. May throw. */
    JSValue (*form_entries)(JSContext *ctx, JSValueConst form, JSValueConst submitter);
} gyre_window_hooks;

typedef struct {
    const char *origin; /* Such as "http://gyre.test". */
    const char *url;
    bool hidden;
    const gyre_window_hooks *page;
} gyre_window_config;

extern const gyre_js_interface gyre_window_interface;

/* Makes the realm's global a Window, with every API that one has. Copies the config's strings. */
void gyre_web_install_window(JSContext *ctx, const gyre_window_config *config);
/* The realm's global must be a Window. */
const gyre_window_config *gyre_web_window_config(JSContext *ctx);
void gyre_web_set_window_url(JSContext *ctx, const char *url);

void gyre_web_install_window_messages(JSContext *ctx);
/* The steps of postMessage, called in `ctx` on the window of the realm `receiver`. */
JSValue gyre_web_post_to_window(JSContext *ctx, JSContext *receiver, int argc, JSValueConst *argv);

#endif
