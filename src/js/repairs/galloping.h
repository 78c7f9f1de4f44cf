/* The galloping merge that Timsort and Powersort share. */
#ifndef GYRE_JS_REPAIRS_GALLOPING_H
#define GYRE_JS_REPAIRS_GALLOPING_H

#include "js/engine/engine.h"

enum { GYRE_FIRST_PATIENCE = 7 };

typedef struct {
    size_t size;
    gyre_engine_comparison *compare;
    void *context;
    char *spare;     /* Room for half of the items. */
    size_t patience; /* A run that wins this often in a row starts a gallop. */
} gyre_sorter;

static inline bool gyre_goes_before(const gyre_sorter *self, const char *later,
                                    const char *earlier) {
    return self->compare(later, earlier, self->context) < 0;
}

/* Merges two sorted runs that stand side by side at `items`. */
void gyre_merge_runs(gyre_sorter *self, char *items, size_t first_count, size_t second_count);

#endif
