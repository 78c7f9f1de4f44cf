/* What passes between script and the world outside: output, time and chance. */
#include "js/agent.h"
#include "js/engine/engine.h"
#include "js/long_tasks.h"

#include <gyre/node_loop.h>

static gyre_sink *sink_of(JSContext *ctx) {
    return gyre_js_of(ctx)->config.sink;
}

void gyre_js_wake_other_agent(JSContext *ctx) {
    gyre_js_of(ctx)->waking_turn = gyre_loop_status_of(gyre_js_loop(ctx))->turn.name;
}

/* A search takes each turn as a whole. In a browser, what another agent prints in answer to a
 * message may come before what the sender prints later in the same task. */
static void watch_for_interleaving(JSContext *ctx) {
    gyre_js *js = gyre_js_of(ctx), *first = js->first;
    first->several_printed |= first->printer && first->printer != js;
    first->printer = js;
    first->printed_after_waking |=
        js->waking_turn == gyre_loop_status_of(js->config.loop)->turn.name;
    if (first->several_printed && first->printed_after_waking)
        gyre_js_sample(ctx, "how the output of simultaneous tasks interleaves");
}

void gyre_js_print(JSContext *ctx, gyre_stream stream, const char *text, size_t length) {
    if (gyre_js_of(ctx)->halted) return;
    if (gyre_js_of(ctx)->first->next) watch_for_interleaving(ctx);
    gyre_guard_count_output(ctx, length);
    gyre_loop_use(gyre_js_loop(ctx), GYRE_FEATURE_OUTPUT);
    gyre_text *start = &gyre_js_of(ctx)->unfinished_lines[stream];
    if (!start->length) {
        sink_of(ctx)->print(sink_of(ctx), stream, text, length);
        return;
    }
    gyre_text_add(start, text, length);
    sink_of(ctx)->print(sink_of(ctx), stream, start->bytes, start->length);
    gyre_text_truncate(start, 0);
}

void gyre_js_write(JSContext *ctx, gyre_stream stream, const char *text, size_t length) {
    const char *newline = memrchr(text, '\n', length), *rest = newline ? newline + 1 : text;
    if (newline) gyre_js_print(ctx, stream, text, (size_t)(newline - text));
    gyre_guard_count_output(ctx, (size_t)(text + length - rest));
    gyre_text_add(&gyre_js_of(ctx)->unfinished_lines[stream], rest, (size_t)(text + length - rest));
}

void gyre_js_finish_lines(JSContext *ctx) {
    for (gyre_stream stream = GYRE_STDOUT; stream <= GYRE_STDERR; stream++)
        if (gyre_js_of(ctx)->unfinished_lines[stream].length) gyre_js_print(ctx, stream, "", 0);
}

gyre_sink *gyre_js_divert_sink(JSContext *ctx, gyre_sink *sink) {
    gyre_sink *former = sink_of(ctx);
    gyre_js_of(ctx)->config.sink = sink;
    return former;
}

void gyre_js_note(JSContext *ctx, const char *text) {
    sink_of(ctx)->note(sink_of(ctx), text);
}

static void noted_free(JSContext *ctx, void *noted) {
    gyre_map_free(gyre_js_allocator(ctx), noted);
}

static const gyre_js_state_type noted_type = {sizeof(gyre_map), NULL, noted_free};

void gyre_js_note_once(JSContext *ctx, const char *format, ...) {
    gyre_text text = {gyre_js_allocator(ctx)};
    GYRE_TEXT_FORMAT_REST(&text, format);
    gyre_map *noted = gyre_js_state(ctx, &noted_type);
    uint64_t key = gyre_hash(0, text.bytes, text.length);
    if (!gyre_map_get(noted, key)) {
        gyre_map_set(text.allocator, noted, key, noted);
        gyre_js_note(ctx, text.bytes);
    }
    gyre_text_free(&text);
}

void gyre_js_sample(JSContext *ctx, const char *what) {
    sink_of(ctx)->sample(sink_of(ctx), what);
}

static gyre_time read_clock(JSContext *ctx, gyre_time (*read)(gyre_loop *)) {
    gyre_js_sample(ctx, GYRE_SAMPLED_CLOCK);
    gyre_time now = read(gyre_js_loop(ctx));
    gyre_js_see_time_pass(ctx);
    if (gyre_js_of(ctx)->first->next) gyre_guard_overlap(ctx, 0);
    return now;
}

/* Never 0, which no browser shows and which programs take for "not yet set". */
static double to_milliseconds(JSContext *ctx, gyre_time time) {
    return (double)GYRE_MAX(time - gyre_realm_of(ctx)->time_origin_ms * GYRE_MS, 5) / GYRE_MS;
}

double gyre_js_read_clock(JSContext *ctx) {
    return to_milliseconds(ctx, read_clock(ctx, gyre_loop_read_clock));
}

double gyre_js_reveal_time(JSContext *ctx, gyre_time *noted) {
    gyre_js_sample(ctx, GYRE_SAMPLED_CLOCK);
    *noted = gyre_loop_reveal_time(gyre_js_loop(ctx), *noted);
    return to_milliseconds(ctx, *noted);
}

int64_t gyre_js_epoch_ms(JSContext *ctx) {
    return gyre_js_of(ctx)->config.epoch_ms + gyre_realm_of(ctx)->time_origin_ms;
}

void gyre_js_start_time(JSContext *ctx) {
    gyre_realm_of(ctx)->time_origin_ms = gyre_loop_now(gyre_js_loop(ctx)) / GYRE_MS;
}

int gyre_js_gettimeofday(struct timeval *time, void *zone) {
    JSContext *ctx = gyre_js_running_realm;
    int64_t ms = ctx ? gyre_js_of(ctx)->config.epoch_ms +
                           read_clock(ctx, gyre_loop_read_wall_clock) / GYRE_MS
                     : 0;
    *time = (struct timeval){ms / 1000, ms % 1000 * 1000};
    return 0;
}

uint64_t gyre_js_random(JSContext *ctx) {
    gyre_js_sample(ctx, GYRE_SAMPLED_RANDOM);
    return gyre_random(&gyre_js_of(ctx)->random_state);
}

static JSValue math_random(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    return JS_NewFloat64(ctx, (double)(gyre_js_random(ctx) >> 11) * 0x1p-53);
}

void gyre_js_install_outside(JSContext *ctx) {
    JSValue math = JS_GetPropertyStr(ctx, gyre_js_global(ctx), "Math");
    JS_SetPropertyStr(ctx, math, "random", JS_NewCFunction(ctx, math_random, "random", 0));
    JS_FreeValue(ctx, math);
}
