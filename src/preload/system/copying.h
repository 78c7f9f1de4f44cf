/* A fork shares its descriptors' kernel objects with its parent, so a branch makes its own, under
 * the same numbers and with the same bytes waiting in them. */
#ifndef GYRE_PRELOAD_SYSTEM_COPYING_H
#define GYRE_PRELOAD_SYSTEM_COPYING_H

#include <stdbool.h>
#include <stddef.h>

/* In the parent, with its threads parked. Returns why there can be no copy, or NULL. */
const char *copying_survey(void);
bool copying_renew(void);
/* What a branch and its parents have written to standard output and error since the first fork. */
const char *copying_output(size_t *length);

#endif
