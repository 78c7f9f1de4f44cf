/* The file of --baseline. docs/formats.md describes it. */
#include "cli/test.h"
#include "cli/view.h"
#include "live/process/packages.h"

#include <errno.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { VERSION = 1 };

static bool read_tests(const char *path, gyre_data *data, gyre_baseline *baseline) {
    JSValueConst version = gyre_data_get(data, data->root, "version"),
                 list = gyre_data_get(data, data->root, "flaky");
    if (JS_VALUE_GET_TAG(version) == JS_TAG_INT && JS_VALUE_GET_INT(version) > VERSION)
        return cli_refuse("%s was made by a newer gyre", path);
    if (JS_IsArray(data->ctx, list) != 1)
        return cli_refuse("%s is not a baseline: it should be JSON with a list named \"flaky\". To "
                          "record one, name a file that does not exist",
                          path);
    for (uint32_t i = 0; i < gyre_data_count(data, list); i++) {
        const char *file = gyre_data_text(data, gyre_data_at(data, list, i), "file"),
                   *name = gyre_data_text(data, gyre_data_at(data, list, i), "name");
        if (!file || !name)
            return cli_refuse("entry %u of %s needs a \"file\" and a \"name\"", i + 1, path);
        gyre_baseline_add(baseline, file, name);
    }
    return true;
}

bool cli_read_baseline(const char *path, gyre_baseline *baseline) {
    *baseline = (gyre_baseline){0};
    if (!path) return true;
    if (access(path, R_OK))
        return (baseline->takes_all = errno == ENOENT) ||
               cli_refuse("%s cannot be read: %s", path, strerror(errno));
    gyre_data data;
    gyre_live_read_json(&data, path);
    bool is_read = read_tests(path, &data, baseline);
    gyre_data_free(&data);
    return is_read;
}

bool cli_write_baseline(const char *path, const gyre_suite *suite) {
    if (suite->was_interrupted)
        return !cli_refuse("the run was interrupted, so %s was not written", path);
    gyre_text json = {memory};
    size_t count = 0;
    gyre_text_format(&json, "{\"version\": %d, \"flaky\": [", VERSION);
    GYRE_EACH (const gyre_test_file, file, &suite->files)
        GYRE_EACH (const gyre_test_result, result, &file->results) {
            if (!result->is_flaky) continue;
            gyre_text_format(&json, "%s\n  {\"file\": ", count++ ? "," : "");
            gyre_text_add_json(&json, file->path, strlen(file->path));
            gyre_text_add_string(&json, ", \"name\": ");
            gyre_text_add_json(&json, result->fields->bytes, result->fields->length);
            gyre_text_add_string(&json, "}");
        }
    gyre_text_add_string(&json, "\n]}\n");
    bool is_written = cli_write_file(path, &json);
    if (is_written)
        cli_refuse("recorded %zu flaky test%s in %s", count, count == 1 ? "" : "s", path);
    gyre_text_free(&json);
    return is_written;
}
