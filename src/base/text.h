/* A growable string, for allocators that cannot fail. Start with `gyre_text text = {allocator};`.
 */
#ifndef GYRE_BASE_TEXT_H
#define GYRE_BASE_TEXT_H

#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    gyre_allocator *allocator;
    char *bytes; /* NULL until something is added; then always ends in a NUL. */
    size_t length, capacity;
} gyre_text;

void gyre_text_grow(gyre_text *text, size_t length); /* Makes room for that much more. */

/* Adds `length` bytes for the caller to fill. These are inline as most additions are a few bytes.
 */
static inline char *gyre_text_extend(gyre_text *text, size_t length) {
    if (!text->bytes || text->length + length >= text->capacity) gyre_text_grow(text, length);
    char *start = text->bytes + text->length;
    text->length += length;
    start[length] = '\0';
    return start;
}

static inline void gyre_text_add(gyre_text *text, const char *bytes, size_t length) {
    char *start = gyre_text_extend(text, length);
    if (length) memcpy(start, bytes, length);
}

static inline void gyre_text_add_string(gyre_text *text, const char *string) {
    gyre_text_add(text, string, strlen(string));
}

void gyre_text_add_number(gyre_text *text, uint64_t number);
void gyre_text_add_repeated(gyre_text *text, char byte, size_t count);
void gyre_text_format(gyre_text *text, const char *format, ...) GYRE_PRINTF(2, 3);
void gyre_text_vformat(gyre_text *text, const char *format, va_list arguments);
/* In a function that ends in `format, ...`, adds what those say. */
#define GYRE_TEXT_FORMAT_REST(text, format) \
    do { \
        va_list rest; \
        va_start(rest, format); \
        gyre_text_vformat(text, format, rest); \
        va_end(rest); \
    } while (0)
/* Adds a quoted JSON string. Bytes that are not UTF-8 become U+FFFD. */
void gyre_text_add_json(gyre_text *text, const char *bytes, size_t length);
void gyre_text_add_shell_word(gyre_text *text, const char *word); /* Quoted if need be. */
/* Adds text for a person or for XML. Each byte of `special` becomes its replacement. Other control
 * characters but the tab, which could steer a terminal, are spelt out, and so is what is not UTF-8.
 */
void gyre_text_add_escaped(gyre_text *text, const char *bytes, size_t length, const char *special,
                           const char *const *replacements);
/* Writes text so, with its line feeds. */
void gyre_put_printable(FILE *file, const char *bytes, size_t length);
void gyre_text_truncate(gyre_text *text, size_t length);
void gyre_text_free(gyre_text *text); /* Leaves it empty and usable. */

static inline const char *gyre_text_string(const gyre_text *text) {
    return text->bytes ? text->bytes : "";
}

static inline bool gyre_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The length of the well-formed UTF-8 character at the start of `bytes`, or 0. */
size_t gyre_utf8_length(const char *bytes, size_t length);

#endif
