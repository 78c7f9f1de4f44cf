#include "live/race.h"

#include "base/map.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { MOST_BYSTANDERS = 3 };

static const gyre_live_work kinds[] = {
    {"Timeout", "timer set", "timer", "timers", "timer set"},
    {"Immediate", "immediate queued", "immediate", "check", "immediate queued"},
    {"MOCK", "answer of the mock called", "mocked answers", "poll", "mocked answer"},
    {"FSEVENT", "change of a file watched", "thread pool", "poll", "file change"},
    {"FS", "file request made", "thread pool", "poll", "file request made"},
    {"FILEHANDLE", "file request made", "thread pool", "poll", "file request made"},
    {"DIRHANDLE", "file request made", "thread pool", "poll", "file request made"},
    {"GETADDRINFO", "look-up of a name started", "thread pool", "poll", "look-up"},
    {"ZLIB", "compression job started", "thread pool", "poll", "compression"},
    {"TCPSERVER", "connection to the server started", "networking", "poll", "connection accepted"},
    {"PIPESERVER", "connection to the server started", "networking", "poll", "connection accepted"},
    {"TCPCONNECT", "connection made", "networking", "poll", "connection made"},
    {"PIPECONNECT", "connection made", "networking", "poll", "connection made"},
    {"HTTPINCOMING", "request to the server started", "networking", "poll", "request received"},
    {"HTTPCLIENT", "response to the request made", "networking", "poll", "response received"},
    {"TCP", "event of the socket opened", "networking", "poll", "socket event"},
    {"TLS", "event of the socket opened", "networking", "poll", "socket event"},
    {"UDP", "datagram for the socket opened", "networking", "poll", "datagram"},
    {"PIPE", "read from the pipe opened", "networking", "poll", "pipe read"},
    {"WRITE", "end of the write made", "networking", "pending", "write finished"},
    {"SHUTDOWN", "end of the stream closed", "networking", "pending", "stream ended"},
    {"PROCESS", "exit of the child started", "child processes", "poll", "child ended"},
    {"WORKER", "exit of the worker started", "port message", "poll", "worker ended"},
    {"MESSAGEPORT", "message to the port opened", "port message", "poll", "port message posted"},
    {"PROMISE", "promise made", "microtask", "microtasks", "promise reaction"},
    {"Microtask", "microtask queued", "microtask", "microtasks", "microtask queued"},
    {"TickObject", "tick queued", "tick", "ticks", "tick queued"},
};

const gyre_live_work *gyre_live_work_of(const gyre_live_event *made) {
    static const gyre_live_work job = {"", "thread-pool job started", "thread pool", "poll",
                                       "job finished"},
                                other = {"", "callback of the work started", "networking", "poll",
                                         "callback"};
    const char *type = made->fields[GYRE_MADE_TYPE];
    for (const gyre_live_work *each = kinds; each < kinds + GYRE_COUNT(kinds); each++)
        if (strncmp(type, each->prefix, strlen(each->prefix)) == 0) return each;
    return strstr(type, "REQUEST") ? &job : &other;
}

bool gyre_live_is_microtask(const gyre_live_work *work) {
    return strcmp(work->phase, "microtasks") == 0 || strcmp(work->phase, "ticks") == 0;
}

