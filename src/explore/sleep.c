#include "explore/sleep.h"

#include <gyre/loop.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* A message may be slow, so sending it first covers all that sending it later could give. */
static bool sleeps_through(const gyre_sleep_set *set, gyre_footprint a, gyre_footprint b) {
    if (set->is_bounded && (a.held_others_up || b.held_others_up)) return false;
    return a.loop != b.loop && !(b.sent_to & GYRE_LOOP_BIT(a.loop)) && !a.shared && !b.shared &&
           !(a.visible && b.visible);
}

bool gyre_sleep_has(const gyre_sleep_set *set, uint64_t name) {
    for (size_t i = set->start; i < set->log.count; i++)
        if (set->log.items[i].name == name) return true;
    return false;
}

void gyre_sleep_pass(gyre_sleep_set *set, gyre_footprint turn, const gyre_footprint *tried,
                     size_t count) {
    for (size_t i = 0; i < count; i++) GYRE_PUSH(memory, &set->log, tried[i]);
    size_t kept = set->start;
    for (size_t i = kept; i < set->log.count; i++)
        if (sleeps_through(set, set->log.items[i], turn))
            set->log.items[kept++] = set->log.items[i];
    set->log.count = kept;
}

gyre_sleep_mark gyre_sleep_keep(gyre_sleep_set *set) {
    gyre_sleep_mark mark = {set->start, set->log.count};
    gyre_sleep_rewind(set, mark);
    return mark;
}

void gyre_sleep_rewind(gyre_sleep_set *set, gyre_sleep_mark mark) {
    set->start = set->log.count = mark.end;
    for (size_t i = mark.start; i < mark.end; i++) {
        gyre_footprint sleeper = set->log.items[i];
        GYRE_PUSH(memory, &set->log, sleeper);
    }
}

void gyre_sleep_free(gyre_sleep_set *set) {
    GYRE_VECTOR_FREE(memory, &set->log);
}
