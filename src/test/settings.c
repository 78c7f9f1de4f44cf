/* A configuration may be a program, so it is searched for words and never run. */
#include "test/settings.h"

#include "test/framework.h"

#include <ctype.h>
#include <string.h>

typedef enum { NO_STAND_IN, SETUP, TIMEOUT, STAND_INS } stand_in;

/* Lists of words. Settings are spelt as in a file, and match as options too: --test-timeout. */
typedef struct {
    const char *framework, *files;
    const char *settings[STAND_INS]; /* Those that can make a passing test fail. */
} runner;

static const runner runners[] = {
    {"jest",
     "jest.config.js jest.config.cjs jest.config.mjs jest.config.ts jest.config.cts "
     "jest.config.mts jest.config.json",
     {"automock clearMocks resetMocks restoreMocks resetModules fakeTimers moduleNameMapper "
      "resolver randomize testRunner maxConcurrency",
      "setupFiles setupFilesAfterEnv globalSetup", "testTimeout"}},
    {"vitest",
     "vitest.config.js vitest.config.cjs vitest.config.mjs vitest.config.ts vitest.config.cts "
     "vitest.config.mts vite.config.js vite.config.cjs vite.config.mjs vite.config.ts "
     "vite.config.cts vite.config.mts",
     {"clearMocks mockReset restoreMocks unstubEnvs unstubGlobals fakeTimers requireAssertions "
      "sequence maxConcurrency poll alias define runner",
      "setupFiles globalSetup", "testTimeout hookTimeout"}},
    {"mocha",
     ".mocharc.js .mocharc.cjs .mocharc.mjs .mocharc.json .mocharc.jsonc .mocharc.yml "
     ".mocharc.yaml",
     {"checkLeaks forbidOnly forbidPending asyncOnly delay", "require file", "timeout timeouts"}},
    {"node", "node.config.json", {"", "import require testGlobalSetup", "testTimeout"}},
};

static gyre_allocator *const memory = &gyre_malloc_or_exit;

#define SPACE " \t\r\n"
#define EACH_WORD(word, length, list) \
    for (const char *word = (list); ((length) = strcspn(word, " ")); \
         (word) += (length) + ((word)[length] == ' '))

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || (c && strchr("_$-/", c));
}

/* What follows the setting, if the text starts with it. */
static const char *after_name(const char *text, const char *name, size_t length) {
    for (size_t i = 0; i < length; i++, text++) {
        bool is_dashed = isupper((unsigned char)name[i]) && *text == '-';
        text += is_dashed;
        if (*text != (is_dashed ? tolower((unsigned char)name[i]) : name[i])) return NULL;
    }
    return is_in_name(*text) ? NULL : text;
}

static bool is_turned_off(const char *value) {
    return gyre_starts_with(value + strspn(value, SPACE ":="), "false");
}

/* As an option, or as a key. Lines that are comments do not count. */
static bool sets(const char *text, const char *name, size_t length) {
    for (const char *at = text; *at; at++) {
        const char *line = at == text || at[-1] == '\n' ? at + strspn(at, " \t") : "";
        if (*line == '#' || *line == '*' || gyre_starts_with(line, "//")) {
            at = line + strcspn(line, "\n") - 1;
            continue;
        }
        if (at > text && is_in_name(at[-1])) continue;
        bool is_option = gyre_starts_with(at, "--");
        const char *rest = after_name(is_option ? at + 2 : at, name, length);
        if (!rest) continue;
        rest += strspn(rest, SPACE "\"'");
        if ((is_option || (*rest && strchr(":=,}", *rest))) && !is_turned_off(rest)) return true;
    }
    return false;
}

static const char *end_of_string(const char *quote) {
    const char *at = quote + 1;
    while (*at && *at != '"') at += *at == '\\' && at[1] ? 2 : 1;
    return at;
}

/* Adds the value of a JSON object's own member, if that is an object or a string. */
static void add_member(gyre_text *out, const char *json, const char *key) {
    const char *value = NULL;
    int depth = 0;
    for (const char *at = json; *at; at++) {
        depth += (*at == '{') - (*at == '}');
        const char *end = *at == '"' ? end_of_string(at) : at;
        if (!*end) return;
        if (value && at >= value && depth <= 1) {
            gyre_text_format(out, "%.*s\n", (int)(end + 1 - value), value);
            return;
        }
        const char *colon = end + 1 + strspn(end + 1, SPACE);
        if (depth == 1 && *colon == ':' && (size_t)(end - at) == strlen(key) + 1 &&
            gyre_starts_with(at + 1, key))
            value = colon + 1 + strspn(colon + 1, SPACE);
        at = end;
    }
}