const char *gyre_live_short_path(const char *path) {
    static char here[PATH_MAX];
    if (!here[0] && !getcwd(here, sizeof here)) return path;
    size_t length = strlen(here);
    return strncmp(path, here, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

/* A callback that a line of the user's led to. */
typedef struct {
    const gyre_live_event *made;
    uint64_t name; /* The same in both runs. */
    bool is_late;
} task;
typedef GYRE_VECTOR(task) tasks;

static uint64_t hash_field(uint64_t hash, const gyre_live_event *event, size_t field) {
    return gyre_hash(hash, event->fields[field], strlen(event->fields[field]));
}

static uint64_t place_of(const gyre_live_event *made) {
    return hash_field(hash_field(hash_field(0, made, GYRE_MADE_FILE), made, GYRE_MADE_LINE), made,
                      GYRE_MADE_CALLER);
}

static uint64_t count_in(gyre_map *counts, uint64_t key) {
    uintptr_t count = (uintptr_t)gyre_map_get(counts, key) + 1;
    gyre_map_set(memory, counts, key, (void *)count);
    return gyre_mix(key, count);
}

static tasks list_tasks(const gyre_live_events *events) {
    tasks found = {0};
    gyre_map counts = {0}, made = {0}, names = {0};
    GYRE_EACH (gyre_live_event, event, events) {
        uint64_t id = hash_field(0, event, GYRE_MADE_ID);
        if (gyre_live_event_is(event, "made") && *event->fields[GYRE_MADE_FILE] &&
            !gyre_live_is_microtask(gyre_live_work_of(event))) {
            gyre_map_set(memory, &made, id, event);
            gyre_map_set(
                memory, &names, id,
                (void *)(count_in(&counts, hash_field(place_of(event), event, GYRE_MADE_TYPE)) |
                         1));
        } else if (gyre_live_event_is(event, "run") && gyre_map_get(&made, id)) {
            GYRE_PUSH(memory, &found,
                      (task){gyre_map_get(&made, id),
                             count_in(&counts, (uintptr_t)gyre_map_get(&names, id)),
                             *event->fields[GYRE_RUN_LATE] != '0'});
        }
    }
    gyre_map_free(memory, &counts);
    gyre_map_free(memory, &made);
    gyre_map_free(memory, &names);
    return found;
}

static void add_place(gyre_text *out, const gyre_live_event *made) {
    gyre_text_format(out, "%s:%s", gyre_live_short_path(made->fields[GYRE_MADE_FILE]),
                     made->fields[GYRE_MADE_LINE]);
}

static void add_caller(gyre_text *out, const gyre_live_event *made) {
    if (*made->fields[GYRE_MADE_CALLER])
        gyre_text_format(out, " (from %s)", gyre_live_short_path(made->fields[GYRE_MADE_CALLER]));
}

static bool is_own(const gyre_live_event *made) {
    return *made->fields[GYRE_MADE_IS_OWN] == '1';
}

static void add_name(gyre_text *out, const gyre_live_event *made, const gyre_live_replay *replay) {
    const char *owner = made->fields[GYRE_MADE_TEST];
    gyre_text_format(out, "the %s %s ", gyre_live_work_of(made)->noun,
                     is_own(made) ? "at" : "by a library after");
    add_place(out, made);
    add_caller(out, made);
    if (*owner && strcmp(owner, replay->launch.test) != 0 &&
        strcmp(owner, replay->events.items->fields[GYRE_LIVE_NAME]) != 0)
        gyre_text_format(out, " (in \"%s\")", owner);
}

static void add_condition(gyre_text *out, const gyre_live_schedule *schedule) {
    static const char *const phrases[GYRE_OP_KINDS] = {
        "an event of a socket or a child is %s late",
        "a job of the thread pool is reported %s late",
        "a job of the thread pool starts %s late",
        "a worker's message is %s late",
        "a mocked answer is %s late",
        "a read gets only a part of what was sent%.0s",
        "the loop is held up for %s between callbacks",
        "a callback takes %s longer",
        "a timer seems %s early by the date, which ticks at another moment than its clock"};
    for (size_t i = 0; i < schedule->count; i++) {
        char duration[32];
        snprintf(duration, sizeof duration, "%lld ms",
                 (long long)((schedule->delays[i].amount + GYRE_MS - 1) / GYRE_MS));
        if (i) gyre_text_add_string(out, ", and ");
        gyre_text_format(out, phrases[schedule->delays[i].op.kind], duration);
    }
}

static void start_sentence(gyre_text *out, size_t at) {
    if (out->length > at) out->bytes[at] = (char)toupper((unsigned char)out->bytes[at]);
    gyre_text_add_string(out, ".\n");
}

/* The lines that ran while it waited, those outside the test's own file first. */
static void add_bystanders(gyre_text *out, const gyre_live_race *race, const task *from,
                           const task *to, const gyre_live_replay *replay) {
    uint64_t named[MOST_BYSTANDERS + 2] = {place_of(race->overtaken), place_of(race->overtaker)};
    size_t count = 2;
    for (int is_in_test = 0; is_in_test < 2; is_in_test++)
        for (const task *each = from; each < to && count < GYRE_COUNT(named); each++) {
            bool is_new =
                is_own(each->made) && is_in_test == !strcmp(each->made->fields[GYRE_MADE_FILE],
                                                            replay->launch.replayed_file);
            for (size_t i = 0; i < count; i++) is_new &= named[i] != place_of(each->made);
            if (!is_new) continue;
            gyre_text_add_string(out, count == 2 ? "Also first: " : "; ");
            add_name(out, each->made, replay);
            named[count++] = place_of(each->made);
        }
    if (count > 2) gyre_text_add_string(out, ".\n");
}

/* Or the count. */
static size_t find_task(const tasks *list, uint64_t name) {
    size_t index = 0;
    while (index < list->count && list->items[index].name != name) index++;
    return index;
}

static void tell_order(gyre_live_race *race, const gyre_live_replay *replay) {
    tasks usual = list_tasks(&replay->contrast_events), other = list_tasks(&replay->events);
    size_t parting = 0, late = 0;
    while (parting < usual.count && parting < other.count &&
           usual.items[parting].name == other.items[parting].name)
        parting++;
    while (late < other.count && !other.items[late].is_late) late++;
    const gyre_live_schedule *schedule = replay->launch.schedule;
    bool was_held =
        late < other.count && schedule->count && !gyre_live_is_pause(schedule->delays[0].op.kind);
    /* It kept its place, but what it led to has lost its own. */
    if (was_held && late <= parting && schedule->delays[0].op.kind != GYRE_OP_EARLY &&
        parting < usual.count && find_task(&other, usual.items[parting].name) < other.count)
        was_held = false;
    if (was_held && late <= parting) {
        race->overtaken = other.items[late].made;
    } else if (parting < usual.count || late < other.count) {
        race->overtaken =
            was_held || parting == usual.count ? other.items[late].made : usual.items[parting].made;
        race->overtaker = parting < other.count && (was_held || parting < usual.count)
                              ? other.items[parting].made
                              : NULL;
    }
    /* Of all that overtook it, one of its own kind is most likely to be what it raced with. */
    for (size_t i = late; was_held && race->overtaker && i-- > parting;)
        if (gyre_live_work_of(other.items[i].made) == gyre_live_work_of(race->overtaken) &&
            is_own(other.items[i].made))
            race->overtaker = other.items[i].made;
    if (race->overtaker) {
        add_name(&race->story, race->overtaker, replay);
        gyre_text_add_string(&race->story, " runs before ");
        if (place_of(race->overtaker) == place_of(race->overtaken) &&
            gyre_live_work_of(race->overtaker) == gyre_live_work_of(race->overtaken))
            gyre_text_format(&race->story, "%s from the same line",
                             was_held && race->overtaker > race->overtaken ? "an earlier one"
                                                                           : "another");
        else
            add_name(&race->story, race->overtaken, replay);
        start_sentence(&race->story, 0);
        size_t end = was_held ? late : find_task(&other, usual.items[parting].name);
        add_bystanders(&race->story, race, other.items + parting, other.items + end, replay);
    } else if (race->overtaken) {
        bool is_early = schedule->count && schedule->delays[0].op.kind == GYRE_OP_EARLY;
        add_name(&race->story, race->overtaken, replay);
        gyre_text_add_string(&race->story, is_early ? " runs before the date has caught up with it"
                                           : late < other.count
                                               ? " runs later than usual"
                                               : " has not run by the time that it is needed");
        start_sentence(&race->story, 0);
    }
    GYRE_VECTOR_FREE(memory, &usual);
    GYRE_VECTOR_FREE(memory, &other);
}

static bool is_in_tests(const char *file, const gyre_live_replay *replay) {
    const char *path = gyre_live_short_path(file);
    return strcmp(file, replay->launch.replayed_file) == 0 || strstr(path, "test") ||
           strstr(path, "spec/");
}

gyre_live_race gyre_live_tell_race(const gyre_live_replay *replay) {
    gyre_live_race race = {.story = {memory}, {memory}, {memory}};
    const gyre_live_schedule *schedule = replay->launch.schedule;
    const char *first_test =
        replay->events.count ? replay->events.items->fields[GYRE_LIVE_NAME] : replay->launch.test;
    tell_order(&race, replay);
    /* A line of the code under test is one cause for all its callers. A test's helper is not. */
    if (race.overtaken) add_place(&race.cause, race.overtaken);
    if (race.overtaken && is_in_tests(race.overtaken->fields[GYRE_MADE_FILE], replay))
        add_caller(&race.cause, race.overtaken);
    if (schedule->count)
        add_condition(&race.condition, schedule);
    else
        gyre_text_add_string(&race.condition, "work that is slow as a rule is not the last to end");
    gyre_text_format(&race.story, "This happens if %s.\n", race.condition.bytes);
    bool has_closed = false, has_mock = false;
    GYRE_EACH (const gyre_live_event, event, &replay->events)
        has_closed |= gyre_live_event_is(event, "close");
    if (has_closed && strcmp(first_test, replay->launch.test) != 0)
        gyre_text_format(
            &race.story,
            "The delay is in an earlier test, \"%s\", whose work then runs on into this one.\n",
            first_test);
    for (size_t i = 0; i < schedule->count; i++)
        has_mock |= schedule->delays[i].op.kind == GYRE_OP_MOCK;
    if (has_mock)
        gyre_text_add_string(&race.story, "The race is in the code. The test alone would not show "
                                          "it, as its mocks answer at once.\n");
    gyre_text_truncate(&race.story, race.story.length - 1);
    return race;
}

void gyre_live_race_free(gyre_live_race *race) {
    gyre_text_free(&race->story);
    gyre_text_free(&race->cause);
    gyre_text_free(&race->condition);
}
