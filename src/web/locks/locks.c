/* The standard's lock manager works through one queue, in the order in which it is asked, so here
 * it acts at once. Only its answers take time, and those to one realm come in order. */
#include "web/locks/locks.h"

#include "base/map.h"
#include "loop/habits.h"
#include "web/events/abort.h"
#include "web/idl/dom_exception.h"
#include "web/idl/scoped.h"
#include "web/url/url_text.h"

#define MODES "shared exclusive"
enum { SHARED, EXCLUSIVE };
/* The first answer usually waits for a connection to the browser's process. */
enum { USUAL_FIRST_ANSWER = 1000, USUAL_ANSWER = 200 };

/* The requests for one name of one origin. */
typedef struct {
    gyre_link link;
    uint64_t key;
    gyre_list waiting, held;
} resource;

typedef struct {
    gyre_map by_key;
    gyre_list resources; /* Oldest first. */
    uint32_t clients;
} manager;

typedef enum { NOWHERE, WAITING, HELD } place;

/* A request, which script sees as a Lock once it is granted, or a query. */
typedef struct {
    gyre_js_object object;
    gyre_abort_watch watch;
    gyre_link link, life, answer_link;
    resource *resource;
    place place;
    int mode;
    bool was_granted, is_alive;
    JSValue name, callback, settlers[2];
    JSValue outcome; /* For `settlers[failed]`. */
    bool failed, has_outcome;
} request;

typedef struct {
    JSContext *ctx;
    gyre_list alive, answers; /* Both count their requests. */
    uint32_t number;
    bool is_answering, was_answered;
} client;

static void free_manager(JSContext *ctx, void *state) {
    gyre_map_free_with_values(gyre_js_allocator(ctx), &((manager *)state)->by_key);
}

static manager *manager_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(manager), NULL, free_manager};
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    return gyre_js_shared_state(ctx, &type);
}

static void withdraw(JSContext *from, request *self);

static void init_client(JSContext *ctx, void *state) {
    *(client *)state = (client){ctx, .number = ++manager_of(ctx)->clients};
}

static void free_client(JSContext *ctx, void *state) {
    client *self = state;
    GYRE_LIST_EACH (request, each, &self->answers, answer_link) gyre_web_release(each);
    GYRE_LIST_EACH (request, each, &self->alive, life) {
        gyre_signal_unwatch(&each->watch);
        gyre_web_release(each);
    }
}

/* #terminate-remaining-locks-and-requests, newest first so that none is granted on the way. */
static void leave(JSContext *ctx, void *state) {
    for (const gyre_list *alive = &((client *)state)->alive; alive->last;)
        withdraw(ctx, GYRE_CONTAINER(alive->last, request, life));
}

static client *client_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(client), init_client, free_client,
                                            .leave = leave};
    return gyre_js_state(ctx, &type);
}

/* Settling a promise may run a getter of `then`. */
static void settle(void *data) {
    request *self = data;
    JSContext *ctx = self->object.ctx;
    if (!gyre_js_realm_is_closed(ctx))
        JS_FreeValue(
            ctx, gyre_js_call(ctx, self->settlers[self->failed], JS_UNDEFINED, 1, &self->outcome));
}

static void drop_request(void *data) {
    gyre_web_release(data);
}

/* The standard settles the promise from its parallel queue, and names no task. */
static void settle_later(JSContext *from, request *self, JSValue outcome, bool failed) {
    static const gyre_work_type work = {"release of the lock requested", settle, drop_request};
    JSContext *ctx = self->object.ctx;
    if (self->has_outcome) {
        JS_FreeValue(ctx, outcome);
        return;
    }
    self->has_outcome = true;
    self->outcome = outcome;
    self->failed = failed;
    if (gyre_js_loop(ctx) != gyre_js_loop(from)) gyre_js_wake_other_agent(from);
    gyre_loop_start_io(gyre_js_loop(ctx), GYRE_SOURCE_LOCKS, GYRE_AT_ONCE,
                       (gyre_work){&work, gyre_web_hold(self)}, NULL);
}

static JSValue release(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv, int failed,
                       JSValue *data) {
    request *self = gyre_js_struct(ctx, data[0]);
    settle_later(ctx, self, JS_DupValue(ctx, argv[0]), failed);
    withdraw(ctx, self);
    return JS_UNDEFINED;
}

