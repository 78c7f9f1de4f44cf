#include "base/memory/canon.h"
#include "base/memory/heap_blocks.h"
#include "js/agent.h"
#include "js/engine/engine.h"
#include "js/long_tasks.h"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

const gyre_limits gyre_default_limits = {
    .steps = 3000000000,
    .turn_seconds = 10,
    .microtasks = 10000000,
    .tasks = 10000000,
    .pending = 4000000,
    .heap_mb = 1024,
    /* An engine frame takes about 1.6 KB, so this holds some 15,000, a little more than V8 does. */
    .stack_mb = 24,
    .output_mb = 64,
    .source_mb = 64,
    .har_mb = 512,
    .fetch_seconds = 30,
};

enum { STEPS_PER_POLL = 1000, BYTES_PER_LINK = 1024 };
/* This is about V8's pace. A task pays in whole milliseconds, so that a short one costs nothing and
 * none leaves a remainder for the next. The first is fewer steps, since V8 has yet to optimise. */
enum { POLLS_PER_MS = 400, POLLS_OF_FIRST_MS = 150 };
/* After this many polls, other loops go on during a worker's task. */
enum { POLLS_ALONE = 10000 };
#define POLL_TIME_IN_MODEL_1 ((gyre_time)10) /* Only such a poll took time. */
/* The microtask or task that passes a limit is not let in, so the last few are asked for a line. */
enum { ENTRIES_WITH_A_PLACE = 16, POLLS_FOR_A_PLACE = 8 };
#define SECONDS_BETWEEN_CHECKS 0.02
#define MB ((size_t)1 << 20)
#define STACK_MARGIN(size) GYRE_MAX(2 * MB, (size) / 12)

typedef enum {
    NONE,
    STEPS,
    SECONDS,
    MICROTASK_SECONDS,
    MICROTASKS,
    TASKS,
    PENDING,
    HEAP,
    MICROTASK_HEAP,
    OUTPUT
} limit;

static const struct {
    const char *before, *after, *option;
    size_t offset;
} wording[] = {
    [STEPS] = {"one task took more than", "steps; is this loop endless?", "--max-steps",
               offsetof(gyre_limits, steps)},
    [SECONDS] = {"one task ran for more than", "s; is this loop endless?", "--max-task-seconds",
                 offsetof(gyre_limits, turn_seconds)},
    [MICROTASK_SECONDS] = {"microtasks ran in a row for more than", "s, starving every task",
                           "--max-task-seconds", offsetof(gyre_limits, turn_seconds)},
    [MICROTASKS] = {"more than", "microtasks ran in a row, starving every task", "--max-microtasks",
                    offsetof(gyre_limits, microtasks)},
    [TASKS] = {"more than", "tasks ran; does each queue another for ever?", "--max-tasks",
               offsetof(gyre_limits, tasks)},
    [PENDING] = {"more than", "timers and tasks were waiting at once", "--max-pending",
                 offsetof(gyre_limits, pending)},
    [HEAP] = {"out of memory; the heap may hold", "MB", "--max-heap",
              offsetof(gyre_limits, heap_mb)},
    [MICROTASK_HEAP] = {"microtasks ran in a row, starving every task, until they had filled",
                        "MB of memory", "--max-heap", offsetof(gyre_limits, heap_mb)},
    [OUTPUT] = {"the program printed more than", "MB", "--max-output",
                offsetof(gyre_limits, output_mb)},
};

struct gyre_guard {
    gyre_allocator allocator;
    gyre_heap *heap;
    gyre_sink *sink;
    sigjmp_buf *escape;
    gyre_limits limits;
    size_t heap_ceiling; /* Past the limit, script runs on this far in search of a line to name. */
    size_t stack_size;
    uint64_t output;
    uint64_t polled_turn, polls;
    double turn_started, next_time_check;
    limit passed;
    int steps_without_a_line, polls_for_a_place;
    gyre_js_site last_place;
    bool unwinding, reporting, out_of_time, is_excused;
};

