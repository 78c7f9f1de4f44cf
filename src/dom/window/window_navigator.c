/* HTML, #the-navigator-object, and Storage, #api */
#include "web/workers/navigator.h"

#include "dom/page/page.h"
#include "web/idl/missing.h"

#define USUAL_STORAGE_TIME (2 * GYRE_MS)
#define SAMPLE_QUOTA ((int64_t)1 << 30)

enum { ESTIMATE, PERSISTED };

typedef struct {
    JSContext *ctx;
    int question;
    JSValue resolvers[2];
} query;

static void answer(void *data) {
    const query *self = data;
    JSContext *ctx = self->ctx;
    GYRE_VALUE(result, self->question == ESTIMATE ? JS_NewObject(ctx) : JS_FALSE);
    gyre_js_sample(ctx, "the state of storage");
    if (self->question == ESTIMATE) {
        JS_DefinePropertyValueStr(ctx, result.value, "quota", JS_NewInt64(ctx, SAMPLE_QUOTA),
                                  JS_PROP_C_W_E);
        JS_DefinePropertyValueStr(ctx, result.value, "usage", JS_NewInt32(ctx, 0), JS_PROP_C_W_E);
    }
    JS_FreeValue(ctx,
                 gyre_js_call_reporting(ctx, self->resolvers[0], JS_UNDEFINED, 1, &result.value));
}

static void drop_query(void *data) {
    query *self = data;
    JS_FreeValue(self->ctx, self->resolvers[0]);
    JS_FreeValue(self->ctx, self->resolvers[1]);
    gyre_release(gyre_js_allocator(self->ctx), self);
}

static JSValue ask(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int question) {
    static const gyre_work_type work = {"storage asked", answer, drop_query};
    query *made = gyre_allocate(gyre_js_allocator(ctx), sizeof *made);
    *made = (query){ctx, question};
    JSValue promise = JS_NewPromiseCapability(ctx, made->resolvers);
    gyre_loop_start_io(gyre_js_loop(ctx), GYRE_SOURCE_STORAGE, USUAL_STORAGE_TIME,
                       (gyre_work){&work, made}, NULL);
    return promise;
}

static const JSCFunctionListEntry manager_members[] = {
    GYRE_JS_METHOD_MAGIC("estimate", 0, ask, ESTIMATE),
    GYRE_JS_METHOD_MAGIC("persisted", 0, ask, PERSISTED),
    GYRE_JS_METHOD_MAGIC("persist", 0, ask, PERSISTED),
};

const gyre_js_interface gyre_storage_manager_interface = {.name = "StorageManager",
                                                          GYRE_JS_MEMBERS(manager_members)};

static JSValue is_input_pending(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    if (gyre_has_actions_left(gyre_page_of(ctx)->top))
        gyre_web_note_missing(ctx, "A true answer from isInputPending()",
                              "input waits unseen until the task ends");
    return JS_FALSE;
}

static const JSCFunctionListEntry scheduling_members[] = {
    GYRE_JS_METHOD("isInputPending", 0, is_input_pending)};

const gyre_js_interface gyre_scheduling_interface = {.name = "Scheduling",
                                                     GYRE_JS_MEMBERS(scheduling_members)};

static JSValue get_fact(JSContext *ctx, JSValueConst self, int fact) {
    GYRE_THIS(gyre_js_object, navigator, gyre_navigator_interface);
    return gyre_web_navigator_fact(ctx, fact);
}

enum { STORAGE, SCHEDULING, COOKIES, TOUCH_POINTS, VENDOR };

static JSValue get(JSContext *ctx, JSValueConst self, int which) {
    if (which == STORAGE) return gyre_singleton(ctx, &gyre_storage_manager_interface);
    if (which == SCHEDULING) return gyre_singleton(ctx, &gyre_scheduling_interface);
    return which == COOKIES  ? JS_TRUE
           : which == VENDOR ? JS_NewString(ctx, "")
                             : JS_NewInt32(ctx, 0);
}

static const JSCFunctionListEntry members[] = {
    GYRE_NAVIGATOR_FACTS(get_fact),
    GYRE_JS_READONLY("storage", get, STORAGE),
    GYRE_JS_READONLY("scheduling", get, SCHEDULING),
    GYRE_JS_READONLY("cookieEnabled", get, COOKIES),
    GYRE_JS_READONLY("maxTouchPoints", get, TOUCH_POINTS),
    GYRE_JS_READONLY("vendor", get, VENDOR),
};

const gyre_js_interface gyre_navigator_interface = {
    .name = "Navigator",
    .on_miss = gyre_web_note_if_lacking,
    GYRE_JS_MEMBERS(members),
    GYRE_SHOWS("userAgent"),
};

static JSValue get_navigator(JSContext *ctx, JSValueConst self, int magic) {
    return gyre_singleton(ctx, &gyre_navigator_interface);
}

void gyre_install_navigator(JSContext *ctx) {
    static const JSCFunctionListEntry globals[] = {GYRE_JS_READONLY("navigator", get_navigator, 0)};
    gyre_js_define_globals(ctx, globals, GYRE_COUNT(globals));
}
