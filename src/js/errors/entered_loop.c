/* The engine keeps no place for a loop, so one that jumps back to its head seems to be at whatever
 * came before it. The loop is then in the text between that place and the next. */
#include "js/errors/sources.h"
#include "js/errors/stack.h"

static bool is_loop_keyword(const char *text, size_t at) {
    static const char *const keywords[] = {"for", "while", "do"};
    if (at && gyre_is_name_byte((unsigned char)text[at - 1])) return false;
    for (size_t i = 0; i < GYRE_COUNT(keywords); i++) {
        size_t length = strlen(keywords[i]);
        if (strncmp(text + at, keywords[i], length) != 0) continue;
        char next = text[at + length + strspn(text + at + length, " \t\r\n")];
        return next == '(' || next == '{';
    }
    return false;
}

bool gyre_find_entered_loop(JSContext *ctx, const gyre_engine_frame *frame,
                            gyre_position *position) {
    gyre_engine_place place;
    size_t start, end, found = SIZE_MAX;
    if (!frame || gyre_engine_frame_activity(frame) == GYRE_FRAME_CALLING ||
        !gyre_engine_frame_place(frame, &place))
        return false;
    gyre_source_file *source = gyre_sources_locate(ctx, place, &start);
    if (!source || source->is_eval) return false;
    if (gyre_engine_frame_next_place(frame, &place)) {
        gyre_sources_locate(ctx, place, &end);
    } else {
        size_t length = source->original.length;
        end = 0;
        if (gyre_engine_function_text(gyre_engine_frame_function(frame), &length, &place))
            gyre_sources_locate(ctx, place, &end);
        end = length ? GYRE_MIN(end + length, source->original.length) : source->original.length;
    }
    /* The outermost is not one within a function that is merely declared here. */
    const char *text = source->original.text;
    int depth = 0, least_depth = INT32_MAX;
    for (size_t at = start; at < end; at++) {
        if (text[at] == '/' && text[at + 1] == '/') at += strcspn(text + at, "\n");
        depth += (text[at] == '{') - (text[at] == '}');
        if (depth >= least_depth || !is_loop_keyword(text, at)) continue;
        least_depth = depth;
        found = at;
    }
    if (found == SIZE_MAX) return false;
    *position = gyre_lines_position(gyre_js_allocator(ctx), &source->original, found);
    if (position->line == 1) position->column -= (int)gyre_sources_prefix_length(source);
    return true;
}
