/* Merging for a C program, which describes its own state. */
#ifndef GYRE_EMBED_DESCRIPTIONS_H
#define GYRE_EMBED_DESCRIPTIONS_H

#include "explore/merger.h"

#include <gyre/explore.h>

typedef struct {
    gyre_digest digest;
    const void *item;
} gyre_described_item;

struct gyre_description {
    gyre_describer describer;
    const gyre_experiment *experiment;
    gyre_loop_description loop;
    GYRE_VECTOR(gyre_described_item) items;
};

void gyre_description_init(gyre_description *description, const gyre_experiment *experiment,
                           gyre_allocator *allocator);
void gyre_description_free(gyre_description *description);
/* Between turns. False if the state cannot be described, or there is no memory for that. */
bool gyre_description_take(gyre_description *description, gyre_loop *loop, gyre_state *out);

#endif
