#include "explore/verifier.h"

#include "base/map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "GYRE_MERGING"

/* Outcomes by their hashes, sorted. */
typedef GYRE_VECTOR(uint64_t) outcome_set;

typedef struct {
    outcome_set found;
    outcome_set covered; /* With those of the twins below it, which bounds may have left freer. */
    const outcome_set *of_twin; /* Or NULL. */
} open_state;

struct gyre_verifier {
    GYRE_VECTOR(open_state) open;
    gyre_map by_key;
    GYRE_VECTOR(outcome_set *) kept;
    uint64_t verified, wrong;
};

static gyre_allocator *const memory = &gyre_malloc_or_exit;

gyre_merging_mode gyre_merging_mode_asked_for(void) {
    const char *asked = getenv(VARIABLE);
    return !asked                    ? GYRE_MERGE_AS_USUAL
           : strstr(asked, "verify") ? GYRE_MERGE_VERIFIED
           : strstr(asked, "eager")  ? GYRE_MERGE_EAGERLY
           : strstr(asked, "off")    ? GYRE_MERGE_NEVER
                                     : GYRE_MERGE_AS_USUAL;
}

gyre_verifier *gyre_verifier_new(unsigned *blind_to) {
    static const char *const names[GYRE_FACET_COUNT] = {
        "lateness",  "phase",     "clock",    "turns", "history",
        "timer-ids", "key-order", "new-keys", "slots", "rest"};
    const char *asked = getenv(VARIABLE);
    if (!asked || gyre_merging_mode_asked_for() != GYRE_MERGE_VERIFIED) return NULL;
    for (gyre_facet facet = 0; facet < GYRE_FACET_COUNT; facet++)
        if (strstr(asked, names[facet])) *blind_to |= 1U << facet;
    return gyre_allocate(memory, sizeof(gyre_verifier));
}

void gyre_verifier_finish(gyre_verifier *self) {
    if (!self) return;
    fprintf(stderr, "gyre: verified %llu merges; %llu were wrong\n",
            (unsigned long long)self->verified, (unsigned long long)self->wrong);
    GYRE_EACH (open_state, state, &self->open) {
        GYRE_VECTOR_FREE(memory, &state->found);
        GYRE_VECTOR_FREE(memory, &state->covered);
    }
    GYRE_EACH (outcome_set *, set, &self->kept) {
        GYRE_VECTOR_FREE(memory, *set);
        gyre_release(memory, *set);
    }
    GYRE_VECTOR_FREE(memory, &self->open);
    GYRE_VECTOR_FREE(memory, &self->kept);
    gyre_map_free(memory, &self->by_key);
    gyre_release(memory, self);
}

static size_t place_for(const outcome_set *set, uint64_t hash) {
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (set->items[middle] < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool includes(const outcome_set *set, uint64_t hash) {
    size_t at = place_for(set, hash);
    return at < set->count && set->items[at] == hash;
}

static void add(outcome_set *set, uint64_t hash) {
    if (includes(set, hash)) return;
    size_t at = place_for(set, hash);
    GYRE_PUSH(memory, set, hash);
    memmove(set->items + at + 1, set->items + at, (set->count - at - 1) * sizeof hash);
    set->items[at] = hash;
}

static void add_all(outcome_set *set, const outcome_set *more) {
    GYRE_EACH (const uint64_t, hash, more) add(set, *hash);
}

void gyre_verifier_see_outcome(gyre_verifier *self, uint64_t hash) {
    if (!self->open.count) return;
    add(&GYRE_LAST(&self->open)->found, hash);
    add(&GYRE_LAST(&self->open)->covered, hash);
}

void gyre_verifier_open(gyre_verifier *self, const gyre_state *merged, unsigned facets) {
    const outcome_set *of_twin =
        merged ? gyre_map_get(&self->by_key, gyre_state_key(&merged->print, facets).a) : NULL;
    GYRE_PUSH(memory, &self->open, (open_state){.of_twin = of_twin});
}

void gyre_verifier_close(gyre_verifier *self, const gyre_open_state *state, unsigned facets) {
    open_state left = self->open.items[--self->open.count];
    if (self->open.count) {
        add_all(&GYRE_LAST(&self->open)->found, &left.found);
        add_all(&GYRE_LAST(&self->open)->covered, left.of_twin ? left.of_twin : &left.covered);
    }
    if (left.of_twin) {
        bool is_wrong = false;
        GYRE_EACH (const uint64_t, hash, &left.found) is_wrong |= !includes(left.of_twin, *hash);
        self->verified++;
        self->wrong += is_wrong;
        GYRE_VECTOR_FREE(memory, &left.covered);
    } else {
        outcome_set *kept =
            memcpy(gyre_allocate(memory, sizeof *kept), &left.covered, sizeof *kept);
        GYRE_PUSH(memory, &self->kept, kept);
        gyre_map_set(memory, &self->by_key, gyre_state_key(&state->state.print, facets).a, kept);
    }
    GYRE_VECTOR_FREE(memory, &left.found);
}
