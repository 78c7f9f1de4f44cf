/* Before a branch changes a file, it writes down how to undo that. src/live/process/undo.c does so.
 * Each of these returns false, with errno set, if the change must not be made. */
#ifndef GYRE_PRELOAD_SYSTEM_DISK_H
#define GYRE_PRELOAD_SYSTEM_DISK_H

#include <stdbool.h>

bool disk_before_create(const char *path);
bool disk_before_write(int fd);
/* For something else that branches running side by side could not share. */
bool disk_claim(void);
/* Writes to shared memory could not be seen. */
bool disk_is_mapped(void);

#endif
