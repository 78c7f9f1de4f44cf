/* A comparison of hosts, in columns or as JSON. */
#include "check/comparison.h"
#include "js/inspect/inspect.h"
#include "report/json_report.h"

enum { COLUMN_WIDTH = 28, OUTCOMES_SHOWN = 3, ROWS_SHOWN = 14, PARAGRAPH_WIDTH = 88 };
static const char *const verdicts[] = {"portable", "not portable", "incomplete"};

static void add_cell(gyre_text *out, const char *text, size_t length) {
    size_t shown = 0, width = 0;
    for (size_t size; shown < length && width < COLUMN_WIDTH - 3; shown += size) {
        size = GYRE_MAX(gyre_utf8_length(text + shown, length - shown), 1);
        width += gyre_js_text_width(text + shown, size);
    }
    gyre_text_format(out, "%.*s%s", (int)shown, text, shown < length ? "…" : " ");
    gyre_text_add_repeated(out, ' ', COLUMN_WIDTH - 1 - width);
}

static void end_row(gyre_text *out) {
    size_t length = out->length;
    while (out->bytes[length - 1] == ' ') length--;
    gyre_text_truncate(out, length);
    gyre_text_add_string(out, "\n");
}

static void add_rows(gyre_text *out, gyre_text columns[GYRE_HOST_COUNT]) {
    const char *at[GYRE_HOST_COUNT];
    for (int i = 0; i < GYRE_HOST_COUNT; i++) at[i] = gyre_text_string(&columns[i]);
    while (*at[0] || *at[1] || *at[2]) {
        for (int i = 0; i < GYRE_HOST_COUNT; i++) {
            size_t length = strcspn(at[i], "\n");
            add_cell(out, at[i], length);
            at[i] += length + (at[i][length] == '\n');
        }
        end_row(out);
    }
    for (int i = 0; i < GYRE_HOST_COUNT; i++) gyre_text_free(&columns[i]);
    gyre_text_add_string(out, "\n");
}

static void fill_outcome(gyre_text *column, const gyre_outcome *outcome, size_t index,
                         size_t first_line) {
    if (!index)
        gyre_text_add_string(column, "usually:\n");
    else if (outcome->lateness < GYRE_MS)
        gyre_text_add_string(column, "or:\n");
    else
        gyre_text_format(column, "or, %lld ms late:\n", (long long)(outcome->lateness / GYRE_MS));
    gyre_lines console = outcome->console, errors = outcome->errors;
    gyre_line line;
    for (size_t number = 0; number < first_line + ROWS_SHOWN && gyre_lines_next(&console, &line);
         number++)
        if (number >= first_line || !number)
            gyre_text_format(column, "  %.*s\n", number < first_line ? 3 : (int)line.length,
                             number < first_line ? "..." : line.text);
    if (console.length) gyre_text_add_string(column, "  ...\n");
    if (gyre_lines_next(&errors, &line))
        gyre_text_format(column, "! %.*s\n", (int)line.length, line.text);
}

static void add_table(gyre_text *out, const gyre_comparison *self) {
    gyre_text columns[GYRE_HOST_COUNT] = {{out->allocator}, {out->allocator}, {out->allocator}};
    for (int i = 0; i < GYRE_HOST_COUNT; i++) {
        const gyre_host_result *host = &self->hosts[i];
        size_t count = host->search.outcomes.all.count;
        gyre_text_format(&columns[i], "%s\n%s", host->name,
                         host->obstacle.text ? "cannot run it"
                                             : gyre_verdict_name(host->search.verdict));
        if (count > 1 && !host->obstacle.text)
            gyre_text_format(&columns[i], ", %zu%s outcomes", count,
                             host->search.complete ? "" : "+");
    }
    add_rows(out, columns);
    size_t first_line = self->difference.line < ROWS_SHOWN - 2 ? 0 : self->difference.line - 2;
    for (size_t index = 0; index < OUTCOMES_SHOWN; index++) {
        for (int i = 0; i < GYRE_HOST_COUNT; i++) {
            const gyre_outcomes *outcomes = &self->hosts[i].search.outcomes;
            if (!self->hosts[i].obstacle.text && index < outcomes->all.count)
                fill_outcome(&columns[i], outcomes->all.items[index], index, first_line);
        }
        if (columns[0].length || columns[1].length || columns[2].length) add_rows(out, columns);
    }
}

