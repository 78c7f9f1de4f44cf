#include "test/framework.h"

#include <stdio.h>
#include <string.h>

static const char *const frameworks[] = {"mocha", "jest", "vitest"};

static const char *only_framework_in(const char *text) {
    const char *found = "";
    for (size_t i = 0; i < GYRE_COUNT(frameworks); i++) {
        char word[16];
        (void)snprintf(word, sizeof word, "\"%s", frameworks[i]);
        const char *at = text;
        while ((at = strstr(at, word)) && !strchr("\" ", at[strlen(word)])) at++;
        if (at && *found) return "";
        if (at) found = frameworks[i];
    }
    return found;
}

static const char *framework_of(const char *entry, const char *package) {
    if (strstr(entry, "@jest/globals")) return "jest";
    if (strstr(entry, "'vitest'") || strstr(entry, "\"vitest\"")) return "vitest";
    return strstr(entry, "node:test") ? "" : only_framework_in(package);
}

const char *gyre_test_framework_of(gyre_files *files) {
    const char *name = gyre_files_entry(files), *entry = gyre_files_read_text(files, name)->bytes;
    const char *found = framework_of(entry, "");
    gyre_text path = {&gyre_malloc_or_exit};
    /* From the test's folder up to the root, for a package in a workspace. */
    for (size_t end = strlen(name); !*found && end-- > 0;) {
        if (end && name[end - 1] != '/') continue;
        gyre_text_truncate(&path, 0);
        gyre_text_format(&path, "%.*spackage.json", (int)end, name);
        const gyre_file *package = gyre_files_read_text(files, path.bytes);
        if (!package->problem) found = framework_of(entry, package->bytes);
    }
    gyre_text_free(&path);
    return found;
}
