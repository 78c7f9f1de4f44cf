#include "js/long_tasks.h"

#include "base/vector.h"

#define LONG_ENOUGH (50 * GYRE_MS)

typedef struct {
    GYRE_VECTOR(gyre_js_long_task) tasks;
    GYRE_VECTOR(JSContext *) watchers;
    void (*listener)(JSContext *ctx);
} history;

static void free_history(JSContext *ctx, void *state) {
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &((history *)state)->tasks);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &((history *)state)->watchers);
}

static history *history_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(history), NULL, free_history};
    return gyre_js_agent_state(ctx, &type);
}

static size_t count_ended(JSContext *ctx, const history *self) {
    const gyre_loop *loop = gyre_js_loop(ctx);
    return self->tasks.count -
           (self->tasks.count &&
            GYRE_LAST(&self->tasks)->start == gyre_loop_now(loop) - gyre_loop_task_time(loop));
}

void gyre_js_see_time_pass(JSContext *ctx) {
    gyre_time duration = gyre_loop_task_time(gyre_js_loop(ctx));
    if (duration < LONG_ENOUGH) return;
    history *self = history_of(ctx);
    if (count_ended(ctx, self) == self->tasks.count) {
        gyre_js_long_task task = {gyre_loop_now(gyre_js_loop(ctx)) - duration};
        GYRE_PUSH(gyre_js_allocator(ctx), &self->tasks, task);
        GYRE_EACH (JSContext *, watcher, &self->watchers) self->listener(*watcher);
    }
    GYRE_LAST(&self->tasks)->duration = duration;
}

size_t gyre_js_watch_long_tasks(JSContext *ctx, void (*listener)(JSContext *ctx)) {
    history *self = history_of(ctx);
    bool is_known = false;
    GYRE_EACH (JSContext *, watcher, &self->watchers) is_known |= *watcher == ctx;
    if (!is_known) GYRE_PUSH(gyre_js_allocator(ctx), &self->watchers, ctx);
    self->listener = listener;
    size_t ended = count_ended(ctx, self);
    if (ended < self->tasks.count) listener(ctx);
    return ended;
}

bool gyre_js_read_long_task(JSContext *ctx, size_t index, gyre_js_long_task *out) {
    const history *self = history_of(ctx);
    if (index >= count_ended(ctx, self)) return false;
    *out = self->tasks.items[index];
    return true;
}
