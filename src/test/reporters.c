/* The reports. Names, messages and logs come from the tests, so each format escapes them. */
#include "test/reporters.h"

#include "report/colour.h"

#include <inttypes.h>
#include <string.h>

static const char *const status_names[] = {"not run", "passed", "failed", "skipped", "todo"};
static const char *const field_names[GYRE_FIELD_COUNT] = {
    "name",     "kind",   "message", "report", "race",  "covered",
    "schedule", "replay", "picture", "log",    "notes", "cause"};

static const char *coverage_of(const gyre_test_result *result) {
    return result->is_proved ? "proved" : "sampled";
}

void gyre_put_escaped(FILE *out, const char *bytes, size_t length, const char *special,
                      const char *const *replacements) {
    gyre_text text = {&gyre_malloc_or_exit};
    gyre_text_add_escaped(&text, bytes, length, special, replacements);
    fputs(gyre_text_string(&text), out);
    gyre_text_free(&text);
}

static void put_json(FILE *out, const char *bytes, size_t length) {
    gyre_text text = {&gyre_malloc_or_exit};
    gyre_text_add_json(&text, length ? bytes : "", length);
    fwrite(text.bytes, 1, text.length, out);
    gyre_text_free(&text);
}

static size_t count_proved(const gyre_suite *suite) {
    size_t count = 0;
    GYRE_EACH (gyre_test_file, file, &suite->files)
        GYRE_EACH (gyre_test_result, result, &file->results)
            count += result->status == GYRE_PASSED && result->is_proved;
    return count;
}

static void put_summary(FILE *out, const gyre_suite *suite) {
    size_t passed = gyre_suite_count(suite, GYRE_PASSED), proved = count_proved(suite);
    fprintf(out, "%s%zu passed (%zu proved, %zu sampled)",
            suite->was_interrupted ? "Interrupted: " : "", passed, proved, passed - proved);
    for (int i = GYRE_FAILED; i <= GYRE_STATUS_COUNT; i++) {
        size_t count = gyre_suite_count(suite, i % GYRE_STATUS_COUNT);
        if (count || i == GYRE_FAILED)
            fprintf(out, ", %zu %s", count, status_names[i % GYRE_STATUS_COUNT]);
    }
    fprintf(out, ", in %.2f s\n", suite->seconds);
}

/* Readable */

void gyre_put_paragraph(FILE *out, const char *label, const gyre_text *text) {
    if (!text->length) return;
    fprintf(out, "      %s", label);
    gyre_put_escaped(out, text->bytes, text->length, "\n", (const char *[]){"\n      "});
    fputs("\n", out);
}

static void readable_result(FILE *out, const gyre_test_file *file, const gyre_test_result *result,
                            size_t number) {
    const gyre_text *fields = result->fields;
    if (result == file->results.items) {
        gyre_put_escaped(out, file->path, strlen(file->path), "", NULL);
        fputs("\n", out);
    }
    fputs("  ", out);
    gyre_put_coloured(out,
                      result->status == GYRE_PASSED                        ? GYRE_GREEN
                      : result->status == GYRE_FAILED && !result->is_known ? GYRE_RED
                                                                           : GYRE_YELLOW,
                      result->status == GYRE_PASSED   ? coverage_of(result)
                      : result->status == GYRE_FAILED ? (result->is_known   ? "known"
                                                         : result->is_flaky ? "FLAKY"
                                                                            : "FAILED")
                                                      : status_names[result->status],
                      8);
    gyre_put_escaped(out, fields->bytes, fields->length, "", NULL);
    if (result->status == GYRE_PASSED) {
        fprintf(out, " (%" PRIu64 " order%s", result->schedules, result->schedules > 1 ? "s" : "");
        if (result->states) fprintf(out, ", through %" PRIu64 " states", result->states);
        fputs(")", out);
    }
    fputs("\n", out);
    if (result->status == GYRE_PASSED && !result->is_proved)
        gyre_put_paragraph(out, "", &fields[GYRE_FIELD_COVERAGE]);
    gyre_put_paragraph(out, "Note: ", &fields[GYRE_FIELD_NOTES]);
    if (result->status != GYRE_FAILED) return;
    gyre_put_paragraph(out, "", &fields[GYRE_FIELD_REPORT]);
    gyre_put_paragraph(out, "It passes in the usual order, but not in this one:\n      ",
                       &fields[GYRE_FIELD_RACE]);
    gyre_put_paragraph(out, "It logged:\n      ", &fields[GYRE_FIELD_LOG]);
    gyre_put_paragraph(out, "Replay: ", &fields[GYRE_FIELD_REPLAY]);
    gyre_put_paragraph(out, "Draw:   ", &fields[GYRE_FIELD_PICTURE]);
}

