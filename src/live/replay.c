#include "live/replay.h"

#include "live/branches.h"

#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

typedef struct {
    gyre_live_server server;
    gyre_live_replay *replay;
    int channel; /* Of the process that has reached the test. */
    bool is_in_test;
} replayer;

static bool is_of_file(const replayer *self, const gyre_live_event *event) {
    return strcmp(event->fields[GYRE_LIVE_FILE], self->replay->launch.replayed_file) == 0;
}

static bool is_scheduled(const gyre_live_launch *launch, const gyre_live_event *start) {
    return launch->schedule->test
               ? strtoul(start->fields[GYRE_LIVE_ID], NULL, 16) == launch->schedule->test
               : strcmp(start->fields[GYRE_LIVE_NAME], launch->test) == 0;
}

static void hear(gyre_live_server *server, gyre_live_caller *caller, const gyre_live_event *event) {
    replayer *self = (replayer *)server;
    gyre_live_replay *replay = self->replay;
    if (!replay->was_reached && gyre_live_event_is(event, "start") && is_of_file(self, event) &&
        is_scheduled(&replay->launch, event)) {
        replay->was_reached = self->is_in_test = true;
        self->channel = caller->channel;
    }
    if (replay->result.bytes) return;
    if (replay->was_reached && caller->channel == self->channel) {
        GYRE_PUSH(memory, &replay->events, gyre_live_event_copy(event));
        self->is_in_test &= !gyre_live_event_is(event, "close");
    }
    if (!gyre_live_event_is(event, "result") || !is_of_file(self, event) ||
        strcmp(event->fields[GYRE_LIVE_NAME], replay->launch.test) != 0)
        return;
    replay->result = gyre_live_event_copy(event);
    /* One who is listening gets the runner's own report too, if that can ever come. */
    server->must_end =
        !replay->launch.is_heard || strcmp(event->fields[GYRE_LIVE_KIND], "hang") == 0;
}

static void run_contrast(replayer *self, gyre_live_caller *caller, gyre_then *then) {
    gyre_live_replay *replay = self->replay;
    gyre_live_branches branches = {self->server.folder, caller->channel, 1};
    gyre_live_run_usual(&branches, replay->contrast);
    gyre_then after = gyre_live_then_after(branches.usual.end.ending, caller->stops);
    if (after == GYRE_THEN_STOP_AGAIN || after == GYRE_THEN_STOP_AFTER_RUNNER) *then = after;
    if ((replay->had_contrast = after == GYRE_THEN_GO_ON)) {
        GYRE_EACH (const gyre_live_event, event, &replay->events)
            GYRE_PUSH(memory, &replay->contrast_events, gyre_live_event_copy(event));
        GYRE_EACH (const gyre_live_event, event, &branches.usual.events)
            GYRE_PUSH(memory, &replay->contrast_events, gyre_live_event_copy(event));
    }
    gyre_live_account_free(&branches.usual);
}

static void has_stopped(gyre_live_server *server, gyre_live_caller *caller) {
    replayer *self = (replayer *)server;
    bool is_wanted = self->is_in_test && caller->channel == self->channel;
    gyre_then then = self->replay->was_reached && !self->replay->result.bytes ? GYRE_THEN_REPLAY
                                                                              : GYRE_THEN_GO_ON;
    if (is_wanted && self->replay->search) {
        gyre_live_coverage coverage =
            gyre_live_search(self->replay->search, server->folder, caller);
        server->must_end = coverage.then == GYRE_THEN_GO_ON;
        return gyre_live_account_free(&coverage.usual);
    }
    if (is_wanted && self->replay->contrast) run_contrast(self, caller, &then);
    gyre_live_go(caller->channel, then, is_wanted ? self->replay->launch.schedule : NULL);
}

static void tick(gyre_live_server *server) {
    server->must_end |= gyre_search_interrupted;
}

void gyre_live_run_replay(gyre_live_replay *replay, gyre_live_folder *folder, gyre_text *error) {
    replayer self = {{folder, hear, NULL, has_stopped, tick,
                      replay->seconds ? gyre_wall_seconds() + replay->seconds : 0, .error = error},
                     replay};
    replay->status = gyre_live_serve(&self.server, &replay->launch);
}

void gyre_live_replay_free(gyre_live_replay *replay) {
    gyre_live_events_free(&replay->events);
    gyre_live_events_free(&replay->contrast_events);
    gyre_live_event_free(&replay->result);
}
