/* Selectors Level 4, parsed. */
#ifndef GYRE_DOM_CSS_SELECTORS_H
#define GYRE_DOM_CSS_SELECTORS_H

#include "dom/tree/node.h"

/* X(constant, name): the pseudo-classes that take no argument. */
#define GYRE_PSEUDO_CLASSES(X) \
    X(ROOT, "root") \
    X(SCOPE, "scope") \
    X(EMPTY, "empty") \
    X(FIRST_CHILD, "first-child") \
    X(LAST_CHILD, "last-child") \
    X(ONLY_CHILD, "only-child") \
    X(FIRST_OF_TYPE, "first-of-type") \
    X(LAST_OF_TYPE, "last-of-type") \
    X(ONLY_OF_TYPE, "only-of-type") \
    X(CHECKED, "checked") \
    X(DISABLED, "disabled") \
    X(ENABLED, "enabled") \
    X(REQUIRED, "required") \
    X(OPTIONAL, "optional") \
    X(FOCUS, "focus focus-visible") \
    X(FOCUS_WITHIN, "focus-within") \
    X(LINK, "link any-link") \
    X(TARGET, "target") \
    X(DEFINED, "defined") \
    X(OPEN, "open") \
    X(NEVER, "hover active visited before after first-line first-letter autofill fullscreen")
#define GYRE_PSEUDO_ID(id, names) GYRE_IS_##id,

typedef enum {
    GYRE_PSEUDO_CLASSES(GYRE_PSEUDO_ID) GYRE_IS_ANY,
    GYRE_IS_TAG,
    GYRE_IS_ATTRIBUTE,
    GYRE_IS_NTH,
    GYRE_IS_ONE_OF,
    GYRE_IS_NONE_OF,
    GYRE_IS_ANCHOR, /* The subject of a :has(). */
    GYRE_HAS,
} gyre_test;

/* A selector is a chain of these, from right to left. */
typedef struct gyre_selector {
    gyre_test test;
    /* How to get to the element that `left` tests: ' ', '>', '+', '~', or 0 for the same one. */
    char combinator;
    const struct gyre_selector *left;
    const struct gyre_selector *alternative; /* The next of a list. */
    const struct gyre_selector *inner;
    const char *name, *value;
    char comparison; /* The first character of an attribute's operator, or 0. */
    bool ignores_case, from_end, of_type;
    long step, offset;
} gyre_selector;

typedef struct {
    JSContext *ctx;
    GYRE_VECTOR(void *) blocks;
    const gyre_selector *list;
} gyre_selectors;

/* False with an exception pending. Free the result either way. */
bool gyre_parse_selectors(JSContext *ctx, const char *text, gyre_selectors *out);
void gyre_free_selectors(gyre_selectors *selectors);

#endif