static void call_back(request *self) {
    JSContext *ctx = self->object.ctx;
    if (self->watch.signal && self->watch.signal->aborted) {
        withdraw(ctx, self);
        return;
    }
    gyre_signal_unwatch(&self->watch);
    gyre_js_enter(ctx);
    JSValueConst lock = self->was_granted ? self->object.self : JS_NULL;
    GYRE_VALUE(result, JS_Call(ctx, self->callback, JS_UNDEFINED, 1, &lock));
    GYRE_VALUE(promise, JS_IsException(result.value) ? gyre_promise_rejected(ctx)
                                                     : gyre_promise_resolved(ctx, result.value));
    /* The standard settles a request that was not granted at once, but no browser does. */
    gyre_js_react(ctx, promise.value,
                  JS_NewCFunctionData(ctx, release, 1, false, 1, &self->object.self),
                  JS_NewCFunctionData(ctx, release, 1, true, 1, &self->object.self));
    gyre_js_leave(ctx);
}

static void await_answer(client *self, gyre_time usual);

static void take_answer(void *data) {
    client *self = data;
    GYRE_OWNED request *first = GYRE_CONTAINER(self->answers.first, request, answer_link);
    gyre_list_remove(&self->answers, &first->answer_link);
    gyre_loop_touch_shared_state(gyre_js_loop(self->ctx));
    self->is_answering = false;
    self->was_answered = true;
    if (self->answers.first) await_answer(self, GYRE_AT_ONCE);
    if (!JS_IsObject(first->callback))
        settle(first);
    else if (!gyre_js_realm_is_closed(self->ctx))
        call_back(first);
}

static void await_answer(client *self, gyre_time usual) {
    static const gyre_work_type work = {"answer of the lock manager asked", take_answer};
    if (self->is_answering) return;
    self->is_answering = true;
    gyre_loop_start_io(gyre_js_loop(self->ctx), GYRE_SOURCE_LOCKS, usual, (gyre_work){&work, self},
                       NULL);
}

static void answer(JSContext *from, request *self) {
    client *asker = client_of(self->object.ctx);
    if (gyre_js_loop(asker->ctx) != gyre_js_loop(from)) gyre_js_wake_other_agent(from);
    gyre_list_append(&asker->answers, &((request *)gyre_web_hold(self))->answer_link);
    await_answer(asker, asker->was_answered
                            ? USUAL_ANSWER
                            : gyre_browsers_answer(gyre_js_loop(asker->ctx), USUAL_FIRST_ANSWER));
}

static bool suits_holders(const resource *wanted, int mode) {
    const request *holder = GYRE_LIST_ITEM(wanted->held.first, request, link);
    return !holder || (mode == SHARED && holder->mode == SHARED);
}

/* #process-the-lock-request-queue */
static void grant(JSContext *from, resource *wanted) {
    GYRE_LIST_EACH (request, each, &wanted->waiting, link) {
        if (!suits_holders(wanted, each->mode)) return;
        gyre_list_remove(&wanted->waiting, &each->link);
        gyre_list_append(&wanted->held, &each->link);
        each->place = HELD;
        each->was_granted = true;
        answer(from, each);
    }
    if (wanted->held.first) return;
    manager *all = manager_of(from);
    gyre_list_remove(&all->resources, &wanted->link);
    gyre_release(gyre_js_allocator(from), gyre_map_remove(&all->by_key, wanted->key));
}

/* #release-the-lock and #abort-the-request */
static void withdraw(JSContext *from, request *self) {
    if (!self->is_alive) return;
    resource *wanted = self->resource;
    place was = self->place;
    gyre_loop_touch_shared_state(gyre_js_loop(from));
    self->is_alive = false;
    self->place = NOWHERE;
    gyre_signal_unwatch(&self->watch);
    gyre_list_remove(&client_of(self->object.ctx)->alive, &self->life);
    if (was) gyre_list_remove(was == HELD ? &wanted->held : &wanted->waiting, &self->link);
    if (was) grant(from, wanted);
    gyre_web_release(self);
}

static void abort_request(gyre_abort_watch *watch) {
    request *self = GYRE_CONTAINER(watch, request, watch);
    JSContext *ctx = self->object.ctx;
    JS_FreeValue(ctx, JS_Call(ctx, self->settlers[1], JS_UNDEFINED, 1, &watch->signal->reason));
    if (!client_of(ctx)->was_answered)
        gyre_js_sample(ctx, "the abort of a first request for a lock, which Chromium misses");
    if (self->place == WAITING) withdraw(ctx, self);
}

