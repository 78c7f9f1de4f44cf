/* A comparison such as `a > b ? 1 : -1` contradicts itself on ties, so the result shows the method.
 * This makes V8's comparisons in V8's order: Timsort in Node, and Powersort in Chromium. They
 * differ only in where they cut a list into runs and in which runs they merge first. */
#include "js/repairs/galloping.h"
#include "js/repairs/repairs.h"

enum { SHORTEST_MERGE = 64, LARGEST_ITEM = 64, MOST_RUNS = 96 };
/* A shorter list is not searched for a run. */
enum { SHORTEST_SEARCH_IN_TIMSORT = 8, SHORTEST_SEARCH_IN_POWERSORT = 16 };

static void move_back(const gyre_sorter *self, char *item, char *place) {
    char held[LARGEST_ITEM];
    memcpy(held, item, self->size);
    memmove(place + self->size, place, item - place);
    memcpy(place, held, self->size);
}

static void reverse(const gyre_sorter *self, char *first, char *last) {
    char held[LARGEST_ITEM];
    for (; first < last; first += self->size, last -= self->size) {
        memcpy(held, first, self->size);
        memcpy(first, last, self->size);
        memcpy(last, held, self->size);
    }
}

/* Puts in order the first items, while they only rise or only fall. Returns their count. */
static size_t take_run(const gyre_sorter *self, char *items, size_t count) {
    if (count == 1) return 1;
    size_t size = self->size, length = 2;
    bool falls = gyre_goes_before(self, items + size, items);
    while (length < count &&
           gyre_goes_before(self, items + length * size, items + (length - 1) * size) == falls)
        length++;
    if (falls) reverse(self, items, items + (length - 1) * size);
    return length;
}

static void insert_rest(const gyre_sorter *self, char *items, size_t sorted, size_t count) {
    for (size_t next = sorted; next < count; next++) {
        size_t low = 0, high = next;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (gyre_goes_before(self, items + next * self->size, items + middle * self->size))
                high = middle;
            else
                low = middle + 1;
        }
        move_back(self, items + next * self->size, items + low * self->size);
    }
}

/* The runs that wait to be merged. */
typedef struct {
    gyre_sorter *sorter;
    char *items;
    size_t total, count;
    size_t starts[MOST_RUNS], lengths[MOST_RUNS];
    int powers[MOST_RUNS];
} runs;

static void merge_with_next(runs *self, size_t at) {
    gyre_merge_runs(self->sorter, self->items + self->starts[at] * self->sorter->size,
                    self->lengths[at], self->lengths[at + 1]);
    self->lengths[at] += self->lengths[at + 1];
    self->starts[at + 1] = self->starts[at + 2];
    self->lengths[at + 1] = self->lengths[at + 2];
    self->count--;
}

/* Merges the last run but one with the shorter of its neighbours. */
static void merge_shorter(runs *self) {
    size_t at = self->count - 2;
    merge_with_next(self, at && self->lengths[at - 1] < self->lengths[at + 1] ? at - 1 : at);
}

static bool outweighs_next_two(const runs *self, size_t from_end) {
    if (from_end > self->count) return true;
    const size_t *length = &self->lengths[self->count - from_end];
    return length[0] > length[1] + length[2];
}

static void settle_as_timsort(runs *self) {
    while (self->count > 1) {
        if (!outweighs_next_two(self, 3) || !outweighs_next_two(self, 4))
            merge_shorter(self);
        else if (self->lengths[self->count - 2] <= self->lengths[self->count - 1])
            merge_with_next(self, self->count - 2);
        else
            return;
    }
}

/* A boundary's power is how often the list must be halved to part the middles of its two runs. */
static void settle_as_powersort(runs *self, size_t next_length) {
    size_t last = self->count - 1, left = 2 * self->starts[last] + self->lengths[last];
    size_t right = left + self->lengths[last] + next_length;
    int power = 1;
    for (; left / self->total == right / self->total; power++) {
        left = left % self->total * 2;
        right = right % self->total * 2;
    }
    while (self->count > 1 && self->powers[self->count - 2] > power)
        merge_with_next(self, self->count - 2);
    self->powers[self->count - 1] = power;
}

static void sort_by_runs(runs *self, bool by_timsort) {
    size_t pieces = 1, carried = 0;
    while (self->total / pieces >= SHORTEST_MERGE) pieces *= 2;
    for (size_t start = 0, length; start < self->total; start += length) {
        char *first = self->items + start * self->sorter->size;
        length = take_run(self->sorter, first, self->total - start);
        carried = (by_timsort ? pieces - 1 : carried % pieces) + self->total;
        size_t least = GYRE_MIN(carried / pieces, self->total - start);
        insert_rest(self->sorter, first, length, least);
        length = GYRE_MAX(length, least);
        if (!by_timsort && self->count) settle_as_powersort(self, length);
        self->starts[self->count] = start;
        self->lengths[self->count++] = length;
        if (by_timsort) settle_as_timsort(self);
    }
    while (self->count > 1) merge_shorter(self);
}

/* For typed arrays. */
static void sort_by_halves(const gyre_sorter *self, char *items, size_t count) {
    if (count < 2) return;
    size_t size = self->size, half = count / 2;
    char *right = items + half * size, *end = items + count * size;
    sort_by_halves(self, items, half);
    sort_by_halves(self, right, count - half);
    char *left = memcpy(self->spare, items, half * size), *left_end = left + half * size;
    for (; left < left_end; items += size) {
        char **taken =
            right < end && self->compare(left, right, self->context) > 0 ? &right : &left;
        memcpy(items, *taken, size);
        *taken += size;
    }
}

/* This takes the place of the engine's definition, which is a quicksort. */
void rqsort(void *items, size_t count, size_t size, gyre_engine_comparison *compare,
            void *context) {
    JSContext *ctx = gyre_js_running_realm;
    bool by_timsort = ctx && gyre_js_manners_of(ctx)->sorts_by_timsort;
    bool is_typed = compare == js_TA_cmp_generic;
    if (compare == js_array_cmp_generic) compare = gyre_engine_compare_items;
    gyre_sorter self = {size, compare, context, .patience = GYRE_FIRST_PATIENCE};
    size_t shortest = by_timsort ? SHORTEST_SEARCH_IN_TIMSORT : SHORTEST_SEARCH_IN_POWERSORT;
    if (!ctx || (count < shortest && !is_typed)) {
        insert_rest(&self, items, 1, count);
        return;
    }
    self.spare = js_malloc(ctx, (count / 2 + 1) * size);
    if (is_typed)
        sort_by_halves(&self, items, count);
    else
        sort_by_runs(&(runs){&self, items, count}, by_timsort);
    js_free(ctx, self.spare);
}
