/* Which blocks a new arena is to put side by side.
 *
 * Tasks write to a few old blocks, often only to a count of references, and each costs snapshots a
 * whole page. A program that is run again asks for the same blocks in the same order, so the next
 * arena can gather them. If it asks for others after all, only speed is lost. */
#ifndef GYRE_BASE_MEMORY_PLACEMENT_H
#define GYRE_BASE_MEMORY_PLACEMENT_H

#include "base/memory/heap.h"
#include "base/vector.h"

typedef struct {
    size_t offset; /* Of its header, in an arena that gathers nothing. */
    uint32_t units;
} gyre_gathered_block;

/* A zeroed layout gathers nothing. */
struct gyre_layout {
    GYRE_VECTOR(gyre_gathered_block) blocks; /* By offset. */
    size_t bytes;
};

typedef GYRE_VECTOR(size_t) gyre_offsets;

/* Adds the blocks that hold the `written` offsets, in order, of an arena that was made with
 * `layout`. False, with nothing changed, unless that spares `least_share` of the written pages. */
bool gyre_layout_improve(gyre_layout *layout, const gyre_heap *arena, const gyre_offsets *written,
                         double least_share);
void gyre_layout_free(gyre_layout *layout);

#endif
