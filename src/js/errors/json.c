/* What V8 says of text that is not JSON. The engine parses; this only looks for the fault again. */
#include "js/errors/stack.h"

#include <string.h>

/* V8 quotes all of a short text, and of a longer one this much on each side of the fault. */
enum { CONTEXT_UNITS = 10 };

typedef struct {
    const char *at, *end;
    const char *problem; /* At a fault, NULL if there is just no place for what stands there. */
} scanner;

static bool fail(scanner *self, const char *problem) {
    self->problem = problem;
    return false;
}

static bool sees(const scanner *self, const char *one_of) {
    return self->at < self->end && *self->at && strchr(one_of, *self->at);
}

static bool take(scanner *self, const char *one_of) {
    if (!sees(self, one_of)) return false;
    self->at++;
    return true;
}

static bool take_all(scanner *self, const char *one_of) {
    const char *start = self->at;
    while (take(self, one_of)) continue;
    return self->at > start;
}

static bool take_after_space(scanner *self, const char *one_of) {
    take_all(self, " \t\n\r");
    return take(self, one_of);
}

static const char digits[] = "0123456789";

static bool scan_number(scanner *self) {
    take(self, "-");
    if (take(self, "0")) {
        if (sees(self, digits)) return false;
    } else if (!take_all(self, digits)) {
        return fail(self, "No number after minus sign in");
    }
    if (take(self, ".") && !take_all(self, digits))
        return fail(self, "Unterminated fractional number in");
    if (!take(self, "eE")) return true;
    take(self, "+-");
    return take_all(self, digits) || fail(self, "Exponent part is missing a number in");
}

static bool scan_escape(scanner *self) {
    enum { FIRST_BYTE_PAST_LATIN_1 = 0xc4 };
    if (take(self, "\"\\/bfnrt")) return true;
    if (self->at == self->end || (unsigned char)*self->at >= FIRST_BYTE_PAST_LATIN_1) return false;
    if (!take(self, "u")) return fail(self, "Bad escaped character in");
    for (int i = 0; i < 4; i++)
        if (!take(self, "0123456789abcdefABCDEF")) return fail(self, "Bad Unicode escape in");
    return true;
}

static bool scan_rest_of_string(scanner *self) {
    while (!take(self, "\"")) {
        if (self->at == self->end) return fail(self, "Unterminated string in");
        if ((unsigned char)*self->at < ' ')
            return fail(self, "Bad control character in string literal in");
        if (*self->at++ == '\\' && !scan_escape(self)) return false;
    }
    return true;
}

static bool scan_scalar(scanner *self) {
    if (take(self, "\"")) return scan_rest_of_string(self);
    if (sees(self, "-") || sees(self, digits)) return scan_number(self);
    for (const char *word = sees(self, "t")   ? "true"
                            : sees(self, "f") ? "false"
                                              : "null";
         *word; word++)
        if (!take(self, (char[]){*word, '\0'})) return false;
    return true;
}

static bool scan_key(scanner *self, bool is_first) {
    if (!take_after_space(self, "\""))
        return fail(self, is_first ? "Expected property name or '}' in"
                                   : "Expected double-quoted property name in");
    if (!scan_rest_of_string(self)) return false;
    return take_after_space(self, ":") || fail(self, "Expected ':' after property name in");
}

/* `closers` has the bracket that ends each array and object that is open. */
static bool scan(scanner *self, gyre_text *closers) {
    for (;;) {
        if (take_after_space(self, "[{")) {
            const char *closer = self->at[-1] == '[' ? "]" : "}";
            if (!take_after_space(self, closer)) {
                gyre_text_add(closers, closer, 1);
                if (*closer == '}' && !scan_key(self, true)) return false;
                continue;
            }
        } else if (!scan_scalar(self)) {
            return false;
        }
        while (closers->length && take_after_space(self, closers->bytes + closers->length - 1))
            gyre_text_truncate(closers, closers->length - 1);
        if (!closers->length) break;
        bool in_object = closers->bytes[closers->length - 1] == '}';
        if (!take(self, ","))
            return fail(self, in_object ? "Expected ',' or '}' after property value in"
                                        : "Expected ',' or ']' after array element in");
        if (in_object && !scan_key(self, false)) return false;
    }
    take_after_space(self, "");
    return self->at == self->end || fail(self, "Unexpected non-whitespace character after");
}

