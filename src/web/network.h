/* Fetch, XMLHttpRequest and the File API, which windows and workers both have. */
#ifndef GYRE_WEB_NETWORK_H
#define GYRE_WEB_NETWORK_H

#include "js/js.h"

void gyre_web_install_network(JSContext *ctx);

#endif
