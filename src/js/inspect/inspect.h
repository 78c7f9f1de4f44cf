/* Values as text, the way Node's util.inspect and util.format write them. Each function that
 * returns a bool returns false, with an exception pending, if script that it had to call threw. */
#ifndef GYRE_JS_INSPECT_INSPECT_H
#define GYRE_JS_INSPECT_INSPECT_H

#include "js/js.h"

/* With the default options. It adds UTF-8: a lone surrogate becomes U+FFFD. */
bool gyre_js_inspect(JSContext *ctx, gyre_text *out, JSValueConst value);

enum { GYRE_COMPACT_TRUE = -1 };
enum { GYRE_GETTERS_WITHOUT_SETTER = 1, GYRE_GETTERS_WITH_SETTER = 2 };

/* Named after util.inspect's. A limit may be INFINITY. */
typedef struct {
    double depth, break_length, max_array_length, max_string_length;
    int compact; /* A number of levels, 0 for `false`, or GYRE_COMPACT_TRUE. */
    int getters; /* Which kinds to call. */
    bool show_hidden, show_proxy, colors, custom_inspect, sorted, numeric_separator;
} gyre_inspect_options;

extern const gyre_inspect_options gyre_inspect_defaults;

/* Overrides the options that `object` names. A primitive names none. */
bool gyre_js_read_inspect_options(JSContext *ctx, JSValueConst object,
                                  gyre_inspect_options *options);

/* These two keep lone surrogates, as the engine's own C strings do. */
bool gyre_js_inspect_with(JSContext *ctx, gyre_text *out, JSValueConst value,
                          const gyre_inspect_options *options);
bool gyre_js_format_with(JSContext *ctx, gyre_text *out, int argc, JSValueConst *argv,
                         const gyre_inspect_options *options);

/* Adds ToString(value), lone surrogates and all. */
bool gyre_js_add_string(JSContext *ctx, gyre_text *out, JSValueConst value);
/* Turns each lone surrogate from byte `start` on into U+FFFD, which is as long. */
void gyre_js_replace_surrogates(gyre_text *text, size_t start);
/* The length of text as a string, in UTF-16 units. */
size_t gyre_js_text_units(const char *bytes, size_t length);
/* The columns that text takes on a terminal. */
size_t gyre_js_text_width(const char *bytes, size_t length);

#endif
