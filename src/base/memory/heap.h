/* The memory of one world. An arena is a single mapping that holds its own bookkeeping, so it can
 * be snapshotted; a plain heap uses malloc, so sanitizers can see each block. */
#ifndef GYRE_BASE_MEMORY_HEAP_H
#define GYRE_BASE_MEMORY_HEAP_H

#include "base/base.h"

typedef struct gyre_heap gyre_heap;
typedef struct gyre_layout gyre_layout;
typedef enum { GYRE_HEAP_ARENA, GYRE_HEAP_PLAIN } gyre_heap_kind;

/* `capacity` is how much should fit. NULL on failure. */
gyre_heap *gyre_heap_new(gyre_heap_kind kind, size_t capacity);
/* Frees every block that is left, too. Accepts NULL. */
void gyre_heap_free(gyre_heap *heap);

/* Each block carries a stamp, for the caller's own use. These return NULL on failure. */
void *gyre_heap_allocate(gyre_heap *heap, size_t size, uint32_t stamp);
void *gyre_heap_resize(gyre_heap *heap, void *block, size_t size);
void gyre_heap_release(gyre_heap *heap, void *block);

size_t gyre_heap_used(const gyre_heap *heap);
/* Forgets a plain heap's blocks, so that a leak checker reports where they were allocated. */
void gyre_heap_disown(gyre_heap *heap);

typedef struct {
    uint32_t stamp;
    uint32_t units; /* The size of header and block, in GYRE_HEAP_UNITs. */
} gyre_block_header;
enum { GYRE_HEAP_UNIT = 16 };

static inline size_t gyre_block_size(const void *block) {
    const gyre_block_header *header = (const gyre_block_header *)block - 1;
    return (size_t)header->units * GYRE_HEAP_UNIT - sizeof *header;
}

static inline uint32_t gyre_block_stamp(const void *block) {
    return ((const gyre_block_header *)block - 1)->stamp;
}

/* Only before the first block is taken. The layout is borrowed. */
void gyre_arena_follow(gyre_heap *arena, const gyre_layout *layout);
/* From now on no block holds bytes of an earlier one, which would tell equal states apart. */
void gyre_arena_keep_tidy(gyre_heap *arena);
/* Gives up the small gaps so far, so that new blocks lie together on few pages. */
void gyre_arena_settle(gyre_heap *arena);
/* From now on, freeing one of the blocks so far writes nothing to it, which a snapshot would have
 * to undo. Its place is not used again. A tidy or large arena is left as it is. */
void gyre_arena_leave_old_blocks(gyre_heap *arena);
/* Whether it ran out of room while old places were not being used again. */
bool gyre_arena_lacked_old_room(const gyre_heap *arena);

/* An arena's mapping starts at the heap itself. */
size_t gyre_arena_size(const gyre_heap *arena);
size_t gyre_arena_extent(const gyre_heap *arena); /* No byte past this has been handed out. */

#endif
