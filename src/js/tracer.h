/* What a tracer needs from the engine: its probes compiled in, and a look at the real stack. */
#ifndef GYRE_JS_TRACER_H
#define GYRE_JS_TRACER_H

#include "js/engine/engine.h"
#include "js/js.h"

struct gyre_probe_pass;

/* It lives outside the heap, so a run that is traced cannot be restored from a snapshot. */
typedef struct gyre_js_tracer gyre_js_tracer;
struct gyre_js_tracer {
    /* Returns the pass for a text that is valid and about to be compiled. */
    struct gyre_probe_pass *(*instrument)(gyre_js_tracer *self, const char *file, const char *text,
                                          size_t length);
    /* A text runs without probes. `file` is NULL for eval and Function. */
    void (*leave_out)(gyre_js_tracer *self, const char *file);
    void (*hit)(gyre_js_tracer *self, JSContext *ctx, uint32_t probe, JSValueConst literal);
    /* An exception is about to be thrown; native code is about to take the one that is pending. */
    void (*see_throw)(gyre_js_tracer *self, JSContext *ctx);
    void (*see_catch)(gyre_js_tracer *self, JSContext *ctx);
};

/* While this is set, all that the thread compiles is traced. */
extern _Thread_local gyre_js_tracer *gyre_js_tracing;

/* Called for each property that a literal defines. True if that was a probe. */
bool gyre_js_take_probe(JSContext *ctx, JSValueConst literal, JSAtom name, JSValueConst value);
/* Takes a probe that has just been hit out of its function, for good. */
void gyre_js_silence_probe(JSContext *ctx, uint32_t probe);
/* The realm through which script was last entered, if that was on `loop`; else NULL. */
JSContext *gyre_js_realm_on(const gyre_loop *loop);
/* The paused async function that a microtask will resume, or NULL. */
gyre_engine_coroutine *gyre_js_job_awaiter(gyre_work work, JSContext **ctx);

#endif
