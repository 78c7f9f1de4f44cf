/* An object in a fingerprint: its prototype, keys, values and slots, but not which shape it has,
 * whether it is dense, or where its parts lie. */
#include "js/engine/reading.h"

#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static int compare_items(const void *left, const void *right) {
    const sorted_item *a = left, *b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

static void sort(gyre_contents *self) {
    enum { FEW = 24 };
    sorted_item *items = self->sorted.items;
    size_t count = self->sorted.count;
    if (count > FEW) qsort(items, count, sizeof *items, compare_items);
    for (size_t i = 1; i < count && count <= FEW; i++) {
        sorted_item item = items[i];
        size_t at = i;
        for (; at && items[at - 1].key > item.key; at--) items[at] = items[at - 1];
        items[at] = item;
    }
}

static void add_to_sort(gyre_contents *self, uint64_t key, const void *item) {
    GYRE_PUSH(memory, &self->sorted, (sorted_item){key, (uint32_t)self->sorted.count, item});
}

/* Sorts an object's keys, unless it is of the base and their order has ever been looked at. */
static void leave_order_out(gyre_contents *self, const engine_object *object, gyre_facet facet) {
    canon_note *note = &self->canon->notes[canon_unit(self->canon, object)];
    if (self->sorted.count < 2 || note->flags & ORDER_MATTERS) return;
    note->flags |= ORDER_WAS_LEFT_OUT;
    self->orders_left_out |= 1U << facet;
    canon_add(self->canon, AS_BLOCK, ORDER_WAS_LEFT_OUT);
    sort(self);
    GYRE_EACH (const sorted_item, item, &self->sorted)
        gyre_digest_add(&self->canon->describer.print.facets[facet], item->place);
}

/* Properties */

static uint64_t place_of(JSAtom atom, unsigned flags) {
    return CANON_AT((uint64_t)1 << 40 | (uint64_t)flags << 32 | atom);
}

/* Adds the key if it is new, and returns the place for its value. */
GYRE_INLINE uint64_t add_key(gyre_contents *self, const known_runtime *known, engine_key key) {
    const engine_string *text = key.atom ? new_key(known, key.atom) : NULL;
    if (text) gyre_contents_add_text(self->canon, place_of(0, 0), text);
    return place_of(text ? 0 : key.atom, key.flags);
}

GYRE_INLINE void add_property(gyre_contents *self, const known_runtime *known, engine_key key,
                              const JSValue *slot) {
    const uint64_t *words = (const uint64_t *)slot;
    uint64_t at = add_key(self, known, key);
    switch (key.flags & JS_PROP_TMASK) {
    case JS_PROP_NORMAL: add_value_at(self, at, *slot); break;
    case JS_PROP_VARREF: canon_add_pointer_at(self->canon, at, (void *)words[0]); break;
    default:
        canon_add(self->canon, at | AS_KEY, 0);
        gyre_canon_add_word(self->canon, words[0]);
        gyre_canon_add_word(self->canon, words[1] & VEILED ? VEILED : words[1]);
    }
}

/* Adds what has become of the keys that the object had in the base, as far as they have kept their
 * places, and returns how many have. */
static int add_former_keys(gyre_contents *self, const known_runtime *known,
                           const engine_object *object, const engine_object *former) {
    const engine_shape *shape = object->shape, *old = canon_former(self->canon, former->shape);
    const JSValue *slots = object->properties;
    const JSValue *old_slots = canon_former(self->canon, former->properties);
    int at = 0;
    for (; at < GYRE_MIN(shape->count, old->count); at++) {
        engine_key key = shape->keys[at], old_key = old->keys[at];
        if ((key.atom && key.atom != old_key.atom) || is_index(old_key.atom)) break;
        if (key.atom == old_key.atom && key.flags == old_key.flags &&
            slots[at].tag == old_slots[at].tag && slots[at].u.ptr == old_slots[at].u.ptr)
            continue;
        canon_add(self->canon, AS_PLACE, (uint64_t)at);
        if (key.atom) add_property(self, known, key, &slots[at]);
    }
    canon_add(self->canon, AS_BLOCK, (uint64_t)at);
    self->canon->cost += (size_t)at / 16;
    return at;
}

