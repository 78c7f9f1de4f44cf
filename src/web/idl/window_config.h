/* What an API may know of the window that it runs in. web/window.c defines these. */
#ifndef GYRE_WEB_IDL_WINDOW_CONFIG_H
#define GYRE_WEB_IDL_WINDOW_CONFIG_H

#include "web/idl/idl.h"

typedef struct gyre_target gyre_target;

/* What a window asks of its page. */
typedef struct {
    void (*listener_added)(gyre_target *window, gyre_name type);
    JSValue (*compile_handler)(gyre_target *window, gyre_name type, JSValueConst text);
    /* A frame or an element of that name, or undefined. */
    JSValue (*find_named)(JSContext *window, const char *name);
    gyre_target *(*seen_from)(JSContext *viewer, JSContext *window); /* Borrowed. */
    JSContext *(*current)(JSContext *window); /* The window that its frame now shows. */
    /* For `new FormData(form)`: a new array of each name and then its value. May throw. */
    JSValue (*form_entries)(JSContext *ctx, JSValueConst form, JSValueConst submitter);
    JSValue (*parse_html)(JSContext *ctx, JSValueConst html, const char *url); /* May throw. */
} gyre_window_hooks;

typedef struct {
    const char *origin; /* Such as "http://gyre.test". */
    const char *url;
    bool hidden;
    const gyre_window_hooks *page;
} gyre_window_config;

/* The realm's global must be a Window. */
const gyre_window_config *gyre_web_window_config(JSContext *ctx);

#endif
