#include "report/json_report.h"

enum { FORMAT_VERSION = 1, WRITE_AT_BYTES = 1 << 16 };

static void add_string(gyre_text *out, const char *string) {
    gyre_text_add_json(out, string, strlen(string));
}

static void add_separator(gyre_text *out) {
    if (out->bytes[out->length - 1] != '[') gyre_text_add(out, ", ", 2);
}

/* Adds the lines of one kind, or of every kind for 0, and returns whether it left any out. */
static bool add_lines(gyre_text *out, gyre_lines lines, gyre_line_kind kind) {
    bool left_out = false;
    gyre_text_add(out, "[", 1);
    for (gyre_line line; gyre_lines_next(&lines, &line);) {
        if (kind && line.kind != kind) {
            left_out = true;
            continue;
        }
        add_separator(out);
        gyre_text_add_json(out, line.text, line.length);
    }
    gyre_text_add(out, "]", 1);
    return left_out;
}

/* Takes one error's summary off `errors`. */
static void add_error(gyre_text *out, gyre_lines *errors) {
    gyre_text summary = {out->allocator};
    gyre_line line;
    while (gyre_lines_next(errors, &line)) {
        gyre_text_add(&summary, line.text, line.length);
        if (!errors->length || errors->bytes[0] != GYRE_LINE_ERROR_MORE) break;
        gyre_text_add(&summary, "\n", 1);
    }
    gyre_text_add_json(out, summary.bytes, summary.length);
    gyre_text_free(&summary);
}

static void add_content(gyre_text *out, gyre_lines console, gyre_lines errors,
                        const char *reports) {
    gyre_text_add_string(out, "\"output\": ");
    if (add_lines(out, console, GYRE_LINE_STDOUT)) {
        gyre_text_add_string(out, ", \"console\": ");
        add_lines(out, console, 0);
    }
    if (!errors.length) {
        gyre_text_add_string(out, ", \"error\": null");
        return;
    }
    gyre_text_add_string(out, ", \"error\": ");
    add_error(out, &(gyre_lines){errors.bytes, errors.length});
    gyre_text_add_string(out, ", \"errors\": [");
    while (errors.length) {
        add_separator(out);
        add_error(out, &errors);
    }
    gyre_text_add_string(out, "], \"error_report\": ");
    add_string(out, reports);
}

static void add_page(gyre_text *out, gyre_lines page) {
    if (!page.length) return;
    gyre_text_add_string(out, ", \"dom\": ");
    gyre_text_add_json(out, page.bytes, page.length);
}

static void add_number(gyre_text *out, const char *before, uint64_t number) {
    gyre_text_add_string(out, before);
    gyre_text_add_number(out, number);
}

static void add_outcome(gyre_text *out, const gyre_outcome *outcome) {
    gyre_text_add_string(out, "\n  {");
    add_content(out, outcome->console, outcome->errors, outcome->reports);
    add_page(out, outcome->page);
    add_number(out, ", \"late_ms\": ", (uint64_t)(outcome->lateness / GYRE_MS));
    add_number(out, ", \"count\": ", outcome->count);
    gyre_text_add_string(out, ", \"schedule\": \"");
    gyre_schedule_write(out, &outcome->schedule);
    gyre_text_add_string(out, "\"");
    if (outcome->departures) {
        gyre_text reasons = {out->allocator};
        gyre_outcome_add_departures(&reasons, outcome);
        gyre_text_add_string(out, ", \"departure\": ");
        add_string(out, reasons.bytes);
        gyre_text_free(&reasons);
    }
    if (outcome->ending == GYRE_CUT_AT_HORIZON) gyre_text_add_string(out, ", \"cut_short\": true");
    gyre_text_add_string(out, "}");
}

static void add_strings(gyre_text *out, const char *key, const gyre_remarks *strings) {
    gyre_text_format(out, ", \"%s\": [", key);
    GYRE_EACH (char *, string, strings) {
        add_separator(out);
        add_string(out, *string);
    }
    gyre_text_add_string(out, "]");
}

static void add_remarks(gyre_text *out, const gyre_transcript *transcript) {
    add_strings(out, "sampled", &transcript->samples);
    add_strings(out, "notes", &transcript->notes);
}

static void add_bound(gyre_text *out, const char *key, gyre_time bound) {
    if (bound == GYRE_FOREVER)
        gyre_text_format(out, "\"%s\": null, ", key);
    else
        gyre_text_format(out, "\"%s\": %.15g, ", key, (double)bound / GYRE_MS);
}

static void flush(FILE *file, gyre_text *out) {
    fwrite(out->bytes, 1, out->length, file);
    gyre_text_truncate(out, 0);
}

/* Ends the object that `out` has begun, and frees that. */
static void write_outcomes(FILE *file, gyre_text *out, const gyre_search *search,
                           void (*add)(gyre_text *, const gyre_outcome *)) {
    gyre_text_add_string(out, ",\n \"outcomes\": [");
    for (size_t i = 0; i < search->outcomes.all.count; i++) {
        if (i) gyre_text_add_string(out, ",");
        gyre_outcomes_prefetch(&search->outcomes, i);
        add(out, search->outcomes.all.items[i]);
        if (out->length > WRITE_AT_BYTES) flush(file, out);
    }
    gyre_text_add_string(out, "]}\n");
    flush(file, out);
    gyre_text_free(out);
}

