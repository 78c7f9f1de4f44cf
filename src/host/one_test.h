/* How a world runs one test of a file, and how the next starts from where loading ended. */
#ifndef GYRE_HOST_ONE_TEST_H
#define GYRE_HOST_ONE_TEST_H

#include "base/memory/snapshots.h"
#include "base/vector.h"
#include "js/js.h"

typedef enum { GYRE_LOADING, GYRE_TESTING, GYRE_TEST_OVER } gyre_test_stage;

struct gyre_host_profile;

/* src/test provides this. It lives outside the heap. */
typedef struct gyre_harness gyre_harness;
struct gyre_harness {
    void (*install)(gyre_harness *self, JSContext *ctx, const struct gyre_host_profile *host);
    /* Called between turns, perhaps twice between the same two. */
    gyre_test_stage (*advance)(gyre_harness *self, JSContext *ctx);
    /* For a run that has ended without a failure. Returns the one that this amounts to, or NULL. */
    const char *(*conclude)(gyre_harness *self, JSContext *ctx);
};

/* What stands between such a world's heap and its hooks, so that the hooks can be exchanged. */
typedef struct {
    gyre_sink sink; /* Passes everything on to `target`. */
    gyre_sink *target;
    gyre_chooser usual; /* Loading takes the usual order, and so is no part of a schedule. */
    bool failed;

    char *image; /* The heap as loading left it, or NULL. */
    size_t image_size;
    gyre_snapshots *changes;           /* Since a large image was last copied, or NULL. */
    GYRE_VECTOR(const char *) samples; /* Those that loading took. */
    bool is_lent;
} gyre_rig;

void gyre_rig_init(gyre_rig *rig, gyre_sink *target);
void gyre_rig_free(gyre_rig *rig);
void gyre_rig_save(gyre_rig *rig, gyre_heap *arena);
void gyre_rig_restore(gyre_rig *rig, gyre_heap *arena, gyre_sink *target);

#endif
