/* A lesson's notes: Markdown, which may start with front matter. The viewer draws them. */
#ifndef GYRE_CLI_SITE_NOTES_H
#define GYRE_CLI_SITE_NOTES_H

#include "base/text.h"

typedef struct {
    const char *body; /* Within the text that was read. */
    gyre_text title;
    gyre_text options; /* A JSON array of "--name=value". */
} cli_notes;

/* Prints the reason and returns false if the front matter is wrong. Free the notes either way. */
bool cli_notes_read(cli_notes *notes, const char *name, const char *text);
void cli_notes_free(cli_notes *notes);

/* Whether Markdown in the file `from` links to the file `name`. Both are paths from one folder. */
bool cli_notes_link_to(const char *body, const char *from, const char *name);

#endif
