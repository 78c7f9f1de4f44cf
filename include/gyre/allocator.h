#ifndef GYRE_ALLOCATOR_H
#define GYRE_ALLOCATOR_H

#include <stddef.h>

/* Embed this first in a struct that holds the allocator's state. */
typedef struct gyre_allocator gyre_allocator;
struct gyre_allocator {
    /* Acts as realloc. A size of 0 frees the block and returns NULL. */
    void *(*resize)(gyre_allocator *self, void *block, size_t size);
};

#endif
