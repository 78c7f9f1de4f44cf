/* Takes a fingerprint: numbers the new blocks as they are reached, and reads them. */
#include "base/memory/canon_walk.h"
#include "base/memory/own_memory.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

gyre_describer *gyre_canon_describer(gyre_canon *canon) {
    return &canon->describer;
}

static void start_stamps_again(gyre_canon *canon) {
    for (size_t unit = 0; unit < canon->capacity / GYRE_HEAP_UNIT; unit++)
        if (canon->notes[unit].seen | canon->notes[unit].told)
            canon->notes[unit].seen = canon->notes[unit].told = 0;
    canon->last_stamp = 0;
}

bool gyre_canon_begin(gyre_canon *canon) {
    if (gyre_arena_extent((gyre_heap *)canon->arena) >= canon->capacity) return false;
    gyre_canon_index(canon);
    if (canon->last_stamp > UINT32_MAX / 2) start_stamps_again(canon);
    GYRE_EACH (canon_mask, mask, &canon->masks)
        memset(canon->masked + canon_offset(canon, mask->field), 0, mask->size);
    canon->epoch = canon->stamp = ++canon->last_stamp;
    canon->numbers = 0;
    canon->queue.count = canon->tallies.count = canon->masks.count = 0;
    canon->queue_done = canon->cost = 0;
    canon->has_added_changes = false;
    canon->describer.print = (gyre_fingerprint){canon->identity};
    return true;
}

void gyre_canon_claim(gyre_canon *canon, const void *block) {
    if (canon_holds(canon, block))
        canon_note_for_now(canon, canon_unit_around(canon, block))->marks |= CANON_CLAIMED;
}

void gyre_canon_set_aside(gyre_canon *canon, const void *field, size_t size, gyre_facet facet) {
    if (!canon_holds(canon, field)) return;
    canon_note_for_now(canon, canon_unit_around(canon, field))->marks |=
        CANON_MASKED | (facet == GYRE_FACET_COUNT ? 0 : CANON_NEEDS_NUMBER);
    memset(canon->masked + canon_offset(canon, field), 0xff, size);
    GYRE_PUSH(memory, &canon->masks, (canon_mask){field, (uint32_t)size, facet});
}

void gyre_canon_leave_out(gyre_canon *canon, const void *field, size_t size) {
    gyre_canon_set_aside(canon, field, size, GYRE_FACET_COUNT);
}

void gyre_canon_leave_out_for_good(gyre_canon *canon, const void *field, size_t size) {
    if (canon->is_survey && canon_holds(canon, field)) gyre_canon_ignore(canon, field, size);
    gyre_canon_leave_out(canon, field, size);
}

void gyre_canon_reach(gyre_canon *canon, uint32_t unit) {
    canon_note *note = canon_note_for_now(canon, unit);
    if (canon->stamp != canon->epoch) {
        bool is_shared = note->seen > canon->epoch;
        canon->trials_fall_short |= is_shared || note->marks & CANON_NEEDS_NUMBER;
        if (canon->is_survey && is_shared) note->flags |= CANON_SHARED;
        if (canon->is_survey) GYRE_PUSH(memory, &canon->reached, unit);
    }
    note->seen = canon->stamp;
    note->number = ++canon->numbers;
    if (unit && !(note->marks & CANON_CLAIMED)) GYRE_PUSH(memory, &canon->queue, unit);
}

GYRE_INLINE void add_word(gyre_canon *canon, uint64_t at, uint64_t word) {
    if (!canon_holds(canon, (void *)word)) {
        canon_add(canon, at | AS_NUMBER, word);
        uint64_t process = gyre_may_be_address(word) ? gyre_own_memory_holds(word) : 0;
        if (process) canon_add(canon, AS_PLACE, process);
        return;
    }
    uint32_t unit = canon_unit_around(canon, (void *)word);
    if (!(canon->notes[unit].flags & CANON_FIXED) && canon_is_free(canon, unit))
        canon_add(canon, at | AS_DANGLING, 0);
    else
        canon_add_unit(canon, at, unit, word - (uintptr_t)canon_block(canon, unit));
}

void gyre_canon_add_word(gyre_canon *canon, uint64_t word) {
    add_word(canon, 0, word);
}

