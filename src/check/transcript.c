#include "check/transcript.h"

#include <stdlib.h>

enum { MOST_REMARKS = 32 };
static gyre_allocator *const memory = &gyre_malloc_or_exit;

bool gyre_lines_next(gyre_lines *lines, gyre_line *line) {
    if (!lines->length) return false;
    const char *end = memchr(lines->bytes, '\n', lines->length);
    size_t taken = (size_t)(end - lines->bytes) + 1;
    *line = (gyre_line){(gyre_line_kind)lines->bytes[0], lines->bytes + 1, taken - 2};
    *lines = (gyre_lines){end + 1, lines->length - taken};
    return true;
}

size_t gyre_lines_count(gyre_lines lines) {
    size_t count = 0;
    for (gyre_line line; gyre_lines_next(&lines, &line);) count++;
    return count;
}

/* Returns the hash, taken a line at a time so that it does not matter how output was divided. */
static uint64_t add_lines(gyre_text *lines, uint64_t hash, char first_kind, char later_kind,
                          const char *text, size_t length) {
    for (char kind = first_kind;; kind = later_kind) {
        const char *end = length ? memchr(text, '\n', length) : NULL;
        size_t size = end ? (size_t)(end - text) : length;
        gyre_text_add(lines, &kind, 1);
        gyre_text_add(lines, text, size);
        gyre_text_add(lines, "\n", 1);
        hash = gyre_hash(hash + (uint64_t)kind, text, size);
        if (!end) return hash;
        text += size + 1;
        length -= size + 1;
    }
}

static void print(gyre_sink *sink, gyre_stream stream, const char *text, size_t length) {
    gyre_transcript *self = (gyre_transcript *)sink;
    if (self->keeps_only_errors) return;
    char kind = stream == GYRE_STDOUT ? GYRE_LINE_STDOUT : GYRE_LINE_STDERR;
    self->hash = add_lines(&self->console, self->hash, kind, kind, text, length);
}

static void fail(gyre_sink *sink, const char *summary, const char *report) {
    gyre_transcript *self = (gyre_transcript *)sink;
    add_lines(&self->errors, 0, GYRE_LINE_ERROR, GYRE_LINE_ERROR_MORE, summary, strlen(summary));
    gyre_text_format(&self->reports, "%s\n", report);
}

static void remark(gyre_remarks *remarks, const char *text) {
    GYRE_EACH (char *, known, remarks)
        if (strcmp(*known, text) == 0) return;
    if (remarks->count < MOST_REMARKS)
        GYRE_PUSH(memory, remarks, gyre_copy_text(memory, text, strlen(text)));
}

static void free_remarks(gyre_remarks *remarks) {
    GYRE_EACH (char *, text, remarks) gyre_release(memory, *text);
    GYRE_VECTOR_FREE(memory, remarks);
}

static int compare(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void sort_remarks(gyre_remarks *remarks) {
    if (remarks->count) qsort(remarks->items, remarks->count, sizeof *remarks->items, compare);
}

void gyre_transcript_sort_remarks(gyre_transcript *transcript) {
    sort_remarks(&transcript->samples);
    sort_remarks(&transcript->notes);
}

static void sample(gyre_sink *sink, const char *what) {
    remark(&((gyre_transcript *)sink)->samples, what);
}

static void note(gyre_sink *sink, const char *text) {
    remark(&((gyre_transcript *)sink)->notes, text);
}

static void page(gyre_sink *sink, const char *html, size_t length) {
    gyre_transcript *self = (gyre_transcript *)sink;
    if (!self->keeps_only_errors) gyre_text_add(&self->page, html, length);
}

void gyre_transcript_init(gyre_transcript *transcript) {
    *transcript = (gyre_transcript){
        {print, fail, sample, note, page}, {memory}, {memory}, {memory}, {memory}};
}

void gyre_transcript_free(gyre_transcript *transcript) {
    gyre_text_free(&transcript->console);
    gyre_text_free(&transcript->errors);
    gyre_text_free(&transcript->reports);
    gyre_text_free(&transcript->page);
    free_remarks(&transcript->samples);
    free_remarks(&transcript->notes);
}

gyre_transcript_mark gyre_transcript_tell(const gyre_transcript *transcript) {
    return (gyre_transcript_mark){transcript->console.length, transcript->errors.length,
                                  transcript->reports.length, transcript->hash};
}

void gyre_transcript_rewind(gyre_transcript *transcript, gyre_transcript_mark mark) {
    gyre_text_truncate(&transcript->console, mark.console);
    gyre_text_truncate(&transcript->errors, mark.errors);
    gyre_text_truncate(&transcript->reports, mark.reports);
    if (transcript->page.length) gyre_text_truncate(&transcript->page, 0);
    transcript->hash = mark.hash;
}
