#include "host/world.h"

#include "host/lookahead.h"
#include "host/origin.h"
#include "host/watchdog.h"
#include "js/refusals.h"
#include "js/tracer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* This lives outside the heap, and nothing in it changes once script has run. */
struct gyre_world {
    const gyre_program *program;
    gyre_world_hooks hooks;
    gyre_heap_kind heap_kind;
    gyre_heap *heap;
    gyre_clock *clock;
    gyre_origin origin;
    gyre_guard *guard;
    gyre_loop *loop;
    gyre_js *js;
    JSContext *realm;
    sigjmp_buf escape;
    bool stopped;
    gyre_page_host page_host;
    /* The page as a run last left it, which the next may leave the same. */
    gyre_text page;
    uint64_t page_version;
    gyre_rig rig; /* For a test. */
    bool stops_when_loaded;
};

gyre_world *gyre_world_new(const gyre_program *program, const gyre_world_hooks *hooks,
                           gyre_heap_kind heap) {
    gyre_world *world = program->loaded;
    if (world && !world->rig.is_lent && heap == GYRE_HEAP_ARENA && !hooks->observer) {
        gyre_rig_restore(&world->rig, world->heap, hooks->sink);
        world->rig.is_lent = true;
        world->hooks = *hooks;
        world->hooks.sink = &world->rig.sink;
        return world;
    }
    world = gyre_world_try_new(program, hooks, heap);
    if (!world) gyre_exit_for_memory();
    return world;
}

/* Under a cap an arena takes what address space it can, and a stack that cannot grow is a crash. */
static gyre_heap *new_heap(gyre_heap_kind kind, const gyre_limits *limits) {
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) || cap.rlim_cur == RLIM_INFINITY)
        return gyre_heap_new(kind, limits->heap_mb << 20);
    size_t size = ((limits->stack_mb + 10) << 20) + cap.rlim_cur / 16;
    void *held = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (held == MAP_FAILED) return NULL;
    gyre_heap *heap = gyre_heap_new(kind, limits->heap_mb << 20);
    munmap(held, size);
    return heap;
}

gyre_world *gyre_world_try_new(const gyre_program *program, const gyre_world_hooks *hooks,
                               gyre_heap_kind heap) {
    gyre_world *world = gyre_allocate(&gyre_malloc_or_exit, sizeof *world);
    *world = (gyre_world){.program = program, .hooks = *hooks, .heap_kind = heap};
    gyre_rig_init(&world->rig, hooks->sink);
    if (program->harness) world->hooks.sink = &world->rig.sink;
    gyre_origin_init(&world->origin, program->files, program->node.disk);
    world->page_host = (gyre_page_host){&world->origin.loader, program->hidden, program->actions,
                                        program->action_count, hooks->page_observer};
    world->page.allocator = &gyre_malloc_or_exit;
    world->heap = new_heap(heap, &program->limits);
    if (world->heap && hooks->layout) gyre_arena_follow(world->heap, hooks->layout);
    if (world->heap)
        world->guard =
            gyre_guard_new(world->heap, &program->limits, world->hooks.sink, &world->escape);
    if (world->guard && (!program->real_clock || gyre_real_clock_new(&world->clock) == GYRE_OK))
        return world;
    world->stopped = true;
    gyre_world_free(world);
    return NULL;
}

static void build(gyre_world *world) {
    const gyre_program *program = world->program;
    gyre_allocator *allocator = gyre_guard_allocator(world->guard);
    gyre_loop_new(&(gyre_loop_config){allocator, world->clock, world->hooks.chooser,
                                      world->hooks.observer, program->hidden, program->horizon,
                                      program->horizon_generation, .names_tasks = true},
                  &world->loop);
    world->js = gyre_js_new(&(gyre_js_config){
        world->loop, world->hooks.sink, world->guard, program->epoch_ms, program->random_seed,
        program->network, program->mapper, program->host->manners});
    world->realm = gyre_js_new_realm(world->js);
    program->host->start(world->realm, program, &world->page_host);
}

