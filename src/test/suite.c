#include "test/suite.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* The defaults of Node, Mocha, Jest and Vitest together. */
static const char *const scripts[] = {"*.[jt]s", "*.[cm][jt]s", "*.[jt]sx", NULL};
static const char *const declarations[] = {"*.d.ts", "*.d.[cm]ts", "*.test-d.ts", NULL};
static const char *const test_names[] = {"*[._-]test.*", "*[._-]spec.*", "test.*",
                                         "spec.*",       "test-*",       NULL};
static const char *const test_folders[] = {"test", "__tests__", NULL};
static const char *const support_folders[] = {"fixtures", "__fixtures__", "__mocks__", NULL};
static const char *const ignored[] = {".*", "node_modules", "dist", "coverage", "test-d", NULL};

static bool matches(const char *name, const char *const *patterns) {
    while (*patterns && fnmatch(*patterns, name, 0) != 0) patterns++;
    return *patterns;
}

static void add_file(gyre_suite *suite, const char *path) {
    while (strncmp(path, "./", 2) == 0 && path[2] != '-' && path[2] != '/') path += 2;
    GYRE_EACH (gyre_test_file, file, &suite->files)
        if (strcmp(file->path, path) == 0) return;
    GYRE_PUSH(memory, &suite->files, (gyre_test_file){gyre_copy_text(memory, path, strlen(path))});
}

/* Links to folders are not followed, since they may lead in a circle. */
static bool add_folder(gyre_suite *suite, gyre_text *path, bool holds_tests) {
    struct dirent **found;
    int count = scandir(path->bytes, &found, NULL, alphasort);
    if (count < 0) return false;
    size_t length = path->length;
    bool readable = true;
    for (int i = 0; i < count; free(found[i++])) {
        const char *name = found[i]->d_name;
        struct stat status;
        if (!readable || matches(name, ignored)) continue;
        gyre_text_format(path, "/%s", name);
        if (lstat(path->bytes, &status) == 0 && S_ISDIR(status.st_mode))
            readable = add_folder(suite, path,
                                  matches(name, test_folders) ||
                                      (holds_tests && !matches(name, support_folders)));
        else if (matches(name, scripts) && !matches(name, declarations) &&
                 (holds_tests || matches(name, test_names)))
            add_file(suite, path->bytes);
        gyre_text_truncate(path, length);
    }
    free(found);
    return readable;
}

bool gyre_suite_add_path(gyre_suite *suite, const char *path) {
    struct stat status;
    if (stat(path, &status)) return false;
    if (!S_ISDIR(status.st_mode)) return add_file(suite, path), true;
    gyre_text folder = {memory};
    gyre_text_add_string(&folder, path);
    while (folder.length > 1 && folder.bytes[folder.length - 1] == '/')
        gyre_text_truncate(&folder, folder.length - 1);
    const char *slash = strrchr(folder.bytes, '/');
    bool readable =
        add_folder(suite, &folder, matches(slash ? slash + 1 : folder.bytes, test_folders));
    gyre_text_free(&folder);
    return readable;
}

size_t gyre_suite_count(const gyre_suite *suite, gyre_test_status status) {
    size_t count = 0;
    GYRE_EACH (gyre_test_file, file, &suite->files)
        GYRE_EACH (gyre_test_result, result, &file->results) count += result->status == status;
    return count;
}

size_t gyre_suite_count_known(const gyre_suite *suite) {
    size_t count = 0;
    GYRE_EACH (gyre_test_file, file, &suite->files)
        GYRE_EACH (gyre_test_result, result, &file->results) count += result->is_known;
    return count;
}

void gyre_suite_free(gyre_suite *suite) {
    GYRE_EACH (gyre_test_file, file, &suite->files) {
        GYRE_EACH (gyre_test_result, result, &file->results) gyre_test_result_free(result);
        GYRE_VECTOR_FREE(memory, &file->results);
        gyre_release(memory, file->path);
    }
    GYRE_VECTOR_FREE(memory, &suite->files);
}

void gyre_test_result_init(gyre_test_result *result) {
    *result = (gyre_test_result){GYRE_NOT_RUN};
    for (size_t i = 0; i < GYRE_FIELD_COUNT; i++) result->fields[i].allocator = memory;
}

void gyre_test_result_free(gyre_test_result *result) {
    for (size_t i = 0; i < GYRE_FIELD_COUNT; i++) gyre_text_free(&result->fields[i]);
}

void gyre_test_result_fail(gyre_test_result *result, const char *kind, const char *format, ...) {
    gyre_text *message = &result->fields[GYRE_FIELD_MESSAGE];
    GYRE_TEXT_FORMAT_REST(message, format);
    result->status = GYRE_FAILED;
    gyre_text_add_string(&result->fields[GYRE_FIELD_KIND], kind);
    gyre_text_add(&result->fields[GYRE_FIELD_REPORT], message->bytes, message->length);
}
