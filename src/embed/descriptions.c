#include "embed/descriptions.h"

#include <stdlib.h>

void gyre_describe(gyre_description *description, const void *bytes, size_t size) {
    gyre_digest_add_bytes(&description->describer.print.core, bytes, size);
}

/* The program is told of no block of the loop's but by its work. */
static void pass_over(gyre_describer *self, const void *block) {}

static void add_words(gyre_describer *self, const void *words, size_t size) {
    gyre_digest_add_bytes(&self->print.core, words, size);
}

static void add_work(gyre_describer *self, const void *type, void *data) {
    gyre_description *description = (gyre_description *)self;
    const gyre_experiment *experiment = description->experiment;
    gyre_digest_add(&self->print.core, (uintptr_t)type);
    if (experiment->describe_work)
        experiment->describe_work(description, (gyre_work){type, data}, experiment->data);
    else
        gyre_digest_add(&self->print.core, (uintptr_t)data);
}

static int compare_items(const void *left, const void *right) {
    const gyre_described_item *a = left, *b = right;
    return (a->digest.a > b->digest.a) - (a->digest.a < b->digest.a);
}

static void add_set(gyre_describer *self, const void **items, size_t count,
                    gyre_describe_item *describe) {
    gyre_described_item *described = ((gyre_description *)self)->items.items;
    gyre_digest before = self->print.core;
    for (size_t i = 0; i < count; i++) {
        self->print.core = (gyre_digest){0};
        describe(self, items[i]);
        described[i] = (gyre_described_item){self->print.core, items[i]};
    }
    if (count > 1) qsort(described, count, sizeof *described, compare_items);
    self->print.core = before;
    for (size_t i = 0; i < count; i++) {
        gyre_digest_join(&self->print.core, described[i].digest);
        items[i] = described[i].item;
    }
}

void gyre_description_init(gyre_description *self, const gyre_experiment *experiment,
                           gyre_allocator *allocator) {
    *self = (gyre_description){
        {.claim = pass_over, pass_over, add_words, add_work, add_set}, experiment, {allocator}};
}

void gyre_description_free(gyre_description *self) {
    GYRE_VECTOR_FREE(self->loop.allocator, &self->items);
    GYRE_VECTOR_FREE(self->loop.allocator, &self->loop.tasks);
}

bool gyre_description_take(gyre_description *self, gyre_loop *loop, gyre_state *out) {
    if (!GYRE_RESERVE(self->loop.allocator, &self->items, gyre_loop_status_of(loop)->pending) ||
        !gyre_loop_claim_state(loop, &self->describer, &self->loop))
        return false;
    self->describer.print = (gyre_fingerprint){0};
    self->experiment->describe(self, self->experiment->data);
    gyre_digest_add_as(&self->describer.print.core, 1, 0);
    gyre_loop_add_state(loop, &self->describer, &self->loop);
    *out = (gyre_state){self->describer.print, self->loop.moment};
    return true;
}
