/* Strings and references that end with their scope, which keeps the bindings' many exits short. */
#ifndef GYRE_DOM_TREE_STRINGS_H
#define GYRE_DOM_TREE_STRINGS_H

#include "dom/interfaces.h"
#include "web/idl/idl.h"

#include <string.h>
#include <strings.h>

#define GYRE_WHITESPACE " \t\n\f\r"

typedef struct {
    JSContext *ctx;
    const char *bytes; /* NULL if the conversion threw. */
    size_t length;
} gyre_string;

typedef struct {
    JSContext *ctx;
    JSValue value;
} gyre_value;

static inline gyre_string gyre_string_of(JSContext *ctx, JSValueConst value) {
    gyre_string string = {ctx};
    string.bytes = gyre_js_to_c_string(ctx, &string.length, value);
    return string;
}

/* [LegacyNullToEmptyString] */
static inline gyre_string gyre_string_or_empty(JSContext *ctx, JSValueConst value) {
    if (!JS_IsNull(value)) return gyre_string_of(ctx, value);
    JSValue empty = JS_NewString(ctx, "");
    gyre_string string = gyre_string_of(ctx, empty);
    JS_FreeValue(ctx, empty);
    return string;
}

static inline void gyre_string_end(const gyre_string *string) {
    JS_FreeCString(string->ctx, string->bytes);
}

static inline void gyre_value_end(const gyre_value *value) {
    JS_FreeValue(value->ctx, value->value);
}

static inline void gyre_reference_end(const void *pointer) {
    gyre_web_release(*(void *const *)pointer);
}

#define GYRE_ENDS(function) __attribute__((cleanup(function), unused))
/* These two return from the function if the conversion throws. */
#define GYRE_STRING(name, value) \
    GYRE_ENDS(gyre_string_end) gyre_string name = gyre_string_of(ctx, value); \
    if (!name.bytes) return JS_EXCEPTION
#define GYRE_STRING_OR_EMPTY(name, value) \
    GYRE_ENDS(gyre_string_end) gyre_string name = gyre_string_or_empty(ctx, value); \
    if (!name.bytes) return JS_EXCEPTION
#define GYRE_TEXT(name) GYRE_ENDS(gyre_text_free) gyre_text name = {gyre_js_allocator(ctx)}
#define GYRE_VALUE(name, owned) GYRE_ENDS(gyre_value_end) gyre_value name = {ctx, owned}
/* Takes over a reference to a platform object, which may be NULL. */
#define GYRE_OWNED GYRE_ENDS(gyre_reference_end)

static inline JSValue gyre_text_value(JSContext *ctx, const gyre_text *text) {
    return JS_NewStringLen(ctx, gyre_text_string(text), text->length);
}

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
