/* The one way into script, which knows when the stack is empty. */
#include "js/agent.h"
#include "js/engine/engine.h"
#include "js/engine/lookups.h"

JSContext *gyre_js_realm_of_callback(JSContext *ctx, JSValueConst callback) {
    JSContext *realm = gyre_engine_function_realm(callback);
    return realm ? realm : ctx;
}

JSContext *gyre_js_realm_of_promise(JSContext *ctx, JSValueConst promise) {
    JSValue prototype = JS_GetPrototype(ctx, promise);
    GYRE_LIST_EACH (gyre_realm, realm, &gyre_js_of(ctx)->realms, link) {
        JSValue own = JS_GetClassProto(realm->ctx, JS_GetClassID(promise));
        if (JS_SameValue(ctx, own, prototype)) ctx = realm->ctx;
        JS_FreeValue(ctx, own);
    }
    JS_FreeValue(ctx, prototype);
    return ctx;
}

JSContext *gyre_js_incumbent(JSContext *ctx) {
    for (gyre_engine_frame *frame = NULL; (frame = gyre_engine_next_frame(ctx, frame));) {
        JSContext *realm = gyre_engine_function_realm(gyre_engine_frame_function(frame));
        if (realm) return realm;
    }
    return ctx;
}

bool gyre_js_stack_is_empty(JSContext *ctx) {
    return !gyre_js_of(ctx)->depth;
}

void gyre_js_enter(JSContext *ctx) {
    gyre_js *js = gyre_js_of(ctx);
    if (js->depth++) return;
    gyre_js_running_realm = ctx;
    if (js->status->microtasks >= js->near_microtasks || js->status->turns >= js->near_tasks)
        gyre_guard_see_entry(ctx);
}

/* HTML, #clean-up-after-running-script */
void gyre_js_leave(JSContext *ctx) {
    gyre_js *js = gyre_js_of(ctx);
    if (--js->depth == 0) gyre_loop_checkpoint(js->config.loop);
}

JSValue gyre_js_call(JSContext *ctx, JSValueConst function, JSValueConst self, int argc,
                     JSValueConst *argv) {
    gyre_js_enter(ctx);
    JSValue result = JS_Call(ctx, function, self, argc, argv);
    JSValue error = JS_IsException(result) ? JS_GetException(ctx) : JS_UNDEFINED;
    gyre_js_leave(ctx);
    return JS_IsException(result) ? JS_Throw(ctx, error) : result;
}

/* Web IDL, #invoke-a-callback-function, cleans up before it reports. Browsers do the reverse. */
static bool reports_before_microtasks(gyre_js *js) {
    gyre_loop *loop = js->config.loop;
    return js->depth == 1 && gyre_loop_has_microtasks(loop) &&
           !gyre_loop_status_of(loop)->in_microtask &&
           gyre_loop_departs(loop, GYRE_DEPARTURE_ERROR_BEFORE_MICROTASKS);
}

JSValue gyre_js_call_reporting(JSContext *ctx, JSValueConst function, JSValueConst self, int argc,
                               JSValueConst *argv) {
    JSValue result = gyre_js_call_listener(ctx, function, self, argc, argv);
    return JS_IsException(result) ? JS_UNDEFINED : result;
}

JSValue gyre_js_call_listener(JSContext *ctx, JSValueConst function, JSValueConst self, int argc,
                              JSValueConst *argv) {
    JSContext *own = gyre_js_realm_of_callback(ctx, function);
    if (gyre_realm_of(own)->closed) return JS_UNDEFINED; /* HTML, #check-if-we-can-run-script */
    gyre_js_enter(ctx);
    JSValue result = JS_Call(ctx, function, self, argc, argv);
    if (!JS_IsException(result)) {
        gyre_js_leave(ctx);
        return result;
    }
    JSValue error = JS_GetException(ctx);
    bool early = reports_before_microtasks(gyre_js_of(ctx));
    if (early) gyre_js_report(own, error);
    gyre_js_leave(ctx);
    if (!early) gyre_js_report(own, error);
    JS_FreeValue(ctx, error);
    return JS_EXCEPTION;
}

static JSValue declare_globals(JSContext *ctx, JSValue compiled) {
    /* `var` keeps a global that exists, so one that is built on demand must be there by now. */
    JSAtom name;
    for (int at = 0; (name = gyre_engine_next_global_var(compiled, &at));)
        JS_GetOwnProperty(ctx, NULL, gyre_js_global(ctx), name);
    return js_closure(ctx, compiled, NULL, NULL, true);
}

static void free_kept(JSContext *ctx, void *kept) {
    gyre_js_free_values(ctx, kept);
}

/* Or each schedule of a search would take a function's code apart as its last closure goes. */
static void keep_code(JSContext *ctx, JSValueConst compiled) {
    enum { MOST_KEPT = 8 };
    static const gyre_js_state_type type = {sizeof(gyre_js_values), .free = free_kept};
    if (gyre_loop_status_of(gyre_js_loop(ctx))->turns > 1) return;
    gyre_js_values *kept = gyre_js_state(ctx, &type);
    if (kept->count < MOST_KEPT)
        GYRE_PUSH(gyre_js_allocator(ctx), kept, JS_DupValue(ctx, compiled));
}

JSValue gyre_js_evaluate_script(JSContext *ctx, JSValue compiled) {
    keep_code(ctx, compiled);
    gyre_js_values parts = {0};
    JSValue result = JS_UNDEFINED;
    for (uint32_t i = 0; !JS_IsException(result); i++) {
        JSValue part = JS_IsObject(compiled) ? JS_GetPropertyUint32(ctx, compiled, i)
                       : i                   ? JS_UNDEFINED
                                             : JS_DupValue(ctx, compiled);
        if (JS_IsUndefined(part)) break;
        GYRE_PUSH(gyre_js_allocator(ctx), &parts, declare_globals(ctx, part));
        if (JS_IsException(*GYRE_LAST(&parts))) result = JS_EXCEPTION;
    }
    JS_FreeValue(ctx, compiled);
    for (size_t i = 0; i < parts.count && !JS_IsException(result); i++) {
        JS_FreeValue(ctx, result);
        result = JS_Call(ctx, parts.items[i], gyre_js_global(ctx), 0, NULL);
    }
    gyre_js_free_values(ctx, &parts);
    return result;
}

/* HTML, #run-a-classic-script, which reports first and cleans up second. */
void gyre_js_run_compiled(JSContext *ctx, JSValue compiled) {
    gyre_js_enter(ctx);
    JSValue result = JS_IsException(compiled) ? compiled : gyre_js_evaluate_script(ctx, compiled);
    if (JS_IsException(result)) gyre_js_report_pending(ctx);
    JS_FreeValue(ctx, result);
    gyre_js_leave(ctx);
}

void gyre_js_run_script(JSContext *ctx, const char *text, size_t length, const char *name) {
    gyre_js_run_compiled(ctx, JS_Eval(ctx, text, length, name, JS_EVAL_FLAG_COMPILE_ONLY));
}
