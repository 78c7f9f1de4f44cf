/* An ID that parses is written as one that means the same. */
#include "explore/schedule.h"
#include "fuzz.h"

static void try_text(const char *text, size_t length) {
    gyre_schedule first, second;
    if (gyre_schedule_parse(text, &first)) return;
    gyre_text id = {&gyre_malloc_or_exit};
    gyre_schedule_write(&id, &first);
    if (gyre_schedule_parse(id.bytes, &second)) abort();
    assert(first.count == second.count);
    for (size_t i = 0; i < first.count; i++)
        assert(first.swaps[i].swap == second.swaps[i].swap &&
               first.swaps[i].holds == second.swaps[i].holds &&
               first.bounds.late == second.bounds.late &&
               first.bounds.latency == second.bounds.latency);
    gyre_release(&gyre_malloc, (void *)first.swaps);
    gyre_release(&gyre_malloc, (void *)second.swaps);
    gyre_text_free(&id);
}
