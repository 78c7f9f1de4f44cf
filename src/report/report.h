/* A search's result, for a person: what all outcomes share, then where they part and why. */
#ifndef GYRE_REPORT_REPORT_H
#define GYRE_REPORT_REPORT_H

#include "check/search.h"

/* What goes before and after `run` or `view` in a command for this program, quoted for a shell. */
typedef struct {
    const char *program, *arguments;
} gyre_command;

void gyre_report_write(gyre_text *out, const gyre_search *search, gyre_command command);
/* Adds indented lines that name the race behind an unusual outcome, and the lateness it needs. */
void gyre_report_add_race(gyre_text *out, const gyre_program *program, const gyre_outcome *outcome);
/* Adds a list of what an unfinished search covered and why it stopped, then the bounds that
 * mattered and the values that were sampled. */
void gyre_report_add_untried(gyre_text *out, const gyre_search *search);
/* Adds the report's first line. */
void gyre_report_add_headline(gyre_text *out, const gyre_search *search);

#endif
