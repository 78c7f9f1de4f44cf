/* A quick look at a large text, which spares the parser most of it. It guesses whether a slash
 * starts a regular expression, so a caller must have the engine confirm what comes of it. */
#ifndef GYRE_SYNTAX_SKIM_H
#define GYRE_SYNTAX_SKIM_H

#include "syntax/rewrite.h"

enum { GYRE_LARGE_TEXT = 128 << 10 };

/* A copy, from malloc, with spaces for the contents of each pair of braces and each long array in
 * which `pass` finds nothing. NULL if the brackets do not seem to match. */
char *gyre_hollow_out(const char *text, size_t length, const gyre_pass *pass);

/* How many declarations seem to stand within exactly `depth` brackets. */
size_t gyre_count_declarations(const char *text, size_t length, size_t depth);

#endif
