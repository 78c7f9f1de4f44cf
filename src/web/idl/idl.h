/* Web IDL's odds and ends that several APIs here share. */
#ifndef GYRE_WEB_IDL_IDL_H
#define GYRE_WEB_IDL_IDL_H

#include "js/bindings/binding.h"
#include "web/interfaces.h"

/* The one way to define an interface; docs/contributing.md has the forms of a table's rows. The
 * build reads each table, joins it with the standards' IDL, and generates what it expands to. */

/* Defines gyre_idl_NAME. */
#define GYRE_INTERFACE(name, ...) GYRE_TABLE_##name
/* Defines the array `id`, with some members of a global, a namespace or the like. */
#define GYRE_MEMBERS(id, owner, ...) GYRE_TABLE_##id
/* Rows that other tables include by this name. */
#define GYRE_MIXIN(name, ...) struct gyre_mixin_##name

/* An interned string: equal ones have equal atoms. Owning `string` keeps the atom alive. */
typedef struct {
    JSAtom atom;
    JSValue string;
} gyre_name;

gyre_name gyre_web_name(JSContext *ctx, const char *text);
/* Converts a DOMString. False with an exception pending. */
bool gyre_web_to_name(JSContext *ctx, JSValueConst value, gyre_name *out);
bool gyre_web_name_is(JSContext *ctx, gyre_name name, const char *text);

/* Converts a `double`, which must be finite. False with an exception pending. */
bool gyre_web_to_finite(JSContext *ctx, const char *who, JSValueConst value, double *out);
/* Conversions for generated code, from a value to a value. They may throw. */
JSValue gyre_web_to_integer(JSContext *ctx, JSValueConst value, int64_t least, int64_t most);
JSValue gyre_web_to_long_long(JSContext *ctx, JSValueConst value); /* Unsigned. */
JSValue gyre_web_to_real(JSContext *ctx, JSValueConst value, bool is_float);
JSValue gyre_web_to_instance(JSContext *ctx, JSValueConst value, const gyre_js_interface *type);
/* The index of a string among space-separated `names`, or -1, with an exception pending only if
 * it could not be made a string. */
int gyre_web_find_enum(JSContext *ctx, JSValueConst value, const char *names);
JSValue gyre_web_enum_name(JSContext *ctx, const char *names, int index);
/* An optional argument, which leaves `out` alone if undefined. False with an exception pending. */
bool gyre_web_enum_argument(JSContext *ctx, JSValueConst value, const char *what, const char *names,
                            int *out);
/* Members of a dictionary, which leave `out` alone if absent. False with an exception pending. */
bool gyre_web_enum_member(JSContext *ctx, JSValueConst dictionary, const char *member,
                          const char *names, int *out);
bool gyre_web_string_member(JSContext *ctx, JSValueConst dictionary, const char *member,
                            gyre_text *out);
/* Converts a sequence whose items must implement `interface`, to a fresh array. */
JSValue gyre_web_to_sequence_of(JSContext *ctx, JSValueConst iterable,
                                const gyre_js_interface *interface, uint32_t *length);
/* Freezes a dense array that script has not seen, and returns it. */
JSValue gyre_web_freeze(JSContext *ctx, JSValue array);

/* A USVString: lone surrogates become U+FFFD. */
JSValue gyre_web_to_usv_string(JSContext *ctx, JSValueConst value);

/* Web IDL, #a-promise-resolved-with, which takes a native promise as it is. */
JSValue gyre_promise_resolved(JSContext *ctx, JSValueConst value);
/* A promise that is rejected with the pending exception. */
JSValue gyre_promise_rejected(JSContext *ctx);

/* What assigning to a [Replaceable] attribute of the global does. */
JSValue gyre_web_replace(JSContext *ctx, const char *name, JSValueConst value);

/* The realm's one instance of an interface, made on first use. */
JSValue gyre_singleton(JSContext *ctx, const gyre_js_interface *interface);

/* A new reference to a platform object, or null for NULL. */
static inline JSValue gyre_web_wrap(const void *platform_object) {
    const gyre_js_object *object = platform_object;
    return object ? JS_DupValue(object->ctx, object->self) : JS_NULL;
}

/* These count references to a platform object from C. Both accept NULL. */
static inline void *gyre_web_hold(void *platform_object) {
    gyre_web_wrap(platform_object);
    return platform_object;
}

static inline void gyre_web_release(const void *platform_object) {
    const gyre_js_object *object = platform_object;
    if (object) JS_FreeValue(object->ctx, object->self);
}

#endif
