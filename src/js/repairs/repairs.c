#include "js/repairs/repairs.h"

#include "js/errors/stack.h"

/* Only the engine is sure to name these, and it comes too late in the link to fetch them. */
__attribute__((used)) static __typeof__(gyre_js_parse_json) *const linked_json = gyre_js_parse_json;
__attribute__((used)) static __typeof__(rqsort) *const linked_sort = rqsort;

void gyre_depart_with_v8(JSContext *ctx, const char *how) {
    if (gyre_js_manners_of(ctx)->is_only_v8) return;
    gyre_js_sample(ctx, "V8's way with an iterator that fails, which is not the standard's");
    gyre_js_note_once(ctx, "gyre follows Chromium here, which leaves the standard: %s", how);
}

void gyre_repair_methods(JSContext *ctx, const char *constructor, const char *const *names,
                         JSCFunctionMagic *body) {
    JSValue prototype = gyre_repair_builtin(ctx, constructor);
    gyre_js_assign(ctx, &prototype, JS_GetPropertyStr(ctx, prototype, "prototype"));
    for (; *names; names++) {
        JSValue method = JS_GetPropertyStr(ctx, prototype, *names);
        gyre_engine_redirect(method, (JSCFunctionType){.generic_magic = body});
        JS_FreeValue(ctx, method);
    }
    JS_FreeValue(ctx, prototype);
}

void gyre_js_install_repairs(JSContext *ctx) {
    gyre_repair_compiler(ctx);
    gyre_repair_stacks(ctx);
    gyre_repair_errors(ctx);
    gyre_repair_async_from_sync(ctx);
    gyre_repair_async_generators(ctx);
    gyre_repair_await(ctx);
    gyre_repair_from_async(ctx);
    gyre_repair_join(ctx);
    gyre_repair_locale(ctx);
    gyre_repair_weak_references(ctx);
    gyre_repair_zone_name(ctx);
}
