#include "js/errors/stack.h"

#include "js/engine/slots.h"
#include "js/errors/callee.h"
#include "js/errors/sources.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_LIMIT = 10 };
static const char frame_start[] = "\n    at ", anonymous_file[] = "<anonymous>";

typedef struct {
    JSValue error_constructor;
    JSAtom limit_name;
    bool wants_only_frames; /* gyre is reading a stack, and must not seem to look at the message. */
} stack_state;

static void free_state(JSContext *ctx, void *data) {
    stack_state *state = data;
    JS_FreeValue(ctx, state->error_constructor);
    JS_FreeAtom(ctx, state->limit_name);
    *state = (stack_state){0};
}

static const gyre_js_state_type state_type = {sizeof(stack_state), NULL, free_state};

JSValue gyre_own_value(JSContext *ctx, JSValueConst object, JSAtom name) {
    JSPropertyDescriptor property;
    if (!JS_IsObject(object) || gyre_js_class(object) == GYRE_CLASS_PROXY ||
        JS_GetOwnProperty(ctx, &property, object, name) <= 0)
        return JS_UNDEFINED;
    JS_FreeValue(ctx, property.getter);
    JS_FreeValue(ctx, property.setter);
    return property.value;
}

/* Writing frames */

/* `exact` is for the place of a syntax error, which is a token and not an operation. */
static gyre_js_site site_of(JSContext *ctx, gyre_engine_place place, bool exact) {
    gyre_position position = {place.line, place.column};
    size_t offset;
    gyre_source_file *source = gyre_sources_locate(ctx, place, &offset);
    if (source) {
        if (!exact) offset = gyre_v8_offset(source->original.text, offset);
        position = gyre_lines_position(gyre_js_allocator(ctx), &source->original, offset);
        if (position.line == 1)
            position.column =
                GYRE_MAX(position.column - (int)gyre_sources_prefix_length(source), 1);
    }
    gyre_js_site site = {.line = position.line, .column = position.column};
    const char *file = JS_AtomToCString(ctx, place.file);
    bool is_eval = strncmp(file, GYRE_EVAL_FILE, strlen(GYRE_EVAL_FILE)) == 0;
    strncat(site.file, is_eval ? anonymous_file : file, sizeof site.file - 1);
    JS_FreeCString(ctx, file);
    return site;
}

static bool is_in_file(const gyre_js_site *site) {
    return strcmp(site->file, anonymous_file) != 0;
}

static void add_frame(gyre_text *text, const char *name, const gyre_js_site *site) {
    if (name && strcmp(name, "<eval>") == 0) name = is_in_file(site) ? NULL : "eval";
    if (name && *name)
        gyre_text_format(text, "%s%s (%s:%d:%d)", frame_start, name, site->file, site->line,
                         site->column);
    else
        gyre_text_format(text, "%s%s:%d:%d", frame_start, site->file, site->line, site->column);
}

/* Each frame starts with a newline. Frames of C functions are left out. */
static void add_frames(JSContext *ctx, gyre_text *text, const gyre_engine_frame *frame, int limit) {
    for (; frame && limit > 0; frame = gyre_engine_next_frame(ctx, frame)) {
        gyre_engine_place place;
        if (!gyre_engine_frame_place(frame, &place)) continue;
        gyre_js_site site = site_of(ctx, place, false);
        const char *name = get_prop_string(ctx, gyre_engine_frame_function(frame), GYRE_ATOM_NAME);
        add_frame(text, name, &site);
        JS_FreeCString(ctx, name);
        limit--;
    }
}

/* Error.stackTraceLimit, or -1 if it is no number. */
static int frame_limit(JSContext *ctx) {
    const stack_state *state = gyre_js_state(ctx, &state_type);
    JSValue value = gyre_own_value(ctx, state->error_constructor, state->limit_name);
    double limit = 0;
    bool is_number = JS_IsNumber(value) && JS_ToFloat64(ctx, &limit, value) == 0;
    JS_FreeValue(ctx, value);
    if (!is_number) return -1;
    return limit > 0 ? (int)GYRE_MIN(limit, INT_MAX) : 0;
}

