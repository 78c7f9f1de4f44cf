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

static JSValue ask(JSContext *ctx, void *object, int argc, JSValueConst *argv, int question) {
    static const gyre_work_type work = {"storage asked", answer, drop_query};
    query *made = gyre_allocate(gyre_js_allocator(ctx), sizeof *made);
    *made = (query){ctx, question};
    JSValue promise = JS_NewPromiseCapability(ctx, made->resolvers);
    gyre_loop_start_io(gyre_js_loop(ctx), GYRE_SOURCE_STORAGE, USUAL_STORAGE_TIME,
                       (gyre_work){&work, made}, NULL);
    return promise;
}

GYRE_INTERFACE(StorageManager,
    exact(
        estimate = ask(ESTIMATE),
        persisted = ask(PERSISTED),
        persist = ask(PERSISTED)));

static JSValue is_input_pending(JSContext *ctx, void *object, int argc, JSValueConst *argv) {
    if (gyre_has_actions_left(gyre_page_of(ctx)->top))
        gyre_js_note_missing(ctx, "A true answer from isInputPending()",
                             "input waits unseen until the task ends");
    return JS_FALSE;
}

GYRE_INTERFACE(Scheduling,
    exact(isInputPending = is_input_pending));

enum { STORAGE, SCHEDULING, COOKIES, TOUCH_POINTS, VENDOR };

static JSValue get(JSContext *ctx, void *object, int which) {
    if (which == STORAGE) return gyre_singleton(ctx, &gyre_idl_StorageManager);
    if (which == SCHEDULING) return gyre_singleton(ctx, &gyre_idl_Scheduling);
    return which == COOKIES  ? JS_TRUE
           : which == VENDOR ? JS_NewString(ctx, "")
                             : JS_NewInt32(ctx, 0);
}

GYRE_INTERFACE(Navigator,
    GYRE_SHOWS("userAgent"),
    NavigatorFacts,
    maxTouchPoints = get(TOUCH_POINTS),
    vendor = get(VENDOR),
    exact(
        storage = get(STORAGE),
        scheduling = get(SCHEDULING),
        cookieEnabled = get(COOKIES)));

static JSValue get_navigator(JSContext *ctx, JSValueConst self) {
    return gyre_singleton(ctx, &gyre_idl_Navigator);
}

GYRE_MEMBERS(window_navigator_globals, Window,
    exact(navigator = get_navigator));

void gyre_install_navigator(JSContext *ctx) {
    gyre_js_define_globals(ctx, window_navigator_globals, GYRE_COUNT(window_navigator_globals));
}
