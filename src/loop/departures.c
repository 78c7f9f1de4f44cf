/* The places where browsers leave the standard. Each is decided once for a whole run. */
#include "loop/internal.h"

bool gyre_loop_departs(gyre_loop *loop, gyre_departure departure) {
    timeline *line = loop->line;
    unsigned bit = 1U << departure;
    if (!(line->departures_asked & bit)) {
        line->departures_asked |= bit;
        gyre_chooser *chooser = line->config.chooser;
        uint64_t name = gyre_mix(gyre_mix(0, GYRE_CHOICE_DEPARTURE), departure);
        gyre_option options[] = {{name, line->running}, {0, line->running}};
        gyre_choice choice = {GYRE_CHOICE_DEPARTURE, departure, GYRE_COUNT(options), options};
        if (!chooser || chooser->choose(chooser, &choice) == 0) line->status.departures |= bit;
    }
    return line->status.departures & bit;
}

const char *gyre_departure_reason(gyre_departure departure) {
    static const char *const reasons[GYRE_DEPARTURE_COUNT] = {
        [GYRE_DEPARTURE_ERROR_BEFORE_MICROTASKS] =
            "Chromium and Firefox report a callback's exception before its microtasks run",
        [GYRE_DEPARTURE_REPEAT_OVERTAKES] =
            "Chromium and Firefox let an interval's repeat overtake an equal timeout that its "
            "callback started",
        [GYRE_DEPARTURE_NESTING_SURVIVES] =
            "Chromium and Firefox keep a timer's nesting level in its microtasks",
        [GYRE_DEPARTURE_CLOSE_DROPS_MESSAGES] =
            "Chromium drops the messages that are waiting at a port when it is closed",
        [GYRE_DEPARTURE_NO_CLOSE_EVENT] = "Chromium fires no close event at a port",
    };
    return reasons[departure];
}
