/* HTML, #runtime-script-errors */
#include "web/events/error_events.h"

#include "js/inspect/inspect.h"
#include "web/events/event_classes.h"
#include "web/events/event_target.h"
#include "web/idl/dom_exception.h"
#include "web/idl/missing.h"
#include "web/loading/resource.h"

#include <string.h>

/* Adds an error's property if it is a string that can be read without running script. */
static void add_property(JSContext *ctx, gyre_text *text, JSValueConst error, const char *name) {
    bool native_getters = gyre_js_as(ctx, error, &gyre_idl_DOMException);
    JSValueConst natives =
        native_getters ? gyre_js_prototype(ctx, &gyre_idl_DOMException) : JS_UNDEFINED;
    JSAtom atom = JS_NewAtom(ctx, name);
    JSValue object = JS_DupValue(ctx, error);
    JSPropertyDescriptor found;
    int status = 0;
    while (JS_IsObject(object) && !(status = JS_GetOwnProperty(ctx, &found, object, atom)))
        gyre_js_assign(ctx, &object, JS_GetPrototype(ctx, object));
    if (status > 0) {
        if (JS_SameValue(ctx, object, natives))
            gyre_js_assign(ctx, &found.value, JS_GetProperty(ctx, error, atom));
        if (JS_IsString(found.value)) gyre_js_add_string(ctx, text, found.value);
        JS_FreeValue(ctx, found.value);
        JS_FreeValue(ctx, found.getter);
        JS_FreeValue(ctx, found.setter);
    }
    if (JS_HasException(ctx)) JS_FreeValue(ctx, JS_GetException(ctx)); /* From a proxy. */
    JS_FreeValue(ctx, object);
    JS_FreeAtom(ctx, atom);
}

/* The standard leaves the wording open; this is Chromium's. */
static void add_summary(JSContext *ctx, gyre_text *text, JSValueConst error) {
    if (JS_IsSymbol(error)) {
        gyre_js_inspect(ctx, text, error);
    } else if (!JS_IsObject(error)) {
        gyre_js_add_string(ctx, text, error);
    } else if (JS_IsError(ctx, error) || gyre_js_as(ctx, error, &gyre_idl_DOMException)) {
        add_property(ctx, text, error, "name");
        size_t without_message = text->length;
        gyre_text_add_string(text, ": ");
        add_property(ctx, text, error, "message");
        if (text->length == without_message + 2) gyre_text_truncate(text, without_message);
    } else {
        gyre_text_add_string(text, "#<Object>");
    }
}

void gyre_web_advise_on(JSContext *ctx, JSValueConst error) {
    static const char start[] = "ReferenceError: ", end[] = " is not defined";
    if (!JS_IsError(ctx, error)) return;
    gyre_text summary = {gyre_js_allocator(ctx)};
    add_summary(ctx, &summary, error);
    char *rest = strstr(summary.bytes, end);
    if (rest && !strncmp(summary.bytes, start, strlen(start))) {
        *rest = '\0';
        char *name = summary.bytes + GYRE_MIN(strlen(start), strlen(summary.bytes));
        name += *name == '\'';
        name[strcspn(name, "'")] = '\0';
        const char *advice = gyre_web_advice_for(name);
        if (advice) gyre_js_note_once(ctx, "%s is not defined in a browser: %s", name, advice);
    }
    gyre_text_free(&summary);
}

typedef struct {
    bool reporting;      /* #in-error-reporting-mode */
    gyre_target *worker; /* In another agent. */
    const bool *terminated;
} error_state;

static const gyre_js_state_type state_type = {sizeof(error_state)};

/* An error without its value, which cannot leave its agent. */
typedef struct {
    gyre_text message, url, summary, report;
    int line, column;
    JSContext *from;
} error_details;

static error_details details_of(JSContext *ctx, JSValueConst error) {
    gyre_js_site site = gyre_js_error_site(ctx, error);
    if (!*site.file) site = gyre_js_current_site(ctx);
    gyre_text empty = {gyre_js_allocator(ctx)};
    error_details details = {empty, empty, empty, empty, site.line, site.column};
    gyre_text_add_string(&details.message, "Uncaught ");
    add_summary(ctx, &details.message, error);
    if (*site.file == '<' && strcmp(site.file, "<stdin>") != 0) /* Text that has no file. */
        gyre_text_add_string(&details.url, gyre_web_base_url(ctx));
    else if (*site.file)
        gyre_web_add_script_url(&details.url, site.file);
    return details;
}

static void free_details(error_details *details) {
    gyre_text_free(&details->message);
    gyre_text_free(&details->url);
    gyre_text_free(&details->summary);
    gyre_text_free(&details->report);
}