static bool find_in(const runner *own, const char *text, const char *file,
                    gyre_test_stand_ins given, gyre_text *refusal) {
    static const char *const remedies[] = {"", "give the set-up with --setup, or ",
                                           "give the limit with --timeout, or "};
    const bool is_given[] = {false, given.has_setup, given.has_timeout};
    size_t length;
    for (size_t kind = 0; kind < STAND_INS; kind++)
        EACH_WORD(name, length, is_given[kind] ? "" : own->settings[kind]) {
            if (!sets(text, name, length)) continue;
            gyre_text_format(refusal,
                             "The setting %.*s in %s is not provided by gyre's built-in runner: "
                             "%suse --host live",
                             (int)length, name, file, remedies[kind]);
            return true;
        }
    return false;
}

static bool find_in_folder(const runner *own, gyre_files *project, gyre_text *path,
                           gyre_test_stand_ins given, gyre_text *refusal) {
    size_t folder = path->length, length;
    EACH_WORD(name, length, own->files) {
        gyre_text_add(path, name, length);
        const gyre_file *file = gyre_files_read_text(project, path->bytes);
        if (!file->problem && find_in(own, file->bytes, path->bytes, given, refusal)) return true;
        gyre_text_truncate(path, folder);
    }
    gyre_text_add_string(path, "package.json");
    const gyre_file *package = gyre_files_read_text(project, path->bytes);
    if (package->problem) return false;
    gyre_text settings = {memory}, scripts = {memory}, command = {memory};
    add_member(&settings, package->bytes, own->framework);
    add_member(&scripts, package->bytes, "scripts");
    add_member(&command, gyre_text_string(&scripts), "test");
    const char *options = strstr(gyre_text_string(&command), own->framework);
    if (options) gyre_text_add_string(&settings, options);
    bool found = find_in(own, gyre_text_string(&settings), path->bytes, given, refusal);
    gyre_text_free(&settings);
    gyre_text_free(&scripts);
    gyre_text_free(&command);
    return found;
}

bool gyre_test_find_unread_setting(gyre_files *files, gyre_test_stand_ins given,
                                   gyre_text *refusal) {
    const char *name = gyre_files_entry(files), *framework = gyre_test_framework_of(files);
    if (!*framework && strstr(gyre_files_read_text(files, name)->bytes, "node:test"))
        framework = "node";
    /* Opened anew, since the program may not read hidden files. */
    gyre_files *project = gyre_files_open_folder(gyre_files_root(files), (gyre_size_limit){1, ""});
    gyre_text path = {memory};
    bool found = false;
    for (size_t end = project ? strlen(name) : 0; !found && end-- > 0;) {
        if (end && name[end - 1] != '/') continue;
        for (size_t i = 0; !found && i < GYRE_COUNT(runners); i++) {
            if (*framework && strcmp(framework, runners[i].framework) != 0) continue;
            gyre_text_truncate(&path, 0);
            gyre_text_add(&path, name, end);
            found = find_in_folder(&runners[i], project, &path, given, refusal);
        }
    }
    gyre_text_free(&path);
    gyre_files_free(project);
    return found;
}

/* The top level is known by its indentation, which is that of the first line. */
bool gyre_test_has_root_hook(gyre_files *files) {
    if (strcmp(gyre_test_framework_of(files), "mocha") != 0) return false;
    const char *line = gyre_files_read_text(files, gyre_files_entry(files))->bytes;
    line += strspn(line, "\r\n");
    for (size_t top = strspn(line, " \t"), length; *line; line += strspn(line, "\r\n")) {
        EACH_WORD(hook, length,
                  "before after beforeEach afterEach setup teardown suiteSetup suiteTeardown") {
            const char *rest =
                strspn(line, " \t") == top ? after_name(line + top, hook, length) : NULL;
            if (rest && rest[strspn(rest, " ")] == '(') return true;
        }
        line += strcspn(line, "\r\n");
    }
    return false;
}
