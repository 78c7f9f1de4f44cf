/* HTML, #simple-dialogs. The user accepts each one at once, as it stands. */
#include "dom/page/page.h"
#include "web/idl/missing.h"

enum { ALERT, CONFIRM, PROMPT };

static JSValue show(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int kind) {
    static const char *const names[] = {"alert", "confirm", "prompt"};
    GYRE_STRING_OR_EMPTY(message, argc ? argv[0] : JS_NULL);
    GYRE_STRING_OR_EMPTY(answer, argc > 1 && !JS_IsUndefined(argv[1]) ? argv[1] : JS_NULL);
    GYRE_TEXT(quoted);
    gyre_text_add_json(&quoted, message.bytes, message.length);
    gyre_js_note_once(ctx, "%s(%s) was answered with OK", names[kind], quoted.bytes);
    gyre_loop_pause(gyre_js_loop(ctx));
    if (kind == ALERT) return JS_UNDEFINED;
    gyre_js_sample(ctx, "the answer to a dialog");
    return kind == CONFIRM ? JS_TRUE : JS_NewStringLen(ctx, answer.bytes, answer.length);
}

GYRE_MEMBERS(dialogs_globals, Window,
    exact(
        alert = show(ALERT),
        confirm = show(CONFIRM),
        prompt = show(PROMPT)));

void gyre_install_dialogs(JSContext *ctx) {
    gyre_js_define_globals(ctx, dialogs_globals, GYRE_COUNT(dialogs_globals));
}