/* Returns true if a listener handled it. */
static bool fire_error(gyre_target *target, const error_details *details, JSValueConst error) {
    JSContext *ctx = target->object.ctx;
    gyre_event *event = gyre_event_new(ctx, &gyre_idl_ErrorEvent, "error", GYRE_EVENT_CANCELABLE);
    event->fields[GYRE_ErrorEvent_message] =
        JS_NewStringLen(ctx, details->message.bytes, details->message.length);
    event->fields[GYRE_ErrorEvent_filename] = JS_NewString(ctx, gyre_text_string(&details->url));
    event->fields[GYRE_ErrorEvent_lineno] = JS_NewInt32(ctx, details->line);
    event->fields[GYRE_ErrorEvent_colno] = JS_NewInt32(ctx, details->column);
    event->fields[GYRE_ErrorEvent_error] = JS_DupValue(ctx, error);
    return !gyre_target_fire(target, event);
}

static bool fire_at_global(JSContext *ctx, const error_details *details, JSValueConst error) {
    error_state *state = gyre_js_state(ctx, &state_type);
    if (state->reporting) return false;
    state->reporting = true;
    bool handled = fire_error(gyre_global_target(ctx), details, error);
    state->reporting = false;
    return handled;
}

static void relay(JSContext *ctx, error_details *details);

/* #runtime-script-errors-2: first at the Worker, then as if its owner had thrown it. */
static void receive(void *data) {
    error_details *details = data;
    const error_state *sender = gyre_js_state(details->from, &state_type);
    JSContext *ctx = sender->worker->object.ctx;
    if (*sender->terminated)
        gyre_js_sample(ctx, "the error of a terminated worker, which Chromium still reports");
    if (*sender->terminated || fire_error(sender->worker, details, JS_NULL) ||
        fire_at_global(ctx, details, JS_NULL))
        return;
    if (((error_state *)gyre_js_state(ctx, &state_type))->worker)
        relay(ctx, details);
    else
        gyre_js_record_failure(ctx, details->summary.bytes, details->report.bytes);
}

static void drop_relayed(void *data) {
    error_details *details = data;
    free_details(details);
    gyre_release(gyre_js_allocator(details->from), details);
}

/* Takes over the texts. */
static void relay(JSContext *ctx, error_details *details) {
    static const gyre_work_type work = {"error in a worker", receive, drop_relayed};
    const error_state *state = gyre_js_state(ctx, &state_type);
    gyre_text empty = {gyre_js_allocator(ctx)};
    error_details *moved = gyre_allocate(empty.allocator, sizeof *moved);
    *moved = *details;
    moved->from = ctx;
    details->message = details->url = details->summary = details->report = empty;
    gyre_loop_post(gyre_js_loop(state->worker->object.ctx), GYRE_SOURCE_DOM_MANIPULATION,
                   (gyre_work){&work, moved}, NULL);
}

static bool is_foreign(JSContext *ctx, const error_details *details) {
    if (strncmp(gyre_text_string(&details->url), "http", strlen("http")) != 0) return false;
    gyre_text origin = {gyre_js_allocator(ctx)};
    gyre_web_add_url_origin(&origin, details->url.bytes);
    bool differs = strcmp(gyre_text_string(&origin), gyre_web_origin(ctx)) != 0;
    gyre_text_free(&origin);
    return differs;
}

/* #report-an-exception */
static bool handle_error(JSContext *ctx, JSValueConst error) {
    const error_state *state = gyre_js_state(ctx, &state_type);
    bool heard = gyre_target_has_listener(gyre_global_target(ctx), "error");
    if (!heard && !state->worker) {
        gyre_web_advise_on(ctx, error);
        return false;
    }
    error_details details = details_of(ctx, error);
    if (heard && is_foreign(ctx, &details))
        gyre_js_sample(ctx, "an error in a script of another origin, which a browser may hide");
    bool handled = heard && fire_at_global(ctx, &details, error);
    if (!handled) gyre_web_advise_on(ctx, error);
    if (!handled && state->worker) {
        gyre_js_enter(ctx);
        gyre_js_describe_failure(ctx, "Uncaught", error, &details.summary, &details.report);
        relay(ctx, &details);
        gyre_js_leave(ctx);
    }
    free_details(&details);
    return handled || state->worker;
}

void gyre_web_relay_errors(JSContext *ctx, gyre_target *worker, const bool *terminated) {
    error_state *state = gyre_js_state(ctx, &state_type);
    state->worker = worker;
    state->terminated = terminated;
}

static JSValue report_error(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_js_report(ctx, argv[0]);
    return JS_UNDEFINED;
}

GYRE_MEMBERS(error_events_globals, Window,
    exact(reportError = report_error));

void gyre_web_install_errors(JSContext *ctx) {
    gyre_js_define_globals(ctx, error_events_globals, GYRE_COUNT(error_events_globals));
    gyre_js_set_error_handler(ctx, handle_error);
}
