/* Results for programs to read. docs/formats.md describes them. */
#ifndef GYRE_CHECK_JSON_H
#define GYRE_CHECK_JSON_H

#include "check/search.h"

#include <stdio.h>

void gyre_json_write_search(FILE *file, const gyre_search *search);
void gyre_json_write_run(FILE *file, const gyre_transcript *transcript);

#endif
