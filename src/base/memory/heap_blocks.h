/* The heap's usual cases, inline for the engine, which allocates several blocks for each `await`.
 */
#ifndef GYRE_BASE_MEMORY_HEAP_BLOCKS_H
#define GYRE_BASE_MEMORY_HEAP_BLOCKS_H

#include "base/list.h"
#include "base/memory/placement.h"

#include <string.h>

/* Small blocks have a class for each size; larger ones, four classes for each doubling. */
enum { SMALL_UNITS = 32, CLASS_COUNT = SMALL_UNITS + 1 + 4 * 27 };

/* Blocks up to this size never grow, and may be gathered. */
enum { GATHERED_UNITS = 192 };

struct gyre_heap {
    gyre_heap_kind kind;
    size_t used;
    size_t size, extent;            /* Of an arena. */
    void *free_blocks[CLASS_COUNT]; /* Always empty in a plain heap. */
    gyre_list plain_blocks;
    const gyre_layout *layout; /* Or NULL. */
    size_t next_gathered, gathered_extent, first_ungathered, settled_extent;
    bool has_run_out;
    bool is_tidy;       /* For canon.h: blocks start as zeros, and it can tell which are free. */
    size_t old_extent;  /* No place before it is used again. If tidy too, no block grows. */
    size_t freed_count; /* Of old blocks, in a tidy arena. */
};

/* The stamps of a free block, and of the gap that a gathered one has left. */
#define FREE_STAMP UINT32_MAX
#define GAP_STAMP (UINT32_MAX - 1)

/* An arena holds the heap, the gathered blocks from this offset, and then the rest in a row. */
#define FIRST_BLOCK \
    ((sizeof(gyre_heap) / GYRE_HEAP_UNIT + 2) * GYRE_HEAP_UNIT - sizeof(gyre_block_header))

static inline gyre_block_header *header_of(void *block) {
    return (gyre_block_header *)block - 1;
}

static inline size_t exact_units(size_t size) {
    return (size + sizeof(gyre_block_header) + GYRE_HEAP_UNIT - 1) / GYRE_HEAP_UNIT;
}

static inline void *hand_out(gyre_heap *heap, void *block, size_t units, uint32_t stamp) {
    *header_of(block) = (gyre_block_header){stamp, (uint32_t)units};
    heap->used += units * GYRE_HEAP_UNIT;
    return __builtin_expect(heap->is_tidy, 0) ? memset(block, 0, gyre_block_size(block)) : block;
}

static inline void *take_free_block(gyre_heap *heap, size_t class) {
    void *block = heap->free_blocks[class];
    if (block) heap->free_blocks[class] = *(void **)block;
    return block;
}

/* A stamp on each old block that is freed would have snapshots copy them all. So they are listed,
 * by unit, from the far end of the mapping. A snapshot needs only the count, since the list only
 * grows. */
static inline uint32_t *freed_entry(const gyre_heap *heap, size_t at) {
    return (uint32_t *)((char *)heap + heap->size) - 1 - at;
}

static inline size_t room_for_freed(size_t old_extent) {
    return old_extent / GYRE_HEAP_UNIT * sizeof(uint32_t);
}

static inline void keep_free_block(gyre_heap *heap, size_t class, void *block) {
    size_t offset = (size_t)((char *)block - (char *)heap);
    heap->used -= (size_t)header_of(block)->units * GYRE_HEAP_UNIT;
    if (offset < heap->old_extent) {
        if (heap->is_tidy)
            *freed_entry(heap, heap->freed_count++) = (uint32_t)(offset / GYRE_HEAP_UNIT);
        return;
    }
    header_of(block)->stamp = FREE_STAMP;
    *(void **)block = heap->free_blocks[class];
    heap->free_blocks[class] = block;
}

/* These two do just what gyre_heap_allocate and gyre_heap_release do. */
static inline void *gyre_heap_allocate_inline(gyre_heap *heap, size_t size, uint32_t stamp) {
    size_t units = exact_units(size);
    void *block =
        size < (size_t)(SMALL_UNITS - 1) * GYRE_HEAP_UNIT ? take_free_block(heap, units) : NULL;
    return block ? hand_out(heap, block, units, stamp) : gyre_heap_allocate(heap, size, stamp);
}

static inline void gyre_heap_release_inline(gyre_heap *heap, void *block) {
    size_t units = header_of(block)->units;
    if (units <= SMALL_UNITS && heap->kind == GYRE_HEAP_ARENA)
        keep_free_block(heap, units, block);
    else
        gyre_heap_release(heap, block);
}

#endif
