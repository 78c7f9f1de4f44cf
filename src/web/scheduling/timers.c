#include "web/scheduling/timers.h"

#include "base/map.h"
#include "base/memory/canon.h"
#include "loop/looks.h"
#include "web/idl/idl.h"

/* IDs are handed out in sequence, so the map from ID to task is kept in blocks of neighbours. */
enum { BLOCK_SIZE = 64 };

typedef struct {
    int count;
    gyre_task *tasks[BLOCK_SIZE];
} id_block;

typedef struct {
    JSContext *ctx;
    gyre_timer_group group;
    int32_t last_id;
    gyre_map blocks;
} timer_table;

/* The handler is a function or source text. Kept in its two parts, it saves a third of the block.
 */
typedef struct {
    timer_table *table;
    void *handler;
    int32_t id;
    int handler_tag : 8, argc : 24; /* The engine allows 65,535 arguments. */
    JSValue argv[];
} timer;

static JSValue handler_of(const timer *self) {
    return JS_MKPTR(self->handler_tag, self->handler);
}

static void init_table(JSContext *ctx, void *state) {
    *(timer_table *)state = (timer_table){ctx, gyre_loop_new_timer_group(gyre_js_loop(ctx))};
}

static void free_table(JSContext *ctx, void *state) {
    gyre_map_free(gyre_js_allocator(ctx), &((timer_table *)state)->blocks);
}

/* The table follows from the timers' IDs, which matter only once one is used. */
static void describe_table(void *state, gyre_canon *canon) {
    timer_table *table = state;
    GYRE_LEAVE_OUT(canon, table->blocks);
    for (size_t i = 0; i < table->blocks.capacity; i++) {
        const id_block *block = table->blocks.slots[i].value;
        gyre_canon_claim(canon, block);
        for (int at = 0, left = block ? block->count : 0; left; at++) {
            if (!block->tasks[at]) continue;
            const timer *waiting = gyre_task_describe(block->tasks[at]).work.data;
            gyre_canon_set_aside(canon, &waiting->id, sizeof waiting->id, GYRE_FACET_TIMER_IDS);
            left--;
        }
    }
    gyre_canon_claim(canon, table->blocks.slots);
}

static const gyre_js_state_type table_type = {sizeof(timer_table), init_table, free_table,
                                              describe_table};

static gyre_task **claim_slot(timer_table *table, int32_t id) {
    id_block *block = gyre_map_get(&table->blocks, (uint64_t)id / BLOCK_SIZE);
    if (!block) {
        gyre_allocator *allocator = gyre_js_allocator(table->ctx);
        block = gyre_allocate(allocator, sizeof *block);
        gyre_map_set(allocator, &table->blocks, (uint64_t)id / BLOCK_SIZE, block);
    }
    block->count++;
    return &block->tasks[id % BLOCK_SIZE];
}

static void release_slot(timer_table *table, int32_t id) {
    id_block *block = gyre_map_get(&table->blocks, (uint64_t)id / BLOCK_SIZE);
    block->tasks[id % BLOCK_SIZE] = NULL;
    if (--block->count) return;
    gyre_map_remove(&table->blocks, (uint64_t)id / BLOCK_SIZE);
    gyre_release(gyre_js_allocator(table->ctx), block);
}

static void run_timer(void *data) {
    timer *self = data;
    JSContext *ctx = self->table->ctx;
    /* Its slot is cleared next, and among many timers lies far away. */
    id_block *block = gyre_map_get(&self->table->blocks, (uint64_t)self->id / BLOCK_SIZE);
    __builtin_prefetch(&block->count, 1);
    __builtin_prefetch(&block->tasks[self->id % BLOCK_SIZE], 1);
    if (JS_IsString(handler_of(self))) {
        size_t length;
        const char *text = JS_ToCStringLen(ctx, &length, handler_of(self));
        gyre_js_run_script(ctx, text, length, "<timer>");
        JS_FreeCString(ctx, text);
        return;
    }
    JS_FreeValue(ctx, gyre_js_call_reporting(ctx, handler_of(self), gyre_js_global(ctx), self->argc,
                                             self->argv));
}

