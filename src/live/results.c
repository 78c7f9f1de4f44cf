#include "live/results.h"

#include "live/race.h"

#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static gyre_live_entry *find(gyre_live_results *self, const char *file, const char *name) {
    uint64_t key = gyre_hash(gyre_hash(0, file, strlen(file) + 1), name, strlen(name));
    gyre_live_entry *entry = gyre_map_get(&self->by_name, key);
    if (entry) return entry;
    entry = gyre_allocate(memory, sizeof *entry);
    entry->file = gyre_live_copy(gyre_live_short_path(file));
    gyre_test_result_init(&entry->result);
    gyre_text_add_string(&entry->result.fields[GYRE_FIELD_NAME], name);
    gyre_map_set(memory, &self->by_name, key, entry);
    GYRE_PUSH(memory, &self->entries, entry);
    return entry;
}

gyre_live_entry *gyre_live_results_find(gyre_live_results *self, const gyre_live_event *test) {
    return find(self, test->fields[GYRE_LIVE_FILE], test->fields[GYRE_LIVE_NAME]);
}

void gyre_live_add_report(gyre_text *out, const gyre_live_event *result) {
    gyre_text_add_string(out, result->fields[GYRE_LIVE_MESSAGE]);
    if (*result->fields[GYRE_LIVE_FRAMES])
        gyre_text_format(out, "\n%s", result->fields[GYRE_LIVE_FRAMES]);
}

void gyre_live_results_set(gyre_live_entry *entry, const gyre_live_event *event) {
    gyre_test_result *result = &entry->result;
    const char *status = event->fields[GYRE_LIVE_STATUS];
    result->status = strcmp(status, "passed") == 0   ? GYRE_PASSED
                     : strcmp(status, "failed") == 0 ? GYRE_FAILED
                     : strcmp(status, "todo") == 0   ? GYRE_TODO
                                                     : GYRE_SKIPPED;
    for (gyre_test_field field = GYRE_FIELD_KIND; field <= GYRE_FIELD_REPORT; field++)
        gyre_text_truncate(&result->fields[field], 0);
    if (result->status != GYRE_FAILED) return;
    gyre_text_add_string(&result->fields[GYRE_FIELD_KIND], event->fields[GYRE_LIVE_KIND]);
    gyre_text_add_string(&result->fields[GYRE_FIELD_MESSAGE], event->fields[GYRE_LIVE_MESSAGE]);
    gyre_live_add_report(&result->fields[GYRE_FIELD_REPORT], event);
}

void gyre_live_results_fail(gyre_live_results *self, const char *file, const char *name,
                            const char *message) {
    gyre_live_entry *entry = find(self, file, name);
    entry->is_wanted = true;
    gyre_test_result_fail(&entry->result, "exit", "%s", message);
}

static gyre_test_file *file_named(gyre_suite *suite, const char *path) {
    for (size_t i = suite->files.count; i--;)
        if (strcmp(suite->files.items[i].path, path) == 0) return &suite->files.items[i];
    GYRE_PUSH(memory, &suite->files, (gyre_test_file){gyre_live_copy(path), true});
    return GYRE_LAST(&suite->files);
}

static void complete(gyre_test_result *result) {
    gyre_text *covered = &result->fields[GYRE_FIELD_COVERAGE];
    if (result->status != GYRE_PASSED)
        return gyre_text_truncate(covered, 0), (void)(result->is_inconclusive = false);
    if (!covered->length) gyre_text_add_string(covered, GYRE_LIVE_NO_CHOICE);
    result->schedules = GYRE_MAX(result->schedules, 1);
    if (result->is_inconclusive) result->status = GYRE_NOT_RUN;
}

void gyre_live_results_move(gyre_live_results *self, const char *only, gyre_suite *suite) {
    GYRE_EACH (gyre_live_entry *, each, &self->entries) {
        gyre_live_entry *entry = *each;
        complete(&entry->result);
        if (entry->is_wanted &&
            (!only || strcmp(only, gyre_text_string(entry->result.fields)) == 0)) {
            gyre_test_file *file = file_named(suite, entry->file);
            GYRE_PUSH(memory, &file->results, entry->result);
        } else {
            gyre_test_result_free(&entry->result);
        }
        free(entry->file);
        free(entry);
    }
    GYRE_VECTOR_FREE(memory, &self->entries);
    gyre_map_free(memory, &self->by_name);
}
