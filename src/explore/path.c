#include "explore/path.h"

#include <stdio.h>
#include <stdlib.h>

/* Enough for processes to end at about the same time, and few enough for each to walk past all. */
#define BRANCHES 100

static gyre_allocator *const memory = &gyre_malloc_or_exit;

void gyre_path_free(gyre_path *path) {
    GYRE_EACH (gyre_decision, decision, &path->decisions)
        GYRE_VECTOR_FREE(memory, &decision->tried);
    GYRE_VECTOR_FREE(memory, &path->decisions);
    gyre_sleep_free(&path->sleep);
}

static const gyre_decision *last_of(const gyre_path *path, size_t count) {
    static const gyre_decision none = {.width = 1};
    return count ? &path->decisions.items[count - 1] : &none;
}

static void record(gyre_path *path, gyre_decision *decision, const gyre_choice *choice) {
    const gyre_decision *before = last_of(path, path->cursor);
    bool of_task = choice->kind == GYRE_CHOICE_TASK;
    decision->deviations = before->deviations + (decision->pick != 0);
    decision->has_late_reading =
        before->has_late_reading || (decision->of_lateness && decision->pick);
    bool is_fixed = decision->of_lateness && path->keeps_clock_on_time;
    decision->width = is_fixed ? before->width : before->width / decision->count;
    decision->position = before->position + decision->pick * decision->width;
    decision->hash = gyre_mix(before->hash + 1, decision->pick);
    decision->swap = before->swap;
    decision->before_swap = before->before_swap;
    if (!decision->pick) {
        decision->held = of_task ? 0 : before->held;
        return;
    }
    decision->held = of_task ? decision->usual_name : 0;
    if (of_task && decision->pick == 1 && before->held == decision->usual_name) {
        decision->swap.holds++;
    } else {
        decision->swap = (gyre_swap){gyre_swap_name(choice, decision->pick)};
        decision->before_swap = path->cursor;
    }
}

/* The first option from `pick` on that is awake, or the count. */
static uint32_t first_awake(uint64_t asleep, uint32_t pick) {
    while (pick < 64 && asleep >> pick & 1) pick++;
    return pick;
}

static bool spans_loops(const gyre_choice *choice) {
    const gyre_loop *first = gyre_task_describe(choice->options[0].task).loop;
    if (!gyre_loop_status_of(first)->has_siblings) return false;
    for (size_t i = 1; i < choice->count; i++)
        if (gyre_task_describe(choice->options[i].task).loop != first) return true;
    return false;
}

static uint32_t loop_of(const gyre_choice *choice, size_t option) {
    return gyre_loop_describe(gyre_task_describe(choice->options[option].task).loop).number;
}

/* What a sleeping option of the same loop would do is not seen here, so then nothing is put off. */
static void put_off_other_loops(gyre_decision *decision, const gyre_choice *choice) {
    if (choice->count > 64) return;
    uint64_t others = 0;
    decision->loop = loop_of(choice, decision->pick);
    for (size_t i = 0; i < choice->count; i++)
        others |= (uint64_t)(loop_of(choice, i) != decision->loop) << i;
    if (!(decision->asleep & ~others)) decision->put_off = others;
}

static bool others_may_matter(const gyre_decision *decision) {
    uint64_t own = GYRE_LOOP_BIT(decision->loop);
    gyre_effects later = decision->effects;
    if (later.reached & own || later.shared_by & ~own) return true;
    GYRE_EACH (gyre_footprint, turn, &decision->tried)
        if (turn->shared || (turn->visible && later.printed_by & ~own)) return true;
    return false;
}

static void add_effects(gyre_effects *to, gyre_effects more) {
    *to = (gyre_effects){to->shared_by | more.shared_by, to->printed_by | more.printed_by,
                         to->reached | more.reached};
}

gyre_effects gyre_effects_of(gyre_footprint turn) {
    uint64_t own = GYRE_LOOP_BIT(turn.loop);
    return (gyre_effects){turn.shared ? own : 0, turn.visible ? own : 0,
                          turn.loop < 64 ? turn.reached : UINT64_MAX}; /* Bits repeat from there. */
}

/* The option to take after the present one, or the count. */
static uint32_t next_option(const gyre_decision *decision, bool with_put_off) {
    if (!decision->put_off) return first_awake(decision->asleep, decision->pick + 1);
    uint64_t done = decision->asleep | (uint64_t)1 << decision->pick;
    uint32_t next = first_awake(done | decision->put_off, 0);
    return next < decision->count || !with_put_off ? next : first_awake(done, 0);
}

static void add_decision(gyre_path *path, const gyre_choice *choice) {
    gyre_decision decision = {(uint32_t)choice->count, 0, choice->options[0].name,
                              choice->kind == GYRE_CHOICE_LATENESS};
    if (decision.of_lateness && path->keeps_clock_on_time) decision.asleep = ~(uint64_t)1;
    if (path->guide) decision.pick = (uint32_t)path->guide->choose(path->guide, choice);
    if (path->uses_sleep_sets && choice->kind == GYRE_CHOICE_TASK) {
        for (size_t i = 0; i < GYRE_MIN(choice->count, 64); i++)
            decision.asleep |= (uint64_t)gyre_sleep_has(&path->sleep, choice->options[i].name) << i;
        /* If all are asleep, any will do: the end of its turn abandons the schedule. */
        uint32_t first = first_awake(decision.asleep, 0);
        decision.pick = first < decision.count ? first : 0;
        if (spans_loops(choice)) {
            GYRE_PUSH(memory, &decision.tried, (gyre_footprint){0});
            put_off_other_loops(&decision, choice);
        }
    }
    GYRE_PUSH(memory, &path->decisions, decision);
}

