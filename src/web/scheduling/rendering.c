/* The windows of one loop share each frame, and take each step in the order they first asked. */
#include "web/scheduling/rendering.h"
#include "loop/looks.h"

#include "base/vector.h"

typedef struct {
    JSContext *ctx;
    gyre_render_function *wanted[GYRE_RENDER_STEPS];
} window_steps;

typedef struct {
    GYRE_VECTOR(window_steps) windows;
    gyre_task *next_frame;
    int steps_ahead; /* How many the frame in progress has still to begin. */
} rendering;

static void free_rendering(JSContext *ctx, void *state) {
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &((rendering *)state)->windows);
}

static const gyre_js_state_type rendering_type = {sizeof(rendering), NULL, free_rendering};

static void update_the_rendering(void *data) {
    JSContext *ctx = data;
    rendering *state = gyre_js_agent_state(ctx, &rendering_type);
    state->next_frame = NULL;
    gyre_time frame_time = gyre_loop_note_time(gyre_js_loop(ctx));
    for (int step = 0; step < GYRE_RENDER_STEPS; step++) {
        state->steps_ahead = GYRE_RENDER_STEPS - step - 1;
        for (size_t i = 0; i < state->windows.count; i++) {
            window_steps *window = &state->windows.items[i];
            gyre_render_function *run = window->wanted[step];
            window->wanted[step] = NULL;
            if (run && !gyre_js_realm_is_closed(window->ctx)) run(window->ctx, &frame_time);
        }
    }
}

static const gyre_work_type frame_work = {"frame requested", update_the_rendering, NULL};

static window_steps *steps_of(rendering *state, JSContext *ctx) {
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    /* The outermost window always comes first. */
    if (!state->windows.count)
        GYRE_PUSH(allocator, &state->windows, (window_steps){gyre_js_first_realm(ctx)});
    GYRE_EACH (window_steps, window, &state->windows)
        if (window->ctx == ctx) return window;
    GYRE_PUSH(allocator, &state->windows, (window_steps){ctx});
    return GYRE_LAST(&state->windows);
}

void gyre_web_request_render_step(JSContext *ctx, gyre_render_step step,
                                  gyre_render_function *run) {
    rendering *state = gyre_js_agent_state(ctx, &rendering_type);
    steps_of(state, ctx)->wanted[step] = run;
    bool needed = false;
    GYRE_EACH (window_steps, window, &state->windows)
        for (int i = 0; i < GYRE_RENDER_STEPS - state->steps_ahead; i++)
            needed = needed || window->wanted[i];
    if (needed && !state->next_frame) {
        gyre_loop_request_frame(gyre_js_loop(ctx), (gyre_work){&frame_work, ctx},
                                &state->next_frame);
    } else if (!needed && state->next_frame) {
        gyre_task_cancel(state->next_frame);
        state->next_frame = NULL;
    }
}
