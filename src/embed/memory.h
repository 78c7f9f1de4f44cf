/* What a script host allocates outside its world's heap. The parts below it take such memory from
 * gyre_malloc_or_exit and never expect a failure. So while a host is at work, that allocator keeps
 * a list of its blocks and jumps out when it fails, and the host frees the list at its end. */
#ifndef GYRE_EMBED_MEMORY_H
#define GYRE_EMBED_MEMORY_H

#include "base/list.h"

#include <stdbool.h>

/* False if an allocation failed. The blocks may then hold anything, and can only be freed. */
bool gyre_embed_with_memory(gyre_list *blocks, void (*action)(void *context), void *context);
void gyre_embed_free_memory(gyre_list *blocks);

#endif
