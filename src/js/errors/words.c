#include "js/errors/words.h"

#include "js/errors/callee.h"
#include "js/errors/sources.h"
#include "js/errors/stack.h"
#include "js/refusals.h"

#define SAMPLED_WORDS "the words of an error, which a real engine gives differently"

typedef struct {
    /* A "*" stands for the same text in both. Without `v8`, the words are right as they are. */
    const char *engine, *v8;
    const char *only_in; /* The names of built-in functions, each between spaces. */
    gyre_frame_activity only_while;
    bool is_rough;     /* V8 says more, or has other words in some cases. */
    bool only_on_node; /* Chromium puts the name of the call first. */
} wording;

#define OF_OBJECT " keys values entries assign getPrototypeOf getOwnPropertyNames hasOwn "

/* The first row that fits is used. */
static const wording wordings[] = {
    {"'*' is not defined", "* is not defined"},
    {"cannot read property '*' of undefined", "Cannot read properties of undefined (reading '*')"},
    {"cannot read property '*' of null", "Cannot read properties of null (reading '*')"},
    {"cannot read property of *", "Cannot read properties of *", .is_rough = true},
    {"cannot set property '*' of undefined", "Cannot set properties of undefined (setting '*')"},
    {"cannot set property '*' of null", "Cannot set properties of null (setting '*')"},
    {"this is not initialized", "Must call super constructor in derived class before accessing "
                                "'this' or returning from derived constructor"},
    {"lexical variable is not initialized", .is_rough = true},
    {"* is not initialized", "Cannot access '*' before initialization"},
    {"'*' is read-only", "Assignment to constant variable.",
     .only_while = GYRE_FRAME_SETTING_VARIABLE},
    {"'*' is read-only", "Cannot assign to read only property '*' of object", .is_rough = true},
    {"promise self resolution", "Chaining cycle detected for promise #<Promise>"},
    {"cannot invoke a running generator", "Generator is already running"},
    {"iterator does not have a throw method", "The iterator does not provide a 'throw' method"},
    {"throw is not a method", "The iterator does not provide a 'throw' method"},
    {"invalid array length", "Invalid array length"},
    {"invalid string length", "Invalid string length"},
    {"circular reference", "Converting circular structure to JSON", .is_rough = true},
    {"cannot convert to object", "Cannot convert undefined or null to object", OF_OBJECT},
    {"cannot convert to object", "Cannot convert undefined or null to object", .is_rough = true},
    {"Date value is NaN", "Invalid time value"},
    {"BigInt division by zero", "Division by zero"},
    {"BigInt negative exponent", "Exponent must be positive"},
    {"unexpected token in expression: ''", "Unexpected end of input"},
    {"break/continue label not found", GYRE_UNDEFINED_LABEL}, /* repairs/compiler.c reads it. */
    {"empty array", "Reduce of empty array with no initial value"},
    {"cannot convert symbol to *", "Cannot convert a Symbol value to a *"},
    {"toPrimitive", "Cannot convert object to primitive value"},
    {"bigint argument with unary +", "Cannot convert a BigInt value to a number"},
    {"radix must be *", "toString() radix argument must be *"},
    {"invalid number of digits", "toFixed() digits argument must be between 0 and 100",
     " toFixed "},
    {"regexp must have the 'g' flag",
     "String.prototype.replaceAll called with a non-global RegExp argument", " replaceAll "},
    {"regexp must have the 'g' flag",
     "String.prototype.matchAll called with a non-global RegExp argument", " matchAll "},
    {"must be called with new", "Promise constructor cannot be invoked without 'new'", " Promise "},
    {"expecting hex digit", "URI malformed"},
    {"expecting surrogate pair", "URI malformed"},
    {"malformed UTF-8", "URI malformed"},
    {"invalid value used as WeakMap key", "Invalid value used as weak map key"},
    {"invalid value used as WeakSet key", "Invalid value used in weak set"},
    {"private class field '*' does not exist",
     "Cannot read private member * from an object whose class did not declare it",
     .is_rough = true},
    {"'this' can be initialized only once", "Super constructor may only be called once"},
    {"stack overflow", GYRE_STACK_OVERFLOW},
    {GYRE_STACK_OVERFLOW},
    {"Invalid string length"},
    {"Do not know how to serialize a BigInt"},
    {"Symbol is not a constructor"},
    {"The iterator does not provide a 'throw' method"},
    {"Iterator result * is not an object"},
    {"Invalid URL", .only_on_node = true},
    {"Failed to parse URL from *", .only_on_node = true},
};

/* The error that is being worded. */
typedef struct {
    JSContext *ctx;
    const gyre_engine_frame *frame;
    gyre_frame_activity activity;
    const char *message;
    gyre_text text; /* Empty if the message stays. */
} failure;

