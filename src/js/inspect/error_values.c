/* An error's base is its stack. */
#include "js/inspect/inspector.h"

static const char frame_mark[] = "\n    at";
enum { FEWEST_SHARED_FRAMES = 4 };

static JSValueConst try_named(inspector *in, JSValueConst object, const char *name) {
    return gyre_inspect_try(in, object, gyre_inspect_key(in, name));
}

static const char *string_or(inspector *in, JSValueConst value, const char *fallback) {
    bool is_usable = !JS_IsUndefined(value) && !JS_IsSymbol(value);
    return is_usable ? gyre_inspect_string(in, value) : fallback;
}

/* Drops a key whose value the stack already shows. */
static void drop_key(inspector *in, inspect_subject *error, const char *name, const char *stack) {
    JSAtom key = gyre_inspect_key(in, name);
    for (size_t i = 0; i < error->keys.count; i++) {
        if (error->keys.items[i] != key) continue;
        JSValueConst value = gyre_inspect_try(in, error->value, key);
        if (JS_IsString(value) && !strstr(stack, gyre_inspect_string(in, value))) return;
        JS_FreeAtom(in->ctx, key);
        JSAtom *at = &error->keys.items[i];
        memmove(at, at + 1, (--error->keys.count - i) * sizeof *at);
        return;
    }
}

/* Shows an own property although it is not enumerable. */
static void add_key(inspector *in, inspect_subject *error, const char *name) {
    JSAtom key = gyre_inspect_key(in, name);
    GYRE_EACH (JSAtom, listed, &error->keys)
        if (*listed == key) return;
    if (gyre_inspect_own(in, error->value, key, NULL))
        GYRE_PUSH(in->allocator, &error->keys, JS_DupAtom(in->ctx, key));
}

/* Adds the stack, its first word made to name the error's class if `name` does not. */
static void add_retitled(inspector *in, const inspect_subject *error, gyre_text *text,
                         const gyre_text *whole, const char *name) {
    const char *stack = whole->bytes;
    size_t length = strlen(name);
    bool is_usual = length >= 5 && same_text(name + length - 5, "Error") &&
                    strncmp(stack, name, length) == 0 && strchr(":\n", stack[length]);
    if (is_usual || !error->constructor) {
        if (!is_usual) length = strcspn(stack, ":\n");
        char *old = gyre_copy_text(in->allocator, stack, length);
        gyre_text *out = in->out;
        in->out = text;
        gyre_inspect_title(in, error, length ? old : "Error", -1);
        in->out = out;
        if (!strstr(text->bytes, old)) gyre_text_format(text, " [%s]", old);
        gyre_release(in->allocator, old);
        stack += length;
    }
    gyre_text_add(text, stack, whole->bytes + whole->length - stack);
}

/* Both point at the newline before a frame. */
static const char *next_frame(const char *frame) {
    return strchrnul(frame + 1, '\n');
}

static bool same_frame(const char *a, const char *b) {
    if (!*a || !*b) return false;
    size_t length = next_frame(a) - a;
    return (size_t)(next_frame(b) - b) == length && memcmp(a, b, length) == 0;
}

/* Of the first long run of frames that the cause's stack shares, keeps only the two ends. */
static void write_frames(inspector *in, const char *frames, const char *cause_frames) {
    for (const char *first = frames; cause_frames && *first; first = next_frame(first)) {
        const char *theirs = cause_frames, *last = first;
        while (*theirs && !same_frame(first, theirs)) theirs = next_frame(theirs);
        size_t shared = 0;
        for (const char *ours = first; same_frame(ours, theirs); ours = next_frame(ours)) {
            last = ours;
            theirs = next_frame(theirs);
            shared++;
        }
        if (shared < FEWEST_SHARED_FRAMES) continue;
        gyre_inspect_lines(in, frames, next_frame(first) - frames);
        put_newline(in->out, in->indent);
        gyre_inspect_styled(in, STYLE_UNDEFINED, "    ... %zu lines matching cause stack trace ...",
                            shared - 2);
        frames = last;
        break;
    }
    gyre_inspect_lines(in, frames, strlen(frames));
}

static const char *frames_of_cause(inspector *in, JSValueConst error) {
    JSValueConst cause = try_named(in, error, "cause");
    if (gyre_js_class(cause) != GYRE_CLASS_ERROR) return NULL;
    JSValueConst stack = try_named(in, cause, "stack");
    return JS_IsString(stack) ? strstr(gyre_inspect_string(in, stack), frame_mark) : NULL;
}

void gyre_inspect_error(inspector *in, inspect_subject *subject) {
    JSValueConst error = subject->value, stack_value = try_named(in, error, "stack");
    const char *name = string_or(in, try_named(in, error, "name"), "Error");
    const char *message = string_or(in, try_named(in, error, "message"), "");
    gyre_text stack = {in->allocator}, text = {in->allocator};
    if (JS_IsString(stack_value)) gyre_js_add_string(in->ctx, &stack, stack_value);
    if (!stack.length)
        gyre_text_format(&stack, "%s%s%s", name, *name && *message ? ": " : "", message);

    if (!in->options.show_hidden && subject->keys.count) {
        drop_key(in, subject, "stack", stack.bytes);
        drop_key(in, subject, "message", stack.bytes);
        drop_key(in, subject, "name", stack.bytes);
    }
    add_key(in, subject, "cause");
    if (gyre_js_class(try_named(in, error, "errors")) == GYRE_CLASS_ARRAY)
        add_key(in, subject, "errors");

    add_retitled(in, subject, &text, &stack, name);
    /* The message may itself hold something like a frame. */
    const char *quoted = strstr(text.bytes, message);
    size_t skipped = quoted ? quoted - text.bytes + strlen(message) : 0;
    const char *frames =
        memmem(text.bytes + skipped, text.length - skipped, frame_mark, strlen(frame_mark));
    if (!frames) put(in, "[");
    gyre_inspect_lines(in, text.bytes, frames ? (size_t)(frames - text.bytes) : text.length);
    if (frames)
        write_frames(in, frames, frames_of_cause(in, error));
    else
        put(in, "]");
    gyre_text_free(&stack);
    gyre_text_free(&text);
}
