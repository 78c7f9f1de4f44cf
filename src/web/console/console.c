/* The Console Standard, with Node's wording and choice of streams. */
#include "web/console/console.h"

#include "js/inspect/inspect.h"
#include "web/idl/idl.h"

#include <math.h>
#include <string.h>

enum { GROUP_INDENT = 2, LARGEST_KEPT_LINE = 4096 };

typedef struct {
    gyre_text spare; /* Kept between calls, so that most of them allocate nothing. */
    size_t indent;
    JSValue counts, timers; /* Objects by label, made when first needed. */
} console;

static void free_console(JSContext *ctx, void *state) {
    console *self = state;
    gyre_text_free(&self->spare);
    JS_FreeValue(ctx, self->counts);
    JS_FreeValue(ctx, self->timers);
}

static console *console_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(console), NULL, free_console};
    return gyre_js_state(ctx, &type);
}

/* Formatting can call script, which can log: that call finds no spare and makes its own. */
static gyre_text begin_line(JSContext *ctx, console *self) {
    gyre_text line = self->spare;
    self->spare = (gyre_text){0};
    if (!line.allocator) line.allocator = gyre_js_allocator(ctx);
    return line;
}

static void indent_lines(gyre_text *text, size_t indent) {
    gyre_text indented = {text->allocator};
    const char *at = gyre_text_string(text), *end = at + text->length;
    for (bool more = true; more;) {
        const char *newline = memchr(at, '\n', end - at), *next = newline ? newline + 1 : end;
        gyre_text_add_repeated(&indented, ' ', indent);
        gyre_text_add(&indented, at, next - at);
        at = next;
        more = newline;
    }
    gyre_text_free(text);
    *text = indented;
}

static JSValue end_line(JSContext *ctx, console *self, gyre_stream stream, gyre_text *line,
                        bool ok) {
    if (ok) {
        if (self->indent) indent_lines(line, self->indent);
        gyre_js_replace_surrogates(line, 0);
        gyre_js_print(ctx, stream, gyre_text_string(line), line->length);
    }
    gyre_text_truncate(line, 0);
    if (self->spare.bytes || line->capacity > LARGEST_KEPT_LINE)
        gyre_text_free(line);
    else
        self->spare = *line;
    return ok ? JS_UNDEFINED : JS_EXCEPTION;
}

static bool format(JSContext *ctx, gyre_text *line, int argc, JSValueConst *argv) {
    return gyre_js_format_with(ctx, line, argc, argv, &gyre_inspect_defaults);
}

static JSValue console_log(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv,
                           int stream) {
    console *self = console_of(ctx);
    gyre_text line = begin_line(ctx, self);
    return end_line(ctx, self, stream, &line, format(ctx, &line, argc, argv));
}

static JSValue console_assert(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    if (argc > 0 && JS_ToBool(ctx, argv[0])) return JS_UNDEFINED;
    console *self = console_of(ctx);
    gyre_text line = begin_line(ctx, self);
    gyre_text_add_string(&line, "Assertion failed");
    if (argc > 1) gyre_text_add_string(&line, JS_IsString(argv[1]) ? ": " : " ");
    return end_line(ctx, self, GYRE_STDERR, &line,
                    argc < 2 || format(ctx, &line, argc - 1, argv + 1));
}

static JSValue console_trace(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    console *self = console_of(ctx);
    gyre_text line = begin_line(ctx, self);
    gyre_text_add_string(&line, argc ? "Trace: " : "Trace");
    bool ok = format(ctx, &line, argc, argv);
    gyre_text_add_string(&line, "\n");
    if (ok) gyre_js_add_current_stack(ctx, &line);
    if (line.bytes[line.length - 1] == '\n') gyre_text_truncate(&line, line.length - 1);
    return end_line(ctx, self, GYRE_STDERR, &line, ok);
}

