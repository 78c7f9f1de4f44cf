/* A world is one run of a program: its loop, its script and all their state, in one heap. */
#ifndef GYRE_HOST_WORLD_H
#define GYRE_HOST_WORLD_H

#include "host/profile.h"

/* All of these live outside the heap. Only the sink is required. */
typedef struct {
    gyre_sink *sink;
    gyre_chooser *chooser;
    gyre_observer *observer;
    /* Called with nothing on the stack, when the heap may be copied. False pauses the run. */
    bool (*between_turns)(void *context);
    void *context;
    gyre_page_observer *page_observer;
    const gyre_layout *layout; /* For an arena. */
} gyre_world_hooks;

typedef enum {
    GYRE_FINISHED,
    GYRE_PAUSED,
    GYRE_CUT_AT_HORIZON,
    /* After these two the heap must be restored from a snapshot, or the world freed. */
    GYRE_STOPPED_BY_LIMIT,
    GYRE_RAN_OUT_OF_TASKS,
} gyre_ending;

/* Sanitizers cannot see into an arena, so their builds use plain heaps unless told otherwise. */
#ifdef GYRE_PLAIN_MALLOC
#define GYRE_USUAL_HEAP GYRE_HEAP_PLAIN
#else
#define GYRE_USUAL_HEAP GYRE_HEAP_ARENA
#endif

/* The program is borrowed for the world's life. */
gyre_world *gyre_world_new(const gyre_program *program, const gyre_world_hooks *hooks,
                           gyre_heap_kind heap);
/* The same, but NULL if there is no room for its heap. */
gyre_world *gyre_world_try_new(const gyre_program *program, const gyre_world_hooks *hooks,
                               gyre_heap_kind heap);
void gyre_world_free(gyre_world *world); /* Accepts NULL. */
/* Runs a test file until it has loaded, and keeps that state. NULL if it failed to load. */
gyre_world *gyre_world_load(const gyre_program *program, gyre_sink *sink);
/* Goes on from wherever the heap now stands. */
gyre_ending gyre_world_run(gyre_world *world);
/* For a caller that takes the turns itself, in `action`. False if a limit stopped the world. */
bool gyre_world_call(gyre_world *world, void (*action)(void *context), void *context);
/* For a caller that has jumped out of that call. The world can then only be freed. */
void gyre_world_abandon(gyre_world *world);

gyre_heap *gyre_world_heap(const gyre_world *world);
/* These are valid from the first call of between_turns. */
gyre_loop *gyre_world_loop(const gyre_world *world);
JSContext *gyre_world_realm(const gyre_world *world);
JSContext *gyre_world_running_realm(const gyre_world *world); /* It may be a worker's. */
gyre_js_site gyre_world_current_site(const gyre_world *world);
void gyre_world_prepare_for_snapshots(gyre_world *world);
uint64_t gyre_world_page_version(const gyre_world *world); /* See gyre_dom_version. */
/* Gives the sink the DOM as it stands. A run that finishes does this by itself. */
void gyre_world_show_page(gyre_world *world);

#endif
