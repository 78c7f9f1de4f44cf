/* The engine runs even a module without `await` as an async function, and reads its exception out
 * of the promise. That promise must not count as an unhandled rejection as well. */
#include "js/bindings/patching.h"

/* This takes the place of the engine's definition. */
__attribute__((noinline)) JSValue JS_PromiseResult(JSContext *ctx, JSValue promise) {
    if (GYRE_ENGINE_CALLER_IS(js_execute_sync_module))
        gyre_js_react(ctx, promise, JS_UNDEFINED, JS_UNDEFINED);
    return gyre_engine_promise_result(ctx, promise);
}
