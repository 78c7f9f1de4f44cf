#include "dom/css/selectors.h"

#include "js/engine/slots.h"

#include <ctype.h>
#include <stdlib.h>

/* Matching recurses over a selector, so its size is bounded. */
enum { MOST_PARTS = 256 };

typedef struct {
    gyre_selectors *out;
    const char *at;
    size_t parts;
    const char *unsupported;
} parser;

static gyre_selector *parse_list(parser *in, bool relative);

static void *own(parser *in, void *block) {
    GYRE_PUSH(gyre_js_allocator(in->out->ctx), &in->out->blocks, block);
    return block;
}

static gyre_selector *new_part(parser *in, gyre_test test, const gyre_selector *left) {
    gyre_selector *part = own(in, gyre_allocate(gyre_js_allocator(in->out->ctx), sizeof *part));
    *part = (gyre_selector){test, .left = left};
    in->parts++;
    return part;
}

static bool skip_space(parser *in) {
    size_t length = strspn(in->at, GYRE_WHITESPACE);
    in->at += length;
    return length;
}

static bool take(parser *in, char byte) {
    return *in->at == byte && (in->at++, true);
}

/* The end of the text closes whatever is open. */
static bool take_closer(parser *in, char byte) {
    skip_space(in);
    return !*in->at || take(in, byte);
}

static void add_character(parser *in, gyre_text *text) {
    size_t digits = 0;
    if (take(in, '\\'))
        while (digits < 6 && isxdigit((unsigned char)in->at[digits])) digits++;
    if (!digits && *in->at) {
        gyre_text_add(text, in->at++, 1);
        return;
    }
    char hex[7] = "";
    unsigned long point = strtoul(memcpy(hex, in->at, digits), NULL, 16);
    if (!point || point > 0x10ffff || (point & ~0x7ffUL) == 0xd800) point = 0xfffd;
    uint8_t bytes[6];
    gyre_text_add(text, (char *)bytes, (size_t)unicode_to_utf8(bytes, (unsigned)point));
    in->at += digits;
    if (*in->at && strchr(GYRE_WHITESPACE, *in->at)) in->at++;
}

static bool starts_name(char byte) {
    return isalpha((unsigned char)byte) || byte == '_' || byte == '\\' || byte & 0x80;
}

static char *parse_name(parser *in) {
    if (!starts_name(*in->at) && !(*in->at == '-' && (starts_name(in->at[1]) || in->at[1] == '-')))
        return NULL;
    gyre_text text = {gyre_js_allocator(in->out->ctx)};
    while (starts_name(*in->at) || isdigit((unsigned char)*in->at) || *in->at == '-')
        add_character(in, &text);
    return own(in, text.bytes);
}

static char *parse_value(parser *in) {
    char quote = *in->at;
    if (!take(in, '"') && !take(in, '\'')) return parse_name(in);
    gyre_text text = {gyre_js_allocator(in->out->ctx)};
    gyre_text_add(&text, "", 0);
    while (*in->at && !take(in, quote)) add_character(in, &text);
    return own(in, text.bytes);
}

static bool parse_attribute(parser *in, gyre_selector *part) {
    skip_space(in);
    if (!strncmp(in->at, "*|", 2)) in->unsupported = "[*|name]";
    if (!(part->name = parse_name(in))) return false;
    skip_space(in);
    if (*in->at && strchr("=~|^$*", *in->at)) {
        part->comparison = *in->at++;
        if (part->comparison != '=' && !take(in, '=')) return false;
        skip_space(in);
        if (!(part->value = parse_value(in))) return false;
        skip_space(in);
        part->ignores_case = take(in, 'i') || take(in, 'I') ||
                             (!take(in, 's') && gyre_is_one_of(part->name, "type rel method lang"));
    }
    return take_closer(in, ']');
}

static bool take_word(parser *in, const char *word) {
    return !strncasecmp(in->at, word, strlen(word)) && (in->at += strlen(word));
}

/* CSS Syntax, #anb-microsyntax */
static bool parse_formula(parser *in, gyre_selector *part) {
    skip_space(in);
    part->step = 2;
    if ((part->offset = take_word(in, "odd")) || take_word(in, "even")) return true;
    long sign = take(in, '-') ? -1 : (take(in, '+'), 1);
    bool has_digits = isdigit((unsigned char)*in->at);
    long number = has_digits ? strtol(in->at, (char **)&in->at, 10) : 1;
    number = sign * GYRE_MIN(number, INT32_MAX);
    if (!take_word(in, "n")) return part->step = 0, part->offset = number, has_digits;
    part->step = number;
    skip_space(in);
    if (!(sign = take(in, '-') ? -1 : take(in, '+'))) return true;
    skip_space(in);
    if (!isdigit((unsigned char)*in->at)) return false;
    number = strtol(in->at, (char **)&in->at, 10);
    part->offset = sign * GYRE_MIN(number, INT32_MAX);
    return true;
}

