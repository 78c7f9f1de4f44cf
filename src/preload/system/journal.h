/* The records of the journal. Each of these returns false, with errno set, if the change must not
 * be made. Paths are as for openat. */
#ifndef GYRE_PRELOAD_SYSTEM_JOURNAL_H
#define GYRE_PRELOAD_SYSTEM_JOURNAL_H

#include <stdbool.h>

bool journal_create(int folder, const char *path);
bool journal_link(int folder, const char *path);
bool journal_open(int folder, const char *path, int flags);
bool journal_remove(int folder, const char *path);
bool journal_rename(int from_folder, const char *from, int to_folder, const char *to);
/* Its mode, owner or times. A NULL path stands for the descriptor itself, here and in the next. */
bool journal_touch(int folder, const char *path);
bool journal_write(int folder, const char *path);
/* After the fact, for a name that nobody else can have. */
void journal_made_unique(const char *path, bool is_folder);

#endif