/* The property. As in V8 it is an accessor, and the heading is written when it is first read, so
 * a name that a subclass's constructor sets is part of it. */

enum { FRAMES, WHOLE_TEXT };

static void note_if_prepared(JSContext *ctx) {
    const stack_state *state = gyre_js_state(ctx, &state_type);
    JSAtom name = JS_NewAtom(ctx, "prepareStackTrace");
    JSValue hook = gyre_own_value(ctx, state->error_constructor, name);
    if (JS_IsFunction(ctx, hook)) {
        gyre_js_sample(ctx, "a stack that Error.prepareStackTrace did not write");
        gyre_js_note_once(
            ctx, "Error.prepareStackTrace is not provided by gyre: a stack is always text");
    }
    JS_FreeValue(ctx, hook);
    JS_FreeAtom(ctx, name);
}

bool gyre_js_has_mark(JSContext *ctx, JSValueConst object, const char *mark) {
    if (!gyre_js_manners_of(ctx)->has_error_codes || gyre_js_class(object) == GYRE_CLASS_PROXY)
        return false;
    JSValue name = JS_NewString(ctx, mark);
    JSValue symbol = js_symbol_for(ctx, JS_UNDEFINED, 1, &name);
    JSAtom key = JS_ValueToAtom(ctx, symbol);
    bool has = JS_HasProperty(ctx, object, key) > 0;
    JS_FreeAtom(ctx, key);
    JS_FreeValue(ctx, symbol);
    JS_FreeValue(ctx, name);
    return has;
}

/* An error of Node's library has its code in the heading. */
static JSValue write_stack(JSContext *ctx, JSValueConst error, JSValueConst frames) {
    JSValue heading = gyre_js_has_mark(ctx, error, "kIsNodeError")
                          ? JS_ToString(ctx, error)
                          : js_error_toString(ctx, error, 0, NULL);
    if (JS_IsException(heading)) return heading;
    gyre_text text = {gyre_js_allocator(ctx)};
    JSValueConst parts[] = {heading, frames};
    for (size_t i = 0; i < GYRE_COUNT(parts); i++) {
        size_t length;
        const char *bytes = JS_ToCStringLen(ctx, &length, parts[i]);
        gyre_text_add(&text, bytes, length);
        JS_FreeCString(ctx, bytes);
    }
    JSValue stack = JS_NewStringLen(ctx, gyre_text_string(&text), text.length);
    gyre_text_free(&text);
    JS_FreeValue(ctx, heading);
    return stack;
}

/* Both the getter and the setter. */
static JSValue access_stack(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                            int magic, JSValue *data) {
    if (argc > 0) {
        if (JS_IsObject(self))
            gyre_repair_define(ctx, self, GYRE_ATOM_STACK, JS_DupValue(ctx, argv[0]));
        return JS_HasException(ctx) ? JS_EXCEPTION : JS_UNDEFINED;
    }
    if (JS_IsUndefined(data[WHOLE_TEXT])) {
        if (((stack_state *)gyre_js_state(ctx, &state_type))->wants_only_frames)
            return JS_DupValue(ctx, data[FRAMES]);
        note_if_prepared(ctx);
        /* A getter of `message` that reads `stack` gets this, and does not recurse. */
        data[WHOLE_TEXT] = JS_DupValue(ctx, data[FRAMES]);
        JSValue stack = write_stack(ctx, self, data[FRAMES]);
        gyre_js_assign(ctx, &data[WHOLE_TEXT], JS_IsException(stack) ? JS_UNDEFINED : stack);
        if (JS_IsException(stack)) return stack;
    }
    return JS_DupValue(ctx, data[WHOLE_TEXT]);
}

