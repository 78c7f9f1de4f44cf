/* The engine frees an object with its last reference, so a WeakRef could lose its target within
 * the job that made it. */
#include "js/repairs/repairs.h"
#include "loop/looks.h"

static const char sampled[] = "weak references";

typedef struct {
    JSContext *ctx;
    GYRE_VECTOR(JSValue) targets;
    gyre_map is_kept;
} kept_objects;

/* ECMAScript, #sec-clear-kept-objects */
static void clear(void *data) {
    kept_objects *kept = data;
    GYRE_EACH (JSValue, target, &kept->targets) JS_FreeValue(kept->ctx, *target);
    GYRE_VECTOR_FREE(gyre_js_allocator(kept->ctx), &kept->targets);
    gyre_map_free(gyre_js_allocator(kept->ctx), &kept->is_kept);
    kept->is_kept = (gyre_map){0};
}

static void free_kept(JSContext *ctx, void *state) {
    clear(state);
}

/* ECMAScript, #sec-addtokeptobjects */
static void keep(JSContext *ctx, JSValueConst target) {
    static const gyre_js_state_type state_type = {sizeof(kept_objects), NULL, free_kept};
    static const gyre_work_type clearing = {"release of weak references", clear};
    kept_objects *kept = gyre_js_state(ctx, &state_type);
    kept->ctx = ctx;
    uintptr_t key = (uintptr_t)JS_VALUE_GET_PTR(target);
    if (gyre_map_get(&kept->is_kept, key)) return;
    if (!kept->targets.count)
        gyre_loop_after_checkpoint(gyre_js_loop(ctx), (gyre_work){&clearing, kept});
    gyre_map_set(gyre_js_allocator(ctx), &kept->is_kept, key, kept);
    GYRE_PUSH(gyre_js_allocator(ctx), &kept->targets, JS_DupValue(ctx, target));
}

static JSValue new_reference(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv) {
    gyre_js_expose_collection(ctx);
    JSValue reference = js_weakref_constructor(ctx, target, argc, argv);
    if (!JS_IsException(reference)) keep(ctx, argv[0]);
    return reference;
}

static JSValue deref(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_sample(ctx, sampled);
    gyre_loop_look(gyre_js_loop(ctx), GYRE_FACET_REST);
    JSValue target = js_weakref_deref(ctx, self, argc, argv);
    if (JS_IsObject(target) || JS_IsSymbol(target)) keep(ctx, target);
    return target;
}

static JSValue new_registry(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv) {
    gyre_js_expose_collection(ctx);
    return js_finrec_constructor(ctx, target, argc, argv);
}

static JSValue register_target(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_sample(ctx, sampled);
    gyre_loop_look(gyre_js_loop(ctx), GYRE_FACET_REST);
    gyre_js_of(ctx)->awaits_collection = true;
    return js_finrec_register(ctx, self, argc, argv);
}

static void redirect_constructor(JSContext *ctx, const char *name, JSCFunction *body) {
    JSValue constructor = gyre_repair_builtin(ctx, name);
    gyre_engine_redirect(constructor, (JSCFunctionType){.generic = body});
    JS_FreeValue(ctx, constructor);
}

void gyre_repair_weak_references(JSContext *ctx) {
    redirect_constructor(ctx, "WeakRef", new_reference);
    redirect_constructor(ctx, "FinalizationRegistry", new_registry);
    gyre_repair_method(ctx, "WeakRef", "deref", deref);
    gyre_repair_method(ctx, "FinalizationRegistry", "register", register_target);
}
