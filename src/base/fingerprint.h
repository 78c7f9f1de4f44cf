/* What stands for a state when states are compared: 128 bits for it, and as many for each facet. */
#ifndef GYRE_BASE_FINGERPRINT_H
#define GYRE_BASE_FINGERPRINT_H

#include "base/base.h"
#include "base/facets.h"

typedef struct {
    uint64_t a, b;
} gyre_digest;

/* Two lanes that share no step, so that both must collide. `kind` tells apart equal numbers. */
GYRE_INLINE void gyre_digest_add_as(gyre_digest *to, uint64_t kind, uint64_t number) {
    __uint128_t a = (__uint128_t)(to->a ^ number ^ 0x2d358dccaa6c78a5U) * 0x8bb84b93962eacc9U;
    __uint128_t b = (__uint128_t)(to->b + number + 0x4b33a62ed433d4a3U) * 0x9e3779b97f4a7c15U;
    kind *= 0xd6e8feb86659fd93U;
    to->a = ((uint64_t)a ^ (uint64_t)(a >> 64)) + kind;
    to->b = ((uint64_t)b ^ (uint64_t)(b >> 64)) ^ kind;
}

GYRE_INLINE void gyre_digest_add(gyre_digest *to, uint64_t number) {
    gyre_digest_add_as(to, 0, number);
}

GYRE_INLINE void gyre_digest_join(gyre_digest *to, gyre_digest more) {
    gyre_digest_add(to, more.a);
    gyre_digest_add(to, more.b);
}

void gyre_digest_add_bytes(gyre_digest *to, const void *bytes, size_t size);

typedef struct {
    gyre_digest core, facets[GYRE_FACET_COUNT];
} gyre_fingerprint;

/* Takes down a state, for the parts that know what in it matters but not where it is kept. */
typedef struct gyre_describer gyre_describer;
typedef void gyre_describe_item(gyre_describer *describer, const void *item);
struct gyre_describer {
    gyre_fingerprint print;
    /* The caller answers for all that is in this block. It comes before any other call. */
    void (*claim)(gyre_describer *self, const void *block);
    void (*add_claimed)(gyre_describer *self, const void *block); /* Which one it is, if any. */
    /* Any of the words may be a pointer. */
    void (*add_words)(gyre_describer *self, const void *words, size_t size);
    void (*add_work)(gyre_describer *self, const void *type, void *data);
    /* Adds items whose order is no part of the state, and leaves them in an order that depends on
     * the state alone, as far as it can tell them apart. It comes after all other calls. */
    void (*add_set)(gyre_describer *self, const void **items, size_t count,
                    gyre_describe_item *describe);
};

#endif
