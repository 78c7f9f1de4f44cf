#include "host/one_test.h"

#include <string.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* Past this size it is cheaper to find the pages that a test writes than to copy them all. */
enum { LARGEST_COPIED_IMAGE = 4 << 20 };

static gyre_sink *target_of(gyre_sink *sink) {
    return ((gyre_rig *)sink)->target;
}

static void print(gyre_sink *sink, gyre_stream stream, const char *text, size_t length) {
    target_of(sink)->print(target_of(sink), stream, text, length);
}

static void fail(gyre_sink *sink, const char *summary, const char *report) {
    ((gyre_rig *)sink)->failed = true;
    target_of(sink)->fail(target_of(sink), summary, report);
}

static void sample(gyre_sink *sink, const char *what) {
    gyre_rig *rig = (gyre_rig *)sink;
    rig->target->sample(rig->target, what);
    if (rig->image) return;
    GYRE_EACH (const char *, known, &rig->samples)
        if (*known == what) return;
    GYRE_PUSH(memory, &rig->samples, what);
}

static void note(gyre_sink *sink, const char *text) {
    target_of(sink)->note(target_of(sink), text);
}

/* Lateness is only offered on a reading of the clock, which is a sample already. */
static size_t choose_usual(gyre_chooser *chooser, const gyre_choice *choice) {
    if (choice->kind != GYRE_CHOICE_LATENESS)
        sample(&GYRE_CONTAINER(chooser, gyre_rig, usual)->sink,
               "the order of work while the file loaded");
    return 0;
}

void gyre_rig_init(gyre_rig *rig, gyre_sink *target) {
    *rig = (gyre_rig){{print, fail, sample, note},
                      target,
                      {choose_usual, GYRE_FOREVER, GYRE_FOREVER, .skips_quiet = true}};
}

void gyre_rig_free(gyre_rig *rig) {
    gyre_snapshots_free(rig->changes);
    gyre_release(memory, rig->image);
    GYRE_VECTOR_FREE(memory, &rig->samples);
}

void gyre_rig_save(gyre_rig *rig, gyre_heap *arena) {
    if (gyre_arena_extent(arena) > LARGEST_COPIED_IMAGE) gyre_arena_settle(arena);
    rig->image_size = gyre_arena_extent(arena);
    rig->image = memcpy(memory->resize(memory, NULL, rig->image_size), arena, rig->image_size);
}

void gyre_rig_restore(gyre_rig *rig, gyre_heap *arena, gyre_sink *target) {
    if (rig->changes) {
        gyre_snapshots_restore(rig->changes);
    } else {
        memcpy(arena, rig->image, rig->image_size);
        if (rig->image_size > LARGEST_COPIED_IMAGE) gyre_snapshots_lend(&rig->changes, arena);
    }
    rig->target = target;
    GYRE_EACH (const char *, what, &rig->samples) target->sample(target, *what);
}