static JSValue console_dir(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    gyre_inspect_options options = gyre_inspect_defaults;
    options.custom_inspect = false;
    console *self = console_of(ctx);
    gyre_text line = begin_line(ctx, self);
    bool ok = gyre_js_read_inspect_options(ctx, gyre_js_argument(argc, argv, 1), &options) &&
              gyre_js_inspect_with(ctx, &line, gyre_js_argument(argc, argv, 0), &options);
    return end_line(ctx, self, GYRE_STDOUT, &line, ok);
}

static JSValue console_table(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    JSValueConst data = gyre_js_argument(argc, argv, 0), columns = gyre_js_argument(argc, argv, 1);
    if (!JS_IsObject(data) || JS_IsFunction(ctx, data))
        return console_log(ctx, this, 1, &data, GYRE_STDOUT);
    console *self = console_of(ctx);
    gyre_text line = begin_line(ctx, self);
    return end_line(ctx, self, GYRE_STDOUT, &line, gyre_web_add_table(ctx, &line, data, columns));
}

static JSValue console_group(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    JSValue result = argc ? console_log(ctx, this, argc, argv, GYRE_STDOUT) : JS_UNDEFINED;
    if (!JS_IsException(result)) console_of(ctx)->indent += GROUP_INDENT;
    return result;
}

static JSValue console_group_end(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    console *self = console_of(ctx);
    if (self->indent) self->indent -= GROUP_INDENT;
    return JS_UNDEFINED;
}

/* Printed lines are part of the outcome, so only the groups go. */
static JSValue console_clear(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    console_of(ctx)->indent = 0;
    return JS_UNDEFINED;
}

/* These speak only to an open debugger, in Node and in browsers too. */
static JSValue tell_debugger(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    return JS_UNDEFINED;
}

static JSValue run_task(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    if (!gyre_js_require_function(ctx, "run", argv[0])) return JS_EXCEPTION;
    return JS_Call(ctx, argv[0], gyre_js_global(ctx), 0, NULL);
}

static JSValue create_task(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv) {
    static const JSCFunctionListEntry run = GYRE_JS_METHOD("run", 1, run_task);
    if (!JS_IsString(gyre_js_argument(argc, argv, 0)) || !JS_ToBool(ctx, argv[0]))
        return JS_ThrowTypeError(ctx, "First argument must be a non-empty string.");
    JSValue task = JS_NewObject(ctx);
    JS_SetPropertyFunctionList(ctx, task, &run, 1);
    return task;
}

static void add_duration(gyre_text *line, double ms) {
    int minutes = (int)fmod(ms / 60000, 60);
    double seconds = fmod(ms, 60000) / 1000;
    if (ms >= 3600000)
        gyre_text_format(line, "%.0f:%02d:%06.3f (h:mm:ss.mmm)", floor(ms / 3600000), minutes,
                         seconds);
    else if (ms >= 60000)
        gyre_text_format(line, "%d:%06.3f (m:ss.mmm)", minutes, seconds);
    else if (ms >= 1000)
        gyre_text_format(line, "%.3fs", seconds);
    else
        gyre_text_format(line, "%gms", round(ms * 1000) / 1000);
}

typedef enum { COUNT, COUNT_RESET, TIME, TIME_LOG, TIME_END } labelled_method;

/* What is wrong with calling the method when the label is, or is not, in use. */
static const char *misuse(labelled_method method, bool known) {
    if (method == COUNT || known == (method != TIME)) return NULL;
    return method == TIME ? "already exists" : "does not exist";
}

