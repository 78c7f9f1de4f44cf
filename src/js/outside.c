/* What passes between script and the world outside: output, time and chance. */
#include "js/agent.h"
#include "js/engine.h"

static gyre_sink *sink_of(JSContext *ctx) {
    return gyre_js_of(ctx)->config.sink;
}

void gyre_js_print(JSContext *ctx, gyre_stream stream, const char *text, size_t length) {
    gyre_guard_count_output(ctx, length);
    sink_of(ctx)->print(sink_of(ctx), stream, text, length);
}

void gyre_js_note(JSContext *ctx, const char *text) {
    sink_of(ctx)->note(sink_of(ctx), text);
}

void gyre_js_sample(JSContext *ctx, const char *what) {
    sink_of(ctx)->sample(sink_of(ctx), what);
}

static gyre_time read_clock(JSContext *ctx) {
    gyre_js_sample(ctx, GYRE_SAMPLED_CLOCK);
    return gyre_loop_read_clock(gyre_js_loop(ctx));
}

/* Never 0, which no browser shows and which programs take for "not yet set". */
static double to_milliseconds(gyre_time time) {
    return (double)GYRE_MAX(time, 5) / GYRE_MS;
}

double gyre_js_read_clock(JSContext *ctx) {
    return to_milliseconds(read_clock(ctx));
}

double gyre_js_reveal_time(JSContext *ctx, gyre_time *noted) {
    gyre_js_sample(ctx, GYRE_SAMPLED_CLOCK);
    *noted = gyre_loop_reveal_time(gyre_js_loop(ctx), *noted);
    return to_milliseconds(*noted);
}

int64_t gyre_js_epoch_ms(JSContext *ctx) {
    return gyre_js_of(ctx)->config.epoch_ms;
}

int gyre_js_gettimeofday(struct timeval *time, void *zone) {
    JSContext *ctx = gyre_js_running_realm;
    int64_t ms = ctx ? gyre_js_epoch_ms(ctx) + read_clock(ctx) / GYRE_MS : 0;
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
