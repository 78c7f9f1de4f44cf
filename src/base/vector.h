/* A growable array. A zeroed vector is empty. */
#ifndef GYRE_BASE_VECTOR_H
#define GYRE_BASE_VECTOR_H

#include "base/base.h"

#define GYRE_VECTOR(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }

/* Makes room for `total` items; false if the allocator fails. */
#define GYRE_RESERVE(allocator, vector, total) \
    ((total) <= (vector)->capacity || \
     gyre_vector_grow(allocator, &(vector)->items, &(vector)->capacity, total, \
                      sizeof *(vector)->items))

/* Appends. Only for allocators that cannot fail, or after GYRE_RESERVE. */
#define GYRE_PUSH(allocator, vector, ...) \
    ((void)GYRE_RESERVE(allocator, vector, (vector)->count + 1), \
     (vector)->items[(vector)->count] = (__VA_ARGS__), (void)(vector)->count++)

#define GYRE_LAST(vector) (&(vector)->items[(vector)->count - 1])

/* `item` points at each element in turn. The body must not grow the vector. */
#define GYRE_EACH(type, item, vector) \
    for (type *item = (vector)->items; item && item < (vector)->items + (vector)->count; item++)

#define GYRE_VECTOR_FREE(allocator, vector) \
    (gyre_release(allocator, (vector)->items), (vector)->items = NULL, \
     (void)((vector)->count = (vector)->capacity = 0))

bool gyre_vector_grow(gyre_allocator *allocator, void *items_pointer, size_t *capacity,
                      size_t total, size_t item_size);

#endif
