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

/* Whether `word` comes just before `at`, but for spaces. */
static bool follows(const char *text, size_t at, const char *word) {
    size_t end = before_space(text, at), length = strlen(word);
    return end >= length && !memcmp(text + end - length, word, length) &&
           (!gyre_is_name_byte(*word) || before_name(text, end) == end - length);
}

/* False if V8 might write the chain in another way, as it does with a string or a sum for a key. */
static bool add_chain(gyre_text *out, const char *text, size_t start, size_t end) {
    bool is_plain = !follows(text, start, "new") || !memchr(text + start, '(', end - start);
    is_plain &= !follows(text, start + strlen("super"), "super") &&
                !follows(text, start + strlen("import"), "import");
    int depth = 0;
    for (size_t at = start; at < end; at++) {
        if (text[at] == '(' && depth++ == 0) gyre_text_add_string(out, "(...)");
        if (depth == 0 && (unsigned char)text[at] > ' ') {
            gyre_text_add(out, text + at, 1);
            is_plain &= gyre_is_name_byte(text[at]) || is_one_of(text[at], ".[]") ||
                        (text[at] == '?' && text[at + 1] == '.' && gyre_is_name_byte(text[at + 2]));
        }
        if (text[at] == ')') depth--;
    }
    return is_plain;
}

/* V8 has other words for a call whose result is to be iterated. */
static bool may_be_iterated(const char *text, size_t start) {
    return follows(text, start, "of") || follows(text, start, "...") || follows(text, start, "*") ||
           (follows(text, start, "=") && follows(text, before_space(text, start) - 1, "]"));
}

gyre_naming gyre_add_not_callable(gyre_text *out, const char *text, size_t parenthesis) {
    size_t start = text[parenthesis] == '(' ? chain_start(text, parenthesis) : NOWHERE;
    if (start == NOWHERE) return GYRE_NOT_NAMED;
    if (text[parenthesis - 1] == '.') parenthesis -= 2; /* f?.() */
    bool is_plain = add_chain(out, text, start, parenthesis) && !may_be_iterated(text, start);
    bool constructs =
        follows(text, start, "new") && !memchr(text + start, '(', parenthesis - start);
    gyre_text_add_string(out, constructs ? " is not a constructor" : " is not a function");
    return is_plain ? GYRE_NAMED_AS_IN_V8 : GYRE_NAMED_ROUGHLY;
}

/* The end of the name, the member or the arguments that start at `at`. */
static size_t after_part(const char *text, size_t at) {
    if (!is_one_of(text[at], "([")) {
        for (at += text[at] == '.'; gyre_is_name_byte(text[at]) || text[at] == '#';) at++;
        return at;
    }
    int depth = 0;
    for (size_t end = at; text[end] && !is_one_of(text[end], "'\"`/") && end - at < REACH; end++) {
        depth += is_one_of(text[end], "([") - is_one_of(text[end], ")]");
        if (depth == 0) return end + 1;
    }
    return NOWHERE;
}

/* A pattern or a spread has no place of its own, so a failure of one is put at an earlier place. */
static bool may_iterate_nearby(const char *text, size_t start, size_t end, size_t next) {
    size_t length = next > end ? next - end : strnlen(text + end, REACH);
    if (memchr(text + end, '[', length) || memchr(text + end, '*', length) ||
        memmem(text + end, length, "...", 3))
        return true;
    for (size_t at = start; at > 0 && start - at < REACH && text[at] != ';'; at--)
        if (text[at] == 'o' && text[at + 1] == 'f' &&
            (follows(text, at, "]") || follows(text, at, "}")))
            return true;
    return false;
}

bool gyre_add_not_iterable(gyre_text *out, const char *text, size_t offset, size_t next) {
    size_t end = after_part(text, offset), start = end == NOWHERE ? end : chain_start(text, end);
    if (start == NOWHERE || end == offset || may_iterate_nearby(text, start, end, next))
        return false;
    char after = text[end + strspn(text + end, " \t\r\n")];
    bool is_call = text[offset] == '(';
    bool is_spread =
        follows(text, start, "...") &&
        (after == ']' || (after == ',' && follows(text, before_space(text, start) - 3, "[")));
    if (!is_spread && !(after == ')' && follows(text, start, "of"))) return false;
    size_t before = out->length, name_end = is_call ? offset : end;
    if (memchr(text + start, '(', name_end - start) || memchr(text + start, '?', end - start) ||
        !add_chain(out, text, start, name_end)) {
        gyre_text_truncate(out, before);
        return false;
    }
    gyre_text_add_string(out, is_call ? " is not a function or its return value is not iterable"
                                      : " is not iterable");
    return true;
}
