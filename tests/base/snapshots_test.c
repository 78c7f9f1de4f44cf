/* Random pushes, writes and restores, against whole copies. */
#include "base/memory/snapshots.h"

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 12, LARGEST = 1 << 18, BLOCKS = 8, ROUNDS = 6000 };

typedef struct {
    unsigned char *blocks[BLOCKS];
    size_t sizes[BLOCKS];
} contents;

static uint64_t digest(const gyre_heap *heap, const contents *state) {
    uint64_t hash = gyre_heap_used(heap);
    for (int i = 0; i < BLOCKS; i++)
        if (state->blocks[i]) hash = gyre_hash(hash, state->blocks[i], state->sizes[i]);
    return hash;
}

static void change_something(gyre_heap *heap, contents *state, uint64_t *seed) {
    size_t i = gyre_random(seed) % BLOCKS;
    if (state->blocks[i] && gyre_random(seed) % 16) {
        state->blocks[i][gyre_random(seed) % state->sizes[i]]++;
        return;
    }
    state->sizes[i] = 1 + gyre_random(seed) % (LARGEST >> gyre_random(seed) % 14);
    state->blocks[i] = state->blocks[i] ? gyre_heap_resize(heap, state->blocks[i], state->sizes[i])
                                        : gyre_heap_allocate(heap, state->sizes[i], 0);
    memset(state->blocks[i], (int)*seed, state->sizes[i]);
}

static void restores_what_each_snapshot_saw(void **unused) {
    gyre_heap *heap = gyre_heap_new(GYRE_HEAP_ARENA, 64 << 20);
    contents *state = gyre_heap_allocate(heap, sizeof *state, 0);
    *state = (contents){0};
    gyre_snapshots *snapshots = gyre_snapshots_new(heap);
    uint64_t seed = 1, digests[DEEPEST];
    size_t depth = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t action = gyre_random(&seed) % 8;
        if (!depth || (action < 4 && depth < DEEPEST)) {
            digests[depth++] = digest(heap, state);
            gyre_snapshots_push(snapshots);
        } else {
            depth -= gyre_random(&seed) % GYRE_MIN(depth, 3);
            gyre_snapshots_keep(snapshots, depth);
        }
        if (action >= 5) {
            gyre_snapshots_restore(snapshots);
            assert_true(digest(heap, state) == digests[depth - 1]);
        }
        for (int i = 0; i < 4; i++) change_something(heap, state, &seed);
    }
    gyre_snapshots_free(snapshots);
    gyre_heap_free(heap);
}

static void pages_that_are_left_alone_stop_being_copied(void **unused) {
    gyre_heap *heap = gyre_heap_new(GYRE_HEAP_ARENA, 64 << 20);
    size_t size = 4 << 20;
    char *block = gyre_heap_allocate(heap, size, 0);
    gyre_snapshots *snapshots = gyre_snapshots_new(heap);
    gyre_snapshots_push(snapshots);
    memset(block, 1, size);
    assert_true(gyre_snapshots_bytes(snapshots) >= size);
    for (int i = 0; i < 500; i++) {
        gyre_snapshots_restore(snapshots);
        block[0] = 2;
    }
    assert_true(gyre_snapshots_bytes(snapshots) < size / 16);
    block[size - 1] = 3;
    gyre_snapshots_restore(snapshots);
    assert_int_equal(block[0] + block[size - 1], 0);
    gyre_snapshots_free(snapshots);
    gyre_heap_free(heap);
}

enum { ROW = 20000, APART = 500 };

/* Returns the bytes that a snapshot holds once every APARTth of a row of blocks has been written.
 */
static size_t write_far_apart(gyre_layout *layout, size_t first_size, bool improves) {
    static char *blocks[ROW];
    gyre_heap *heap = gyre_heap_new(GYRE_HEAP_ARENA, 64 << 20);
    gyre_arena_follow(heap, layout);
    for (size_t i = 0; i < ROW; i++) {
        size_t size = first_size + i % 50;
        blocks[i] = memset(gyre_heap_allocate(heap, size, 0), (int)(i % 100), size);
    }
    gyre_snapshots *snapshots = gyre_snapshots_new(heap);
    gyre_snapshots_push(snapshots);
    for (size_t i = 0; i < ROW; i += APART) blocks[i][0] = 100;
    size_t bytes = gyre_snapshots_bytes(snapshots);
    gyre_offsets written = {0};
    gyre_snapshots_list_writes(snapshots, &written);
    assert_int_equal(gyre_layout_improve(layout, heap, &written, 0.5), improves);
    gyre_snapshots_restore(snapshots);
    for (size_t i = 0; i < ROW; i++)
        for (size_t at = 0; at < first_size + i % 50; at++)
            if (blocks[i][at] != (char)(i % 100)) fail_msg("block %zu has changed", i);
    GYRE_VECTOR_FREE(&gyre_malloc, &written);
    gyre_snapshots_free(snapshots);
    gyre_heap_free(heap);
    return bytes;
}

static void a_layout_gathers_what_is_written(void **unused) {
    gyre_layout layout = {0};
    size_t scattered = write_far_apart(&layout, 24, true);
    assert_true(write_far_apart(&layout, 24, false) <= scattered / 10);
    write_far_apart(&layout, 32, true); /* A layout that does not fit does no harm. */
    gyre_layout_free(&layout);
}

static void freeing_an_old_block_leaves_its_page_alone(void **unused) {
    static char *blocks[ROW];
    gyre_heap *heap = gyre_heap_new(GYRE_HEAP_ARENA, 64 << 20);
    for (size_t i = 0; i < ROW; i++) blocks[i] = gyre_heap_allocate(heap, 40, 0);
    size_t used = gyre_heap_used(heap);
    gyre_snapshots *snapshots = gyre_snapshots_new(heap);
    gyre_arena_leave_old_blocks(heap);
    gyre_snapshots_push(snapshots);
    for (size_t i = 0; i < ROW; i++) gyre_heap_release(heap, blocks[i]);
    assert_int_equal(gyre_heap_used(heap), 0);
    assert_true(gyre_snapshots_bytes(snapshots) < used / 10);
    void *fresh = gyre_heap_allocate(heap, 40, 0);
    gyre_heap_release(heap, fresh);
    assert_ptr_equal(gyre_heap_allocate(heap, 40, 0), fresh);
    gyre_snapshots_restore(snapshots);
    assert_int_equal(gyre_heap_used(heap), used);
    gyre_snapshots_free(snapshots);
    gyre_heap_free(heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(restores_what_each_snapshot_saw),
        cmocka_unit_test(pages_that_are_left_alone_stop_being_copied),
        cmocka_unit_test(a_layout_gathers_what_is_written),
        cmocka_unit_test(freeing_an_old_block_leaves_its_page_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