static _Noreturn void stop(gyre_guard *guard, limit passed, JSContext *ctx) {
    /* If reporting fails for want of memory too, report without a place. */
    if (guard->reporting) ctx = NULL;
    if (guard->out_of_time) passed = guard->passed;
    bool interrupted = guard->unwinding;
    guard->reporting = true;
    guard->unwinding = false;
    guard->passed = passed;
    guard->heap_ceiling = SIZE_MAX;
    gyre_text summary = {&gyre_malloc_or_exit}, report = {&gyre_malloc_or_exit},
              stack = {&gyre_malloc_or_exit};
    uint64_t value = *(uint64_t *)((char *)&guard->limits + wording[passed].offset);
    size_t mapped = guard->heap->kind == GYRE_HEAP_ARENA ? gyre_arena_size(guard->heap) : SIZE_MAX;
    bool is_capped = passed == HEAP && mapped / MB < value;
    if (is_capped) value = mapped / MB;
    gyre_text_format(&summary, "Stopped: %s %llu %s", wording[passed].before,
                     (unsigned long long)value, wording[passed].after);
    if (ctx) {
        JS_SetMaxStackSize(JS_GetRuntime(ctx), 0);
        gyre_js_site site = gyre_js_add_final_stack(ctx, &stack, interrupted);
        if (!site.file[0] && guard->last_place.file[0]) {
            site = guard->last_place;
            gyre_text_format(&stack, "    at %s:%d:%d\n", site.file, site.line, site.column);
        }
        gyre_js_add_excerpt(ctx, &report, &site);
    }
    gyre_text_format(&report, "%s\n%sRaise the limit with %s.", summary.bytes,
                     gyre_text_string(&stack), is_capped ? "ulimit -v" : wording[passed].option);
    guard->sink->fail(guard->sink, summary.bytes, report.bytes);
    gyre_text_free(&summary);
    gyre_text_free(&report);
    gyre_text_free(&stack);
    gyre_js_running_realm = NULL;
    siglongjmp(*guard->escape, GYRE_STOPPED);
}

void gyre_guard_excuse(JSContext *ctx, bool is_excused) {
    gyre_guard *guard = gyre_js_of(ctx)->config.guard;
    guard->is_excused = is_excused;
    guard->turn_started = 0;
}

bool gyre_guard_is_excused(const gyre_guard *guard) {
    return guard->is_excused;
}

void gyre_guard_time_is_up(gyre_guard *guard, bool at_once) {
    if (guard->reporting) return;
    if (!guard->passed) guard->passed = SECONDS;
    guard->out_of_time = true;
    if (at_once) stop(guard, guard->passed, NULL);
    guard->heap_ceiling = 0;
    if (gyre_js_running_realm) gyre_engine_poll_after(gyre_js_running_realm, 1);
}

void gyre_js_stop_for_memory(JSContext *ctx) {
    gyre_js *js = JS_GetRuntimeOpaque(JS_GetRuntime(ctx));
    if (!js) gyre_exit_for_memory(); /* A runtime that only reads JSON. */
    stop(js->config.guard, HEAP, gyre_realm_of(ctx) ? ctx : NULL); /* It may be half built. */
}

void gyre_guard_count_output(JSContext *ctx, size_t length) {
    gyre_guard *guard = gyre_js_of(ctx)->config.guard;
    guard->output += length + 1;
    if (guard->output > guard->limits.output_mb * MB) stop(guard, OUTPUT, ctx);
}

/* Processor time leaves out a wait for a reader of the output, but costs a system call. */
static bool turn_is_too_long(gyre_guard *guard) {
    double now = gyre_wall_seconds();
    if (guard->polls == 1)
        guard->turn_started = 0;
    else if (now < guard->next_time_check)
        return false;
    guard->next_time_check = now + SECONDS_BETWEEN_CHECKS;
    if (guard->polls == 1) return false;
    if (!guard->turn_started) guard->turn_started = gyre_processor_seconds();
    return gyre_processor_seconds() - guard->turn_started > (double)guard->limits.turn_seconds;
}