static JSValue console_labelled(JSContext *ctx, JSValueConst this, int argc, JSValueConst *argv,
                                int method) {
    JSValueConst given = gyre_js_argument(argc, argv, 0);
    JSValue label = JS_IsUndefined(given) ? JS_NewString(ctx, "default") : JS_ToString(ctx, given);
    if (JS_IsException(label)) return label;
    console *self = console_of(ctx);
    JSValue *table = method < TIME ? &self->counts : &self->timers;
    if (!JS_IsObject(*table)) *table = JS_NewObjectProto(ctx, JS_NULL);
    JSAtom key = JS_ValueToAtom(ctx, label);
    JSValue stored = JS_GetProperty(ctx, *table, key);
    double number = 0;
    if (!JS_IsUndefined(stored)) JS_ToFloat64(ctx, &number, stored);

    const char *warning = misuse(method, !JS_IsUndefined(stored));
    JSValue result = JS_UNDEFINED;
    if (warning) {
        gyre_text line = begin_line(ctx, self);
        gyre_text_add_string(&line, method < TIME ? "Count for '" : "Timer '");
        gyre_js_add_string(ctx, &line, label);
        gyre_text_format(&line, "' %s", warning);
        end_line(ctx, self, GYRE_STDERR, &line, true);
    } else if (method == COUNT_RESET || method == TIME) {
        number = method == TIME ? gyre_js_read_clock(ctx) : 0;
        JS_SetProperty(ctx, *table, key, JS_NewFloat64(ctx, number));
    } else {
        gyre_text line = begin_line(ctx, self);
        gyre_js_add_string(ctx, &line, label);
        gyre_text_add_string(&line, ": ");
        if (method == COUNT) {
            JS_SetProperty(ctx, *table, key, JS_NewFloat64(ctx, number + 1));
            gyre_text_format(&line, "%.0f", number + 1);
        } else {
            add_duration(&line, gyre_js_read_clock(ctx) - number);
        }
        if (method == TIME_END) JS_DeleteProperty(ctx, *table, key, 0);
        bool ok = true;
        for (int i = 1; ok && method == TIME_LOG && i < argc; i++) {
            gyre_text_add_string(&line, " ");
            ok = format(ctx, &line, 1, &argv[i]);
        }
        result = end_line(ctx, self, GYRE_STDOUT, &line, ok);
    }
    JS_FreeAtom(ctx, key);
    JS_FreeValue(ctx, label);
    return result;
}

GYRE_MEMBERS(console_members, console,
    trace = console_trace,
    createTask = create_task,
    exact(
        log = console_log(GYRE_STDOUT),
        info = console_log(GYRE_STDOUT),
        debug = console_log(GYRE_STDOUT),
        dirxml = console_log(GYRE_STDOUT),
        warn = console_log(GYRE_STDERR),
        error = console_log(GYRE_STDERR),
        assert = console_assert,
        dir = console_dir,
        table = console_table,
        group = console_group,
        groupCollapsed = console_group,
        groupEnd = console_group_end,
        clear = console_clear,
        count = console_labelled(COUNT),
        countReset = console_labelled(COUNT_RESET),
        time = console_labelled(TIME),
        timeLog = console_labelled(TIME_LOG),
        timeEnd = console_labelled(TIME_END),
        timeStamp = tell_debugger,
        profile = tell_debugger,
        profileEnd = tell_debugger));

void gyre_web_install_console(JSContext *ctx) {
    JSValue prototype = JS_NewObject(ctx); /* Empty: #console-namespace asks for it. */
    JSValue object = JS_NewObjectProto(ctx, prototype);
    JS_FreeValue(ctx, prototype);
    JS_SetPropertyFunctionList(ctx, object, console_members, GYRE_COUNT(console_members));
    JS_DefinePropertyValue(ctx, object, gyre_js_well_known_symbol(ctx, GYRE_SYMBOL_TO_STRING_TAG),
                           JS_NewString(ctx, "console"), JS_PROP_CONFIGURABLE);
    /* The engine makes a method at its first use, which a search would repeat in each schedule. */
    JS_FreeValue(ctx, JS_GetPropertyStr(ctx, object, "log"));
    JS_DefinePropertyValueStr(ctx, gyre_js_global(ctx), "console", object,
                              JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
}
