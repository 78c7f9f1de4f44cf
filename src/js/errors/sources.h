/* The texts that an agent has compiled, by file name. */
#ifndef GYRE_JS_ERRORS_SOURCES_H
#define GYRE_JS_ERRORS_SOURCES_H

#include "js/bindings/patching.h"
#include "syntax/lines.h"
#include "syntax/rewrite.h"

/* The engine's name for text from eval, Function and JSON.parse. A rewritten one gets a suffix. */
#define GYRE_EVAL_FILE "<input>"

typedef struct gyre_source_file {
    JSAtom name;
    bool is_eval, is_document;
    gyre_lines original, compiled; /* The second, and `rewrite`, only if it was changed. */
    gyre_rewrite *rewrite;
    struct gyre_source_file *older; /* Of the same name, like the scripts of one page. */
} gyre_source_file;

/* The entry for exactly this text, or NULL. */
gyre_source_file *gyre_sources_find(JSContext *ctx, const char *name, const char *text,
                                    size_t length);
/* Copies `text` and takes `rewrite`, which may be NULL. An eval's text is forgotten once nothing
 * uses its name. */
gyre_source_file *gyre_sources_add(JSContext *ctx, const char *name, const char *text,
                                   size_t length, gyre_rewrite *rewrite);

/* How much of the first line is the CommonJS wrapper. */
size_t gyre_sources_prefix_length(const gyre_source_file *source);
/* Finds a place in the text that its author wrote. NULL if that text was not kept. */
gyre_source_file *gyre_sources_locate(JSContext *ctx, gyre_engine_place place, size_t *offset);
/* The original text of a function that was rewritten, or NULL. */
const char *gyre_sources_function_text(JSContext *ctx, JSValueConst function, size_t *length);

#endif
