/* Values as text, the way Node's util.inspect and util.format write them. */
#ifndef GYRE_JS_INSPECT_H
#define GYRE_JS_INSPECT_H

#include "js/js.h"

/* Both return false, with an exception pending, if script that they had to call threw. */
bool gyre_js_inspect(JSContext *ctx, gyre_text *out, JSValueConst value);
bool gyre_js_format(JSContext *ctx, gyre_text *out, int argc, JSValueConst *argv);

#endif
