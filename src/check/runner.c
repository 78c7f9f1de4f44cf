#include "check/runner.h"

#include "base/memory/snapshots.h"
#include "check/search.h"
#include "loop/looks.h"

/* With each such amount held in snapshots, they are taken half as often. Replay fills the gaps. */
#define THINNING_BYTES ((size_t)32 << 20)
/* Most tests have few orders, for which copying the loaded heap costs less than protecting it. */
#define SECONDS_WITHOUT_SNAPSHOTS 0.01

/* These only decide when to look for a better layout, so they can be rough. */
#define BYTES_COPIED_A_SECOND 3e10
#define FIRST_PATIENCE 0.25
#define LEAST_PROGRESS 0.02

/* A fingerprint reads all that is newer than its base, so the base is taken after turns that add
 * this much. But states with different bases never merge, so it must be near the top of the tree.
 */
#define HEAVY_GROWTH ((size_t)96 << 10)
#define LEAST_WIDTH_OF_BASE (1.0 / 64)

typedef struct {
    size_t decisions; /* How many had been made. */
    gyre_transcript_mark transcript;
    gyre_sleep_mark sleep;
    uint64_t unusual_turn;
} checkpoint;

struct gyre_runner {
    gyre_chooser chooser;
    gyre_runner_config config;
    gyre_world *world;
    gyre_snapshots *snapshots;
    GYRE_VECTOR(checkpoint) checkpoints; /* One for each snapshot. */
    bool chose_mid_task, ever_chose_mid_task;
    gyre_layout layout;
    double world_made_at, seconds_to_start; /* Up to its first snapshot. */
    double world_position;                  /* Of the path, when the world was made. */
    double patience; /* How many times that long to spend on copying before a new layout. */

    gyre_merging *merging; /* Or NULL. */
    uint64_t base_turn;    /* The first at which to take a base. The first run finds it. */
    size_t base_checkpoints, used_at_base; /* The count is 0 without a base. */
    uint64_t runs, turns;
    bool steadies_clock;
    bool is_short_of_room; /* So all places must be used again, which rules out a base too. */
    double first_run_ended;

    gyre_path *path;
    double deadline, made_at;
    bool must_finish, in_turn, redundant, may_merge, merged;
    uint64_t unusual_turn; /* That of the last unusual choice. */
    uint64_t early_page;   /* Its version, halfway to the horizon. */
    size_t outcome_length; /* When the turn began. */
};

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static size_t choose(gyre_chooser *chooser, const gyre_choice *choice) {
    gyre_runner *self = (gyre_runner *)chooser;
    if (chooser->indifferent) return 0;
    if (choice->kind != GYRE_CHOICE_TASK) self->chose_mid_task = self->ever_chose_mid_task = true;
    size_t pick = gyre_path_choose(self->path, choice);
    if (pick) self->unusual_turn = gyre_loop_status_of(gyre_world_loop(self->world))->turns;
    return pick;
}

/* The heap can only be copied between turns. A choice within a task is tried again from the
 * snapshot before it, and one such choice is a sign that the next task will have another. */
static bool wants_snapshot(gyre_runner *self) {
    if (!self->config.use_snapshots || self->chooser.indifferent) return false;
    if (self->config.program->loaded && !self->snapshots && !self->merging &&
        gyre_wall_seconds() < self->made_at + SECONDS_WITHOUT_SNAPSHOTS)
        return false;
    if (self->checkpoints.count) {
        size_t spacing = (size_t)1
                         << GYRE_MIN(gyre_snapshots_bytes(self->snapshots) / THINNING_BYTES, 62);
        if (self->path->cursor - GYRE_LAST(&self->checkpoints)->decisions < spacing) return false;
    }
    return (gyre_loop_next_is_choice(gyre_world_loop(self->world)) || self->chose_mid_task) &&
           gyre_path_may_return(self->path);
}

