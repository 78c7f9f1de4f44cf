/* The insides of canon.h, for its own files and for the reader of the engine's blocks. */
#ifndef GYRE_BASE_MEMORY_CANON_WALK_H
#define GYRE_BASE_MEMORY_CANON_WALK_H

#include "base/memory/canon.h"
#include "base/memory/heap_blocks.h"

/* A reader's own kinds follow these. Nothing in a block of bytes is a pointer. */
enum { CANON_UNKNOWN, CANON_BYTES, CANON_READERS_KINDS };
/* What a number in the digest is. A reader's own follow these too. */
enum { AS_NUMBER, AS_OLD, AS_NEW, AS_DANGLING, AS_PLACE, AS_BLOCK, AS_READERS };

enum {
    /* These last as long as the base. */
    CANON_FIXED = 1,  /* Known by its place. Other blocks of the base are taken for new. */
    CANON_TYPED = 2,  /* Of the base, and so its kind is known for good. */
    CANON_SHARED = 4, /* The survey reached it from more than one item of the set. */
    CANON_MOVES = 8,
    CANON_FREED = 16, /* Since the base. This one follows the arena's list. */
    CANON_READERS_FLAG = 32,
    /* These hold while `told` is the epoch. */
    CANON_CLAIMED = 1,
    CANON_MASKED = 2,
    CANON_NEEDS_NUMBER = 4, /* A trial that reaches it will not do. */
};

/* Of the block that starts at this unit. */
typedef struct {
    uint32_t seen;   /* The stamp under which it got its number. */
    uint32_t number; /* For good, if it is fixed. */
    uint32_t told;
    uint32_t owner; /* The block that is read in its place when it changes, or 0. */
    uint32_t tally;
    uint8_t flags, marks, kind;
    uint8_t detail; /* The reader's. */
} canon_note;

typedef struct {
    const void *field;
    uint32_t size;
    gyre_facet facet; /* GYRE_FACET_COUNT for none. */
} canon_mask;

typedef struct {
    gyre_digest core, slots;
    const void *item;
    size_t place, reached; /* Where it stood, and where its blocks end in `reached`. */
} canon_trial;

typedef GYRE_VECTOR(uint32_t) canon_units;

struct gyre_canon {
    gyre_describer describer;
    gyre_canon_reader *reader;
    const gyre_snapshots *snapshots;
    char *arena;
    size_t old_size, extent, indexed, capacity;
    size_t freed_count; /* How many entries of the arena's list are in the notes. */
    uint32_t *starts;   /* For each unit, that of the block in which it lies. */
    canon_note *notes;
    uint8_t *masked;         /* For each byte: all ones, if it is left out this time. */
    uint8_t *base, *ignored; /* The old bytes as they were; all ones for those that never count. */
    gyre_digest identity;
    canon_units pages; /* Those that may differ from the base. */
    uint64_t heatings;

    /* The fingerprint in hand. Each item of a set is first tried alone, under a stamp of its own.
     */
    uint32_t epoch, stamp, last_stamp, numbers;
    bool is_survey, has_added_changes, trials_fall_short;
    canon_units queue, reached;
    canon_units tallies; /* The reader's. What a discarded trial has added is taken off. */
    size_t queue_done, cost;
    GYRE_VECTOR(uint64_t) changed; /* A number above, and a unit below. */
    GYRE_VECTOR(canon_mask) masks;
    GYRE_VECTOR(canon_trial) trials;
};

/* Each step of the digest waits for the last, so where a number is kept shares a step with it. */
#define CANON_AT(place) ((uint64_t)(place) << 8)

GYRE_INLINE void canon_add(gyre_canon *canon, uint64_t as, uint64_t number) {
    gyre_digest_add_as(&canon->describer.print.core, as, number);
}

GYRE_INLINE size_t canon_offset(const gyre_canon *canon, const void *pointer) {
    return (uintptr_t)pointer - (uintptr_t)canon->arena;
}

/* A pointer just past the end of a block is that block's. Unit 0 stands for the heap itself. */
GYRE_INLINE uint32_t canon_unit_around(const gyre_canon *canon, const void *pointer) {
    return canon->starts[(canon_offset(canon, pointer) + 7) / GYRE_HEAP_UNIT];
}

