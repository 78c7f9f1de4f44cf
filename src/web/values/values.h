/* The APIs that handle values and never touch the loop. Every kind of global has them. */
#ifndef GYRE_WEB_VALUES_VALUES_H
#define GYRE_WEB_VALUES_VALUES_H

#include "js/js.h"

/* Installs all that follow, and DOMException, structuredClone, URL and URLSearchParams. */
void gyre_web_install_values(JSContext *ctx);

void gyre_web_install_console(JSContext *ctx);
void gyre_web_install_encoding(JSContext *ctx);
void gyre_web_install_base64(JSContext *ctx);
void gyre_web_install_language(JSContext *ctx);
JSValueConst gyre_web_dispose_symbol(JSContext *ctx);
void gyre_web_install_crypto(JSContext *ctx);

void gyre_web_add_base64(gyre_text *text, const char *bytes, size_t length);
bool gyre_web_decode_base64(gyre_text *text); /* In place. False if it is not base64. */

#endif