static void readable_end(FILE *out, const gyre_suite *suite) {
    if (suite->is_live) return gyre_put_digest(out, suite);
    fputs("\n", out);
    put_summary(out, suite);
}

static void github_end(FILE *out, const gyre_suite *suite) {
    readable_end(out, suite);
    gyre_github_end(out, suite);
}

/* TAP 14. A JSON string is a YAML one too. */

static void tap_begin(FILE *out) {
    fputs("TAP version 14\n", out);
}

static void tap_result(FILE *out, const gyre_test_file *file, const gyre_test_result *result,
                       size_t number) {
    static const char *const escapes[] = {"\\\\", "\\#"};
    static const char *const endings[GYRE_STATUS_COUNT] = {"", "", "", " # SKIP", " # TODO"};
    const gyre_text *fields = result->fields;
    bool is_ok = result->status != GYRE_FAILED && result->status != GYRE_NOT_RUN;
    fprintf(out, "%s %zu - ", is_ok ? "ok" : "not ok", number);
    gyre_put_escaped(out, file->path, strlen(file->path), "\\#", escapes);
    fputs(": ", out);
    gyre_put_escaped(out, fields->bytes, fields->length, "\\#", escapes);
    fprintf(out, "%s\n  ---\n  status: %s\n",
            result->is_known ? " # TODO known to be flaky" : endings[result->status],
            status_names[result->status]);
    if (result->status == GYRE_PASSED) fprintf(out, "  coverage: %s\n", coverage_of(result));
    fprintf(out, "  schedules: %" PRIu64 "\n", result->schedules);
    for (size_t i = GYRE_FIELD_KIND; i < GYRE_FIELD_COUNT; i++) {
        if (!fields[i].length) continue;
        fprintf(out, "  %s: ", field_names[i]);
        put_json(out, fields[i].bytes, fields[i].length);
        fputs("\n", out);
    }
    fputs("  ...\n", out);
}

static void tap_end(FILE *out, const gyre_suite *suite) {
    size_t count = 0;
    GYRE_EACH (gyre_test_file, file, &suite->files) count += file->results.count;
    fprintf(out, "1..%zu\n# ", count);
    put_summary(out, suite);
}

/* JUnit */

static void put_xml(FILE *out, const char *before, const gyre_text *text, const char *after) {
    fputs(before, out);
    gyre_put_escaped(out, text->bytes, text->length, "&<>\"\n\r",
                     (const char *[]){"&amp;", "&lt;", "&gt;", "&quot;", "&#10;", "&#13;"});
    fputs(after, out);
}

static void junit_case(FILE *out, const gyre_text *path, const gyre_test_result *result) {
    const gyre_text *fields = result->fields;
    put_xml(out, "    <testcase name=\"", &fields[GYRE_FIELD_NAME], "\"");
    put_xml(out, " classname=\"", path, "\"");
    fprintf(out, " time=\"%.3f\">\n", result->seconds);
    if (result->status == GYRE_PASSED) {
        fprintf(out, "      <properties><property name=\"coverage\" value=\"%s\"/></properties>\n",
                coverage_of(result));
    } else if (result->is_known) {
        fputs("      <skipped message=\"known to be flaky\"/>\n", out);
    } else if (result->status == GYRE_FAILED) {
        put_xml(out, "      <failure type=\"", &fields[GYRE_FIELD_KIND], "\"");
        put_xml(out, " message=\"", &fields[GYRE_FIELD_MESSAGE], "\">");
        put_xml(out, "", &fields[GYRE_FIELD_REPORT], "");
        if (result->is_flaky) put_xml(out, "\n", &fields[GYRE_FIELD_RACE], "");
        if (result->schedules) put_xml(out, "\nReplay: ", &fields[GYRE_FIELD_REPLAY], "");
        fputs("</failure>\n", out);
    } else {
        fprintf(out, "      <%s message=\"%s\"/>\n", result->status ? "skipped" : "error",
                status_names[result->status]);
    }
    if (fields[GYRE_FIELD_LOG].length)
        put_xml(out, "      <system-out>", &fields[GYRE_FIELD_LOG], "</system-out>\n");
    fputs("    </testcase>\n", out);
}

