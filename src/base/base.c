#include "base/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *resize(gyre_allocator *self, void *block, size_t size) {
    if (size) return realloc(block, size);
    free(block);
    return NULL;
}

void gyre_exit_for_memory(void) {
    fputs("gyre: the machine has no more memory\n", stderr);
    exit(2);
}

static void *resize_or_exit(gyre_allocator *self, void *block, size_t size) {
    block = resize(self, block, size);
    if (!block && size) gyre_exit_for_memory();
    return block;
}

gyre_allocator gyre_malloc = {resize}, gyre_malloc_or_exit = {resize_or_exit};

void *gyre_allocate(gyre_allocator *allocator, size_t size) {
    void *block = allocator->resize(allocator, NULL, size ? size : 1);
    return block ? memset(block, 0, size) : NULL;
}

char *gyre_copy_text(gyre_allocator *allocator, const char *text, size_t length) {
    char *copy = allocator->resize(allocator, NULL, length + 1);
    if (!copy) return NULL;
    if (length) memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

uint64_t gyre_hash(uint64_t hash, const void *bytes, size_t length) {
    const unsigned char *at = bytes;
    uint64_t word;
    for (; length >= sizeof word; at += sizeof word, length -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = gyre_mix(hash, word);
    }
    for (word = length; length; length--) word = word << 8 | *at++;
    return gyre_mix(hash, word);
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double gyre_wall_seconds(void) {
    return seconds_on(CLOCK_MONOTONIC);
}

double gyre_wall_seconds_roughly(void) {
    return seconds_on(CLOCK_MONOTONIC_COARSE);
}

double gyre_processor_seconds(void) {
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}
