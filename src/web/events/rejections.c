/* HTML, #unhandled-promise-rejections
 *
 * The engine speaks of a promise at most twice: rejected, then handled. So one that is handled and
 * no longer awaits its report has been reported, and no set of outstanding promises is needed. */
#include "base/map.h"
#include "web/events/error_events.h"
#include "web/events/event_classes.h"
#include "web/events/event_target.h"

/* The rejections of one checkpoint, which one task reports. */
typedef struct {
    JSContext *ctx;
    gyre_list rejections;
    gyre_task *task; /* While it waits. */
    int owners;
} batch;

typedef struct {
    gyre_link link;
    batch *batch;
    JSValue promise;
} rejection;

typedef struct {
    gyre_map unreported; /* From promise to rejection. */
    batch *gathering;    /* #about-to-be-notified-rejected-promises-list */
} tracker;

static void tracker_free(JSContext *ctx, void *state) {
    gyre_map_free(gyre_js_allocator(ctx), &((tracker *)state)->unreported);
}

static const gyre_js_state_type tracker_type = {sizeof(tracker), NULL, tracker_free};

static uint64_t key_of(JSValueConst promise) {
    return (uintptr_t)JS_VALUE_GET_PTR(promise);
}

static void forget(JSContext *ctx, JSValueConst promise) {
    tracker *state = gyre_js_state(ctx, &tracker_type);
    rejection *item = gyre_map_remove(&state->unreported, key_of(promise));
    if (!item) return;
    gyre_list_remove(&item->batch->rejections, &item->link);
    JS_FreeValue(ctx, item->promise);
    gyre_release(gyre_js_allocator(ctx), item);
}

static bool fire(JSContext *ctx, const char *type, unsigned flags, JSValueConst promise) {
    gyre_target *global = gyre_global_target(ctx);
    if (!global || !gyre_target_has_listener(global, type)) return true;
    gyre_event *event = gyre_event_new(ctx, &gyre_idl_PromiseRejectionEvent, type, flags);
    event->fields[GYRE_PromiseRejectionEvent_promise] = JS_DupValue(ctx, promise);
    event->fields[GYRE_PromiseRejectionEvent_reason] = JS_PromiseResult(ctx, promise);
    return gyre_target_fire(global, event);
}

/* Reporting */

static void report(void *data) {
    batch *group = data;
    JSContext *ctx = group->ctx;
    group->task = NULL;
    /* A listener may handle any of them, which takes it off the list. */
    while (group->rejections.first) {
        const rejection *item = GYRE_CONTAINER(group->rejections.first, rejection, link);
        JSValue promise = JS_DupValue(ctx, item->promise);
        bool uncaught = fire(ctx, "unhandledrejection", GYRE_EVENT_CANCELABLE, promise);
        forget(ctx, promise);
        if (uncaught) {
            JSValue reason = JS_PromiseResult(ctx, promise);
            gyre_js_fail(ctx, "Uncaught (in promise)", reason);
            gyre_web_advise_on(ctx, reason);
            JS_FreeValue(ctx, reason);
        }
        JS_FreeValue(ctx, promise);
    }
}

static void drop_batch(void *data) {
    batch *group = data;
    if (--group->owners) return;
    JSContext *ctx = group->ctx;
    tracker *state = gyre_js_state(ctx, &tracker_type);
    if (state->gathering == group) state->gathering = NULL;
    GYRE_LIST_EACH (rejection, item, &group->rejections, link) forget(ctx, item->promise);
    gyre_release(gyre_js_allocator(ctx), group);
}

static const gyre_work_type report_work = {"report of an unhandled rejection", report, drop_batch};

/* #notify-about-rejected-promises */
static void notify(void *data) {
    batch *group = data;
    ((tracker *)gyre_js_state(group->ctx, &tracker_type))->gathering = NULL;
    if (!group->rejections.first) return;
    group->owners++;
    gyre_loop_post(gyre_js_loop(group->ctx), GYRE_SOURCE_DOM_MANIPULATION,
                   (gyre_work){&report_work, group}, &group->task);
}

static const gyre_work_type notify_work = {"search for unhandled rejections", notify, drop_batch};

static void on_rejected(JSContext *ctx, JSValueConst promise) {
    tracker *state = gyre_js_state(ctx, &tracker_type);
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    if (!state->gathering) {
        state->gathering = gyre_allocate(allocator, sizeof(batch));
        *state->gathering = (batch){.ctx = ctx, .owners = 1};
        gyre_loop_after_checkpoint(gyre_js_loop(ctx), (gyre_work){&notify_work, state->gathering});
    }
    rejection *item = gyre_allocate(allocator, sizeof *item);
    *item = (rejection){.batch = state->gathering, .promise = JS_DupValue(ctx, promise)};
    gyre_list_append(&item->batch->rejections, &item->link);
    gyre_map_set(allocator, &state->unreported, key_of(promise), item);
}

/* Handling */

typedef struct {
    JSContext *ctx;
    JSValue promise;
} late_handling;

static void announce_handling(void *data) {
    const late_handling *late = data;
    fire(late->ctx, "rejectionhandled", 0, late->promise);
}

static void drop_handling(void *data) {
    late_handling *late = data;
    JS_FreeValue(late->ctx, late->promise);
    gyre_release(gyre_js_allocator(late->ctx), late);
}

static const gyre_work_type handling_work = {"rejectionhandled event", announce_handling,
                                             drop_handling};

static void on_handled(JSContext *ctx, JSValueConst promise) {
    const tracker *state = gyre_js_state(ctx, &tracker_type);
    const rejection *item = gyre_map_get(&state->unreported, key_of(promise));
    if (item) {
        const batch *group = item->batch;
        forget(ctx, promise);
        /* A report with nothing to say would only give a search more orders to try. */
        if (group->task && !group->rejections.first) gyre_task_cancel(group->task);
        return;
    }
    late_handling *late = gyre_allocate(gyre_js_allocator(ctx), sizeof *late);
    *late = (late_handling){ctx, JS_DupValue(ctx, promise)};
    gyre_loop_post(gyre_js_loop(ctx), GYRE_SOURCE_DOM_MANIPULATION,
                   (gyre_work){&handling_work, late}, NULL);
}

/* #the-hostpromiserejectiontracker-implementation */
static void track(JSContext *ctx, JSValueConst promise, JSValueConst reason, JS_BOOL handled,
                  void *opaque) {
    if (!handled) gyre_js_place_rejection(ctx, reason);
    (handled ? on_handled : on_rejected)(gyre_js_realm_of_promise(ctx, promise), promise);
}

void gyre_web_install_rejections(JSContext *ctx) {
    JS_SetHostPromiseRejectionTracker(JS_GetRuntime(ctx), track, NULL);
}