bool gyre_path_expects(const gyre_path *path, const gyre_choice *choice) {
    if (path->cursor == path->decisions.count) return true;
    const gyre_decision *decision = &path->decisions.items[path->cursor];
    return decision->count == choice->count && decision->usual_name == choice->options[0].name;
}

size_t gyre_path_choose(gyre_path *path, const gyre_choice *choice) {
    if (path->cursor == path->decisions.count) add_decision(path, choice);
    gyre_decision *decision = &path->decisions.items[path->cursor];
    if (!gyre_path_expects(path, choice)) {
        fputs("gyre: internal error: a schedule did not repeat, so no verdict is safe\n", stderr);
        abort();
    }
    record(path, decision, choice);
    path->cursor++;
    if (decision->tried.count) path->turn_decision = path->cursor;
    return decision->pick;
}

void gyre_path_see_effects(gyre_path *path, gyre_effects effects) {
    if (path->cursor) add_effects(&path->decisions.items[path->cursor - 1].effects, effects);
}

bool gyre_path_end_turn(gyre_path *path, gyre_footprint turn) {
    bool repeats = gyre_sleep_has(&path->sleep, turn.name);
    gyre_path_see_effects(path, gyre_effects_of(turn));
    if (!path->turn_decision) {
        gyre_sleep_pass(&path->sleep, turn, NULL, 0);
        return !repeats;
    }
    gyre_decision *decision = &path->decisions.items[path->turn_decision - 1];
    path->turn_decision = 0;
    /* Choices within the turn may change what it does, and all of that counts. */
    gyre_footprint *known = GYRE_LAST(&decision->tried);
    *known =
        (gyre_footprint){turn.name, turn.loop, known->shared || turn.shared,
                         known->visible || turn.visible, .held_others_up = turn.held_others_up};
    gyre_sleep_pass(&path->sleep, turn, decision->tried.items, decision->tried.count - 1);
    return !repeats;
}

bool gyre_path_advance(gyre_path *path) {
    for (; path->decisions.count; path->decisions.count--) {
        gyre_decision *last = GYRE_LAST(&path->decisions);
        uint32_t next = next_option(last, last->put_off && others_may_matter(last));
        if (next < last->count && (last->pick || last->deviations < path->most_deviations)) {
            if (last->put_off) last->asleep |= (uint64_t)1 << last->pick;
            last->pick = next;
            path->in_branch &= path->decisions.count > path->branch_depth;
            if (last->tried.count) GYRE_PUSH(memory, &last->tried, (gyre_footprint){0});
            return true;
        }
        if (path->decisions.count > 1) add_effects(&last[-1].effects, last->effects);

        GYRE_VECTOR_FREE(memory, &last->tried);
    }
    return false;
}

uint32_t gyre_path_deviations(const gyre_path *path) {
    return last_of(path, path->cursor)->deviations;
}

gyre_rank gyre_path_rank(const gyre_path *path) {
    const gyre_decision *last = last_of(path, path->cursor);
    return (gyre_rank){last->deviations, last->position, last->hash, last->has_late_reading};
}

double gyre_path_width(const gyre_path *path) {
    return last_of(path, path->cursor)->width;
}

double gyre_path_position(const gyre_path *path) {
    if (!path->decisions.count) return 0;
    const gyre_decision *last = GYRE_LAST(&path->decisions);
    return last_of(path, path->decisions.count - 1)->position + last->pick * last->width;
}

bool gyre_path_owns(gyre_path *path, bool must_branch_here) {
    if (!path->claim || path->cursor < path->decisions.count) return true;
    if (!path->in_branch) {
        const gyre_decision *last = last_of(path, path->cursor);
        /* With few deviations allowed, the usual schedule's branch would hold nearly all. */
        bool is_small =
            path->most_deviations == UINT32_MAX ? last->width * BRANCHES < 1 : last->deviations > 0;
        if (!is_small && !must_branch_here) return true;
        path->in_branch = true;
        path->branch_depth = path->cursor;
        path->branch_is_foreign = !path->claim(path, path->branches++);
    }
    return !path->branch_is_foreign;
}

void gyre_path_truncate(gyre_path *path, size_t count) {
    for (; path->decisions.count > count; path->decisions.count--)
        GYRE_VECTOR_FREE(memory, &GYRE_LAST(&path->decisions)->tried);
}

void gyre_path_disown_branch(gyre_path *path) {
    if (!path->in_branch) return;
    path->branch_is_foreign = true;
    gyre_path_truncate(path, path->branch_depth);
}

bool gyre_path_may_return(const gyre_path *path) {

    if (gyre_path_deviations(path) >= path->most_deviations) return false;
    if (path->cursor == path->decisions.count) return true;
    const gyre_decision *next = &path->decisions.items[path->cursor];
    return next_option(next, true) < next->count;
}

gyre_schedule gyre_path_schedule(const gyre_path *path, gyre_bounds bounds) {
    return gyre_path_schedule_in(memory, path, bounds);
}

gyre_schedule gyre_path_schedule_in(gyre_allocator *allocator, const gyre_path *path,
                                    gyre_bounds bounds) {
    size_t count = 0;
    const gyre_decision *last = last_of(path, path->cursor);
    for (const gyre_decision *at = last; at->deviations; at = last_of(path, at->before_swap))
        count++;
    gyre_swap *swaps = gyre_allocate(allocator, count * sizeof *swaps);
    if (!swaps) return (gyre_schedule){0};
    for (size_t i = count; i--; last = last_of(path, last->before_swap)) swaps[i] = last->swap;
    return (gyre_schedule){bounds, swaps, count};
}
