/* The internal slots of built-in objects. Nothing here runs script or depends on a property that
 * script can replace. It relies on the layout of the one engine build that environment.yml pins. */
#ifndef GYRE_JS_ENGINE_SLOTS_H
#define GYRE_JS_ENGINE_SLOTS_H

#include "base/vector.h"

#include <quickjs.h>

/* The engine's class IDs. */
typedef enum {
    GYRE_CLASS_NONE = 0, /* A primitive. */
    GYRE_CLASS_OBJECT = 1,
    GYRE_CLASS_ARRAY = 2,
    GYRE_CLASS_ERROR = 3,
    GYRE_CLASS_NUMBER = 4,
    GYRE_CLASS_STRING = 5,
    GYRE_CLASS_BOOLEAN = 6,
    GYRE_CLASS_SYMBOL = 7,
    GYRE_CLASS_ARGUMENTS = 8,
    GYRE_CLASS_MAPPED_ARGUMENTS = 9,
    GYRE_CLASS_DATE = 10,
    GYRE_CLASS_MODULE = 11,
    GYRE_CLASS_NATIVE_FUNCTION = 12,
    GYRE_CLASS_FUNCTION = 13,
    GYRE_CLASS_GENERATOR_FUNCTION = 16,
    GYRE_CLASS_REGEXP = 18,
    GYRE_CLASS_BUFFER = 19,
    GYRE_CLASS_SHARED_BUFFER = 20,
    GYRE_CLASS_TYPED_ARRAY = 21, /* Plus a JSTypedArrayEnum. */
    GYRE_CLASS_DATA_VIEW = 33,
    GYRE_CLASS_BIG_INT = 34,
    GYRE_CLASS_MAP = 35,
    GYRE_CLASS_SET = 36,
    GYRE_CLASS_WEAK_MAP = 37,
    GYRE_CLASS_WEAK_SET = 38,
    GYRE_CLASS_ITERATOR = 39,
    GYRE_CLASS_MAP_ITERATOR = 43,
    GYRE_CLASS_SET_ITERATOR = 44,
    GYRE_CLASS_GENERATOR = 48,
    GYRE_CLASS_PROXY = 50,
    GYRE_CLASS_PROMISE = 51,
    GYRE_CLASS_ASYNC_FUNCTION = 54,
    GYRE_CLASS_ASYNC_GENERATOR_FUNCTION = 58,
} gyre_class;

/* Every typed array is GYRE_CLASS_TYPED_ARRAY. */
gyre_class gyre_js_class(JSValueConst value);

/* For C that recurses over a value: false, with an exception pending, if the stack is nearly
 * spent. `depth` counts the caller's levels, most of which need no look. */
bool gyre_js_has_stack(JSContext *ctx, size_t depth);

/* The primitive in a Number, String, Boolean, Symbol, BigInt or Date object. */
JSValueConst gyre_js_unbox(JSValueConst object);
JSValue gyre_js_box(JSContext *ctx, JSValueConst primitive);

/* False if the proxy is revoked. */
bool gyre_js_proxy_parts(JSValueConst proxy, JSValueConst *target, JSValueConst *handler);

JSValueConst gyre_js_regexp_pattern(JSValueConst regexp);
void gyre_js_regexp_flags(JSContext *ctx, JSValueConst regexp, char flags[static 9]);

typedef GYRE_VECTOR(JSValue) gyre_js_values; /* On gyre_js_allocator. Owns its values. */

/* Whether a Map, a Set or an iterator over one yields a key and a value at each step. */
bool gyre_js_yields_pairs(JSValueConst collection);
/* Adds what its first `limit` steps would yield, and returns how many steps there are. */
size_t gyre_js_list_collection(JSContext *ctx, JSValueConst collection, size_t limit,
                               gyre_allocator *allocator, gyre_js_values *out);

typedef struct {
    uint8_t *bytes;
    size_t length;
    int64_t max_length; /* -1 unless resizable. */
    bool detached;
} gyre_js_buffer;
gyre_js_buffer gyre_js_buffer_of(JSValueConst buffer);
JSValue gyre_js_new_buffer(JSContext *ctx, gyre_js_buffer contents); /* Copies. */

/* A typed array or a DataView. Sizes are in bytes, and 0 when it is out of bounds. */
typedef struct {
    JSClassID class_id;
    size_t offset, length, item_size;
    bool tracks_length, out_of_bounds;
} gyre_js_view;
gyre_js_view gyre_js_view_of(JSValueConst view, JSValueConst *buffer);
JSValue gyre_js_new_view(JSContext *ctx, gyre_js_view view, JSValueConst buffer);

/* The bytes of a buffer or a view, valid until script runs. False for any other value. */
bool gyre_js_bytes_of(JSValueConst value, uint8_t **bytes, size_t *length);

/* JS_GetOwnPropertyNames, without the cost of listing a dense or typed array's indices. */
int gyre_js_keys_beside_items(JSContext *ctx, JSPropertyEnum **keys, uint32_t *count,
                              JSValueConst object, int flags);
/* -1 unless the key is an array index. */
int64_t gyre_js_key_index(JSContext *ctx, JSAtom key);

/* Built-in functions as the engine made them; cmake/quickjs.cmake exposes them. A constructor
 * accepts undefined as `new.target`. `argv` must be as long as the function's `length`. */
JSCFunction js_array_buffer_constructor, js_dataview_constructor, js_regexp_constructor;
JSCFunction js_function_toString, js_parseFloat, js_parseInt, js_symbol_for;
JSCFunctionMagic js_map_constructor, js_map_set; /* The magic is 1 for a Set. */
JSValue js_regexp_get_source(JSContext *ctx, JSValueConst regexp);
JSCFunctionMagic get_date_string;
enum { GYRE_DATE_AS_ISO = 0x23 };
int unicode_to_utf8(uint8_t bytes[static 6], unsigned character); /* Returns the length. */

#endif