static bool is_in_builtin(const failure *self, const char *names) {
    gyre_engine_place place;
    if (!self->frame || gyre_engine_frame_place(self->frame, &place)) return false;
    const char *name =
        get_prop_string(self->ctx, gyre_engine_frame_function(self->frame), GYRE_ATOM_NAME);
    bool is_listed = false;
    for (const char *at = names; name && *name && !is_listed && (at = strstr(at + 1, name));)
        is_listed = at[-1] == ' ' && at[strlen(name)] == ' ';
    JS_FreeCString(self->ctx, name);
    return is_listed;
}

static bool apply_wording(failure *self, const wording *row) {
    const char *message = self->message, *from = row->engine, *to = row->v8;
    if ((row->only_while && row->only_while != self->activity) ||
        (*from != '*' && *from != *message) ||
        (row->only_on_node && !gyre_js_manners_of(self->ctx)->is_only_v8))
        return false;
    size_t length = strlen(message), before = strcspn(from, "*");
    const char *ending = from[before] ? from + before + 1 : "";
    size_t fixed = before + strlen(ending);
    if ((from[before] ? length < fixed : length != fixed) || strncmp(message, from, before) != 0 ||
        strcmp(message + length - strlen(ending), ending) != 0 ||
        (row->only_in && !is_in_builtin(self, row->only_in)))
        return false;
    if (!to) return true;
    size_t star = strcspn(to, "*");
    gyre_text_add(&self->text, to, star);
    if (to[star])
        gyre_text_format(&self->text, "%.*s%s", (int)(length - fixed), message + before,
                         to + star + 1);
    return true;
}

/* NULL if the frame has no text. */
static const char *source_of(const failure *self, size_t *offset) {
    gyre_engine_place place;
    if (!self->frame || !gyre_engine_frame_place(self->frame, &place)) return NULL;
    const gyre_source_file *source = gyre_sources_locate(self->ctx, place, offset);
    return source ? source->original.text : NULL;
}

static JSValueConst first_argument(const failure *self) {
    int count;
    const JSValue *arguments = gyre_engine_frame_arguments(self->frame, &count);
    return count ? arguments[0] : JS_UNDEFINED;
}

static gyre_naming name_callee(failure *self) {
    static const char take_callbacks[] =
        " map forEach filter find findIndex findLast findLastIndex some every reduce reduceRight ";
    bool is_call = !strcmp(self->message, "not a function");
    if (!is_call && strcmp(self->message, "not a constructor") != 0) return GYRE_NOT_NAMED;
    bool is_promise = is_call && is_in_builtin(self, " Promise ");
    if (is_promise || (is_call && is_in_builtin(self, take_callbacks))) {
        if (!JS_IsUndefined(first_argument(self))) return GYRE_NOT_NAMED;
        gyre_text_format(&self->text, "%sundefined is not a function",
                         is_promise ? "Promise resolver " : "");
        return GYRE_NAMED_AS_IN_V8;
    }
    size_t offset;
    const char *text = self->activity == GYRE_FRAME_CALLING ? source_of(self, &offset) : NULL;
    return text ? gyre_add_not_callable(&self->text, text, offset) : GYRE_NOT_NAMED;
}

/* A built-in function names the value by its type. */
static bool name_argument(failure *self) {
    JSValueConst value = first_argument(self);
    const char *type = JS_IsUndefined(value)             ? "undefined"
                       : JS_IsNull(value)                ? "object null"
                       : JS_IsFunction(self->ctx, value) ? "function"
                       : JS_IsObject(value)              ? "object"
                       : JS_IsNumber(value)              ? "number "
                       : JS_IsBool(value)                ? "boolean "
                                                         : NULL;
    if (!type) return false;
    const char *shown = type[strlen(type) - 1] == ' ' ? JS_ToCString(self->ctx, value) : NULL;
    gyre_text_format(&self->text,
                     "%s%s is not iterable (cannot read property Symbol(Symbol.iterator))", type,
                     shown ? shown : "");
    JS_FreeCString(self->ctx, shown);
    return true;
}

static bool name_iterable(failure *self) {
    static const char of_nothing[] = "cannot read property 'Symbol.iterator' of ";
    if (strcmp(self->message, "value is not iterable") != 0 &&
        strncmp(self->message, of_nothing, strlen(of_nothing)) != 0)
        return false;
    if (is_in_builtin(self, " all allSettled any race from Map Set WeakMap WeakSet "))
        return name_argument(self);
    size_t offset, next = 0;
    const char *text = source_of(self, &offset);
    gyre_engine_place place;
    if (text && gyre_engine_frame_next_place(self->frame, &place))
        gyre_sources_locate(self->ctx, place, &next);
    return text && gyre_add_not_iterable(&self->text, text, offset, next);
}

