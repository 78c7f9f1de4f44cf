#include "check/path.h"

#include <stdio.h>
#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

void gyre_path_free(gyre_path *path) {
    GYRE_EACH (gyre_decision, decision, &path->decisions)
        GYRE_VECTOR_FREE(memory, &decision->tried);
    GYRE_VECTOR_FREE(memory, &path->decisions);
    gyre_sleep_free(&path->sleep);
}

static const gyre_decision *last_of(const gyre_path *path, size_t count) {
    static const gyre_decision none;
    return count ? &path->decisions.items[count - 1] : &none;
}

static void record(gyre_path *path, gyre_decision *decision, const gyre_choice *choice) {
    const gyre_decision *before = last_of(path, path->cursor);
    bool of_task = choice->kind == GYRE_CHOICE_TASK;
    decision->deviations = before->deviations + (decision->pick != 0);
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
static uint32_t first_awake(const gyre_decision *decision, uint32_t pick) {
    while (pick < 64 && decision->asleep >> pick & 1) pick++;
    return pick;
}

static bool spans_loops(const gyre_choice *choice) {
    const gyre_loop *first = gyre_task_describe(choice->options[0].task).loop;
    if (!gyre_loop_status_of(first)->has_siblings) return false;
    for (size_t i = 1; i < choice->count; i++)
        if (gyre_task_describe(choice->options[i].task).loop != first) return true;
    return false;
}

static void add_decision(gyre_path *path, const gyre_choice *choice) {
    gyre_decision decision = {(uint32_t)choice->count, 0, choice->options[0].name};
    if (path->uses_sleep_sets && choice->kind == GYRE_CHOICE_TASK) {
        for (size_t i = 0; i < GYRE_MIN(choice->count, 64); i++)
            decision.asleep |= (uint64_t)gyre_sleep_has(&path->sleep, choice->options[i].name) << i;
        /* If all are asleep, any will do: the end of its turn abandons the schedule. */
        decision.pick = first_awake(&decision, 0) % decision.count;
        if (spans_loops(choice)) GYRE_PUSH(memory, &decision.tried, (gyre_footprint){0});
    }
    GYRE_PUSH(memory, &path->decisions, decision);
}

size_t gyre_path_choose(gyre_path *path, const gyre_choice *choice) {
    if (path->cursor == path->decisions.count) add_decision(path, choice);
    gyre_decision *decision = &path->decisions.items[path->cursor];
    if (decision->count != choice->count || decision->usual_name != choice->options[0].name) {
        fputs("gyre: internal error: a schedule did not repeat, so no verdict is safe\n", stderr);
        abort();
    }
    record(path, decision, choice);
    path->cursor++;
    if (decision->tried.count) path->turn_decision = path->cursor;
    return decision->pick;
}

bool gyre_path_end_turn(gyre_path *path, gyre_footprint turn) {
    bool repeats = gyre_sleep_has(&path->sleep, turn.name);
    if (!path->turn_decision) {
        gyre_sleep_pass(&path->sleep, turn, NULL, 0);
        return !repeats;
    }
    gyre_decision *decision = &path->decisions.items[path->turn_decision - 1];
    path->turn_decision = 0;
    /* Choices within the turn may change what it does, and all of that counts. */
    gyre_footprint *known = GYRE_LAST(&decision->tried);
    *known = (gyre_footprint){turn.name, turn.loop, known->shared || turn.shared,
                              known->visible || turn.visible};
    gyre_sleep_pass(&path->sleep, turn, decision->tried.items, decision->tried.count - 1);
    return !repeats;
}

bool gyre_path_advance(gyre_path *path) {
    for (; path->decisions.count; path->decisions.count--) {
        gyre_decision *last = GYRE_LAST(&path->decisions);
        uint32_t next = first_awake(last, last->pick + 1);
        if (next < last->count && (last->pick || last->deviations < path->most_deviations)) {
            last->pick = next;
            if (last->tried.count) GYRE_PUSH(memory, &last->tried, (gyre_footprint){0});
            return true;
        }
        path->was_pruned |= next < last->count;
        GYRE_VECTOR_FREE(memory, &last->tried);
    }
    return false;
}

uint32_t gyre_path_deviations(const gyre_path *path) {
    return last_of(path, path->cursor)->deviations;
}

bool gyre_path_may_return(const gyre_path *path) {
    if (gyre_path_deviations(path) >= path->most_deviations) return false;
    if (path->cursor == path->decisions.count) return true;
    const gyre_decision *next = &path->decisions.items[path->cursor];
    return first_awake(next, next->pick + 1) < next->count;
}

gyre_schedule gyre_path_schedule(const gyre_path *path, gyre_bounds bounds) {
    size_t count = 0;
    const gyre_decision *last = last_of(path, path->cursor);
    for (const gyre_decision *at = last; at->deviations; at = last_of(path, at->before_swap))
        count++;
    gyre_swap *swaps = gyre_allocate(memory, count * sizeof *swaps);
    for (size_t i = count; i--; last = last_of(path, last->before_swap)) swaps[i] = last->swap;
    return (gyre_schedule){bounds, swaps, count};
}
