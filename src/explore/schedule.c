#include "explore/schedule.h"

#include <stdlib.h>
#include <string.h>

const gyre_bounds gyre_default_bounds = {1000 * GYRE_MS, 5000 * GYRE_MS},
                  gyre_strict_bounds = {GYRE_FOREVER, GYRE_FOREVER};

enum { LATEST_VERSION = 2 };
#define STRICT "_strict"
/* What an ID means when it names no bounds, whatever the defaults become. */
static const gyre_bounds unwritten_bounds = {1000 * GYRE_MS, 5000 * GYRE_MS};
static const char digits[] = "0123456789abcdefghjkmnpqrstvwxyz";
enum { SWAP_DIGITS = 8, DIGIT_BITS = 5 };

uint64_t gyre_swap_name(const gyre_choice *choice, size_t pick) {
    uint64_t pair = gyre_mix(gyre_mix(0, choice->options[0].name), choice->options[pick].name);
    return pair >> (64 - SWAP_DIGITS * DIGIT_BITS);
}

static bool same_bounds(gyre_bounds a, gyre_bounds b) {
    return a.late == b.late && a.latency == b.latency;
}

const char *gyre_usual_id(gyre_model model) {
    return model == GYRE_MODEL_1 ? "s1" : "s2";
}

void gyre_schedule_write(gyre_text *out, const gyre_schedule *schedule) {
    gyre_text_add_string(out, gyre_usual_id(schedule->model));
    if (!schedule->count) return;
    gyre_bounds bounds = schedule->bounds;
    if (same_bounds(bounds, gyre_strict_bounds))
        gyre_text_add_string(out, STRICT);
    else if (!same_bounds(bounds, unwritten_bounds))
        gyre_text_format(out, "_%lld_%lld", (long long)bounds.late, (long long)bounds.latency);
    for (const gyre_swap *swap = schedule->swaps; swap < schedule->swaps + schedule->count;
         swap++) {
        char word[1 + SWAP_DIGITS] = {'-'};
        for (int i = 0; i < SWAP_DIGITS; i++)
            word[1 + i] = digits[swap->swap >> i * DIGIT_BITS & 31];
        gyre_text_add(out, word, sizeof word);
        if (!swap->holds) continue;
        gyre_text_add(out, ".", 1);
        gyre_text_add_number(out, swap->holds);
    }
}

/* Reads `mark` and a number up to `most`. */
static bool read_number(const char **at, char mark, int64_t most, int64_t *out) {
    if (**at != mark || (*at)[1] < '0' || (*at)[1] > '9') return false;
    char *end;
    *out = strtoll(*at + 1, &end, 10);
    *at = end;
    return *out <= most;
}

static bool read_bounds(const char **at, gyre_bounds *bounds) {
    *bounds = unwritten_bounds;
    if (**at != '_') return true;
    if (strncmp(*at, STRICT, strlen(STRICT)) != 0)
        return read_number(at, '_', GYRE_FOREVER, &bounds->late) &&
               read_number(at, '_', GYRE_FOREVER, &bounds->latency);
    *at += strlen(STRICT);
    *bounds = gyre_strict_bounds;
    return true;
}

static bool read_swap(const char **at, gyre_swap *swap) {
    if (**at != '-' || strspn(*at + 1, digits) != SWAP_DIGITS) return false;
    *swap = (gyre_swap){0};
    for (int i = 0; i < SWAP_DIGITS; i++)
        swap->swap |= (uint64_t)(strchr(digits, (*at)[1 + i]) - digits) << i * DIGIT_BITS;
    *at += 1 + SWAP_DIGITS;
    int64_t holds = 0;
    if (**at == '.' && !read_number(at, '.', UINT32_MAX, &holds)) return false;
    swap->holds = (uint32_t)holds;
    return true;
}

size_t gyre_schedule_most_swaps(const char *id) {
    return strlen(id) / SWAP_DIGITS + 1;
}

const char *gyre_schedule_parse(const char *id, gyre_schedule *out) {
    gyre_swap *swaps =
        gyre_allocate(&gyre_malloc_or_exit, gyre_schedule_most_swaps(id) * sizeof *swaps);
    const char *problem = gyre_schedule_parse_into(id, swaps, out);
    if (problem) gyre_release(&gyre_malloc, swaps);
    return problem;
}

const char *gyre_schedule_parse_into(const char *id, gyre_swap *swaps, gyre_schedule *out) {
    static const char malformed[] = "is not a schedule ID; copy one whole from `gyre check`";
    int64_t version;
    const char *at = id;
    if (!read_number(&at, 's', INT32_MAX, &version) || !version) return malformed;
    if (version > LATEST_VERSION) return "was made by a newer gyre";
    gyre_bounds bounds;
    if (!read_bounds(&at, &bounds)) return malformed;
    size_t count = 0;
    while (*at)
        if (!read_swap(&at, &swaps[count++])) return malformed;
    *out = (gyre_schedule){bounds, swaps, count, version == 1 ? GYRE_MODEL_1 : GYRE_MODEL_LATEST};
    return NULL;
}

/* Whether a search that skips quiet work would not have seen it. */
static bool may_be_skipped(const gyre_choice *choice) {
    return gyre_task_describe(choice->options[0].task).quiet ||
           (choice->count == 2 && gyre_task_describe(choice->options[1].task).quiet);
}

static size_t follow(gyre_replayer *self, const gyre_choice *choice) {
    if (self->holds_left) {
        if (choice->kind != GYRE_CHOICE_TASK) return 0;
        if (choice->options[0].name != self->held && may_be_skipped(choice)) return 0;
        self->holds_left--;
        self->diverged |= choice->options[0].name != self->held;
        return !self->diverged;
    }
    if (self->done == self->schedule.count) return 0;
    const gyre_swap *next = &self->schedule.swaps[self->done];
    for (size_t pick = 1; pick < choice->count; pick++) {
        if (gyre_swap_name(choice, pick) != next->swap) continue;
        self->done++;
        self->holds_left = next->holds;
        self->held = choice->options[0].name;
        return pick;
    }
    return 0;
}

static size_t replay(gyre_chooser *chooser, const gyre_choice *choice) {
    gyre_replayer *self = (gyre_replayer *)chooser;
    size_t pick = follow(self, choice);
    chooser->indifferent = self->done == self->schedule.count && !self->holds_left;
    return pick;
}

void gyre_replayer_init(gyre_replayer *replayer, const gyre_schedule *schedule) {
    *replayer = (gyre_replayer){{replay, schedule->bounds.late, schedule->bounds.latency,
                                 !schedule->count, .model = schedule->model},
                                *schedule};
}

bool gyre_replayer_fitted(const gyre_replayer *replayer) {
    return replayer->chooser.indifferent && !replayer->diverged;
}

static size_t shuffle(gyre_chooser *chooser, const gyre_choice *choice) {
    return gyre_random(&((gyre_shuffler *)chooser)->state) % choice->count;
}

void gyre_shuffler_init(gyre_shuffler *shuffler, gyre_bounds bounds, uint64_t seed) {
    *shuffler = (gyre_shuffler){{shuffle, bounds.late, bounds.latency}, gyre_mix(1, seed)};
}
