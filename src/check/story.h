/* What happened in one schedule, in terms of the program's lines. The search keeps none of this:
 * it is gathered by running the schedule again under an observer. */
#ifndef GYRE_CHECK_STORY_H
#define GYRE_CHECK_STORY_H

#include "explore/schedule.h"
#include "host/world.h"

typedef struct {
    const char *what; /* The work type's name. NULL for no task. */
    gyre_source source;
    int64_t timeout_ms;
    gyre_js_site site; /* Where it was caused... */
    size_t number;     /* ...and in what order. 0 if that is not known. */
    bool is_indirect;  /* That line only began the chain of microtasks that led to it. */
    char calls[256];   /* What was on the stack there; see gyre_js_add_current_calls. */
} gyre_story_task;

/* A choice that did not go the usual way. */
typedef struct {
    gyre_choice_kind kind;
    gyre_departure departure;
    gyre_story_task taken, usual, made_late;
    gyre_time lateness;
    uint32_t more_turns; /* For which the usual task was then kept waiting. */
    bool is_early;
    uint64_t option; /* Its name, which describes a cut. */
} gyre_story_turn;

typedef struct {
    bool in_first_task, in_microtask, in_tick;
    gyre_source source; /* Of the task. */
    gyre_js_site site;
} gyre_story_line;

enum { GYRE_STORY_TURNS = 64 };

/* Only the start of each is kept. */
typedef struct {
    GYRE_VECTOR(gyre_story_turn) turns;
    GYRE_VECTOR(gyre_story_line) lines; /* One for each line of the console. */
    gyre_story_task latest;             /* The task that was made most late... */
    gyre_time lateness;                 /* ...and by how much. */
    bool is_unknown;                    /* The program was not at hand to be run again. */
} gyre_story;

void gyre_story_tell(gyre_story *story, const gyre_program *program, const gyre_schedule *schedule,
                     size_t lines_wanted);
void gyre_story_free(gyre_story *story);

/* Adds "the 10 ms timer set at a.js:3", or without a site "the 10 ms timer". */
void gyre_story_add_task(gyre_text *text, const gyre_story_task *task);

#endif
