#include "report/colour.h"
#include "test/reporters.h"

#include <inttypes.h>
#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { LONGEST_REPORT = 24, MOST_REASONS = 5 };

typedef struct {
    const char *file;
    const gyre_test_result *result;
    size_t number;
    bool is_done;
} row;
typedef GYRE_VECTOR(row) rows;

static const char *field_of(const row *test, gyre_test_field field) {
    return gyre_text_string(&test->result->fields[field]);
}

static void put_heading(FILE *out, const char *label, const row *test) {
    gyre_put_coloured(out, *label == 'F' ? GYRE_RED : GYRE_YELLOW, label, 8);
    gyre_put_escaped(out, test->file, strlen(test->file), "", NULL);
    fputs(*test->file ? ": " : "", out);
    gyre_put_escaped(out, test->result->fields->bytes, test->result->fields->length, "", NULL);
    fputs("\n", out);
}

/* Some matchers print a whole page. The other reporters have all of it. */
static void put_report(FILE *out, const gyre_text *report) {
    gyre_text shown = *report;
    const char *end = shown.bytes;
    for (int lines = 0; end && lines < LONGEST_REPORT; lines++) end = strchr(end + 1, '\n');
    if (end) shown.length = (size_t)(end - shown.bytes);
    gyre_put_paragraph(out, "", &shown);
    if (end) fputs("      …\n", out);
}

static int by_delay(const void *a, const void *b) {
    const row *first = a, *second = b;
    if (first->result->late != second->result->late)
        return first->result->late < second->result->late ? -1 : 1;
    return first->number < second->number ? -1 : 1;
}

/* Marks those that share a field with `first`, and counts them. Each is listed if there is a label.
 */
static size_t take_alike(FILE *out, const rows *all, row *first, gyre_test_field field,
                         const char *label) {
    size_t count = 0;
    for (row *each = first; each < all->items + all->count; each++) {
        if (each != first && (each->is_done || !*field_of(first, field) ||
                              strcmp(field_of(each, field), field_of(first, field)) != 0))
            continue;
        each->is_done = ++count;
        if (label) put_heading(out, label, each);
    }
    return count;
}

static size_t put_findings(FILE *out, rows *flaky) {
    size_t causes = 0;
    if (flaky->count) qsort(flaky->items, flaky->count, sizeof(row), by_delay);
    GYRE_EACH (row, first, flaky) {
        const gyre_text *fields = first->result->fields;
        if (first->is_done) continue;
        causes++;
        size_t count = take_alike(out, flaky, first, GYRE_FIELD_CAUSE, "FLAKY");
        if (count > 1) fprintf(out, "      These %zu have one cause. In the first:\n", count);
        gyre_put_paragraph(out, "", &fields[GYRE_FIELD_RACE]);
        put_report(out, &fields[GYRE_FIELD_REPORT]);
        gyre_put_paragraph(out, "Replay: ", &fields[GYRE_FIELD_REPLAY]);
        gyre_put_paragraph(out, "Draw:   ", &fields[GYRE_FIELD_PICTURE]);
        fputs("\n", out);
    }
    return causes;
}

static void put_unexplored(FILE *out, rows *unexplored) {
    size_t reasons = 0, rest = 0;
    GYRE_EACH (row, first, unexplored) {
        if (first->is_done) continue;
        size_t count = take_alike(out, unexplored, first, GYRE_FIELD_COVERAGE, NULL);
        if (++reasons > MOST_REASONS) {
            rest += count;
            continue;
        }
        put_heading(out, "once", first);
        if (count > 1) fprintf(out, "        and %zu more\n", count - 1);
        gyre_put_paragraph(out, "", &first->result->fields[GYRE_FIELD_COVERAGE]);
    }
    if (rest) fprintf(out, "once    %zu more, for other reasons; --json has them all\n", rest);
    if (reasons) fputs("\n", out);
}

static void put_count(FILE *out, size_t count, const char *what) {
    if (count) fprintf(out, ", %zu %s", count, what);
}

void gyre_put_digest(FILE *out, const gyre_suite *suite) {
    rows flaky = {0}, unexplored = {0};
    size_t failed = 0, explored = 0, number = 0;
    GYRE_EACH (const gyre_test_file, file, &suite->files)
        GYRE_EACH (const gyre_test_result, result, &file->results) {
            row test = {file->path, result, number++};
            bool has_failed = result->status == GYRE_FAILED && !result->is_flaky;
            failed += has_failed;
            explored += result->status == GYRE_PASSED && result->schedules > 1;
            if (result->is_flaky && !result->is_known) GYRE_PUSH(memory, &flaky, test);
            if (result->status == GYRE_PASSED && result->choices && result->schedules == 1)
                GYRE_PUSH(memory, &unexplored, test);
            if (!has_failed && !result->is_inconclusive && !result->fields[GYRE_FIELD_NOTES].length)
                continue;
            put_heading(out, has_failed ? "FAILED" : "UNSURE", &test);
            put_report(out, &result->fields[has_failed                ? GYRE_FIELD_REPORT
                                            : result->is_inconclusive ? GYRE_FIELD_COVERAGE
                                                                      : GYRE_FIELD_NOTES]);
            fputs("\n", out);
        }
    size_t causes = put_findings(out, &flaky), passed = gyre_suite_count(suite, GYRE_PASSED);
    put_unexplored(out, &unexplored);
    fprintf(out, "%s%zu passed (%zu sampled, %zu with no choice",
            suite->was_interrupted ? "Interrupted: " : "", passed, explored,
            passed - explored - unexplored.count);
    put_count(out, unexplored.count, "run once");
    fprintf(out, "), %zu flaky", flaky.count);
    if (causes < flaky.count) fprintf(out, " (%zu cause%s)", causes, causes > 1 ? "s" : "");
    put_count(out, gyre_suite_count_known(suite), "known to be flaky");
    put_count(out, failed, "failed");
    put_count(out, gyre_suite_count(suite, GYRE_NOT_RUN), "inconclusive");
    put_count(out, gyre_suite_count(suite, GYRE_SKIPPED) + gyre_suite_count(suite, GYRE_TODO),
              "skipped");
    fprintf(out, "; %" PRIu64 " schedules in %.2f s\n", suite->schedules, suite->seconds);
    GYRE_VECTOR_FREE(memory, &flaky);
    GYRE_VECTOR_FREE(memory, &unexplored);
}
