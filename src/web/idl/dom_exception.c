#include "web/idl/dom_exception.h"

#include "js/engine/slots.h"
#include "js/inspect/inspect.h"

#include <math.h>
#include <string.h>

/* #dfn-error-names-table, by legacy code. Three codes have a constant and no name any more. */
static const char *const names[] = {NULL,
                                    "IndexSizeError",
                                    NULL,
                                    "HierarchyRequestError",
                                    "WrongDocumentError",
                                    "InvalidCharacterError",
                                    NULL,
                                    "NoModificationAllowedError",
                                    "NotFoundError",
                                    "NotSupportedError",
                                    "InUseAttributeError",
                                    "InvalidStateError",
                                    "SyntaxError",
                                    "InvalidModificationError",
                                    "NamespaceError",
                                    "InvalidAccessError",
                                    NULL,
                                    "TypeMismatchError",
                                    "SecurityError",
                                    "NetworkError",
                                    "AbortError",
                                    "URLMismatchError",
                                    "QuotaExceededError",
                                    "TimeoutError",
                                    "InvalidNodeTypeError",
                                    "DataCloneError"};

enum { NAME, MESSAGE, QUOTA, REQUESTED, FIELD_COUNT = GYRE_EXCEPTION_FIELDS };

typedef struct {
    gyre_js_object object;
    JSValue fields[FIELD_COUNT]; /* All primitives. */
    bool is_worded_by_gyre;
} exception;

static void visit_exception(void *object, gyre_js_visitor *visitor) {
    exception *self = object;
    for (int i = 0; i < FIELD_COUNT; i++) gyre_js_visit(visitor, self->fields[i]);
}

static JSValue get_field(JSContext *ctx, const exception *self, int field) {
    if (field == MESSAGE && self->is_worded_by_gyre)
        gyre_js_sample(ctx, gyre_js_manners_of(ctx)->is_only_v8
                                ? "the words of a DOMException, which Node may give differently"
                                : "the words of a DOMException, which differ among browsers");
    return JS_DupValue(ctx, self->fields[field]);
}

static JSValue get_code(JSContext *ctx, exception *self) {
    const char *name = JS_ToCString(ctx, self->fields[NAME]);
    int code = GYRE_COUNT(names) - 1;
    while (code > 0 && !(names[code] && strcmp(names[code], name) == 0)) code--;
    JS_FreeCString(ctx, name);
    return JS_NewInt32(ctx, code);
}

