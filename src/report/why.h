/* Sentences that say why a schedule gives another outcome than the usual one. */
#ifndef GYRE_REPORT_WHY_H
#define GYRE_REPORT_WHY_H

#include "check/story.h"

/* Adds an indented paragraph for each of the first few deviations, with the lines involved. */
void gyre_why_add_turns(gyre_text *out, const gyre_story *story, gyre_files *files);
/* Adds one sentence on why a choice may go either way. */
void gyre_why_add_freedom(gyre_text *out, const gyre_story_turn *turn);
/* Whether two tasks have the same name and line. */
bool gyre_why_read_alike(const gyre_story_task *a, const gyre_story_task *b);
/* Adds "the 10 ms timer set at a.js:3 is 400 ms late". */
void gyre_why_add_lateness(gyre_text *out, const gyre_story *story, gyre_time lateness);

#endif
