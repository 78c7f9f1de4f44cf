/* What a project tells its own runner, which the built-in one does not follow. It would then pass
 * tests that the real one fails, so it refuses them. */
#ifndef GYRE_TEST_SETTINGS_H
#define GYRE_TEST_SETTINGS_H

#include "host/files.h"

/* The options that stand in for settings. */
typedef struct {
    bool has_setup, has_timeout;
} gyre_test_stand_ins;

/* Adds "SETTING in FILE" and what to do instead, if one applies to the entry of `files`. */
bool gyre_test_find_unread_setting(gyre_files *files, gyre_test_stand_ins given,
                                   gyre_text *refusal);

/* Mocha applies a hook that is in no suite to the tests of every file. */
bool gyre_test_has_root_hook(gyre_files *files);

#endif
