/* The state of one inspection, for src/js/inspect alone.
 *
 * All text goes to the end of one buffer. An object writes its heading and then its entries end to
 * end, and lay_out rewrites that stretch with separators and line breaks.
 *
 * The first exception sets `failed`, after which the helpers run no more script and yield
 * undefined, so their callers need not check. What they return is borrowed from the inspector
 * until the object being written is finished. */
#ifndef GYRE_JS_INSPECT_INSPECTOR_H
#define GYRE_JS_INSPECT_INSPECTOR_H

#include "js/bindings/binding.h"
#include "js/engine/slots.h"
#include "js/inspect/inspect.h"

#include <string.h>

enum { MAX_PROTOTYPES = 1000 }; /* A chain that passes through a proxy can be a ring. */

typedef struct {
    JSAtom to_primitive, tag, custom; /* Symbols. */
    JSAtom constructor, name, length;
} inspect_atoms;

typedef struct {
    JSContext *ctx;
    gyre_allocator *allocator;
    gyre_text *out, scratch;
    gyre_inspect_options options;
    const inspect_atoms *atoms;
    bool failed;
    size_t indent, nesting;
    int level;        /* How many objects enclose the value being written. */
    int latest_level; /* That of the entries of the object opened last. */
    gyre_js_values held;
    GYRE_VECTOR(const char *) held_strings;
    GYRE_VECTOR(size_t) entries; /* Where each entry of each open object starts. */
    GYRE_VECTOR(void *) ancestors, circular;
} inspector;

/* An object being written. */
typedef struct {
    JSValueConst value;
    gyre_class kind;
    const char *constructor; /* NULL without a prototype. */
    const char *tag;         /* Empty if there is none. */
    GYRE_VECTOR(JSAtom) keys;
    /* The heading is a base, such as "[Function: f]", then an opening, such as "Map(1) {". */
    size_t start, opening, first_entry;
    size_t reference; /* Its number if it contains itself. */
    bool is_list;
} inspect_subject;

typedef enum {
    STYLE_NONE,
    STYLE_SPECIAL,
    STYLE_NUMBER,
    STYLE_BIGINT,
    STYLE_BOOLEAN,
    STYLE_UNDEFINED,
    STYLE_NULL,
    STYLE_STRING,
    STYLE_SYMBOL,
    STYLE_DATE,
    STYLE_REGEXP,
    STYLE_COUNT,
} inspect_style;

static inline void put(inspector *in, const char *text) {
    gyre_text_add(in->out, text, strlen(text));
}

static inline void put_newline(gyre_text *text, size_t indent) {
    gyre_text_add(text, "\n", 1);
    gyre_text_add_repeated(text, ' ', indent);
}

static inline void begin_entry(inspector *in) {
    GYRE_PUSH(in->allocator, &in->entries, in->out->length);
}

static inline bool same_text(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* inspect.c */
inspector gyre_inspector(JSContext *ctx, gyre_text *out, const gyre_inspect_options *options);
bool gyre_inspector_finish(inspector *in);
void gyre_inspect_value(inspector *in, JSValueConst value);
void gyre_inspect_indented(inspector *in, JSValueConst value, size_t indent);
void gyre_inspect_lines(inspector *in, const char *text, size_t length); /* At the indent. */

/* access.c */
const inspect_atoms *gyre_inspect_atoms(JSContext *ctx);
JSValueConst gyre_inspect_hold(inspector *in, JSValue value);
JSValueConst gyre_inspect_get(inspector *in, JSValueConst object, JSAtom key);
JSValueConst gyre_inspect_try(inspector *in, JSValueConst object, JSAtom key); /* Or undefined. */
JSAtom gyre_inspect_key(inspector *in, const char *name);
bool gyre_inspect_own(inspector *in, JSValueConst object, JSAtom key, JSPropertyDescriptor *out);
JSValueConst gyre_inspect_prototype(inspector *in, JSValueConst object);
bool gyre_inspect_inherits(inspector *in, JSValueConst object, gyre_class from);
const char *gyre_inspect_string(inspector *in, JSValueConst value);
bool gyre_inspect_is_builtin_prototype(inspector *in, JSValueConst prototype);

/* options.c */
void gyre_inspect_style(inspector *in, size_t start, inspect_style style); /* From `start` on. */
void gyre_inspect_styled(inspector *in, inspect_style style, const char *format, ...)
    GYRE_PRINTF(3, 4);
JSValue gyre_inspect_call_custom(inspector *in, JSValueConst method, JSValueConst self);

/* primitives.c */
void gyre_inspect_primitive(inspector *in, JSValueConst value);
void gyre_inspect_property_name(inspector *in, JSAtom key);

/* objects.c */
void gyre_inspect_object(inspector *in, JSValueConst value);
/* Such as "Stack(3) [tag]". `fallback` names an object with no prototype; `size` may be -1. */
void gyre_inspect_title(inspector *in, const inspect_subject *subject, const char *fallback,
                        int64_t size);

/* errors.c */
void gyre_inspect_error(inspector *in, inspect_subject *subject);

/* entries.c */
bool gyre_inspect_has_attributes(inspector *in, JSValueConst value);
void gyre_inspect_list_inherited(inspector *in, inspect_subject *subject);
void gyre_inspect_contents(inspector *in, inspect_subject *subject);
void gyre_inspect_properties(inspector *in, inspect_subject *subject);

/* layout.c */
void gyre_inspect_sort(inspector *in, size_t first_entry);
void gyre_inspect_lay_out(inspector *in, const inspect_subject *subject);

#endif