static void add_sorted_keys(gyre_contents *self, const known_runtime *known,
                            const engine_object *object) {
    const engine_shape *shape = object->shape;
    GYRE_EACH (const sorted_item, item, &self->sorted) {
        const engine_key *key = item->item;
        add_property(self, known, *key, (const JSValue *)object->properties + (key - shape->keys));
    }
}

static void add_properties(gyre_contents *self, const known_runtime *known,
                           const engine_object *object, const engine_object *former) {
    const engine_shape *shape = object->shape;
    int first = former ? add_former_keys(self, known, object, former) : 0;
    bool has_indices = false;
    self->sorted.count = 0;
    for (int i = first; i < shape->count; i++) {
        engine_key key = shape->keys[i];
        has_indices |= is_index(key.atom);
        if (!key.atom || is_index(key.atom)) continue;
        const engine_string *text = former ? new_key(known, key.atom) : NULL;
        if (former)
            add_to_sort(self, text ? (uint64_t)text->hash << 32 : key.atom, &shape->keys[i]);
        else
            add_property(self, known, key, (const JSValue *)object->properties + i);
    }
    if (former) {
        leave_order_out(self, object, GYRE_FACET_KEY_ORDER);
        add_sorted_keys(self, known, object);
    }
    self->canon->cost += (size_t)(shape->count - first) / 4;
    if (!has_indices) return;
    self->sorted.count = 0;
    for (int i = first; i < shape->count; i++)
        if (is_index(shape->keys[i].atom)) add_to_sort(self, shape->keys[i].atom, &shape->keys[i]);
    sort(self);
    add_sorted_keys(self, known, object);
}

/* Just as if they were properties. */
static void add_items(gyre_contents *self, const engine_object *array) {
    const JSValue *items = array->dense.items;
    canon_own(self->canon, array, items);
    for (uint32_t i = 0; i < array->dense.count; i++)
        add_value_at(self, place_of(1U << 31 | i, JS_PROP_C_W_E), items[i]);
    self->canon->cost += array->dense.count / 4;
}

/* The results of a `Promise.all`, while they are all the same. */
static void add_alike(gyre_contents *self, const engine_object *results) {
    gyre_digest *slots = &self->canon->describer.print.facets[GYRE_FACET_SLOTS];
    const engine_shape *shape = results->shape;
    bool is_dense = results->header.flags & IS_DENSE;
    uint32_t count = is_dense ? results->dense.count : (uint32_t)shape->count - 1;
    if (is_dense) canon_own(self->canon, results, results->dense.items);
    canon_add(self->canon, AS_ITEM, count);
    add_value(self,
              is_dense ? *(JSValue *)results->dense.items : ((JSValue *)results->properties)[1]);
    self->sorted.count = 0;
    for (uint32_t i = 0; i < count; i++)
        add_to_sort(self, is_dense ? i : shape->keys[i + 1].atom & INT32_MAX, NULL);
    sort(self);
    GYRE_EACH (const sorted_item, item, &self->sorted) gyre_digest_add(slots, item->key);
}

/* Slots */

/* Any key would be sound. Equal ones keep their order. */
static uint64_t sorting_key(const gyre_canon *canon, JSValueConst key) {
    const engine_string *string = JS_VALUE_GET_PTR(key);
    switch (JS_VALUE_GET_TAG(key)) {
    case JS_TAG_INT: return (uint32_t)JS_VALUE_GET_INT(key);
    case JS_TAG_FLOAT64: return (uint64_t)key.u.short_big_int;
    case JS_TAG_STRING:
        return gyre_hash(0, string->text, (size_t)string->length << string->is_wide);
    case JS_TAG_OBJECT: {
        const canon_note *note = &canon->notes[canon_unit(canon, JS_VALUE_GET_PTR(key))];
        return note->flags & CANON_FIXED ? note->number : 0;
    }
    default: return 0;
    }
}

