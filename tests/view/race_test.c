/* A race between traces that gyre's own engine did not record. */
#include "view/data.h"
#include "view/picture.h"

#include <cmocka.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* Each digit of `made` is the line of a request, and each of `run` the number of one of those. */
static void make_trace(gyre_trace *trace, const char *schedule, const char *made, const char *run) {
    *trace = (gyre_trace){0};
    trace->schedule = gyre_trace_intern_string(trace, schedule);
    int32_t name = gyre_trace_intern_string(trace, "a.js");
    GYRE_PUSH(memory, &trace->files, (gyre_trace_file){name, name});
    for (int32_t i = 0; made[i]; i++) {
        GYRE_PUSH(memory, &trace->sites, (gyre_trace_site){0, made[i] - '0'});
        GYRE_PUSH(memory, &trace->items,
                  (gyre_trace_item){.type = gyre_trace_intern_string(trace, "request"),
                                    .function = GYRE_NONE,
                                    .site = i,
                                    .parent = GYRE_NONE});
        GYRE_PUSH(memory, &trace->steps, (gyre_trace_step){0, i, i, GYRE_NONE, GYRE_TRACE_QUEUE});
    }
    for (; *run; run++)
        GYRE_PUSH(memory, &trace->steps,
                  *run == '/'
                      ? (gyre_trace_step){0, GYRE_NONE, GYRE_NONE, GYRE_NONE, GYRE_TRACE_CUT}
                      : (gyre_trace_step){0, *run - '0', GYRE_NONE, GYRE_NONE, GYRE_TRACE_START});
    GYRE_PUSH(memory, &trace->steps,
              (gyre_trace_step){0, GYRE_NONE, GYRE_NONE, GYRE_NONE, GYRE_TRACE_FINISH});
}

static void runs_part_at_the_first_task_that_differs(void **state) {
    static const struct {
        const char *made[2], *run[2];
        int32_t steps[2];
    } cases[] = {
        {{"123", "123"}, {"012", "021"}, {4, 4}},
        {{"777", "777"}, {"012", "021"}, {4, 4}},  /* All from one line. */
        {{"123", "9213"}, {"012", "231"}, {4, 5}}, /* Numbered otherwise. */
        {{"12", "12"}, {"01", "0"}, {3, 3}},       /* One ends there. */
        {{"123", "123"}, {"012", "0/"}, {GYRE_NONE, GYRE_NONE}},
        {{"12", "12"}, {"01", "01"}, {GYRE_NONE, GYRE_NONE}},
    };
    for (size_t i = 0; i < GYRE_COUNT(cases); i++) {
        gyre_trace traces[2];
        for (size_t side = 0; side < 2; side++)
            make_trace(&traces[side], "", cases[i].made[side], cases[i].run[side]);
        gyre_race race = {{{&traces[0]}, {&traces[1]}}};
        gyre_race_find_steps(&race);
        for (size_t side = 0; side < 2; side++) {
            assert_int_equal(race.sides[side].step, cases[i].steps[side]);
            gyre_trace_free(&traces[side]);
        }
    }
}

static void a_picture_holds_both_runs_with_their_race(void **state) {
    gyre_trace passing, failing;
    make_trace(&passing, "one", "12", "01");
    make_trace(&failing, "two", "12", "10");
    gyre_race race = {
        {{&passing, 2, "the read", "a.js", 1}, {&failing, 2, "the \"write\"", "a.js", 2}},
        "Either."};
    gyre_text json = {memory};
    gyre_picture_write_runs(&json, &failing, &race, "gyre view a.js");
    gyre_data data;
    gyre_data_parse(&data, json.bytes, json.length);
    JSValueConst runs[] = {
        gyre_data_get(&data, gyre_data_get(&data, data.root, "other_runs"), "one"),
        gyre_data_get(&data, data.root, "run")};
    for (uint32_t i = 0; i < 2; i++) {
        JSValueConst sides = gyre_data_get(&data, gyre_data_get(&data, runs[i], "race"), "sides");
        JSValueConst own = gyre_data_at(&data, sides, i);
        assert_string_equal(gyre_data_text(&data, own, "name"), race.sides[i].name);
        assert_string_equal(gyre_data_text(&data, own, "schedule"),
                            gyre_data_text(&data, runs[i], "schedule"));
    }
    gyre_data_free(&data);
    gyre_text_free(&json);
    gyre_trace_free(&passing);
    gyre_trace_free(&failing);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_part_at_the_first_task_that_differs),
        cmocka_unit_test(a_picture_holds_both_runs_with_their_race),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
