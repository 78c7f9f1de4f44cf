#include "dom/tree/strings.h"

#include "base/map.h"

#include <ctype.h>

const char gyre_html_ns[] = "http://www.w3.org/1999/xhtml",
           gyre_svg_ns[] = "http://www.w3.org/2000/svg",
           gyre_mathml_ns[] = "http://www.w3.org/1998/Math/MathML",
           gyre_xlink_ns[] = "http://www.w3.org/1999/xlink",
           gyre_xml_ns[] = "http://www.w3.org/XML/1998/namespace",
           gyre_xmlns_ns[] = "http://www.w3.org/2000/xmlns/";

static bool is_space(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\f' || byte == '\r';
}

bool gyre_next_token(const char **at, gyre_span *token) {
    const char *start = *at, *end;
    while (is_space(*start)) start++;
    for (end = start; *end && !is_space(*end);) end++;
    *token = (gyre_span){start, (size_t)(end - start)};
    *at = end;
    return end > start;
}

bool gyre_has_token(const char *list, const char *token, size_t length) {
    if (!list || !length) return false;
    for (size_t i = 0; i < length; i++)
        if (!token[i] || is_space(token[i])) return false;
    for (const char *at = list; (at = strchr(at, token[0])); at++)
        if ((at == list || is_space(at[-1])) && strncmp(at, token, length) == 0 &&
            (!at[length] || is_space(at[length])))
            return true;
    return false;
}

gyre_span gyre_trim(const char *bytes, size_t length) {
    while (length && is_space(*bytes)) bytes++, length--;
    while (length && is_space(bytes[length - 1])) length--;
    return (gyre_span){bytes, length};
}

void gyre_add_collapsed(gyre_text *out, const char *text) {
    size_t start = out->length;
    for (gyre_span token; gyre_next_token(&text, &token);) {
        if (out->length > start) gyre_text_add(out, " ", 1);
        gyre_text_add(out, token.bytes, token.length);
    }
}

void gyre_add_lower(gyre_text *out, const char *bytes, size_t length) {
    gyre_text_add(out, bytes, length);
    for (size_t i = out->length - length; i < out->length; i++)
        out->bytes[i] = (char)tolower((unsigned char)out->bytes[i]);
}

void gyre_add_upper(gyre_text *out, const char *bytes, size_t length) {
    gyre_text_add(out, bytes, length);
    for (size_t i = out->length - length; i < out->length; i++)
        out->bytes[i] = (char)toupper((unsigned char)out->bytes[i]);
}

void gyre_add_dashed(gyre_text *out, const char *name) {
    for (; *name; name++) {
        if (isupper((unsigned char)*name)) gyre_text_add(out, "-", 1);
        gyre_add_lower(out, name, 1);
    }
}

void gyre_add_camel(gyre_text *out, const char *name) {
    for (; *name; name++) {
        if (*name == '-' && islower((unsigned char)name[1]))
            gyre_add_upper(out, ++name, 1);
        else
            gyre_text_add(out, name, 1);
    }
}

void gyre_text_assign(gyre_text *text, const char *bytes, size_t length) {
    gyre_text fresh = {text->allocator}; /* `bytes` may lie within the old text. */
    gyre_text_add(&fresh, bytes, length);
    gyre_text_free(text);
    *text = fresh;
}

static void add_half(gyre_text *out, const unsigned char *bytes, int half) {
    unsigned point = ((bytes[0] & 7U) << 18 | (bytes[1] & 63U) << 12 | (bytes[2] & 63U) << 6 |
                      (bytes[3] & 63U)) -
                     0x10000;
    unsigned unit = half ? 0xdc00 | (point & 0x3ff) : 0xd800 | point >> 10;
    const char encoded[] = {(char)0xed, (char)(0x80 | (unit >> 6 & 63)),
                            (char)(0x80 | (unit & 63))};
    gyre_text_add(out, encoded, sizeof encoded);
}

void gyre_add_units(gyre_text *out, const gyre_text *text, size_t offset, size_t count) {
    size_t end = count > SIZE_MAX - offset ? SIZE_MAX : offset + count, unit = 0;
    for (size_t at = 0; at < text->length && unit < end && count;) {
        const unsigned char *bytes = (const unsigned char *)text->bytes + at;
        size_t size = *bytes < 0x80 ? 1 : *bytes < 0xe0 ? 2 : *bytes < 0xf0 ? 3 : 4;
        size_t width = size == 4 ? 2 : 1;
        if (unit >= offset && unit + width <= end)
            gyre_text_add(out, text->bytes + at, size);
        else if (unit + width > offset)
            add_half(out, bytes, unit < offset);
        at += size;
        unit += width;
    }
}

static void free_names(JSContext *ctx, void *state) {
    gyre_map_free_with_values(gyre_js_allocator(ctx), state);
}

const char *gyre_intern(JSContext *ctx, const char *text) {
    static const gyre_js_state_type type = {sizeof(gyre_map), NULL, free_names};
    static const char *const known[] = {gyre_html_ns,  gyre_svg_ns, gyre_mathml_ns,
                                        gyre_xlink_ns, gyre_xml_ns, gyre_xmlns_ns};
    if (!text) return NULL;
    for (size_t i = 0; text[0] == 'h' && i < GYRE_COUNT(known); i++)
        if (gyre_same(text, known[i])) return known[i];
    gyre_map *names = gyre_js_agent_state(ctx, &type);
    size_t length = strlen(text);
    uint64_t key = gyre_hash(0, text, length);
    char *name;
    while ((name = gyre_map_get(names, key)) && !gyre_same(name, text)) key++;
    if (!name) {
        name = gyre_copy_text(gyre_js_allocator(ctx), text, length);
        gyre_map_set(gyre_js_allocator(ctx), names, key, name);
    }
    return name;
}
