#include "base/memory/own_memory.h"

#include "base/map.h"

enum { GRAIN = 16, STRETCH = 64 * GRAIN };

static gyre_allocator plain_malloc, plain_malloc_or_exit;
static gyre_map grains; /* A bit for each grain, by stretch. */
static uint64_t mark;

static void *note(void *block, size_t size) {
    uintptr_t first = (uintptr_t)block / GRAIN, last = ((uintptr_t)block + size) / GRAIN;
    for (uintptr_t stretch = first / 64; block && stretch <= last / 64; stretch++) {
        uint64_t bits = (stretch == first / 64 ? UINT64_MAX << first % 64 : UINT64_MAX) &
                        (stretch == last / 64 ? UINT64_MAX >> (63 - last % 64) : UINT64_MAX);
        uint64_t known = (uintptr_t)gyre_map_get(&grains, stretch);
        if (bits & ~known)
            gyre_map_set(&plain_malloc_or_exit, &grains, stretch, (void *)(known | bits));
    }
    return block;
}

static void *resize(gyre_allocator *allocator, void *block, size_t size) {
    gyre_allocator *plain = allocator == &gyre_malloc ? &plain_malloc : &plain_malloc_or_exit;
    return note(plain->resize(plain, block, size), size);
}

void gyre_own_memory_watch(uint64_t process) {
    mark = process + 1;
    plain_malloc = gyre_malloc;
    plain_malloc_or_exit = gyre_malloc_or_exit;
    gyre_malloc.resize = gyre_malloc_or_exit.resize = resize;
}

void gyre_own_memory_forget(void) {
    if (!mark) return;
    mark = 0;
    gyre_malloc = plain_malloc;
    gyre_malloc_or_exit = plain_malloc_or_exit;
    gyre_map_free(&gyre_malloc, &grains);
    grains = (gyre_map){0};
}

uint64_t gyre_own_memory_holds(uint64_t address) {
    if (!mark) return 0;
    return (uintptr_t)gyre_map_get(&grains, address / STRETCH) >> address / GRAIN % 64 & 1 ? mark
                                                                                           : 0;
}
