/* The live host: the project's own runner on the user's own Node. docs/live-host.md describes it.
 */
#ifndef GYRE_LIVE_PROCESS_LIVE_H
#define GYRE_LIVE_PROCESS_LIVE_H

#include "explore/schedule.h"
#include "wire/protocol.h"

#define GYRE_LIVE_LATE (20 * GYRE_MS)
#define GYRE_LIVE_LATENCY (100 * GYRE_MS)

typedef struct {
    const char *const *items;
    size_t count;
} gyre_words;

typedef struct {
    const char *program; /* A script to run by itself. If NULL, the project's tests run. */
    gyre_words paths;
    gyre_words passed; /* What came after `--`: options for the runner, or a whole command. */
    gyre_words allowed_hosts;
    const char *filter;
    const char *test; /* If set, only the test of this name is explored and reported. */
    gyre_bounds bounds;
    double budget_seconds; /* For each test. With 0 the suite's time is shared out. */
    uint32_t seed;
    size_t jobs, shard, shards; /* `shard` counts from 0. */
    bool shows_progress, is_inspected;
} gyre_live_config;

typedef struct {
    uint32_t test; /* A hash of the name of the test in which the delays are. */
    uint32_t seed; /* Of Math.random. */
    size_t count;
    gyre_delay delays[GYRE_MOST_DELAYS];
} gyre_live_schedule;

bool gyre_live_is_schedule(const char *id);
void gyre_live_schedule_write(gyre_text *out, const gyre_live_schedule *schedule);
/* Returns what is wrong with the ID, or NULL. */
const char *gyre_live_schedule_parse(const char *id, gyre_live_schedule *out);
gyre_time gyre_live_schedule_longest(const gyre_live_schedule *schedule);

static inline bool gyre_live_is_pause(uint32_t kind) {
    return kind == GYRE_OP_PAUSE || kind == GYRE_OP_STALL;
}

static inline char *gyre_live_copy(const char *text) {
    return gyre_copy_text(&gyre_malloc_or_exit, text, strlen(text));
}

#endif
