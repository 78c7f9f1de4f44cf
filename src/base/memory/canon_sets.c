/* Things whose order is no part of the state, as with the requests that are under way.
 *
 * Each is first read alone, and they are sorted by what that gives. Any order would be sound. If no
 * two share a new block, as is usual, those digests say all that there is to say. */
#include "base/memory/canon_walk.h"

#include <stdlib.h>

enum { MOST_BLOCKS_TRIED = 96 };

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static int compare_trials(const void *left, const void *right) {
    const canon_trial *a = left, *b = right;
    if (a->core.a != b->core.a) return a->core.a < b->core.a ? -1 : 1;
    if (a->slots.a != b->slots.a) return a->slots.a < b->slots.a ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

static void try_alone(gyre_canon *canon, const void *item, gyre_describe_item *describe) {
    gyre_fingerprint *print = &canon->describer.print;
    uint32_t numbers = canon->numbers;
    print->core = print->facets[GYRE_FACET_SLOTS] = (gyre_digest){0};
    canon->stamp = ++canon->last_stamp;
    describe(&canon->describer, item);
    gyre_canon_drain(canon, canon->is_survey ? SIZE_MAX : MOST_BLOCKS_TRIED);
    canon->trials_fall_short |= canon->queue_done < canon->queue.count;
    canon->queue.count = canon->queue_done = 0;
    canon->numbers = numbers;
    canon->stamp = canon->epoch;
    GYRE_PUSH(memory, &canon->trials,
              (canon_trial){print->core, print->facets[GYRE_FACET_SLOTS], item, canon->trials.count,
                            canon->reached.count});
}

/* What only one of several equal items reaches is not to be known by its place. They can then take
 * each other's parts, and it no longer matters which of them has done what. */
static void let_twins_move(gyre_canon *canon) {
    size_t from = 0;
    GYRE_EACH (const canon_trial, trial, &canon->trials) {
        size_t equals = 0;
        GYRE_EACH (const canon_trial, other, &canon->trials)
            equals += other->core.a == trial->core.a;
        for (; from < trial->reached; from++) {
            canon_note *note = &canon->notes[canon->reached.items[from]];
            if (equals > 1 && !(note->flags & CANON_SHARED)) note->flags |= CANON_MOVES;
        }
    }
}

void gyre_canon_add_set(gyre_describer *describer, const void **items, size_t count,
                        gyre_describe_item *describe) {
    gyre_canon *canon = (gyre_canon *)describer;
    gyre_canon_settle(canon);
    canon_add(canon, AS_NUMBER, count);
    if (count < 2) {
        if (count) describe(describer, items[0]);
        return;
    }
    gyre_digest *slots = &describer->print.facets[GYRE_FACET_SLOTS];
    gyre_digest core_before = describer->print.core, slots_before = *slots;
    size_t tallies = canon->tallies.count;
    canon->trials.count = canon->queue.count = canon->queue_done = 0;
    canon->trials_fall_short = false;
    for (size_t i = 0; i < count; i++) try_alone(canon, items[i], describe);
    if (canon->is_survey) {
        let_twins_move(canon);
        return;
    }
    qsort(canon->trials.items, count, sizeof *canon->trials.items, compare_trials);
    describer->print.core = core_before;
    *slots = slots_before;
    canon_add(canon, AS_NUMBER, canon->trials_fall_short);
    for (size_t i = 0; i < count; i++) items[i] = canon->trials.items[i].item;
    if (!canon->trials_fall_short) {
        GYRE_EACH (const canon_trial, trial, &canon->trials) {
            gyre_digest_join(&describer->print.core, trial->core);
            gyre_digest_join(slots, trial->slots);
        }
        return;
    }
    canon->tallies.count = tallies;
    for (size_t i = 0; i < count; i++) describe(describer, items[i]);
}