static resource *resource_named(JSContext *ctx, JSValueConst name) {
    manager *all = manager_of(ctx);
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, name), *origin = gyre_web_origin(ctx);
    uint64_t key = gyre_hash(gyre_hash(0, origin, strlen(origin)), text, length);
    JS_FreeCString(ctx, text);
    resource *found = gyre_map_get(&all->by_key, key);
    if (found) return found;
    found = gyre_allocate(gyre_js_allocator(ctx), sizeof *found);
    found->key = key;
    gyre_map_set(gyre_js_allocator(ctx), &all->by_key, key, found);
    gyre_list_append(&all->resources, &found->link);
    return found;
}

/* #request-a-lock */
static void enqueue(request *self, bool steals, bool if_available) {
    JSContext *ctx = self->object.ctx;
    resource *wanted = self->resource = resource_named(ctx, self->name);
    if (if_available && (wanted->waiting.first || !suits_holders(wanted, self->mode))) {
        answer(ctx, self);
        return;
    }
    GYRE_LIST_EACH (request, holder, steals ? &wanted->held : &(gyre_list){0}, link) {
        gyre_list_remove(&wanted->held, &holder->link);
        holder->place = NOWHERE;
        if (gyre_js_loop(holder->object.ctx) == gyre_js_loop(ctx))
            gyre_js_sample(ctx, "when the holder of a stolen lock hears of it");
        settle_later(ctx, holder,
                     gyre_web_dom_exception(holder->object.ctx, "AbortError",
                                            "Lock broken by another request with the 'steal' "
                                            "option."),
                     true);
    }
    self->is_alive = true;
    self->place = WAITING;
    gyre_list_append(&client_of(ctx)->alive, &((request *)gyre_web_hold(self))->life);
    gyre_list_insert(&wanted->waiting, steals ? NULL : wanted->waiting.last, &self->link);
    grant(ctx, wanted);
}

static bool may_ask(JSContext *ctx) {
    if (gyre_js_realm_is_closed(ctx))
        gyre_web_throw(ctx, "InvalidStateError", "The document is not active.");
    else if (!strcmp(gyre_web_origin(ctx), "null"))
        gyre_web_throw(ctx, "SecurityError", "Access to the Locks API is denied in this context.");
    return !JS_HasException(ctx);
}

static const char *fault_in(JSContext *ctx, const request *self, bool steals, bool if_available,
                            bool has_signal) {
    const char *name = JS_ToCString(ctx, self->name);
    bool is_reserved = *name == '-';
    JS_FreeCString(ctx, name);
    if (is_reserved) return "Names cannot start with '-'.";
    if (steals && if_available)
        return "The 'steal' and 'ifAvailable' options cannot be used together.";
    if (steals && self->mode == SHARED)
        return "The 'steal' option may only be used with 'exclusive' locks.";
    if (has_signal && (steals || if_available))
        return "The 'signal' option cannot be used with 'steal' or 'ifAvailable'.";
    return NULL;
}

static bool ask(JSContext *ctx, request *self, int argc, JSValueConst *argv) {
    JSValueConst options = argc > 2 ? argv[1] : JS_UNDEFINED, callback = argv[argc > 2 ? 2 : 1];
    JSValue name = JS_ToString(ctx, argv[0]);
    if (JS_IsException(name)) return false;
    self->name = name;
    self->mode = EXCLUSIVE;
    int if_available = gyre_js_boolean_member(ctx, options, "ifAvailable");
    if (if_available < 0 || !gyre_web_enum_member(ctx, options, "mode", MODES, &self->mode))
        return false;
    GYRE_VALUE(given, gyre_signal_member(ctx, options));
    int steals = JS_IsException(given.value) ? -1 : gyre_js_boolean_member(ctx, options, "steal");
    if (steals < 0 || !gyre_js_require_function(ctx, "LockManager.request", callback) ||
        !may_ask(self->object.ctx))
        return false;
    gyre_signal *signal = gyre_js_struct(ctx, given.value);
    const char *fault = fault_in(ctx, self, steals, if_available, signal);
    if (fault)
        gyre_web_throw(ctx, "NotSupportedError", "%s", fault);
    else if (signal && signal->aborted)
        JS_Throw(ctx, JS_DupValue(ctx, signal->reason));
    if (JS_HasException(ctx)) return false;
    self->callback = JS_DupValue(ctx, callback);
    if (signal) gyre_signal_watch(signal, &self->watch, abort_request);
    enqueue(self, steals, if_available);
    gyre_js_leave_if_closed(self->object.ctx);
    return true;
}

