/* Room for many blocks that are all freed together. A zeroed pile is empty. */
#ifndef GYRE_BASE_MEMORY_PILE_H
#define GYRE_BASE_MEMORY_PILE_H

#include "base/vector.h"

typedef struct {
    GYRE_VECTOR(char *) chunks;
    size_t size, used; /* Of the last chunk. */
} gyre_pile;

/* Aligned for a pointer or a 64-bit number. Exits if the machine has no more memory. */
void *gyre_pile_take(gyre_pile *pile, size_t size);
void gyre_pile_free(gyre_pile *pile);

#endif
