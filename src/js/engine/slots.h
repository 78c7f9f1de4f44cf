/* The internal slots of built-in objects. Nothing here runs script or depends on a property that
 * script can replace. It relies on the layout of the one engine build that environment.yml pins. */
#ifndef GYRE_JS_ENGINE_SLOTS_H
#define GYRE_JS_ENGINE_SLOTS_H

#include "base/vector.h"

#include <engine_facts.h>
#include <quickjs.h>

/* The engine's class IDs. */
typedef enum {
    GYRE_CLASS_NONE = 0, /* A primitive. */
    GYRE_CLASS_OBJECT = ENGINE_JS_CLASS_OBJECT,
    GYRE_CLASS_ARRAY = ENGINE_JS_CLASS_ARRAY,
    GYRE_CLASS_ERROR = ENGINE_JS_CLASS_ERROR,
    GYRE_CLASS_NUMBER = ENGINE_JS_CLASS_NUMBER,
    GYRE_CLASS_STRING = ENGINE_JS_CLASS_STRING,
    GYRE_CLASS_BOOLEAN = ENGINE_JS_CLASS_BOOLEAN,
    GYRE_CLASS_SYMBOL = ENGINE_JS_CLASS_SYMBOL,
    GYRE_CLASS_ARGUMENTS = ENGINE_JS_CLASS_ARGUMENTS,
    GYRE_CLASS_MAPPED_ARGUMENTS = ENGINE_JS_CLASS_MAPPED_ARGUMENTS,
    GYRE_CLASS_DATE = ENGINE_JS_CLASS_DATE,
    GYRE_CLASS_MODULE = ENGINE_JS_CLASS_MODULE_NS,
    GYRE_CLASS_NATIVE_FUNCTION = ENGINE_JS_CLASS_C_FUNCTION,
    GYRE_CLASS_FUNCTION = ENGINE_JS_CLASS_BYTECODE_FUNCTION,
    GYRE_CLASS_GENERATOR_FUNCTION = ENGINE_JS_CLASS_GENERATOR_FUNCTION,
    GYRE_CLASS_REGEXP = ENGINE_JS_CLASS_REGEXP,
    GYRE_CLASS_BUFFER = ENGINE_JS_CLASS_ARRAY_BUFFER,
    GYRE_CLASS_SHARED_BUFFER = ENGINE_JS_CLASS_SHARED_ARRAY_BUFFER,
    GYRE_CLASS_TYPED_ARRAY = ENGINE_JS_CLASS_UINT8C_ARRAY, /* Plus a JSTypedArrayEnum. */
    GYRE_CLASS_DATA_VIEW = ENGINE_JS_CLASS_DATAVIEW,
    GYRE_CLASS_BIG_INT = ENGINE_JS_CLASS_BIG_INT,
    GYRE_CLASS_MAP = ENGINE_JS_CLASS_MAP,
    GYRE_CLASS_SET = ENGINE_JS_CLASS_SET,
    GYRE_CLASS_WEAK_MAP = ENGINE_JS_CLASS_WEAKMAP,
    GYRE_CLASS_WEAK_SET = ENGINE_JS_CLASS_WEAKSET,
    GYRE_CLASS_ITERATOR = ENGINE_JS_CLASS_ITERATOR,
    GYRE_CLASS_MAP_ITERATOR = ENGINE_JS_CLASS_MAP_ITERATOR,
    GYRE_CLASS_SET_ITERATOR = ENGINE_JS_CLASS_SET_ITERATOR,
    GYRE_CLASS_GENERATOR = ENGINE_JS_CLASS_GENERATOR,
    GYRE_CLASS_PROXY = ENGINE_JS_CLASS_PROXY,
    GYRE_CLASS_PROMISE = ENGINE_JS_CLASS_PROMISE,
    GYRE_CLASS_ASYNC_FUNCTION = ENGINE_JS_CLASS_ASYNC_FUNCTION,
    GYRE_CLASS_ASYNC_GENERATOR_FUNCTION = ENGINE_JS_CLASS_ASYNC_GENERATOR_FUNCTION,
    GYRE_CLASS_ASYNC_FROM_SYNC = ENGINE_JS_CLASS_ASYNC_FROM_SYNC_ITERATOR,
    GYRE_CLASS_ASYNC_GENERATOR = ENGINE_JS_CLASS_ASYNC_GENERATOR,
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
JSCFunctionMagic get_date_string, js_array_join;
enum { GYRE_DATE_AS_ISO = 0x23 };
int lre_is_id_start(uint32_t character), lre_is_id_continue(uint32_t character);
int unicode_from_utf8(const uint8_t *bytes, int length, const uint8_t **end);
int unicode_to_utf8(uint8_t bytes[static 6], unsigned character); /* Returns the length. */

#endif
