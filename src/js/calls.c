/* The calls on the stack, with those arguments that can be read without running script. */
#include "js/engine/engine.h"
#include "js/js.h"

enum { MOST_CALLS = 8, MOST_ARGUMENTS = 4, LONGEST_STRING = 40 };

static void add_argument(JSContext *ctx, gyre_text *text, JSValueConst value) {
    bool is_plain = JS_IsString(value) || JS_IsNumber(value) || JS_IsBool(value) ||
                    JS_IsNull(value) || JS_IsUndefined(value);
    const char *whole = is_plain ? JS_ToCString(ctx, value) : NULL;
    const char *quote = JS_IsString(value) ? "'" : "", *shown = whole ? whole : "…";
    size_t length = GYRE_MIN(strcspn(shown, "\r\n"), LONGEST_STRING);
    while ((shown[length] & 0xc0) == 0x80) length++;
    gyre_text_format(text, "%s%.*s%s%s", quote, (int)length, shown, shown[length] ? "…" : "",
                     quote);
    JS_FreeCString(ctx, whole);
}

static void add_call(JSContext *ctx, gyre_text *text, const gyre_engine_frame *frame) {
    const char *name = get_prop_string(ctx, gyre_engine_frame_function(frame), GYRE_ATOM_NAME);
    gyre_text_format(text, "%s(", name && *name ? name : "ƒ");
    JS_FreeCString(ctx, name);
    int count;
    const JSValue *arguments = gyre_engine_frame_arguments(frame, &count);
    while (count && JS_IsUndefined(arguments[count - 1])) count--;
    for (int i = 0; i < GYRE_MIN(count, MOST_ARGUMENTS); i++) {
        if (i) gyre_text_add_string(text, ", ");
        add_argument(ctx, text, arguments[i]);
    }
    gyre_text_add_string(text, count > MOST_ARGUMENTS ? ", …)\n" : ")\n");
}

void gyre_js_add_current_calls(JSContext *ctx, gyre_text *text) {
    int left = MOST_CALLS;
    for (const gyre_engine_frame *frame = NULL;
         left && (frame = gyre_engine_next_frame(ctx, frame));) {
        gyre_engine_place place;
        /* The top level of a file has no text. */
        if (!gyre_engine_frame_place(frame, &place) || !place.function_text) continue;
        const char *file = JS_AtomToCString(ctx, place.file);
        if (!strstr(file, "node_modules/")) add_call(ctx, text, frame), left--;
        JS_FreeCString(ctx, file);
    }
}
