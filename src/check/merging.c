#include "check/merging.h"

#include "explore/purse.h"
#include "explore/verifier.h"
#include "js/bindings/binding.h"
#include "js/describe.h"

#include <gyre/node_loop.h>

/* The console up to some length. */
typedef struct {
    size_t length;
    gyre_digest digest;
} printed;

struct gyre_merging {
    gyre_merger merger;
    gyre_merging_config config;
    gyre_contents *contents; /* NULL without a base. */
    gyre_digest base;
    gyre_loop_description description;
    GYRE_VECTOR(printed) consoles; /* One for each open state. */
    gyre_purse purse;
    gyre_verifier *verifier; /* Or NULL. */
    gyre_is_of_use *is_of_use;
    void *context;
    double schedules;
    bool is_eager, veil_was_lifted, bounds_have_mattered;

    gyre_path *path;
    size_t compared_at; /* One more than the decisions at the last state that was considered. */
    bool has_merged;
};

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static void see_close(gyre_merger *merger, const gyre_open_state *state, unsigned facets) {
    gyre_verifier_close(((gyre_merging *)merger)->verifier, state, facets);
}

/* What is tried below a state depends on which of its tasks sleep, and what would wake them. */
static uint64_t tag_of_sleeper(const void *context, uint64_t name) {
    const gyre_sleep_set *sleep = &((const gyre_merging *)context)->path->sleep;
    uint64_t tag = 0;
    for (size_t i = sleep->start; i < sleep->log.count; i++) {
        const gyre_footprint *turn = &sleep->log.items[i];
        int wakes_early = sleep->is_bounded ? 1 + turn->held_others_up : 0;
        if (turn->name == name)
            tag |= (uint64_t)1 << (wakes_early << 2 | turn->shared << 1 | turn->visible);
    }
    return tag;
}

gyre_merging *gyre_merging_new(const gyre_merging_config *config) {
    enum { TURNS_NEAR_THE_LIMIT = 32 };
    const gyre_program *program = config->program;
    uint64_t most_turns = program->limits.tasks;
    gyre_merging *self = gyre_allocate(memory, sizeof *self);
    self->merger =
        (gyre_merger){config->states, most_turns - GYRE_MIN(most_turns, TURNS_NEAR_THE_LIMIT),
                      program->horizon, program->horizon_generation};
    self->config = *config;
    self->is_eager = gyre_merging_mode_asked_for() >= GYRE_MERGE_EAGERLY;
    self->description = (gyre_loop_description){memory, .context = self};
    gyre_purse_init(&self->purse, config->seconds_a_turn);
    if ((self->verifier = gyre_verifier_new(&self->merger.blind_to)))
        self->merger.see_close = see_close;
    return self;
}

void gyre_merging_free(gyre_merging *self) {
    if (!self) return;
    gyre_merging_drop_base(self);
    gyre_verifier_finish(self->verifier);
    gyre_purse_free(&self->purse);
    GYRE_VECTOR_FREE(memory, &self->merger.open);
    GYRE_VECTOR_FREE(memory, &self->description.tasks);
    GYRE_VECTOR_FREE(memory, &self->consoles);
    gyre_release(memory, self);
}

gyre_merging_tally gyre_merging_tally_of(const gyre_merging *self) {
    return (gyre_merging_tally){self->merger.stored + self->merger.open.count, self->merger.merges,
                                self->schedules,
                                10 * self->merger.stored_by_clock > self->merger.stored};
}

void gyre_merging_disown(gyre_merging *self) {
    self->merger.open.count = self->merger.stored = self->merger.merges = 0;
    self->schedules = 0;
}

void gyre_merging_guide(gyre_merging *self, gyre_is_of_use *is_of_use, void *context) {
    gyre_merger_go_back(&self->merger, 0);
    self->merger.open.count = 0;
    self->is_of_use = is_of_use;
    self->context = context;
    gyre_purse_free(&self->purse);
    gyre_purse_init(&self->purse, self->config.seconds_a_turn);
}

/* Fingerprints */

/* Returns the cost, or 0 if there is no fingerprint to be had. */
static size_t describe(gyre_merging *self, gyre_world *world) {
    gyre_canon *canon = gyre_contents_canon(self->contents);
    gyre_describer *describer = gyre_canon_describer(canon);
    gyre_loop *loop = gyre_world_loop(world);
    JSContext *realm = gyre_world_realm(world);
    const gyre_sleep_set *sleep = &self->path->sleep;
    self->description.tag = sleep->log.count > sleep->start ? tag_of_sleeper : NULL;
    if (!gyre_contents_begin(self->contents) ||
        !gyre_loop_claim_state(loop, describer, &self->description))
        return 0;
    if (self->config.program->host->has_page) gyre_dom_describe(realm, canon);
    if (!gyre_js_describe(realm, self->contents, gyre_js_describe_object)) return 0;
    gyre_loop_add_state(loop, describer, &self->description);
    return gyre_contents_finish(self->contents) + 1;
}

