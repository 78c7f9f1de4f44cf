/* Strings and references that end with their scope, which keeps the bindings' many exits short. */
#ifndef GYRE_WEB_IDL_SCOPED_H
#define GYRE_WEB_IDL_SCOPED_H

#include "web/idl/idl.h"

typedef struct {
    JSContext *ctx;
    const char *bytes; /* NULL if the conversion threw. */
    size_t length;
} gyre_string;

typedef struct {
    JSContext *ctx;
    JSValue value;
} gyre_value;

static inline gyre_string gyre_string_of(JSContext *ctx, JSValueConst value) {
    gyre_string string = {ctx};
    string.bytes = gyre_js_to_c_string(ctx, &string.length, value);
    return string;
}

/* [LegacyNullToEmptyString] */
static inline gyre_string gyre_string_or_empty(JSContext *ctx, JSValueConst value) {
    if (!JS_IsNull(value)) return gyre_string_of(ctx, value);
    JSValue empty = JS_NewString(ctx, "");
    gyre_string string = gyre_string_of(ctx, empty);
    JS_FreeValue(ctx, empty);
    return string;
}

static inline void gyre_string_end(const gyre_string *string) {
    JS_FreeCString(string->ctx, string->bytes);
}

static inline void gyre_value_end(const gyre_value *value) {
    JS_FreeValue(value->ctx, value->value);
}

static inline void gyre_reference_end(const void *pointer) {
    gyre_web_release(*(void *const *)pointer);
}

#define GYRE_ENDS(function) __attribute__((cleanup(function), unused))
/* These two return from the function if the conversion throws. */
#define GYRE_STRING(name, value) \
    GYRE_ENDS(gyre_string_end) gyre_string name = gyre_string_of(ctx, value); \
    if (!name.bytes) return JS_EXCEPTION
#define GYRE_STRING_OR_EMPTY(name, value) \
    GYRE_ENDS(gyre_string_end) gyre_string name = gyre_string_or_empty(ctx, value); \
    if (!name.bytes) return JS_EXCEPTION
#define GYRE_TEXT(name) GYRE_ENDS(gyre_text_free) gyre_text name = {gyre_js_allocator(ctx)}
#define GYRE_VALUE(name, owned) GYRE_ENDS(gyre_value_end) gyre_value name = {ctx, owned}
/* Takes over a reference to a platform object, which may be NULL. */
#define GYRE_OWNED GYRE_ENDS(gyre_reference_end)

static inline JSValue gyre_text_value(JSContext *ctx, const gyre_text *text) {
    return JS_NewStringLen(ctx, gyre_text_string(text), text->length);
}

#endif