void gyre_json_write_search(FILE *file, const gyre_search *search) {
    gyre_text out = {&gyre_malloc_or_exit};
    gyre_text_format(&out, "{\"version\": %d, \"verdict\": \"%s\", \"complete\": %s",
                     FORMAT_VERSION, gyre_verdict_name(search->verdict),
                     search->complete ? "true" : "false");
    add_number(&out, ", \"schedules\": ", search->schedules);
    if (search->coverage.merges) add_number(&out, ", \"states\": ", search->coverage.states);
    if (search->coverage.steady_clock) gyre_text_add_string(&out, ", \"steady_clock\": true");
    if (!search->coverage.exhausted || gyre_search_refusal(search)) {
        add_number(&out, ", \"deviations_covered\": ", search->coverage.deviations_covered);
        add_number(&out, ", \"schedules_sampled\": ", search->coverage.sampled);
        gyre_text_add_string(&out, ", \"stopped_by\": ");
        add_string(&out, gyre_search_stopped_by(search));
    }
    gyre_text_add_string(&out, ",\n \"bounds\": {");
    add_bound(&out, "late_ms", search->config.bounds.late);
    add_bound(&out, "latency_ms", search->config.bounds.latency);
    bool mattered = search->coverage.late_bound_mattered ||
                    search->coverage.latency_bound_mattered || search->coverage.timing_was_fixed ||
                    search->coverage.cut_short;
    gyre_text_format(&out, "\"mattered\": %s}", mattered ? "true" : "false");
    add_remarks(&out, &search->transcript);
    write_outcomes(file, &out, search, add_outcome);
}

void gyre_json_write_run(FILE *file, const gyre_transcript *transcript) {
    gyre_text out = {&gyre_malloc_or_exit};
    gyre_text_format(&out, "{\"version\": %d, ", FORMAT_VERSION);
    add_content(&out, gyre_lines_of(&transcript->console), gyre_lines_of(&transcript->errors),
                gyre_text_string(&transcript->reports));
    add_page(&out, gyre_lines_of(&transcript->page));
    add_remarks(&out, transcript);
    gyre_text_add_string(&out, "}\n");
    flush(file, &out);
    gyre_text_free(&out);
}

#define FLAG(name) \
    { #name, offsetof(gyre_coverage, name) }
const gyre_coverage_flag gyre_coverage_flags[] = {FLAG(exhausted),
                                                  FLAG(outcomes_overflowed),
                                                  FLAG(interrupted),
                                                  FLAG(stopped_at_failure),
                                                  FLAG(timing_was_fixed),
                                                  FLAG(late_bound_mattered),
                                                  FLAG(latency_bound_mattered),
                                                  FLAG(cut_short),
                                                  FLAG(skipped_quiet),
                                                  FLAG(thinned_clock),
                                                  {NULL}};

static void add_member(gyre_text *out, const char *before, gyre_lines text) {
    gyre_text_add_string(out, before);
    gyre_text_add_json(out, text.bytes, text.length);
}

static void add_shard_outcome(gyre_text *out, const gyre_outcome *outcome) {
    add_member(out, "\n  {\"console\": ", outcome->console);
    add_member(out, ", \"errors\": ", outcome->errors);
    add_member(out, ", \"reports\": ", (gyre_lines){outcome->reports, strlen(outcome->reports)});
    add_page(out, outcome->page);
    add_number(out, ", \"ending\": ", outcome->ending);
    add_number(out, ", \"count\": ", outcome->count);
    add_number(out, ", \"early_length\": ", outcome->early_length);
    add_number(out, ", \"late_us\": ", (uint64_t)outcome->lateness);
    add_number(out, ", \"departures\": ", outcome->departures);
    add_number(out, ", \"deviations\": ", outcome->rank.deviations);
    gyre_text_format(out, ", \"position\": %.17g, \"hash\": \"%llx\", \"schedule\": \"",
                     outcome->rank.position, (unsigned long long)outcome->rank.hash);
    gyre_schedule_write(out, &outcome->schedule);
    gyre_text_add_string(out, "\"}");
}

void gyre_json_write_shard(FILE *file, const gyre_search *search, gyre_command command,
                           uint64_t identity) {
    const gyre_coverage *coverage = &search->coverage;
    gyre_text out = {&gyre_malloc_or_exit};
    add_number(&out, "{\"shard_version\": ", GYRE_SHARD_VERSION);
    add_number(&out, ", \"shard\": ", search->config.shard);
    add_number(&out, ", \"shards\": ", search->config.shards);
    gyre_text_format(&out, ", \"search\": \"%llx\", \"budget\": %g, \"random_seed\": \"%llu\"",
                     (unsigned long long)identity, search->config.budget_seconds,
                     (unsigned long long)search->config.program->random_seed);
    gyre_text_add_string(&out, ",\n ");
    add_bound(&out, "late_ms", search->config.bounds.late);
    add_bound(&out, "latency_ms", search->config.bounds.latency);
    add_member(&out, "\"program\": ", (gyre_lines){command.program, strlen(command.program)});
    add_member(&out,
               ", \"arguments\": ", (gyre_lines){command.arguments, strlen(command.arguments)});
    add_remarks(&out, &search->transcript);
    add_number(&out, ",\n \"coverage\": {\"deviations_covered\": ", coverage->deviations_covered);
    add_number(&out, ", \"sampled\": ", coverage->sampled);
    add_number(&out, ", \"lost_workers\": ", coverage->lost_workers);
    add_number(&out, ", \"states\": ", coverage->states);
    add_number(&out, ", \"merges\": ", coverage->merges);
    for (const gyre_coverage_flag *flag = gyre_coverage_flags; flag->name; flag++)
        gyre_text_format(&out, ", \"%s\": %s", flag->name,
                         *(const bool *)((const char *)coverage + flag->offset) ? "true" : "false");
    gyre_text_add_string(&out, "}");
    write_outcomes(file, &out, search, add_shard_outcome);
}
