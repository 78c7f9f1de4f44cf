#include "syntax/lines.h"

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

static void index_lines(gyre_allocator *allocator, gyre_lines *lines) {
    if (lines->starts.count) return;
    lines->ascii = true;
    GYRE_PUSH(allocator, &lines->starts, 0);
    for (size_t at = 0; at < lines->length; at++) {
        if (lines->text[at] == '\n') GYRE_PUSH(allocator, &lines->starts, at + 1);
        if (lines->text[at] & 0x80) lines->ascii = false;
    }
}

bool gyre_lines_offset(gyre_allocator *allocator, gyre_lines *lines, gyre_position position,
                       size_t *offset) {
    index_lines(allocator, lines);
    size_t line = position.line;
    if (line < 1 || line > lines->starts.count || position.column < 1) return false;
    size_t at = lines->starts.items[line - 1];
    size_t end = line < lines->starts.count ? lines->starts.items[line] - 1 : lines->length;
    if (lines->ascii) {
        at += position.column - 1;
    } else {
        for (int column = 1; column < position.column && at <= end; column++) {
            at++;
            while (at < end && continues_character(lines->text[at])) at++;
        }
    }
    if (at <= end) *offset = at;
    return at <= end;
}

gyre_position gyre_lines_position(gyre_allocator *allocator, gyre_lines *lines, size_t offset) {
    index_lines(allocator, lines);
    size_t low = 0, high = lines->starts.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(lines->starts.items[middle] <= offset ? &low : &high) = middle;
    }
    size_t start = lines->starts.items[low];
    gyre_position position = {low + 1, offset - start + 1};
    if (!lines->ascii)
        for (size_t at = start; at < offset; at++)
            position.column -= continues_character(lines->text[at]);
    return position;
}

void gyre_lines_free(gyre_allocator *allocator, gyre_lines *lines) {
    GYRE_VECTOR_FREE(allocator, &lines->starts);
}
