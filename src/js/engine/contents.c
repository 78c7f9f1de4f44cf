/* The engine's runtimes in a fingerprint. Counts of references, the collector's lists, and the
 * tables of atoms and shapes all follow from what is reachable, and are left out. */
#include "js/engine/reading.h"

enum { MOST_RUNTIMES = UINT8_MAX };

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* Its block stays for as long as there are weak references to it. */
static bool is_gone(const engine_object *object) {
    return !object->shape;
}

/* So that the survey meets these strings as such. */
static void add_constants(gyre_contents *self, const engine_bytecode *code) {
    for (int i = 0; i < AT(const int, code, JSFunctionBytecode__cpool_count); i++)
        add_value(self, AT(const JSValue *const, code, JSFunctionBytecode__cpool)[i]);
}

static void add_block(gyre_canon_reader *reader, const void *block, unsigned kind) {
    gyre_contents *self = (gyre_contents *)reader;
    gyre_canon *canon = self->canon;
    const canon_note *note = &canon->notes[canon_unit(canon, block)];
    switch (kind) {
    case KIND(JS_OBJECT):
        if (is_gone(block))
            canon_add(canon, AS_DANGLING, 0);
        else
            gyre_contents_add_object(self, block, NULL);
        break;
    case KIND(ASYNC_FUNCTION): gyre_contents_add_coroutine(self, block); break;
    case KIND(VAR_REF): gyre_contents_add_variable(self, block); break;
    case KIND(SHAPE):
        gyre_contents_add_shape(self, &self->runtimes.items[note->detail],
                                (const engine_shape *)((const char *)block + note->tally));
        break;
    case KIND_ROPE:
        canon_add(canon, AS_BLOCK, kind);
        add_value(self, AT(const JSValue, block, JSStringRope__left));
        add_value(self, AT(const JSValue, block, JSStringRope__right));
        break;
    default:
        if (canon->is_survey && kind == KIND(FUNCTION_BYTECODE)) add_constants(self, block);
        canon_add(canon, AS_BLOCK, *(const uint64_t *)block >> 32);
        gyre_canon_add_unknown(canon, block, sizeof(engine_header));
    }
}

static void add_changed(gyre_canon_reader *reader, const void *block, unsigned kind) {
    gyre_contents *self = (gyre_contents *)reader;
    const engine_object *object = block;
    if (kind == KIND(JS_OBJECT) && is_gone(object)) return;
    canon_add_pointer(self->canon, block);
    if (kind == KIND(JS_OBJECT))
        gyre_contents_add_object(self, object, canon_former(self->canon, object));
    else
        add_block(reader, block, kind);
}

gyre_contents *gyre_contents_new(gyre_heap *arena, const gyre_snapshots *snapshots) {
    gyre_contents *self = gyre_allocate(memory, sizeof *self);
    self->reader = (gyre_canon_reader){add_block, add_changed, gyre_contents_add_tagged,
                                       gyre_contents_add_weak_entries};
    if (!(self->canon = gyre_canon_new(arena, snapshots, &self->reader))) {
        gyre_release(memory, self);
        return NULL;
    }
    gyre_contents_watch(self);
    return self;
}

void gyre_contents_free(gyre_contents *self) {
    if (!self) return;
    gyre_contents_watch(NULL);
    gyre_canon_free(self->canon);
    for (size_t i = 0; i < self->old_runtimes; i++) {
        gyre_release(memory, self->runtimes.items[i].was_free);
        GYRE_VECTOR_FREE(memory, &self->runtimes.items[i].free_atoms);
    }
    GYRE_VECTOR_FREE(memory, &self->runtimes);
    GYRE_VECTOR_FREE(memory, &self->new_atoms);
    GYRE_VECTOR_FREE(memory, &self->sorted);
    GYRE_VECTOR_FREE(memory, &self->weak_entries);
    gyre_map_free_with_values(memory, &self->live_slots);
    gyre_release(memory, self);
}

gyre_canon *gyre_contents_canon(const gyre_contents *self) {
    return self->canon;
}

bool gyre_contents_begin(gyre_contents *self) {
    self->runtimes.count = self->new_atoms.count = self->weak_entries.count = 0;
    return gyre_canon_begin(self->canon);
}

