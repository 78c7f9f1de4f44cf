/* The size that an image's header gives. */
#ifndef GYRE_WEB_LOADING_IMAGE_SIZE_H
#define GYRE_WEB_LOADING_IMAGE_SIZE_H

#include "js/js.h"

/* False if it is no image. A NUL follows `bytes`, and `type` may be NULL. */
bool gyre_web_read_image_size(JSContext *ctx, const char *bytes, size_t length, const char *type,
                              double size[2]);

#endif
