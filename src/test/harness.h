/* Gives a world the test frameworks of glue/test, and runs one of the tests that its file declares.
 */
#ifndef GYRE_TEST_HARNESS_H
#define GYRE_TEST_HARNESS_H

#include "host/world.h"

typedef enum { GYRE_TEST_RUNS, GYRE_TEST_SKIP, GYRE_TEST_TODO } gyre_test_mode;

typedef struct {
    char *name; /* With those of its suites. Unique in the file, and free of control characters. */
    gyre_test_mode mode;
} gyre_test;

typedef struct {
    gyre_harness harness;
    gyre_files *files;
    const char *wanted; /* Read when loading is over, so it may change from run to run. */
    GYRE_VECTOR(gyre_test) tests;
    bool is_listed;
    bool ran_to_end; /* Set by a run in which the test did not skip itself. */
} gyre_test_harness;

/* Makes `program` run the test of that name. `wanted` is borrowed. */
gyre_test_harness *gyre_test_harness_attach(gyre_program *program, const char *wanted);
void gyre_test_harness_free(gyre_harness *harness); /* Accepts NULL. */

#endif