static JSValue request_lock(JSContext *ctx, const gyre_js_object *locks, int argc,
                            JSValueConst *argv) {
    GYRE_OWNED request *self = gyre_js_create(locks->ctx, &gyre_idl_Lock);
    return ask(ctx, self, argc, argv) ? JS_NewPromiseCapability(ctx, self->settlers)
                                      : gyre_promise_rejected(ctx);
}

/* The request may be another agent's, so its name is copied. */
static JSValue describe(JSContext *ctx, const request *each) {
    JSContext *own = each->object.ctx;
    size_t length;
    const char *name = JS_ToCStringLen(own, &length, each->name);
    GYRE_TEXT(id);
    gyre_text_format(&id, "00000000-0000-4000-8000-%012x", client_of(own)->number);
    gyre_js_sample(ctx, "the IDs and the order of the locks in a query");
    JSValue info = JS_NewObject(ctx);
    JS_DefinePropertyValueStr(ctx, info, "clientId", gyre_text_value(ctx, &id), JS_PROP_C_W_E);
    JS_DefinePropertyValueStr(ctx, info, "mode", gyre_web_enum_name(ctx, MODES, each->mode),
                              JS_PROP_C_W_E);
    JS_DefinePropertyValueStr(ctx, info, "name", JS_NewStringLen(ctx, name, length), JS_PROP_C_W_E);
    JS_FreeCString(own, name);
    return info;
}

/* #snapshot-the-lock-state */
static JSValue query(JSContext *ctx, const gyre_js_object *locks, int argc, JSValueConst *argv) {
    if (!may_ask(locks->ctx)) return gyre_promise_rejected(ctx);
    GYRE_OWNED request *self = gyre_js_create(locks->ctx, &gyre_idl_Lock);
    self->outcome = JS_NewObject(ctx);
    for (place where = HELD; where; where--) {
        JSValue list = JS_NewArray(ctx);
        uint32_t count = 0;
        GYRE_LIST_EACH (resource, wanted, &manager_of(ctx)->resources, link)
            GYRE_LIST_EACH (request, each, where == HELD ? &wanted->held : &wanted->waiting, link)
                if (!strcmp(gyre_web_origin(each->object.ctx), gyre_web_origin(locks->ctx)))
                    JS_DefinePropertyValueUint32(ctx, list, count++, describe(ctx, each),
                                                 JS_PROP_C_W_E);
        JS_DefinePropertyValueStr(ctx, self->outcome, where == HELD ? "held" : "pending", list,
                                  JS_PROP_C_W_E);
    }
    answer(ctx, self);
    return JS_NewPromiseCapability(ctx, self->settlers);
}

GYRE_INTERFACE(LockManager,
    exact(
        request = request_lock,
        query = query));

static JSValue get(JSContext *ctx, const request *self, bool is_name) {
    return is_name ? JS_DupValue(ctx, self->name) : gyre_web_enum_name(ctx, MODES, self->mode);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const request *self = object;
    JSValueConst values[] = {self->name, self->callback, self->settlers[0], self->settlers[1],
                             self->outcome};
    for (size_t i = 0; i < GYRE_COUNT(values); i++) gyre_js_visit(visitor, values[i]);
}

GYRE_INTERFACE(Lock,
    .size = sizeof(request), .visit = visit,
    exact(
        name = get(true),
        mode = get(false)));

JSValue gyre_web_get_locks(JSContext *ctx, const gyre_js_object *navigator) {
    return gyre_singleton(navigator->ctx, &gyre_idl_LockManager);
}

bool gyre_web_build_locks(JSContext *ctx, const char *name) {
    static const gyre_js_interface *const interfaces[] = {&gyre_idl_LockManager, &gyre_idl_Lock};
    return gyre_web_expose_named(ctx, name, interfaces, GYRE_COUNT(interfaces));
}
