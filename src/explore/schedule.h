/* Schedules, their IDs, and choosers that follow one. docs/formats.md describes the ID. */
#ifndef GYRE_EXPLORE_SCHEDULE_H
#define GYRE_EXPLORE_SCHEDULE_H

#include "base/text.h"
#include "base/vector.h"

#include <gyre/loop.h>

typedef struct {
    gyre_time late, latency;
} gyre_bounds;

extern const gyre_bounds gyre_default_bounds, gyre_strict_bounds;

/* "Take this option in the place of that usual one; then, `holds` more times, keep the usual one
 * waiting by taking the next in line." Every other choice goes the usual way. */
typedef struct {
    uint64_t swap;
    uint32_t holds;
} gyre_swap;

uint64_t gyre_swap_name(const gyre_choice *choice, size_t pick);

typedef struct {
    gyre_bounds bounds; /* They decide what "as late as is allowed" is. */
    const gyre_swap *swaps;
    size_t count;
    gyre_model model;
} gyre_schedule;

/* The ID of a model's usual order, with which its other IDs begin. */
const char *gyre_usual_id(gyre_model model);

void gyre_schedule_write(gyre_text *out, const gyre_schedule *schedule);
/* Returns what is wrong with the ID, or NULL. Then free `swaps` with gyre_malloc. */
const char *gyre_schedule_parse(const char *id, gyre_schedule *out);
/* The same into the caller's array. */
size_t gyre_schedule_most_swaps(const char *id);
const char *gyre_schedule_parse_into(const char *id, gyre_swap *swaps, gyre_schedule *out);

typedef struct {
    gyre_chooser chooser;
    gyre_schedule schedule;
    size_t done;
    uint32_t holds_left;
    uint64_t held;
    bool diverged;
} gyre_replayer;

void gyre_replayer_init(gyre_replayer *replayer, const gyre_schedule *schedule);
/* After the run: whether the program offered every choice that the schedule makes. */
bool gyre_replayer_fitted(const gyre_replayer *replayer);

typedef struct {
    gyre_chooser chooser;
    uint64_t state;
} gyre_shuffler;

void gyre_shuffler_init(gyre_shuffler *shuffler, gyre_bounds bounds, uint64_t seed);

#endif
