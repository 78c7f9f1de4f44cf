/* A sink that keeps what a run did, and can be wound back with the heap. */
#ifndef GYRE_CHECK_TRANSCRIPT_H
#define GYRE_CHECK_TRANSCRIPT_H

#include "base/vector.h"
#include "js/js.h"

/* An outcome's content: lines, each a byte for its kind, its text and a newline. */
typedef struct {
    const char *bytes;
    size_t length;
} gyre_lines;

typedef enum {
    GYRE_LINE_STDOUT = 'o',
    GYRE_LINE_STDERR = 'e',
    GYRE_LINE_ERROR = '!',      /* Starts an uncaught error's summary... */
    GYRE_LINE_ERROR_MORE = '+', /* ...which may go on. */
} gyre_line_kind;

typedef struct {
    gyre_line_kind kind;
    const char *text;
    size_t length;
} gyre_line;

/* Takes the first line off `lines`. False if there is none. */
bool gyre_lines_next(gyre_lines *lines, gyre_line *line);
size_t gyre_lines_count(gyre_lines lines);

typedef struct {
    size_t console, errors, reports;
    uint64_t hash;
} gyre_transcript_mark;

typedef GYRE_VECTOR(char *) gyre_remarks;

/* Errors are kept apart from the console: when one is reported is no part of an outcome. */
typedef struct {
    gyre_sink sink;
    gyre_text console, errors; /* As gyre_lines. */
    gyre_text reports;         /* The errors in full, as plain text. */
    gyre_text page;            /* Empty until the run has finished. */
    uint64_t hash;             /* Of the console. */
    size_t early_length;       /* Of the console, halfway to the horizon. The runner sets it. */
    /* These gather over all runs, without repeats. */
    gyre_remarks samples, notes;
    bool keeps_only_errors;
} gyre_transcript;

void gyre_transcript_init(gyre_transcript *transcript);
void gyre_transcript_free(gyre_transcript *transcript);
void gyre_transcript_sort_remarks(gyre_transcript *transcript);
gyre_transcript_mark gyre_transcript_tell(const gyre_transcript *transcript);
void gyre_transcript_rewind(gyre_transcript *transcript, gyre_transcript_mark mark);

static inline gyre_lines gyre_lines_of(const gyre_text *text) {
    return (gyre_lines){gyre_text_string(text), text->length};
}

#endif
