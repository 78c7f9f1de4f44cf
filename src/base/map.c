#include "base/map.h"

static size_t home_of(const gyre_map *map, uint64_t key) {
    return (size_t)(key * 0x9e3779b97f4a7c15U >> __builtin_clzll(map->capacity - 1));
}

static gyre_map_slot *slot_for(const gyre_map *map, uint64_t key) {
    size_t at = home_of(map, key);
    while (map->slots[at].value && map->slots[at].key != key) at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

void *gyre_map_get(const gyre_map *map, uint64_t key) {
    return map->count ? slot_for(map, key)->value : NULL;
}

/* Of two keys that want one slot, the one further from home gets it, or else the smaller. */
static void insert(gyre_map *map, gyre_map_slot moving) {
    size_t mask = map->capacity - 1, at = home_of(map, moving.key);
    for (size_t distance = 0; map->slots[at].value; at = (at + 1) & mask, distance++) {
        gyre_map_slot rival = map->slots[at];
        size_t rivals_distance = (at - home_of(map, rival.key)) & mask;
        if (distance < rivals_distance || (distance == rivals_distance && rival.key < moving.key))
            continue;
        map->slots[at] = moving;
        moving = rival;
        distance = rivals_distance;
    }
    map->slots[at] = moving;
}

static bool grow(gyre_allocator *allocator, gyre_map *map) {
    gyre_map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 8};
    larger.slots = gyre_allocate(allocator, larger.capacity * sizeof *larger.slots);
    if (!larger.slots) return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value) insert(&larger, map->slots[i]);
    gyre_release(allocator, map->slots);
    *map = larger;
    return true;
}

bool gyre_map_set(gyre_allocator *allocator, gyre_map *map, uint64_t key, void *value) {
    gyre_map_slot *slot = map->count ? slot_for(map, key) : NULL;
    if (slot && slot->value) {
        slot->value = value;
        return true;
    }
    if (map->count * 3 >= map->capacity * 2 && !grow(allocator, map)) return false;
    insert(map, (gyre_map_slot){key, value});
    map->count++;
    return true;
}

void *gyre_map_remove(gyre_map *map, uint64_t key) {
    if (!map->count) return NULL;
    gyre_map_slot *slot = slot_for(map, key);
    void *value = slot->value;
    if (!value) return NULL;
    /* Later members of the run move back into the hole, so that no tombstone is needed. */
    size_t mask = map->capacity - 1, hole = (size_t)(slot - map->slots);
    for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].key)) & mask) < ((at - hole) & mask)) continue;
        map->slots[hole] = map->slots[at];
        hole = at;
    }
    map->slots[hole] = (gyre_map_slot){0};
    map->count--;
    return value;
}

void gyre_map_free(gyre_allocator *allocator, gyre_map *map) {
    gyre_release(allocator, map->slots);
    *map = (gyre_map){0};
}

void gyre_map_free_with_values(gyre_allocator *allocator, gyre_map *map) {
    for (size_t i = 0; i < map->capacity; i++) gyre_release(allocator, map->slots[i].value);
    gyre_map_free(allocator, map);
}