static void note_horizon(gyre_world *world) {
    gyre_task_info refused = gyre_task_describe(gyre_loop_status_of(world->loop)->refused);
    gyre_time reached = world->program->horizon;
    if (!world->hooks.chooser) reached = GYRE_MAX(reached, gyre_loop_now(world->loop));
    gyre_time reached_ms = reached / GYRE_MS;
    char note[256];
    snprintf(note, sizeof note,
             "The run was ended at %.10g s of %s time, with %s tasks still coming and no end in "
             "sight. Choose another time with --until.",
             (double)reached_ms / 1000, world->clock ? "real" : "virtual",
             gyre_source_name(refused.source));
    gyre_js_note(world->realm, note);
}

uint64_t gyre_world_page_version(const gyre_world *world) {
    return world->program->host->has_page ? gyre_dom_version(world->realm) : 0;
}

void gyre_world_show_page(gyre_world *world) {
    gyre_sink *sink = world->hooks.sink;
    if (!sink->page || !world->program->host->has_page) return;
    uint64_t version = gyre_world_page_version(world);
    if (version != world->page_version) {
        gyre_text_truncate(&world->page, 0);
        gyre_dom_add_page(&world->page, world->realm);
        world->page_version = version;
    }
    if (world->page.length) sink->page(sink, world->page.bytes, world->page.length);
}

static gyre_step take_turn(gyre_world *world) {
    gyre_watchdog_watch(world->guard, world->program->limits.turn_seconds);
    gyre_step step = gyre_loop_step(world->loop);
    gyre_watchdog_watch(NULL, 0);
    return step;
}

/* The same for a test, which is over at its first failure. */
static gyre_ending take_test_turns(gyre_world *world) {
    gyre_harness *harness = world->program->harness;
    gyre_rig *rig = &world->rig;
    rig->failed = false;
    if (!world->loop) {
        build(world);
        harness->install(harness, world->realm, world->program->host);
    }
    gyre_test_stage stage;
    do {
        if (rig->failed || (stage = harness->advance(harness, world->realm)) == GYRE_TEST_OVER)
            break;
        if (stage != GYRE_LOADING && world->stops_when_loaded) return GYRE_PAUSED;
        if (world->hooks.chooser)
            gyre_loop_set_chooser(world->loop,
                                  stage == GYRE_LOADING ? &rig->usual : world->hooks.chooser);
        if (world->hooks.between_turns && !world->hooks.between_turns(world->hooks.context))
            return GYRE_PAUSED;
    } while (take_turn(world) == GYRE_STEP_RAN);
    const char *failure = rig->failed ? NULL : harness->conclude(harness, world->realm);
    if (failure) rig->sink.fail(&rig->sink, failure, failure);
    if (!failure && gyre_loop_status_of(world->loop)->refused) {
        note_horizon(world);
        return GYRE_CUT_AT_HORIZON;
    }
    return GYRE_FINISHED;
}

static gyre_ending take_turns(gyre_world *world) {
    if (world->program->harness) return take_test_turns(world);
    if (!world->loop) build(world);
    gyre_step step;
    do {
        if (world->hooks.between_turns && !world->hooks.between_turns(world->hooks.context))
            return GYRE_PAUSED;
    } while ((step = take_turn(world)) == GYRE_STEP_RAN ||
             (step == GYRE_STEP_HORIZON &&
              gyre_look_ahead(world->loop, world->guard, world->program, &world->hooks)));
    if (step == GYRE_STEP_HORIZON) {
        note_horizon(world);
        return GYRE_CUT_AT_HORIZON;
    }
    world->program->host->finish(world->realm);
    gyre_world_show_page(world);
    return GYRE_FINISHED;
}