static canon_note *note_of_key(gyre_canon *canon, const engine_entry *entry) {
    return canon_note_for_now(canon, canon_unit(canon, JS_VALUE_GET_PTR(entry->key)));
}

/* A new key has no number yet, and would get one from the order in which it was added. */
static bool waits_for_key(gyre_contents *self, const engine_object *map,
                          const engine_entry *entry) {
    gyre_canon *canon = self->canon;
    if (canon->is_survey || !JS_IsObject(entry->key) ||
        note_of_key(canon, entry)->flags & CANON_FIXED)
        return false;
    if (canon->stamp == canon->epoch)
        GYRE_PUSH(memory, &self->weak_entries, (weak_entry){map, entry});
    else
        canon->trials_fall_short = true;
    note_of_key(canon, entry)->marks |= CANON_NEEDS_NUMBER;
    return true;
}

bool gyre_contents_add_weak_entries(gyre_canon_reader *reader) {
    gyre_contents *self = (gyre_contents *)reader;
    gyre_canon *canon = self->canon;
    self->sorted.count = 0;
    GYRE_EACH (weak_entry, each, &self->weak_entries) {
        if (!each->entry || note_of_key(canon, each->entry)->seen != canon->epoch) continue;
        uint64_t map = canon->notes[canon_unit(canon, each->map)].number;
        add_to_sort(self, map << 32 | note_of_key(canon, each->entry)->number, each);
    }
    sort(self);
    GYRE_EACH (const sorted_item, item, &self->sorted) {
        weak_entry *each = (weak_entry *)item->item;
        canon_add_pointer_at(canon, CANON_AT(AS_ITEM), each->map);
        add_value(self, each->entry->key);
        add_value(self, each->entry->value);
        each->entry = NULL;
    }
    canon->cost += self->weak_entries.count / 4;
    return self->sorted.count;
}

static void add_entries(gyre_contents *self, const engine_object *object, bool is_of_base) {
    gyre_canon *canon = self->canon;
    const engine_map *map = object->map;
    canon_own(canon, object, map);
    canon_own(canon, object, AT(void *const, map, JSMapState__hash_table));
    if (canon->is_survey)
        gyre_canon_ignore(canon, (const char *)map + ENGINE_AT_JSMapState__weakref_header,
                          sizeof(gyre_engine_link));
    /* A trial keeps no such facet. */
    bool is_new = !canon_is_old(canon, object) && canon->stamp == canon->epoch;
    bool is_sorted = is_of_base || is_new || map->is_weak;
    self->sorted.count = 0;
    for (const gyre_engine_link *at = map->entries.next; at != &map->entries; at = at->next) {
        const engine_entry *entry = GYRE_CONTAINER(at, engine_entry, link);
        canon_own(canon, object, entry);
        if (map->is_weak && !entry->deleted &&
            !((const JSRefCountHeader *)JS_VALUE_GET_PTR(entry->key))->ref_count)
            continue;
        if (map->is_weak && waits_for_key(self, object, entry)) continue;
        add_to_sort(self, is_sorted ? sorting_key(canon, entry->key) : 0, entry);
    }
    if (map->is_weak)
        sort(self);
    else if (is_sorted)
        leave_order_out(self, object, is_new ? GYRE_FACET_NEW_KEY_ORDER : GYRE_FACET_KEY_ORDER);
    GYRE_EACH (const sorted_item, item, &self->sorted) {
        const engine_entry *entry = item->item;
        /* An iterator stands at such an entry. */
        if (entry->deleted || entry->references > 1) canon_add_pointer(canon, entry);
        canon_add(canon, AS_ITEM, (uint64_t)entry->deleted);
        add_value(self, entry->key);
        add_value(self, entry->value);
    }
    canon->cost += self->sorted.count;
}

/* NULL unless it is one of the pair of functions that the engine makes for a promise. */
static const engine_resolver *resolver_of(JSValueConst function) {
    JSClassID class = JS_GetClassID(function);
    bool is_one = class == ENGINE_JS_CLASS_PROMISE_RESOLVE_FUNCTION ||
                  class == ENGINE_JS_CLASS_PROMISE_REJECT_FUNCTION;
    return is_one ? insides(function)->resolver.data : NULL;
}

