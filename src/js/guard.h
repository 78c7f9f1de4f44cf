/* Holds a program to its limits, and hands out its memory.
 *
 * Script can catch anything that the engine throws, so a limit is no exception: the guard jumps
 * out of the engine, and the heap must then be restored from a snapshot or discarded. */
#ifndef GYRE_JS_GUARD_H
#define GYRE_JS_GUARD_H

#include "js/js.h"
#include "js/limits.h"

#include <setjmp.h>

/* What siglongjmp passes to the escape. The sink has been told why. */
enum { GYRE_STOPPED = 1 };

/* One guard serves all the agents of a heap, and lives in it. NULL if the heap is full. */
gyre_guard *gyre_guard_new(gyre_heap *heap, const gyre_limits *limits, gyre_sink *sink,
                           sigjmp_buf *escape);
void gyre_guard_free(gyre_guard *guard);
gyre_allocator *gyre_guard_allocator(gyre_guard *guard);
/* Of the last turn, to the nearest thousand. */
uint64_t gyre_guard_steps(const gyre_guard *guard, const gyre_loop *loop);
/* Whether the program was stopped for the number of its tasks. */
bool gyre_guard_ran_out_of_tasks(const gyre_guard *guard);
/* For a signal handler that finds the turn too long. The program stops at its next step or
 * allocation; or, `at_once`, here, with no place named. */
void gyre_guard_time_is_up(gyre_guard *guard, bool at_once);
bool gyre_guard_is_excused(const gyre_guard *guard);

/* For src/js. */
/* Brackets work of gyre's own that is sure to end, and so is no part of the task's time. */
void gyre_guard_excuse(JSContext *ctx, bool is_excused);
gyre_heap *gyre_guard_heap(gyre_guard *guard);
void gyre_guard_describe(gyre_guard *guard, struct gyre_canon *canon);
JSRuntime *gyre_guard_new_runtime(gyre_js *js);
/* Call on entering script near the limit on microtasks or tasks. Past one, this does not return. */
void gyre_guard_see_entry(JSContext *ctx);
/* Call when the engine makes a backtrace. If it is for an interrupt, this does not return. */
void gyre_guard_see_backtrace(JSContext *ctx);
/* gyre_loop_overlap, for the turn in which `ctx` is running script. */
bool gyre_guard_overlap(JSContext *ctx, gyre_time spent);
/* An error may be reported with the stack all but full. 1 lends it some more, and -1 ends that. */
void gyre_guard_lend_stack(JSContext *ctx, int change);
void gyre_guard_count_output(JSContext *ctx, size_t length);

#endif
