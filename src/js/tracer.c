#include "js/tracer.h"

#include "js/agent.h"
#include "syntax/probes.h"

_Thread_local gyre_js_tracer *gyre_js_tracing;

bool gyre_js_take_probe(JSContext *ctx, JSValueConst literal, JSAtom name, JSValueConst value) {
    if (JS_VALUE_GET_TAG(value) != JS_TAG_INT || !gyre_realm_of(ctx) ||
        name != gyre_js_of(ctx)->probe_key || JS_VALUE_GET_INT(value) < GYRE_PROBE_BASE)
        return false;
    gyre_js_tracing->hit(gyre_js_tracing, ctx, JS_VALUE_GET_INT(value) - GYRE_PROBE_BASE, literal);
    return true;
}

void gyre_js_silence_probe(JSContext *ctx, uint32_t probe) {
    gyre_engine_erase_literal(gyre_engine_next_frame(ctx, NULL), gyre_js_of(ctx)->probe_key,
                              (int32_t)(probe + GYRE_PROBE_BASE));
}

JSContext *gyre_js_realm_on(const gyre_loop *loop) {
    JSContext *ctx = gyre_js_running_realm;
    return ctx && gyre_js_loop(ctx) == loop ? ctx : NULL;
}
