/* The clock of a machine on which nothing takes any time: it moves only as far as timers and frames
 * have waited. What it shows follows from the order of tasks, so a reading is no look at the time.
 */
#include "loop/internal.h"

/* A busy wait must end. */
enum { FREE_READINGS = 1000 };
#define COST_OF_FURTHER_READINGS ((gyre_time)50)

void gyre_loop_steady_clock(gyre_loop *loop) {
    timeline *line = loop->line;
    if (line->steady.is_on || !line->config.chooser) return;
    line->steady.is_on = true;
    line->steady.now = line->now;
}

void gyre_steady_see_start(timeline *line, gyre_task *task, gyre_source source,
                           int64_t timeout_ms) {
    if (!line->config.chooser) return;
    gyre_time wait = source == GYRE_SOURCE_RENDERING ? FRAME_PERIOD : timeout_ms * GYRE_MS;
    ((named_task *)task)->steady_due = line->steady.is_on && wait > 0 ? line->steady.now + wait : 0;
}

void gyre_steady_begin_turn(timeline *line, const gyre_task *task) {
    line->steady.readings = 0;
    line->steady.now = GYRE_MAX(line->steady.now, ((const named_task *)task)->steady_due);
}

gyre_time gyre_steady_read(timeline *line) {
    if (++line->steady.readings > FREE_READINGS) line->steady.now += COST_OF_FURTHER_READINGS;
    return line->steady.now;
}
