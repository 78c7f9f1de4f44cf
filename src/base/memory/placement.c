#include "base/memory/placement.h"

#include "base/memory/heap_blocks.h"

#include <stdlib.h>
#include <unistd.h>

#define SMALLEST_GAIN 0.07

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static int compare_offsets(const void *left, const void *right) {
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return (a > b) - (a < b);
}

typedef struct {
    size_t size, last, count;
} page_count;

static void count_page(page_count *pages, size_t offset) {
    pages->count += !pages->count || offset / pages->size != pages->last;
    pages->last = offset / pages->size;
}

bool gyre_layout_improve(gyre_layout *layout, const gyre_heap *arena, const gyre_offsets *written,
                         double least_share) {
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE), old_count = layout->blocks.count, bytes = 0;
    page_count before = {page_size}, after = {page_size};
    size_t start = FIRST_BLOCK + layout->bytes, end = start;
    uint32_t units = 0;
    GYRE_EACH (const size_t, offset, written) {
        bool is_old = *offset >= FIRST_BLOCK + layout->bytes && *offset < arena->settled_extent;
        bool is_another = is_old && *offset >= end;
        while (is_old && *offset >= end) {
            start = end;
            units = ((const gyre_block_header *)((const char *)arena + start))->units;
            end = start + (size_t)units * GYRE_HEAP_UNIT;
        }
        count_page(&before, *offset);
        if (!is_old || units > GATHERED_UNITS) {
            count_page(&after, *offset);
        } else if (is_another) {
            GYRE_PUSH(memory, &layout->blocks, (gyre_gathered_block){start - layout->bytes, units});
            bytes += end - start;
        }
    }
    double pages_left = (double)after.count + (double)bytes / (double)page_size;
    if (pages_left >= (double)before.count * (1 - GYRE_MAX(least_share, SMALLEST_GAIN))) {
        layout->blocks.count = old_count;
        return false;
    }
    layout->bytes += bytes;
    qsort(layout->blocks.items, layout->blocks.count, sizeof *layout->blocks.items,
          compare_offsets);
    return true;
}

void gyre_layout_free(gyre_layout *layout) {
    GYRE_VECTOR_FREE(memory, &layout->blocks);
    layout->bytes = 0;
}