/* As is left on the losers of a `Promise.race`: it calls a function that has had its one use, and
 * then fulfils a promise which only this reaction and its counterpart can reach. */
static bool does_nothing(const engine_reaction *reaction) {
    const engine_resolver *handler = resolver_of(reaction->handler);
    const engine_resolver *result = resolver_of(reaction->resolvers[0]);
    const engine_resolver *other = resolver_of(reaction->resolvers[1]);
    if (!handler || !handler->pair->is_used || !result || !other || result->pair != other->pair)
        return false;
    if (JS_GetClassID(reaction->resolvers[0]) != ENGINE_JS_CLASS_PROMISE_RESOLVE_FUNCTION)
        return false; /* A subclass may have exchanged the two. */
    const engine_object *promise = insides(result->promise);
    return promise->header.references == 2 && !promise->weak_references &&
           !promise->promise->is_handled &&
           insides(reaction->resolvers[0])->header.references == 2 &&
           insides(reaction->resolvers[1])->header.references == 2;
}

static void add_promise(gyre_contents *self, const engine_object *object) {
    const engine_promise *promise = object->promise;
    canon_own(self->canon, object, promise);
    canon_add(self->canon, AS_NUMBER,
              (uint64_t)promise->state << 32 | (uint32_t)promise->is_handled);
    add_value(self, promise->result);
    for (int i = 0; i < 2; i++) {
        const gyre_engine_link *list = &promise->reactions[i];
        for (const gyre_engine_link *at = list->next; at != list; at = at->next) {
            const engine_reaction *reaction = (const engine_reaction *)at;
            canon_own(self->canon, object, reaction);
            if (!self->canon->is_survey && does_nothing(reaction)) continue;
            canon_add(self->canon, AS_ITEM, (uint64_t)i << 32 | gyre_block_stamp(reaction));
            add_value(self, reaction->resolvers[0]);
            add_value(self, reaction->resolvers[1]);
            add_value(self, reaction->handler);
        }
    }
}

static void add_closure(gyre_contents *self, const engine_object *object) {
    const engine_bytecode *code = object->closure.code;
    canon_own(self->canon, object, object->closure.variables);
    canon_add_pointer(self->canon, code);
    canon_add_pointer(self->canon, object->closure.home);
    int count =
        object->closure.variables ? AT(const int, code, JSFunctionBytecode__closure_var_count) : 0;
    for (int i = 0; i < count; i++) canon_add_pointer(self->canon, object->closure.variables[i]);
}

static void add_data_function(gyre_contents *self, const engine_object *object) {
    const engine_data_function *function = object->data_function;
    canon_own(self->canon, object, function);
    canon_add(self->canon, AS_NUMBER, (uintptr_t)function->body);
    canon_add(self->canon, AS_NUMBER,
              (uint64_t)function->magic << 16 | function->count << 8 | function->length);
    bool hides_slot = function->body == gyre_engine_fill_slot && function->magic == MAGIC_OF_ALL &&
                      gyre_contents_slots_are_alike(insides(function->data[FILLER_RESULTS]));
    for (int i = 0; i < function->count; i++) {
        if (hides_slot && i == FILLER_SLOT)
            gyre_digest_add(&self->canon->describer.print.facets[GYRE_FACET_SLOTS],
                            (uint64_t)JS_VALUE_GET_INT(function->data[i]));
        else
            add_value(self, function->data[i]);
    }
}

static void tell_bytes(gyre_canon *canon, const engine_buffer *buffer) {
    if (canon_holds(canon, buffer->bytes) && !AT(void *const, buffer, JSArrayBuffer__opaque) &&
        canon_block(canon, canon_unit_around(canon, buffer->bytes)) == (char *)buffer->bytes)
        canon_tell(canon, canon_unit(canon, buffer->bytes), CANON_BYTES);
}