/* Of UTF-16, that start with this byte. */
static size_t units_of(char byte) {
    return ((byte & 0xc0) != 0x80) + ((unsigned char)byte >= 0xf0);
}

static size_t units_between(const char *from, const char *to) {
    size_t units = 0;
    while (from < to) units += units_of(*from++);
    return units;
}

static const char *after_units(const char *at, const char *end, size_t units) {
    for (size_t passed = 0; at < end && (passed < units || !units_of(*at)); at++)
        passed += units_of(*at);
    return at;
}

static void add_position(gyre_text *out, const char *text, const char *fault) {
    const char *line = text;
    size_t number = 1;
    for (const char *at = text; at < fault; at++) {
        bool is_half_of_break = *at == '\r' && at + 1 < fault && at[1] == '\n';
        if ((*at != '\r' && *at != '\n') || is_half_of_break) continue;
        line = at + 1;
        number++;
    }
    gyre_text_format(out, " JSON at position %zu (line %zu column %zu)", units_between(text, fault),
                     number, units_between(line, fault) + 1);
}

static void add_quotation(gyre_text *out, const char *text, const scanner *fault) {
    size_t before = units_between(text, fault->at), after = units_between(fault->at, fault->end);
    bool is_long = before + after > 2 * (size_t)CONTEXT_UNITS;
    bool cuts_start = is_long && before >= CONTEXT_UNITS;
    bool cuts_end = is_long && after > CONTEXT_UNITS;
    const char *from = cuts_start ? after_units(text, fault->at, before - CONTEXT_UNITS) : text;
    const char *to = cuts_end ? after_units(fault->at, fault->end, CONTEXT_UNITS) : fault->end;
    gyre_text_add_string(out, cuts_start ? "...\"" : "\"");
    gyre_text_add(out, from, (size_t)(to - from));
    gyre_text_format(out, "\"%s is not valid JSON", cuts_end ? "..." : "");
}

/* As when a value has been made a string by mistake. */
static bool is_name_of_value(const char *text, size_t length) {
    static const char *const names[] = {"undefined", "NaN", "Infinity", "[object Object]"};
    for (size_t i = 0; i < GYRE_COUNT(names); i++)
        if (length == strlen(names[i]) && !memcmp(text, names[i], length)) return true;
    return false;
}

static void add_message(gyre_text *out, const char *text, const scanner *fault) {
    const char *problem = fault->problem                            ? fault->problem
                          : sees(fault, "\"")                       ? "Unexpected string in"
                          : sees(fault, "-") || sees(fault, digits) ? "Unexpected number in"
                                                                    : NULL;
    if (problem) {
        gyre_text_add_string(out, problem);
        add_position(out, text, fault->at);
    } else if (fault->at == fault->end) {
        gyre_text_add_string(out, "Unexpected end of JSON input");
    } else {
        if (!is_name_of_value(text, (size_t)(fault->end - text))) {
            gyre_text_add_string(out, "Unexpected token '");
            gyre_text_add(out, fault->at,
                          (size_t)(after_units(fault->at, fault->end, 1) - fault->at));
            gyre_text_add_string(out, "', ");
        }
        add_quotation(out, text, fault);
    }
}

JSValue gyre_js_parse_json(JSContext *ctx, const char *text, size_t length, const char *name) {
    JSValue value = JS_ParseJSON(ctx, text, length, name);
    if (!JS_IsException(value) || !gyre_realm_of(ctx)) return value;
    scanner fault = {text, text + length};
    gyre_text closers = {gyre_js_allocator(ctx)}, message = {gyre_js_allocator(ctx)};
    if (!scan(&fault, &closers)) {
        add_message(&message, text, &fault);
        JSValueConst prototype = gyre_engine_error_prototype(ctx, GYRE_SYNTAX_ERROR);
        JS_Throw(ctx, gyre_make_error(ctx, prototype, message.bytes, message.length));
    }
    gyre_text_free(&closers);
    gyre_text_free(&message);
    return value;
}
