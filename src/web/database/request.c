/* IndexedDB, #request-api, and the events of requests. */
#include "web/database/database.h"

static gyre_target *parent_of(gyre_target *target, const gyre_event *event) {
    if (target->object.interface != &gyre_idl_IDBRequest) return NULL;
    return gyre_js_struct(target->object.ctx, ((const gyre_db_request *)target)->transaction);
}

void gyre_db_listener_added(gyre_target *target, gyre_name type) {
    JSContext *ctx = target->object.ctx;
    const gyre_db_request *request = gyre_js_as(ctx, target->object.self, &gyre_idl_IDBRequest);
    if ((!request || request->was_quiet) && gyre_web_name_is(ctx, type, "success"))
        gyre_loop_reveal_quiet_work(gyre_js_loop(ctx));
}

void *gyre_db_request_new(JSContext *ctx, const gyre_js_interface *interface) {
    static const gyre_target_type type = {parent_of, .listener_added = gyre_db_listener_added};
    gyre_db_request *request = gyre_js_create(ctx, interface);
    request->target.type = &type;
    request->source = request->transaction = request->error = JS_NULL;
    request->result = JS_UNDEFINED;
    return request;
}

void gyre_db_settle(gyre_db_request *request, JSValue outcome, bool failed) {
    JSContext *ctx = request->target.object.ctx;
    request->is_done = true;
    gyre_js_assign(ctx, &request->result, failed ? JS_UNDEFINED : outcome);
    gyre_js_assign(ctx, &request->error, failed ? outcome : JS_NULL);
}

static unsigned fire(gyre_target *target, gyre_event *event) {
    gyre_target_dispatch(target, event, NULL);
    unsigned flags = event->flags;
    gyre_web_release(event);
    return flags;
}

unsigned gyre_db_announce(gyre_db_request *request) {
    bool failed = !JS_IsNull(request->error);
    return fire(&request->target,
                gyre_event_new(request->target.object.ctx, &gyre_idl_Event,
                               failed ? "error" : "success",
                               failed ? GYRE_EVENT_BUBBLES | GYRE_EVENT_CANCELABLE : 0));
}

unsigned gyre_db_fire_version_change(gyre_target *target, const char *type, int64_t old_version,
                                     int64_t new_version) {
    JSContext *ctx = target->object.ctx;
    gyre_event *event = gyre_event_new(ctx, &gyre_idl_IDBVersionChangeEvent, type, 0);
    event->fields[GYRE_IDBVersionChangeEvent_oldVersion] = JS_NewInt64(ctx, old_version);
    event->fields[GYRE_IDBVersionChangeEvent_newVersion] =
        new_version > 0 ? JS_NewInt64(ctx, new_version) : JS_NULL;
    return fire(target, event);
}

enum { RESULT, FAILURE, READY_STATE, SOURCE, TRANSACTION };

static JSValue get(JSContext *ctx, const gyre_db_request *request, int which) {
    if (which >= SOURCE)
        return JS_DupValue(ctx, which == SOURCE ? request->source : request->transaction);
    /* The transaction's own later events are after a quiet result in every order. */
    const gyre_db_transaction *transaction = gyre_js_struct(ctx, request->transaction);
    if (request->was_quiet && transaction->state != GYRE_ACTIVE &&
        transaction->state != GYRE_FINISHED)
        gyre_loop_reveal_quiet_work(gyre_js_loop(ctx));
    if (which == READY_STATE) return JS_NewString(ctx, request->is_done ? "done" : "pending");
    if (!request->is_done)
        return gyre_web_throw(ctx, "InvalidStateError", "The request has not finished.");
    return JS_DupValue(ctx, which == RESULT ? request->result : request->error);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const gyre_db_request *request = object;
    gyre_js_visit(visitor, request->source);
    gyre_js_visit(visitor, request->transaction);
    gyre_js_visit(visitor, request->result);
    gyre_js_visit(visitor, request->error);
}

GYRE_INTERFACE(IDBRequest,
    .size = sizeof(gyre_db_request), .visit = visit,
    .shown = (const char *const[]){"readyState", NULL},
    exact(
        result = get(RESULT),
        error = get(FAILURE),
        source = get(SOURCE),
        transaction = get(TRANSACTION),
        readyState = get(READY_STATE),
        onsuccess, onerror));

GYRE_INTERFACE(IDBVersionChangeEvent, exact(oldVersion, newVersion));
