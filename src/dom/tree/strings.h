/* Tokens, case and other small work on the strings of the DOM. */
#ifndef GYRE_DOM_TREE_STRINGS_H
#define GYRE_DOM_TREE_STRINGS_H

#include "dom/interfaces.h"
#include "web/idl/scoped.h"

#include <string.h>
#include <strings.h>

#define GYRE_WHITESPACE " \t\n\f\r"

static inline JSValue gyre_nullable_string(JSContext *ctx, const char *text) {
    return text ? JS_NewString(ctx, text) : JS_NULL;
}

static inline bool gyre_same(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static inline bool gyre_same_ignoring_case(const char *a, const char *b) {
    return a && b && strcasecmp(a, b) == 0;
}

typedef struct {
    const char *bytes;
    size_t length;
} gyre_span;

/* Takes the next whitespace-separated token from `*at`. */
bool gyre_next_token(const char **at, gyre_span *token);
bool gyre_has_token(const char *list, const char *token, size_t length); /* `list` may be NULL. */
static inline bool gyre_is_one_of(const char *word, const char *list) {
    return word && gyre_has_token(list, word, strlen(word));
}
gyre_span gyre_trim(const char *bytes, size_t length);
void gyre_add_collapsed(gyre_text *out, const char *text); /* Tokens, joined by single spaces. */
void gyre_add_lower(gyre_text *out, const char *bytes, size_t length);
void gyre_add_upper(gyre_text *out, const char *bytes, size_t length);
/* "fooBar" to "foo-bar", and back. */
void gyre_add_dashed(gyre_text *out, const char *name);
void gyre_add_camel(gyre_text *out, const char *name);
void gyre_text_assign(gyre_text *text, const char *bytes, size_t length);
/* Adds `count` UTF-16 units of `text` from `offset` on. Half of a pair becomes a lone surrogate. */
void gyre_add_units(gyre_text *out, const gyre_text *text, size_t offset, size_t count);

/* A copy that lasts as long as the agent. A well-known namespace gives its constant. */
const char *gyre_intern(JSContext *ctx, const char *text);
extern const char gyre_html_ns[], gyre_svg_ns[], gyre_mathml_ns[], gyre_xlink_ns[], gyre_xml_ns[],
    gyre_xmlns_ns[];

#endif
