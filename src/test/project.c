#include "test/project.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For a timeout that is worked out in code. */
#define UNREADABLE_TIMEOUT_MS 60000.0

static const char *const frameworks[] = {"mocha", "jest", "vitest"};

/* `folder` is empty, or ends in a slash. */
static void add_file(gyre_text *text, gyre_files *files, const char *folder, const char *stem,
                     const char *extension) {
    gyre_text name = {text->allocator};
    gyre_text_format(&name, "%s%s.%s", folder, stem, extension);
    const gyre_file *file = gyre_files_read_text(files, name.bytes);
    if (!file->problem) gyre_text_format(text, "\n%s", file->bytes);
    gyre_text_free(&name);
}

static void add_configuration(gyre_text *text, gyre_files *files, const char *folder) {
    static const char *const stems[] = {".mocharc", "jest.config", "vitest.config", "vite.config"};
    static const char *const extensions[] = {"js",  "cjs",  "mjs", "ts",
                                             "mts", "json", "yml", "yaml"};
    for (size_t stem = 0; stem < GYRE_COUNT(stems); stem++)
        for (size_t i = 0; i < GYRE_COUNT(extensions); i++)
            add_file(text, files, folder, stems[stem], extensions[i]);
}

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

/* Reads 10000, 10_000, 10 * 1000 or 10s. */
static double read_ms(const char *at) {
    double ms = 0;
    if (*at < '0' || *at > '9') return UNREADABLE_TIMEOUT_MS;
    for (; *at == '_' || (*at >= '0' && *at <= '9'); at++)
        if (*at != '_') ms = 10 * ms + (*at - '0');
    if (*at == 's') return 1000 * ms;
    char *end;
    for (at += strspn(at, " "); *at == '*'; at = end + strspn(end, " ")) ms *= strtod(at + 1, &end);
    return ms ? ms : INFINITY;
}

static double longest_timeout(const char *text) {
    static const char *const keys[] = {"testTimeout", "hookTimeout", "--timeout", "\"timeout\"",
                                       " timeout:",   "\ntimeout:",  "{timeout:"};
    double longest = 0;
    for (size_t i = 0; i < GYRE_COUNT(keys); i++)
        for (const char *at = text; (at = strstr(at, keys[i]));) {
            at += strlen(keys[i]);
            longest = fmax(longest, read_ms(at + strspn(at, "\"':= ")));
        }
    return longest;
}

static bool mentions_any(const char *text, const char *const *words) {
    while (*words && !strstr(text, *words)) words++;
    return *words;
}

gyre_test_project gyre_test_project_of(gyre_files *files) {
    static const char *const browsers[] = {
        "jsdom",           "happy-dom",        "karma",       "playwright", "puppeteer",
        "@vitest/browser", "@web/test-runner", "webdriverio", NULL};
    static const char *const setups[] = {"setupFiles", "globalSetup", "--require", "--import",
                                         NULL};
    const char *name = gyre_files_entry(files), *entry = gyre_files_read_text(files, name)->bytes;
    gyre_text package = {&gyre_malloc_or_exit}, text = {&gyre_malloc_or_exit};
    gyre_test_project project = {""};
    /* From the test's folder up to the root, for a package in a workspace. */
    char *folder = gyre_copy_text(text.allocator, name, strlen(name));
    for (size_t end = strlen(name); end-- > 0;) {
        if (end && folder[end - 1] != '/') continue;
        folder[end] = '\0';
        size_t before = package.length;
        add_file(&package, files, folder, "package", "json");
        if (package.length == before) continue;
        add_configuration(&text, files, folder);
        if (!*project.framework) project.framework = framework_of(entry, package.bytes + before);
    }
    if (!*project.framework) project.framework = framework_of(entry, "");
    project.is_declared =
        *project.framework && strstr(gyre_text_string(&package), project.framework);
    bool names_script =
        !strcmp(project.framework, "mocha") && strstr(gyre_text_string(&text), "require");
    gyre_text_format(&text, "\n%s", gyre_text_string(&package));
    project.has_dom = mentions_any(text.bytes, browsers) || mentions_any(entry, browsers);
    project.has_setup_files = names_script || mentions_any(text.bytes, setups);
    project.timeout_ms = longest_timeout(text.bytes);
    gyre_release(text.allocator, folder);
    gyre_text_free(&package);
    gyre_text_free(&text);
    return project;
}
