/* Takes an arena as the base of its fingerprints. */
#include "base/memory/canon_walk.h"

#include <stdlib.h>
#include <sys/mman.h>

#define LARGEST_BASE ((size_t)256 << 20)
#define ROOM_TO_GROW ((size_t)32 << 20)

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static void claim(gyre_describer *self, const void *block) {
    gyre_canon_claim((gyre_canon *)self, block);
}

static void add_claimed(gyre_describer *self, const void *block) {
    gyre_canon_add_word((gyre_canon *)self, (uintptr_t)block);
}

static void add_words(gyre_describer *self, const void *words, size_t size) {
    gyre_canon_add_words((gyre_canon *)self, words, size);
    canon_add((gyre_canon *)self, AS_BLOCK, 0);
}

static void add_work(gyre_describer *self, const void *type, void *data) {
    gyre_canon_add_word((gyre_canon *)self, (uintptr_t)type);
    gyre_canon_add_word((gyre_canon *)self, (uintptr_t)data);
}

static size_t round_up(size_t size) {
    enum { STEP = 4096 };
    return (size / STEP + 1) * STEP;
}

/* All the tables are cut from one mapping, of which little is ever touched. */
static size_t size_of_tables(size_t old_size, size_t capacity) {
    size_t units = round_up(capacity / GYRE_HEAP_UNIT);
    return units * (sizeof(canon_note) + sizeof(uint32_t)) + round_up(capacity) +
           2 * round_up(old_size);
}

gyre_canon *gyre_canon_new(gyre_heap *arena, const gyre_snapshots *snapshots,
                           gyre_canon_reader *reader) {
    size_t old_size = arena->extent, capacity = 2 * old_size + ROOM_TO_GROW;
    void *tables = old_size > LARGEST_BASE || room_for_freed(old_size) > arena->size - old_size
                       ? MAP_FAILED
                       : mmap(NULL, size_of_tables(old_size, capacity), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (tables == MAP_FAILED) return NULL;
    size_t units = round_up(capacity / GYRE_HEAP_UNIT);
    gyre_canon *canon = gyre_allocate(memory, sizeof *canon);
    *canon = (gyre_canon){
        {.claim = claim, add_claimed, add_words, add_work, gyre_canon_add_set},
        reader,
        snapshots,
        (char *)arena,
        old_size,
        .indexed = FIRST_BLOCK,
        .capacity = capacity,
        .freed_count = arena->freed_count,
        .notes = tables,
        .is_survey = true,
    };
    canon->starts = (uint32_t *)(canon->notes + units);
    canon->masked = (uint8_t *)(canon->starts + units);
    canon->base = canon->masked + round_up(capacity);
    canon->ignored = canon->base + round_up(old_size);
    for (size_t i = 0; i < arena->freed_count; i++) /* Since an earlier base. */
        header_of(canon_block(canon, *freed_entry(arena, i)))->stamp = FREE_STAMP;
    arena->is_tidy = true;
    arena->old_extent = old_size;
    memset(arena->free_blocks, 0, sizeof arena->free_blocks);
    return canon;
}

void gyre_canon_free(gyre_canon *canon) {
    if (!canon) return;
    munmap(canon->notes, size_of_tables(canon->old_size, canon->capacity));
    GYRE_VECTOR_FREE(memory, &canon->pages);
    GYRE_VECTOR_FREE(memory, &canon->queue);
    GYRE_VECTOR_FREE(memory, &canon->reached);
    GYRE_VECTOR_FREE(memory, &canon->tallies);
    GYRE_VECTOR_FREE(memory, &canon->changed);
    GYRE_VECTOR_FREE(memory, &canon->masks);
    GYRE_VECTOR_FREE(memory, &canon->trials);
    gyre_release(memory, canon);
}

static const gyre_block_header *header_at(const gyre_canon *canon, size_t offset) {
    return (const gyre_block_header *)(canon->arena + offset);
}

static uint32_t unit_after(size_t header) {
    return (uint32_t)((header + sizeof(gyre_block_header)) / GYRE_HEAP_UNIT);
}

/* Of the room that was kept for gathering. */
static bool is_left_over(const gyre_canon *canon, size_t offset) {
    const gyre_heap *heap = (const gyre_heap *)canon->arena;
    return offset >= heap->gathered_extent && offset < heap->first_ungathered;
}

static size_t next_header(const gyre_canon *canon, size_t offset) {
    if (is_left_over(canon, offset)) return ((const gyre_heap *)canon->arena)->first_ungathered;
    return offset + (size_t)header_at(canon, offset)->units * GYRE_HEAP_UNIT;
}

/* Blocks are never split or joined, so only those past the last extent can be news. */
void gyre_canon_index(gyre_canon *canon) {
    const gyre_heap *arena = (const gyre_heap *)canon->arena;
    while (canon->freed_count < arena->freed_count)
        canon->notes[*freed_entry(arena, canon->freed_count++)].flags |= CANON_FREED;
    canon->extent = gyre_arena_extent(arena);
    for (size_t next; canon->indexed < canon->extent; canon->indexed = next) {
        next = next_header(canon, canon->indexed);
        if (is_left_over(canon, canon->indexed)) continue;
        uint32_t first = unit_after(canon->indexed);
        for (uint32_t unit = first; unit < unit_after(next); unit++) canon->starts[unit] = first;
    }
}

void gyre_canon_see_restore(gyre_canon *canon) {
    const gyre_heap *arena = (const gyre_heap *)canon->arena;
    while (canon->freed_count > arena->freed_count)
        canon->notes[*freed_entry(arena, --canon->freed_count)].flags &= ~CANON_FREED;
    canon->indexed = GYRE_MIN(canon->indexed, gyre_arena_extent(arena));
}

void gyre_canon_ignore(gyre_canon *canon, const void *field, size_t size) {
    memset(canon->ignored + canon_offset(canon, field), 0xff, size);
}

/* A block's number is its place in an arena that gathers nothing, so it is the same in all layouts,
 * and in all the processes of a search. */
void gyre_canon_end_survey(gyre_canon *canon) {
    const gyre_heap *heap = (const gyre_heap *)canon->arena;
    size_t gathered = FIRST_BLOCK, shift = heap->first_ungathered - FIRST_BLOCK;
    canon->notes[0] = (canon_note){.flags = CANON_FIXED};
    for (size_t at = heap->first_ungathered; at < canon->old_size; at = next_header(canon, at)) {
        size_t header = at;
        if (header_at(canon, at)->stamp == GAP_STAMP) {
            header = gathered;
            gathered = next_header(canon, gathered);
        }
        canon_note *note = &canon->notes[unit_after(header)];
        note->number = unit_after(at - shift);
        if (!(note->flags & CANON_MOVES)) note->flags |= CANON_FIXED;
        gyre_digest_add_as(&canon->identity, header_at(canon, header)->stamp,
                           (uint64_t)(note->flags & CANON_MOVES) << 32 |
                               header_at(canon, header)->units);
    }
    memcpy(canon->base, canon->arena, canon->old_size);
    canon->describer.print = (gyre_fingerprint){canon->identity};
    canon->heatings = gyre_snapshots_heatings(canon->snapshots);
    canon->is_survey = false;
}
