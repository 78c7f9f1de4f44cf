/* The files that gyre writes. */
#ifndef GYRE_HOST_OUTPUT_H
#define GYRE_HOST_OUTPUT_H

#include "base/text.h"

/* Afterwards `path` holds all of the text, or is as it was. False with errno set. */
bool gyre_write_whole(const char *path, const gyre_text *text);

/* The files that this process has read for a program, under any of their names. */
void gyre_remember_input(int descriptor);
bool gyre_is_input(const char *path);

#endif
