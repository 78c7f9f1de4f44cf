/* Delta debugging, for a schedule of any host: a list of unusual choices, each with a size. */
#ifndef GYRE_EXPLORE_DELTA_H
#define GYRE_EXPLORE_DELTA_H

#include "base/base.h"

/* Each function is about the best schedule so far. */
typedef struct {
    void *context;
    size_t (*count)(void *context);
    uint32_t (*size)(void *context, size_t index);
    /* Tries it without `count` choices, or if that is 0, with one smaller by `less`. True if the
     * outcome held, and this is now the best. */
    bool (*try_less)(void *context, size_t from, size_t count, uint32_t less);
} gyre_shrinkable;

void gyre_shrink_list(const gyre_shrinkable *list);

#endif
