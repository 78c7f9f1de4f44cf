/* Gives a world the test frameworks of glue/test, and runs one of the tests that its file declares.
 */
#ifndef GYRE_TEST_HARNESS_H
#define GYRE_TEST_HARNESS_H

#include "host/world.h"

/* Stands for no test: only the work that loading left behind runs. */
#define GYRE_WHOLE_FILE "(the file)"
/* After a test's name, has the file's other tests run around it, in the usual order. */
#define GYRE_WITH_FILE " (with its file)"

typedef enum { GYRE_TEST_RUNS, GYRE_TEST_SKIP, GYRE_TEST_TODO } gyre_test_mode;

typedef struct {
    char *name; /* With those of its suites. Unique in the file, and free of control characters. */
    gyre_test_mode mode;
    bool failed_among_others; /* In a run of its whole file. */
} gyre_test;

typedef struct {
    gyre_harness harness;
    gyre_files *files;
    const char *wanted; /* Read when loading is over, so it may change from run to run. */
    GYRE_VECTOR(gyre_test) tests;
    const char *framework;
    gyre_time timeout;     /* In the place of the framework's default, unless it is 0. */
    bool may_declare_more; /* Loading has left work behind. */
    bool is_listing;       /* The run is only to see whether that declares tests. */
    bool is_listed;        /* Set it to keep `tests` as it is. */
    bool ended_in_another; /* In the last run with its file, another test was running at the end. */
    bool ran_to_end;       /* Set by a run in which the test did not skip itself. */
} gyre_test_harness;

/* Makes `program` run the test of that name. `wanted` is borrowed. */
gyre_test_harness *gyre_test_harness_attach(gyre_program *program, const char *wanted,
                                            gyre_time timeout);
void gyre_test_harness_free(gyre_harness *harness); /* Accepts NULL. */

#endif