static void add_paragraph(gyre_text *out, const char *text) {
    for (size_t length; *text; text += length + (text[length] == ' ')) {
        length = strlen(text);
        if (length > PARAGRAPH_WIDTH)
            length = (size_t)((const char *)memrchr(text, ' ', PARAGRAPH_WIDTH) - text);
        gyre_text_format(out, "%.*s\n", (int)length, text);
    }
}

static void add_difference(gyre_text *out, const gyre_difference *difference) {
    gyre_text_format(out, "The first difference is at line %zu of the output:\n",
                     difference->line + 1);
    for (int i = 0; i < 2; i++) {
        gyre_line line = difference->lines[i];
        gyre_lines errors = difference->outcomes[i]->errors;
        const char *how = difference->is_of_usual_orders ? "usually" : i ? "there" : "may give";
        if (!line.text && !gyre_lines_next(&errors, &line))
            line = (gyre_line){0, "(nothing more)", strlen("(nothing more)")};
        gyre_text_format(out, "  %s, %s: %.*s\n", difference->hosts[i]->name, how,
                         (int)GYRE_MIN(line.length, 200), line.text);
    }
    add_paragraph(out, difference->rule);
}

void gyre_comparison_write(gyre_text *out, const gyre_comparison *self) {
    bool has_obstacle = self->verdict == GYRE_NOT_PORTABLE && !self->difference.rule;
    gyre_text_format(out, "%s: %s\n\n", verdicts[self->verdict],
                     self->was_refused ? "the program needs something that gyre does not provide"
                     : self->verdict == GYRE_PORTABLE
                         ? "the browser and Node allow the same outcomes"
                     : self->verdict == GYRE_UNDECIDED
                         ? "no difference so far, but the budget ran out; raise it with --budget"
                     : has_obstacle ? "not every host can run it"
                                    : "the outcomes depend on the host");
    add_table(out, self);
    if (self->difference.rule) add_difference(out, &self->difference);
    for (const gyre_host_result *host = self->hosts; host < self->hosts + GYRE_HOST_COUNT; host++)
        if (host->obstacle.text)
            gyre_text_format(out, "%s cannot run it: %.*s\n", host->name,
                             (int)host->obstacle.length, host->obstacle.text);
}

static void add_json_line(gyre_text *out, const char *before, gyre_line line) {
    gyre_text_add_string(out, before);
    if (line.text)
        gyre_text_add_json(out, line.text, line.length);
    else
        gyre_text_add_string(out, "null");
}

void gyre_comparison_write_json(FILE *file, const gyre_comparison *self) {
    const gyre_difference *difference = &self->difference;
    gyre_text out = {&gyre_malloc_or_exit};
    gyre_text_format(
        &out, "{\"version\": 1, \"verdict\": \"%s\", \"difference\": ", verdicts[self->verdict]);
    if (difference->rule) {
        gyre_text_format(&out, "{\"line\": %zu, \"hosts\": [\"%s\", \"%s\"]", difference->line + 1,
                         difference->hosts[0]->name, difference->hosts[1]->name);
        add_json_line(&out, ", \"lines\": [", difference->lines[0]);
        add_json_line(&out, ", ", difference->lines[1]);
        add_json_line(&out,
                      "], \"rule\": ", (gyre_line){0, difference->rule, strlen(difference->rule)});
    }
    gyre_text_add_string(&out, difference->rule ? "},\n\"hosts\": [" : "null,\n\"hosts\": [");
    for (int i = 0; i < GYRE_HOST_COUNT; i++) {
        gyre_text_format(&out, "%s{\"host\": \"%s\"", i ? "}, " : "", self->hosts[i].name);
        add_json_line(&out, ", \"cannot_run\": ", self->hosts[i].obstacle);
        fprintf(file, "%s, \"check\": ", out.bytes);
        gyre_text_truncate(&out, 0);
        gyre_json_write_search(file, &self->hosts[i].search);
    }
    fputs("}]}\n", file);
    gyre_text_free(&out);
}