static void drop_timer(void *data) {
    timer *self = data;
    JSContext *ctx = self->table->ctx;
    release_slot(self->table, self->id);
    JS_FreeValue(ctx, handler_of(self));
    for (int i = 0; i < self->argc; i++) JS_FreeValue(ctx, self->argv[i]);
    gyre_release(gyre_js_allocator(ctx), self);
}

static const gyre_work_type timeout_type = {"timer set", run_timer, drop_timer},
                            interval_type = {"interval set", run_timer, drop_timer};

/* HTML, #timer-initialisation-steps. The loop sees to nesting, clamping and repeats. */
static JSValue set_timer(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                         int repeats) {
    JSValue handler =
        JS_IsFunction(ctx, argv[0]) ? JS_DupValue(ctx, argv[0]) : JS_ToString(ctx, argv[0]);
    int32_t timeout;
    if (JS_IsException(handler) || JS_ToInt32(ctx, &timeout, gyre_js_argument(argc, argv, 1))) {
        JS_FreeValue(ctx, handler);
        return JS_EXCEPTION;
    }
    if (gyre_js_realm_is_closed(ctx)) {
        JS_FreeValue(ctx, handler);
        return JS_NewInt32(ctx, 0);
    }
    timer_table *table = gyre_js_state(ctx, &table_type);
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    int extra = GYRE_MAX(argc - 2, 0);
    timer *made = allocator->resize(allocator, NULL, sizeof *made + extra * sizeof(JSValue));
    *made = (timer){table, JS_VALUE_GET_PTR(handler), ++table->last_id, JS_VALUE_GET_TAG(handler),
                    extra};
    for (int i = 0; i < extra; i++) made->argv[i] = JS_DupValue(ctx, argv[i + 2]);
    gyre_timer settings = {table->group, GYRE_SOURCE_TIMER, timeout,
                           GYRE_TIMER_NESTS | (repeats ? GYRE_TIMER_REPEATS : 0) |
                               (timeout >= GYRE_SHORT_TIMEOUT_MS ? GYRE_TIMER_LAX : 0)};
    gyre_loop_start_timer(gyre_js_loop(ctx), settings,
                          (gyre_work){repeats ? &interval_type : &timeout_type, made},
                          claim_slot(table, made->id));
    return JS_NewInt32(ctx, made->id);
}

static JSValue clear_timer(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    int32_t id;
    if (JS_ToInt32(ctx, &id, gyre_js_argument(argc, argv, 0))) return JS_EXCEPTION;
    timer_table *table = gyre_js_state(ctx, &table_type);
    if (id > 0) gyre_loop_look(gyre_js_loop(ctx), GYRE_FACET_TIMER_IDS);
    id_block *block = id > 0 ? gyre_map_get(&table->blocks, (uint64_t)id / BLOCK_SIZE) : NULL;
    if (block && block->tasks[id % BLOCK_SIZE]) gyre_task_cancel(block->tasks[id % BLOCK_SIZE]);
    return JS_UNDEFINED;
}

void gyre_web_clear_timers(JSContext *ctx) {
    const timer_table *table = gyre_js_state(ctx, &table_type);
    gyre_loop_look(gyre_js_loop(ctx), GYRE_FACET_TIMER_IDS);
    for (int32_t id = table->last_id; id > 0 && table->blocks.count; id--)
        clear_timer(ctx, JS_UNDEFINED, 1, (JSValueConst[]){JS_NewInt32(ctx, id)});
}

static JSValue queue_microtask(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_queue_microtask(ctx, argv[0]);
    return JS_UNDEFINED;
}

GYRE_MEMBERS(timers_globals, Window,
    exact(
        setTimeout = set_timer(false),
        setInterval = set_timer(true),
        clearTimeout = clear_timer,
        clearInterval = clear_timer,
        queueMicrotask = queue_microtask));

void gyre_web_install_timers(JSContext *ctx) {
    gyre_js_define_globals(ctx, timers_globals, GYRE_COUNT(timers_globals));
}
