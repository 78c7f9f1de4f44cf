/* The tests that a runner has told of, in the order in which it first did. */
#ifndef GYRE_LIVE_RESULTS_H
#define GYRE_LIVE_RESULTS_H

#include "base/map.h"
#include "live/process/account.h"

#define GYRE_LIVE_NO_CHOICE "It waits for nothing that could be late."

typedef struct {
    char *file;
    bool is_placed, is_wanted; /* The second: it is this shard's, and at the paths given. */
    gyre_test_result result;
} gyre_live_entry;

typedef struct {
    GYRE_VECTOR(gyre_live_entry *) entries;
    gyre_map by_name;
} gyre_live_results;

/* Adds one if there is none. */
gyre_live_entry *gyre_live_results_find(gyre_live_results *results, const gyre_live_event *test);
void gyre_live_results_set(gyre_live_entry *entry, const gyre_live_event *result);
void gyre_live_results_fail(gyre_live_results *results, const char *file, const char *name,
                            const char *message);
/* Moves those that are wanted, and frees the rest. `only` may name the one test to keep. */
void gyre_live_results_move(gyre_live_results *results, const char *only, gyre_suite *suite);

/* The message with the user's own frames. */
void gyre_live_add_report(gyre_text *out, const gyre_live_event *result);

#endif
