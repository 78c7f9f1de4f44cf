#include "base/text.h"

#include "base/vector.h"

#include <string.h>

void gyre_text_grow(gyre_text *text, size_t length) {
    gyre_vector_grow(text->allocator, &text->bytes, &text->capacity,
                     GYRE_MAX(text->length + length + 1, 48), 1);
}

void gyre_text_add_repeated(gyre_text *text, char byte, size_t count) {
    memset(gyre_text_extend(text, count), byte, count);
}

void gyre_text_vformat(gyre_text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char brief[128];
    size_t length = (size_t)vsnprintf(brief, sizeof brief, format, arguments);
    if (length < sizeof brief)
        gyre_text_add(text, brief, length);
    else
        vsnprintf(gyre_text_extend(text, length), length + 1, format, again);
    va_end(again);
}

void gyre_text_format(gyre_text *text, const char *format, ...) {
    GYRE_TEXT_FORMAT_REST(text, format);
}

size_t gyre_utf8_length(const char *bytes, size_t length) {
    const unsigned char *at = (const unsigned char *)bytes;
    if (at[0] < 0x80) return 1;
    size_t size = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    if (at[0] < 0xc2 || at[0] > 0xf4 || size > length) return 0;
    /* These ranges rule out overlong forms, surrogates and values past U+10FFFF. */
    if (at[1] < (at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80)) return 0;
    if (at[1] > (at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf)) return 0;
    for (size_t i = 2; i < size; i++)
        if ((at[i] & 0xc0) != 0x80) return 0;
    return size;
}

static bool is_control(const unsigned char *at, size_t size) {
    return (*at < ' ' && *at != '\t') || *at == 0x7f ||
           (size == 2 && *at == 0xc2 && at[1] < 0xa0) ||
           (size == 3 && *at == 0xef && at[1] == 0xbf && at[2] >= 0xbe);
}

void gyre_text_add_escaped(gyre_text *text, const char *bytes, size_t length, const char *special,
                           const char *const *replacements) {
    for (size_t at = 0, size; at < length; at += GYRE_MAX(size, 1)) {
        const unsigned char *byte = (const unsigned char *)bytes + at;
        const char *known = *byte ? strchr(special, *byte) : NULL;
        size = gyre_utf8_length(bytes + at, length - at);
        if (known)
            gyre_text_add_string(text, replacements[known - special]);
        else if (size && !is_control(byte, size))
            gyre_text_add(text, bytes + at, size);
        else
            for (size_t i = 0; i < GYRE_MAX(size, 1); i++)
                gyre_text_format(text, "\\x%02x", byte[i]);
    }
}

void gyre_put_printable(FILE *file, const char *bytes, size_t length) {
    gyre_text text = {&gyre_malloc_or_exit};
    gyre_text_add_escaped(&text, bytes, length, "\n", (const char *[]){"\n"});
    fputs(gyre_text_string(&text), file);
    gyre_text_free(&text);
}

void gyre_text_add_json(gyre_text *text, const char *bytes, size_t length) {
    static const bool is_plain_ascii[256] = {
        [' ' ... '!'] = true, ['#' ... '['] = true, [']' ... '~'] = true};
    gyre_text_add(text, "\"", 1);
    size_t plain = 0;
    for (size_t at = 0; at < length;) {
        unsigned char byte = (unsigned char)bytes[at];
        if (is_plain_ascii[byte]) {
            at++;
            continue;
        }
        size_t size = gyre_utf8_length(bytes + at, length - at);
        if (size > 1 && !is_control((const unsigned char *)bytes + at, size)) {
            at += size;
            continue;
        }
        gyre_text_add(text, bytes + plain, at - plain);
        if (!size)
            gyre_text_add_string(text, "\\ufffd");
        else if (byte == '\n')
            gyre_text_add_string(text, "\\n");
        else if (byte == '"' || byte == '\\')
            gyre_text_add(text, (char[]){'\\', bytes[at]}, 2);
        else /* YAML, which TAP holds these in, forbids the later controls too. */
            gyre_text_format(text, "\\u%04x",
                             (unsigned char)bytes[at + size - 1] + (size == 3 ? 0xff40 : 0));
        plain = at += GYRE_MAX(size, 1);
    }
    if (length) gyre_text_add(text, bytes + plain, length - plain);
    gyre_text_add(text, "\"", 1);
}

/* printf is slow enough to show in a report of many outcomes. */
void gyre_text_add_number(gyre_text *text, uint64_t number) {
    char digits[20], *end = digits + sizeof digits, *at = end;
    do *--at = (char)('0' + number % 10);
    while (number /= 10);
    gyre_text_add(text, at, (size_t)(end - at));
}

void gyre_text_add_shell_word(gyre_text *text, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:+,=@";
    bool quoted = !word[0] || word[strspn(word, plain)];
    if (quoted) gyre_text_add_string(text, "'");
    for (; *word; word++) gyre_text_format(text, *word == '\'' ? "'\\%c'" : "%c", *word);
    if (quoted) gyre_text_add_string(text, "'");
}

void gyre_text_truncate(gyre_text *text, size_t length) {
    text->length = length;
    if (text->bytes) text->bytes[length] = '\0';
}

void gyre_text_free(gyre_text *text) {
    gyre_release(text->allocator, text->bytes);
    *text = (gyre_text){text->allocator};
}
