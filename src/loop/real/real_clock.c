#include "loop/internal.h"

#include <limits.h>
#include <uv.h>

typedef struct {
    gyre_clock clock;
    uint64_t origin;
} real_clock;

static gyre_time now(gyre_clock *clock) {
    return (gyre_time)((uv_hrtime() - ((real_clock *)clock)->origin) / 1000);
}

/* In whole milliseconds, so that timers that are close together share a wake-up. */
static void wait_until(gyre_clock *clock, gyre_time time) {
    gyre_time left_ms = (time - now(clock) + GYRE_MS - 1) / GYRE_MS;
    if (left_ms > 0) uv_sleep((unsigned)GYRE_MIN(left_ms, INT_MAX));
}

gyre_status gyre_real_clock_new(gyre_clock **out) {
    real_clock *self = gyre_allocate(&gyre_malloc, sizeof *self);
    if (!self) return GYRE_NO_MEMORY;
    *self = (real_clock){{now, wait_until}, uv_hrtime()};
    *out = &self->clock;
    return GYRE_OK;
}

bool gyre_is_real_clock(const gyre_clock *clock) {
    return clock && clock->now == now;
}

void gyre_real_clock_free(gyre_clock *clock) {
    gyre_release(&gyre_malloc, clock);
}
