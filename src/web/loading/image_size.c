#include "web/loading/image_size.h"

#include "js/refusals.h"
#include "web/loading/resource_parts.h"

#include <stdlib.h>

static double number_at(const char *bytes, size_t length, size_t at, int size, bool big_endian) {
    uint32_t number = 0;
    for (int i = 0; i < size && at + size <= length; i++)
        number = number << 8 | (uint8_t)bytes[at + (big_endian ? i : size - 1 - i)];
    return number;
}

static double svg_length(const char *tag, const char *attribute, double otherwise) {
    const char *at = strstr(tag, attribute);
    double length =
        at && at < tag + strcspn(tag, ">") ? strtod(at + strlen(attribute) + 1, NULL) : 0;
    return length > 0 && length < 1e9 ? length : otherwise;
}

bool gyre_web_read_image_size(JSContext *ctx, const char *bytes, size_t length, const char *type,
                              double size[2]) {
    const char *svg = strstr(bytes, "<svg");
    bool png = !strncmp(bytes, "\x89PNG", 4), jpeg = !strncmp(bytes, "\xff\xd8", 2);
    size_t at = 2;
    while (jpeg && at + 9 < length && ((uint8_t)bytes[at + 1] | 3) != 0xc3)
        at += 2 + (size_t)number_at(bytes, length, at + 2, 2, true);
    for (int axis = 0; axis < 2; axis++) {
        if (png || jpeg)
            size[axis] = number_at(bytes, length, png ? 16 + 4 * (size_t)axis : at + 7 - 2 * axis,
                                   png ? 4 : 2, true);
        else if (!strncmp(bytes, "GIF8", 4))
            size[axis] = number_at(bytes, length, 6 + 2 * axis, 2, false);
        else if (svg && type && strstr(type, "svg"))
            size[axis] = svg_length(svg, axis ? " height=" : " width=", axis ? 150 : 300);
        else
            size[axis] = 0;
    }
    if (size[0] > 0 || !type ||
        !gyre_header_list_has("image/webp image/avif image/bmp image/x-icon", type))
        return size[0] > 0;
    gyre_js_note_missing(ctx, "The size of an image other than PNG, JPEG, GIF or SVG", "it is 0");
    return true;
}