static limit find_passed_limit(gyre_guard *guard, const gyre_loop_status *loop) {
    const gyre_limits *limits = &guard->limits;
    if (guard->polled_turn != loop->turns) guard->polls = 0;
    guard->polled_turn = loop->turns;
    guard->polls++;
    if (loop->pending > limits->pending) return PENDING;
    if (gyre_heap_used(guard->heap) >
        limits->heap_mb * MB) /* A chain of promises keeps each link. */
        return loop->microtasks > limits->heap_mb * MB / BYTES_PER_LINK ? MICROTASK_HEAP : HEAP;
    if (guard->polls * STEPS_PER_POLL > limits->steps) return STEPS;
    if (!turn_is_too_long(guard)) return NONE;
    return loop->microtasks > guard->polls ? MICROTASK_SECONDS : SECONDS;
}

void gyre_guard_see_entry(JSContext *ctx) {
    const gyre_js *js = gyre_js_of(ctx);
    gyre_guard *guard = js->config.guard;
    if (guard->reporting) return;
    if (js->status->microtasks > guard->limits.microtasks) stop(guard, MICROTASKS, ctx);
    if (js->status->turns > guard->limits.tasks) stop(guard, TASKS, ctx);
    guard->polls_for_a_place = POLLS_FOR_A_PLACE;
    gyre_engine_poll_after(ctx, 1);
}

/* Such a poll does not stand for a thousand steps, so it counts for nothing. */
static void seek_place(gyre_guard *guard, JSContext *ctx) {
    gyre_js_site site = gyre_js_current_site(ctx);
    if (site.file[0]) guard->last_place = site;
    guard->polls_for_a_place = site.file[0] ? 0 : guard->polls_for_a_place - 1;
    gyre_engine_poll_after(ctx, guard->polls_for_a_place ? 1 : STEPS_PER_POLL);
}

bool gyre_guard_overlap(JSContext *ctx, gyre_time spent) {
    gyre_guard *guard = gyre_js_of(ctx)->config.guard;
    gyre_loop *loop = gyre_js_loop(ctx);
    uint64_t polls = guard->polled_turn == gyre_loop_status_of(loop)->turns ? guard->polls : 0;
    double started = guard->turn_started;
    if (guard->reporting || !gyre_loop_overlap(loop, spent)) return false;
    guard->polled_turn = gyre_loop_status_of(loop)->turns;
    guard->polls = polls;
    guard->turn_started = started;
    gyre_js_running_realm = ctx;
    return true;
}

bool gyre_js_is_halted(JSContext *ctx) {
    return gyre_js_of(ctx)->halted;
}

JSValue gyre_js_throw_halt(JSContext *ctx) {
    JS_Throw(ctx, JS_NULL);
    JS_SetUncatchableException(ctx, true);
    return JS_EXCEPTION;
}

void gyre_js_halt(JSContext *ctx) {
    gyre_js_finish_lines(ctx);
    gyre_js_of(ctx)->halted = true;
    gyre_engine_poll_after(ctx, 1);
}

static void pass_time(const gyre_js *js, JSContext *ctx) {
    uint64_t polls = js->config.guard->polls;
    gyre_loop *loop = js->config.loop;
    gyre_time spent = polls % POLLS_PER_MS == POLLS_OF_FIRST_MS ? GYRE_MS : 0;
    if (polls > POLLS_ALONE && gyre_loop_is_model_1(loop)) spent = POLL_TIME_IN_MODEL_1;
    if (!spent || gyre_js_of(ctx) != js) return;
    if (polls <= POLLS_ALONE || !gyre_loop_describe(loop).number)
        gyre_loop_spend(loop, spent);
    else if (gyre_guard_overlap(ctx, spent))
        gyre_js_sample(ctx, "how long a worker computes");
    gyre_js_see_time_pass(ctx);
}

