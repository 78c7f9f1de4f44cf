/* Strings, variables and paused functions in a fingerprint. */
#include "js/engine/reading.h"

/* A longer string of the base is known by its place. */
enum { LONGEST_TEXT_READ_AGAIN = 128 };

static size_t size_of_text(const engine_string *string) {
    return (size_t)string->length << string->is_wide;
}

void gyre_contents_add_text(gyre_canon *canon, uint64_t at, const engine_string *string) {
    if (!string->is_wide && string->length < sizeof(uint64_t)) {
        uint64_t word = 1;
        for (uint32_t i = 0; i < string->length; i++) word = word << 8 | (uint8_t)string->text[i];
        canon_add(canon, at | AS_SHORT_TEXT, word);
        return;
    }
    canon_add(canon, at | AS_TEXT, string->is_wide);
    gyre_digest_add_bytes(&canon->describer.print.core, string->text, size_of_text(string));
    canon->cost += size_of_text(string) / 128;
}

static void add_string(gyre_canon *canon, uint64_t at, const engine_string *string) {
    if (string->length > LONGEST_TEXT_READ_AGAIN &&
        canon->notes[canon_unit(canon, string)].flags & CANON_FIXED)
        canon_add_pointer_at(canon, at, string);
    else
        gyre_contents_add_text(canon, at, string);
}

/* The rest of its header changes when it is first used as a key. */
static void survey_string(gyre_canon *canon, const engine_string *string) {
    canon_tell(canon, canon_unit(canon, string), CANON_BYTES);
    gyre_canon_ignore(canon, (const uint64_t *)string + 1, sizeof(uint64_t));
}

void gyre_contents_add_pointed(gyre_contents *self, uint64_t at, JSValueConst value) {
    gyre_canon *canon = self->canon;
    const void *block = JS_VALUE_GET_PTR(value);
    const engine_string *string = block;
    int tag = JS_VALUE_GET_TAG(value);
    if (tag != JS_TAG_STRING) canon_add(canon, at | (uint64_t)(AS_VALUE + tag), 0);
    if (canon->is_survey) gyre_canon_ignore(canon, block, sizeof(JSRefCountHeader));
    switch (tag) {
    case JS_TAG_STRING:
        if (canon->is_survey) survey_string(canon, string);
        if (string->atom_type && self->new_atoms.count)
            GYRE_PUSH(&gyre_malloc_or_exit, &canon->tallies, canon_unit(canon, string));
        add_string(canon, at, string);
        break;
    case JS_TAG_SYMBOL: /* It is an atom. One from the registry is known by its text. */
        if (string->atom_type == ENGINE_JS_ATOM_TYPE_SYMBOL)
            canon_add(canon, AS_KEY, string->next_or_number);
        else
            gyre_contents_add_text(canon, 0, string);
        break;
    case JS_TAG_BIG_INT:
        gyre_digest_add_bytes(&canon->describer.print.core,
                              (const char *)block + ENGINE_AT_JSBigInt__tab,
                              AT(const uint32_t, block, JSBigInt__len) * sizeof(uint64_t));
        break;
    case JS_TAG_STRING_ROPE:
        canon_tell(canon, canon_unit(canon, block), KIND_ROPE);
        canon_add_pointer(canon, block);
        break;
    default: canon_add_pointer(canon, block);
    }
}

/* What looks like a JSValue may be something else, or long dead, so nothing is learnt from it. */
bool gyre_contents_add_tagged(gyre_canon_reader *reader, uint64_t pointer, uint64_t next) {
    gyre_canon *canon = ((gyre_contents *)reader)->canon;
    bool is_number = next == JS_TAG_FLOAT64 || next == JS_TAG_SHORT_BIG_INT;
    if (!is_number && next != (uint64_t)JS_TAG_STRING) return false;
    const engine_string *string = (const engine_string *)pointer;
    uint32_t unit = canon_unit_around(canon, string);
    if (!unit || canon_block(canon, unit) != (const char *)string || canon_is_free(canon, unit) ||
        canon_note_for_now(canon, unit)->kind > CANON_BYTES) {
        /* A number that happens to be an address counts as both. */
        if (is_number)
            canon_add(canon, AS_NUMBER, canon->notes[unit].flags & CANON_FIXED ? 0 : pointer);
        return false;
    }
    if (is_number) return false; /* Rather a text or a list, and its length. */
    if (sizeof *string + size_of_text(string) > gyre_block_size(string)) return false;
    add_string(canon, 0, string);
    return true;
}

void gyre_contents_add_variable(gyre_contents *self, const engine_variable *variable) {
    canon_add(self->canon, AS_BLOCK, *(const uint64_t *)variable >> 32);
    if (variable->place == &variable->value)
        add_value(self, variable->value);
    else
        gyre_canon_add_word(self->canon, (uintptr_t)variable->place); /* In a paused function. */
}

static uint64_t live_slots(gyre_contents *self, const engine_bytecode *code, const uint8_t *next) {
    if (!canon_is_old(self->canon, code)) return gyre_contents_live_slots(code, next);
    uint64_t *known = gyre_map_get(&self->live_slots, (uintptr_t)next);
    if (known) return *known;
    known = gyre_allocate(&gyre_malloc_or_exit, sizeof *known);
    gyre_map_set(&gyre_malloc_or_exit, &self->live_slots, (uintptr_t)next, known);
    return *known = gyre_contents_live_slots(code, next);
}

/* What lies above the top of its stack is dead. So are the arguments that it has no names for, as
 * soon as it has started: that is when `arguments` and a rest parameter are made. */
void gyre_contents_add_coroutine(gyre_contents *self, const gyre_engine_coroutine *coroutine) {
    gyre_canon *canon = self->canon;
    const gyre_engine_frame *frame = &coroutine->frame;
    canon_add(canon, AS_BLOCK, (uint64_t)KIND(ASYNC_FUNCTION) << 32 | coroutine->finished);
    add_value(self, coroutine->resolvers[0]);
    add_value(self, coroutine->resolvers[1]);
    if (coroutine->finished) return;
    const engine_bytecode *code = insides(frame->function)->bytecode;
    int arguments = frame->pc == code->code ? frame->argument_count : code->argument_count;
    add_value(self, coroutine->self);
    add_value(self, frame->function);
    canon_add(canon, AS_NUMBER, (uint64_t)(frame->pc - code->code) << 32 | (uint32_t)frame->mode);
    canon_add(canon, AS_NUMBER,
              (uint64_t)(frame->stack_top - frame->variables) << 32 |
                  (uint32_t)coroutine->argument_count);
    uint64_t live = live_slots(self, code, frame->pc);
    for (int i = 0; i < arguments; i++)
        if (i >= 64 || live >> i & 1) add_value(self, frame->arguments[i]);
    for (int i = 0; i < frame->stack_top - frame->variables; i++) {
        int slot = code->argument_count + i;
        if (i >= code->variable_count || slot >= 64 || live >> slot & 1)
            add_value(self, frame->variables[i]);
    }
    for (int i = 0; i < code->captured_count; i++)
        canon_add_pointer(canon, ((void *const *)frame->captured)[i]);
}
