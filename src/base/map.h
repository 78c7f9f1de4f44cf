/* A hash map from integers to pointers that are not NULL. A zeroed map is empty. Where its
 * keys lie does not depend on the order in which they came, so that equal states have equal maps.
 */
#ifndef GYRE_BASE_MAP_H
#define GYRE_BASE_MAP_H

#include "base/base.h"

typedef struct {
    uint64_t key;
    void *value; /* NULL in a free slot. */
} gyre_map_slot;

typedef struct {
    gyre_map_slot *slots;
    size_t count, capacity;
} gyre_map;

void *gyre_map_get(const gyre_map *map, uint64_t key);
bool gyre_map_set(gyre_allocator *allocator, gyre_map *map, uint64_t key, void *value);
void *gyre_map_remove(gyre_map *map, uint64_t key); /* Returns what it removed, or NULL. */
void gyre_map_free(gyre_allocator *allocator, gyre_map *map);
void gyre_map_free_with_values(gyre_allocator *allocator, gyre_map *map);

#endif
