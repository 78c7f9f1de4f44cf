/* An allocator that fails on one chosen call, and counts what is still allocated. */
#ifndef GYRE_TESTS_FAILING_H
#define GYRE_TESTS_FAILING_H

#include <gyre/allocator.h>
#include <stdlib.h>

typedef struct {
    gyre_allocator allocator;
    int calls_left, live; /* It has failed if calls_left is negative. */
} failing;

static inline void *fail_once(gyre_allocator *allocator, void *block, size_t size) {
    failing *self = (failing *)allocator;
    if (!size) {
        self->live -= block != NULL;
        free(block);
        return NULL;
    }
    if (self->calls_left-- == 0) return NULL;
    self->live += !block;
    return realloc(block, size);
}

#endif
