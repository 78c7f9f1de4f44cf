#include "test/findings.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { FLAKY, FAILED, KNOWN, KINDS };
enum { LONGEST_FIELD = 4000 };

static int kind_of(const gyre_test_result *result) {
    return result->is_known ? KNOWN : result->is_flaky ? FLAKY : FAILED;
}

gyre_finding_list gyre_suite_findings(const gyre_suite *suite) {
    gyre_finding_list list = {0};
    for (int kind = 0; kind < KINDS; kind++)
        GYRE_EACH (const gyre_test_file, file, &suite->files)
            GYRE_EACH (const gyre_test_result, result, &file->results)
                if (result->status == GYRE_FAILED && kind_of(result) == kind)
                    GYRE_PUSH(memory, &list, (gyre_finding){file->path, result});
    return list;
}

const char *gyre_finding_label(const gyre_finding *finding) {
    return (const char *[]){"Flaky", "Failed", "Known to be flaky"}[kind_of(finding->result)];
}

void gyre_add_findings_count(gyre_text *out, const gyre_suite *suite) {
    size_t counts[KINDS] = {0};
    gyre_finding_list list = gyre_suite_findings(suite);
    GYRE_EACH (gyre_finding, each, &list) counts[kind_of(each->result)]++;
    GYRE_VECTOR_FREE(memory, &list);
    gyre_text_format(out, "%s%zu flaky, %zu failed, %zu known to be flaky, %zu passed",
                     suite->was_interrupted ? "Interrupted: " : "", counts[FLAKY], counts[FAILED],
                     counts[KNOWN], gyre_suite_count(suite, GYRE_PASSED));
    if (gyre_suite_count(suite, GYRE_NOT_RUN))
        gyre_text_format(out, ", %zu not run to an end", gyre_suite_count(suite, GYRE_NOT_RUN));
    gyre_text_add_string(out, ".\n\n");
}

static void add_inline(gyre_text *out, const char *bytes, size_t length) {
    gyre_text_add_escaped(out, bytes, length, "\\`*_[]<>&#|~!$@:",
                          (const char *[]){"\\\\", "\\`", "\\*", "\\_", "\\[", "\\]", "\\<", "\\>",
                                           "\\&", "\\#", "\\|", "\\~", "\\!", "\\$", "\\@", "\\:"});
}

void gyre_add_finding_heading(gyre_text *out, const gyre_finding *finding, const char *marks) {
    const gyre_text *name = &finding->result->fields[GYRE_FIELD_NAME];
    gyre_text_format(out, "%s %s: ", marks, gyre_finding_label(finding));
    add_inline(out, finding->file, strlen(finding->file));
    gyre_text_add_string(out, *finding->file ? ": " : "");
    add_inline(out, name->bytes, name->length);
    gyre_text_add_string(out, "\n\n");
}

void gyre_add_finding_account(gyre_text *out, const gyre_finding *finding) {
    static const struct {
        gyre_test_field field;
        const char *lead;
    } parts[] = {{GYRE_FIELD_RACE, "It passes in the usual order, but not in this one:"},
                 {GYRE_FIELD_REPORT, "The failure:"},
                 {GYRE_FIELD_REPLAY, "To replay it:"}};
    for (size_t i = 0; i < GYRE_COUNT(parts); i++) {
        const gyre_text *text = &finding->result->fields[parts[i].field];
        if (!text->length) continue;
        size_t length = GYRE_MIN(text->length, LONGEST_FIELD);
        while ((text->bytes[length] & 0xc0) == 0x80) length--;
        gyre_text_format(out, "%s\n\n    ", parts[i].lead);
        gyre_text_add_escaped(out, text->bytes, length, "\n", (const char *[]){"\n    "});
        gyre_text_add_string(out, length < text->length ? "…\n\n" : "\n\n");
    }
}