static void put_junit_counts(FILE *out, const gyre_suite *suite) {
    size_t counts[GYRE_STATUS_COUNT], total = 0;
    for (int i = 0; i < GYRE_STATUS_COUNT; i++) total += counts[i] = gyre_suite_count(suite, i);
    counts[GYRE_FAILED] -= gyre_suite_count_known(suite);
    counts[GYRE_SKIPPED] += gyre_suite_count_known(suite);
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n", total,
            counts[GYRE_FAILED], counts[GYRE_NOT_RUN], counts[GYRE_SKIPPED] + counts[GYRE_TODO]);
}

static void junit_end(FILE *out, const gyre_suite *suite) {
    fprintf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites time=\"%.3f\"",
            suite->seconds);
    put_junit_counts(out, suite);
    GYRE_EACH (gyre_test_file, file, &suite->files) {
        gyre_text path = {NULL, file->path, strlen(file->path)};
        put_xml(out, "  <testsuite name=\"", &path, "\"");
        put_junit_counts(out, &(gyre_suite){{file, 1}});
        GYRE_EACH (gyre_test_result, result, &file->results) junit_case(out, &path, result);
        fputs("  </testsuite>\n", out);
    }
    fputs("</testsuites>\n", out);
}

/* JSON */

static void json_begin(FILE *out) {
    fputs("{\"version\": 1, \"tests\": [", out);
}

static void json_result(FILE *out, const gyre_test_file *file, const gyre_test_result *result,
                        size_t number) {
    fputs(number > 1 ? ",\n {\"file\": " : "\n {\"file\": ", out);
    put_json(out, file->path, strlen(file->path));
    fprintf(out, ", \"status\": \"%s\"", status_names[result->status]);
    if (result->status == GYRE_PASSED) fprintf(out, ", \"coverage\": \"%s\"", coverage_of(result));
    if (result->status == GYRE_FAILED)
        fprintf(out, ", \"flaky\": %s", result->is_flaky ? "true" : "false");
    if (result->is_known) fputs(", \"known\": true", out);
    if (result->is_inconclusive) fputs(", \"inconclusive\": true", out);
    if (result->choices) fprintf(out, ", \"choices\": %" PRIu64, result->choices);
    if (result->late) fprintf(out, ", \"late_ms\": %.15g", (double)result->late / GYRE_MS);
    for (size_t i = 0; i < GYRE_FIELD_COUNT; i++) {
        if (i && !result->fields[i].length) continue;
        fprintf(out, ", \"%s\": ", field_names[i]);
        put_json(out, result->fields[i].bytes, result->fields[i].length);
    }
    fprintf(out, ", \"schedules\": %" PRIu64 ", \"seconds\": %.3f}", result->schedules,
            result->seconds);
}

static void json_end(FILE *out, const gyre_suite *suite) {
    fputs("],\n \"counts\": {", out);
    for (int i = 0; i < GYRE_STATUS_COUNT; i++)
        fprintf(out, "\"%s\": %zu, ", status_names[i], gyre_suite_count(suite, i));
    fprintf(out, "\"proved\": %zu},\n \"interrupted\": %s, \"seconds\": %.3f}\n",
            count_proved(suite), suite->was_interrupted ? "true" : "false", suite->seconds);
}

void gyre_suite_report(const gyre_suite *suite, const gyre_test_reporter *reporter) {
    bool lists_each = reporter->result && !(suite->is_live && reporter->result == readable_result);
    size_t number = 0;
    if (reporter->begin) reporter->begin(stdout);
    GYRE_EACH (gyre_test_file, file, &suite->files)
        GYRE_EACH (gyre_test_result, result, &file->results)
            if (lists_each) reporter->result(stdout, file, result, ++number);
    reporter->end(stdout, suite);
}

const gyre_test_reporter *gyre_test_reporter_named(const char *name) {
    static const gyre_test_reporter reporters[] = {
        {"readable", NULL, readable_result, readable_end},
        {"github", gyre_github_begin, readable_result, github_end},
        {"tap", tap_begin, tap_result, tap_end},
        {"junit", NULL, NULL, junit_end},
        {"json", json_begin, json_result, json_end},
    };
    for (size_t i = 0; i < GYRE_COUNT(reporters); i++)
        if (strcmp(reporters[i].name, name) == 0) return &reporters[i];
    return NULL;
}
