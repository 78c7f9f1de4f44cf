/* The places where cutting a chunk is likeliest to break a program that reads it. */
#include "web/loading/exchange.h"

#include <string.h>

typedef struct {
    const char *bytes;
    size_t length;
    uint64_t *cuts;
    size_t count;
} list;

static bool is_delimiter(char byte) {
    return byte == '\r' || byte == '\n';
}

static gyre_cut_kind kind_at(const list *self, size_t at) {
    if ((self->bytes[at] & 0xc0) == 0x80) return GYRE_CUT_INSIDE_CHARACTER;
    if (!is_delimiter(self->bytes[at - 1])) return GYRE_CUT_INSIDE_LINE;
    return is_delimiter(self->bytes[at]) ? GYRE_CUT_BETWEEN_DELIMITERS : GYRE_CUT_AFTER_LINE;
}

static void add(list *self, size_t at) {
    if (!at || at >= self->length) return;
    uint64_t cut = GYRE_CUT(kind_at(self, at), at);
    for (size_t i = 0; i < self->count; i++)
        if (self->cuts[i] == cut) return;
    self->cuts[self->count++] = cut;
}

static void add_first(list *self, gyre_cut_kind kind) {
    size_t at = 1;
    while (at < self->length && kind_at(self, at) != kind) at++;
    add(self, at);
}

static void add_between(list *self, const char *pair) {
    const char *found = memmem(self->bytes, self->length, pair, 2);
    if (found) add(self, (size_t)(found - self->bytes) + 1);
}

/* The start of the character that is halfway. */
static size_t middle(const list *self, size_t start, size_t end) {
    size_t at = (start + end) / 2;
    while (at > start && kind_at(self, at) == GYRE_CUT_INSIDE_CHARACTER) at--;
    return at;
}

size_t gyre_list_cuts(const char *bytes, size_t length, bool every, uint64_t cuts[GYRE_MOST_CUTS]) {
    list self = {bytes, length, cuts};
    for (size_t at = 1; every && at < length; at++) add(&self, at);
    if (every) return self.count;
    size_t first = 0, last_end = length;
    while (first < length && is_delimiter(bytes[first])) first++;
    while (last_end > first && is_delimiter(bytes[last_end - 1])) last_end--;
    size_t first_end = first, last = last_end;
    while (first_end < length && !is_delimiter(bytes[first_end])) first_end++;
    while (last > first && !is_delimiter(bytes[last - 1])) last--;
    size_t inside = middle(&self, first, first_end);
    add(&self, inside);
    add_first(&self, GYRE_CUT_INSIDE_CHARACTER);
    add_between(&self, "\r\n");
    add_between(&self, "\n\n");
    add_between(&self, "\n\r");
    add_first(&self, GYRE_CUT_AFTER_LINE);
    add(&self, first_end);
    add(&self, middle(&self, last, last_end));
    add(&self, 1); /* Inside a prefix, or a length. */
    if (inside && inside + 1 < first_end)
        cuts[self.count++] = GYRE_CUT(GYRE_CUT_LINE_IN_THREE, inside);
    return self.count;
}
