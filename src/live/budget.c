#include "live/budget.h"

#include "test/suite.h"

#include <regex.h>

#define SUITE_SECONDS 220.0
#define FIRST_SECONDS 15.0
#define LONGEST_TEST 20.0
#define LONGEST_PAIRS 1.0
#define SECONDS_TO_CONFIRM 3.0
/* Most tests end before their time does, so more is handed out than there is. */
#define MOST_OVERBOOKING 4.0

/* A runner tells of its tests only as it comes to them, so this is a guess from the files' text. */
static size_t guess_tests(const gyre_live_package *package) {
    gyre_suite found = {0};
    if (!package->paths.count) gyre_suite_add_path(&found, package->folder);
    GYRE_EACH (char *, path, &package->paths) gyre_suite_add_path(&found, *path);
    regex_t call;
    regcomp(&call, "^[ \t]*(await )?(t\\.)?(it|test|specify)[A-Za-z.]*\\(",
            REG_EXTENDED | REG_NEWLINE);
    size_t count = 0;
    GYRE_EACH (gyre_test_file, file, &found.files) {
        gyre_text text = {&gyre_malloc_or_exit};
        gyre_live_add_file(&text, file->path);
        for (regmatch_t match = {0, 0}; match = (regmatch_t){match.rm_eo, (regoff_t)text.length},
                        regexec(&call, gyre_text_string(&text), 1, &match, REG_STARTEND) == 0;)
            count++;
        gyre_text_free(&text);
    }
    regfree(&call);
    gyre_suite_free(&found);
    return count;
}

void gyre_live_budget_init(gyre_live_budget *self, const gyre_live_config *config,
                           const gyre_live_packages *packages) {
    *self = (gyre_live_budget){config->budget_seconds, gyre_wall_seconds()};
    if (config->program || config->filter || config->test) return;
    GYRE_EACH (gyre_live_package, package, packages) self->expected += guess_tests(package);
    self->expected /= config->shards;
}

double gyre_live_budget_seconds(const gyre_live_budget *self) {
    if (self->fixed_seconds) return self->fixed_seconds;
    double seen = (double)self->seen, elapsed = gyre_wall_seconds() - self->began;
    double to_come = GYRE_MAX((double)self->expected - seen, seen / 8) + 1;
    /* The first few say little of the rest. */
    double per_test =
        (elapsed - self->exploring + SECONDS_TO_CONFIRM * (double)self->findings) / (seen + 50);
    double left =
        SUITE_SECONDS - elapsed - SECONDS_TO_CONFIRM * (double)self->findings - per_test * to_come;
    double overbooking = GYRE_MIN((self->allowed + 5) / (self->exploring + 5), MOST_OVERBOOKING);
    /* The runner may have been told to take only a few of the tests that the guess counted. */
    double at_first = (FIRST_SECONDS - self->exploring) / 3;
    return GYRE_MIN(GYRE_MAX(GYRE_MAX(left, 0) / to_come * overbooking, at_first), LONGEST_TEST);
}

double gyre_live_budget_for_pairs(const gyre_live_budget *self) {
    return self->fixed_seconds
               ? self->fixed_seconds
               : GYRE_MIN(gyre_live_budget_seconds(self) / MOST_OVERBOOKING, LONGEST_PAIRS);
}