static void end_turn(gyre_runner *self, bool ends_program) {
    const gyre_loop_status *loop = gyre_loop_status_of(gyre_world_loop(self->world));
    if (!loop->has_siblings) return;
    const gyre_transcript *transcript = self->config.transcript;
    size_t length = transcript->console.length + transcript->errors.length;
    gyre_footprint turn = {loop->turn.name,
                           loop->turn.loop,
                           loop->turn.shared || ends_program,
                           length != self->outcome_length,
                           loop->turn.sent_to,
                           loop->turn.reached,
                           loop->turn.held_others_up};
    /* What a bound has cut off might have done anything. */
    if (loop->late_bound_mattered || loop->latency_bound_mattered) {
        turn.reached = UINT64_MAX;
        self->path->sleep.is_bounded = true;
    }
    if (self->may_merge && self->in_turn)
        gyre_merging_see_turn(self->merging, gyre_world_loop(self->world), turn);
    self->redundant = self->in_turn && !gyre_path_end_turn(self->path, turn);
    self->outcome_length = length;
}

static void prepare_for_snapshots(gyre_runner *self) {
    gyre_world_prepare_for_snapshots(self->world);
    if (self->snapshots) return;
    self->snapshots = gyre_snapshots_new(gyre_world_heap(self->world));
    if (!self->is_short_of_room) gyre_arena_leave_old_blocks(gyre_world_heap(self->world));
    self->seconds_to_start = gyre_processor_seconds() - self->world_made_at;
}

static void take_snapshot(gyre_runner *self) {
    gyre_snapshots_push(self->snapshots);
    GYRE_PUSH(memory, &self->checkpoints,
              (checkpoint){self->path->cursor, gyre_transcript_tell(self->config.transcript),
                           gyre_sleep_keep(&self->path->sleep), self->unusual_turn});
}

static bool has_grown_near_top(const gyre_runner *self) {
    return gyre_path_width(self->path) >= LEAST_WIDTH_OF_BASE &&
           gyre_heap_used(gyre_world_heap(self->world)) > self->used_at_base + HEAVY_GROWTH;
}

static void look_for_base_turn(gyre_runner *self) {
    if (self->path->cursor && !has_grown_near_top(self)) return;
    self->base_turn = gyre_loop_status_of(gyre_world_loop(self->world))->turns;
    self->used_at_base = gyre_heap_used(gyre_world_heap(self->world));
}

static bool wants_base(const gyre_runner *self) {
    if (self->is_short_of_room) return false;
    if (self->base_checkpoints) return has_grown_near_top(self);
    return gyre_loop_status_of(gyre_world_loop(self->world))->turns >= self->base_turn;
}

static void take_base(gyre_runner *self) {
    prepare_for_snapshots(self);
    gyre_merging_take_base(self->merging, self->world, self->snapshots);
    take_snapshot(self);
    self->base_checkpoints = self->checkpoints.count;
    self->used_at_base = gyre_heap_used(gyre_world_heap(self->world));
}

static void drop_base(gyre_runner *self) {
    if (self->base_checkpoints) gyre_merging_drop_base(self->merging);
    self->base_checkpoints = 0;
}

