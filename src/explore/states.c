/* Entries are written round a ring, and an index of buckets points at them. Nothing is locked: an
 * entry holds its key mixed with its content, so one that is half written matches no key. */
#include "explore/states.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { BUCKET = 8, SLOTS_PER_ENTRY = 2, FACET_SETS = 1 << GYRE_FACET_COUNT };
/* A slot holds an entry's number, from 1, under some bits of its key. */
enum { NUMBER_BITS = 24, NUMBER_MASK = (1 << NUMBER_BITS) - 1 };

/* The first entries have a small index of their own. Each would touch a new page of the large one.
 */
enum { EARLY_ENTRIES = 4096, EARLY_BUCKETS = 4 * EARLY_ENTRIES / BUCKET };

enum { CONTENT_WORDS = sizeof(gyre_futures) / sizeof(uint64_t) };
typedef struct {
    _Atomic uint64_t seal[2], content[CONTENT_WORDS];
} entry;

struct gyre_states {
    size_t size, capacity, buckets;
    _Atomic uint32_t *slots;
    entry *entries;
    atomic_size_t written, facet_set_count;
    atomic_bool has_facets[FACET_SETS];
    _Atomic uint16_t facet_sets[FACET_SETS]; /* Each plus 1. */
    _Atomic uint32_t early_slots[EARLY_BUCKETS * BUCKET];
};

gyre_states *gyre_states_new(size_t most_bytes) {
    struct rlimit cap; /* Under one, the program's own heap needs the room more. */
    if (!getrlimit(RLIMIT_AS, &cap)) most_bytes = GYRE_MIN(most_bytes, cap.rlim_cur / 32);
    size_t each = sizeof(entry) + SLOTS_PER_ENTRY * sizeof(uint32_t), capacity = BUCKET;
    while (2 * capacity * each <= most_bytes && 2 * capacity < NUMBER_MASK) capacity *= 2;
    size_t head = (sizeof(gyre_states) / 64 + 1) * 64, size = head + capacity * each;
    gyre_states *self =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (self == MAP_FAILED) return NULL;
    self->size = size;
    self->capacity = capacity;
    self->buckets = capacity * SLOTS_PER_ENTRY / BUCKET;
    self->slots = (_Atomic uint32_t *)((char *)self + head);
    self->entries = (entry *)(self->slots + capacity * SLOTS_PER_ENTRY);
    return self;
}

void gyre_states_free(gyre_states *self) {
    if (self) munmap(self, self->size);
}

gyre_digest gyre_state_key(const gyre_fingerprint *print, unsigned facets) {
    gyre_digest key = print->core;
    gyre_digest_add(&key, facets);
    for (gyre_facet facet = 0; facet < GYRE_FACET_COUNT; facet++)
        if (facets & 1U << facet) gyre_digest_join(&key, print->facets[facet]);
    return key;
}

static _Atomic uint32_t *bucket_for(const gyre_states *self, gyre_digest key, bool is_early) {
    return is_early ? (_Atomic uint32_t *)self->early_slots + key.a % EARLY_BUCKETS * BUCKET
                    : self->slots + (key.a & (self->buckets - 1)) * BUCKET;
}

static uint32_t hint_of(gyre_digest key) {
    return (uint32_t)key.b & ~(uint32_t)NUMBER_MASK;
}

static gyre_digest seal_of(gyre_digest key, const uint64_t *content) {
    for (size_t i = 0; i < CONTENT_WORDS; i++) gyre_digest_add(&key, content[i]);
    return key;
}

#define LOAD(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define STORE(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)

void gyre_states_add(gyre_states *self, const gyre_fingerprint *print, unsigned facets,
                     const gyre_futures *futures) {
    if (!LOAD(self->has_facets[facets]) && !atomic_exchange(&self->has_facets[facets], true))
        self->facet_sets[self->facet_set_count++] = (uint16_t)(facets + 1);
    uint64_t content[CONTENT_WORDS];
    memcpy(content, futures, sizeof content);
    gyre_digest key = gyre_state_key(print, facets), seal = seal_of(key, content);
    size_t written = self->written++, number = written & (self->capacity - 1);
    entry *own = &self->entries[number];
    for (size_t i = 0; i < CONTENT_WORDS; i++) STORE(own->content[i], content[i]);
    STORE(own->seal[0], seal.a);
    STORE(own->seal[1], seal.b);

    _Atomic uint32_t *bucket = bucket_for(self, key, written < EARLY_ENTRIES), *oldest = bucket;
    for (size_t i = 0, greatest_age = 0; i < BUCKET; i++) {
        size_t taken = LOAD(bucket[i]) & NUMBER_MASK;
        size_t age = taken ? (number - taken) & (self->capacity - 1) : SIZE_MAX;
        if (age > greatest_age) oldest = &bucket[i];
        greatest_age = GYRE_MAX(age, greatest_age);
    }
    *oldest = hint_of(key) | (uint32_t)(number + 1);
}

static bool find_in(const gyre_states *self, bool is_early, gyre_digest key, gyre_futures *out) {
    _Atomic uint32_t *bucket = bucket_for(self, key, is_early);
    for (uint32_t i = 0, slot; i < BUCKET && (slot = bucket[i]); i++) {
        if ((slot & ~(uint32_t)NUMBER_MASK) != hint_of(key)) continue;
        entry *found = &self->entries[(slot & NUMBER_MASK) - 1];
        uint64_t content[CONTENT_WORDS];
        for (size_t j = 0; j < CONTENT_WORDS; j++) content[j] = LOAD(found->content[j]);
        gyre_digest seal = seal_of(key, content);
        if (seal.a != LOAD(found->seal[0]) || seal.b != LOAD(found->seal[1])) continue;
        memcpy(out, content, sizeof content);
        return true;
    }
    return false;
}

bool gyre_states_find(const gyre_states *self, const gyre_fingerprint *print, unsigned facets,
                      gyre_futures *out) {
    gyre_digest key = gyre_state_key(print, facets);
    return (LOAD(self->written) > EARLY_ENTRIES && find_in(self, false, key, out)) ||
           find_in(self, true, key, out);
}

bool gyre_states_next_facets(const gyre_states *self, size_t *at, unsigned *facets) {
    unsigned listed = *at < FACET_SETS ? self->facet_sets[*at] : 0;
    if (!listed) return false;
    ++*at;
    *facets = listed - 1;
    return true;
}