/* `masks` may be NULL. A pointer is often followed by a small number, which then shares its step.
 */
GYRE_INLINE void add_words(gyre_canon *canon, const uint64_t *words, const uint64_t *masks,
                           size_t count) {
    for (size_t at = 0; at < count; at++) {
        uint64_t word = masks ? words[at] & ~masks[at] : words[at], place = CANON_AT(at + 1);
        if (!word) continue;
        uint64_t next = at + 1 == count ? 0
                        : masks         ? words[at + 1] & ~masks[at + 1]
                                        : words[at + 1];
        if (next && next == (uint64_t)(int8_t)next && canon_holds(canon, (void *)word)) {
            place |= (uint64_t)(uint8_t)next << 56;
            at++;
            if (next != UINT64_MAX && canon->reader->add_tagged(canon->reader, word, next)) {
                canon_add(canon, place | AS_PLACE, 0);
                continue;
            }
        }
        add_word(canon, place, word);
    }
}

void gyre_canon_add_words(gyre_canon *canon, const void *words, size_t size) {
    add_words(canon, words, NULL, size / sizeof(uint64_t));
}

void gyre_canon_add_unknown(gyre_canon *canon, const void *block, size_t from) {
    const char *start = (const char *)block + from;
    size_t size = gyre_block_size(block) - from;
    if (canon->notes[canon_unit(canon, block)].marks & CANON_MASKED)
        add_words(canon, (const uint64_t *)start,
                  (const uint64_t *)(canon->masked + canon_offset(canon, start)),
                  size / sizeof(uint64_t));
    else
        gyre_canon_add_words(canon, start, size);
    canon->cost += size / 128;
}

void gyre_canon_drain(gyre_canon *canon, size_t most) {
    for (; most && canon->queue_done < canon->queue.count; most--) {
        uint32_t unit = canon->queue.items[canon->queue_done++];
        const char *block = canon_block(canon, unit);
        unsigned kind = canon->notes[unit].kind;
        canon->cost++;
        if (kind >= CANON_READERS_KINDS) {
            canon->reader->add_block(canon->reader, block, kind);
            continue;
        }
        canon_add(canon, AS_BLOCK, (uint64_t)kind << 32 | gyre_block_stamp(block));
        if (kind == CANON_UNKNOWN) {
            gyre_canon_add_unknown(canon, block, 0);
        } else if (!canon->is_survey) {
            gyre_digest_add_bytes(&canon->describer.print.core, block, gyre_block_size(block));
            canon->cost += gyre_block_size(block) / 128;
        }
    }
}

void gyre_canon_settle(gyre_canon *canon) {
    do gyre_canon_drain(canon, SIZE_MAX);
    while (canon->reader->add_put_off(canon->reader));
}

void gyre_canon_add_root(gyre_canon *canon, const void *block) {
    if (!canon->is_survey && !canon->has_added_changes) gyre_canon_add_changes(canon);
    canon->has_added_changes = true;
    gyre_canon_add_word(canon, (uintptr_t)block);
}

/* The fields come in no fixed order, so their digests are summed. */
static void add_to_facet(gyre_canon *canon, const canon_mask *mask) {
    uint32_t unit = canon_unit_around(canon, mask->field);
    const canon_note *note = &canon->notes[unit];
    bool is_fixed = note->flags & CANON_FIXED;
    if (!is_fixed && note->seen != canon->epoch) return;
    gyre_digest own = {0}, *facet = &canon->describer.print.facets[mask->facet];
    size_t within = (size_t)((const char *)mask->field - canon_block(canon, unit));
    gyre_digest_add_as(&own, is_fixed, (uint64_t)note->number << 32 | within);
    gyre_digest_add_bytes(&own, mask->field, mask->size);
    *facet = (gyre_digest){facet->a + own.a, facet->b + own.b};
}

size_t gyre_canon_finish(gyre_canon *canon) {
    gyre_canon_settle(canon);
    GYRE_EACH (canon_mask, mask, &canon->masks)
        if (mask->facet != GYRE_FACET_COUNT) add_to_facet(canon, mask);
    if (canon->is_survey) gyre_canon_end_survey(canon);
    return canon->cost + canon->masks.count;
}
