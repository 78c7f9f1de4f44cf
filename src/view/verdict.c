#include "view/verdict.h"

#include "report/json_report.h"
#include "report/report.h"

#include <stdlib.h>

enum { MOST_OUTCOMES = 1000, MOST_OUTCOME_BYTES = 2 << 20, MOST_ACCOUNTS = 100 };

/* Empties `text`. */
static void move_string(gyre_text *out, const char *before, gyre_text *text) {
    gyre_text_add_string(out, before);
    gyre_text_add_json(out, gyre_text_string(text), text->length);
    gyre_text_free(text);
}

static void add_words(gyre_text *out, const gyre_search *search, size_t listed, double seconds) {
    gyre_text text = {&gyre_malloc_or_exit};
    gyre_report_add_headline(&text, search);
    move_string(out, "\"headline\":", &text);
    gyre_report_add_untried(&text, search);
    move_string(out, ",\"untried\":", &text);
    const gyre_coverage *coverage = &search->coverage;
    gyre_text_format(out, ",\"has_gaps\":%s,\"accounts\":[\"\"",
                     coverage->cut_short || coverage->timing_was_fixed ? "true" : "false");
    double deadline = gyre_wall_seconds() + seconds;
    for (size_t i = 1;
         i < GYRE_MIN(listed, MOST_ACCOUNTS) && (i == 1 || gyre_wall_seconds() < deadline); i++) {
        gyre_report_add_race(&text, search->config.program, search->outcomes.all.items[i]);
        move_string(out, ",", &text);
    }
    gyre_text_add_string(out, "],");
}

void gyre_verdict_write_json(gyre_text *out, gyre_search *search, double seconds) {
    size_t total = search->outcomes.all.count, listed = 0, length;
    for (size_t bytes = 0; listed < GYRE_MIN(total, MOST_OUTCOMES); listed++)
        if ((bytes += search->outcomes.all.items[listed]->console.length) > MOST_OUTCOME_BYTES)
            break;
    gyre_text_format(out, "{\"found\":%zu,", total);
    add_words(out, search, listed, seconds);
    char *json;
    FILE *file = open_memstream(&json, &length);
    if (!file) gyre_exit_for_memory();
    search->outcomes.all.count = listed;
    gyre_json_write_search(file, search);
    search->outcomes.all.count = total;
    fclose(file);
    gyre_text_add(out, json + 1, length - 1);
    free(json);
}
