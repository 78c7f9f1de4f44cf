/* The memory of tasks. Unnamed ones are cut from slabs, which spares each a call to the allocator
 * and its header. Slabs are given back when the last task has gone. */
#include "loop/internal.h"

enum { FIRST_SLAB = 16, LARGEST_SLAB = 1024, CACHE_LINE = 64 };

struct task_slab {
    task_slab *older;
    size_t count;
    char room[]; /* For the tasks, from the start of a cache line. */
};

static gyre_task *tasks_of(task_slab *slab) {
    return (gyre_task *)(slab->room + -(uintptr_t)slab->room % CACHE_LINE);
}

static bool add_slab(timeline *line) {
    task_pool *pool = &line->pool;
    gyre_allocator *allocator = line->config.allocator;
    size_t count = pool->slabs ? GYRE_MIN(pool->slabs->count * 2, LARGEST_SLAB) : FIRST_SLAB;
    task_slab *slab =
        allocator->resize(allocator, NULL, sizeof *slab + CACHE_LINE + count * sizeof(gyre_task));
    if (!slab) return false;
    slab->older = pool->slabs;
    slab->count = pool->fresh = count;
    pool->slabs = slab;
    return true;
}

static void free_slabs(gyre_allocator *allocator, task_slab *slab) {
    for (task_slab *older; slab; slab = older) {
        older = slab->older;
        ASAN_UNPOISON_MEMORY_REGION(tasks_of(slab), slab->count * sizeof(gyre_task));
        gyre_release(allocator, slab);
    }
}

void *gyre_pool_take_fresh(timeline *line) {
    task_pool *pool = &line->pool;
    if (line->config.names_tasks)
        return line->config.allocator->resize(line->config.allocator, NULL, sizeof(named_task));
    if (!pool->fresh && !add_slab(line)) return NULL;
    gyre_task *task = tasks_of(pool->slabs) + pool->slabs->count - pool->fresh--;
    ASAN_UNPOISON_MEMORY_REGION(task, sizeof *task);
    pool->taken++;
    return task;
}

void gyre_pool_shrink(timeline *line) {
    task_pool *pool = &line->pool;
    if (!pool->slabs->older) return;
    free_slabs(line->config.allocator, pool->slabs->older);
    pool->slabs->older = NULL;
    *pool = (task_pool){pool->slabs, NULL, pool->slabs->count};
}

void gyre_pool_free(timeline *line) {
    free_slabs(line->config.allocator, line->pool.slabs);
}