static bool between_turns(void *context) {
    gyre_runner *self = context;
    self->turns++;
    if (self->steadies_clock && !self->snapshots)
        gyre_loop_steady_clock(gyre_world_loop(self->world));
    if (!self->runs) look_for_base_turn(self);
    if (self->merging && !self->snapshots) gyre_arena_keep_tidy(gyre_world_heap(self->world));
    end_turn(self, false);
    self->in_turn = true;
    if (gyre_loop_note_time(gyre_world_loop(self->world)) <= self->config.program->horizon / 2) {
        self->config.transcript->early_length = self->config.transcript->console.length;
        self->early_page = gyre_world_page_version(self->world);
    }
    /* With several loops, what is tried at a choice depends on all that was seen below it. */
    bool indivisible = self->path->uses_sleep_sets &&
                       gyre_loop_status_of(gyre_world_loop(self->world))->has_siblings;
    self->redundant |= !gyre_path_owns(self->path, indivisible) && !self->must_finish;
    if (self->redundant || (gyre_search_interrupted && !self->must_finish)) return false;
    if (gyre_wall_seconds_roughly() > self->deadline) {
        if (!self->must_finish) return false;
        self->chooser.indifferent = true;
    }
    /* A base must find the heap just the same each time, so no snapshot may come in its place. */
    if ((self->may_merge || (self->merging && !self->snapshots && !self->path->cursor)) &&
        wants_base(self))
        take_base(self);
    if (self->may_merge) {
        self->merged = gyre_merging_meets(self->merging, self->world, self->ever_chose_mid_task);
        if (self->merged) return false;
    }
    if (wants_snapshot(self)) {
        if (!self->snapshots) prepare_for_snapshots(self);
        take_snapshot(self);
    }
    self->chose_mid_task = false;
    return true;
}

static void discard_world(gyre_runner *self) {
    drop_base(self);
    gyre_snapshots_free(self->snapshots);
    gyre_world_free(self->world);
    self->snapshots = NULL;
    self->world = NULL;
}

static void forget_world(gyre_runner *self) {
    discard_world(self);
    self->checkpoints.count = 0;
}

static void start_afresh(gyre_runner *self) {
    discard_world(self);
    gyre_world_hooks hooks = {&self->config.transcript->sink, &self->chooser, NULL, between_turns,
                              self};
    gyre_heap_kind heap = GYRE_USUAL_HEAP;
    if (self->config.use_snapshots) {
        heap = GYRE_HEAP_ARENA;
        hooks.layout = &self->layout;
    }
    self->world_made_at = gyre_processor_seconds();
    self->world_position = gyre_path_position(self->path);
    self->world = gyre_world_new(self->config.program, &hooks, heap);
    gyre_transcript_rewind(self->config.transcript, (gyre_transcript_mark){0});
    gyre_sleep_rewind(&self->path->sleep, (gyre_sleep_mark){0});
    self->path->cursor = self->unusual_turn = 0;
}

/* A new layout means starting the program again, which the rest of the search must pay for. */
static bool finds_better_layout(gyre_runner *self) {
    double copying = (double)gyre_snapshots_bytes_copied(self->snapshots) / BYTES_COPIED_A_SECOND;
    if (copying < self->patience * self->seconds_to_start || self->config.program->loaded)
        return false;
    self->patience *= 2;
    double position = gyre_path_position(self->path);
    double still_to_copy =
        copying * (1 - position) / GYRE_MAX(position - self->world_position, LEAST_PROGRESS);
    if (still_to_copy <= 2 * self->seconds_to_start) return false;
    gyre_offsets written = {0};
    gyre_snapshots_list_writes(self->snapshots, &written);
    bool better = gyre_layout_improve(&self->layout, gyre_world_heap(self->world), &written,
                                      2 * self->seconds_to_start / still_to_copy);
    GYRE_VECTOR_FREE(memory, &written);
    return better;
}

static void go_back(gyre_runner *self, size_t shared) {
    if (self->checkpoints.count && finds_better_layout(self)) self->checkpoints.count = 0;
    while (self->checkpoints.count && GYRE_LAST(&self->checkpoints)->decisions > shared)
        self->checkpoints.count--;
    if (!self->checkpoints.count) {
        start_afresh(self);
        return;
    }
    gyre_snapshots_keep(self->snapshots, self->checkpoints.count);
    gyre_snapshots_restore(self->snapshots);
    if (self->checkpoints.count < self->base_checkpoints) drop_base(self);
    if (self->merging) gyre_merging_see_restore(self->merging);
    checkpoint nearest = *GYRE_LAST(&self->checkpoints);
    gyre_transcript_rewind(self->config.transcript, nearest.transcript);
    gyre_sleep_rewind(&self->path->sleep, nearest.sleep);
    self->path->cursor = nearest.decisions;
    self->unusual_turn = nearest.unusual_turn;
    /* A snapshot has served its purpose once its choice is down to the last option. */
    if (self->checkpoints.count > 1 && nearest.decisions == shared && !self->ever_chose_mid_task &&
        !gyre_path_may_return(self->path))
        gyre_snapshots_keep(self->snapshots, --self->checkpoints.count);
}

