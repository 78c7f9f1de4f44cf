/* Interfaces, their objects, and the conversions that their members share. */
#ifndef GYRE_JS_BINDINGS_BINDING_H
#define GYRE_JS_BINDINGS_BINDING_H

#include "js/bindings/names.h"
#include "js/js.h"

typedef struct gyre_js_interface gyre_js_interface;
typedef struct gyre_js_visitor gyre_js_visitor;

/* The first member of each platform object's struct; a derived one starts with its parent's. */
typedef struct gyre_js_object {
    const gyre_js_interface *interface;
    JSContext *ctx;
    JSValueConst self; /* Not counted. To keep the object alive, hold a JS_DupValue of this. */
} gyre_js_object;

/* Web IDL, #es-legacy-platform-objects. Either half may be left out, and so may the last four. */
typedef struct {
    uint32_t (*count)(void *object);
    JSValue (*item)(void *object, uint32_t index); /* Undefined past the end. */

    JSValue (*named)(void *object, const char *name, size_t length); /* Or undefined. May throw. */
    void (*list_names)(void *object, gyre_text *names);              /* Adds a NUL after each. */
    /* 1 if done, 0 to make an ordinary property, or -1 with an exception pending. */
    int (*set_named)(void *object, const char *name, size_t length, JSValueConst value);
    void (*delete_named)(void *object, const char *name, size_t length);

    JSCFunction *call; /* For one that can be called. It gets the object as `this`. */
    int (*set_item)(void *object, uint32_t index, JSValueConst value); /* 1, or -1 if it threw. */
} gyre_js_properties;

/* A member of an init dictionary that the object keeps. Given undefined, `convert` returns the
 * default, or throws if the member is required. */
typedef struct {
    const char *name;
    size_t index;
    JSValue (*convert)(JSContext *ctx, JSValueConst value);
} gyre_js_field;

struct gyre_js_interface {
    /* These come from the IDL; see web/idl/idl.h. */
    const char *name;
    const gyre_js_interface *parent;
    /* Gets `new.target` in the place of `this`. If NULL, `new` throws. */
    JSCFunction *construct;
    int construct_length;
    const JSCFunctionListEntry *members, *statics;
    const gyre_js_field *fields; /* Its own, in the order in which a dictionary is read. */
    size_t member_count, static_count, field_count;
    gyre_js_names lacking, lacking_statics, unmodelled; /* See lacking.h. */

    size_t size; /* Of the C struct, if that is larger than the parent's. */
    /* Calls gyre_js_visit on each value that the object owns. It serves both the collector and
     * freeing, so `finalize` has only C memory left to free. Both run for each ancestor too, most
     * derived first, and neither may touch another object, which may be gone. */
    void (*visit)(void *object, gyre_js_visitor *visitor);
    void (*finalize)(void *object);
    /* Leaves fields out when a search compares states. By default, all of them count. */
    void (*describe)(const void *object, struct gyre_canon *canon);
    /* The attributes that the console prints, then NULL. By default, all but event handlers. */
    const char *const *shown;
    /* Or a new array of [key, value] arrays, to print as a Map is. May throw. */
    JSValue (*shown_pairs)(JSContext *ctx, void *object);
    bool is_shown_as_in_node; /* Or else printing one there leaves a note. */
    /* Adds members that other interfaces have too. */
    void (*extend)(JSContext *ctx, JSValueConst prototype);
    /* Hears of each name that script looks for and this prototype lacks. */
    void (*on_miss)(JSContext *ctx, const char *name);
    const gyre_js_properties *properties; /* Indexed or named ones. Not inherited. */
};

void gyre_js_visit(gyre_js_visitor *visitor, JSValueConst value);
void gyre_js_describe_object(JSValueConst value, struct gyre_canon *canon);

/* For generated code, and for plain functions that glue calls. Unlike the engine's own macros,
 * these make enumerable members. `argv` has at least `length` entries; read others with
 * gyre_js_argument. */
#define GYRE_JS_METHOD(name, length, function) \
    { \
        name, JS_PROP_C_W_E, JS_DEF_CFUNC, 0, .u.func = { \
            length, \
            JS_CFUNC_generic, \
            {.generic = function} \
        } \
    }
#define GYRE_JS_METHOD_MAGIC(name, length, function, magic) \
    { \
        name, JS_PROP_C_W_E, JS_DEF_CFUNC, magic, .u.func = { \
            length, \
            JS_CFUNC_generic_magic, \
            {.generic_magic = function} \
        } \
    }
#define GYRE_JS_ATTRIBUTE(name, getter, setter) \
    { \
        name, JS_PROP_CONFIGURABLE | JS_PROP_ENUMERABLE, JS_DEF_CGETSET_MAGIC, 0, .u.getset = { \
            {.getter_magic = getter}, \
            {.setter_magic = setter} \
        } \
    }

