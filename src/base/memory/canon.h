/* A fingerprint of an arena that does not depend on where its blocks lie.
 *
 * At some point the arena is taken as a base. Blocks of the base are known by their place, and only
 * those that have changed are read. Newer blocks are numbered in the order in which they are
 * reached from those, so garbage does not count. Every byte counts unless something here is told
 * otherwise: a field that nobody has thought of costs a merge, and never an outcome. */
#ifndef GYRE_BASE_MEMORY_CANON_H
#define GYRE_BASE_MEMORY_CANON_H

#include "base/fingerprint.h"
#include "base/memory/snapshots.h"

typedef struct gyre_canon gyre_canon;

/* Reads the blocks that it has given a kind; see canon_walk.h. */
typedef struct gyre_canon_reader gyre_canon_reader;
struct gyre_canon_reader {
    void (*add_block)(gyre_canon_reader *self, const void *block, unsigned kind);
    /* For a block of the base that has changed, or that owns one that has. */
    void (*add_changed)(gyre_canon_reader *self, const void *block, unsigned kind);
    /* True if it has added the pointer, which `next` follows in a block of no known kind. */
    bool (*add_tagged)(gyre_canon_reader *self, uint64_t pointer, uint64_t next);
    /* Adds what was waiting for blocks to be numbered. False if there was nothing more. */
    bool (*add_put_off)(gyre_canon_reader *self);
};

/* Takes the arena as a base; NULL if there is no room for that. The first fingerprint is a survey,
 * which reads all that `gyre_canon_add_root` reaches and stands for the base itself. Push a
 * snapshot after it, and free this before restoring an earlier one. */
gyre_canon *gyre_canon_new(gyre_heap *arena, const gyre_snapshots *snapshots,
                           gyre_canon_reader *reader);
void gyre_canon_free(gyre_canon *canon); /* Accepts NULL. */
void gyre_canon_see_restore(gyre_canon *canon);

/* A fingerprint is taken in this order. First this, which is false if the arena has grown too far.
 */
bool gyre_canon_begin(gyre_canon *canon);
/* Then what is to be treated apart. These accept memory outside the arena. */
void gyre_canon_claim(gyre_canon *canon, const void *block); /* The caller answers for it. */
void gyre_canon_leave_out(gyre_canon *canon, const void *field, size_t size);
void gyre_canon_set_aside(gyre_canon *canon, const void *field, size_t size, gyre_facet facet);
/* As _leave_out, but if it is said in the survey, it need not be said of that field again. */
void gyre_canon_leave_out_for_good(gyre_canon *canon, const void *field, size_t size);
/* Then the arena, and whatever else there is to tell the describer. */
void gyre_canon_add_root(gyre_canon *canon, const void *block);
gyre_describer *gyre_canon_describer(gyre_canon *canon);
/* Returns what it has cost, in about the time that a block takes to read. */
size_t gyre_canon_finish(gyre_canon *canon);

#define GYRE_LEAVE_OUT(canon, field) gyre_canon_leave_out(canon, &(field), sizeof(field))

#endif