static void add_slots(gyre_contents *self, const engine_object *object, bool is_of_base) {
    unsigned class = object->header.class_id;
    switch (class) {
    case GYRE_CLASS_OBJECT:
        if (object->map) break;
        return;
    case GYRE_CLASS_ARRAY:
    case GYRE_CLASS_ARGUMENTS:
        if (object->header.flags & IS_DENSE) add_items(self, object);
        return;
    case GYRE_CLASS_NUMBER:
    case GYRE_CLASS_STRING:
    case GYRE_CLASS_BOOLEAN:
    case GYRE_CLASS_SYMBOL:
    case GYRE_CLASS_DATE:
    case GYRE_CLASS_BIG_INT: add_value(self, object->primitive); return;
    case GYRE_CLASS_FUNCTION:
    case GYRE_CLASS_GENERATOR_FUNCTION:
    case GYRE_CLASS_ASYNC_FUNCTION:
    case GYRE_CLASS_ASYNC_GENERATOR_FUNCTION: add_closure(self, object); return;
    case ENGINE_JS_CLASS_C_FUNCTION_DATA: add_data_function(self, object); return;
    case GYRE_CLASS_PROMISE: add_promise(self, object); return;
    case GYRE_CLASS_MAP:
    case GYRE_CLASS_SET:
    case GYRE_CLASS_WEAK_MAP:
    case GYRE_CLASS_WEAK_SET: add_entries(self, object, is_of_base); return;
    case GYRE_CLASS_BUFFER:
    case GYRE_CLASS_SHARED_BUFFER: tell_bytes(self->canon, object->buffer); break;
    default:
        if (class >= GYRE_CLASS_TYPED_ARRAY && class <= GYRE_CLASS_DATA_VIEW && object->view)
            tell_bytes(self->canon, ((const engine_object *)object->view->buffer)->buffer);
    }
    gyre_canon_add_words(self->canon, &object->primitive,
                         ENGINE_SIZE_JSObject - offsetof(engine_object, primitive));
}

/* A constructor that has thrown may leave an object with nothing in its slots. */
static bool lacks_slots(const engine_object *object) {
    unsigned class = object->header.class_id;
    return !object->map && class >= GYRE_CLASS_NATIVE_FUNCTION && class != GYRE_CLASS_BIG_INT;
}

void gyre_contents_add_object(gyre_contents *self, const engine_object *object,
                              const engine_object *former) {
    gyre_canon *canon = self->canon;
    const known_runtime *known =
        &self->runtimes.items[canon->notes[canon_unit(canon, object)].detail];
    const engine_shape *shape = object->shape;
    bool is_array = object->header.class_id == GYRE_CLASS_ARRAY;
    unsigned flags = object->header.flags & ~(is_array ? IS_DENSE : 0);
    uint64_t header = (uint64_t)object->header.class_id << 16 | flags << 8 | object->header.marks;
    canon_add_pointer_at(canon, CANON_AT((uint64_t)1 << 41 | header), shape->prototype);
    canon_own(canon, object, object->properties);
    if (!shape->is_shared) {
        if (shape->header.references == 1) canon_own(canon, object, shape);
        if (canon_is_old(canon, shape)) gyre_contents_tally_keys(self, known, shape);
    }
    if (is_array && flags & HOLDS_ALIKE) {
        add_alike(self, object);
        return;
    }
    add_properties(self, known, object, former);
    if (lacks_slots(object))
        gyre_canon_add_words(canon, &object->primitive,
                             ENGINE_SIZE_JSObject - offsetof(engine_object, primitive));
    else
        add_slots(self, object, former);
}

/* For the few that a realm keeps for itself. */
void gyre_contents_add_shape(gyre_contents *self, const known_runtime *known,
                             const engine_shape *shape) {
    canon_add(self->canon, AS_BLOCK, KIND(SHAPE));
    canon_add_pointer(self->canon, shape->prototype);
    for (int i = 0; i < shape->count; i++)
        canon_add(self->canon, AS_KEY, add_key(self, known, shape->keys[i]));
}
