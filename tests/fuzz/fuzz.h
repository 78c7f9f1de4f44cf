/* A libFuzzer target. See `make fuzz`. */
#ifndef GYRE_TESTS_FUZZ_H
#define GYRE_TESTS_FUZZ_H

#include "base/base.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* `text` ends in a NUL. */
static void try_text(const char *text, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = gyre_copy_text(&gyre_malloc_or_exit, (const char *)data, size);
    try_text(text, size);
    gyre_release(&gyre_malloc_or_exit, text);
    return 0;
}

#endif
