/* Whatever a file holds or declares, its text is UTF-8 with no lone carriage return. */
#include "fuzz.h"
#include "web/loading/charset.h"

static void try_text(const char *text, size_t length) {
    gyre_text decoded = {&gyre_malloc_or_exit}, problem = decoded;
    gyre_add_file_text(&decoded, text, length, gyre_encoding_of_page(text), &problem);
    for (size_t at = 0, size; at < decoded.length; at += size) {
        size = gyre_utf8_length(decoded.bytes + at, decoded.length - at);
        assert(size && (decoded.bytes[at] != '\r' || decoded.bytes[at + 1] == '\n'));
    }
    gyre_text_free(&decoded);
    gyre_text_free(&problem);
}
