/* A process that loads one test file and explores tests of it, and what it tells its parent. */
#ifndef GYRE_TEST_WORKER_H
#define GYRE_TEST_WORKER_H

#include "test/suite.h"

#include <stdatomic.h>

/* In memory that is shared with the parent. */
typedef struct {
    atomic_size_t *next; /* The file's first test that no worker has taken. */
    atomic_size_t *held; /* The one that this worker is exploring, or SIZE_MAX. */
} gyre_test_claims;

typedef enum { GYRE_RECORD_LISTED, GYRE_RECORD_END_OF_LIST, GYRE_RECORD_RESULT } gyre_record_kind;

/* The bytes of the fields follow. Both ends are the same binary, so it is sent as it is. */
typedef struct {
    gyre_record_kind kind;
    size_t index;
    gyre_test_result result;
} gyre_test_record;

void gyre_test_work(const gyre_suite *suite, size_t file, const gyre_suite_config *config,
                    gyre_test_claims claims, FILE *parent);

#endif
