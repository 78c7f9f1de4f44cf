/* The engine's private structures, as far as gyre uses them. checks.c holds them to the engine. */
#ifndef GYRE_JS_ENGINE_MIRRORS_H
#define GYRE_JS_ENGINE_MIRRORS_H

#include "js/engine/engine.h"
#include "js/engine/slots.h"

/* The first bit of a bit field, within its byte. */
#define MASK(member) (1 << ENGINE_BIT_##member % 8)
/* A field that has no mirror. */
#define AT(type, base, member) (*(type *)((char *)(base) + ENGINE_AT_##member))
#define BITS_AT(base, member, width) \
    (((const uint8_t *)(base))[ENGINE_BIT_##member / 8] >> ENGINE_BIT_##member % 8 & \
     ((1 << (width)) - 1))

typedef struct {
    int references;
    uint8_t marks, flags;
    uint16_t class_id; /* Only an object has flags and a class. */
    gyre_engine_link link;
} engine_header;

struct gyre_engine_frame {
    gyre_engine_frame *caller;
    JSValue function;
    JSValue *arguments, *variables, *captured;
    const uint8_t *pc; /* Just past the instruction in progress. */
    int argument_count, mode;
    JSValue *stack_top; /* Of a paused coroutine. */
};
enum { MODE_BACKTRACE_BARRIER = 8 };

struct gyre_engine_coroutine {
    engine_header header;
    JSValue self;
    int argument_count, throws, finished;
    JSValue resolvers[2];
    gyre_engine_frame frame;
};

typedef struct {
    JSMallocFunctions functions;
    JSMallocState memory;
    const char *info;
    int atom_counts[4];
    void *atom_hash;
    JSRefCountHeader **atoms;
    int free_atom, class_count;
    void *classes;
    gyre_engine_link lists[4];
    size_t collector[2];
    gyre_engine_link weak_references;
    uintptr_t stack_size, stack_top, stack_limit;
    JSValue exception;
    uint8_t is_uncatchable, is_out_of_memory;
    gyre_engine_frame *frame;
} engine_runtime;

typedef struct {
    engine_header header;
    engine_runtime *runtime;
    gyre_engine_link link;
    int binary_objects[2];
    void *shapes[5], *prototypes;
    JSValue earlier_intrinsics[4], promise_constructor, error_prototypes[8], later_intrinsics[7];
    uint64_t random_state;
    int interrupt_counter;
    gyre_engine_link modules;
    void *regexp_compiler;
    gyre_engine_compiler *compiler;
} engine_context;

typedef struct {
    engine_header header;
    uint8_t mode, kind_flags, debug_flags;
    const uint8_t *code;
    int code_length;
    JSAtom name;
    void *variables[2];
    uint16_t argument_count, variable_count, defined_count, stack_size, captured_count;
    void *realm, *constants;
    int more_counts[2];
    /* The rest is there only with HAS_DEBUG. */
    JSAtom file;
    int text_length, places_length;
    const uint8_t *places;
    const char *text;
} engine_bytecode;
enum {
    IS_DERIVED_CONSTRUCTOR = MASK(JSFunctionBytecode__is_derived_class_constructor),
    IS_COROUTINE = MASK(JSFunctionBytecode__func_kind) * ENGINE_JS_FUNC_ASYNC_GENERATOR,
    HAS_DEBUG = MASK(JSFunctionBytecode__has_debug),
};

typedef struct {
    gyre_engine_link link;
    void *view, *buffer;
    uint32_t offset, length;
    int tracks_length;
} engine_view;

typedef struct {
    int length, max_length;
    uint8_t detached, shared;
    uint8_t *bytes;
} engine_buffer;

typedef struct {
    int references;
    int8_t deleted;
    gyre_engine_link link;
    void *next_in_bucket;
    JSValue key, value;
} engine_entry;

typedef struct {
    int is_weak;
    gyre_engine_link entries;
    uint32_t count;
} engine_map;

typedef struct {
    JSValue collection; /* Undefined once finished. */
    enum {
        YIELDS_KEYS = ENGINE_JS_ITERATOR_KIND_KEY,
        YIELDS_VALUES = ENGINE_JS_ITERATOR_KIND_VALUE,
        YIELDS_PAIRS = ENGINE_JS_ITERATOR_KIND_KEY_AND_VALUE
    } kind;
    engine_entry *last;
} engine_iterator;

typedef struct {
    JSValue target, handler;
    uint8_t is_function, is_revoked;
} engine_proxy;

typedef struct {
    int references;
    uint32_t length : 31, is_wide : 1, hash : 30, atom_type : 2;
    uint32_t next_or_number; /* A symbol has its own atom here. */
    char text[];
} engine_string;

typedef struct {
    uint32_t next_in_bucket : 26, flags : 6;
    JSAtom atom; /* 0 once it is deleted. */
} engine_key;

typedef struct {
    engine_header header;
    uint8_t is_shared;
    uint32_t hashing[2];
    int capacity, count, deleted;
    void *next_in_bucket, *prototype;
    engine_key keys[];
} engine_shape;

/* One that a closure has captured. */
typedef struct {
    engine_header header;
    JSValue *place;
    JSValue value; /* Once the function that declared it has ended. */
} engine_variable;

typedef struct {
    JSPromiseStateEnum state;
    gyre_engine_link reactions[2];
    int is_handled;
    JSValue result;
} engine_promise;

typedef struct {
    gyre_engine_link link;
    JSValue resolvers[2], handler;
} engine_reaction;

typedef struct {
    int references, is_used;
} engine_resolver_pair;

typedef struct {
    JSValue promise;
    engine_resolver_pair *pair;
} engine_resolver;

typedef struct {
    JSCFunctionData *body;
    uint8_t length, count;
    uint16_t magic;
    JSValue data[];
} engine_data_function;
/* Of the function that puts a result of `Promise.all`, `allSettled` or `any` in its slot. */
enum { FILLER_WAS_CALLED, FILLER_SLOT, FILLER_RESULTS, FILLER_COUNT = 4, MAGIC_OF_ALL = 0 };

typedef struct {
    engine_header header;
    uint32_t weak_references;
    void *shape, *properties;
    union {
        JSValue primitive;
        void *pattern;
        engine_view *view;
        engine_buffer *buffer;
        engine_map *map;
        engine_iterator *iterator;
        engine_proxy *proxy;
        const engine_bytecode *bytecode;
        gyre_engine_coroutine *awaiter;
        engine_promise *promise;
        engine_data_function *data_function;
        struct {
            const engine_bytecode *code;
            engine_variable **variables;
            void *home;
        } closure;
        struct {
            void *capacity, *items;
            uint32_t count;
        } dense;
        struct {
            JSContext *realm;
            JSCFunctionType body;
        } native;
        struct {
            engine_resolver *data;
            gyre_engine_coroutine *owner; /* gyre's, in room that the engine leaves unused. */
        } resolver;
    };
} engine_object;
enum { IS_DENSE = MASK(JSObject__fast_array) };
/* gyre's, for the results of a `Promise.all`. The engine uses this bit only to write objects. */
enum { HOLDS_ALIKE = MASK(JSObject__tmp_mark) };

typedef struct {
    JSContext *ctx;
    int has_failed, has_function;
    JSValue function;
} engine_sorting;

/* Call before going through the keys or entries of an object (watching.c). */
void gyre_engine_look_at_order(JSValueConst object);

static inline engine_object *insides(JSValueConst object) {
    return JS_VALUE_GET_PTR(object);
}

#endif