/* Frees `frames`. */
static int define_accessor(JSContext *ctx, JSValueConst object, gyre_text *frames, int flags) {
    JSValue data[] = {JS_NewStringLen(ctx, gyre_text_string(frames), frames->length), JS_UNDEFINED};
    gyre_text_free(frames);
    JSValue accessor = JS_NewCFunctionData(ctx, access_stack, 0, 0, GYRE_COUNT(data), data);
    JS_FreeValue(ctx, data[FRAMES]);
    return JS_DefinePropertyGetSet(ctx, object, GYRE_ATOM_STACK, JS_DupValue(ctx, accessor),
                                   accessor, JS_PROP_CONFIGURABLE | flags);
}

static int define_stack(JSContext *ctx, JSValueConst object, const gyre_engine_frame *first,
                        const gyre_engine_place *syntax, int flags) {
    int limit = frame_limit(ctx);
    if (limit < 0)
        return JS_DefinePropertyValue(ctx, object, GYRE_ATOM_STACK, JS_UNDEFINED,
                                      GYRE_UNLISTED | flags);
    gyre_text text = {gyre_js_allocator(ctx)};
    if (syntax) {
        gyre_js_site site = site_of(ctx, *syntax, true);
        if (is_in_file(&site)) add_frame(&text, NULL, &site);
    }
    add_frames(ctx, &text, first, limit);
    return define_accessor(ctx, object, &text, flags);
}

static bool runs(const gyre_engine_frame *frame, JSValueConst function) {
    return JS_IsObject(function) &&
           JS_VALUE_GET_PTR(gyre_engine_frame_function(frame)) == JS_VALUE_GET_PTR(function);
}

/* The stack of `new Subclass()` starts at that expression, not within the constructors. */
static const gyre_engine_frame *skip_constructors(JSContext *ctx, const gyre_engine_frame *top,
                                                  JSValueConst error) {
    if (gyre_engine_frame_activity(top) != GYRE_FRAME_MAKING_ERROR) return top;
    JSValue class = JS_GetPrototype(ctx, error);
    gyre_js_assign(ctx, &class, gyre_own_value(ctx, class, GYRE_ATOM_CONSTRUCTOR));
    const gyre_engine_frame *first = top, *frame = top;
    while (first == top && (frame = gyre_engine_next_frame(ctx, frame)) &&
           gyre_engine_is_derived_constructor(gyre_engine_frame_function(frame)))
        if (runs(frame, class)) first = gyre_engine_next_frame(ctx, frame);
    JS_FreeValue(ctx, class);
    return first;
}

void gyre_capture_stack(JSContext *ctx, JSValueConst error, const gyre_engine_place *syntax) {
    const gyre_engine_frame *top = gyre_engine_next_frame(ctx, NULL);
    define_stack(ctx, error, skip_constructors(ctx, top, error), syntax, 0);
}