static void define_stack(JSContext *ctx, exception *self, JSValue stack) {
    JS_DefinePropertyValueStr(ctx, self->object.self, "stack", stack,
                              JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
}

/* Takes over the fields. */
static JSValue initialize(JSContext *ctx, exception *self, const JSValue fields[FIELD_COUNT]) {
    memcpy(self->fields, fields, sizeof self->fields);
    gyre_text stack = {gyre_js_allocator(ctx)};
    gyre_js_add_string(ctx, &stack, fields[NAME]);
    if (JS_ToBool(ctx, fields[MESSAGE])) gyre_text_add_string(&stack, ": ");
    gyre_js_add_string(ctx, &stack, fields[MESSAGE]);
    gyre_text_add_string(&stack, "\n");
    gyre_js_add_current_stack(ctx, &stack);
    size_t length = stack.length - (stack.bytes[stack.length - 1] == '\n');
    define_stack(ctx, self, JS_NewStringLen(ctx, stack.bytes, length));
    gyre_text_free(&stack);
    return self->object.self;
}

static bool read_string(JSContext *ctx, JSValueConst value, const char *fallback, JSValue *out) {
    *out = JS_IsUndefined(value) ? JS_NewString(ctx, fallback) : JS_ToString(ctx, value);
    return !JS_IsException(*out);
}

static JSValue finish_constructing(JSContext *ctx, JSValueConst new_target,
                                   const gyre_js_interface *interface, JSValue *fields, bool ok) {
    exception *self = ok ? gyre_js_construct(ctx, new_target, interface) : NULL;
    if (self) return initialize(ctx, self, fields);
    for (int i = 0; i < FIELD_COUNT; i++) JS_FreeValue(ctx, fields[i]);
    return JS_EXCEPTION;
}

static JSValue construct_exception(JSContext *ctx, JSValueConst new_target, int argc,
                                   JSValueConst *argv) {
    JSValue fields[] = {JS_NULL, JS_NULL, JS_NULL, JS_NULL};
    bool ok = read_string(ctx, gyre_js_argument(argc, argv, 0), "", &fields[MESSAGE]) &&
              read_string(ctx, gyre_js_argument(argc, argv, 1), "Error", &fields[NAME]);
    return finish_constructing(ctx, new_target, &gyre_idl_DOMException, fields, ok);
}

/* Leaves NAN if the member is absent. */
static bool read_amount(JSContext *ctx, JSValueConst options, const char *name, double *out) {
    JSValue member = gyre_js_member(ctx, options, name);
    bool ok = !JS_IsException(member) && JS_ToFloat64(ctx, out, member) == 0;
    bool is_bad = ok && !JS_IsUndefined(member) && !isfinite(*out);
    JS_FreeValue(ctx, member);
    if (is_bad) JS_ThrowTypeError(ctx, "QuotaExceededError: %s must be a finite number", name);
    return ok && !is_bad;
}

static JSValue construct_quota(JSContext *ctx, JSValueConst new_target, int argc,
                               JSValueConst *argv) {
    JSValue fields[] = {JS_NewString(ctx, gyre_idl_QuotaExceededError.name), JS_NULL, JS_NULL,
                        JS_NULL};
    JSValueConst options = gyre_js_argument(argc, argv, 1);
    double quota = NAN, requested = NAN;
    bool ok = read_string(ctx, gyre_js_argument(argc, argv, 0), "", &fields[MESSAGE]) &&
              read_amount(ctx, options, "quota", &quota) &&
              read_amount(ctx, options, "requested", &requested);
    if (ok && (quota < 0 || requested < 0 || requested < quota)) {
        JS_ThrowRangeError(ctx, "QuotaExceededError: expected 0 <= quota <= requested");
        ok = false;
    }
    if (!isnan(quota)) fields[QUOTA] = JS_NewFloat64(ctx, quota);
    if (!isnan(requested)) fields[REQUESTED] = JS_NewFloat64(ctx, requested);
    return finish_constructing(ctx, new_target, &gyre_idl_QuotaExceededError, fields, ok);
}

GYRE_INTERFACE(DOMException,
    .size = sizeof(exception), .visit = visit_exception,
    exact(
        constructor = construct_exception,
        name = get_field(NAME),
        message = get_field(MESSAGE),
        code = get_code));

GYRE_INTERFACE(QuotaExceededError,
    .size = sizeof(exception),
    exact(
        constructor = construct_quota,
        quota = get_field(QUOTA),
        requested = get_field(REQUESTED)));

JSValue gyre_web_dom_exception(JSContext *ctx, const char *name, const char *message) {
    bool is_quota = strcmp(name, gyre_idl_QuotaExceededError.name) == 0;
    JSValue fields[] = {JS_NewString(ctx, name), JS_NewString(ctx, message), JS_NULL, JS_NULL};
    exception *self =
        gyre_js_create(ctx, is_quota ? &gyre_idl_QuotaExceededError : &gyre_idl_DOMException);
    self->is_worded_by_gyre = true;
    return initialize(ctx, self, fields);
}

JSValue gyre_web_known_exception(JSContext *ctx, const char *name, const char *in_chromium,
                                 const char *on_node) {
    bool is_node = gyre_js_manners_of(ctx)->is_only_v8;
    JSValue made = gyre_web_dom_exception(ctx, name, is_node ? on_node : in_chromium);
    ((exception *)gyre_js_struct(ctx, made))->is_worded_by_gyre = !is_node;
    return made;
}

JSValue gyre_web_throw(JSContext *ctx, const char *name, const char *format, ...) {
    gyre_text message = {gyre_js_allocator(ctx)};
    GYRE_TEXT_FORMAT_REST(&message, format);
    JSValue error = gyre_web_dom_exception(ctx, name, gyre_text_string(&message));
    gyre_text_free(&message);
    return JS_Throw(ctx, error);
}

const JSValue *gyre_web_exception_fields(const gyre_js_object *object) {
    return ((const exception *)object)->fields;
}

JSValue gyre_web_restore_exception(JSContext *ctx, const gyre_js_interface *interface,
                                   const JSValue *fields, JSValue stack) {
    exception *self = gyre_js_create(ctx, interface);
    for (int i = 0; i < FIELD_COUNT; i++) self->fields[i] = fields[i];
    define_stack(ctx, self, stack);
    return self->object.self;
}

void gyre_web_install_dom_exception(JSContext *ctx) {
    gyre_js_expose(ctx, &gyre_idl_DOMException);
    JSValue error_prototype = JS_GetClassProto(ctx, GYRE_CLASS_ERROR);
    JS_SetPrototype(ctx, gyre_js_prototype(ctx, &gyre_idl_DOMException), error_prototype);
    JS_FreeValue(ctx, error_prototype);
    gyre_js_expose(ctx, &gyre_idl_QuotaExceededError);
}
