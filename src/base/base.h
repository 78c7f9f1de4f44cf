/* Small things that every part uses. */
#ifndef GYRE_BASE_BASE_H
#define GYRE_BASE_BASE_H

#include <gyre/allocator.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GYRE_COUNT(array) (sizeof(array) / sizeof *(array))
#define GYRE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GYRE_MAX(a, b) ((a) > (b) ? (a) : (b))
#define GYRE_CONTAINER(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define GYRE_INLINE static inline __attribute__((always_inline))
#define GYRE_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* malloc. The first returns NULL on failure; the second prints a message and exits. */
extern gyre_allocator gyre_malloc, gyre_malloc_or_exit;
_Noreturn void gyre_exit_for_memory(void);

void *gyre_allocate(gyre_allocator *allocator, size_t size); /* Zeroed. */
static inline void gyre_release(gyre_allocator *allocator, void *block) {
    if (block) allocator->resize(allocator, block, 0);
}
char *gyre_copy_text(gyre_allocator *allocator, const char *text, size_t length); /* Adds a NUL. */

/* Schedule IDs are built from these two, so their results must never change. */
static inline uint64_t gyre_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U + 0x632be59bd9b4e019U;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    return hash ^ hash >> 29;
}
uint64_t gyre_hash(uint64_t hash, const void *bytes, size_t length);

/* Steps a seeded generator. Not for secrets. */
static inline uint64_t gyre_random(uint64_t *state) {
    return gyre_mix(gyre_mix(0, ++*state), 0);
}

/* Seconds on the machine's steady clock, for budgets. Script never sees it. */
double gyre_wall_seconds(void);
double gyre_wall_seconds_roughly(void); /* Cheaper, and up to 10 ms behind. */
double gyre_processor_seconds(void);    /* Of this thread. It costs a system call. */

#endif
