/* What a project's package.json and its runner's configuration files show of how its tests are run.
 * Those files are searched as text, and never run. */
#ifndef GYRE_TEST_PROJECT_H
#define GYRE_TEST_PROJECT_H

#include "host/files.h"

typedef struct {
    const char *framework; /* "mocha", "jest" or "vitest"; empty unless just one is indicated. */
    bool is_declared;      /* package.json names that framework. */
    bool has_dom;          /* It names a browser, or a stand-in for one. */
    bool has_setup_files;
    double timeout_ms; /* The longest that it names; 0 if it mentions none. */
} gyre_test_project;

gyre_test_project gyre_test_project_of(gyre_files *files);

#endif
