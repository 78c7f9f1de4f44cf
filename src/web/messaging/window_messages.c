/* HTML, #posting-messages */
#include "web/idl/dom_exception.h"
#include "web/idl/missing.h"
#include "web/idl/window_config.h"
#include "web/messaging/messages.h"
#include "web/url/url.h"

#include <string.h>

typedef struct {
    gyre_target *receiver, *sender; /* Windows, which their realms own. */
    gyre_clone *clone;
} posted_message;

static const char *origin_of(const gyre_target *window) {
    return gyre_web_window_config(window->object.ctx)->origin;
}

static gyre_target *sender_of(JSContext *ctx) {
    gyre_target *incumbent = gyre_global_target(gyre_js_incumbent(ctx));
    return incumbent ? incumbent : gyre_global_target(ctx);
}

static void deliver(void *data) {
    const posted_message *message = data;
    JSContext *ctx = message->receiver->object.ctx;
    gyre_web_deliver_message(
        message->receiver, message->clone, origin_of(message->sender),
        gyre_web_window_config(ctx)->page->seen_from(ctx, message->sender->object.ctx));
}

static void drop_message(void *data) {
    posted_message *message = data;
    gyre_web_clone_free(message->clone);
    gyre_release(gyre_js_allocator(message->receiver->object.ctx), message);
}

static const gyre_work_type message_work = {"window message posted", deliver, drop_message};

/* 1 if a message for `target_origin` may reach `receiver`, 0 if not, or -1 after throwing. A
 * window's origin never changes, so this need not wait for the task. */
static int may_reach(JSContext *ctx, const gyre_target *receiver, JSValueConst target_origin) {
    const char *own = origin_of(sender_of(ctx)), *actual = origin_of(receiver);
    if (JS_IsUndefined(target_origin)) return !strcmp(own, actual);
    gyre_name given;
    gyre_web_to_name(ctx, target_origin, &given);
    int allowed = 1;
    if (gyre_web_name_is(ctx, given, "/")) {
        allowed = !strcmp(own, actual);
    } else if (!gyre_web_name_is(ctx, given, "*") && !gyre_web_name_is(ctx, given, actual)) {
        JSValue origin = gyre_web_url_part(ctx, given.string, "origin");
        const char *text = JS_IsException(origin) ? NULL : JS_ToCString(ctx, origin);
        allowed = text ? !strcmp(text, actual) : -1;
        if (!text) {
            JS_FreeValue(ctx, JS_GetException(ctx));
            gyre_web_throw(ctx, "SyntaxError", "The target origin is not '*', '/' or a URL.");
        } else if (!allowed) {
            gyre_js_note_once(ctx, "a message for %s was not delivered: the window's origin is %s",
                              text, actual);
        }
        JS_FreeCString(ctx, text);
        JS_FreeValue(ctx, origin);
    }
    JS_FreeValue(ctx, given.string);
    return allowed;
}

/* #window-post-message-steps. `target_origin` is a string, or undefined for "/". */
static JSValue post(JSContext *ctx, gyre_target *receiver, JSValueConst value,
                    JSValueConst target_origin, JSValueConst transfer) {
    int allowed = may_reach(ctx, receiver, target_origin);
    gyre_clone *clone = allowed < 0 ? NULL : gyre_web_serialize(ctx, value, transfer);
    if (!clone) return JS_EXCEPTION;
    if (!allowed) {
        gyre_web_clone_free(clone);
        return JS_UNDEFINED;
    }
    posted_message *message = gyre_allocate(gyre_js_allocator(ctx), sizeof *message);
    *message = (posted_message){receiver, sender_of(ctx), clone};
    if (gyre_js_of(ctx) != gyre_js_of(receiver->object.ctx)) gyre_js_wake_other_agent(ctx);
    gyre_loop_post(gyre_js_loop(receiver->object.ctx), GYRE_SOURCE_POSTED_MESSAGE,
                   (gyre_work){&message_work, message}, NULL);
    return JS_UNDEFINED;
}

static bool read_options(JSContext *ctx, JSValueConst options, JSValue *origin, JSValue *transfer) {
    *transfer = gyre_web_transfer_option(ctx, options);
    if (JS_IsException(*transfer)) return false;
    *origin = gyre_js_member(ctx, options, "targetOrigin");
    if (!JS_IsException(*origin) && !JS_IsUndefined(*origin))
        gyre_js_assign(ctx, origin, JS_ToString(ctx, *origin));
    return !JS_IsException(*origin);
}

static bool read_arguments(JSContext *ctx, int argc, JSValueConst *argv, JSValue *origin,
                           JSValue *transfer) {
    JSValueConst second = gyre_js_argument(argc, argv, 1), third = gyre_js_argument(argc, argv, 2);
    if (argc < 3 && (JS_IsObject(second) || gyre_js_is_nullish(second)))
        return read_options(ctx, second, origin, transfer);
    *origin = JS_ToString(ctx, second);
    if (JS_IsException(*origin)) return false;
    if (!JS_IsUndefined(third)) *transfer = gyre_web_transfer_sequence(ctx, third);
    return !JS_IsException(*transfer);
}

JSValue gyre_web_post_to_window(JSContext *ctx, JSContext *window, int argc, JSValueConst *argv) {
    gyre_target *receiver =
        gyre_global_target(gyre_web_window_config(window)->page->current(window));
    JSValue origin = JS_UNDEFINED, transfer = JS_UNDEFINED;
    JSValue result = read_arguments(ctx, argc, argv, &origin, &transfer)
                         ? post(ctx, receiver, argv[0], origin, transfer)
                         : JS_EXCEPTION;
    JS_FreeValue(ctx, origin);
    JS_FreeValue(ctx, transfer);
    return result;
}

static JSValue post_message(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    const gyre_js_object *window = gyre_js_unwrap(ctx, self, &gyre_idl_Window);
    return window ? gyre_web_post_to_window(ctx, window->ctx, argc, argv) : JS_EXCEPTION;
}

GYRE_MEMBERS(window_messages_globals, Window,
    exact(postMessage = post_message));

void gyre_web_install_window_messages(JSContext *ctx) {
    gyre_js_define_globals(ctx, window_messages_globals, GYRE_COUNT(window_messages_globals));
}
