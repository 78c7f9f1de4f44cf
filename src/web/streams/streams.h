/* The Streams Standard. Its steps are in glue/streams, which is loaded with the first stream. */
#ifndef GYRE_WEB_STREAMS_STREAMS_H
#define GYRE_WEB_STREAMS_STREAMS_H

#include "web/idl/scoped.h"

void gyre_web_install_streams(JSContext *ctx);

/* Gives the exports of glue/streams/bodies.js, or of a host's equal. May be JS_EXCEPTION. */
typedef JSValue gyre_body_glue(JSContext *ctx);
void gyre_web_set_body_glue(JSContext *ctx, gyre_body_glue *glue);
/* Calls one of those exports. It may run script, and throw. */
JSValue gyre_streams_call(JSContext *ctx, const char *name, int argc, JSValueConst *argv);
/* Calls a method of what one of them returned, with one argument, and reports what it throws. */
void gyre_streams_tell(JSContext *ctx, JSValueConst object, const char *name, JSValueConst value);
bool gyre_is_readable_stream(JSContext *ctx, JSValueConst value);

/* Between the files of this folder. */

/* What script sees of an object of the glue. */
typedef struct {
    gyre_js_object object;
    JSValue inner;
} gyre_shell;

const gyre_js_interface *gyre_shell_interface(const char *name); /* Or NULL. */
JSValue gyre_streams_make_native(JSContext *ctx);

#endif
