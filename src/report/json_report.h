/* Results for programs to read. docs/formats.md describes them. */
#ifndef GYRE_REPORT_JSON_REPORT_H
#define GYRE_REPORT_JSON_REPORT_H

#include "report/report.h"

#include <stdio.h>

void gyre_json_write_search(FILE *file, const gyre_search *search);
void gyre_json_write_run(FILE *file, const gyre_transcript *transcript);

enum { GYRE_SHARD_VERSION = 1 };

typedef struct {
    const char *name;
    size_t offset; /* Of a bool in gyre_coverage. */
} gyre_coverage_flag;

extern const gyre_coverage_flag gyre_coverage_flags[]; /* The last has no name. */

/* `identity` is the same for the shards of one search. */
void gyre_json_write_shard(FILE *file, const gyre_search *search, gyre_command command,
                           uint64_t identity);

#endif
