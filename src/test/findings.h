/* The tests that failed in some order, for the reports that go beyond a terminal. */
#ifndef GYRE_TEST_FINDINGS_H
#define GYRE_TEST_FINDINGS_H

#include "test/suite.h"

typedef struct {
    const char *file;
    const gyre_test_result *result;
} gyre_finding;
typedef GYRE_VECTOR(gyre_finding) gyre_finding_list;

/* New flaky tests, then failures, then known ones. Free the vector with gyre_malloc. */
gyre_finding_list gyre_suite_findings(const gyre_suite *suite);
const char *gyre_finding_label(const gyre_finding *finding); /* Such as "Flaky". */

/* These add Markdown, in which a test's words stay text. */
void gyre_add_findings_count(gyre_text *out, const gyre_suite *suite);
void gyre_add_finding_heading(gyre_text *out, const gyre_finding *finding, const char *marks);
void gyre_add_finding_account(gyre_text *out, const gyre_finding *finding);

#endif
