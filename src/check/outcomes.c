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

/* Where the horizon falls in an endless program is gyre's doing, not a difference of outcome. But
 * it does not explain an error, nor early output that a run which had long been silent lacks. */
static bool is_cut_from(const gyre_outcome *cut, const gyre_outcome *longer) {
    bool was_still_printing = cut->early_length < cut->console.length;
    return cut->ending == GYRE_CUT_AT_HORIZON && starts_with(longer->console, cut->console) &&
           starts_with(longer->errors, cut->errors) &&
           !cut->errors.length == !longer->errors.length &&
           (!cut->page.length || !longer->page.length || equal(cut->page, longer->page)) &&
           (was_still_printing || longer->early_length <= cut->console.length);
}

static gyre_outcome *find_same_but_for_cut(const gyre_outcomes *outcomes, const gyre_outcome *cut) {
    for (size_t i = 0; i < GYRE_MIN(outcomes->all.count, MOST_PREFIX_COMPARISONS); i++) {
        gyre_outcome *known = outcomes->all.items[i];
        if (is_cut_from(cut, known) || is_cut_from(known, cut)) return known;
    }
    return NULL;
}

static gyre_lines keep(char **at, gyre_lines lines) {
    gyre_lines kept = {memcpy(*at, lines.bytes, lines.length + 1), lines.length};
    *at += lines.length + 1;
    return kept;
}

static gyre_outcome *new_outcome(gyre_outcomes *outcomes, const gyre_outcome *like) {
    gyre_lines reports = {like->reports, strlen(like->reports)};
    size_t size = sizeof(gyre_outcome) + like->console.length + like->errors.length +
                  reports.length + like->page.length + 4;
    gyre_outcome *outcome = gyre_pile_take(&outcomes->pile, size);
    char *at = (char *)(outcome + 1);
    *outcome = (gyre_outcome){.ending = like->ending,
                              .console_hash = like->console_hash,
                              .early_length = like->early_length};
    outcome->console = keep(&at, like->console);
    outcome->errors = keep(&at, like->errors);
    outcome->reports = keep(&at, reports).bytes;
    outcome->page = keep(&at, like->page);
    outcomes->bytes += size;
    outcomes->has_errors |= like->errors.length > 0;
    GYRE_PUSH(memory, &outcomes->all, outcome);
    return outcome;
}

typedef struct {
    uint64_t delay; /* Whether it deviates at all, how late it is, and how often it deviates. */
    double position;
    uint64_t hash;
} nearness;

static nearness nearness_of(const gyre_outcome *outcome) {
    uint64_t late_ms = GYRE_MIN((uint64_t)(outcome->lateness / GYRE_MS), INT32_MAX);
    uint64_t deviations = outcome->rank.deviations;
    return (nearness){(uint64_t)(deviations > 0) << 63 | late_ms << 32 | deviations,
                      outcome->rank.position, outcome->rank.hash};
}