static gyre_run_result run_path(gyre_runner *self, size_t shared) {
    gyre_path *path = self->path;
    self->chooser.indifferent = self->chose_mid_task = self->in_turn = self->redundant = false;
    path->turn_decision = 0;
    self->merged = false;
    if (self->merging && gyre_merging_needs_new_world(self->merging)) forget_world(self);
    self->may_merge = self->merging && gyre_merging_begin_run(self->merging, path);
    go_back(self, shared);
    gyre_run_result result = {gyre_world_run(self->world)};
    if (!self->runs++) {
        self->first_run_ended = gyre_processor_seconds();
        self->turns = 0;
    }
    /* An endless program has no final DOM, but it may have one that has long been at rest. */
    if (result.ending == GYRE_CUT_AT_HORIZON &&
        self->early_page == gyre_world_page_version(self->world))
        gyre_world_show_page(self->world);
    const gyre_loop *loop = gyre_world_loop(self->world);
    if (loop) result.loop = *gyre_loop_status_of(loop);
    if (loop && result.ending >= GYRE_STOPPED_BY_LIMIT) end_turn(self, true);
    result.ended_unusually = self->unusual_turn > result.loop.turns / 2;
    if (self->may_merge) gyre_merging_end_run(self->merging, self->world, result.ending);
    result.redundant = self->redundant || self->merged;
    result.merged = self->merged;
    result.ignored_choices = self->chooser.indifferent;
    return result;
}

gyre_run_result gyre_runner_run(gyre_runner *self, gyre_path *path, size_t shared, double deadline,
                                bool must_finish) {
    self->path = path;
    self->deadline = deadline;
    self->must_finish = must_finish;
    gyre_run_result result = run_path(self, shared);
    if (result.ending != GYRE_STOPPED_BY_LIMIT ||
        !gyre_arena_lacked_old_room(gyre_world_heap(self->world)))
        return result;
    /* The search's own waste is no fault of the program. */
    self->is_short_of_room = true;
    forget_world(self);
    return run_path(self, 0);
}

gyre_runner *gyre_runner_new(const gyre_runner_config *config) {
    gyre_runner *self = gyre_allocate(memory, sizeof *self);
    self->chooser = (gyre_chooser){choose, config->bounds.late, config->bounds.latency,
                                   .skips_quiet = config->skips_quiet};
    self->config = *config;
    self->made_at = gyre_wall_seconds();
    self->patience = FIRST_PATIENCE;
    return self;
}

void gyre_runner_use_merging(gyre_runner *self, gyre_merging *merging) {
    forget_world(self);
    self->merging = merging;
}

void gyre_runner_steady_clock(gyre_runner *self, bool is_on) {
    if (self->steadies_clock != is_on) forget_world(self);
    self->steadies_clock = is_on;
}

double gyre_runner_seconds_to_start(const gyre_runner *self) {
    return self->seconds_to_start;
}

double gyre_runner_seconds_a_turn(const gyre_runner *self) {
    /* A forked process has used no time yet. */
    double spent = gyre_processor_seconds();
    if (spent >= self->first_run_ended) spent -= self->first_run_ended;
    return spent / (double)(self->turns + 1);
}

void gyre_runner_free(gyre_runner *self) {
    discard_world(self);
    GYRE_VECTOR_FREE(memory, &self->checkpoints);
    gyre_layout_free(&self->layout);
    gyre_release(memory, self);
}