/* Atoms */

static bool is_vacant(const void *slot) {
    return (uintptr_t)slot & 1;
}

static void keep_atoms(gyre_canon *canon, known_runtime *known) {
    const engine_runtime *runtime = known->runtime;
    known->atom_slots = AT(const uint32_t, runtime, JSRuntime__atom_size);
    known->atom_count = AT(const uint32_t, runtime, JSRuntime__atom_count);
    known->was_free = gyre_allocate(memory, known->atom_slots);
    for (uint32_t atom = AT(const uint32_t, runtime, JSRuntime__atom_free_index); atom;
         atom = (uint32_t)((uintptr_t)runtime->atoms[atom] >> 1)) {
        known->was_free[atom] = true;
        GYRE_PUSH(memory, &known->free_atoms, atom);
    }
    for (uint32_t atom = 1; atom < known->atom_slots; atom++) {
        if (known->was_free[atom]) continue;
        runtime->atoms[atom]->ref_count++;
        gyre_canon_ignore(canon, runtime->atoms[atom], sizeof(engine_string));
    }
}

/* The engine takes free slots in order, so the new atoms are among the first of those. */
static void find_new_atoms(gyre_contents *self, const known_runtime *known) {
    const engine_runtime *runtime = known->runtime;
    uint32_t left = AT(const uint32_t, runtime, JSRuntime__atom_count) - known->atom_count;
    uint32_t slots = AT(const uint32_t, runtime, JSRuntime__atom_size);
    for (size_t i = 0, listed = known->free_atoms.count; left; i++) {
        JSAtom atom = i < listed ? known->free_atoms.items[i] : known->atom_slots + i - listed;
        if (atom == slots) break;
        if (is_vacant(runtime->atoms[atom])) continue;
        const engine_string *string = (const engine_string *)runtime->atoms[atom];
        self->canon->notes[canon_unit(self->canon, string)].tally = 0;
        GYRE_PUSH(memory, &self->new_atoms,
                  (new_atom){atom, (uint32_t)(known - self->runtimes.items), string});
        left--;
    }
}

void gyre_contents_tally_keys(gyre_contents *self, const known_runtime *known,
                              const engine_shape *shape) {
    for (int i = 0; self->new_atoms.count && i < shape->count; i++) {
        const engine_string *key = shape->keys[i].atom ? new_key(known, shape->keys[i].atom) : NULL;
        if (key) GYRE_PUSH(memory, &self->canon->tallies, canon_unit(self->canon, key));
    }
}

/* Anything may hold an atom, as a plain number. So its number is left out only if keys and strings,
 * which were read as text, account for every reference to it. */
static void add_new_atoms(gyre_contents *self) {
    gyre_canon *canon = self->canon;
    GYRE_EACH (const uint32_t, unit, &canon->tallies) canon->notes[*unit].tally++;
    GYRE_EACH (const new_atom, atom, &self->new_atoms) {
        const engine_string *string = atom->string;
        if (string->atom_type == ENGINE_JS_ATOM_TYPE_STRING &&
            canon->notes[canon_unit(canon, string)].tally == (uint32_t)string->references)
            continue;
        bool is_private =
            string->atom_type == ENGINE_JS_ATOM_TYPE_SYMBOL && string->hash + 1 == 1 << 30;
        canon_add(canon, AS_KEY, (uint64_t)atom->runtime << 32 | atom->number);
        canon_add(canon, AS_NUMBER, string->atom_type << 1 | is_private);
        gyre_contents_add_text(canon, 0, string);
    }
    canon->cost += self->new_atoms.count / 2;
}

/* The collector's list */

static void survey(gyre_canon *canon, engine_header *header, unsigned kind) {
    gyre_canon_ignore(canon, &header->references, sizeof header->references);
    gyre_canon_ignore(canon, &header->link, sizeof header->link);
    if (kind == KIND(JS_OBJECT) || kind == KIND(VAR_REF) || kind == KIND(ASYNC_FUNCTION))
        canon_own(canon, header, header);
    if (kind == KIND(JS_OBJECT))
        gyre_canon_ignore(canon, &((engine_object *)header)->weak_references, sizeof(uint32_t));
    engine_shape *shape = (engine_shape *)header;
    if (kind != KIND(SHAPE) || !shape->is_shared) return;
    header->references++; /* It is then copied, and never changed in place. */
    gyre_canon_ignore(canon, &shape->next_in_bucket, sizeof shape->next_in_bucket);
}

