/* A picture is what the viewer is given of one program: runs, and what `check` found.
 * docs/picture-formats.md describes it. */
#ifndef GYRE_VIEW_PICTURE_H
#define GYRE_VIEW_PICTURE_H

#include "view/race.h"

enum {
    GYRE_PICTURE_RUN = 1,
    GYRE_PICTURE_CHECK = 2,
    GYRE_PICTURE_OTHER_RUNS = 4, /* For a page that cannot ask for them later. */
    GYRE_PICTURE_WHOLE = GYRE_PICTURE_RUN | GYRE_PICTURE_CHECK | GYRE_PICTURE_OTHER_RUNS,
};

typedef struct {
    const gyre_program *program;
    gyre_trace_config run;
    double budget_seconds;
    unsigned parts;
    const char *command; /* For a shell. With a --schedule added, it draws that order. */
} gyre_picture_config;

void gyre_picture_write(gyre_text *out, const gyre_picture_config *config);
/* The same for runs that were recorded elsewhere, with no search. `race` may be NULL; if not, one
 * of its sides is `first`, and the two have different schedules. */
void gyre_picture_write_runs(gyre_text *out, const gyre_trace *first, const gyre_race *race,
                             const char *command);

/* One HTML file that needs nothing else. `json` is what the viewer starts from. */
void gyre_page_write(gyre_text *out, const gyre_text *json, bool with_editor);

#endif
