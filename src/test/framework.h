/* Whose rules the built-in runner keeps for a file: by what it imports, or else its package.json.
 */
#ifndef GYRE_TEST_FRAMEWORK_H
#define GYRE_TEST_FRAMEWORK_H

#include "host/files.h"

/* "mocha", "jest" or "vitest"; empty unless just one is indicated. */
const char *gyre_test_framework_of(gyre_files *files);

#endif