static int poll_limits(JSRuntime *runtime, void *opaque) {
    gyre_js *js = opaque;
    gyre_guard *guard = js->config.guard;
    JSContext *ctx = gyre_js_running_realm;
    if (!ctx || guard->reporting) return 0;
    if (guard->polls_for_a_place && !guard->passed && !js->halted) {
        seek_place(guard, ctx);
        return 0;
    }
    if (!guard->passed)
        guard->passed = find_passed_limit(guard, gyre_loop_status_of(js->config.loop));
    if (!guard->passed) {
        gyre_js_pace_collector(js, guard->limits.heap_mb * MB - gyre_heap_used(guard->heap));
        pass_time(js, ctx);
    }
    bool halted = js->halted && gyre_js_of(ctx) == js;
    gyre_engine_poll_after(ctx, guard->passed || halted ? 1 : STEPS_PER_POLL);
    if (!guard->passed) return halted;
    /* Only the engine's own unwinding knows the exact place, so go on from its backtrace. */
    if (gyre_js_current_site(ctx).file[0]) return guard->unwinding = true;
    if (++guard->steps_without_a_line > STEPS_PER_POLL) stop(guard, guard->passed, ctx);
    return 0;
}

void gyre_guard_see_backtrace(JSContext *ctx) {
    gyre_guard *guard = gyre_js_of(ctx)->config.guard;
    if (guard->unwinding) stop(guard, guard->passed, ctx);
}

static bool has_room(const gyre_guard *guard, size_t more) {
    size_t used = guard->heap->used;
    return used < guard->heap_ceiling && more < guard->heap_ceiling - used;
}

static void *engine_allocate(JSMallocState *state, size_t size) {
    gyre_js *js = state->opaque;
    if (!has_room(js->config.guard, size)) return NULL;
    void *block = gyre_heap_allocate_inline(js->heap, size, js->continuation);
    if (block) state->malloc_size += gyre_block_size(block);
    return block;
}

static void engine_release(JSMallocState *state, void *block) {
    gyre_js *js = state->opaque;
    if (!block) return;
    if (js->awaiting_stamp) {
        *js->awaiting_stamp = gyre_block_stamp(block);
        js->awaiting_stamp = NULL;
    }
    state->malloc_size -= gyre_block_size(block);
    gyre_heap_release_inline(js->heap, block);
}

static void *engine_resize(JSMallocState *state, void *block, size_t size) {
    gyre_js *js = state->opaque;
    gyre_guard *guard = js->config.guard;

    if (!block) return size ? engine_allocate(state, size) : NULL;
    if (!size) {
        engine_release(state, block);
        return NULL;
    }
    size_t old = gyre_block_size(block);
    if (size > old && !has_room(guard, size - old)) return NULL;
    block = gyre_heap_resize(js->heap, block, size);
    if (block) state->malloc_size += gyre_block_size(block) - old;
    return block;
}

static size_t engine_block_size(const void *block) {
    return block ? gyre_block_size(block) : 0;
}

static void *host_resize(gyre_allocator *allocator, void *block, size_t size) {
    gyre_guard *guard = (gyre_guard *)allocator;
    if (!size) {
        if (block) gyre_heap_release_inline(guard->heap, block);
        return NULL;
    }
    if (!has_room(guard, size))
        block = NULL;
    else if (block)
        block = gyre_heap_resize(guard->heap, block, size);
    else
        block = gyre_heap_allocate_inline(guard->heap, size, 0);
    if (!block) stop(guard, HEAP, gyre_js_running_realm);
    return block;
}

/* A program that embeds gyre may run script on a thread of any size. */
static size_t room_on_thread(size_t size_wanted) {
    pthread_attr_t attributes;
    void *bottom;
    size_t size;
    if (pthread_getattr_np(pthread_self(),
                           &attributes)) /* For want of memory: fail as that does. */
        gyre_malloc_or_exit.resize(&gyre_malloc_or_exit, NULL, SIZE_MAX);
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    size_t room = (size_t)((char *)__builtin_frame_address(0) - (char *)bottom);
    return GYRE_MIN(size_wanted, room - GYRE_MIN(STACK_MARGIN(size_wanted), room / 2));
}

