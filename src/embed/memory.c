#include "embed/memory.h"

#include "base/base.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

typedef union {
    gyre_link link;
    max_align_t alignment;
} prefix;

typedef struct {
    gyre_list *blocks;
    sigjmp_buf escape;
} scope;

static _Thread_local scope *current;
static gyre_allocator usual;

static void *resize(gyre_allocator *self, void *block, size_t size) {
    if (!current) return usual.resize(self, block, size);
    prefix *old = block ? (prefix *)block - 1 : NULL;
    if (old) gyre_list_remove(current->blocks, &old->link);
    if (!size) {
        free(old);
        return NULL;
    }
    prefix *moved =
        gyre_malloc.resize(&gyre_malloc, old, sizeof *old + GYRE_MIN(size, SIZE_MAX / 2));
    if (moved || old) gyre_list_append(current->blocks, &(moved ? moved : old)->link);
    if (!moved) siglongjmp(current->escape, 1);
    return moved + 1;
}

static void take_over(void) {
    usual = gyre_malloc_or_exit;
    gyre_malloc_or_exit.resize = resize;
}

bool gyre_embed_with_memory(gyre_list *blocks, void (*action)(void *context), void *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, take_over);
    scope own, *outer = current; /* The caller may be a native function of another host. */
    own.blocks = blocks;
    if (sigsetjmp(own.escape, false)) {
        current = outer;
        return false;
    }
    current = &own;
    action(context);
    current = outer;
    return true;
}

void gyre_embed_free_memory(gyre_list *blocks) {
    GYRE_LIST_EACH (prefix, each, blocks, link) free(each);
}
