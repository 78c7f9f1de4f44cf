/* --reporter github: workflow commands, and the summary of a step, for GitHub Actions. */
#include "test/findings.h"
#include "test/reporters.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { MOST_IN_SUMMARY = 50 }; /* GitHub drops a summary of over 1 MB. */

/* Between its two uses, a line that a test printed cannot be taken for a command. */
static uint64_t token;

void gyre_github_begin(FILE *out) {
    if (getrandom(&token, sizeof token, 0) < 0) token = (uint64_t)(gyre_wall_seconds() * 1e9);
    fprintf(out, "::stop-commands::gyre-%" PRIx64 "\n", token);
}

/* A report's paths are from the working folder, or from one that holds the test. */
static bool find_file(const char *test, const char *name, size_t length, char real[PATH_MAX]) {
    char folder[PATH_MAX] = "", path[2 * PATH_MAX];
    if (length >= PATH_MAX || !realpath(test, folder)) *folder = '\0';
    snprintf(path, sizeof path, "%.*s", (int)length, name);
    for (struct stat status;;) {
        if (!stat(path, &status) && S_ISREG(status.st_mode) && realpath(path, real))
            return !strstr(real, "/node_modules/");
        if (!strchr(folder, '/')) return false;
        *strrchr(folder, '/') = '\0';
        snprintf(path, sizeof path, "%s/%.*s", folder, (int)length, name);
    }
}

/* The line of the first FILE:LINE that is the project's own, or 0. A name may have spaces. */
static long find_place(const char *test, const char *text, char real[PATH_MAX]) {
    for (const char *colon = text; (colon = strchr(colon, ':')); colon++) {
        long line = colon[1] >= '1' && colon[1] <= '9' ? strtol(colon + 1, NULL, 10) : 0;
        for (const char *start = colon; line && start > text && start[-1] != '\n';) {
            start--;
            bool may_start = start == text || strchr(" (\n", start[-1]) ||
                             (start - text >= 7 && gyre_starts_with(start - 7, "file://"));
            if (may_start && find_file(test, start, (size_t)(colon - start), real)) return line;
        }
    }
    return 0;
}

static void put_property(FILE *out, const char *before, const char *text) {
    fputs(before, out);
    gyre_put_escaped(out, text, strlen(text), "%\r\n:,",
                     (const char *[]){"%25", "%0D", "%0A", "%3A", "%2C"});
}

static void annotate(FILE *out, const gyre_finding *finding, const char *workspace) {
    static const gyre_test_field told[] = {GYRE_FIELD_RACE, GYRE_FIELD_MESSAGE, GYRE_FIELD_REPLAY};
    const gyre_text *fields = finding->result->fields;
    char real[PATH_MAX];
    long line = find_place(finding->file, gyre_text_string(&fields[GYRE_FIELD_RACE]), real);
    if (!line) line = find_place(finding->file, gyre_text_string(&fields[GYRE_FIELD_REPORT]), real);
    fprintf(out, "::%s title=%s", finding->result->is_known ? "notice" : "error",
            gyre_finding_label(finding));
    put_property(out, "%3A ", gyre_text_string(&fields[GYRE_FIELD_NAME]));
    if (line || realpath(finding->file, real)) {
        size_t length = strlen(workspace);
        bool is_inside = gyre_starts_with(real, workspace) && real[length] == '/';
        put_property(out, ",file=", is_inside ? real + length + 1 : real);
        fprintf(out, ",line=%ld", GYRE_MAX(line, 1));
    }
    const char *before = "::";
    for (size_t i = 0; i < GYRE_COUNT(told); i++) {
        if (!fields[told[i]].length) continue;
        fprintf(out, "%s%s", before, told[i] == GYRE_FIELD_REPLAY ? "Replay: " : "");
        gyre_put_escaped(out, fields[told[i]].bytes, fields[told[i]].length, "%\r\n",
                         (const char *[]){"%25", "%0D", "%0A"});
        before = "%0A";
    }
    fputs(*before == ':' ? "::\n" : "\n", out);
}

static void write_summary(const char *path, const gyre_suite *suite,
                          const gyre_finding_list *list) {
    gyre_text text = {memory};
    gyre_text_add_string(&text, "## gyre\n\n");
    gyre_add_findings_count(&text, suite);
    for (size_t i = 0; i < GYRE_MIN(list->count, MOST_IN_SUMMARY); i++) {
        gyre_add_finding_heading(&text, &list->items[i], "###");
        gyre_add_finding_account(&text, &list->items[i]);
    }
    if (list->count > MOST_IN_SUMMARY)
        gyre_text_format(&text, "The log has %zu more.\n", list->count - MOST_IN_SUMMARY);
    FILE *file = fopen(path, "a");
    bool is_written = file && fputs(text.bytes, file) >= 0;
    if ((file && fclose(file)) || !is_written)
        fprintf(stderr, "gyre: the summary cannot be written to $GITHUB_STEP_SUMMARY: %s\n",
                strerror(errno));
    gyre_text_free(&text);
}

void gyre_github_end(FILE *out, const gyre_suite *suite) {
    const char *root = getenv("GITHUB_WORKSPACE"), *summary = getenv("GITHUB_STEP_SUMMARY");
    char workspace[PATH_MAX];
    if (!realpath(root && *root ? root : ".", workspace)) *workspace = '\0';
    fprintf(out, "::gyre-%" PRIx64 "::\n", token);
    gyre_finding_list list = gyre_suite_findings(suite);
    GYRE_EACH (gyre_finding, each, &list) annotate(out, each, workspace);
    if (summary && *summary) write_summary(summary, suite, &list);
    GYRE_VECTOR_FREE(memory, &list);
}
