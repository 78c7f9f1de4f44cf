/* Colour, for a terminal alone. */
#ifndef GYRE_REPORT_COLOUR_H
#define GYRE_REPORT_COLOUR_H

#include "base/text.h"

typedef enum { GYRE_BOLD = 1, GYRE_RED = 31, GYRE_GREEN = 32, GYRE_YELLOW = 33 } gyre_colour;

/* Writes gyre's own word, then spaces up to `width`. */
void gyre_put_coloured(FILE *out, gyre_colour colour, const char *word, int width);
/* As gyre_put_printable, with colour for the verdict, the headings and the marked lines. */
void gyre_put_check_report(FILE *out, const gyre_text *report);

#endif
