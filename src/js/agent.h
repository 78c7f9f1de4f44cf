/* The insides of an agent and its realms, for src/js alone. */
#ifndef GYRE_JS_AGENT_H
#define GYRE_JS_AGENT_H

#include "base/list.h"
#include "base/map.h"
#include "base/vector.h"
#include "js/engine/engine.h"
#include "js/guard.h"

struct gyre_js_object;
struct gyre_js_interface;

struct gyre_js {
    gyre_js_config config;
    gyre_allocator *allocator;
    gyre_heap *heap;
    JSRuntime *runtime;
    const gyre_loop_status *status;
    uint64_t near_microtasks, near_tasks; /* From these counts on, the guard sees each entry. */
    gyre_list realms;
    gyre_js *first, *next, *last; /* Siblings in order of creation. Only the first has `last`. */
    int depth;                    /* How many times the door has been entered and not left. */
    int stack_loans;              /* See gyre_guard_lend_stack. */
    uint32_t children;            /* Seeds each one's random numbers apart. */
    uint32_t continuation;
    uint32_t *awaiting_stamp; /* See jobs.c. */
    uint64_t random_state;
    uint64_t waking_turn;          /* The last in which it sent something to another agent. */
    gyre_text unfinished_lines[2]; /* Of each stream. */
    bool printed_after_waking, halted;
    gyre_js *printer; /* In the first agent: who has printed, if only one has. */
    bool several_printed;
    JSAtom probe_key; /* Once a text has been traced. */
    void (*use_listener)(struct gyre_js_object *object, const struct gyre_js_interface *interface,
                         const char *member);
    size_t collects_at;         /* The threshold, when it was last looked at. */
    bool collection_observable; /* Script can tell when the collector runs... */
    bool awaits_collection;     /* ...and has asked to be called then. */
};

typedef struct {
    const gyre_js_state_type *type;
    void *state;
} gyre_realm_state;

typedef struct {
    gyre_link link;
    gyre_js *js;
    JSContext *ctx;
    JSValue global;
    struct gyre_js_object *global_object;
    gyre_js_error_handler *error_handler;
    int64_t time_origin_ms;
    bool closed;
    gyre_map state_of_type;
    GYRE_VECTOR(gyre_realm_state) states;
} gyre_realm;

static inline gyre_realm *gyre_realm_of(JSContext *ctx) {
    return gyre_engine_opaque_of(ctx);
}

/* The realm whose script is running on this thread, for hooks that the engine gives no context. */
extern _Thread_local JSContext *gyre_js_running_realm;

void gyre_js_register_object_class(gyre_js *js);
extern JSClassExoticMethods gyre_js_exotic_methods;
/* Makes a prototype's objects iterable, and unless `only_iterable` gives them `forEach` and kin. */
void gyre_js_make_array_like(JSContext *ctx, JSValueConst prototype, bool only_iterable);
void gyre_js_free_global_object(gyre_realm *realm);
/* Queues the engine's job for an import() behind the loading of its module. */
void gyre_js_queue_import(JSContext *ctx, JSValueConst referrer, JSValueConst specifier,
                          gyre_work job);
/* Adds a site's place, its line of source and a caret under its column. */
void gyre_js_add_excerpt(JSContext *ctx, gyre_text *text, const gyre_js_site *site);

/* Runs a compiled classic script, or an array of the parts of one. May throw. */
JSValue gyre_js_evaluate_script(JSContext *ctx, JSValue compiled);

/* Prints what gyre_js_write has kept. */
void gyre_js_finish_lines(JSContext *ctx);

/* Each new realm goes through these. */
void gyre_js_install_outside(JSContext *ctx); /* Math.random. */
void gyre_js_install_repairs(JSContext *ctx); /* Makes the engine give V8's answers. */

/* Call before script gets a weak reference. From then on the collector runs at the same moments
 * in a search as in a replay. */
void gyre_js_expose_collection(JSContext *ctx);

/* Ends the program because the heap is full. Does not return. */
_Noreturn void gyre_js_stop_for_memory(JSContext *ctx);

/* Adds the stack at which a program is stopped, and returns its innermost site. If the engine was
 * `interrupted`, that may be a loop which has no place of its own. */
gyre_js_site gyre_js_add_final_stack(JSContext *ctx, gyre_text *text, bool interrupted);
/* Gives a stack to an error that has no frames: the place where `file` quotes `quoted`. */
void gyre_js_locate_error(JSContext *ctx, JSValueConst error, const char *file, const char *quoted);
/* Adds the frames of an error's `stack` in the same form, without its heading. */
void gyre_js_add_error_stack(JSContext *ctx, gyre_text *text, JSValueConst error);
/* After a collection that freed little, puts the next one off, by a part of the `room` left. */
void gyre_js_pace_collector(gyre_js *js, size_t room);

#endif
