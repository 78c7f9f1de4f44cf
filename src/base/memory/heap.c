#include "base/memory/heap_blocks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define LARGEST_BLOCK ((size_t)1 << 34)
#define MOST_TO_LEAVE ((size_t)16 << 20)
#define HUGE_PAGES_FROM ((size_t)4 << 20)

typedef struct {
    gyre_link link;
    uint64_t padding; /* Keeps the block aligned as malloc's are. */
    gyre_block_header header;
} plain_prefix;

static size_t units_for(size_t size) {
    size_t units = exact_units(size);
    if (units <= SMALL_UNITS) return units;
    size_t step = (size_t)1 << (61 - __builtin_clzll(units));
    return (units + step - 1) & ~(step - 1);
}

static size_t class_of(size_t units) {
    if (units <= SMALL_UNITS) return units;
    int shift = 61 - __builtin_clzll(units);
    return SMALL_UNITS + 4 * (size_t)(shift - 3) + (units >> shift) - 4;
}

static gyre_heap *map_arena(size_t capacity) {
    /* Free blocks are never merged, so ask for ample address space, and settle for less. */
    for (size_t size = (capacity * 4 + ((size_t)64 << 20)) & ~(HUGE_PAGES_FROM - 1);
         size > HUGE_PAGES_FROM; size = size / 2 & ~(HUGE_PAGES_FROM - 1)) {
        char *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED) continue;
        /* Little is used at either end: the far one has the list of freed blocks. */
        madvise(start + HUGE_PAGES_FROM, size - 2 * HUGE_PAGES_FROM, MADV_HUGEPAGE);
        gyre_heap *heap = (gyre_heap *)start;
        heap->size = size;
        heap->extent = heap->gathered_extent = heap->first_ungathered = FIRST_BLOCK;
        return heap;
    }
    return NULL;
}

gyre_heap *gyre_heap_new(gyre_heap_kind kind, size_t capacity) {
    gyre_heap *heap = kind == GYRE_HEAP_ARENA ? map_arena(capacity) : calloc(1, sizeof *heap);
    if (heap) heap->kind = kind;
    return heap;
}

void gyre_heap_free(gyre_heap *heap) {
    if (!heap) return;
    if (heap->kind == GYRE_HEAP_ARENA) {
        munmap(heap, heap->size);
        return;
    }
    GYRE_LIST_EACH (plain_prefix, prefix, &heap->plain_blocks, link) free(prefix);
    free(heap);
}

void gyre_arena_follow(gyre_heap *arena, const gyre_layout *layout) {
    if (layout->bytes > arena->size / 2) return;
    arena->layout = layout;
    arena->first_ungathered = arena->extent += layout->bytes;
}

void gyre_arena_keep_tidy(gyre_heap *arena) {
    arena->is_tidy = true;
}

void gyre_arena_settle(gyre_heap *arena) {
    arena->settled_extent = arena->extent;
    arena->layout = NULL;
    memset(arena->free_blocks, 0, (class_of(GATHERED_UNITS) + 1) * sizeof *arena->free_blocks);
}

void gyre_arena_leave_old_blocks(gyre_heap *arena) {
    if (!arena->is_tidy && arena->extent <= MOST_TO_LEAVE) arena->old_extent = arena->extent;
}

bool gyre_arena_lacked_old_room(const gyre_heap *arena) {
    return arena->has_run_out && arena->old_extent;
}

/* A gathered block leaves a gap, so that all others keep the offsets by which they are known. */
static size_t place_of_next(gyre_heap *arena, size_t units) {
    const gyre_layout *layout = arena->layout;
    while (layout && arena->next_gathered < layout->blocks.count) {
        gyre_gathered_block next = layout->blocks.items[arena->next_gathered];
        if (next.offset + layout->bytes > arena->extent) break;
        arena->next_gathered++;
        if (next.offset + layout->bytes < arena->extent || next.units != units) continue;
        *(gyre_block_header *)((char *)arena + arena->extent) =
            (gyre_block_header){GAP_STAMP, next.units};
        arena->gathered_extent += units * GYRE_HEAP_UNIT;
        return arena->gathered_extent - units * GYRE_HEAP_UNIT;
    }
    return arena->extent;
}

static size_t room_left(const gyre_heap *arena) {
    return arena->size - arena->extent - (arena->is_tidy ? room_for_freed(arena->old_extent) : 0);
}

static void *new_block(gyre_heap *heap, size_t units) {
    size_t bytes = units * GYRE_HEAP_UNIT;
    if (heap->kind == GYRE_HEAP_PLAIN) {
        plain_prefix *prefix = malloc(offsetof(plain_prefix, header) + bytes);
        if (!prefix) return NULL;
        gyre_list_append(&heap->plain_blocks, &prefix->link);
        return prefix + 1;
    }
    if (bytes > room_left(heap)) {
        heap->has_run_out = true;
        return NULL;
    }
    char *header = (char *)heap + place_of_next(heap, units);
    heap->extent += bytes;
    return header + sizeof(gyre_block_header);
}

void *gyre_heap_allocate(gyre_heap *heap, size_t size, uint32_t stamp) {
    if (size > LARGEST_BLOCK) return NULL;
    size_t units = units_for(size);
    void *block = take_free_block(heap, class_of(units));
    if (!block) block = new_block(heap, units);
    return block ? hand_out(heap, block, units, stamp) : NULL;
}

void gyre_heap_release(gyre_heap *heap, void *block) {
    size_t units = header_of(block)->units;
    if (heap->kind == GYRE_HEAP_PLAIN) {
        heap->used -= units * GYRE_HEAP_UNIT;
        plain_prefix *prefix = (plain_prefix *)block - 1;
        gyre_list_remove(&heap->plain_blocks, &prefix->link);
        free(prefix);
        return;
    }
    keep_free_block(heap, class_of(units), block);
}

static bool grow_in_place(gyre_heap *heap, void *block, size_t size) {
    size_t old = gyre_block_size(block);
    if (heap->kind != GYRE_HEAP_ARENA || (heap->is_tidy && heap->old_extent) ||
        header_of(block)->units <= GATHERED_UNITS ||
        (char *)block + old != (char *)heap + heap->extent)
        return false;
    size_t units = units_for(size), more = (units - header_of(block)->units) * GYRE_HEAP_UNIT;
    if (more > room_left(heap) || heap->free_blocks[class_of(units)]) return false;
    header_of(block)->units = (uint32_t)units;
    if (heap->is_tidy) memset((char *)block + old, 0, more);
    heap->extent += more;
    heap->used += more;
    return true;
}

void *gyre_heap_resize(gyre_heap *heap, void *block, size_t size) {
    size_t old = gyre_block_size(block);
    if (size <= old && size >= old / 2) return block;
    if (size > old && size <= LARGEST_BLOCK && grow_in_place(heap, block, size)) return block;
    void *moved = gyre_heap_allocate(heap, size, gyre_block_stamp(block));
    if (!moved) return NULL;
    memcpy(moved, block, GYRE_MIN(old, size));
    gyre_heap_release(heap, block);
    return moved;
}

size_t gyre_heap_used(const gyre_heap *heap) {
    return heap->used;
}

void gyre_heap_disown(gyre_heap *heap) {
    GYRE_LIST_EACH (plain_prefix, prefix, &heap->plain_blocks, link) prefix->link = (gyre_link){0};
    heap->plain_blocks = (gyre_list){0};
}

size_t gyre_arena_size(const gyre_heap *arena) {
    return arena->size;
}

size_t gyre_arena_extent(const gyre_heap *arena) {
    return arena->extent;
}
