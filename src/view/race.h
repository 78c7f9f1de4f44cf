/* Two runs of one program, and the place where they part. It is plain data, so runs of any host can
 * be drawn with it. docs/picture-formats.md describes it as it is written out. */
#ifndef GYRE_VIEW_RACE_H
#define GYRE_VIEW_RACE_H

#include "trace/trace.h"

/* A run, and the culprit that goes first in it. Any text may be NULL. */
typedef struct {
    const gyre_trace *trace;
    int32_t step;     /* At which the culprit starts, or GYRE_NONE if the trace ends before. */
    const char *name; /* "the file request" */
    const char *file; /* The line that scheduled it. The name is as in the traces. */
    int line;
    const char *detail;    /* Tells two culprits of one line apart: "for find('ca')". */
    const char *condition; /* What this order needs: "the 10 ms timer is 400 ms late". */
} gyre_race_side;

typedef struct {
    gyre_race_side sides[2]; /* The usual order is first. */
    const char *why;         /* One sentence on why either culprit may come first. */
} gyre_race;

/* Sets each side's step, from the traces alone. */
void gyre_race_find_steps(gyre_race *race);
void gyre_race_write_json(gyre_text *out, const gyre_race *race);

/* The same for two runs of a program that gyre can run again, to learn the rest. */
void gyre_race_tell(gyre_text *json, const gyre_program *program, const gyre_trace *usual,
                    const gyre_trace *other);

#endif
