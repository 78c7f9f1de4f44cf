#include "base/base.h"

#include <gyre/loop.h>
#include <uv.h>

typedef struct {
    gyre_clock clock;
    uint64_t origin;
    uv_loop_t events;
    uv_timer_t alarm;
} real_clock;

static gyre_time now(gyre_clock *clock) {
    return (gyre_time)((uv_hrtime() - ((real_clock *)clock)->origin) / 1000);
}

static void wake(uv_timer_t *alarm) {
    uv_stop(alarm->loop);
}

static void wait_until(gyre_clock *clock, gyre_time time) {
    real_clock *self = (real_clock *)clock;
    gyre_time left = time - now(clock);
    if (left <= 0) return;
    uv_update_time(&self->events);
    uv_timer_start(&self->alarm, wake, (uint64_t)((left + GYRE_MS - 1) / GYRE_MS), 0);
    uv_run(&self->events, UV_RUN_DEFAULT);
}

gyre_status gyre_real_clock_new(gyre_clock **out) {
    real_clock *self = gyre_allocate(&gyre_malloc, sizeof *self);
    if (!self || uv_loop_init(&self->events)) {
        gyre_release(&gyre_malloc, self);
        return GYRE_NO_MEMORY;
    }
    uv_timer_init(&self->events, &self->alarm);
    self->clock = (gyre_clock){now, wait_until};
    self->origin = uv_hrtime();
    *out = &self->clock;
    return GYRE_OK;
}

void gyre_real_clock_free(gyre_clock *clock) {
    real_clock *self = (real_clock *)clock;
    if (!self) return;
    uv_close((uv_handle_t *)&self->alarm, NULL);
    uv_run(&self->events, UV_RUN_DEFAULT);
    uv_loop_close(&self->events);
    gyre_release(&gyre_malloc, self);
}
