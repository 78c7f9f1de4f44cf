/* One program on each host: whether its outcomes are the same everywhere, and if not, why. */
#ifndef GYRE_CHECK_COMPARISON_H
#define GYRE_CHECK_COMPARISON_H

#include "check/search.h"

#include <stdio.h>

enum { GYRE_BROWSER, GYRE_NODE_COMMONJS, GYRE_NODE_MODULE, GYRE_HOST_COUNT };

typedef struct {
    const char *name;
    gyre_program program;
    gyre_search search;
    gyre_line
        obstacle; /* The error that shows it cannot run the file; its text is NULL if it can. */
} gyre_host_result;

typedef enum { GYRE_PORTABLE, GYRE_NOT_PORTABLE, GYRE_UNDECIDED } gyre_portability;

/* Two outcomes, of which the second host never gives the first, or not usually. */
typedef struct {
    const gyre_host_result *hosts[2]; /* NULL if there is no difference. */
    const gyre_outcome *outcomes[2];
    size_t line;        /* The first that differs, from 0. */
    gyre_line lines[2]; /* A text is NULL where the console has ended. */
    bool is_of_usual_orders;
    const char *rule;
} gyre_difference;

typedef struct {
    gyre_host_result hosts[GYRE_HOST_COUNT];
    gyre_portability verdict;
    bool was_refused;
    gyre_difference difference;
} gyre_comparison;

/* The hosts share the budget. */
void gyre_compare(gyre_comparison *comparison, const gyre_search_config *config);
void gyre_comparison_free(gyre_comparison *comparison);

void gyre_comparison_write(gyre_text *out, const gyre_comparison *comparison);
void gyre_comparison_write_json(FILE *file, const gyre_comparison *comparison);

#endif
