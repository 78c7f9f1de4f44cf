/* Runs a C program's callbacks under every order that the standard allows. */
#ifndef GYRE_EXPLORE_H
#define GYRE_EXPLORE_H

#include <gyre/loop.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Takes down a state. Add plain values: no padding, and no address that differs between runs. */
typedef struct gyre_description gyre_description;
void gyre_describe(gyre_description *description, const void *bytes, size_t size);

/* Each schedule is a run from the start, on a new loop with a virtual clock. Under the same
 * schedule, the program must give the loop the same work. Zero stands for each default. */
typedef struct {
    /* Resets the program's state, and gives the loop its first work. */
    gyre_status (*start)(gyre_loop *loop, void *data);
    /* Follows each `start`, whatever came of it, once waiting work has been dropped. Frees what the
     * run made, and says whether it went right. */
    bool (*finish)(gyre_loop *loop, void *data);
    void *data;
    gyre_allocator *allocator;
    gyre_time late_bound, latency_bound; /* As in gyre_chooser: 1 s and 5 s. */
    uint64_t most_schedules;             /* 1,000,000. */
    uint64_t most_turns;                 /* In one run: 10,000. */
    /* If set, a run is left once it comes to a state that has been searched. It is called between
     * turns, and must add all that later tasks or `finish` could depend on. The loop adds its own.
     */
    void (*describe)(gyre_description *description, void *data);
    /* Adds what one piece of waiting work holds. If NULL, its `data` counts as a plain number. */
    void (*describe_work)(gyre_description *description, gyre_work work, void *data);
} gyre_experiment;

typedef enum {
    GYRE_HOLDS,               /* In every order. */
    GYRE_HOLDS_WITHIN_BOUNDS, /* A bound ruled out an order, or the program read the clock. */
    GYRE_FAILS,
    GYRE_UNDECIDED, /* No failure so far, but the schedules or some run's turns ran out. */
} gyre_conclusion;

typedef struct {
    gyre_conclusion conclusion;
    uint64_t schedules;
    char *schedule;     /* The ID of the one that failed, or NULL. Free it with the allocator. */
    gyre_time lateness; /* How late that one made a task. */
    uint64_t states;    /* How many `describe` told apart. */
} gyre_findings;

/* Stops at the first failure. The usual order is tried first. */
gyre_status gyre_explore(const gyre_experiment *experiment, gyre_findings *out);
/* One run. GYRE_INVALID if `schedule` is no ID, and GYRE_DIVERGED if it does not fit the program or
 * the turns run out. */
gyre_status gyre_replay(const gyre_experiment *experiment, const char *schedule, bool *went_right);

#ifdef __cplusplus
}
#endif

#endif
