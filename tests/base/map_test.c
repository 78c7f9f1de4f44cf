/* Random changes, against an array. */
#include "base/map.h"

#include <cmocka.h>

enum { KEYS = 56, ROUNDS = 5000 };

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static uint64_t key_for(size_t index) {
    return gyre_hash(0, &index, sizeof index);
}

static void lies_as_if_filled_in_order(void **unused) {
    gyre_map map = {0};
    char *values[KEYS] = {0}, places[2];
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        size_t index = gyre_random(&seed) % KEYS;
        if (gyre_random(&seed) % 3) {
            gyre_map_set(memory, &map, key_for(index), values[index] = &places[round % 2]);
        } else {
            assert_ptr_equal(gyre_map_remove(&map, key_for(index)), values[index]);
            values[index] = NULL;
        }
        gyre_map twin = {0};
        for (size_t i = 0; i < KEYS; i++) {
            assert_ptr_equal(gyre_map_get(&map, key_for(i)), values[i]);
            if (values[i]) gyre_map_set(memory, &twin, key_for(i), values[i]);
        }
        assert_int_equal(twin.count, map.count);
        if (twin.count && twin.capacity == map.capacity) /* A map never shrinks. */
            assert_memory_equal(twin.slots, map.slots, map.capacity * sizeof *map.slots);
        gyre_map_free(memory, &twin);
    }
    gyre_map_free(memory, &map);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(lies_as_if_filled_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
