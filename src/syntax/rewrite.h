/* The source rewriter: one parse, any number of passes, and a list of edits. Every line keeps its
 * number, and offsets in the result can be mapped back. */
#ifndef GYRE_SYNTAX_REWRITE_H
#define GYRE_SYNTAX_REWRITE_H

#include "base/base.h"

typedef struct gyre_pass gyre_pass; /* To write one, see pass.h. */

/* Lowers `for await`. Its output calls the function GYRE_LOOP_HELPER, which src/js provides. */
extern const gyre_pass gyre_for_await_pass;
#define GYRE_LOOP_HELPER "$gyre$loop"
/* Has `continue` name a loop's last label. No quick scan finds that, so it is for text that the
 * engine has turned down. */
extern const gyre_pass gyre_labels_pass;

typedef struct {
    uint32_t start, end;
} gyre_span;

typedef struct {
    gyre_span input, output;
} gyre_change;

/* One block of memory; free it with gyre_release. */
typedef struct {
    const char *text; /* Ends in a NUL. */
    size_t length;
    const gyre_change *changes; /* In order. */
    size_t change_count;
    /* Offsets of words in the input that a pass would have had to change if they are code. They
     * are in strings and comments unless the parse went wrong, which the caller must rule out. */
    const uint32_t *doubts;
    size_t doubt_count;
} gyre_rewrite;

/* A quick scan. If it says no, the passes would leave the text as it is. */
bool gyre_rewrite_applies(const char *text, size_t length, const gyre_pass *const *passes,
                          size_t pass_count);

/* `text` ends in a NUL and is shorter than 1 GB. Only the result comes from `allocator`; NULL if
 * that fails. Invalid input is not detected, and may even become valid. */
gyre_rewrite *gyre_rewrite_new(gyre_allocator *allocator, const char *text, size_t length,
                               const gyre_pass *const *passes, size_t pass_count);
/* The same, but parses `hollow`, a copy of the text with parts blanked out; see skim.h. */
gyre_rewrite *gyre_rewrite_hollow(gyre_allocator *allocator, const char *text, const char *hollow,
                                  size_t length, const gyre_pass *const *passes, size_t pass_count);

/* Where an offset of the result came from. New text maps to the place where it was put. */
size_t gyre_rewrite_original_offset(const gyre_rewrite *rewrite, size_t offset);

#endif
