/* Tells what raced, from the callbacks of two runs of one test. */
#ifndef GYRE_LIVE_RACE_H
#define GYRE_LIVE_RACE_H

#include "live/replay.h"

/* The fields of the tracer's events. */
enum {
    GYRE_MADE_ID = 1,
    GYRE_MADE_TYPE,
    GYRE_MADE_FILE,
    GYRE_MADE_LINE,
    GYRE_MADE_IS_OWN,
    GYRE_MADE_TEST,
    GYRE_MADE_TIMEOUT,
    GYRE_MADE_CALLER
};
enum { GYRE_RUN_ID = 1, GYRE_RUN_LATE };
enum { GYRE_PRINT_TEXT = 1, GYRE_PRINT_IS_ERROR, GYRE_PRINT_FILE, GYRE_PRINT_LINE };

/* A kind of Node's asynchronous resources. */
typedef struct {
    const char *prefix, *noun;
    const char *queue, *phase, *type; /* For the picture. */
} gyre_live_work;

const gyre_live_work *gyre_live_work_of(const gyre_live_event *made);
bool gyre_live_is_microtask(const gyre_live_work *work);

typedef struct {
    /* "made" events, or NULL: what comes first in the contrast, and what does in the replay. */
    const gyre_live_event *overtaken, *overtaker;
    gyre_text story;     /* Sentences, a line each. */
    gyre_text cause;     /* The same for findings that one fix would mend. */
    gyre_text condition; /* What the order needs. */
} gyre_live_race;

gyre_live_race gyre_live_tell_race(const gyre_live_replay *replay);
void gyre_live_race_free(gyre_live_race *race);

/* From the current folder, if it is under that. */
const char *gyre_live_short_path(const char *path);

#endif
