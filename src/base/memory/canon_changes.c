/* Finds the blocks of the base that have changed, and adds what is different in them. */
#include "base/memory/canon_walk.h"

#include <stdlib.h>

/* No system's pages are smaller. */
enum { PAGE = 4096, STRETCH = 128, WORD = sizeof(uint64_t), COST_OF_A_PAGE = 4 };

static gyre_allocator *const memory = &gyre_malloc_or_exit;

GYRE_INLINE uint64_t word_at(const void *bytes, size_t offset) {
    return *(const uint64_t *)((const char *)bytes + offset);
}

GYRE_INLINE uint64_t change_at(const gyre_canon *canon, size_t offset) {
    return (word_at(canon->arena, offset) ^ word_at(canon->base, offset)) &
           ~word_at(canon->ignored, offset);
}

typedef uint64_t lanes __attribute__((vector_size(32), may_alias));

#if defined __x86_64__ && !defined __SANITIZE_ADDRESS__
#define FOR_WIDE_REGISTERS __attribute__((target_clones("avx2", "default")))
#else
#define FOR_WIDE_REGISTERS
#endif

/* The first word from `at` on that has changed, or `end`. */
FOR_WIDE_REGISTERS static size_t next_change(const gyre_canon *canon, size_t at, size_t end) {
    for (size_t from = at / STRETCH * STRETCH; from < end; from += STRETCH) {
        const lanes *now = (lanes *)(canon->arena + from), *base = (lanes *)(canon->base + from);
        lanes a = now[0] ^ base[0], b = now[1] ^ base[1], c = now[2] ^ base[2],
              d = now[3] ^ base[3];
        lanes changes = a | b | c | d;
        if (!(changes[0] | changes[1] | changes[2] | changes[3])) continue;
        const lanes *ignored = (lanes *)(canon->ignored + from);
        changes = (a & ~ignored[0]) | (b & ~ignored[1]) | (c & ~ignored[2]) | (d & ~ignored[3]);
        uint64_t any = changes[0] | changes[1] | changes[2] | changes[3];
        for (size_t word = GYRE_MAX(at, from); any && word < GYRE_MIN(from + STRETCH, end);
             word += WORD)
            if (change_at(canon, word)) return word;
    }
    return end;
}

static size_t end_of_page(const gyre_canon *canon, size_t page) {
    return GYRE_MIN((page + 1) * PAGE, canon->old_size);
}

/* A page that is cold cannot change, but it may have before it cooled. */
static void list_pages(gyre_canon *canon) {
    uint64_t heatings = gyre_snapshots_heatings(canon->snapshots);
    if (heatings == canon->heatings && canon->pages.count) return;
    canon_units listed = canon->pages;
    canon->pages = (canon_units){0};
    for (size_t page = 0, next = 0; page * PAGE < canon->old_size; page++) {
        bool was_listed = next < listed.count && listed.items[next] == page;
        size_t end = end_of_page(canon, page);
        next += was_listed;
        if (gyre_snapshots_may_have_changed(canon->snapshots, page * PAGE, canon->heatings) ||
            (was_listed && next_change(canon, page * PAGE, end) < end))
            GYRE_PUSH(memory, &canon->pages, (uint32_t)page);
    }
    GYRE_VECTOR_FREE(memory, &listed);
    canon->heatings = heatings;
}

static void note_change(gyre_canon *canon, uint32_t unit) {
    if (canon_is_free(canon, unit)) return;
    if (canon->notes[unit].owner) unit = canon->notes[unit].owner;
    canon_note *note = canon_note_for_now(canon, unit);
    if (!(note->flags & CANON_FIXED) || note->marks & CANON_CLAIMED || note->seen == canon->epoch ||
        canon_is_free(canon, unit))
        return;
    note->seen = canon->epoch;
    GYRE_PUSH(memory, &canon->changed, (uint64_t)note->number << 32 | unit);
}

static bool dangles(const gyre_canon *canon, uint64_t word) {
    return canon_holds(canon, (void *)word) &&
           canon_is_free(canon, canon_unit_around(canon, (void *)word));
}

static void add_changed_words(gyre_canon *canon, uint32_t unit) {
    const canon_note *note = &canon->notes[unit];
    size_t start = (size_t)unit * GYRE_HEAP_UNIT;
    size_t end = start + gyre_block_size(canon_block(canon, unit));
    canon->cost += (end - start) / STRETCH / 8;
    for (size_t at = start; (at = next_change(canon, at, end)) < end; at += WORD) {
        uint64_t masked = note->marks & CANON_MASKED ? word_at(canon->masked, at) : 0;
        uint64_t word = word_at(canon->arena, at) & ~(masked | word_at(canon->ignored, at));
        bool may_point = note->kind != CANON_BYTES && canon_holds(canon, (void *)word);
        if (!(change_at(canon, at) & ~masked) ||
            (may_point && dangles(canon, word) && dangles(canon, word_at(canon->base, at))))
            continue;
        canon_add(canon, AS_PLACE, (uint64_t)note->number * GYRE_HEAP_UNIT + at - start);
        if (note->kind == CANON_BYTES)
            canon_add(canon, AS_NUMBER, word);
        else if (!may_point || at + WORD == end ||
                 !canon->reader->add_tagged(canon->reader, word, word_at(canon->arena, at + WORD)))
            gyre_canon_add_word(canon, word);
    }
}

static int compare_changes(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void gyre_canon_add_changes(gyre_canon *canon) {
    list_pages(canon);
    canon->changed.count = 0;
    size_t at = FIRST_BLOCK;
    GYRE_EACH (const uint32_t, page, &canon->pages) {
        size_t end = end_of_page(canon, *page);
        for (at = GYRE_MAX(at, (size_t)*page * PAGE); at < end;) {
            if ((at = next_change(canon, at, end)) == end) break;
            uint32_t unit = canon->starts[(at + WORD) / GYRE_HEAP_UNIT];
            note_change(canon, unit);
            at = (size_t)unit * GYRE_HEAP_UNIT + gyre_block_size(canon_block(canon, unit));
        }
    }
    canon->cost += canon->pages.count * COST_OF_A_PAGE + canon->changed.count;
    if (canon->changed.count > 1)
        qsort(canon->changed.items, canon->changed.count, sizeof(uint64_t), compare_changes);
    GYRE_EACH (const uint64_t, change, &canon->changed) {
        uint32_t unit = (uint32_t)*change;
        const canon_note *note = &canon->notes[unit];
        if (note->owner == unit)
            canon->reader->add_changed(canon->reader, canon_block(canon, unit), note->kind);
        else
            add_changed_words(canon, unit);
    }
    canon_add(canon, AS_BLOCK, 0);
}
