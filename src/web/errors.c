/* HTML, #runtime-script-errors */
#include "web/errors.h"

#include "js/inspect.h"
#include "web/dom_exception.h"
#include "web/event_classes.h"
#include "web/event_target.h"
#include "web/missing.h"

#include <string.h>

/* Adds an error's property if it is a string that can be read without running script. */
static void add_property(JSContext *ctx, gyre_text *text, JSValueConst error, const char *name) {
    bool native_getters = gyre_js_as(ctx, error, &gyre_web_dom_exception_interface);
    JSValueConst natives =
        native_getters ? gyre_js_prototype(ctx, &gyre_web_dom_exception_interface) : JS_UNDEFINED;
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
    } else if (JS_IsError(ctx, error) ||
               gyre_js_as(ctx, error, &gyre_web_dom_exception_interface)) {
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
        if (advice) gyre_web_note_once(ctx, "%s is not defined in a browser: %s", name, advice);
    }
    gyre_text_free(&summary);
}

typedef struct {
    const char *origin;
    bool reporting; /* #in-error-reporting-mode */
} error_state;

static const gyre_js_state_type state_type = {sizeof(error_state)};

static JSValue url_of(JSContext *ctx, const char *origin, const char *file) {
    gyre_text url = {gyre_js_allocator(ctx)};
    if (*file) gyre_text_format(&url, "%s/%s", origin, file);
    JSValue string = JS_NewString(ctx, gyre_text_string(&url));
    gyre_text_free(&url);
    return string;
}

static gyre_event *new_error_event(JSContext *ctx, const char *origin, JSValueConst error) {
    gyre_js_site site = gyre_js_error_site(ctx, error);
    if (!*site.file) site = gyre_js_current_site(ctx);
    gyre_text message = {gyre_js_allocator(ctx)};
    gyre_text_add_string(&message, "Uncaught ");
    add_summary(ctx, &message, error);
    gyre_event *event = gyre_event_new(ctx, &gyre_error_event, "error", GYRE_EVENT_CANCELABLE);
    event->fields[GYRE_ERROR_MESSAGE] = JS_NewStringLen(ctx, message.bytes, message.length);
    event->fields[GYRE_ERROR_FILENAME] = url_of(ctx, origin, site.file);
    event->fields[GYRE_ERROR_LINE] = JS_NewInt32(ctx, site.line);
    event->fields[GYRE_ERROR_COLUMN] = JS_NewInt32(ctx, site.column);
    event->fields[GYRE_ERROR_VALUE] = JS_DupValue(ctx, error);
    gyre_text_free(&message);
    return event;
}

/* #report-an-exception */
static bool handle_error(JSContext *ctx, JSValueConst error) {
    error_state *state = gyre_js_state(ctx, &state_type);
    bool handled = false;
    gyre_target *global = gyre_global_target(ctx);
    if (!state->reporting && gyre_target_has_listener(global, "error")) {
        state->reporting = true;
        handled = !gyre_target_fire(global, new_error_event(ctx, state->origin, error));
        state->reporting = false;
    }
    if (!handled) gyre_web_advise_on(ctx, error);
    return handled;
}

static JSValue report_error(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    if (!gyre_js_require_arguments(ctx, "reportError", argc, 1)) return JS_EXCEPTION;
    gyre_js_report(ctx, argv[0]);
    return JS_UNDEFINED;
}

void gyre_web_install_errors(JSContext *ctx, const char *origin) {
    static const JSCFunctionListEntry globals[] = {GYRE_JS_METHOD("reportError", 1, report_error)};
    gyre_js_define_globals(ctx, globals, GYRE_COUNT(globals));
    ((error_state *)gyre_js_state(ctx, &state_type))->origin = origin;
    gyre_js_set_error_handler(ctx, handle_error);
}
