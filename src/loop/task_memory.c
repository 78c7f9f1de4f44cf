/* The memory of tasks. Unnamed ones are cut from slabs, which spares each a call to the allocator
 * and its header. Slabs are given back when the last task has gone. */
#include "loop/internal.h"

#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_SLAB = 16, LARGEST_SLAB = 1024, CACHE_LINE = 64 };

struct task_slab {
    task_slab *older;
    size_t count;
    char room[]; /* For the tasks, from the start of a cache line. */
};

static gyre_task *tasks_of(task_slab *slab) {
    return (gyre_task *)(slab->room + -(uintptr_t)slab->room % CACHE_LINE);
}

/* One call supplies the pages in half the time that their faults would take. */
static void supply_pages(char *start, size_t size) {
    size_t offset = (uintptr_t)start % (size_t)getpagesize();
    madvise(start - offset, offset + size, MADV_POPULATE_WRITE);
}

static bool add_slab(timeline *line) {
    task_pool *pool = &line->pool;
    gyre_allocator *allocator = line->config.allocator;
    size_t count = pool->slabs ? GYRE_MIN(pool->slabs->count * 2, LARGEST_SLAB) : FIRST_SLAB;
    size_t size = sizeof(task_slab) + CACHE_LINE + count * sizeof(gyre_task);
    task_slab *slab = allocator->resize(allocator, NULL, size);
    if (!slab) return false;
    if (count == LARGEST_SLAB && allocator == &gyre_malloc) supply_pages((char *)slab, size);
    slab->older = pool->slabs;
    slab->count = count;
    pool->slabs = slab;
    pool->fresh = tasks_of(slab);
    pool->fresh_end = pool->fresh + count;
    return true;
}

static void free_slabs(gyre_allocator *allocator, task_slab *slab) {
    for (task_slab *older; slab; slab = older) {
        older = slab->older;
        ASAN_UNPOISON_MEMORY_REGION(tasks_of(slab), slab->count * sizeof(gyre_task));
        gyre_release(allocator, slab);
    }
}

void *gyre_pool_take_more(timeline *line) {
    size_t named_size =
        line->config.chooser ? sizeof(named_task) : offsetof(named_task, steady_due);
    if (line->config.names_tasks)
        return line->config.allocator->resize(line->config.allocator, NULL, named_size);
    return add_slab(line) ? gyre_pool_take(line) : NULL;
}

void gyre_pool_shrink(timeline *line) {
    task_pool *pool = &line->pool;
    if (!pool->slabs->older) return;
    free_slabs(line->config.allocator, pool->slabs->older);
    pool->slabs->older = NULL;
    *pool = (task_pool){pool->slabs, NULL, tasks_of(pool->slabs),
                        tasks_of(pool->slabs) + pool->slabs->count};
}

void gyre_pool_free(timeline *line) {
    free_slabs(line->config.allocator, line->pool.slabs);
}