static bool parse_function(parser *in, gyre_selector *part, const char *name) {
    if (gyre_is_one_of(name, "nth-child nth-last-child nth-of-type nth-last-of-type")) {
        part->test = GYRE_IS_NTH;
        part->from_end = strstr(name, "last");
        part->of_type = strstr(name, "type");
        if (!parse_formula(in, part)) return false;
        skip_space(in);
        if (part->of_type || !take_word(in, "of")) return take_closer(in, ')');
    } else if (gyre_is_one_of(name, "is where not has")) {
        part->test = *name == 'h' ? GYRE_HAS : *name == 'n' ? GYRE_IS_NONE_OF : GYRE_IS_ONE_OF;
    } else {
        return false;
    }
    return (part->inner = parse_list(in, part->test == GYRE_HAS)) && take_closer(in, ')');
}

static bool parse_pseudo(parser *in, gyre_selector *part) {
#define NAMES(id, names) names,
    static const char *const known[] = {GYRE_PSEUDO_CLASSES(NAMES)};
    bool is_element = take(in, ':');
    char *name = parse_name(in);
    if (!name) return false;
    for (char *at = name; *at; at++) *at = (char)tolower((unsigned char)*at);
    if (gyre_is_one_of(name, "valid invalid lang dir in-range out-of-range read-only read-write "
                             "default indeterminate placeholder-shown modal popover-open host"))
        in->unsupported = name;
    if (take(in, '(')) return !is_element && parse_function(in, part, name);
    for (part->test = 0; part->test < GYRE_COUNT(known); part->test++)
        if (gyre_is_one_of(name, known[part->test]))
            return !is_element || part->test == GYRE_IS_NEVER;
    return false;
}

/* Returns its rightmost part, or NULL. */
static gyre_selector *parse_compound(parser *in, const gyre_selector *left, char combinator) {
    const char *start = in->at;
    gyre_selector *part = new_part(in, GYRE_IS_ANY, left);
    part->combinator = combinator;
    if (!strncmp(in->at, "*|", 2)) in->at += 2;
    if (!take(in, '*') && (part->name = parse_name(in))) part->test = GYRE_IS_TAG;
    while (*in->at && strchr("#.[:", *in->at) && in->parts < MOST_PARTS) {
        char mark = *in->at++;
        if (part->test != GYRE_IS_ANY) part = new_part(in, GYRE_IS_ANY, part);
        part->test = GYRE_IS_ATTRIBUTE;
        if (mark == '#' || mark == '.') {
            part->name = mark == '#' ? "id" : "class";
            part->comparison = mark == '#' ? '=' : '~';
            if (!(part->value = parse_name(in))) return NULL;
        } else if (!(mark == '[' ? parse_attribute(in, part) : parse_pseudo(in, part))) {
            return NULL;
        }
    }
    return in->at > start && in->parts < MOST_PARTS ? part : NULL;
}

static gyre_selector *parse_complex(parser *in, bool relative) {
    skip_space(in);
    gyre_selector *part =
        relative ? new_part(in, GYRE_IS_ANCHOR, NULL) : parse_compound(in, NULL, 0);
    for (; part; relative = false) {
        char combinator = skip_space(in) || relative ? ' ' : 0;
        if (!relative && (!*in->at || strchr(",)", *in->at))) return part;
        if (*in->at && strchr(">+~", *in->at)) combinator = *in->at++;
        skip_space(in);
        part = combinator ? parse_compound(in, part, combinator) : NULL;
    }
    return NULL;
}

static gyre_selector *parse_list(parser *in, bool relative) {
    gyre_selector *list = NULL;
    size_t parts = in->parts; /* Alternatives do not nest, so each may be as long. */
    do {
        in->parts = parts;
        gyre_selector *next = parse_complex(in, relative);
        if (!next) return NULL;
        next->alternative = list;
        list = next;
    } while (take(in, ','));
    return list;
}

bool gyre_parse_selectors(JSContext *ctx, const char *text, gyre_selectors *out) {
    parser in = {out, text};
    *out = (gyre_selectors){ctx};
    out->list = parse_list(&in, false);
    if (out->list && !*in.at) return true;
    GYRE_TEXT(what);
    if (in.unsupported)
        gyre_text_format(&what, "The selector %s%s", *in.unsupported == '[' ? "" : ":",
                         in.unsupported);
    if (in.parts >= MOST_PARTS) gyre_text_format(&what, "A selector of %d parts", MOST_PARTS);
    if (what.length)
        gyre_js_refuse(ctx, what.bytes, "test the elements in script");
    else
        gyre_web_throw(ctx, "SyntaxError", "'%s' is not a valid selector.", text);
    return false;
}

void gyre_free_selectors(gyre_selectors *selectors) {
    gyre_allocator *allocator = gyre_js_allocator(selectors->ctx);
    GYRE_EACH (void *, block, &selectors->blocks) gyre_release(allocator, *block);
    GYRE_VECTOR_FREE(allocator, &selectors->blocks);
}
