/* HTML, #animation-frames */
#include "base/list.h"
#include "base/map.h"
#include "js/bindings/binding.h"
#include "js/engine/slots.h"
#include "web/idl/missing.h"
#include "web/scheduling/rendering.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    gyre_link link;
    uint32_t handle;
    JSValue callback;
} frame_request;

typedef struct {
    gyre_list requests; /* By rising handle. */
    gyre_map request_of_handle;
    uint32_t last_handle;
    uint32_t taken; /* The requests up to this handle belong to a frame that has begun. */
    bool hidden;
    JSValue last_judged;
    bool last_sees_time;
} frame_state;

static JSValue take_request(JSContext *ctx, frame_state *state, frame_request *request) {
    JSValue callback = request->callback;
    gyre_list_remove(&state->requests, &request->link);
    gyre_map_remove(&state->request_of_handle, request->handle);
    gyre_release(gyre_js_allocator(ctx), request);
    return callback;
}

static void state_free(JSContext *ctx, void *data) {
    frame_state *state = data;
    GYRE_LIST_EACH (frame_request, request, &state->requests, link)
        JS_FreeValue(ctx, take_request(ctx, state, request));
    gyre_map_free(gyre_js_allocator(ctx), &state->request_of_handle);
    JS_FreeValue(ctx, state->last_judged);
}

static const gyre_js_state_type state_type = {sizeof(frame_state), NULL, state_free};

/* The frame's time is a sampled input, which would cost most programs their guarantee. So a
 * callback is not given it when its text proves that it cannot look. In doubt, it can. */
static bool text_sees_arguments(const char *text, size_t length) {
    static const char *const ways_round[] = {"arguments", "eval", "\\u", "[native code]"};
    const char *at = text;
    while (isalnum((unsigned char)*at) || (*at && strchr("_$#* \t\r\n", *at))) at++;
    if (*at != '(' || at[1 + strspn(at + 1, " \t\r\n")] != ')') return true;
    for (size_t i = 0; i < GYRE_COUNT(ways_round); i++)
        if (memmem(text, length, ways_round[i], strlen(ways_round[i]))) return true;
    return false;
}

static bool sees_time(JSContext *ctx, frame_state *state, JSValueConst callback) {
    if (JS_SameValue(ctx, callback, state->last_judged)) return state->last_sees_time;
    gyre_class class = gyre_js_class(callback);
    if (class != GYRE_CLASS_FUNCTION && class != GYRE_CLASS_ASYNC_FUNCTION) return true;
    JSValue source = js_function_toString(ctx, callback, 0, NULL);
    size_t length;
    const char *text = JS_IsException(source) ? NULL : JS_ToCStringLen(ctx, &length, source);
    if (!text) JS_FreeValue(ctx, JS_GetException(ctx));
    state->last_sees_time = !text || text_sees_arguments(text, length);
    gyre_js_assign(ctx, &state->last_judged, JS_DupValue(ctx, callback));
    JS_FreeCString(ctx, text);
    JS_FreeValue(ctx, source);
    return state->last_sees_time;
}

/* #run-the-animation-frame-callbacks */
static void run_callbacks(JSContext *ctx, gyre_time *frame_time) {
    frame_state *state = gyre_js_state(ctx, &state_type);
    state->taken = state->last_handle;
    JSValue time = JS_UNDEFINED;
    for (;;) {
        frame_request *request = GYRE_LIST_ITEM(state->requests.first, frame_request, link);
        if (!request || request->handle > state->taken) break;
        JSValue callback = take_request(ctx, state, request);
        if (JS_IsUndefined(time) && sees_time(ctx, state, callback))
            time = JS_NewFloat64(ctx, gyre_js_reveal_time(ctx, frame_time));
        JS_FreeValue(ctx, gyre_js_call_reporting(ctx, callback, JS_UNDEFINED, 1, &time));
        JS_FreeValue(ctx, callback);
    }
}

static void update_request(JSContext *ctx, const frame_state *state) {
    const frame_request *newest = GYRE_LIST_ITEM(state->requests.last, frame_request, link);
    bool waiting = newest && newest->handle > state->taken;
    gyre_web_request_render_step(ctx, GYRE_RENDER_FRAME_CALLBACKS, waiting ? run_callbacks : NULL);
}

static JSValue request_frame(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    frame_state *state = gyre_js_state(ctx, &state_type);
    if (state->hidden)
        gyre_js_note_once(ctx, "the page is hidden, so it gets no frames and its "
                               "requestAnimationFrame callbacks never run");
    frame_request *request = gyre_allocate(gyre_js_allocator(ctx), sizeof *request);
    request->handle = ++state->last_handle;
    request->callback = JS_DupValue(ctx, argv[0]);
    gyre_list_append(&state->requests, &request->link);
    gyre_map_set(gyre_js_allocator(ctx), &state->request_of_handle, request->handle, request);
    update_request(ctx, state);
    return JS_NewUint32(ctx, request->handle);
}

static JSValue cancel_frame(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    uint32_t handle;
    if (JS_ToUint32(ctx, &handle, argv[0]) < 0) return JS_EXCEPTION;
    frame_state *state = gyre_js_state(ctx, &state_type);
    frame_request *request = gyre_map_get(&state->request_of_handle, handle);
    if (!request) return JS_UNDEFINED;
    JS_FreeValue(ctx, take_request(ctx, state, request));
    update_request(ctx, state);
    return JS_UNDEFINED;
}

GYRE_MEMBERS(animation_frames_globals, Window,
    exact(
        requestAnimationFrame = request_frame,
        cancelAnimationFrame = cancel_frame));

void gyre_web_install_animation_frames(JSContext *ctx, bool hidden) {
    gyre_js_define_globals(ctx, animation_frames_globals, GYRE_COUNT(animation_frames_globals));
    ((frame_state *)gyre_js_state(ctx, &state_type))->hidden = hidden;
}
