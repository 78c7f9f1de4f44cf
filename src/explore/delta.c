#include "explore/delta.h"

static bool leave_out(const gyre_shrinkable *list) {
    bool has_shrunk = false;
    for (size_t count = (list->count(list->context) + 1) / 2; count; count /= 2)
        for (size_t from = 0; from + count <= list->count(list->context);)
            if (list->try_less(list->context, from, count, 0))
                has_shrunk = true;
            else
                from += count;
    return has_shrunk;
}

/* The least is often nothing at all, so that is tried before halving. */
static bool make_smaller(const gyre_shrinkable *list, size_t index) {
    bool has_shrunk = false;
    uint32_t too_small = 0; /* All sizes below this are taken to be. */
    for (uint32_t size, wanted = 0; index < list->count(list->context) &&
                                    (size = list->size(list->context, index)) > too_small;) {
        if (too_small) wanted = too_small + (size - too_small) / 2;
        if (list->try_less(list->context, index, 0, size - wanted))
            has_shrunk = true;
        else
            too_small = wanted + 1;
    }
    return has_shrunk;
}

void gyre_shrink_list(const gyre_shrinkable *list) {
    for (bool has_shrunk = true; has_shrunk;) {
        has_shrunk = leave_out(list);
        for (size_t i = 0; i < list->count(list->context); i++) has_shrunk |= make_smaller(list, i);
        /* One choice cannot make room for another to shrink. */
        has_shrunk &= list->count(list->context) > 1;
    }
}
