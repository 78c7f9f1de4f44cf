/* A world may point at what is kept outside it, such as a file's bytes. Once a search has forked,
 * one address may hold another thing in each process. This tells which addresses those can be. */
#ifndef GYRE_BASE_MEMORY_OWN_MEMORY_H
#define GYRE_BASE_MEMORY_OWN_MEMORY_H

#include "base/base.h"

/* Notes all that gyre_malloc and gyre_malloc_or_exit hand out, until the second is called. */
void gyre_own_memory_watch(uint64_t process);
void gyre_own_memory_forget(void);
/* One more than the number of the process, if `address` may be in such a block; otherwise 0. */
uint64_t gyre_own_memory_holds(uint64_t address);

static inline bool gyre_may_be_address(uint64_t word) {
    return (word >> 32) - 1 < UINT16_MAX;
}

#endif
