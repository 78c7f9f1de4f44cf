#include "base/memory/pile.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { ALIGNMENT = 8, FIRST_CHUNK = 4 << 10, HUGE_PAGE = 2 << 20 };
static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* Faults for small pages would cost more than filling them. */
static void add_chunk(gyre_pile *pile, size_t least) {
    size_t size = GYRE_MAX(least, GYRE_MAX(GYRE_MIN(4 * pile->size, HUGE_PAGE), FIRST_CHUNK));
    char *chunk = aligned_alloc(size == HUGE_PAGE ? HUGE_PAGE : ALIGNMENT, size);
    if (!chunk) gyre_exit_for_memory();
    if (size == HUGE_PAGE) madvise(chunk, size, MADV_HUGEPAGE);
    GYRE_PUSH(memory, &pile->chunks, chunk);
    pile->size = size;
    pile->used = 0;
}

void *gyre_pile_take(gyre_pile *pile, size_t size) {
    size += -size % ALIGNMENT;
    if (size > pile->size - pile->used) add_chunk(pile, size);
    pile->used += size;
    return *GYRE_LAST(&pile->chunks) + pile->used - size;
}

void gyre_pile_free(gyre_pile *pile) {
    GYRE_EACH (char *, chunk, &pile->chunks) free(*chunk);
    GYRE_VECTOR_FREE(memory, &pile->chunks);
    *pile = (gyre_pile){0};
}
