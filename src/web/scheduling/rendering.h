/* HTML, #update-the-rendering */
#ifndef GYRE_WEB_SCHEDULING_RENDERING_H
#define GYRE_WEB_SCHEDULING_RENDERING_H

#include "js/js.h"

/* The steps, in their order. A frame is requested only while some step has work. */
typedef enum {
    GYRE_RENDER_AUTOFOCUS,
    GYRE_RENDER_RESIZE,
    GYRE_RENDER_SCROLL,
    GYRE_RENDER_MEDIA_QUERIES,
    GYRE_RENDER_FRAME_CALLBACKS,
    GYRE_RENDER_FOCUS_FIXUP,
    GYRE_RENDER_STYLE_AND_LAYOUT,
    GYRE_RENDER_STEPS
} gyre_render_step;

/* `frame_time` is for gyre_js_reveal_time. */
typedef void gyre_render_function(JSContext *ctx, gyre_time *frame_time);

/* Has `run` called once, when the step next comes round, which may be in the frame in progress.
 * NULL withdraws the request. */
void gyre_web_request_render_step(JSContext *ctx, gyre_render_step step, gyre_render_function *run);

/* requestAnimationFrame and cancelAnimationFrame. */
void gyre_web_install_animation_frames(JSContext *ctx, bool hidden);
/* requestIdleCallback, cancelIdleCallback and IdleDeadline. */
void gyre_web_install_idle_callbacks(JSContext *ctx);

#endif
