#include "test/baseline.h"

#include <string.h>

static uint64_t key_of(const char *file, const char *name) {
    return gyre_hash(gyre_hash(0, file, strlen(file) + 1), name, strlen(name));
}

void gyre_baseline_add(gyre_baseline *baseline, const char *file, const char *name) {
    gyre_map_set(&gyre_malloc_or_exit, &baseline->tests, key_of(file, name), baseline);
}

bool gyre_baseline_has(const gyre_baseline *baseline, const char *file, const char *name) {
    return baseline->takes_all || gyre_map_get(&baseline->tests, key_of(file, name));
}

void gyre_baseline_free(gyre_baseline *baseline) {
    gyre_map_free(&gyre_malloc_or_exit, &baseline->tests);
}
