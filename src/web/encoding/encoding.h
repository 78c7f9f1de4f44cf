/* Text and base64, to bytes and back. */
#ifndef GYRE_WEB_ENCODING_ENCODING_H
#define GYRE_WEB_ENCODING_ENCODING_H

#include "js/js.h"

void gyre_web_install_encoding(JSContext *ctx);
void gyre_web_install_base64(JSContext *ctx);

void gyre_web_add_base64(gyre_text *text, const char *bytes, size_t length);
bool gyre_web_decode_base64(gyre_text *text); /* In place. False if it is not base64. */

#endif
