#include "live/process/server.h"

#include "wire/channel.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { KEEPER, LISTENER, FIRST_CALLER };
enum { TICK_MS = 200 };

void gyre_live_go(int channel, gyre_then then, const gyre_live_schedule *schedule) {
    gyre_plan plan = {.then = then, .count = schedule ? (uint32_t)schedule->count : 0};
    if (schedule) memcpy(plan.delays, schedule->delays, sizeof plan.delays);
    gyre_say_to(channel, GYRE_SAY_GO, &plan, sizeof plan, -1);
}

void gyre_live_add_output(gyre_text *out, const gyre_live_folder *folder) {
    enum { MOST_LINES = 30 };
    gyre_text path = {memory}, text = {memory};
    gyre_text_format(&path, "%s/" GYRE_LIVE_OUTPUT_FILE, folder->path.bytes);
    gyre_live_add_file(&text, path.bytes);
    while (text.length && strchr(" \n", text.bytes[text.length - 1]))
        gyre_text_truncate(&text, text.length - 1);
    size_t from = text.length;
    for (int lines = 0; from && (text.bytes[from - 1] != '\n' || ++lines < MOST_LINES);) from--;
    gyre_text_add(out, gyre_text_string(&text) + from, text.length - from);
    gyre_text_free(&path);
    gyre_text_free(&text);
}

/* Takes the event. */
static void take_event(gyre_live_server *self, gyre_live_caller *caller, gyre_live_event event) {
    self->saw_runner |= gyre_live_event_is(&event, "runner") || gyre_live_event_is(&event, "start");
    if (gyre_live_event_is(&event, "problem")) {
        if (!self->error->length)
            gyre_text_format(self->error, "the `node` on the PATH cannot be controlled: %s",
                             event.fields[1]);
        self->must_end = true;
    }
    bool closes = gyre_live_event_is(&event, "close"),
         is_kept = caller->window.count || gyre_live_event_is(&event, "start");
    if (is_kept) GYRE_PUSH(memory, &caller->window, event);
    if (self->hear && !self->must_end) self->hear(self, caller, &event);
    if (!is_kept) gyre_live_event_free(&event);
    if (!closes) return;
    gyre_live_events_free(&caller->window);
    caller->stops = 0;
}

static void fail_running_tests(gyre_live_server *self, gyre_live_caller *caller, const char *kind,
                               const char *message) {
    for (size_t i = 0, count = caller->window.count; i < count; i++) {
        const gyre_live_event *start = &caller->window.items[i];
        if (gyre_live_event_is(start, "start") && !gyre_live_find_result(&caller->window, start))
            take_event(self, caller, gyre_live_event_failure(start, kind, message));
    }
}

static bool hear_from(gyre_live_server *self, gyre_live_caller *caller, gyre_text *bytes) {
    gyre_say what;
    if (!gyre_live_hear(caller->channel, &what, bytes)) {
        if (!self->must_end)
            fail_running_tests(self, caller, "crash", "Its process ended before the test did");
        return false;
    }
    if (what == GYRE_SAY_EVENT)
        take_event(self, caller, gyre_live_event_read(bytes->bytes, bytes->length));
    if (what == GYRE_SAY_ENDED) fail_running_tests(self, caller, "hang", GYRE_LIVE_HANG);
    if (what == GYRE_SAY_FREED && self->was_freed && caller->window.count)
        self->was_freed(self, caller, bytes->bytes);
    if (what != GYRE_SAY_STOPPED) return true;
    caller->stops++;
    if (!self->has_stopped || !caller->window.count || self->must_end)
        return gyre_live_go(caller->channel, GYRE_THEN_GO_ON, NULL), true;
    gyre_live_folder_pause(self->folder, true);
    self->has_stopped(self, caller);
    gyre_live_folder_pause(self->folder, false);
    return true;
}

int gyre_live_serve(gyre_live_server *self, const gyre_live_launch *launch) {
    GYRE_VECTOR(struct pollfd) watched = {0};
    GYRE_VECTOR(gyre_live_caller) callers = {0};
    gyre_text bytes = {memory};
    int ended = -1, status = 0;
    pid_t keeper = gyre_live_start_keeper(self->folder, launch, &ended);
    if (keeper < 0)
        return gyre_text_format(self->error, "the runner could not be started: %s",
                                strerror(errno)),
               127;
    GYRE_PUSH(memory, &watched, (struct pollfd){ended, POLLIN});
    GYRE_PUSH(memory, &watched, (struct pollfd){self->folder->listener, POLLIN});
    /* After the end, what its processes last said is still to be read. */
    for (bool is_over = false, is_killed = false;;) {
        int ready = poll(watched.items, watched.count, is_over ? 0 : TICK_MS);
        if (is_over && !ready) break;
        if (self->tick) self->tick(self);
        for (size_t i = callers.count; ready > 0 && i--;) {
            if (!watched.items[FIRST_CALLER + i].revents ||
                hear_from(self, &callers.items[i], &bytes))
                continue;
            close(callers.items[i].channel);
            gyre_live_events_free(&callers.items[i].window);
            callers.items[i] = callers.items[--callers.count];
            watched.items[FIRST_CALLER + i] = watched.items[--watched.count];
        }
        int channel = ready > 0 && watched.items[LISTENER].revents
                          ? accept4(self->folder->listener, NULL, NULL, SOCK_CLOEXEC)
                          : -1;
        if (channel >= 0) {
            GYRE_PUSH(memory, &callers, (gyre_live_caller){channel});
            GYRE_PUSH(memory, &watched, (struct pollfd){channel, POLLIN});
        }
        if (ready > 0 && watched.items[KEEPER].revents)
            is_over = true, watched.items[KEEPER].fd = -1;
        self->must_end |= self->deadline && gyre_wall_seconds() > self->deadline;
        if (self->must_end && !is_killed) is_killed = kill(keeper, SIGTERM) == 0;
    }
    while (waitpid(keeper, &status, 0) < 0 && errno == EINTR) continue;
    GYRE_EACH (gyre_live_caller, caller, &callers) {
        close(caller->channel);
        gyre_live_events_free(&caller->window);
    }
    close(ended);
    GYRE_VECTOR_FREE(memory, &callers);
    GYRE_VECTOR_FREE(memory, &watched);
    gyre_text_free(&bytes);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
