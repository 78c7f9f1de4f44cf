/* From the bytes of a script, page or data file to the UTF-8 that gyre works in. */
#ifndef GYRE_WEB_LOADING_CHARSET_H
#define GYRE_WEB_LOADING_CHARSET_H

#include "base/text.h"

/* An encoding is its name in the Encoding Standard, a static string. These give NULL for none. */

/* From a Content-Type, or a script's `charset` attribute. Both accept NULL. */
const char *gyre_encoding_of_type(const char *type);
const char *gyre_encoding_of_label(const char *label);
const char *gyre_any_encoding_of_label(const char *label); /* UTF-16 too. */
/* From a page's <meta> element. */
const char *gyre_encoding_of_page(const char *bytes);

/* Adds the text without a byte order mark, and with a line feed in each line ending. The mark
 * decides the encoding. Without one, `declared` does, which may be NULL for UTF-8. If the text is
 * damaged, U+FFFD stands for what is, and the reason, to follow the file's name, is added to
 * `problem`. */
void gyre_add_file_text(gyre_text *text, const char *bytes, size_t length, const char *declared,
                        gyre_text *problem);

/* Encoding, #decode: the same, but line endings stay and damage is no problem. */
void gyre_add_encoded_text(gyre_text *text, const char *bytes, size_t length, const char *declared);

#endif