GYRE_INLINE uint32_t canon_unit(const gyre_canon *canon, const void *block) {
    return (uint32_t)(canon_offset(canon, block) / GYRE_HEAP_UNIT);
}

GYRE_INLINE char *canon_block(const gyre_canon *canon, uint32_t unit) {
    return canon->arena + (size_t)unit * GYRE_HEAP_UNIT;
}

GYRE_INLINE bool canon_holds(const gyre_canon *canon, const void *pointer) {
    return canon_offset(canon, pointer) <= canon->extent;
}

GYRE_INLINE bool canon_is_old(const gyre_canon *canon, const void *block) {
    return canon_offset(canon, block) < canon->old_size;
}

GYRE_INLINE bool canon_is_free(const gyre_canon *canon, uint32_t unit) {
    return unit && (canon->notes[unit].flags & CANON_FREED ||
                    gyre_block_stamp(canon_block(canon, unit)) >= GAP_STAMP);
}

/* The same bytes as they were in the base. */
GYRE_INLINE const void *canon_former(const gyre_canon *canon, const void *old) {
    return canon->base + canon_offset(canon, old);
}

GYRE_INLINE canon_note *canon_note_for_now(gyre_canon *canon, uint32_t unit) {
    canon_note *note = &canon->notes[unit];
    if (note->told == canon->epoch) return note;
    note->told = canon->epoch;
    note->marks = 0;
    if (!(note->flags & CANON_TYPED)) note->kind = CANON_UNKNOWN;
    return note;
}

/* Says what kind of block it is. In the survey, that holds for good. */
GYRE_INLINE canon_note *canon_tell(gyre_canon *canon, uint32_t unit, unsigned kind) {
    canon_note *note = canon_note_for_now(canon, unit);
    if (canon->is_survey) note->flags |= CANON_TYPED;
    note->kind = (uint8_t)kind;
    return note;
}

void gyre_canon_reach(gyre_canon *canon, uint32_t unit);

GYRE_INLINE void canon_add_unit(gyre_canon *canon, uint64_t at, uint32_t unit, uint64_t within) {
    const canon_note *note = &canon->notes[unit];
    bool is_fixed = note->flags & CANON_FIXED;
    if (!is_fixed && note->seen != canon->epoch && note->seen != canon->stamp)
        gyre_canon_reach(canon, unit);
    canon_add(canon, at | (is_fixed ? AS_OLD : AS_NEW),
              (uint64_t)note->number << 32 | (uint32_t)within);
}

/* For NULL, or what is sure to be the start of a block that is in use. */
GYRE_INLINE void canon_add_pointer_at(gyre_canon *canon, uint64_t at, const void *block) {
    if (block)
        canon_add_unit(canon, at, canon_unit(canon, block), 0);
    else
        canon_add(canon, at | AS_NUMBER, 0);
}

GYRE_INLINE void canon_add_pointer(gyre_canon *canon, const void *block) {
    canon_add_pointer_at(canon, 0, block);
}

void gyre_canon_add_word(gyre_canon *canon, uint64_t word); /* It may be a pointer, or not. */
/* Zeros are told by their absence, so something else must come between two calls. */
void gyre_canon_add_words(gyre_canon *canon, const void *words, size_t size);
void gyre_canon_add_unknown(gyre_canon *canon, const void *block, size_t from); /* To its end. */
void gyre_canon_drain(gyre_canon *canon, size_t most);
void gyre_canon_settle(gyre_canon *canon); /* Reads all that has been reached or put off. */

/* canon_base.c. The first two are for the survey, and hold for good. */
void gyre_canon_ignore(gyre_canon *canon, const void *field, size_t size);
static inline void canon_own(gyre_canon *canon, const void *owner, const void *part) {
    if (canon->is_survey && part)
        canon->notes[canon_unit_around(canon, part)].owner = canon_unit(canon, owner);
}
void gyre_canon_index(gyre_canon *canon);
void gyre_canon_end_survey(gyre_canon *canon);
/* canon_changes.c */
void gyre_canon_add_changes(gyre_canon *canon);
/* canon_sets.c */
void gyre_canon_add_set(gyre_describer *describer, const void **items, size_t count,
                        gyre_describe_item *describe);

#endif
