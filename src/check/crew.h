/* The processes that share a search. Each walks the top of the same tree, and goes down into the
 * branches that it is first to claim. */
#ifndef GYRE_CHECK_CREW_H
#define GYRE_CHECK_CREW_H

#include "check/search.h"

enum { GYRE_CREW_TREES = 64 };

typedef struct gyre_crew gyre_crew;

gyre_crew *gyre_crew_new(uint64_t shard, uint64_t shards);
void gyre_crew_free(gyre_crew *crew);

/* Each process must ask about every branch of a tree, in order. One of them is told yes. */
bool gyre_crew_claim(gyre_crew *crew, size_t tree, uint64_t branch);
void gyre_crew_stop(gyre_crew *crew);
bool gyre_crew_is_stopped(const gyre_crew *crew);

/* Forks until there are `size` processes. Returns this one's number; the first has 0. */
uint64_t gyre_crew_start(gyre_crew *crew, uint64_t size);
/* The first process waits for the others and adds what they found. They do not return. */
void gyre_crew_finish(gyre_crew *crew, gyre_search *search);

#endif
