/* The insides of contents.h. */
#ifndef GYRE_JS_ENGINE_READING_H
#define GYRE_JS_ENGINE_READING_H

#include "base/map.h"
#include "base/memory/canon_walk.h"
#include "js/engine/contents.h"
#include "js/engine/mirrors.h"

/* A block on the collector's list has this kind, plus its type there. Its detail is the number of
 * its runtime. A shape starts within its block, and its tally says where. */
enum { KIND_COLLECTED = CANON_READERS_KINDS, KIND_ROPE = KIND_COLLECTED + 16 };
#define KIND(type) (KIND_COLLECTED + ENGINE_JS_GC_OBJ_TYPE_##type)
enum {
    AS_KEY = AS_READERS,
    AS_ITEM,
    AS_SHORT_TEXT,
    AS_TEXT,
    AS_VALUE = AS_TEXT + 1 - JS_TAG_FIRST
};

/* Until the order of the keys of an object of the base is first looked at, that is left out. The
 * first flag also stays on each place at which a new Map or Set has been. */
enum { ORDER_WAS_LEFT_OUT = CANON_READERS_FLAG, ORDER_MATTERS = CANON_READERS_FLAG << 1 };

/* Added to the address of a promise that stands behind a property; see veils.c. */
enum { VEILED = 1 };

typedef struct {
    engine_runtime *runtime;
    /* As it was in the base, or zeros. Its atoms there are never freed. */
    uint32_t atom_slots, atom_count;
    bool *was_free;
    canon_units free_atoms;
    size_t threshold;
} known_runtime;

typedef struct {
    JSAtom number;
    uint32_t runtime;
    const engine_string *string;
} new_atom;

typedef struct {
    uint64_t key;
    uint32_t place;
    const void *item;
} sorted_item;

/* Of a WeakMap or WeakSet. It counts only once its key has been reached in some other way. */
typedef struct {
    const engine_object *map;
    const engine_entry *entry;
} weak_entry;

struct gyre_contents {
    gyre_canon_reader reader;
    gyre_canon *canon;
    GYRE_VECTOR(known_runtime) runtimes;
    size_t old_runtimes;
    GYRE_VECTOR(new_atom) new_atoms;
    GYRE_VECTOR(sorted_item) sorted;
    GYRE_VECTOR(weak_entry) weak_entries;
    gyre_map live_slots;      /* By the next instruction, in code of the base. */
    unsigned orders_left_out; /* A bit for each facet. */
};

static inline gyre_engine_link *collected_list(const void *runtime) {
    return &AT(gyre_engine_link, runtime, JSRuntime__gc_obj_list);
}

/* NULL if that member of the collector's list is something else. */
static inline engine_object *collected_object(gyre_engine_link *link) {
    engine_header *header = GYRE_CONTAINER(link, engine_header, link);
    unsigned type = BITS_AT(header, JSGCObjectHeader__gc_obj_type, 4);
    return type == ENGINE_JS_GC_OBJ_TYPE_JS_OBJECT ? (engine_object *)header : NULL;
}

static inline bool is_index(JSAtom key) {
    return key >> 31;
}

/* The text of a key that the base did not have, or NULL. */
static inline const engine_string *new_key(const known_runtime *known, JSAtom key) {
    if (is_index(key) || (key < known->atom_slots && !known->was_free[key])) return NULL;
    const engine_string *string = (const engine_string *)known->runtime->atoms[key];
    return string->atom_type == ENGINE_JS_ATOM_TYPE_STRING ? string : NULL;
}

/* contents.c */
void gyre_contents_tally_keys(gyre_contents *self, const known_runtime *known,
                              const engine_shape *shape);
/* contents_values.c */
void gyre_contents_add_text(gyre_canon *canon, uint64_t at, const engine_string *string);
void gyre_contents_add_pointed(gyre_contents *self, uint64_t at, JSValueConst value);
void gyre_contents_add_coroutine(gyre_contents *self, const gyre_engine_coroutine *coroutine);
void gyre_contents_add_variable(gyre_contents *self, const engine_variable *variable);
bool gyre_contents_add_tagged(gyre_canon_reader *reader, uint64_t pointer, uint64_t next);
/* contents_objects.c. `former` is the same object in the base, or NULL. */
void gyre_contents_add_object(gyre_contents *self, const engine_object *object,
                              const engine_object *former);
void gyre_contents_add_shape(gyre_contents *self, const known_runtime *known,
                             const engine_shape *shape);
bool gyre_contents_add_weak_entries(gyre_canon_reader *reader);
/* liveness.c. A bit for each of the first 64 slots, when the function goes on at `next`. */
uint64_t gyre_contents_live_slots(const engine_bytecode *code, const uint8_t *next);
/* watching.c */
void gyre_contents_watch(gyre_contents *contents); /* NULL stops. */
JSCFunctionData gyre_engine_fill_slot;
/* Whether all the results that a `Promise.all` has so far are one primitive. */
bool gyre_contents_slots_are_alike(const engine_object *results);

/* A small value leaves the rest of its word as it was. */
GYRE_INLINE void add_value_at(gyre_contents *self, uint64_t at, JSValueConst value) {
    int64_t tag = value.tag;
    if (tag == JS_TAG_OBJECT) {
        canon_add_unit(self->canon, at, canon_unit(self->canon, JS_VALUE_GET_PTR(value)), 0);
    } else if (tag < 0) {
        gyre_contents_add_pointed(self, at, value);
    } else {
        bool is_short = tag <= JS_TAG_BOOL || tag == JS_TAG_CATCH_OFFSET;
        canon_add(self->canon, at | (uint64_t)(AS_VALUE + tag),
                  tag >= JS_TAG_SHORT_BIG_INT ? (uint64_t)value.u.short_big_int
                  : is_short                  ? (uint32_t)value.u.int32
                                              : 0);
    }
}

GYRE_INLINE void add_value(gyre_contents *self, JSValueConst value) {
    add_value_at(self, 0, value);
}

#endif
