#include "js/repairs/galloping.h"

#include "base/base.h"

#include <string.h>

/* What is left of a run. */
typedef struct {
    char *items;
    size_t count;
    bool is_second;
    size_t reserve; /* The copied run's far item is known to end the merge. */
    size_t wins;
} side;

static bool follows(const gyre_sorter *self, const side *run, ptrdiff_t index, const char *rival) {
    const char *item = run->items + index * self->size;
    return run->is_second ? !gyre_goes_before(self, item, rival)
                          : gyre_goes_before(self, rival, item);
}

/* How many items of the run go before `rival`. It searches in growing strides from one end. */
static size_t gallop(const gyre_sorter *self, const side *run, const char *rival, bool from_end) {
    ptrdiff_t count = (ptrdiff_t)run->count, start = from_end ? count - 1 : 0, near = 0, far = 1;
    bool goes_down = follows(self, run, start, rival);
    ptrdiff_t most = goes_down ? start + 1 : count - start;
    while (far < most &&
           follows(self, run, goes_down ? start - far : start + far, rival) == goes_down) {
        near = far;
        far = GYRE_MIN(2 * far + 1, most);
    }
    ptrdiff_t low = start + 1 + (goes_down ? -far : near), high = start + (goes_down ? -near : far);
    while (low < high) {
        ptrdiff_t middle = (low + high) / 2;
        if (follows(self, run, middle, rival))
            high = middle;
        else
            low = middle + 1;
    }
    return (size_t)high;
}

/* The shorter run is copied away, and the merge starts from the end that it leaves free. */
typedef struct {
    gyre_sorter *sorter;
    side first, second;
    bool is_backward;
    char *out;
} merge;

static const char *next_of(const merge *self, const side *run) {
    return run->items + (self->is_backward ? (run->count - 1) * self->sorter->size : 0);
}

/* Returns whether the run has more to compare. */
static bool take(merge *self, side *run, size_t count) {
    size_t bytes = count * self->sorter->size;
    run->count -= count;
    if (self->is_backward) {
        memmove(self->out -= bytes, run->items + run->count * self->sorter->size, bytes);
    } else {
        memmove(self->out, run->items, bytes);
        self->out += bytes;
        run->items += bytes;
    }
    return run->count > run->reserve;
}

/* These three return false once a run is spent. */
static bool take_singly(merge *self) {
    side *first = &self->first, *second = &self->second;
    for (first->wins = second->wins = 0; first->wins + second->wins < self->sorter->patience;) {
        bool second_wins = gyre_goes_before(self->sorter, next_of(self, second),
                                            next_of(self, first)) != self->is_backward;
        side *winner = second_wins ? second : first, *loser = second_wins ? first : second;
        winner->wins++;
        loser->wins = 0;
        if (!take(self, winner, 1)) return false;
    }
    return true;
}

static bool take_stretch(merge *self, side *run, side *other) {
    size_t before = gallop(self->sorter, run, next_of(self, other), self->is_backward);
    run->wins = self->is_backward ? run->count - before : before;
    return take(self, run, run->wins) && take(self, other, 1);
}

static bool take_galloping(merge *self) {
    size_t *patience = &self->sorter->patience;
    ++*patience;
    do {
        *patience -= *patience > 1;
        if (!take_stretch(self, &self->first, &self->second) ||
            !take_stretch(self, &self->second, &self->first))
            return false;
    } while (GYRE_MAX(self->first.wins, self->second.wins) >= GYRE_FIRST_PATIENCE);
    ++*patience;
    return true;
}

void gyre_merge_runs(gyre_sorter *self, char *items, size_t first_count, size_t second_count) {
    size_t size = self->size;
    side first = {items, first_count}, second = {items + first_count * size, second_count, true};
    size_t placed = gallop(self, &first, second.items, false);
    first.items += placed * size;
    if (!(first.count -= placed)) return;
    if (!(second.count = gallop(self, &second, second.items - size, true))) return;

    bool is_backward = first.count > second.count;
    merge job = {self, first, second, is_backward,
                 is_backward ? second.items + second.count * size : first.items};
    side *copied = is_backward ? &job.second : &job.first;
    side *other = is_backward ? &job.first : &job.second;
    copied->items = memcpy(self->spare, copied->items, copied->count * size);
    copied->reserve = 1;
    bool goes_on = take(&job, other, 1) && copied->count > 1;
    while (goes_on) goes_on = take_singly(&job) && take_galloping(&job);
    take(&job, other, other->count);
    take(&job, copied, copied->count);
}