gyre_ending gyre_world_run(gyre_world *world) {
    world->stopped = false;
    gyre_js_resume_in(world->realm);
    if (!sigsetjmp(world->escape, false)) {
        gyre_ending ending = take_turns(world);
        if (ending != GYRE_PAUSED) gyre_js_report_hidden_refusal(world->realm, world->hooks.sink);
        return ending;
    }
    gyre_watchdog_watch(NULL, 0);
    world->stopped = true;
    return gyre_guard_ran_out_of_tasks(world->guard) ? GYRE_RAN_OUT_OF_TASKS
                                                     : GYRE_STOPPED_BY_LIMIT;
}

gyre_world *gyre_world_load(const gyre_program *program, gyre_sink *sink) {
    gyre_world *world = gyre_world_new(program, &(gyre_world_hooks){sink}, GYRE_HEAP_ARENA);
    world->hooks.chooser = &world->rig.usual;
    world->stops_when_loaded = true;
    if (gyre_world_run(world) != GYRE_PAUSED) {
        gyre_world_free(world);
        return NULL;
    }
    world->stops_when_loaded = false;
    gyre_world_prepare_for_snapshots(world);
    gyre_rig_save(&world->rig, world->heap);
    return world;
}

bool gyre_world_call(gyre_world *world, void (*action)(void *context), void *context) {
    if (sigsetjmp(world->escape, false)) {
        world->stopped = true;
        return false;
    }
    if (!world->loop) build(world);
    action(context);
    return true;
}

void gyre_world_abandon(gyre_world *world) {
    world->stopped = true;
}

/* An arena is simply unmapped. Taking a plain heap apart proves that nothing leaks. */
static void dismantle(gyre_world *world) {
    if (world->loop) {
        gyre_loop_clear(world->loop);
        gyre_js_free(world->js);
        gyre_loop_free(world->loop);
    }
    gyre_guard_free(world->guard);
    if (!gyre_heap_used(world->heap)) return;
    fprintf(stderr, "gyre: internal error: %zu bytes leaked\n", gyre_heap_used(world->heap));
    gyre_heap_disown(world->heap);
}

void gyre_world_free(gyre_world *world) {
    if (!world) return;
    if (world->rig.is_lent) {
        world->rig.is_lent = false;
        gyre_js_forget_agents();
        return;
    }
    if (world->heap_kind == GYRE_HEAP_PLAIN && !world->stopped) dismantle(world);
    gyre_js_forget_agents();
    gyre_text_free(&world->page);
    gyre_rig_free(&world->rig);
    gyre_heap_free(world->heap);
    gyre_real_clock_free(world->clock);
    gyre_release(&gyre_malloc_or_exit, world);
}

gyre_heap *gyre_world_heap(const gyre_world *world) {
    return world->heap;
}

gyre_loop *gyre_world_loop(const gyre_world *world) {
    return world->loop;
}

JSContext *gyre_world_realm(const gyre_world *world) {
    return world->realm;
}

JSContext *gyre_world_running_realm(const gyre_world *world) {
    const gyre_task *running = gyre_loop_status_of(world->loop)->running;
    JSContext *ctx = running ? gyre_js_realm_on(gyre_task_describe(running).loop) : NULL;
    return ctx ? ctx : world->realm;
}

gyre_js_site gyre_world_current_site(const gyre_world *world) {
    JSContext *ctx = gyre_world_running_realm(world);
    gyre_js_site site = gyre_js_authors_site(ctx);
    gyre_js_map_site(ctx, &site);
    return site;
}

void gyre_world_prepare_for_snapshots(gyre_world *world) {
    /* This collects garbage, and lets the heap double before the next collection. Near the limit,
     * that would stop a program that finishes when it is run alone. */
    enum { SPARE_HEAP_MB = 16 };
    if ((4 * gyre_heap_used(world->heap) >> 20) + SPARE_HEAP_MB >= world->program->limits.heap_mb)
        return;
    /* A loaded world was collected before it was kept. */
    if (world->rig.image && gyre_arena_extent(world->heap) < world->rig.image_size / 4 * 5) return;
    gyre_js_prepare_for_snapshots(world->js);
}
