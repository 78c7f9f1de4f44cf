#include "base/vector.h"

#include <string.h>

bool gyre_vector_grow(gyre_allocator *allocator, void *items_pointer, size_t *capacity,
                      size_t total, size_t item_size) {
    size_t wanted = GYRE_MAX(total, GYRE_MAX(*capacity * 2, 4)), bytes;
    if (__builtin_mul_overflow(wanted, item_size, &bytes)) bytes = SIZE_MAX / 2;
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = allocator->resize(allocator, items, bytes);
    if (!items) return false;
    memcpy(items_pointer, &items, sizeof items);
    *capacity = wanted;
    return true;
}