static JSValue capture_stack_trace(JSContext *ctx, JSValueConst self, int argc,
                                   JSValueConst *argv) {
    if (!JS_IsObject(argv[0])) return JS_ThrowTypeError(ctx, "Invalid argument");
    const gyre_engine_frame *frame = gyre_engine_next_frame(ctx, NULL);
    if (JS_IsFunction(ctx, argv[1])) {
        while (frame && !runs(frame, argv[1])) frame = gyre_engine_next_frame(ctx, frame);
        if (frame) frame = gyre_engine_next_frame(ctx, frame);
    }
    return define_stack(ctx, argv[0], frame, NULL, JS_PROP_THROW) < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

void gyre_repair_stacks(JSContext *ctx) {
    static const JSCFunctionListEntry members[] = {
        JS_CFUNC_DEF("captureStackTrace", 2, capture_stack_trace),
        JS_PROP_INT32_DEF("stackTraceLimit", DEFAULT_LIMIT, JS_PROP_C_W_E),
    };
    stack_state *state = gyre_js_state(ctx, &state_type);
    state->error_constructor = gyre_repair_builtin(ctx, "Error");
    state->limit_name = JS_NewAtom(ctx, "stackTraceLimit");
    JS_SetPropertyFunctionList(ctx, state->error_constructor, members, GYRE_COUNT(members));
}

/* Stacks for reports */

/* Moves the newline from the start of each frame to its end. */
static void add_as_lines(gyre_text *text, const char *frames) {
    if (*frames) gyre_text_format(text, "%s\n", frames + 1);
}

void gyre_js_add_current_stack(JSContext *ctx, gyre_text *text) {
    gyre_text frames = {text->allocator};
    add_frames(ctx, &frames, gyre_engine_next_frame(ctx, NULL), DEFAULT_LIMIT);
    add_as_lines(text, gyre_text_string(&frames));
    gyre_text_free(&frames);
}

gyre_js_site gyre_js_add_final_stack(JSContext *ctx, gyre_text *text, bool interrupted) {
    const gyre_engine_frame *top = gyre_engine_next_frame(ctx, NULL);
    gyre_js_site site = gyre_js_current_site(ctx);
    gyre_position loop;
    if (!interrupted || !gyre_find_entered_loop(ctx, top, &loop)) {
        gyre_js_add_current_stack(ctx, text);
        return site;
    }
    site.line = loop.line;
    site.column = loop.column;
    gyre_text frames = {text->allocator};
    const char *name = get_prop_string(ctx, gyre_engine_frame_function(top), GYRE_ATOM_NAME);
    add_frame(&frames, name, &site);
    JS_FreeCString(ctx, name);
    add_frames(ctx, &frames, gyre_engine_next_frame(ctx, top), DEFAULT_LIMIT - 1);
    add_as_lines(text, frames.bytes);
    gyre_text_free(&frames);
    return site;
}

void gyre_js_locate_error(JSContext *ctx, JSValueConst error, const char *file,
                          const char *quoted) {
    size_t length;
    const char *text = gyre_js_source_text(ctx, file, &length), *at = text;
    if (!JS_IsError(ctx, error) || gyre_js_error_site(ctx, error).file[0] || !*quoted) return;
    while (at && (at = strstr(at + 1, quoted)) &&
           !(strchr("\"'`", at[-1]) && at[strlen(quoted)] == at[-1]))
        continue;
    if (!at) return;
    gyre_lines lines = {text, length};
    gyre_position position =
        gyre_lines_position(gyre_js_allocator(ctx), &lines, (size_t)(at - 1 - text));
    gyre_lines_free(gyre_js_allocator(ctx), &lines);
    gyre_js_site site = {.line = position.line, .column = position.column};
    strncat(site.file, file, sizeof site.file - 1);
    gyre_text frame = {gyre_js_allocator(ctx)};
    add_frame(&frame, NULL, &site);
    define_accessor(ctx, error, &frame, 0);
}

static gyre_js_site innermost_site(JSContext *ctx, bool skips_packages) {
    for (const gyre_engine_frame *frame = NULL; (frame = gyre_engine_next_frame(ctx, frame));) {
        gyre_engine_place place;
        if (!gyre_engine_frame_place(frame, &place)) continue;
        gyre_js_site site = site_of(ctx, place, false);
        if (is_in_file(&site) && !(skips_packages && strstr(site.file, "node_modules/")))
            return site;
    }
    return (gyre_js_site){0};
}

gyre_js_site gyre_js_current_site(JSContext *ctx) {
    return innermost_site(ctx, false);
}

gyre_js_site gyre_js_authors_site(JSContext *ctx) {
    gyre_js_site site = innermost_site(ctx, true);
    return site.file[0] ? site : gyre_js_current_site(ctx);
}

void gyre_js_add_error_stack(JSContext *ctx, gyre_text *text, JSValueConst error) {
    error = gyre_stack_bearer(ctx, error);
    if (!JS_IsObject(error)) return;
    stack_state *state = gyre_js_state(ctx, &state_type);
    state->wants_only_frames = true;
    JSValue value = JS_GetProperty(ctx, error, GYRE_ATOM_STACK);
    state->wants_only_frames = false;
    if (JS_IsException(value)) gyre_repair_ignore_exception(ctx);
    const char *stack = JS_IsString(value) ? JS_ToCString(ctx, value) : NULL;
    JS_FreeValue(ctx, value);
    if (!stack) return;
    /* A message may quote the stack of another error. */
    const char *message = get_prop_string(ctx, error, GYRE_ATOM_MESSAGE);
    const char *quoted = message && strstr(message, frame_start) ? strstr(stack, message) : NULL;
    const char *frames = strstr(quoted ? quoted + strlen(message) : stack, frame_start);
    if (frames) add_as_lines(text, frames);
    JS_FreeCString(ctx, message);
    JS_FreeCString(ctx, stack);
}

/* Cuts ":NUMBER" off the end of `text`; 0 if it is not there. */
static int cut_number(char *text) {
    char *colon = strrchr(text, ':');
    if (!colon) return 0;
    *colon = '\0';
    long number = strtol(colon + 1, NULL, 10);
    return number > 0 && number <= INT_MAX ? (int)number : 0;
}

static bool read_frame(char *frame, gyre_js_site *site) {
    const char *prefix = frame_start + 1;
    size_t length = strlen(frame), indent = strlen(prefix);
    if (strncmp(frame, prefix, indent) != 0) return false;
    char *parenthesis = frame[length - 1] == ')' ? strstr(frame, " (") : NULL;
    char *file = parenthesis ? parenthesis + 2 : frame + indent;
    site->column = cut_number(file);
    site->line = cut_number(file);
    (void)snprintf(site->file, sizeof site->file, "%s", file);
    return site->line && site->column && is_in_file(site);
}

gyre_js_site gyre_js_site_of_report(const char *summary, const char *report) {
    gyre_js_site site = {0};
    if (strncmp(report, summary, strlen(summary)) == 0) return site;
    char heading[sizeof site.file + 32];
    (void)snprintf(heading, sizeof heading, "%.*s", (int)strcspn(report, "\n"), report);
    site.column = cut_number(heading);
    site.line = cut_number(heading);
    if (site.line) memcpy(site.file, heading, strnlen(heading, sizeof site.file - 1));
    return site;
}

void gyre_js_add_mapped_frames(JSContext *ctx, gyre_text *text, const char *frames) {
    for (size_t length; *frames; frames += length + (frames[length] == '\n')) {
        char *frame = js_strndup(ctx, frames, length = strcspn(frames, "\n"));
        gyre_js_site site;
        if (length && read_frame(frame, &site) && gyre_js_map_site(ctx, &site)) {
            const char *name_end = frames[length - 1] == ')' ? strstr(frame, " (") : NULL;
            size_t kept = name_end ? (size_t)(name_end + 2 - frame) : strlen(frame_start) - 1;
            gyre_text_format(text, "%.*s%s:%d:%d%s\n", (int)kept, frame, site.file, site.line,
                             site.column, name_end ? ")" : "");
        } else {
            gyre_text_format(text, "%.*s\n", (int)length, frames);
        }
        js_free(ctx, frame);
    }
}

gyre_js_site gyre_js_error_site(JSContext *ctx, JSValueConst error) {
    gyre_text frames = {gyre_js_allocator(ctx)};
    gyre_js_add_error_stack(ctx, &frames, error);
    gyre_js_site site;
    bool found = false;
    for (char *rest = frames.bytes; rest && !found;) found = read_frame(strsep(&rest, "\n"), &site);
    gyre_text_free(&frames);
    return found ? site : (gyre_js_site){0};
}
