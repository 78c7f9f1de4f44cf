/* Converts between byte offsets and positions. As in the engine, only "\n" ends a line, and lines
 * and columns count from 1, columns in code points. */
#ifndef GYRE_SYNTAX_LINES_H
#define GYRE_SYNTAX_LINES_H

#include "base/vector.h"

typedef struct {
    int line, column;
} gyre_position;

/* Start with `{text, length}`. The text is borrowed, and is indexed when first needed. */
typedef struct {
    const char *text;
    size_t length;
    GYRE_VECTOR(uint32_t) starts;
    bool ascii;
} gyre_lines;

/* The allocator must be one that cannot fail. False if the text has no such position. */
bool gyre_lines_offset(gyre_allocator *allocator, gyre_lines *lines, gyre_position position,
                       size_t *offset);
gyre_position gyre_lines_position(gyre_allocator *allocator, gyre_lines *lines, size_t offset);
void gyre_lines_free(gyre_allocator *allocator, gyre_lines *lines);

/* Whether a byte can be part of a name. Every byte outside ASCII counts. */
static inline bool gyre_is_name_byte(unsigned char byte) {
    return byte >= 0x80 || byte == '_' || byte == '$' || (byte >= '0' && byte <= '9') ||
           ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

#endif
