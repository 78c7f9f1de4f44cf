/* What one run of a test, or of tests that overlap, has told of itself. */
#ifndef GYRE_LIVE_PROCESS_ACCOUNT_H
#define GYRE_LIVE_PROCESS_ACCOUNT_H

#include "live/process/live.h"
#include "test/suite.h"

#define GYRE_LIVE_HANG "It never finished, and nothing was left to run"

enum { GYRE_LIVE_MOST_FIELDS = 10 };

/* An event of glue/live. The first field says what it is, and those that it lacks are empty. */
typedef struct {
    gyre_event_time time;
    const char *fields[GYRE_LIVE_MOST_FIELDS];
    char *bytes;
    size_t length;
} gyre_live_event;

/* The fields of "start" and "result". */
enum {
    GYRE_LIVE_FILE = 1,
    GYRE_LIVE_NAME,
    GYRE_LIVE_STATUS,
    GYRE_LIVE_ID = GYRE_LIVE_STATUS,
    GYRE_LIVE_KIND,
    GYRE_LIVE_MESSAGE,
    GYRE_LIVE_FRAMES,
    GYRE_LIVE_IS_LIMIT,   /* A runner's or a polling helper's time ran out. */
    GYRE_LIVE_IS_EXCUSED, /* The test only relies on its mocks being instant. */
};

/* Each takes a copy. */
gyre_live_event gyre_live_event_read(const char *bytes, size_t length);
gyre_live_event gyre_live_event_copy(const gyre_live_event *event);
/* A failure that the glue could not report, of the test that `start` started. */
gyre_live_event gyre_live_event_failure(const gyre_live_event *start, const char *kind,
                                        const char *message);
void gyre_live_event_free(gyre_live_event *event);
bool gyre_live_event_is(const gyre_live_event *event, const char *what);
bool gyre_live_event_is_failure(const gyre_live_event *event);
bool gyre_live_same_test(const gyre_live_event *a, const gyre_live_event *b);

typedef GYRE_VECTOR(gyre_live_event) gyre_live_events;
void gyre_live_events_free(gyre_live_events *events);
/* The last result of the same test, or NULL. */
const gyre_live_event *gyre_live_find_result(const gyre_live_events *events,
                                             const gyre_live_event *test);

typedef struct {
    gyre_live_schedule schedule;
    gyre_live_events events;
    GYRE_VECTOR(gyre_met) log;
    gyre_text output;
    gyre_end end;
    double seconds;
} gyre_live_account;

void gyre_live_account_free(gyre_live_account *account);

/* Reads one message into `bytes`. False if the other end has gone. */
bool gyre_live_hear(int channel, gyre_say *what, gyre_text *bytes);

#endif
