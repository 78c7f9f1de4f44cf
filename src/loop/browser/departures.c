/* The places where browsers leave the standard. Most are decided once for a whole run. */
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
        bool usual = !chooser || chooser->choose(chooser, &choice) == 0;
        if (usual == gyre_departure_is_usual(departure)) line->status.departures |= bit;
    }
    return line->status.departures & bit;
}

bool gyre_loop_may_depart(const gyre_loop *loop, gyre_departure departure) {
    const timeline *line = loop->line;
    const gyre_chooser *chooser = line->config.chooser;
    if (line->departures_asked & 1U << departure) return line->status.departures & 1U << departure;
    return gyre_departure_is_usual(departure) || (chooser && !chooser->indifferent);
}

bool gyre_departure_is_usual(gyre_departure departure) {
    switch (departure) {
    case GYRE_DEPARTURE_NESTED_LOOP:
    case GYRE_DEPARTURE_INTERVAL_KEEPS_BEAT:
    case GYRE_DEPARTURE_PORTS_ALTERNATE:
    case GYRE_DEPARTURE_IMPORTS_UNORDERED:
    case GYRE_DEPARTURE_IMPORTS_TOGETHER:
    case GYRE_DEPARTURE_INTERSECTIONS_UNORDERED:
    case GYRE_DEPARTURE_TRAVERSAL_STARTS_LATE:
    case GYRE_DEPARTURE_TRAVERSAL_IS_DROPPED: return false;
    default: return true;
    }
}

/* Chromium counts a repeat from when the interval was due, not from when it ran. So a timer that
 * was started while the interval was overdue comes after the repeat. */
bool gyre_repeat_keeps_beat(const gyre_task *repeat, const gyre_task *earlier) {
    timeline *line = repeat->queue->loop->line;
    gyre_chooser *chooser = line->config.chooser;
    bool started_together =
        earlier->flags & GYRE_TIMER_REPEATS && earlier->generation == repeat->generation;
    if (!chooser || chooser->indifferent || started_together) return false;
    gyre_time on_beat = line->now + repeat->queue->timers.timeout_ms * GYRE_MS;
    gyre_time lateness = gyre_time_lateness(line, earlier, earlier->due, on_beat);
    if (lateness >= chooser->late_bound) return false;
    uint64_t name = gyre_mix(task_name(line, repeat), task_name(line, earlier));
    gyre_option options[] = {{name, repeat}, {0, repeat, lateness, earlier}};
    gyre_choice choice = {GYRE_CHOICE_DEPARTURE, GYRE_DEPARTURE_INTERVAL_KEEPS_BEAT, 2, options};
    if (!chooser->choose(chooser, &choice)) return false;
    line->status.departures |= 1U << GYRE_DEPARTURE_INTERVAL_KEEPS_BEAT;
    line->status.lateness = GYRE_MAX(line->status.lateness, lateness);
    return true;
}

static gyre_task *waiting_message(gyre_loop *loop, uint64_t before) {
    gyre_task *oldest = NULL;
    GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active) {
        gyre_task *task = first_task(queue);
        if (queue->kind == QUEUE_TASKS && queue->source == GYRE_SOURCE_PORT &&
            task->order <= before && (!oldest || task->order < oldest->order))
            oldest = task;
    }
    return oldest;
}

void gyre_loop_pause(gyre_loop *loop) {
    uint64_t before = loop->line->next_order; /* Or a ping-pong would never end. */
    gyre_task *task;
    while ((task = waiting_message(loop, before)) &&
           gyre_loop_departs(loop, GYRE_DEPARTURE_NESTED_LOOP)) {
        look(loop->line, GYRE_FACET_HISTORY);
        observe_task(GYRE_EVENT_TASK_CANCELLED, task); /* It gets no turn of its own. */
        gyre_task_unqueue(loop->line, task);
        task->work.type->run(task->work.data);
        gyre_task_free(loop->line, task);
    }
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
        [GYRE_DEPARTURE_NESTED_LOOP] =
            "Firefox delivers port messages during a dialog or a synchronous request, with the "
            "script still on the stack",
        [GYRE_DEPARTURE_INTERVAL_KEEPS_BEAT] =
            "Chromium keeps a late interval on its beat, so its repeat can overtake an equal "
            "timeout that was started first",
        [GYRE_DEPARTURE_IMPORT_TAKES_TASK] =
            "Chromium and Firefox take a task to import() a module that is already there",
        [GYRE_DEPARTURE_SCRIPTS_BEFORE_SHEET_EVENT] =
            "Chromium may run the scripts that waited for a style sheet before the sheet's event",
        [GYRE_DEPARTURE_BLUR_ON_REMOVAL] =
            "Chromium fires blur at a focused element that is about to be removed",
        [GYRE_DEPARTURE_BROADCAST_LAGS] = "Chromium and Firefox send a broadcast through another "
                                          "process, so later tasks can overtake it",
        [GYRE_DEPARTURE_STORAGE_EVENT_LAGS] = "Chromium sends a storage event through another "
                                              "process, so later tasks can overtake it",
        [GYRE_DEPARTURE_PORTS_TAKE_TURNS] =
            "Chromium and Firefox queue a port's messages only once it is started and has "
            "delivered the one before, so those of other ports can overtake them",
        [GYRE_DEPARTURE_PORTS_ALTERNATE] =
            "Firefox lets the other ports have a turn after each message of a port",
        [GYRE_DEPARTURE_IMPORTS_UNORDERED] =
            "Chromium settles the calls of import() that wait for one module in any order",
        [GYRE_DEPARTURE_LOADING_OVERTAKES] =
            "Chromium fires DOMContentLoaded and load at once, ahead of the events that are queued",
        [GYRE_DEPARTURE_TRAVERSAL_STARTS_LATE] =
            "Firefox may go back from an entry that was added after the call of history.back()",
        [GYRE_DEPARTURE_TRAVERSAL_IS_DROPPED] =
            "Firefox may not go back at all if an entry is added after the call of history.back()",
        [GYRE_DEPARTURE_IMPORTS_TOGETHER] = "Firefox settles all the calls of import() that wait "
                                            "for one module before any microtask runs",
        [GYRE_DEPARTURE_STREAM_MICROTASKS] =
            "Chromium takes other numbers of microtasks than Firefox to start, cancel, pipe or "
            "iterate over a stream",
        [GYRE_DEPARTURE_INTERSECTIONS_UNORDERED] =
            "Chromium calls the intersection observers of one frame in any order",
        [GYRE_DEPARTURE_CAPTURE_IN_TURN] =
            "Chromium calls the listeners of a target that is no node in the order of their "
            "adding, whether they capture or not",
    };
    return reasons[departure];
}
