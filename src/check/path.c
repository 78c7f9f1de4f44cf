#include "check/path.h"

#include <stdio.h>
#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

void gyre_path_free(gyre_path *path) {
    GYRE_VECTOR_FREE(memory, &path->decisions);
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

size_t gyre_path_choose(gyre_path *path, const gyre_choice *choice) {
    uint64_t usual_name = choice->options[0].name;
    if (path->cursor == path->decisions.count)
        GYRE_PUSH(memory, &path->decisions,
                  (gyre_decision){(uint32_t)choice->count, 0, usual_name});
    gyre_decision *decision = &path->decisions.items[path->cursor];
    if (decision->count != choice->count || decision->usual_name != usual_name) {
        fputs("gyre: internal error: a schedule did not repeat, so no verdict is safe\n", stderr);
        abort();
    }
    record(path, decision, choice);
    path->cursor++;
    return decision->pick;
}

bool gyre_path_advance(gyre_path *path) {
    for (path->decisions.count = path->cursor; path->decisions.count; path->decisions.count--) {
        gyre_decision *last = GYRE_LAST(&path->decisions);
        if (last->pick + 1 == last->count) continue;
        if (last->pick || last->deviations < path->most_deviations) {
            last->pick++;
            return true;
        }
        path->was_pruned = true;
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
    return next->pick + 1 < next->count;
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
