/* What is left of a schedule is first tried by name. But a task is named after its
 * causes, and which of a `Promise.all` comes last is the cause of all that follows, so taking a
 * swap away may rename the later ones. They are then tried by their place in the run. */
#include "check/shrink.h"

#include "check/search.h"
#include "explore/delta.h"
#include "explore/sampler.h"

typedef struct {
    uint64_t turn, number; /* Among the choices since that turn began. */
} place;

typedef struct {
    place at;
    size_t pick;
} placed_pick;
typedef GYRE_VECTOR(placed_pick) placed_picks;

typedef struct {
    gyre_schedule schedule;
    placed_picks picks; /* One for each swap and for each of its holds. */
} attempt;

typedef struct {
    gyre_chooser chooser;
    gyre_wisher *wisher; /* If NULL, it goes by `wanted`. */
    placed_picks wanted, made;
    size_t next;
    place at;
} guide;

typedef struct {
    const gyre_shrink_config *config;
    const gyre_outcome *goal;
    attempt best;
} shrinker;

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static bool is_before(place a, place b) {
    return a.turn != b.turn ? a.turn < b.turn : a.number < b.number;
}

static size_t pick_by_place(guide *self, const gyre_choice *choice) {
    const placed_pick *wanted = self->wanted.items;
    while (self->next < self->wanted.count && is_before(wanted[self->next].at, self->at))
        self->next++;
    if (self->next == self->wanted.count || is_before(self->at, wanted[self->next].at)) return 0;
    return GYRE_MIN(wanted[self->next].pick, choice->count - 1);
}

static size_t choose(gyre_chooser *chooser, const gyre_choice *choice) {
    guide *self = (guide *)chooser;
    const gyre_task *task = choice->options[!choice->options[0].task].task;
    uint64_t turn =
        task ? gyre_loop_status_of(gyre_task_describe(task).loop)->turns : self->at.turn;
    self->at = (place){turn, turn == self->at.turn ? self->at.number + 1 : 0};
    size_t pick = self->wisher ? self->wisher->chooser.choose(&self->wisher->chooser, choice)
                               : pick_by_place(self, choice);
    if (pick) GYRE_PUSH(memory, &self->made, (placed_pick){self->at, pick});
    return pick;
}

static size_t count_deviations(const gyre_swap *swaps, size_t count) {
    size_t total = count;
    for (size_t i = 0; i < count; i++) total += swaps[i].holds;
    return total;
}

static void free_attempt(attempt *tried) {
    gyre_release(memory, (void *)tried->schedule.swaps);
    GYRE_VECTOR_FREE(memory, &tried->picks);
}

/* Keeps the run if it is the best so far. `*swaps_made` is set either way. */
static bool improves(shrinker *self, guide leader, size_t *swaps_made) {
    gyre_path path = {.most_deviations = UINT32_MAX, .guide = &leader.chooser};
    const gyre_outcome *goal = self->goal,
                       *outcome = self->config->follow(self->config->context, &path);
    attempt tried = {gyre_path_schedule(&path, goal->schedule.bounds), leader.made};
    gyre_path_free(&path);
    *swaps_made = tried.schedule.count;
    bool better = outcome && strcmp(outcome->errors.bytes, goal->errors.bytes) == 0 &&
                  (outcome == goal || goal->errors.length) &&
                  (!self->best.schedule.swaps || tried.picks.count < self->best.picks.count);
    free_attempt(better ? &self->best : &tried);
    if (better) self->best = tried;
    return better;
}

static bool improves_by_place(shrinker *self, size_t from, size_t count) {
    const gyre_swap *swaps = self->best.schedule.swaps;
    size_t start = count_deviations(swaps, from), end = count_deviations(swaps, from + count), made;
    placed_picks wanted = {0};
    for (size_t i = 0; i < self->best.picks.count; i++)
        if (i < start || i >= end) GYRE_PUSH(memory, &wanted, self->best.picks.items[i]);
    bool better = improves(self, (guide){{choose}, .wanted = wanted}, &made);
    GYRE_VECTOR_FREE(memory, &wanted);
    return better;
}

/* Tries the best without `count` of its swaps, or if that is 0, with one that holds less long. */
static bool try_less(void *context, size_t from, size_t count, uint32_t fewer_holds) {
    shrinker *self = context;
    if (gyre_search_interrupted || gyre_wall_seconds() > self->config->deadline) return false;
    const gyre_schedule *best = &self->best.schedule;
    size_t left = best->count - count, made;
    gyre_swap *swaps = gyre_allocate(memory, best->count * sizeof *swaps);
    memcpy(swaps, best->swaps, from * sizeof *swaps);
    memcpy(swaps + from, best->swaps + from + count, (left - from) * sizeof *swaps);
    if (!count) swaps[from].holds -= fewer_holds;
    gyre_wisher wisher;
    gyre_wisher_init(&wisher, swaps, left);
    bool better = improves(self, (guide){{choose}, &wisher}, &made);
    gyre_release(memory, swaps);
    return better || (count && made < left && improves_by_place(self, from, count));
}

static size_t count_swaps(void *context) {
    return ((shrinker *)context)->best.schedule.count;
}

static uint32_t count_holds(void *context, size_t index) {
    return ((shrinker *)context)->best.schedule.swaps[index].holds;
}

void gyre_shrink(const gyre_shrink_config *config, const gyre_outcome *goal) {
    shrinker self = {config, goal};
    gyre_wisher wisher;
    gyre_wisher_init(&wisher, goal->schedule.swaps, goal->schedule.count);
    if (!improves(&self, (guide){{choose}, &wisher}, &(size_t){0})) return;
    gyre_shrink_list(&(gyre_shrinkable){&self, count_swaps, count_holds, try_less});
    free_attempt(&self.best);
}
