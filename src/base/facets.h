/* A search takes two states for one if they differ only in facets that nothing after the first of
 * them looked at. So whatever lets a facet affect the program must say so; see loop/looks.h. */
#ifndef GYRE_BASE_FACETS_H
#define GYRE_BASE_FACETS_H

typedef enum {
    GYRE_FACET_LATENESS, /* How far from due each task is, and how late. */
    GYRE_FACET_PHASE,    /* Of frames and of a hidden page's wake-ups. Only lateness can tell. */
    GYRE_FACET_CLOCK,    /* All else about time. It takes in those two. */
    GYRE_FACET_TURNS,    /* How many there have been. */
    GYRE_FACET_HISTORY,  /* The names and tickets of tasks. */
    GYRE_FACET_TIMER_IDS,
    GYRE_FACET_KEY_ORDER,     /* Of the base's objects, Maps and Sets. */
    GYRE_FACET_NEW_KEY_ORDER, /* Of later Maps and Sets. */
    GYRE_FACET_SLOTS,         /* Which promise of a `Promise.all` is which. */
    GYRE_FACET_REST, /* What no fingerprint holds, such as garbage. Nothing merges above it. */
    GYRE_FACET_COUNT
} gyre_facet;

#define GYRE_FACET_BIT(facet) (1U << GYRE_FACET_##facet)

#endif
