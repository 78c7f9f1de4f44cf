#include "report/colour.h"

#include <stdlib.h>
#include <unistd.h>

/* https://no-color.org */
static bool has_colour(FILE *out) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && !(terminal && !strcmp(terminal, "dumb")) &&
           isatty(fileno(out));
}

static void put_span(FILE *out, gyre_colour colour, const char *bytes, size_t length) {
    bool is_coloured = has_colour(out);
    if (is_coloured) fprintf(out, "\033[%dm", colour);
    gyre_put_printable(out, bytes, length);
    if (is_coloured) fputs("\033[0m", out);
}

void gyre_put_coloured(FILE *out, gyre_colour colour, const char *word, int width) {
    put_span(out, colour, word, strlen(word));
    fprintf(out, "%*s", GYRE_MAX(width - (int)strlen(word), 0), "");
}

void gyre_put_check_report(FILE *out, const gyre_text *report) {
    /* What the program printed is indented further, so it cannot pass for one of these. */
    static const struct {
        const char *start;
        gyre_colour colour;
    } kinds[] = {{"guaranteed:", GYRE_GREEN},  {"stable:", GYRE_GREEN},
                 {"racy:", GYRE_RED},          {"failing:", GYRE_RED},
                 {"incomplete:", GYRE_YELLOW}, {"Outcome ", GYRE_BOLD},
                 {"  > ", GYRE_YELLOW},        {"  ! ", GYRE_RED}};
    const char *plain = gyre_text_string(report), *end = plain + report->length;
    for (const char *line = plain, *next; line < end; line = next + 1) {
        if (!(next = memchr(line, '\n', (size_t)(end - line)))) next = end;
        for (size_t i = 0; i < GYRE_COUNT(kinds); i++) {
            if (!gyre_starts_with(line, kinds[i].start)) continue;
            gyre_put_printable(out, plain, (size_t)(line - plain));
            put_span(out, kinds[i].colour, line, (size_t)(next - line));
            plain = next;
        }
    }
    gyre_put_printable(out, plain, (size_t)(end - plain));
}