void gyre_merging_take_base(gyre_merging *self, gyre_world *world,
                            const gyre_snapshots *snapshots) {
    gyre_merging_drop_base(self);
    gyre_js_prepare_for_base(gyre_world_realm(world),
                             !self->veil_was_lifted &&
                                 !gyre_loop_has_phases(gyre_world_loop(world)));
    self->contents = gyre_contents_new(gyre_world_heap(world), snapshots);
    if (self->contents && !describe(self, world)) gyre_merging_drop_base(self);
    /* The way here settles all that has not changed since. */
    self->base = (gyre_digest){gyre_loop_status_of(gyre_world_loop(world))->turns};
    gyre_digest_add(&self->base, self->veil_was_lifted);
    for (size_t i = 0; i < self->path->cursor; i++)
        gyre_digest_add(&self->base, self->path->decisions.items[i].pick);
}

bool gyre_merging_needs_new_world(gyre_merging *self) {
    bool was_lifted = gyre_contents_take_veil_was_lifted();
    self->veil_was_lifted |= was_lifted;
    return was_lifted;
}

void gyre_merging_drop_base(gyre_merging *self) {
    gyre_contents_free(self->contents);
    self->contents = NULL;
}

void gyre_merging_see_restore(gyre_merging *self) {
    if (self->contents) gyre_canon_see_restore(gyre_contents_canon(self->contents));
}

/* A line at a time, so that it can go on from the last open state. */
static printed digest_console(const gyre_merging *self) {
    size_t open = self->merger.open.count;
    printed so_far = open ? self->consoles.items[open - 1] : (printed){0};
    gyre_lines all = gyre_lines_of(&self->config.transcript->console);
    gyre_lines rest = {all.bytes + so_far.length, all.length - so_far.length};
    for (gyre_line line; gyre_lines_next(&rest, &line);)
        gyre_digest_add_bytes(&so_far.digest, line.text - 1, line.length + 1);
    so_far.length = all.length;
    return so_far;
}

static bool take_fingerprint(gyre_merging *self, gyre_world *world, gyre_state *state,
                             printed *console) {
    /* Near the limit, it may matter how much garbage there is. */
    if (gyre_heap_used(gyre_world_heap(world)) > self->config.program->limits.heap_mb << 18)
        return false;
    size_t cost = describe(self, world);
    if (!cost) return false;
    gyre_purse_pay(&self->purse, self->path->cursor, cost);
    *state = (gyre_state){gyre_canon_describer(gyre_contents_canon(self->contents))->print,
                          self->description.moment, .decisions = self->path->cursor};
    /* A task sleeps because it was tried earlier, when a bound may have ruled out other orders. */
    if (self->description.tag && self->bounds_have_mattered)
        state->facets = GYRE_FACET_BIT(LATENESS);
    const gyre_text *errors = &self->config.transcript->errors;
    *console = digest_console(self);
    gyre_digest_join(&state->print.core, self->base);
    gyre_digest_join(&state->print.core, console->digest);
    gyre_digest_add_bytes(&state->print.core, gyre_text_string(errors), errors->length);
    return true;
}

/* Runs */

bool gyre_merging_begin_run(gyre_merging *self, gyre_path *path) {
    self->path = path;
    self->has_merged = false;
    self->compared_at = 0;
    if (self->is_of_use) return !path->guide;
    if (path != self->config.path) return false;
    if (path->decisions.count) gyre_merger_go_back(&self->merger, path->decisions.count - 1);
    return true;
}

void gyre_merging_see_turn(gyre_merging *self, const gyre_loop *loop, gyre_footprint turn) {
    if (gyre_merger_is_past_open(&self->merger, loop))
        gyre_merger_see_effects(&self->merger, gyre_effects_of(turn));
}

static void collect_looks(gyre_merging *self, gyre_loop *loop) {
    gyre_looks looks = gyre_loop_take_looks(loop);
    if (!self->merger.open.count) return;
    if (!gyre_merger_is_past_open(&self->merger, loop)) looks = GYRE_NO_LOOKS;
    looks.facets |= gyre_contents_take_looks();
    if (looks.facets || looks.timer_age != GYRE_FOREVER || looks.stopwatch != GYRE_FOREVER)
        gyre_merger_see_looks(&self->merger, looks);
}

