/* What the reports share. */
#ifndef GYRE_TEST_REPORTERS_H
#define GYRE_TEST_REPORTERS_H

#include "test/suite.h"

/* As gyre_text_add_escaped. */
void gyre_put_escaped(FILE *out, const char *bytes, size_t length, const char *special,
                      const char *const *replacements);
/* Indented under its test. Nothing if the text is empty. */
void gyre_put_paragraph(FILE *out, const char *label, const gyre_text *text);

/* The readable report of a live run, which lists only what needs attention. */
void gyre_put_digest(FILE *out, const gyre_suite *suite);

/* These go round the readable report. */
void gyre_github_begin(FILE *out);
void gyre_github_end(FILE *out, const gyre_suite *suite);

#endif