/* Puts the interface's constructor on the global object. */
void gyre_js_expose(JSContext *ctx, const gyre_js_interface *interface);
void gyre_js_define_globals(JSContext *ctx, const JSCFunctionListEntry *members, size_t count);
JSValueConst gyre_js_prototype(JSContext *ctx, const gyre_js_interface *interface);

/* A new, zeroed object whose `self` the caller owns. A zeroed JSValue is the number 0. */
void *gyre_js_create(JSContext *ctx, const gyre_js_interface *interface);
/* The same in a constructor, where it honours subclasses. NULL with an exception pending. */
void *gyre_js_construct(JSContext *ctx, JSValueConst new_target,
                        const gyre_js_interface *interface);
/* Makes the global object an instance of `interface`. The realm owns it. */
void *gyre_js_adopt_global(JSContext *ctx, const gyre_js_interface *interface);

/* For the `set_property` of an exotic prototype: lets the assignment go on as if it had none. */
int gyre_js_set_above(JSContext *ctx, JSValueConst prototype, JSAtom atom, JSValueConst value,
                      JSValueConst receiver, int flags);

/* NULL if `value` does not implement the interface. A NULL interface matches any. */
void *gyre_js_as(JSContext *ctx, JSValueConst value, const gyre_js_interface *interface);
/* For an argument that generated code has checked: its struct, or NULL if it is null or absent. */
static inline void *gyre_js_struct(JSContext *ctx, JSValueConst value) {
    return gyre_js_as(ctx, value, NULL);
}
/* For `this`: undefined and null stand for the global object, and a mismatch throws. */
void *gyre_js_unwrap(JSContext *ctx, JSValueConst self, const gyre_js_interface *interface);

/* The same, for generated code. It tells the agent's listener, if any, which member is used. */
void *gyre_js_use(JSContext *ctx, JSValueConst self, const gyre_js_interface *interface,
                  const char *member);
typedef void gyre_js_use_listener(gyre_js_object *object, const gyre_js_interface *interface,
                                  const char *member);
void gyre_js_listen_to_uses(JSContext *ctx, gyre_js_use_listener *listener); /* Or NULL. */

static inline JSValueConst gyre_js_argument(int argc, JSValueConst *argv, int index) {
    return index < argc ? argv[index] : JS_UNDEFINED;
}

static inline bool gyre_js_is_nullish(JSValueConst value) {
    return JS_IsUndefined(value) || JS_IsNull(value);
}

/* Frees what was in `slot` after storing `value` there. */
static inline void gyre_js_assign(JSContext *ctx, JSValue *slot, JSValue value) {
    JSValue old = *slot;
    *slot = value;
    JS_FreeValue(ctx, old);
}

typedef enum {
    GYRE_SYMBOL_ITERATOR,
    GYRE_SYMBOL_TO_PRIMITIVE,
    GYRE_SYMBOL_TO_STRING_TAG,
    GYRE_SYMBOL_UNSCOPABLES,
    GYRE_SYMBOL_COUNT
} gyre_js_symbol_name;
JSAtom gyre_js_well_known_symbol(JSContext *ctx, gyre_js_symbol_name symbol); /* Borrowed. */

/* These return false with a TypeError pending. `who` names the operation. */
bool gyre_js_require_arguments(JSContext *ctx, const char *who, int argc, int required);
bool gyre_js_require_instance(JSContext *ctx, const char *who, JSValueConst value,
                              const gyre_js_interface *interface);
bool gyre_js_require_function(JSContext *ctx, const char *who, JSValueConst value);
/* [EnforceRange] unsigned long long. */
bool gyre_js_to_enforced_integer(JSContext *ctx, const char *who, JSValueConst value, int64_t *out);

/* JS_ToCStringLen for text that may be used as a C string. A NUL in it leaves a note and counts as
 * sampled. `length` may be NULL. */
const char *gyre_js_to_c_string(JSContext *ctx, size_t *length, JSValueConst value);

/* A dictionary's member: undefined if the dictionary is undefined or null, and an exception if it
 * is any other primitive. */
JSValue gyre_js_member(JSContext *ctx, JSValueConst dictionary, const char *name);
/* A boolean member: 0, 1, or -1 with an exception pending. */
int gyre_js_boolean_member(JSContext *ctx, JSValueConst dictionary, const char *name);
/* Whether an object has a Symbol.iterator method: 0, 1, or -1 with an exception pending. */
int gyre_js_is_iterable(JSContext *ctx, JSValueConst object);
/* Converts an iterable to a fresh array of `*length` items. */
JSValue gyre_js_to_sequence(JSContext *ctx, JSValueConst iterable, uint32_t *length);
/* The same, converting each item as it comes. `convert` may throw. */
JSValue gyre_js_to_sequence_by(JSContext *ctx, JSValueConst iterable,
                               JSValue (*convert)(JSContext *ctx, JSValueConst item),
                               uint32_t *length);

#endif