static bool is_worth_comparing(gyre_merging *self, gyre_loop *loop, bool may_choose_mid_task) {
    const gyre_path *path = self->path;
    if (!self->contents || path->cursor < path->decisions.count ||
        path->cursor < self->compared_at || (path->claim && !path->in_branch))
        return false;
    bool is_choice = gyre_loop_next_is_choice(loop) ||
                     (may_choose_mid_task && gyre_loop_status_of(loop)->pending > 1);
    if (!is_choice) return false;
    self->compared_at = path->cursor + 1;
    return self->is_eager || gyre_purse_allows(&self->purse, path->cursor);
}

static void open_state(gyre_merging *self, const gyre_state *state, printed console) {
    size_t count = self->consoles.count = self->merger.open.count;
    (void)GYRE_RESERVE(memory, &self->merger.open, count + 1);
    GYRE_PUSH(memory, &self->consoles, console);
    gyre_merger_open(&self->merger, state);
}

static bool merges(gyre_merging *self, const gyre_state *state, printed console) {
    gyre_futures futures;
    unsigned facets;
    bool has_twin = gyre_merger_find(&self->merger, state, &futures, &facets);
    if (has_twin) gyre_path_see_effects(self->path, gyre_futures_effects(&futures));
    if (has_twin && !self->verifier) {
        gyre_purse_reward(&self->purse, state->decisions, futures.schedules);
        gyre_merger_merge(&self->merger, state, &futures);
        self->schedules += futures.schedules;
        return self->has_merged = true;
    }
    open_state(self, state, console);
    if (has_twin) *GYRE_LAST(&self->merger.open) = (gyre_open_state){*state, futures, true};
    if (self->verifier) gyre_verifier_open(self->verifier, has_twin ? state : NULL, facets);
    return false;
}

static bool leads_nowhere(gyre_merging *self, const gyre_state *state, const gyre_loop *loop) {
    gyre_futures futures;
    if (!gyre_merger_find(&self->merger, state, &futures, &(unsigned){0}) ||
        self->is_of_use(self->context, self->path, gyre_loop_status_of(loop), futures.outcomes))
        return false;
    gyre_purse_reward(&self->purse, state->decisions, futures.schedules);
    return true;
}

bool gyre_merging_meets(gyre_merging *self, gyre_world *world, bool may_choose_mid_task) {
    gyre_loop *loop = gyre_world_loop(world);
    gyre_purse_see_turn(&self->purse);
    collect_looks(self, loop);
    gyre_state state;
    printed console;
    bool is_over =
        self->is_of_use && self->path->cursor == self->path->decisions.count &&
        !self->is_of_use(self->context, self->path, gyre_loop_status_of(loop), UINT64_MAX);
    if (!is_over && is_worth_comparing(self, loop, may_choose_mid_task) &&
        take_fingerprint(self, world, &state, &console))
        is_over =
            self->is_of_use ? leads_nowhere(self, &state, loop) : merges(self, &state, console);
    /* What was not seen might have done anything to other loops. */
    if (is_over && self->is_of_use)
        gyre_path_see_effects(self->path, (gyre_effects){UINT64_MAX, UINT64_MAX, UINT64_MAX});
    return is_over;
}

void gyre_merging_end_run(gyre_merging *self, gyre_world *world, gyre_ending ending) {
    gyre_loop *loop = gyre_world_loop(world);
    if (!loop) return;
    const gyre_loop_status *status = gyre_loop_status_of(loop);
    self->bounds_have_mattered |= status->late_bound_mattered || status->latency_bound_mattered;
    if (self->has_merged || !self->merger.open.count) return;
    gyre_looks looks = gyre_loop_take_looks(loop);
    looks.facets |= gyre_contents_take_looks();
    if (ending > GYRE_PAUSED) looks.facets |= GYRE_FACET_BIT(REST);
    gyre_merger_see_looks(&self->merger, looks);
    uint64_t outcome = gyre_outcome_hash_of(self->config.transcript);
    if (self->verifier && ending != GYRE_PAUSED) gyre_verifier_see_outcome(self->verifier, outcome);
    gyre_merger_end_run(&self->merger, loop, ending == GYRE_PAUSED ? 0 : GYRE_OUTCOME_BIT(outcome));
}
