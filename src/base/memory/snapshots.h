/* A stack of snapshots of an arena, at a cost that follows what is written, not what is there.
 *
 * The arena is write-protected. The first write to a page makes it hot, and only hot pages are
 * copied. A system call that writes into a protected page fails, so never hand one arena memory.
 * The fault handler is global: one stack may exist at a time. */
#ifndef GYRE_BASE_MEMORY_SNAPSHOTS_H
#define GYRE_BASE_MEMORY_SNAPSHOTS_H

#include "base/memory/placement.h"

typedef struct gyre_snapshots gyre_snapshots;

gyre_snapshots *gyre_snapshots_new(gyre_heap *arena);
/* Makes a stack with one snapshot, unless another exists. It is freed, and `*borrower` cleared, as
 * soon as another is made. */
void gyre_snapshots_lend(gyre_snapshots **borrower, gyre_heap *arena);
void gyre_snapshots_free(gyre_snapshots *snapshots); /* Accepts NULL. Leaves the arena writable. */

void gyre_snapshots_push(gyre_snapshots *snapshots);
/* Forgets all but the oldest `count`. */
void gyre_snapshots_keep(gyre_snapshots *snapshots, size_t count);
/* Puts the arena back as it was at the newest snapshot, which stays. */
void gyre_snapshots_restore(gyre_snapshots *snapshots);
size_t gyre_snapshots_bytes(const gyre_snapshots *snapshots);
uint64_t gyre_snapshots_bytes_copied(const gyre_snapshots *snapshots);
/* A number that grows whenever a page becomes hot or cold. */
uint64_t gyre_snapshots_heatings(const gyre_snapshots *snapshots);
/* Whether the page at `offset` may have been written since that number was `heatings`. */
bool gyre_snapshots_may_have_changed(const gyre_snapshots *snapshots, size_t offset,
                                     uint64_t heatings);
/* Lists in order the places on hot pages that are known to have been written. There may be more. */
void gyre_snapshots_list_writes(const gyre_snapshots *snapshots, gyre_offsets *written);

#endif
