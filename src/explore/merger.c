#include "explore/merger.h"

enum { LAST_LOOP_BIT = 0x80 };

static const gyre_futures no_futures = {.timer_age = INT32_MAX, .stopwatch = INT32_MAX};

static int32_t at_least_ms(gyre_time time) {
    return (int32_t)GYRE_MIN(GYRE_MAX(time, 0) / GYRE_MS + (time % GYRE_MS > 0), INT32_MAX);
}

/* Lowers an allowance, of which INT32_MAX is none, to `time`. */
static void allow(int32_t *allowance, gyre_time time) {
    int32_t ms = time < 0 ? -1 : (int32_t)GYRE_MIN(time / GYRE_MS, INT32_MAX - 1);
    *allowance = GYRE_MIN(*allowance, ms);
}

static bool exceeds(gyre_time time, int32_t allowance) {
    return allowance < INT32_MAX && time > allowance * GYRE_MS;
}

/* The facets in which a twin must agree with `state`, for `futures` to cover both. */
static unsigned facets_for(const gyre_merger *self, const gyre_state *state,
                           const gyre_futures *futures) {
    const gyre_moment *moment = &state->moment;
    unsigned facets = futures->facets | state->facets;
    if (moment->turns + futures->turns >= self->most_turns) facets |= GYRE_FACET_BIT(TURNS);
    bool may_pass_horizon =
        self->horizon && (uint64_t)moment->generation + futures->turns > self->horizon_generation &&
        (futures->span == INT32_MAX || moment->time + futures->span * GYRE_MS > self->horizon);
    if (may_pass_horizon || exceeds(moment->stopwatch, futures->stopwatch))
        facets |= GYRE_FACET_BIT(CLOCK);
    if (exceeds(moment->timer_age, futures->timer_age)) facets |= GYRE_FACET_BIT(LATENESS);
    facets &= ~self->blind_to;
    if (facets & GYRE_FACET_BIT(CLOCK)) facets |= GYRE_FACET_BIT(LATENESS) | GYRE_FACET_BIT(PHASE);
    if (!(facets & GYRE_FACET_BIT(LATENESS))) facets &= ~GYRE_FACET_BIT(PHASE);
    return facets;
}

bool gyre_merger_find(const gyre_merger *self, const gyre_state *state, gyre_futures *futures,
                      unsigned *facets) {
    for (size_t at = 0; gyre_states_next_facets(self->states, &at, facets);)
        if (gyre_states_find(self->states, &state->print, *facets, futures) &&
            !(facets_for(self, state, futures) & ~*facets))
            return true;
    return false;
}

void gyre_merger_open(gyre_merger *self, const gyre_state *state) {
    self->open.items[self->open.count++] = (gyre_open_state){*state, no_futures};
}

/* NULL if there is none, or if what it finds is not to count. */
static gyre_open_state *last_open(gyre_merger *self) {
    return self->open.count && !GYRE_LAST(&self->open)->has_twin ? GYRE_LAST(&self->open) : NULL;
}

/* `more` begin after `turns` turns, which had taken up `span`. */
static void add_futures(gyre_merger *self, uint64_t turns, gyre_time span,
                        const gyre_futures *more) {
    gyre_open_state *open = last_open(self);
    if (!open) return;
    gyre_futures *to = &open->futures;
    turns += more->turns - open->state.moment.turns;
    span -= open->state.moment.span;
    to->outcomes |= more->outcomes;
    to->schedules += more->schedules;
    to->turns = GYRE_MAX(to->turns, (uint32_t)GYRE_MIN(turns, UINT32_MAX));
    to->span = GYRE_MAX(to->span, at_least_ms(span + more->span * GYRE_MS));
    if (more->timer_age < INT32_MAX) allow(&to->timer_age, more->timer_age * GYRE_MS - span);
    if (more->stopwatch < INT32_MAX) allow(&to->stopwatch, more->stopwatch * GYRE_MS - span);
    to->facets |= more->facets;
    to->shared_by |= more->shared_by;
    to->printed_by |= more->printed_by;
    to->reached |= more->reached;
}

void gyre_merger_merge(gyre_merger *self, const gyre_state *state, const gyre_futures *futures) {
    gyre_futures own = *futures;
    own.facets |= state->facets;
    self->merges++;
    add_futures(self, state->moment.turns, state->moment.span, &own);
}

void gyre_merger_end_run(gyre_merger *self, const gyre_loop *loop, uint64_t outcome_bits) {
    gyre_futures end = no_futures;
    end.outcomes = outcome_bits;
    end.schedules = 1;
    add_futures(self, gyre_loop_status_of(loop)->turns, gyre_loop_span(loop), &end);
}

void gyre_merger_go_back(gyre_merger *self, size_t shared) {
    while (self->open.count && GYRE_LAST(&self->open)->state.decisions > shared) {
        gyre_open_state *left = &self->open.items[--self->open.count];
        left->futures.facets |= left->state.facets;
        unsigned facets = facets_for(self, &left->state, &left->futures);
        if (self->see_close) self->see_close(self, left, facets);
        if (!left->has_twin && !(facets & GYRE_FACET_BIT(REST))) {
            gyre_states_add(self->states, &left->state.print, facets, &left->futures);
            self->stored++;
            self->stored_by_clock += (facets & GYRE_FACET_BIT(CLOCK)) != 0;
        }
        add_futures(self, left->state.moment.turns, left->state.moment.span, &left->futures);
    }
}

bool gyre_merger_is_past_open(const gyre_merger *self, const gyre_loop *loop) {
    return self->open.count &&
           gyre_loop_status_of(loop)->turns > GYRE_LAST(&self->open)->state.moment.turns;
}

void gyre_merger_see_looks(gyre_merger *self, gyre_looks looks) {
    gyre_open_state *open = last_open(self);
    if (!open) return;
    open->futures.facets |= looks.facets;
    gyre_time span = open->state.moment.span;
    if (looks.timer_age < GYRE_FOREVER) allow(&open->futures.timer_age, looks.timer_age + span);
    if (looks.stopwatch < GYRE_FOREVER) allow(&open->futures.stopwatch, looks.stopwatch + span);
}

static uint8_t pack(uint64_t loops) {
    return (uint8_t)loops | (loops >= LAST_LOOP_BIT ? LAST_LOOP_BIT : 0);
}

static uint64_t unpack(uint8_t loops) {
    return loops & LAST_LOOP_BIT ? loops | -(uint64_t)LAST_LOOP_BIT : loops;
}

void gyre_merger_see_effects(gyre_merger *self, gyre_effects effects) {
    gyre_open_state *open = last_open(self);
    if (!open) return;
    open->futures.shared_by |= pack(effects.shared_by);
    open->futures.printed_by |= pack(effects.printed_by);
    open->futures.reached |= pack(effects.reached);
}

gyre_effects gyre_futures_effects(const gyre_futures *futures) {
    return (gyre_effects){unpack(futures->shared_by), unpack(futures->printed_by),
                          unpack(futures->reached)};
}
