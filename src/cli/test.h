/* The parts of `gyre test`. Each prints the reason and returns false if it fails. */
#ifndef GYRE_CLI_TEST_H
#define GYRE_CLI_TEST_H

#include "cli/options.h"
#include "test/suite.h"

bool cli_run_live_suite(const cli_options *options, gyre_suite *suite);
/* `path` may be NULL. If there is no such file, the baseline takes all. Free it either way. */
bool cli_read_baseline(const char *path, gyre_baseline *baseline);
bool cli_write_baseline(const char *path, const gyre_suite *suite);
bool cli_write_findings_page(const cli_options *options, const gyre_suite *suite);

#endif