/* New things join the list at its end, until the collector runs. One that is missed is of no known
 * kind, and is read byte for byte. */
static void tell_kinds(gyre_contents *self, const known_runtime *known,
                       gyre_describe_object *describe) {
    gyre_canon *canon = self->canon;
    gyre_engine_link *list = collected_list(known->runtime);
    bool is_shuffled =
        AT(const size_t, known->runtime, JSRuntime__malloc_gc_threshold) != known->threshold;
    size_t count = 0;
    for (gyre_engine_link *at = list->previous; at != list; at = at->previous, count++) {
        engine_header *header = GYRE_CONTAINER(at, engine_header, link);
        if (canon_is_old(canon, header) && !canon->is_survey) {
            if (is_shuffled) continue;
            break;
        }
        unsigned kind = KIND_COLLECTED + BITS_AT(header, JSGCObjectHeader__gc_obj_type, 4);
        uint32_t unit =
            kind == KIND(SHAPE) ? canon_unit_around(canon, header) : canon_unit(canon, header);
        canon_note *note = canon_tell(canon, unit, kind);
        note->detail = (uint8_t)(known - self->runtimes.items);
        if (canon->is_survey) survey(canon, header, kind);
        if (kind == KIND(JS_OBJECT) && header->class_id >= ENGINE_JS_CLASS_INIT_COUNT)
            describe(JS_MKPTR(JS_TAG_OBJECT, header), canon);
        if (kind != KIND(SHAPE)) continue;
        note->tally = (uint32_t)((char *)header - canon_block(canon, unit));
        gyre_contents_tally_keys(self, known, (const engine_shape *)header);
    }
    canon->cost += count / 4;
}

static void leave_out_between(gyre_canon *canon, const void *runtime, size_t from, size_t to) {
    gyre_canon_leave_out(canon, (const char *)runtime + from, to - from);
}
#define LEAVE_OUT(first, next) \
    leave_out_between(canon, runtime, ENGINE_AT_JSRuntime__##first, ENGINE_AT_JSRuntime__##next)

bool gyre_contents_include_runtime(gyre_contents *self, JSRuntime *runtime,
                                   gyre_describe_object *describe) {
    gyre_canon *canon = self->canon;
    if (self->runtimes.count == MOST_RUNTIMES) return false;
    if (self->runtimes.count < self->old_runtimes)
        self->runtimes.count++;
    else
        GYRE_PUSH(memory, &self->runtimes, (known_runtime){(engine_runtime *)runtime});
    known_runtime *known = GYRE_LAST(&self->runtimes);
    if (canon->is_survey) {
        self->old_runtimes++;
        known->threshold = AT(const size_t, runtime, JSRuntime__malloc_gc_threshold);
        keep_atoms(canon, known);
    }
    find_new_atoms(self, known);
    tell_kinds(self, known, describe);
    gyre_canon_claim(canon, known->runtime->atom_hash);
    gyre_canon_claim(canon, known->runtime->atoms);
    gyre_canon_claim(canon, AT(void *, runtime, JSRuntime__shape_hash));
    LEAVE_OUT(malloc_state__malloc_count, malloc_state__malloc_limit);
    LEAVE_OUT(atom_hash_size, class_count);
    LEAVE_OUT(gc_obj_list, stack_size);
    LEAVE_OUT(shape_hash_bits, user_opaque);
    return true;
}

/* How many steps there are to the next poll decides only how long a turn takes. */
void gyre_contents_include_realm(gyre_contents *self, JSContext *ctx) {
    const int *steps = &((engine_context *)ctx)->interrupt_counter;
    gyre_canon_set_aside(self->canon, steps, sizeof *steps, GYRE_FACET_LATENESS);
}

size_t gyre_contents_finish(gyre_contents *self) {
    gyre_canon_settle(self->canon);
    add_new_atoms(self);
    return gyre_canon_finish(self->canon);
}