/* The main thread's stack grows on demand, up to a limit that a process may raise. */
static size_t claim_stack(const gyre_js *js) {
    size_t size = js->config.guard->limits.stack_mb * MB, margin = STACK_MARGIN(size);
    if (syscall(SYS_gettid) != getpid()) return room_on_thread(size);
    struct rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    if (stack.rlim_cur < size + margin) {
        stack.rlim_cur = GYRE_MIN(stack.rlim_max, size + margin);
        setrlimit(RLIMIT_STACK, &stack);
    }
    return GYRE_MIN(size, stack.rlim_cur - GYRE_MIN(margin, stack.rlim_cur / 2));
}

void gyre_guard_lend_stack(JSContext *ctx, int change) {
    enum { MOST_LOANS = 4, LOANS_PER_STACK = 96 }; /* Together they take half of the margin. */
    gyre_js *js = gyre_js_of(ctx);
    size_t size = js->config.guard->stack_size;
    js->stack_loans += change;
    JS_SetMaxStackSize(js->runtime,
                       size + size / LOANS_PER_STACK * GYRE_MIN(js->stack_loans, MOST_LOANS));
}

JSRuntime *gyre_guard_new_runtime(gyre_js *js) {
    static const JSMallocFunctions functions = {engine_allocate, engine_release, engine_resize,
                                                engine_block_size};
    JSRuntime *runtime = JS_NewRuntime2(&functions, js);
    if (!runtime) stop(js->config.guard, HEAP, NULL);
    JS_SetInterruptHandler(runtime, poll_limits, js);
    gyre_guard *guard = js->config.guard;
    js->status = gyre_loop_status_of(js->config.loop);
    const gyre_limits *limits = &guard->limits;
    js->near_microtasks =
        limits->microtasks - GYRE_MIN(limits->microtasks - 1, ENTRIES_WITH_A_PLACE);
    js->near_tasks = limits->tasks - GYRE_MIN(limits->tasks - 1, ENTRIES_WITH_A_PLACE);
    if (!guard->stack_size) guard->stack_size = claim_stack(js);
    JS_SetMaxStackSize(runtime, guard->stack_size);
    return runtime;
}

gyre_guard *gyre_guard_new(gyre_heap *heap, const gyre_limits *limits, gyre_sink *sink,
                           sigjmp_buf *escape) {
    gyre_guard *guard = gyre_heap_allocate(heap, sizeof *guard, 0);
    if (!guard) return NULL;
    *guard = (gyre_guard){{host_resize}, heap, sink, escape, *limits};
    guard->heap_ceiling = (limits->heap_mb + limits->heap_mb / 8 + 2) * MB;
    return guard;
}

void gyre_guard_free(gyre_guard *guard) {
    gyre_heap_release(guard->heap, guard);
}

gyre_allocator *gyre_guard_allocator(gyre_guard *guard) {
    return &guard->allocator;
}

/* These are all about the last turn. */
void gyre_guard_describe(gyre_guard *guard, gyre_canon *canon) {
    GYRE_LEAVE_OUT(canon, guard->polled_turn);
    GYRE_LEAVE_OUT(canon, guard->polls);
    GYRE_LEAVE_OUT(canon, guard->turn_started);
    GYRE_LEAVE_OUT(canon, guard->next_time_check);
}

gyre_heap *gyre_guard_heap(gyre_guard *guard) {
    return guard->heap;
}

uint64_t gyre_guard_steps(const gyre_guard *guard, const gyre_loop *loop) {
    return guard->polled_turn == gyre_loop_status_of(loop)->turns ? guard->polls * STEPS_PER_POLL
                                                                  : 0;
}

bool gyre_guard_ran_out_of_tasks(const gyre_guard *guard) {
    return guard->passed == TASKS;
}
