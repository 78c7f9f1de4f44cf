/* A picture is what the viewer is given of one program: runs, and what `check` found.
 * docs/picture-formats.md describes it. */
#ifndef GYRE_VIEW_PICTURE_H
#define GYRE_VIEW_PICTURE_H

#include "trace/trace.h"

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
} gyre_picture_config;

void gyre_picture_write(gyre_text *out, const gyre_picture_config *config);

/* One HTML file that needs nothing else. `json` is what the viewer starts from. */
void gyre_page_write(gyre_text *out, const gyre_text *json, bool with_editor);

#endif
