#include "web/rendering.h"

typedef struct {
    gyre_render_function *wanted[GYRE_RENDER_STEPS];
    gyre_task *next_frame;
    int steps_ahead; /* How many the frame in progress has still to begin. */
} rendering;

static const gyre_js_state_type rendering_type = {sizeof(rendering)};

static void update_the_rendering(void *data) {
    JSContext *ctx = data;
    rendering *state = gyre_js_state(ctx, &rendering_type);
    state->next_frame = NULL;
    gyre_time frame_time = gyre_loop_now(gyre_js_loop(ctx));
    for (int step = 0; step < GYRE_RENDER_STEPS; step++) {
        gyre_render_function *run = state->wanted[step];
        state->wanted[step] = NULL;
        state->steps_ahead = GYRE_RENDER_STEPS - step - 1;
        if (run) run(ctx, &frame_time);
    }
}

static const gyre_work_type frame_work = {"frame requested", update_the_rendering, NULL};

void gyre_web_request_render_step(JSContext *ctx, gyre_render_step step,
                                  gyre_render_function *run) {
    rendering *state = gyre_js_state(ctx, &rendering_type);
    state->wanted[step] = run;
    bool needed = false;
    for (int i = 0; i < GYRE_RENDER_STEPS - state->steps_ahead; i++)
        needed = needed || state->wanted[i];
    if (needed && !state->next_frame) {
        gyre_loop_request_frame(gyre_js_loop(ctx), (gyre_work){&frame_work, ctx},
                                &state->next_frame);
    } else if (!needed && state->next_frame) {
        gyre_task_cancel(state->next_frame);
        state->next_frame = NULL;
    }
}
