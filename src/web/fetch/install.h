/* Fetch, XMLHttpRequest and the File API, which windows and workers both have. */
#ifndef GYRE_WEB_FETCH_INSTALL_H
#define GYRE_WEB_FETCH_INSTALL_H

#include "js/js.h"

void gyre_web_install_network(JSContext *ctx);
void gyre_web_install_fetch(JSContext *ctx); /* All but XMLHttpRequest. */

#endif
