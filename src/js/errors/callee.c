#include "js/errors/callee.h"

#include "syntax/lines.h"

#include <string.h>

enum { REACH = 400 }; /* How far back to look, so that each frame costs little. */
#define NOWHERE SIZE_MAX

static size_t before_space(const char *text, size_t at) {
    while (at > 0 && (unsigned char)text[at - 1] <= ' ') at--;
    return at;
}

static size_t before_name(const char *text, size_t at) {
    while (at > 0 && (gyre_is_name_byte(text[at - 1]) || text[at - 1] == '#')) at--;
    return at;
}

static bool is_one_of(char byte, const char *set) {
    return byte && strchr(set, byte);
}

static bool is_keyword(const char *text, size_t start, size_t end) {
    static const char *const keywords[] = {"await", "case",  "do",     "else", "in",     "new",
                                           "of",    "throw", "return", "void", "typeof", "yield"};
    for (size_t i = 0; i < GYRE_COUNT(keywords); i++)
        if (strlen(keywords[i]) == end - start && !memcmp(text + start, keywords[i], end - start))
            return true;
    return false;
}

/* `end` is just past a closing bracket. Returns the offset of its partner. */
static size_t before_brackets(const char *text, size_t end) {
    int depth = 0;
    for (size_t at = end; at-- > 0 && end - at < REACH;) {
        depth += is_one_of(text[at], ")]") - is_one_of(text[at], "([");
        if (depth == 0) return at;
    }
    return NOWHERE;
}

/* The start of a chain of names, calls and subscripts that ends at `end`. */
static size_t chain_start(const char *text, size_t end) {
    for (size_t at = before_space(text, end); at > 0 && end - at < REACH;) {
        if (is_one_of(text[at - 1], ")]")) {
            at = before_brackets(text, at);
            if (at == NOWHERE) break;
            continue;
        }
        size_t name = before_name(text, at), dot = before_space(text, name);
        bool is_member = dot > 1 && text[dot - 1] == '.' && text[dot - 2] != '.';
        if (!is_member) return name == at || is_keyword(text, name, at) ? NOWHERE : name;
        at = before_space(text, dot - (text[dot - 2] == '?' ? 2 : 1));
    }
    return NOWHERE;
}

size_t gyre_v8_offset(const char *text, size_t offset) {
    if (text[offset] == '.') return offset + 1;
    if (text[offset] != '(') return offset;
    size_t start = chain_start(text, offset);
    if (start != NOWHERE && !memchr(text + start, '(', offset - start)) {
        size_t end = before_space(text, start), word = before_name(text, end);
        if (end - word == 3 && !memcmp(text + word, "new", 3)) return word;
    }
    size_t end = before_space(text, offset), name = before_name(text, end);
    return name < end ? name : offset;
}

bool gyre_add_callee(gyre_text *out, const char *text, size_t parenthesis) {
    size_t start = text[parenthesis] == '(' ? chain_start(text, parenthesis) : NOWHERE;
    if (start == NOWHERE) return false;
    if (text[parenthesis - 1] == '.') parenthesis -= 2; /* f?.() */
    int depth = 0;
    for (size_t at = start; at < parenthesis; at++) {
        if (text[at] == '(' && depth++ == 0) gyre_text_add_string(out, "(...)");
        if (depth == 0 && (unsigned char)text[at] > ' ') gyre_text_add(out, text + at, 1);
        if (text[at] == ')') depth--;
    }
    return true;
}