static int compare_nearness(const nearness *a, const nearness *b) {
    if (a->delay != b->delay) return a->delay < b->delay ? -1 : 1;
    if (a->position != b->position) return a->position < b->position ? -1 : 1;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

bool gyre_outcome_is_nearer(const gyre_outcome *a, const gyre_outcome *b) {
    nearness left = nearness_of(a), right = nearness_of(b);
    return compare_nearness(&left, &right) < 0;
}

unsigned gyre_unusual_departures(unsigned departures) {
    for (unsigned rest = departures; rest; rest &= rest - 1)
        if (gyre_departure_is_usual((gyre_departure)__builtin_ctz(rest)))
            departures &= ~(rest & -rest);
    return departures;
}

/* The usual schedule always stands for its outcome. To avoid a departure that is usual would take a
 * choice that has nothing to do with the race, and the report would give it as a reason. */
static bool is_better_witness(const gyre_outcome *a, const gyre_outcome *b) {
    bool a_departs = gyre_unusual_departures(a->departures),
         b_departs = gyre_unusual_departures(b->departures);
    if (a->rank.deviations && b->rank.deviations && a_departs != b_departs) return !a_departs;
    return gyre_outcome_is_nearer(a, b);
}

uint64_t gyre_outcome_hash(const gyre_outcome *outcome) {
    uint64_t hash = gyre_hash(outcome->console_hash, outcome->errors.bytes, outcome->errors.length);
    return outcome->page.length ? gyre_hash(hash, outcome->page.bytes, outcome->page.length) : hash;
}

uint64_t gyre_outcome_hash_of(const gyre_transcript *transcript) {
    return gyre_outcome_hash(&(gyre_outcome){.errors = gyre_lines_of(&transcript->errors),
                                             .page = gyre_lines_of(&transcript->page),
                                             .console_hash = transcript->hash});
}

/* If there is no equal outcome, `*key` is free for it. */
static gyre_outcome *find(const gyre_outcomes *outcomes, const gyre_outcome *like, uint64_t *key) {
    *key = gyre_outcome_hash(like);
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
           (outcome->ending == GYRE_CUT_AT_HORIZON && find_same_but_for_cut(outcomes, outcome));
}

bool gyre_outcome_is(const gyre_outcome *outcome, const gyre_transcript *transcript) {
    return equal(outcome->console, gyre_lines_of(&transcript->console)) &&
           equal(outcome->errors, gyre_lines_of(&transcript->errors)) &&
           equal(outcome->page, gyre_lines_of(&transcript->page));
}

/* Sets `*needs_schedule` if `like` has become the witness. */
static gyre_outcome *file(gyre_outcomes *outcomes, const gyre_outcome *like, bool *needs_schedule) {
    uint64_t key;
    gyre_outcome *outcome = find(outcomes, like, &key);
    if (!outcome && like->ending == GYRE_CUT_AT_HORIZON &&
        (outcome = find_same_but_for_cut(outcomes, like)))
        return outcome;
    bool departs = like->departures && (!outcome || outcome->departures);
    *needs_schedule = !outcome || is_better_witness(like, outcome);
    if (!outcome) {
        outcome = new_outcome(outcomes, like);
        gyre_map_set(memory, &outcomes->by_hash, key, outcome);
    }
    if (*needs_schedule) {
        outcome->lateness = like->lateness;
        outcome->departures = like->departures;
        outcome->rank = like->rank;
    }
    if (!departs) outcome->departures = 0;
    return outcome;
}

void gyre_outcomes_set_schedule(gyre_outcomes *outcomes, gyre_outcome *outcome,
                                gyre_schedule schedule) {
    size_t size = schedule.count * sizeof(gyre_swap);
    void *room = (void *)outcome->schedule.swaps;
    if (schedule.count > outcome->room_for_swaps) {
        room = gyre_pile_take(&outcomes->pile, size);
        outcome->room_for_swaps = (unsigned)schedule.count;
        outcomes->bytes += size;
    }
    outcome->schedule = schedule;
    outcome->schedule.swaps = size ? memcpy(room, schedule.swaps, size) : room;
}

void gyre_outcomes_set_path(gyre_outcomes *outcomes, gyre_outcome *outcome, const gyre_path *path,
                            gyre_bounds bounds) {
    gyre_schedule schedule = gyre_path_schedule(path, bounds);
    gyre_outcomes_set_schedule(outcomes, outcome, schedule);
    gyre_release(memory, (void *)schedule.swaps);
}

gyre_outcome *gyre_outcomes_add(gyre_outcomes *outcomes, const gyre_transcript *transcript,
                                gyre_ending ending, const gyre_loop_status *loop,
                                const gyre_path *path, gyre_bounds bounds) {
    gyre_outcome like = {gyre_lines_of(&transcript->console),
                         gyre_lines_of(&transcript->errors),
                         gyre_text_string(&transcript->reports),
                         gyre_lines_of(&transcript->page),
                         ending,
                         .console_hash = transcript->hash,
                         .early_length = transcript->early_length,
                         .lateness = loop->lateness,
                         .departures = loop->departures,
                         .rank = gyre_path_rank(path)};
    bool needs_schedule = false;
    gyre_outcome *outcome = file(outcomes, &like, &needs_schedule);
    if (needs_schedule) gyre_outcomes_set_path(outcomes, outcome, path, bounds);
    return outcome;
}

void gyre_outcomes_merge(gyre_outcomes *outcomes, const gyre_outcome *other) {
    bool needs_schedule = false;
    gyre_outcome *outcome = file(outcomes, other, &needs_schedule);
    outcome->count += other->count;
    outcome->extra_count += other->extra_count;
    if (needs_schedule) gyre_outcomes_set_schedule(outcomes, outcome, other->schedule);
    gyre_release(memory, (void *)other->schedule.swaps);
}

/* The keys are copied, since the outcomes lie far apart. */
typedef struct {
    nearness key;
    gyre_outcome *outcome;
} sort_entry;

static int compare(const void *left, const void *right) {
    return compare_nearness(left, right);
}

void gyre_outcomes_sort(gyre_outcomes *outcomes) {
    size_t count = outcomes->all.count;
    sort_entry *entries = gyre_allocate(memory, count * sizeof *entries);
    for (size_t i = 0; i < count; i++)
        entries[i] = (sort_entry){nearness_of(outcomes->all.items[i]), outcomes->all.items[i]};
    qsort(entries, count, sizeof *entries, compare);
    for (size_t i = 0; i < count; i++) outcomes->all.items[i] = entries[i].outcome;
    gyre_release(memory, entries);
}

void gyre_outcomes_prefetch(const gyre_outcomes *outcomes, size_t at) {
    enum { AHEAD = 4, CACHE_LINE = 64, LINES = 5 };
    if (at + AHEAD >= outcomes->all.count) return;
    for (uintptr_t line = 0; line < LINES; line++)
        __builtin_prefetch(
            (void *)((uintptr_t)outcomes->all.items[at + AHEAD] + line * CACHE_LINE));
}

void gyre_outcomes_free(gyre_outcomes *outcomes) {
    gyre_pile_free(&outcomes->pile);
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
