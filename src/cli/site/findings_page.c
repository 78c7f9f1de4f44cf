/* gyre test --report: a site whose lessons are the findings. */
#include "cli/test.h"
#include "cli/view.h"
#include "test/findings.h"

#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { MOST_PICTURES = 20 }; /* Each takes a replay. */

/* Runs the finding's own `Draw` command, which is the one way to draw on any host. */
static bool add_picture(gyre_text *out, const cli_options *options, const gyre_finding *finding) {
    const gyre_text *draw = &finding->result->fields[GYRE_FIELD_PICTURE];
    gyre_text command = {memory}, json = {memory};
    gyre_text_add_shell_word(&command, options->program_name);
    size_t skipped = command.length + strlen(" view");
    gyre_text_truncate(&command, 0);
    gyre_text_format(&command, "/proc/%d/exe view --json --no-settings%s </dev/null", getpid(),
                     draw->bytes + skipped);
    FILE *child = popen(command.bytes, "r"); // NOLINT(cert-env33-c): each word of it is quoted.
    char chunk[BUFSIZ];
    for (size_t size; child && (size = fread(chunk, 1, sizeof chunk, child));)
        gyre_text_add(&json, chunk, size);
    const char *start =
        child && !pclose(child) ? strstr(gyre_text_string(&json), CLI_EXPORT_START) : NULL;
    if (start) {
        start += strlen(CLI_EXPORT_START);
        gyre_text_format(out, ",\"picture\":%.*s", (int)(strrchr(start, '}') - start), start);
    }
    gyre_text_free(&command);
    gyre_text_free(&json);
    return start;
}

static void add_notes(gyre_text *out, size_t number, const gyre_text *markdown) {
    gyre_text_format(out, number ? "{\"id\":\"%zu\"" : "{\"id\":\"index.md\"", number);
    gyre_text_add_string(out, ",\"notes\":{\"name\":\"notes.md\",\"text\":");
    gyre_text_add_json(out, markdown->bytes, markdown->length);
    gyre_text_add_string(out, "}");
}

bool cli_write_findings_page(const cli_options *options, const gyre_suite *suite) {
    gyre_finding_list list = gyre_suite_findings(suite);
    gyre_text course = {memory}, index = {memory}, notes = {memory};
    gyre_text_add_string(&course, "{\"is_report\":true,\"images\":{},\"lessons\":[");
    gyre_text_add_string(&index, "# Findings\n\n");
    gyre_add_findings_count(&index, suite);
    size_t pictures = 0;
    for (size_t i = 0; i < list.count; i++) {
        const gyre_finding *finding = &list.items[i];
        gyre_text_truncate(&notes, 0);
        gyre_add_finding_heading(&notes, finding, "##");
        gyre_add_finding_account(&notes, finding);
        gyre_text_add(&index, notes.bytes, notes.length);
        add_notes(&course, i + 1, &notes);
        bool can_be_drawn = finding->result->fields[GYRE_FIELD_PICTURE].length;
        if (can_be_drawn && !suite->was_interrupted && pictures++ < MOST_PICTURES &&
            add_picture(&course, options, finding))
            gyre_text_format(&index, "[Open its picture](%zu)\n\n", i + 1);
        else if (can_be_drawn)
            gyre_text_add_string(
                &index, "It was not drawn. To draw it, put `view` for `run` in that command.\n\n");
        gyre_text_add_string(&course, "},\n");
    }
    add_notes(&course, 0, &index);
    gyre_text_add_string(&course, "}]}");
    bool is_written = cli_write_site(options->report, &course);
    if (is_written) cli_refuse("the findings are in %s/index.html", options->report);
    gyre_text_free(&course);
    gyre_text_free(&index);
    gyre_text_free(&notes);
    GYRE_VECTOR_FREE(memory, &list);
    return is_written;
}
