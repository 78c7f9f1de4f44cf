/* The test files of a project, and what became of each test. */
#ifndef GYRE_TEST_SUITE_H
#define GYRE_TEST_SUITE_H

#include "check/search.h"
#include "test/baseline.h"

#include <regex.h>
#include <stdio.h>

typedef enum {
    GYRE_NOT_RUN,
    GYRE_PASSED,
    GYRE_FAILED,
    GYRE_SKIPPED,
    GYRE_TODO,
    GYRE_STATUS_COUNT
} gyre_test_status;

typedef enum {
    GYRE_FIELD_NAME,
    GYRE_FIELD_KIND, /* Of failure. */
    GYRE_FIELD_MESSAGE,
    GYRE_FIELD_REPORT, /* The message with its place and stack. */
    GYRE_FIELD_RACE,
    GYRE_FIELD_COVERAGE,
    GYRE_FIELD_SCHEDULE,
    GYRE_FIELD_REPLAY,
    GYRE_FIELD_PICTURE,
    GYRE_FIELD_LOG, /* Of the failing order, or else the usual one. */
    GYRE_FIELD_NOTES,
    GYRE_FIELD_CAUSE, /* The line that findings with one cause share. */
    GYRE_FIELD_COUNT
} gyre_test_field;

typedef struct {
    gyre_test_status status;
    bool is_proved, is_flaky; /* The second: it passes in the usual order, and fails in another. */
    bool is_known;            /* It is flaky, and in the baseline. */
    bool is_inconclusive;     /* A run of it hung or crashed, so it counts as not run. */
    uint64_t schedules;
    uint64_t states;  /* 0 unless some merged. */
    uint64_t choices; /* This and the next two are for the live host. */
    bool tried_each_choice;
    gyre_time late; /* The longest delay that a race needs. */
    double seconds;
    gyre_text fields[GYRE_FIELD_COUNT];
} gyre_test_result;

void gyre_test_result_init(gyre_test_result *result);
void gyre_test_result_free(gyre_test_result *result);
/* For a failure that no schedule brought about. */
void gyre_test_result_fail(gyre_test_result *result, const char *kind, const char *format, ...)
    GYRE_PRINTF(3, 4);

typedef struct {
    char *path;
    bool is_listed;
    GYRE_VECTOR(gyre_test_result) results; /* A file that does not load has one, its failure. */
} gyre_test_file;

typedef struct {
    GYRE_VECTOR(gyre_test_file) files;
    double seconds;
    bool was_interrupted, is_live;
    uint64_t schedules;
} gyre_suite;

/* Adds a file, or the test files under a folder. False with errno set if it cannot be read. */
bool gyre_suite_add_path(gyre_suite *suite, const char *path);
void gyre_suite_free(gyre_suite *suite);
size_t gyre_suite_count(const gyre_suite *suite, gyre_test_status status);
size_t gyre_suite_count_known(const gyre_suite *suite);

typedef struct {
    const char *name;
    /* `result` is called in the order of the tests, as soon as may be. Any may be NULL. */
    void (*begin)(FILE *out);
    void (*result)(FILE *out, const gyre_test_file *file, const gyre_test_result *result,
                   size_t number);
    void (*end)(FILE *out, const gyre_suite *suite);
} gyre_test_reporter;

const gyre_test_reporter *gyre_test_reporter_named(const char *name); /* Or NULL. */
/* For a suite that has already run. */
void gyre_suite_report(const gyre_suite *suite, const gyre_test_reporter *reporter);

typedef struct {
    gyre_search_config search;  /* For each test. Its program is not used. */
    const regex_t *filter;      /* May be NULL. */
    size_t jobs, shard, shards; /* `shard` counts from 0. */
    gyre_time timeout;          /* See gyre_test_harness. */
    const gyre_baseline *baseline;
    const gyre_test_reporter *reporter;
    const void *context;
    /* Prints the reason and returns false if the file cannot be read. */
    bool (*open)(const void *context, const char *path, gyre_program *program);
    void (*close)(gyre_program *program);
    /* Adds a command line that runs one test, without its schedule. `verb` is "run" or "view". */
    void (*add_command)(const void *context, gyre_text *text, const char *verb, const char *path,
                        const char *test);
} gyre_suite_config;

/* Explores every test, in other processes, and reports on standard output. */
void gyre_suite_run(gyre_suite *suite, const gyre_suite_config *config);

#endif
