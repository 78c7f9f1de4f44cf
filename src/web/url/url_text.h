/* URLs as C strings. */
#ifndef GYRE_WEB_URL_URL_TEXT_H
#define GYRE_WEB_URL_URL_TEXT_H

#include "js/js.h"

/* The made-up origin whose "/" is the root folder. */
#define GYRE_ORIGIN "http://gyre.test"

/* Adds `input` resolved against `base`, or against the realm's base URL if that is NULL. False,
 * with no exception pending, if it is not a URL. Plain ones do not load the URL library. */
bool gyre_web_parse_url(JSContext *ctx, gyre_text *out, const char *input, const char *base);
/* The same for text from script, which may hold NULs. */
bool gyre_web_parse_given_url(JSContext *ctx, gyre_text *out, const gyre_text *input);
/* These take a URL that has been parsed. An opaque origin is "null". */
void gyre_web_add_url_origin(gyre_text *origin, const char *url);
void gyre_web_add_percent_decoded(gyre_text *text, const char *bytes, size_t length);
/* Scripts and modules are named, in stacks too, by their path under the root, or else by URL. */
void gyre_web_add_script_name(gyre_text *name, const char *url);
void gyre_web_add_script_url(gyre_text *url, const char *name);
bool gyre_web_script_name_is_url(const char *name);

/* Each realm's own. Set the base URL again whenever it changes. The setters copy. */
void gyre_web_set_origin(JSContext *ctx, const char *origin);
void gyre_web_set_base_url(JSContext *ctx, const char *url);
const char *gyre_web_origin(JSContext *ctx);
const char *gyre_web_base_url(JSContext *ctx);

#endif