/* The engine does not say which key, but a number in the text does. */
static bool name_index(failure *self) {
    static const char start[] = "cannot read property of ";
    enum { MOST_DIGITS = 9 };
    size_t offset;
    const char *text =
        strncmp(self->message, start, strlen(start)) ? NULL : source_of(self, &offset);
    if (!text || text[offset] != '[') return false;
    const char *key = text + offset + 1;
    size_t digits = strspn(key, "0123456789");
    if (!digits || digits > MOST_DIGITS || key[digits] != ']' || (*key == '0' && digits > 1))
        return false;
    gyre_text_format(&self->text, "Cannot read properties of %s (reading '%.*s')",
                     self->message + strlen(start), (int)digits, key);
    return true;
}

/* True if the words are now V8's. */
static bool find_words(failure *self) {
    gyre_naming naming = name_callee(self);
    if (naming) return naming == GYRE_NAMED_AS_IN_V8;
    if (name_iterable(self) || name_index(self)) return true;
    for (const wording *row = wordings; row < wordings + GYRE_COUNT(wordings); row++)
        if (apply_wording(self, row)) return !row->is_rough && !strstr(self->message, "'Symbol.");
    return false;
}

/* The getter and the setter of a message that nothing has read. Either leaves a plain property. */
static JSValue access_message(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                              int magic, JSValue *words) {
    if (!argc) gyre_js_sample(ctx, SAMPLED_WORDS);
    if (JS_IsError(ctx, self) || (argc && JS_IsObject(self)))
        gyre_repair_define(ctx, self, GYRE_ATOM_MESSAGE, JS_DupValue(ctx, argc ? argv[0] : *words));
    return argc ? JS_UNDEFINED : JS_DupValue(ctx, *words);
}

static void define_message(JSContext *ctx, JSValueConst error, JSValue words, bool is_exact) {
    if (is_exact) {
        gyre_repair_define(ctx, error, GYRE_ATOM_MESSAGE, words);
        return;
    }
    JSValue accessor = JS_NewCFunctionData(ctx, access_message, 0, 0, 1, &words);
    JS_FreeValue(ctx, words);
    JS_DefinePropertyGetSet(ctx, error, GYRE_ATOM_MESSAGE, JS_DupValue(ctx, accessor), accessor,
                            JS_PROP_CONFIGURABLE);
}

JSValue gyre_js_new_load_error(JSContext *ctx, const char *message) {
    JSValue error = gyre_js_new_error(ctx, true, message);
    define_message(ctx, error, JS_NewString(ctx, message), false);
    return error;
}

/* repairs/compiler.c reads two errors as plain properties: one that it provokes, about a name of
 * gyre's own, and one that may come from a `using`. */
static bool is_for_compiler(const failure *self, const gyre_engine_place *syntax) {
    if (strstr(self->message, "#gyre$")) return true;
    size_t end;
    const gyre_source_file *source = syntax ? gyre_sources_locate(self->ctx, *syntax, &end) : NULL;
    if (!source) return false;
    const char *text = source->original.text, *line = text + end;
    while (line > text && line[-1] != '\n') line--;
    return memmem(line, strcspn(line, "\n"), "using", strlen("using"));
}

void gyre_reword_error(JSContext *ctx, JSValueConst error, const gyre_engine_place *syntax) {
    failure self = {ctx, gyre_engine_next_frame(ctx, NULL), .text = {gyre_js_allocator(ctx)}};
    self.activity = gyre_engine_frame_activity(self.frame);
    if (self.activity == GYRE_FRAME_MAKING_ERROR) return; /* The words are the program's. */
    self.message = get_prop_string(ctx, error, GYRE_ATOM_MESSAGE);
    if (!self.message) return;
    bool is_exact = find_words(&self) || is_for_compiler(&self, syntax);
    if (!strcmp(self.message, "stack overflow")) { /* In one of the engine's parsers. */
        gyre_js_sample(ctx, GYRE_SAMPLED_DEPTH);
        JS_SetPrototype(ctx, error, gyre_engine_error_prototype(ctx, GYRE_RANGE_ERROR));
    }
    gyre_text refusal = {gyre_js_allocator(ctx)};
    const char *words = self.text.length ? self.text.bytes : self.message;
    /* A refusal has been sampled already. The second try is for words that hide an undefined. */
    if (gyre_js_blame_absence(ctx, words, &refusal) ||
        (strstr(words, " is not iterable") && gyre_js_blame_absence(ctx, self.message, &refusal)))
        define_message(ctx, error, JS_NewString(ctx, refusal.bytes), true);
    else if (self.text.length || !is_exact)
        define_message(ctx, error, JS_NewString(ctx, words), is_exact);
    gyre_text_free(&refusal);
    gyre_text_free(&self.text);
    JS_FreeCString(ctx, self.message);
}
