#include "check/outcomes.h"

#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* Past this many outcomes the verdict is settled, and cut runs are only compared whole. */
enum { MOST_PREFIX_COMPARISONS = 64 };

static bool starts_with(gyre_lines lines, gyre_lines prefix) {
    return lines.length >= prefix.length && memcmp(lines.bytes, prefix.bytes, prefix.length) == 0;
}

static bool equal(gyre_lines a, gyre_lines b) {
    return a.length == b.length && starts_with(a, b);
}

/* Where the horizon falls in an endless program is gyre's doing, not a difference of outcome. */
static gyre_outcome *find_same_but_for_cut(const gyre_outcomes *outcomes, gyre_lines console,
                                           gyre_lines errors) {
    for (size_t i = 0; i < GYRE_MIN(outcomes->all.count, MOST_PREFIX_COMPARISONS); i++) {
        gyre_outcome *known = outcomes->all.items[i];
        if (starts_with(known->console, console) && starts_with(known->errors, errors))
            return known;
        if (known->ending == GYRE_CUT_AT_HORIZON && starts_with(console, known->console) &&
            starts_with(errors, known->errors))
            return known;
    }
    return NULL;
}

static gyre_lines keep(char **at, const gyre_text *text) {
    gyre_lines kept = {memcpy(*at, gyre_text_string(text), text->length + 1), text->length};
    *at += text->length + 1;
    return kept;
}

static gyre_outcome *new_outcome(gyre_outcomes *outcomes, const gyre_transcript *transcript) {
    size_t size = sizeof(gyre_outcome) + transcript->console.length + transcript->errors.length +
                  transcript->reports.length + transcript->page.length + 4;
    gyre_outcome *outcome = memory->resize(memory, NULL, size);
    char *at = (char *)(outcome + 1);
    *outcome = (gyre_outcome){.found_at = outcomes->all.count, .console_hash = transcript->hash};
    outcome->console = keep(&at, &transcript->console);
    outcome->errors = keep(&at, &transcript->errors);
    outcome->reports = keep(&at, &transcript->reports).bytes;
    outcome->page = keep(&at, &transcript->page);
    outcomes->bytes += size;
    GYRE_PUSH(memory, &outcomes->all, outcome);
    return outcome;
}

static bool is_simpler(const gyre_outcome *outcome, const gyre_loop_status *loop,
                       uint32_t deviations) {
    if (!outcome->departures != !loop->departures) return !loop->departures;
    if (outcome->lateness / GYRE_MS != loop->lateness / GYRE_MS)
        return loop->lateness < outcome->lateness;
    return deviations < outcome->deviations;
}

/* If there is no equal outcome, `*key` is free for it. */
static gyre_outcome *find(const gyre_outcomes *outcomes, const gyre_outcome *like, uint64_t *key) {
    *key = gyre_hash(like->console_hash, like->errors.bytes, like->errors.length);
    if (like->page.length) *key = gyre_hash(*key, like->page.bytes, like->page.length);
    gyre_outcome *known;
    while ((known = gyre_map_get(&outcomes->by_hash, *key)) &&
           !(equal(known->console, like->console) && equal(known->errors, like->errors) &&
             equal(known->page, like->page)))
        ++*key;
    return known;
}

bool gyre_outcomes_include(const gyre_outcomes *outcomes, const gyre_outcome *outcome) {
    uint64_t key;
    return find(outcomes, outcome, &key) ||
           (outcome->ending == GYRE_CUT_AT_HORIZON &&
            find_same_but_for_cut(outcomes, outcome->console, outcome->errors));
}

gyre_outcome *gyre_outcomes_add(gyre_outcomes *outcomes, const gyre_transcript *transcript,
                                gyre_ending ending, const gyre_loop_status *loop,
                                const gyre_path *path, gyre_bounds bounds) {
    gyre_lines console = gyre_lines_of(&transcript->console),
               errors = gyre_lines_of(&transcript->errors);
    uint64_t key;
    gyre_outcome *outcome =
        find(outcomes,
             &(gyre_outcome){console, errors, .page = gyre_lines_of(&transcript->page),
                             .console_hash = transcript->hash},
             &key);
    if (!outcome && ending == GYRE_CUT_AT_HORIZON &&
        (outcome = find_same_but_for_cut(outcomes, console, errors)))
        return outcome;

    uint32_t deviations = gyre_path_deviations(path);
    if (!outcome) {
        outcome = new_outcome(outcomes, transcript);
        outcome->ending = ending;
        gyre_map_set(memory, &outcomes->by_hash, key, outcome);
    } else if (!outcome->deviations) {
        if (!loop->departures) outcome->departures = 0; /* The usual schedule stays its witness. */
        return outcome;
    } else if (!is_simpler(outcome, loop, deviations)) {
        return outcome;
    }
    gyre_release(memory, (void *)outcome->schedule.swaps);
    outcome->schedule = gyre_path_schedule(path, bounds);
    outcome->lateness = loop->lateness;
    outcome->departures = loop->departures;
    outcome->deviations = deviations;
    outcomes->bytes += outcome->schedule.count * sizeof(gyre_swap);
    return outcome;
}

static int compare(const void *left, const void *right) {
    const gyre_outcome *a = *(gyre_outcome *const *)left, *b = *(gyre_outcome *const *)right;
    if (a->lateness / GYRE_MS != b->lateness / GYRE_MS) return a->lateness < b->lateness ? -1 : 1;
    if (a->deviations != b->deviations) return a->deviations < b->deviations ? -1 : 1;
    return a->found_at < b->found_at ? -1 : 1;
}

void gyre_outcomes_sort(gyre_outcomes *outcomes) {
    qsort(outcomes->all.items, outcomes->all.count, sizeof *outcomes->all.items, compare);
}

void gyre_outcomes_free(gyre_outcomes *outcomes) {
    GYRE_EACH (gyre_outcome *, outcome, &outcomes->all) {
        gyre_release(memory, (void *)(*outcome)->schedule.swaps);
        gyre_release(memory, *outcome);
    }
    GYRE_VECTOR_FREE(memory, &outcomes->all);
    gyre_map_free(memory, &outcomes->by_hash);
}

void gyre_outcome_add_departures(gyre_text *text, const gyre_outcome *outcome) {
    const char *separator = "";
    for (gyre_departure departure = 0; departure < GYRE_DEPARTURE_COUNT; departure++) {
        if (!(outcome->departures & 1U << departure)) continue;
        gyre_text_format(text, "%s%s", separator, gyre_departure_reason(departure));
        separator = "; ";
    }
}
