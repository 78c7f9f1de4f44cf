#include "check/witnesses.h"

enum { BITS = 64 };

typedef struct {
    const gyre_witness_config *config;
    /* The worst schedule among the outcomes of each bit; and among those that need an unusual
     * departure. */
    gyre_outcome worst[2][BITS];
    uint64_t bits[2];
    uint32_t most_deviations;
    size_t runs_to_review;
} seeker;

/* Schedules only improve, so an old review costs no more than time. */
static void review(seeker *self) {
    const gyre_outcomes *outcomes = self->config->outcomes;
    self->bits[0] = self->bits[1] = self->most_deviations = 0;
    GYRE_EACH (gyre_outcome *const, item, &outcomes->all) {
        const gyre_outcome *outcome = *item;
        uint64_t bit = GYRE_OUTCOME_BIT(gyre_outcome_hash(outcome));
        self->most_deviations = GYRE_MAX(self->most_deviations, outcome->rank.deviations);
        for (int departs = 0;
             departs <= !!gyre_unusual_departures(outcome->departures) && outcome->rank.deviations;
             departs++) {
            gyre_outcome *worst = &self->worst[departs][__builtin_ctzll(bit)];
            if (!(self->bits[departs] & bit) || gyre_outcome_is_nearer(worst, outcome))
                *worst = *outcome;
            self->bits[departs] |= bit;
        }
    }
    self->runs_to_review = 8 * outcomes->all.count;
}

/* Lateness, deviations, position and departures all only grow as a run goes on. */
static bool is_of_use(void *context, const gyre_path *path, const gyre_loop_status *loop,
                      uint64_t outcome_bits) {
    const seeker *self = context;
    gyre_outcome at_best = {.lateness = loop->lateness, .rank = gyre_path_rank(path)};
    at_best.rank.hash = 0;
    bool departs = gyre_unusual_departures(loop->departures);
    for (uint64_t bits = outcome_bits & self->bits[departs]; bits; bits &= bits - 1)
        if (gyre_outcome_is_nearer(&at_best, &self->worst[departs][__builtin_ctzll(bits)]))
            return true;
    return false;
}

static bool walk(seeker *self, gyre_path path, double until) {
    bool is_done = false;
    for (size_t shared = 0; !is_done && gyre_wall_seconds() < until;
         shared = path.decisions.count - 1) {
        if (!self->runs_to_review--) review(self);
        if (!self->config->run(self->config->context, &path, shared)) break;
        is_done = !gyre_path_advance(&path);
    }
    gyre_path_free(&path);
    return is_done;
}

/* Few deviations are tried first, since good schedules make the whole walk short. */
bool gyre_find_witnesses(const gyre_witness_config *config) {
    seeker *self = gyre_allocate(&gyre_malloc_or_exit, sizeof *self);
    self->config = config;
    review(self);
    gyre_merging_guide(config->merging, is_of_use, self);
    double now = gyre_wall_seconds(), first_part = now + (config->deadline - now) / 3;
    gyre_path few = config->like;
    few.uses_sleep_sets = false;
    for (few.most_deviations = 1; few.most_deviations < self->most_deviations;
         few.most_deviations++) {
        if (!walk(self, few, first_part)) break;
        review(self);
    }
    bool is_done = walk(self, config->like, config->deadline);
    gyre_merging_guide(config->merging, NULL, NULL);
    gyre_release(&gyre_malloc_or_exit, self);
    return is_done;
}
