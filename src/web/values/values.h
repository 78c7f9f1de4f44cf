/* The APIs that handle values and never touch the loop. Every kind of global has them. */
#ifndef GYRE_WEB_VALUES_VALUES_H
#define GYRE_WEB_VALUES_VALUES_H

#include "js/js.h"

/* Installs all that follow, the console, DOMException, structuredClone, encodings and URLs. */
void gyre_web_install_values(JSContext *ctx);

void gyre_web_install_language(JSContext *ctx);
JSValueConst gyre_web_dispose_symbol(JSContext *ctx);
void gyre_web_install_crypto(JSContext *ctx);

#endif
