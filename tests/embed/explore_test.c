/* The explorer for C programs. */
#include "failing.h"

#include <cmocka.h>
#include <gyre/explore.h>
#include <string.h>

/* A request for each letter, and a timer of so many seconds for each digit. */
typedef struct {
    const char *work, *forbidden;
    int starts, finishes;
} program;

static gyre_loop *loop;
static char trail[16];

static void note(void *letter) {
    static const gyre_work_type again = {"again", note};
    char which = *(char *)letter;
    if (which == '*') gyre_loop_post(loop, GYRE_SOURCE_PORT, (gyre_work){&again, letter}, NULL);
    if (which == '@') gyre_loop_read_clock(loop);
    if (which != '*') trail[strlen(trail)] = which;
}

static gyre_status start(gyre_loop *given, void *data) {
    static const gyre_work_type type = {"letter", note};
    program *self = data;
    loop = given;
    memset(trail, 0, sizeof trail);
    self->starts++;
    gyre_status status = GYRE_OK;
    for (const char *at = self->work; *at && !status; at++) {
        gyre_work work = {&type, (void *)at};
        if (*at == '?' && self->starts > 1) continue;
        status = *at >= '0' && *at <= '9'
                     ? gyre_loop_start_timer(
                           loop, (gyre_timer){1, GYRE_SOURCE_TIMER, (*at - '0') * 1000}, work, NULL)
                     : gyre_loop_start_io(loop, GYRE_SOURCE_NETWORKING, GYRE_MS, work, NULL);
    }
    return status;
}

static bool finish(gyre_loop *given, void *data) {
    program *self = data;
    self->finishes++;
    return strcmp(trail, self->forbidden) != 0;
}

static void conclusions(void **state) {
    static const struct {
        program program;
        gyre_experiment settings;
        gyre_conclusion conclusion;
        uint64_t schedules;
    } cases[] = {
        {{"abcd", "x"}, {0}, GYRE_HOLDS, 24},
        {{"abcd", "dcba"}, {0}, GYRE_FAILS, 24},
        {{"abcd", "abcd"}, {0}, GYRE_FAILS, 1},
        {{"abcd", "dcba"}, {.most_schedules = 23}, GYRE_UNDECIDED, 23},
        {{"abcd", "x"}, {.most_schedules = 24, .most_turns = 4}, GYRE_HOLDS, 24},
        {{"13", "31"}, {0}, GYRE_HOLDS, 1},
        {{"31", "31"}, {0}, GYRE_HOLDS_WITHIN_BOUNDS, 1},
        {{"31", "31"}, {.late_bound = GYRE_FOREVER}, GYRE_FAILS, 2},
        {{"@", "x"}, {0}, GYRE_HOLDS_WITHIN_BOUNDS, 2},
        {{"*", ""}, {0}, GYRE_UNDECIDED, 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        program self = cases[i].program;
        gyre_experiment experiment = cases[i].settings;
        experiment.start = start, experiment.finish = finish, experiment.data = &self;
        gyre_findings found;
        assert_int_equal(gyre_explore(&experiment, &found), GYRE_OK);
        assert_int_equal(found.conclusion, cases[i].conclusion);
        assert_int_equal(found.schedules, cases[i].schedules);
        assert_int_equal(found.schedule != NULL, found.conclusion == GYRE_FAILS);
        if (!found.schedule) continue;
        bool went_right = true;
        assert_int_equal(gyre_replay(&experiment, found.schedule, &went_right), GYRE_OK);
        assert_false(went_right);
        free(found.schedule);
    }
}

static void what_does_not_repeat_is_refused(void **state) {
    program self = {"ab?", "x"};
    gyre_experiment experiment = {start, finish, &self};
    gyre_findings found;
    bool went_right;
    assert_int_equal(gyre_explore(&experiment, &found), GYRE_DIVERGED);
    assert_int_equal(gyre_replay(&experiment, "s1-00000000", &went_right), GYRE_DIVERGED);
    assert_int_equal(gyre_replay(&experiment, "nonsense", &went_right), GYRE_INVALID);
    assert_int_equal(gyre_explore(&(gyre_experiment){0}, &found), GYRE_INVALID);
}

static void each_allocation_may_fail(void **state) {
    for (int call = 0, failed = true; failed; call++) {
        failing memory = {{fail_once}, call};
        program self = {"ab0", "0ba"};
        gyre_experiment experiment = {start, finish, &self, &memory.allocator};
        gyre_findings found = {0};
        bool went_right = true;
        gyre_status status = gyre_explore(&experiment, &found);
        if (!status) status = gyre_replay(&experiment, found.schedule, &went_right);
        fail_once(&memory.allocator, found.schedule, 0);
        failed = memory.calls_left < 0;
        assert_int_equal(status, failed ? GYRE_NO_MEMORY : GYRE_OK);
        assert_int_equal(went_right, failed);
        assert_int_equal(memory.live, 0);
        assert_int_equal(self.starts, self.finishes);
    }
}

/* Each request adds to a count, but one of them adds more if it is the third to finish. */
typedef struct {
    int requests, odd_one, count;
} counter;

static counter counting;

static void add_one(void *which) {
    counting.count += 1 + ((intptr_t)which == counting.odd_one && counting.count == 2);
}

static gyre_status start_counting(gyre_loop *given, void *data) {
    static const gyre_work_type type = {"response", add_one};
    gyre_status status = GYRE_OK;
    counting.count = 0;
    for (intptr_t i = 1; i <= counting.requests && !status; i++)
        status = gyre_loop_start_io(given, GYRE_SOURCE_NETWORKING, GYRE_MS,
                                    (gyre_work){&type, (void *)i}, NULL);
    return status;
}

static bool all_were_counted(gyre_loop *given, void *data) {
    return counting.count == counting.requests;
}

static void describe_count(gyre_description *description, void *data) {
    gyre_describe(description, &counting.count, sizeof counting.count);
}

static void describe_request(gyre_description *description, gyre_work work, void *data) {
    bool is_odd = (intptr_t)work.data == counting.odd_one;
    gyre_describe(description, &is_odd, sizeof is_odd);
}

static void described_states_merge(void **state) {
    static const struct {
        counter counter;
        bool describes_work;
        gyre_conclusion conclusion;
        uint64_t most_states;
    } cases[] = {
        {{12}, false, GYRE_HOLDS, 1 << 12},
        {{12, 9}, false, GYRE_FAILS, 1 << 12},
        {{60}, true, GYRE_HOLDS, 60},
        {{60, 41}, true, GYRE_FAILS, 180},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        counting = cases[i].counter;
        gyre_experiment experiment = {start_counting, all_were_counted, .describe = describe_count,
                                      .describe_work =
                                          cases[i].describes_work ? describe_request : NULL};
        gyre_findings found;
        assert_int_equal(gyre_explore(&experiment, &found), GYRE_OK);
        assert_int_equal(found.conclusion, cases[i].conclusion);
        assert_uint_in_range(found.states, 1, cases[i].most_states);
        bool went_right = true;
        if (found.schedule) gyre_replay(&experiment, found.schedule, &went_right);
        assert_int_equal(went_right, found.conclusion == GYRE_HOLDS);
        free(found.schedule);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conclusions),
        cmocka_unit_test(what_does_not_repeat_is_refused),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(described_states_merge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
