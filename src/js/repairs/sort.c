/* A comparison such as `a > b ? 1 : -1` contradicts itself on ties, so the result shows the method.
 * Below 64 items this makes the same comparisons as V8. Longer lists are merged from such pieces.
 */
#include "js/repairs/repairs.h"

enum { SHORTEST_MERGE = 64, LARGEST_ITEM = 64 };

typedef struct {
    size_t size;
    int (*compare)(const void *a, const void *b, void *context);
    void *context;
    char *spare; /* Room for half of the items, or NULL. */
} sorter;

static bool goes_before(const sorter *self, const char *later, const char *earlier) {
    return self->compare(later, earlier, self->context) < 0;
}

static void move_back(const sorter *self, char *item, char *place) {
    char held[LARGEST_ITEM];
    memcpy(held, item, self->size);
    memmove(place + self->size, place, item - place);
    memcpy(place, held, self->size);
}

/* Puts in order the first items, for as long as they only rise or only fall. Returns their count.
 */
static size_t take_run(const sorter *self, char *items, size_t count) {
    size_t size = self->size, length = 2;
    bool falls = goes_before(self, items + size, items);
    while (length < count &&
           goes_before(self, items + length * size, items + (length - 1) * size) == falls)
        length++;
    for (size_t i = 1; falls && i < length; i++) move_back(self, items + i * size, items);
    return length;
}

static void sort_by_insertion(const sorter *self, char *items, size_t count) {
    for (size_t next = take_run(self, items, count); next < count; next++) {
        size_t low = 0, high = next;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (goes_before(self, items + next * self->size, items + middle * self->size))
                high = middle;
            else
                low = middle + 1;
        }
        move_back(self, items + next * self->size, items + low * self->size);
    }
}

static void sort(const sorter *self, char *items, size_t count) {
    size_t size = self->size, half = count / 2;
    if (count < SHORTEST_MERGE || !self->spare) {
        sort_by_insertion(self, items, count);
        return;
    }
    char *right = items + half * size, *end = items + count * size;
    sort(self, items, half);
    sort(self, right, count - half);
    if (!goes_before(self, right, right - size)) return;
    char *left = memcpy(self->spare, items, half * size), *left_end = left + half * size;
    for (; left < left_end; items += size) {
        char **taken = right < end && goes_before(self, right, left) ? &right : &left;
        memcpy(items, *taken, size);
        *taken += size;
    }
}

/* This takes the place of the engine's definition, which is a quicksort. */
void rqsort(void *items, size_t count, size_t size,
            int (*compare)(const void *a, const void *b, void *context), void *context) {
    JSContext *ctx = count >= SHORTEST_MERGE ? gyre_js_running_realm : NULL;
    sorter self = {size, compare, context, ctx ? js_malloc(ctx, count / 2 * size) : NULL};
    if (count > 1) sort(&self, items, count);
    if (ctx) js_free(ctx, self.spare);
}
